"""Functions of two fuzzy numbers."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.builtins.registry import Comparison, Entry, Known, builtin
from fuzzydsl.fuzzy import areas, chance, parts
from fuzzydsl.fuzzy.construction import known_corners
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, is_symbolic, is_type2
from fuzzydsl.values import coercion
from fuzzydsl.values.value import Shapes, expand

_FAMILY = "Pairs"


@builtin(_FAMILY)
def hamming(a: Quantity, b: Quantity) -> Crisp:
    """The mean gap at four points a layer, so that a triangle's points weigh 1/4, 1/2 and 1/4."""
    return parts.hamming(a, b)


@builtin(_FAMILY)
def jaccard(a: Known, b: Known) -> Floats:
    """The area under both membership functions over the area under either, summed over both layers."""
    return areas.jaccard((known_corners(a, -1), known_corners(a)), (known_corners(b, -1), known_corners(b)))


@builtin(_FAMILY)
def membership(a: Entry, x: Floats) -> Quantity:
    """The grade of `x` in `a`: a number, or an interval if `a` is type-2."""
    if isinstance(a, Shapes):
        count = max(len(a), len(x))
        x, shapes, (lower, upper) = expand(x, count), expand(a, count).items, np.empty((2, count))
        for shape in set(a.items):
            rows = shapes == shape
            lower[rows], upper[rows] = shape.grades(x[rows])
        return Fuzzy((lower, upper)) if any(shape.is_type2 for shape in a.items) else upper
    number = coercion.known(a)
    lower, upper = (areas.grade(known_corners(number, layer), x) for layer in (-1, 0))
    return Fuzzy((np.minimum(lower, upper), np.maximum(lower, upper))) if is_type2(number) else upper


@builtin(_FAMILY)
def possibility(comparison: Comparison) -> Floats:
    """The degree to which a comparison may hold."""
    return _measure("possibility", comparison)


@builtin(_FAMILY)
def necessity(comparison: Comparison) -> Floats:
    """The degree to which a comparison must hold: 1 less the possibility of its opposite."""
    return _measure("necessity", comparison)


@builtin(_FAMILY)
def credibility(comparison: Comparison) -> Floats:
    """The mean of the possibility and the necessity."""
    return _measure("credibility", comparison)


def _measure(name: str, comparison: Comparison) -> Floats:
    if is_symbolic(comparison.left) or is_symbolic(comparison.right):
        raise ModelError(
            f"before the solve, a {name} can only be one side of a constraint that makes it reach a level",
            help=f"write `constraint c: {name}(a <= b) >= 0.8`. To maximise it, make the level a variable. "
            "To cap a risk such as `possibility(a > b)` at 0.2, write `necessity(a <= b) >= 0.8`",
        )
    return chance.MEASURES[name](comparison.left, comparison.symbol, comparison.right)
