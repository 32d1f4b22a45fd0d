"""The extension principle at the defining points, layer by layer.

Each nested pair of points (the support, the core) is an interval, and interval arithmetic gives its image.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp, select, simplified, summed
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.fuzzy.number import Fuzzy, Layer, Quantity, is_symbolic, layers_of, unified

Ends = tuple[Crisp, Crisp]


def negate(value: Quantity) -> Quantity:
    if not isinstance(value, Fuzzy):
        return -value
    return value.map(lambda point: -point).map_layers(lambda layer: layer[::-1])


def add(left: Quantity, right: Quantity) -> Quantity:
    if not isinstance(left, Fuzzy) and not isinstance(right, Fuzzy):
        return left + right
    left, right = unified(left, right)
    pairs = zip(left.layers, right.layers, strict=True)
    return Fuzzy(*(tuple(a + b for a, b in zip(*layers, strict=True)) for layers in pairs))


def subtract(left: Quantity, right: Quantity) -> Quantity:
    return add(left, negate(right))


def total(value: Quantity, offsets: Ints) -> Quantity:
    """Sums of consecutive groups of entries."""
    return increasing(lambda point: summed(point, offsets), value)


def increasing(function: Callable[[Crisp], Crisp], value: Quantity) -> Quantity:
    """An increasing function keeps the points in order, so it acts on each alone."""
    return value.map(function) if isinstance(value, Fuzzy) else function(value)


def multiply(left: Quantity, right: Quantity) -> Quantity:
    if not isinstance(left, Fuzzy) and not isinstance(right, Fuzzy):
        return atoms.multiply(left, right)
    if is_symbolic(left) and is_symbolic(right):
        left, right = increasing(simplified, left), increasing(simplified, right)
    for factor, other in ((left, right), (right, left)):
        if isinstance(factor, np.ndarray):
            return _scaled(other, factor)
    if is_symbolic(left):
        left, right = right, left
    product = _symbolic_product if is_symbolic(left) else _data_product if is_symbolic(right) else _number_product
    left, right = unified(left, right)
    return Fuzzy(*(_by_intervals(product, *layers) for layers in zip(left.layers, right.layers, strict=True)))


def divide(numerator: Quantity, denominator: Quantity) -> Quantity:
    if isinstance(denominator, Fuzzy):
        return multiply(numerator, _reciprocal(denominator))
    if isinstance(numerator, Fuzzy):
        return multiply(numerator, atoms.divide(np.ones(1), denominator))
    return atoms.divide(numerator, denominator)


def power(base: Quantity, exponent: Quantity) -> Quantity:
    if isinstance(exponent, Fuzzy) or (isinstance(base, Fuzzy) and isinstance(exponent, Affine)):
        return increasing(atoms.exp, multiply(exponent, increasing(atoms.log, base)))
    if not isinstance(base, Fuzzy):
        return atoms.power(base, exponent)
    assert isinstance(exponent, np.ndarray)
    if (exponent < 0).any():
        _refuse_zero(base, exponent < 0)
    return base.map_layers(lambda layer: _by_intervals(lambda ends: _interval_power(ends, exponent), layer))


def _scaled(value: Quantity, factor: Floats) -> Quantity:
    """A negative factor swaps the ends."""
    keeps_order = factor >= 0
    if not isinstance(value, Fuzzy) or keeps_order.all():
        return increasing(lambda point: point * factor, value)
    return value.map_layers(
        lambda layer: tuple(
            (point if point is mirror else select(keeps_order, point, mirror)) * factor
            for point, mirror in zip(layer, layer[::-1], strict=True)
        )
    )


def _by_intervals(operation: Callable[..., Ends], *layers: Layer) -> Layer:
    size = len(layers[0])
    images = [operation(*((layer[step], layer[-1 - step]) for layer in layers)) for step in range((size + 1) // 2)]
    return tuple(low for low, _ in images) + tuple(high for _, high in images[: size // 2][::-1])


def _number_product(left: tuple[Floats, Floats], right: tuple[Floats, Floats]) -> Ends:
    products = [a * b for a in left for b in right]
    return reduce(np.minimum, products), reduce(np.maximum, products)


def _data_product(datum: tuple[Floats, Floats], unknown: Ends) -> Ends:
    """[a, b] times [x, y], where only x and y depend on variables. With pos(e) = max(e, 0):

    0 <= a:     [b x - pos((b - a) x),  a y + pos((b - a) y)]
    b <= 0:     [b y - pos((b - a) y),  a x + pos((b - a) x)]
    a < 0 < b:  [a y - pos(a y - b x),  a x + pos(b y - a x)]
    """
    (a, b), (x, y) = datum, unknown
    if a is b or (_bounds(x)[0] >= 0).all():
        return (x if x is y else select(a >= 0, x, y)) * a, (x if x is y else select(b >= 0, y, x)) * b

    def combination(if_positive: tuple, if_negative: tuple, if_straddling: tuple) -> Crisp:
        weights = zip(if_positive, if_negative, if_straddling, strict=True)
        of_x, of_y = (np.where(a >= 0, p, np.where(b <= 0, n, s)) for p, n, s in weights)
        return x * of_x + y * of_y

    gap = b - a
    low = combination((b, 0), (0, b), (0, a)) - atoms.positive_part(combination((gap, 0), (0, gap), (-b, a)))
    high = combination((0, a), (a, 0), (a, 0)) + atoms.positive_part(combination((0, gap), (gap, 0), (-a, b)))
    return low, high


def _symbolic_product(left: Ends, right: Ends) -> Ends:
    """Both depend on variables. Known signs pick the extreme products, which keeps the result smooth."""
    for (a, b), (x, y) in ((left, right), (right, left)):
        if (_bounds(b)[1] < 0).any() and (_bounds(b)[1] <= 0).all():
            low, high = _symbolic_product((-b, -a), (x, y))
            return -high, -low
        if (_bounds(a)[0] >= 0).all() and (a is b or (_bounds(x)[0] >= 0).all()):
            return atoms.multiply(a, x), atoms.multiply(b, y)
    products = list({(id(a), id(b)): (a, b) for a in left for b in right}.values())
    values = [atoms.multiply(a, b) for a, b in products]
    return atoms.minimum(values), atoms.maximum(values)


def _interval_power(ends: Ends, exponent: Floats) -> Ends:
    low, high = ends
    even = (exponent % 2 == 0) & (_bounds(low)[0] < 0)
    if even.any():
        nearest = atoms.maximum([low, -high, np.zeros(1)])
        low, high = select(even, nearest, low), select(even, atoms.maximum([-low, high]), high)
    low, high = atoms.power(low, exponent), atoms.power(high, exponent)
    return select(exponent >= 0, low, high), select(exponent >= 0, high, low)


def _reciprocal(value: Fuzzy) -> Fuzzy:
    _refuse_zero(value, np.ones(1, dtype=bool))
    return value.map(lambda point: atoms.divide(np.ones(1), point)).map_layers(lambda layer: layer[::-1])


def _refuse_zero(divisor: Quantity, where: Floats) -> None:
    support = layers_of(divisor)[0]
    holds_zero = where & (_bounds(support[0])[0] <= 0) & (_bounds(support[-1])[1] >= 0)
    if is_symbolic(divisor):
        advice = "bound the variables so that it stays on one side of 0, as in `>= 0.001`"
        atoms.refuse(holds_zero, "division by a fuzzy number whose support may hold 0", advice)
    advice = "the quotient would be unbounded; divide by a crisp summary such as `center(b)`"
    atoms.refuse(holds_zero, "division by a fuzzy number whose support holds 0", advice)


def _bounds(value: Crisp) -> tuple[Floats, Floats]:
    return value.problem.bounds_of(value) if isinstance(value, Affine) else (value, value)
