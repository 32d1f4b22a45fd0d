"""The fuzzy variants of the supply chain, against LPs written in Pyomo for each choice of depots."""

from itertools import product

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from tests.models.cases import EXAMPLES, example, near
from tests.models.test_objectives import triangles

ARCS, DEMAND, DEPOTS, PLANTS = (
    pd.read_csv(EXAMPLES / f"supply_chain/{name}.csv", index_col=keys)
    for name, keys in [("arcs", [0, 1]), ("demand", 0), ("depots", 0), ("plants", 0)]
)
PERIODS, NEED = range(DEMAND.shape[1]), triangles(DEMAND.to_numpy())
EXPECTED, HIGHEST = np.array([0.25, 0.5, 0.25]), np.array([0, 0, 1])


def network(opened, need, intake):
    """`need` and `intake` are functions of the model, so that they may hold its certainties."""
    m = pyo.ConcreteModel()
    m.ship = pyo.Var(list(ARCS.index), PERIODS, bounds=lambda _, i, j, t: (0, ARCS.most[i, j]))
    m.alpha, m.beta, m.least = pyo.Var(bounds=(0.5, 1)), pyo.Var(bounds=(0.5, 1)), pyo.Var()
    m.rows, storage = pyo.ConstraintList(), 0

    def flow(end, node, t):
        return sum(m.ship[arc, t] for arc in ARCS.index if arc[end] == node)

    for t in PERIODS:
        for plant in PLANTS.index:
            m.rows.add(flow(0, plant, t) <= PLANTS.capacity[plant])
        for k, market in enumerate(DEMAND.index):
            m.rows.add(flow(1, market, t) >= need(m, *NEED[k, t]))
        for (depot, row), is_open in zip(DEPOTS.iterrows(), opened, strict=True):
            stock = sum(flow(1, depot, s) - flow(0, depot, s) for s in range(t + 1))
            m.rows.add(flow(1, depot, t) <= intake(m, row.intake) * is_open)
            m.rows.add((0, stock, row.room))
            storage += row.holding * stock

    def cost(weights):
        prices = zip(ARCS.index, triangles(ARCS.cost.to_numpy()) @ weights, strict=True)
        freight = sum(price * m.ship[arc, t] for arc, price in prices for t in PERIODS)
        return freight + storage + sum(triangles(DEPOTS.fixed.to_numpy())[np.flatnonzero(opened)] @ weights)

    return m, cost, sum(ARCS.co2[arc] * m.ship[arc, t] for arc in ARCS.index for t in PERIODS)


def least(m, objective):
    m.del_component("goal")
    m.goal = pyo.Objective(expr=objective)
    result = pyo.SolverFactory("appsi_highs").solve(m, load_solutions=False)
    return result.problem.upper_bound if pyo.check_optimal_termination(result) else np.inf


def over_depots(solve):
    return min(solve(opened) for opened in product((0, 1), repeat=len(DEPOTS)))


def test_the_compromise_of_cost_and_carbon():
    def best(objective):
        def solve(opened):
            m, cost, carbon = network(opened, lambda _, a, b, c: 0.2 * (a + b) / 2 + 0.8 * (b + c) / 2, lambda _, n: n)
            return least(m, objective(m, cost(EXPECTED), carbon))

        return over_depots(solve)

    def second(first, limit):
        def objective(m, *both):
            m.rows.add(both[first] <= limit * (1 + 1e-11))
            return both[1 - first]

        return best(objective)

    bests = [best(lambda _, cost, carbon: cost), best(lambda _, cost, carbon: carbon)]
    worsts = [second(1, bests[1]), second(0, bests[0])]

    def dissatisfaction(m, *both):
        grades = [(worst - z) / (worst - top) for z, top, worst in zip(both, bests, worsts, strict=True)]
        for grade in grades:
            m.rows.add(m.least <= grade)
        return -0.4 * m.least - 0.6 * (0.6 * grades[0] + 0.4 * grades[1])

    result = example("supply_chain/compromise")
    assert result.payoff.to_numpy() == near([[bests[0], worsts[1]], [worsts[0], bests[1]]], 1e-2)
    assert (result.status, result.objective) == ("optimal", near([-best(dissatisfaction)], 1e-6))


def test_the_robust_plan():
    def solve(opened):
        m, cost, _ = network(opened, lambda m, _, b, c: b + m.alpha * (c - b), lambda m, n: n * (1 - 0.3 * m.beta))
        overload = len(PERIODS) * 0.3 * float(DEPOTS.intake @ np.array(opened)) * (1 - m.beta)
        uncovered = float((NEED[..., 2] - NEED[..., 1]).sum()) * (1 - m.alpha)
        return least(m, cost(0.7 * EXPECTED + 0.3 * HIGHEST) + 50 * uncovered + overload)

    result = example("supply_chain/robust")
    assert (result.status, result.objective) == ("optimal", near([over_depots(solve)], 1e-3))
