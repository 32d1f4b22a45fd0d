"""Functions of one number."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.builtins.registry import builtin
from fuzzydsl.fuzzy import arithmetic
from fuzzydsl.fuzzy.number import Fuzzy, Quantity

_FAMILY = "Scalar"
# So that floor(0.29 * 100) is 29, although the product rounds to just below it.
_ROUNDING = 1e-9


@builtin(_FAMILY, "abs")
def absolute(x: Quantity) -> Quantity:
    """The absolute value of a crisp number."""
    if isinstance(x, Fuzzy):
        advice = (
            "for the distance between two fuzzy numbers use `hamming(a, b)`, or take a part, as in `abs(center(a))`"
        )
        raise ModelError("`abs` of a fuzzy number is not defined here", help=advice)
    return atoms.absolute(x)


@builtin(_FAMILY)
def exp(x: Quantity) -> Quantity:
    """The exponential, of each point if `x` is fuzzy."""
    return arithmetic.increasing(atoms.exp, x)


@builtin(_FAMILY)
def log(x: Quantity) -> Quantity:
    """The natural logarithm, of each point if `x` is fuzzy."""
    return arithmetic.increasing(atoms.log, x)


@builtin(_FAMILY)
def sqrt(x: Quantity) -> Quantity:
    """The square root, of each point if `x` is fuzzy."""
    return arithmetic.power(x, np.array([0.5]))


@builtin(_FAMILY)
def floor(x: Floats) -> Floats:
    """The greatest whole number that is at most `x`, within 1e-9. For data."""
    return np.floor(x + _ROUNDING)


@builtin(_FAMILY)
def ceil(x: Floats) -> Floats:
    """The least whole number that is at least `x`, within 1e-9. For data."""
    return np.ceil(x - _ROUNDING)
