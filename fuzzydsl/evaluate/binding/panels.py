"""Data that a parameter completes as it reads them: one triangle of a pairwise matrix, and the opinions of a panel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import DataError, ModelError
from fuzzydsl.evaluate.binding import sources
from fuzzydsl.evaluate.binding.sources import Supply
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.operations import calls
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import on_sets, opened
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.merging import concatenate
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, expand

_DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")


def has_panel(frame: Frame, node: nodes.Param, value: Array) -> bool:
    """Whether data have one more set in front."""
    if node.option("panel") is None:
        return False
    width = len(sources.declared_target(frame, node).axes)
    is_flat = not isinstance(value.cells, Array) and not any(axis.parts for axis in value.axes)
    return len(value.axes if is_flat else opened(value.group(), width).labels) == width


def applied(frame: Frame, function: nodes.Expr, value: Value) -> Value:
    assert isinstance(function, nodes.Name)
    return expand(calls.call_by_name(function, value, Scope(frame, len(value))), len(value))


def completed(frame: Frame, node: nodes.Param, offer: Supply, checked: Callable[[Group, Supply], Value]) -> Supply:
    """The offer with the cells that follow from others, and with one value for all the members of a panel."""
    array = offer.value
    is_pairwise = bool(node.option("mirror") or node.option("diagonal"))
    if not isinstance(array, Array) or not ((is_panel := has_panel(frame, node, array)) or is_pairwise):
        return offer
    written = [*filter(None, [node.option("panel")] * is_panel), *(binder.over for binder in sources.binders(node))]
    sets = [Scope(frame).read(over, coercion.label_set) for over in written]
    group = on_sets(array.group(), sets)
    items, shape = group.full_items(), tuple(each.size for each in sets)
    is_blank = np.zeros(group.total, dtype=bool)
    if isinstance(items, Cells):
        is_blank = items.blank() | np.isin(items.typed(), _DASHES) if is_pairwise else items.blank()
    kept = np.flatnonzero(~is_blank)
    labels = tuple(each.take(kept) for each in group.labels)
    values = checked(Group(np.array([0, len(kept)]), labels, items.take(kept)), offer)
    slots = np.full(shape, -1)  # the position among the values of each entry
    slots[tuple(each.codes for each in labels)] = np.arange(len(kept))

    def lacking(entry: Ints, message: str, advice: str) -> DataError:
        names = [each.everyone.text(int(code)) for each, code in zip(sets, entry, strict=True)]
        rows = np.flatnonzero(np.all([each.codes == code for each, code in zip(group.labels, entry, strict=True)], 0))
        place = items.place(int(rows[0])) if len(rows) and isinstance(items, Cells) else None
        whose = f" from {names.pop(0)}" if is_panel else ""
        said = message.format(f"`{node.name}[{', '.join(names)}]`{whose}", f"`{node.name}[{', '.join(names[::-1])}]`")
        return DataError(said, offer.span, place=place, help=advice)

    def append(where: np.ndarray, more: Value, scale: Array | None = None) -> Value:
        slots[where] = len(values) + np.arange(len(more))
        return concatenate([values, checked(Group(np.array([0, len(more)]), (), more), replace(offer, scale=scale))])

    if (diagonal := node.option("diagonal")) and (where := (slots < 0) & np.eye(shape[-1], dtype=bool)).any():
        own = expand(Scope(frame).value(diagonal), int(where.sum()))
        values = append(where, own, offer.scale if isinstance(diagonal, nodes.Text) else None)
    if mirror := node.option("mirror"):
        swapped = slots.swapaxes(-1, -2).copy()
        needs_all = node.default is None and not (node.loops and node.loops.conditions)
        if needs_all and len(neither := np.argwhere((slots < 0) & (swapped < 0))):
            raise lacking(neither[0], "there is no value for {}, nor for {}", "give one of the two")
        if (where := (slots < 0) & (swapped >= 0)).any():
            values = append(where, _reversed(frame, mirror, values.take(swapped[where]), items, kept, swapped[where]))
    if is_panel and len(absent := np.argwhere((slots < 0) & (slots >= 0).any(axis=0))):
        raise lacking(
            absent[0], "there is no value for {}", "every member of a panel gives the entries that others give"
        )
    entries = tuple(np.argwhere((slots[0] if is_panel else slots) >= 0).T)
    labelled = [Labels(each, codes) for each, codes in zip(sets[is_panel:], entries, strict=True)]
    cells = values.take(slots[(slice(None),) * is_panel + entries].T.ravel())
    if is_panel:
        cells = _pooled(frame, node, sets[0], cells, labelled)
    return replace(offer, value=Array.over(labelled, cells) if labelled else cells, scale=None)


def _reversed(frame: Frame, mirror: nodes.Expr, given: Value, items: Value, kept: Ints, slots: Ints) -> Value:
    """An error, such as a division by 0, names the cell that was given."""
    try:
        return applied(frame, mirror, given)
    except (DataError, ModelError) as error:
        if isinstance(items, Cells) and (row := _first_failing(frame, mirror, given)) is not None:
            error.place = items.place(int(kept[slots[row]]))
        raise


def _pooled(frame: Frame, node: nodes.Param, panel: LabelSet, cells: Value, entries: list[Labels]) -> Value:
    """An error names the entry whose opinions cannot be pooled."""
    pool = node.option("pool") or nodes.Name(node.span, "mean")
    opinions = Array((panel,), cells, base=np.arange(0, len(cells), panel.size))
    try:
        return applied(frame, pool, opinions)
    except (DataError, ModelError) as error:
        if entries and (row := _first_failing(frame, pool, opinions)) is not None:
            error.trail.append(f"in the opinions on `{node.name}[{', '.join(each.text(row) for each in entries)}]`")
        raise


def _first_failing(frame: Frame, function: nodes.Expr, values: Value) -> int | None:
    for row in range(len(values)):
        try:
            applied(frame, function, values.take(np.array([row])))
        except (DataError, ModelError):
            return row
    return None
