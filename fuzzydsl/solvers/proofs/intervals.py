"""Interval arithmetic on a lifted program, for many boxes at once. Each array has a row for each box.

Every result is rounded outwards, and where one is undefined, as `inf - inf` is, nothing is concluded.
"""

from __future__ import annotations

from functools import cache
from itertools import product

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.proofs.propagation import HUGE, Propagation
from fuzzydsl.solvers.reductions.lifting import ENTROPY, EXP, LOG, LOGISTIC, POWER, PRODUCT, Functions, Lifted

ROUNDING = 1e-15


class Intervals:
    """The columns are the lifted ones, and then one for each square of the objective, which is an atom here."""

    def __init__(self, lifted: Lifted, integer: Bools, rounding: float = ROUNDING) -> None:
        linear, squared, self._rounding = lifted.linear, lifted.squared, rounding
        ones = np.ones(len(squared))
        self.integer, self.depth = np.flatnonzero(integer), lifted.depth + 1
        self.cost = np.append(linear.cost, ones)
        self.lower, self.upper = np.append(linear.lower, 0 * ones), np.append(linear.upper, np.inf * ones)
        self.functions = Functions(
            np.append(lifted.functions.kinds, np.full(len(ones), POWER)),
            np.append(lifted.functions.exponents, 2 * ones),
        )
        self.first, self.second = np.append(lifted.first, squared), np.append(lifted.second, squared)
        self.results = np.append(lifted.results, len(linear.cost) + np.arange(len(ones)))
        self.is_product = self.functions.kinds == PRODUCT
        # A pole's argument and a factor may be the same sum. Only through the variables, rounding would blur a 0.
        factors = np.append(lifted.first[lifted.products], lifted.second[lifted.products]).tolist()
        pairs = product(lifted.poles.tolist() if lifted.is_small else [], factors)
        sums = cache(lambda column: lifted.definition(column).tobytes())
        twins = {pole: other for pole, other in pairs if sums(pole) == sums(other)}
        self._twins = np.array([list(twins), list(twins.values())], dtype=int)
        self._rows = Propagation(linear, self.cost, rounding)

    def tightened(self, lower: Floats, upper: Floats, cutoff: float, passes: int) -> tuple[Floats, Floats]:
        """The boxes without some points that break a row or are worse than the cutoff. An empty one is left out."""
        for _ in range(passes):
            lower, upper = self._rows.tightened(lower, upper, cutoff)
            lower[:, self.integer] = np.ceil(lower[:, self.integer] - 1e-9)
            upper[:, self.integer] = np.floor(upper[:, self.integer] + 1e-9)
            self._by_atoms(lower, upper)
            kept = ~(lower > upper).any(axis=1)
            lower, upper = lower[kept], upper[kept]
        return lower, upper

    def least(self, lower: Floats, upper: Floats) -> float:
        """The objective's lower bound in one box."""
        used = np.flatnonzero(self.cost)
        return float(np.where(self.cost > 0, lower, upper)[used] @ self.cost[used])

    def _by_atoms(self, lower: Floats, upper: Floats) -> None:
        """Pass the bounds of the arguments on to the results, and then back."""

        def narrow(columns: Floats, low: Floats, high: Floats, share: float = self._rounding) -> None:
            low, high = np.minimum(low, HUGE), np.maximum(high, -HUGE)
            lower[:, columns] = np.fmax(lower[:, columns], low - share * np.abs(low))
            upper[:, columns] = np.fmin(upper[:, columns], high + share * np.abs(high))

        functions, kinds = self.functions, self.functions.kinds
        (a0, a1), (b0, b1) = _ends(lower, upper, self.first), _ends(lower, upper, self.second)
        narrow(self.results, *images(functions, a0, a1, b0, b1))

        t0, t1 = _ends(lower, upper, self.results)
        if len(own := np.flatnonzero(self.is_product)):
            for columns, c0, c1 in ((self.first, b0[:, own], b1[:, own]), (self.second, a0[:, own], a1[:, own])):
                ratios = np.array([t[:, own] / c for t, c in product((t0, t1), (c0, c1))])
                ratios[:, (c0 < 0) & (c1 > 0)] = np.nan
                narrow(columns[own], ratios.min(axis=0), ratios.max(axis=0))
        if self._twins.size:
            narrow(self._twins[0], *_ends(lower, upper, self._twins[1]), 0.0)
        if len(own := np.flatnonzero(kinds == EXP)):  # whose upper end may have underflowed
            narrow(self.first[own], np.log(t0[:, own]), np.log(t1[:, own] + 1 / HUGE))
        if len(own := np.flatnonzero(kinds == LOGISTIC)):
            shares = t0[:, own] * (1 - self._rounding), t1[:, own] * (1 + self._rounding) + 1 / HUGE
            low, high = (np.log(t / np.maximum(1 - t, 0.0)) for t in shares)
            narrow(self.first[own], low, high)
        if len(own := np.flatnonzero(kinds == LOG)):
            narrow(self.first[own], np.exp(t0[:, own]), np.exp(t1[:, own]) + 1 / HUGE)
        if len(own := np.flatnonzero(kinds == ENTROPY)):
            narrow(self.first[own], 0 * t0[:, own], np.maximum(t1[:, own], np.e))
        if len(own := np.flatnonzero(kinds == POWER)):
            p, a0, a1, t0, t1 = functions.exponents[own], a0[:, own], a1[:, own], t0[:, own], t1[:, own]
            right = _roots(t0, t1, p, a0, a1, self._rounding)
            left = _roots(np.where(p % 2 == 1, -t1, t0), np.where(p % 2 == 1, -t0, t1), p, -a1, -a0, self._rounding)
            narrow(self.first[own], np.minimum(right[0], -left[1]), np.maximum(right[1], -left[0]), 0.0)


