import numpy as np
import pytest
from scipy import sparse

from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.methods import sifting
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from fuzzydsl.solvers.reductions.piecewise_linear import eliminate_slacks
from tests.solvers.programs import INF, assert_optimal, by_scipy, data, it2_lad, it2_points, program, tanaka


def kinked(seed, count=300):
    """Weighted deviations and hinges of whole numbers, so that many residuals tie, with a range and some bounds."""
    random, eye = np.random.default_rng(seed), sparse.eye(count)
    x = np.column_stack([np.ones(count), random.integers(-3, 4, (count, 3))])
    y = x @ random.integers(-2, 3, 4) + random.integers(-4, 5, count)
    limit = random.integers(-3, 4)
    return program(
        np.append(random.integers(-40, 41, 4), random.integers(0, 4, 2 * count)),
        sparse.block_array([[x, -eye, 2 * eye], [np.ones((1, 4)), None, None]]),
        np.append(np.where(random.random(count) < 0.2, -INF, y), limit),
        np.append(y, limit + random.choice([0, 1, INF])),
        np.append(random.choice([-INF, -1, 0], 4), np.zeros(2 * count)),
        np.append(random.choice([INF, 1], 4), np.full(2 * count, INF)),
    )


def test_the_dual_agrees_with_scipy_on_the_primal():
    for seed in range(30):
        primal = kinked(seed)
        solution = sifting.solve_by_sifting(eliminate_slacks(primal), Controls())
        assert_optimal(primal, solution)
        assert primal.objective_at(solution.values) == pytest.approx(by_scipy(primal)[1]), seed


@pytest.mark.parametrize("count", [40, 400])
def test_type_2_deviations_agree_with_scipy(count):
    x, y = data(count, count, 2)
    primal = it2_lad(x, it2_points(0, y))
    solution = sifting.solve_by_sifting(eliminate_slacks(primal), Controls())
    assert_optimal(primal, solution)
    assert primal.objective_at(solution.values) == pytest.approx(by_scipy(primal)[1])


def test_a_hint_near_or_far_gives_the_same_optimum():
    for seed in range(10):
        primal, random = kinked(seed, 3000), np.random.default_rng(seed)
        optimum = solve_matrix(primal).values
        for distance in (0, 0.01, 100):
            hint = optimum + distance * random.normal(size=len(optimum))
            assert_optimal(primal, sifting.solve_by_sifting(eliminate_slacks(primal), Controls(), hint))


def test_other_verdicts_come_from_the_primal():
    primal = kinked(0)
    primal.lower[:4], primal.upper[:4] = -INF, INF
    primal.cost[1] = 1e6
    assert solve_matrix(primal).status == by_scipy(primal)[0] == "unbounded"
    primal.lower[:4], primal.row_upper[-1] = 10, primal.row_lower[-1]
    assert solve_matrix(primal).status == by_scipy(primal)[0] == "infeasible"


def test_a_wrong_answer_from_the_dual_is_replaced(monkeypatch):
    primal, solve = kinked(1), sifting._from_sample

    def shifted(*given):
        found = solve(*given)
        found.values[0] += 1e-3
        return found

    monkeypatch.setattr(sifting, "_from_sample", shifted)
    assert sifting.solve_by_sifting(eliminate_slacks(primal), Controls()) is None
    assert_optimal(primal, solve_matrix(primal))


def test_a_program_without_breakpoints_is_left_alone():
    assert eliminate_slacks(tanaka(*data(0, 500, 3))) is None
