"""Pairing the rows of a scope with the items of one loop by their keys, at a cost that follows the pairs that exist."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.sparse import Ints, offsets_of, owners_of, runs
from fuzzydsl.evaluate.iteration import keys
from fuzzydsl.evaluate.iteration.comparison import as_key, comparable, equated, members_of
from fuzzydsl.evaluate.memo import Memo
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.value import Value, expand

# Whose names an expression reads: "item" for those of the loop alone, "row" for those bound before it, or "".
Side = Callable[[nodes.Expr], str]
# A key of every item, and the value that it must have for each row.
Equality = tuple[Labels, Labels]


@dataclass(frozen=True)
class Pairs:
    """Row `r` is paired with the items `order[starts[r]:][:counts[r]]`, which ascend."""

    counts: Ints
    starts: Ints
    order: Ints

    @staticmethod
    def listed(rows: Ints, items: Ints, row_count: int, item_count: int) -> Pairs:
        """The pairs, from a list in any order and with repeats."""
        both = np.sort(rows * item_count + items)
        rows, items = np.divmod(both[np.diff(both, prepend=-1) > 0], max(item_count, 1))
        counts = np.bincount(rows, minlength=row_count)
        return Pairs(counts, offsets_of(counts)[:-1], items)

    @property
    def rows(self) -> Ints:
        return owners_of(self.counts)

    def items(self, node: nodes.Node) -> Ints:
        enforce_rows(self.counts.sum(), node)
        return self.order[runs(self.starts, self.counts)]


class Lookup:
    """Items sorted by their keys."""

    def __init__(self, columns: Sequence[Labels]) -> None:
        own = columns[0] if len(columns) == 1 else Labels.tuples(columns)
        # The last place is that of a key that no item has.
        self._keys, self._sizes = own.set, np.bincount(own.codes, minlength=own.set.size + 1)
        self._starts = offsets_of(self._sizes)[:-1]
        # NumPy sorts small integers by radix, several times faster.
        self._order = np.argsort(own.codes.astype(np.min_scalar_type(own.set.size)), kind="stable")

    def pairs(self, wanted: Sequence[Labels], count: int) -> Pairs:
        parts = [part for labels in wanted for part in labels.split()]
        codes = self._keys.locate(wanted[0]) if len(wanted) == 1 else self._keys.locate_parts(parts)
        codes = expand(codes, count)
        return Pairs(self._sizes[codes], self._starts[codes], self._order)


class Items:
    """Those items of a loop that pass its conditions on items alone: their `entries` in the source, and their scope."""

    def __init__(self, scope: Scope, entries: Ints) -> None:
        self.scope, self.entries = scope, entries
        self.memo = Memo()

    def value(self, node: nodes.Expr) -> Value:
        return self.memo.recall(node, lambda: self.scope.value(node))

    def lookup(self, columns: Sequence[Labels]) -> Lookup:
        return self.memo.recall(tuple(columns), lambda: Lookup([expand(each, self.scope.count) for each in columns]))


def is_join(condition: nodes.Expr, side: Side) -> bool:
    """Whether a condition ties the items of a loop to the rows so far by keys."""
    match condition:
        case nodes.Compare(operators=("==",)):
            return set(map(side, condition.operands)) == {"item", "row"}
        case nodes.Compare(operators=("in",), operands=(left, container)):
            sides = set(map(side, parts_of(left)))
            return "item" in sides and (side(container) == "row" or (side(container) == "constant" and "row" in sides))
        case nodes.Logic(operator="or"):
            return all(is_join(operand, side) for operand in condition.operands)
        case nodes.Logic():
            return any(is_join(operand, side) for operand in condition.operands)
    return False


def settles(condition: nodes.Expr, side: Side) -> bool:
    """Whether all the `candidates` for a condition meet it."""
    return isinstance(condition, nodes.Compare) and all(map(side, parts_of(condition.operands[0])))


def is_equality(condition: nodes.Expr) -> bool:
    return isinstance(condition, nodes.Compare) and condition.operators == ("==",)


def parts_of(node: nodes.Expr) -> tuple[nodes.Expr, ...]:
    """The labels before `in`."""
    return node.items if isinstance(node, nodes.ListOf | nodes.TupleOf) else (node,)


def equality(scope: Scope, items: Items, condition: nodes.Expr, side: Side) -> Equality | None:
    """The two sides of `key(item) == value(row)` as labels, if that is what they are."""
    assert isinstance(condition, nodes.Compare)
    key, value = sorted(condition.operands, key=side)
    given = scope.value(value)

    def as_keys(given: Value) -> Equality | None:
        own, wanted = comparable(*equated((items.scope, key, items.value(key)), (scope, value, given), refuse=True))
        if not all(isinstance(each, Labels | np.ndarray) for each in (own, wanted)):
            return None
        # As labels, truths would be words, which no 0 or 1 equals.
        own, wanted = (x if isinstance(x, Labels) else Labels.of(coercion.numbers(x)) for x in (own, wanted))
        return (own, wanted) if own.set.width == wanted.set.width else None

    if isinstance(given, Labels) and scope.frame.join_memo is not None:
        # The keys of the items serve every step of a recurrence, so the whole set is matched to them once.
        found = items.memo.recall((condition, given.set), lambda: as_keys(given.set.everyone))
        return None if found is None else (found[0], found[1].take(given.codes))
    return as_keys(given)


def candidates(scope: Scope, items: Items, condition: nodes.Expr, side: Side) -> Pairs | None:
    """Pairs among which are all that meet a condition for which `is_join` holds."""
    if is_equality(condition):
        found = equality(scope, items, condition, side)
        return None if found is None else items.lookup(found[:1]).pairs(found[1:], scope.count)
    if isinstance(condition, nodes.Compare):
        return _membership(scope, items, condition, side)
    assert isinstance(condition, nodes.Logic)
    joins = [operand for operand in condition.operands if is_join(operand, side)]
    rows, entries = [], []
    for operand in joins if condition.operator == "or" else joins[:1]:
        if (pairs := candidates(scope, items, operand, side)) is None:
            return None
        entries.append(pairs.items(operand))
        rows.append(pairs.rows)
    return Pairs.listed(np.concatenate(rows), np.concatenate(entries), scope.count, items.scope.count)


def enforce_rows(count: float, node: nodes.Node) -> None:
    limits.enforce("rows", count, "this expands to {} combinations of indices", node.span)


def _membership(scope: Scope, items: Items, test: nodes.Compare, side: Side) -> Pairs | None:
    """`(v, w) in arcs` leads from each row to the arcs that have its parts, and from those to the items."""
    written, container = parts_of(test.operands[0]), test.operands[1]
    sides = list(map(side, written))
    given: list[Value | None] = [None] * len(written)
    for k, part in enumerate(written):
        if sides[k] == "item":
            given[k] = as_key(items.scope, part, items.value(part))
        elif sides[k]:
            given[k] = as_key(scope, part, scope.value(part))
    searched = scope.projected(container, lambda rows: rows.value(container))
    sets = scope.blaming(container, members_of, searched, given[0])
    home = sets.single() if len(sets) == 1 else sets.members.set
    if len(written) > 1 and any(isinstance(value, Labels) and value.set.parts for value in given):
        return None
    if len(written) != home.width:
        if len(written) > 1 or not isinstance(given[0], Labels) or given[0].set.root is not home.root:
            return None
        columns, wanted = [home.everyone], [coercion.labels(value) for value in given if value is not None]
    else:
        home, found = scope.blaming(test, keys.joined, scope.frame, home, given, True)
        columns = [column for column, each in zip(home.parts or [home.everyone], sides, strict=True) if each]
        wanted, sides = [labels for labels in found if labels is not None], [each for each in sides if each]
    own, others = ([k for k, each in enumerate(sides) if (each == "item") == is_own] for is_own in (True, False))
    if len(sets) > 1:
        rows, members = owners_of(np.diff(sets.offsets)), sets.members.codes
        for k in others:
            kept = columns[k].codes[members] == expand(columns[k].set.locate(wanted[k]), scope.count)[rows]
            rows, members = rows[kept], members[kept]
    elif others:
        lookup = items.memo.recall((test, home), lambda: Lookup([columns[k] for k in others]))
        pairs = lookup.pairs([wanted[k] for k in others], scope.count)
        members, rows = pairs.items(test), pairs.rows
    else:
        enforce_rows(scope.count * home.size, test)
        rows, members = np.divmod(np.arange(scope.count * home.size), max(home.size, 1))
    pairs = items.lookup([wanted[k] for k in own]).pairs([columns[k].take(members) for k in own], len(members))
    entries = pairs.items(test)
    return Pairs.listed(rows[pairs.rows], entries, scope.count, items.scope.count)


def selection(scope: Scope, members: LabelSet, given: Sequence[Value | None]) -> list[Equality]:
    """For each part of a pattern that selects: that part of every member of the set, and the labels that it needs."""
    members, wanted = keys.joined(scope.frame, members, given, refuse=not _all_columns(given))
    return [(part, labels) for part, labels in zip(members.parts, wanted, strict=True) if labels is not None]


def _all_columns(given: Sequence[Value | None]) -> bool:
    """Two tables in a chain, as in `(p, d) in lanes, (d, c) in legs`, need not have the same labels."""
    return all(value is None or keys.is_column(value) for value in given)
