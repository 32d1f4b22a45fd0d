"""Leave-one-out validation, beside a new fit for each fold."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

import fuzzydsl
from benchmarks.fits import formula, fuzzy_observations
from benchmarks.measuring import Bench, Row, Timing, faster

_EVERY = 20  # the new fits all take the same time, so only one fold in this many is timed


def _total(predicted: pd.Series) -> float:
    return sum(sum(number.points) for number in predicted)


def _validated(template: str, frame: pd.DataFrame) -> float:
    validation = fuzzydsl.load(template).fit(frame, formula(template)).cross_validate("loo")
    assert validation.failures.empty
    return _total(validation.predicted.iloc[::_EVERY])


def _afresh(template: str, frame: pd.DataFrame) -> float:
    model, rows = fuzzydsl.load(template), frame.index[::_EVERY]
    fits = (model.fit(frame.drop(row), formula(template), uniqueness=False) for row in rows)
    return sum(_total(fit.predict(frame.loc[[row]])) for fit, row in zip(fits, rows, strict=True))


def leave_one_out(bench: Bench) -> Iterator[Row]:
    frame = fuzzy_observations(2 * bench.size(500))
    for template in ("tanaka", "it2_lad"):
        ours, sample = bench.time(_validated, template, frame), bench.time(_afresh, template, frame)
        afresh = Timing(sample.seconds * _EVERY, sample.answer)
        yield faster(f"Leave-one-out of `{template}`, {len(frame):,} rows", ours, "each fold afresh", afresh, goal=4)
