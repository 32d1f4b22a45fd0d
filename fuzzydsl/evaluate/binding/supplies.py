"""The sources of a set, a table or a parameter as values, whose labels are not yet matched to the model's sets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fuzzydsl import limits
from fuzzydsl.data.arrangement import arrange, sheets_for
from fuzzydsl.data.arrangement.sharing import scale_sheet
from fuzzydsl.data.entries import is_pandas
from fuzzydsl.data.frames import has_default_index
from fuzzydsl.data.names import folded
from fuzzydsl.data.objects import set_of, value_of
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.tables import members_of, table_in
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, FuzzyError, ModelError, Span
from fuzzydsl.evaluate.binding import readings, scales, sources, tuple_sets
from fuzzydsl.evaluate.binding.sources import Share, Supply, as_file, awaits, sources_of, whole_default
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Reading, Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import LabelSet
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.table import Cells, Table
from fuzzydsl.values.value import Value


def listed_members(frame: Frame, node: nodes.SetDecl) -> LabelSet | None:
    """The members that a set is given. An open set has none."""
    source = next(iter(sources_of(frame, node.name)), node.value)
    if source is None:
        return None
    span = getattr(source, "span", node.span)
    if (file := as_file(frame, source, node.name)) is not None:
        found: LabelSet = _at(span, lambda: table_in(sources.sheets_in(frame, file.refuse_scale(), node.name)))
    elif isinstance(source, Supply | nodes.Expr | Path):
        found = _at(span, coercion.label_set, _evaluated(frame, source, node).value)
    else:
        return Scope(frame).blaming(node, set_of, source, node.name)
    if isinstance(found, Table) and found.name is None and not isinstance(source, Supply):
        names = [part.span.text for part in tuple_sets.parts_of(frame, node.within)] if node.within else []
        found = _at(span, partial(tuple_sets.keyed, names) if len(names) > 1 else members_of, found, node.name)
    limits.enforce("set_size", found.size, "this set has {} members", span)
    return found


def table(frame: Frame, node: nodes.TableDecl) -> LabelSet:
    """Data given for a table keep the keys of the `read(...)` that they replace."""
    source = next(iter(sources_of(frame, node.name)), node.value)
    span = getattr(source, "span", node.span)
    if isinstance(source, Supply | nodes.Expr) and not sources.is_read(frame, source):
        found = _at(span, coercion.label_set, _evaluated(frame, source, node).value)
        if not isinstance(found, Table) and found.parent is None:
            raise ModelError("a table comes from a file", span, help='write `read("file.csv")`')
        return found
    calls = (each for each in (frame.model.given.get(node.name), node.value) if isinstance(each, nodes.Call))
    written = next((word.value for call in calls for word in call.keywords if word.name == "key"), None)
    keys = Scope(frame).read(written, coercion.names) if written else []
    if isinstance(source, Share):
        sheets = source.sheets
    else:
        file = as_file(frame, source, node.name) or TableSource.of(source)
        sheets = _at(span, lambda: sources.sheets_in(frame, file.refuse_scale(), f"`{node.name}`"))
    readings.note_hidden(frame.host, node.name, sheets)
    return _at(span, table_in, sheets, keys)


def layers(frame: Frame, node: nodes.Param) -> list[object]:
    """The sources that count, most binding first. A later one fills what those before it lack.

    A table replaces another whole, and so does anything that is given for a `complete` parameter.
    """
    found = [*sources_of(frame, node.name), *filter(None, [whole_default(node)])]
    if is_complete(node):
        return found[:1]
    tables = [source for source in found if is_table(frame, source)]
    return [source for source in found if not any(source is replaced for replaced in tables[1:])]


def is_complete(node: nodes.Param) -> bool:
    return bool(getattr(node.option("complete"), "value", False))


def is_table(frame: Frame, source: object) -> bool:
    if isinstance(source, nodes.Expr):
        declared = frame.model.declarations.get(source.name) if isinstance(source, nodes.Name) else None
        return sources.is_read(frame, source) or isinstance(declared, nodes.TableDecl)
    if isinstance(source, Supply):
        return _table_of(source) is not None
    return isinstance(source, Share) or as_file(frame, source, "") is not None


def supplied(frame: Frame, node: nodes.Param) -> list[Supply]:
    """The layers of a parameter. Under others, its default is left until it is needed."""
    if node.name not in frame.data.supplies:
        given = layers(frame, node)
        given = [source for source in given if source is not node.default] or given
        if any(is_table(frame, source) or not isinstance(source, Supply | nodes.Expr) for source in given):
            target_of(frame, node)  # an open set may read these very data for its members
        if node.name not in frame.data.supplies:
            frame.data.supplies[node.name] = [arranged(frame, source, node) for source in given]
    return frame.data.supplies[node.name]


def refuse_row_numbers(frame: Frame, node: nodes.Param) -> None:
    """What sorting or filtering leaves of a default index counts from 0, beside data that fill a set from 1."""
    given = frame.inputs.get(node.name)
    is_column = is_pandas(given) and (isinstance(getattr(given, "name", None), str) or hasattr(given, "columns"))

    def index_and_axis(each: nodes.Param) -> tuple[Any, LabelSet] | None:
        data = frame.inputs.get(each.name)
        if is_column and isinstance(data, list | tuple | np.ndarray):  # perhaps the values of another column
            value = supplied(frame, each)[0].value
            return (np.arange(value.axes[0].size), value.axes[0]) if isinstance(value, Array) else None
        index = getattr(data.origin if isinstance(data, TableSource) else data, "index", None)
        if not is_pandas(index) or index is None or index.name is not None or index.dtype.kind != "i":
            return None
        return (index, value.axes[0]) if isinstance(value := supplied(frame, each)[0].value, Array) else None

    if not (own := index_and_axis(node)) or own[1].positional or not np.isin(own[1].numbers, own[0]).all():
        return
    first = [binder.over.span.text for binder in sources.binders(node)[:1]]
    for other in sources.parameters(frame):
        is_alike = first == [binder.over.span.text for binder in sources.binders(other)[:1]]
        if is_alike and (theirs := index_and_axis(other)) and theirs[1].positional and own[0].isin(theirs[0]).all():
            raise DataError(
                f"the index of `{node.name}` may be labels, or row numbers that count from 0, as in `{other.name}`",
                node.span,
                help="for labels, name the index with `rename_axis`; for rows of one frame, name the frame's index, "
                "and give both as its columns",
            )


def arranged(frame: Frame, source: object, node: nodes.Param) -> Supply:
    """A source as a single value, or as an array with the labels that it has."""
    span, own_scale, origin = getattr(source, "span", node.span), None, None
    if isinstance(source, Share):
        sheets, own_scale = source.sheets, source.scale
    elif (file := as_file(frame, source, node.name)) is not None:
        sheets = _at(span, sources.sheets_in, frame, file, node.name)
        own_scale = scale_sheet(sheets, sources.declared_target(frame, node))
    elif not isinstance(source, Supply | nodes.Expr | Path):
        scale = None if isinstance(source, sources.Valued) else scale_for(frame, node)
        target = _by_position(frame, node, source)
        return Supply(_at(span, value_of, source, _with_scale(target, scale)), span, scale=scale)
    elif (rows := _table_of(supply := _evaluated(frame, source, node))) is None:
        if source is node.default:
            return replace(supply, scale=written_scale(frame, node, supply.value))
        return replace(supply, scale=supply.scale or scale_for(frame, node))
    else:
        sheets = [_keyed_sheet(rows)]
    file = sheets[0].source
    is_shared = isinstance(source, Share)
    given_scale = None if is_shared and node.kind and node.kind.name == "bool" else file.scale
    scale = scale_for(frame, node, own_scale if given_scale is None else given_scale)
    others = tuple(
        replace(each, takes_default=each.has_default and not sources.sources_of(frame, each.name))
        for each in (sources.declared_target(frame, other) for other in sources.parameters(frame) if other is not node)
    )
    shares = partial(_has_data, frame) if is_shared else partial(_shares, frame, file)
    target = replace(_with_scale(target_of(frame, node), scale), others=others, shares=shares)
    sheets = sheets if is_shared else _at(span, sheets_for, sheets, target)
    origin = readings.origin_of(sheets)
    value = tuple_sets.without_gaps(frame, node, _at(span, lambda: _arranged(sheets, target)))
    return Supply(value, span, origin=origin, scale=scale)


def target_of(frame: Frame, node: nodes.Param) -> Target:
    """The declaration, with the members of each set that does not wait for these data or vary with another index."""
    names: list[str] = []
    sets: list[LabelSet | None] = []
    indices = {name for binder in sources.binders(node) for name in binder.indices}
    for part in sources.parts_of(frame, node):
        is_known = not (part.names & indices or awaits(frame, part))
        known = Scope(frame).read(part, coercion.label_set) if is_known else None
        keys = getattr(known, "key_headers", None)
        if known is not None and known.parts:
            names += keys or [each.set.name or "" for each in known.parts]
            sets += [each.set for each in known.parts]
        else:
            names.append(keys[0] if keys else part.span.text)
            sets.append(known)
    return replace(sources.declared_target(frame, node), axes=tuple(names), members=tuple(sets))


def _by_position(frame: Frame, node: nodes.Param, data: object) -> Target:
    """A list with an item for each member of a known set of tuples fills that set, and not its parts."""
    target, binders = target_of(frame, node), sources.binders(node)
    indices = {name for binder in binders for name in binder.indices}
    if target.optional or len(target.axes) == len(binders):
        return target
    for over in (binder.over for binder in binders):
        if is_pandas(data) and getattr(data, "ndim", 0) == 1 and hasattr(data, "iloc") and has_default_index(data):
            data = np.asarray(data)
        if not isinstance(data, list | tuple | np.ndarray) or over.names & indices or awaits(frame, over):
            return target
        if getattr(data, "ndim", 1) == 0 or not 0 < len(data) == Scope(frame).read(over, coercion.label_set).size:
            return target
        data = data[0]
    return replace(target, axes=tuple(binder.over.span.text for binder in binders), members=(None,) * len(binders))


def missing(frame: Frame, node: nodes.Declaration) -> DataError:
    indexed = getattr(node, "loops", None) is not None
    advice = f"give it with `--data {node.name}=FILE`" if indexed else f"give it with `--set {node.name}=VALUE`"
    if nodes.WHOLE_MODEL in frame.inputs or nodes.WHOLE_MODEL in frame.model.given:
        advice = f"no sheet, column or row of its shape is named like it; add one, or {advice}"
    return DataError(f"the parameter `{node.name}` has no value", node.span, help=frame.advice_for(node.name) or advice)


def _arranged(sheets: list[Grid], target: Target) -> Value:
    file = sheets[0].source
    is_plain_frame = not file.is_file and all(getattr(file, name) in (None, ()) for name in ("key", "value", "columns"))
    if is_plain_frame and len(sheets) == 1:
        return value_of(file.origin, target, sheets[0])
    return arrange(sheets, target)


def _evaluated(frame: Frame, source: Supply | nodes.Expr | Path, node: nodes.Declaration) -> Supply:
    if isinstance(source, nodes.Expr):
        return Supply(Scope(frame).value(source), source.span)
    if isinstance(source, Supply):
        return source
    return Supply(frame.documents(source), node.span, origin=str(source))


def _table_of(supply: Supply) -> Table | None:
    value = supply.value
    return rows if isinstance(value, Sets) and len(value) == 1 and isinstance(rows := value.single(), Table) else None


def _keyed_sheet(rows: Table) -> Grid:
    grid = rows.sheet
    assert isinstance(grid, Grid)
    if any(cells.rows is not None for cells in grid.cells.values()):
        grid = grid.only(np.arange(grid.size))
    return grid.having(source=replace(grid.source, key=rows.key_headers or grid.source.key))


def _has_data(frame: Frame, name: str) -> bool | None:
    """In a file for the whole model, a margin is accounted for if its parameter has data from anywhere."""
    return bool(sources_of(frame, name)) or None


def _shares(frame: Frame, file: TableSource, name: str) -> bool | None:
    """Whether another parameter is given the same table, or None if no table or value is given to it."""
    node = frame.model.declarations[name]
    assert isinstance(node, nodes.Param)
    for source in layers(frame, node):
        if isinstance(source, Share):
            return source.sheets[0].source.overlaps(file)
        if is_table(frame, source) and not awaits(frame, source):
            if (theirs := as_file(frame, source, name)) is None and isinstance(source, Supply | nodes.Expr):
                theirs = getattr(getattr(_table_of(_evaluated(frame, source, node)), "sheet", None), "source", None)
            return theirs is not None and theirs.overlaps(file)
    named = [frame.model.declarations.get(each, each) for each in (node.default.names if node.default else ())]
    reads_a_table = any(each == "read" or isinstance(each, nodes.TableDecl) for each in named)
    return False if reads_a_table or sources_of(frame, name) else None


def scale_for(frame: Frame, node: nodes.Param, given: object = None) -> Array | None:
    """The scale that comes with the data, or else the one that the parameter declares."""
    source = node.option("scale") if given is None else given
    if source is None:
        return None
    target = Target("scale", ("Word",), (None,), node.kind.name if node.kind else None)
    span = getattr(source, "span", node.span)
    file = as_file(frame, Path(source) if isinstance(source, str) else source, "")
    if file is not None or isinstance(source, Grid):
        sheets = [source] if isinstance(source, Grid) else _at(span, sources.sheets_in, frame, file, "the scale")
        # The arguments for a workbook's data are not those for its sheet of a scale.
        own = sheets[0].source
        own = own if file else TableSource(own.origin, (sheets[0].title,), _path=own._path)
        kept = [grid.having(source=replace(own, keep=("average", "mean", "median"))) for grid in sheets]
        try:
            value = _at(span, scales.in_sheets, sheets_for(kept, target), target)
        except DataError as error:
            error.trail.append(
                f"this is the scale of `{node.name}`: a call that reads it goes after `scale =` in that of the data"
            )
            raise
    elif isinstance(source, Supply | nodes.Expr):
        rows = _table_of(supply := _evaluated(frame, source, node))
        value = supply.value if rows is None else _at(span, arrange, [_keyed_sheet(rows)], target)
    else:
        value = _at(span, value_of, source, target)
    return _at(span, scales.scale_of, value)


def written_scale(frame: Frame, node: nodes.Param, value: Value) -> Array | None:
    """In what the model itself writes, the scale is for words and the cells of tables. A number is meant as it is."""
    items = value.group().leaves().items if isinstance(value, Array) and node.option("scale") else value
    if isinstance(items, Cells):
        return scale_for(frame, node)
    if not (isinstance(items, np.ndarray) and items.dtype == object) or (scale := scale_for(frame, node)) is None:
        return None
    words = np.flatnonzero(np.isnan(scale.axes[0].numbers))
    return Array((scale.axes[0].subset(words),), scale.cells.take(words))


def _with_scale(target: Target, scale: Array | None) -> Target:
    return target if scale is None else replace(target, words=frozenset(map(folded, map(str, scale.axes[0].members))))


def _at(span: Span, function: Callable[..., Reading], *arguments: object) -> Reading:
    try:
        return function(*arguments)
    except FuzzyError as error:
        error.span, error.row = error.span or span, None
        raise
