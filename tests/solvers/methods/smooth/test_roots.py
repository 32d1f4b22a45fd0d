"""Roots of what is 0 at the optimum. They magnify a solver's last digits."""

from itertools import product

import numpy as np
import pytest

from tests.solvers.methods.solving import optimum, outcome

SHARES = "var x, y >= 0 <= 1;"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var x >= 0; var b: binary; maximize o: 100 * x^0.1 - 500 * b; constraint c: x <= 1000 * b", 0),
        (f"{SHARES} maximize o: 1 + x^0.1; constraint c: x + y <= 1; constraint d: y >= 1", 1),
        (f"{SHARES} maximize o: x^0.1; constraint c: x + y <= 0.8; constraint d: y >= 0.1 + 0.7", 0),
        (f"{SHARES} maximize o: (x - 0.5)^0.2 + y; constraint c: x + y <= 1; constraint d: y >= 0.5", 0.5),
        (f"{SHARES} maximize o: (3 * x - 1)^0.2 + y; constraint c: x + y <= 1; constraint d: 3 * y >= 2", 2 / 3),
        (f"{SHARES} maximize o: x^0.1; constraint c: x + y <= 1e-10", 0.1),
    ],
)
def test_a_root_is_0_if_the_rows_leave_it_no_room(text, expected):
    assert optimum(text) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("need", ["100 * x^0.1 >= 1", "sqrt(x) >= 1e-7", "100 * x^0.1 * y^0.1 >= 1"])
def test_noise_under_a_root_spares_no_fixed_charge(need):
    text = f"{SHARES} var b: binary; minimize o: x + 50 * b; constraint c: {need}; constraint d: x <= 10 * b"
    assert optimum(text) == pytest.approx(50)


@pytest.mark.parametrize(
    ("base", "rows"), [("x", "x <= 0"), ("x", "x + y + w <= 1 and y + w >= 1"), ("x - w", "x <= w")]
)
def test_noise_under_a_root_meets_no_row(base, rows):
    text = f"var x, y, w >= 0; minimize o: x; constraint c: 100 * ({base})^0.1 >= 1; constraint d: {rows}"
    assert outcome(text).status == "infeasible"


@pytest.mark.parametrize(("second", "best"), [("w^0.1", 0), ("100 * w^0.1 * x + y", 1)])
def test_a_held_sum_leaves_a_root_no_room(second, best):
    text = f"var x, y, w >= 0; maximize o: lexicographic(x + y, {second}); constraint c: x + y + w <= 1"
    assert outcome(text).objective == pytest.approx([1, best], abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_diminishing_returns_with_fixed_charges(seed):
    """Over the open ones, the best split of a budget `B` yields `B^p` times a norm of their rates."""
    random, p, budget = np.random.default_rng(seed), 0.2, 29000
    rate = random.uniform(1, 9, 4).round(2)
    charge = (rate * random.uniform(1, 7, 4)).round(2)
    choices = np.array(list(product((0, 1), repeat=4)))
    best = (budget**p * (choices @ rate ** (1 / (1 - p))) ** (1 - p) - choices @ charge).max()
    text = (
        "set I = 1..4; param rate[I]; param charge[I]; var x[I] >= 0; var open[I]: binary; "
        f"maximize o: sum(rate[i] * x[i]^{p} - charge[i] * open[i] for i in I); "
        f"constraint on[i in I]: x[i] <= {budget} * open[i]; constraint spent: sum(x) <= {budget}"
    )
    assert optimum(text, rate=rate, charge=charge) == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize(("first", "best"), [("y", 1), ("log(1 + y)", np.log(2)), ("-x^4", 0)])
def test_a_later_priority_gains_nothing_from_the_last_digits_of_an_earlier_one(first, best):
    result = outcome(f"{SHARES} maximize o: lexicographic({first}, x^0.25); constraint c: x + y <= 1")
    assert result.objective == pytest.approx([best, 0], abs=1e-12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var x, y >= 0 <= 2; minimize o: min(sqrt(abs(2 * y - x)) for i in 1..4) - 0.2 * y", -0.2),
        ("var x, y >= -1 <= 2; maximize o: sum((sqrt(abs(y - b)) - b)^2 for b in [1, 0.5])", 1 + (0.5**0.5 - 0.5) ** 2),
    ],
)
def test_an_optimum_at_the_kink_of_a_root_is_exactly_there(text, expected):
    assert optimum(text) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("power", [2.5, 3, 5, 7])
def test_a_power_that_the_rows_hold_at_0_has_a_base_of_0(power):
    assert optimum(f"var x >= 0 <= 1; minimize o: x; constraint c: 1 - (1 - x)^{power} >= 1") == pytest.approx(1)


@pytest.mark.parametrize("least", [0, -0.5])
def test_an_optimum_on_a_vertical_side_at_0_is_exactly_there(least):
    text = f"var x >= {least} <= 6; maximize o: sqrt(membership(tri(0, 0, 0), x)) + sqrt(x + 1) / 10"
    assert optimum(text) == pytest.approx(1.1)


@pytest.mark.parametrize(
    ("objective", "best"), [("1 / (-sqrt(x - 5))", -(5**-0.5)), ("x + (-(x - 1)^2)^3", 1 + 5 / 6 * 6**-0.2)]
)
def test_an_odd_power_of_a_term_that_is_never_positive(objective, best):
    assert optimum(f"var x: real >= 0 <= 10; maximize o: {objective}") == pytest.approx(best)
