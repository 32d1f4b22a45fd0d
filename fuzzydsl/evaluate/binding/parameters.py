"""Binding a parameter: matching its data to its sets, checking their kind, and filling the rest by default."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from fuzzydsl.crisp.atoms import refuse
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import DataError, FuzzyError, Span, counted
from fuzzydsl.evaluate.binding import panels, readings, scales, sources, supplies
from fuzzydsl.evaluate.binding.sources import Supply
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import keys, loops
from fuzzydsl.evaluate.operations.compounds import DeclaredKind
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.construction import as_kind, cores_nest
from fuzzydsl.fuzzy.number import Fuzzy, is_type2
from fuzzydsl.kinds import KINDS
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import codes_in, on_sets
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.deferred import Deferred
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, expand


def bind(frame: Frame, node: nodes.Param) -> Value:
    offers = supplies.supplied(frame, node)
    if not offers and node.default is None:
        raise supplies.missing(frame, node)
    supplies.refuse_row_numbers(frame, node)
    value = _bound(frame, node, [_completed(frame, node, offer) for offer in offers])
    for offer in offers:
        if offer.origin and (node.name, offer.origin) not in frame.host.readings:
            frame.host.readings[node.name, offer.origin] = _reading(frame, node, offer, value)
    if unused := readings.origin_of(sources.passed_over(frame, node.name)):
        said = f"{frame.model.given[node.name].span.text}, as the model says, and not from {unused}"
        frame.host.readings[node.name, said] = f"{node.name}: {said}"
    return value


def _completed(frame: Frame, node: nodes.Param, offer: Supply) -> Supply:
    return panels.completed(frame, node, offer, partial(_checked, frame, node))


def _bound(frame: Frame, node: nodes.Param, offers: list[Supply]) -> Value:
    if node.loops is None:
        return _checked(frame, node, Group(np.arange(2), (), offers[0].value), offers[0])
    if offers and (ready := _already_on_its_sets(frame, node, node.loops, offers[0])):
        return ready
    rows = loops.declared(Scope(frame), node.loops)
    cells = Deferred(rows.scope.count, lambda positions: default_cells(frame, node, rows, positions))
    lacking, blanks = np.ones(rows.scope.count, dtype=bool), {}
    layers = supplies.layers(frame, node)
    for source in [*offers, *(source for source in layers[1:] if source is node.default)]:
        if not lacking.any():
            break
        offer = (
            source if isinstance(source, Supply) else _completed(frame, node, supplies.arranged(frame, source, node))
        )
        positions, items = _matched(frame, node, rows, offer)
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
    if node.default is None or sources.whole_default(node) or (offers and supplies.is_complete(node)):
        error = _lacking(node, rows, np.flatnonzero(lacking), blanks, offers[0].span)
        if supplies.is_complete(node):
            error.help = f"add it to the data: `{node.name}` takes all of its values or none"
        elif len(layers) < len(sources.sources_of(frame, node.name)) + bool(node.default):
            error.help = "add it to the data: a table that is given replaces the one that the model reads, whole"
        raise error
    return rows.holding(cells)


def default_cells(frame: Frame, node: nodes.Param, rows: loops.Expansion, positions: Ints) -> Value:
    """The default at some positions, where it names an index."""
    assert node.default is not None
    items = rows.scope.child(positions).value(node.default)
    offer = Supply(items, node.default.span, scale=supplies.written_scale(frame, node, items))
    return _checked(frame, node, _entries(rows, positions, items), offer)


def conformed(frame: Frame, kind: str | None, value: Value) -> Value:
    """A value as one of a built-in kind, or as a member of the set of that name."""
    match kind:
        case None:
            found = coercion.natural(value)
            return keys.as_labels(value) if isinstance(value, Cells) and isinstance(found, Labels) else found
        case "bool":
            return coercion.truths(value)
        case "text":
            return coercion.texts(value)
        case "hesitant":
            return coercion.hesitants(value)
        case "integer":
            numbers = coercion.numbers(as_kind(coercion.known(value), "real"))
            unlimited = np.isinf(numbers)
            return np.where(unlimited, numbers, coercion.whole_numbers(np.where(unlimited, 0.0, numbers)))
        case "binary":
            numbers = coercion.numbers(coercion.natural(value))
            refuse((numbers != 0) & (numbers != 1), "{} is not 0 or 1", "a binary value is 0 or 1", numbers)
            return numbers
        case _ if kind in KINDS:
            return as_kind(coercion.known(value), kind)
    return _as_members(frame, kind, value)


def _as_members(frame: Frame, name: str, value: Value) -> Labels:
    members = coercion.label_set(frame.value(name))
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
    if not all(
        a is b or (a.positional and a.size == b.size and not b.is_resorted)
        for a, b in zip(array.axes, sets, strict=True)
    ):
        return None
    whole = len(array.cells) == array.size and not isinstance(array.cells, Deferred)
    cells = array.cells if whole else array.cells.take(array.base[0] + np.arange(array.size))
    if isinstance(cells, Array) or (isinstance(cells, Cells) and cells.blank().any()):
        return None
    try:
        return Array(sets, of_its_kind(frame, node, cells, offer.scale))
    except FuzzyError:
        return None  # the general route finds the same fault, and names its entry


def _matched(frame: Frame, node: nodes.Param, rows: loops.Expansion, offer: Supply) -> tuple[Ints, Value]:
    """The offered items, and the position of each among the parameter's cells: -1 if its filter leaves it out."""
    count = rows.scope.count
    if not isinstance(offer.value, Array):
        return np.arange(count), expand(offer.value, count)
    group, sets = offer.value.group(), [labels.set for labels in rows.labels]
    if len(group.labels) == len(sets):
        group = replace(group, labels=tuple(map(partial(_respelt, frame), group.labels, sets)))
    try:
        group = on_sets(group, sets)
    except FuzzyError as error:
        error.message = f"in the data for `{node.name}`, {error.message}"
        error.span, error.row = error.span or offer.span, None
        raise
    slots = Array.of(rows.group(np.arange(count)))
    for labels in group.labels:
        slots = slots.along_first(labels.codes)
    return slots.positions(), group.full_items()


