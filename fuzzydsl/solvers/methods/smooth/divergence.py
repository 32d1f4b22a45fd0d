"""Evidence that a smooth objective has no least value: feasible points along which it keeps falling.

A solver that runs away only suggests a direction. The evidence starts from a feasible point of ordinary size, since
at 1e40 any row holds to rounding, and never counts what is left when large terms cancel.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.proofs.intervals import images, implied_ends
from fuzzydsl.solvers.proofs.smooth import FEASIBLE, ROUNDING, propagated_errors, rests_on_underflow
from fuzzydsl.solvers.reductions.lifting import Functions, Lifted

_STEPS = (1e1, 1e2, 1e3, 1e5, 1e10, 1e20, 1e40, 1e80, 1e150)
_APPROACH = (1e-3, 1e-6, 1e-9)  # distances from a pole
_ENDLESS, _HUGE = 1e100, 1e290
_CANCELLED = 1e-12  # of the terms of a row. What the rows let through must count for nothing in the objective.
_ERROR = 100 * FEASIBLE  # in a variable, for what the tolerance on the rows lets through

# How much the objective has risen at most, at a distance along a path. Infinite where the path leaves the feasible
# set, and NaN where floats cannot tell.
Loss = Callable[[float], float]


def directions(lifted: Lifted, move: Floats) -> Iterator[Floats]:
    """A move of the variables, without what bounds stop, and then without more and more of its smaller parts."""
    move, matrix = np.nan_to_num(move[: lifted.count]), lifted.matrix
    move = np.where(lifted.computed | np.isfinite(np.where(move > 0, matrix.upper, matrix.lower)), 0.0, move)
    if move.any():
        move, counts = move / np.abs(move).max(), {0}
        for kept in (np.abs(move) >= share for share in (1e-9, 1e-2, 1.0)):
            if kept.sum() not in counts:
                counts.add(kept.sum())
                yield move * kept


def unbounded_ray(lifted: Lifted, base: Floats, move: Floats, controls: Controls) -> Floats | None:
    """A direction like `move` in which the objective falls without limit from the feasible `base`."""
    if lifted.is_small:  # `log(x) <= 300` only bites further out than some paths go
        move = move[: lifted.count]
        move = move * np.isinf(np.where(move < 0, *implied_ends(lifted, lifted.matrix.integer)))
    for ray in directions(lifted, move):
        stride, may_slow = _in_sizes_of(base, ray), _has_no_floor(lifted, base, ray)
        paths = [_straight(lifted, base, stride)]
        if np.count_nonzero(ray) == 1 or not lifted.convex:
            paths += [_followed(lifted, base, stride, controls, others) for others in (False, True)]
        if any(_falls_for_ever(map(path, _STEPS), may_slow) for path in paths):
            return None if _has_floor(lifted, controls) else ray
    return None


def _has_floor(lifted: Lifted, controls: Controls) -> bool:
    """Whether the linear rows bound the objective. With `x <= log(y)`, `x <= 1000` only bites beyond all floats."""
    try:
        return solve_within(lifted.linear, controls).status == "optimal"
    except SolverError:
        return False


def _in_sizes_of(point: Floats, ray: Floats) -> Floats:
    return ray * max(1.0, np.abs(point[: len(ray)][ray != 0]).max())


def falls_along(lifted: Lifted, base: Floats, ray: Floats) -> bool:
    """Whether it does so on just this line."""
    is_open = np.isinf(np.where(ray > 0, lifted.matrix.upper, lifted.matrix.lower)) | (ray == 0)
    path = _straight(lifted, base, _in_sizes_of(base, ray))
    return bool(is_open.all()) and _falls_for_ever(map(path, _STEPS), _has_no_floor(lifted, base, ray))


def recedes(lifted: Lifted, point: Floats) -> bool:
    """Whether the objective goes on falling, however slightly, as some variables grow without end."""
    # An exponential that has underflowed still falls.
    underflows = (
        lifted.functions.may_underflow & (point[lifted.results] == 0) & (lifted.linear.cost[lifted.results] > 0)
    ).any()
    for ray in directions(lifted, point - np.clip(0.0, lifted.linear.lower, lifted.linear.upper)):
        path = _straight(lifted, point, _in_sizes_of(point, ray))
        near = path(10.0)
        if (near < 0 or (near < 1 / _ENDLESS and underflows)) and all(path(step) <= near for step in (1e3, 1e20)):
            return True
    return False


def pole_near(lifted: Lifted, point: Floats) -> Floats | None:
    """Values near the point that meet the rows and put the objective at minus infinity, as in `log(0)`.

    Arguments that are all but 0 are moved to 0. Bounds, or a feasible point, show from which side.
    """
    if not lifted.functions.has_pole.any() or not np.abs(point[: lifted.count][~lifted.computed]).max() < 1e9:
        return None
    matrix, near = lifted.matrix.only_rows(np.arange(lifted.stated)), lifted.completed(point)[: lifted.count]
    values, is_feasible = near.copy(), _holds(matrix, near)
    for bounds in (matrix.lower, matrix.upper):
        values = np.where(np.abs(values - bounds) < 1e-8, bounds, values)
    for argument in (each for atom in lifted.atoms for each in atom.arguments):
        is_movable = ~lifted.computed & (matrix.lower < values) & (values < matrix.upper)
        terms, at = argument.terms.keeping(is_movable[argument.terms.columns]), argument.at(values)
        is_close = (np.abs(at) < 1e-6 * (1 + np.abs(argument.constant))) & (terms.counts > 0)
        entries = terms.starts[:-1][is_close]
        values[terms.columns[entries]] -= at[is_close] / terms.weights[entries]
    values = np.clip(values, matrix.lower, matrix.upper)
    for atom in lifted.atoms:
        functions, arguments = Functions.of(atom), []
        is_two_sided = (functions.exponents < 0) & (functions.exponents % 2 == 1)
        for argument in atom.arguments:
            at, was, sizes = argument.at(values), argument.at(near), magnitudes(argument.terms).dot(np.abs(near))
            low, high = argument.bounds(matrix.lower, matrix.upper)
            sides = np.sign(was) * (is_feasible & (np.abs(was) > 1e-10 * sizes)) + (low >= 0) - 1.0 * (high <= 0)
            zeros = np.where(is_two_sided & (sides == 0), np.nan, np.copysign(0.0, sides))
            arguments.append(np.where(np.abs(at) <= ROUNDING * np.nan_to_num(sizes, posinf=0.0), zeros, at))
        values[atom.start : atom.start + atom.count] = functions.values(arguments[0], arguments[-1])
    used = np.flatnonzero(matrix.cost)
    if matrix.cost[used] @ values[used] != -np.inf or not _holds(matrix, values):
        return None
    if matrix.squares and not np.isfinite(matrix.squares.residuals(values)).all():
        return None
    return values


def approach(lifted: Lifted, pole: Floats, point: Floats, feasible: Callable[[Floats], Floats | None]) -> Floats | None:
    """Not 0 at the variables that cause the pole, if feasible points come ever nearer to it from the side that gains.

    The objective is undefined at the pole itself. `feasible` gives a feasible point near the one that it is given.
    """
    matrix, causes = lifted.matrix, _causes(lifted, pole)
    is_infinite = np.isinf(pole) & np.isin(np.arange(len(pole)), lifted.results[lifted.functions.has_pole])
    centre = np.where(lifted.computed, 0.0, pole)
    units = np.where(lifted.computed, 0.0, np.minimum(matrix.upper - matrix.lower, 1 + 1e-4 * np.abs(centre)))
    seen = np.nan_to_num((point[: lifted.count] - centre) / units, posinf=0.0, neginf=0.0)
    inward = np.where(centre == matrix.upper, -1.0, 1.0) * np.linspace(1, 0.5, len(centre))
    # Along a curve such as `x == y^2`, the other variables lead.
    moves = [(seen / (np.abs(seen).max() or 1.0), 1.0), (inward * causes, 1.0), (-inward * causes, 1.0)]
    for move, orders in (*moves, *((side * inward, (1 + causes) / 2) for side in (1, -1))):
        sizes = [np.full(np.count_nonzero(is_infinite), -np.inf)]
        for distance in _APPROACH:
            found = feasible(centre + distance**orders * units * move) if move.any() else None
            if found is None or (np.abs(found - centre) > 100 * distance**0.5 * units)[~lifted.computed].any():
                break
            sizes.append(found[is_infinite] * np.sign(pole[is_infinite]))
        else:
            if (sizes[-1] > sizes[-2] + 1).all():
                return causes
    return None


def _causes(lifted: Lifted, pole: Floats) -> Floats:
    marks = 1.0 * np.isinf(pole)
    for atom in reversed(lifted.atoms):
        for argument in atom.arguments:
            marks += magnitudes(argument.terms).column_sums(marks[atom.start : atom.start + atom.count], len(marks))
    return np.sign(marks)


def _holds(matrix: MatrixProgram, values: Floats) -> bool:
    terms = matrix.rows.weights * values[matrix.rows.columns]
    activity = matrix.rows.row_sums(terms)
    room = _CANCELLED * matrix.rows.row_sums(np.nan_to_num(np.abs(terms), posinf=0.0))
    is_within = (activity >= matrix.row_lower - room) & (activity <= matrix.row_upper + room)
    return bool(is_within.all() and ((matrix.lower <= values) & (values <= matrix.upper)).all())


def _falls_for_ever(losses: Iterable[float], may_slow: bool) -> bool:
    """Each step gains, and the last decades no less than those before, as on a logarithm."""
    seen = [0.0]
    for loss in losses:
        if seen[-1] < -_ENDLESS and not loss > -_ENDLESS:
            continue
        if not loss < np.inf or (loss >= seen[-1] and len(seen) > 4):
            return False
        seen.append(loss)
    if seen[-1] < -_ENDLESS:
        return True
    before, last = -np.diff(seen[-3:]) / np.diff(np.log(_STEPS[-3:]))
    return bool(seen[-1] < 0 and (may_slow or last >= (1 - 100 * _ERROR) * before))


def _has_no_floor(lifted: Lifted, base: Floats, ray: Floats) -> bool:
    """Whether the objective is plainly minus infinity at the end of the ray, as `-log(log(x))` is."""
    end = lifted.completed(np.where(ray == 0, base[: lifted.count], ray * np.inf))
    used = np.flatnonzero(cost := lifted.linear.cost)
    return bool(cost[used] @ end[used] + np.square(end[lifted.squared]).sum() == -np.inf)


def _change(rows: SparseRows, moves: Floats, share: float) -> Floats:
    sums = rows.dot(moves)
    return np.where(np.isfinite(sums) & (np.abs(sums) <= share * magnitudes(rows).dot(np.abs(moves))), 0.0, sums)


def _sum_ends(rows: SparseRows, ends: Floats) -> Floats:
    terms = rows.weights * ends[:, rows.columns]
    return np.array([rows.row_sums(side) for side in (terms.min(axis=0), terms.max(axis=0))])


def _outward(ends: Floats) -> Floats:
    """A little further apart. What has overflowed is only known to be huge."""
    low, high = np.minimum(ends[0], _HUGE), np.maximum(ends[1], -_HUGE)
    return np.array([low - ROUNDING * np.abs(low), high + ROUNDING * np.abs(high)])


def _log_of_exponentials(argument: Affine, exponents: Floats) -> Floats:
    """It is an ordinary number long after its terms have overflowed. NaN for any other sum."""
    terms = argument.terms
    sums = np.logaddexp.reduceat(exponents[:, terms.columns] + np.log(terms.weights), terms.starts[:-1], axis=1)
    return np.logaddexp(sums, np.log(argument.constant))


def _straight(lifted: Lifted, base: Floats, ray: Floats) -> Loss:
    """The variables' moves are kept apart from the base, which they would swamp. The atoms are held in intervals."""
    matrix, values = lifted.matrix, base[: lifted.count]
    activity, sizes = matrix.rows.dot(values), magnitudes(matrix.rows).dot(np.abs(values))
    missed = np.abs(activity - np.clip(activity, matrix.row_lower, matrix.row_upper))
    # A factor that is only what the rows' tolerance leaves of 0 must not be multiplied up.
    noise = _ERROR * (np.abs(values) + 0.01 * (~lifted.computed & (matrix.lower <= 0) & (matrix.upper >= 0)))

    def loss(step: float) -> float:
        moves, ends, is_moved = step * ray, np.array([values, values]), np.zeros(lifted.count, dtype=bool)
        exponents = np.full_like(ends, np.nan)

        def span(terms: SparseRows, constant: Floats) -> tuple[Floats, Bools]:
            change = _change(terms, moves, FEASIBLE)
            moving = (change != 0) | (magnitudes(terms).dot(1.0 * is_moved) > 0)
            return _sum_ends(terms, ends) + constant + change, moving

        for atom in lifted.atoms:
            own, functions = slice(atom.start, atom.start + atom.count), Functions.of(atom)
            spans = [span(argument.terms, argument.constant) for argument in atom.arguments]
            for (at, moving), argument in zip(spans, atom.arguments, strict=True):
                if atom.operation == "product":
                    at[:, ~moving & (np.abs(at[0]) < magnitudes(argument.terms).dot(noise))] = 0.0
            (a, is_first_moved), (b, is_second_moved) = spans[0], spans[-1]
            if (outside := functions.one_sided & is_first_moved & (a < 0)).any():
                return np.inf if outside[1].any() else np.nan
            low, high = images(functions, a[0], a[1], b[0], b[1])
            high = np.where((high == 0) & (a[1] != 0) & (b[1] != 0), 1 / _HUGE, high)
            if atom.operation == "exp":
                exponents[:, own] = a
            elif atom.operation == "log":
                exact = _log_of_exponentials(atom.arguments[0], exponents)
                low, high = np.where(np.isnan(exact), [low, high], exact)
            is_moved[own] = is_first_moved | is_second_moved
            ends[:, own] = np.where(is_moved[own], _outward(np.array([low, high])), values[own])

        known = np.abs(np.clip(0.0, ends[0], ends[1]))
        low, high = _sum_ends(matrix.rows, ends) + _change(matrix.rows, moves, _CANCELLED)
        terms = np.minimum(magnitudes(matrix.rows).dot(known), _HUGE)
        room = _CANCELLED * terms + missed * np.fmin(terms / sizes, 1.0)
        least, most = matrix.row_lower - room, matrix.row_upper + room
        if ((high < least) | (low > most)).any():
            return np.inf
        if not (((low >= least) | (least == -np.inf)) & ((high <= most) | (most == np.inf))).all():
            return np.nan
        used = np.flatnonzero(matrix.cost)
        changes = (matrix.cost[used] * (ends - values + moves)[:, used]).max(axis=0)
        if matrix.squares:
            residuals, moving = span(matrix.squares.terms, matrix.squares.constant)
            changes = np.append(changes, (np.square(residuals).max(axis=0) - base[lifted.squared] ** 2)[moving])
        change = float((changes + _ERROR * np.abs(changes)).sum())
        return change if change < (np.inf if known[used].max(initial=0) < _HUGE / 2 else -_ENDLESS) else np.nan

    return loss


