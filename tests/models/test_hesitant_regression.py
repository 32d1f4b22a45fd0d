from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import fuzzydsl
from tests.models.cases import EXAMPLES, SOLVERS, entries, near, notes, reference, spreads, template, with_intercept

OUTLETS = EXAMPLES / "outlets/outlets.csv"
EXPECTED = reference("outlets_expected", "outlet")
PRINTED = reference("outlets_printed_ranking", "outlet")
COSTS = {"X2": False, "X3": False}
SMALL = {"x": with_intercept(np.arange(1, 6)), "y": [8, 6.4, 9.5, 13.5, 13]}

CELLS = pd.read_csv(OUTLETS, index_col=0).map(lambda cell: [float(part) for part in cell.strip("{}").split(",")])
# Outlet, criterion and layer, padded with the largest value and rescaled over the whole table.
SCALED = (np.array([[(cell + cell[-1:] * 2)[:3] for cell in row] for row in CELLS.to_numpy()]) - 15) / (98 - 15)


def layer(k):
    return {"x": with_intercept(*SCALED[:, 1:, k].T), "y": SCALED[:, 0, k]}


def ranking(name, rating=OUTLETS, **data):
    return template(name).solve(rating=rating, output="Y", **data)


@pytest.mark.parametrize("solver", SOLVERS)
def test_tanaka_on_crisp_data(solver):
    result = template("tanaka").solve(solver=solver, **SMALL)
    assert [*result.objective, *spreads(result["A"])[:, :2].flat] == near([8.583333, 4.45, 1.716667, 1.833333, 0])
    assert template("tanaka").solve(solver=solver, h=0.5, **SMALL).objective == near([17.166667])
    by_layer = [template("tanaka").solve(solver=solver, **layer(k)).objective[0] for k in range(3)]
    assert by_layer == near([0.1157542, 0.0966092, 0.0933735], 1e-6)


@pytest.mark.parametrize("solver", SOLVERS)
def test_peters_narrows_as_p0_falls(solver):
    wide, narrow, impossible = (template("peters").solve(solver=solver, p0=p0, **SMALL) for p0 in (1000, 10, 1))
    assert [*wide.objective, *spreads(wide["A"])[:, :2].flat] == near([0.9915226, 4.471193, 1.695473, 1.833333, 0])
    assert [*narrow.objective, *spreads(narrow["A"])[:, :2].flat] == near([0.5512821, 4.564103, 0.897436, 1.866667, 0])
    assert entries(narrow["lambda"]) == near([0.328205, 0, 1, 0.428205, 1])
    assert impossible.status == "infeasible"
    assert "raise either" in notes(impossible)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("k", "mean", "total", "outlet", "degree", "widths", "tolerance"),
    [
        (0, 0.9999029032, 0.097097, 3, 0.99806, (0, 0.005309, 0, 0), 1e-4),
        (1, 0.9999167429, 0.083257, 3, 0.99833, (0, 0.004499, 0, 0), 1e-4),
        (2, 0.9999195056, 0.080494, 4, 0.99839, (0.001155, 0, 0, 0.091595), 5e-3),
    ],
)
def test_peters_on_each_layer(k, mean, total, outlet, degree, widths, tolerance, solver):
    result = template("peters").solve(solver=solver, **layer(k))
    assert result.objective == near([mean], 2e-7)
    assert spreads(result["fitted"])[:, 1].sum() == near(total, 2e-4)
    assert entries(result["lambda"]) == near([degree if i == outlet else 1 for i in range(1, 21)], 1e-4)
    assert spreads(result["A"])[:, 1] == near(widths, tolerance)


@pytest.mark.parametrize(("p0", "degree"), [(1000, 0.981), (10, 0.829)])
def test_an_outlier_has_the_lowest_degree_however_near_1(p0, degree):
    data = layer(0)
    data["y"] = np.where(np.arange(20) == 9, (30 - 15) / 83, data["y"])
    degrees = template("peters").solve(p0=p0, **data)["lambda"]
    assert (degrees.idxmin(), degrees.min()) == (10, near(degree, 1e-3))


def test_least_squares_settles_each_layers_centres():
    text = """extends hflrm
    let centres[k in Layer, j in Term] = center(fit[k].A[j])
    let squares[k in Layer] = sum((scaled[i, output, k] - center(fit[k].fitted[i]))^2 for i in Alt)"""
    result = fuzzydsl.parse(text).solve(rating=OUTLETS, output="Y")
    by_layer = [
        (-0.099278, 0.202897, -0.110270, -0.296966),
        (-0.165611, 0.217448, 0, -0.432136),
        (-0.244283, 0.249998, 0.087328, -0.303928),
    ]
    assert entries(result["centres"]) == near(np.ravel(by_layer), 5e-3)
    assert entries(result["squares"]) == near([1.9620e-4, 1.7379e-4, 1.8107e-4], 2e-6)
    assert spreads(result["A"])[:, 0] == near([-0.16972, 0.22345, -0.00765, -0.34434], 5e-3)