def _respelt(frame: Frame, labels: Labels, home: LabelSet) -> Labels:
    """Labels from one file meet those of another in any letter case or spacing, unless two would become one."""
    if not (labels.set.root.from_data and home.root.from_data):
        return labels
    spelt = keys.spelt(frame, labels, home, refuse=False)
    return spelt if spelt.set.size == labels.set.size else labels


def _entries(rows: loops.Expansion, positions: Ints, items: Value) -> Group:
    return Group(np.array([0, len(positions)]), tuple(labels.take(positions) for labels in rows.labels), items)


def _checked(frame: Frame, node: nodes.Param, entries: Group, offer: Supply) -> Value:
    """Conform the items of a group. An error names the parameter's entry, and the cell that it came from."""
    try:
        return of_its_kind(frame, node, entries.items, offer.scale)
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


def _reader(frame: Frame, kind: nodes.KindName | None) -> scales.Convert:
    if declared := DeclaredKind.named(frame, kind):
        return declared.conformed
    if kind and frame.model.kind(kind) is None:
        return partial(_as_members, frame, kind.name)
    return partial(conformed, frame, kind.name if kind else None)


def of_its_kind(frame: Frame, node: nodes.Param, value: Value, scale: Array | None) -> Value:
    reverse = partial(panels.applied, frame, mirror) if (mirror := node.option("mirror")) else None
    value = scales.valued(value, scale, _reader(frame, node.kind), reverse)
    if isinstance(value, Fuzzy) and is_type2(value) and not cores_nest(value).all():
        frame.note(
            "cores_not_nested",
            f"in `{node.name}`, some lower cores reach outside the upper ones. They are used as given, "
            "but no variable can `==` such a number",
        )
    return value


def _reading(frame: Frame, node: nodes.Param, offer: Supply, value: Value) -> str:
    """The sets are those of the data, which may be fewer than the parameter's or include a panel."""
    names, given = supplies.target_of(frame, node).axes, offer.value
    sets: list[LabelSet] = []
    if isinstance(given, Array):
        is_plain = given.keys is None and not any(axis.parts for axis in given.axes)
        sets = list(given.axes) if is_plain else [labels.present() for labels in given.group().split().labels]
    if node.option("mirror") and isinstance(value, Array):
        sets[-2:] = value.axes
    cells = value.cells if isinstance(value, Array) else value
    named = list(zip(names[len(names) - len(sets) :], sets, strict=False))
    if isinstance(value, Array) and node.loops and any(axis.parts for axis in value.axes):
        # The product of the parts would overstate what a sparse file holds.
        filled = given.group().total if isinstance(given, Array) else 0
        if filled == value.size and len(node.loops.binders) == len(value.axes):
            named = [(binder.over.span.text, axis) for binder, axis in zip(node.loops.binders, value.axes, strict=True)]
    return readings.line(node.name, named, cells, node.kind.name if node.kind else None, str(offer.origin))


def _lacking(
    node: nodes.Param, rows: loops.Expansion, positions: Ints, blanks: dict[int, str], span: Span
) -> DataError:
    first = next((position for position in blanks if position in positions), int(positions[0]))
    others = f", nor for {counted(len(positions) - 1, 'other entry', 'other entries')}" if len(positions) > 1 else ""
    advice = "add it to the data, or give the parameter a default"
    sets = [binder.over.span.text for binder in node.loops.binders] if node.loops else []
    if len(sets) > 1 and not any(labels.set.parts for labels in rows.labels):
        advice = (
            f"add it to the data. If only the listed combinations exist, declare `set Arc within {' * '.join(sets)}` "
            f"and `param {node.name}[Arc]`"
        )
    return DataError(
        f"there is no value for `{node.name}[{', '.join(labels.text(first) for labels in rows.labels)}]`{others}",
        span,
        place=blanks.get(first),
        help=advice,
    )
