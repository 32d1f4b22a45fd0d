"""One cell of a parameter, such as `weight[price]`, given a value while the others keep theirs."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from numbers import Real

from fuzzydsl.data.cells.columns import TextColumn, cell_text
from fuzzydsl.data.cells.views import ColumnCells
from fuzzydsl.data.matching import codes_in
from fuzzydsl.errors import UsageError
from fuzzydsl.evaluate.binding import supplies
from fuzzydsl.evaluate.binding.parameters import of_its_kind
from fuzzydsl.evaluate.binding.sources import Valued
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.run.running import reading, settled
from fuzzydsl.syntax import nodes
from fuzzydsl.values.alignment import not_a_member
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.plain import plain

_CELL = re.compile(r"(.+?)\s*\[(.*)\]")
_LABEL = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]+?)\s*(?:,|$)""")


def parameter_of(key: str) -> str:
    """`weight` for `weight[price]`, and for `weight` itself."""
    return found[1] if (found := _CELL.fullmatch(key)) else key


def varied(
    frame_of: Callable[[Mapping[str, object]], Frame], inputs: Mapping[str, object], cells: Mapping[str, object]
) -> Frame:
    """The frame of the inputs, but for some cells."""
    base, wholes = frame_of(inputs), dict[str, object]()

    def frame_with(given: Mapping[str, object]) -> Frame:
        frame = frame_of({**inputs, **given})
        frame.data.shares.update(base.data.shares)  # a nameless file still fills the same parameters
        return frame

    # The other cells of one parameter may be computed from another, so a change is passed down the longest chain.
    for _ in (names := dict.fromkeys(map(parameter_of, cells))):
        for name in names:
            others = {other: whole for other, whole in wholes.items() if other != name}
            own = {key: given for key, given in cells.items() if parameter_of(key) == name}
            wholes |= _with_cells(frame_with(others) if others else base, own)
    return frame_with(wholes)


def _with_cells(frame: Frame, cells: Mapping[str, object]) -> dict[str, object]:
    """Each parameter that has one of the cells, whole, as the frame has it but for those."""
    wholes: dict[str, dict[object, object]] = {}
    changes: dict[tuple[str, tuple[object, ...]], object] = {}
    for key, given in cells.items():
        name, written = parameter_of(key), _LABEL.findall(key.partition("[")[2][:-1])
        with reading():
            value = settled(frame, name)
            item = _read_as_its_data(frame, name, given)
        group = value.group().split() if isinstance(value, Array) else None
        if group is None or len(group.labels) != len(written):
            sets = ", ".join(each.set.name or "..." for each in group.labels) if group else ""
            advice = f"write it as `{name}[{sets}]`, with a member of each set" if group else f"write `{name}` alone"
            raise UsageError(f"`{key}` is not one cell of `{name}`", help=advice)
        if name not in wholes:
            keys = zip(*(each.values().tolist() for each in group.labels), strict=True)
            wholes[name] = dict(zip(keys, plain(group.full_items()), strict=True))
        cell = tuple(_member(text.strip("\"'"), labels) for text, labels in zip(written, group.labels, strict=True))
        if cell not in wholes[name]:
            raise UsageError(f"`{name}` has no cell `{key}`", help="only a cell that exists can be varied")
        changes[name, cell] = item
    for (name, cell), item in changes.items():
        declared = frame.model.declarations[name]
        if isinstance(declared, nodes.Param) and declared.option("mirror") and (name, cell[::-1]) not in changes:
            del wholes[name][cell[::-1]]  # so that it follows its mirror image
        wholes[name][cell] = item
    return {name: Valued(whole) for name, whole in wholes.items()}


def _read_as_its_data(frame: Frame, name: str, given: object) -> object:
    """A value as the parameter's file would have given it, through the same scale."""
    node = frame.model.declarations[name]
    item = plain(Scope(frame).value(given))[0] if isinstance(given, nodes.Expr) else given
    if not (isinstance(node, nodes.Param) and isinstance(item, str | Real)):
        return item
    scale = next((offer.scale for offer in supplies.supplied(frame, node)), None) or supplies.scale_for(frame, node)
    cell = ColumnCells(TextColumn([cell_text(item)]), lambda _: f"the value for a cell of `{name}`")
    return item if scale is None else plain(of_its_kind(frame, node, cell, scale))[0]


def _member(text: str, among: Labels) -> object:
    code = int(codes_in(among.set, Labels.of(objects([text])).set)[0])
    if code < 0:
        raise not_a_member(text, among.set)
    return among.set.members[code : code + 1].tolist()[0]
