"""Cuts, parts and summaries of fuzzy numbers. A crisp value counts as a fuzzy number with no spread."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from fuzzydsl.crisp import atoms, powers
from fuzzydsl.crisp.affine import Affine, Crisp, added, bounds, select, simplified
from fuzzydsl.crisp.forms import columns_behind
from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Bools
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import expectation, sampling, supports
from fuzzydsl.fuzzy.curves import between
from fuzzydsl.fuzzy.intervals import Ends
from fuzzydsl.fuzzy.number import (
    Fuzzy,
    Layer,
    Quantity,
    corners,
    curve_of,
    has_curves,
    has_heights,
    height_of,
    is_symbolic,
    is_type2,
    layers_of,
    unified,
    with_sides,
)
from fuzzydsl.fuzzy.supports import EndlessSupportError as EndlessSupportError

# A layer counts as four points, so a triangle's centre counts twice.
_POINT_WEIGHTS = {1: (1.0,), 2: (0.5, 0.5), 3: (0.25, 0.5, 0.25), 4: (0.25, 0.25, 0.25, 0.25)}
_LEVEL_ROUNDING = 1e-7  # by which a solved level may pass its bound
_ZERO = np.zeros(1)


def low(value: Quantity) -> Crisp:
    return cut_ends(value, _ZERO, (0,))[0]


def high(value: Quantity) -> Crisp:
    return cut_ends(value, _ZERO, (1,))[0]


def points(value: Quantity) -> Layer:
    """The defining points in ascending order, the upper layer's first."""
    if not _may_be_endless(value):
        return tuple(point for each in layers_of(value) for point in each)
    layers = [layer(value, k) for k in range(len(layers_of(value)))]
    return tuple(point for each in layers for point in (low(each), *layers_of(each)[0][1:-1], high(each)))


def core(value: Quantity) -> Fuzzy:
    return Fuzzy(corners(value)[1:3])


def center(value: Quantity) -> Crisp:
    _, core_low, core_high, _ = corners(value)
    return core_low if core_low is core_high else (core_low + core_high) * 0.5


def left(value: Quantity) -> Crisp:
    return added(corners(value)[1], -low(value))


def right(value: Quantity) -> Crisp:
    return added(high(value), -corners(value)[2])


def layer(value: Quantity, which: int) -> Quantity:
    """The upper (0) or the lower (-1) layer, as a type-1 number."""
    if not isinstance(value, Fuzzy) or value.lower is None:
        return value
    curves = [value.curves[which]] if value.curves else []
    return with_sides(Fuzzy(value.layers[which]), curves, [height_of(value, which)])


def straight(value: Quantity) -> Quantity:
    """The same points and heights, with straight sides."""
    if not isinstance(value, Fuzzy) or not value.curves:
        return value
    ends, size = points(value), len(value.upper)
    return with_sides(Fuzzy(ends[:size], ends[size:] or None), (), value.heights)


def require_type1(*values: Quantity) -> None:
    if any(map(is_type2, values)):
        raise ModelError(
            "an it2 number has two layers, so it has no single cut",
            help="choose a layer with `lower(...)` or `upper(...)`, as in `cut(upper(a), h)`",
        )


def require_normal(value: Quantity, reading: str) -> None:
    """Refuse a layer whose height is below 1, for which a reading such as "an expected value" is not defined."""
    if has_heights(value):
        advice = "use `centroid`, which takes the height into account"
        advice += ", or read `upper(...)`" * is_type2(value)
        height = height_of(value, -1)
        atoms.refuse(height < 1, f"a layer of height {{}} has no {reading}", advice, height)


def require_level(level: Crisp) -> None:
    if isinstance(level, np.ndarray):
        _from_0_to_1(level, "an alpha level")


def cut(value: Quantity, level: Crisp) -> Fuzzy:
    require_type1(value)
    return Fuzzy(cut_ends(value, _from_0_to_1(level, "an alpha level")))


