"""Cross-validation: the measures of a fit on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.formulas import formula
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.number import Quantity, joined_quantities
from fuzzydsl.regression import fitting
from fuzzydsl.regression.deletion import Deletions, WarmStartedDeletions
from fuzzydsl.regression.measures import NAMES, Measures, measures_of
from fuzzydsl.regression.schemes import Folds, Scheme
from fuzzydsl.regression.subsets import Subsets
from fuzzydsl.run.bisection import quietly
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import SUCCESSES, Hint, Run
from fuzzydsl.run.running import reading, run_model
from fuzzydsl.values.labels import Labels

# With this many rows, leave-one-out starts each fold from a fit that lacks a small group of rows, its own among them.
# A start from the whole fit would leak: among tied optima, a fold would keep the one that its row helped to choose.
_WARM_ROWS, _GROUP_SIZE = 200, 25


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
    local: int  # how many of the other folds' fits are only known to be local optima


@dataclass(frozen=True)
class HeldOut:
    rows: Ints
    predicted: Quantity
    observed: Quantity
    is_local: bool = False


_End = tuple[int, HeldOut | str]  # a fold, with what it predicts or why it failed


@dataclass(frozen=True)
class _Refits:
    subsets: Subsets
    folds: Folds
    context: Context
    deletions: Deletions | None

    def cold(self, fold: int) -> _End:
        return self._end(fold, None, None)

    def warm(self, groups: Folds, group: int) -> list[_End]:
        """The leave-one-out folds of a group's rows."""
        hint = anchored = None
        with suppress(FuzzyError), reading():
            hint = run_model(self.subsets.frame(groups.training(group), self._restarted())).hint
            anchored = self.deletions.around(hint) if self.deletions and hint else None
        return [self._end(row, hint, anchored) for row in groups.held_out(group).tolist()]

    def _end(self, fold: int, hint: Hint | None, anchored: WarmStartedDeletions | None) -> _End:
        rows, context = self.folds.held_out(fold), self._restarted()
        try:
            with reading():
                if anchored and (predicted := anchored.predicted(fold, context)) is not None:
                    return fold, HeldOut(rows, predicted, fitting.observed_of(anchored.whole.compiled.frame).take(rows))
                frame = self.subsets.frame(self.folds.training(fold), context)
                if (run := run_model(frame, hint=hint)).status not in SUCCESSES:
                    return fold, unsolved_reason(run.status)
                frame = run.frame
                encoding, sheet = fitting.design_of(frame).encoding, self.subsets.table.sheet.take(rows)
                observed = fitting.measured(frame, formula.response(frame, encoding, sheet))
                return fold, HeldOut(rows, fitting.predict(frame, encoding, sheet), observed, run.status == "local")
        except FuzzyError as error:
            return fold, reason_of(error)

    def _restarted(self) -> Context:
        return replace(self.context.restarted(), settings=quietly(self.context.settings))


def cross_validate(run: Run, scheme: Scheme) -> Validation:
    context, table = run.frame.host, fitting.design_of(run.frame).table
    assert isinstance(context, Context)
    folds = scheme.folds(table)
    is_warm = scheme.kind == "loo" and table.size >= _WARM_ROWS and run.status == "optimal"
    with reading():
        refits = _Refits(Subsets.of(run.frame), folds, context, Deletions.of(run) if is_warm else None)
    if is_warm:
        groups = Scheme(table.size // _GROUP_SIZE).folds(table)
        done: Iterable[_End] = chain.from_iterable(context.workers.map(partial(refits.warm, groups), groups.held))
    else:
        done = context.workers.map(refits.cold, folds.held)
    ends = [end for _, end in sorted(context.progress(done, scheme.title, len(folds.held)))]
    failures = tuple(
        Failure(number, table.everyone.take(folds.held_out(fold)), end)
        for number, (fold, end) in enumerate(zip(folds.held, ends, strict=True), 1)
        if isinstance(end, str)
    )
    held = _together([end for end in ends if isinstance(end, HeldOut)])
    measures = _measures(run, held, bool(failures))
    local = sum(isinstance(end, HeldOut) and end.is_local for end in ends)
    return Validation(scheme, len(ends), failures, table.everyone.take(held.rows), held.predicted, measures, local)


def reason_of(error: FuzzyError) -> str:
    return error.message + (f" ({error.place})" if error.place else "")


def unsolved_reason(status: str) -> str:
    return "its fit reached a limit" if status == "limit" else f"its fit is {status}"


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
        return Measures.of({**dict.fromkeys([*NAMES, "RE"], "every fold failed"), "rows": 0})
    weights = fitting.weights_of(run.frame)
    measures = measures_of(held.predicted, held.observed, None if weights is None else weights[held.rows])
    found: dict[str, float | str] = {name: each for name, each in measures.values.items() if each is not None}
    if has_failures and "TEF" in found:
        found["TEF"] = "it is a sum, and failed folds leave rows out"
    observed = fitting.observed_of(run.frame)
    inside = np.asarray(parts.hamming(fitting.fitted_of(run), observed))[held.rows].mean()
    is_exact = inside <= 1e-9 * np.abs(np.asarray(parts.center(observed))).max()
    found["RE"] = "the fit is exact in-sample" if is_exact else abs(1 - float(found["hamming"]) / inside)
    return Measures.of({name: {**found, **measures.undefined}[name] for name in (*NAMES, "RE")})
