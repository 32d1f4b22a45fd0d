"""A fit as JSON data: its model's text, its formula's encoding, and the values that it shows or predicts from.

A model that `predict` reaches through a `solve` is kept in the same way. Training rows are kept only if it reads them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from functools import lru_cache

import numpy as np

from fuzzydsl.builtins import signatures
from fuzzydsl.errors import FuzzyError, UsageError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.host import InnerSolve
from fuzzydsl.regression import fitting
from fuzzydsl.regression.restoring import FORMAT, KIND, family_of, restored
from fuzzydsl.regression.stored_values import Json, Writer
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resolve.names import Item, check_formula
from fuzzydsl.resolve.statements import Read, statement_reads
from fuzzydsl.run.execution import SUCCESSES, Run
from fuzzydsl.run.instances import Instance, shown_names
from fuzzydsl.run.running import reading
from fuzzydsl.syntax import nodes
from fuzzydsl.values.table import Table

_TRIED_ROWS = 1000


def saved_form(run: Run) -> Json:
    frame, design = run.frame, fitting.design_of(run.frame)
    encoding, statement = design.encoding, frame.model.formula
    with reading():
        store, ties = _Store(run), fitting.ties_to_keep(frame, encoding)
        summaries = [None if each is None else store.writer.value(each) for each in encoding.summaries]
    content = {
        "kind": KIND,
        "format": FORMAT,
        "formula": {
            "text": None if statement and encoding.formula is statement.formula else encoding.formula.span.source.text,
            "others": encoding.others,
            "words": encoding.words,
            "constants": encoding.constants,
            **({"ties": ties} if ties else {}),
            "summaries": summaries,
        },
        "shown": _shown(run),
        "notes": list(map(asdict, run.notes)),
        "solves": store.entries,
        "sets": store.writer.sets,
        "model": frame.model.sources,
    }
    _try_out(content, design.table)
    return content


def _shown(run: Run) -> list[str]:
    return [name for name in run.values if name != "fitted" or name in shown_names(run.frame.model)]


def _try_out(content: Json, table: Table) -> None:
    """A file that could not predict is better refused now, while the data are still there."""
    try:
        run, encoding = restored(content, "this fit")
        fitting.estimates(run.frame, encoding, table.sheet.take(np.arange(min(table.size, _TRIED_ROWS))))
    except FuzzyError as error:
        advice = "work out what `predict` needs in a `let` or a `table`, and let it read that"
        raise UsageError(f"this fit cannot be saved: {error.message}", error.span, help=advice) from None


@lru_cache(maxsize=64)
def _reads(model: ResolvedModel) -> dict[Item, list[Read]]:
    return statement_reads(model, signatures())


class _Store:
    """Follows `predict` through functions and solves, and stops at every value, which is kept as it stands."""

    def __init__(self, run: Run) -> None:
        self.entries: list[Json] = []
        self._run, self._frames = run, list[Frame]()
        self._fields: set[str] = set()  # every `.name` in the functions reached: a column, or a part of a solve
        self._seen: set[tuple[Frame, nodes.Node]] = set()
        self.writer = Writer(self._outcome, self._headers)
        self.entries[self._number(run.frame)] |= {"status": run.status, "objective": run.objective}
        wanted: list[tuple[Frame, str]] = []
        for item in self._roots():
            wanted += self._values_behind(run.frame, item)
        while wanted:
            for frame, name in wanted:
                self.entries[self._number(frame)]["values"][name] = self.writer.value(frame.value(name))
            wanted = [value for frame, item in list(self._parts_read()) for value in self._values_behind(frame, item)]

    def _roots(self) -> Iterator[Item]:
        frame, model, design = self._run.frame, self._run.frame.model, fitting.design_of(self._run.frame)
        formula = design.encoding.formula
        yield Item(model, model.functions["predict"])
        yield from (use.item for use in check_formula(formula, model, signatures()))
        self._fields |= _fields_in(formula)
        listed = {*_shown(self._run), *(show.by.name for show in model.shows if show.by)}
        for name, node in model.declarations.items():
            is_setting = isinstance(node, nodes.Param) and node.loops is None and name in frame.values
            in_formula = name in formula.names and name in frame.values and not design.table.sheet.find(name)
            if is_setting or in_formula or name in listed:
                yield Item(model, node)

    def _parts_read(self) -> Iterator[tuple[Frame, Item]]:
        for frame, entry in zip(self._frames, self.entries, strict=True):
            if "name" in entry and entry["status"] in SUCCESSES:
                for node in [*frame.model.declarations.values(), *frame.model.functions.values()]:
                    if node.name in self._fields and not isinstance(node, nodes.Constraint):
                        yield frame, Item(frame.model, node)

    def _values_behind(self, frame: Frame, item: Item) -> Iterator[tuple[Frame, str]]:
        """A declaration itself, or those that a function reads; each only the first time."""
        while frame.model is not item.model:
            assert frame.outer is not None
            frame = frame.outer
        if item.node is None or (frame, item.node) in self._seen:
            return
        self._seen.add((frame, item.node))
        if isinstance(item.node, nodes.Function):
            self._fields |= _fields_in(item.node)
            for read in _reads(item.model)[item]:
                yield from self._values_behind(frame, read.item)
        elif isinstance(item.node, nodes.Declaration):
            yield frame, item.node.name

    def _number(self, frame: Frame) -> int:
        """An inner model may have been made before its outer one was solved, so a solve is known by its data."""
        if all(frame.data is not known.data for known in self._frames):
            outer = None if frame.outer is None else self._number(frame.outer)
            self.entries.append({"model": self._path(frame.model), "outer": outer, "slack": frame.slack, "values": {}})
            self._frames.append(frame)
        return [known.data for known in self._frames].index(frame.data)

    def _path(self, model: ResolvedModel) -> tuple[str, ...]:
        return next(path for path, each in family_of(self._run.frame.model).items() if each is model)

    def _outcome(self, outcome: InnerSolve) -> int:
        assert isinstance(outcome, Instance)
        number, objective = self._number(outcome.frame), outcome.run.objective if outcome.run else ()
        self.entries[number] |= {"name": outcome.name, "status": outcome.status, "objective": objective}
        return number

    def _headers(self, table: Table) -> list[str]:
        if table is not fitting.design_of(self._run.frame).table:
            return list(table.sheet.headers)
        return [header for header in table.sheet.headers if header in map(table.sheet.find, self._fields)]


def _fields_in(root: nodes.Node) -> set[str]:
    """A text counts too, as in `row["area"]`."""
    named = (node for node in root.walk() if isinstance(node, nodes.Field | nodes.Text))
    return {node.name if isinstance(node, nodes.Field) else node.value for node in named}
