"""Making fuzzy numbers from points, and fitting them to a declared kind.

Known points are checked on the way. Points that are variables are kept in order by rows of the problem.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise, permutations

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, simplified
from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy import parts, sampling
from fuzzydsl.fuzzy.number import (
    Fuzzy,
    Quantity,
    corners,
    curve_of,
    has_curves,
    height_of,
    is_symbolic,
    is_type2,
    joined_quantities,
    layers_of,
    map_points,
    of_layers,
    unified,
    widened,
    with_sides,
)
from fuzzydsl.kinds import KINDS

# The kind of data that takes any type-1 number, curved or straight.
ANY_TYPE1 = "fuzzy"
_FAR_OUT = 1e-12  # the level at which endless layers must nest, having no supports


def rounding(size: Floats) -> Floats:
    """How far computed or solved numbers of a size may differ and be equal: 1e-9 of it, but in large ones only the
    solvers' tolerance or the last digits, and never a whole unit."""
    return np.minimum(np.maximum(np.minimum(1e-9 * size, 1e-6), 1e-13 * size), np.maximum(0.25, 1e-16 * size))


def rounding_at(side: Floats, width: Floats) -> Floats:
    """The same at a vertical side. Terms that cancel at 0, as in `0.35 * 6 - 2.1`, leave no sign of their size."""
    return np.fmax(rounding(np.abs(side)), np.minimum(1e-7 * width, 1e-10))


def from_points(*points: Crisp, slack: float = 0.0) -> Fuzzy:
    """An interval, triangle or trapezoid. `slack` is how far solved values may be out of order."""
    number = Fuzzy(points)
    if is_symbolic(number):
        _keep_ascending(pairwise(points))
        return number
    known = numbers_of(number)
    excess = np.max(np.broadcast_arrays(*(a - b for a, b in pairwise(known))), axis=0)
    if not (excess > 0).any():
        return number
    advice = "list the points from lowest to highest"
    if len(points) == 3:
        advice += (
            "; for a centre and two spreads write `lr(center, left, right)`, or `(center, left, right)LR` in a cell"
        )
    _refuse(excess > _tolerance(number, slack), number, "the points of {} are out of order", advice)
    return Fuzzy(tuple(np.maximum.accumulate(np.broadcast_arrays(*known))))


def from_spreads(center: Crisp, left: Crisp, right: Crisp, slack: float = 0.0) -> Fuzzy:
    number = Fuzzy((center - left, center, center + right))
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray) and isinstance(center, np.ndarray):
        negative = np.minimum(left, right) < -_tolerance(number, slack)
        advice = "a spread is a distance from the centre, so it is 0 or more"
        _refuse(negative, Fuzzy((center, left, right)), "lr{} has a negative spread", advice)
    return from_points(*number.upper, slack=slack)


def of_height(number: Quantity, height: Floats) -> Quantity:
    """A type-1 number scaled so that its highest grade is `height`."""
    if (wrong := ~((height > 0) & (height <= 1))).any():
        message = f"a height lies above 0 and is at most 1, but this is {height[wrong.argmax()]:g}"
        raise DataError(message, help="write 90% as 0.9", row=int(wrong.argmax()) if len(wrong) > 1 else None)
    if not isinstance(number, Fuzzy):
        return number if (height == 1).all() else of_height(widened(number, 3), height)
    return with_sides(number.expanded(max(len(number), len(height))), number.curves, [height] * len(number.layers))


def from_layers(lower: Quantity, upper: Quantity, slack: float = 0.0) -> Fuzzy:
    """An interval type-2 number. The supports must nest; `cores_nest` tells whether the cores do."""
    if is_type2(lower) or is_type2(upper):
        raise DataError("a layer of an it2 number cannot itself be it2", help="pick one with `lower` or `upper`")
    inner, outer = unified(lower, upper)
    size = 4 if len(outer.upper) in (2, 4) else 3
    number = Fuzzy(widened(outer, size).upper, widened(inner, size).upper)
    curves = [curve_of(outer), curve_of(inner)] if has_curves(outer) or has_curves(inner) else []
    number = with_sides(number, curves, [height_of(outer), height_of(inner)])
    advice = "the lower layer is the narrower one, and its height is at most that of the upper"
    if not is_symbolic(number):
        _refuse(height_of(inner) > height_of(outer), number, "the lower layer of {} is higher than the upper", advice)
    if is_symbolic(number):
        centres = permutations([number.upper[1], widened(inner, size).upper[1]], 2) if size == 3 else ()
        _keep_ascending([(outer.upper[0], inner.upper[0]), (inner.upper[-1], outer.upper[-1]), *centres])
        return number
    points, tolerance = numbers_of(number), _tolerance(number, slack)
    outside = (points[0] > points[size] + tolerance) | (points[-1] > points[size - 1] + tolerance)
    if number.curves and number.curves[0].is_endless:
        (a, b), (c, d) = (_shape_cut(number, layer, _FAR_OUT) for layer in (0, -1))
        outside |= np.isinf(points[size - 1] - points[0]) & ((a > c + tolerance) | (d > b + tolerance))
    advice = "the upper layer is the wider one; the two may be the wrong way round"
    _refuse(outside, number, "the lower layer of {} reaches outside the upper one", advice)
    if size == 3:
        advice = "give both the same centre, or write them as trapezoids"
        _refuse(np.abs(points[1] - points[4]) > tolerance, number, "the triangles of {} differ in their centre", advice)
    return number


