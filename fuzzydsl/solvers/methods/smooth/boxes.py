"""Branch and bound in interval arithmetic, for a program of a few variables. It relies on no solver.

Each box is narrowed by the rows and the best objective so far, and bounded by the Lagrangian, which errs by the square
of the box's width. The lowest boxes are split first, so even an open search sees poles and distant valleys.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.methods.smooth.incumbent import CheckedPoint, cutoff_of
from fuzzydsl.solvers.proofs.intervals import ROUNDING, Intervals
from fuzzydsl.solvers.reductions.lifting import EXP, LOGISTIC, POWER, Lifted

# Open sides end at the first in atoms, so a point beyond the second proves nothing, and at the third outside them.
_FARTHEST, _FAR, _ENDLESS = 1e30, 1e20, 1e140
_DEEPEST = 1e12
_ORDINARY = 1e6  # for a bound that helps SCIP
_MODEST = 1e4  # for a variable with no bound
_BATCH = 8_000  # boxes times entries in a round
_FEW = 1000  # open boxes
_ENOUGH = 5.0  # times the gap that is aimed for
_MOST_UNDEFINED = 16  # boxes in a round
_POLISHES = 4  # and one more for every ten rounds


class Keeper(Protocol):
    """Whoever holds the best point."""

    @property
    def best_point(self) -> CheckedPoint | None: ...

    @property
    def ended(self) -> bool: ...

    def offer(self, values: Floats, *, polish: bool = True) -> None: ...


class Boxes:
    def __init__(self, lifted: Lifted, integer: Bools, keeper: Keeper, sharpness: float = 1.0) -> None:
        self._sharpness = sharpness
        self.lifted, self.keeper, self.intervals = lifted, keeper, (intervals := Intervals(lifted, integer))
        self.variables, self.stated = np.flatnonzero(~lifted.computed), len(lifted.matrix.rows)
        self.rows = lifted.linear.rows.dense(len(intervals.cost))
        self.row_lower, self.row_upper = lifted.matrix.row_lower, lifted.matrix.row_upper
        self.added = np.arange(lifted.count, len(lifted.linear.cost))
        # What each argument is, in terms of the other columns.
        self.terms, self.constant = self.rows[self.stated :].copy(), -lifted.linear.row_lower[self.stated :]
        self.terms[:, self.added] = 0.0
        self.lower, self.upper = intervals.lower[None].copy(), intervals.upper[None].copy()
        self._narrow()
        self.is_curved, is_open = np.abs(self.terms).sum(axis=0) > 0, np.isinf((self.upper - self.lower).sum(axis=0))
        self.open = self.variables[(self.is_curved & is_open)[self.variables]]
        self.is_curved[intervals.integer] = True
        for columns, reach in (
            (self.open, _FARTHEST if self._has_no_open_logarithm() else _ENDLESS),
            (self.variables, _ENDLESS),
        ):
            self.lower[:, columns] = np.nan_to_num(self.lower[:, columns], neginf=-reach)
            self.upper[:, columns] = np.nan_to_num(self.upper[:, columns], posinf=reach)
        # A pole is approached as closely, or until its logarithm is so large that only a power can outweigh it.
        functions, poles = intervals.functions, np.flatnonzero(intervals.functions.has_pole)
        heights = np.clip(_FARTHEST**-functions.exponents, _FARTHEST, _ENDLESS)
        heights, results = np.where(functions.has_logarithm, _DEEPEST, heights)[poles], intervals.results[poles]
        self.lower[:, results] = np.where(np.isinf(self.lower[:, results]), -heights, self.lower[:, results])
        self.upper[:, results] = np.where(np.isinf(self.upper[:, results]), heights, self.upper[:, results])
        self.is_divisor = np.abs(self.terms[intervals.first[poles] - lifted.count]).sum(axis=0) > 0
        self._narrow()
        self.widths = (self.upper - self.lower).max(axis=0, initial=1e-100)
        self.bounds, self.rounds, self.polishes = np.full(len(self.lower), -np.inf), 0, 0

    def _narrow(self) -> None:
        """For as long as the first box shrinks. In `x^6 - x^5 <= 0` each step takes a sixth off the digits of x."""
        size, cutoff = np.inf, self._cutoff()
        for _ in range(60):
            self.lower, self.upper = self.intervals.tightened(self.lower, self.upper, cutoff, self.intervals.depth + 1)
            size, before = np.log1p(np.fmin(self.upper - self.lower, 1e300)).sum(), size
            if size > before - 0.1:
                return

    def _has_no_open_logarithm(self) -> bool:
        """Among the points that may beat the best one. It could overtake the other terms only far beyond any end."""
        intervals, best = self.intervals, self.keeper.best_point
        cutoff = np.inf if best is None else best.objective
        upper = intervals.tightened(intervals.lower[None], intervals.upper[None], cutoff, 3 * intervals.depth)[1]
        return bool(np.isfinite(upper[:, intervals.first[intervals.functions.has_logarithm]]).all())

    def _cutoff(self, slack: float = 1.0) -> float:
        best = self.keeper.best_point
        return np.inf if best is None else cutoff_of(self.lifted, best, self._sharpness / slack)

    @property
    def proved_bound(self) -> float:
        """What a search that ends has proved. It aims closer, but the boxes around an optimum are the last to go."""
        return self._cutoff(_ENOUGH)

    def search(self, rounds: int) -> bool:
        """Improve the best point, and say whether it is now proved to be the global optimum, or that there is none.

        While the boxes are few, and so the end may be near, there are up to three times the rounds.
        """
        batch = max(_BATCH // max(len(self.lifted.linear.rows.columns), 1), 100)
        for number in range(3 * rounds):
            cutoff, self.rounds = self._cutoff(), self.rounds + 1
            order = np.argsort(self.bounds, kind="stable")[: np.count_nonzero(self.bounds < cutoff)]
            if not len(order) or self.keeper.ended or (number >= rounds and len(order) > _FEW):
                break
            taken, rest = order[: batch // 2], order[batch // 2 :]
            lower, upper = self._split(self.lower[taken], self.upper[taken], batch)
            lower, upper = self.intervals.tightened(lower, upper, cutoff, min(self.intervals.depth + 1, 5))
            bounds = self.least(lower, upper)
            self._try(lower[bounds < cutoff], upper[bounds < cutoff], bounds[bounds < cutoff], cutoff)
            bounds[self._undefined(lower, upper, bounds < cutoff)] = np.inf
            self.lower, self.upper = np.vstack([lower, self.lower[rest]]), np.vstack([upper, self.upper[rest]])
            self.bounds = np.append(bounds, self.bounds[rest])
        if (self.bounds < self.proved_bound).any():
            return False
        if (best := self.keeper.best_point) is None:
            return True
        sizes = np.append(np.abs(best.point[self.open]), 1 / np.abs(best.point[self.lifted.poles]))
        return self._has_no_open_logarithm() and bool((sizes < _FAR).all())

    def _undefined(self, lower: Floats, upper: Floats, is_open: Bools) -> Ints:
        """A few boxes that lie wholly on a pole. Each is offered, in case it has only underflowed to there."""
        poles = self.intervals.first[self.intervals.functions.has_pole]
        boxes = np.flatnonzero(is_open & ((lower == 0) & (upper == 0))[:, poles].any(axis=1))[:_MOST_UNDEFINED]
        for point in self.completed(_middles(lower[boxes], upper[boxes], False)) if len(boxes) else ():
            self.keeper.offer(point[: self.lifted.count], polish=False)
        return boxes

    def confined(self, program: MatrixProgram) -> MatrixProgram:
        """The program with bounds where it had none, which keep the best point and every better one."""
        if (best := self.keeper.best_point) is None:
            return program
        ends = np.vstack([self.lower[:, : (count := self.lifted.count)], self.upper[:, :count], best.point[:count]])
        room = np.where((np.abs(ends).max(axis=0) < _ORDINARY) & ~self.lifted.computed, 0.01, np.inf)
        lower = np.where(np.isinf(program.lower), ends.min(axis=0) - room, program.lower)
        upper = np.where(np.isinf(program.upper), ends.max(axis=0) + room, program.upper)
        return replace(program, lower=lower, upper=upper)

    def may_exceed(self, size: float) -> bool:
        """Whether a term may be larger than that in an open box, though the variables are of ordinary size."""
        intervals, is_open = self.intervals, self.bounds < self.proved_bound
        reach = np.full(len(intervals.cost), np.inf)
        reach[self.variables] = _MODEST
        lower = np.where(np.isinf(intervals.lower), np.maximum(self.lower[is_open], -reach), self.lower[is_open])
        upper = np.where(np.isinf(intervals.upper), np.minimum(self.upper[is_open], reach), self.upper[is_open])
        ends = np.abs(intervals.tightened(lower, upper, self._cutoff(), intervals.depth + 1))
        return bool((ends[:, :, intervals.results[~intervals.functions.has_pole & ~intervals.is_product]] > size).any())

    def least(self, lower: Floats, upper: Floats) -> Floats:
        """The greater of two bounds: the objective's own, and the Lagrangian's with the best point's multipliers."""
        intervals, best = self.intervals, self.keeper.best_point
        functions, first, second, results = intervals.functions, intervals.first, intervals.second, intervals.results
        duals = np.zeros(self.stated) if best is None or best.duals is None else best.duals[: self.stated]
        limits = np.where(duals > 0, self.row_lower, self.row_upper)
        duals, limits = (np.where(np.isfinite(limits * duals), each, 0.0) for each in (duals, limits))
        # The multipliers of the arguments' rows make each atom's part level at the middle of its range.
        middle, own = (lower + upper) / 2, intervals.cost - duals @ self.rows[: self.stated]
        (a, b), (reduced, prices) = (middle[:, first], middle[:, second]), self._chained(middle, own)
        weights = reduced[:, results]
        reduced[:, results] = 0.0
        parts = _least_products(reduced, lower, upper)
        (a0, a1), (b0, b1) = ((lower[:, columns], upper[:, columns]) for columns in (first, second))
        mirrored = np.where(np.isin(functions.kinds, (POWER, LOGISTIC)), np.clip(-a, a0, a1), a)  # level there too
        p, q = prices[:, first], prices[:, second] * intervals.is_product
        points = [(a0, b0), (a0, b1), (a1, b0), (a1, b1), (a, b), (mirrored, b)]
        parts[:, results] = np.min([weights * functions.values(s, t) - p * s - q * t for s, t in points], axis=0)
        has_pole = (functions.exponents < 0) & (a0 <= 0) & (a1 >= 0)
        parts[:, results] = np.where(weights == 0, 0.0, np.where(has_pole, -np.inf, parts[:, results]))
        terms = np.abs(intervals.cost) + np.abs(duals) @ np.abs(self.rows[: self.stated])
        terms = terms + np.abs(prices[:, self.added]) @ np.abs(self.rows[self.stated :])
        errors = ROUNDING * (terms * np.maximum(-lower, upper)).sum(axis=1)
        lagrangian = parts.sum(axis=1) + prices[:, self.added] @ self.constant + duals @ limits - errors
        natural = _least_products(intervals.cost, lower, upper)
        natural = (natural - ROUNDING * np.abs(natural)).sum(axis=1)
        return np.nan_to_num(np.fmax(lagrangian, natural), nan=-np.inf, posinf=np.inf, neginf=-np.inf)

    def gradients(self, points: Floats, costs: Floats) -> Floats:
        """Of `costs . point` in the variables, at completed points."""
        return self._chained(points, costs)[0][:, self.variables]

    def _chained(self, points: Floats, costs: Floats) -> tuple[Floats, Floats]:
        """The chain rule: the cost of a unit of each column, with all that follows from it; and of each argument."""
        intervals, prices = self.intervals, np.zeros_like(points)
        a, reduced = points[:, intervals.first], costs + prices
        slopes = intervals.functions.slopes(a, points[:, intervals.second])
        for _ in range(intervals.depth):
            prices[:, intervals.second] = reduced[:, intervals.results] * a
            prices[:, intervals.first] = reduced[:, intervals.results] * slopes
            reduced = costs + prices[:, self.added] @ self.terms
        return reduced, prices

    def completed(self, points: Floats) -> Floats:
        """The points, changed in place so that integers are whole and all other columns follow from the variables."""
        intervals = self.intervals
        points[:, intervals.integer] = points[:, intervals.integer].round()
        for _ in range(intervals.depth):
            points[:, self.added] = np.nan_to_num(points) @ self.terms.T + self.constant
            points[(intervals.lower == 0) & (points < 0) & (points > -1e-14)] = 0.0  # the edge of a domain
            arguments = points[:, intervals.first], points[:, intervals.second]
            points[:, intervals.results] = intervals.functions.values(*arguments)
        return points

    def _try(self, lower: Floats, upper: Floats, bounds: Floats, cutoff: float) -> None:
        """Offer the best feasible middle, of a box or of its face on the bounds. Now and then, offer the lowest box."""
        intervals, middles = self.intervals, _middles(lower, upper, self.is_divisor)
        if not len(middles):
            return
        faces = np.where(lower == intervals.lower, lower, np.where(upper == intervals.upper, upper, middles))
        points = self.completed(np.vstack([middles, faces]))
        activity = (finite := np.nan_to_num(points)) @ self.rows[: self.stated].T
        holds = (self.row_lower <= activity) & (activity <= self.row_upper)
        losses = finite @ intervals.cost + ROUNDING * np.abs(finite) @ np.abs(intervals.cost)
        overflows = np.isinf(points[:, intervals.results[intervals.functions.kinds == EXP]]).any(axis=1)
        losses[~holds.all(axis=1) | overflows | np.isnan(points).any(axis=1) | np.isnan(losses)] = np.inf
        if losses.min() < cutoff:
            polish = self.polishes < _POLISHES + self.rounds // 10
            self.polishes += polish
            self.keeper.offer(points[losses.argmin(), : self.lifted.count], polish=polish)
        elif self.stated and self.rounds >= 8 and self.rounds.bit_count() == 1:
            self.keeper.offer(points[bounds.argmin(), : self.lifted.count])

    def _split(self, lower: Floats, upper: Floats, most: int) -> tuple[Floats, Floats]:
        """Halve each box, and again while there are few, in the variable to which its atoms owe most of their width."""
        intervals, widths = self.intervals, np.clip(np.nan_to_num(upper - lower), 1e-100, 1e100)
        sizes, stated = np.minimum(np.maximum(-lower, upper), 1e100) + 1e-100, self.rows[: self.stated]

        def shared(amounts: Floats, rows: Floats) -> Floats:
            return amounts / (widths @ np.abs(rows).T + 1e-300) @ np.abs(rows) * widths

        middle, radius = np.nan_to_num((lower + upper) / 2) @ stated.T, widths @ np.abs(stated).T / 2
        is_open = (middle - radius < self.row_lower) | (middle + radius > self.row_upper)
        own = shared(np.ones((1, 1)), intervals.cost[None]) + shared(1.0 * is_open, stated)
        by_first = widths[:, intervals.first] * sizes[:, intervals.second]
        by_first /= by_first + widths[:, intervals.second] * sizes[:, intervals.first]
        blame, passed = own, np.zeros_like(own)
        for _ in range(intervals.depth):
            passed[:, intervals.second] = blame[:, intervals.results] * (1 - by_first)
            passed[:, intervals.first] = blame[:, intervals.results] * np.where(intervals.is_product, by_first, 1.0)
            blame = own + shared(passed[:, self.added], self.terms)
        # A variable that is all of one row must not be split for ever, and one outside the atoms seldom helps.
        shares = widths / np.minimum(self.widths, 1 + 2 * sizes)
        blame = (blame * np.sqrt(shares) * np.where(self.is_curved, 1.0, 0.01))[:, self.variables]
        for _ in range(4):
            boxes, chosen = np.arange(len(lower)), np.where((lower < upper)[:, self.variables], blame, -1).argmax(1)
            columns, below, above = self.variables[chosen], upper.copy(), lower.copy()
            middles = _middles(lower[boxes, columns], upper[boxes, columns], self.is_divisor[columns])
            below[boxes, columns] = above[boxes, columns] = middles
            above[boxes, columns] += 0.5 * np.isin(columns, intervals.integer) * (above[boxes, columns] % 1 == 0)
            blame[boxes, chosen] /= 2
            lower, upper, blame = np.vstack([lower, above]), np.vstack([below, upper]), np.vstack([blame, blame])
            if 2 * len(lower) > most:
                break
        return lower, upper


def _middles(lower: Floats, upper: Floats, is_divisor: Bools | bool) -> Floats:
    """On a scale of logarithms, where a range spans several decades above 1 or, in a divisor, above its least size."""
    least = np.abs(np.clip(0.0, lower, upper))
    units = np.where(is_divisor & (least > 0), np.clip(least, 1 / _ENDLESS, 1.0), 1.0)
    middles = units * np.sinh((np.arcsinh(lower / units) + np.arcsinh(upper / units)) / 2)
    return np.where(upper - lower > 100 * np.maximum(least, units), middles, (lower + upper) / 2)


def _least_products(weights: Floats, lower: Floats, upper: Floats) -> Floats:
    return np.where(weights == 0, 0.0, weights * np.where(weights > 0, lower, upper))
