from dataclasses import replace

import numpy as np
import pytest

from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.analysis.unbounded_ray import unbounded_columns
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods import linear
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from tests.solvers.programs import INF, assert_optimal, by_scipy, in_other_units, program, random_program

# Maximise 3a + 5b. The optimum is (2, 6), and (4, 3) is the next vertex.
PLANTS = program([-3, -5], [[1, 0], [0, 2], [3, 2]], row_upper=[4, 12, 18])
WRONG_CLAIMS = {
    "another vertex": Answer("optimal", np.array([4.0, 3]), row_duals=np.array([4.5, 0, -2.5])),
    "duals of slack rows": Answer("optimal", np.array([1.0, 1]), row_duals=np.array([0, -1.5, -1])),
    "a broken row": Answer("optimal", np.array([2.0001, 6]), row_duals=np.array([0, -1.5, -1])),
    "wrong duals": Answer("optimal", np.array([2.0, 6]), row_duals=np.array([0, -1, -1.5])),
    "not a number": Answer("optimal", np.array([np.nan, 6]), row_duals=np.array([0, -1.5, -1])),
    "infeasible": Answer("infeasible", ray=np.array([-1.0, 0, 0])),
    "unbounded": Answer("unbounded"),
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


@pytest.mark.parametrize("claim", WRONG_CLAIMS.values(), ids=WRONG_CLAIMS)
def test_a_claim_that_every_method_repeats_is_still_no_verdict(monkeypatch, claim):
    monkeypatch.setattr(linear, "run_highs", lambda given, *_: claim if len(given.cost) == 2 else None)
    monkeypatch.setattr(linear, "without_optimum", lambda *_: None)
    solution = solve_matrix(PLANTS)
    assert solution.values.tolist() == [2, 6] and solution.row_duals.tolist() == [0, -1.5, -1]
    monkeypatch.setattr(linear, "is_small", lambda _: False)
    with pytest.raises(SolverError, match="check of optimality"):
        solve_matrix(PLANTS)


@pytest.mark.parametrize(("excess", "status"), [(1e-3, "infeasible"), (2e-7, "optimal")])
@pytest.mark.parametrize("others", [0, 60], ids=["small", "large"])
def test_a_slight_contradiction_is_told_from_rounding(excess, status, others):
    """Rounding alone puts 1e9 in doubt by 1e-7."""
    matrix = np.block([[np.ones((2, 2)), np.zeros((2, others))], [np.zeros((others, 2)), np.eye(others)]])
    lp = program(np.ones(2 + others), matrix, [1e9 + 10 * excess, -INF, *[1] * others], [INF, 1e9, *[2] * others])
    assert solve_matrix(lp).status == status


def test_a_tiny_cost_beside_a_large_one_still_counts():
    assert solve_matrix(program([1e6, -1e-9], [[1, 1]], 1, 1e3, lower=[1, 0])).values == pytest.approx([1, 999])


def test_a_coefficient_that_is_not_a_number_is_refused():
    with pytest.raises(SolverError, match="not a number"):
        solve_matrix(replace(PLANTS, cost=np.array([np.nan, 1])))


def test_only_the_columns_that_must_run_away_are_named():
    # The second must follow the first. The third could come along, and the fourth is held.
    lp = program([-1, 0, 0, -1], [[1, -1, 0, 0], [-1, 0, 1, 0]], row_upper=0, upper=[INF, INF, INF, 5])
    assert unbounded_columns(lp).tolist() == [0, 1]
