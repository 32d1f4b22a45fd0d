"""Powers whose exponents hold variables, at a base of 0 or below."""

import random
from fractions import Fraction
from itertools import product

import pytest

from tests.solvers.methods.solving import optimum, outcome

P = "var p: real >= 0.5 <= 2;"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var n: integer >= 1 <= 3; var x: real >= -2 <= 3; minimize o: x^n", -8),
        ("var p: real >= 3 <= 3; var x: real >= -2 <= 3; minimize o: x^p", -8),
        ("var n: integer >= 1 <= 4; minimize o: (-2)^n", -8),
        ("var n: integer >= 0 <= 3; maximize o: 1 - 0^n - n / 10", 0.9),
        ("var x: integer >= 0 <= 3; var p: real >= -1 <= 1; maximize o: x^p - 5 * x", 1),
        ("var x: integer >= 0 <= 3; minimize o: high(x^tri(0.5, 0.6, 0.7)) + x", 0),
        (f"{P} var x: real >= 0 <= 3; var y: binary; minimize o: x^p + 5 * y; constraint c: x <= 3 * y", 0),
        (f"{P} var x: real >= 0; var y: binary; minimize o: x^p + 5 * y; constraint c: x <= 3 * y", 0),
        (f"{P} var x: real >= 0 <= 9; maximize o: membership(tri(0, 1, 2), x)^p + x", 9),
        (f"{P} var x: real >= -3 <= 3; minimize o: (x + abs(x))^p + x", -3),
        (f"{P} var x, y: real >= 0 <= 3; minimize o: x^p + y; constraint c: x <= max(y - 1, 0)", 0),
        (f"{P} var x, y: real >= 0 <= 3; minimize o: x^p + y; constraint c: x * (y - 1) >= 0", 0),
        (f"{P} var x, y: real >= 0 <= 3; minimize o: x^p + y; constraint c: x + y <= 2; constraint d: y >= 2", 2),
        (f"{P} var x, y: real >= 0 <= 3; maximize o: y - x; constraint c: x^p <= 0", 3),
        (f"{P} var x: real >= 0 <= 2; minimize o: max(1 - x, 0)^(p / 5) + max(x - 1, 0)^(p / 5) + x / 9", 1 / 9),
        (f"{P} var a: real; minimize o: sum((a * t^p - 2 * t^1.5)^2 for t in [0, 1, 2, 3])", 0),
    ],
)
def test_the_base_may_be_0_or_negative(text, expected):
    assert optimum(text) == pytest.approx(expected, abs=1e-8)


def test_linear_rows_that_leave_the_base_room_take_no_binary():
    result = outcome(f"{P} var x, y: real >= 0 <= 3; maximize o: x^p + y; constraint c: x + y <= 2.5")
    assert result.objective[0] == pytest.approx(2.5**2)
    assert result.run.solution.problem_class == "NLP"


@pytest.mark.parametrize("seed", range(25))
def test_whole_powers_agree_with_enumeration(seed):
    draw = random.Random(seed).randint
    xs, ns, (a, b, c) = range(draw(-3, 0), draw(2, 4)), range(draw(-2, 1), 4), (draw(-4, 4) or 1 for _ in "abc")
    values = [c * Fraction(x) ** n + a * x + b * n for x, n in product(xs, ns) if x or n >= 0]
    head = f"var x: integer >= {xs[0]} <= {xs[-1]}; var n: integer >= {ns[0]} <= {ns[-1]}"
    assert optimum(f"{head}; minimize o: {c} * x^n + {a} * x + {b} * n") == pytest.approx(float(min(values)))
