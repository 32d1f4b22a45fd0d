"""Fuzzy c-means and k-means, as the best of several starts that run side by side.

Both alternate two steps that lower J = sum_n sum_k u[n,k]^m |z[n] - v[k]|^2: grade every row z[n] against the
centres, then move each centre v[k] to the mean of the rows under the weights u[n,k]^m.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.atoms import refuse
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.errors import ModelError, counted

STARTS = 50
_SETTLED = 1e-10  # a start is finished when no grade moves by this much
_MOST_ROUNDS = 5000
_BATCH_SIZE = 200_000  # coordinate differences held at once


def fcm(rows: Floats, clusters: int, m: float, starts: int = STARTS) -> Floats:
    """The centres of fuzzy c-means with fuzzifier m, in lexicographic order."""
    _check_fuzzifier(np.array([m]))
    return _best_centers(rows, clusters, starts, lambda squares: _fuzzy_grades(squares, m), m)


def kmeans(rows: Floats, clusters: int, starts: int = STARTS) -> Floats:
    """The centres of k-means, in lexicographic order."""
    return _best_centers(rows, clusters, starts, _nearest_grades, 1)


def fcm_grades(rows: Floats, centers: Floats, m: float | Floats) -> Floats:
    """u[n,k] = 1 / sum_l (|z[n] - v[k]| / |z[n] - v[l]|)^(2/(m-1)). Each row may have its own centres and m."""
    fuzzifiers = np.atleast_1d(m)
    _check_fuzzifier(fuzzifiers)
    gaps = np.asarray(rows[:, None, :] - centers, dtype=float)
    _check_finite(gaps)
    gaps /= _unit(np.abs(gaps).max(axis=(1, 2), keepdims=True, initial=0))
    squares = np.square(gaps).sum(axis=2, keepdims=True)
    return _fuzzy_grades(squares, fuzzifiers[:, None, None])[:, :, 0]


def _fuzzy_grades(squares: Floats, m: float | Floats) -> Floats:
    """Grades from squared distances, with clusters on axis 1. A row shares grade 1 among the centres that it is on."""
    # Ratios to the nearest centre are at most 1, so no power of them overflows.
    closeness = np.divide(squares.min(axis=1, keepdims=True), squares, out=np.ones_like(squares), where=squares > 0)
    closeness = closeness ** (1 / (m - 1))
    return closeness / closeness.sum(axis=1, keepdims=True)


def _nearest_grades(squares: Floats) -> Floats:
    """Grade 1 for the nearest centre, the first on a tie."""
    return (squares.argmin(axis=1, keepdims=True) == np.arange(squares.shape[1])[:, None]).astype(float)


@dataclass(frozen=True)
class _Descent:
    """The alternation on distinct rows. Centres are indexed (start, cluster, coordinate)."""

    columns: Floats  # (coordinate, row)
    repeats: Ints
    grades: Callable[[Floats], Floats]
    m: float

    def squares(self, centers: Floats) -> Floats:
        gaps = centers[..., None] - self.columns
        return np.einsum("scdn,scdn->scn", gaps, gaps)

    def moved(self, centers: Floats, grades: Floats) -> Floats:
        """The weighted means. A cluster with no weight keeps its centre."""
        weights = grades**self.m * self.repeats
        totals = weights.sum(axis=2, keepdims=True)
        return np.divide(np.einsum("scn,dn->scd", weights, self.columns), totals, out=centers.copy(), where=totals > 0)

    def settled(self, centers: Floats) -> Floats:
        final, running = centers.copy(), np.arange(len(centers))
        grades = self.grades(self.squares(centers))
        for _ in range(_MOST_ROUNDS):
            final[running] = centers = self.moved(centers, grades)
            before, grades = grades, self.grades(self.squares(centers))
            moving = np.abs(grades - before).max(axis=(1, 2)) >= _SETTLED
            if not moving.any():
                break
            if not moving.all():
                running, centers, grades = running[moving], centers[moving], grades[moving]
        return final

    def objectives(self, centers: Floats) -> Floats:
        squares = self.squares(centers)
        return (self.grades(squares) ** self.m * squares * self.repeats).sum(axis=(1, 2))


def _best_centers(rows: Floats, clusters: int, starts: int, grades: Callable[[Floats], Floats], m: float) -> Floats:
    _check_finite(rows)
    # Sorted distinct rows make the result independent of the order of the data.
    distinct, repeats = np.unique(rows + 0.0, axis=0, return_counts=True)
    _check_clusters(clusters, len(distinct))
    origin = distinct[len(distinct) // 2]
    unit = _unit(np.abs(distinct - origin).max(initial=0))
    points = (distinct - origin) / unit
    descent = _Descent(np.ascontiguousarray(points.T), repeats, grades, m)

    initial = points[_starting_rows(points, clusters, starts)]
    step = max(1, _BATCH_SIZE // max(1, clusters * points.size))
    batches = [descent.settled(initial[first : first + step]) for first in range(0, len(initial), step)]
    best = np.concatenate(batches)[np.concatenate([descent.objectives(batch) for batch in batches]).argmin()]
    # Coordinates that differ only by the error of convergence must not decide the order.
    order = sorted(range(clusters), key=lambda cluster: best[cluster].round(8).tolist())
    return best[order] * unit + origin


def _starting_rows(points: Floats, clusters: int, starts: int) -> Ints:
    """Different choices of `clusters` rows, the same in every run.

    Random rows seldom meet each of many groups, so one more choice takes the farthest row each time.
    """
    random, spread, gaps = np.random.default_rng(0), [0], np.full(len(points), np.inf)
    while len(spread) < clusters:
        gaps = np.minimum(gaps, np.square(points - points[spread[-1]]).sum(axis=1))
        spread.append(int(gaps.argmax()))
    choices = [random.choice(len(points), clusters, replace=False) for _ in range(starts)]
    return np.unique(np.sort([spread, *choices]), axis=0)


def _unit(size: Floats) -> Floats:
    """A power of two near the size. Dividing by it is exact, and keeps squares from overflowing."""
    return np.ldexp(1.0, np.frexp(size)[1] - 1)


def _check_fuzzifier(m: Floats) -> None:
    refuse(~(np.isfinite(m) & (m > 1)), "the fuzzifier m must be above 1, and it is {}", "2 is the usual choice", m)


def _check_finite(values: Floats) -> None:
    wrong = np.asarray(~np.isfinite(values).all(axis=tuple(range(1, values.ndim))))
    refuse(wrong, "clustering needs finite numbers", "leave out the rows with a missing or infinite value")


def _check_clusters(clusters: int, distinct: int) -> None:
    if clusters < 1:
        raise ModelError("there are no clusters to find", help="give a set with at least one member, such as `1..2`")
    if distinct < clusters:
        raise ModelError(
            f"cannot find {counted(clusters, 'cluster')} in {counted(distinct, 'distinct row')}",
            help="ask for fewer clusters, or give more rows that differ",
        )