def cut_ends(value: Quantity, level: Crisp, sides: tuple[int, ...] = (0, 1)) -> tuple[Crisp, ...]:
    """The low (0) or the high (1) ends of the upper layer's cuts. The level 0 gives the support."""
    ends = _open_ends(value, _within_height(value, level), sides)
    for _, ray in ends:
        refuse_endless(bounds(ray)[1] > 0)
    return tuple(end for end, _ in ends)


def open_end(value: Quantity, level: Crisp, side: int, is_wanted: bool) -> tuple[Crisp, Crisp]:
    """One end of the cuts, and a ray that is above 0 where that end is infinite instead, as may be wanted."""
    level = _within_height(value, level)
    if not (isinstance(level, Affine) and _may_be_endless(value) and _needs_zero(level, is_wanted)):
        return _open_ends(value, level, (side,))[0]
    try:
        support, ray = _support(value, side)
    except EndlessSupportError:
        if level.problem.are_integers(columns_behind(level.problem, [level])).any():
            raise
        return _open_ends(value, level, (side,))[0]
    with _bounded(level):
        moved, is_zero = powers.off_zero(level.problem, level, np.ones(1))
        end = _curved_cut(value, simplified(moved))[side]
    return end + atoms.multiply(is_zero, support - corners(value)[1 + side]), atoms.minimum([is_zero, ray])


def refuse_endless(is_endless: Bools) -> None:
    atoms.refuse(
        is_endless,
        "this reads the support of a number that has no end, since it comes from a `gaussian`",
        "read it at an alpha level above 0, as in `cut(a, 0.01)`. A necessity of 1 reads the support too",
        error=EndlessSupportError,
    )


def expected(value: Quantity, optimism: Crisp | None = None) -> Crisp:
    """The mean of the cuts' midpoints, over both layers. An `optimism` is the weight of their high ends, for 1/2."""
    require_normal(value, "expected value")
    if optimism is None and not has_curves(value):
        return _mean_over_points(layers_of(value))
    layers, half = range(len(layers_of(value))), np.array([0.5])
    intervals = [
        expectation.expected_interval(curve_of(value, k)) if has_curves(value) else cut_ends(layer(value, k), half)
        for k in layers
    ]
    low, high = (reduce(add, ends) for ends in zip(*intervals, strict=True))
    if optimism is None:
        return (low + high) * (0.5 / len(layers))
    return between(low, high, _from_0_to_1(optimism, "an optimism")) * (1 / len(layers))


def hamming(left: Quantity, right: Quantity) -> Crisp:
    """The mean absolute gap at four points a layer."""
    first, second = unified(left, right)
    gaps = [atoms.absolute(a - b) for a, b in zip(points(first), points(second), strict=True)]
    size = len(first.upper)
    return _mean_over_points(tuple(tuple(gaps[start : start + size]) for start in range(0, len(gaps), size)))


def overflows(value: Quantity) -> Bools:
    """Which known entries have a point that is too large to be a number. An endless side is none."""
    layers = layers_of(value)
    checked = [point for each in layers for point in (each[1:-1] if _may_be_endless(value) else each)]
    return reduce(np.logical_or, (~np.isfinite(np.asarray(point)) for point in checked))


def _from_0_to_1(share: Crisp, noun: str) -> Crisp:
    """Data are checked, and variables are kept there by rows."""
    if isinstance(share := simplified(share), np.ndarray):
        wrong = (share < -_LEVEL_ROUNDING) | (share > 1 + _LEVEL_ROUNDING)
        atoms.refuse(wrong, f"{noun} lies between 0 and 1, but this is {{}}", "write 80% as 0.8", share)
        return share
    problem = share.problem
    origin = Origin(f"{problem.site.name}_{noun.split()[-1]}", problem.site.span, rule=f"{noun} lies in [0, 1]")
    for slack in (share, 1 - share):
        if (bounds(slack)[0] < 0).any():
            problem.add_rows(replace(origin, part=f"block {len(problem.rows) + 1}"), slack, ">=")
    return share


