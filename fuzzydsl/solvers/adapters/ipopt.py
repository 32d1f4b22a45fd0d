"""Ipopt, for any continuous model.

Ipopt stops where the gradient is small, which also happens far out on `log(x)` and wherever the objective is tiny.
So an answer of unusual size is solved again in its own units, until it settles or is seen to run away.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.adapters.arrays import arrays_of, violation
from fuzzydsl.solvers.adapters.base import Adapter, Answer
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.ipopt.lifted import Lifted
from fuzzydsl.solvers.ipopt.redundancy import needed_rows
from fuzzydsl.solvers.ipopt.runner import Run, run_ipopt
from fuzzydsl.solvers.ipopt.scaling import Units, units_at, units_from_data
from fuzzydsl.solvers.ipopt.starts import starts
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution
from fuzzydsl.solvers.pyomo_model import PyomoModel

_TUNINGS: tuple[Mapping[str, object], ...] = (
    {"mu_strategy": "adaptive"},
    {"mu_strategy": "monotone", "mumps_pivtol": 1e-3},
    {"mu_strategy": "monotone", "bound_relax_factor": 1e-9, "tol": 1e-9},
)
_FEASIBLE = 1e-8
_LARGE, _ENDLESS = 1e4, 1e18
_MANY_COLUMNS = 3000  # beyond which a model that is not convex gets fewer starts
_ROUNDS = 4


class Ipopt(Adapter):
    tie = 1e-8
    takes_integers = False

    def solve(self, built: PyomoModel, hint: Floats | None) -> Answer:
        matrix, atoms = arrays_of(built.model)
        if not (matrix.lower < matrix.upper).any():
            return Answer(solve_matrix(matrix))
        kept = needed_rows(matrix)
        lifted, convex = Lifted(matrix.only_rows(kept), atoms), built.program.convex
        enough = 1 if convex or not built.program.levels else 3 if len(matrix.cost) > _MANY_COLUMNS else 13
        runs: list[Run] = []
        with np.errstate(all="ignore"):
            for start in islice(starts(matrix, atoms, hint, convex), len(_TUNINGS) if convex else None):
                runs.append(self._settled(lifted, lifted.start(start), _TUNINGS[len(runs) % (3 if convex else 2)]))
                good = [run for run in runs if run.ending != "failed" and _feasible(lifted, matrix, run)]
                if len(good) >= enough or runs[-1].ending == "stopped" or any(r.ending == "diverged" for r in good):
                    break
                if not good and len(runs) == 1 and (status := self._linear_verdict(lifted, matrix)):
                    return Answer(status)
        return self._answer(matrix, kept, runs, good)

    def _linear_verdict(self, lifted: Lifted, matrix: MatrixProgram) -> MatrixSolution | None:
        """Ipopt cannot prove that linear rows are infeasible or unbounded, but HiGHS can."""
        linear = matrix.without_objective() if lifted.atoms else matrix
        status = solve_matrix(linear, time_limit=self.deadline.remaining).status
        return None if status == "optimal" else MatrixSolution(status)

    def _answer(self, matrix: MatrixProgram, kept: Floats, runs: list[Run], good: list[Run]) -> Answer:
        count = len(matrix.cost)
        best = min(good, key=lambda run: (run.ending != "diverged", run.objective), default=None)
        if runs[-1].ending == "stopped":
            return Answer(MatrixSolution("limit", best and best.point[:count]))
        if best is None:
            if any(run.ending == "infeasible" for run in runs):
                return Answer(MatrixSolution("infeasible"))
            raise SolverError(
                f"Ipopt found no solution: {runs[-1].message}",
                help="give the variables bounds, and rescale the data so that the numbers are of similar size",
            )
        if best.ending == "diverged":
            return Answer(MatrixSolution("unbounded", best.point[:count]))
        duals = np.zeros(len(matrix.rows))
        duals[kept] = -best.multipliers[: len(kept)]
        solution = MatrixSolution("optimal", best.point[:count], best.objective, duals)
        return Answer(solution, receding=best.ending == "receding")

    def _settled(self, lifted: Lifted, start: Floats, tuning: Mapping[str, object]) -> Run:
        def solved(point: Floats, units: Units | None) -> Run:
            return run_ipopt(lifted, point, units, tuning, self.options, self.deadline)

        first = None if lifted.atoms else units_from_data(lifted)
        run, unit = solved(start, first), first.objective if first else 1.0
        least_unit, growths = unit * 1e-12, 0
        for _ in range(_ROUNDS):
            size = np.abs(run.point).max()
            tiny = least_unit < unit and abs(run.objective) < 1e-2 * unit and lifted.gradient(start + 1).any()
            if run.ending in ("stopped", "infeasible") or not np.isfinite(size + run.objective):
                break
            if size > _ENDLESS and run.objective < -(_ENDLESS**0.5):
                return replace(run, ending="diverged")
            if not ((tiny and run.ending == "converged") or (lifted.atoms and size > _LARGE)):
                break
            unit = max(abs(run.objective), least_unit, unit * 1e-6)
            again = solved(run.point, units_at(lifted, run.point, first.columns if first else 1.0, unit))
            gain = run.objective - again.objective
            if again.ending not in ("converged", "diverged") or (run.ending == "converged" and gain < 0):
                break
            run, grew = again, np.abs(again.point).max() > 100 * size
            if grew and np.abs(run.point).max() > _ENDLESS and gain > 1e-2:
                return replace(run, ending="diverged")
            growths += grew and gain > 0
            if growths > 1 and run.ending == "converged" and gain < 1e-2:
                return replace(run, ending="receding")
            if gain <= 1e-9 * abs(run.objective):
                break
        return replace(run, ending="failed") if run.ending == "diverged" else run


def _feasible(lifted: Lifted, matrix: MatrixProgram, run: Run) -> bool:
    """On every row, those that were left out too, and on the atoms."""
    if run.ending == "infeasible" or violation(matrix, run.point[: len(matrix.cost)]) > _FEASIBLE:
        return False
    if run.ending == "diverged":
        return bool(lifted.atoms)  # HiGHS decides for a linear model
    results = np.concatenate([np.zeros(0), *(run.point[a.start : a.start + a.count] for a in lifted.atoms)])
    gaps = lifted.constraints(run.point)[len(lifted.linear.rows) :] / np.maximum(np.abs(results), 1)
    return violation(lifted.linear, run.point) <= _FEASIBLE and bool((np.abs(gaps) <= 1e-5).all())
