"""The rows that a fit uses: their labels, their weights, and those that are left out."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.data.cells.forms import Kind, kind_of
from fuzzydsl.data.tables import own_labels, sheet_of
from fuzzydsl.errors import DataError, UsageError, counted, listing, suggestion
from fuzzydsl.evaluate.formulas.categories import DROP_ADVICE, MISSING_MARKS
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import codes_in
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.sample import Sample
from fuzzydsl.values.table import Cells, Table

MISSING = ("error", "drop")
_LISTED_ROWS = 50


@dataclass(frozen=True)
class Sampling:
    """`weights` is a column's name, or a number for each row. A row must be complete for the `rivals` too."""

    weights: object = None
    missing: str = "error"
    rivals: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.missing not in MISSING:
            raise UsageError(f'`missing` is "error" or "drop", not {self.missing!r}')


def frame_table(data: object) -> Table:
    """A data frame's rows, which count from 1 as a file's do. Its index names them, unless it has repeats or gaps."""
    sheet, index = sheet_of(data), index_of(data)
    table, columns = Table(sheet), [sheet.column(header) for header in sheet.index_headers]
    if index is not None and index.dtype.kind == "i" and index.is_unique and not index.hasnans:
        table.captions = index.to_numpy(np.int64)
    elif columns and sheet.size and not any(cells.blank().any() for cells in columns):
        keys = [own_labels(cells).values() for cells in columns]
        names = Labels.of(keys[0] if len(keys) == 1 else objects(map(", ".join, np.array(keys, str).T.tolist())))
        if names.set.size == sheet.size:
            table.captions = names.values()
    return table


def index_of(data: Any) -> Any:
    return data.index if hasattr(data, "iloc") else None


@dataclass(frozen=True)
class Alignment:
    """A data frame's index, and the frame's position of each row of its table, which keys may have sorted."""

    index: Any
    order: Any

    @staticmethod
    def of(table: Table, data: object) -> Alignment:
        index, order = index_of(data), np.arange(table.size)
        if index is not None and not set(table.key_headers) <= set(table.sheet.index_headers):
            sheet = sheet_of(data)
            order = np.argsort(codes_in(table, [sheet.column(header).labels() for header in table.key_headers]))
        return Alignment(index, order)

    def applies_to(self, given: object) -> bool:
        """A Series, or a dict that has the whole index as its keys."""
        if self.index is None:
            return False
        if isinstance(given, dict):
            return len(given) == len(self.index) and given.keys() == set(self.index)
        return index_of(given) is not None and getattr(given, "ndim", 0) == 1

    def renumbered(self, given: Any) -> Any:
        """Other data that name the rows by the index, under the rows' numbers. What does not is left as it is."""
        index, own = self.index, index_of(given)
        if index is None or not index.is_unique:
            return given
        if isinstance(given, dict) and index.dtype.kind not in "iuf" and all(key in index for key in given):
            return {index.get_indexer([key])[0] + 1: each for key, each in given.items()}
        if own is None or own.nlevels < index.nlevels:
            return given
        rest = list(range(index.nlevels, own.nlevels))
        if (rows := index.get_indexer(own.droplevel(rest) if rest else own)).min(initial=0) < 0:
            return given
        if own.name is None and own.dtype.kind == "i" and np.array_equal(own, np.arange(len(own))):
            # Such an index may only count the lines of a long table, so it must not become a key.
            return given.iloc[np.argsort(rows)].reset_index(drop=True) if len(own) == len(index) else given
        levels = [rows + 1, *map(own.get_level_values, rest)]
        return given.set_axis(levels if rest else levels[0])

    def cells(self, name: str, series: Any) -> Cells:
        """A Series in the order of the rows. It may cover more rows or fewer, but not both."""
        if isinstance(series, dict):
            series = self.index.to_series().map(series.get)
        if not series.index.equals(self.index):
            is_matchable = series.index.is_unique and series.index.nlevels == self.index.nlevels
            if not is_matchable or not (series.index.isin(self.index).all() or self.index.isin(series.index).all()):
                advice = "a Series is matched to the rows by its index; to go by position, give `.to_numpy()`"
                raise DataError(f"the index of `{name}` does not match that of the data frame", help=advice)
            series = series.reindex(self.index)
        return sheet_of(series.to_frame(name), f"the data for {name}").column(name).take(self.order)