@contextmanager
def _bounded(level: Affine) -> Iterator[None]:
    """Rows keep a level in [0, 1]. As bounds, for a while, they give the cuts their signs, which saves disjunctions."""
    problem, alone = level.problem, level.take(np.flatnonzero(level.terms.counts == 1))
    columns, weights = alone.terms.columns, alone.terms.weights
    limits = np.sort((np.array([[0.0], [1.0]]) - alone.constant) / weights, axis=0)
    declared = problem.lower[columns], problem.upper[columns]
    problem.lower[columns], problem.upper[columns] = limits.clip(*declared)
    try:
        yield
    finally:
        problem.lower[columns], problem.upper[columns] = declared


def _needs_zero(level: Affine, is_wanted: bool) -> bool:
    """A bell's side is a logarithm of the level, so 0 is a case of its own. A level near 0 is as good if the model
    gains nothing from an infinite end and no integers make jumps, or if the level is all that it maximises."""
    problem, columns = level.problem, level.terms.columns
    goals = (each.value.terms for each in problem.priorities[:1] if each.maximize)
    is_goal = any(np.array_equal(terms.columns, np.unique(columns)) and (terms.weights > 0).all() for terms in goals)
    has_jumps = problem.are_integers(columns).any() if is_goal else any(each.integer for each in problem.variables)
    if has_jumps or (is_wanted and not is_goal) or problem.has_zero_bases:
        return bool((bounds(level)[0] <= 0).any())
    problem.open_levels.append(level)
    return False


def _open_ends(value: Quantity, level: Crisp, sides: tuple[int, ...]) -> list[tuple[Crisp, Crisp]]:
    points = corners(value)
    if isinstance(level, np.ndarray) and not level.any():
        return [_support(value, side) for side in sides]
    if not has_curves(value):
        return [(between(points[-side], points[1 + side], level), _ZERO) for side in sides]
    if isinstance(level, Affine):
        with _bounded(level):
            ends = _curved_cut(value, level)
        return [(ends[side], _ZERO) for side in sides]
    at_support, at_core = level <= 0, level >= 1
    if at_core.all():
        return [(points[1 + side], _ZERO) for side in sides]
    ends = _curved_cut(value, np.where(at_support, 1, level.clip(0, 1)))
    found = []
    for side in sides:
        end, ray = _support(value, side) if at_support.any() else (_ZERO, _ZERO)
        found.append((select(at_support, end, select(at_core, points[1 + side], ends[side])), ray * at_support))
    return found


def _support(value: Quantity, side: int) -> tuple[Crisp, Crisp]:
    points = corners(value)
    if not _may_be_endless(value):
        return points[-side], _ZERO
    if is_symbolic(value):
        return supports.end_of(curve_of(value), side)
    is_endless = np.isinf(np.asarray(points[-side])) & np.isfinite(np.asarray(center(value)))
    return select(is_endless, points[1 + side], points[-side]), 1.0 * is_endless


def _curved_cut(value: Quantity, level: Crisp) -> Ends:
    return sampling.cuts(curve_of(value), np.arange(max(len(value), len(level))) % len(value), level)


def _within_height(value: Quantity, level: Crisp) -> Crisp:
    """The level on the layer's shape."""
    if not has_heights(value):
        return level
    height = height_of(value)
    above = (bounds(level)[1] > height + _LEVEL_ROUNDING) & (height < 1)
    advice = "bound alpha by the height" if isinstance(level, Affine) else "ask for an alpha level up to the height"
    atoms.refuse(above, "this layer has the height {}, so it has no cut above that alpha level", advice, height)
    return level / height if isinstance(level, Affine) else np.minimum(level / height, 1)


def _may_be_endless(value: Quantity) -> bool:
    return isinstance(value, Fuzzy) and any(curve.is_endless for curve in value.curves)


def _mean_over_points(layers: tuple[tuple[Crisp, ...], ...]) -> Crisp:
    weights = _POINT_WEIGHTS[len(layers[0])]
    weighted = (p * (w / len(layers)) for points in layers for p, w in zip(points, weights, strict=True))
    return reduce(add, weighted)
