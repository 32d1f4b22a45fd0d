"""How near estimates are to observations, and which rows lie far off.

Both are first widened to the narrowest kind that holds them, and a mean over points is over that kind's points.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.fuzzy import geometry, parts
from fuzzydsl.fuzzy.construction import known_corners, numbers_of
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, unified

MILD, EXTREME = 1.5, 3.0  # hinge spreads above the upper hinge


@dataclass(frozen=True)
class Measures:
    """A value is None if it is undefined, and then `undefined` has the reason."""

    values: Mapping[str, float | None]
    undefined: Mapping[str, str]

    @staticmethod
    def of(found: Mapping[str, float | str]) -> Measures:
        """The measures, from a number or a reason for each."""
        reasons = {name: each for name, each in found.items() if isinstance(each, str)}
        numbers = {
            name: each if type(each) is int else float(each) for name, each in found.items() if name not in reasons
        }
        return Measures({name: numbers.get(name) for name in found}, reasons)


@dataclass(frozen=True)
class Fences:
    """Each row's `hamming` distance, and the upper fences of Tukey's box plot."""

    distances: Floats
    mild: float
    extreme: float

    @property
    def is_outlier(self) -> Bools:
        return self.distances > self.mild

    @property
    def is_extreme(self) -> Bools:
        return self.distances > self.extreme


def measures_of(estimated: Quantity, observed: Quantity, weights: Floats | None = None) -> Measures:
    """The measures of fit. Only R² takes the weights, as in R."""
    pair, residuals = unified(estimated, observed), residuals_of(estimated, observed)
    found = {name: measure(*pair) for name, measure in _MEASURES.items()}
    return Measures.of({**found, "R2": _r_squared(residuals, observed, weights), "rows": len(residuals)})


def residuals_of(estimated: Quantity, observed: Quantity) -> Floats:
    """Each observation's centre, less that of its estimate."""
    return np.asarray(parts.center(observed)) - np.asarray(parts.center(estimated))


def fences_of(estimated: Quantity, observed: Quantity) -> Fences:
    distances = np.asarray(parts.hamming(estimated, observed))
    ordered, half = np.sort(distances), (len(distances) + 1) // 2
    lower, upper = np.median(ordered[:half]), np.median(ordered[-half:])
    rounding = 1e-9 * np.abs(_points(observed)).max()  # so that an exact fit flags nothing
    return Fences(distances, *(float(upper + factor * (upper - lower) + rounding) for factor in (MILD, EXTREME)))


def _points(number: Quantity) -> Floats:
    return np.array(np.broadcast_arrays(*numbers_of(number)))


def _hamming(f: Fuzzy, y: Fuzzy) -> float:
    return float(np.mean(np.asarray(parts.hamming(f, y))))


def _mean_error(f: Fuzzy, y: Fuzzy) -> float:
    return np.abs(_points(f) - _points(y)).mean()


def _mean_relative_error(f: Fuzzy, y: Fuzzy) -> float | str:
    if not _points(y).all():
        return "an observation has a point at 0"
    return np.abs(_points(f) / _points(y) - 1).mean()


def _mean_similarity(f: Fuzzy, y: Fuzzy) -> float | str:
    for points, whose in ((_points(y), "an observation"), (_points(f), "an estimate")):
        if points.min() <= 0:
            return f"{whose} has a point that is not above 0"
    return (np.minimum(_points(f), _points(y)) / np.maximum(_points(f), _points(y))).mean()


def _not_triangles(y: Fuzzy) -> str | None:
    return None if y.kind in ("real", "triangular") else f"these numbers are {y.kind}, not triangular"


def _goodness_of_fit(f: Fuzzy, y: Fuzzy) -> float | str:
    """The mean over rows of the three points' squared errors. A crisp number has three equal points."""
    return _not_triangles(y) or 3 * np.square(_points(f) - _points(y)).mean()


def _total_error_of_fit(f: Fuzzy, y: Fuzzy) -> float | str:
    """The sum over rows of the area between the two memberships, over the area of the observed one."""
    low, _, _, high = known_corners(y)
    if reason := _not_triangles(y) or ("an observation is crisp" if (low == high).any() else None):
        return reason
    return (geometry.area_between(f, y) / geometry.area_between(y, parts.center(y))).sum()


def _root_mean_square(f: Fuzzy, y: Fuzzy) -> float:
    return np.sqrt(np.square(_points(parts.center(f) - parts.center(y))).mean())


def _mean_percentage_error(f: Fuzzy, y: Fuzzy) -> float | str:
    estimated, observed = _points(parts.center(f)), _points(parts.center(y))
    return 100 * np.abs(estimated / observed - 1).mean() if observed.all() else "an observation has its centre at 0"


def _r_squared(residuals: Floats, observed: Quantity, weights: Floats | None) -> float | str:
    centers = np.asarray(parts.center(observed))
    if weights is not None and (weights.min() < 0 or not weights.any()):
        return "a weight is negative, or all are 0"
    variance = np.average(np.square(centers - np.average(centers, weights=weights)), weights=weights)
    if np.ptp(centers) <= 1e-14 * np.abs(centers).max() or not variance:
        return "the observations all have the same centre"
    return 1 - np.average(np.square(residuals), weights=weights) / variance


def _coverage(f: Fuzzy, y: Fuzzy) -> float:
    """A row that a constraint holds at the very edge of its estimate is covered, whatever the solver's rounding."""
    (outer_low, _, _, outer_high), (low, _, _, high) = known_corners(f), known_corners(y)
    deviations = np.abs(high - np.median(low))
    rounding = 1e-7 * (np.median(deviations) or deviations.mean()) + 1e-11 * np.maximum(np.abs(low), np.abs(high))
    return ((outer_low <= low + rounding) & (high <= outer_high + rounding)).mean()


_MEASURES: Mapping[str, Callable[[Fuzzy, Fuzzy], float | str]] = {
    "hamming": _hamming,
    "ME": _mean_error,
    "MRE": _mean_relative_error,
    "MS": _mean_similarity,
    "GOF": _goodness_of_fit,
    "TEF": _total_error_of_fit,
    "RMSE": _root_mean_square,
    "MAPE": _mean_percentage_error,
    "coverage": _coverage,
}
NAMES = (*_MEASURES, "R2", "rows")
