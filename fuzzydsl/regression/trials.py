"""The rows of a comparison or a sweep. A run that fails is a row too, with its reason."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from math import prod
from typing import Any

from fuzzydsl import limits
from fuzzydsl.errors import FuzzyError, Note, UsageError, listing, suggestion
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.regression.agreement import Places
from fuzzydsl.regression.assessment import Assessment, assess
from fuzzydsl.regression.fitting import fitting_frame, is_by_row, run_fit
from fuzzydsl.regression.samples import Sampling
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.regression.validation import reason_of
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.cells import parameter_of, varied
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import SUCCESSES, Run
from fuzzydsl.run.inputs import check_inputs
from fuzzydsl.run.instances import shown_names
from fuzzydsl.run.running import run_model
from fuzzydsl.syntax.nodes import WHOLE_MODEL
from fuzzydsl.values.plain import cuts_of, plain

# For each parameter, its values: each as a row is labelled with it, and as the model is given it.
Grid = Mapping[str, Sequence[tuple[object, object]]]
PLACE = "place"


@dataclass(frozen=True)
class Fitting:
    """What to fit to, as `fitting_frame` takes it, and how to validate."""

    data: object
    formula: str | None
    scheme: Scheme | None = None
    sampling: Sampling = field(default_factory=Sampling)


@dataclass(frozen=True)
class Trial:
    """`status` is that of a run, or "error". `values` are what the model shows, as plain objects."""

    labels: Mapping[str, object]
    status: str
    reason: str | None = None
    objective: tuple[float, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    assessment: Assessment | None = None
    error: FuzzyError | None = None
    cuts: Mapping[str, Any] = field(default_factory=dict)  # of the curved values
    bound: float | None = None
    gap: float | None = None

    @property
    def places(self) -> Places:
        """A ranking is a model that shows a number `place` for each member of one set. Others have no places."""
        found = self.values.get(PLACE)
        return found if isinstance(found, dict) and all(isinstance(each, float) for each in found.values()) else {}


@dataclass(frozen=True)
class Trials:
    """There are fewer `rows` than were `planned` only after Ctrl-C or SIGTERM."""

    keys: tuple[str, ...]
    rows: Sequence[Trial]
    planned: int
    fitting: Fitting | None
    is_sweep: bool

    @property
    def is_interrupted(self) -> bool:
        return len(self.rows) < self.planned

    @property
    def rankings(self) -> list[Trial]:
        return [row for row in self.rows if row.places and self.fitting is None]


def compare_models(
    models: Mapping[str, tuple[ResolvedModel, Mapping[str, object]]],
    fitting: Fitting | None,
    context: Context,
    formulas: Sequence[str] = (),
) -> Trials:
    """Each model comes with its inputs, under the label of its row. It is fitted with each of several `formulas`.

    All get the same rows and folds. With nothing to fit, the models are solved.
    """
    cases: list[tuple[dict[str, str], Fitting | None]] = [({}, fitting)]
    if fitting is not None and formulas:
        sampling = replace(fitting.sampling, rivals=tuple(formulas) if fitting.sampling.missing == "drop" else ())
        cases = [({"formula": text}, replace(fitting, formula=text, sampling=sampling)) for text in formulas]
    if repeated := [text for text in formulas if formulas.count(text) > 1]:
        raise UsageError(f"the formula `{repeated[0]}` is given twice", help="leave one out")
    count = len(models) * len(cases)
    rows = (_trial({"model": name, **more}, *models[name], each, context) for name in models for more, each in cases)
    done = list(context.progress(rows, "models", count))
    return _unless_all_alike(Trials(("model", *cases[0][0]), done, count, fitting, is_sweep=False))


def require_taken(names: Sequence[str], models: Sequence[ResolvedModel]) -> None:
    """Refuse a parameter that none of the compared models has. Each goes to the models that have it."""
    known = list(dict.fromkeys(name for model in models for name in model.inputs))
    for name in names:
        if name not in (*known, WHOLE_MODEL):
            advice = suggestion(name, known) or f"they take {listing(known, 20)}"
            raise UsageError(f"none of these models has a parameter `{name}`", help=advice)


def sweep_grid(
    model: ResolvedModel, grid: Grid, inputs: Mapping[str, object], fitting: Fitting | None, context: Context
) -> Trials:
    """Every combination, with the last parameter moving fastest. Each is solved from nothing, as it would be alone."""
    check_inputs(model, dict.fromkeys(map(parameter_of, grid)))
    for name in grid.keys() & inputs.keys():
        raise UsageError(f"`{name}` is both swept and given a value", help="leave one out")
    if not grid or not (count := prod(map(len, grid.values()))):
        raise UsageError("there is nothing to sweep over", help="give a parameter and at least one value for it")
    limits.enforce("cells", count, "this sweep has {} cells")
    keys = tuple(grid)

    def cell(chosen: tuple[tuple[object, object], ...]) -> Trial:
        labels, given = (dict(zip(keys, each, strict=True)) for each in zip(*chosen, strict=True))
        cells = {key: given.pop(key) for key in keys if parameter_of(key) != key}
        return _trial(labels, model, {**inputs, **given}, fitting, context, cells)

    done: dict[int, Trial] = {}
    try:
        # The first runs here, and reads the files that the others need.
        done[-1] = cell(next(product(*grid.values())))
        others = context.workers.completed(cell, islice(product(*grid.values()), 1, None))
        done.update(context.progress(others, "cells", count - 1))
    except KeyboardInterrupt:
        if not done:
            raise
    return _unless_all_alike(Trials(keys, [done[number] for number in sorted(done)], count, fitting, is_sweep=True))


def _unless_all_alike(trials: Trials) -> Trials:
    """A fault that every row has, such as a missing file, is the call's."""
    first = trials.rows[0]
    if first.error and not trials.is_interrupted and all(row.reason == first.reason for row in trials.rows):
        raise first.error
    return trials


