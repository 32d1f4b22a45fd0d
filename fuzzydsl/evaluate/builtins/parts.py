"""Parts and summaries of a fuzzy number. The parts of an it2 number are those of its upper layer."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.builtins.registry import builtin
from fuzzydsl.fuzzy import areas, arithmetic, parts
from fuzzydsl.fuzzy.construction import known_corners
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, corners, is_symbolic, is_type2, layers_of
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.merging import interleaved
from fuzzydsl.values.ragged import numbered
from fuzzydsl.values.value import Keys


@builtin("Parts")
def low(a: Quantity) -> Crisp:
    """The left end of the support."""
    return parts.low(a)


@builtin("Parts")
def high(a: Quantity) -> Crisp:
    """The right end of the support."""
    return parts.high(a)


@builtin("Parts")
def width(a: Quantity) -> Crisp:
    """The length of the support."""
    return parts.high(a) - parts.low(a)


@builtin("Parts")
def core(a: Quantity) -> Fuzzy:
    """The interval where the grade is 1."""
    return Fuzzy(corners(a)[1:3])


@builtin("Parts")
def center(a: Quantity) -> Crisp:
    """The midpoint of the core."""
    return parts.center(a)


@builtin("Parts")
def left(a: Quantity) -> Crisp:
    """The left spread, from the core to the end of the support."""
    return corners(a)[1] - corners(a)[0]


@builtin("Parts")
def right(a: Quantity) -> Crisp:
    """The right spread."""
    return corners(a)[3] - corners(a)[2]


@builtin("Parts")
def cut(a: Quantity, h: Crisp) -> Fuzzy:
    """The interval where the grade is at least `h`; the support at 0. Not for it2 numbers."""
    return parts.cut(a, h)


@builtin("Parts")
def lower(a: Quantity) -> Quantity:
    """The lower layer of an it2 number. Any other number is its own layer."""
    return parts.layer(a, -1)


@builtin("Parts")
def upper(a: Quantity) -> Quantity:
    """The upper layer."""
    return parts.layer(a, 0)


@builtin("Parts")
def points(a: Quantity) -> Array:
    """The defining points in ascending order, labelled from 1."""
    offsets, items = interleaved(layers_of(a)[0])
    return Array.of(Group(offsets, (numbered(offsets),), items))


@builtin("Summaries")
def expected(a: Quantity) -> Crisp:
    """The mean of the cuts' midpoints, over both layers: the signed distance, and Yager's third index."""
    return parts.expected(a)


@builtin("Summaries")
def centroid(a: Quantity) -> Quantity:
    """The centre of gravity: Yager's first index. For an it2 number it is an interval."""
    if not isinstance(a, Fuzzy):
        return a
    if not is_type2(a) and len(a.upper) < 4:
        return sum(a.upper[1:], a.upper[0]) / len(a.upper)
    if not is_symbolic(a):
        layers = known_corners(a, -1), known_corners(a)
        return Fuzzy(areas.type2_centroid(*layers)) if is_type2(a) else areas.centroid(layers[0])
    if is_type2(a):
        advice = "rank it by `expected`, or take the centroid of one layer"
        raise ModelError("the centroid of an it2 number that depends on variables has no formula", help=advice)
    t1, t2, t3, t4 = a.upper
    moment = arithmetic.subtract(arithmetic.multiply(t1, t2), arithmetic.multiply(t3, t4))
    ratio = arithmetic.divide(moment, t3 + t4 - t1 - t2)
    return (t1 + t2 + t3 + t4 + coercion.crisp(ratio)) * np.array([1 / 3])


@builtin("Summaries")
def lexicographic(*keys: Crisp) -> Keys:
    """Keys in priority order: the first that differs decides."""
    return Keys(keys)
