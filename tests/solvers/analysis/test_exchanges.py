from itertools import product

import numpy as np

from fuzzydsl.solvers.analysis.exchanges import equal_exchange
from tests.solvers.programs import program


def test_an_exchange_is_found_exactly_when_enumeration_finds_one():
    points, outcomes = np.array(list(product([0.0, 1], repeat=10))), set()
    for seed in range(60):
        random = np.random.default_rng(seed)
        gains, weights = random.integers(1, 12, 10), random.integers(1, 12, (2, 10))
        feasible = points[(points @ weights.T <= 25).all(axis=1)]
        optima = feasible[feasible @ gains == (feasible @ gains).max()].tolist()
        milp = program(-gains / 10, weights / 10, row_upper=2.5, upper=1, integer=True)
        other = equal_exchange(milp, np.array(optima[0]), np.arange(10))
        assert other is None if len(optima) == 1 else other.tolist() in optima[1:], seed
        outcomes.add(other is None)
    assert outcomes == {True, False}