def _trial(
    labels: Mapping[str, object],
    model: ResolvedModel,
    inputs: Mapping[str, object],
    fitting: Fitting | None,
    context: Context,
    cells: Mapping[str, object] | None = None,
) -> Trial:
    def frame(inputs: Mapping[str, object]) -> Frame:
        if fitting is None:
            return Evaluator(model, inputs, context.restarted())
        return fitting_frame(model, fitting.data, fitting.formula, inputs, context.restarted(), fitting.sampling)

    # A compromise's own value says little without those of the objectives that it weighs.
    weighed = [node.name for node in model.objectives if model.compromise and fitting is None]
    try:
        given = varied(frame, inputs, cells) if cells else frame(inputs)
        run = run_model(given, also=weighed + [PLACE] * _sorts_by_place(model)) if fitting is None else run_fit(given)
        assessment = assess(run, fitting.scheme) if fitting else None
    except FuzzyError as error:
        return Trial(labels, "error", reason_of(error), error=error.with_traceback(None))
    names = [name for name in [*weighed, *(shown_names(model) or run.values), PLACE] if name in run.values]
    values = {name: plain(run.values[name])[0] for name in names if not (fitting and is_by_row(run, name))}
    cuts = cuts_of({name: run.values[name] for name in values})
    trial = Trial(
        labels, run.status, None, run.objective, values, run.notes, assessment, cuts=cuts, bound=run.bound, gap=run.gap
    )
    return trial if run.status in SUCCESSES else replace(trial, reason=_why(run))


def _sorts_by_place(model: ResolvedModel) -> bool:
    return any(show.by is not None and show.by.name == PLACE for show in model.shows)


def _why(run: Run) -> str | None:
    names = list(dict.fromkeys(f"`{member.constraint}`" for member in run.conflict))
    conflict = [f"{listing(names)} cannot {'all ' * (len(run.conflict) > 1)}hold"] if names else []
    return "; ".join([*conflict, *(note.text for note in run.notes)]) or None
