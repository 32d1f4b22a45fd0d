"""Piecewise linear terms inside non-convex ones, as when memberships are aggregated."""

import numpy as np
import pytest

from fuzzydsl.solvers import disjunctions
from tests.solvers.methods.solving import optimum, outcome

FIRST, SECOND = "membership(tri(40, 80, 120), x)", "membership(trap(0, 10, 100, 200), 2.5 * x)"
OPERATORS = [
    "A * B",
    "A^0.7 * B^0.3",
    "(A * B)^0.5 * (1 - (1 - A) * (1 - B))^0.5",
    "(A * B)^0.3 * (1 - (1 - A) * (1 - B))^0.7",
    "A * B / (2 - (A + B - A * B))",
    "A * B / (0.5 + 0.5 * (A + B - A * B))",
    "A * (B - 0.6)",
    "(0.3 - A) * (B - 1.5)",
    "(1 - A) * B * x",
]


@pytest.fixture
def solves(monkeypatch):
    calls, solve = [], disjunctions.solve_priorities
    monkeypatch.setattr(disjunctions, "solve_priorities", lambda *given: calls.append(1) or solve(*given))
    return calls


@pytest.mark.parametrize("operator", OPERATORS)
def test_aggregated_memberships_match_a_grid_after_a_few_solves(operator, solves):
    x = np.linspace(0, 200, 400_001)
    grades = {"A": np.interp(x, [40, 80, 120], [0, 1, 0]), "B": np.interp(2.5 * x, [0, 10, 100, 200], [0, 1, 1, 0])}
    best = eval(operator.replace("^", "**"), {"x": x, **grades}).max()
    text = operator.replace("A", FIRST).replace("B", SECOND)
    assert optimum(f"var x: real >= 0; maximize o: {text}") == pytest.approx(best, rel=1e-6)
    assert len(solves) <= 8


def test_a_product_of_eight_memberships_is_not_enumerated(solves):
    """The grades are x_k / k, and equal shares of the budget maximise their product."""
    names = [f"x{k}" for k in range(1, 9)]
    product = " * ".join(f"membership(tri(1, {k + 1}, 20), {name} + 1)" for k, name in enumerate(names, 1))
    text = f"var {', '.join(names)}: real; constraint c: {' + '.join(names)} <= 8; maximize o: {product}"
    assert optimum(text) == pytest.approx(1 / 40320, rel=1e-6)
    assert len(solves) <= 8


@pytest.mark.parametrize("term", ["abs(x)", "max(x, -2 * x)", "max(x, 0)"])
def test_an_epigraph_keeps_the_range_that_a_sign_was_read_from(term):
    text = f"var x: real >= -1 <= 1; maximize o: (1 - exp({term} - 5))^2"
    assert optimum(text) == pytest.approx((1 - np.exp(-5)) ** 2, rel=1e-7)


@pytest.mark.parametrize("term", ["abs(V)", "max(V, -V)"])
def test_two_epigraphs_do_not_multiply_to_a_gain(term):
    first, second = term.replace("V", "x"), term.replace("V", "y")
    text = f"var x, y: real >= -1 <= 1; constraint c: x + y >= 1; maximize o: (1 - {first}) * (1 - {second})"
    assert optimum(text) == pytest.approx(0.25, rel=1e-7)


def test_a_later_priority_chooses_among_branches_that_tie():
    both = "1 - (1 - membership(tri(0, 1, 2), x)) * (1 - membership(tri(4, 5, 6), x))"
    for sign, expected in (("", 5), ("-", 1)):
        result = outcome(f"var x: real; maximize o: lexicographic({both}, {sign}x)")
        assert result.objective[0] == pytest.approx(1)
        assert abs(result.objective[1]) == pytest.approx(expected, abs=1e-5)


def test_power_sided_grades_multiply_without_branching_on_their_sides(solves):
    """By symmetry each x_k is 1, at a third of its spread from the peak."""
    grades = "prod(membership(lr(2, 3, 3, power = 2), x[k]) for k in K)"
    text = f"set K = 1..6; var x[K]: real; constraint c: sum(x) <= 6; maximize o: {grades}"
    assert optimum(text) == pytest.approx((8 / 9) ** 6, rel=1e-6)
    assert len(solves) <= 8


