"""A small smooth program in as many digits as its values call for.

At x = 1e9, floats cannot tell `x^2 - y^2 == 1` from `x == y`. Here a row holds to far less than its smallest term.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.solvers.proofs.intervals import Intervals
from fuzzydsl.solvers.reductions.lifting import ENTROPY, EXP, LOG, LOGISTIC, PRODUCT, Lifted

Numbers = NDArray[np.object_]  # of gmpy2
Sum = tuple[Ints, Numbers]  # columns and weights. The last column is the constant 1.

_SPARE_BITS = 320
_MOST_BITS = 3300  # in the size of a value. Beyond, a point only counts if nothing cancels.
_NEWTON_STEPS, _DESCENTS, _HALVINGS = 40, 15, 8
_NOISE = 1e-60  # of the terms of a sum
_CONVERGED, _NEAR = 1e-15, 0.01  # of the first miss; of a variable, or of 1


class TooFar(Exception):
    """Terms cancel that are too large for the digits."""


@dataclass(frozen=True)
class PrecisePoint:
    variables: Numbers
    values: Numbers  # of every column
    gradients: Numbers
    objective: Any


def precision(size: int = _MOST_BITS) -> Any:
    """A context for values up to `2^size`."""
    return gmpy2.context(precision=_SPARE_BITS + 3 * size * (size <= _MOST_BITS))


class PreciseProgram:
    """Data that floats have rounded, such as 1/3, is off by about the share `nudge`, to show what rests on that."""

    def __init__(self, lifted: Lifted, nudge: float = 0.0) -> None:
        self._nudge, self.work = nudge, 0
        self._atoms = atoms = Intervals(lifted, np.zeros(lifted.count, dtype=bool))
        self._width, matrix = len(atoms.cost) + 1, lifted.matrix
        is_own = ~np.isin(np.arange(lifted.count), lifted.results)
        self.variables = np.flatnonzero(is_own & (matrix.lower < matrix.upper))
        self._fixed = np.full(self._width, gmpy2.mpq(1))
        self._fixed[: lifted.count] = self._read(np.nan_to_num(matrix.lower))
        self._ends = self._read(matrix.lower[self.variables]), self._read(matrix.upper[self.variables])
        self._exponents = [int(p) if p % 1 == 0 else self._number(p) for p in atoms.functions.exponents.tolist()]
        self._arguments = {column: self._sum(lifted.definition(column)) for column in {*atoms.first, *atoms.second}}
        self._cost = self._sum(np.append(atoms.cost, 0.0))
        # Each is a sum that must be 0, or at most 0. Those of the rows come before those of the bounds.
        rows = self._sides(matrix.rows.dense(lifted.count), matrix.row_lower, matrix.row_upper)
        free = np.flatnonzero((lower := lifted.linear.lower) < (upper := lifted.linear.upper))
        self._conditions = rows + self._sides(np.eye(len(lower))[free], lower[free], upper[free])
        self._rows = [each for each, _ in rows]
        self._sums = [self._cost, *self._arguments.values(), *self._rows]

    def _number(self, value: float) -> Any:
        if not math.isfinite(value):
            return gmpy2.mpfr(value)
        if float(short := f"{value:.12g}") == float(f"{value:.15g}"):
            return gmpy2.mpq(short)
        # Equal numbers stay equal, and a power of two stays one.
        return gmpy2.mpq(value) * (1 + gmpy2.mpq(self._nudge * (abs(math.frexp(value)[0]) * 2**20 % 1)))

    def _read(self, values: Floats) -> Numbers:
        return np.array([self._number(value) for value in values.tolist()], dtype=object)

    def _sum(self, dense: Floats) -> Sum:
        columns = np.flatnonzero(dense)
        return np.where(columns == len(dense) - 1, -1, columns), self._read(dense[columns])

    def _sides(self, rows: Floats, lower: Floats, upper: Floats) -> list[tuple[Sum, bool]]:
        sides = np.vstack([np.column_stack([rows, -upper]), np.column_stack([-rows, lower])[lower < upper]])
        is_equation = np.append(lower == upper, np.zeros(len(sides) - len(rows), dtype=bool))
        return [(self._sum(side), bool(is_equation[k])) for k, side in enumerate(sides) if np.isfinite(side[-1])]

    def at(self, variables: Numbers) -> PrecisePoint | None:
        """None outside the domains."""
        atoms, variables = self._atoms, np.clip(variables, *self._ends)
        values, gradients = self._fixed.copy(), np.zeros((self._width, len(variables)), dtype=object)
        values[self.variables], gradients[self.variables, np.arange(len(variables))] = variables, 1
        is_lost = np.zeros(self._width, dtype=bool)  # to underflow, which only a sum with other terms can bear
        for entry, (first, second, result) in enumerate(zip(atoms.first, atoms.second, atoms.results, strict=True)):
            for column in {first, second}:
                columns, weights = self._arguments[column]
                values[column], gradients[column] = weights @ values[columns], weights @ gradients[columns]
                is_lost[column] = not values[column] and is_lost[columns].any()
                self.work += len(columns) * len(variables) + 30
            values[result], slope, _ = self._derivatives(entry, values)
            if not gmpy2.is_finite(values[result]):
                return None
            is_lost[result] = not values[result] and (
                is_lost[[first, second]].any() or atoms.functions.may_underflow[entry]
            )
            gradients[result] = gradients[first] * slope + (gradients[second] * values[first] if first != second else 0)
        if is_lost.any() and any(is_lost[own].any() and not weights @ values[own] for own, weights in self._rows):
            return None
        return PrecisePoint(variables, values, gradients, gmpy2.mpfr(self._cost[1] @ values[self._cost[0]]))

    def falls_for_ever(self, points: list[PrecisePoint]) -> bool:
        """Along a curve, from three points at equal strides: the objective does, and no row or bound is ever met."""
        atoms, moves = self._atoms, np.diff([point.values for point in points], axis=0)
        ways = np.array([_way(*each) for each in moves.T])  # 1 or -1 for a column that grows without end
        for entry, (first, result) in enumerate(zip(atoms.first, atoms.results, strict=True)):
            is_slow = atoms.functions.one_sided[entry] and self._exponents[entry] > 0
            if is_slow and _way_of_sum(self._arguments[first], moves, ways) > 0:
                ways[result] = 1
        if any(not is_equation and _way_of_sum(each, moves, ways) > 0 for each, is_equation in self._conditions):
            return False
        return bool(_way_of_sum(self._cost, moves, ways) < 0 and points[1].objective - points[2].objective > 1e-30)

    def _derivatives(self, entry: int, values: Numbers) -> tuple[Any, Any, Any]:
        """The function, and two derivatives in its first argument. At the edge of a domain those count as 0."""
        atoms, p = self._atoms, self._exponents[entry]
        kind, a = atoms.functions.kinds[entry], gmpy2.mpfr(values[atoms.first[entry]])
        if kind == PRODUCT:
            return a * values[atoms.second[entry]], values[atoms.second[entry]], 1
        if kind == EXP:
            return (gmpy2.exp(a),) * 3
        if kind == LOGISTIC:
            value, rest = 1 / (1 + gmpy2.exp(-a)), 1 / (1 + gmpy2.exp(a))
            return value, value * rest, value * rest * (rest - value)
        if kind == ENTROPY:
            return (a * gmpy2.log(a), gmpy2.log(a) + 1, 1 / a) if a else (a, 0, 0)
        if kind == LOG:
            return gmpy2.log(a), 1 / a, -1 / a**2
        return (value := a**p), *((p * value / a, p * (p - 1) * value / a**2) if a else (0, 2 * (p == 2)))

    def feasible_near(
        self,
        variables: Numbers,
        held: tuple[int, Any] | None = None,
        minimise: bool = False,
        locally: bool = False,
    ) -> PrecisePoint | None:
        """Newton's method, with a column `held` at a value. With `minimise` it seeks a stationary point.

        On a curve any descent will do. `locally` it must come to rest or, towards a cusp, be well on its way.
        """
        size = abs(gmpy2.get_exp(held[1])) if held else 0
        # Towards a double root, as of `x^2 + y^2`, a step only halves the distance.
        steps = _NEWTON_STEPS + (min(size // 3, 300) if held and abs(held[1]) < 1 else 0)
        with precision(size):
            if (rough := self.at(variables)) is None:
                return None
            size = max(size, *(gmpy2.get_exp(gmpy2.mpfr(value)) for value in rough.values))
        with precision(size) as context:
            own = [((np.array([held[0], -1]), np.array([1, -held[1]])), True)] if held else []
            conditions, point, active = self._conditions + own, self.at(variables), set[int]()
            noise, is_settled = gmpy2.exp2(-0.7 * context.precision), not minimise
            misses = []
            for left in range(steps, -1, -1):
                if point is None:
                    break
                if size > _MOST_BITS and any(abs(_share(each, point)) < 1e-20 for each in self._sums):
                    raise TooFar
                shares = [(_share(each, point), is_equation) for each, is_equation in conditions]
                if held:  # a difference near its pole has fewer digits
                    shares[-1] = shares[-1][0] ** 2, True
                is_met = not any((abs(share) if is_equation else share) > noise for share, is_equation in shares)
                if is_met and (is_settled or (steps - left >= _DESCENTS and not locally)):
                    return point
                if locally and not minimise:
                    sums = [(each[1] @ point.values[each[0]], is_equation) for each, is_equation in conditions]
                    misses.append(max((abs(miss) if is_equation else miss for miss, is_equation in sums), default=0))
                    if not left and misses[-1] < _CONVERGED * misses[0]:
                        return point
                units = np.where(point.variables == 0, gmpy2.mpfr(1), np.abs(point.variables))
                step = self._step(point, units, conditions, active, minimise)
                is_settled = not minimise or np.abs(step).max() ** 2 < noise
                tries = (point.variables + step * units / 2**k for k in range(_HALVINGS))
                tries = (np.where(np.abs(each) < noise * units, gmpy2.mpfr(0), each) for each in tries)
                points = filter(None, map(self.at, tries))
                if minimise and is_met and not (is_settled or locally):
                    last, point = point, next((each for each in points if each.objective < point.objective), None)
                    if point is None:
                        return last
                else:
                    point = next(points, None)
        return None

    def _step(
        self, point: PrecisePoint, units: Numbers, conditions: list[tuple[Sum, bool]], active: set[int], minimise: bool
    ) -> Numbers:
        """The shortest that meets the tangents of the conditions or, with `minimise`, the best. It is in the units."""
        table = np.column_stack([point.gradients * units, point.values])
        tangents = np.array([weights @ table[columns] for (columns, weights), _ in conditions], dtype=object)
        tangents = tangents.reshape(-1, table.shape[1])
        sizes = np.array([size or 1 for size in np.abs(tangents[:, :-1]).max(axis=1)], dtype=object)
        tangents, tiny = tangents / sizes[:, None], gmpy2.exp2(-0.85 * gmpy2.get_context().precision)
        is_equation, identity = np.array([each for _, each in conditions]), np.eye(len(units), dtype=int).astype(object)

        def solved(hessian: Numbers, slopes: Numbers) -> tuple[Numbers, Numbers]:
            """A convex QP by active sets. `tiny` lets rows repeat."""
            for _ in range(2 * len(units) + 4):
                rows = tangents[kept := np.union1d(np.flatnonzero(is_equation), list(active)).astype(int)]
                top = np.column_stack([hessian, rows[:, :-1].T, -slopes])
                low = np.column_stack([rows[:, :-1], -tiny * np.eye(len(kept), dtype=int).astype(object), -rows[:, -1]])
                found, prices = _eliminated(np.vstack([top, low])), np.zeros(len(tangents), dtype=object)
                step, prices[kept] = found[: len(units)], found[len(units) :]
                self.work += len(found) ** 3 // 3
                excess = tangents @ np.append(step, 1)
                excess[kept] = 0
                if active and prices[worst := min(active, key=prices.__getitem__)] < 0:
                    active.remove(worst)
                elif excess.max(initial=0) > 0:
                    active.add(int(excess.argmax()))
                else:
                    break
            return step, prices

        slopes = (self._cost[1] @ table[self._cost[0], :-1]) * minimise
        scale = np.abs(slopes).max() or gmpy2.mpfr(1)
        step, prices = solved(identity, slopes / scale)
        if not minimise:
            return step
        weights = np.zeros(self._width, dtype=object)
        for (columns, own), price in [
            (self._cost, 1),
            *zip((each for each, _ in conditions), prices * scale / sizes, strict=True),
        ]:
            weights[columns] += own * price
        hessian = self._hessian(point, weights) * np.outer(units, units)
        scale = max(scale, np.abs(hessian).max())
        return solved(hessian / scale + tiny * identity, slopes / scale)[0]

    def _hessian(self, point: PrecisePoint, weights: Numbers) -> Numbers:
        """Of `weights . values`, by the chain rule backwards."""
        atoms, hessian = self._atoms, np.zeros((len(self.variables),) * 2, dtype=object)
        for entry in reversed(range(len(atoms.results))):
            first, second, weight = atoms.first[entry], atoms.second[entry], weights[atoms.results[entry]]
            _, slope, curvature = self._derivatives(entry, point.values)
            outer = np.outer(point.gradients[first] * (weight * curvature), point.gradients[second])
            hessian, self.work = hessian + (outer if first == second else outer + outer.T), self.work + outer.size
            for column, rate in {second: point.values[first], first: slope}.items():
                columns, own = self._arguments[column]
                weights[columns] += own * (weight * rate + weights[column])
        return hessian


def point_nearby(lifted: Lifted, point: Floats, stationary: bool = False) -> tuple[Floats, float] | None:
    """Values near these at which the rows hold in many digits, and the objective there."""
    program, values = PreciseProgram(lifted), point[: lifted.count].copy()
    start = values[program.variables]
    with suppress(TooFar):
        found = program.feasible_near(np.array(list(map(gmpy2.mpfr, start))), minimise=stationary, locally=True)
        if found and np.allclose(ends := found.variables.astype(float), start, _NEAR, _NEAR):
            values[program.variables] = ends
            return values, float(found.objective)
    return None


def _way(before: Any, last: Any) -> int:
    """The sign of two moves, if they do not slow down."""
    return int(gmpy2.sign(last)) if before and last / before > 1 - 1e-9 else 0


def _way_of_sum(total: Sum, moves: Numbers, ways: Ints) -> int:
    """That of its terms that speed up most, or its own if those pull both ways."""
    (before, last), signs = (terms := moves[:, total[0]] * total[1]), ways[total[0]] * np.sign(total[1].astype(float))
    paces = np.array([new / old if old else 0 for old, new in zip(before, last, strict=True)])
    leading = paces * 1.001 >= max(paces[signs != 0], default=np.inf)
    sums = [
        each if abs(each) > _NOISE * size else 0 for each, size in zip(terms.sum(1), abs(terms).sum(1), strict=True)
    ]
    return int(signs[leading][0]) if len(set(signs[leading])) == 1 else _way(*sums)


def _share(condition: Sum, point: PrecisePoint) -> Any:
    """A sum as a share of its terms. NaN if there are none."""
    terms = condition[1] * point.values[condition[0]]
    return gmpy2.mpfr(terms.sum()) / np.abs(terms).sum()


def _eliminated(system: Numbers) -> Numbers:
    """The solution of equations whose right sides are the last column."""
    for k in range(len(system)):
        pivot = k + np.abs(system[k:, k]).argmax()
        system[k], system[pivot] = system[pivot].copy(), system[k].copy()
        system[k] /= gmpy2.mpfr(system[k, k])
        others = np.setdiff1d(np.flatnonzero(system[:, k]), k)
        system[others, k:] -= np.outer(system[others, k], system[k, k:])
    return system[:, -1]
