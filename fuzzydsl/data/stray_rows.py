"""Rows that are not data: units under the header, and totals. Neither is left out on a guess."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.columns import Column
from fuzzydsl.data.forms import MEANT_AS_NUMBERS, Kind, kind_of
from fuzzydsl.data.parsing import quoted
from fuzzydsl.data.sheets import Grid, Lines
from fuzzydsl.errors import DataError

_TOTAL = (
    r"(?:grand |sub-? ?|column )?"
    r"(?:totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|average|avg|mean|overall|all)"
    r"(?:$|[ :(.])|Σ|合计|合計|итого|.* total:? *$"
)
_SAMPLE = 20
_LABEL_COLUMNS = 3  # how far to the right the word "total" is looked for
_MOST_TOTALS = 50
_ROUNDING = 0.05  # a printed total may differ by this share from the sum of its printed terms


def refuse_stray_rows(grid: Grid, places: Lines) -> None:
    if grid.size < 3:
        return
    columns = [cells.column for cells in grid.cells.values()]
    numeric = [column for column in columns if _is_numeric(column)]
    if unit := _unit(numeric):
        advice = "delete the row, or move the units into the header"
        raise DataError(f"this row holds units such as {quoted(unit)}, not data", place=places.row(0), help=advice)
    row = _named_total(columns, numeric)
    if row is not None or _ends_in_sums(columns, numeric):
        advice = (
            "delete the row; if it is data, give it another label"
            if row is not None
            else "delete the row; if it is data, move it up"
        )
        place = places.row(grid.size - 1 if row is None else row)
        raise DataError("this row is a total or an average of other rows, not data", place=place, help=advice)


def _is_numeric(column: Column) -> bool:
    """Judged from a few rows between the first and the last, so that no column is parsed for it."""
    kinds = [kind_of(column.text(row)) for row in range(1, min(column.size - 1, _SAMPLE))]
    return 2 * sum(kind in MEANT_AS_NUMBERS for kind in kinds) > len(kinds)


def _unit(numeric: list[Column]) -> str | None:
    texts = [column.text(0) for column in numeric]
    units = [text for text in texts if kind_of(text) is Kind.WORD]
    if not units or any(kind_of(text) in MEANT_AS_NUMBERS for text in texts):
        return None
    return units[0] if len(numeric) > 1 or units[0][0] in "([" else None


def _named_total(columns: list[Column], numeric: list[Column]) -> int | None:
    """A label alone proves nothing: "total" may name a constraint, and "average" a grade."""
    for column in columns[:_LABEL_COLUMNS]:
        rows = column.rows_matching(_TOTAL)[:_MOST_TOTALS].tolist()
        others = [other.first_numbers() for other in numeric if other is not column] if rows else []
        for row in rows:
            if column in numeric and row == column.size - 1:
                return row
            is_mean = column.text(row).lower().startswith(("av", "mean", "overall", "all"))
            at_an_end = row == 0 or row >= column.size - len(rows)
            if (at_an_end or not is_mean) and _summarises(others, row, rows, is_mean):
                return row
    return None


def _summarises(columns: list[Floats], row: int, named: list[int], is_mean: bool) -> bool:
    """Whether most numbers in a row sum up those above it (or below a first row), or all exceed them."""
    matches, exceeds = [], []
    for numbers in columns:
        terms = np.delete(numbers, named)[: row or None]
        terms = terms[np.isfinite(terms)]
        if np.isfinite(numbers[row]):
            exceeds.append(abs(numbers[row]) > np.abs(terms).max(initial=0))
            if np.count_nonzero(terms) > 1:
                is_sum = np.isclose(numbers[row], terms.sum(), rtol=_ROUNDING if exceeds[-1] else 1e-3, atol=0)
                matches.append(is_sum or (is_mean and np.isclose(numbers[row], terms.mean(), rtol=0.01, atol=0)))
    return bool(matches) and bool(2 * np.count_nonzero(matches) >= len(matches) or (len(matches) > 1 and all(exceeds)))


def _ends_in_sums(columns: list[Column], numeric: list[Column]) -> bool:
    """Whether the last row has no such label, but holds sums that cannot be chance."""
    last = columns[0].size - 1
    filled = [column for column in numeric if column.text(last)]
    unlabelled = not columns[0].text(last)
    if not filled or (not unlabelled and (last < 3 or len(filled) < 2)):
        return False
    summed, spare = [], 0 if unlabelled or len(filled) < 3 else 1
    for column in reversed(filled):
        numbers = column.first_numbers()
        telling = np.isfinite(numbers).all() and np.count_nonzero(numbers[:-1]) > (1 if unlabelled else 2)
        if telling and np.isclose(numbers[-1], numbers[:-1].sum(), rtol=1e-6, atol=0):
            summed.append(numbers)
        elif column is not filled[0] or not spare:  # a first column may go on numbering the rows
            return False
    # Columns that are multiples of one another would all match by the same chance.
    return unlabelled or bool(np.linalg.matrix_rank(np.column_stack(summed)) > 1)
