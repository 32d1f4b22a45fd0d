"""Verdicts that floats cannot settle. Beside each unbounded model is a curve on which its objective falls."""

import numpy as np
import pytest

from tests.language import solve
from tests.solvers.methods.solving import outcome

HYPERBOLA = "; constraint c: x^2 - y^2 == 1"
UNBOUNDED = {
    "x = -cosh t": "var x, y; minimize o: x^3 + y" + HYPERBOLA,
    "y = sinh t": "var x, y; minimize o: x^2 - 1.0001 * y^2 + x" + HYPERBOLA,
    "y = t, x near t^1.5": "var x, y; maximize o: x; constraint c: y^3 + y == x^2 + 1",
    "x = t, y = 2 / t": "var x, y, z; minimize o: z - x; constraint c: x^2 + y^2 - z^2 == 1; constraint d: x * y == 2",
    "x beyond e^1000": "var x >= 1; maximize o: x * log(x) - 1000 * x",
    "x beyond 1e51": "var x >= 1; minimize o: 1000 * log(x) - x^0.1",
    "y = 300 (70 x)^2": "var x, y; minimize o: 1000 * (y / 300 - (70 * x)^2)^2 - 0.7 * x",
    "y = x^(2/3)": "var x, y; minimize o: (y^3 - x^2)^2 - 0.01 * x",
    "x nears the root of 2": "var x >= 0 <= 5; minimize o: (x - 2.5)^2 + 0.001 * log((x^2 - 2)^2)",
    "(t, 2 t)": "var x, y: integer; maximize o: x * y; constraint c: y == 2 * x",
    "(3 t + 1, 2 t + 1)": "var x, y: integer >= 0; minimize o: x - y^2; constraint c: 3 * y == 2 * x + 1",
    "k = l beyond 1e33": "var k, l >= 0; maximize o: k^0.4 * l^0.7 - 500 * k - 2000 * l",
    "whole k = l": "var k, l: integer >= 0; maximize o: k^0.55 * l^0.5 - 3 * k - 4 * l",
    "x beyond 1e33": "var x >= 0; maximize o: x - 2000 * x^0.9",
    "whole x beyond 1e33": "var x: integer >= 0; maximize o: 10 * x - 500 * x^0.95",
    "z = 1, x beyond e^100": "var x >= 0; var z: binary; maximize o: z * log(1 + x) - 100 * z",
    "whole (t, t^2)": "var x, y: integer; maximize o: x; constraint c: y == x^2",
    "m = 5, s nears 0": "var m; var s, t >= 0; "
    "maximize o: -log(s) - (5 - m)^2 / (2 * s^2) - sum(log(t) + (y - m)^2 / (2 * t^2) for y in [1, 2, 3])",
    "g nears 2, m and s follow": "var g >= 1.9 <= 2; var m; var s >= 0; "
    "minimize o: sum(log(s) + log(y - g) + (log(y - g) - m)^2 / (2 * s^2) for y in [2, 3, 7])",
    "y = e^x": "var x, y; maximize o: log(x); constraint c: exp(x) <= y",
    "x = log(y)": "var x, y; maximize o: sqrt(x); constraint c: x <= log(y)",
    "from below": "var x >= 0 <= 5; minimize o: 1e4 * (x - 2.5)^2 + 1e-6 / (x^2 - 2)",
    "with any k": "var x >= 0 <= 5; var k: integer >= 0 <= 3; minimize o: (x - k)^2 + 0.001 * log((x^2 - 2)^2) - k",
}
OPTIMA = {
    "turns at x = -5000": ("var x, y; minimize o: x^2 - 0.9999 * y^2 + x" + HYPERBOLA, 0.9999 - 2500),
    "ends at a bound": ("var x >= 0 <= 1e9; var y >= 0; maximize o: x + y" + HYPERBOLA, 2e9),
    "ends at 1e130": ("var x >= 1; var y >= -1 <= 1; maximize o: x + y^2; constraint c: log(x) <= 300", np.exp(300)),
    "a rounded third": ("var x; var y >= -1 <= 2; minimize o: (x / 3)^2 - x^2 / 9 - y^2", -4),
    "at a cusp": ("var x, y >= 0; minimize o: (x - 2)^2 + y^2; constraint c: (1 - x)^3 >= y", 1),
    "a likelihood": (
        "var m; var s >= 0; minimize o: sum(log(s) + (y - m)^2 / (2 * s^2) for y in [1, 2, 6])",
        1.5 * np.log(14 / 3) + 1.5,
    ),
    # The best b is q / 5 - 10, which leaves 49500 / q + 0.8 q + 20.
    "backorders": (
        "var q >= 0; var b; minimize o: 5e4 / q + (q - b)^2 / q + 4 * b^2 / q + 100 * b / q",
        20 + 2 * 39600**0.5,
    ),
    "misses its pole": ("var x >= 0 <= 5; minimize o: log((x - 1.3)^2 + 1e-10) + (x - 2)^2", np.log(1e-10) + 0.49),
}


