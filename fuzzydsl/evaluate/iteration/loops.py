"""Expanding `for i in S, j in T if ...` into a scope, as a sequence of joins.

The rows are those of the loops as written, in that order. But a condition is applied as early as the names in it
allow, wherever it stands. If it fails there, an earlier one may have been its guard, so it is kept to its turn.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from fuzzydsl.crisp.problem import Index
from fuzzydsl.crisp.sparse import Ints, offsets_of, owners_of, runs
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.iteration import joins, patterns, planning
from fuzzydsl.evaluate.iteration.joins import Equality, Items, Pairs, Side, enforce_rows
from fuzzydsl.evaluate.iteration.keys import MistypedKey
from fuzzydsl.evaluate.iteration.planning import Loop
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet, index_of, joint_codes
from fuzzydsl.values.ragged import Sets, places_in_groups
from fuzzydsl.values.value import Value, expand

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Expansion:
    """The rows of some loops. Those of the outer row `r` are `offsets[r]:offsets[r + 1]`."""

    scope: Scope
    offsets: Ints
    labels: tuple[Labels, ...]
    names: tuple[str, ...]

    @property
    def index(self) -> Index:
        return index_of(self.labels)

    def evaluate(self, node: nodes.Expr) -> Value:
        return self.scope.value(node) if self.scope.count else np.zeros(0)

    def group(self, items: Value) -> Group:
        return Group(self.offsets, self.labels, items, self.names)

    def holding(self, cells: Value) -> Value:
        """A declaration's value, given a cell for each row."""
        return Array.of(self.group(cells)) if self.labels else cells


def declared(scope: Scope, loops: nodes.Loops | None) -> Expansion:
    """The rows of a declaration's brackets, in the order of its array's cells. With no brackets there is one."""
    if loops is None:
        return Expansion(scope, np.arange(2), (), ())
    expansion = expanded(scope, loops, over_sets=True)
    may_be_unsorted = len(loops.binders) > 1 or loops.binders[0].pattern
    if may_be_unsorted and ((keys := joint_codes(expansion.labels))[1:] < keys[:-1]).any():
        order = np.argsort(keys)
        labels = tuple(labels.take(order) for labels in expansion.labels)
        return Expansion(expansion.scope.child(order), expansion.offsets, labels, expansion.names)
    return expansion


def expanded(outer: Scope, loops: nodes.Loops, over_sets: bool = False) -> Expansion:
    """The scope of the loops. With `over_sets`, a list stands for the set of its items; else it keeps its labels."""
    if len(loops.binders) == 1 and not loops.conditions and (plain := _over_fixed_set(outer, loops.binders[0])):
        return plain
    if len(loops.binders) > 1:
        enforce_rows(product_size(outer, loops), loops)
    in_turn: set[nodes.Node] = {
        condition
        for condition in loops.conditions
        if planning.may_solve(outer, condition) or planning.reads_unfinished(outer, condition)
    }
    while True:
        try:
            return _Expander(outer, loops, over_sets, in_turn).expansion()
        except _TooEarly as failure:
            in_turn.add(failure.node)


def product_size(scope: Scope, loops: nodes.Loops | None) -> int:
    """The number of rows of a plain product of declared sets, before any part of it is built. Otherwise 0."""
    if loops is None or loops.conditions:
        return 0
    count, own = scope.count, set[str]()
    for binder in loops.binders:
        read = binder.over.names.union(*(part.names for part in binder.pattern))
        if not count or read & own or any(map(scope.binds, read)) or len(binder.indices) < len(binder.pattern):
            return 0
        source = scope.value(binder.over)
        count *= len(source.members) if isinstance(source, Sets) else 1
        own.update(binder.indices)
    return count


