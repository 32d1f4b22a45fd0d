"""The extension principle, layer by layer: at every level, the cut that interval arithmetic gives.

The support and the core are worked out at once. Where the sides between them are not straight, the result records
the operation as a curve. Shapes are combined as if their heights were 1, and the result has the lesser height.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from fuzzydsl.crisp import atoms, powers
from fuzzydsl.crisp.affine import Affine, Crisp, added, bounds, select, summed
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.fuzzy import intervals
from fuzzydsl.fuzzy.curves import CELLWISE, LINEAR, Curve, are_equal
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
    layers_of,
    leaves_chord,
    map_points,
    of_layers,
    simplified_quantity,
    unified,
    with_sides,
)

_FAR = 1e100  # stands for a variable with no bound, which is still finite
_FIRST_PROBED = 8  # entries that mostly show a curve, which spares probing the rest


def negate(value: Quantity) -> Quantity:
    if not isinstance(value, Fuzzy):
        return -value
    negated = map_points(value, lambda point: -point)
    return _completed(of_layers([layer[::-1] for layer in negated.layers]), "negate", [value])


def add(left: Quantity, right: Quantity) -> Quantity:
    if not isinstance(left, Fuzzy) and not isinstance(right, Fuzzy):
        return added(left, right)
    left, right = unified(left, right)
    pairs = zip(left.layers, right.layers, strict=True)
    points = of_layers([tuple(map(added, *layers)) for layers in pairs])
    return _completed(points, "add", [left, right])


def subtract(left: Quantity, right: Quantity) -> Quantity:
    return add(left, negate(right))


def multiply(left: Quantity, right: Quantity) -> Quantity:
    if not isinstance(left, Fuzzy) and not isinstance(right, Fuzzy):
        return atoms.multiply(left, right)
    if is_symbolic(left) and is_symbolic(right):
        left, right = simplified_quantity(left), simplified_quantity(right)
    for factor, other in ((left, right), (right, left)):
        # (a x) b is (a b) x, which is linear whatever the sign of x.
        if isinstance(other, Fuzzy) and other.factors and not is_symbolic(factor):
            return multiply(multiply(other.factors[0], factor), other.factors[1])
    for factor, other in ((left, right), (right, left)):
        if not isinstance(factor, Fuzzy):
            assert isinstance(other, Fuzzy)
            product = _scaled(other, factor)
            is_free = isinstance(factor, Affine) and not is_symbolic(other) and (bounds(factor)[0] < 0).any()
            return replace(product, factors=(other, factor)) if is_free else product  # type: ignore[arg-type]
    left, right = unified(left, right)
    for factor, other in ((left, right), (right, left)):
        if (
            not is_symbolic(factor)
            and not factor.heights
            and all(are_equal(factor.points[0], p) for p in factor.points)
        ):
            return _scaled(other, factor.points[0])
    if _is_nonnegative(left) and _is_nonnegative(right):
        points = _image(intervals.multiply_nonnegative, left, right)
        return _completed(points, "multiply nonnegative", [left, right])
    points = _image(intervals.multiply, left, right)
    return _completed(points, "multiply", [left, right], may_switch=_may_hold_zero(left) & _may_hold_zero(right))


def divide(numerator: Quantity, denominator: Quantity) -> Quantity:
    if isinstance(denominator, Fuzzy):
        _refuse_zero(denominator, np.ones(1, dtype=bool))
        return multiply(numerator, _function("reciprocal", denominator))
    if isinstance(numerator, Fuzzy):
        return multiply(numerator, atoms.divide(np.ones(1), denominator))
    return atoms.divide(numerator, denominator)


def power(base: Quantity, exponent: Quantity) -> Quantity:
    if isinstance(exponent, Fuzzy) or (isinstance(base, Fuzzy) and isinstance(exponent, Affine)):
        return _fuzzy_power(*unified(base, exponent))
    if not isinstance(base, Fuzzy):
        return powers.power(base, exponent)
    assert isinstance(exponent, np.ndarray)
    if (exponent < 0).any():
        _refuse_zero(base, exponent < 0)
    _check_domain(lambda point: atoms.power(point, exponent), base.upper[0])
    if _is_nonnegative(base):
        return _function("power nonnegative", base, exponent)
    return _function("power", base, exponent, may_switch=_may_hold_zero(base) & (exponent % 2 == 0))


def exp(value: Quantity) -> Quantity:
    if not isinstance(value, Fuzzy):
        return atoms.exp(value)
    _check_domain(atoms.exp, _without_endless_sides(value).upper[-1])
    return _function("exp", value)


def log(value: Quantity) -> Quantity:
    if not isinstance(value, Fuzzy):
        return atoms.log(value)
    _check_domain(atoms.log, value.upper[0])
    return _function("log", value)


def at_least_once(chance: Quantity, tries: Quantity) -> Quantity:
    """1 - (1 - chance)^tries. A known fuzzy chance keeps its digits, however tiny."""
    one, is_known = np.ones(1), not is_symbolic(chance) and not is_symbolic(tries)
    if not (is_known and (np.asarray(corners(chance)[-1]) < 1).all()):
        return subtract(one, power(subtract(one, chance), tries))
    logarithm = _function("log1p", unified(negate(chance), tries)[0])
    return negate(_function("expm1", unified(multiply(logarithm, tries), logarithm)[0]))


def absolute(value: Quantity) -> Quantity:
    if not isinstance(value, Fuzzy):
        return atoms.absolute(value)
    if _is_nonnegative(value):
        return value
    if _is_nonnegative(negated := negate(value)):
        return negated
    return _function("abs", value, may_switch=_may_hold_zero(value) & has_curves(value))


def total(value: Quantity, offsets: Ints) -> Quantity:
    """Sums of consecutive groups of entries."""
    return _grouped("sum", summed, value, offsets)


def greatest(value: Quantity, offsets: Ints) -> Quantity:
    """The maximum of each consecutive group of entries, end by end. No group may be empty."""
    return _grouped("max", atoms.group_maximum, value, offsets)


def least(value: Quantity, offsets: Ints) -> Quantity:
    return negate(greatest(negate(value), offsets))


def _scaled(value: Fuzzy, factor: Crisp) -> Fuzzy:
    """A crisp factor keeps sides straight. A negative one swaps the ends."""
    if isinstance(factor, Affine) or (value.curves and value.curves[0].is_endless):
        points = _image(intervals.multiply, *unified(value, factor))
    elif (keeps_order := factor >= 0).all():
        points = map_points(value, lambda point: point * factor)
    else:
        points = of_layers(
            [
                tuple(
                    (point if point is mirror else select(keeps_order, point, mirror)) * factor
                    for point, mirror in zip(layer, layer[::-1], strict=True)
                )
                for layer in value.layers
            ]
        )
    if not value.curves:
        return with_sides(points, (), value.heights) if value.heights else points
    positive_part = factor if (bounds(factor)[0] >= 0).all() else atoms.positive_part(factor)
    return _completed(points, "scale", [value], factor, positive_part)


def _fuzzy_power(base: Fuzzy, exponent: Fuzzy) -> Fuzzy:
    """The base may reach 0, as the worst rating of a scale does."""
    least, most = bounds(base.upper[0])
    is_known = least == most
    atoms.refuse(is_known & (least < 0), "a fuzzy power of {} is undefined", "the base must not be negative", least)
    _refuse_zero(base, is_known & (bounds(exponent.upper[0])[1] < 0))
    points = _image(intervals.interval_power, base, exponent)
    may_switch = (least < 1) & (bounds(base.upper[-1])[1] > 1) & _may_hold_zero(exponent)
    return _completed(points, "interval power", [base, exponent], may_switch=may_switch)


def _function(operation: str, value: Fuzzy, *data: Floats, may_switch: Bools | bool = False) -> Fuzzy:
    points = _image(lambda ends: CELLWISE[operation](ends, *data), value)
    return _completed(points, operation, [value], *data, may_switch=may_switch)


def _grouped(operation: str, function: Callable[[Crisp, Ints], Crisp], value: Quantity, offsets: Ints) -> Quantity:
    if not isinstance(value, Fuzzy):
        return function(value, offsets)
    points = map_points(value, lambda point: function(point, offsets))
    if not offsets[-1]:
        return points
    value = value.expanded(int(offsets[-1]))
    number = _completed(points, operation, [value], offsets, may_switch=operation == "max")
    filled, heights = offsets[1:] > offsets[:-1], np.ones((len(value.heights), len(offsets) - 1))
    for lowest, height in zip(heights, value.heights, strict=True):
        lowest[filled] = np.minimum.reduceat(np.resize(height, len(value)), offsets[:-1][filled])
    return with_sides(number, number.curves, list(heights))


def _image(operation: Callable[..., Ends], *operands: Fuzzy) -> Fuzzy:
    """The points of a result: the images of the supports and of the cores."""
    endless = [each for each in operands if each.curves and each.curves[0].is_endless]
    if endless and any(map(is_symbolic, operands)):
        # No coefficient can be infinite, so the support is found without them and then opened.
        finite = _image(operation, *map(_without_endless_sides, operands))
        opened = reduce(np.logical_or, (_is_infinite(each.upper[end]) for each in endless for end in (0, -1)))
        is_product = operation in (intervals.multiply, intervals.multiply_nonnegative)
        below, above = np.where(opened & (_endless_product(*operands) if is_product else [[True]] * 2), np.inf, 0.0)
        return of_layers([(layer[0] - below, *layer[1:-1], layer[-1] + above) for layer in finite.layers])
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        image = of_layers([_nested(operation, layers) for layers in zip(*map(layers_of, operands), strict=True)])
    return map_points(image, lambda point: np.where(np.isnan(point), 0, point)) if endless else image  # type: ignore[arg-type]


def _endless_product(*factors: Fuzzy) -> Bools:
    """Whether the low and the high end can be infinite. A number that is clipped on one side may keep that end."""

    def reach(point: Crisp, side: int) -> Floats:
        return np.where(_is_infinite(point), bound := bounds(point)[side], np.clip(bound, -_FAR, _FAR))

    with np.errstate(invalid="ignore"):
        ends = intervals.multiply(*((reach(each.upper[0], 0), reach(each.upper[-1], 1)) for each in factors))
    return np.isinf(np.array(np.broadcast_arrays(*map(np.asarray, ends))))


def _nested(operation: Callable[..., Ends], layers: Sequence[Layer]) -> Layer:
    size = len(layers[0])
    images = [operation(*((layer[step], layer[-1 - step]) for layer in layers)) for step in range((size + 1) // 2)]
    return tuple(low for low, _ in images) + tuple(high for _, high in images[: size // 2][::-1])


def _completed(
    points: Fuzzy, operation: str, operands: Sequence[Fuzzy], *data: Any, may_switch: Bools | bool = False
) -> Fuzzy:
    """The points of a result, with its heights and, unless its sides are straight, its curves."""
    layers, heights = range(len(points.layers)), []
    if any(map(has_heights, operands)) and operation in CELLWISE:
        heights = [reduce(np.minimum, (height_of(each, layer) for each in operands)) for layer in layers]
    were_straight = not any(map(has_curves, operands))
    if not len(points) or (were_straight and operation in LINEAR):
        return with_sides(points, (), heights) if heights else points
    curves = [
        Curve(operation, len(points), [curve_of(each, layer) for each in operands], data, bool(np.any(may_switch)))
        for layer in layers
    ]
    number = with_sides(points, curves, heights)
    if number.curves and were_straight and not is_symbolic(number):
        probed = (np.arange(*ends) for ends in ((0, min(len(number), _FIRST_PROBED)), (_FIRST_PROBED, len(number))))
        if not any(leaves_chord(number, layer, rows).any() for rows in probed if len(rows) for layer in layers):
            return with_sides(points, (), heights)
    return number


def _without_endless_sides(number: Fuzzy) -> Fuzzy:
    """The points, with the core's end in place of an infinite one."""
    if not (number.curves and number.curves[0].is_endless):
        return number
    return of_layers(
        [
            (select(_is_infinite(low), core[0], low), *core, select(_is_infinite(high), core[-1], high))
            for low, *core, high in number.layers
        ]
    )


