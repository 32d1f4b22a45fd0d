"""What all the solves of one command share: settings, files, workers and the clock."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.accounting import chosen
from fuzzydsl.data.documents import read_documents
from fuzzydsl.data.files import read_sheets
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.tables import only_sheet
from fuzzydsl.errors import FuzzyError, Note, Span
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.host import FailedSolve, InnerSolve
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.run.bisection import quietly
from fuzzydsl.run.execution import Hint, evaluating, execute
from fuzzydsl.run.instances import Instance, fields_read, instance_frame
from fuzzydsl.run.parallel import Workers
from fuzzydsl.run.payoff import payoff_of
from fuzzydsl.run.pickling import NotSent, is_worker
from fuzzydsl.solvers.solution import Settings, Solution
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values.payoff import Payoff

Content = TypeVar("Content")
# Shows how far a run of steps has come: given the steps, a title and their number if known, it yields the steps.
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_LIVING: WeakValueDictionary[str, Context] = WeakValueDictionary()


def _silent(steps: Iterable[Any], title: str, total: int | None) -> Iterable[Any]:
    return steps


@dataclass(eq=False)
class Context:
    """A copy sent to a worker carries the files read so far, and opens no others. Sent back, it is the original."""

    settings: Settings = field(default_factory=Settings)
    workers: Workers = field(default_factory=Workers)
    progress: Progress = _silent
    points: int | None = None  # how many of a Pareto front are wanted
    files: dict[tuple[str, object], Any] = field(default_factory=dict)
    readings: dict[tuple[str, str], str] = field(default_factory=dict)
    is_command: bool = False
    is_copy: bool = False
    identity: str = field(default_factory=lambda: uuid4().hex)
    started: float = field(default_factory=monotonic)

    def __post_init__(self) -> None:
        if not self.is_copy:
            _LIVING[self.identity] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.identity, self.settings, {} if self.is_copy else self.files, monotonic() - self.started)

    @property
    def deadline(self) -> float:
        """On the monotonic clock."""
        return self.started + (self.settings.time_limit or np.inf)

    def restarted(self) -> Context:
        """The same with the time limit counted from now, for one cell of a sweep or one fold."""
        return replace(self, identity=uuid4().hex, started=monotonic())

    def sheets(self, file: TableSource) -> list[Grid]:
        return chosen(self._file(file.origin, file.parsing, partial(read_sheets, file)), file)

    def sheet(self, data: Path | TableSource) -> Grid:
        """The one table in a file, as a fit or a prediction reads it."""
        file = TableSource.of(data)
        return only_sheet(self.sheets(file.typed_after("") if self.is_command else file))

    def documents(self, folder: Path) -> tuple[Mapping[str, str], Sequence[Note]]:
        return self._file(folder, "documents", lambda shown: read_documents(folder, shown))

    def solve_problem(self, problem: Problem, settings: Settings, hint: Floats | None) -> Solution:
        from fuzzydsl.solvers.solve import solve

        return solve(problem, self.timed(settings), hint)

    def timed(self, settings: Settings) -> Settings:
        """The settings, with what is left of the time limit."""
        return settings if settings.time_limit is None else replace(settings, time_limit=self._time_left())

    def payoff(self, frame: Frame) -> Payoff:
        return payoff_of(frame, self)

    def solve(self, statement: nodes.Solve, instances: Scope, names: Sequence[str]) -> list[InnerSolve]:
        def task(position: int) -> tuple[str, Frame]:
            return names[position], instance_frame(statement, instances.child(np.array([position])))

        fields = fields_read(instances.frame.model, statement.name)
        # The first runs here. It reads the files that the others need, and its answer is their starting point.
        first = self._instance(statement.span, fields, None, task(0))
        if len(names) == 1:
            return [first]
        work = partial(self._instance, statement.span, fields, first.run.hint if first.run else None)
        others = self.workers.map(work, map(task, range(1, len(names))), shared=_shared(instances.frame))
        return [first, *self.progress(others, statement.name, len(names) - 1)]

    def _instance(self, span: Span, fields: frozenset[str], hint: Hint | None, task: tuple[str, Frame]) -> Instance:
        instance = Instance(task[0], span, task[1])
        reads_values = self.settings.uniqueness and bool(fields - {"objective", "status"})
        settings = replace(quietly(self.settings), uniqueness=reads_values, is_inner=True)
        try:
            with evaluating(), limits.until(self.deadline):
                instance.run = replace(execute(instance.frame, settings, self.solve_problem, hint), problem=None)
                instance.frame = instance.run.frame
                if self.is_copy:
                    _read_ahead(instance, fields)
        except FailedSolve as failure:
            instance.failure = failure
        except FuzzyError as error:
            error.span = error.span or span
            error.trail.append(instance.trail)
            raise
        return instance

    def _time_left(self) -> float:
        return max(self.deadline - monotonic(), 1e-6)

    def _file(self, path: Path, part: object, read: Callable[[str], Content]) -> Content:
        shown = os.path.normpath(path)
        if (shown, part) not in self.files:
            if self.is_copy:
                raise NotSent(shown)
            with stage("read"):
                self.files[shown, part] = read(shown)
        return self.files[shown, part]


def _restored(identity: str, settings: Settings, files: dict[tuple[str, object], Any], elapsed: float) -> Context:
    copy = Context(settings, files=files, is_copy=True, identity=identity, started=monotonic() - elapsed)
    return copy if is_worker() else _LIVING.get(identity, copy)


def _shared(frame: Frame) -> Iterator[object]:
    """What an instance must find to be the same object when it returns: the frames around it, and every model."""
    yield from frame.model.outwards()
    yield from (caller.model for caller in frame.data.callers)
    pending, seen = [frame.model], set()
    while pending:
        yield (model := pending.pop())
        seen.add(model)
        pending += [target for target in model.targets.values() if target not in seen]
    if any(target.outer for target in frame.model.targets.values()):
        around: Frame | None = frame
        while around is not None:
            yield from (around, around.data)
            around = around.outer


def _read_ahead(instance: Instance, fields: frozenset[str]) -> None:
    """Work out on the worker what the caller may read, since much of a model runs only when it is read."""
    for name in sorted(fields):
        with suppress(FuzzyError, FailedSolve, NotSent, limits.OutOfTime):
            _ = instance.status if name == "status" else instance.read(name)
