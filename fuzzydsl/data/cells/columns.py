"""How a column is stored. Whatever is worked out from it is worked out once, when first needed."""

from __future__ import annotations

import datetime
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.decimals import NARROW_FLOATS, widened
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.cells import forms, parsing
from fuzzydsl.data.cells.decimals import BARE_FRACTION, label_with_point, scan_with_mark
from fuzzydsl.data.cells.forms import CurvedText, Kind, Scan
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.values.compound import CompoundNumber
from fuzzydsl.values.labels import Labels, distinct, objects

# An error value, a fraction, or a number of a declared kind such as `P(0.8, 0.5)`.
_NO_WORD = re.compile(rf"{parsing.ERROR_VALUE.pattern}|{BARE_FRACTION.pattern}|\w+ ?\((?=.*\.\d)[-\d.,; ()]+\)")
MOST_CATEGORIES = 1000  # a column with more distinct words holds names or free text


class Column(ABC):
    """A column is its distinct texts with a code for each row. One of plain numbers can also give them directly."""

    size: int
    mark = "."  # the decimal mark of its sheet

    @abstractmethod
    def _encode(self) -> tuple[list[str], Ints]: ...

    @cached_property
    def numbers(self) -> Floats | None:
        """Every cell as a finite number, if that can be had without a look at the texts."""
        return None

    @cached_property
    def coded(self) -> tuple[list[str], Ints]:
        texts, codes = self._encode()
        return [text if type(text) is CurvedText else text.strip() for text in texts], codes

    @cached_property
    def scan(self) -> Scan:
        return scan_with_mark(self.coded[0], self.mark)

    @cached_property
    def blank(self) -> Bools:
        texts, codes = self.coded
        return (objects(texts) == "")[codes]

    @cached_property
    def labels(self) -> Labels:
        """Blank cells have the label ""."""
        texts, codes = self.coded
        if self.mark.startswith(",") or not "".join(texts).isascii():
            texts = [label_with_point(unicodedata.normalize("NFC", text), self.mark) for text in texts]
        return Labels.of(objects(texts), from_data=True).take(codes)

    @cached_property
    def uniform(self) -> Quantity | None:
        """The whole column, if every cell is a sound number of the same kind. A blank from NumPy is NaN."""
        if self.numbers is not None:
            return self.numbers
        if len({form.layers for form in self.scan.forms}) <= 1 and parsing.are_quantities(self.scan).all():
            with suppress(DataError):
                return parsing.quantities(self.scan, self.coded[1])
        return None

    @cached_property
    def reading(self) -> str:
        """The method of `Cells` that suits the column. A few words among numbers are faults, not labels."""
        if self.numbers is not None:
            return "quantities"
        counts = np.bincount(self.coded[1], minlength=len(self.coded[0]))
        numeric, words, truths, hesitant = (
            counts[self.scan.are(*kinds)].sum()
            for kinds in (forms.MEANT_AS_NUMBERS, [Kind.WORD], [Kind.TRUE, Kind.FALSE], [Kind.HESITANT])
        )
        if truths and not words and truths > numeric:
            return "truths"
        fractions = (BARE_FRACTION.fullmatch(self.coded[0][at]) for at in np.flatnonzero(self.scan.are(*forms.NUMERIC)))
        if numeric >= max(words, 1) and not (counts[self.scan.are(*forms.NUMERIC)].sum() == numeric and all(fractions)):
            return "hesitants" if hesitant else "quantities"
        return "labels"

    @cached_property
    def has_words(self) -> bool:
        """Whether it holds labels, and is not only blanks, dashes and fractions."""
        if self.reading != "labels":
            return False
        words = np.flatnonzero(~self.scan.are(Kind.BLANK, Kind.MISSING))[:MOST_CATEGORIES]
        return not all(_NO_WORD.fullmatch(self.coded[0][at]) for at in words)

    @cached_property
    def absent(self) -> Bools:
        """The rows that are blank, or hold a spreadsheet's error value such as `#N/A`."""
        if self.numbers is not None or "#" not in "".join(self.coded[0]):
            return self.blank
        return (
            self.blank | np.fromiter(map(bool, map(parsing.ERROR_VALUE.fullmatch, self.coded[0])), bool)[self.coded[1]]
        )

    def text(self, row: int) -> str:
        texts, codes = self.coded
        return texts[codes[row]]

    def part(self, rows: Ints) -> Column:
        """`take`, remembered: several parameters leave the same margins out, and the rest is parsed once."""
        parts = vars(self).setdefault("parts", {})
        if (key := rows.tobytes()) not in parts:
            parts[key] = self.take(rows)
        return cast(Column, parts[key])

    def take(self, rows: Ints) -> Column:
        """Some rows as a column of their own."""
        texts, codes = self.coded
        first, kept = distinct(codes[rows])
        return TextColumn([texts[code] for code in codes[rows[first]].tolist()], self.mark, kept)

    def rows_matching(self, pattern: str) -> Ints:
        """The rows whose text starts with a pattern, in any letter case."""
        texts, codes = self.coded
        found = np.fromiter(map(bool, map(re.compile(pattern, re.IGNORECASE).match, texts)), bool, len(texts))
        return np.flatnonzero(found[codes]) if found.any() else codes[:0]


