"""Functions of two fuzzy numbers."""

from __future__ import annotations

from fuzzydsl.builtins.registry import Comparison, Known, builtin
from fuzzydsl.crisp.affine import Affine, Crisp, simplified
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import chance, geometry, parts
from fuzzydsl.fuzzy.construction import from_points, layers_differ
from fuzzydsl.fuzzy.goals import grade_of_unknown
from fuzzydsl.fuzzy.membership import grades
from fuzzydsl.fuzzy.number import Quantity, is_symbolic, is_type2

_FAMILY = "Pairs"


@builtin(_FAMILY)
def hamming(a: Quantity, b: Quantity) -> Crisp:
    """The mean gap at four points a layer, so that a triangle's points weigh 1/4, 1/2 and 1/4."""
    return parts.hamming(a, b)


@builtin(_FAMILY)
def jaccard(a: Known, b: Known) -> Floats:
    """The area under both membership functions over the area under either, summed over both layers."""
    return geometry.jaccard(a, b)


@builtin(_FAMILY)
def membership(a: Known, x: Crisp) -> Quantity:
    """The grade of `x` in `a`: a number, or an interval if `a` has layers that differ. `x` may hold variables."""
    a = a if layers_differ(a).any() else parts.layer(a, 0)
    if isinstance(x := simplified(x), Affine):
        return grade_of_unknown(a, x)
    least, greatest = grades(a, x)
    return from_points(least, greatest) if is_type2(a) else greatest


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
            f"before the solve, a {name} can only be one side of a constraint that makes it reach an alpha level",
            help=f"write `constraint c: {name}(a <= b) >= 0.8`. To maximise it, make the alpha level a variable. "
            "To cap a risk such as `possibility(a > b)` at 0.2, write `necessity(a <= b) >= 0.8`",
        )
    return chance.MEASURES[name](comparison.left, comparison.symbol, comparison.right)
