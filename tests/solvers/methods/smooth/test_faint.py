"""Objectives that are tiny by their form, against closed forms."""

import numpy as np
import pytest

from tests.solvers.methods.solving import optimum, outcome

BELLS = "maximize o: prod(exp(-(m - {} - d)^2 / 2) for d in [1, 5, 9, 14, 21])"
TINY = {
    "var p >= 0 <= 1; maximize o: p^30 * (1 - p)^70": 0.3**30 * 0.7**70,
    "var p >= 0 <= 1; maximize o: p^300 * (1 - p)^700": 0.3**300 * 0.7**700,
    "var r >= 0; maximize o: r^20 * exp(-500 * r)": 0.04**20 * np.exp(-20),
    "var m >= -100 <= 100; " + BELLS.format(0): np.exp(-122),
    "var m >= 0 <= 5000; " + BELLS.format(1000): np.exp(-122),
    "var x >= 0 <= 10; maximize o: exp(-40 - 4 * (x - 2)^2) + 2 * exp(-40 - 9 * (x - 8)^2)": 2 * np.exp(-40),
    "var x[1..12] >= 0 <= 1; maximize o: prod(x); constraint c: sum(x) <= 0.12": 1e-24,
    "var n[1..6]: integer >= 0 <= 20; maximize o: prod(n / 1e4); constraint c: sum(n) <= 62": 10**4 * 11**2 / 1e24,
}


@pytest.mark.parametrize("text", TINY)
def test_a_tiny_optimum_is_found(text):
    assert optimum(text) == pytest.approx(TINY[text], abs=0, rel=1e-6)


def test_a_constant_does_not_hide_it():
    assert outcome("var p >= 0 <= 1; maximize o: 1 + p^30 * (1 - p)^70")["p"] == pytest.approx(0.3)


def test_what_underflows_everywhere_has_no_verdict():
    assert outcome("var p >= 0 <= 1; maximize o: p^3000 * (1 - p)^7000").status == "limit"


@pytest.mark.parametrize(
    "text",
    [
        "var x, y >= -3 <= 3; minimize o: (x * y - 1)^4 + (x - y)^4",
        "var x, y >= -5 <= 5; maximize o: x * y; constraint c: x + y == 0",
        "var x[1..4] >= 0 <= 1; minimize o: prod(x); constraint c: sum(x) >= 2",
    ],
)
def test_an_optimum_of_zero_stays_one(text):
    assert optimum(text) == pytest.approx(0, abs=1e-10)


NEAR, FAR = "membership(gaussian(1, 1), x)", "membership(gaussian(14, 1), x)"


@pytest.mark.parametrize(
    ("text", "logarithm"),
    [
        (f"var x: real >= 0 <= 20; maximize o: min({NEAR}, {FAR})", -169 / 8),
        (
            "var x: real >= 0 <= 20; var t: real >= 0 <= 1; "
            f"constraint a: t <= {NEAR}; constraint b: {FAR} >= t; maximize o: t",
            -169 / 8,
        ),
        ("var x: real; maximize o: exp(-abs(x - 100)) * exp(-2 * abs(x - 140))", -40),
        ("var x: real >= -100 <= 100; maximize o: max(exp(-x^2 - 40), exp(-(x - 9)^2 - 38))", -38),
        ("var x: real >= -100 <= 100; maximize o: 0.0001^abs(x - 1) * 0.00001^abs(x - 7)", 6 * np.log(1e-4)),
    ],
)
def test_a_faint_objective_with_pieces(text, logarithm):
    assert optimum(text) == pytest.approx(np.exp(logarithm), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "text",
    [
        f"maximize o: lexicographic(min({NEAR}, {FAR}), x)",
        f"var t: real; constraint a: t <= {NEAR}; constraint b: t <= {FAR}; maximize o: lexicographic(t, x)",
    ],
)
def test_a_faint_priority_is_held(text):
    result = outcome(f"var x: real >= 0 <= 20; {text.replace('(14,', '(17,')}")
    assert result.status == "optimal"
    assert result.objective == pytest.approx([np.exp(-32), 9], rel=1e-6, abs=0)


def test_a_tiny_bound_is_not_taken_for_noise():
    text = f"var x: real >= 0 <= 20; var t: real >= 1e-13; constraint a: t <= {NEAR}; maximize o: x"
    assert optimum(text) == pytest.approx(1 + np.sqrt(-2 * np.log(1e-13)))
