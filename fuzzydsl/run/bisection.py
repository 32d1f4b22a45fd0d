"""The highest level at which a model is feasible.

A variable level times a variable spread is not linear, nor is one on a curved side. But if raising the level can
only tighten the model, the feasible levels are an interval from 0, and bisection over linear problems finds its end:
a global optimum.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Bools
from fuzzydsl.errors import Note
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.fuzzy.parts import EndlessSupportError
from fuzzydsl.run.compiling import Compiled, compile_problem, sole_column
from fuzzydsl.solvers.quasiconvex import (
    ANY_LEVEL,
    BACK,
    NEARLY_ZERO,
    RESOLUTION,
    RETREATS,
    Solver,
    has_room,
    noting_divergence,
    with_slack,
)
from fuzzydsl.solvers.solution import Settings, Solution

_SLIGHT, _SPACING = 1e-9, 1e-15  # for a level
_NO_ROOM = 1e-4  # a bound on the slack that is this far below 0 settles a trial whose gap is open
_LINEAR_ATOMS = ("max", "abs", "positive")


def bisected_column(frame: Frame, problem: Problem) -> int | None:
    """The column of the level, if the problem suits bisection."""
    if (
        not problem.priorities
        or not problem.priorities[0].maximize
        or all(a.operation in _LINEAR_ATOMS for a in problem.atoms)
    ):
        return None
    column = sole_column(problem.priorities[0].value)
    owner = next((v for v in problem.variables if column is not None and v.start <= column < v.stop), None)
    if column is None or owner is None or owner.integer:
        return None
    if max(problem.lower[column], 0.0) > min(problem.upper[column], 1.0):
        return None
    trial = compile_problem(frame, variable=(column, float(np.clip(problem.upper[column], 0.001, 0.75))))
    is_a_level = any(not isinstance(use.value, np.ndarray) and sole_column(use.value) == column for use in trial.alphas)
    if not is_a_level or not _only_tightens(trial.problem, column):
        return None
    # Where the level is a factor too, its weight may have another sign at other levels.
    is_a_factor = any((rows.body.terms.columns == column).any() for rows in trial.problem.rows if not rows.structural)
    ends = np.clip([problem.lower[column], problem.upper[column]], _SLIGHT, 1 - _SLIGHT) if is_a_factor else ()
    others = (compile_problem(frame, variable=(column, float(end))).problem for end in ends)
    return column if all(_only_tightens(each, column) for each in others) else None


def bisect(free: Compiled, column: int, settings: Settings, solve: Solver) -> tuple[Compiled, Solution]:
    feasible: dict[float, Solution] = {}  # the trials that found a plan, by their levels

    @limits.until(math.inf)  # the solver ends the search in time, and what it has found must be compiled again
    def at(level: float) -> Compiled:
        try:
            fixed = compile_problem(free.frame, variable=(column, level))
        except EndlessSupportError:
            level = min(max(level, NEARLY_ZERO), 1 - _SLIGHT)
            fixed = compile_problem(free.frame, variable=(column, level))
        fixed.problem.lower[column] = fixed.problem.upper[column] = level
        return fixed

    def status_at(level: float) -> str:
        problem = at(level).problem
        moving = _moving_rows(problem, other, column)
        for k, rows in enumerate(problem.rows):
            terms = rows.body.terms
            is_level = terms.columns == column
            body = Affine(problem, terms.keeping(~is_level), rows.body.constant)
            problem.rows[k] = replace(rows, body=body + terms.row_sums(terms.weights * is_level) * level)
        trial = solve(with_slack(problem, column, moving), quietly(settings))
        if trial.values is None or (trial.status != "optimal" and trial.values[column] <= 0):
            return "infeasible" if trial.bound is not None and trial.bound < -_NO_ROOM else trial.status
        is_tiny = 0 < level < _SLIGHT
        if not has_room(problem, column, trial.values, is_tiny, lambda held: solve(held, quietly(settings))):
            return "infeasible" if trial.status == "optimal" else trial.status
        feasible[level] = trial
        return "solved"

    low, high = max(free.problem.lower[column], 0.0), min(free.problem.upper[column], 1.0)
    easiest, other = low, at(ANY_LEVEL).problem
    status = status_at(high)
    if status == "solved":
        low = high
    elif status == "infeasible" and (status := status_at(low)) == "solved":
        while status != "limit" and (middle := _between(low, high)) is not None:
            status = status_at(middle)
            low, high = middle if status == "solved" else low, high if status in ("solved", "limit") else middle
    for retreat in RETREATS if low > easiest else (0,):
        fixed = at(max(low * (1 - retreat), easiest))
        if (solution := solve(fixed.problem, replace(settings, duals=False))).status != "infeasible":
            break
    if solution.status == "limit" and solution.values is None and low in feasible:
        fixed, status = at(low), "limit"
        solution = _as_plan(feasible[low], fixed.problem, column)
    if solution.status == "optimal" and status != "limit" and low < high:
        short = max(low - BACK * (high - low), easiest)
        solution = noting_divergence(solution, lambda: at(short).problem, lambda each: solve(each, quietly(settings)))
    if settings.duals:
        note = Note("no_duals", "shadow prices are not defined for an alpha level that is found by bisection")
        solution = solution.noted(note)
    if status == "limit" and solution.values is not None:
        note = Note(
            "limit", f"a limit was reached while searching for the best alpha level, which is at least {low:.6g}"
        )
        return fixed, replace(solution, status="limit", bound=float(high), notes=(*solution.notes, note))
    return fixed, solution


def _as_plan(trial: Solution, problem: Problem, column: int) -> Solution:
    """The point of a trial, with the level where that has its slack."""
    assert trial.values is not None
    values = trial.values.copy()
    values[column] = problem.lower[column]
    values = with_atoms(problem.atoms, values)
    objective = tuple(float(priority.value.at(values)[0]) for priority in problem.priorities)
    return replace(trial, values=values, objective=objective, notes=())


def _between(low: float, high: float) -> float | None:
    """The next level to try. Beside 0 and 1 a curved side is steep, so the precision is of the distance to them."""
    if high - low <= max(RESOLUTION * min(high, 1 - low), _SPACING * high) or high <= NEARLY_ZERO:
        return None
    if not low:
        return max(min(high / 2, high**2), NEARLY_ZERO)
    return (low + high) / 2 if high < 4 * low else low**0.5 * high**0.5


def _moving_rows(problem: Problem, other: Problem, column: int) -> list[Bools]:
    """The rows that read the level, or an atom, or that are not as they are in the problem at another level."""
    counterparts = {(rows.origin.span, rows.origin.part, rows.sense, len(rows.body)): rows for rows in other.rows}
    moving = []
    for rows in problem.rows:
        terms, twin = (
            rows.body.terms,
            counterparts.get((rows.origin.span, rows.origin.part, rows.sense, len(rows.body))),
        )
        moves = terms.row_sums(1.0 * ((terms.columns == column) | ~problem.are_variables(terms.columns))) > 0
        if twin is not None:
            changes = terms.plus(twin.body.terms.scaled(-np.ones(1))).merged()
            moves |= (changes.row_sums(np.abs(changes.weights)) > 0) | (rows.body.constant != twin.body.constant)
        moving.append((moves | (twin is None)) & (not rows.structural))
    return moving


def feasibility(problem: Problem) -> Problem:
    problem.priorities.clear()
    return problem


def quietly(settings: Settings) -> Settings:
    """The settings for a solve whose status is all that is wanted."""
    return replace(settings, diagnose=False, uniqueness=False, ranges=False, duals=False)


def _only_tightens(problem: Problem, column: int) -> bool:
    """Whether the problem is linear once the alpha level leaves the relations, and no row gains from a higher one."""
    elsewhere = [argument for atom in problem.atoms for argument in atom.arguments]
    elsewhere += [condition.body for condition in problem.conditions] + [rows.body for rows in problem.lazy_rows]
    if any(atom.operation not in _LINEAR_ATOMS for atom in problem.atoms):
        return False
    if any((value.terms.columns == column).any() for value in elsewhere):
        return False
    for rows in problem.rows:
        weights = rows.body.terms.weights[rows.body.terms.columns == column]
        if ((weights > 0) & (rows.sense != "<=")).any() or ((weights < 0) & (rows.sense != ">=")).any():
            return False
    return True
