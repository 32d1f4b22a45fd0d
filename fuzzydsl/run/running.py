"""A whole run, as a command or a Python call makes it: the verified answer with every value that is reported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.errors import ModelError, Note
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.host import FailedSolve
from fuzzydsl.fuzzy.construction import numbers_of
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.run.compiling import compile_problem
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Hint, Run, check_data, evaluating, execute
from fuzzydsl.run.instances import Instance, descendants, gathered_notes, shown_names
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.value import Value


def run_model(frame: Frame, also: Iterable[str] = (), hint: Hint | None = None) -> Run:
    """The values are the variables, what is under `show`, and those named in `also`."""
    context, model = frame.host, frame.model
    assert isinstance(context, Context)
    with evaluating():
        try:
            run = execute(frame, context.settings, context.solve_problem, hint)
            variables = [name for name, node in model.declarations.items() if isinstance(node, nodes.Var)]
            with stage("results"):
                names = [*variables, *shown_names(model), *also] if run.has_answer else []
                values = {name: settled(frame, name) for name in names}
                for show in model.shows if run.has_answer else []:
                    if show.by is not None:
                        settled(frame, show.by.name)
        except FailedSolve as failure:
            return _ended_by(frame, failure, context)
    notes = gathered_notes(frame, run.notes)
    is_local = run.status in ("optimal", "solved") and any(note.code == "local" for note in notes)
    return replace(run, status="local" if is_local else run.status, values=values, notes=notes)


def crisp_problem(frame: Frame) -> Problem:
    """The problem that would be solved, for `explain`, an export or Pyomo."""
    with reading():
        check_data(frame)
        return compile_problem(frame).problem


@contextmanager
def reading() -> Iterator[None]:
    """Read from a frame where there is no status to end with, so that a failed solve is an error."""
    try:
        with evaluating():
            yield
    except FailedSolve as failure:
        instance = failure.outcome
        assert isinstance(instance, Instance)
        message = f"this needs `{instance.name}`, but that solve ended as {instance.status}"
        raise ModelError(message, instance.span, help="run `fuzzydsl solve` to see why") from None


def settled(frame: Frame, name: str) -> Value:
    """A declaration's value with every cell worked out. An array has plain labels and no array inside it."""
    value = frame.value(name)
    if isinstance(value, Array):
        group = value.group().leaves()
        value = Array.of(replace(group, items=coercion.natural(group.full_items())))
    cells = value.cells if isinstance(value, Array) else (value := coercion.natural(value))
    is_numeric = isinstance(cells, Fuzzy) or (isinstance(cells, np.ndarray) and cells.dtype == float)
    if is_numeric and not all(np.isfinite(point).all() for point in numbers_of(coercion.quantity(cells))):
        node = next(model.declarations[name] for model in frame.model.outwards() if name in model.declarations)
        raise ModelError(f"`{name}` is too large to be a number", node.span, help="rescale the data")
    return value


def _ended_by(frame: Frame, failure: FailedSolve, context: Context) -> Run:
    """Solves under a model skip their diagnosis, so the one that matters is run again with it."""
    instance = failure.outcome
    assert isinstance(instance, Instance) and instance.run is not None
    run, inner = instance.run, instance.frame
    path = next((path for path, each in descendants(frame) if each is instance), instance.name)
    if run.status != "limit" and context.settings.diagnose:
        run = execute(Frame(inner.model, inner.inputs, context, inner.outer), context.settings, context.solve_problem)
    ending = "reached a limit" if run.status == "limit" else f"is {run.status}"
    note = Note("failed_solve", f"`{path}`, which solves `{inner.model.name}` at {instance.span}, {ending}")
    notes = gathered_notes(frame, (note, *run.notes))
    return Run(frame, instance.run.status, None, run.solution, notes=notes, conflict=run.conflict, has_answer=False)
