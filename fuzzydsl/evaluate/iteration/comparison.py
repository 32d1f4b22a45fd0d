"""Comparisons of known values, as in filters, `if` and `check`. Constraints are in `relations`."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.data.periods import are_periods, disorder
from fuzzydsl.data.tables import own_labels
from fuzzydsl.errors import DataError, ModelError, counted
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import keys
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Fuzzy, is_symbolic, simplified_quantity, unified
from fuzzydsl.fuzzy.parts import points
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import codes_in
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.set_algebra import holds, require_same_width
from fuzzydsl.values.table import Cells, Table, as_rows
from fuzzydsl.values.value import Keys, Value

# One side of a comparison: where it was evaluated, how it is written, and its value.
Operand = tuple[Scope, nodes.Expr, Value]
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
    first, second = (simplified_quantity(coercion.quantity(side)) for side in (left, right))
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
    pairs = zip(*(map(np.asarray, points(side)) for side in unified(first, second)), strict=True)
    return _TESTS[symbol](reduce(lambda a, b: abs(a) + abs(b), (_sign(*pair) for pair in pairs)), 0)


def comparable(left: Value, right: Value) -> tuple[Value, Value]:
    """The two operands, as labels if either holds text; otherwise as they are."""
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


def equated(left: Operand, right: Operand, refuse: bool) -> tuple[Value, Value]:
    """The sides of `==` or `!=`. Where that joins a column to a set or a table, the column is spelt as they are."""
    first, second = left[2], right[2]
    if keys.is_column(first) and keys.is_column(second):
        if (rows := _key_field(*right) or _naming_field(right, left)) is not None:
            second = rows
        elif (rows := _key_field(*left) or _naming_field(left, right)) is not None:
            first = rows
    if isinstance(first, Cells) and isinstance(second, Cells) and _has_long_ids(first) and _has_long_ids(second):
        return first.labels(), second.labels()
    return keys.compared(left[0].frame, first, second, refuse)


def _has_long_ids(column: Cells) -> bool:
    """Whether it has whole numbers that are written with more digits than a float holds."""
    if not isinstance(numbers := column.natural(), np.ndarray):
        return False
    return any(column.take(row).texts()[0].isdigit() for row in np.argwhere(np.abs(numbers) >= 2.0**53)[:1])


def as_key(scope: Scope, node: nodes.Expr, value: Value) -> Value:
    """A label to look for in a set. The key of a row, as in `p.plant`, is the row itself."""
    return _key_field(scope, node, value) or value


def is_member(frame: Frame, parts: Sequence[Value], container: Value) -> Bools:
    """Whether each label, or each combination of labels, is in a set or among the items of a list."""
    sets = members_of(container, parts[0])
    home = sets.single() if len(sets) == 1 else sets.members.set
    width = sum(part.set.width if isinstance(part, Labels) else 1 for part in parts)
    if not len(sets.members):
        return np.zeros(1, dtype=bool)
    if width != home.width and (width > 1 or not isinstance(home.root, Table)):
        advice = "give one label for each part, as in `(p, d) in Arc`; `{p for (p, d) in Arc}` takes one part"
        message = f"this gives {counted(width, 'label')}, but a member of the set has {home.width}"
        raise ModelError(message, help=advice)
    if len(parts) > 1:
        parts = [each for part in parts for each in (part.split() if isinstance(part, Labels) else [part])]
    codes = keys.located(frame, home, parts, refuse=True)
    return codes >= 0 if len(sets) == 1 else holds(sets, np.arange(len(sets)), codes)


def members_of(container: Value, sought: Value | None) -> Sets:
    """What `in` looks among. In Python that is the keys of a mapping, so a test that fits only those is refused."""
    sets = coercion.sets(container)
    is_label = isinstance(sought, Labels | Cells) or (isinstance(sought, np.ndarray) and sought.dtype == object)
    if sought is None or not is_label or not isinstance(container, Array) or container.axes[0].positional:
        return sets
    own = coercion.labels(sought).set.root
    has_numbers = len(sets.members) > 0 and _all_numbers(sets.members)
    if has_numbers and np.isnan(own.numbers).all() and keys.overlap(own, container.axes[0].root):
        advice = "to test its labels, keep them in a set, as in `s in Capped`; for its values, write `{v for v in ...}`"
        raise ModelError("`in` looks among the values of this, and only its labels could match", help=advice)
    return sets


def _field_of(scope: Scope, node: nodes.Expr, value: Value) -> tuple[Labels, Table, str] | None:
    """For `r.name`: the rows, their table and the column."""
    if not isinstance(value, Cells) or not isinstance(node, nodes.Field) or not isinstance(node.target, nodes.Name):
        return None
    rows = as_rows(target) if isinstance(target := scope.value(node.target), Labels) else None
    if rows is None or not isinstance(rows.set, Table):
        return None
    return rows, rows.set, rows.set.sheet.find(node.name) or node.name


def _key_field(scope: Scope, node: nodes.Expr, value: Value) -> Labels | None:
    found = _field_of(scope, node, value)
    return found[0] if found and found[1].key_headers == (found[2],) else None


def _naming_field(operand: Operand, other: Operand) -> Labels | None:
    """The column of distinct words that names the rows of a keyless table, unless the other is a longer one."""
    own, theirs = _field_of(*operand), _field_of(*other)
    if own is None or theirs is None or own[1].key_headers or own[1] is theirs[1]:
        return None
    names, others = (
        operand[0].frame.data.spellings.recall((table, header), partial(_distinct_words, table, header))
        for _, table, header in (own, theirs)
    )
    return None if names is None or (others is not None and others.size > names.size) else Labels(names, own[0].codes)


def _distinct_words(table: Table, header: str) -> LabelSet | None:
    cells = table.sheet.column(header)
    if cells.blank().any() or cells.labels().set.size < table.size:
        return None
    if (labels := own_labels(cells).set).size < table.size or _all_numbers(labels.everyone):
        return None
    labels.name = table.name
    return labels


def _as_number(value: Value, other: Value) -> Value:
    if not isinstance(value, Cells):
        return value
    return value.truths() if isinstance(other, np.ndarray) and other.dtype == bool else value.quantities()


def _compare_labels(left: Labels, symbol: str, right: Labels) -> Bools:
    """Numbers are ordered by value, and other labels by their place in a declared set."""
    if symbol in ("==", "!="):
        if left.set.parts or right.set.parts:
            require_same_width(left, right)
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
    if are_periods(home) and (cause := disorder(home)):
        raise DataError(cause, help=f"`{symbol}` follows the order of the set, so its periods must run oldest first")
    return _TESTS[symbol](codes_in(home, [left]), codes_in(home, [right]))


def _all_numbers(labels: Labels) -> bool:
    return not labels.set.parts and (labels.set.members.dtype != object or not np.isnan(labels.set.numbers).any())


def _sign(left: Floats, right: Floats) -> Floats:
    gap = left - right
    is_rounding = (np.abs(gap) <= _ROUNDING * np.abs(left)) & (np.abs(gap) < 0.5)
    return np.where(is_rounding | (left == right), 0.0, np.sign(gap))
