"""A sparse convex QP by an interior-point method, whose answer is then moved onto its active rows.

An interior point only nears its bounds, while a proof needs exact complementarity. So the rows whose dual exceeds their
slack are held as equalities, and the step to the optimum on them is solved for; rows then join or leave by their signs,
as in the primal-dual active-set method. Proximal terms keep the step and the duals small where either is not unique.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.algebra import magnitudes, only_columns
from fuzzydsl.solvers.backends.clarabel import run_clarabel
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.proofs.certificates import reduced_costs
from fuzzydsl.solvers.reductions.squares import lifted

_ROUNDS = 12
_PROXIMAL = 1e-9
_EXACT = 1e-13  # of the terms of a sum


def solve_interior(program: MatrixProgram, controls: Controls, longest: int = 1) -> Answer:
    """An unchecked claim. A square of more than `longest` entries gets a row, and so stays out of the Hessian."""
    extended = lifted(program, longest) if program.squares else program
    found = run_clarabel(extended, controls.seconds_left)
    if found.values is None or found.row_duals is None:
        return found
    point, duals = found.values, found.row_duals
    if found.status == "optimal" and np.isfinite(point).all() and np.isfinite(duals).all():
        point, duals = on_active_rows(extended, point, duals, controls) or (point, duals)
    return replace(found, values=point[: len(program.cost)], row_duals=duals[: len(program.rows)])


def on_active_rows(
    program: MatrixProgram, point: Floats, duals: Floats, controls: Controls, known: Floats | None = None
) -> tuple[Floats, Floats] | None:
    """`duals` are those of the rows and then of the columns, which here count as rows. None if they do not settle.

    With `known` sides, which are held from the start, the program is that of a step, in units where 1 is a long one.
    """
    height = len(program.rows)
    rows = SparseRows.stack([program.rows, SparseRows.units(np.arange(len(point)))])
    lower, upper = np.append(program.row_lower, program.lower), np.append(program.row_upper, program.upper)
    equal, activity = lower == upper, rows.dot(point)
    size, price = (
        float(np.abs(each).max(initial=0)) or 1.0 for each in (point, reduced_costs(program, point, duals[:height])[1])
    )
    size = size if known is None else max(size, 1.0)
    sides = 1.0 * (duals / price > (activity - lower) / size) - (-duals / price > (upper - activity) / size)
    sides = sides if known is None else np.where(known, known, sides)
    for _ in range(_ROUNDS):
        active, limits = equal | (sides != 0), np.where(sides > 0, lower, upper)
        point, duals = np.where(active[height:], limits[height:], point), np.where(active, duals, 0.0)
        held, free = np.flatnonzero(active[:height]), np.flatnonzero(~active[height:])
        slope = reduced_costs(program, point, duals[:height])[0][free]
        step = _step(
            program, held, free, slope, limits[held] - program.rows.take(held).dot(point), price / size, controls
        )
        if step is None:
            return None
        point[free] += step[0]
        duals[held] += step[1]
        reduced, terms = reduced_costs(program, point, duals[:height])
        duals[height:], activity = np.where(active[height:], reduced, 0.0), rows.dot(point)
        room = _EXACT * (magnitudes(rows).dot(np.abs(point)) + 1e-2 * size)
        wanted = np.where(
            active,
            sides * (sides * duals >= -_EXACT * price),
            1.0 * (activity < lower - room) - (activity > upper + room),
        )
        level = np.abs(reduced[free]) <= _EXACT * (10 * terms[free] + 1e-2 * price)
        if (wanted == sides)[~equal].all() and level.all() and (np.abs(activity - limits) <= room)[active].all():
            return point, np.where(equal | (sides * duals > 0), duals, 0.0)
        sides = wanted
    return None


def _step(
    program: MatrixProgram,
    held: Floats,
    free: Floats,
    slope: Floats,
    misses: Floats,
    curvature: float,
    controls: Controls,
) -> tuple[Floats, Floats] | None:
    """The change in the free columns and in the duals of the held rows. Each row has a costly elastic column."""
    scale = max(np.abs(slope).max(initial=0) / curvature, np.abs(misses).max(initial=0))
    if not scale or not len(free):
        return np.zeros(len(free)), np.zeros(len(held))
    count, width = len(program.cost), len(free) + len(held)
    elastic = SparseRows.units(len(free) + np.arange(len(held))).scaled(np.array([_PROXIMAL**0.5]))
    weights = np.sqrt(np.append(np.full(len(free), _PROXIMAL), np.ones(len(held))))
    own = (
        [only_columns(program.squares.terms, free, count).scaled(np.array([curvature**-0.5]))]
        if program.squares
        else []
    )
    terms = SparseRows.stack([*own, SparseRows.units(np.arange(width)).scaled(weights)])
    system = MatrixProgram(
        np.append(slope / (curvature * scale), np.zeros(len(held))),
        only_columns(program.rows.take(held), free, count).plus(elastic),
        misses / scale,
        misses / scale,
        np.full(width, -np.inf),
        np.full(width, np.inf),
        np.zeros(width, dtype=bool),
        Squares(terms, np.zeros(len(terms))),
    )
    found = run_clarabel(system, controls.seconds_left)
    if found.status != "optimal" or found.values is None or found.row_duals is None:
        return None
    return found.values[: len(free)] * scale, found.row_duals[: len(held)] * scale * curvature
