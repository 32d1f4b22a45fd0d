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


BELL, XY = "gaussian(2, 1)", "var x >= -9 <= 9; var y >= 0 <= 30;"
GRADED = "from_cuts({0: interval(0, 10), 0.5: interval(0, 8), 1: 5})"
# Each optimum is worked out by cases: the bell's factor is 0, above it or below it.
ZERO_TIMES_A_BELL = {
    f"{XY} maximize o: 9 * x + y; constraint c: necessity({BELL} * x + y <= 5) >= 1": 5,
    f"{XY} maximize o: 9 * x + y; constraint c: credibility(5 >= {BELL} * (x - 1) + y) >= 1": 14,
    f"{XY} maximize o: y - x; constraint c: necessity(max({BELL}, 1) * x + y <= 5) >= 1": 23,
    f"{XY} maximize o: 9 * x + y; constraint c: necessity(min({BELL} * x, 20) + y <= 5) >= 1": 5,
    f"{XY} maximize o: x + y; constraint c: necessity(min({BELL} * x, 20) + y <= 25) >= 1": 25,
    f"{XY} maximize o: 9 * x + y; constraint c: necessity(min({BELL} * x, 20) + y <= 25) >= 1": 86,
    f"{XY} maximize o: x + y; constraint c: exp({BELL}) * tri(1, 2, 3) * x + y within interval(-4, 4)": 4,
    f"{XY} maximize o: x + y; constraint c[h in {{0.5, 1}}]: necessity({BELL} * x + y <= 5) >= h": 5,
    f"{XY} minimize o: (x - 1)^2 + (y - 3)^2; constraint c: necessity({BELL} * x + y <= 5) >= 1": 1,
    f"{XY} minimize o by high: min({BELL} * x, 20) - x": 0,
    f"{XY} maximize o by low: max({BELL} * x, -20) + x": 0,
    "var s >= 0 <= 9; maximize o: s + 1; constraint c: necessity(min(gaussian(2, s), 20) <= 5) >= 1": 1,
    f"{XY} maximize o by low: max(abs({BELL} - x) + 1, 0)": 1,
    f"{XY} maximize o by low: max(exp({BELL} - x), -1)": 0,
    f"var x >= 1 <= 9; maximize o by high: min(1 / (max({BELL}, 1) + x), 5)": 0.5,
}
LEVELS_AT_AN_END = {
    f"{XY} var k: binary; maximize o: x + 10 * k; constraint c: necessity({BELL} * x <= 5) >= k": 10,
    f"{XY} var k: binary; maximize o: x + k; constraint c: possibility({BELL} >= x) >= 0.6 * k": 9,
    f"{XY} var h >= 1 <= 1; maximize o: x + h; constraint c: necessity({BELL} * x <= 5) >= h": 1,
    f"{XY} var h; maximize o: x + h; constraint c: necessity({BELL} * x <= 5) >= h; constraint d: h >= 1": 1,
    f"{XY} var h; maximize o: x + 6.5 * h; constraint c: possibility(gaussian(2, 0.01) >= x) >= h": 9,
    f"{XY} var h; maximize o: h; constraint c: possibility(abs({BELL} * x - 1) >= 20) >= h": math.exp(-1 / 162),
}
VERTICAL_STRETCHES = {
    f"var x: integer >= 0 <= 20; minimize o: x; constraint c: membership({GRADED}, x) <= 0.2": 10,
    "var x >= 90 <= 110; minimize o: membership(max(tri(80, 100, 130), 90), x)": 0.5,
    "var x >= 100 <= 115; minimize o: membership(min(tri(80, 100, 130), 115), x)": 0.5,
    "var x >= 0 <= 1; minimize o: membership(abs(tri(-1, 2, 3)), x)": 1 / 3,
    "var x >= 2 <= 3; minimize o: membership(from_cuts({0: interval(0, 9), 0.25: interval(2, 8), "
    "0.75: interval(2, 6), 1: 5}), x)": 0.75,
}
BASES_OF_ZERO = {
    "var n >= 1 <= 3; maximize o by high: tri(0, 1, 2)^n": 8,
    "var n >= 0 <= 3; maximize o by low: tri(0, 1, 2)^n": 1,
    "var n; maximize o: n; constraint c: necessity(tri(0, 1, 3)^n <= 8) >= 0.5": 3,
    "var n: integer >= 0 <= 30; minimize o: n; "
    "constraint c: necessity(at_least_once(tri(0.1, 0.2, 1), n) >= 0.9) >= 0.5": math.ceil(math.log(0.1, 0.85)),
    "var x: triangular >= 0; var k: binary; maximize o: high(x^tri(1, 2, 3)) - 20 * k; "
    "constraint c: high(x) <= 2 * k": 0,
    "var x >= 0 <= 0; maximize o by width: x^tri(0, 1, 2)": 1,
}
OPTIMA = ZERO_TIMES_A_BELL | LEVELS_AT_AN_END | VERTICAL_STRETCHES | BASES_OF_ZERO


@pytest.mark.parametrize("text", OPTIMA)
def test_an_optimum_at_the_edge_of_a_support(text):
    assert optimum(text) == pytest.approx(OPTIMA[text], abs=1e-7)


def test_a_necessity_of_1_that_no_factor_meets():
    assert solve(f"var x >= 0\nconstraint c: necessity({BELL} * x >= 8) >= 1").status == "infeasible"


def test_a_level_that_a_row_keeps_above_0_takes_no_binary():
    text = f"var x, h\nmaximize o: x\nconstraint c: possibility({BELL} >= x) >= h\nconstraint d: h >= exp(-2)"
    result = solve(text)
    assert (result.run.solution.problem_class, result["x"]) == ("NLP", pytest.approx(4))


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
