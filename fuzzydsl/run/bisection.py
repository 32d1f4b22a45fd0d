"""The highest level at which a model is feasible.

A variable level times a variable spread is not linear. But if raising the level can only tighten the model,
the feasible levels are an interval from 0, and bisection over linear problems finds its end: a global optimum.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.errors import Note
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.run.compiling import compile_problem, sole_column
from fuzzydsl.solvers.solution import Settings, Solution

Solver = Callable[[Problem, Settings], Solution]
_PRECISION = 1e-9
_LINEAR_ATOMS = ("max", "abs", "positive")


def bisected_column(frame: Frame, problem: Problem) -> int | None:
    """The column of the level, if the problem suits bisection. This may compile the frame again."""
    if not problem.levels or not problem.levels[0].maximize or all(a.operation != "product" for a in problem.atoms):
        return None
    column = sole_column(problem.levels[0].value)
    owner = next((v for v in problem.variables if column is not None and v.start <= column < v.stop), None)
    if column is None or owner is None or owner.integer:
        return None
    trial = compile_problem(frame, variable=(column, 0.75))
    is_a_level = any(not isinstance(use.value, np.ndarray) and sole_column(use.value) == column for use in trial.levels)
    return column if is_a_level and _only_tightens(trial.problem, column) else None


def bisect(frame: Frame, column: int, settings: Settings, solve: Solver) -> tuple[Problem, Solution]:
    def at(level: float) -> Problem:
        problem = compile_problem(frame, variable=(column, level)).problem
        problem.lower[column] = problem.upper[column] = level
        return problem

    def status_at(level: float) -> str:
        return solve(feasibility(at(level)), quietly(settings)).status

    assert frame.problem is not None
    low, high = max(frame.problem.lower[column], 0.0), min(frame.problem.upper[column], 1.0)
    status = status_at(high)
    if status == "solved":
        low = high
    elif status == "infeasible" and (status := status_at(low)) == "solved":
        while high - low > _PRECISION and status != "limit":
            status = status_at(middle := (low + high) / 2)
            low, high = (middle, high) if status == "solved" else (low, middle)
    problem = at(low)
    solution = solve(problem, settings)
    if status == "limit" and solution.status == "optimal":
        note = Note("limit", f"a limit was reached while searching for the best level, which is at least {low:.6g}")
        return problem, replace(solution, status="limit", notes=(*solution.notes, note))
    return problem, solution


def feasibility(problem: Problem) -> Problem:
    problem.levels.clear()
    return problem


def quietly(settings: Settings) -> Settings:
    """The settings for a solve whose status is all that is wanted."""
    return replace(settings, diagnose=False, uniqueness=False, ranges=False, duals=False)


def _only_tightens(problem: Problem, column: int) -> bool:
    """With the level taken out of the relations, the rest must be linear, and no row may gain from a higher one."""
    elsewhere = [argument for atom in problem.atoms for argument in atom.arguments]
    elsewhere += [c.body for choice in problem.choices for conditions in choice.alternatives for c in conditions]
    if any(atom.operation not in _LINEAR_ATOMS for atom in problem.atoms):
        return False
    if any((value.terms.columns == column).any() for value in elsewhere):
        return False
    for rows in problem.rows:
        weights = rows.body.terms.weights[rows.body.terms.columns == column]
        if ((weights > 0) & (rows.sense != "<=")).any() or ((weights < 0) & (rows.sense != ">=")).any():
            return False
    return True
