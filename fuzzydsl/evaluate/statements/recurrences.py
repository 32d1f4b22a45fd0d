"""A `let` that reads its own entries. They are worked out in the order in which they need one another.

All entries that are ready go together. One that reads an unfinished entry waits for it, so the order of the set does
not matter, and what still waits at the end is a cycle.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, expanded, joined, simplified
from fuzzydsl.crisp.problem import RECURRENCE, Origin, Problem, Variable
from fuzzydsl.crisp.sparse import Ints, SparseRows, offsets_of, runs
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.iteration.loops import Expansion
from fuzzydsl.evaluate.memo import Memo
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.resolve.dependencies import chain_text
from fuzzydsl.syntax import nodes
from fuzzydsl.values.deferred import Stored, Unfinished
from fuzzydsl.values.value import Value

# An entry that is written out in full after this many steps, with this many terms, is cheaper as a column.
_LONG = 32
# How many waits may be held at once. Entries that read all their predecessors would otherwise fill the memory.
_MOST_WAITS = 1_000_000
# A bound that follows from the others is kept only for its sign and size, so it is loose, and never huge.
_LOOSENED, _LARGEST_BOUND = 1e-9, 1e9


def worked_out(node: nodes.Let, rows: Expansion) -> Value:
    frame = rows.scope.frame
    recurrence = _Recurrence(node, rows)
    frame.keep(node.name, rows.holding(recurrence.cells))
    frame.data.pending[node.name] = Memo()
    return rows.holding(recurrence.finished())


class _Recurrence:
    def __init__(self, node: nodes.Let, rows: Expansion) -> None:
        self.node, self.rows, self.count = node, rows, rows.scope.count
        self.cells = Stored(self.count)
        self._waits = _Waits(self.count)
        self._ready: list[Ints] = []
        self._steps = 0
        self._columns: _Columns | None = None

    def finished(self) -> Value:
        start, size = 0, 64
        while start < self.count:
            before = self._waits.size
            self._attempt(np.arange(start, min(start + size, self.count)))
            start += size
            size = max(size // 2, 1) if self._waits.size - before > _MOST_WAITS // 4 else size * 2
            while self._ready and (start >= self.count or self._waits.size > _MOST_WAITS):
                batch, self._ready = np.sort(np.concatenate(self._ready)), []
                self._attempt(batch)
        if len(self.cells.missing()):
            raise self._cycle()
        if self._columns is not None:
            self._columns.define()
        return self.cells.take(np.arange(self.count))

    def _attempt(self, entries: Ints) -> None:
        batches = [entries]
        while batches:
            batch = batches.pop()
            scope = self.rows.scope.child(batch)
            try:
                value = scope.value(self.node.value)
            except Unfinished as unfinished:
                waits = _readers(unfinished, scope)
                if waits is None:
                    batches += np.split(batch, len(batch))[::-1]
                    continue
                self._waits.add(batch[waits[0]], waits[1])
                batches += [rest] if len(rest := np.delete(batch, waits[0])) else []
            else:
                self.cells.store(batch, self._shortened(batch, value) if isinstance(value, Affine | Fuzzy) else value)
                self._ready += [ready] if len(ready := self._waits.released(batch)) else []

    def _shortened(self, batch: Ints, value: Affine | Fuzzy) -> Value:
        self._steps += 1
        merged: list[Crisp] = []

        def shorten(point: Crisp) -> Crisp:
            if not isinstance(point := simplified(point), Affine):
                return point
            if self._columns is None and self._steps > _LONG and point.terms.counts.max() > _LONG:
                origin = Origin(self.node.name, self.node.span, self.rows.index, rule=RECURRENCE)
                is_whole = isinstance(value, Affine) and bool(point.problem.are_variables(point.terms.columns).all())
                self._columns = _Columns(point.problem, origin, self.cells.missing(), is_whole)
            return point if self._columns is None else self._columns.standing_for(point, batch, merged)

        return value.map(shorten) if isinstance(value, Fuzzy) else shorten(value)

    def _cycle(self) -> ModelError:
        needs, entry = self._waits.one_for_each(self.cells.missing()), int(self.cells.missing()[0])
        path: dict[int, int] = {}
        while entry not in path:
            path[entry] = len(path)
            entry = int(needs[entry])
        ring = [*list(path)[path[entry] :], entry]
        names = [f"{self.node.name}[{', '.join(labels.text(each) for labels in self.rows.labels)}]" for each in ring]
        return ModelError(
            f"`{names[0]}` depends on itself: {chain_text(names)}",
            self.node.span,
            help="an entry may read others, but no chain of them may lead back to it; guard one of these with `if`",
        )


def _readers(unfinished: Unfinished, batch: Scope) -> tuple[Ints, Ints] | None:
    """Pairs of a row of the batch and an entry that it waits for; None if the reader cannot be told."""
    rows, cells, scope = unfinished.reads, unfinished.cells, unfinished.reader
    if batch.count == 1:
        return np.zeros(len(cells), dtype=np.int64), cells
    while isinstance(scope, Scope) and scope is not batch:
        if scope.shared is not None:
            sizes = np.bincount(scope.shared, minlength=scope.count)
            places = runs(offsets_of(sizes)[rows], sizes[rows])
            rows, cells = np.argsort(scope.shared, kind="stable")[places], cells.repeat(sizes[rows])
        elif scope.rows is not None:
            rows = scope.rows[rows]
        scope = scope.parent
    return (rows, cells) if scope is batch else None


class _Waits:
    """Which entries wait for which. The pairs are in a few blocks, each sorted by the entry that is awaited."""

    def __init__(self, count: int) -> None:
        self.size = 0
        self._blocks: list[tuple[Ints, Ints]] = []
        self._open = np.zeros(count, dtype=np.int64)
        self._done = np.zeros(count, dtype=bool)

    def add(self, waiting: Ints, awaited: Ints) -> None:
        np.add.at(self._open, waiting, 1)
        self.size += len(waiting)
        while self._blocks and len(self._blocks[-1][0]) <= 2 * len(waiting):
            old_awaited, old_waiting = self._blocks.pop()
            live = ~self._done[old_awaited]
            waiting, awaited = np.append(waiting, old_waiting[live]), np.append(awaited, old_awaited[live])
        order = np.argsort(awaited, kind="stable")
        self._blocks.append((awaited[order], waiting[order]))

    def released(self, finished: Ints) -> Ints:
        """The entries that wait for nothing more."""
        self._done[finished] = True
        freed = [np.arange(0)]
        for awaited, waiting in self._blocks:
            starts = awaited.searchsorted(finished)
            if (counts := awaited.searchsorted(finished, "right") - starts).any():
                freed.append(waiting[runs(starts, counts)])
        entries = np.concatenate(freed)
        np.subtract.at(self._open, entries, 1)
        self.size -= len(entries)
        entries = entries[self._open[entries] == 0]
        return np.unique(entries) if len(entries) > 1 else entries

    def one_for_each(self, unfinished: Ints) -> Ints:
        needs = np.zeros(len(self._open), dtype=np.int64)
        for awaited, waiting in self._blocks:
            live = np.isin(awaited, unfinished)
            needs[waiting[live]] = awaited[live]
        return needs


class _Columns:
    """A column for each of the remaining entries, and a row that ties it to the entries before.

    For a crisp, linear entry the column `is_whole`. Otherwise it holds only the linear terms. A term such as `abs(x)`
    would lose its convexity in an equation; and without their constants, the points of `make - demand` share a
    column, so that their spreads are still numbers.
    """

    def __init__(self, problem: Problem, origin: Origin, entries: Ints, is_whole: bool) -> None:
        self._problem, self._origin, self._entries, self._is_whole = problem, origin, entries, is_whole
        self._blocks: list[tuple[Variable, list[Ints], list[Affine]]] = []

    def standing_for(self, value: Affine, batch: Ints, earlier: list[Crisp]) -> Affine:
        """`earlier` collects the linear terms of the other points of this step, in the order of their blocks."""
        problem, value = self._problem, value.expanded(len(batch))
        terms, is_linear = value.terms, problem.are_variables(value.terms.columns)
        linear = Affine(problem, _some(terms, is_linear), value.constant * self._is_whole)
        number = next((k for k, other in enumerate(earlier) if _same(other, linear)), len(earlier))
        if number == len(self._blocks):
            origin = replace(self._origin, index=self._origin.index.take(self._entries))
            if number or not self._is_whole:
                origin = replace(origin, name=f"{origin.name}_terms{number + 1 if number else ''}")
            nothing = np.zeros(len(self._entries))
            self._blocks.append((problem.add_variable(origin, ("",), nothing, nothing, False), [], []))
        variable, batches, bodies = self._blocks[number]
        places = variable.start + self._entries.searchsorted(batch)
        columns = Affine.columns(problem, places)
        if number == len(earlier):
            earlier.append(linear)
            low, high = linear.bounds(problem.lower, problem.upper)
            problem.lower[places], problem.upper[places] = _loose(low), -_loose(-high)
            batches.append(batch)
            bodies.append(columns - linear)
        rest = value.constant - linear.constant
        return columns + (rest if is_linear.all() else Affine(problem, _some(terms, ~is_linear), rest))

    def define(self) -> None:
        for variable, batches, bodies in self._blocks:
            entries = np.concatenate(batches)
            origin = replace(variable.origin, index=self._origin.index.take(entries))
            self._problem.add_rows(origin, expanded(joined(bodies), len(entries)), "==", structural=True)


def _some(terms: SparseRows, kept: Ints) -> SparseRows:
    return terms if kept.all() else SparseRows(offsets_of(kept)[terms.starts], terms.columns[kept], terms.weights[kept])


def _same(left: Crisp, right: Affine) -> bool:
    return not isinstance(gap := simplified(left - right), Affine) and not gap.any()


def _loose(lower: Ints) -> Ints:
    return np.where(lower > -_LARGEST_BOUND, np.minimum(lower - _LOOSENED * np.abs(lower), _LARGEST_BOUND), -np.inf)
