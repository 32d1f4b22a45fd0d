"""Matching the entries of an array to sets, or to the entries of another array, by their labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import DataError, FuzzyError, ModelError, counted, listing, suggestion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.sample import is_weighted
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, expand, take

_SEARCHED_FOR_SUGGESTIONS = 5000


def codes_in(target: LabelSet, labels: Sequence[Labels]) -> Ints:
    """The codes of members given as one label each, or by their parts. A stranger is an error."""
    if len(labels) == 1 and labels[0].set is target:
        return labels[0].codes
    codes = target.locate(labels[0]) if len(labels) == 1 else target.locate_parts(labels)
    if len(codes) and codes.min() < 0:
        row = int(codes.argmin())
        raise not_a_member(", ".join(part.text(row) for part in labels), target, row)
    return codes


def not_a_member(label: str, target: LabelSet, row: int | None = None) -> FuzzyError:
    own = target.everyone if target.captions is target.members else LabelSet(target.members).everyone
    members = [own.text(code) for code in range(min(target.size, _SEARCHED_FOR_SUGGESTIONS))]
    where = f"in `{target.name}`" if target.name else "among the labels here"
    shown = listing(members[:8]) + (f", ..., {own.text(-1)}" if target.size > 8 else "")
    advice = None if label.lstrip("-").isdigit() else suggestion(label, members)
    return ModelError(f"`{label}` is not {where}", help=advice or f"the members are: {shown or 'none'}", row=row)


def opened(group: Group, width: int) -> Group:
    """The group with nested arrays opened and compound labels split, until it has `width` plain labels."""
    group = group.split()
    while len(group.labels) < width and isinstance(group.items, Array):
        group = group.deeper().split()
    return group


def on_sets(group: Group, sets: Sequence[LabelSet]) -> Group:
    """The same entries with their labels as members of the given sets. A plain list fills a set in order."""
    if not group.total:
        return replace(group, labels=tuple(target.everyone.take(np.arange(0)) for target in sets))
    if len(group.labels) == len(sets) and all(
        labels.set.positional or len(labels.set.parts) == len(target.parts)
        for labels, target in zip(group.labels, sets, strict=True)
    ):
        spans = [[labels] for labels in group.labels]
    else:
        spans = _spans(group := opened(group, sum(len(target.parts) or 1 for target in sets)), sets)
    try:
        return replace(group, labels=tuple(map(_as_members, sets, spans)))
    except FuzzyError as error:
        if error.row is not None:
            error.place = group.items.place(error.row) if isinstance(group.items, Cells) else None
            error.row = int(group.owners[error.row])
        raise


def cellwise(function: Callable[..., Value], values: Sequence[Value]) -> Value:
    """Apply a function to the entries of arrays with equal labels. Any other value goes to every entry."""
    if not any(isinstance(value, Array) for value in values):
        return function(*values)
    count = max(map(len, values))
    arrays = {k: expand(value, count).group().leaves() for k, value in enumerate(values) if isinstance(value, Array)}
    lead, *others = arrays.values()
    if others:  # the result takes the labels that say most
        lead = min(lead, *others, key=lambda each: (any(x.set.positional for x in each.labels), not is_weighted(each)))
    if not any(each.total for each in arrays.values()):
        return Array.of(lead)
    items = [_beside(lead, arrays[k]) if k in arrays else take(value, lead.owners) for k, value in enumerate(values)]
    return Array.of(replace(lead, items=replace(lead, items=items[0]).read(lambda _: function(*items))))


def _beside(lead: Group, other: Group) -> Value:
    if other is lead:
        return other.items
    sets = [labels.set for labels in lead.labels]
    is_list = len(sets) == len(other.labels) == 1 and other.labels[0].set.positional and not sets[0].positional
    if is_list and lead.is_ordered and not sets[0].is_resorted and np.array_equal(lead.counts, other.counts):
        return other.items  # row by row, since each may have labels of its own
    mine, theirs = Array.of(lead), Array.of(on_sets(other, sets) if lead.total else other)
    if lead.total != other.total or (mine.keys is not None and not np.array_equal(mine.keys, np.asarray(theirs.keys))):
        raise ModelError("these two values do not have the same labels", help="pair their entries with `for`")
    return theirs.cells if mine.turns is None else theirs.cells.take(np.argsort(mine.turns))


def _spans(group: Group, sets: Sequence[LabelSet]) -> list[list[Labels]]:
    widths = [len(target.parts) or 1 for target in sets]
    if len(group.labels) != sum(widths):
        raise DataError(
            f"this has {counted(len(group.labels), 'index', 'indices')}, but it needs {sum(widths)}",
            help="give one label for each set in the brackets",
        )
    ends = np.cumsum(widths)
    return [list(group.labels[end - width : end]) for end, width in zip(ends, widths, strict=True)]


def _as_members(target: LabelSet, span: Sequence[Labels]) -> Labels:
    labels = span[0]
    if len(span) > 1 or not labels.set.positional or labels.set is target:
        return Labels(target, codes_in(target, span))
    present = labels.present()
    if target.is_resorted:
        first, whose = target.everyone.text(0), f"`{target.name}`" if target.name else "the set"
        raise DataError(
            f"a list is matched by position, but the periods of {whose} were put in order on reading, from {first}",
            help=f'name the periods, as in `{{"{first}": 1}}`, or sort the rows of the file from the earliest',
        )
    if target.pooled:
        advice = "list its entries with `for`, as in `[w[k, c] for c in Seq[k]]`"
        raise DataError("a list is matched by position, but these labels have no one order", help=advice)
    if present.size != target.size:
        name = f"`{target.name}`" if target.name else "the set"
        raise DataError(
            f"the list has {counted(present.size, 'item')}, but {name} has {counted(target.size, 'member')}",
            help='give one item for each member, or name the members, as in `{"a": 1}`',
        )
    return Labels(target, present.locate(labels))
