"""Cross-validation: the measures of a fit on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate import formula
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.number import Quantity, joined_quantities
from fuzzydsl.regression import fitting
from fuzzydsl.regression.deletion import Deletions
from fuzzydsl.regression.measures import NAMES, Measures, measures_of
from fuzzydsl.regression.schemes import Folds, Scheme
from fuzzydsl.regression.subsets import Subsets
from fuzzydsl.run.bisection import quietly
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import SUCCESSES, Hint, Run
from fuzzydsl.run.running import reading, run_model
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import Labels

# Among tied optima, a start from the whole fit favours one that the held-out row helped to choose.
# With fewer rows that would show, and there is little time to gain.
_WARM_ROWS = 200


@dataclass(frozen=True)
class Failure:
    """A fold, counted from 1, that could not be fitted or could not predict its `rows`."""

    fold: int
    rows: Labels
    reason: str


@dataclass(frozen=True)
class Validation:
    """`predicted` has an entry for each of the `rows` that were held out by a fold that did not fail."""

    scheme: Scheme
    folds: int
    failures: tuple[Failure, ...]
    rows: Labels
    predicted: Quantity
    measures: Measures


@dataclass(frozen=True)
class HeldOut:
    rows: Ints
    predicted: Quantity
    observed: Quantity


def cross_validate(run: Run, scheme: Scheme) -> Validation:
    context, table = run.frame.host, fitting.design_of(run.frame).table
    assert isinstance(context, Context)
    folds = scheme.folds(table)
    is_warm = scheme.kind == "loo" and table.size >= _WARM_ROWS and run.status == "optimal"
    with reading():
        shortcut = (Deletions.of(run) or run.hint) if is_warm else None
        work = partial(_fold, Subsets.of(run.frame), folds, context, shortcut)
    ends = list(context.progress(context.workers.map(work, folds.held), scheme.title, len(folds.held)))
    failures = tuple(
        Failure(number, table.everyone.take(folds.held_out(fold)), end)
        for number, (fold, end) in enumerate(zip(folds.held, ends, strict=True), 1)
        if isinstance(end, str)
    )
    held = _together([end for end in ends if isinstance(end, HeldOut)])
    measures = _measures(run, held, bool(failures))
    return Validation(scheme, len(ends), failures, table.everyone.take(held.rows), held.predicted, measures)


def reason_of(error: FuzzyError) -> str:
    return error.message + (f" ({error.place})" if error.place else "")


def _fold(
    subsets: Subsets, folds: Folds, shared: Context, shortcut: Deletions | Hint | None, fold: int
) -> HeldOut | str:
    """What a fold predicts, or why it failed."""
    rows, context = folds.held_out(fold), replace(shared.restarted(), settings=quietly(shared.settings))
    try:
        with reading():
            if isinstance(shortcut, Deletions):
                if (predicted := shortcut.predicted(fold, context)) is not None:
                    return HeldOut(rows, predicted, fitting.observed_of(shortcut.frame).take(rows))
                shortcut = None
            frame, sheet = subsets.frame(folds.training(fold), context), subsets.table.sheet.take(rows)
            if (status := run_model(frame, hint=shortcut).status) not in SUCCESSES:
                return "its fit reached a limit" if status == "limit" else f"its fit is {status}"
            encoding = fitting.design_of(frame).encoding
            observed = coercion.known(formula.response(frame, encoding, sheet))
            return HeldOut(rows, fitting.predict(frame, encoding, sheet), observed)
    except FuzzyError as error:
        return reason_of(error)


def _together(folds: Sequence[HeldOut]) -> HeldOut:
    """All the held-out rows, in the order of the data."""
    if not folds:
        return HeldOut(np.arange(0), np.zeros(0), np.zeros(0))
    rows = np.concatenate([fold.rows for fold in folds])
    order = np.argsort(rows)
    predicted = joined_quantities([fold.predicted for fold in folds])
    observed = joined_quantities([fold.observed for fold in folds])
    return HeldOut(rows[order], predicted.take(order), observed.take(order))


def _measures(run: Run, held: HeldOut, has_failures: bool) -> Measures:
    """`RE` is the relative gap between the mean distances of the same rows, in-sample and held out."""
    if not len(held.rows):
        return Measures.of(dict.fromkeys([*NAMES, "RE"], "every fold failed"))
    measures = measures_of(held.predicted, held.observed)
    found: dict[str, float | str] = {name: each for name, each in measures.values.items() if each is not None}
    if has_failures and "TEF" in found:
        found["TEF"] = "it is a sum, and failed folds leave rows out"
    observed = fitting.observed_of(run.frame)
    inside = np.asarray(parts.hamming(fitting.fitted_of(run), observed))[held.rows].mean()
    is_exact = inside <= 1e-9 * np.abs(np.asarray(parts.center(observed))).max()
    found["RE"] = "the fit is exact in-sample" if is_exact else abs(1 - float(found["hamming"]) / inside)
    return Measures.of({name: {**found, **measures.undefined}[name] for name in (*NAMES, "RE")})
