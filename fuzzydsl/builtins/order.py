"""Ranks, and positions in sets."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.builtins.aggregates import sort_keys, tie_margins
from fuzzydsl.builtins.registry import builtin
from fuzzydsl.crisp.sparse import Floats, Ints, offsets_of
from fuzzydsl.data.periods import disorder
from fuzzydsl.errors import DataError, ModelError
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet, distinct, united
from fuzzydsl.values.merging import concatenate
from fuzzydsl.values.ragged import Hesitant, Sets, numbered
from fuzzydsl.values.value import Value, expand

_FAMILY = "Order"


@builtin(_FAMILY)
def rank(xs: Group, descending: bool = False, ties: str = "average") -> Array:
    """Each value's place, 1 for the least, under the same labels. Values within 1e-9 or rounding tie, and share their
    `"average"` or their `"min"` place."""
    if ties not in ("average", "min"):
        raise ModelError(f"`ties` cannot be `{ties}`", help='write `ties = "average"` or `ties = "min"`')
    xs = xs.leaves()
    if not xs.total:
        return Array.of(xs)
    tied = xs.owners  # items that no key has told apart yet share a number, and the numbers follow the order
    for key in xs.read(sort_keys):
        key = -key if descending else key
        order = np.lexsort((key, tied))
        parted = (np.diff(tied[order]) != 0) | (np.diff(key[order]) > tie_margins(xs, key)[order][1:])
        tied = np.empty_like(tied)
        tied[order] = offsets_of(parted)
    sizes = np.bincount(tied)
    places = offsets_of(sizes)[tied] - xs.offsets[xs.owners] + 1.0
    return Array.of(replace(xs, items=places + (sizes[tied] - 1) / 2 if ties == "average" else places))


@builtin(_FAMILY)
def sort(xs: Group, descending: bool = False) -> Array:
    """Known crisp numbers in order, as a plain list. Their labels are gone, so weights meet them by position."""
    xs = xs.leaves()
    keys = [-key if descending else key for key in xs.read(sort_keys)]
    items = coercion.natural(xs.full_items()).take(np.lexsort((*keys[::-1], xs.owners)))
    return Array.of(Group(xs.offsets, (numbered(xs.offsets, positional=True),), items))


@builtin(_FAMILY, "ord")
def position(t: Value) -> Floats:
    """The position of a member in its set, from 1."""
    return _member(t, "ord").codes + 1.0


@builtin(_FAMILY)
def prev(t: Value, k: Ints | None = None) -> Labels:
    """The member `k` places before `t`, one by default. A negative `k` looks ahead."""
    member = _member(t, "prev")
    codes = member.codes - (1 if k is None else k)
    if (outside := (codes < 0) | (codes >= member.set.size)).any():
        row = int(outside.argmax())
        side = "before" if codes[row] < 0 else "after"
        advice = "guard the ends, as in `start if ord(t) == 1 else stock[prev(t)]`"
        raise ModelError(f"there is no such member {side} `{member.text(row)}`", help=advice, row=row)
    return Labels(member.set, codes)


@builtin(_FAMILY)
def nth(members: Sets, k: Ints) -> Labels:
    """The `k`-th member of a set, from 1."""
    members = Sets.of(_in_order(members.single())) if len(members) == 1 else members.pooled()
    k, sizes = np.broadcast_arrays(k, np.diff(members.offsets))
    if (outside := (k < 1) | (k > sizes)).any():
        row = int(outside.argmax())
        raise ModelError(f"there is no member {k[row]} in a set of {sizes[row]}", help="members count from 1", row=row)
    return members.members.take(members.offsets[:-1] + k - 1)


@builtin(_FAMILY)
def concat(*xs: Value) -> Value:
    """The entries of lists or labelled values, or the members of sets, one after another.
    Labels are kept, and the items of a plain list are labelled by their new position."""
    count = max(map(len, xs))
    groups = [_entries(expand(coercion.natural(value), count)) for value in xs]
    order = np.argsort(np.concatenate([group.owners for group in groups]), kind="stable")
    offsets = offsets_of(np.sum([group.counts for group in groups], axis=0))
    items = concatenate([group.full_items() for group in groups]).take(order)
    if all(isinstance(value, Sets) for value in xs):
        return Sets.collect(offsets, coercion.labels(items))
    places = numbered(offsets, positional=True)
    if all(group.labels[0].set.positional for group in groups):
        return Array.of(Group(offsets, (places,), items))
    new_places = np.split(np.argsort(order), np.cumsum([group.total for group in groups])[:-1])
    parts = [
        Labels(LabelSet(places.set.members), places.codes[own]) if group.labels[0].set.positional else group.labels[0]
        for group, own in zip(groups, new_places, strict=True)
    ]
    result = Group(offsets, (labels := united(parts).take(order).compacted(),), items)
    first, numbers = distinct(result.owners * labels.set.size + labels.codes)
    if len(first) < len(labels):
        entry = int((first[numbers] != np.arange(len(labels))).argmax())
        advice = 'give the entries other labels, as in `{"name": value}`'
        raise ModelError(f"the label `{labels.text(entry)}` would occur twice", help=advice, row=result.owners[entry])
    return Array.of(result)


def require_order(members: LabelSet) -> None:
    """Refuse to use an order that the data leave in doubt."""
    if cause := disorder(members):
        raise DataError(cause, help="`ord`, `prev` and `nth` need one order, with any periods oldest first")


def _in_order(members: LabelSet) -> LabelSet:
    require_order(members)
    return members


def _member(value: Value, function: str) -> Labels:
    if not isinstance(value, Labels):
        raise coercion.unfit(value, "a member of a set", f"use an index, as in `{function}(t) for t in Month`")
    if value.set.pooled:
        advice = "declare the set with `set`, and filter it with `if`"
        raise ModelError(f"`{function}` needs a set that is the same for every index", help=advice)
    require_order(value.set)
    return value


def _entries(value: Value) -> Group:
    """One label for each entry. A single number counts as a plain list of one."""
    if not isinstance(value, Array | Sets | Hesitant):
        offsets = np.arange(len(value) + 1)
        return Group(offsets, (numbered(offsets, positional=True),), value)
    group = Group.of(value)
    if isinstance(value, Hesitant):
        return replace(group, labels=(numbered(group.offsets, positional=True),))
    if len(group.labels) > 1:
        raise ModelError("`concat` joins values with one index", help="join their rows, as in `concat(a[i], b[i])`")
    return group
