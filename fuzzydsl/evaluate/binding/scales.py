"""Words as values, by a scale: `VG` as a triangle, or `cost` as false."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.arrangement import arrange
from fuzzydsl.data.cells.columns import TextColumn
from fuzzydsl.data.cells.forms import Kind, kind_of, with_plain_signs
from fuzzydsl.data.cells.parsing import ERROR_VALUE, by_group
from fuzzydsl.data.cells.views import ColumnCells, StackedCells
from fuzzydsl.data.matching import codes_in
from fuzzydsl.data.names import IDENTIFIER, SERIAL, matches
from fuzzydsl.data.sheets import Grid, holds_words
from fuzzydsl.data.tables import first_repeat
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, FuzzyError, ModelError, listing, suggestion
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, distinct, objects, united
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, Vocabulary

Convert = Callable[[Value], Value]
_MOST_WORDS = 30
_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+| */ *[\d.,]+)?")
_STORED = 1e-5  # 0.333333 is 1/3 as a file stores it, but 0.33 may be meant as it stands


def scale_of(value: Value) -> Array:
    """A labelled value, or some `terms`, as an array with a cell for every word."""
    if isinstance(value, Sets) and isinstance(terms := value.single(), Vocabulary):
        return Array((terms,), terms.meanings)
    group = value.group() if isinstance(value, Array) else None
    if group is None or len(group.labels) != 1 or group.labels[0].set.positional:
        raise ModelError("a scale pairs each word with its value", help='write it as in `{"poor": 1, "good": 5}`')
    return Array((group.labels[0].present(),), group.full_items())


def in_sheets(sheets: list[Grid], target: Target) -> Value:
    """The first column holds the words, even if they are numbers. The second may hold others for the same values."""
    grid = sheets[0]
    if len(sheets) > 1 or grid.size < 2 or grid.source.key is not None or grid.find("word"):
        return arrange(sheets, target)
    first, *rest = [header for header in grid.headers if not matches(SERIAL, header)] or grid.headers
    keys = [first, *(each for each in rest[:-1][:1] if holds_words(grid, each) or matches(IDENTIFIER, each))]
    grid = grid.select([first, *rest])
    parts = [grid.select([each for each in grid.headers if each == key or each not in keys]) for key in keys]
    found = [
        scale_of(arrange([part.having(source=replace(grid.source, key=(key,)))], target))
        for part, key in zip(parts, keys, strict=True)
        if key == first or not (grid.cells[key].blank().any() or first_repeat([grid.cells[key].column.labels]))
    ]
    words = united([each.axes[0].everyone for each in found])
    once = distinct(words.codes)[0]
    return Array.over([words.take(once)], StackedCells.of([cast(Cells, each.cells) for each in found]).take(once))


def valued(items: Value, scale: Array | None, conformed: Convert, reverse: Convert | None = None) -> Value:
    """The items as values of a kind. With `reverse`, one such as `1/G` or `1/(2, 3, 4)` is the reverse of `G`."""
    is_numbers = isinstance(items, np.ndarray) and items.dtype.kind in "fi"
    is_text = isinstance(items, Cells | Labels) or (isinstance(items, np.ndarray) and items.dtype == object)
    if scale is None or np.isnan(scale.axes[0].numbers).all():
        if not is_text or not (scale or reverse):
            return conformed(items)
        with suppress(FuzzyError):  # the usual case, with no words, needs no look at the texts
            found = conformed(items)
            if found.dtype.kind == "f" if isinstance(found, np.ndarray) else not isinstance(found, Labels):
                return found
    if not (is_text or is_numbers):
        return conformed(items)
    labels = items if isinstance(items, Labels) else Labels.of(items.typed() if isinstance(items, Cells) else items)  # type: ignore[arg-type]
    texts = objects(map(str, labels.set.members.tolist()))
    words = np.full(len(labels), -1) if scale is None else _words_of(texts, scale)[labels.codes]
    is_reverse = np.array([bool(reverse) and text.startswith("1/") for text in texts], dtype=bool)[labels.codes]
    is_inverse = np.zeros(len(labels), dtype=bool)  # the cell is a number, and its reciprocal is the word
    if scale is not None and not np.isnan(scale.axes[0].numbers).all():
        is_fuzzifying = _fuzzifies_numbers(scale, conformed)
        is_number = np.array([bool(_NUMBER.fullmatch(with_plain_signs(text))) for text in texts], dtype=bool)
        if len(rows := np.flatnonzero((words < 0) & is_number[labels.codes])):
            numbers, keys = coercion.numbers(items.take(rows))[:, None], scale.axes[0].numbers
            same = np.isclose(numbers, keys, rtol=1e-12, atol=0)
            near = same | (np.isclose(numbers * keys, 1, rtol=_STORED, atol=0) & bool(reverse and is_fuzzifying))
            words[rows], is_inverse[rows] = np.where(near.any(axis=1), near.argmax(axis=1), -1), ~same.any(axis=1)
            if is_fuzzifying and len(strays := rows[words[rows] < 0]) and (reverse or (words >= 0).any()):
                raise _off_the_scale(items, int(strays[0]), labels.text(strays[0]), scale, bool(reverse))

    def of_words(rows: Ints) -> Value:
        assert scale is not None
        return conformed(scale.cells.take(words[rows]))

    def of_inverses(rows: Ints) -> Value:
        assert reverse is not None
        return conformed(reverse(of_words(rows)))

    def of_reverses(rows: Ints) -> Value:
        assert reverse is not None
        rest = TextColumn([text[2:] for text in texts[labels.codes[rows]]])
        place = items.take(rows).place if isinstance(items, Cells) else str
        return conformed(reverse(valued(ColumnCells(rest, place), scale, conformed)))

    def of_others(rows: Ints) -> Value:
        try:
            return conformed(items.take(rows))
        except FuzzyError:
            strange = (row for row in rows if kind_of(texts[labels.codes[row]]) is Kind.WORD)
            if scale is None or (row := next(strange, None)) is None or ERROR_VALUE.fullmatch(labels.text(row)):
                raise
            raise _unknown(items, int(row), labels.text(row), scale, int(np.searchsorted(rows, row))) from None

    readers, groups = (of_words, of_inverses, of_reverses, of_others), np.where(words >= 0, is_inverse, 3 - is_reverse)
    return by_group(groups, lambda group, rows: readers[group](rows)) if len(groups) else conformed(items)


def _words_of(texts: NDArray[Any], scale: Array) -> Ints:
    """The position of each text in the scale, or -1."""
    plain = Labels.of(objects(map(with_plain_signs, texts)))
    return codes_in(scale.axes[0], plain.set)[plain.codes]


def _fuzzifies_numbers(scale: Array, conformed: Convert) -> bool:
    numbered = np.flatnonzero(~np.isnan(scale.axes[0].numbers))
    return isinstance(conformed(scale.cells.take(numbered)), Fuzzy)


def _off_the_scale(items: Value, row: int, text: str, scale: Array, has_reverses: bool) -> DataError:
    message = f"{text} would stay crisp, as it is not on the scale: {listing(scale.axes[0].members, _MOST_WORDS)}"
    advice = "write a reciprocal in full, as in 1/3; " * has_reverses + "write any other value with its points"
    return DataError(message, place=_place(items, row), help=f"{advice}, as in (2, 2.5, 3)", row=row)


def _unknown(items: Value, row: int, word: str, scale: Array, position: int) -> DataError:
    words = scale.axes[0].members
    advice = suggestion(word, words) or "in `read`, give another `scale`, or leave a column out with `skip_columns`"
    message = f'"{word}" is not a word of the scale: {listing(words, _MOST_WORDS)}'
    return DataError(message, place=_place(items, row), help=advice, row=position)


def _place(items: Value, row: int) -> str | None:
    return items.place(row) if isinstance(items, Cells) else None
