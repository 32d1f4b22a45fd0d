import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import fuzzydsl
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.methods import quadratic

LIMITED_SLOPE = """
set T = 1..5000
def rest(a, m) = a - m * floor(a / m)
let y[t in T] = rest(t * t, 1009) / 250 + abs(rest(t, 200) - 100) / 4
var x[T]
minimize error: sum((x[t] - y[t])^2 for t in T)
constraint slope[t in T if t > 1]: -0.5 <= x[t] - x[t - 1] <= 0.5
"""
RISING = """
set T = 1..600
param y[T]
var x[T]
minimize error: sum((x[t] - y[t])^2 for t in T)
constraint rising[t in T if t > 1]: x[t] >= x[t - 1]
"""
YEARS = np.arange(1981.0, 2021)
WAVE = 20 + 5 * np.sin(YEARS / 3) + 3 * np.cos(YEARS / 7)


@pytest.fixture
def sparse_only(monkeypatch):
    monkeypatch.delattr(quadratic, "descend")


def test_a_long_series_with_a_limited_slope(sparse_only):
    """The optimum is PIQP's."""
    result = fuzzydsl.parse(LIMITED_SLOPE).solve()
    assert (result.status, result.objective, result.notes) == ("optimal", pytest.approx([3889.137952], rel=1e-9), [])


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("seed", range(3))
def test_isotonic_regression_with_ties_agrees_with_pooling(seed, unit, sparse_only):
    y = (np.arange(600) / 50 + np.random.default_rng(seed).normal(size=600)).round() * unit
    fitted = fuzzydsl.parse(RISING).solve(y=y)["x"].to_numpy()
    assert fitted == pytest.approx(optimize.isotonic_regression(y).x, abs=1e-8 * unit)


def powers(degree, x):
    formula = "y ~ x + " + " + ".join(f"x^{k}" for k in range(2, degree + 1))
    return fuzzydsl.load("least_squares").fit(pd.DataFrame({"x": x, "y": WAVE}), formula)


def test_a_quartic_in_years_reaches_the_optimum():
    fit, best = powers(4, YEARS), np.polynomial.Polynomial.fit(YEARS, WAVE, 4)
    assert (fit.objective, fit.notes) == (pytest.approx([((best(YEARS) - WAVE) ** 2).sum()], rel=1e-6), [])


@pytest.mark.parametrize(("degree", "shift"), [(5, 0), (7, 0), (3, 1e6), (2, 1e9)])
def test_powers_that_rounding_spoils_are_refused(degree, shift):
    with pytest.raises(SolverError, match="centre the column"):
        powers(degree, YEARS + shift)


@pytest.mark.parametrize(
    ("limit", "least"),
    [("", None), ("constraint c: sum(x) <= 4e11", -1000), ("constraint c[i in I]: x[i] <= 1e10", -1e4)],
)
def test_a_small_cost_along_a_long_valley(limit, least):
    valley = "set I = 1..400\nvar x[I] >= 0\nminimize z: sum((x[i] - x[i - 1])^2 for i in 2..400) - 1e-6 * x[1]"
    result = fuzzydsl.parse(f"{valley}\n{limit}").solve()
    assert result.status == ("optimal" if least else "unbounded")
    assert result.objective == ([pytest.approx(least, rel=1e-7)] if least else [])


def test_a_cost_that_is_small_beside_the_squares_still_singles_out_the_optimum():
    result = fuzzydsl.parse("var x, y >= 0 <= 1e6\nminimize z: 1e6 * (x - y)^2 - x").solve(ranges=True)
    assert (result.notes, result.ranges["least"].tolist()) == ([], pytest.approx([1e6, 1e6]))


@pytest.mark.parametrize("far", [1e6, 1e10])
def test_a_column_with_a_tiny_cost_is_not_left_halfway_to_a_far_bound(far):
    """Only the highest x is held down, by half the cost."""
    text = f"""set I = 1..400
    var x[I] >= {-far} <= {far}
    var top >= 0 <= {far}
    minimize z: sum((x[i] - i / 40)^2 for i in I) + 1e-9 * top
    constraint under[i in I]: x[i] <= top"""
    assert fuzzydsl.parse(text).solve().objective == pytest.approx([1e-8], rel=1e-6, abs=0)


def pooled(y, cost=0.0):
    """The rising fit when its highest value has a cost: the sum of squares plus that cost."""
    fitted = optimize.isotonic_regression(np.append(y[:-1], y[-1] - cost / 2)).x
    return ((fitted - y) ** 2).sum() + cost * fitted[-1]


@pytest.mark.parametrize("far, cost", [(1e3, 1e-9), (1e6, 1e-6), (1e10, 1e-9), (1e10, 1e-6), (1e10, 1)])
@pytest.mark.parametrize("kind", ["idle", "valley", "above", "curved"])
def test_a_faint_cost_or_a_far_optimum(kind, far, cost, sparse_only):
    y = np.random.default_rng(0).uniform(0, 10, 600)
    objective, rest, least = {
        "idle": (f"sum((x - y)^2) - {cost} * w", "x[1] <= w + 5", pooled(y) - cost * far),
        "valley": (f"sum((x - y - w)^2) - {cost} * w", "w >= 0", pooled(y, cost) - cost * far),
        "above": (f"sum((x - y)^2) + {cost} * w", f"w >= x[600] + {far / 2}", pooled(y, cost) + cost * far / 2),
        "curved": (f"sum((x - y)^2) + {cost} * (w - {0.9 * far})^2", "x[1] <= w + 5", pooled(y)),
    }[kind]
    text = RISING.replace("var x[T]", f"var x[T] >= {-far} <= {far}\nvar w >= 0 <= {far}\nconstraint c: {rest}")
    result = fuzzydsl.parse(text.replace("sum((x[t] - y[t])^2 for t in T)", objective)).solve(y=y, uniqueness=False)
    rounding = np.abs(y - y.mean()).sum() * np.spacing(far) * (kind == "valley")  # each x is then about `far`
    assert (result.status, result.objective) == ("optimal", pytest.approx([least], rel=1e-9, abs=rounding))
