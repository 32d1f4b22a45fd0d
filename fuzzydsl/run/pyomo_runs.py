"""A model handed out as a Pyomo model, and solved when it comes back, with whatever was changed in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import cloudpickle
import numpy as np

from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.problem import Problem, Variable
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.errors import ModelError, Note, UsageError, listing
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.statements.variables import solved
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.bisection import bisected_column
from fuzzydsl.run.compiling import compile_problem
from fuzzydsl.run.conflicts import Conflict
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Run, require_one_plan, under_payoff, warned
from fuzzydsl.run.instances import shown_names
from fuzzydsl.run.prices import priced, settings_for
from fuzzydsl.run.running import checked_and_compiled, reading, reported, run_model
from fuzzydsl.run.verification import broken_relations, verify_rows
from fuzzydsl.solvers.pyomo.round_trip import Reading, RoundTrip
from fuzzydsl.solvers.solve import moved, solve_reading
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, index_of, objects
from fuzzydsl.values.value import Value

_LINK = "_fuzzydsl"  # the attribute by which a Pyomo model knows where it came from


@dataclass(frozen=True)
class _SharedFrame:
    """A frame with its variables as columns. Clones of the Pyomo model share it, and each solve works on a copy."""

    frame: Frame

    def __deepcopy__(self, memo: object) -> _SharedFrame:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (cloudpickle.dumps(self.frame),)


def _unpickled(frame: bytes) -> _SharedFrame:
    return _SharedFrame(cloudpickle.loads(frame))


def pyomo_model(frame: Frame) -> Any:
    import pyomo.environ  # noqa: F401  (registers the solvers, writers and transformations)

    assert isinstance(frame.host, Context)
    require_one_plan(frame)
    compiled = checked_and_compiled(frame)
    trip = RoundTrip(compiled.problem.with_lazy_rows(), frame.host.settings)
    setattr(trip.built.model, _LINK, (_SharedFrame(compiled.frame), trip))
    return trip.built.model


def frame_of(model: ResolvedModel, pyomo: object) -> Frame:
    if (link := getattr(pyomo, _LINK, None)) is None:
        advice = "give it what `to_pyomo` returned, or a clone of that"
        raise UsageError("`solve_pyomo` takes a Pyomo model that came from `to_pyomo`", help=advice)
    frame: Frame = link[0].frame
    if (frame.model.name, frame.model.source.text) != (model.name, model.source.text):
        message = f"this Pyomo model was made from another model, `{frame.model.name}`"
        raise UsageError(message, help="call `solve_pyomo` on the model whose `to_pyomo` gave it")
    return frame


def run_pyomo(model: ResolvedModel, pyomo: Any, context: Context, also: Iterable[str] = ()) -> Run:
    """The answer is also left in Pyomo's variables, as any Pyomo solver leaves it."""
    compiled, trip = frame_of(model, pyomo), getattr(pyomo, _LINK)[1]
    frame = replace(compiled, host=context, data=compiled.data.copy())
    frame.varying.update(compiled.varying)
    context.settings = replace(context.settings, margin=trip.margin)
    found = trip.read(context.settings)
    if found.edited is not None:
        run = reported(frame, lambda: under_payoff(_run_edited(frame, trip, found, context)), also)
        added = {block.origin.name: _value_of(block, run.hint) for block, _ in found.edited.added if run.has_answer}
        shown = {**added, **run.values}
        for name, own in found.edited.extends.items() if run.has_answer else ():
            if (whole := _joined(shown.get(own), shown[name])) is not None:
                shown[own] = whole
                del shown[name]
        return replace(run, values=shown, is_edited=True)
    run = run_model(frame, also, found.held)
    if run.problem is not None and run.solution is not None and run.solution.values is not None and run.has_answer:
        program = trip.built.program
        values = np.full(len(program.lower), np.nan)
        for old, new in zip(run.problem.variables, program.variables, strict=False):
            if (old.origin.name, old.count) == (new.origin.name, new.count):  # a bisected level needs fewer columns
                values[new.start : new.stop] = run.solution.values[old.start : old.stop]
        trip.built.forget_choices()
        _load(trip.built.columns, program.completed(values))
    return run


