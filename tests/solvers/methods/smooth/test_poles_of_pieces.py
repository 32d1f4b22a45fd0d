"""Logarithms, reciprocals and odd powers of terms that are 0 on a whole piece, as a membership is."""

import math

import pytest

from fuzzydsl import ModelError
from tests.solvers.methods.solving import optimum, outcome

LOW, HIGH = "membership(tri(1, 2, 6), x)", "membership(tri(3, 7, 8), x)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"var x: real; maximize o: log({LOW}) + log({HIGH})", math.log(9 / 64)),
        (f"var x: real >= 0 <= 10; minimize o: 1 / {LOW} + 1 / {HIGH}", 16 / 3),
        ("var x: real >= 0 <= 10; maximize o: log(max(0, x - 1)) - x", -2),
        ("var x: real >= -1 <= 2; maximize o: 1 / min(x, 0)", -1),
        ("var x: real >= -1 <= 2; maximize o: min(x, 0)^3 - x", 2 / 27**0.5),
        ("var x: real >= -1 <= 1; maximize o: (-abs(x))^3 - x", 2 / 27**0.5),
        ("var x, y: real; constraint c: x + y <= 1e-20; maximize o: log(x) + log(y)", 2 * math.log(5e-21)),
    ],
)
def test_the_optimum_lies_off_the_flat_piece(text, expected):
    assert optimum(text) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    "text",
    [
        f"var x: real; maximize o: log(membership(tri(1, 2, 3), x)) + log({HIGH})",
        "var x: real; maximize o: log(3 - x) + log(x - 3)",
        "var x, y: real; constraint c: x + y <= 0; maximize o: log(x) + log(y)",
        "var x, y: real >= 0; constraint c: x + y <= 0; minimize o: 1 / x + 1 / y",
    ],
)
def test_domains_that_only_touch_leave_no_point(text):
    assert outcome(text).status == "infeasible"


@pytest.mark.parametrize("term", ["0 / x", "min(1 / x, 0)", "max(-sqrt(x - 2), 0)"])
def test_an_undefined_term_with_no_effect_is_explained(term):
    with pytest.raises(ModelError, match="at the solver's answer; a term with no effect"):
        outcome(f"var x: integer >= 0 <= 5; minimize o: x + {term}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # The q-rung sum is at least x, so nothing beats the origin.
        ("var x, y: real >= 0 <= 1; minimize o: (1 - (1 - x^3) * (1 - y^3))^(1/3) + 0.5 * (1 - x) + y", 0.5),
        ("var x: real >= -1 <= 0; maximize o: sqrt((0.5 - (1 - x)^2) * ((1 - x)^2 - 1)) + 0.7 * x", 0),
    ],
)
def test_an_optimum_where_terms_cancel_under_a_root_is_found(text, expected):
    assert outcome(text).objective == [pytest.approx(expected, abs=1e-9)]


def test_a_divisor_that_is_never_positive():
    text = "var n: integer >= -5 <= 5; var y: real; minimize o: 1 / min(n, 0) + (y - n)^2"
    assert optimum(text) == pytest.approx(-1)
