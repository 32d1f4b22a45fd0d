from itertools import product

import numpy as np
import pytest

from fuzzydsl.solvers.highs import integer
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.matrix import MatrixSolution
from tests.solvers.highs.programs import INF, by_scipy, program, random_program


def test_random_programs_agree_with_scipy_and_are_exactly_whole():
    for seed in range(80):
        milp = random_program(seed, integer=True)
        solution, (status, objective) = solve_matrix(milp), by_scipy(milp)
        assert (solution.status, solution.objective) == (status, pytest.approx(objective, abs=1e-5)), seed
        assert status != "optimal" or not (solution.values[milp.integer] % 1).any()


@pytest.mark.parametrize("big", [1e6, 1e9, 1e12])
def test_a_users_big_m_does_not_leak(big):
    """A plant makes something only if it is open. The cheapest open plant makes all."""
    for seed in range(10):
        random = np.random.default_rng(seed)
        unit, fixed, need = random.uniform(1, 5, 3), random.uniform(50, 100, 3), random.uniform(1, 30)
        matrix = np.vstack([np.hstack([np.eye(3), -big * np.eye(3)]), [1, 1, 1, 0, 0, 0]])
        bounds = {"row_lower": [-INF] * 3 + [need], "row_upper": [0, 0, 0, INF], "upper": [INF] * 3 + [1] * 3}
        solution = solve_matrix(program([*unit, *fixed], matrix, **bounds, integer=np.arange(6) >= 3))
        assert solution.objective == pytest.approx((fixed + need * unit).min()), seed


def test_a_claim_that_leans_on_a_fraction_is_branched_on(monkeypatch):
    milp = program([1, 50], [[1, -1e12], [1, 0]], [-INF, 3], [0, INF], upper=[INF, 1], integer=[False, True])
    claims, run = [MatrixSolution("optimal", np.array([3, 3e-12]))], integer.run_highs
    monkeypatch.setattr(integer, "run_highs", lambda *given: claims.pop() if claims else run(*given))
    assert solve_matrix(milp).values.tolist() == [3, 1]


def test_no_gap_is_left():
    """Every choice is within HiGHS's default gap of the best."""
    random = np.random.default_rng(0)
    weights, gains = random.integers(20, 60, 12), 1e6 + random.integers(0, 20, 12)
    choices = np.array(list(product([0, 1], repeat=12)))
    best = (choices @ gains)[choices @ weights <= 230].max()
    assert solve_matrix(program(-gains, [weights], row_upper=230, upper=1, integer=True)).objective == -best


def test_infeasible_integers_under_an_unbounded_relaxation():
    assert solve_matrix(program([0, -1], [[2, 0]], 1, 1, integer=[True, False])).status == "infeasible"
    assert solve_matrix(program([0, -1], [[2, 0]], 2, 2, integer=[True, False])).status == "unbounded"


def test_unbounded_integers_that_no_search_could_refute():
    even_is_odd = program([0, 0], [[2, 2]], 7, 7, lower=-INF, integer=True)
    assert solve_matrix(even_is_odd, time_limit=60).status == "infeasible"


def test_a_wrong_verdict_of_presolve_is_overruled(monkeypatch):
    claims, run = [MatrixSolution("infeasible")], integer.run_highs
    monkeypatch.setattr(integer, "run_highs", lambda *given: claims.pop() if claims else run(*given))
    assert solve_matrix(program([-1], [[2]], 1, 7, integer=True)).values.tolist() == [3]