def _followed(lifted: Lifted, base: Floats, ray: Floats, controls: Controls, others: bool) -> Loss:
    """The ray's variables are fixed ever further out, and the rest follow at their best, if that is an LP.

    With `others`, the other variables inside atoms stay where they are.
    """
    fixed = ray != 0
    if others:
        for atom in lifted.atoms:
            for argument in atom.arguments:
                fixed[argument.terms.columns] = True
    fixed &= ~lifted.computed

    def loss(step: float) -> float:
        point, matrix = base[: lifted.count] + step**0.4 * ray, lifted.matrix
        held = replace(matrix, lower=np.where(fixed, point, matrix.lower), upper=np.where(fixed, point, matrix.upper))
        if len(rest := Lifted(held.relaxed(), lifted.atoms)):
            return np.inf
        try:
            found = solve_within(rest.matrix, controls)
        except (SolverError, np.linalg.LinAlgError):  # far out, its numbers may overflow
            return np.inf
        if found.status != "optimal" or found.values is None or found.row_duals is None:
            return np.inf
        if rests_on_underflow(lifted, lifted.completed(found.values)):
            return np.nan
        errors = propagated_errors(lifted, found.values, _ERROR * (np.abs(found.values) + 0.01))
        prices = np.abs(found.row_duals[: len(matrix.rows)])
        error = prices @ magnitudes(matrix.rows).dot(errors) + np.abs(matrix.cost) @ errors
        return matrix.objective_at(found.values) + float(error) - lifted.linear.objective_at(base)

    return loss
