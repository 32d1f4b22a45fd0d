"""The instances of a `solve` statement, and how their notes and failures reach the model that called them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from fuzzydsl.errors import FuzzyError, ModelError, Note, Span, counted, listing, suggestion
from fuzzydsl.evaluate.binding.sources import argument
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.host import FailedSolve
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.execution import SUCCESSES, Run
from fuzzydsl.run.stale_data import changes_around, refuse_unfilled
from fuzzydsl.syntax import nodes
from fuzzydsl.values.value import Value


@dataclass(eq=False)
class Instance:
    """`name` is such as `fit[3]`. A `failure` is a solve further down that ended this one before it had a run."""

    name: str
    span: Span
    frame: Frame
    run: Run | None = None
    failure: FailedSolve | None = None

    @property
    def trail(self) -> str:
        return f"in `{self.name}`, which solves `{self.frame.model.name}`, at {self.span}"

    @cached_property
    def status(self) -> str:
        """A model has only succeeded if what it shows can be worked out, which may take solves of its own."""
        try:
            if self.run is not None and self.run.status in SUCCESSES:
                for name in shown_names(self.frame.model):
                    self.read(name)
        except FailedSolve as failure:
            self.failure = failure
        except FuzzyError as error:
            error.trail.append(self.trail)
            raise
        ended = self.failure.outcome if self.failure else self.run
        assert ended is not None
        return ended.status

    def solved_frame(self) -> Frame:
        if self.run is None or self.run.status not in SUCCESSES:
            raise self.failure or FailedSolve(self)
        return self.frame

    def read(self, name: str) -> Value:
        frame, model = self.solved_frame(), self.frame.model
        if name == "objective" and self.run is not None and self.run.objective:
            return np.array(self.run.objective[:1])
        readable = [each for each, node in model.declarations.items() if not isinstance(node, nodes.Constraint)]
        if name not in readable:
            advice = suggestion(name, readable) or f"it has {listing(readable, 12)}"
            raise ModelError(f"`{model.name}` has no `{name}`", help=advice)
        return frame.value(name)


def instance_frame(statement: nodes.Solve, row: Scope) -> Frame:
    """The frame of the instance whose indices are those of a scope with one row."""
    caller = row.frame
    model, outer = caller.model.targets[statement.name], None
    if model.outer is not None:
        outer = caller
        while outer.model is not model.outer:
            assert outer.outer is not None
            outer = outer.outer
    inputs = {word.name: argument(row, word.value) for word in statement.arguments}
    frame = Evaluator(model, inputs, caller.host, outer)
    if model.targets:
        frame.data.callers = (*changes_around(caller), *caller.data.callers)
    refuse_unfilled(caller, statement, frame)
    return frame


def shown_names(model: ResolvedModel) -> list[str]:
    return list(dict.fromkeys(name.name for show in model.shows for name in show.shown))


@lru_cache(maxsize=256)
def fields_read(model: ResolvedModel, statement: str) -> frozenset[str]:
    """What a model, or one written inside it, reads from a solve by name: `A` for `r[k].A`.

    An instance that is passed on, as to a `def`, may be read for any variable that the model spells as a field.
    """
    roots: list[nodes.Node] = [*model.declarations.values(), *model.functions.values(), *model.given.values()]
    roots += [*model.checks, *model.inline_models.values()]
    written = [node for root in roots for node in root.walk()]
    fields = [node for node in written if isinstance(node, nodes.Field)]
    own = [field for field in fields if statement in field.target.names]
    under_fields = {id(node) for field in own for node in field.target.walk()}
    mentions = (node for node in written if isinstance(node, nodes.Name) and node.name == statement)
    if any(id(node) not in under_fields for node in mentions):
        own += [field for field in fields if field.name in model.targets[statement].variables]
    return frozenset(field.name for field in own)


def gathered_notes(frame: Frame, own: tuple[Note, ...] = ()) -> tuple[Note, ...]:
    """A frame's notes, then those of the solves under it: one of each kind for each statement."""
    notes = list(dict.fromkeys([*own, *frame.notes]))
    alike: dict[tuple[str, str], list[tuple[str, Note]]] = defaultdict(list)
    for path, statement, note in _notes_below(frame):
        if note not in notes:
            alike[statement, note.text if note.code == "warning" else note.code].append((path, note))
    for (path, note), *others in alike.values():
        also = f" (and likewise in {counted(len(others), 'other solve')})" if others else ""
        notes.append(replace(note, text=f"in `{path}`, {note.text}{also}"))
    return tuple(notes)


def descendants(frame: Frame, path: str = "") -> Iterator[tuple[str, Instance]]:
    """Every instance that has been solved under a frame, with its path, such as `outlook[E1, C1].fit`."""
    for instance in frame.data.outcomes:
        assert isinstance(instance, Instance)
        yield path + instance.name, instance
        yield from descendants(instance.frame, f"{path}{instance.name}.")


def _notes_below(frame: Frame) -> Iterator[tuple[str, str, Note]]:
    for path, instance in descendants(frame):
        if instance.run is not None and instance.run.status in SUCCESSES:
            local = [Note("local", "the optimum is only known to be local")] * (instance.run.status == "local")
            for note in [*instance.run.notes, *instance.frame.notes, *local]:
                yield path, str(instance.span), note
        elif instance.run is not None and instance.run.status == "limit":
            yield path, str(instance.span), Note("inner_limit", "a limit was reached, so what rests on it may be wrong")
