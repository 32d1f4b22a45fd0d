"""Which rows each fold of a cross-validation trains on, and which it holds out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.dates import are_years, date_readings
from fuzzydsl.data.names import folded
from fuzzydsl.data.periods import disorder
from fuzzydsl.data.sheets import holds_words
from fuzzydsl.errors import DataError, UsageError, counted
from fuzzydsl.values.sample import Sample
from fuzzydsl.values.table import Sheet, Table

_ROLLING_SHARE = 0.2
_STEADY = ("year", "period", "date", "timestamp", "datetime")
_LAST_OF_A_YEAR = {"quarter": 4, "month": 12, "week": 52}
_SORT = "sort the rows from the earliest to the latest, or give them a column of dates such as 2024-03-01"


@dataclass(frozen=True)
class Folds:
    """Each row has a number. A fold holds out the rows with one of the `held` numbers."""

    numbers: Ints
    held: range
    is_rolling: bool = False  # a fold then trains on the lower numbers alone

    def held_out(self, fold: int) -> Ints:
        return np.flatnonzero(self.numbers == fold)

    def training(self, fold: int) -> Ints:
        if not self.is_rolling:
            return np.flatnonzero(self.numbers != fold)
        return np.argsort(self.numbers, kind="stable")[: np.count_nonzero(self.numbers < fold)]


@dataclass(frozen=True)
class Scheme:
    """`kind` is "loo", "rolling" or a number of folds. The seed deals the rows into that many."""

    kind: str | int
    seed: int = 0

    @staticmethod
    def of(kind: object, seed: object = 0) -> Scheme:
        word = str(kind).strip().lower()
        if word not in ("loo", "rolling") and not (word.isdecimal() and int(word) >= 2):
            advice = "give `loo`, `rolling`, or a number of folds from 2 up"
            raise UsageError(f"`{kind}` is not a way to cross-validate", help=advice)
        return Scheme(int(word) if word.isdecimal() else word, checked_seed(seed))

    @property
    def title(self) -> str:
        return {"loo": "leave-one-out", "rolling": "rolling origin"}.get(str(self.kind), f"{self.kind}-fold")

    def folds(self, table: Table) -> Folds:
        count = self.kind if isinstance(self.kind, int) else 2
        if table.size < count:
            message = f"{self.title} validation needs {count} rows, and {table.sheet.name} has {table.size}"
            raise DataError(message, help="ask for fewer folds, or for `loo`" if table.size > 1 else None)
        if self.kind == "loo":
            return Folds(np.arange(table.size), range(table.size))
        if self.kind != "rolling":
            # The legacy generator is the one whose stream NumPy promises never to change.
            return Folds(np.random.RandomState(self.seed % 2**32).permutation(table.size) % count, range(count))
        periods = np.unique(_moments(table), return_inverse=True)[1]
        if (total := int(periods.max()) + 1) < 2:
            raise DataError(f"a rolling origin needs 2 periods, and {table.sheet.name} has {counted(total, 'date')}")
        return Folds(periods, range(total - math.ceil(_ROLLING_SHARE * total), total), is_rolling=True)


def checked_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise UsageError(f"the seed must be a whole number from 0 up, not {seed!r}")
    return int(seed)


def _moments(table: Table) -> Floats:
    """Each row's time: by the first column of dates, or else by its place, unless a column says otherwise."""
    sheet = table.sheet
    for header in sheet.headers:
        if (dates := _dates(table, header)) is not None:
            return dates
    if reason := disorder(table):
        raise DataError(f"a rolling origin follows the order of time, but {reason}")
    for header, back in _steps_back(sheet):
        if back.any():
            place = sheet.column(header).place(int(back.argmax()) + 1)
            raise DataError("a rolling origin follows the order of time, which goes back here", place=place, help=_SORT)
    if isinstance(table, Sample) and _is_time(table.index) and not table.index.is_monotonic_increasing:
        raise DataError("a rolling origin follows the order of time, which goes back in the index", help=_SORT)
    return np.arange(table.size, dtype=float)


def _steps_back(sheet: Sheet) -> Iterator[tuple[str, Bools]]:
    """For each column of numbered periods, where it falls. It may do so at the end of a year, or as another rises."""
    counts = {}
    for header in sheet.headers:
        unit = folded(header).removeprefix("fiscal").removeprefix("calendar")
        if unit in (*_STEADY, *_LAST_OF_A_YEAR, "season") and not holds_words(sheet, header):
            if unit not in ("year", "period") and sheet.column(header).blank().any():
                continue
            labels = sheet.column(header).labels()
            counts[unit] = header, labels.set.numbers[labels.codes]
    for unit, (header, numbers) in counts.items():
        rises = np.diff(numbers)[np.diff(numbers) > 0]
        is_last = numbers[:-1] + (rises.min() if len(rises) else 1) >= _LAST_OF_A_YEAR.get(unit, np.inf)
        others = [np.diff(counts[each][1]) > 0 for each in counts if each != unit != "year"]
        yield header, (np.diff(numbers) < 0) & ~np.any([is_last, *others], axis=0) & (unit != "season")


def _is_time(index: Any) -> bool:
    """Whether a data frame's index holds durations, or numbers that could all be years."""
    kind = "" if index is None else index.dtype.kind
    return kind == "m" or (kind in ("i", "u", "f") and are_years(index))


def _dates(table: Table, header: str) -> Floats | None:
    cells = table.sheet.column(header)
    if not holds_words(table.sheet, header):
        return None
    if not date_readings(cells.take(np.flatnonzero(~cells.blank())[:1]).texts().tolist()):
        return None
    labels = cells.labels().compacted()
    readings = [moments[labels.codes] for moments in date_readings(labels.set.members.tolist())]
    steady = [each for each in readings if (np.diff(each) >= 0).all() or (np.diff(each) <= 0).all()] or readings
    orders = [np.argsort(each, kind="stable") for each in steady]
    if not orders or not np.array_equal(orders[0], orders[-1]):
        fault = "may have the day or the month first" if orders else "are not all dates"
        advice = "a rolling origin follows them: write each as in 2024-03-01"
        raise DataError(f'the cells of the column "{header}" {fault}', place=table.sheet.name, help=advice)
    return steady[0]
