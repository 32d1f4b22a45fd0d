"""Random expressions, against interval arithmetic in plain NumPy on a dense grid of levels."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pytest

from tests.language import solve, value

SEEDS = range(40)
# The grid is denser at both ends, where a power side is steep. The weights are the midpoint rule's.
STEPS = (np.arange(60_000) + 0.5) / 60_000
LEVELS = STEPS**3 * (10 - 15 * STEPS + 6 * STEPS**2)
WEIGHTS = 30 * (STEPS * (1 - STEPS)) ** 2 / len(STEPS)


@dataclass
class Sampled:
    """An expression, and a function from levels to the ends of its cuts."""

    text: str
    cut: object


def hull(*ends):
    return reduce(np.minimum, ends), reduce(np.maximum, ends)


def sizes(low, high):
    return np.where(low * high < 0, 0, np.minimum(abs(low), abs(high))), np.maximum(abs(low), abs(high))


def leaf(random):
    a, b, c, d = np.sort(random.uniform(-3, 5, 4)).round(2).tolist()
    match random.integers(6):
        case 0:
            return Sampled(f"({b})", lambda h: (b + 0 * h, b + 0 * h))
        case 1:
            return Sampled(f"trap({a}, {b}, {c}, {d})", lambda h: (a + (b - a) * h, d + (c - d) * h))
        case 2:
            p = random.choice([0.5, 2, 3])
            text = f"lr({b}, {b - a}, {d - b}, power = {p})"
            return Sampled(text, lambda h: (b - (b - a) * (1 - h) ** (1 / p), b + (d - b) * (1 - h) ** (1 / p)))
        case 3:
            knots, middle = [0, random.choice([0.03, 0.3, 0.9]), 1], (b + c) / 2
            text = f"from_cuts({{0: interval({a}, {d}), {knots[1]}: interval({b}, {c}), 1: {middle}}})"
            return Sampled(text, lambda h: (np.interp(h, knots, [a, b, middle]), np.interp(h, knots, [d, c, middle])))
    return Sampled(f"tri({a}, {b}, {d})", lambda h: (a + (b - a) * h, d + (b - d) * h))


OPERATIONS = {
    "({} + {})": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "({} - {})": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "({} * {})": lambda a, b: hull(*(x * y for x in a for y in b)),
    "prod([{}, 0.5, {}])": lambda a, b: hull(*(x * y / 2 for x in a for y in b)),
    "mean({}, {})": lambda a, b: ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2),
    "({} / (0.2 + abs({})))": lambda a, b: hull(*(x / (0.2 + y) for x in a for y in sizes(*b))),
    "max({}, {})": lambda a, b: (np.maximum(a[0], b[0]), np.maximum(a[1], b[1])),
    "min({}, {})": lambda a, b: (np.minimum(a[0], b[0]), np.minimum(a[1], b[1])),
    "(1 + abs({}))^min(1, max(-1, {}))": lambda a, b: hull(*((1 + x) ** y.clip(-1, 1) for x in sizes(*a) for y in b)),
    "({})^2": lambda a, _: tuple(end**2 for end in sizes(*a)),
    "({})^3": lambda a, _: (a[0] ** 3, a[1] ** 3),
    "(-1 - abs({}))^(-2)": lambda a, _: hull(*((1 + end) ** -2 for end in sizes(*a))),
    "sqrt(0.01 + abs({}))": lambda a, _: tuple(np.sqrt(0.01 + end) for end in sizes(*a)),
    "log(0.01 + abs({}))": lambda a, _: tuple(np.log(0.01 + end) for end in sizes(*a)),
    "exp(min({}, 3))": lambda a, _: tuple(np.exp(np.minimum(end, 3)) for end in a),
}


def expression(random, depth):
    if not depth:
        return leaf(random)
    form = random.choice(list(OPERATIONS))
    a, b = expression(random, depth - 1), expression(random, random.integers(depth))
    return Sampled(f"({form.format(a.text, b.text)})", lambda h: OPERATIONS[form](a.cut(h), b.cut(h)))


def case(seed):
    random = np.random.default_rng(seed)
    a, b = expression(random, 1 + seed % 3), expression(random, seed % 2)
    return random, a, b


def read(a, b, **expressions):
    lets = "".join(f"let {name} = {text}\n" for name, text in expressions.items())
    result = solve(f"let a = {a.text}\nlet b = {b.text}\n{lets}")
    return [value(result, name) for name in expressions]


def highest_level(holds):
    """By plain bisection."""
    low, high = np.zeros(1), np.ones(1)
    if holds(high) or not holds(low):
        return float(holds(high)[0])
    for _ in range(45):
        low, high = (middle, high) if holds(middle := (low + high) / 2) else (low, middle)
    return low[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_cuts_are_those_of_interval_arithmetic(seed):
    random, a, b = case(seed)
    levels = [0, *np.sort(random.random(5)).round(6).tolist(), 1]
    (cuts,) = read(a, b, cuts=f"[cut(a, h) for h in {{{', '.join(map(str, levels))}}}]")
    wanted = np.transpose(a.cut(np.array(levels, dtype=float)))
    np.testing.assert_allclose(list(cuts.values()), wanted, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_integrals_agree_with_dense_sampling(seed):
    _, a, b = case(seed)
    (low, high), (other_low, other_high) = a.cut(LEVELS), b.cut(LEVELS)
    area, other_area = WEIGHTS @ (high - low), WEIGHTS @ (other_high - other_low)
    shared = WEIGHTS @ np.maximum(np.minimum(high, other_high) - np.maximum(low, other_low), 0)
    found = read(a, b, mean="expected(a)", hopeful="expected(a, 0.8)", gravity="centroid(a)", alike="jaccard(a, b)")
    wanted = [WEIGHTS @ (low + high) / 2, WEIGHTS @ (0.2 * low + 0.8 * high)]
    wanted += [WEIGHTS @ (high**2 - low**2) / 2 / area, shared / (area + other_area - shared)] if area > 1e-9 else []
    assert found[: len(wanted)] == pytest.approx(wanted, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize("seed", SEEDS)
def test_degrees_are_the_highest_levels_that_hold(seed):
    random, a, b = case(seed)
    x = round(random.uniform(*(end[0] for end in a.cut(np.zeros(1)))), 5) + 1e-6
    found = read(a, b, may="possibility(a <= b)", must="necessity(a <= b)", grade=f"membership(a, {x})")
    wanted = [
        highest_level(lambda h: a.cut(h)[0] <= b.cut(h)[1]),
        1 - highest_level(lambda h: a.cut(h)[1] > b.cut(h)[0]),
        highest_level(lambda h: (a.cut(h)[0] <= x) & (x <= a.cut(h)[1])),
    ]
    assert found == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("seed", range(10, 25))
def test_coefficients_of_variables_are_the_cuts_of_the_data(seed):
    """A variable of unknown sign is pinned by rows, and the solver's own objective is compared."""
    random, a, b = case(seed)
    x, y = round(random.uniform(-2, 2), 2), np.sort(random.uniform(0, 3, 3)).round(2).tolist()
    result = solve(
        f"let a = {a.text}\nlet b = {b.text}\nvar x\nvar y: triangular >= 0\nconstraint pin_x: x == {x}\n"
        f"constraint pin_y: y == tri({y[0]}, {y[1]}, {y[2]})\n"
        "minimize o: lexicographic(expected(a * x + b * y), high(cut(a * x - y * a * b, 0.3)))"
    )
    times = OPERATIONS["({} * {})"]

    def of_y(h):
        return y[0] + (y[1] - y[0]) * h, y[2] + (y[1] - y[2]) * h

    mean = WEIGHTS @ (sum(a.cut(LEVELS)) * x + sum(times(b.cut(LEVELS), of_y(LEVELS)))) / 2
    h = np.array([0.3])
    end = times(a.cut(h), (x, x))[1] - times(times(of_y(h), a.cut(h)), b.cut(h))[0]
    assert result.run.solution.problem_class == "LP"
    assert result.run.solution.objective == pytest.approx([mean, end[0]], rel=1e-7, abs=1e-7)
