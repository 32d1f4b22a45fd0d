"""Logistic terms so steep that their exponentials overflow within the bounds."""

import numpy as np
import pytest

import fuzzydsl
from tests.solvers.methods.solving import optimum

# Each falls from 1 to 0 as u rises.
SPELLINGS = [
    "1 / (1 + exp(U))",
    "(1 - 1 / (1 + exp(-U)))",
    "exp(-U) / (1 + exp(-U))",
    "(0.5 - 0.5 * (exp(U / 2) - exp(-U / 2)) / (exp(U / 2) + exp(-U / 2)))",
    "(-1 / (-1 - exp(U)))",
    "(1 + exp(U))^(-1)",
    "3 * exp(1) / (3 * exp(U + 1) + 3 * exp(1))",
]


@pytest.mark.parametrize("term", SPELLINGS)
@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("var x >= 0 <= 1000; maximize o: 0.01 * x + TERM", 10),
        ("var x >= 0 <= 1000; minimize o: 0.1 * x + 7 * TERM", 7),
        ("var x >= 0 <= 1000; minimize o: x; constraint c: TERM <= 0.2", 100 + np.log(4) / 10),
        ("var x >= 0 <= 10; maximize o: x; constraint c: TERM >= 0.5", 10),
        ("var x: integer >= 0 <= 1000; maximize o: x; constraint c: TERM <= 0.1", 1000),
    ],
)
def test_a_steep_membership(text, best, term):
    assert optimum(text.replace("TERM", term.replace("U", "(10 * (x - 100))"))) == pytest.approx(best)


def test_a_budget_that_lifts_only_one_of_two(ipopt_or_not):
    text = (
        "param w[1..2] = [0.6, 0.7]; var x[1..2] >= 0; "
        "maximize o: sum(w / (1 + exp(-0.9 * (x - 900)))); constraint c: sum(x) <= 1000"
    )
    assert optimum(text) == pytest.approx(0.7)


@pytest.mark.parametrize("power", [0.5, 2, 3])
def test_a_power_of_one(power):
    assert optimum(f"var x >= 0 <= 1000; maximize o: 0.001 * x + 0.1 / (1 + exp(x - 500))^{power}") == pytest.approx(1)


def test_a_square_that_underflows_is_not_held_at_zero():
    assert optimum(
        "var x >= 90 <= 100; maximize o: x; constraint c: 1 / (1 + exp(20 * x - 1000))^2 <= 0.5"
    ) == pytest.approx(100)


def test_scip_bounds_a_steep_one(monkeypatch):
    monkeypatch.setattr("fuzzydsl.solvers.methods.smooth.boxes.Boxes.search", lambda *_: False)
    assert optimum("var x >= 0 <= 1000; maximize o: 0.01 * x + 1 / (1 + exp(x - 100))") == pytest.approx(10)


def test_a_weight_of_zero():
    text = "var x[1..2] >= 0 <= 100; maximize o: sum(x[i] + 1 / (1 + (i - 1) * exp(20 * x[i] - 1000)) for i in 1..2)"
    assert optimum(text) == pytest.approx(201)


@pytest.mark.parametrize(
    ("shares", "counts"),
    [
        ("3 * log(p) + 5 * log(1 - p); let p = 1 / (1 + exp(-u[1]))", [3, 5]),
        ("sum(k * log(exp(u[k]) / sum(exp(u))) for k in 1..3)", [1, 2, 3]),
    ],
)
def test_a_likelihood_of_shares_is_convex(shares, counts):
    """The best shares are those of the counts. Nothing bounds `u`, so only convexity can prove it."""
    best = counts @ np.log(np.divide(counts, sum(counts)))
    assert optimum(f"var u[1..3]; maximize o: {shares}") == pytest.approx(best)


def test_a_variable_numerator_and_a_price():
    """The best price p has (p - 1) exp(p - 2) = 1, and a revenue of p - 1."""
    assert optimum("var p >= 0 <= 5000; maximize o: p / (1 + exp(p - 2))") == pytest.approx(1)


def test_an_edited_pyomo_model_keeps_the_logistic():
    model = fuzzydsl.parse("var x >= 0 <= 1000\nmaximize o: 0.01 * x + 1 / (1 + exp(x - 100))")
    edited = model.to_pyomo()
    edited.x.setub(900)
    result = model.solve_pyomo(edited)
    assert (result.status, result.objective) == ("optimal", pytest.approx([9]))