def from_either_layers(first: Quantity, second: Quantity) -> Fuzzy:
    """It2 numbers from known layers in either order: the upper has the wider support, or else the greater height,
    or else the wider core."""
    (a, b, c, d), (e, f, g, h) = known_corners(first), known_corners(second)
    higher = height_of(first) - height_of(second)
    wider = np.where(d - a == h - e, np.where(higher == 0, c - b > g - f, higher > 0), d - a > h - e)
    both = joined_quantities([each.expanded(len(wider)) for each in unified(first, second)])
    rows = np.arange(len(wider))
    try:
        return from_layers(both.take(rows + len(rows) * wider), both.take(rows + len(rows) * ~wider))
    except DataError as error:
        if "outside" in error.message:
            error.help = "the support of one layer must lie within that of the other"
        raise


def of_kind(kind: str, points: Sequence[Crisp]) -> Fuzzy:
    """Numbers from points that are kept in order elsewhere, as a variable's are. The upper layer's come first."""
    size, type2 = KINDS[kind].points, KINDS[kind].layers == 2
    return Fuzzy(tuple(points[:size]), tuple(points[size:]) if type2 else None)


def at_solution(variable: Fuzzy, columns: Floats) -> Fuzzy:
    """A fuzzy variable as numbers, freed of the solver's rounding between its points."""
    points = map_points(variable, lambda point: point.at(columns) if isinstance(point, Affine) else point)
    return of_layers([tuple(np.maximum.accumulate(np.array(layer))) for layer in points.layers])


def cores_nest(number: Fuzzy) -> Bools:
    (_, outer_low, outer_high, _), (_, inner_low, inner_high, _) = (known_corners(number, k) for k in (0, -1))
    return np.maximum(outer_low - inner_low, inner_high - outer_high) <= _tolerance(number, 1e-7)


def as_kind(value: Quantity, kind: str) -> Quantity:
    """Known numbers widened or narrowed to a kind, which may be "real". Narrowing must lose nothing."""
    if kind == ANY_TYPE1:
        return _as_type1(value)
    size, type2 = KINDS[kind].points, KINDS[kind].layers == 2
    if not isinstance(value, Fuzzy):
        return value if size == 1 else widened(value, size, type2)
    if value.curves:
        advice = "write `straight(...)` to keep its points and approximate the sides between them"
        advice += f"; a parameter may instead have the kind `{ANY_TYPE1}`" * (not type2 and value.lower is None)
        advice = "take a summary such as `expected(...)`" if size == 1 else advice
        _refuse(value.curved, value, f"{{}} has curved sides, so it is not {_in_words(kind)}", advice, plain=True)
        value = with_sides(value, (), value.heights)
    if value.kind == kind:
        return value
    upper, lower = known_corners(value, 0), known_corners(value, -1)
    ties = {1: [(0, 3)], 2: [(0, 1), (2, 3)], 3: [(1, 2)], 4: []}[size]
    gaps = [layer[b] - layer[a] for layer in (upper, lower) for a, b in ties]
    if not type2:
        gaps += [a - b for a, b in zip(upper, lower, strict=True)]
    if kind == "it2 triangular":
        gaps.append(upper[1] - lower[1])
    if kind == "symmetric triangular":
        gaps.append((upper[3] - upper[2]) - (upper[1] - upper[0]))
    if value.heights and not type2:
        uneven = height_of(value, -1) < (height_of(value) if size > 1 else 1)
        _refuse(uneven, value, f"{{}} is not {_in_words(kind)}", f"declare the kind as `{value.kind}`")
    if gaps:
        misfit = np.abs(np.broadcast_arrays(*gaps)).max(axis=0) > _tolerance(value, 0.0)
        summary = "or take a summary such as `center(...)`" if size == 1 else "or correct the number"
        _refuse(misfit, value, f"{{}} is not {_in_words(kind)}", f"declare the kind as `{value.kind}`, {summary}")
    kept = {1: (1,), 2: (0, 3), 3: (0, 1, 3), 4: (0, 1, 2, 3)}[size]
    layers = [tuple(layer[point] for point in kept) for layer in ((upper, lower) if type2 else (upper,))]
    heights = [height_of(value, -k) for k in range(len(layers))]
    return layers[0][0] if size == 1 else with_sides(of_layers(layers), (), heights)


