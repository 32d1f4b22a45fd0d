"""Bisection on a variable that multiplies others."""

import math

import pytest

import fuzzydsl
from tests.language import close, solve
from tests.solvers.methods.solving import outcome


@pytest.mark.parametrize("bounds", ["", ">= 0", "<= 50", ">= -1000 <= 1e6"])
def test_the_greatest_least_ratio(bounds):
    """With r = x / y, the ratios r and 3 / (r + 1) are equal where r^2 + r = 3."""
    text = f"""var t: real {bounds}
    var x, y: real >= 0
    maximize ratio: t
    constraint whole: x + y == 1
    constraint first: x >= t * y
    constraint second: 3 * y >= t * (x + y)"""
    result = solve(text)
    assert (result.status, result.objective) == ("optimal", close([(math.sqrt(13) - 1) / 2], 1e-8))


def test_a_minimum_with_integers_and_a_later_priority():
    text = """var t: real
    var n: integer >= 1 <= 7
    var spare: real >= 0 <= 2
    minimize z: lexicographic(2 * t + 1, -spare)
    constraint enough: (t + 1) * n >= 3"""
    result = solve(text)
    assert (result.status, result["n"], result.objective) == ("optimal", 7, close([-1 / 7, -2], 1e-8))


def test_rows_that_conflict_at_every_value():
    text = "var t: real <= 1\nvar x: real >= 0\nmaximize z: t\nconstraint a: t * x <= 1\nconstraint b: x <= -1"
    result = solve(text)
    assert (result.status, "b" in [member.constraint for member in result.conflict]) == ("infeasible", True)


def test_a_row_that_a_better_value_loosens_is_not_bisected():
    """The feasible t are [1/2, 2], so a search that starts from 0 would find none."""
    text = """var t: real >= 0 <= 8
    var x: real >= 1 <= 2
    maximize z: t
    constraint a: t * x >= 1
    constraint b: t * x <= 2"""
    assert solve(text).objective == close([2], 1e-6)


@pytest.mark.parametrize(("need", "other"), [(1e-8, 1), (1e-3, 1e9)])
def test_a_small_optimum_keeps_its_digits_beside_a_large_variable(need, other):
    result = solve(
        f"var x, t >= 0\nvar z >= {other}\nmaximize o: t\nconstraint a: t * x <= {need}\nconstraint b: x >= 3"
    )
    assert result.objective == [pytest.approx(need / 3, rel=1e-9, abs=0)]


@pytest.mark.parametrize(("bound", "attained"), [("", False), ("<= 1e8", True)])
def test_an_end_that_is_only_approached_has_a_note(bound, attained):
    result = solve(f"var x >= 0 {bound}\nvar t >= 0\nminimize o: t\nconstraint a: t * x >= 1")
    assert result.objective == [pytest.approx(1e-8 * attained, rel=1e-9, abs=1e-12)]
    assert attained == all(note.code != "not_attained" for note in result.notes)


@pytest.mark.parametrize(
    ("goal", "optimum"),
    [
        ("minimize o: t\nconstraint c: t * x >= 1e-6", 1e-14),
        ("maximize o: t\nconstraint c: t * (x + 1e9) <= 1e-6", 1e-15),
        ("maximize o: t\nconstraint c: t * y + y <= 1", 0),
    ],
)
def test_a_tiny_optimum_is_told_from_0(goal, optimum):
    result = solve(f"var t >= 0 <= 1\nvar x >= 0 <= 1e8\nvar y >= 1\n{goal}")
    assert result.objective == [pytest.approx(optimum, rel=1e-8, abs=0)]
    assert all(note.code != "not_attained" for note in result.notes)


@pytest.mark.parametrize(("later", "best"), [("t * sqrt(15 - t)", [15, 0]), ("y * exp(t)", [20, 2 * math.exp(20)])])
def test_a_later_priority_that_has_no_value_at_a_bound(later, best):
    text = f"var t: real >= 0 <= 1000\nvar y: real >= 2 <= 3\nmaximize o: lexicographic(t, {later})"
    result = solve(f"{text}\nconstraint c: t * y <= 40")
    assert result.objective == pytest.approx(best, abs=1e-6, rel=1e-6)


@pytest.mark.parametrize("term", ["p * sqrt(50 - p)", "y * log(50 - p)"])
def test_a_deactivated_row_that_has_no_value_at_a_bound(term):
    model = fuzzydsl.parse(f"var p, y: real >= 0 <= 100\nmaximize o: p\nconstraint c: {term} >= 20")
    pyomo = model.to_pyomo()
    pyomo.c.deactivate()
    result = model.solve_pyomo(pyomo)
    assert (result.status, result.objective) == ("optimal", [100])


@pytest.mark.parametrize("term", ["sqrt(x) / 2", "exp(-(x - 4)^2)"])
def test_a_curved_term_that_vanishes_at_1(term):
    text = f"var t: real >= 0 <= 1\nvar x, y: real >= 0 <= 4\nmaximize o: t\nconstraint a: (1 - t) * {term} >= 0.5"
    assert solve(f"{text}\nconstraint b: t * y <= x - 4").objective == pytest.approx([0.5])


def test_a_constant_that_all_but_cancels_the_variable():
    text = "var t, y: real >= 0\nvar x: real >= 1 <= 2\nmaximize o: t - 1e6\nconstraint a: (t - 1e6) * x <= y"
    assert solve(f"{text}\nconstraint b: 3 * y <= x").objective == pytest.approx([1 / 3])


def test_a_conflict_names_the_bound_of_the_bisected_variable():
    result = solve("var x, y: real >= 0 <= 3\nminimize o: x\nconstraint a: x * y >= 20")
    assert {(each.constraint, each.bound) for each in result.conflict} == {("a", None), ("x", "upper"), ("y", "upper")}


@pytest.mark.parametrize("limit", [5.000001, 6])
def test_a_root_in_a_later_priority_limits_the_bisected_variable(limit):
    text = "var t: real >= 0 <= 10; var x, y: real >= 1; maximize o: lexicographic(t, sqrt(5 - x))"
    result = outcome(f"{text}; constraint a: t <= x; constraint b: t * y <= {limit}")
    assert (result.status, result.objective) == ("optimal", pytest.approx([5, 0], abs=1e-5))
