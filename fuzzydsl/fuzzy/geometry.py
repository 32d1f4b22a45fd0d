"""Centroids and overlaps: what is read from the area under a membership function.

Straight sides have closed forms, in `areas`. With curved ones an area is the integral of its cuts' lengths over the
level, and the region under two membership functions has the intersections of their cuts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp, problem_of
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import areas, parts, quadrature, sampling
from fuzzydsl.fuzzy.construction import known_corners
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, curve_of, has_curves, height_of, is_symbolic, is_type2

_TAIL_LEVELS = 10.0 ** -np.arange(1, 200)
_MOST_NEWTON_STEPS = 800  # down the tail of a bell each gains a factor of e, and floats span 745 of those
_CONVERGED = 1e-10  # a step's share of the number's width


def centroid(number: Quantity) -> Quantity:
    """The centre of gravity. For an it2 number, the interval of those of all memberships between its layers."""
    if not isinstance(number, Fuzzy):
        return number
    if not is_type2(number) and not number.curves and len(number.upper) < 4:
        return sum(number.upper[1:], number.upper[0]) / len(number.upper)
    if is_symbolic(number):
        return _symbolic_centroid(number)
    if is_type2(number):
        ends = _centroid_range(number) if number.curves else areas.type2_centroid(*_trapezoids(number))
        return Fuzzy(ends)
    return _centroid(number) if number.curves else areas.centroid(known_corners(number))


def jaccard(a: Quantity, b: Quantity) -> Floats:
    """The area under both known numbers over the area under either, each summed over the layers."""
    if not has_curves(a) and not has_curves(b):
        return areas.jaccard(_trapezoids(a), _trapezoids(b))
    shared, covered = np.sum([_overlap(a, b, layer) for layer in (0, -1)[: 1 + (is_type2(a) or is_type2(b))]], axis=0)
    alike = np.asarray(parts.center(a)) == np.asarray(parts.center(b))
    return np.where(covered > 0, shared / np.where(covered > 0, covered, 1), alike)


def area_between(a: Quantity, b: Quantity) -> Floats:
    """The integral of |mu_a - mu_b|, for known numbers of type 1."""
    if not has_curves(a) and not has_curves(b):
        return areas.area_between(_trapezoids(a)[1], _trapezoids(b)[1])
    shared, covered = _overlap(a, b, 0)
    return covered - shared


def _trapezoids(number: Quantity) -> tuple[areas.Corners, areas.Corners]:
    return (*known_corners(number, -1), height_of(number, -1)), (*known_corners(number), height_of(number))


def _symbolic_centroid(number: Fuzzy) -> Quantity:
    if is_type2(number):
        advice = "rank it by `expected`, or take the centroid of one layer"
        raise ModelError("the centroid of an it2 number that depends on variables has no formula", help=advice)
    if number.curves:
        advice = "rank it by `expected`, or approximate it by `straight(...)`"
        raise ModelError("the centroid of a curved number that depends on variables has no formula", help=advice)
    t1, t2, t3, t4 = number.upper
    left, right = t2 - t1, t4 - t3
    return (t1 + t2 + t3 + t4) * 0.25 + atoms.multiply(right - left, _share(left + right, t3 + t4 - t1 - t2)) * (1 / 12)


def _share(part: Crisp, whole: Crisp) -> Crisp:
    """`part / whole`, which lies in [0, 1]. Where both are 0, as in a plan that uses nothing, any will do."""
    problem, count = problem_of(part, whole), max(len(part), len(whole))
    assert problem is not None
    top, bottom = (Affine.of(problem, each).expanded(count).merged() for each in (part, whole))
    sizes = [each.terms.row_sums(np.abs(each.terms.weights)) + np.abs(each.constant) for each in (top, bottom)]
    ratios = sizes[0] / np.where(sizes[1] > 0, sizes[1], 1.0)
    rest = (top - bottom * ratios).merged()
    if not (varies := (rest.terms.counts > 0) | (np.abs(rest.constant) > 1e-14 * sizes[0])).any():
        return ratios
    top, bottom = (each.take(np.flatnonzero(varies)) for each in (top, bottom))
    if (problem.bounds_of(bottom)[0] > 0).all():
        return atoms.placed(varies, atoms.divide(top, bottom), ratios)
    site, shares = problem.site, problem.add_auxiliary("share", np.zeros(len(top)), np.ones(len(top)), False)
    origin = replace(problem.variables[-1].origin, name=f"{site.name}_shares", rule="the sides' share of a trapezoid")
    problem.add_rows(origin, atoms.multiply(shares, bottom) - top, "==", structural=True)
    return atoms.placed(varies, shares, ratios)


def _integral(
    layers: Sequence[tuple[Quantity, int]], count: int, measure: Callable[[Floats, Floats, Ints], Floats], kinked: bool
) -> Floats:
    """Over the region under all the layers, the integrals of what `measure` makes of each cut's ends and row."""
    curves = [curve_of(*layer) for layer in layers]
    heights = [np.resize(height_of(*layer), count) for layer in layers]
    top = np.min(heights, axis=0)
    shares = [np.divide(top, height, out=np.ones(count), where=height > top) for height in heights]

    def integrands(rows: Ints, columns: Ints, levels: Floats) -> Floats:
        cuts = []
        for curve, share in zip(curves, shares, strict=True):
            if np.ptp(share) == 0:
                cuts.append(sampling.sampled(curve, rows % curve.count, columns, levels * share[0]))
            else:
                own = levels[:, columns] * share[rows]
                cuts.append(sampling.sampled(curve, rows % curve.count, np.arange(len(rows)), own))
        low = np.max([cut[0] for cut in cuts], axis=0)
        return measure(low, np.maximum(np.min([cut[1] for cut in cuts], axis=0), low), rows)

    edges = sampling.stretches(*curves, may_switch=kinked)
    is_endless = any(curve.is_endless for curve in curves)
    found = quadrature.integrals(integrands, count, edges, is_endless)
    if is_endless and len(faint := np.flatnonzero(~found.any(axis=0))):  # all of it may lie in a far tail
        edges = np.union1d(edges, _TAIL_LEVELS)
        found[:, faint] = quadrature.integrals(lambda rows, *at: integrands(faint[rows], *at), len(faint), edges, True)
    return top * found


