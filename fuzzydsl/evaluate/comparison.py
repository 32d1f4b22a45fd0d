"""Comparisons of known values, as in filters, `if` and `check`. Constraints are in `relations`."""

from __future__ import annotations

import operator
from functools import reduce

import numpy as np

from fuzzydsl.crisp.affine import Affine, simplified
from fuzzydsl.crisp.sparse import Bools, Floats, owners_of
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy.arithmetic import increasing
from fuzzydsl.fuzzy.construction import numbers_of
from fuzzydsl.fuzzy.number import Fuzzy, is_symbolic, unified
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import codes_in
from fuzzydsl.values.labels import Labels
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Keys, Value

_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# Fractions this close are equal, so that weights of 0.1, 0.2 and 0.7 sum to 1.
_ROUNDING = 1e-14


def compare(left: Value, symbol: str, right: Value) -> Bools:
    left, right = comparable(left, right)
    if isinstance(left, Labels) and isinstance(right, Labels):
        return _compare_labels(left, symbol, right)
    if isinstance(left, Keys) and isinstance(right, Keys) and len(left.keys) == len(right.keys):
        signs = [_sign(*map(coercion.numbers, pair)) for pair in zip(left.keys, right.keys, strict=True)]
        return _TESTS[symbol](reduce(lambda first, then: np.where(first != 0, first, then), signs), 0)
    first, second = (increasing(simplified, coercion.quantity(side)) for side in (left, right))
    if symbol not in ("==", "!=") and (isinstance(first, Fuzzy) or isinstance(second, Fuzzy)):
        raise ModelError(
            "a fuzzy comparison needs a reading",
            help=f"compare summaries, as in `expected(a) {symbol} expected(b)`, or take `possibility(a {symbol} b)`",
        )
    if is_symbolic(first) or is_symbolic(second):
        raise ModelError(
            "this condition depends on variables, so it is not known before the solve",
            help="say it with `max`, `min` or a binary variable: `a <= 0 or b <= 0` is `min(a, b) <= 0`",
        )
    pairs = zip(*map(numbers_of, unified(first, second)), strict=True)
    return _TESTS[symbol](reduce(lambda a, b: abs(a) + abs(b), (_sign(*pair) for pair in pairs)), 0)


def comparable(left: Value, right: Value) -> tuple[Value, Value]:
    """Both as labels if either holds text; otherwise as they are."""
    if isinstance(left, Cells) and isinstance(right, Cells):
        left, right = left.natural(), right.natural()
    for one, other in ((left, right), (right, left)):
        is_text = isinstance(one, np.ndarray) and one.dtype == object
        is_label = isinstance(one, Labels) and (not _all_numbers(one) or isinstance(other, Labels))
        if (is_text or is_label) and not isinstance(other, Affine | Fuzzy):
            return coercion.labels(left), coercion.labels(right)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Cells) and isinstance(other, Labels) and isinstance(one.natural(), Labels):
            return coercion.labels(left), coercion.labels(right)
    return _as_number(left, right), _as_number(right, left)


def is_member(parts: list[Labels], container: Value) -> Bools:
    """Whether each label, or each combination of labels, is in a set or among the items of a list."""
    sets = coercion.sets(container)
    home = sets.single() if len(sets) == 1 else sets.members.set
    if len(parts) > 1 and len(parts) != len(home.parts):
        raise ModelError(f"this gives {len(parts)} labels, but a member of the set has {len(home.parts) or 1}")
    codes = home.locate(parts[0]) if len(parts) == 1 else home.locate_parts(parts)
    if len(sets) == 1:
        return codes >= 0
    held = owners_of(np.diff(sets.offsets)) * home.size + sets.members.codes
    return (codes >= 0) & np.isin(np.arange(len(sets)) * home.size + codes, held)


def _as_number(value: Value, other: Value) -> Value:
    if not isinstance(value, Cells):
        return value
    return value.truths() if isinstance(other, np.ndarray) and other.dtype == bool else value.quantities()


def _compare_labels(left: Labels, symbol: str, right: Labels) -> Bools:
    """Numbers are ordered by value, and other labels by their place in a declared set."""
    if symbol in ("==", "!="):
        return _TESTS[symbol](left.codes, left.set.locate(right))
    if _all_numbers(left) and _all_numbers(right):
        return _TESTS[symbol](coercion.numbers(left), coercion.numbers(right))
    home = max(left.set, right.set, key=lambda candidate: (candidate.name is not None, candidate.size))
    if home.name is None:
        words = right if _all_numbers(left) else left
        raise ModelError(
            f'"{words.text(int(np.isnan(words.set.numbers[words.codes]).argmax()))}" is text, which has no order',
            help="compare texts with `==`, or compare members of a set, which follow its order",
        )
    return _TESTS[symbol](codes_in(home, [left]), codes_in(home, [right]))


def _all_numbers(labels: Labels) -> bool:
    return not labels.set.parts and (labels.set.members.dtype != object or not np.isnan(labels.set.numbers).any())


def _sign(left: Floats, right: Floats) -> Floats:
    gap = left - right
    return np.where((np.abs(gap) <= _ROUNDING * np.abs(left)) & (np.abs(gap) < 0.5), 0.0, np.sign(gap))
