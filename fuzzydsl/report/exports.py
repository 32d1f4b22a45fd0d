"""A result's tables as one CSV, xlsx or LaTeX file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from fuzzydsl.errors import UsageError
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.report.entries import Entries
from fuzzydsl.report.files import check_writable, write_file
from fuzzydsl.report.results import objective_name, open_gap
from fuzzydsl.report.shown import shown_groups
from fuzzydsl.report.spreadsheets import csv_text, latex_text, workbook_bytes
from fuzzydsl.report.tables import Block, ReportTable
from fuzzydsl.run.execution import Run
from fuzzydsl.values.array import Array
from fuzzydsl.values.plain import plain


def check_tables_file(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".xlsx", ".csv", ".tex"):
        raise UsageError(f"cannot tell the format of `{Path(path).name}`", help="end the name in .xlsx, .csv or .tex")
    check_writable(path)


def write_tables(path: str | PathLike[str], run: Run, blocks: Sequence[Block], zeros: bool = True) -> None:
    """The tables among the blocks, and one more of the objective and the single values."""
    check_tables_file(path)
    tables = [block for block in (blocks if zeros else without_zeros(blocks)) if isinstance(block, ReportTable)]
    singles = [(name, item) for name, item in _single_values(run) if zeros or " " in name or not _is_zero(item)]
    objective = [] if run.frame.model.has_front else [*_objective_priorities(run), *open_gap(run).items()]
    extent = [] if run.front is None else [("front", "complete" if run.front.is_complete else "a sample")]
    warnings = [("warning", note.text) for note in run.notes if note.code == "warning"]
    rows = [("status", run.status), *extent, *objective, *singles, *warnings]
    summary = ReportTable.of_rows(("name", "value"), rows, title="summary")
    match Path(path).suffix.lower():
        case ".xlsx":
            write_file(path, workbook_bytes(*map(_titled, tables), summary))
        case ".tex":
            write_file(path, "\n".join(map(latex_text, [*map(_titled, tables), summary])))
        case _ if tables:
            if run.status in ("local", "limit"):
                singles = [("status", run.status), *open_gap(run).items(), *singles]
            last = [ReportTable([name for name, _ in singles], [[item] for _, item in singles], 0)] if singles else []
            write_file(path, csv_text(_stacked([*tables, *last])))
        case _:
            write_file(path, csv_text(summary))


def without_zeros(blocks: Sequence[Block]) -> list[Block]:
    """Each 0 is left blank, and a row with nothing else is left out. Among the points of a fuzzy number, a 0 stays."""
    return [_sparse(block) if isinstance(block, ReportTable) and block.owners else block for block in blocks]


def _titled(table: ReportTable) -> ReportTable:
    return replace(table, title=table.title or ", ".join(dict.fromkeys(name for name, _ in table.owners)))


def _sparse(table: ReportTable) -> ReportTable:
    keys, values = table.columns[: table.keys], table.columns[table.keys :]
    empty = np.array([[cell is None or _is_zero(cell) for cell in column] for column in values], dtype=bool).reshape(
        len(values), len(table)
    )
    owners = np.array(list(map(table.owners.index, table.owners)))
    blank = np.array([empty[owners == owner].all(axis=0) for owner in owners]).reshape(empty.shape)
    kept = np.flatnonzero(~empty.all(axis=0)).tolist()
    columns = [[column[row] for row in kept] for column in keys]
    columns += [[None if own[row] else column[row] for row in kept] for column, own in zip(values, blank, strict=True)]
    return replace(table, columns=columns)


def _is_zero(cell: object) -> bool:
    return type(cell) in (int, float) and cell == 0


def _objective_priorities(run: Run) -> Iterator[tuple[str, float]]:
    for number, value in enumerate(run.objective, 1):
        yield f"{objective_name(run)}{f', priority {number}' * (len(run.objective) > 1)}", value


def _single_values(run: Run) -> Iterator[tuple[str, object]]:
    """A fuzzy one is its points."""
    for values, _ in shown_groups(run):
        for name, value in values.items():
            if isinstance(value, Array):
                continue
            if isinstance(item := plain(value)[0], FuzzyNumber):
                yield from (
                    (f"{name} {part}", cells[0]) for part, cells in Entries(name, (), (), value).parts().items()
                )
            else:
                yield name, item


def _stacked(tables: Sequence[ReportTable]) -> ReportTable:
    """One table with the rows of each, and the columns of all. A column of values says which table it is from."""
    if len(tables) == 1:
        return tables[0]
    named = [_headers(table) for table in tables]
    keys = dict.fromkeys(header for table, own in zip(tables, named, strict=True) for header in own[: table.keys])
    headers = list(dict.fromkeys([*keys, *(header for own in named for header in own)]))
    columns: dict[tuple[str, int], list[object]] = {header: [] for header in headers}
    for table, own in zip(tables, named, strict=True):
        cells = dict(zip(own, table.columns, strict=True))
        for header, column in columns.items():
            column += cells.get(header, [None] * len(table))
    return ReportTable([name for name, _ in headers], list(columns.values()), len(keys))


def _headers(table: ReportTable) -> list[tuple[str, int]]:
    """Each with the number of like ones before it, as a table may have one set twice."""
    names = list(table.headers)
    for position, (name, _) in enumerate(table.owners, table.keys):
        is_named = f"{names[position]} ".startswith((f"{name} ", f"{name}["))
        names[position] = names[position] if is_named else f"{name} {names[position]}"
    return [(name, names[:position].count(name)) for position, name in enumerate(names)]
