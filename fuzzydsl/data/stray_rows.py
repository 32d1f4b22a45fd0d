"""Rows that are not data: units under the header, and totals. Neither is left out on a guess."""

from __future__ import annotations

import re

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.cells.columns import Column
from fuzzydsl.data.cells.forms import MEANT_AS_NUMBERS, Kind, kind_of
from fuzzydsl.data.cells.parsing import quoted
from fuzzydsl.data.sheets import Grid, Lines
from fuzzydsl.errors import DataError

_SUMS = "totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|Σ|合计|合計|итого"
_MEANS = "average|avg|mean"
_EITHER = "overall|all"
_BARE_TOTAL = re.compile(rf"(?:grand |sub-? ?|column )?(?:{_SUMS})[ :.]*", re.IGNORECASE)
_SUMMARY = rf"(?:grand |sub-? ?|column )?(?:{_SUMS}|{_MEANS}|{_EITHER})(?:$|[ :(.])|.* total:? *$"
_SAMPLE = 20
_LABEL_COLUMNS = 3  # how far to the right the word "total" is looked for
_TELLING_DIGITS = 5  # sums with this many significant digits between them do not match by chance


def refuse_stray_rows(grid: Grid, places: Lines) -> None:
    if grid.size < 3:
        return
    columns = [cells.column for cells in grid.cells.values()]
    numeric = [column for column in columns if _is_numeric(column)]
    if unit := _unit(numeric, columns):
        message = f"this row holds units or headings such as {quoted(unit)}, not data"
        raise DataError(message, place=places.row(0), help="keep one row of column names, and put any units in them")
    message = "this row is a total or an average of other rows, not data"
    if (row := _labelled_total(columns, numeric)) is not None:
        raise DataError(message, place=places.row(row), help="delete the row; if it is data, give it another label")
    if _ends_in_sums(columns[0], numeric):
        raise DataError(message, place=places.row(grid.size - 1), help="delete the row; if it is data, move it up")


def _is_numeric(column: Column) -> bool:
    """Judged from a few rows between the first and the last, so that no column is parsed for it."""
    kinds = [kind_of(column.text(row)) for row in range(1, min(column.size - 1, _SAMPLE))]
    return 2 * sum(kind in MEANT_AS_NUMBERS for kind in kinds) > len(kinds)


def _unit(numeric: list[Column], columns: list[Column]) -> str | None:
    """A lone word in a row that is otherwise like the rest is a faulty cell, and is reported when it is read."""
    texts = [column.text(0) for column in numeric]
    units = [text for text in texts if kind_of(text) is Kind.WORD or (text == "-" and not columns[0].text(0))]
    if not units or any(kind_of(text) in MEANT_AS_NUMBERS for text in texts):
        return None
    return units[0] if len(numeric) > 1 or units[0][0] in "([" or not columns[0].text(0) else None


def _labelled_total(columns: list[Column], numeric: list[Column]) -> int | None:
    """A label alone proves nothing: "total" may name a constraint, and "average" a grade."""
    for column in columns[:_LABEL_COLUMNS]:
        rows = column.rows_matching(_SUMMARY).tolist()
        others = [other.first_numbers() for other in numeric if other is not column] if rows else []
        for row in rows[:1] + rows[1:][-1:]:
            if column in numeric and row == column.size - 1:
                return row
            # The terms of a total are the rows above it, or those below if it comes first.
            pairs = [(numbers[row], np.delete(numbers, rows)[: row or None]) for numbers in others]
            pairs = [(value, terms[np.isfinite(terms)]) for value, terms in pairs if np.isfinite(value)]
            if _summarises(column.text(row), pairs, is_unique=len(rows) == 1):
                return row
    return None


def _summarises(label: str, pairs: list[tuple[float, Floats]], is_unique: bool) -> bool:
    """Whether a row's values sum up their terms. A bare "Total" may also be rounded, or stale and merely large."""
    is_bare = bool(_BARE_TOTAL.fullmatch(label))
    may_be_sum = not re.match(_MEANS, label, re.IGNORECASE)
    may_be_mean = is_unique and bool(re.match(f"{_MEANS}|{_EITHER}", label, re.IGNORECASE))
    matches, exceeds = [], []
    for value, terms in pairs:
        exceeds.append(is_bare and abs(value) > np.abs(terms).max(initial=0))
        if np.count_nonzero(terms) > 1:
            is_sum = may_be_sum and np.isclose(value, terms.sum(), rtol=0.05 if exceeds[-1] else 1e-3, atol=0)
            is_mean = may_be_mean and len(terms) > 2 and np.isclose(value, terms.mean(), rtol=0.01, atol=0)
            matches.append(is_sum or is_mean)
    return bool(matches) and bool(2 * sum(matches) >= len(matches) or (len(matches) > 1 and all(exceeds)))


def _ends_in_sums(labels: Column, numeric: list[Column]) -> bool:
    """Whether the last row has no label that we know for a total, but holds sums that cannot be chance."""
    last = labels.size - 1
    label, before = (re.sub(r"\d+", "0", labels.text(row)) for row in (last, last - 1))
    if label and label == before and labels not in numeric:  # `r4` after `r3`
        return False
    summed = []
    for column in (column for column in numeric if column.text(last)):
        numbers = column.first_numbers()
        if np.count_nonzero(numbers[:-1]) < 2 or not np.isclose(numbers[-1], numbers[:-1].sum(), rtol=1e-6, atol=0):
            return False
        summed.append(numbers)
    if not (summed and label):
        return bool(summed)
    digits = sum(len(f"{abs(numbers[-1]):.6e}".partition("e")[0].replace(".", "").rstrip("0")) for numbers in summed)
    # Columns that are multiples of one another would all match by the same chance.
    return digits >= _TELLING_DIGITS and last > 2 and bool(np.linalg.matrix_rank(np.column_stack(summed)) > 1)
