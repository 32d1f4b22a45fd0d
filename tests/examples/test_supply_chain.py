"""The supply chain, against an LP in SciPy for every choice of depots."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.examples.test_plans import EXPECTED, cut, table, triangles
from tests.models.cases import example, near


@pytest.mark.parametrize("certainty", [0.8, 0.2])
def test_the_cheapest_depots_and_flows(certainty):
    plants, depots, demand, arcs = (table(f"supply_chain/{name}") for name in ("plants", "depots", "demand", "arcs"))
    each_period, so_far = np.eye(4), np.tri(4)

    def flows(end, nodes, periods):
        return np.kron(np.equal.outer(nodes.to_numpy(), arcs[end].to_numpy()), periods)

    stock = flows("to", depots.depot, so_far) - flows("from", depots.depot, so_far)
    needs = cut(triangles(demand.iloc[:, 1:].to_numpy().ravel()), 1 - certainty)[1]
    costs = (triangles(arcs.cost) @ EXPECTED).repeat(4) + depots.holding.to_numpy().repeat(4) @ stock
    made, served = flows("from", plants.plant, each_period), flows("to", demand.market, each_period)
    rows = np.vstack([made, flows("to", depots.depot, each_period), stock, -stock, -served])
    totals = {}
    for opened in product((0, 1), repeat=4):
        intake = depots.intake.to_numpy() * opened
        limits = np.concatenate([plants.capacity, intake, depots.room, np.zeros(4)]).repeat(4)
        best = linprog(costs, rows, np.append(limits, -needs), bounds=[(0, most) for most in arcs.most.repeat(4)])
        if best.success:
            totals[opened] = best.fun + triangles(depots.fixed) @ EXPECTED @ opened
    result = example("supply_chain/plan", certainty=certainty)
    assert result.objective == near([min(totals.values())])
    assert tuple(result["open"]) == min(totals, key=totals.get)
    shipped = result["ship"].groupby(level=[0, 1]).sum()
    assert result["emissions"] == pytest.approx(
        (shipped * arcs.set_index(["from", "to"]).co2.reindex(shipped.index)).sum()
    )
