"""A later priority gains nothing from the tolerance to which a curved earlier one is held."""

import math
import random

import pytest

from tests.solvers.methods.solving import optimum, outcome

SIMPLEX = "var x, y, w: real >= 0; constraint c: x + y + w <= 1;"
LEVEL = "var l: real; constraint a: l <= 1 - exp(-x); constraint b: l <= 1 - exp(-y);"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{SIMPLEX} maximize o: lexicographic(sqrt(x) + sqrt(y), x)", [2**0.5, 0.5]),
        (f"{SIMPLEX} maximize o: lexicographic(sqrt(x) + sqrt(y), 10 * w^0.1 + x)", [2**0.5, 0.5]),
        (f"{SIMPLEX} maximize o: lexicographic(x * y, x)", [0.25, 0.5]),
        (f"{SIMPLEX} {LEVEL} maximize o: lexicographic(l, x + w^0.1)", [1 - math.exp(-0.5), 0.5]),
        (f"{SIMPLEX} maximize o: lexicographic(log(x + y), 10 * w^0.1 - (x - 0.3)^2, y)", [0, 0, 0.7]),
        ("var x, y: real; maximize o: lexicographic(x + y, x); constraint c: x^2 + y^2 <= 1", [2**0.5, 0.5**0.5]),
        ("var x: real; minimize o: lexicographic(exp(x) - x, x)", [1, 0]),
        ("var q: real >= 1; var z: binary; maximize o: lexicographic(-10000 / q - q, q + z)", [-200, 101]),
        ("var x, y: real >= 0; maximize o: lexicographic(log(x + y) - x - y, x)", [-1, 1]),
        ("var x, y: real >= 0.25 <= 4; maximize o: lexicographic(-(x * y - 1)^2, x)", [0, 4]),
    ],
)
def test_each_priority_has_its_exact_value(text, expected):
    result = outcome(text)
    assert (result.status, result.objective) == ("optimal", pytest.approx(expected, abs=1e-8))


@pytest.mark.parametrize("seed", range(8))
def test_optima_that_tie_are_those_of_an_lp(seed):
    draw, unit = random.Random(seed).randint, 10 ** (seed % 4 - 1)
    forms, gains = [[draw(1, 4) for _ in "wxyz"] for _ in range(2)], [draw(1, 9) * (-1) ** k for k in range(4)]
    (a, b, gain), inside = ("({} * w + {} * x + {} * y + {} * z)".format(*each) for each in (*forms, gains)), draw(2, 7)
    s, t = (sum(form) * inside * unit for form in forms)
    head = f"var w, x, y, z: real >= 0 <= {10 * unit}"
    found = outcome(f"{head}; maximize o: lexicographic(log({a}) - {a} / {s} - {t} / {b} - {b} / {t}, {gain})")
    expected = optimum(f"{head}; maximize o: {gain}; constraint p: {a} == {s}; constraint q: {b} == {t}")
    assert (found.status, found.objective[1]) == ("optimal", pytest.approx(expected, rel=1e-8, abs=1e-8))


@pytest.mark.parametrize("apart", ["abs(x - y) >= 0.04", "(x - y)^2 >= 0.0016"])
@pytest.mark.parametrize("weights", [(3, 2), (2, 3)])
def test_mirrored_optima_of_a_curved_priority(apart, weights):
    first = " + ".join(f"exp({sign}({name} - 0.06) / 0.01)" for name in "xy" for sign in ("", "-"))
    text = "var x, y: real >= 0.001 <= 0.2; minimize o: lexicographic({}, {} * x + {} * y)".format(first, *weights)
    result = outcome(f"{text}; constraint apart: {apart}")
    expected = [4 * math.cosh(2), 3 * 0.04 + 2 * 0.08]
    assert (result.status, result.objective) == ("optimal", pytest.approx(expected, rel=1e-9))


def test_vertices_that_tie_on_a_concave_cost():
    text = "set I = 1..5; param w[I] = [6.59, 4.02, 6.03, 2.01, 2.15]; var x[I]: real >= 0 <= 14.6; "
    text += "minimize o: lexicographic(sum(sqrt(x[i]) for i in I), sum(w[i] * x[i] for i in I)); "
    expected = [2 * 14.6**0.5 + 7.3**0.5, 14.6 * (2.01 + 2.15) + 7.3 * 4.02]
    assert outcome(text + "constraint c: sum(x) >= 36.5").objective == pytest.approx(expected)


def test_a_root_gains_nothing_where_the_earlier_priority_is_not_concave():
    result = outcome(f"{SIMPLEX} maximize o: lexicographic(x * y, x + w^0.1)")
    assert result.objective == pytest.approx([0.25, 0.5], abs=1e-8)


def test_a_priority_that_is_undefined_at_every_earlier_optimum_is_not_optimal():
    assert outcome(f"{SIMPLEX} maximize o: lexicographic(x + y, log(w))").status == "limit"


BELL = "var x: real >= 0 <= 100; var s: real >= 0 <= 1e6; maximize o: lexicographic(membership(gaussian(20, 60), x)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{BELL} - 1e6 * s, x); constraint c: x <= 80 + s", [1, 20]),
        (f"{BELL} + s, x)", [1_000_001, 20]),
        (
            f"{SIMPLEX} var z, v: real >= 0; constraint d: z <= x * v; minimize o: lexicographic(x * (1 + y), -z)",
            [0, 0],
        ),
    ],
)
def test_neither_a_penalty_nor_a_large_term_gives_a_priority_room(text, expected):
    assert outcome(text).objective == pytest.approx(expected, rel=1e-8, abs=1e-8)


def test_a_level_far_down_two_bells_stays_where_it_is():
    text = (
        "var x, y: real >= 0 <= 100; var h: real >= 0 <= 1; maximize o: lexicographic(h, -x); constraint b: x + y <= 67"
    )
    text += (
        "; constraint c: membership(gaussian(42, 0.25), x) >= h; constraint d: membership(gaussian(45, 2.25), y) >= h"
    )
    assert outcome(text).objective == pytest.approx([math.exp(-32), -40], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("row", "objective", "expected"),
    [
        ("z <= 1e8 * x", "minimize o: lexicographic(exp(x), -z)", [1, 0]),
        ("z <= 1e8 * (5 - x)", "maximize o: lexicographic(log(x), z)", [math.log(5), 0]),
        ("z <= x * w", "minimize o: lexicographic(x^2 + y^2, -z)", [0, 0]),
    ],
)
def test_a_row_does_not_magnify_what_is_left_of_a_variable_at_its_bound(row, objective, expected):
    result = outcome(f"var x, y: real >= 0 <= 5; var z, w: real >= 0; constraint c: {row}; {objective}")
    assert result.objective == pytest.approx(expected, abs=1e-9)
