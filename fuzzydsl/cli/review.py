"""`solve --review`: a person accepts or replaces each computed cell of a parameter."""

from __future__ import annotations

import csv
import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import click
import numpy as np

from fuzzydsl.cli.terminal import tell
from fuzzydsl.crisp.problem import Label
from fuzzydsl.data.files.delimited import read_delimited
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, FuzzyError, UsageError, counted, listing
from fuzzydsl.evaluate.binding import sources, supplies
from fuzzydsl.evaluate.binding.parameters import of_its_kind
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.report.entries import Entries
from fuzzydsl.report.files import check_writable, write_file
from fuzzydsl.report.results import entry_name
from fuzzydsl.report.tables import cell_text
from fuzzydsl.report.text import visible
from fuzzydsl.run.execution import check_data
from fuzzydsl.run.inputs import check_inputs
from fuzzydsl.run.running import reading, settled
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import CompoundNumber
from fuzzydsl.values.plain import plain
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value

Index = tuple[Label, ...]
_MOST_WORDS = 40
_REMARKS, _COPIED = ("notes", "remarks", "comments"), "copied as {}"  # the data readers pass over such a column


def review(frame: Frame, name: str, path: Path) -> bool:
    """Ask about each cell, saving every change at once. True if the file then holds any."""
    node = _reviewed(frame, name, path)
    with reading():
        check_data(frame)
        computed = _by_index(settled(frame, name))
        changes = _Changes(frame, node, path, computed)
        words = _words(frame, node)
        grounds = dict(_grounds(frame, node, list(computed)))
    tell(f"{name}: {node.help}" if node.help else name)
    if words:
        tell(f"the words are {visible(listing(words, _MOST_WORDS))}")
    tell(f"Enter accepts a value and typing replaces it. Ctrl-D accepts the rest. Changes are saved in {path}.")
    with suppress(EOFError):
        for number, (index, item) in enumerate(computed.items(), 1):
            tell("")
            for ground, items in grounds.items():
                tell(visible(f"{entry_name(ground, index)} = {cell_text(items[index])}"))
            _ask(changes, f"({number}/{len(computed)}) {entry_name(name, index)}", index, _typed(item), words)
    if changes.copies or changes.had_copies or not path.exists():
        changes.save(changes.cells)
    replay = f"; `--data {name}={path}` replays this review" * path.exists()
    tell(f"\n{counted(len(changes.cells), 'change')}{replay}\n")
    return bool(changes.cells)


class _Changes:
    """The replaced cells as they were typed, and their file.

    That file takes the place of a table that the model reads, and of a `complete` default. So it also has copies of
    their cells, which are marked, and which each review makes anew.
    """

    def __init__(self, frame: Frame, node: nodes.Param, path: Path, computed: Mapping[Index, object]) -> None:
        self.frame, self.node, self.path, self.had_copies = frame, node, path, False
        axes = supplies.target_of(frame, node).axes[bool(node.option("panel")) :]
        self.headers = [axis if axis and axes.count(axis) == 1 else f"key {k}" for k, axis in enumerate(axes, 1)]
        self.headers.append(node.name)
        self.remarks = min(_REMARKS, key=lambda name: name in map(str.lower, self.headers))
        read = [source for source in supplies.layers(frame, node) if supplies.is_table(frame, source)]
        self.copies = self._cells_of(read[0]) if read else {}
        if supplies.is_complete(node) and not read:
            self.copies = {index: _in_full(item) for index, item in computed.items()}
        self._require_replay(computed)
        self.cells = self._saved() if path.exists() else {}

    def save(self, cells: dict[Index, str]) -> None:
        """What is written has first been read back, so that it is sure to replay."""
        if cells:
            self._read_back(cells)
        if cells or self.copies or sources.declared_target(self.frame, self.node).may_be_empty:
            write_file(self.path, self._text(cells))
        else:
            self.path.unlink(missing_ok=True)  # a file with no rows would not replay
        self.cells = cells

    def _require_replay(self, computed: Mapping[Index, object]) -> None:
        """The copied cells lose the decimal mark, the scale and the panel that they were read with."""
        with suppress(FuzzyError):
            replayed = plain(self._read_back({})) if self.copies else []
            if list(map(_meaning, replayed)) == [_meaning(computed.get(index)) for index in self.copies]:
                return
        raise UsageError(
            f"the cells of `{self.node.name}` would mean something else in a review's file",
            self.node.span,
            help="put them in another parameter, and make that the default of this one, which must not be `complete`",
        )

    def _text(self, cells: Mapping[Index, str]) -> str:
        rows = [[*self.headers, self.remarks]]
        for index, cell in {**self.copies, **cells}.items():
            rows.append([*map(_inert, map(str, index)), _inert(cell), "" if index in cells else _COPIED.format(cell)])
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(row if self.copies else row[:-1] for row in rows)
        return text.getvalue()

    def _read_back(self, cells: Mapping[Index, str]) -> Value:
        column = read_delimited(self._text(cells).encode(), str(self.path), TableSource()).column(self.node.name)
        return of_its_kind(self.frame, self.node, column, supplies.scale_for(self.frame, self.node))

    def _saved(self) -> dict[Index, str]:
        """A copy that was edited by hand is a change. With no marks, so is any cell that differs from the data."""
        sheet = self.frame.host.sheets(TableSource(self.path))[0]
        self.had_copies = sheet.headers[-1] == self.remarks
        headers = sheet.headers[: len(sheet.headers) - self.had_copies]
        marks = sheet.column(self.remarks).typed().tolist() if self.had_copies else []
        is_ours = len(headers) == len(self.headers) and sheet.find(self.node.name) == headers[-1]
        if not is_ours or sheet.flaws.above or any(mark and not mark.startswith(_COPIED.format("")) for mark in marks):
            advice = f"it should have only {listing(self.headers)}; review into a new file"
            raise DataError("saving a review would not keep this file's columns", place=str(self.path), help=advice)
        if not self.had_copies:
            cells = self._cells_of(self.path) if sheet.size else {}
            return {index: cell for index, cell in cells.items() if cell != self.copies.get(index)}
        texts = sheet.column(self.node.name).typed()
        typed = np.flatnonzero([mark != _COPIED.format(cell) for mark, cell in zip(marks, texts, strict=True)])
        return self._cells_of(sources.Share([sheet.only(typed)])) if len(typed) else {}

    def _cells_of(self, source: object) -> dict[Index, str]:
        value = supplies.arranged(self.frame, source, self.node).value
        entries = Entries.of(self.node.name, value) if isinstance(value, Array) else Entries("", (), (), value)
        cells = entries.items
        assert isinstance(cells, Cells)
        filled = (~cells.blank()).nonzero()[0]
        indices = _indices(entries)
        return dict(zip((indices[row] for row in filled), cells.take(filled).typed().tolist(), strict=True))


