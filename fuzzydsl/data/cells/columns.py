"""How a column is stored. Whatever is worked out from it is worked out once, when first needed."""

from __future__ import annotations

import datetime
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.cells import forms, parsing
from fuzzydsl.data.cells.decimals import label_with_point, scan_with_mark
from fuzzydsl.data.cells.forms import Kind, Scan
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.values.labels import Labels, objects

_MOST_CATEGORIES = 1000  # a column with more distinct words holds names or free text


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
        return list(map(str.strip, texts)), codes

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
        if self.mark == "," or not "".join(texts).isascii():
            texts = [label_with_point(unicodedata.normalize("NFC", text), self.mark) for text in texts]
        return Labels.of(objects(texts), from_data=True).take(codes)

    @cached_property
    def uniform(self) -> Quantity | None:
        """The whole column, if every cell is a sound number of the same kind."""
        if self.numbers is not None:
            return self.numbers
        if len({form.layers for form in self.scan.forms}) > 1:
            return None
        try:
            return parsing.quantities(self.scan, self.coded[1])
        except (DataError, parsing.UnfitCell):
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
        if numeric and numeric >= words:
            return "hesitants" if hesitant else "quantities"
        return "labels"

    @cached_property
    def twins(self) -> tuple[int, int] | None:
        """Two rows that spell one word differently, as "North" and "NORTH" do. Codes such as "Aaa" are too short."""
        labels = self.labels
        members = labels.set.members.tolist()
        seen: dict[str, int] = {}
        for code, label in enumerate(members if len(members) <= _MOST_CATEGORIES else []):
            word = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().rstrip(".").split())
            if re.fullmatch(r"\D{4,}", word) and seen.setdefault(word, code) != code:
                return int((labels.codes == seen[word]).argmax()), int((labels.codes == code).argmax())
        return None

    def text(self, row: int) -> str:
        texts, codes = self.coded
        return texts[codes[row]]

    def quantities(self, rows: Ints) -> Quantity:
        return parsing.quantities(self.scan, self.coded[1][rows])

    def first_numbers(self) -> Floats:
        """The first number in each cell, or NaN."""
        if self.numbers is not None:
            return self.numbers
        firsts = np.append(self.scan.numbers, np.nan)[self.scan.offsets[:-1]]
        return np.where(self.scan.are(*forms.NUMERIC), firsts, np.nan)[self.coded[1]]

    def rows_matching(self, pattern: str) -> Ints:
        """The rows whose text starts with a pattern, in any letter case."""
        texts, codes = self.coded
        found = np.fromiter(map(bool, map(re.compile(pattern, re.IGNORECASE).match, texts)), bool, len(texts))
        return np.flatnonzero(found[codes]) if found.any() else codes[:0]


class TextColumn(Column):
    def __init__(self, texts: Sequence[str], mark: str = ".") -> None:
        self.texts, self.size, self.mark = texts, len(texts), mark

    def _encode(self) -> tuple[list[str], Ints]:
        return forms.coded(self.texts)


class NumberColumn(Column):
    """Floats, integers or truths from NumPy. NaN is a blank."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values, self.size = values, len(values)
        self.reading = "truths" if values.dtype == bool else "quantities"

    def _encode(self) -> tuple[list[str], Ints]:
        values, codes = np.unique(self.values, return_inverse=True)
        return list(map(cell_text, values.tolist())), codes

    @cached_property
    def numbers(self) -> Floats | None:
        return self.first_numbers() if np.isfinite(self.values).all() else None

    @cached_property
    def uniform(self) -> Quantity | None:
        return self.numbers

    @cached_property
    def blank(self) -> Bools:
        return np.isnan(self.values)

    @cached_property
    def labels(self) -> Labels:
        if self.numbers is None or np.abs(self.numbers).max(initial=0) >= 2.0**53:
            return super().labels
        return Labels.of(self.values, from_data=True)

    def text(self, row: int) -> str:
        return cell_text(self.values[row].item())

    def quantities(self, rows: Ints) -> Quantity:
        found = self.values[rows].astype(float)
        parsing.refuse(~np.isfinite(found))
        return found

    def first_numbers(self) -> Floats:
        return self.values.astype(float, copy=False)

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
        case float() | np.floating():
            return "" if item != item else repr(float(item)).removesuffix(".0")
        case Fraction():
            return cell_text(float(item))
        case FuzzyNumber(points, None):
            return _listed(points, "[]" if len(points) == 2 else "()")
        case FuzzyNumber(upper, lower):
            return _listed([lower, upper], "[]")
        case Mapping() if set(item) == {"lower", "upper"}:
            return _listed([item["lower"], item["upper"]], "[]")
        case np.ndarray():
            return cell_text(item.tolist())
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


def _listed(items: Sequence[object], brackets: str) -> str:
    return brackets[0] + ", ".join(cell_text(item) or "nan" for item in items) + brackets[1]