def _as_type1(value: Quantity) -> Quantity:
    if not isinstance(value, Fuzzy):
        return widened(value, 3)
    _refuse(layers_differ(value), value, "{} is type-2", "choose a layer with `lower(...)` or `upper(...)`")
    return parts.layer(value, 0)


def layers_differ(number: Quantity) -> Bools:
    """Which known entries are truly type-2."""
    if not isinstance(number, Fuzzy) or number.lower is None:
        return np.zeros(len(number), dtype=bool)
    outer, inner = (list(known_corners(number, k)) for k in (0, -1))
    for level in {0.5}.union(*(curve.knots for curve in number.curves)) - {0.0, 1.0} if number.curves else ():
        outer, inner = outer + _shape_cut(number, 0, level), inner + _shape_cut(number, -1, level)
    differ, tolerance = height_of(number) != height_of(number, -1), _tolerance(number, 0.0)
    for a, b in zip(outer, inner, strict=True):
        differ = differ | (a > b + tolerance) | (b > a + tolerance)
    return differ


def numbers_of(number: Quantity) -> list[Floats]:
    """The points of a value that does not depend on variables, upper layer first."""
    return [np.asarray(point) for layer in layers_of(number) for point in layer]


def known_corners(number: Quantity, layer: int = 0) -> tuple[Floats, Floats, Floats, Floats]:
    low, core_low, core_high, high = map(np.asarray, corners(number, layer))
    return low, core_low, core_high, high


def written(number: Quantity, row: int, plain: bool = False) -> str:
    """One entry as a data cell would hold it. No cell holds a curved one, which says so unless `plain`."""
    layers = layers_of(number)
    texts = [", ".join(f"{np.asarray(p)[row % len(p)]:.10g}" for p in layer) for layer in layers]
    heights = [height_of(number, -k)[row % len(height_of(number, -k))] for k in range(len(layers))]
    if min(heights) < 1:
        if len(layers[0]) == 2:
            return written(widened(number, 4), row, plain)
        texts = [f"{text}; {height:.10g}" for text, height in zip(texts, heights, strict=True)]
    name = "curved" * bool(
        not plain and isinstance(number, Fuzzy) and number.curves and number.curved[row % len(number)]
    )
    if len(texts) == 2:
        return f"{name}[({texts[1]}), ({texts[0]})]"
    return name + {1: "{}", 2: "[{}]"}.get(len(layers[0]), "({})").format(texts[0])


def _shape_cut(number: Fuzzy, layer: int, level: float) -> list[Floats]:
    """Of known numbers, as if the layer's height were 1."""
    return list(map(np.asarray, sampling.cuts(curve_of(number, layer), np.arange(len(number)), np.array([level]))))


def _keep_ascending(pairs: Iterable[tuple[Crisp, Crisp]]) -> None:
    """The row of a nonlinear gap is lazy, since it could make a convex model non-convex."""
    for smaller, larger in pairs:
        if isinstance(gap := simplified(larger - smaller), Affine):
            problem = gap.problem
            if len(entries := np.flatnonzero((problem.bounds_of(gap)[0] < 0) & (gap.terms.counts > 0))):
                name, block = f"{problem.site.name}_order", f"block {len(problem.rows) + len(problem.lazy_rows) + 1}"
                origin = Origin(name, problem.site.span, part=block, rule="points stay in order")
                problem.add_rows(origin, gap.take(entries), ">=")
                if not problem.are_variables(gap.terms.columns).all():
                    problem.lazy_rows.append(problem.rows.pop())


def _in_words(kind: str) -> str:
    return {"real": "a crisp number", "interval": "an interval"}.get(kind, kind)


def _tolerance(number: Fuzzy, slack: float) -> Floats:
    size = np.maximum(np.abs(np.asarray(number.upper[0])), np.abs(np.asarray(number.upper[-1])))
    if number.curves:
        size = np.where(np.isinf(size), np.abs(np.asarray(parts.center(number))), size)
    return rounding(size) + slack * (size + 1) if slack else rounding(size)


def _refuse(wrong: Bools, number: Fuzzy, message: str, advice: str, plain: bool = False) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise DataError(message.format(written(number, row, plain)), help=advice, row=row if len(wrong) > 1 else None)
