"""`inf` means no bound or no limit. It may be passed on, compared, shifted and scaled; any other use is an error."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.atoms import RangeError, refuse
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, corners, is_symbolic
from fuzzydsl.values.array import Group

ADVICE = "`inf` can only be a bound, or the limit in `... <= inf`. Leave such entries out, as in `if cap[i] < inf`"
OVERFLOW_ADVICE = "`inf` can only be a bound, or the limit in `... <= inf`; large data can be rescaled to thousands"
# The built-in functions that give a limit when they are given one, or that only order or count their arguments.
_TAKERS = frozenset({
    "min", "max", "sum", "len", "concat", "argmin", "argmax", "abs", "floor", "ceil", "round",
    "low", "high", "center", "expected", "lower", "upper", "straight",
})  # fmt: skip


def signs(value: object) -> Floats | None:
    """For each entry, 1 if it is `inf`, -1 if it is `-inf`, and otherwise 0. None if no entry is infinite.

    A fuzzy number with an endless side, such as a bell, is finite.
    """
    if isinstance(value, Fuzzy):
        low, high = _support(value)
        above, below = low == np.inf, high == -np.inf
        return above * 1.0 - below if above.any() or below.any() else None
    if not isinstance(value, Affine) and not (isinstance(value, np.ndarray) and value.dtype == float):
        return None
    numbers = _constant(value)
    return np.sign(numbers) * infinite if (infinite := np.isinf(numbers)).any() else None


def check_operation(left: Quantity, symbol: str, right: Quantity) -> None:
    found = signs(left), signs(right)
    if found[0] is None and found[1] is None:
        return
    first, second = (np.zeros(1) if each is None else each for each in found)
    if symbol in "+-":
        refuse(first * second == (1 if symbol == "-" else -1), "`inf - inf` has no value", ADVICE)
    elif symbol in "*/":
        refuse((second != 0) & (symbol == "/"), "a number cannot be divided by `inf`", ADVICE, error=RangeError)
        for infinite, factor in ((first, right), (second, left)):
            if is_symbolic(factor):
                has_terms = factor.terms.counts > 0 if isinstance(factor, Affine) else True
                refuse((infinite != 0) & has_terms, "`inf` cannot be a coefficient of a variable", ADVICE)
            low, high = _support(factor)
            holds_zero = (low <= 0) & (high >= 0)
            refuse((infinite != 0) & holds_zero, f"`inf {symbol} 0` has no value", ADVICE)
    else:
        refuse((first != 0) | (second != 0), "`inf` cannot stand in a power", ADVICE, error=RangeError)


def check_argument(function: str, argument: object) -> None:
    """`argument` is as the built-in function gets it."""
    if function in _TAKERS and function != "sum":
        return
    if isinstance(argument, Group):
        argument.read(lambda items: _check_items(function, items, argument))
    elif function != "sum" and (found := signs(argument)) is not None:
        refuse(found != 0, f"`{function}` cannot take `inf`", ADVICE)


def unlimited(left: object, symbol: str, right: object) -> Bools | None:
    """The entries of a relation that set no limit, as in `x <= inf`; None if no side is infinite."""
    found = signs(left), signs(right)
    if found[0] is None and found[1] is None:
        return None
    first, second = (np.zeros(1) if each is None else each for each in found)
    is_infinite = (first != 0) | (second != 0)
    free = {"<=": first < second, ">=": first > second}.get(symbol, np.zeros(1, dtype=bool))
    refuse(is_infinite & ~free, "this `inf` is no limit: nothing can reach it", ADVICE)
    return is_infinite


def _check_items(function: str, items: object, group: Group) -> None:
    if (found := signs(items)) is None:
        return
    if function != "sum":
        refuse(found != 0, f"`{function}` cannot take `inf`", ADVICE)
    rising = np.bincount(group.owners[found > 0], minlength=len(group)) > 0
    refuse((found < 0) & rising[group.owners], "`inf - inf` has no value", ADVICE)


def _support(value: Quantity) -> tuple[Floats, Floats]:
    points = corners(value)
    return _constant(points[0]), _constant(points[-1])


def _constant(value: Crisp) -> Floats:
    return value.constant if isinstance(value, Affine) else value
