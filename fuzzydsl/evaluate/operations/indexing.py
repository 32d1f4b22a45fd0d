"""`a[i, j]` and `r.name`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import FuzzyError, ModelError, listing, suggestion
from fuzzydsl.evaluate.host import InnerSolve
from fuzzydsl.evaluate.iteration import keys
from fuzzydsl.evaluate.operations.overloads import kind_of
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise, not_a_member
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.deferred import Unfinished
from fuzzydsl.values.labels import Labels, LabelSet, distinct, objects
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.table import Cells, Table, as_rows
from fuzzydsl.values.value import Record, Runs, Value, Vocabulary, expand, take

# Each index as written, and its value: labels, or cells that are spelt once their set is known.
_Indices = list[tuple[nodes.Expr, Value]]


def subscript(node: nodes.Subscript, scope: Scope) -> Value:
    value = scope.value(node.target)
    pending = [(index, scope.read(index, _index)) for index in node.indices]
    given = [labels for _, labels in pending]
    while pending:
        match value := coercion.natural(value):
            case Array():
                value = _entry(value, pending, scope, node.target, given)
            case Hesitant():
                value = Array.of(Group.of(value))
            case Sets() if len(value) == 1:
                value = _member(value, pending, scope)
            case Labels() if as_rows(value) is not None:
                value = _fields(value, coercion.labels(pending.pop(0)[1]))
            case _:
                used = len(node.indices) - len(pending)
                takes = {0: "no index", 1: "one index"}.get(max(used, 0), f"{used} indices")
                raise ModelError(f"`{node.target.span.text}` takes {takes}", help="remove the extra index")
    return value


def _index(value: Value) -> Value:
    return value if isinstance(value, Cells) else coercion.labels(value)


def _codes(scope: Scope, members: LabelSet, indices: _Indices) -> Ints:
    """The member that some indices name. Labels from a column may differ from it in letter case and spacing."""
    node, given = indices[0][0], [value for _, value in indices]
    labels = [scope.blaming(index, coercion.labels, value) for index, value in indices]
    if len(labels) == 1 and labels[0].set is members:
        return labels[0].codes
    codes = members.locate(labels[0]) if len(labels) == 1 else members.locate_parts(labels)
    if codes.min() < 0:
        codes = np.where(codes < 0, scope.blaming(node, keys.located, scope.frame, members, given, False), codes)
    if codes.min() < 0:
        row = int(codes.argmin())
        failure = not_a_member(", ".join(each.text(row) for each in labels), members, row)
        failure.place = next(filter(None, (keys.place_of(value, row) for value in given)), None)
        scope.locate(failure, node)
        raise failure
    return codes


def _parts(value: Value) -> Sequence[Value]:
    return value.split() if isinstance(value, Labels) else [value]


def _is_tuple(value: Value) -> bool:
    return isinstance(value, Labels) and bool(value.set.parts)


def field(node: nodes.Field, scope: Scope) -> Value:
    match value := scope.value(node.target):
        case Runs() if node.name == "status":
            return objects(run.status for run in value.items)
        case Runs():
            return by_run(value, lambda run, _: run.read(node.name))
        case Compound():
            return value.field(node.name)
        case Array() if getattr(kind_of(value), "fields", ()):
            return cellwise(lambda entries: entries.field(node.name), [value])
        case Record():
            if node.name not in value.fields:
                raise ModelError(f"this record has no `{node.name}`", help=f"it has {listing(value.fields)}")
            return value.fields[node.name]
        case Labels() if as_rows(value) is not None:
            return _column(value, node.name)
        case Sets() if len(value) == 1 and as_rows(value.members) is not None:
            return Array.over([value.single().everyone], _column(value.members, node.name))
        case Array():
            advice = f"pick one entry first, as in `{node.target.span.text}[k].{node.name}`"
            raise ModelError(f"`{node.target.span.text}` is indexed", help=advice)
    advice = f"for a part of a number, call a function, as in `low({node.target.span.text})`"
    raise coercion.unfit(value, "a row of a table or the outcome of a solve", advice)


def by_run(runs: Runs, read: Callable[[InnerSolve, Ints], Value]) -> Value:
    """Read from each distinct outcome once, for the rows that hold it."""
    pieces = []
    for rows in _rows_by_key(np.fromiter(map(id, runs.items), np.int64, len(runs))):
        run = runs.items[rows[0]]
        try:
            pieces.append((rows, read(run, rows)))
        except FuzzyError as error:
            if error.span is not None:
                error.trail.append(run.trail)
            raise
    merged = scattered(pieces)
    if isinstance(merged, Labels) and not all(_same_order(merged, labels) for _, labels in pieces):
        return merged.pooled()
    return merged


def _same_order(merged: Labels, own: Value) -> bool:
    return not isinstance(own, Labels) or np.array_equal(merged.set.locate(own.set.everyone), own.set.everyone.codes)


def _rows_by_key(keys: Ints) -> list[Ints]:
    _, numbers = distinct(keys)
    return np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])


def _entry(array: Array, pending: _Indices, scope: Scope, target: nodes.Expr, given: Sequence[Value]) -> Value:
    while pending and array.axes:
        axis, (node, labels) = array.axes[0], pending[0]
        width = 1 if isinstance(labels, Labels) and labels.set.width == axis.width else axis.width
        if len(pending) > 1 and width > 1 and any(_is_tuple(value) for _, value in pending[1:width]):
            pending[1:] = [(at, part) for at, value in pending[1:] for part in _parts(value)]
        if _is_tuple(labels) and coercion.labels(labels).set.width != axis.width:
            pending[:1] = [(node, part) for part in _parts(labels)]
            continue
        if width > len(pending):
            array = array.flat
            continue
        array = array.along_first(_codes(scope, axis, pending[:width]))
        del pending[:width]
    if array.axes:
        return array
    positions = array.positions()
    if array.keys is not None and positions.min() < 0:
        row = int(positions.argmin())
        raise ModelError(
            f"`{target.span.text}` has no entry for {', '.join(coercion.labels(each).text(row) for each in given)}",
            help="its filter leaves that index out; guard this use with the same condition",
            row=row,
        )
    is_all = isinstance(array.cells, Compound) and len(positions) == len(array.cells)
    if is_all and (positions[1:] > positions[:-1]).all():
        return array.cells  # all are read in order, so no field need be copied
    try:
        return array.cells.take(positions)
    except Unfinished as unfinished:
        if len(positions) < scope.count:
            unfinished.reads, unfinished.cells = np.arange(scope.count), unfinished.cells.repeat(scope.count)
        unfinished.reader = scope
        raise


def _member(sets: Sets, pending: _Indices, scope: Scope) -> Value:
    """`t[a, b]` is a row of a table, and `T[word]` is a word's membership function."""
    members = sets.single()
    width = 1 if _is_tuple(pending[0][1]) else members.width
    if not isinstance(members, Vocabulary) and as_rows(members.everyone) is None:
        raise ModelError("a set has no entries to pick by label", help="for its k-th member, write `nth(S, k)`")
    if width > len(pending):
        raise ModelError(f"a row of this table has {width} keys", help="give them all, as in `t[a, b]`")
    codes = _codes(scope, members, pending[:width])
    del pending[:width]
    return members.meanings.take(codes) if isinstance(members, Vocabulary) else Labels(members, codes)


def _fields(rows: Labels, names: Labels) -> Value:
    """`r[name]`, where the name may differ from row to row."""
    names = expand(names, max(len(rows), len(names)))
    groups = _rows_by_key(names.codes)
    return scattered([(some, _column(take(rows, some), names.text(some[0]))) for some in groups])


def _column(labels: Labels, name: str) -> Cells:
    rows = as_rows(labels)
    assert rows is not None and isinstance(rows.set, Table)
    sheet = rows.set.sheet
    if sheet.find(name) is None:
        advice = suggestion(name, sheet.headers) or f"its columns are {listing(sheet.headers)}"
        raise ModelError(f"{sheet.name} has no column `{name}`", help=advice)
    return sheet.column(name).take(rows.codes)