class TextColumn(Column):
    """A text for each row; or distinct texts, with the `codes` of the rows."""

    def __init__(self, texts: Sequence[str], mark: str = ".", codes: Ints | None = None) -> None:
        self.texts, self.codes = forms.coded(texts) if codes is None else (list(texts), codes)
        self.size, self.mark = len(self.codes), mark

    def _encode(self) -> tuple[list[str], Ints]:
        return self.texts, self.codes


class NumberColumn(Column):
    """Floats, integers or truths from NumPy. NaN is a blank."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.given, self.size = values, len(values)
        self.reading = "truths" if values.dtype == bool else "quantities"

    @cached_property
    def values(self) -> NDArray[Any]:
        return widened(self.given)

    def _encode(self) -> tuple[list[str], Ints]:
        values, codes = np.unique(self.values, return_inverse=True)
        return list(map(cell_text, values.tolist())), codes

    @cached_property
    def numbers(self) -> Floats | None:
        return self.values.astype(float, copy=False) if np.isfinite(self.values).all() else None

    @cached_property
    def uniform(self) -> Quantity | None:
        return self.values.astype(float, copy=False)

    @cached_property
    def blank(self) -> Bools:
        return np.isnan(self.given)

    @cached_property
    def labels(self) -> Labels:
        if self.numbers is None or np.abs(self.numbers).max(initial=0) >= 2.0**53:
            return super().labels
        return Labels.of(self.values, from_data=True)

    def text(self, row: int) -> str:
        return cell_text(self.given[row])

    def take(self, rows: Ints) -> Column:
        return NumberColumn(self.given[rows])

    def rows_matching(self, pattern: str) -> Ints:
        return np.zeros(0, dtype=np.int64)


def cell_text(item: object) -> str:
    """What a cell would hold for a Python object. No digit is lost, and dates are in ISO form."""
    match item:
        case str():
            return item
        case None:
            return ""
        case bool() | np.bool_():
            return "true" if item else "false"
        case np.floating() if type(item) in NARROW_FLOATS:
            return cell_text(float(str(item)))
        case float() | np.floating():
            return "" if item != item else repr(float(item)).removesuffix(".0")
        case Fraction():
            return cell_text(float(item))
        case FuzzyNumber(is_curved=True):
            curved = CurvedText(item)
            curved.number = item
            return curved
        case FuzzyNumber():
            return cell_text(item.json_data())
        case {"lower": lower, "upper": upper, **heights} if heights.keys() <= {"height", "upper_height"}:
            layers = [_layer(lower, heights.get("height", 1)), _layer(upper, heights.get("upper_height", 1))]
            return _listed(layers if heights else [lower, upper], "[]")
        case {"points": points, "height": height, **others} if not others:
            return _layer(points, height)
        case CompoundNumber():
            return f"{item.kind}{item}"
        case np.ndarray():
            return cell_text(widened(item).tolist())
        case list() | tuple() | range():
            return _listed(item, "[]")
        case set() | frozenset():
            return _listed(list(item), "{}")
        case np.datetime64():
            return cell_text(item.astype("datetime64[us]").item())
        case datetime.datetime():
            return "" if item != item else re.sub(r" 00:00:00([-+].*)?$", "", item.isoformat(" "))
    text = str(item)
    return "" if text == "<NA>" else text


def _layer(points: Any, height: object) -> str:
    return f"({cell_text(points)[1:-1]}; {cell_text(height)})"


def _listed(items: Sequence[object], brackets: str) -> str:
    return brackets[0] + ", ".join(cell_text(item) or "nan" for item in items) + brackets[1]
