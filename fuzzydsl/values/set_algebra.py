"""Union, intersection, difference and product of sets. Members keep their order, those of the left side first."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.sparse import Bools, Ints, offsets_of, owners_of, runs
from fuzzydsl.errors import ModelError, counted
from fuzzydsl.values.labels import Labels, LabelSet, united
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import expand

OPERATORS = ("|", "&", "-", "*")


def combined(left: Sets, symbol: str, right: Sets, locate: Callable[[LabelSet, Labels], Ints]) -> Sets:
    """`locate` gives the code of the member that each label means, however it is spelt, or -1."""
    if symbol == "*":
        return _product(left, right)
    require_same_width(left.members, right.members)
    if symbol == "|":
        codes = locate(left.members.set, right.members)
        is_respelt = (codes != left.members.set.locate(right.members)).any()
        return _union(left, _filtered(right, left, codes, wanted=False) if is_respelt else right)
    return _filtered(left, right, locate(right.members.set, left.members), wanted=symbol == "&")


def holds(sets: Sets, rows: Ints, codes: Ints) -> Bools:
    """Whether the sets of some rows have these members, given as codes in `sets.members.set` or as -1."""
    if len(sets) == 1 and sets.members is sets.members.set.everyone:
        return codes >= 0
    size = sets.members.set.size
    held = _owners(sets) * size + sets.members.codes
    return (codes >= 0) & np.isin(codes if len(sets) == 1 else rows * size + codes, held)


def require_same_width(left: Labels, right: Labels) -> None:
    if len(left) and len(right) and left.set.width != right.set.width:
        sides = (counted(side.set.width, "label") for side in (left, right))
        raise ModelError(
            "this matches {} against {}".format(*sides),
            help="give one label for each part, as in `(p, d) in Arc`; `{p for (p, d) in Arc}` takes one part",
        )


def _union(left: Sets, right: Sets) -> Sets:
    if not len(left.members) or not len(right.members):
        return left if len(left.members) else right
    count = max(len(left), len(right))
    sides = [expand(side, count) for side in (left, right)]
    shared = next((home for home in left.members.set.lineage if home in right.members.set.lineage), None)
    members = united([side.members if shared is None else side.members.within(shared) for side in sides])
    order = np.argsort(np.concatenate(list(map(_owners, sides))), kind="stable")
    union = Sets.collect(sides[0].offsets + sides[1].offsets, members.take(order))
    if shared is None and count == 1:
        # A set of its own, so that it remembers both sides.
        found = union.single()
        own = LabelSet(None if found.parts else found.members, parts=found.parts, parent=found.everyone)
        own.united = (left.members.set, right.members.set)
        return Sets.of(own)
    return union


def _filtered(left: Sets, right: Sets, codes: Ints, wanted: bool) -> Sets:
    """`codes` are those of the left's members among the right's."""
    if len(left) == 1:
        left, codes = expand(left, len(right)), np.tile(codes, len(right))
    kept = holds(right, _owners(left), codes) == wanted
    return Sets.collect(offsets_of(kept)[left.offsets], left.members.take(np.flatnonzero(kept)))


def _product(left: Sets, right: Sets) -> Sets:
    count = max(len(left), len(right))
    left, right = (Sets.of(side.single()) if count == 1 else expand(side, count) for side in (left, right))
    sizes, owners = np.diff(right.offsets), _owners(left)
    limits.enforce("set_size", sizes[owners].sum(), "this set has {} members")
    firsts = left.members.take(owners_of(sizes[owners]))
    seconds = right.members.take(runs(right.offsets[owners], sizes[owners]))
    return Sets.collect(offsets_of(np.diff(left.offsets) * sizes), Labels.tuples([firsts, seconds]))


def _owners(sets: Sets) -> Ints:
    return owners_of(np.diff(sets.offsets))
