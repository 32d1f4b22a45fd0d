"""The logarithm of a sum of exponentials is convex."""

import numpy as np
import pytest
from scipy import optimize

from tests.solvers.methods.solving import optimum, outcome

TWO = "minimize o: log(exp(x) + 2 * exp(y)); constraint c: "


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("var x, y; " + TWO + "x + y >= 2", 1 + 1.5 * np.log(2)),
        ("var x, y; " + TWO + "x + y >= 600", 300 + 1.5 * np.log(2)),
        ("var x, y; " + TWO + "x + y >= 2000", 1000 + 1.5 * np.log(2)),
        ("var x, y; " + TWO + "x + y >= -2000", -1000 + 1.5 * np.log(2)),
        ("var x >= 0 <= 1000; maximize o: x - 0.5 * log(1 + exp(x - 100))", 550),
        ("var x, y: integer; " + TWO + "x + y >= 3", np.log(np.e**2 + 2 * np.e)),
        ("var x; minimize o: log(1 + exp(log(1 + exp(x)))) - x / 2", 1.5 * np.log(2)),
        ("var x; let u = exp(x); minimize o: log(1 + u) + u - 1.5 * x", np.log(2) + 1),
        ("var x >= -1 <= 2; maximize o: log(1 + exp(x)) - x / 2", np.log(1 + np.e**2) - 1),
    ],
)
def test_optima(text, best, ipopt_or_not):
    assert optimum(text) == pytest.approx(best)


@pytest.mark.parametrize(
    ("rows", "status"),
    [("x - y >= 2", "unbounded"), ("x + y >= 2; constraint d: log(exp(x) + exp(y)) <= 1.69", "infeasible")],
)
def test_no_optimum(rows, status, ipopt_or_not):
    assert outcome("var x, y; " + TWO + rows).status == status


def test_a_fall_as_one_term_overtakes_the_rest():
    assert outcome("var x, y; minimize o: log(1 + exp(x) + exp(y)) - 2 * x").status == "unbounded"


def test_a_logistic_fit_in_mixed_units():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 4))
    y = 1.0 * (random.logistic(size=300) < x.sum(axis=1))
    best = optimize.minimize(lambda b: (np.logaddexp(0, x @ b) - y * (x @ b)).sum(), np.zeros(4)).fun
    text = (
        "set I = 1..300; set J = 1..4; param x[I, J]; param y[I]; var b[J]; let u[i in I] = sum(x[i] * b); "
        "minimize o: sum(log(1 + exp(u)) - y * u)"
    )
    assert optimum(text, x=x * [1e-3, 1, 50, 1e4], y=y) == pytest.approx(best)


@pytest.mark.parametrize("loss", ["log(1 + exp(-x))", "log(1 + exp(x)) - x"])
def test_a_separable_fit_only_approaches_zero(loss):
    result = outcome(f"var x; minimize o: {loss}")
    assert (result.status, result.objective) == ("optimal", pytest.approx([0], abs=1e-8))
    assert [note.code for note in result.notes] == ["not_attained"]