@pytest.mark.parametrize("curve", UNBOUNDED)
def test_a_fall_along_a_curve(curve):
    assert outcome(UNBOUNDED[curve]).status == "unbounded"


@pytest.mark.parametrize("name", OPTIMA)
def test_a_fall_that_ends(name):
    text, best = OPTIMA[name]
    result = outcome(text)
    assert (result.status, result.objective) == ("optimal", pytest.approx([best]))


@pytest.mark.parametrize(
    "text",
    [
        "var x >= -1e6; var y; minimize o: x; constraint d: x == y" + HYPERBOLA,
        "var x, y: integer >= 0; maximize o: x * y; constraint c: 2 * x - 2 * y == 1",
        # Each pair of terms is at least -1/4.
        "var x >= 0; var y, z; minimize o: log(x) + y * z; constraint c: y^4 - y^2 + z^4 - z^2 <= -0.501",
    ],
)
def test_an_objective_that_falls_does_not_hide_that_there_is_no_point(text):
    assert outcome(text).status == "infeasible"


@pytest.mark.parametrize("rest", ["maximize o: x; constraint d: x <= 1e4", "maximize o: x - 1e-9 * x^2"])
def test_a_fall_that_ends_beyond_all_floats_is_not_endless(rest):
    assert outcome(f"var x, y; constraint c: x <= log(y); {rest}").status == "limit"


@pytest.mark.parametrize("kind", ["real", "integer"])
def test_a_gain_beyond_what_scip_takes_for_infinite(kind):
    """The best is 20, at y = 2000, where the exponential overflows. The peak near y = 4 is below 3."""
    result = outcome(
        f"var y >= 0 <= 2000; var z: {kind} >= 0 <= 1; maximize o: y / (1 + exp(y - 5) + exp(y - 9)) + 0.01 * y - z"
    )
    assert result.status == "limit" and result.objective[0] > 3


def test_a_narrow_valley_is_seen_to_be_stationary():
    text = "var m; var s >= 0; minimize o: sum(log(s) + (y - m)^2 / (2 * s^2) for y in [1.00001, 1.00002, 1.00003])"
    result = outcome(text)
    assert result.status in ("optimal", "local") and result.objective == pytest.approx([1.5 * np.log(2e-10 / 3) + 1.5])


def test_a_mixture_gains_without_end_from_a_spike():
    terms = " + ".join(f"exp(-(y - {m})^2 / (2 * {s}^2)) / {s}" for m, s in ("ms", "nt"))
    assert outcome(f"var m, n; var s, t >= 0; maximize o: sum(log({terms}) for y in [1, 2, 6])").status == "unbounded"


def test_a_model_on_which_scip_aborts():
    e = "(y - 0.1 * (x - y))"
    result = outcome(f"var x; var y >= 0; minimize o: {e} * log({e}) * y + ({e} * log({e}))^2 + y^2")
    assert result.status in ("optimal", "local") and result.objective == pytest.approx([0], abs=1e-9)


def test_no_whole_numbers_lie_on_an_irrational_line():
    text = "var x, y: integer >= 0; maximize o: x * y; constraint c: x^2 == 2 * y^2"
    result = solve(text.replace("; ", "\n"), time_limit=2)
    assert result.status in ("optimal", "limit") and result.objective in ([], [0])


def test_rounding_at_a_huge_whole_number_is_no_gain():
    result = solve("var n: integer >= 1\nmaximize o: (1 + 1 / n)^n", time_limit=2)
    assert result.status != "unbounded" and max(result.objective, default=0) < np.e + 1e-5


def test_logarithms_that_are_met_only_beyond_1e30():
    result = outcome(
        "var x, y >= 0; minimize o: x; constraint c: log(1 + x) * log(1 + y) >= 6400; constraint d: x == y"
    )
    assert result.objective == pytest.approx([np.exp(80)])