def _over_fixed_set(outer: Scope, binder: nodes.Binder) -> Expansion | None:
    """The commonest loop, in a fraction of the steps. That is most of the time of a small model."""
    over, count = binder.over, outer.count
    if (
        not count
        or binder.pattern
        or not isinstance(over, nodes.Name | nodes.Range)
        or any(map(outer.binds, over.names))
    ):
        return None
    if not isinstance(source := outer.value(over), Sets) or len(source) != 1:
        return None
    labels = source.single().everyone
    size = len(labels)
    if count > 1:
        enforce_rows(count * size, binder)
        labels = Labels(labels.set, labels.codes[None].repeat(count, axis=0).ravel())
    scope = outer.child(np.arange(count).repeat(size), {binder.name: labels} if binder.name else {})
    scope.loop_labels = (labels,)
    return Expansion(scope, np.arange(count + 1) * size, (labels,), (binder.name or "",))


class _TooEarly(Exception):
    """A condition, or the loops as a whole, failed out of their written order."""

    def __init__(self, node: nodes.Node) -> None:
        super().__init__()
        self.node = node


class _Source:
    """What one loop ranges over: a group for each row, or one for all. It gives the bindings of any of its entries."""

    def __init__(self, scope: Scope, loop: Loop, over_sets: bool) -> None:
        binder = loop.binder
        self.group = group = _group(scope, binder, over_sets)
        self.values: dict[str, Value] = {} if binder.name is None else {binder.name: group.full_items()}
        self.labels = group.labels
        self.names: tuple[str, ...] = (binder.name or "",)
        self.members: Labels | None = None
        if binder.pattern:
            self.members = members = scope.blaming(binder, patterns.members, binder, group)
            parts = members.set.parts if members is members.set.everyone else members.split()
            free = {k: part for k, part in enumerate(binder.pattern) if k not in loop.selectors}
            self.names = tuple(part.name for part in free.values() if isinstance(part, nodes.Name))
            self.values = {name: parts[k] for k, name in zip(free, self.names, strict=True) if name != "_"}
            if loop.selectors and group.items is group.labels[0]:
                self.labels = tuple(parts[k] for k in free)
        # The scopes keep the labels under names that no user can write.
        self.slots = [f"#{loop.position}.{k}" for k in range(len(self.labels))]

    def bindings(self, entries: Ints | None, labelled: bool = False) -> dict[str, Value]:
        values = self.values | (dict(zip(self.slots, self.labels, strict=True)) if labelled else {})
        if entries is None:
            return values
        taken = {id(value): value for value in values.values()}
        taken = {key: value.take(entries) for key, value in taken.items()}
        return {name: taken[id(value)] for name, value in values.items()}


def _group(scope: Scope, binder: nodes.Binder, over_sets: bool) -> Group:
    if not scope.count:
        return Group.of(Sets.of(LabelSet.counting(0)))
    value = scope.projected(binder.over, lambda inner: inner.value(binder.over))
    if over_sets:
        value = scope.blaming(binder.over, coercion.sets, value)
    if isinstance(value, Sets):
        value = Sets.of(value.single()) if len(value) == 1 else value.pooled()
    return scope.blaming(binder.over, coercion.group, value)


