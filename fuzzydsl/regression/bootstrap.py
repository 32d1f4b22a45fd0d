"""The bootstrap: how far each coefficient moves when the rows are drawn again with replacement."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import FuzzyError, UsageError
from fuzzydsl.fuzzy.construction import numbers_of
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.regression.estimability import ties_of
from fuzzydsl.regression.fitting import design_of, is_by_row
from fuzzydsl.regression.schemes import checked_seed
from fuzzydsl.regression.subsets import Subsets
from fuzzydsl.regression.validation import reason_of, unsolved_reason
from fuzzydsl.run.bisection import quietly
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import SUCCESSES, Run
from fuzzydsl.run.instances import shown_names
from fuzzydsl.run.running import reading, run_model
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound

CAVEAT = (
    "bootstrap ranges show how much the fit depends on its rows. For a covering method such as Tanaka's they are "
    "not confidence intervals: a resample has no new extreme rows, so its spreads tend to be too narrow"
)
Point = tuple[str, str]  # a coefficient such as `A[area]`, and one of its points


@dataclass(frozen=True)
class Resampling:
    """`level` is the share of the resamples that lie inside each range."""

    count: int
    seed: int = 0
    level: float = 0.95

    def __post_init__(self) -> None:
        checked_seed(self.seed)
        if not isinstance(self.count, Integral) or self.count < 2:
            raise UsageError(f"the number of resamples must be a whole number from 2 up, not {self.count!r}")
        if not isinstance(self.level, Real) or not 0 < self.level < 1:
            raise UsageError(f"the level must lie between 0 and 1, as 0.95 does, not {self.level!r}")


@dataclass(frozen=True)
class PercentileRange:
    coefficient: str
    point: str
    estimate: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Bootstrap:
    """The ranges are over the resamples that were fitted. `failures` has the reason of each other one."""

    resampling: Resampling
    ranges: tuple[PercentileRange, ...]
    failures: tuple[str, ...]
    local: int  # how many of the fitted ones are only known to be local optima


@dataclass(frozen=True)
class _Refit:
    coefficients: list[float]
    is_local: bool


@dataclass(frozen=True)
class _Resamples:
    subsets: Subsets
    seed: int
    words: Mapping[str, list[str]]
    is_identified: bool
    points: tuple[Point, ...]
    context: Context

    def fitted(self, number: int) -> _Refit | str:
        # The legacy generator is the one whose stream NumPy promises never to change.
        size = self.subsets.table.size
        return self.on(np.sort(np.random.RandomState([self.seed % 2**32, number]).randint(size, size=size)))

    def on(self, rows: Ints, all_copies: bool = False) -> _Refit | str:
        """The coefficients of the fit on these rows, or the reason why there are none."""
        context = replace(self.context.restarted(), settings=quietly(self.context.settings))
        try:
            with reading():
                frame = self.subsets.frame(rows, context, all_copies)
                if design_of(frame).encoding.words != self.words:
                    return "it lacks a level of a category"
                if self.is_identified and ties_of(design_of(frame)):
                    return "its rows do not tell all the terms apart"
                if (run := run_model(frame)).status not in SUCCESSES:
                    return unsolved_reason(run.status)
        except FuzzyError as error:
            return reason_of(error)
        found = _coefficients(run)
        if not found.keys() >= {*self.points}:
            return "it lacks a coefficient"
        return _Refit([found[point] for point in self.points], run.status == "local")


def bootstrap(run: Run, resampling: Resampling) -> Bootstrap:
    context, estimates = run.frame.host, _coefficients(run)
    assert isinstance(context, Context)
    if not estimates:
        message = f"`{run.frame.model.name}` has no coefficients to resample"
        raise UsageError(message, help="list them under `show`; values with an entry for each row do not count")
    with reading():
        design, subsets = design_of(run.frame), Subsets.of(run.frame, with_copies=True)
        resamples = _Resamples(
            subsets, resampling.seed, design.encoding.words, not ties_of(design), tuple(estimates), context
        )
    _refuse_rows_by_label(resamples)
    done = context.workers.map(resamples.fitted, range(resampling.count))
    ends = list(context.progress(done, "bootstrap", resampling.count))
    refits, tail = [end for end in ends if isinstance(end, _Refit)], (1 - resampling.level) / 2
    fitted, local = [refit.coefficients for refit in refits], sum(refit.is_local for refit in refits)
    limits = np.quantile(fitted, [tail, 1 - tail], axis=0).T.tolist() if fitted else [(None, None)] * len(estimates)
    ranges = (PercentileRange(*point, estimates[point], *each) for point, each in zip(estimates, limits, strict=True))
    return Bootstrap(resampling, tuple(ranges), tuple(end for end in ends if isinstance(end, str)), local)


def _refuse_rows_by_label(resamples: _Resamples) -> None:
    """Refuse a fit that changes when its rows are labelled as copies, since a copy must count as its original does."""
    rows = np.arange(resamples.subsets.table.size)
    own, copied = resamples.on(rows), resamples.on(rows, all_copies=True)
    if isinstance(own, str):
        return
    if isinstance(copied, str) or not np.allclose(own.coefficients, copied.coefficients, 1e-6, 0):
        raise UsageError(
            f"`{resamples.subsets.model.name}` picks rows by their labels, which their copies in a resample lack",
            help="mark those rows in a parameter, such as `param odd[i in Obs]: bool = i in Odd`, and test `odd[i]`",
        )


def _coefficients(run: Run) -> dict[Point, float]:
    """The numbers that a fit shows, or else its variables, but for its data and for those of each row."""
    model, found = run.frame.model, dict[Point, float]()
    for name in shown_names(model) or run.values:
        value = run.values[name]
        if is_by_row(run, name) or isinstance(model.declarations[name], nodes.Param):
            continue
        group = value.group().split() if isinstance(value, Array) else Group(np.arange(2), (), value)
        if isinstance(items := group.full_items(), Fuzzy):
            points = dict(zip(items.point_names, numbers_of(items.expanded(group.total)), strict=True))
        elif isinstance(items, Compound):
            points = {part: column for part, column in items.columns().items() if column.dtype == float}
        else:
            points = {"value": items} if isinstance(items, np.ndarray) and items.dtype == float else {}
        for entry in range(group.total):
            label = f"{name}[{', '.join(each.text(entry) for each in group.labels)}]" if group.labels else name
            found |= {(label, point): float(numbers[entry]) for point, numbers in points.items()}
    return found
