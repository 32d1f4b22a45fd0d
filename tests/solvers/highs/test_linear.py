from dataclasses import replace

import numpy as np
import pytest

from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.highs import linear
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.highs.runaway import runaway
from fuzzydsl.solvers.matrix import MatrixSolution
from tests.solvers.highs.programs import INF, assert_optimal, by_scipy, in_other_units, program, random_program

# Maximise 3a + 5b. The optimum is (2, 6), and (4, 3) is the next vertex.
PLANTS = program([-3, -5], [[1, 0], [0, 2], [3, 2]], row_upper=[4, 12, 18])
WRONG_CLAIMS = {
    "another vertex": MatrixSolution("optimal", np.array([4.0, 3]), row_duals=np.array([4.5, 0, -2.5])),
    "duals of slack rows": MatrixSolution("optimal", np.array([1.0, 1]), row_duals=np.array([0, -1.5, -1])),
    "a broken row": MatrixSolution("optimal", np.array([2.0001, 6]), row_duals=np.array([0, -1.5, -1])),
    "wrong duals": MatrixSolution("optimal", np.array([2.0, 6]), row_duals=np.array([0, -1, -1.5])),
    "not a number": MatrixSolution("optimal", np.array([np.nan, 6]), row_duals=np.array([0, -1.5, -1])),
    "infeasible": MatrixSolution("infeasible", ray=np.array([-1.0, 0, 0])),
    "unbounded": MatrixSolution("unbounded"),
    "nothing": None,
}


def test_random_programs_agree_with_scipy():
    verdicts = set()
    for seed in range(300):
        lp = random_program(seed)
        solution, (status, objective) = solve_matrix(lp), by_scipy(lp)
        assert (solution.status, solution.objective) == (status, pytest.approx(objective)), seed
        if status == "optimal":
            assert_optimal(lp, solution)
        verdicts.add(status)
    assert verdicts == {"optimal", "infeasible", "unbounded"}


@pytest.mark.parametrize("kind", [{}, {"integer": True}, {"squares": True}], ids=["LP", "MILP", "QP"])
def test_units_do_not_matter(kind):
    for seed in range(100):
        original = random_program(seed, **kind)
        changed, factor = in_other_units(original, seed, decades=6)
        expected, found = solve_matrix(original), solve_matrix(changed)
        assert found.status == expected.status, seed
        if found.status == "optimal":
            assert found.objective / factor == pytest.approx(expected.objective, abs=1e-6), seed


@pytest.mark.parametrize("claim", WRONG_CLAIMS.values(), ids=WRONG_CLAIMS)
def test_a_wrong_claim_is_caught_and_solved_again(monkeypatch, claim):
    claims, run = [claim], linear.run_highs
    monkeypatch.setattr(linear, "run_highs", lambda *given: claims.pop() if claims else run(*given))
    solution = solve_matrix(PLANTS)
    assert not claims
    assert solution.values == pytest.approx([2, 6]) and solution.row_duals == pytest.approx([0, -1.5, -1])


def test_an_answer_that_no_method_proves_is_an_error(monkeypatch):
    claims = {len(PLANTS.cost): WRONG_CLAIMS["another vertex"]}
    monkeypatch.setattr(linear, "run_highs", lambda given, *_: claims.get(len(given.cost)))
    with pytest.raises(SolverError, match="check of optimality"):
        solve_matrix(PLANTS)


def test_a_tiny_cost_beside_a_large_one_still_counts():
    assert solve_matrix(program([1e6, -1e-9], [[1, 1]], 1, 1e3, lower=[1, 0])).values == pytest.approx([1, 999])


def test_a_coefficient_that_is_not_a_number_is_refused():
    with pytest.raises(SolverError, match="not a number"):
        solve_matrix(replace(PLANTS, cost=np.array([np.nan, 1])))


def test_only_the_columns_that_must_run_away_are_named():
    # The second must follow the first. The third could come along, and the fourth is held.
    lp = program([-1, 0, 0, -1], [[1, -1, 0, 0], [-1, 0, 1, 0]], row_upper=0, upper=[INF, INF, INF, 5])
    assert runaway(lp).tolist() == [0, 1]