class _Expander:
    """One attempt. A condition `in_turn` waits for all before it; with the loops in it, they keep their order."""

    def __init__(self, outer: Scope, loops: nodes.Loops, over_sets: bool, in_turn: set[nodes.Node]) -> None:
        self.loops, self.over_sets, self.in_turn = loops, over_sets, in_turn
        self.scope, self.offsets = outer, np.arange(outer.count + 1)
        self.waiting, self.conditions = planning.loops_of(outer, loops.binders), list(loops.conditions)
        self.reordered = False

    def expansion(self) -> Expansion:
        sources: dict[int, _Source] = {}
        try:
            while self.waiting:
                is_fixed = self.loops in self.in_turn
                loop = self.waiting[0] if is_fixed else planning.next_loop(self.scope, self.waiting, self.conditions)
                self.reordered |= loop is not self.waiting[0]
                self.waiting.remove(loop)
                sources[loop.position] = self._expand(loop)
        except FuzzyError as error:
            if self.reordered and not isinstance(error, MistypedKey):
                raise _TooEarly(self.loops) from None
            raise
        scope, positions = self.scope, sorted(sources)
        if self.reordered and scope.count > 1:
            entries = [np.broadcast_to(np.asarray(scope.lookup(f"#{k}")), scope.count) for k in reversed(positions)]
            scope = scope.child(np.lexsort([*entries, owners_of(np.diff(self.offsets))]))
        labels = scope.loop_labels = tuple(
            scope.labels(slot) for position in positions for slot in sources[position].slots
        )
        names = tuple(name for position in positions for name in sources[position].names)
        # A pattern whose parts all select finds one member or none.
        return Expansion(scope, self.offsets, labels or (_first(scope.count),), names)

    def _expand(self, loop: Loop) -> _Source:
        """Add one loop to the scope. Its items are found once for each distinct row of the names that decide them."""
        scope, later = self.scope, planning.bound_by(self.waiting)
        deciding = loop.reads.union(*(condition.names - loop.binds - later for condition in self.conditions))
        filtered = any(not condition.names & later for condition in self.conditions)
        rows = scope.distinct(deciding) if filtered else scope
        source = _Source(rows, loop, self.over_sets)
        counts, entries = self._matches(rows, loop, source, later)
        if rows.shared is not None and rows is not scope:
            starts, counts = offsets_of(counts)[rows.shared], counts[rows.shared]
            enforce_rows(counts.sum(), loop.binder)
            entries = runs(starts, counts) if entries is None else entries[runs(starts, counts)]
        bindings = source.bindings(entries, labelled=True)
        if self.loops.conditions and len(self.loops.binders) > 1:
            places = places_in_groups(source.group.offsets)
            bindings[f"#{loop.position}"] = places if entries is None else places[entries]
        self.scope, self.offsets = scope.child(owners_of(counts), bindings), offsets_of(counts)[self.offsets]
        return source

    def _matches(self, scope: Scope, loop: Loop, source: _Source, later: frozenset[str]) -> tuple[Ints, Ints | None]:
        """For each row, how many items it gets; and which entries those are, unless they are simply all in order."""
        group, side = source.group, planning.side_for(scope, loop, later)
        if not scope.count or not group.total:
            return np.zeros(scope.count, dtype=np.int64), np.arange(0)
        selected = self._selection(scope, loop, source)
        if len(group) > 1:
            counts, entries = group.counts, None
            for part, wanted in selected:
                kept = expand(part.set.locate(wanted), scope.count)[group.owners] == part.codes
                counts, entries = _kept(counts, entries, kept if entries is None else kept[entries])
        else:
            counts, entries = self._joined(scope, loop, source, selected, side)
        for condition in list(self.conditions):
            if not counts.any():
                break
            if not condition.names & later and self._may_apply(condition):
                trial = scope.child(owners_of(counts), source.bindings(entries))
                kept = expand(self._applied(condition, partial(trial.read, condition, coercion.truths)), trial.count)
                counts, entries = _kept(counts, entries, kept)
                self.conditions.remove(condition)
        return counts, entries

    def _selection(self, scope: Scope, loop: Loop, source: _Source) -> list[Equality]:
        if not loop.selectors or (members := source.members) is None:
            return []
        positions = range(len(loop.binder.pattern))
        given = [
            patterns.selector(scope, loop.binder, k, members.set) if k in loop.selectors else None for k in positions
        ]
        selected = scope.blaming(loop.binder, joins.selection, scope, members.set, given)
        is_whole = members is members.set.everyone
        return [(part if is_whole else part.take(members.codes), wanted) for part, wanted in selected]

    def _joined(
        self, scope: Scope, loop: Loop, source: _Source, selected: Sequence[Equality], side: Side
    ) -> tuple[Ints, Ints | None]:
        """The matches where all rows share one source. The conditions that are settled here are consumed."""
        if not selected and not self.conditions:
            if scope.count == 1:
                return source.group.counts, None
            enforce_rows(scope.count * source.group.total, loop.binder)
            return np.full(scope.count, source.group.total), np.tile(np.arange(source.group.total), scope.count)
        items = self._items(scope, loop, source, side)
        size = items.scope.count
        if not size:
            return np.zeros(scope.count, dtype=np.int64), np.arange(0)
        equal = [(items.memo.recall(part, partial(part.take, items.entries)), wanted) for part, wanted in selected]
        for condition in list(self.conditions):
            if joins.is_equality(condition) and joins.is_join(condition, side) and self._may_apply(condition):
                found = self._applied(condition, partial(joins.equality, scope, items, condition, side))
                if found is not None:
                    equal.append(found)
                    self.conditions.remove(condition)
        pairs = Pairs(np.full(scope.count, size), np.zeros(scope.count, dtype=np.int64), np.arange(size))
        if equal:
            pairs = items.lookup([own for own, _ in equal]).pairs([wanted for _, wanted in equal], scope.count)
        narrower = [c for c in self.conditions if c not in self.in_turn and joins.is_join(c, side)]
        if narrower and (not equal or pairs.counts.sum() > 4 * (scope.count + size)):
            fewer = self._applied(narrower[0], partial(joins.candidates, scope, items, narrower[0], side), early=True)
            if fewer is not None:
                if joins.settles(narrower[0], side):
                    self.conditions.remove(narrower[0])
                counts, found_items = fewer.counts, fewer.items(loop.binder)
                for own, wanted in equal:
                    codes = expand(own.set.locate(wanted), scope.count)[owners_of(counts)]
                    counts, found_items = _kept(counts, found_items, codes == expand(own, size).codes[found_items])
                return counts, items.entries[found_items]
        return pairs.counts, items.entries[pairs.items(loop.binder)]

    def _items(self, scope: Scope, loop: Loop, source: _Source, side: Side) -> Items:
        """Apply the conditions that read the item alone."""
        own = []
        for condition in list(self.conditions):
            if side(condition) == "item" and self._may_apply(condition):
                own.append((condition, condition is not self.conditions[0]))
                self.conditions.remove(condition)

        def filtered() -> Items:
            entries = np.arange(source.group.total)
            rows = Scope(scope.frame).child(np.zeros(len(entries), dtype=np.intp), source.bindings(None))
            for condition, early in own:
                if rows.count:
                    truths = self._applied(condition, partial(rows.read, condition, coercion.truths), early)
                    kept = np.flatnonzero(expand(truths, rows.count))
                    rows, entries = rows.child(kept), entries[kept]
            return Items(rows, entries)

        memo, group = scope.frame.join_memo, source.group
        if memo is None or group.items is not group.labels[0]:
            return filtered()
        return memo.recall((loop.binder, group.labels[0], *own), filtered)

    def _may_apply(self, condition: nodes.Expr) -> bool:
        return condition not in self.in_turn or condition is self.conditions[0]

    def _applied(self, condition: nodes.Expr, apply: Callable[[], _Result], early: bool | None = None) -> _Result:
        try:
            return apply()
        except FuzzyError as error:
            early = condition is not self.conditions[0] if early is None else early
            if early and condition not in self.in_turn and not isinstance(error, MistypedKey):
                raise _TooEarly(condition) from None
            error.span = error.span or condition.span
            raise


def _kept(counts: Ints, entries: Ints | None, kept: Ints) -> tuple[Ints, Ints]:
    places = np.flatnonzero(kept)
    return np.diff(np.searchsorted(places, offsets_of(counts))), places if entries is None else entries[places]


def _first(count: int) -> Labels:
    return Labels(LabelSet.counting(1), np.zeros(count, dtype=np.int64))
