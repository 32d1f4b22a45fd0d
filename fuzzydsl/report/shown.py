"""`show a, b by key`: values over the same sets share a table, and a value with one more set adds columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.report.entries import Entries
from fuzzydsl.report.tables import Block, ReportTable, cell_text
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import reading, settled
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, distinct, joint_codes, objects, united
from fuzzydsl.values.plain import plain
from fuzzydsl.values.value import Keys, Value

_MOST_ADDED_COLUMNS = 16  # a value that would add more is listed an entry a row


def shown_groups(run: Run) -> Iterator[tuple[dict[str, Value], Entries | None]]:
    """What each `show` lists, with its key; or else the variables. A name listed twice stands in its last place."""
    model = run.frame.model
    if not run.has_answer:
        return
    if not model.shows:
        yield {name: run.values[name] for name in model.variables}, None
    if added := {name: value for name, value in run.values.items() if name not in model.declarations}:
        yield added, None  # variables of the Pyomo model alone
    places = {name.name: show for show in model.shows for name in show.shown}
    if model.objective is not None and model.objective.by is None:
        places.pop(model.objective.name, None)  # it is in the heading
    for show in model.shows:
        values = {name.name: run.values[name.name] for name in show.shown if places.get(name.name) is show}
        yield (
            values,
            None if show.by is None else _sort_key(run, show.by, [run.values[name.name] for name in show.shown]),
        )


def value_blocks(values: Mapping[str, Value], key: Entries | None = None) -> Iterator[Block]:
    """The single values, a line each, and then the tables."""
    indexed = [Entries.of(name, value) for name, value in values.items() if isinstance(value, Array)]
    yield [_line(name, value) for name, value in values.items() if not isinstance(value, Array)]
    yield [f"{each.name} has no entries" for each in indexed if not len(each)]
    for rows, members in _groups([each for each in indexed if len(each)], len(key.labels) if key else 1):
        yield _table(rows, members, key if key and rows.starts_with(key) else None)


def _line(name: str, value: Value) -> str:
    item = plain(value)[0]
    return f"{name} = {cell_text(tuple(item) if isinstance(value, Keys) else item)}"


def _groups(values: Sequence[Entries], key_sets: int) -> list[tuple[Entries, list[Entries]]]:
    """For each table, entries over the sets of its rows, and the values in it; all in the order written."""
    groups: list[tuple[Entries, list[Entries]]] = []
    for value in sorted(values, key=lambda each: (len(each.labels), -len(each))):
        spreads = len(value.labels) > key_sets and _can_spread(value)
        for rows, members in groups:
            if value.starts_with(rows) and len(value.labels) - len(rows.labels) in (0, int(spreads)):
                members.append(value)
                break
        else:
            peers = sum(len(other.labels) == len(value.labels) and other.starts_with(value) for other in values)
            is_matrix = (
                spreads
                and peers == key_sets == 1
                and len(value.labels) == 2
                and not isinstance(value.items, Fuzzy | Compound)
            )
            rows = replace(value, headers=value.headers[:1], labels=value.labels[:1]) if is_matrix else value
            groups.append((rows, [value]))
    ordered = [(rows, sorted(members, key=values.index)) for rows, members in groups]
    return sorted(ordered, key=lambda group: values.index(group[1][0]))


def _can_spread(value: Entries) -> bool:
    """Whether its last set makes few enough columns, and fills most of them."""
    if len(value.labels) < 2:
        return False
    across, down = value.labels[-1].present().size, len(distinct(joint_codes(value.labels[:-1]))[0])
    items = value.items
    points = len(
        items.points if isinstance(items, Fuzzy) else items.kind.columns if isinstance(items, Compound) else [0]
    )
    return across * points <= _MOST_ADDED_COLUMNS and 2 * len(value) >= across * down


def _table(rows: Entries, members: Sequence[Entries], key: Entries | None) -> ReportTable:
    depth = len(rows.labels)
    labels, (_, *places) = _aligned([rows, *members], depth)
    columns = [column for each, own in zip(members, places, strict=True) for column in _columns(each, own, depth)]
    order = np.arange(len(labels[0])) if key is None else sorted_rows(labels, key)
    cells = [each.captions()[order].tolist() for each in labels]
    for _, _, _, own, items in columns:
        spread = np.full(len(order), None, dtype=object)
        spread[own] = objects(items)
        cells.append(spread[order].tolist())
    names = [f"{name}{f'[{label}]' if label else ''} {part}".strip() for name, label, part, _, _ in columns]
    owners = [(name, label) for name, label, _, _, _ in columns]
    if len(members) > 1 or names == [members[0].name]:
        return ReportTable((*rows.headers, *names), cells, depth, owners=owners)
    short = [f"{label} {part}".strip() for _, label, part, _, _ in columns]
    if depth == 1:
        return ReportTable((members[0].name, *short), cells, owners=owners)
    return ReportTable((*rows.headers, *short), cells, depth, members[0].name, owners)


def _aligned(values: Sequence[Entries], depth: int) -> tuple[list[Labels], list[Ints]]:
    """The distinct labels of the values' first sets, and for each value the row of each of its entries."""
    labels = [united([value.labels[position] for value in values]) for position in range(depth)]
    first, rows = distinct(joint_codes(labels))
    return [each.take(first) for each in labels], np.split(rows, np.cumsum(list(map(len, values)))[:-1])


def _columns(value: Entries, rows: Ints, depth: int) -> Iterator[tuple[str, str, str, Ints, Sequence[Any]]]:
    """For each column: the value's name, a label of its extra set, a part, and the rows that it fills with what."""
    parts, last = value.parts(), value.labels[-1]
    if len(value.labels) == depth:
        yield from ((value.name, "", part, rows, items) for part, items in parts.items())
        return
    for code in np.unique(last.codes):
        own = np.flatnonzero(last.codes == code)
        for part, items in parts.items():
            yield value.name, str(last.set.captions[code]), part, rows[own], objects(items)[own].tolist()


def _sort_key(run: Run, name: nodes.Name, shown: Sequence[Value]) -> Entries:
    with reading():
        value = settled(run.frame, name.name)
    if not isinstance(value, Array):
        raise ModelError(f"`{name.name}` has no index, so it sorts nothing", name.span, help="sort by an indexed value")
    key = Entries.of(name.name, value)
    if not isinstance(key.items, np.ndarray | Labels | Keys):
        advice = f"sort by a crisp number, such as `let order[i in S] = expected({name.name}[i])`"
        raise ModelError(f"the values of `{name.name}` have no order", name.span, help=advice)
    tables = [each for value in shown if isinstance(value, Array) and (each := Entries.of("", value))]
    if key and tables and not any(each.starts_with(key) for each in tables):
        advice = "sort by a value over the first sets of one that is shown"
        raise ModelError(f"`{name.name}` does not label the rows of any table here", name.span, help=advice)
    return key


def sorted_rows(labels: Sequence[Labels], key: Entries) -> Ints:
    """Ties keep their order, and rows that the key lacks come last. Words go in the order of their set."""
    items: Any = key.items
    if isinstance(items, Labels):
        items = items.codes if np.isnan(items.set.numbers).any() else items.set.numbers[items.codes]
    levels = np.array(plain(items)).T if isinstance(items, Keys) else [items]
    both, (rows, keyed) = _aligned([replace(key, labels=tuple(labels)), key], len(key.labels))
    ranks = np.full((len(levels), len(both[0])), len(key))
    ranks[:, keyed] = [np.unique(level, return_inverse=True)[1] for level in levels]
    return np.lexsort(ranks[::-1, rows])
