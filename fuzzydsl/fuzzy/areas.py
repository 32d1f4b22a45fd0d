"""Grades, centroids and overlaps of trapezoids. Memberships are piecewise linear, so every integral is exact."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.decimals import minus
from fuzzydsl.crisp.sparse import Floats

# The four points of one trapezoid per entry in ascending order, and then its height if that is not 1.
# An array of length 1 serves every entry.
Corners = tuple[Floats, ...]

_BATCH_SIZE = 2048  # entries whose pieces fit in the processor's cache
_MOST_NEWTON_STEPS = 100


def grade(corners: Corners, x: Floats) -> Floats:
    """The membership of x at the height 1, which is 1 on a vertical side."""
    a, b, c, d = corners[:4]
    return np.minimum(_ramp(minus(x, a), minus(b, a), x >= b), _ramp(minus(d, x), minus(d, c), x <= c))


def centroid(corners: Corners) -> Floats:
    """The centre of gravity of the area under the membership function. A crisp number is its own centroid."""
    low, width = corners[0], corners[3] - corners[0]
    # On a support scaled to [0, 1], nothing cancels however far the number is from zero.
    b, c = (_ratio(corner - low, width) for corner in corners[1:3])
    return low + width * (1 + c + (c - b) * (c + b)) / (3 * (1 + c - b))


def type2_centroid(lower: Corners, upper: Corners) -> tuple[Floats, Floats]:
    """The least and the greatest centroid of any membership function that lies between the two layers."""
    left, right = _in_batches(_centroid_range, lower, upper)
    return left, right


def jaccard(a: tuple[Corners, Corners], b: tuple[Corners, Corners]) -> Floats:
    """The area under min(a, b) over the area under max(a, b), each summed over the lower and the upper layer.

    Two crisp numbers have no area: their similarity is 1 if they are equal, and otherwise 0.
    """
    return _in_batches(_similarity, *a, *b)


def area_between(a: Corners, b: Corners) -> Floats:
    """The integral of |mu_a - mu_b|."""
    return _in_batches(lambda first, second: _Pieces.of(first, second).gaps().sum(axis=0), a, b)


def _in_batches(measure: Callable[..., Floats], *layers: Corners) -> Floats:
    """Apply a measure to a few entries at a time. It gets each layer as an array (corner or height, entry)."""
    corners = np.broadcast_arrays(*(corner for layer in layers for corner in (*layer, np.ones(1))[:5]))
    results = []
    for first in range(0, max(1, len(corners[0])), _BATCH_SIZE):
        batch = np.array([corner[first : first + _BATCH_SIZE] for corner in corners], dtype=float)
        results.append(measure(*np.split(batch, len(layers))))
    return np.concatenate(results, axis=-1)


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or 0 where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


def _ramp(climbed: Floats, length: Floats, on_top: Floats) -> Floats:
    return np.where(on_top, 1.0, _ratio(np.clip(climbed, 0, length), length))


@dataclass(frozen=True)
class _Pieces:
    """Two memberships on the stretches between their corners, where both are straight.

    `knots` is indexed (knot, entry). `first` and `second` are indexed (end, piece, entry), and hold the limits from
    inside each piece, so a vertical side belongs to none.
    """

    knots: Floats
    first: Floats
    second: Floats

    @staticmethod
    def of(first: Floats, second: Floats) -> _Pieces:
        knots = np.sort(np.concatenate([first[:4], second[:4]]), axis=0)
        ends = np.stack([knots[:-1], knots[1:]])

        def limits(a: Floats, b: Floats, c: Floats, d: Floats, height: Floats) -> Floats:
            rising, falling = _ramp(ends - a, b - a, knots[:-1] >= b), _ramp(d - ends, d - c, knots[1:] <= c)
            return height * np.minimum(rising, falling)

        return _Pieces(knots, limits(*first), limits(*second))

    @property
    def widths(self) -> Floats:
        return np.diff(self.knots, axis=0)

    def crossings(self) -> Floats:
        """The share of each piece that lies before the memberships cross; 0 if they do not."""
        start, end = self.first - self.second
        return _ratio(np.abs(start), np.abs(start - end)) * (start * end < 0)

    def gaps(self) -> Floats:
        """The area between the memberships on each piece."""
        start, end = np.abs(self.first - self.second)
        share = self.crossings()
        return self.widths * np.where(share > 0, start * share + end * (1 - share), start + end) / 2

    def totals(self) -> Floats:
        """The sum of the areas under the two memberships on each piece."""
        return self.widths * (self.first + self.second).sum(axis=0) / 2

    def envelopes(self) -> _Pieces:
        """The smaller and the larger membership, with every piece cut in two where they cross."""
        share = self.crossings()

        def halves(start: Floats, end: Floats) -> Floats:
            middle = start + share * (end - start)
            return np.stack([[start, middle], [middle, end]], axis=2).reshape(2, 2 * len(start), start.shape[1])

        first, second = halves(*self.first), halves(*self.second)
        knots = np.concatenate([halves(self.knots[:-1], self.knots[1:])[0], self.knots[-1:]])
        return _Pieces(knots, np.minimum(first, second), np.maximum(first, second))

    def mirrored(self) -> _Pieces:
        return _Pieces(-self.knots[::-1], self.first[::-1, ::-1], self.second[::-1, ::-1])


def _similarity(a_lower: Floats, a_upper: Floats, b_lower: Floats, b_upper: Floats) -> Floats:
    """Twice min(f, g) is f + g - |f - g|. Subtracting piece by piece gives exactly 0 for numbers that do not meet."""
    layers = _Pieces.of(a_lower, b_lower), _Pieces.of(a_upper, b_upper)
    totals = np.concatenate([layer.totals() for layer in layers])
    gaps = np.concatenate([layer.gaps() for layer in layers])
    shared, covered = (totals - gaps).sum(axis=0), (totals + gaps).sum(axis=0)
    return np.where(covered > 0, _ratio(shared, covered), a_upper[0] == b_upper[0])


def _centroid_range(lower: Floats, upper: Floats) -> Floats:
    low, width = upper[0], upper[3] - upper[0]
    footprint = _Pieces.of(
        *(np.vstack([_ratio(each[:4] - low, width), each[4]]) for each in (lower, upper))
    ).envelopes()
    ends = low + width * np.array([_least_centroid(footprint), -_least_centroid(footprint.mirrored())])
    # With no area under the lower layer, all the weight can sit at either end of the support.
    return np.where(lower[3] > lower[0], np.sort(ends, axis=0), upper[[0, 3]])


def _least_centroid(footprint: _Pieces) -> Floats:
    """The point s that balances the larger membership on its left against the smaller on its right.

    The moment about s is concave and falls as s grows. Its signs at the knots find the piece, on which it is a cubic.
    """
    knots, widths, smaller, larger = footprint.knots, footprint.widths, footprint.first, footprint.second
    left_area, left_moment = _accumulated(widths, larger)
    right_area, right_moment = (sums[::-1] for sums in _accumulated(widths[::-1], smaller[::-1, ::-1]))
    moments = right_moment - left_moment
    piece = (moments[1:-1] > 0).sum(axis=0), np.arange(knots.shape[1])

    moment, area, width = moments[piece], left_area[piece] + right_area[piece], widths[piece]
    excess, final_excess = (larger[end][piece] - smaller[end][piece] for end in (0, 1))
    slope = _ratio(final_excess - excess, width)
    # From the right end of the piece, Newton's steps approach the root without passing it.
    t = np.where(moment > 0, width, 0)
    for _ in range(_MOST_NEWTON_STEPS):
        step = _ratio(moment - t * (area + t * (excess / 2 + t * slope / 6)), area + t * (excess + t * slope / 2))
        t += step
        if not (np.abs(step) > 1e-14).any():
            break
    return knots[piece] + t


def _accumulated(widths: Floats, grades: Floats) -> tuple[Floats, Floats]:
    """At each knot, the area of the pieces before it and their moment about it."""
    start, end = grades
    area, moment = np.zeros((2, len(widths) + 1, widths.shape[1]))
    for piece, width in enumerate(widths):
        area[piece + 1] = area[piece] + width * (start[piece] + end[piece]) / 2
        moment[piece + 1] = moment[piece] + width * (area[piece] + width * (2 * start[piece] + end[piece]) / 6)
    return area, moment
