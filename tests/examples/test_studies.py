"""What the papers' example files add to the templates, whose own figures are checked in tests/models."""

import numpy as np
import pandas as pd
import pytest

from tests.models.cases import EXAMPLES, entries, example, near, reference


def test_the_outlets_three_rankings():
    result, expected = example("outlets/rankings"), reference("outlets_expected", "outlet")
    places = result["place"].unstack()
    assert places["hflrm"].to_dict() == expected["rank"].to_dict()
    assert places["topsis"].to_dict() == expected.rank_topsis.to_dict()
    assert list(places["published"][["A9", "A2", "A14", "A12"]]) == [1, 11.5, 11.5, 20]
    assert entries(result["agreement"]["hflrm"]) == near([0.992476, 0.993842, 0.999637], 1e-6)


@pytest.mark.parametrize(
    ("name", "key", "error"), [("linear", 243.971591, 108.3854), ("chebyshev", 17.601012, 143.2743)]
)
def test_the_employees(name, key, error):
    result = example(f"employees/{name}")
    assert [result.objective[0], result["point_error"]] == near([key, error], 1e-4)


def test_the_shortlist_keeps_the_qualified_and_the_published_method_does_not():
    result = example("shortlist/backend")
    labels = pd.read_csv(EXAMPLES / "shortlist/labels.csv", index_col=0).qualified
    assert result["kept"].to_dict() == labels.to_dict()
    assert result["n"]["candidate_11.txt", "Java"] == 40
    assert list(result["quality"]["published"]) == near([9 / 16, 0, 0, 0])


@pytest.mark.parametrize(
    ("counts", "measures"),
    [
        ((46, 499, 14, 41), (0.9083, 0.7667, 0.5287, 0.6259)),
        ((212, 283, 26, 79), (0.8250, 0.8908, 0.7285, 0.8015)),
        ((161, 387, 16, 36), (0.9133, 0.9096, 0.8173, 0.8610)),
    ],
)
def test_the_measures_of_the_papers_true_and_false_positives_and_negatives(counts, measures):
    body = np.repeat(["Java", "none", "Java", "none"], counts).tolist()
    result = example("shortlist/backend", body=body, qualified=np.repeat([True, False, False, True], counts))
    assert entries(result["quality"]["shortlist"]) == near(measures, 1e-4)
