"""Making fuzzy numbers from points, and fitting them to a declared kind.

Known points are checked on the way. Points that are variables are kept in order by rows of the problem.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, simplified
from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, corners, is_symbolic, is_type2, layers_of, unified, widened

# For each kind, the points of a layer and whether it has two layers.
FUZZY_KINDS = {
    "interval": (2, False),
    "triangular": (3, False),
    "symmetric triangular": (3, False),
    "trapezoidal": (4, False),
    "it2 triangular": (3, True),
    "it2 trapezoidal": (4, True),
}
# Points closer than this share of a number's size are equal: computed ones differ by rounding.
_ROUNDING = 1e-9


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


def from_layers(lower: Quantity, upper: Quantity, slack: float = 0.0) -> Fuzzy:
    """An interval type-2 number. The supports must nest; `cores_nest` tells whether the cores do."""
    if is_type2(lower) or is_type2(upper):
        raise DataError("a layer of an it2 number cannot itself be it2", help="pick one with `lower` or `upper`")
    inner, outer = unified(lower, upper)
    size = 4 if len(outer.upper) in (2, 4) else 3
    number = Fuzzy(widened(outer, size).upper, widened(inner, size).upper)
    if is_symbolic(number):
        _keep_ascending([(outer.upper[0], inner.upper[0]), (inner.upper[-1], outer.upper[-1])])
        return number
    points, tolerance = numbers_of(number), _tolerance(number, slack)
    outside = np.maximum(points[0] - points[size], points[-1] - points[size - 1]) > tolerance
    advice = "the upper layer is the wider one; the two may be the wrong way round"
    _refuse(outside, number, "the lower layer of {} reaches outside the upper one", advice)
    if size == 3:
        advice = "give both the same centre, or write them as trapezoids"
        _refuse(np.abs(points[1] - points[4]) > tolerance, number, "the triangles of {} differ in their centre", advice)
    return number


def cores_nest(number: Fuzzy) -> Bools:
    (_, outer_low, outer_high, _), (_, inner_low, inner_high, _) = (known_corners(number, k) for k in (0, -1))
    return np.maximum(outer_low - inner_low, inner_high - outer_high) <= _tolerance(number, 1e-7)


def as_kind(value: Quantity, kind: str) -> Quantity:
    """Known numbers widened or narrowed to a kind, which may be "real". Narrowing must lose nothing."""
    size, type2 = FUZZY_KINDS.get(kind, (1, False))
    if not isinstance(value, Fuzzy):
        return value if size == 1 else widened(value, size, type2)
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
    if gaps:
        misfit = np.abs(np.broadcast_arrays(*gaps)).max(axis=0) > _tolerance(value, 0.0)
        summary = "or take a summary such as `center(...)`" if size == 1 else "or correct the number"
        _refuse(misfit, value, f"{{}} is not {_in_words(kind)}", f"declare the kind as `{value.kind}`, {summary}")
    kept = {1: (1,), 2: (0, 3), 3: (0, 1, 3), 4: (0, 1, 2, 3)}[size]
    layers = [tuple(layer[point] for point in kept) for layer in ((upper, lower) if type2 else (upper,))]
    return layers[0][0] if size == 1 else Fuzzy(*layers)


def numbers_of(number: Quantity) -> list[Floats]:
    """The points of a value that does not depend on variables, upper layer first."""
    return [np.asarray(point) for layer in layers_of(number) for point in layer]


def known_corners(number: Quantity, layer: int = 0) -> tuple[Floats, Floats, Floats, Floats]:
    low, core_low, core_high, high = map(np.asarray, corners(number, layer))
    return low, core_low, core_high, high


def written(number: Quantity, row: int) -> str:
    """One entry as a data cell would hold it."""
    texts = [", ".join(f"{np.asarray(p)[row % len(p)]:.10g}" for p in layer) for layer in layers_of(number)]
    if len(texts) == 2:
        return f"[({texts[1]}), ({texts[0]})]"
    return {1: "{}", 2: "[{}]"}.get(len(layers_of(number)[0]), "({})").format(texts[0])


def _keep_ascending(pairs: Iterable[tuple[Crisp, Crisp]]) -> None:
    """A nonlinear gap gets no row, which could make a convex model non-convex. It is checked after the solve."""
    for smaller, larger in pairs:
        if isinstance(gap := simplified(larger - smaller), Affine):
            problem = gap.problem
            is_linear = gap.terms.columns.max() < problem.variables[-1].stop
            if is_linear and len(entries := np.flatnonzero((problem.bounds_of(gap)[0] < 0) & (gap.terms.counts > 0))):
                name, block = f"{problem.site.name}_order", f"block {len(problem.rows) + 1}"
                origin = Origin(name, problem.site.span, part=block, rule="points stay in order")
                problem.add_rows(origin, gap.take(entries), ">=")


def _in_words(kind: str) -> str:
    return {"real": "a crisp number", "interval": "an interval"}.get(kind, kind)


def _tolerance(number: Fuzzy, slack: float) -> Floats:
    size = np.maximum(np.abs(np.asarray(number.upper[0])), np.abs(np.asarray(number.upper[-1])))
    return (_ROUNDING + slack) * size + slack


def _refuse(wrong: Bools, number: Fuzzy, message: str, advice: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise DataError(message.format(written(number, row)), help=advice, row=row if len(wrong) > 1 else None)
