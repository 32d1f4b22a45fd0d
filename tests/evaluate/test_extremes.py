"""Formulas that have a value though a part of them overflows or underflows."""

import numpy as np
import pytest

from fuzzydsl.errors import ModelError
from tests.language import solve


def value(formula):
    return solve(f"def soft(u) = 1 + exp(u)\nparam u[1..3] = [-900, 0, 900]\nlet a = {formula}\nshow a")["a"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 / (1 + exp(900))", 0),
        ("sum(-2 * exp(u) / (1 + exp(u)))", -3),
        ("sum(log(soft(u)))", 900 + np.log(2)),
        ("log(exp(-900) + 3 * exp(-900))", np.log(4) - 900),
        ("exp(-900) / (exp(-900) - exp(-901))", 1 / (1 - np.exp(-1))),
        ("1 - exp(-exp(730))", 1),
        ("1e300 / (1 + 1e10^31)", 1e-10),
        ("sqrt(exp(1000)) / exp(499)", np.e),
        ("(-exp(800))^3 / exp(2400)", -1),
        ("log(sum(exp(u)))", 900),
        ("log(mean(exp(u[i]) for i in 1..3))", 900 - np.log(3)),
        ("sum(u[i] * exp(u[i]) / sum(exp(u[k]) for k in 1..3) for i in 1..3)", 900),
        ("sum(log(sum(exp(u[k] + i) for k in 1..3 if k <= i)) for i in 1..3)", -899 + 2 + 903),
        ("(0.01^200 + 0.02^200)^(1 / 200)", 0.02),
        ("prod(0.01 for i in 1..200)^(1 / 200)", 0.01),
        ("prod(-100 for i in 1..200)^(1 / 200)", 100),
        ("sum(prod(0.01 * k for i in 1..400)^(1 / 400) for k in 0..2)", 0.03),
        ("mean((0.001 * i)^200 for i in 1..2)^(1 / 200)", 0.002 * 0.5**0.005),
        ("prod(i for i in 0..20)^(1 / 21)", 0),
    ],
)
def test_values(formula, expected):
    assert value(formula) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("1 + exp(900)", "too large"),
        ("(exp(800) + 5) - exp(800)", "too large"),
        ("1 / (1 / 0)", "division by zero"),
        ("1 / (0.1 * 10 - 1)", "division by zero"),
        ("1 / inf", "divided by `inf`"),
        ("inf^0.01", "cannot stand in a power"),
        ("sum(exp(u))", "too large"),
        ("prod(tri(0.01, 0.02, 0.03) for i in 1..300)^(1 / 300)", "too small"),
        ("exp(log(0))", "logarithm of 0"),
        ("log(-exp(900))", "too large"),
        ("sqrt(-exp(900)) / exp(450)", "too large"),
        ("tri(1, 2, 3) * exp(900) / exp(900)", "too large"),
    ],
)
def test_what_has_no_value_stays_an_error(formula, message):
    with pytest.raises(ModelError, match=message):
        value(formula)


def test_an_error_deep_in_nested_calls_is_not_tried_at_every_level():
    with pytest.raises(ModelError, match="division by zero"):
        solve("def f(a) = a + 1\nlet a = " + "f(" * 25 + "1 / 0" + ")" * 25 + "\nshow a")


SOLVED = "var x >= 0\nvar y >= 1e-7\nminimize o: x + y\ndef f(p) = p * log(p)\nlet a = %s\nshow a"


@pytest.mark.parametrize("term", ["1e-7 * log(x)", "1e-12 * log(x)", "y * log(x)", "tri(0, 1e-8, 1e-7) * log(x)"])
def test_a_small_factor_does_not_cancel_a_logarithm_of_0(term):
    with pytest.raises(ModelError, match="logarithm of 0"):
        solve(SOLVED % term)["a"]


@pytest.mark.parametrize("term", ["1e6 * x * log(x)", "f(x)", "100 * (x - 1e-10) * log(x - 1e-10)"])
def test_a_solved_factor_of_0_does(term):
    assert solve(SOLVED % term)["a"] == pytest.approx(0, abs=1e-7)
