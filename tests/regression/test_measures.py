import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.regression.measures import fences_of, measures_of
from tests.regression.samples import EXAMPLES, IT2, TANAKA, TRIANGLES, example1, line


def triangles(*rows):
    return Fuzzy(tuple(np.array(rows, dtype=float).T))


@pytest.mark.parametrize(("h", "gof", "tef"), [(0, 11.3005, 5.620322), (0.5, 27.171056, 7.980047)])
def test_tanaka_has_the_reference_gof_and_tef(h, gof, tef):
    measures = fuzzydsl.load("tanaka").fit(TANAKA, TRIANGLES, h=h).measures
    assert measures[["GOF", "TEF", "coverage"]].tolist() == pytest.approx([gof, tef, 1], abs=1e-5)
    assert measures.name == "in-sample"


def test_example_1_has_its_reference_measures_and_outliers():
    fit = fuzzydsl.load("it2_lad").fit(example1(), IT2)
    assert fit.measures[["hamming", "ME"]].tolist() == pytest.approx([0.848159] * 2, abs=1e-5)
    assert fit.measures[["MRE", "MS"]].tolist() == pytest.approx([0.1162, 0.8951], abs=2e-4)
    assert fit.outliers["extreme"].to_dict() == {2: False, 12: False}
    assert set(fit.measures.attrs["undefined"]) == {"GOF", "TEF"}


def test_example_1_without_its_outliers():
    measures = fuzzydsl.load("it2_lad").fit(example1(2, 12), IT2).measures
    assert measures[["ME", "MRE", "MS"]].tolist() == pytest.approx([0.710419, 0.099667, 0.907978], abs=1e-5)


def test_the_printed_model_of_example_2():
    rows = pd.read_csv(EXAMPLES / "it2_lad" / "example2.csv")
    observed = Fuzzy(*(tuple(rows[f"{layer}{k}"].to_numpy() for k in range(1, 5)) for layer in "ul"))
    upper = zip((4.30, 5.45, 7.95, 9.1), (1.20, 1.24, 1.35, 1.45), strict=True)
    lower = zip((4.95, 6.25, 7.35, 8.40), (1.22, 1.25, 1.3, 1.38), strict=True)
    fitted = Fuzzy(*(tuple(a + b * rows["x"].to_numpy() for a, b in layer) for layer in (upper, lower)))
    values = measures_of(fitted, observed).values
    assert [values[name] for name in ("ME", "MRE", "MS")] == pytest.approx([1.0945, 0.154076, 0.888590], abs=1e-5)


def test_a_triangle_has_three_points_in_the_means():
    rows = pd.read_csv(TANAKA)
    fitted = np.array([5.1, 6.75, 8.4]) + np.outer(rows["x"], [1.1, 1.25, 1.4])
    values = measures_of(triangles(*fitted), triangles(*rows[["low", "center", "high"]].to_numpy())).values
    assert [values[name] for name in ("ME", "MRE", "MS")] == pytest.approx([1.12, 0.149214, 0.888873], abs=1e-5)


def test_two_rows_by_hand():
    values = measures_of(triangles((0, 2, 4), (5, 6, 7)), triangles((1, 2, 3), (7, 8, 9))).values
    # In the first row one triangle of area 1 lies inside one of area 2; in the second, two of area 1 do not meet.
    expected = {
        "hamming": (0.5 + 2) / 2,
        "GOF": (2 + 12) / 2,
        "TEF": 1 + 2,
        "RMSE": 2**0.5,
        "MAPE": 12.5,
        "coverage": 0.5,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_an_undefined_measure_has_its_reason():
    measures = measures_of(triangles((-1, 1, 2), (1, 2, 3)), np.array([0.0, 2.0]))
    assert [name for name, value in measures.values.items() if value is None] == ["MRE", "MS", "TEF", "MAPE"]
    assert measures.undefined["TEF"] == "an observation is crisp"
    assert "an estimate" in measures_of(triangles((-1, 1, 2)), np.ones(1)).undefined["MS"]


def test_the_fences_of_the_printed_residuals():
    printed = "0.610 1.482 0.771 1.21 2.386 1.577 1.572 0.673 0.608 3.123 1.525 3.595 1.291 0.772 3.182 1.804 1.126"
    residuals = np.array(f"{printed} 1.401 0.901 1.110 1.208 1.462".split(), dtype=float)
    fences = fences_of(residuals + 1, np.ones(22))
    assert (fences.mild, fences.extreme) == pytest.approx((2.591, 3.605), abs=1e-6)
    assert (np.flatnonzero(fences.is_outlier) + 1).tolist() == [10, 12, 15]
    assert not fences.is_extreme.any()


def test_an_exact_fit_has_no_outliers_and_covers_every_row():
    rows = line(40).assign(y=lambda rows: 0.1 + rows["u"] / 3)
    fit = fuzzydsl.load("tanaka").fit(rows, "y ~ u")
    assert fit.outliers.empty
    assert fit.measures["coverage"] == 1


def test_coverage_does_not_depend_on_the_origin():
    observed = triangles((1, 2, 3), (1, 2, 3.5))
    for shift in (0, 1e9):
        moved = [
            number.map(lambda point, shift=shift: point + shift) for number in (triangles(*[(1, 2, 3)] * 2), observed)
        ]
        assert measures_of(*moved).values["coverage"] == 0.5


def test_rows_at_the_edge_are_covered_though_most_responses_are_0():
    rows = pd.DataFrame({"u": [5.9, 7.4, 6.4, 5.9, 4.8, 6.8, 4.9, 9.0, 9.7], "c": [0, 0, 0, 0, 0, 0, 1.7, 1.2, 7.7]})
    assert fuzzydsl.load("tanaka").fit(rows, "c ~ u").measures["coverage"] == 1


def test_centres_that_differ_only_by_rounding_have_no_r_squared():
    rows = pd.DataFrame({"u": [1, 2, 3, 4], "a": [0.1, 0.2, 0, 0.15], "b": [0.5, 0.4, 0.6, 0.45]})
    assert np.isnan(fuzzydsl.load("it2_lad").fit(rows, "interval(a, b) ~ u").measures["R2"])
