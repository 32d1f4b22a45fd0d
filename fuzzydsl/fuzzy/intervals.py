"""Interval arithmetic: the ends of an operation's image, from the ends of its operands.

An end is an expression in variables or an array. Arrays may have a first axis for alpha levels, before the entries.
"""

from __future__ import annotations

from functools import reduce
from typing import TypeAlias

import numpy as np

from fuzzydsl.crisp import atoms, powers
from fuzzydsl.crisp.affine import Affine, Crisp, bounds, select, simplified, summed
from fuzzydsl.crisp.sparse import Floats, Ints

Ends: TypeAlias = tuple[Crisp, Crisp]


def negate(ends: Ends) -> Ends:
    low, high = ends
    return (negated := -high), negated if low is high else -low


def add(left: Ends, right: Ends) -> Ends:
    low = left[0] + right[0]
    return low, low if left[0] is left[1] and right[0] is right[1] else left[1] + right[1]


def scale(ends: Ends, factor: Crisp, positive_part: Crisp) -> Ends:
    """[a, b] times a crisp x is [b x - (b - a) max(x, 0), a x + (b - a) max(x, 0)]."""
    low, high = ends
    if low is high:
        return (product := atoms.multiply(low, factor)), product
    if positive_part is factor:
        return atoms.multiply(low, factor), atoms.multiply(high, factor)
    if isinstance(factor, np.ndarray):
        return select(factor >= 0, low, high) * factor, select(factor >= 0, high, low) * factor
    excess = atoms.multiply(high - low, positive_part)
    return atoms.multiply(high, factor) - excess, atoms.multiply(low, factor) + excess


def multiply(left: Ends, right: Ends) -> Ends:
    if not _is_known(left):
        left, right = right, left
    if not _is_known(left):
        return _product_of_unknowns(left, right)
    if not _is_known(right):
        return _product_with_data((np.asarray(left[0]), np.asarray(left[1])), right)
    products = [np.asarray(a) * np.asarray(b) for a in _distinct(left) for b in _distinct(right)]
    # 0 times an endless side is not a number, and another of the products then decides.
    return reduce(np.fmin, products), reduce(np.fmax, products)


def multiply_nonnegative(left: Ends, right: Ends) -> Ends:
    low = atoms.multiply(left[0], right[0])
    return low, low if left[0] is left[1] and right[0] is right[1] else atoms.multiply(left[1], right[1])


def reciprocal(ends: Ends) -> Ends:
    """Of an interval that does not hold 0."""
    low, high = (atoms.divide(np.ones(1), end) for end in ends)
    return high, low


def power(ends: Ends, exponent: Floats) -> Ends:
    """To a crisp power. A root needs ends of at least 0, and a negative power an interval that does not hold 0."""
    even = (exponent % 2 == 0) & (bounds(ends[0])[0] < 0)
    if even.any():
        ends = tuple(select(even, size, end) for size, end in zip(_sizes(ends), ends, strict=True))  # type: ignore[assignment]
    low, high = (_raised(end, exponent) for end in ends)
    return select(exponent >= 0, low, high), select(exponent >= 0, high, low)


def interval_power(base: Ends, exponent: Ends) -> Ends:
    """The base is at least 0. The power is monotone in each argument, so its extremes are at corners."""
    if _is_known(base) and _is_known(exponent):
        ends = [np.maximum(np.asarray(a), 0) ** np.asarray(b) for a in _distinct(base) for b in _distinct(exponent)]
        return reduce(np.minimum, ends), reduce(np.maximum, ends)
    if (bounds(base[0])[0] > 0).all():
        return exp(multiply(exponent, (atoms.log(base[0]), atoms.log(base[1]))))
    corners = [[powers.of_nonnegative(a, b) for b in _distinct(exponent)] for a in _distinct(base)]
    if len(corners) > 1 and (bounds(exponent[0])[0] < 0).any():
        corners = [corners[0] + corners[1]]
    return atoms.minimum(corners[0]), atoms.maximum(corners[-1])


def exp(ends: Ends) -> Ends:
    low, high = (atoms.exp(end) if isinstance(end, Affine) else np.exp(end) for end in ends)
    return low, high


def log(ends: Ends) -> Ends:
    low, high = (atoms.log(end) if isinstance(end, Affine) else np.log(end) for end in ends)
    return low, high


def log1p(ends: Ends) -> Ends:
    low, high = (atoms.log(end + 1) if isinstance(end, Affine) else np.log1p(end) for end in ends)
    return low, high


def expm1(ends: Ends) -> Ends:
    low, high = (atoms.exp(end) - 1 if isinstance(end, Affine) else np.expm1(end) for end in ends)
    return low, high


