"""Fuzzy numbers whose sides are not straight: bells, powers and polygons."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.crisp.sparse import Floats, Ints, owners_of
from fuzzydsl.errors import DataError, ModelError
from fuzzydsl.fuzzy.construction import as_kind, from_spreads, numbers_of, rounding
from fuzzydsl.fuzzy.curves import Curve
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, is_symbolic, of_layers, with_sides

_SOLVED = 1e-7  # by which the optima of separate solves may fail to nest


def gaussian(mean: Quantity, sd: Quantity, slack: float = 0.0) -> Fuzzy:
    """The bell exp(-((x - mean) / sd)^2 / 2). Intervals give the it2 number that lies between all such bells."""
    if any(isinstance(each, Fuzzy) and each.kind != "interval" for each in (mean, sd)):
        raise ModelError("the mean and the deviation are numbers or intervals", help="write `interval(0.4, 0.6)`")
    if isinstance(mean, Fuzzy) or isinstance(sd, Fuzzy):
        return _uncertain_gaussian(mean, sd)
    if isinstance(sd, np.ndarray):
        _require_deviation(sd, slack)
        reach = np.where(sd > 0, np.inf, 0.0)
    else:
        from_spreads(np.zeros(1), sd, sd)
        reach = np.full(len(sd), np.inf)
    points = Fuzzy((mean - reach, mean, mean + reach))
    return with_sides(points, [Curve("gaussian", len(points), (), (mean, mean, sd, np.zeros(1)))], ())


def with_power_sides(center: Crisp, left: Crisp, right: Crisp, power: Floats, slack: float = 0.0) -> Fuzzy:
    """The LR number whose grade is 1 - t^power at t spreads from the centre."""
    wrong = ~((power > 0) & np.isfinite(power))
    atoms.refuse(wrong, "the power of a side is above 0, but this is {}", "1 gives straight sides", power)
    points = from_spreads(center, left, right, slack)
    points = points.expanded(len(power)) if len(power) > len(points) else points
    if (power == 1).all():
        return points
    return with_sides(points, [Curve("power sides", len(points), (), (center, left, right, power))], ())


def from_cuts(offsets: Ints, levels: Floats, cuts: Quantity) -> Fuzzy:
    """For each consecutive group of known intervals, the number that has them as its cuts and is straight between."""
    counts = np.diff(offsets)
    owners, advice = owners_of(counts), "give cuts from the support, at alpha level 0, to the core, at 1"
    atoms.refuse(counts < 2, "a fuzzy number needs at least two cuts", advice)
    order = np.lexsort((levels, owners))
    # A group with fewer cuts than the largest repeats its last.
    places = order[offsets[:-1] + np.minimum(np.arange(counts.max(initial=2))[:, None], counts - 1)]
    steps, (lows, highs) = levels[places], (np.resize(end, len(levels))[places] for end in _ends(cuts))
    atoms.refuse(np.abs(steps[0]) > 1e-12, "the lowest alpha level is {}, but it must be 0", advice, steps[0])
    atoms.refuse(np.abs(steps[-1] - 1) > 1e-12, "the highest alpha level is {}, but it must be 1", advice, steps[-1])
    size = np.maximum(np.abs(lows[0]), np.abs(highs[0]))
    outside = np.maximum(-np.diff(lows, axis=0), np.diff(highs, axis=0)) > rounding(size) + _SOLVED * size
    first = steps[outside.argmax(axis=0) + 1, np.arange(len(counts))]
    message = "the cut at alpha level {} reaches outside the one below it"
    atoms.refuse(outside.any(axis=0), message, "each cut must lie within those at lower alpha levels", first)
    lows = np.minimum(np.maximum.accumulate(lows), highs[0])
    highs = np.maximum(np.minimum.accumulate(highs), lows[-1])
    has_peak = (highs[-1] - lows[-1] <= rounding(size)).all()
    highs[-1] = lows[-1] if has_peak else highs[-1]
    points = Fuzzy((lows[0], lows[-1], highs[0]) if has_peak else (lows[0], lows[-1], highs[-1], highs[0]))
    polygon = Curve("polygon", len(counts), (), (*steps.round(12).clip(0, 1), *lows, *highs))
    number = with_sides(points, [polygon], ())
    return number if number.curved.any() else points


def as_cuts(value: Quantity) -> Quantity:
    try:
        return as_kind(value, "interval")
    except DataError as error:
        error.help = "give an interval or a crisp number for each alpha level, such as `cut(a, h)`"
        raise


def _ends(value: Quantity) -> list[Floats]:
    return numbers_of(as_cuts(value))


def _require_deviation(sd: Floats, slack: float = 0.0) -> None:
    """A solved deviation may be 0."""
    if (wrong := sd < -slack if slack else sd <= 0).any():
        message, row = f"the deviation is {sd[wrong.argmax()]:g}, but it must be above 0", int(wrong.argmax())
        raise DataError(message, help="a number with no spread is written as it is", row=row if len(sd) > 1 else None)


def _uncertain_gaussian(mean: Quantity, sd: Quantity) -> Fuzzy:
    """The upper layer is the widest bell at the nearest mean, and the lower the narrowest at the farthest."""
    if is_symbolic(mean) or is_symbolic(sd):
        raise ModelError("a type-2 gaussian cannot depend on variables", help="give it crisp arguments, or data")
    first, last, narrow, wide = np.broadcast_arrays(*_ends(mean), *_ends(sd))
    _require_deviation(narrow)
    if (first == last).all() and (narrow == wide).all():
        return gaussian(first, wide)
    middle, offset, endless = (first + last) / 2, (last - first) / 2 / narrow, np.full(len(first), np.inf)
    points = of_layers([(-endless, first, last, endless), (-endless, middle, middle, endless)])
    layers = (first, last, wide, np.zeros(1)), (middle, middle, narrow, offset)
    curves = [Curve("gaussian", len(first), (), data) for data in layers]
    return with_sides(points, curves, [np.ones(1), np.exp(-(offset**2) / 2)])
