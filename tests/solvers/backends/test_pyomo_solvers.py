"""Gaps, limits and verdicts through Pyomo's interfaces."""

import random
import signal
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import highspy
import numpy as np
import pytest
from pyomo.opt import TerminationCondition

import fuzzydsl
from fuzzydsl.solvers.backends.pyomo_interfaces import INTERFACES, Report, options_for
from fuzzydsl.solvers.backends.pyomo_solvers import PyomoSolver
from fuzzydsl.solvers.matrix import Answer

_rng = random.Random(1)
WEIGHTS = [_rng.randint(1000, 9999) for _ in range(40)]
WORTHS = [weight + _rng.randint(0, 999) for weight in WEIGHTS]
ROOM = sum(WEIGHTS) // 2
# The constant hides a gap of 1,000 from a solver's default of 0.01%.
KNAPSACK = fuzzydsl.parse(f"""
set Item = 1..40
param weight[Item] = {WEIGHTS}
param worth[Item] = {WORTHS}
var x[Item]: binary
maximize z: 10000000 + sum(worth[i] * x[i] for i in Item)
constraint room: sum(weight[i] * x[i] for i in Item) <= {ROOM}
""")
# Cornuejols and Dawande's market split, which branch and bound cannot finish.
SPLIT = f"""
set Item = 1..60
set Row = 1..7
param a[Row, Item] = {[[_rng.randint(0, 99) for _ in range(60)] for _ in range(7)]}
var x[Item]: binary
let miss[k in Row] = sum(a[k, j] * x[j] for j in Item) - floor(sum(a[k]) / 2)
"""
NO_POINT_YET = fuzzydsl.parse(SPLIT + "maximize z: sum(x)\nconstraint split[k in Row]: miss[k] == 0")
SOME_POINT = fuzzydsl.parse(SPLIT + "maximize z: 1000 - sum(abs(miss[k]) for k in Row)")
GAP_OPTIONS = {"highs": "mip_rel_gap", "pyomo:highs": "mip_rel_gap", "glpk": "mipgap", "cbc": "ratioGap"}
SOLVERS = [*GAP_OPTIONS, "scip_direct"]


@pytest.fixture(scope="module")
def best():
    """By dynamic programming."""
    table = np.zeros(ROOM + 1, dtype=int)
    for weight, worth in zip(WEIGHTS, WORTHS, strict=True):
        table[weight:] = np.maximum(table[weight:], table[:-weight] + worth)
    return 10_000_000 + int(table[-1])


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_gap_is_closed(solver, best):
    result = KNAPSACK.solve(solver=solver, uniqueness=False)
    assert (result.status, result.objective, result.bound, result.gap) == ("optimal", [best], best, 0)
    assert not result.notes


@pytest.mark.parametrize("solver", GAP_OPTIONS)
def test_a_gap_that_was_asked_for_is_not_optimal(solver, best):
    result = KNAPSACK.solve(solver=solver, options={GAP_OPTIONS[solver]: 0.2}, uniqueness=False)
    (objective,) = result.objective
    assert result.status == "limit" and objective <= best <= result.bound < 1.2 * best
    assert result.gap == pytest.approx((result.bound - objective) / objective) and result.gap > 0
    assert f"gap = {100 * result.gap:.3g}%" in repr(result)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_time_limit_with_and_without_an_answer(solver):
    result = NO_POINT_YET.solve(solver=solver, time_limit=0.3)
    assert (result.status, result.objective, result.gap) == ("limit", [], None)
    result = SOME_POINT.solve(solver=solver, time_limit=1)
    assert result.status == "limit" and result.objective[0] < 1000 == pytest.approx(result.bound, abs=1e-3)


@pytest.mark.parametrize(
    "solver, options",
    [
        ("cbc", {"increment": 5000}),
        ("cbc", {"inc": 5000, "maxNodes": 0}),
        ("cbc", {"maxIterations": 3}),
        ("cbc", {"cutoff": -1e6}),
        ("cbc", {"integerTolerance": 0.4}),
        ("appsi_cbc", {"increment": 5000}),
        ("glpk", {"nomip": ""}),
        ("pyomo:highs", {"solve_relaxation": True}),
    ],
)
def test_an_option_that_prunes_the_search_gives_no_false_verdict(solver, options, best, monkeypatch):
    monkeypatch.setattr(PyomoSolver, "_built_in", lambda *_: Answer("limit"))  # as on a model too hard to check
    result = KNAPSACK.solve(solver=solver, options=options, uniqueness=False)
    assert (result.status, result.objective) == ("optimal", [best]) or result.status == "limit"
    assert result.bound is None or result.bound >= best