def _reviewed(frame: Frame, name: str, path: Path) -> nodes.Param:
    check_inputs(frame.model, {name: path})
    node = frame.model.declarations[name]
    if not isinstance(node, nodes.Param) or (node.default is None and name not in frame.model.given):
        raise UsageError(f"`{name}` has no computed default to review", node.span, help=f"use `--data {name}=FILE`")
    if name in frame.inputs:
        advice = "leave out its --set or --data; a review goes on from what its file holds"
        raise UsageError(f"`{name}` cannot be both given and reviewed", help=advice)
    if not (sys.stdin and sys.stdin.isatty()):
        raise UsageError("--review needs a terminal", help=f"replay saved changes with `--data {name}={path}`")
    if path.suffix.lower() != ".csv":
        raise UsageError(f"a review is saved as CSV, not as `{path.name}`", help="end the name in .csv")
    check_writable(path)
    return node


def _ask(changes: _Changes, title: str, index: Index, computed: str, words: Sequence[str]) -> None:
    saved = changes.cells.get(index)
    prompt = f"{title} = {computed}" if saved is None else f"{title} = {saved} (saved; computed {computed})"
    while answer := _answer(prompt):
        try:
            answer = _word(answer, words) if words else answer
            others = {other: cell for other, cell in changes.cells.items() if other != index}
            return changes.save(others if answer == computed else {**changes.cells, index: answer})
        except UsageError:
            raise
        except FuzzyError as error:
            error.place = error.span = None
            tell(str(error))


def _answer(prompt: str) -> str:
    click.echo(f"{visible(prompt)} > ", nl=False, err=True)
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()


def _word(answer: str, words: Sequence[str]) -> str:
    alike = [answer] if answer in words else [word for word in words if word.casefold() == answer.casefold()]
    if len(alike) != 1:
        raise DataError(f"`{answer}` is not one of the words", help=f"type one of {listing(words, _MOST_WORDS)}")
    return alike[0]


def _words(frame: Frame, node: nodes.Param) -> list[str]:
    if node.kind is None or node.kind.name not in frame.model.declarations:
        return []
    return list(map(str, coercion.label_set(frame.value(node.kind.name)).members))


def _grounds(frame: Frame, node: nodes.Param, indices: list[Index]) -> Iterator[tuple[str, Mapping[Index, object]]]:
    """The values that the default reads, where they have the same entries."""
    for name, other in frame.model.declarations.items():
        if node.default and name in node.default.names and isinstance(other, nodes.Param | nodes.Let):
            with suppress(FuzzyError):
                if list(items := _by_index(settled(frame, name))) == indices:
                    yield name, items


def _by_index(value: Value) -> dict[Index, object]:
    entries = Entries.of("", value) if isinstance(value, Array) else Entries("", (), (), value)
    return dict(zip(_indices(entries), plain(entries.items), strict=True))


def _indices(entries: Entries) -> list[Index]:
    return list(zip(*(labels.values().tolist() for labels in entries.labels), strict=True)) if entries.labels else [()]


def _meaning(item: object) -> list[object]:
    """Alike for a number and the same one in a wider kind."""
    return list(dict.fromkeys(item.points)) if isinstance(item, FuzzyNumber) else [item]


def _typed(item: object) -> str:
    """A value as a data cell would hold it, so that it shows what a replacement looks like."""
    return cell_text(item) if isinstance(item, float | bool | list) else str(item)


def _in_full(item: object) -> str:
    """The same with every digit, but for a type-2 number."""
    if isinstance(item, CompoundNumber | list):
        return ("{{{}}}" if isinstance(item, list) else "({})").format(", ".join(map(_in_full, item)))
    if isinstance(item, FuzzyNumber) and item.lower_points is None:
        return item.text(_in_full)
    return repr(float(item)) if isinstance(item, float) else _typed(item)


def _inert(text: str) -> str:
    """A leading space keeps a spreadsheet from running a cell as a formula, and the data readers drop it."""
    return f" {text}" if text.startswith(("=", "+", "-", "@")) else text
