"""The grade of a known value in a known fuzzy number: the highest level whose cut holds it."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.fuzzy import areas, sampling
from fuzzydsl.fuzzy.construction import known_corners, rounding_at
from fuzzydsl.fuzzy.number import Quantity, curve_of, has_curves, height_of, is_type2
from fuzzydsl.fuzzy.roots import highest_level

_DRAWN_LEVELS = np.union1d(np.linspace(0, 1, 101) ** 2, np.linspace(0, 1, 101))
_FAINTEST = 1e-3  # where the picture of an endless side stops


def grades(number: Quantity, x: Floats) -> tuple[Floats, Floats]:
    """The smaller and the larger of the layers' grades. Where the cores are not nested, the lower gives the larger."""
    upper = _grade(number, 0, x)
    lower = _grade(number, -1, x) if is_type2(number) else upper
    return np.minimum(lower, upper), np.maximum(lower, upper)


def outline(number: Quantity, layer: int = 0) -> tuple[Floats, Floats]:
    """Positions and grades along one layer of the first entry, up its left side and down its right, for a picture."""
    low, core_low, core_high, high = (float(point[0]) for point in known_corners(number, layer))
    if not has_curves(number):
        return np.array([low, core_low, core_high, high]), np.array([0, 1, 1, 0]) * height_of(number, layer)[0]
    curve, first = curve_of(number, layer), np.zeros(1, dtype=np.intp)
    levels = np.union1d(_DRAWN_LEVELS, sampling.stretches(curve))
    levels = levels if np.isfinite(high - low) else levels[levels >= _FAINTEST]
    lows, highs = sampling.sampled(curve, first, first, levels[:, None])[..., 0]
    return np.concatenate([lows, highs[::-1]]), np.concatenate([levels, levels[::-1]]) * height_of(number, layer)[0]


def drawn_corners(number: Quantity, layer: int = 0) -> list[Floats]:
    """The ends of a layer's support and core, for a picture. An endless side stops where it is faint."""
    corners = list(known_corners(number, layer))
    if has_curves(number) and (curve := curve_of(number, layer)).is_endless:
        low, high = sampling.cuts(curve, np.arange(curve.count), np.array([_FAINTEST]))
        for end, faint in ((0, low), (3, high)):
            corners[end] = np.where(np.isinf(corners[end]), np.asarray(faint), corners[end])
    return corners


def _grade(number: Quantity, layer: int, x: Floats) -> Floats:
    low, core_low, core_high, high = corners = known_corners(number, layer)
    # A solved value may miss a vertical side by rounding, which must not turn a grade of 1 into 0.
    for end, core_end in ((low, core_low), (high, core_high)):
        x = np.where((end == core_end) & (np.abs(x - end) <= rounding_at(core_end, high - low)), end, x)
    if not has_curves(number):
        return areas.grade(corners, x) * height_of(number, layer)
    curve = curve_of(number, layer)
    beyond = np.maximum(np.maximum(core_low - x, x - core_high), 0)
    if (shape := sampling.shape_of(curve)) and shape[0] == "gaussian":  # rule bases read very many of these
        sd, offset = shape[1][2:]
        with np.errstate(all="ignore"):
            z = np.where(beyond > 0, beyond / sd, 0)
            return np.exp(-z * (z / 2 + offset)) * height_of(number, layer)
    found, inside = (beyond == 0).astype(float), np.minimum(x - low, high - x)
    rounding = np.resize(np.where(curve.may_be_flat, rounding_at(x, high - low), 0.0), len(found))
    rows = np.flatnonzero((beyond > 0) & (inside >= -rounding))

    def depth(entries: Ints, columns: Ints, levels: Floats) -> Floats:
        lows, highs = sampling.sampled(curve, rows[entries] % curve.count, columns, levels)
        return np.minimum(x[rows[entries]] - lows, highs - x[rows[entries]])

    found[rows] = highest_level(depth, inside[rows], -beyond[rows], rounding[rows])
    return found * height_of(number, layer)
