"""Ordinary rule-based Pyomo, with its own interface to HiGHS."""

from __future__ import annotations

import pandas as pd
import pyomo.environ as pyo

from benchmarks.fits import design


def _optimum(model: pyo.ConcreteModel, solver: object) -> float:
    pyo.assert_optimal_termination(solver.solve(model))
    return pyo.value(model.goal)


def tanaka(frame: pd.DataFrame) -> float:
    x, y = design(frame).tolist(), frame["y"].tolist()
    totals = abs(design(frame)).sum(axis=0).tolist()
    m = pyo.ConcreteModel()
    m.Obs, m.Term = pyo.RangeSet(0, len(y) - 1), pyo.RangeSet(0, len(totals) - 1)
    m.center, m.spread = pyo.Var(m.Term), pyo.Var(m.Term, within=pyo.NonNegativeReals)

    def end(i: int, side: int) -> object:
        return sum(x[i][j] * m.center[j] + side * abs(x[i][j]) * m.spread[j] for j in m.Term)

    m.goal = pyo.Objective(expr=sum(totals[j] * m.spread[j] for j in m.Term))
    m.above = pyo.Constraint(m.Obs, rule=lambda _, i: end(i, 1) >= y[i])
    m.below = pyo.Constraint(m.Obs, rule=lambda _, i: end(i, -1) <= y[i])
    return _optimum(m, pyo.SolverFactory("highs"))


def plans(profit: pd.DataFrame, use: pd.DataFrame, stock: pd.DataFrame) -> float:
    """The total income of one production plan for each row of `profit` and `stock`."""
    solver, needs = pyo.SolverFactory("highs"), use.to_dict("index")

    def income(prices: dict[str, float], limits: dict[str, float]) -> float:
        m = pyo.ConcreteModel()
        m.Product, m.Resource = pyo.Set(initialize=list(prices)), pyo.Set(initialize=list(limits))
        m.make = pyo.Var(m.Product, within=pyo.NonNegativeReals)
        m.goal = pyo.Objective(expr=sum(prices[p] * m.make[p] for p in m.Product), sense=pyo.maximize)
        m.limit = pyo.Constraint(
            m.Resource, rule=lambda _, r: sum(needs[r][p] * m.make[p] for p in m.Product) <= limits[r]
        )
        return _optimum(m, solver)

    return sum(map(income, profit.to_dict("records"), stock.to_dict("records")))