@pytest.mark.parametrize(("solver", "order"), [*((solver, 1) for solver in SOLVERS), ("highs", -1)])
def test_the_default_ranking(solver, order):
    result = ranking("hflrm", pd.read_csv(OUTLETS, index_col=0).iloc[::order, ::order], solver=solver)
    assert entries(result["score"])[::order] == near(EXPECTED.score_predicted, 1e-4)
    assert entries(result["residual"])[::order] == near(EXPECTED.residual, 1e-4)
    assert result["place"].to_dict() == EXPECTED["rank"].to_dict()


def test_an_output_that_is_a_cost_reverses_the_ranking():
    assert list(ranking("hflrm", benefit={"Y": False})["place"]) == list(21 - EXPECTED["rank"])


def test_the_published_ranking_from_the_printed_centres():
    pooled = np.mean(
        [(-0.05474, 0.1548, -0.1049, -0.4456), (-0.3557, 0.2530, 0.2833, -0.5682), (-0.2978, 0.2301, 0.2282, -0.6463)],
        axis=0,
    )
    result = ranking("hflrm_published", pooled=pooled)
    of_a1 = [1 - (1 - pooled[0]) * np.prod((1 - np.array(g)) ** pooled[1:]) for g in product(*SCALED[0, 1:])]
    assert [min(of_a1), max(of_a1), np.mean(of_a1)] == near([0.23811, 0.27266, result["score"]["A1"]])
    assert entries(result["score"][["A1", "A6", "A9", "A12"]]) == near([0.25532, 0.54345, 0.85396, 0.25077])
    assert entries(result["score"]) == near(PRINTED.score_predicted, 1e-3)
    assert result["place"].to_dict() == PRINTED.rank_hflrm.to_dict() | {"A2": 11.5, "A14": 11.5}


def test_the_published_ranking_from_fitted_centres():
    result = ranking("hflrm_published")
    assert entries(result["score"][["A1", "A9"]]) == near([0.22447, 0.85293], 2e-3)
    assert result["place"].to_dict() == PRINTED.rank_hflrm.to_dict() | {"A2": 11.5, "A14": 11.5}


def test_the_published_prediction_can_divide_by_zero():
    with pytest.raises(fuzzydsl.FuzzyError, match=r"(?s)division by zero.*A9"):
        ranking("hflrm_published", pooled={"X1": -0.2})


def test_hesitant_topsis():
    result = template("hesitant_topsis").solve(rating=OUTLETS, benefit=COSTS)
    assert entries(result["v"].unstack().xs("X1", level=1).max()) == near([0.238388, 0.238494, 0.236583], 1e-6)
    for name in ("d_plus", "d_minus", "closeness"):
        assert entries(result[name]) == near(EXPECTED[name], 1e-6)
    assert entries(result["closeness"].drop("A4")) == near(PRINTED.closeness.drop("A4"), 1e-4)
    assert result["place"].to_dict() == PRINTED.rank_topsis.to_dict() | {"A2": 12.5, "A14": 12.5}


@pytest.mark.parametrize(("optimism", "padded"), [(1, [2, 4, 4]), (0, [2, 2, 4]), (0.5, [2, 3, 4])])
def test_padding(optimism, padded):
    result = template("hesitant_layers").solve(rating={"a": {"short": [4, 2], "long": [1, 1, 5]}}, optimism=optimism)
    assert list(result["z"]) == [*padded, 1, 1, 5]


@pytest.mark.parametrize(
    ("rating", "message"),
    [
        ({"a": {"Y": 2, "X": 2}, "b": {"Y": 2, "X": 2}}, "all the ratings are equal"),
        ({"a": {"Y": 1, "intercept": 2}, "b": {"Y": 2, "intercept": 5}}, "rename that criterion"),
        ({"a": {"profit": 1, "X": 2}}, "profit, X"),
    ],
)
def test_tables_that_hflrm_cannot_fit(rating, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        ranking("hflrm", rating)


def agreement(reference, other):
    result = template("rank_agreement").solve(reference=reference, other=other)
    return [result[name] for name in ("spearman", "r_w", "WS", "Z")]


def test_agreement_of_the_outlets_rankings():
    assert agreement(PRINTED.rank_hflrm, PRINTED.rank_topsis) == near([0.977444, 0.978088, 0.925755, 4.260578], 1e-6)
    assert agreement(PRINTED.rank_topsis, PRINTED.rank_hflrm)[2] == near(0.944578, 1e-6)
    assert agreement(EXPECTED["rank"], EXPECTED.rank_topsis[::-1])[:3] == near([0.992476, 0.993842, 0.999637], 1e-6)


def test_a_reversed_ranking_and_one_with_ties():
    assert agreement([1, 2, 3], [3, 2, 1])[:2] == near([-1, -1])
    assert agreement([1, 2, 2, 4], [2, 1, 3, 3])[0] == near(spearmanr([1, 2, 2, 4], [2, 1, 3, 3]).statistic)


@pytest.mark.parametrize(("first", "second"), [([1], [1]), ([1, 1, 1], [1, 2, 3])])
def test_agreement_needs_two_places(first, second):
    with pytest.raises(fuzzydsl.DataError, match="undefined"):
        agreement(first, second)
