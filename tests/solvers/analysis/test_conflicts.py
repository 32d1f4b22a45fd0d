from dataclasses import replace

import numpy as np
import pytest

from fuzzydsl.solvers.analysis.conflicts import conflict
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from tests.solvers.programs import INF, by_scipy, data, in_other_units, random_program, rows_of, tanaka


def holds(whole, members):
    rows, lower, upper = np.split(members, [len(whole.rows), len(whole.rows) + len(whole.cost)])
    part = whole.only_rows(np.flatnonzero(rows)).without_objective()
    bounds = {"lower": np.where(lower, whole.lower, -INF), "upper": np.where(upper, whole.upper, INF)}
    return by_scipy(replace(part, **bounds))[0] == "optimal"


def assert_minimal(whole, found, firm):
    numbers = np.arange(len(firm))
    members = np.isin(numbers, found)
    assert not (members & firm).any() and not holds(whole, members | firm)
    assert all(holds(whole, members & (numbers != spared) | firm) for spared in found)


@pytest.mark.parametrize("kind", [{}, {"integer": True}, {"squares": True}], ids=["LP", "MILP", "QP"])
def test_a_conflict_cannot_hold_but_can_without_any_member(kind):
    programs = (random_program(seed, rows=7, slips=0.9, **kind) for seed in range(60))
    infeasible = [each for each in programs if by_scipy(each.without_objective())[0] == "infeasible"]
    assert len(infeasible) > 20
    for seed, whole in enumerate(infeasible):
        firm = np.random.default_rng(seed).random(7 + 2 * len(whole.cost)) < 0.3 * (seed % 2)
        shown = in_other_units(whole, seed, decades=4)[0] if seed % 3 == 0 else whole
        ray = solve_matrix(shown).ray if seed % 5 else None
        assert_minimal(whole, conflict(shown, firm, None, ray), firm)


def test_a_conflict_among_many_rows():
    fit = tanaka(*data(0, 10_000, 3))
    whole = fit.with_rows(rows_of([fit.cost / 10_000]), np.array([-INF]), np.ones(1))
    firm = np.arange(len(whole.rows) + 2 * len(whole.cost)) >= len(whole.rows)
    assert_minimal(whole, conflict(whole, firm, None, solve_matrix(whole).ray), firm)
