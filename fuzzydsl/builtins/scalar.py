"""Functions of one number."""

from __future__ import annotations

import numpy as np

from fuzzydsl.builtins.registry import builtin
from fuzzydsl.crisp.decimals import margin
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.fuzzy import arithmetic
from fuzzydsl.fuzzy.number import Quantity

_FAMILY = "Scalar"


@builtin(_FAMILY, "abs")
def absolute(x: Quantity) -> Quantity:
    """The absolute value."""
    return arithmetic.absolute(x)


@builtin(_FAMILY)
def exp(x: Quantity) -> Quantity:
    """The exponential."""
    return arithmetic.exp(x)


@builtin(_FAMILY)
def log(x: Quantity) -> Quantity:
    """The natural logarithm."""
    return arithmetic.log(x)


@builtin(_FAMILY)
def sqrt(x: Quantity) -> Quantity:
    """The square root."""
    return arithmetic.power(x, np.array([0.5]))


@builtin(_FAMILY)
def at_least_once(p: Quantity, n: Quantity) -> Quantity:
    """`1 - (1 - p)^n`, which keeps its digits where `p` or `n` is tiny."""
    if not isinstance(p, np.ndarray) or not isinstance(n, np.ndarray):
        return arithmetic.at_least_once(p, n)
    # In place, since allocating a long array takes longer than any of these steps.
    found = np.negative(p, out=np.empty(np.broadcast_shapes(p.shape, n.shape)))
    with np.errstate(all="ignore"):
        np.multiply(np.log1p(found, out=found), n, out=found)
        np.subtract(0, np.expm1(found, out=found), out=found)
    if p.max(initial=0) < 1:
        return found
    return np.where(p < 1, found, 1 - np.asarray(arithmetic.power(np.where(p < 1, 1, 1 - p), n)))


@builtin(_FAMILY)
def floor(x: Floats) -> Floats:
    """The greatest whole number that is at most `x`, within 1e-9 or its rounding. For data."""
    return np.floor(x + margin(x))


@builtin(_FAMILY)
def ceil(x: Floats) -> Floats:
    """The least whole number that is at least `x`, within 1e-9 or its rounding. For data."""
    return np.ceil(x - margin(x))


@builtin(_FAMILY, "round")
def rounded(x: Floats, digits: Ints | None = None) -> Floats:
    """The nearest number with so many decimals, or none. A half, within rounding, goes away from 0. For data."""
    unit = 10.0 ** np.clip(0 if digits is None else digits, -300, 300)
    scaled = np.abs(x) * unit
    return np.where(scaled < 2.0**52, np.sign(x) * np.floor(scaled + 0.5 + margin(scaled)) / unit, x) + 0.0
