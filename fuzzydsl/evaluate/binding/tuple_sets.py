"""`set Arc within Plant * Depot`: a set whose members are drawn, part by part, from other sets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzydsl.data.accounting import refuse_reversed_ends
from fuzzydsl.data.cells.views import BlockCells
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.tables import first_repeat, table_of
from fuzzydsl.errors import DataError, FuzzyError, ModelError, counted, listing
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import keys
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import not_a_member
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.table import Table
from fuzzydsl.values.value import Value


def parts_of(frame: Frame, over: nodes.Expr) -> list[nodes.Expr]:
    """The set of each part of a member, as far as the text tells: `[Plant, Depot]` for `Arc`, and `[S]` for `S`."""
    if len(factors := _factors(over)) > 1:
        return [part for factor in factors for part in parts_of(frame, factor)]
    node = frame.model.declarations.get(over.name) if isinstance(over, nodes.Name) else None
    parts = parts_of(frame, node.within) if isinstance(node, nodes.SetDecl) and node.within else []
    return parts if len(parts) > 1 else [over]


def holding(frame: Frame, name: str) -> Iterator[tuple[nodes.SetDecl, list[int]]]:
    """The sets that are declared within a set, each with the positions of the parts that come from it."""
    for node in frame.model.declarations.values():
        if isinstance(node, nodes.SetDecl) and node.within:
            parts = parts_of(frame, node.within)
            if len(parts) > 1 and (positions := [k for k, p in enumerate(parts) if getattr(p, "name", None) == name]):
                yield node, positions


def without_gaps(frame: Frame, node: nodes.Param, value: Value) -> Value:
    """A matrix has a cell for every pair, so for a set of tuples a blank one is a pair that does not exist."""
    binders = node.loops.binders if node.loops else ()
    if not isinstance(value, Array) or type(value.cells) is not BlockCells:
        return value
    if not binders or len(parts_of(frame, binders[-1].over)) == 1:
        return value
    group = value.group()
    assert isinstance(group.items, BlockCells)
    filled = np.flatnonzero(~group.items.blank())
    return Array.over([labels.take(filled) for labels in group.labels], group.items.take(filled))


def keyed(names: Sequence[str], table: Table, set_name: str) -> Table:
    """A file of tuples. Their parts are its keys, or the columns named like their sets, or its only columns."""
    sheet = table.sheet
    if table.key_headers:
        return table
    if len(set(names)) == len(names) and all(map(sheet.find, names)):
        return table_of(sheet, names)
    if len(sheet.headers) == len(names) and not any(map(sheet.find, set(names) if len(set(names)) > 1 else ())):
        assert isinstance(sheet, Grid)
        refuse_reversed_ends(sheet, list(sheet.headers))
        return table_of(sheet, sheet.headers)
    example = ", ".join(f'"{header}"' for header in sheet.headers[: len(names)])
    raise DataError(
        f"which columns hold the {len(names)} parts of `{set_name}`? There are {listing(sheet.headers)}",
        place=sheet.name,
        help=f"name them in order, as in `read(..., key = [{example}])`",
    )


def confined(frame: Frame, node: nodes.SetDecl, given: LabelSet) -> LabelSet:
    """The given members in their order, with each part as a member of its own set."""
    assert node.within is not None
    homes = [Scope(frame).read(factor, coercion.label_set) for factor in _factors(node.within)]
    width = sum(home.width for home in homes)
    if given.size and given.width != width:
        message = f"a member of `{node.name}` has {counted(width, 'label')}, but these have {given.width}"
        raise ModelError(message, node.span, help='write tuples in round brackets, as in `{("a", "x"), ("b", "y")}`')
    columns = list(given.parts or [given.everyone])
    members = []
    for home in homes:
        own, columns = columns[: home.width], columns[home.width :]
        members.append(_in_set(frame, node, home, own) if given.size else Labels(home, np.arange(0)))
    parts = [part for labels in members for part in labels.split()]
    if given.size and (repeat := first_repeat(parts)):
        text = ", ".join(part.text(repeat[0]) for part in parts)
        place = keys.place_of(given.everyone.split()[0], repeat[0])
        raise DataError(f"`{text}` is given twice in `{node.name}`", node.span, place=place, help="give it once")
    if width == 1:
        return LabelSet(members[0].values(), parent=members[0], from_data=homes[0].root.from_data)
    # The rows of a table keep their fields.
    parent = given.everyone if isinstance(given.root, Table) else members[0] if len(homes) == 1 else None
    tuples = LabelSet(parts=parts, parent=parent, from_data=given.from_data)
    tuples.resorted = node.value is None and any(part.set.is_resorted for part in given.parts)
    return tuples


def _factors(node: nodes.Expr) -> tuple[nodes.Expr, ...]:
    is_product = isinstance(node, nodes.Arithmetic) and set(node.operators) == {"*"}
    return node.operands if is_product and isinstance(node, nodes.Arithmetic) else (node,)


def _in_set(frame: Frame, node: nodes.SetDecl, home: LabelSet, parts: Sequence[Labels]) -> Labels:
    own = home.parts or (home.everyone,)
    spelt = [
        keys.spelt(frame, part, column.set, refuse=False) if part.set.root.from_data else part
        for part, column in zip(parts, own, strict=True)
    ]
    codes = home.locate(spelt[0]) if len(spelt) == 1 else home.locate_parts(spelt)
    if codes.min() < 0:
        row = int(codes.argmin())
        error: FuzzyError = not_a_member(", ".join(part.text(row) for part in parts), home)
        error.message = f"in `{node.name}`, {error.message}"
        error.span, error.place = node.span, keys.place_of(parts[0], row)
        raise error
    return Labels(home, codes)
