"""Parts and summaries of a fuzzy number. The parts of an it2 number are those of its upper layer."""

from __future__ import annotations

from fuzzydsl.builtins.registry import builtin
from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.crisp.buffer import difference
from fuzzydsl.fuzzy import geometry, parts
from fuzzydsl.fuzzy.number import Fuzzy, Quantity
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
    return difference(parts.high(a), parts.low(a))


@builtin("Parts")
def core(a: Quantity) -> Fuzzy:
    """The interval where the grade is 1."""
    return parts.core(a)


@builtin("Parts")
def center(a: Quantity) -> Crisp:
    """The midpoint of the core."""
    return parts.center(a)


@builtin("Parts")
def left(a: Quantity) -> Crisp:
    """The left spread, from the core to the end of the support."""
    return parts.left(a)


@builtin("Parts")
def right(a: Quantity) -> Crisp:
    """The right spread."""
    return parts.right(a)


@builtin("Parts")
def cut(a: Quantity, h: Crisp) -> Fuzzy:
    """The alpha-cut at the alpha level `h`, where the grade is at least `h`; the support at 0. Not for it2 numbers."""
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
    offsets, items = interleaved(parts.points(parts.layer(a, 0)))
    return Array.of(Group(offsets, (numbered(offsets),), items))


@builtin("Summaries")
def expected(a: Quantity, optimism: Crisp | None = None) -> Crisp:
    """The mean of the cuts' midpoints, over both layers: the signed distance, and Yager's third index. An `optimism`
    from 0 to 1 weighs their high ends against their low ends, as in Liou and Wang's index; it is 0.5 by default."""
    return parts.expected(a, optimism)


@builtin("Summaries")
def centroid(a: Quantity) -> Quantity:
    """The centre of gravity: Yager's first index. For an it2 number it is an interval."""
    return geometry.centroid(a)


@builtin("Summaries")
def lexicographic(*keys: Crisp) -> Keys:
    """Keys in priority order: the first that differs decides."""
    return Keys(keys)
