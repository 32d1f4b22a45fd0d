"""Ipopt, for any continuous model. It runs until one start succeeds or, if the model is not convex, from many."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.adapters.arrays import arrays_of, violation
from fuzzydsl.solvers.adapters.base import Adapter, Answer
from fuzzydsl.solvers.highs.engine import solve_matrix
from fuzzydsl.solvers.ipopt.divergence import escape
from fuzzydsl.solvers.ipopt.lifted import Lifted
from fuzzydsl.solvers.ipopt.redundancy import needed_rows
from fuzzydsl.solvers.ipopt.refinement import LARGE, refined
from fuzzydsl.solvers.ipopt.runner import Run, run_ipopt
from fuzzydsl.solvers.ipopt.scaling import Units, units_from_data
from fuzzydsl.solvers.ipopt.starts import starts
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.pyomo_model import PyomoModel

_TUNINGS: tuple[Mapping[str, object], ...] = (
    {"mu_strategy": "adaptive"},
    {"mu_strategy": "monotone", "mumps_pivtol": 1e-3, "expect_infeasible_problem": "yes"},
    {"mu_strategy": "monotone", "bound_relax_factor": 1e-9, "tol": 1e-9},
)
_PATIENT = {"mu_strategy": "monotone", "max_iter": 3000}
_FEASIBLE = 1e-8
# A model that is not convex gets every start, unless it is large: then a few that agree, or any few, are enough.
_LARGE_COLUMNS, _AGREEING = 300, 4
_HUGE_COLUMNS, _FEWEST = 6000, 3


class Ipopt(Adapter):
    tie = 1e-8
    takes_integers = False

    def solve(self, built: PyomoModel, hint: Floats | None) -> Answer:
        program, (matrix, atoms) = built.program, arrays_of(built.model)
        if not (matrix.lower < matrix.upper).any():
            return Answer(solve_matrix(matrix))
        kept, convex = needed_rows(matrix), program.convex
        lifted = Lifted(matrix.only_rows(kept), atoms, convex)
        points = islice(starts(matrix, atoms, hint, convex), len(_TUNINGS) if convex else None)
        runs: list[Run] = []
        good: list[Run] = []
        with np.errstate(all="ignore"):
            for start, tuning in zip(points, cycle(_TUNINGS if convex else _TUNINGS[:2])):
                runs.append(run := self._from(start, program, lifted, tuning))
                if _is_feasible(run, lifted, matrix):
                    good.append(run)
                    if run.ending == "unbounded" or convex or not program.levels or _are_enough(good):
                        break
                elif len(runs) == 1 and (verdict := self._linear_verdict(matrix, bool(atoms))):
                    return Answer(verdict)
                if run.ending == "stopped" or (convex and _is_far_from_feasible(run, lifted)):
                    break
            if all(run.ending == "failed" for run in runs):
                runs.append(self._from(next(starts(matrix, atoms, hint, convex)), program, lifted, _PATIENT))
                good += [run for run in runs[-1:] if _is_feasible(run, lifted, matrix)]
        return _answer(matrix, kept, runs, good)

    def _from(self, start: Floats, program: Program, lifted: Lifted, tuning: Mapping[str, object]) -> Run:
        def solve(point: Floats, units: Units | None) -> Run:
            return run_ipopt(lifted, point, units, tuning, self.options, self.deadline)

        units = None if lifted.atoms else units_from_data(lifted)
        run = solve(lifted.start(start), units)
        end = run.point[: len(start)]
        suspect = lifted.atoms and (run.ending == "failed" or np.abs(end).max() > LARGE)
        if suspect and (ray := escape(program, lifted.matrix, start, end)) is not None:
            return replace(run, ending="unbounded", ray=ray)
        return refined(lifted, run, units, solve)

    def _linear_verdict(self, matrix: MatrixProgram, has_atoms: bool) -> MatrixSolution | None:
        """Ipopt cannot prove that linear rows are infeasible or unbounded, but HiGHS can."""
        linear = matrix.without_objective() if has_atoms else matrix
        status = solve_matrix(linear, time_limit=self.deadline.remaining).status
        return None if status == "optimal" else MatrixSolution(status)


def _are_enough(good: list[Run]) -> bool:
    columns, objectives = len(good[0].point), np.array([run.objective for run in good])
    if columns > _HUGE_COLUMNS:
        return len(good) >= _FEWEST
    return columns > _LARGE_COLUMNS and len(good) >= _AGREEING and np.allclose(objectives, objectives[0], 1e-6, 0)


def _is_feasible(run: Run, lifted: Lifted, matrix: MatrixProgram) -> bool:
    """On every row, those that were left out too, and on the atoms."""
    if run.ending in ("failed", "infeasible") or not violation(matrix, run.point[: len(matrix.cost)]) <= _FEASIBLE:
        return False
    if run.ending == "unbounded":
        return True
    return violation(lifted.linear, run.point) <= _FEASIBLE and lifted.atom_gap(run.point) <= 1e-5


def _is_far_from_feasible(run: Run, lifted: Lifted) -> bool:
    return run.ending == "infeasible" and max(violation(lifted.linear, run.point), lifted.atom_gap(run.point)) > 1e-3


def _answer(matrix: MatrixProgram, kept: Ints, runs: list[Run], good: list[Run]) -> Answer:
    best = min(good, key=lambda run: (run.ending != "unbounded", run.objective), default=None)
    values = None if best is None else best.point[: len(matrix.cost)]
    if runs[-1].ending == "stopped":
        return Answer(MatrixSolution("limit", values))
    if best is None:
        if any(run.ending == "infeasible" for run in runs):
            return Answer(MatrixSolution("infeasible"))
        raise SolverError(
            f"Ipopt found no solution: {runs[-1].message}",
            help="give the variables bounds, and rescale the data so that the numbers are of similar size",
        )
    if best.ending == "unbounded":
        return Answer(MatrixSolution("unbounded", ray=values if best.ray is None else best.ray))
    duals = np.zeros(len(matrix.rows))
    duals[kept] = -best.multipliers[: len(kept)]
    return Answer(MatrixSolution("optimal", values, best.objective, duals), receding=best.ending == "receding")