def _run_edited(frame: Frame, trip: RoundTrip, found: Reading, context: Context) -> Run:
    edited, problem, original = found.edited, found.problem, frame.problem
    assert edited is not None and original is not None
    _require_same_rows(frame, original, edited.widened, edited.has_every_atom)
    shown = {*shown_names(frame.model)} - {*frame.model.variables}
    for name in shown.intersection(block.origin.name for block, _ in edited.added):
        raise UsageError(f"the added variable `{name}` has the name of a value that the file shows", help="rename it")
    reported_problem = copy(problem)
    names = {block.origin.name for block in [*original.variables, *(block for block, _ in edited.added)]}
    reported_problem.variables = [block for block in problem.variables if block.origin.name in names]
    settings = replace(context.timed(settings_for(frame, context.settings)), watched=frozenset(names))
    with reading():
        is_bisected = (
            edited.keeps_meaning and bisected_column(replace(frame, data=frame.data.copy()), original) is not None
        )
    tightening = {rows.origin.span for rows in original.rows} if is_bisected else ()
    solution = solve_reading(found, settings, edited.hint, tightening)
    conflict = tuple(map(Conflict.of, solution.conflict))
    run = Run(
        frame, solution.status, reported_problem, solution, notes=solution.notes, conflict=conflict, has_answer=False
    )
    if solution.values is None:
        return run
    values = with_atoms(problem.atoms, problem.rounded(solution.values) + 0.0)
    objective = verify_rows(problem, values, solution)
    if frame.model.compromise:
        objective = objective[: len(original.priorities) - 1]  # without the second phase
    columns = {block.origin.name: values[block.start : block.stop] for block in reported_problem.variables}
    in_program = edited.program_values(values)
    in_file = moved(in_program, trip.built.program.variables, original.variables, original.column_count, 0.0)
    relaxed = _without_domains(original, in_file)
    variables = solved(frame, relaxed, in_file)
    solution, prices = priced(frame.with_solution(variables), solution, context.settings)
    if not isinstance(prices, str):
        prices = [*((origin, "its rows were changed in the Pyomo model") for origin in edited.rewritten), *prices]
    frame = frame.with_solution(variables, prices)
    notes = (*solution.notes, *_departures(frame, relaxed, with_atoms(original.atoms, in_file)))
    if frame.data.payoff is not None:
        notes += (Note("payoff_held", "the payoff table is that of the model before its changes in Pyomo"),)
    trip.built.forget_choices()
    _load(trip.built.columns, in_program)
    for block, members in edited.added:
        _load(members, values[block.start : block.stop])
    run = replace(run, frame=frame, solution=solution, objective=objective, notes=notes, has_answer=True, hint=columns)
    return warned(run)


def _require_same_rows(
    frame: Frame, original: Problem, widened: Mapping[str, tuple[Floats, Floats]], has_every_atom: bool
) -> None:
    """Bounds decide signs, so rows that were derived for narrower ones may not hold beyond them."""
    if not widened:
        return
    with suppress(ModelError), reading():
        again = compile_problem(replace(frame, data=frame.data.copy()), bounds=widened).problem
        pairs = zip_longest(_numbers(original, has_every_atom), _numbers(again, has_every_atom))
        if all(np.array_equal(*pair) for pair in pairs):
            return
    raise UsageError(
        f"the Pyomo model's rows hold only within the file's bounds on {listing(f'`{name}`' for name in widened)}",
        help="widen the bound in the file, or make it a parameter there, and call `to_pyomo` again",
    )


def _numbers(problem: Problem, has_every_atom: bool) -> Iterator[Floats | Ints]:
    """All that compiling has derived: each expression, and the bounds of the columns of long recurrences."""
    bodies = problem.stated + [priority.value for priority in problem.priorities]
    bodies += [argument for atom in problem.atoms for argument in atom.arguments]
    for body in bodies:
        yield from (body.terms.starts, body.terms.columns, body.terms.weights, body.constant)
    for block in (block for block in problem.variables if not block.points):
        yield from (problem.lower[block.start : block.stop], problem.upper[block.start : block.stop])
    for atom in () if has_every_atom else problem.atoms:
        yield problem.upper[atom.start : atom.start + atom.count]


def _without_domains(problem: Problem, values: Floats) -> Problem:
    """The file's bounds no longer bind, and a variable is an integer only if these values of it are whole."""
    free = copy(problem)
    free.lower, free.upper = np.full(problem.column_count, -np.inf), np.full(problem.column_count, np.inf)
    free.variables = [
        replace(block, integer=block.integer and not (values[block.start : block.stop] % 1).any())
        for block in problem.variables
    ]
    return free


def _departures(frame: Frame, original: Problem, values: Floats) -> Iterator[Note]:
    """Where the Pyomo model no longer means what the file does."""
    if broken := broken_relations(frame, original, values):
        names = listing(f"`{name}`" for name in broken)
        yield Note("relaxed", f"the changed Pyomo model allows this answer, which breaks {names} as the file has it")


def _load(variables: Iterable[Any], values: Floats) -> None:
    for variable, value in zip(variables, values.tolist(), strict=True):
        if not variable.fixed:
            variable.set_value(value if np.isfinite(value) else None, skip_validation=True)


def _value_of(block: Variable, columns: Any) -> Value:
    index, values = block.origin.index, columns[block.origin.name]
    if not index.codes:
        return values
    return Array.over(
        [Labels.of(members[codes]) for members, codes in zip(index.members, index.codes, strict=True)], values
    )


def _joined(own: Value | None, added: Value) -> Value | None:
    """A crisp variable of the file with the entries that were added to it. None for a variable of any other kind."""
    if not isinstance(own, Array) or not isinstance(added, Array) or not isinstance(own.cells, np.ndarray):
        return None
    groups = own.group().split(), added.group().split()
    indices = [index_of(group.labels).columns() for group in groups]
    labels = [Labels.of(objects([*old, *new])) for old, new in zip(*indices, strict=True)]
    return Array.over(labels, np.concatenate([coercion.numbers(group.full_items()) for group in groups]))
