"""A program that is not known to be convex: local solves from many starts, then two spatial branch and bounds.

Ours is for a few variables. SCIP's bound is its word: it is dropped if a checked point beats it,
and badly scaled numbers get two runs.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.smooth.blocks import prove_by_blocks
from fuzzydsl.solvers.methods.smooth.boxes import Boxes
from fuzzydsl.solvers.methods.smooth.conic import solve_conic
from fuzzydsl.solvers.methods.smooth.geometric import solve_geometric
from fuzzydsl.solvers.methods.smooth.incumbent import FAR, objective_weights
from fuzzydsl.solvers.methods.smooth.log_concave import prove_log_concave
from fuzzydsl.solvers.methods.smooth.multistart import descend
from fuzzydsl.solvers.methods.smooth.search import LEADERS, PATIENT, TUNINGS, LocalSearch, Task
from fuzzydsl.solvers.methods.smooth.starts import starts
from fuzzydsl.solvers.reductions.lifting import TRANSCENDENTAL, Functions
from fuzzydsl.solvers.reductions.scaling import Scaling, balanced

# Every start is tried, unless the program is large: then a few that agree, or any few, are enough.
_LARGE_COLUMNS, _AGREEING = 300, 4
_HUGE_COLUMNS, _FEWEST = 6000, 3
_NEWTON_STARTS, _FAILURES = 4, 2
_MOST_FOR_A_SECOND = 400  # atoms and squares, beyond which one of SCIP's nodes takes longer than a short search
_FIRST_LOOK, _LAST_LOOK = 40, 100  # rounds over boxes, before SCIP and after it
_WIDE = 1e6  # the ratio of the largest number to the smallest, from which SCIP is often wrong
_CLOSED = 2e-6  # SCIP bounds the program with its rows loosened by a tolerance, which is worth about this much
SCIP_INFINITY = 1e20
_OBJECTIVE_SIZE = 100.0  # in SCIP's units, where its absolute tolerances do no harm
_SECOND_OPINION = 0.5  # seconds
# Its dual reductions cut off the optimum of about one non-convex program with integers in 500. Without, it is slow.
_WARY = {"misc/allowweakdualreds": False, "misc/allowstrongdualreds": False}
_LONGEST = 6.0  # seconds, for a few variables, while the gap is closing
_PATIENCE = 3.0  # seconds without any finite bound


def solve_globally(search: LocalSearch, hint: Floats | None) -> Answer:
    program, task, incumbent = search.program, search.task, search.incumbent
    if found := solve_conic(search, hint) or solve_geometric(search, hint):
        return found
    points = starts(program, task.atoms, hint, convex=False)
    has_failed = False
    if task.ipopt is not None:
        has_failed = not _by_ipopt(search, points, _FAILURES)
    elif hint is not None:
        search.by_newton(search.lifted.start(next(points)))
    if search.ended or (incumbent.best and not search.has_objective):
        return search.answer(closed=_is_closed(search, None))
    size = len(search.lifted) + len(search.lifted.squared)
    wanted = task.work > 0 and (size <= _MOST_FOR_A_SECOND or task.work > _PATIENCE)
    boxes, split_at = None, None
    if wanted and not task.scip:
        is_small = search.lifted.is_small
        for start in islice(points, _NEWTON_STARTS if is_small and task.ipopt is None else 0):
            if incumbent.stationary is None and not search.ended:
                search.by_newton(search.lifted.start(start))
        split_at, proved = incumbent.best, prove_log_concave(search) or prove_by_blocks(search)
        if is_small and not proved and not search.ended:
            boxes = Boxes(search.lifted, program.integer, search)
            proved = boxes.search(_FIRST_LOOK)
            if has_failed and not proved:
                descend(boxes)
        if proved or not search.is_settled:  # boxes end at 1e30
            search.try_curves()
        if proved or search.ended:
            search.sharpen()
            return search.answer(closed=proved)
    is_blind = search.lifted.is_small and (boxes or Boxes(search.lifted, program.integer, search)).may_exceed(
        SCIP_INFINITY
    )
    confined = boxes.confined(program) if boxes else program
    claims = list(_polished(search, confined, _LONGEST if boxes else 0.0)) if wanted or incumbent.best is None else []

    def bound() -> float | None:
        best = incumbent.best
        is_beyond = best is not None and np.abs(best.point[: search.lifted.count]).max() > SCIP_INFINITY
        if search.poles or search.is_beside_a_pole or is_beyond or is_blind:
            return None  # SCIP overlooks poles, and what it takes for infinite
        return bound_of(claims, program, None if best is None else best.point)

    proved = False

    def is_open() -> bool:
        return not (proved or search.ended or _is_closed(search, bound()))

    if is_open() and incumbent.best is None and search.has_objective and bound() != np.inf:
        _find_any_point(search)
    if is_open():
        _try_harder(search, points)
    if boxes is not None and is_open() and not has_failed:
        descend(boxes)
    if is_open() and wanted and not task.scip and incumbent.best is not split_at:
        proved = prove_log_concave(search) or prove_by_blocks(search)
    if boxes is not None and is_open():
        proved = boxes.search(_LAST_LOOK)
    if is_open():
        _follow_runaway(search)
    search.try_curves()
    search.sharpen()
    if bound() == np.inf:
        return search.verdict or Answer("infeasible")
    return search.answer(proved or _is_closed(search, bound()), bound())


def _is_closed(search: LocalSearch, bound: float | None) -> bool:
    best = search.incumbent.best
    return best is not None and (not search.has_objective or closes(search.program, best.point, bound))


def _by_ipopt(search: LocalSearch, points: Iterator[Floats], failures: int) -> bool:
    """Until the starts are used up, or so many have failed, which gives False. Those that run away are slow."""
    columns, objectives = len(search.lifted.linear.cost), []
    for number, (start, tuning) in enumerate(zip(points, cycle(TUNINGS))):
        if found := search.by_ipopt(start, tuning):
            objectives.append(found.objective)
        elif not number and not search.ended:
            search.try_linear_rows()
        agreed = len(objectives) >= _AGREEING and np.allclose(objectives, objectives[0], 1e-6, 0)
        if len(objectives) >= _FEWEST if columns > _HUGE_COLUMNS else columns > _LARGE_COLUMNS and agreed:
            deque(points, 0)
        failures -= found is None or np.abs(found.point).max() > FAR
        if search.ended or (found and not search.has_objective) or not failures:
            break
    return failures > 0


def _find_any_point(search: LocalSearch) -> None:
    """An objective that falls for ever draws solvers away from the rows."""
    found = solve_globally(search.plain, None)
    if found.status == "infeasible":
        search.verdict = found
    elif found.values is not None:
        search.offer(found.values)


def _try_harder(search: LocalSearch, points: Iterator[Floats]) -> None:
    if search.task.ipopt is not None:
        _by_ipopt(search, points, 2 * _FAILURES)
        if search.incumbent.stationary is not None or search.ended:
            return
    for number, start in enumerate(
        islice(starts(search.program, search.task.atoms, None, convex=False), _NEWTON_STARTS)
    ):
        if search.task.ipopt is not None and not number:
            search.by_ipopt(start, PATIENT)
        if not search.ended:
            search.by_newton(search.lifted.start(start))


def _follow_runaway(search: LocalSearch) -> None:
    """A best point that has not settled may lie on a curve. Its large variables lead the way, and then each alone."""
    if (best := search.best_point) is None or search.is_settled:
        return
    values = np.where(search.lifted.computed, 0.0, best.point[: search.lifted.count])
    alone = (np.arange(len(values)) == column for column in np.argsort(-np.abs(values))[:LEADERS])
    for leaders in (np.abs(values) > FAR, *alone):
        if not search.ended:
            search.try_ray(np.clip(values, -1.0, 1.0), np.sign(values) * leaders)


def _polished(search: LocalSearch, program: MatrixProgram, longest: float) -> Iterator[Answer]:
    def best() -> Floats | None:
        return None if search.incumbent.best is None else search.incumbent.best.point[: search.lifted.count]

    for claim in scip_claims(program, search.task, best, longest=longest):
        if claim.values is not None:
            search.polish(claim.values)
            if claim.status == "unbounded" and not search.ended:
                search.try_ray(claim.values, claim.values)
        yield claim
        if search.ended:
            return


def scip_claims(
    program: MatrixProgram,
    task: Task,
    best: Callable[[], Floats | None],
    guess: Floats | None = None,
    longest: float = 0.0,
    exclusive: Ints | None = None,
) -> Iterator[Answer]:
    """One run, a second in other units if the first ended but cannot be relied on, and any point that refutes them.

    `best` gives the best checked point so far, and `guess` is a point whose objective is of the right size.
    """
    from fuzzydsl.solvers.backends.scip.runner import run_scip

    def run(unit: float, units: Floats | None, work: float, longest: float = 0.0, is_wary: bool = False) -> Answer:
        patience = np.inf if task.sample is not None or len(program.cost) > _LARGE_COLUMNS else _PATIENCE
        limits: dict[str, Any] = {"work": work, "patience": patience, "objective_unit": unit, "units": units}
        limits |= {"longest": longest, "exclusive": exclusive}
        options = {**(_WARY if is_wary else {}), **task.scip}
        claim = run_scip(program, task.controls.seconds_left, task.atoms, options=options, **limits)
        return claim or Answer("unbounded")

    delicate, work, point = is_badly_scaled(program, task), task.work or _PATIENCE, best()
    units = _units(program, task, point) if delicate else None
    unit = _objective_unit(program, guess if point is None else point, units)
    yield (claim := run(unit, units, work, longest))
    if claim.status == "limit" or not task.controls.seconds_left:
        return
    point = best()
    if point is None:
        settled = claim.status == "infeasible"
    else:
        in_units = _objective_unit(program, point, units) > 1e-3 * unit
        settled = in_units and closes(program, point, bound_of([claim], program, point))
    if delicate or not settled:
        units = None if delicate and settled else _units(program, task, point)
        yield run(_objective_unit(program, point, units), units, min(work, _SECOND_OPINION) if settled else work)
    if settled and task.sample is None and program.integer.any() and task.controls.seconds_left:
        other = run(unit, None, min(work, _SECOND_OPINION), is_wary=True)
        if other.values is not None and (
            point is None or not closes(program, point, program.objective_at(other.values))
        ):
            yield other


def _units(program: MatrixProgram, task: Task, point: Floats | None) -> Floats:
    """The size of each column at the point or, where it is all but 0 there, the size that the rows give it."""
    usual = balanced(replace(program.relaxed(), cost=np.zeros(len(program.cost)), squares=None), fine=True).columns
    usual[np.bincount(program.rows.columns, minlength=len(usual)) == 0] = 1.0
    ends = np.maximum(np.abs(program.lower), np.abs(program.upper))
    usual = np.where((ends > 0) & (ends < usual), ends, usual)
    units = usual if point is None else np.where(np.abs(point) > 1e-4 * usual, np.abs(point), usual)
    units = np.where(program.integer, 1.0, units)
    for atom in task.atoms:
        own = slice(atom.start, atom.start + atom.count)
        a, b = (magnitudes(atom.arguments[k].terms).dot(units) + np.abs(atom.arguments[k].constant) for k in (0, -1))
        if atom.operation not in TRANSCENDENTAL:
            units[own] = np.clip(Functions.of(atom).values(a, b), 1e-100, 1e100)
        else:
            units[own] = (
                1.0
                if point is None
                else np.maximum(np.abs(point[own]), 1e-9 if atom.operation in ("exp", "logistic") else 1.0)
            )
    return units


def _objective_unit(program: MatrixProgram, point: Floats | None, units: Floats | None) -> float:
    """From the objective at the point or, where that is all but 0, from what a unit of a column costs."""
    weights = (
        objective_weights(program)
        if units is None
        else objective_weights(Scaling(np.ones(len(program.rows)), units, 1.0).apply(program))
    )
    if not weights.any():
        return 1.0
    size = 0.0 if point is None else abs(program.objective_at(point))
    if size > 1e-7 * weights[weights > 0].min():
        return size / _OBJECTIVE_SIZE
    return min(float(weights.max()), 1.0) if units is None else float(weights.max()) / _OBJECTIVE_SIZE


def is_badly_scaled(program: MatrixProgram, task: Task) -> bool:
    arguments = [part for atom in task.atoms for each in atom.arguments for part in (each.terms.weights, each.constant)]
    data = [program.rows.weights, program.row_lower, program.row_upper, program.lower, program.upper, *arguments]
    groups = [np.abs(np.concatenate([np.ones(1), *data])), objective_weights(program)]
    sizes = [group[(group > 0) & (group < np.inf)] for group in groups]
    return any(len(group) and group.max() > _WIDE * group.min() for group in sizes)


def _tolerance(program: MatrixProgram, point: Floats) -> float:
    """A share of the objective, and of its terms or of a typical variable's cost, for an objective near 0."""
    weights, sizes = objective_weights(program), np.abs(point)
    typical = weights[weights > 0].min(initial=1.0) * min(1.0, float(np.median(sizes)))
    terms = float(np.abs(program.cost) @ sizes) + 10 * typical + 0.01 * min(1.0, float(weights.max(initial=0)))
    return _CLOSED * (abs(program.objective_at(point)) + min(1.0, terms))


def bound_of(claims: list[Answer], program: MatrixProgram, point: Floats | None) -> float | None:
    """The bound that SCIP's runs support, given the best checked point. It is infinite if the program is infeasible."""
    if point is None:
        bounds = [np.inf if claim.status == "infeasible" else claim.bound for claim in claims]
        return None if not bounds or None in bounds else min(bound for bound in bounds if bound is not None)
    point = point[: len(program.cost)]
    objective = program.objective_at(point)
    stated = [claim.bound for claim in claims if claim.bound is not None]
    sound = [bound for bound in stated if bound <= objective + _tolerance(program, point)]
    return min(max(sound), objective) if sound else None


def closes(program: MatrixProgram, point: Floats, bound: float | None) -> bool:
    point = point[: len(program.cost)]
    return bound is not None and program.objective_at(point) - bound <= _tolerance(program, point)
