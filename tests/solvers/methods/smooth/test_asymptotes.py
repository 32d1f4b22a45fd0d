"""Rows that hold only in a limit are infeasible, and those that stop just short of one are not."""

import numpy as np
import pytest

from tests.solvers.methods.solving import optimum, outcome

LOGISTIC = "1 / (1 + exp(-a))"
# Each nears 1 from below, and reaches 1 - e at the value given.
RISING = {
    "1 - exp(-a)": lambda e: -np.log(e),
    LOGISTIC: lambda e: np.log(1 / e - 1),
    "exp(a) / (1 + exp(a))": lambda e: np.log(1 / e - 1),
    "0.5 * (exp(a) - exp(-a)) / (exp(a) + exp(-a)) + 0.5": lambda e: np.log(1 / e - 1) / 2,
    "a / (1 + a)": lambda e: 1 / e - 1,
    "(1 - 0.2^a)^2": lambda e: np.log(1 - np.sqrt(1 - e)) / np.log(0.2),
    "(0.3 * (1 - exp(-a)) + 0.6 * (1 - exp(-a))) / 0.9": lambda e: -np.log(e),
}


@pytest.mark.parametrize("kind", ["real", "integer"])
@pytest.mark.parametrize("term", RISING)
def test_a_level_of_one_is_never_reached(term, kind):
    assert outcome(f"var a: {kind} >= 0; minimize o: a; constraint c: {term} >= 1").status == "infeasible"


@pytest.mark.parametrize("term", RISING)
def test_a_level_just_below_one_is(term):
    text = f"var a >= 0; minimize o: a; constraint c: {term} >= 0.9999"
    assert optimum(text) == pytest.approx(RISING[term](1e-4))


def test_a_convex_row_that_holds_only_by_rounding_is_not_optimal():
    """Its tangents are nearly parallel, too."""
    assert outcome("var a; minimize o: a^2; constraint c: log(1 + exp(a)) <= a").status in ("infeasible", "limit")
    near = optimum("var a; minimize o: a^2; constraint c: log(1 + exp(a)) <= a + 1e-6")
    assert near == pytest.approx(np.log(np.expm1(1e-6)) ** 2)


@pytest.mark.parametrize("most", ["50", "inf"])
def test_spares_never_make_a_system_certain(most):
    text = f"var a, b: integer >= 1 <= {most}; minimize o: a + b; constraint c: (1 - 0.2^a) * (1 - 0.1^b) >= "
    assert outcome(text + "1").status == "infeasible"
    assert optimum(text + "0.9999999999") == 15 + 11  # 0.2^14 is above 1e-10, and 0.1^10 leaves no room


def test_a_level_that_other_rows_force_in_a_large_model():
    text = "var a[1..200]; var h; minimize o: sum(a); constraint c[i in 1..200]: 1 / (1 + exp(-a[i])) >= h"
    assert outcome(text + "; constraint d: h >= 1").status == "infeasible"


@pytest.mark.parametrize("kind", ["real", "integer"])
def test_a_binary_cannot_choose_the_limit(kind):
    text = f"var a: {kind} >= 0 <= 60; var u, z: binary; minimize o: a - u - 100 * z; constraint c: {LOGISTIC} >= z"
    assert optimum(text) == pytest.approx(-1)


def test_a_binary_cannot_choose_what_the_bounds_stop_short_of():
    assert optimum(
        "var x >= 0 <= 100; var b: binary; minimize o: x + 1000 * b; constraint c: exp(-x) <= b"
    ) == pytest.approx(1000)


@pytest.mark.parametrize("bell", ["exp(-(x - 3)^2)", "1 / (1 + (x - 3)^4)"])
def test_a_bell_is_one_only_at_its_peak(bell):
    assert optimum(f"var x; minimize o: x; constraint c: {bell} >= 1") == pytest.approx(3, abs=1e-9)


def test_a_bell_is_above_zero_where_it_underflows():
    assert optimum("var x >= 0 <= 100; maximize o: x; constraint c: exp(-(x - 10)^2 / 2) >= 0") == pytest.approx(100)


def test_discs_that_only_touch():
    text = "var x, y; minimize o: y; constraint a: (x - 1)^2 + y^2 <= 1; constraint b: (x + 1)^2 + y^2 <= 1"
    assert optimum(text) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "row",
    [f"{LOGISTIC} >= 1 / (1 + exp(-b))", "exp(-20 * a) <= exp(-20 * b)", "exp(-a) <= 1e-30", "exp(-(a - b)^2) >= 1"],
)
def test_a_tiny_term_is_not_zero(row):
    text = f"var a >= 0; var b >= 50 <= 60; constraint c: {row}"
    assert outcome(text, time_limit=1).status != "infeasible"