def _frame(number: Quantity) -> tuple[Floats, Floats]:
    """A position and a unit in which the number is near 0 and of a size near 1, so that nothing cancels."""
    rows = np.arange(len(number))
    low, high = sampling.sampled(curve_of(number), rows, np.zeros_like(rows), np.array([[0.1]]))[:, 0]
    return np.resize(np.asarray(parts.center(number)), len(rows)), np.where(high > low, high - low, 1)


def _centroid(number: Quantity) -> Floats:
    origin, unit = _frame(number)

    def area_and_moment(low: Floats, high: Floats, rows: Ints) -> Floats:
        length = (high - low) / unit[rows]
        return np.array([length, length * ((low + high) / 2 - origin[rows]) / unit[rows]])

    area, moment = _integral([(number, 0)], len(number), area_and_moment, kinked=False)
    return origin + unit * moment / np.where(area > 0, area, np.inf)


def _overlap(a: Quantity, b: Quantity, layer: int) -> tuple[Floats, Floats]:
    """The areas under both and under either."""

    def area(*numbers: Quantity) -> Floats:
        layers, count = [(number, layer) for number in numbers], max(map(len, numbers))
        return _integral(layers, count, lambda low, high, _: (high - low)[None], kinked=len(numbers) > 1)[0]

    shared = area(a, b)
    return shared, np.maximum(area(a) + area(b) - shared, shared)


def _centroid_range(number: Fuzzy) -> tuple[Floats, Floats]:
    """Karnik and Mendel's iteration, which is Newton's method on the moment about the point sought."""
    (origin, unit), (low, _, _, high) = _frame(number), known_corners(number)
    layers = [(number, 0), (number, -1)]
    has_area = _integral(layers, len(number), lambda low, high, _: (high - low)[None], kinked=True)[0] > 0
    advice = "give the lower layer some width"
    atoms.refuse(~has_area & np.isinf(high - low), "the centroid of this number has no ends", advice)
    rows, ends = np.flatnonzero(has_area), []
    for sign, support_end in ((1, low), (-1, high)):
        point, active = origin.copy(), rows
        for _ in range(_MOST_NEWTON_STEPS):
            if not len(active):
                break
            step = _balancing_step(number.take(active), point[active], unit[active], sign)
            point[active] += step * unit[active]
            active = active[np.abs(step) > _CONVERGED + np.spacing(np.abs(point[active])) / unit[active]]
        # With no area under the lower layer, all the weight can sit at either end of the support.
        ends.append(np.where(has_area, point, support_end))
    return np.minimum(*ends), np.maximum(*ends)


def _balancing_step(number: Fuzzy, point: Floats, unit: Floats, sign: int) -> Floats:
    """The step to the centroid of the larger membership before the point and the smaller after it, or the reverse."""

    def before_and_after(low: Floats, high: Floats, rows: Ints) -> Floats:
        ends = np.sort(sign * (np.array([low, high]) - point[rows]) / unit[rows], axis=0)
        return np.array(
            [np.diff(part**k, axis=0)[0] / k for part in (ends.clip(max=0), ends.clip(min=0)) for k in (1, 2)]
        )

    def under(layers: Sequence[int], parts: slice) -> Floats:
        """Only the parts that count, since a large one would set the tolerance for a faint one."""
        own = [(number, layer) for layer in layers]
        return _integral(own, len(point), lambda *cut: before_and_after(*cut)[parts], len(own) > 1)

    both = under([0, -1], slice(4))
    area, moment = under([0], slice(2)) + under([-1], slice(2)) - both[:2] + both[2:]
    return sign * moment / area