def _is_infinite(point: Crisp) -> Bools:
    return np.isinf(point.constant if isinstance(point, Affine) else point)


def _is_nonnegative(value: Quantity) -> bool:
    return bool((bounds(corners(value)[0])[0] >= 0).all())


def _is_positive(end: Crisp) -> Bools:
    """The bound of a power or an exponential says only its sign, so there it is the solver that keeps off 0."""
    least = bounds(end)[0]
    if not isinstance(end, Affine):
        return least > 0
    is_nonlinear = end.terms.row_sums(1.0 * ~end.problem.are_variables(end.terms.columns)) > 0
    return (least > 0) | (is_nonlinear & (least == 0))


def _may_hold_zero(value: Fuzzy) -> Bools:
    """Inside its support, not at an end."""
    return (bounds(value.upper[0])[0] < 0) & (bounds(value.upper[-1])[1] > 0)


def _check_domain(function: Callable[[Crisp], Crisp], end: Crisp) -> None:
    """A crisp function refuses a number outside its domain in its own words."""
    function(np.where(end.terms.counts > 0, 1, end.constant) if isinstance(end, Affine) else end)


def _refuse_zero(divisor: Fuzzy, where: Bools) -> None:
    holds_zero = where & ~_is_positive(divisor.upper[0]) & ~_is_positive(-divisor.upper[-1])
    if is_symbolic(divisor):
        advice = "bound the variables so that it stays on one side of 0, as in `>= 0.001`"
        atoms.refuse(holds_zero, "division by a fuzzy number whose support may hold 0", advice)
    advice = "the quotient would be unbounded; divide by a crisp summary such as `center(b)`"
    atoms.refuse(holds_zero, "division by a fuzzy number whose support holds 0", advice)
