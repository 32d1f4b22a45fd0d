"""Improve a point of a sparse QP by solving for the step from it.

An interior-point method is accurate only beside the largest number of the answer, and does not feel a faint cost. With
the point as the origin, no number of the answer is large. And along directions that change no square, the QP is an LP,
which the simplex method follows however faint the cost and however far the bound.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.algebra import column_norms
from fuzzydsl.solvers.backends.clarabel import run_clarabel
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.methods.interior_point import on_active_rows
from fuzzydsl.solvers.methods.linear import UnprovenError, solve_linear
from fuzzydsl.solvers.proofs import certificates
from fuzzydsl.solvers.reductions.scaling import Scaling, unscaled
from fuzzydsl.solvers.reductions.squares import lifted

_ROUNDS = 5
_FAR = 1e5  # times the length of a step
_FAINT = 1e-5  # of the terms of a reduced cost
_SURE = replace(certificates.PASSABLE, absolute=1e-10)


def is_doubtful(program: MatrixProgram, claim: Answer) -> bool:
    """Whether its proof could rest on large values, or on terms that hide a cost."""
    if claim.values is None or claim.row_duals is None or not np.isfinite(claim.values).all():
        return False
    terms = certificates.reduced_costs(program, claim.values, claim.row_duals)[1]
    if ((np.abs(program.cost) < _FAINT * terms) & (program.cost != 0) & _may_be_flat(program)).any():
        return True
    units = _units(local := _around(program, claim.values))
    at_origin = Answer("optimal", 0 * claim.values, row_duals=claim.row_duals * units.objective / units.rows)
    return not certificates.proven_optimal(units.apply(local), at_origin, unscaled(local), _SURE)


def refined(program: MatrixProgram, point: Floats, controls: Controls, longest: int) -> Answer:
    """An unchecked claim."""
    duals = None
    for _ in range(_ROUNDS):
        point = certificates.within_bounds(program, point)
        point = point + _slide(_around(program, point), controls)[0]
        units = _units(local := _around(program, point))
        local = lifted(units.apply(local), longest)
        found = run_clarabel(_without_far_sides(local), controls.seconds_left)
        if (
            found.values is None
            or found.row_duals is None
            or not np.isfinite(found.values.sum() + found.row_duals.sum())
        ):
            break
        further, sides = _slide(_around(local, found.values), controls)
        step, duals = found.values + further, found.row_duals
        settled = on_active_rows(local, step, duals, controls, sides) if np.abs(step).max() < _FAR else None
        step, duals = settled or (step, duals)
        point = point + step[: len(point)] * units.columns
        duals = duals[: len(program.rows)] * units.rows / units.objective
        is_coarse = units.columns[0] > 100 * _units(_around(program, point)).columns[0]
        if (settled and not is_coarse) or not controls.seconds_left:
            break
    return Answer("optimal", point, row_duals=duals)


def _around(program: MatrixProgram, point: Floats) -> MatrixProgram:
    assert program.squares
    activity, squares = program.rows.dot(point), program.squares
    return replace(
        program,
        row_lower=program.row_lower - activity,
        row_upper=program.row_upper - activity,
        lower=program.lower - point,
        upper=program.upper - point,
        squares=Squares(squares.terms, squares.residuals(point)),
    )


def _units(local: MatrixProgram) -> Scaling:
    """Those in which the largest residual, and the step that would undo it, are about 1."""
    assert local.squares
    count, residual = len(local.cost), np.abs(local.squares.constant).max()
    norms = column_norms(local.squares.terms, count)
    norm = np.median(norms[norms > 0])
    length = 2 ** np.round(np.log2(max(residual / norm, 1e-6)))
    return Scaling(np.full(len(local.rows), 1 / length), np.full(count, length), 4 ** -np.round(np.log2(length * norm)))


def _without_far_sides(local: MatrixProgram) -> MatrixProgram:
    """They slow the method down, and draw an idle column far out."""
    row_lower, lower = (np.where(side < -_FAR, -np.inf, side) for side in (local.row_lower, local.lower))
    row_upper, upper = (np.where(side > _FAR, np.inf, side) for side in (local.row_upper, local.upper))
    return replace(local, row_lower=row_lower, row_upper=row_upper, lower=lower, upper=upper)


def _may_be_flat(program: MatrixProgram) -> Bools:
    """The columns that have no square to themselves."""
    assert program.squares
    terms = program.squares.terms
    return np.bincount(terms.columns[terms.spread(terms.counts == 1)], minlength=len(program.cost)) == 0


def _slide(local: MatrixProgram, controls: Controls) -> tuple[Floats, Floats]:
    """The best step that changes no square and breaks no row further, and the sides that stop it."""
    assert local.squares
    is_flat, terms = _may_be_flat(local), local.squares.terms.take(np.flatnonzero(local.squares.terms.counts > 1))
    step, sides = np.zeros(len(is_flat)), np.zeros(len(local.rows) + len(is_flat))
    if not local.cost[is_flat].any():
        return step, sides
    flat = replace(
        local,
        cost=local.cost * is_flat,
        row_lower=np.minimum(local.row_lower, 0),
        row_upper=np.maximum(local.row_upper, 0),
        lower=np.where(is_flat, np.minimum(local.lower, 0), 0.0),
        upper=np.where(is_flat, np.maximum(local.upper, 0), 0.0),
        squares=None,
    ).with_rows(terms, np.zeros(len(terms)), np.zeros(len(terms)))
    with suppress(UnprovenError):
        found = solve_linear(flat, controls)
        if found.values is not None and found.row_duals is not None:
            reduced = certificates.reduced_costs(flat, found.values, found.row_duals)[0]
            at = np.where(reduced > 0, flat.lower, flat.upper) == found.values
            return found.values, np.sign(np.append(found.row_duals[: len(local.rows)], reduced * at * is_flat))
    return step, sides
