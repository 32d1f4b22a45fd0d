import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fuzzydsl.crisp.atoms import absolute
from fuzzydsl.errors import FuzzyError, SolverError
from fuzzydsl.solvers.solution import Settings
from fuzzydsl.solvers.solve import check_solver, solve
from tests.solvers.building import Builder, culprits, notes, number
from tests.solvers.catalogue import CASES, exponential, knapsack, median, square, two_products

CLASSES = {
    "highs": {"LP", "MILP", "QP"},
    "ipopt": {"LP", "QP", "NLP"},
    "pyomo:highs": {"LP", "MILP", "QP"},
    "glpk": {"LP", "MILP"},
}
needs_glpk = pytest.mark.skipif(not shutil.which("glpsol"), reason="GLPK is not installed")
RUNS = [
    pytest.param(solver, kind, build, id=f"{build.__name__}-{solver}", marks=[needs_glpk] * (solver == "glpk"))
    for kind, build in CASES
    for solver, classes in CLASSES.items()
    if kind in classes
]


@pytest.mark.parametrize(("solver", "kind", "build"), RUNS)
def test_catalogue(solver, kind, build):
    m = Builder()
    objective, variable, optimum = build(m)
    solution = m.solve(solver)
    assert (solution.status, solution.problem_class, solution.solver) == ("optimal", kind, solver)
    assert solution.objective == pytest.approx(objective, abs=1e-6)
    assert variable.at(solution.values) == pytest.approx(optimum, abs=1e-4)


LINEAR = ["highs", "ipopt", "pyomo:highs", pytest.param("glpk", marks=needs_glpk)]


@pytest.mark.parametrize("solver", LINEAR)
def test_no_objective_is_solved(solver):
    m = Builder()
    x, idle = m.var("x"), m.var("idle", 3)
    m.row("fixed", x * 2, "==", 5)
    solution = m.solve(solver)
    assert (solution.status, solution.objective) == ("solved", ())
    assert x.at(solution.values) == pytest.approx(2.5)
    assert idle.at(solution.values) >= 3


@pytest.mark.parametrize("solver", LINEAR)
def test_no_variables(solver):
    m = Builder()
    m.row("true", number(1), "<=", 2)
    m.minimize(number(7))
    assert m.solve(solver).objective == (7,)
    m.row("false", number(0), ">=", 4)
    assert culprits(m.solve(solver)) == {"false"}


@pytest.mark.parametrize("solver", LINEAR)
def test_infeasible_and_unbounded_are_told_apart(solver):
    m = Builder()
    x, y = m.var("x", 0), m.var("y", 0, 1)
    m.row("a", x, ">=", 5)
    m.maximize(x + y)
    solution = m.solve(solver)
    assert (solution.status, solution.values) == ("unbounded", None)
    assert "`x`" in notes(solution)["unbounded"] and "`y`" not in notes(solution)["unbounded"]
    m.row("harmless", y, "<=", 3)
    m.row("b", x, "<=", 3)
    solution = m.solve(solver)
    assert (solution.status, culprits(solution)) == ("infeasible", {"a", "b"})


@pytest.mark.parametrize("solver", LINEAR)
def test_shadow_prices_have_the_sense_of_the_objective(solver):
    m = Builder()
    two_products(m)
    (prices,) = m.solve(solver, duals=True).duals
    assert prices.origin.name == "plants"
    assert prices.price == pytest.approx([0, 1.5, 1], abs=1e-6)

    m = Builder()
    x = m.var("x")
    m.row("floor", x * 2, ">=", 6)
    m.minimize(absolute(x) * 5)
    assert [prices.price[0] for prices in m.solve(solver, duals=True).duals] == pytest.approx([2.5], abs=1e-6)


@pytest.mark.parametrize("solver", LINEAR)
def test_a_bad_option_is_refused(solver, capfd):
    m = Builder()
    two_products(m)
    with pytest.raises(FuzzyError, match="no_such_option"):
        m.solve(solver, options={"no_such_option": 1})
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("solver", LINEAR)
def test_time_limit(solver):
    m = Builder()
    two_products(m)
    assert m.solve(solver, time_limit=60).status == "optimal"
    solution = m.solve(solver, time_limit=1e-9)
    assert solution.status == "limit" and "time limit" in notes(solution)["limit"]


def test_an_unknown_solver_gets_a_suggestion():
    with pytest.raises(SolverError, match="did you mean `highs`"):
        check_solver("hihgs")


def test_a_missing_solver_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cyipopt", None)
    m = Builder()
    exponential(m)
    with pytest.raises(SolverError, match=r"install .* cyipopt"):
        m.solve("ipopt")
    with pytest.raises(SolverError, match="not installed"):
        check_solver("mosek")


@pytest.mark.parametrize(
    ("build", "solver", "better"),
    [(exponential, "highs", "ipopt"), (knapsack, "ipopt", "highs"), (exponential, "pyomo:highs", "ipopt")],
)
def test_an_unsuitable_solver_names_a_suitable_one(build, solver, better):
    m = Builder()
    build(m)
    with pytest.raises(SolverError, match=f"--solver {better}"):
        m.solve(solver)


def test_integers_with_squares_go_to_scip():
    m = Builder()
    m.minimize(square(m.var("n", integer=True) - 0.4))
    solution = m.solve()
    assert (solution.status, solution.solver, solution.objective) == ("optimal", "scip", pytest.approx([0.16]))
    with pytest.raises(SolverError, match=r"(?s)squared terms and integers.*test.fuzzy:1:1.*`--solver scip`"):
        m.solve("highs")


def test_a_hint_leaves_the_answer_alone():
    m = Builder()
    objective, _, _ = median(m)
    for guess in (100.0, np.nan):
        assert solve(m.problem, Settings(), np.array([guess])).objective == pytest.approx(objective)


def test_our_adapters_import_little():
    code = (
        "import sys; from tests.solvers import building, catalogue; m = building.Builder(); catalogue.median(m); "
        "m.solve(); print(*{'scipy', 'pandas', 'pyomo.environ'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, check=True).stdout.strip() == b""
