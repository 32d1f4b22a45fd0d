"""A whole run, as a command or a Python call makes it: the verified answer with every value that is reported."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import monotonic

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.errors import ModelError, Note
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.host import FailedSolve
from fuzzydsl.evaluate.operations.infinity import OVERFLOW_ADVICE
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.run.compiling import Compiled, compile_problem
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Hint, Run, check_data, evaluating, execute, out_of_time
from fuzzydsl.run.instances import Instance, descendants, gathered_notes, shown_names
from fuzzydsl.syntax import nodes
from fuzzydsl.timings import stage
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import leaves_of
from fuzzydsl.values.labels import Labels
from fuzzydsl.values.value import Value

_GRACE_SECONDS = 1.0


def run_model(frame: Frame, also: Iterable[str] = (), hint: Hint | None = None) -> Run:
    """The values are the variables, what is under `show`, and those named in `also`."""
    context = frame.host
    assert isinstance(context, Context)
    with limits.until(context.deadline):
        return reported(frame, lambda: execute(frame, context.settings, context.solve_problem, hint), also)


def reported(frame: Frame, solve: Callable[[], Run], also: Iterable[str] = ()) -> Run:
    """What `solve` ends with, with its values worked out and its notes gathered."""
    context, model = frame.host, frame.model
    assert isinstance(context, Context)
    with evaluating():
        try:
            run = solve()
            frame = run.frame
            # An answer gets a little longer, for what is shown of it to be worked out.
            grace = monotonic() + _GRACE_SECONDS + (context.settings.time_limit or 0) / 2 if run.solution else 0
            with stage("results"), limits.until(max(context.deadline, grace)):
                names = [*model.variables, *shown_names(model), *also] if run.has_answer else []
                values = {name: settled(frame, name) for name in names}
                for show in model.shows if run.has_answer else []:
                    if show.by is not None:
                        settled(frame, show.by.name)
        except FailedSolve as failure:
            return _ended_by(frame, failure, context)
        except limits.OutOfTime:
            return out_of_time(frame)
    return with_inner_solves(replace(run, values=values))


def with_inner_solves(run: Run) -> Run:
    """With the notes of the solves under it, and a status that claims no more than theirs."""
    notes = gathered_notes(run.frame, run.notes)
    codes, status = {note.code for note in notes}, run.status
    if "inner_limit" in codes:
        status = "limit"
    elif "local" in codes and status in ("optimal", "solved"):
        status = "local"
    return replace(run, status=status, notes=notes)


def checked_and_compiled(frame: Frame) -> Compiled:
    with reading():
        check_data(frame)
        return compile_problem(frame)


def crisp_problem(frame: Frame) -> Problem:
    """The problem that would be solved, for `explain` or an export."""
    return checked_and_compiled(frame).problem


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
    node = next((model.declarations[name] for model in frame.model.outwards() if name in model.declarations), None)
    # A parameter may be a limit, but a result may not.
    if node and not isinstance(node, nodes.Param) and any(map(_overflows, leaves_of(cells))):
        raise ModelError(f"`{name}` is `inf`, or too large to be a number", node.span, help=OVERFLOW_ADVICE)
    is_tuple = isinstance(cells, Labels) and cells.set.parts and cells.set.root.name is None
    if node and is_tuple and (written := next(filter(_looks_fuzzy, node.walk()), None)):
        error = coercion.bare_brackets()
        error.span = written.span
        raise error
    return value


def _looks_fuzzy(node: nodes.Node) -> bool:
    """`(1, 2, 3)` is a tuple, but in a result it would pass for a triangle."""
    items = node.items if isinstance(node, nodes.TupleOf) else ()
    unsigned = (item.operand if isinstance(item, nodes.Negative) else item for item in items)
    return len(items) in (3, 4) and all(isinstance(item, nodes.Number) for item in unsigned)


def _overflows(value: Value) -> bool:
    is_numeric = isinstance(value, Fuzzy) or (isinstance(value, np.ndarray) and value.dtype == float)
    return is_numeric and bool(parts.overflows(coercion.quantity(value)).any())


def _ended_by(frame: Frame, failure: FailedSolve, context: Context) -> Run:
    """Solves under a model skip their diagnosis, so the one that matters is run again with it."""
    instance = failure.outcome
    assert isinstance(instance, Instance) and instance.run is not None
    run, inner = instance.run, instance.frame
    path = next((path for path, each in descendants(frame) if each is instance), instance.name)
    if run.status != "limit" and context.settings.diagnose:
        run = execute(
            Evaluator(inner.model, inner.inputs, context, inner.outer), context.settings, context.solve_problem
        )
    ending = "reached a limit" if run.status == "limit" else f"is {run.status}"
    note = Note("failed_solve", f"`{path}`, which solves `{inner.model.name}` at {instance.span}, {ending}")
    notes = tuple(each for each in gathered_notes(frame, (note, *run.notes)) if each.code != "inner_limit")
    return Run(frame, instance.run.status, None, run.solution, notes=notes, conflict=run.conflict, has_answer=False)