@pytest.mark.parametrize("options, status", [({"increment": 5}, "limit"), ({"threads": 1}, "optimal")])
def test_a_verdict_that_is_not_reached_again_is_a_limit(options, status, monkeypatch):
    run = PyomoSolver._run
    monkeypatch.setattr(
        PyomoSolver, "_run", lambda self, model: run(self, model) if self.options else Report("stopped")
    )
    model = fuzzydsl.parse("var x: integer >= 0\nmaximize z: x\nconstraint c: 2 * x <= 7")
    result = model.solve(solver="cbc", options=options)
    assert (result.status, result.objective) == (status, [3])


def test_a_gap_under_a_short_name_is_not_optimal():
    assert KNAPSACK.solve(solver="appsi_cbc", options={"ratio": 0.2}).status == "limit"


@pytest.mark.parametrize("name, value", [("nonsense", 1), ("ratioGap", "wide"), ("ratioGap", -1), ("cuts", "sharp")])
def test_an_option_that_cbc_passes_over_is_an_error(name, value):
    with pytest.raises(fuzzydsl.SolverError, match=name):
        fuzzydsl.parse("var x: binary\nmaximize z: x\nconstraint c: x <= 2").solve(solver="cbc", options={name: value})


@pytest.mark.parametrize("solver", ["scip_direct", "scip_persistent"])
def test_a_long_log_does_not_block_scip(solver):
    options = {"display/freq": 1, "limits/nodes": 1500}  # a line for each node, which is more than a pipe holds
    text = SPLIT + "maximize z: sum(x)\nconstraint split[k in Row]: miss[k] == 0"
    code = f"import fuzzydsl; print(fuzzydsl.parse({text!r}).solve(solver={solver!r}, options={options}).status)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=300) == "limit\n"


def test_a_failure_is_an_error_only_if_the_model_has_an_optimum(monkeypatch):
    def fail(self, model):
        raise self._failure("error")

    monkeypatch.setattr(PyomoSolver, "_run", fail)
    assert fuzzydsl.parse("var x, y\nminimize z: (x - y)^2 - x").solve(solver="pyomo:highs").status == "unbounded"
    with pytest.raises(fuzzydsl.SolverError, match="failed: error"):
        fuzzydsl.parse("var x\nminimize z: x^2 - x").solve(solver="pyomo:highs")


def test_ctrl_c_that_the_solver_swallows_still_ends_the_run(monkeypatch):
    def run(self):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(highspy.Highs, "run", run)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores the signal
    try:
        with pytest.raises(KeyboardInterrupt):
            KNAPSACK.solve(solver="pyomo:highs")
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_limit_on_solutions_is_not_infeasible():
    model = fuzzydsl.parse("""
        var x[1..8]: integer >= 0 <= 9
        constraint a: sum((17 * i + 3) * x[i] for i in 1..8) == 3576
        constraint b: sum((i * i + 5) * x[i] for i in 1..8) == 1476
    """)  # x = 1, ..., 8
    assert model.solve(solver="cbc", options={"maxSolutions": 1}, uniqueness=False).status in ("solved", "limit")


@pytest.mark.parametrize("solver", SOLVERS[1:])
@pytest.mark.parametrize("relation, status", [("x + y <= -1", "infeasible"), ("x - y <= 1", "unbounded")])
def test_no_optimum(relation, status, solver):
    model = fuzzydsl.parse(f"var x, y: integer >= 0\nmaximize z: x\nconstraint c: {relation}")
    assert model.solve(solver=solver).status == status


