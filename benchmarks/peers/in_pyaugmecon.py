"""The whole front of a knapsack with two objectives, by pyaugmecon with HiGHS on two cores."""

import json
import sys
import time

import pyomo.environ as pyo
from pyaugmecon import PyAugmecon


@pyo.SolverFactory.register("exact_highs")
class ExactHighs:
    """pyaugmecon passes options that only Gurobi knows, and expects no error from an infeasible model."""

    def __init__(self, **_):
        self.options = {}

    def solve(self, model):
        options = {"mip_rel_gap": 0.0, "threads": 1}  # a forked worker would wait for ever for its parent's threads
        result = pyo.SolverFactory("appsi_highs").solve(model, options=options, load_solutions=False)
        if result.solver.termination_condition == pyo.TerminationCondition.optimal:
            model.solutions.load_from(result)
        return result


def front(gain, size, room, steps):
    model = pyo.ConcreteModel()
    model.take = pyo.Var(range(len(size[0])), within=pyo.Binary)
    model.fits, model.obj_list = pyo.ConstraintList(), pyo.ObjectiveList()
    for row, limit in zip(size, room, strict=True):
        model.fits.add(sum(each * model.take[i] for i, each in enumerate(row)) <= limit)
    for row in gain:
        model.obj_list.add(sum(each * model.take[i] for i, each in enumerate(row)), sense=pyo.maximize).deactivate()
    options = {"grid_points": steps, "cpu_count": 2, "solver_name": "exact_highs", "output_excel": False}
    (search := PyAugmecon(model, options)).solve()
    return search.get_pareto_solutions()


if __name__ == "__main__":
    data, start = json.load(sys.stdin), time.perf_counter()
    points = front(**data)
    print("\n" + json.dumps([time.perf_counter() - start, sum(round(value) for point in points for value in point)]))