def images(functions: Functions, a0: Floats, a1: Floats, b0: Floats, b1: Floats) -> tuple[Floats, Floats]:
    """The least and greatest value of each function, between the ends of its arguments. They are not yet rounded."""
    kinds = functions.kinds
    corners = [functions.values(a0, b0), functions.values(a1, b1)]
    corners += [np.where(kinds == PRODUCT, corner, np.nan) for corner in (a0 * b1, a1 * b0)]
    for zeros in (np.zeros(len(kinds)), -np.zeros(len(kinds))):
        corners += [np.where((kinds == POWER) & (a0 < 0) & (a1 > 0), functions.values(zeros, zeros), np.nan)]
    corners += [np.where((kinds == ENTROPY) & (a0 < 1 / np.e) & (a1 > 1 / np.e), -1 / np.e, np.nan)]
    return np.fmin.reduce(corners), np.fmax.reduce(corners)


def leaves_room(lifted: Lifted) -> bool:
    """False if a few passes show that there is no point, even with rows that are met only to their tolerance."""
    intervals = Intervals(lifted, lifted.matrix.integer, 1e-9)
    return bool(len(intervals.tightened(intervals.lower[None], intervals.upper[None], np.inf, intervals.depth + 1)[0]))


def implied_ends(lifted: Lifted, integer: Bools) -> tuple[Floats, Floats]:
    """Bounds on the program's columns that follow from its rows and atoms. Its own, if those leave no point."""
    intervals = Intervals(lifted, integer)
    lower, upper = intervals.tightened(intervals.lower[None], intervals.upper[None], np.inf, 4)
    return (
        (lower[0, : lifted.count], upper[0, : lifted.count])
        if len(lower)
        else (lifted.matrix.lower, lifted.matrix.upper)
    )


def _ends(lower: Floats, upper: Floats, columns: Floats) -> tuple[Floats, Floats]:
    """An end at 0 has the sign of the interval's inside, so that dividing by it gives the right infinity."""
    return lower[:, columns] + 0.0, -(0.0 - upper[:, columns])


def _roots(t0: Floats, t1: Floats, exponents: Floats, a0: Floats, a1: Floats, rounding: float) -> tuple[Floats, Floats]:
    """The ends of the `a >= 0` in an interval whose powers lie in another. If there are none, they are infinite."""
    ends = np.abs(np.maximum(t0, 0.0)) ** (1 / exponents), (np.abs(t1) + 1 / HUGE) ** (1 / exponents)
    low, high = np.minimum(*ends), np.maximum(*ends)
    shares = [rounding * (1 + np.fmin(np.abs(np.log(end)), 800)) for end in (low, high)]  # the exponent is rounded too
    low, high = np.maximum(a0, low * (1 - shares[0])), np.minimum(a1, high * (1 + shares[1]))
    is_empty = (t1 < 0) | (low > high)
    return np.where(is_empty, np.inf, low), np.where(is_empty, -np.inf, high)
