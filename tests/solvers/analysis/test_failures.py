import numpy as np
import pytest

from fuzzydsl.crisp.atoms import absolute, exp, multiply
from tests.solvers.building import Builder, culprits, notes, number, total
from tests.solvers.catalogue import square


def test_crossed_bounds():
    m = Builder()
    m.var("x", np.array([0, 5]), 3, labels=["a", "b"])
    assert culprits(m.solve()) == {"x[b] lower", "x[b] upper"}


@pytest.mark.parametrize("objective", [total, lambda x: total(square(x)), lambda x: total(exp(x))])
def test_conflict_names_entries_and_declared_bounds(objective):
    m = Builder()
    x = m.var("x", 0, 10, count=3)
    m.row("need", x, ">=", np.array([1, 11, 2]))
    m.minimize(objective(x))
    assert culprits(m.solve()) == {"need[2]", "x[2] upper"}


def test_rows_and_bounds_of_atoms_are_never_blamed():
    m = Builder()
    x = m.var("x")
    m.row("near", absolute(x), "<=", 1)
    m.row("far", x, ">=", 2)
    m.row("loose", x, "<=", 9)
    assert culprits(m.solve()) == {"near", "far"}


def test_conflict_among_integers():
    m = Builder()
    n = m.var("n", -5, 5, integer=True)
    m.row("above", n * 3, ">=", 1)
    m.row("below", n * 3, "<=", 2)
    assert culprits(m.solve()) == {"above", "below"}


def test_conflict_that_only_a_choice_causes():
    m = Builder()
    x, y = m.var("x", -1), m.var("y", 0, 1)
    m.row("away", absolute(x), ">=", 2)
    m.row("cap", x, "<=", 1)
    m.row("other", x + y, "<=", 7)
    assert culprits(m.solve()) == {"away", "cap", "x lower"}


def test_conflict_in_the_last_key_names_the_constraint_once():
    m = Builder()
    x = m.var("x")
    m.row("fixed", x, "==", 2)
    m.lexicographic("ranked", 2 - x, number(0), 1 - x)
    solution = m.solve()
    assert culprits(solution) == {"fixed", "ranked"} and len(solution.conflict) == 2


def test_convex_nonlinear_conflict():
    m = Builder()
    x = m.var("x", count=2)
    m.row("disc", total(square(x)), "<=", 1)
    m.row("loose", x, "<=", 50)
    m.row("line", total(x), ">=", 3)
    solution = m.solve()
    assert (solution.status, culprits(solution), notes(solution)) == ("infeasible", {"disc", "line"}, {})


def test_infeasibility_of_a_model_that_is_not_convex_is_shown_by_a_global_search():
    m = Builder()
    x, y = m.var("x", 0, 1), m.var("y", 0, 1)
    m.row("area", multiply(x, y), ">=", 2)
    solution = m.solve(diagnose=False)
    assert solution.status == "infeasible" and not notes(solution)


def test_the_unbounded_level_is_named():
    m = Builder()
    x, y = m.var("x", 0, 1), m.var("y")
    m.maximize(x, y)
    assert "priority 2 of `goal` can grow without limit as nothing holds back `y`" in notes(m.solve())["unbounded"]


def test_unbounded_through_a_choice():
    m = Builder()
    m.maximize(absolute(m.var("x", upper=3)))
    assert "`x`" in notes(m.solve())["unbounded"]
