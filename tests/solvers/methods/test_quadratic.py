from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, sparse

from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods import quadratic
from fuzzydsl.solvers.methods.active_set import descend
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from fuzzydsl.solvers.methods.interior_point import solve_interior
from fuzzydsl.solvers.reductions.squares import compressed, hessian
from fuzzydsl.solvers.reductions.weak_columns import columns_to_whiten
from fuzzydsl.solvers.reductions.whitening import Whitening
from tests.solvers.programs import (
    INF,
    assert_optimal,
    by_scipy,
    collinear_data,
    data,
    lee_tanaka,
    program,
    random_program,
)


def verdict(qp):
    """A feasible QP is unbounded exactly when it is so with its squares held at their values at a feasible point."""
    if by_scipy(qp.without_objective())[0] == "infeasible":
        return "infeasible"
    held = qp.squares.terms.dot(solve_matrix(qp.without_objective()).values)
    return by_scipy(qp.with_rows(qp.squares.terms, held, held))[0]


def portfolio(seed, count, factors, own_risk):
    random = np.random.default_rng(seed)
    risks = [random.normal(size=(factors, count))] + [sparse.diags(random.uniform(0.5, 2, count))] * own_risk
    terms = sparse.vstack([sparse.csr_array(part) for part in risks])
    return program(-random.random(count), np.ones((1, count)), 1, 1, 0, 0.05, squares=(terms, np.zeros(terms.shape[0])))


def test_random_programs_meet_the_optimality_conditions():
    verdicts = set()
    for seed in range(150):
        qp = random_program(seed, squares=True)
        solution = solve_matrix(qp)
        assert solution.status == verdict(qp), seed
        if solution.status == "optimal":
            assert_optimal(qp, solution)
        verdicts.add(solution.status)
    assert verdicts == {"optimal", "infeasible", "unbounded"}


@pytest.mark.parametrize(
    "method",
    [lambda qp, start: descend(qp, start, Controls()), lambda qp, _: solve_interior(qp, Controls())],
    ids=["active set", "interior point"],
)
def test_each_method_alone_meets_them(method):
    for seed in range(100):
        qp = random_program(seed, squares=True)
        if len(qp.squares.terms.columns) and verdict(qp) == "optimal":
            assert_optimal(qp, method(qp, solve_matrix(qp.without_objective()).values))


def test_bounded_least_squares_agree_with_scipy():
    for seed in range(20):
        x, y = data(seed, 60, 8)
        solution = solve_matrix(program(np.zeros(9), lower=-0.5, upper=0.7, squares=(x, -y)))
        assert solution.values == pytest.approx(optimize.lsq_linear(x, y, (-0.5, 0.7), "bvls").x, abs=1e-9), seed


@pytest.mark.parametrize("own_risk", [False, True])
def test_many_columns(own_risk):
    qp = portfolio(0, 600, 5, own_risk)
    assert_optimal(qp, solve_matrix(qp))


@pytest.mark.parametrize("count", [50, 400])
def test_a_point_that_is_wrongly_called_optimal_is_improved(monkeypatch, count):
    qp = portfolio(0, count, 3, own_risk=False)

    def stalled(given, *_):
        return Answer("optimal", solve_matrix(given.without_objective()).values, None, np.zeros(len(given.rows)))

    monkeypatch.setattr(quadratic, "solve_interior", stalled)
    assert_optimal(qp, solve_matrix(qp))


def test_many_columns_need_no_dense_copy(monkeypatch):
    qp = portfolio(0, 320, 3, own_risk=True)
    monkeypatch.delattr(quadratic, "descend")
    assert_optimal(qp, solve_matrix(qp))


def test_whitening_makes_free_columns_orthogonal_and_keeps_the_objective():
    for seed in range(20):
        x, y = collinear_data(seed)
        qp = program(np.zeros(x.shape[1]), lower=-INF, squares=(x, -y))
        whitening = Whitening.of(qp, np.ones(len(qp.cost)), columns_to_whiten(qp))
        white = whitening.apply(qp)
        assert np.linalg.cond(white.squares.terms.dense(len(white.cost))) == pytest.approx(1, abs=1e-4)
        point = np.random.default_rng(seed).normal(size=len(white.cost))
        restored = whitening.restore(Answer("optimal", point)).values
        assert qp.objective_at(restored) == pytest.approx(white.objective_at(point), rel=1e-6)


def test_repeated_columns_get_the_coefficients_of_least_norm():
    x, y = data(0, 30, 2)
    x = np.column_stack([x, 1000 * x[:, 1], x[:, 1] - x[:, 2]])
    solution = solve_matrix(program(np.zeros(5), lower=-INF, squares=(x, -y)))
    assert solution.values == pytest.approx(np.linalg.lstsq(x, y)[0], abs=1e-9)


def test_compression_changes_the_objective_by_a_constant():
    qp = lee_tanaka(*data(0, 200, 3))
    short = replace(qp, squares=compressed(qp.squares, len(qp.cost)))
    assert len(short.squares.terms) <= len(qp.cost) + 1
    points = np.random.default_rng(0).normal(size=(5, len(qp.cost)))
    assert np.ptp([qp.objective_at(point) - short.objective_at(point) for point in points]) < 1e-8


@pytest.mark.parametrize("count", [20, 300])
def test_the_hessian_is_twice_the_gram_matrix(count):
    terms = sparse.random_array((400, count), density=0.02, rng=0)
    squares = program(np.zeros(count), squares=(terms, np.zeros(400))).squares
    assert hessian(squares, count).dense(count) == pytest.approx(np.triu(2 * (terms.T @ terms).toarray()))