def is_missing(cells: Cells) -> Bools:
    """Among numbers, any mark such as `-` or `none` is a gap. Among words, it may be a level."""
    blank = cells.blank()
    if _are_numbers(cells, ~blank):
        return blank
    texts, codes = np.unique(cells.take(np.flatnonzero(~blank)).typed().astype(str), return_inverse=True)
    marked, standard = blank.copy(), blank.copy()
    marked[~blank] = np.array([kind_of(text) is Kind.MISSING for text in texts.tolist()])[codes]
    standard[~blank] = np.isin(texts, MISSING_MARKS)[codes]
    return marked if _are_numbers(cells, ~marked) else standard


def _are_numbers(cells: Cells, chosen: Bools) -> bool:
    with suppress(DataError):
        return not chosen.any() or cells.take(np.flatnonzero(chosen)).quantities() is not None
    return False


def rows_left_out(whole: Sample, headers: Iterable[str], sampling: Sampling) -> dict[str, Bools]:
    """The rows that are not fitted, by their reason."""
    incomplete = weightless = np.zeros(whole.size, dtype=bool)
    if sampling.missing == "drop":
        incomplete = np.any([incomplete, *(is_missing(whole.sheet.column(header)) for header in headers)], axis=0)
    if weighting := whole.weighting:
        weights = weighting.values
        if sampling.missing != "drop":
            _refuse_weights(whole, np.isnan(weights), "this row has no weight", f"give it one, or {DROP_ADVICE}")
        incomplete = incomplete | np.isnan(weights)
        wrong = ~incomplete & ((weights < 0) | np.isinf(weights))
        _refuse_weights(whole, wrong, "a weight must be a finite number from 0 up", "0 leaves a row out")
        weightless = ~incomplete & (weights == 0)
    if whole.size and (incomplete | weightless).all():
        fault = (
            "has a weight of zero"
            if weightless.all()
            else "is incomplete" + ", or has no weight" * bool(weightless.any())
        )
        raise DataError(f"every row of {whole.sheet.name} {fault}", help="a fit needs at least one observation")
    reasons = {"as incomplete": incomplete, "for a weight of 0": weightless}
    return {reason: chosen for reason, chosen in reasons.items() if chosen.any()}


def first_gaps(table: Table, headers: Iterable[str]) -> list[str]:
    """The place of each column's first missing cell."""
    columns = map(table.sheet.column, headers)
    return [cells.place(int(gaps.argmax())) for cells in columns if (gaps := is_missing(cells)).any()]


def weight_header(table: Table, weights: object) -> str | None:
    if not isinstance(weights, str):
        return None
    if (header := table.sheet.find(weights)) is None:
        advice = suggestion(weights, table.sheet.headers) or f"its columns are {listing(table.sheet.headers)}"
        raise DataError(f"{table.sheet.name} has no column `{weights}` to take weights from", help=advice)
    return header


def weight_values(table: Table, weights: object, alignment: Alignment) -> Floats:
    """A number for each row, or NaN where there is none."""
    if (header := weight_header(table, weights)) or alignment.applies_to(weights):
        cells = table.sheet.column(header) if header else alignment.cells("weights", weights)
        values = np.full(table.size, np.nan)
        if len(filled := np.flatnonzero(~is_missing(cells))):
            values[filled] = coercion.numbers(cells.take(filled))
        return values
    try:
        values = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        values = np.zeros(())
    if values.shape != (table.size,):
        advice = f"give the name of a column, or {counted(table.size, 'number')}"
        raise DataError("the weights are not one number for each row", help=advice)
    return values[alignment.order]


def _refuse_weights(whole: Sample, wrong: Bools, message: str, advice: str) -> None:
    if wrong.any():
        assert whole.weighting is not None
        row, header = int(wrong.argmax()), whole.weighting.header
        place = whole.sheet.column(header).place(row) if header else f"the weights, row {whole.everyone.text(row)}"
        raise DataError(message, place=place, help=advice)


def left_out_text(whole: Sample, chosen: Bools, reason: str) -> str:
    count, labels = int(chosen.sum()), whole.everyone.take(np.flatnonzero(chosen)).captions().tolist()
    share = f"{count:,} of {counted(whole.size, 'row')} {'is' if count == 1 else 'are'}"
    return f"{share} left out {reason}: {listing(labels, _LISTED_ROWS)}"
