"""Sides that a cap makes vertical for a stretch, bells that are clipped, and what rests on their far tails."""

import math

import pytest

from fuzzydsl import ModelError
from tests.language import calculate, solve
from tests.solvers.methods.solving import optimum

BILL = "let bill = max(tri(80, 100, 130), 90) * 1.1"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("membership(bill, 99)", 0.5),
        ("membership(bill, 98.9999)", 0),
        ("possibility(bill - 99 <= 0)", 0.5),
        ("possibility(bill - 99 < 0)", 0),
        ("possibility(max(gaussian(1e-9, 2e-10), 0) >= 1.4e-9)", math.exp(-2)),
        ("possibility(prod(min(tri(0, 0.9, 1.1), 1) for i in 1..8) <= 0)", 0),
        ("necessity(bill - 99 > 0)", 0.5),
        ("possibility(4.7 * min(tri(80, 100, 130), 110) - 4.4 * 110 >= 33)", 2 / 3),
    ],
)
def test_rounding_at_a_cap_changes_no_degree(expression, expected):
    assert calculate(expression, BILL) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var x >= 0 <= 9; maximize o: x; constraint c: necessity(min(min(gaussian(2, 1), 4) * x, 20) <= 8) >= 1", 2),
        ("var x >= 0 <= 9; maximize o by low: max(max(gaussian(2, 0.5), 1) * x, 2) - 0.5 * x", 4.5),
        ("var x <= 0; minimize o: x; constraint c: low(min(gaussian(2, 1), 4) * x) >= -8", -2),
        ("var q >= 0; maximize o by center: 5 * min(gaussian(100, 15), q) - 3 * q", 200),
        (
            "var q >= 0; minimize o: q; constraint c: necessity(max(gaussian(100, 15) - q, 0) <= 10) >= 0.8",
            90 + 15 * math.sqrt(-2 * math.log(0.2)),
        ),
    ],
)
def test_a_clipped_bell_beside_variables(text, expected):
    assert optimum(text) == pytest.approx(expected)


# The ends are roots of the moment about them, by SciPy's quad and brentq over the positions.
@pytest.mark.parametrize(
    ("number", "expected"),
    [
        ("gaussian(interval(4, 6), 0.12)", 3.0818108641),
        ("gaussian(interval(0, 10), 0.2)", -4.9372398083),
        ("gaussian(interval(4, 6), interval(0.1, 0.5))", -0.8072110370),
        ("max(gaussian(100, 5) - 130, 0)", 0.7924130227),
        ("exp(0.2 * gaussian(0, 1)^2)", 3),  # the grade is x^-2.5 from 1 on
    ],
)
def test_a_centroid_that_rests_on_a_far_tail(number, expected):
    assert calculate(f"low(centroid({number}))") == pytest.approx(expected)


@pytest.mark.parametrize("tries", ["1e6", "tri(1e6, 2e6, 3e6)"])
def test_a_tiny_fuzzy_chance_keeps_its_digits(tries):
    found = calculate(f"low(at_least_once(tri(1e-17, 2e-17, 3e-17), {tries}))")
    assert found == pytest.approx(1e-11, rel=1e-9, abs=0)


def test_a_fuzzy_chance_at_a_variable_level():
    text = "var h >= 0 <= 1; maximize o: h; constraint c: possibility(at_least_once(tri(0.1, 0.2, 0.3), 3) >= 0.6) >= h"
    assert optimum(text) == pytest.approx((0.4 ** (1 / 3) - 0.7) / 0.1)


def test_layers_that_differ_only_at_a_given_cut():
    inner = "from_cuts({0: interval(0, 10), 0.25: interval(2, 8), 0.5: interval(2.5, 7.5), 1: 5})"
    assert calculate(f"membership(it2(lower = {inner}, upper = tri(0, 5, 10)), 1)") == pytest.approx((0.125, 0.2))


FAN = """terms Heat on interval(0, 20) = {"cold": tri(0, 0, 10), "warm": tri(0, 10, 20)}
terms Power on interval(0, 100) = {"off": 0, "on": %s}
rules fan(t in Heat) -> Power:
  if t is cold then off
  if t is warm then on
let power = fan(2.5)
show power"""


@pytest.mark.parametrize("position", [50, 33.3, 100])
def test_single_numbers_as_outputs_give_their_weighted_mean(position):
    assert solve(FAN % position)["power"] == pytest.approx(0.25 * position)


def test_a_single_number_has_no_area_beside_a_wide_output():
    with pytest.raises(ModelError, match="no area"):
        solve(FAN % "tri(20, 50, 80)")
