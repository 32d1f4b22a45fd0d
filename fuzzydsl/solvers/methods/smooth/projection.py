"""The exact optimum that is nearest to a point which is all but optimal, by Newton's method on the tight rows.

Among optima that tie it does not move, since the point was chosen for a later priority.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.algebra import magnitudes, right_singular
from fuzzydsl.solvers.proofs.certificates import gradient
from fuzzydsl.solvers.reductions.lifting import Functions, Lifted

_ROUNDING, _SETTLED, _TIGHT, _REACH = 1e-14, 1e-9, 1e-7, 0.05  # in the units of the variables
_SLIGHT = 1e-4  # a size that may be no more than an earlier priority's slack
_FLAT, _PRICED = 1e-6, 1e-6  # of the greatest slope or curvature
_STEPS = 60


def projected(lifted: Lifted, values: Floats) -> Floats | None:
    """The values of the columns there. None if the steps do not come to rest nearby."""
    matrix, count = lifted.matrix, lifted.count
    free = np.flatnonzero(~lifted.computed & (matrix.lower < matrix.upper))
    rows, limits, is_equation = _conditions(lifted)
    point = lifted.completed(values)
    start, values, units = point[:count], point[:count], _units(lifted, point)[free]
    is_held, is_met = is_equation.copy(), is_equation.copy()  # where it is, or at its limit
    for _ in range(_STEPS if len(free) else 0):
        rates = _rates(lifted, values, np.eye(count)[:, free] * units)
        finite = np.nan_to_num(values, posinf=0.0, neginf=0.0)  # a term of a later priority may be at its pole
        normals, room, slopes = rows @ rates, limits - rows @ finite, gradient(matrix, finite)[0]
        lengths = np.linalg.norm(normals, axis=1)
        lengths[lengths == 0] = np.inf
        normals, room = normals / lengths[:, None], room / lengths
        if not (np.isfinite(normals).all() and np.isfinite(room).all()):
            return None
        is_held |= room < _TIGHT
        is_met |= room < 0
        inverse = np.linalg.pinv(normals[is_held], 1e-10)
        prices = np.zeros(len(rows))
        prices[is_held] = -(slopes @ rates) @ inverse
        hessian = _hessian(lifted, values, rates, slopes + (prices / lengths) @ rows)
        # A large penalty on a variable that rests at its bound says nothing of the others.
        moves = np.minimum(values - matrix.lower, matrix.upper - values)[free] >= _TIGHT * units
        pulls = np.abs(slopes) @ np.abs(rates)
        scale = max(pulls.max(where=moves, initial=0) or pulls.max(), np.abs(hessian).max()) or 1.0
        step = inverse @ (room * is_met)[is_held]
        singular, vectors = right_singular(np.vstack([normals[is_held], np.zeros(len(free))]))
        along = vectors[np.count_nonzero(singular > 1e-10) :]
        bends, directions = np.linalg.eigh(along @ hessian @ along.T)
        along = directions.T @ along
        step -= along @ (slopes @ rates + hessian @ step) / np.maximum(np.abs(bends), _FLAT * scale) @ along
        is_crossing = ~is_held & (normals @ step > room)
        step *= (room / (normals @ step))[is_crossing].min(initial=1.0)
        values = values.copy()
        values[free] += step * units
        values = lifted.completed(values)[:count]
        if not (np.abs(values - start)[free] <= _REACH * units).all():
            return None
        if np.abs(step).max() < _SETTLED and not is_crossing.any():
            if not (is_priced := ~is_met & (prices > _PRICED * scale)).any():
                ends = np.where(values - matrix.lower < matrix.upper - values, matrix.lower, matrix.upper)
                on_end = free[np.abs(values - ends)[free] < _ROUNDING * units]
                values[on_end] = ends[on_end]
                return lifted.completed(values)[:count]
            is_met |= is_priced
    return None


def _conditions(lifted: Lifted) -> tuple[Floats, Floats, Bools]:
    """The rows, the bounds and the domains as `rows . x <= limits`, and which of them are equations."""
    matrix, count = lifted.matrix, lifted.count
    domains, constants = lifted.definitions(lifted.first[lifted.functions.one_sided])
    rows = np.vstack([matrix.rows.dense(count)[: lifted.stated], np.eye(count), domains.dense(count)])
    lower = np.concatenate([matrix.row_lower[: lifted.stated], matrix.lower, -constants])
    upper = np.concatenate([matrix.row_upper[: lifted.stated], matrix.upper, constants + np.inf])
    limits, is_equation = np.append(upper, np.where(lower == upper, np.inf, -lower)), np.tile(lower == upper, 2)
    kept = np.isfinite(limits)
    return np.vstack([rows, -rows])[kept], limits[kept], is_equation[kept]


def _units(lifted: Lifted, point: Floats) -> Floats:
    """A column's size or, if that is more, the least move that is as large as the other terms of a row."""
    linear = lifted.linear
    rows, weights = linear.rows, np.abs(linear.rows.weights)
    own, sizes = np.where(np.arange(len(point)) < lifted.count, np.abs(point), 0.0), np.full(len(point), np.inf)
    limits = np.abs(np.where(np.isfinite(linear.row_lower), linear.row_lower, linear.row_upper))
    moves = rows.spread(magnitudes(rows).dot(own) + limits) / weights - own[rows.columns]
    np.minimum.at(sizes, rows.columns, np.where(moves > _SLIGHT, moves, np.inf))
    sizes = np.where(sizes < np.inf, sizes, own < _SLIGHT)
    return np.maximum(own, np.minimum(sizes, linear.upper - linear.lower))


def _derivatives(atom: Atom, values: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For each argument, its weights, the slopes in it, and the curvatures. At a domain's edge those count as 0."""
    functions, (a, b) = Functions.of(atom), (atom.arguments[k].at(values) for k in (0, -1))
    for argument, slopes in zip(atom.arguments, (functions.slopes(a, b), a), strict=False):
        own = np.nan_to_num([slopes, functions.curvatures(a)], posinf=0.0, neginf=0.0)
        yield argument.terms.dense(len(values)), own[0], own[1]


def _rates(lifted: Lifted, values: Floats, rates: Floats) -> Floats:
    """How each column moves, given how the variables do."""
    for atom in lifted.atoms:
        parts = (slopes[:, None] * (terms @ rates) for terms, slopes, _ in _derivatives(atom, values))
        rates[atom.start : atom.start + atom.count] = sum(parts)
    return rates


def _hessian(lifted: Lifted, values: Floats, rates: Floats, weights: Floats) -> Floats:
    """Of the objective's squares and `weights . columns`, by the chain rule backwards."""
    squared = lifted.definitions(lifted.squared)[0].dense(len(values)) @ rates
    hessian = 2 * squared.T @ squared
    for atom in reversed(lifted.atoms):
        own, parts = weights[atom.start : atom.start + atom.count], list(_derivatives(atom, values))
        for (terms, slopes, curvatures), (other, _, _) in zip(parts, parts[::-1], strict=True):
            hessian += (terms @ rates).T * (own * curvatures) @ (other @ rates)
            weights = weights + (own * slopes) @ terms
    return hessian
