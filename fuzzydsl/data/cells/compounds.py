"""Cells that hold numbers of a declared kind, such as `<0.8, 0.5>` or `(2, 4, 5; 1, 4, 6)`.

Three grades look like a triangle, so the kind alone says how a cell is read.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.cells.forms import Scan, scan
from fuzzydsl.data.cells.parsing import by_group, refuse
from fuzzydsl.fuzzy.construction import as_kind, from_either_layers, from_points
from fuzzydsl.kinds import ValueKind
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.value import Value

# How many numbers a cell gives to each field.
Sizes = tuple[int, ...]

_BRACKETS = str.maketrans("[<⟨〈〈‹]>⟩〉〉›；", "(((((())))));")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
# Papers mark a number with its kind's initials, as in `P(0.8, 0.5)`.
_INITIALS = re.compile(r"^(?!lr|tri|trap)[a-z]{1,4} ?(?=\()")
# A field with a height, such as `(1, 2, 3; 0.8)`, must not pass for one with more points.
_HEIGHT = re.compile(r".\(1(?:,1){2,3};1(?:[,;]1)?\)")
_GROUP = re.compile(r"\((\d+(?:[,;]\d+)*)\)")


def compounds(texts: Sequence[str], codes: Ints, kind: ValueKind, refuse_unfit: Callable[[Bools], None]) -> Value:
    """The numbers in `texts[codes]`. Commas mark decimals only in a cell that has no other reading."""
    used, codes = np.unique(codes, return_inverse=True)
    texts = [texts[code].removeprefix(kind.name) for code in used.tolist()]
    found = scan(texts)
    fits = _fits(found, kind)
    if any("0,0" in outline for outline in found.outlines):
        pointed = [text if "." in text else _DECIMAL_COMMA.sub(".", text) for text in texts]
        other = scan(pointed)
        fits_other = _fits(other, kind) & (np.diff(other.offsets) < np.diff(found.offsets))
        advice = "write decimals with a point, and a space after each comma that separates"
        refuse((fits & fits_other)[codes], "a comma here may mark decimals or separate numbers", advice)
        if fits_other.any():
            found, fits = scan(np.where(fits_other, pointed, texts).tolist()), fits | fits_other
    refuse_unfit(~fits[codes])

    def built(outline: int, rows: Ints) -> Compound:
        starts, sizes = found.offsets[codes[rows]], _sizes(found.outlines[outline], kind) or ()
        return from_columns(kind, [found.numbers[starts + k] for k in range(sum(sizes))], sizes)

    return by_group(found.codes[codes], built)


def from_columns(kind: ValueKind, columns: Sequence[Floats], sizes: Sizes = ()) -> Compound:
    """By default there is a column for each of `kind.columns`."""
    refuse(~np.logical_and.reduce(list(map(np.isfinite, columns))), "a field must be a finite number")
    ends = pairwise(accumulate(sizes or _widths(kind), initial=0))
    return Compound(kind, tuple(_field(own, columns[a:b]) for (_, own), (a, b) in zip(kind.fields, ends, strict=True)))


def advice_for(kind: ValueKind) -> str:
    fields = (", ".join(f"{name}_{part}".rstrip("_") for part in own.columns) for name, own in kind.fields)
    written = ("; " if len(kind.columns) > len(kind.fields) else ", ").join(fields)
    return f"write its {len(kind.columns)} numbers as `({written})`, or give each a column of that name"


def _field(kind: ValueKind, columns: Sequence[Floats]) -> Value:
    if kind.fields:
        return from_columns(kind, columns)
    if (half := len(columns) // 2) > 2:
        return as_kind(from_either_layers(from_points(*columns[:half]), from_points(*columns[half:])), kind.name)
    return as_kind(from_points(*columns) if half else columns[0], kind.name)


def _widths(kind: ValueKind) -> Sizes:
    return tuple(len(own.columns) for _, own in kind.fields)


def _fits(found: Scan, kind: ValueKind) -> np.ndarray:
    return np.array([_sizes(outline, kind) is not None for outline in found.outlines], dtype=bool)[found.codes]


def _sizes(outline: str, kind: ValueKind) -> Sizes | None:
    """Each group of the cell is one field, or else its numbers fill the fields in order, and no group splits one."""
    groups, widths = _groups(outline), _widths(kind)
    if groups is None:
        return None
    if len(groups) == len(widths) and all(
        size == len(own.columns) or (own.is_fuzzy and size <= own.points)
        for size, (_, own) in zip(groups, kind.fields, strict=True)
    ):
        return groups
    borders = set(accumulate(widths, initial=0))
    spans = pairwise(accumulate(groups, initial=0))
    is_aligned = all({start, end} <= borders or borders.isdisjoint(range(start + 1, end)) for start, end in spans)
    return widths if sum(groups) == sum(widths) and is_aligned else None


def _groups(outline: str) -> Sizes | None:
    """How many numbers each outermost item has: 3 and 3 for `(0, 0, 0; 0, 0, 0)`, and for `((0, 0, 0), (0, 0, 0))`."""
    text = outline.lower().translate(_BRACKETS).strip()
    text = _INITIALS.sub("", text)
    text = re.sub(r"(?<=[(,; ])(?:tri|trap|interval)(?=\()", "", text)
    text = re.sub(r"(?<=[0)])\s+(?=[0(])|(?<=\))(?=\()", ",", text)
    # Each item becomes its count of numbers, from the innermost brackets outwards.
    text = "".join(text.split()).replace("00", "?").replace("0", "1")
    if _HEIGHT.search(text):
        return None
    while not (whole := _GROUP.fullmatch(text) or _GROUP.fullmatch(f"({text})")):
        text, changes = re.subn(rf"(?<!\d){_GROUP.pattern}(?!\d)", lambda group: str(_total(group[1])), text)
        if not changes:
            return None
    return tuple(map(_total, whole[1].split(";" if ";" in whole[1] else ",")))


def _total(counts: str) -> int:
    return sum(map(int, re.split("[,;]", counts)))