@pytest.mark.parametrize("ending", ["solved", "denied", "unclear"])
def test_a_wrong_verdict_is_overruled(ending, monkeypatch):
    monkeypatch.setattr(PyomoSolver, "_run", lambda self, model: Report(ending, 0.0, 0.0))
    result = fuzzydsl.parse("var x: integer >= 0\nmaximize z: x\nconstraint c: 2 * x <= 7").solve(solver="glpk")
    assert (result.status, result.objective) == ("optimal", [3])
    assert [note.code for note in result.notes] == ["overruled"]


@pytest.mark.parametrize(
    "name, chosen, expected",
    [
        ("gurobi_direct", {}, {"MIPGap": 0, "MIPGapAbs": 0, "TimeLimit": 2.5}),
        ("gurobi_direct", {"mipgap": 0.1}, {"mipgap": 0.1, "MIPGapAbs": 0, "TimeLimit": 2.5}),
        ("cplex_direct", {"mipgap": 0.1}, {"mipgap": 0.1, "mip_tolerances_absmipgap": 0, "timelimit": 2.5}),
    ],
)
def test_direct_interfaces_get_the_gap_and_the_time_as_options(name, chosen, expected):
    assert options_for(INTERFACES[name], chosen, 2.5) == {"options": expected}


@pytest.mark.parametrize(
    "status, ending", [("time limit exceeded, no integer solution", "stopped"), ("error termination", "failed")]
)
def test_a_cplex_limit_with_no_answer_is_not_an_error(status, ending):
    solution = SimpleNamespace(get_status_string=lambda: status, MIP=SimpleNamespace(get_best_objective=lambda: 4.0))
    variables = SimpleNamespace(get_num_integer=lambda: 1, get_num_binary=lambda: 0)
    solver = SimpleNamespace(_solver_model=SimpleNamespace(solution=solution, variables=variables))
    results = SimpleNamespace(
        solver=SimpleNamespace(termination_condition=TerminationCondition.error),
        problem=SimpleNamespace(lower_bound=None, upper_bound=None),
    )
    assert INTERFACES["cplex_direct"].report(solver, results, "") == Report(
        ending, None, 4 if ending == "stopped" else None
    )


@pytest.mark.parametrize("solver", SOLVERS[1:])
def test_a_tiny_objective_is_still_optimised(solver):
    model = fuzzydsl.parse("var x, y: real >= 0 <= 5\nminimize z: 1e-10 * (x - 3 * y)\nconstraint c: y <= x + 1")
    assert model.solve(solver=solver).objective == pytest.approx([-11e-10], rel=1e-6, abs=0)


@pytest.mark.parametrize("solver", ["pyomo:highs", "scip_direct"])
def test_tiny_costs_are_not_lost_in_a_model_too_large_to_check(solver):
    """The ten dearest of 60 items are worth 51 + ... + 60 = 555."""
    text = "var x[1..60]: binary\nmaximize z: 1e-12 * sum(i * x[i] for i in 1..60)\nconstraint few: sum(x) <= 10"
    result = fuzzydsl.parse(text).solve(solver=solver, uniqueness=False)
    assert (result.status, result.objective) == ("optimal", [pytest.approx(555e-12, rel=1e-9, abs=0)])


@pytest.mark.parametrize("solver", ["cbc", "glpk"])
def test_a_verdict_on_a_larger_model_with_a_huge_big_m_is_checked(solver):
    draw = random.Random(2)
    setup, unit, demand = ([draw.randint(*ends) for _ in range(30)] for ends in ((50, 150), (2, 9), (1, 30)))
    model = fuzzydsl.parse("""
    set T = 1..30
    param setup[T], unit[T], demand[T]: real
    var runs[T]: binary
    var make[T], stock[T] >= 0
    minimize z: sum(setup * runs + unit * make + stock)
    constraint flow[t in T]: (stock[t - 1] if t > 1 else 0) + make[t] - stock[t] == demand[t]
    constraint link[t in T]: make[t] <= 1e9 * runs[t]
    """)
    best = [0]  # Wagner and Whitin's recursion
    for end in range(1, 31):
        lots = (setup[j] + sum(demand[t] * (unit[j] + t - j) for t in range(j, end)) for j in range(end))
        best.append(min(map(sum, zip(best, lots, strict=True))))
    result = model.solve(setup=setup, unit=unit, demand=demand, solver=solver)
    assert result.objective == [pytest.approx(best[-1])]
