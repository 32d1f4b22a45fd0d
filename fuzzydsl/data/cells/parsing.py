"""Scanned cells as numbers. An error's `row` is the position of the offending cell among those asked for."""

from __future__ import annotations

import re

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.data.cells.forms import Form, Kind, Scan, kind_of
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.construction import from_layers, from_points, from_spreads, known_corners, numbers_of
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, unified
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.ragged import Hesitant, taken_groups

_LONGEST_SHOWN = 60
_LARGEST = 1e300  # leaves room to add two points
_FORMS = "a cell may hold `3.5`, `(1, 2, 4)`, `(1, 2, 3, 4)`, `(2, 1, 2)LR`, `[1, 3]` or `{0.2, 0.4}`"
_FILL_IN = "fill it in, or remove the row"
# Why a text is not a number: the first pattern found in it gives the cause and the advice.
_CAUSES = (
    (r"[%‰]", "is a percentage", "write 5% as 0.05 or as 5, whichever the model expects"),
    (r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b", "has a currency sign", "write the number alone, and the unit in the header"),
    (r"^#[A-Z/0]+[!?]$", "is a spreadsheet's error value", "correct the formula in that cell"),
    (r"(?i)^[-+]?inf", "is not a finite number", "give a finite number"),
    (r"^\([\d.]+\)$|^[\d.,]+-$", "may be a negative amount", "write a negative number as `-5`"),
    (r"^\([^,;]+[,;][^,;]+\)$", "has two points", "write an interval as `[1, 3]`, and a triangle as `(1, 2, 3)`"),
    (r"^\d{4}-\d\d-\d\d", "is a date, not a number", "a spreadsheet may have turned what was typed into a date"),
    (r"^[(\[{]", "is not a fuzzy number", _FORMS),
    (r"^[-+]?[\d.,]+ ?[^\W\d]", "is not a number", "write the number alone, and the unit in the header"),
)


class UnfitCell(Exception):
    """A cell is not of the form asked for. Whoever knows its text words the error."""

    def __init__(self, row: int) -> None:
        self.row = row


def quantities(scan: Scan, texts: Ints) -> Quantity:
    """The numbers in some of the scanned texts, in the narrowest kind that holds them all."""
    codes = scan.codes[texts]
    refuse(~np.array(list(map(_is_quantity, scan.forms)), dtype=bool)[codes])
    pieces = []
    for code in np.flatnonzero(np.bincount(codes)):
        rows = np.flatnonzero(codes == code)
        try:
            pieces.append((rows, _built(scan.forms[code], scan.numbers, scan.offsets[texts[rows]])))
        except DataError as error:
            error.row = int(rows[error.row or 0])
            raise
    return scattered(pieces) if pieces else np.zeros(0)  # type: ignore[return-value]


def hesitants(scan: Scan, texts: Ints) -> Hesitant:
    refuse(~scan.are(Kind.NUMBER, Kind.HESITANT, Kind.LIST)[texts])
    offsets, entries = taken_groups(scan.offsets, texts)
    numbers = scan.numbers[entries]
    if (huge := np.abs(numbers) > _LARGEST).any():
        raise DataError("this number is too large", row=int(np.searchsorted(offsets, huge.argmax(), "right")) - 1)
    return Hesitant.collect(offsets, numbers)


def refuse(unfit: Bools) -> None:
    if unfit.any():
        raise UnfitCell(int(unfit.argmax()))


def complaint(text: str, wanted: str, ambiguous: bool = False) -> DataError:
    """Why a cell is not what was `wanted`: "a number", "a hesitant value", "true or false", "a label" or "text"."""
    shown, kind = quoted(text), kind_of(text)
    if kind is Kind.BLANK:
        return DataError(f"this cell is empty, but it needs {wanted}", help=_FILL_IN)
    if kind is Kind.MISSING:
        return DataError(f"{shown} marks a missing value, but this cell needs {wanted}", help=_FILL_IN)
    if wanted == "true or false":
        return DataError(f"{shown} is neither true nor false", help="write `true` or `false`, `yes` or `no`, 1 or 0")
    if ambiguous and text[0] in "([{":
        advice = "write decimals with a point, and a space after each comma that separates: `{1.5, 2}`"
        return DataError(f"{shown} is ambiguous: a comma in it may mark decimals or separate numbers", help=advice)
    if ambiguous:
        mark = "comma" if "," in text else "point" if "." in text else "space"
        advice = "save the numbers with no thousands separator, and with one decimal mark throughout"
        other = "mark decimals" if len(re.findall(r"[,. ]", text)) == 1 else "separate numbers"
        return DataError(f"{shown} is ambiguous: the {mark} may group thousands or {other}", help=advice)
    if kind is Kind.HESITANT:
        advice = "declare the parameter as `hesitant`, or take a summary such as `mean(...)`"
        return DataError(f"{shown} is a hesitant value, but this cell needs {wanted}", help=advice)
    if kind in (Kind.POINTS, Kind.SPREADS, Kind.LAYERS):
        return DataError(f"{shown} is a fuzzy number, but this cell needs {wanted}", help="write one as `{0.2, 0.4}`")
    for pattern, cause, advice in _CAUSES:
        if re.search(pattern, text):
            return DataError(f"{shown} {cause}", help=advice)
    return DataError(f"{shown} is not {wanted}", help=_FORMS)


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _LONGEST_SHOWN else f'"{text[:_LONGEST_SHOWN]}..."'


def _is_quantity(form: Form) -> bool:
    return form.kind in (Kind.TRUE, Kind.FALSE) or (bool(form.layers) and len(form.layers[0]) <= 4)


def _built(form: Form, numbers: Floats, starts: Ints) -> Quantity:
    if not form.layers:
        return np.full(len(starts), float(form.kind is Kind.TRUE))
    layers = [[numbers[starts + position] for position in layer] for layer in form.layers]
    for point in (point for layer in layers for point in layer):
        if (huge := np.abs(point) > _LARGEST).any():
            raise DataError("this number is too large", row=int(huge.argmax()))
    for position in form.heights:
        if (lowered := numbers[starts + position] != 1).any():
            row = int(lowered.argmax())
            message = f"this number has a height of {numbers[starts[row] + position]:g}"
            raise DataError(message, help="every layer must have the height 1", row=row)
    if form.kind is Kind.SPREADS:
        return from_spreads(*layers[0])
    if form.kind is Kind.LAYERS:
        return nested(from_points(*layers[0]), from_points(*layers[1]))
    return layers[0][0] if len(layers[0]) == 1 else from_points(*layers[0])


def nested(first: Fuzzy, second: Fuzzy) -> Fuzzy:
    """It2 numbers from layers in either order: the upper has the wider support, or else the wider core."""
    first, second = unified(first, second)
    (a, b, c, d), (e, f, g, h) = known_corners(first), known_corners(second)
    wider = np.where(d - a == h - e, c - b > g - f, d - a > h - e)
    pairs = list(zip(numbers_of(first), numbers_of(second), strict=True))
    upper = Fuzzy(tuple(np.where(wider, one, other) for one, other in pairs))
    try:
        return from_layers(Fuzzy(tuple(np.where(wider, other, one) for one, other in pairs)), upper)
    except DataError as error:
        if "outside" in error.message:
            error.help = "the support of one layer must lie within that of the other"
        raise