@pytest.mark.parametrize("seed", range(5))
def test_a_small_grid_is_enumerated_in_one_node(seed, solves):
    a, b, c, d = np.random.default_rng(seed).integers(1, 30, 4) / 10
    first = f"max(abs({a} * x - y) - {b}, 0) * min(abs(x), 1)"
    second = f"abs(x * y - {c}) * min({d} - x, y) / (1 + abs(y - {d}))"
    losses = [
        eval(f"{first}, {second}", {"x": x, "y": y}) for x in range(-3, 4) for y in range(-3, 5) if abs(x - y) >= 2
    ]
    declared = "var x: integer >= -3.5 <= 3; var y: integer >= -3 <= 4.2; constraint c: abs(x - y) >= 2"
    result = outcome(f"{declared}; minimize o: lexicographic({first}, {second})")
    assert (result.status, len(solves)) == ("optimal", 1)
    assert result.objective == pytest.approx(min((round(p, 12), q) for p, q in losses))


@pytest.mark.parametrize("most", [2, 200_000])
@pytest.mark.parametrize(
    "row", ["x * (0.1 * y - 0.3) <= 0", "(0.1 * y - 0.3) / x == 0", "abs(x * (0.2 * y - 0.6)) <= 0"]
)
def test_a_decimal_factor_that_cancels_is_0(row, most):
    text = f"var x: integer >= 1 <= {most}; var y: integer >= 0 <= 5; constraint c: {row}; maximize o: x * y"
    assert optimum(text) == 3 * most


def test_vertical_sides_leave_a_small_grid_countable(solves):
    def grade(value, low, top, high):
        return 0 if value < low else np.interp(value, [top, high], [1, 0])

    best = max(grade(x - y, -1, 1, 5) * grade(y, 2, 3, 9) * x * y for x in range(8) for y in range(8))
    grades = "membership(trap(-1, -1, 1, 5), x - y) * membership(trap(2, 2, 3, 9), y)"
    assert optimum(f"var x, y: integer >= 0 <= 7; maximize o: {grades} * x * y") == pytest.approx(best)
    assert len(solves) <= 7


def test_a_priority_held_at_its_relaxed_value_is_still_branched_on():
    goals = "min(1.3 * x, 0.1), membership(tri(1.9, 2.4, 3.8), 1.9 * x - 7.6) - 0.3 * (0.6 * x - 2.4), 0.9 * x * x"
    result = outcome(f"var x: integer >= 0 <= 12; constraint c: 2 * x == 10; minimize o: lexicographic({goals})")
    assert result.objective == pytest.approx([0.1, -0.18, 22.5])


@pytest.mark.parametrize("hard", range(3))
def test_a_branch_that_uses_up_its_turn_waits_for_the_others(monkeypatch, hard):
    solve, turns = disjunctions.solve_priorities, []

    def slow_once(program, backend, *rest):
        turns.append(backend.deadline.remaining)
        if len(turns) == hard + 1 and turns[-1] is not None:
            monkeypatch.setattr(backend.deadline, "_end", 0.0)
        return solve(program, backend, *rest)

    monkeypatch.setattr(disjunctions, "solve_priorities", slow_once)
    text = "var x, y: real >= -2 <= 3; maximize o: abs(x) * abs(y) - x^2 * y^2 / 8 - (x - y)^2 / 99 + x / 50"
    x, y = np.meshgrid(*[np.linspace(-2, 3, 2001)] * 2)
    best = (abs(x * y) - x**2 * y**2 / 8 - (x - y) ** 2 / 99 + x / 50).max()
    assert optimum(text) == pytest.approx(best, abs=1e-5)
    assert turns[0] is not None


def test_a_constant_does_not_make_branches_tie():
    text = (
        "var x, y: real >= -4 <= 4; minimize o: 1e8 + x * y * abs(x - 1) / 50 - abs(y - 0.5) * x / 50 - abs(x + y) / 30"
    )
    result = outcome(text)
    assert (result["x"], result["y"]) == pytest.approx((-4, 4))


def test_a_margin_does_not_hide_the_only_branch():
    text = "var x: real >= 999999.5 <= 1e6; var y: real >= 5 <= 6; var u: real >= -1 <= 2; minimize o: y * u; "
    text += "def key(a) = lexicographic(low(a), high(a) - low(a)); "
    assert optimum(text + "constraint c: interval(x, x + y) <= interval(1e6, 1e6 + 1) by key") == pytest.approx(-6)