def absolute(ends: Ends) -> Ends:
    return ((size := atoms.absolute(ends[0])), size) if ends[0] is ends[1] else _sizes(ends)


def group_sum(end: Crisp, offsets: Ints) -> Crisp:
    if isinstance(end, Affine):
        return summed(end, offsets)
    sums, filled = np.zeros((*end.shape[:-1], len(offsets) - 1)), offsets[1:] > offsets[:-1]
    if filled.any():
        sums[..., filled] = np.add.reduceat(end, offsets[:-1][filled], axis=-1)
    return sums


def group_maximum(end: Crisp, offsets: Ints) -> Crisp:
    if isinstance(end, Affine):
        return atoms.group_maximum(end, offsets)
    return np.maximum.reduceat(end, offsets[:-1], axis=-1)


def _is_known(ends: Ends) -> bool:
    return not isinstance(ends[0], Affine) and not isinstance(ends[1], Affine)


def _distinct(ends: Ends) -> tuple[Crisp, ...]:
    return ends[:1] if ends[0] is ends[1] else ends


def _sizes(ends: Ends) -> Ends:
    """The least and the greatest distance from 0."""
    low, high = ends
    if _is_known(ends):
        low, high = np.asarray(low), np.asarray(high)
        return np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)
    if (bounds(low)[0] >= 0).all():
        return ends
    if (bounds(high)[1] <= 0).all():
        return -high, -low
    return atoms.maximum([low, -high, np.zeros(1)]), atoms.maximum([-low, high])


def _raised(base: Crisp, exponent: Floats) -> Crisp:
    if isinstance(base, Affine):
        return atoms.power(base, exponent)
    return np.where(exponent % 1 != 0, np.maximum(base, 0), base) ** exponent


def _product_with_data(datum: tuple[Floats, Floats], unknown: Ends) -> Ends:
    """[a, b] times [x, y], where only x and y depend on variables. With pos(e) = max(e, 0):

    0 <= a:     [b x - pos((b - a) x),  a y + pos((b - a) y)]
    b <= 0:     [b y - pos((b - a) y),  a x + pos((b - a) x)]
    a < 0 < b:  [a y - pos(a y - b x),  a x + pos(b y - a x)]
    """
    (a, b), (x, y) = datum, unknown
    if a is b or (bounds(x)[0] >= 0).all():
        return (x if x is y else select(a >= 0, x, y)) * a, (x if x is y else select(b >= 0, y, x)) * b
    if (bounds(y)[1] <= 0).all():
        return select(b >= 0, x, y) * b, select(a >= 0, y, x) * a

    def combination(if_positive: tuple, if_negative: tuple, if_straddling: tuple) -> Crisp:
        weights = zip(if_positive, if_negative, if_straddling, strict=True)
        of_x, of_y = (np.where(a >= 0, p, np.where(b <= 0, n, s)) for p, n, s in weights)
        return simplified(x * of_x + y * of_y)  # or each step of a chain would double the terms

    gap = b - a
    low = combination((b, 0), (0, b), (0, a)) - atoms.positive_part(combination((gap, 0), (0, gap), (-b, a)))
    high = combination((0, a), (a, 0), (a, 0)) + atoms.positive_part(combination((0, gap), (gap, 0), (-a, b)))
    return low, high


def _product_of_unknowns(left: Ends, right: Ends) -> Ends:
    """The product's ends, from only those pairs whose signs let them be extreme: each one may cost a disjunction.

    In the least product each factor is its interval's low end if the other is positive, and otherwise its high end.
    In the greatest it is the reverse.
    """
    signs = _possible_signs(left), _possible_signs(right)
    products: dict[tuple[int, int], Crisp] = {}

    def extremes(if_positive: int) -> list[Crisp]:
        corners = [(i, j) for i in (0, 1) for j in (0, 1)]
        fitting = [(i, j) for i, j in corners if signs[1][j][i != if_positive] and signs[0][i][j != if_positive]]
        pairs = {(id(left[i]), id(right[j])): (left[i], right[j]) for i, j in fitting or corners}
        products.update({key: atoms.multiply(*pair) for key, pair in pairs.items() if key not in products})
        return [products[key] for key in pairs]

    lows, highs = extremes(0), extremes(1)
    return lows[0] if len(lows) == 1 else atoms.minimum(lows), highs[0] if len(highs) == 1 else atoms.maximum(highs)


def _possible_signs(ends: Ends) -> list[tuple[bool, bool]]:
    """For each end, whether an entry may be positive, and whether one may be negative. A sure 0 counts as positive."""
    (a, b), (c, d) = map(bounds, ends)
    ranges = (a, np.minimum(b, d)), (np.maximum(a, c), d)
    return [(bool(((most > 0) | (least >= 0)).any()), bool((least < 0).any())) for least, most in ranges]
