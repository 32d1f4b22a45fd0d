"""Expanding `for i in S, j in T if ...` into a scope, with joins in place of products where the filter allows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.problem import Index
from fuzzydsl.crisp.sparse import Ints, offsets_of, owners_of, runs
from fuzzydsl.evaluate.comparison import comparable
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet, distinct, index_of, joint_codes
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Value, expand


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
    if len(loops.binders) > 1 and ((keys := joint_codes(expansion.labels))[1:] < keys[:-1]).any():
        order = np.argsort(keys)
        labels = tuple(labels.take(order) for labels in expansion.labels)
        return Expansion(expansion.scope.child(order), expansion.offsets, labels, expansion.names)
    return expansion


def expanded(outer: Scope, loops: nodes.Loops, over_sets: bool = False) -> Expansion:
    """With `over_sets`, a list stands for the set of its items; otherwise a loop over it keeps its labels."""
    if len(loops.binders) == 1 and not loops.conditions and (plain := _over_named_set(outer, loops.binders[0])):
        return plain
    scope, offsets, conditions = outer, np.arange(outer.count + 1), list(loops.conditions)
    slots: list[str] = []  # where the scopes keep each binder's labels; no user can write such a name
    _refuse_huge_product(outer, loops)
    for position, binder in enumerate(loops.binders):
        later = {other.name for other in loops.binders[position + 1 :]}
        source = _source(scope, binder, over_sets)
        counts, entries = _join(scope, binder, source, conditions, later) or _product(scope, binder, source)
        bindings: dict[str, Value] = {}
        for labels in source.labels:
            slots.append(f"#{len(slots)}")
            bindings[slots[-1]] = labels if entries is None else labels.take(entries)
        if binder.name is not None:
            is_label = source.items is source.labels[0]
            items = source.full_items()
            bindings[binder.name] = (
                bindings[slots[-1]] if is_label else items if entries is None else items.take(entries)
            )
        scope, offsets = scope.child(owners_of(counts), bindings), offsets_of(counts)[offsets]
        while scope.count and conditions and not conditions[0].names & later:
            kept = expand(scope.read(conditions.pop(0), coercion.truths), scope.count)
            if not kept.all():
                scope, offsets = scope.child(np.flatnonzero(kept)), offsets_of(kept)[offsets]
    names = tuple(binder.name or "" for binder in loops.binders)
    return Expansion(scope, offsets, tuple(map(scope.labels, slots)), names)


def _over_named_set(outer: Scope, binder: nodes.Binder) -> Expansion | None:
    """The commonest loop, in a fraction of the steps. That is most of the time of a small model."""
    over, count = binder.over, outer.count
    if not count or not isinstance(over, nodes.Name) or outer.binds(over.name):
        return None
    if not isinstance(source := outer.value(over), Sets) or len(source) != 1:
        return None
    labels = source.single().everyone
    size = len(labels)
    if count > 1:
        _enforce_rows(count * size, binder)
        labels = Labels(labels.set, labels.codes[None].repeat(count, axis=0).ravel())
    scope = outer.child(np.arange(count).repeat(size), {binder.name: labels} if binder.name else {})
    return Expansion(scope, np.arange(count + 1) * size, (labels,), (binder.name or "",))


def _source(scope: Scope, binder: nodes.Binder, over_sets: bool) -> Group:
    if not scope.count:
        return Group.of(Sets.of(LabelSet.counting(0)))
    value = scope.projected(binder.over, lambda inner: inner.value(binder.over))
    if over_sets:
        value = scope.blaming(binder.over, coercion.sets, value)
    if isinstance(value, Sets):
        value = Sets.of(value.single()) if len(value) == 1 else value.pooled()
    return scope.blaming(binder.over, coercion.group, value)


def _product(scope: Scope, binder: nodes.Binder, source: Group) -> tuple[Ints, Ints | None]:
    """For each row, how many items it gets; and which items those are, unless they are simply all in order."""
    if len(source) == scope.count:
        return source.counts, None
    _enforce_rows(scope.count * source.total, binder)
    return np.full(scope.count, source.total), np.tile(np.arange(source.total), scope.count)


def _join(
    scope: Scope, binder: nodes.Binder, source: Group, conditions: list[nodes.Expr], later: set[str | None]
) -> tuple[Ints, Ints] | None:
    """As `_product`, for a filter that begins with `key(item) == value(outer row)`. Those conditions are consumed."""
    if scope.count <= 1 or len(source) != 1 or not source.total or binder.name is None:
        return None
    items = Scope(scope.frame).child(np.zeros(source.total, dtype=np.intp), {binder.name: source.full_items()})
    keys = None
    while conditions and (sides := _join_sides(conditions[0], binder.name, scope, later)):
        own, wanted = comparable(items.value(sides[0]), scope.value(sides[1]))
        if not all(isinstance(side, Labels | np.ndarray) for side in (own, wanted)):
            break
        own, wanted = expand(coercion.labels(own), items.count), expand(coercion.labels(wanted), scope.count)
        codes = np.concatenate([own.codes, own.set.locate(wanted)]) + 1
        keys = codes if keys is None else distinct(keys * (own.set.size + 1) + codes)[1]
        conditions.pop(0)
    if keys is None:
        return None
    own_keys, wanted_keys = keys[: items.count], keys[items.count :]
    sizes = np.bincount(own_keys, minlength=keys.max() + 1)
    _enforce_rows(sizes[wanted_keys].sum(), binder)
    # NumPy sorts small integers by radix, several times faster.
    order = np.argsort(own_keys.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return sizes[wanted_keys], order[runs(offsets_of(sizes)[wanted_keys], sizes[wanted_keys])]


def _join_sides(condition: nodes.Expr, name: str, scope: Scope, later: set[str | None]) -> Sequence[nodes.Expr]:
    if not isinstance(condition, nodes.Compare) or condition.operators != ("==",) or condition.names & later:
        return ()
    for key, value in (condition.operands, condition.operands[::-1]):
        if name in key.names and name not in value.names and not any(map(scope.binds, key.names - {name})):
            return key, value
    return ()


def _refuse_huge_product(scope: Scope, loops: nodes.Loops) -> None:
    """Refuse a plain product of declared sets before any part of it is built."""
    if len(loops.binders) < 2 or loops.conditions:
        return
    own, count = {binder.name for binder in loops.binders}, scope.count
    for binder in loops.binders:
        if not count or binder.over.names & own or any(map(scope.binds, binder.over.names)):
            return
        source = scope.value(binder.over)
        count *= len(source.members) if isinstance(source, Sets) else 1
    _enforce_rows(count, loops)


def _enforce_rows(count: int, node: nodes.Node) -> None:
    limits.enforce("rows", count, "this expands to {} combinations of indices", node.span)
