import numpy as np
import pytest

from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.methods.exact_simplex import solve_exactly
from fuzzydsl.solvers.proofs.certificates import proves_infeasible, proves_unbounded
from tests.solvers.enumeration import by_enumeration, wide_program
from tests.solvers.methods.test_quadratic import verdict
from tests.solvers.programs import assert_optimal, by_scipy, program, random_program


def test_each_verdict_comes_with_its_proof():
    for seed in range(150):
        lp = random_program(seed)
        solution = solve_exactly(lp, Controls())
        assert solution.status == by_scipy(lp)[0], seed
        if solution.status == "optimal":
            assert_optimal(lp, solution)
        else:
            assert (proves_infeasible if solution.status == "infeasible" else proves_unbounded)(lp, solution.ray), seed


def test_twenty_decades_lose_no_digit():
    for seed in range(100):
        lp = wide_program(seed, 20, integers=0)
        solution, (status, objective) = solve_exactly(lp, Controls()), by_enumeration(lp)
        assert solution.status == status, seed
        assert status != "optimal" or lp.cost @ solution.values == pytest.approx(objective, rel=1e-13, abs=0), seed


def test_rounding_in_the_data_is_no_contradiction():
    limits = np.array([1, 1 / 3])
    assert solve_exactly(program([1], [[3], [1]], limits, limits), Controls()).values == pytest.approx([1 / 3])
    assert (
        solve_exactly(program([1], [[3], [1]], limits - [0, 1e-12], limits - [0, 1e-12]), Controls()).status
        == "infeasible"
    )


def test_squares_meet_the_optimality_conditions():
    for seed in range(100):
        qp = random_program(seed, squares=True)
        solution = solve_exactly(qp, Controls())
        assert solution.status == verdict(qp), seed
        if solution.status == "optimal":
            assert_optimal(qp, solution)
