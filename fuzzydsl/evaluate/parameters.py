"""Binding a parameter: matching its data to its sets, checking their kind, and filling the rest by default."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fuzzydsl.crisp.atoms import refuse
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import DataError, FuzzyError, Span, counted
from fuzzydsl.evaluate import loops, supplies
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.supplies import Supply
from fuzzydsl.fuzzy.construction import FUZZY_KINDS, as_kind, cores_nest
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import codes_in, on_sets
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.deferred import Deferred
from fuzzydsl.values.labels import Labels
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, expand

if TYPE_CHECKING:
    from fuzzydsl.evaluate.frame import Frame


def bind(frame: Frame, node: nodes.Param) -> Value:
    offers = list(supplies.supplied(frame, node))
    if not offers and node.default is None:
        raise supplies.missing(frame, node)
    if node.loops is None:
        offer = offers[0] if offers else supplies.arranged(frame, node.default, node)
        return _checked(frame, node, Group(np.arange(2), (), offer.value), offer)
    if offers and (ready := _already_on_its_sets(frame, node, node.loops, offers[0])):
        return ready
    rows = loops.declared(Scope(frame), node.loops)
    cells = Deferred(rows.scope.count, lambda positions: default_cells(frame, node, rows, positions))
    lacking, blanks = np.ones(rows.scope.count, dtype=bool), {}
    default = supplies.whole_default(node)
    for source in [*offers, *([default] if default else [])]:
        if not lacking.any():
            break
        offer = source if isinstance(source, Supply) else supplies.arranged(frame, source, node)
        positions, items = _matched(node, rows, offer)
        wanted = (positions >= 0) & lacking[positions]
        if isinstance(items, Cells) and (blank := wanted & items.blank()).any():
            blanks[int(positions[blank].min())] = items.place(int(np.flatnonzero(blank)[positions[blank].argmin()]))
            wanted &= ~blank
        if wanted.any():
            positions, items = positions[wanted], items.take(np.flatnonzero(wanted))
            cells.store(positions, _checked(frame, node, _entries(rows, positions, items), offer))
            lacking[positions] = False
    if not lacking.any():
        return rows.holding(cells.take(np.arange(len(cells))))
    if node.default is None or default is not None:
        raise _lacking(
            node, rows, np.flatnonzero(lacking), blanks, offers[0].span if offers else (default or node).span
        )
    return rows.holding(cells)


def default_cells(frame: Frame, node: nodes.Param, rows: loops.Expansion, positions: Ints) -> Value:
    """The default at some positions, where it names an index."""
    assert node.default is not None
    items = rows.scope.child(positions).value(node.default)
    return _checked(frame, node, _entries(rows, positions, items), Supply(items, node.default.span))


def conformed(frame: Frame, kind: str | None, value: Value) -> Value:
    """A value as one of a declared kind."""
    match kind:
        case None:
            return coercion.natural(value)
        case "bool":
            return coercion.truths(value)
        case "text":
            return coercion.texts(value)
        case "hesitant":
            return coercion.hesitants(value)
        case "integer":
            return coercion.whole_numbers(as_kind(coercion.known(value), "real")).astype(float)
        case "binary":
            numbers = coercion.numbers(coercion.natural(value))
            refuse((numbers != 0) & (numbers != 1), "{} is not 0 or 1", "a binary value is 0 or 1", numbers)
            return numbers
        case _ if kind == "real" or kind in FUZZY_KINDS:
            return as_kind(coercion.known(value), kind)
    members = coercion.label_set(frame.value(kind))
    return Labels(members, codes_in(members, [coercion.labels(value)]))


def _already_on_its_sets(frame: Frame, node: nodes.Param, declared: nodes.Loops, offer: Supply) -> Array | None:
    """The usual case needs no matching of labels: the data are a full array over the very sets."""
    array = offer.value
    named = all(isinstance(binder.over, nodes.Name) for binder in declared.binders)
    if not isinstance(array, Array) or array.keys is not None or declared.conditions or not named:
        return None
    sets = tuple(Scope(frame).read(binder.over, coercion.label_set) for binder in declared.binders)
    if len(sets) != len(array.axes) or not array.size:
        return None
    if not all(a is b or (a.positional and a.size == b.size) for a, b in zip(array.axes, sets, strict=True)):
        return None
    whole = len(array.cells) == array.size and not isinstance(array.cells, Deferred)
    cells = array.cells if whole else array.cells.take(array.base[0] + np.arange(array.size))
    if isinstance(cells, Array) or (isinstance(cells, Cells) and cells.blank().any()):
        return None
    try:
        return Array(sets, _of_its_kind(frame, node, cells))
    except FuzzyError:
        return None  # the general route finds the same fault, and names its entry


def _matched(node: nodes.Param, rows: loops.Expansion, offer: Supply) -> tuple[Ints, Value]:
    """The offered items, and the position of each among the parameter's cells: -1 if its filter leaves it out."""
    count = rows.scope.count
    if not isinstance(offer.value, Array):
        return np.arange(count), expand(offer.value, count)
    try:
        group = on_sets(offer.value.group(), [labels.set for labels in rows.labels])
    except FuzzyError as error:
        error.message = f"in the data for `{node.name}`, {error.message}"
        error.span, error.row = error.span or offer.span, None
        raise
    slots = Array.of(rows.group(np.arange(count)))
    for labels in group.labels:
        slots = slots.along_first(labels.codes)
    return slots.positions(), group.full_items()


def _entries(rows: loops.Expansion, positions: Ints, items: Value) -> Group:
    return Group(np.array([0, len(positions)]), tuple(labels.take(positions) for labels in rows.labels), items)


def _checked(frame: Frame, node: nodes.Param, entries: Group, offer: Supply) -> Value:
    """Conform the items of a group. An error names the parameter's entry, and the cell that it came from."""
    try:
        return _of_its_kind(frame, node, entries.items)
    except FuzzyError as error:
        if error.span is None:
            row = error.row or 0
            entry = f"[{', '.join(labels.text(row) for labels in entries.labels)}]" if entries.labels else ""
            # An error that already names its cell has no row, so its entry is not known.
            error.message = f"in `{node.name}{'' if error.place else entry}`, {error.message}"
            if isinstance(entries.items, Cells):
                error.place = error.place or entries.items.place(row)
            elif (term := "".join(labels.text(row) for labels in entries.labels[1:])) in offer.columns:
                error.place = offer.columns[term].place(int(entries.labels[0].codes[row])) if entries.labels else None
            error.span, error.row = offer.span, None
        raise


def _of_its_kind(frame: Frame, node: nodes.Param, value: Value) -> Value:
    value = conformed(frame, node.kind.name if node.kind else None, value)
    if isinstance(value, Fuzzy) and value.lower is not None and not cores_nest(value).all():
        frame.note(
            "cores_not_nested",
            f"in `{node.name}`, some lower cores reach outside the upper ones. They are used as given, "
            "but no variable can `==` such a number",
        )
    return value


def _lacking(
    node: nodes.Param, rows: loops.Expansion, positions: Ints, blanks: dict[int, str], span: Span
) -> DataError:
    first = next((position for position in blanks if position in positions), int(positions[0]))
    others = f", nor for {counted(len(positions) - 1, 'other entry', 'other entries')}" if len(positions) > 1 else ""
    return DataError(
        f"there is no value for `{node.name}[{', '.join(labels.text(first) for labels in rows.labels)}]`{others}",
        span,
        place=blanks.get(first),
        help="add it to the data, or give the parameter a default",
    )
