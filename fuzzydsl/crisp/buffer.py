"""Large crisp values built a batch of entries at a time, so that the parts and the whole are never both held."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import LARGE, SparseRows


class CrispBuffer:
    """Room for `count` entries, all numbers or all affine. Terms with a weight of 0 are left out."""

    def __init__(self, count: int) -> None:
        self._problem: Problem | None = None
        self._filled = 0
        # Memory that is never written to costs nothing, so the room for terms may be generous.
        self._constant, self._starts = np.zeros(count), np.zeros(count + 1, dtype=np.int64)
        self._columns, self._weights = np.empty(0, np.int32), np.empty(0)

    def append(self, part: Crisp) -> None:
        first, last = self._filled, self._filled + len(part)
        self._filled = last
        if not isinstance(part, Affine):
            self._constant[first:last] = part
            return
        if part.constant.any():
            self._constant[first:last] = part.constant
        used = int(self._starts[first])
        if used + (size := len(part.terms.columns)) > len(self._columns):
            self._reserve(used, 2 * (used + size) * len(self._constant) // last)
        self._problem, terms = part.problem, part.terms.keeping(part.terms.weights != 0)
        self._starts[first + 1 : last + 1] = used + terms.starts[1:]
        own = slice(used, self._starts[last])
        self._columns[own], self._weights[own] = terms.columns, terms.weights

    def _reserve(self, used: int, room: int) -> None:
        columns, weights = np.empty(room, np.int32), np.empty(room)
        columns[:used], weights[:used] = self._columns[:used], self._weights[:used]
        self._columns, self._weights = columns, weights

    def joined(self, like: Crisp | None = None) -> Crisp:
        """The whole value. If its terms are in the same columns as those of `like`, the two share them."""
        if self._problem is None:
            return self._constant
        columns, weights = self._columns[: self._starts[-1]], self._weights[: self._starts[-1]]
        terms = SparseRows(self._starts, columns, weights)
        if (terms.counts == self._starts[1]).all():
            terms = SparseRows.uniform(len(terms), int(self._starts[1]), columns, weights)
        if isinstance(like, Affine) and like.terms.same_pattern(terms):
            terms = like.terms.with_entries(like.terms.columns, weights)
        return Affine(self._problem, terms, self._constant)


def difference(left: Crisp, right: Crisp) -> Crisp:
    """`left - right`, for values in which many terms cancel, as the centres do between the ends of a fuzzy number."""
    if not (isinstance(left, Affine) and isinstance(right, Affine) and len(left) == len(right)):
        return left - right
    if len(left.terms.columns) < LARGE:
        return left - right
    buffer = CrispBuffer(len(left))
    for rows in left.terms.batches():
        ends = [Affine(end.problem, end.terms.sliced(rows), end.constant[rows]) for end in (left, right)]
        buffer.append(ends[0] - ends[1])
    return buffer.joined()
