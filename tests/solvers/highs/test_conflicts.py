from dataclasses import replace

import numpy as np
import pytest

from fuzzydsl.solvers.highs.conflicts import conflict
from tests.solvers.highs.programs import INF, by_scipy, data, in_other_units, random_program, rows_of, tanaka


def holds(whole, members):
    """Whether the members, each a kind and a number, can all be met."""
    rows, lower, upper = ([number for kind, number in members if kind == name] for name in ("rows", "lower", "upper"))
    columns = np.arange(len(whole.cost))
    part = replace(
        whole.only_rows(np.array(rows, dtype=int)).without_objective(),
        lower=np.where(np.isin(columns, lower), whole.lower, -INF),
        upper=np.where(np.isin(columns, upper), whole.upper, INF),
    )
    return by_scipy(part)[0] == "optimal"


def assert_minimal(whole, found, firm):
    members = {(kind, number) for kind, numbers in vars(found).items() for number in numbers}
    given = {("rows", number) for number in np.flatnonzero(firm)}
    assert not members & given and not holds(whole, members | given)
    assert all(holds(whole, members - {member} | given) for member in members)


@pytest.mark.parametrize("kind", [{}, {"integer": True}, {"squares": True}], ids=["LP", "MILP", "QP"])
def test_a_conflict_cannot_hold_but_can_without_any_member(kind):
    programs = (random_program(seed, rows=7, slips=0.9, **kind) for seed in range(70))
    infeasible = [each for each in programs if by_scipy(each.without_objective())[0] == "infeasible"]
    assert len(infeasible) > 20
    for seed, whole in enumerate(infeasible):
        firm = np.random.default_rng(seed).random(7) < 0.3 * (seed % 2)
        shown = in_other_units(whole, seed, decades=4)[0] if seed % 3 == 0 else whole
        assert_minimal(whole, conflict(shown, firm, None), firm)


def test_a_conflict_among_many_rows():
    fit = tanaka(*data(0, 10_000, 3))
    whole = fit.with_rows(rows_of([fit.cost / 10_000]), np.array([-INF]), np.ones(1))
    firm = np.zeros(len(whole.rows), dtype=bool)
    assert_minimal(whole, conflict(whole, firm, None), firm)
