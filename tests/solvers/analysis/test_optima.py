import numpy as np
import pytest

from fuzzydsl.crisp.atoms import absolute, maximum
from tests.solvers.building import Builder, notes, number, total
from tests.solvers.catalogue import CASES, knapsack, square


@pytest.mark.parametrize("build", [build for kind, build in CASES if kind != "NLP"])
def test_a_unique_optimum_has_no_note(build):
    m = Builder()
    build(m)
    assert notes(m.solve()) == {}


@pytest.mark.parametrize("solver", ["highs", "ipopt", "pyomo:highs"])
def test_the_median_of_an_even_count_is_a_range(solver):
    m = Builder()
    x, y = m.var("x"), m.var("y")
    m.minimize(total(absolute(x - np.array([1.0, 2, 7, 9]))) + absolute(y - 1))
    solution = m.solve(solver, ranges=True)
    assert "other values of `x` are" in notes(solution)["not_unique"]
    assert np.ravel(solution.ranges["x"][""]) == pytest.approx([2, 7])
    assert np.ravel(solution.ranges["y"][""]) == pytest.approx([1, 1])
    assert notes(m.solve(solver, watched=frozenset({"y"}))) == {}


def test_a_slack_atom_does_not_count():
    m = Builder()
    x = m.var("x", -5, 5)
    m.row("roomy", maximum([x, -x]), "<=", 100)
    m.maximize(x)
    assert notes(m.solve()) == {}


@pytest.mark.parametrize("integer", [False, True])
def test_a_later_level_can_settle_a_tie(integer):
    m = Builder()
    x = m.var("x", 0, 3, count=2, integer=integer)
    m.row("budget", total(x), "<=", 4)
    m.maximize(total(x))
    assert "not_unique" in notes(m.solve())
    m.maximize(x.take(np.array([0])))
    assert notes(m.solve()) == {}


def test_collinear_least_squares():
    m = Builder()
    m.minimize(square(total(m.var("x", count=2)) - 1))
    assert "not_unique" in notes(m.solve())


def test_optima_in_different_branches():
    m = Builder()
    m.maximize(absolute(m.var("x", -1, 1)))
    solution = m.solve(ranges=True)
    assert "not_unique" in notes(solution)
    assert np.ravel(solution.ranges["x"][""]) == pytest.approx([-1, 1])


def test_no_shadow_prices_for_integers():
    m = Builder()
    knapsack(m)
    solution = m.solve(duals=True)
    assert solution.duals is None and "integer" in notes(solution)["no_duals"]


@pytest.mark.parametrize(("integer", "best"), [(False, 3), (True, 2)])
def test_a_limit_that_loses_the_tie_is_approached_only_by_reals(integer, best):
    m = Builder()
    x = m.var("x", 0, integer=integer)
    m.lexicographic("ranked", 3 - x, 1 - x, number(0))
    m.maximize(x)
    solution = m.solve()
    assert solution.status == "optimal" and solution.objective[0] < 3
    assert solution.objective == pytest.approx([best], abs=1e-5)
    assert ("can approach 3 but" in notes(solution).get("not_attained", "")) != integer


def test_the_margin_is_a_setting():
    m = Builder()
    x = m.var("x")
    m.lexicographic("ranked", 3 - x, number(-1), number(0))
    m.maximize(x)
    assert m.solve(margin=0.25).objective == pytest.approx([2.75])


@pytest.mark.parametrize("sense", ["<=", ">=", "=="])
@pytest.mark.parametrize("sign", [1, -1], ids=["min", "max"])
@pytest.mark.parametrize("solver", ["highs", "ipopt", "pyomo:highs"])
@pytest.mark.parametrize("loss", [absolute, square])
def test_a_shadow_price_is_the_slope_of_the_optimum(loss, solver, sign, sense):
    def solved(limit):
        m = Builder()
        x = m.var("x")
        m.row("limit", x * 2, sense, limit)
        (m.minimize if sign == 1 else m.maximize)(loss(x - (9 if sense == "<=" else -4)) * (3 * sign))
        return m.solve(solver, duals=True)

    (prices,) = solved(5).duals
    assert prices.price == pytest.approx(np.subtract(solved(5.5).objective, solved(4.5).objective), abs=1e-5)
