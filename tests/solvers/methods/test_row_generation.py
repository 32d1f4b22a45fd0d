import numpy as np
import pytest

from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.methods import row_generation
from fuzzydsl.solvers.methods.direct import solve_directly
from tests.solvers import programs
from tests.solvers.programs import INF, assert_optimal, by_scipy, data, program


@pytest.fixture
def sizes(monkeypatch):
    """The number of rows in each program that is solved."""
    seen = []

    def recording(subset, *given):
        seen.append(len(subset.rows))
        return solve_directly(subset, *given)

    monkeypatch.setattr(row_generation, "solve_directly", recording)
    return seen


@pytest.mark.parametrize("shape", [programs.tanaka, programs.lee_tanaka, programs.it2_regression])
def test_agrees_with_the_whole_program(shape):
    for seed in range(8):
        x, y = data(seed, 300, 1 + seed % 4)
        whole = shape(x, y + 100)
        assert row_generation.has_many_rows(whole)
        solution = row_generation.solve_by_row_generation(whole, Controls())
        assert_optimal(whole, solution)
        plain = solve_directly(whole, Controls())
        assert whole.objective_at(solution.values) == pytest.approx(whole.objective_at(plain.values), rel=1e-9)


def test_every_verdict_agrees_with_scipy():
    verdicts = set()
    for seed in range(60):
        random = np.random.default_rng(seed)
        matrix = random.normal(size=(400, 3)) + np.array([0, 0, 2.7 * (seed % 2)])
        limits = random.uniform(-0.02, 5, 400)
        lp = program(random.normal(size=3), matrix, row_upper=limits, lower=-INF)
        solution, (status, objective) = row_generation.solve_by_row_generation(lp, Controls()), by_scipy(lp)
        assert solution.status == status, seed
        if status == "optimal":
            assert lp.objective_at(solution.values) == pytest.approx(objective), seed
        verdicts.add(status)
    assert verdicts == {"optimal", "infeasible", "unbounded"}


def test_few_of_many_rows_reach_the_solver(sizes):
    whole = programs.tanaka(*data(0, 20_000, 5))
    assert_optimal(whole, row_generation.solve_by_row_generation(whole, Controls()))
    assert max(sizes) < len(whole.rows) / 50


def test_a_good_hint_needs_one_solve_and_a_bad_one_does_no_harm(sizes):
    whole = programs.tanaka(*data(0, 1000, 5))
    optimum = row_generation.solve_by_row_generation(whole, Controls()).values
    sizes.clear()
    assert_optimal(whole, row_generation.solve_by_row_generation(whole, Controls(), optimum))
    assert len(sizes) == 1
    for hint in (-1e6 * optimum, np.where(np.arange(len(optimum)) % 2, np.nan, optimum)):
        assert_optimal(whole, row_generation.solve_by_row_generation(whole, Controls(), hint))
