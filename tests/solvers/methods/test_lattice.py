"""Equations with large weights, against shortest paths over residues and against enumeration."""

import heapq
from itertools import product

import numpy as np
import pytest

from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.methods import branch_and_bound
from fuzzydsl.solvers.methods.branch_and_bound import BranchAndBound
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from tests.solvers.programs import program

# Instances cuww1 and prob2 of Aardal and Lenstra (2004), with the Frobenius numbers that they give.
FIVE = [12223, 12224, 36674, 61119, 85569], 89643481
EIGHT = [11948, 23330, 30635, 44197, 92754, 123389, 136951, 140745], 14215206


def least_sums(weights):
    """For each residue modulo the first weight, the least sum of the others that has it."""
    least, waiting = {}, [0]
    while waiting:
        total = heapq.heappop(waiting)
        if least.setdefault(total % weights[0], total) == total:
            for weight in {total + each for each in weights[1:] if (total + each) % weights[0] not in least}:
                heapq.heappush(waiting, weight)
            while waiting and waiting[0] == total:
                heapq.heappop(waiting)
    return least


@pytest.mark.parametrize(("weights", "frobenius"), [FIVE, EIGHT])
def test_the_frobenius_number_is_no_sum_and_the_next_is(weights, frobenius):
    least, first = least_sums(weights), -np.eye(len(weights))[0]
    assert max(least.values()) - weights[0] == frobenius
    assert solve_matrix(program(first, [weights], frobenius, frobenius, integer=True)).status == "infeasible"
    found = solve_matrix(program(first, [weights], frobenius + 1, frobenius + 1, integer=True))
    assert found.values[0] == (frobenius + 1 - least[(frobenius + 1) % weights[0]]) // weights[0]


def test_a_knapsack_that_cannot_be_filled_misses_by_one():
    weights, frobenius = FIVE
    assert least_sums(weights)[(frobenius - 1) % weights[0]] < frobenius
    found = solve_matrix(program(-np.array(weights), [weights], row_upper=frobenius, integer=True))
    assert (found.status, found.objective) == ("optimal", 1 - frobenius)


def test_two_equations_that_share_a_continuous_column():
    """Without the last column they say `weights . x == limit`, so the first two integers determine the third."""
    rows = np.array([[78001, -34003, 9407, 66], [-35009, 22013, 5503, 21]])
    limits, cost = rows @ [700, 1200, 400, 1528], np.array([240, 49, 580, 0])
    weights, limit = 21 * rows[0] - 66 * rows[1], 21 * limits[0] - 66 * limits[1]
    a, b = np.indices((2001, 2001)).reshape(2, -1)
    c, rest = np.divmod(limit - weights[0] * a - weights[1] * b, weights[2])
    points = np.column_stack([a, b, c])[(rest == 0) & (c >= 0)]
    points = points[limits[0] - points @ rows[0, :3] >= 0]
    problem = program(cost, rows, limits, limits, upper=[2000, 2000, np.inf, np.inf], integer=[1, 1, 1, 0])
    tree = BranchAndBound(problem, Controls())
    tree.run_in_reduced_basis(100)
    assert (tree.is_closed, tree.cutoff) == (True, min(points @ cost[:3]))


@pytest.mark.parametrize("has_ceiling", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_a_search_in_a_reduced_basis_agrees_with_enumeration(seed, has_ceiling, monkeypatch):
    if has_ceiling:
        monkeypatch.setattr(branch_and_bound, "_PATIENCE", 0)
        monkeypatch.setattr(branch_and_bound, "_ROUND", 2)
    random, unit = np.random.default_rng(seed), (1, 100)[seed % 2]
    points = np.array(list(product(range(-2, 5), repeat=4)))
    weights = random.integers(-4, 9, (2, 4)) * 1000 + random.integers(1, 9, (2, 4))
    cost, upper = random.integers(-9, 9, 4), weights @ random.integers(0, 3, 4) + (seed % 5 == 0)
    lower = upper - [seed % 3 * 7, 9000]
    feasible = points[((lower <= points @ weights.T) & (points @ weights.T <= upper)).all(axis=1)]
    problem = program(cost / unit, weights / unit, lower / unit, upper / unit, lower=-2, upper=4, integer=True)
    tree = BranchAndBound(problem, Controls())
    tree.run_in_reduced_basis(1000)
    assert tree.is_closed
    assert tree.cutoff == pytest.approx(min(feasible @ cost, default=np.inf) / unit)


@pytest.mark.parametrize("size", [1e-8, 1e8])
def test_eliminating_many_columns_does_not_overflow(size):
    """Each continuous column equals the one before, so `3 a = 6 b + 1`."""
    rows = size * (np.eye(61, 62, 1) - np.eye(61, 62))
    rows[0, 0], rows[-1, -1] = -3 * size, 6 * size
    limits = -size * np.eye(61)[-1]
    integer = np.isin(np.arange(62), [0, 61])
    tree = BranchAndBound(program(integer, rows, limits, limits, integer=integer), Controls())
    tree.run_in_reduced_basis(100)
    assert tree.is_closed and tree.best is None
