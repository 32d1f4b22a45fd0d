"""Scanned cells as numbers. An error's `row` is the position of the offending cell among those asked for."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, cast

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.data.cells.forms import CurvedText, Form, Kind, Scan, kind_of
from fuzzydsl.errors import DataError, FuzzyError
from fuzzydsl.fuzzy import shapes
from fuzzydsl.fuzzy.construction import from_either_layers, from_points, from_spreads, of_height
from fuzzydsl.fuzzy.number import Quantity, joined_quantities
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.ragged import Hesitant, taken_groups

_LONGEST_SHOWN = 60
_LARGEST = 1e300  # leaves room to add two points
_FORMS = "a cell may hold `3.5`, `(1, 2, 4)`, `(1, 2, 3, 4)`, `(2, 1, 2)LR`, `[1, 3]` or `{0.2, 0.4}`"
_CONSTANTS = {Kind.TRUE: 1.0, Kind.FALSE: 0.0, Kind.INFINITY: np.inf, Kind.MINUS_INFINITY: -np.inf}
_SHAPES: dict[Kind, Callable[..., Quantity]] = {Kind.GAUSSIAN: shapes.gaussian, Kind.SPREADS: from_spreads}
UNCALCULATED = "#UNCALCULATED!"  # the text of a formula that has no saved value
ERROR_VALUE = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_FILL_IN = "fill it in, or remove the row"
# Why a text is not a number: the first pattern found in it gives the cause and the advice.
_CAUSES = (
    (r"[%‰]", "is a percentage", "write 5% as 0.05 or as 5, whichever the model expects"),
    (r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b", "has a currency sign", "write the number alone, and the unit in the header"),
    (r"(?i)^[(\[{].*(?:inf|∞)", "has a point that is not finite", "only a whole cell may be `inf`, for no limit"),
    (r"^\([\d.]+\)$|^[\d.,]+-$", "may be a negative amount", "write a negative number as `-5`"),
    (r"^\([^,;]+[,;][^,;]+\)$", "has two points", "write an interval as `[1, 3]`, and a triangle as `(1, 2, 3)`"),
    (r"^\d{4}-\d\d-\d\d", "is a date, not a number", "a spreadsheet may have turned what was typed into a date"),
    (r"^[(\[{]", "is not a fuzzy number", _FORMS),
    (r"^[-+]?[\d.,]+ ?[^\W\d]", "is not a number", "write the number alone, and the unit in the header"),
)


def refuse(wrong: Bools, message: str, advice: str | None = None) -> None:
    if wrong.any():
        raise DataError(message, help=advice, row=int(wrong.argmax()))


def by_group(groups: Ints, build: Callable[[int, Ints], Any]) -> Any:
    """One value for all the rows, from what `build(group, rows)` gives for those of each group."""
    pieces = []
    for group in np.flatnonzero(np.bincount(groups)).tolist():
        rows = np.flatnonzero(groups == group)
        try:
            pieces.append((rows, build(group, rows)))
        except FuzzyError as error:
            error.row = int(rows[error.row or 0])
            raise
    return scattered(pieces) if pieces else np.zeros(0)


def are_quantities(scan: Scan) -> Bools:
    fit = np.array([f.kind in _CONSTANTS or (bool(f.layers) and len(f.layers[0]) <= 4) for f in scan.forms], dtype=bool)
    curved = scan.are(Kind.CURVED)
    curved[curved] = [type(scan.texts[text]) is CurvedText for text in np.flatnonzero(curved).tolist()]
    return fit[scan.codes] | curved


def quantities(scan: Scan, texts: Ints) -> Quantity:
    """The numbers in some texts that `are_quantities`, in the narrowest kind that holds them all."""
    return by_group(scan.codes[texts], lambda form, rows: _built(scan.forms[form], scan, texts[rows]))


def hesitants(scan: Scan, texts: Ints) -> Hesitant:
    offsets, entries = taken_groups(scan.offsets, texts)
    numbers = scan.numbers[entries]
    if (huge := np.abs(numbers) > _LARGEST).any():
        raise DataError("this number is too large", row=int(np.searchsorted(offsets, huge.argmax(), "right")) - 1)
    return Hesitant.collect(offsets, numbers)


def complaint(text: str, wanted: str, ambiguous: bool = False) -> DataError:
    """Why a cell is not what was `wanted`: "a number", "a hesitant value", "true or false", "a label" or "text"."""
    shown, kind = quoted(text), kind_of(text)
    if kind is Kind.BLANK:
        return DataError(f"this cell is empty, but it needs {wanted}", help=_FILL_IN)
    if text == UNCALCULATED:
        advice = "open the workbook in a spreadsheet program and save it again"
        return DataError("this formula has no saved value: it was never calculated", help=advice)
    if ERROR_VALUE.fullmatch(text) and (kind is not Kind.MISSING or wanted != "a number"):
        advice = "correct the formula in that cell"
        return DataError(f"{shown} is a spreadsheet's error value, not {wanted}", help=advice)
    if kind is Kind.MISSING:
        return DataError(f"{shown} marks a missing value, but this cell needs {wanted}", help=_FILL_IN)
    if wanted == "true or false":
        return DataError(f"{shown} is neither true nor false", help="write `true` or `false`, `yes` or `no`, 1 or 0")
    if ambiguous and text[0] in "([{" and not re.search(r"[.,]\d{3}\b", text):
        advice = "write decimals with a point, and a space after each comma that separates: `{1.5, 2}`"
        return DataError(f"{shown} is ambiguous: a comma in it may mark decimals or separate numbers", help=advice)
    if ambiguous:
        mark = "comma" if "," in text else "point" if "." in text else "space"
        advice = "save the numbers with no thousands separator, and with one decimal mark throughout"
        other = "mark decimals" if len(re.findall(r"[,. ]", text)) == 1 or text[0] in "([{" else "separate numbers"
        return DataError(f"{shown} is ambiguous: the {mark} may group thousands or {other}", help=advice)
    if kind is Kind.HESITANT:
        advice = "declare the parameter as `hesitant`, or take a summary such as `mean(...)`"
        return DataError(f"{shown} is a hesitant value, but this cell needs {wanted}", help=advice)
    if kind is Kind.CURVED:
        advice = "write it as a triangle or trapezoid to approximate it, or build it in the model with `from_cuts`"
        return DataError(f"{shown} gives only the points of a curved number, not its sides", help=advice)
    if kind in (Kind.POINTS, Kind.SPREADS, Kind.LAYERS, Kind.GAUSSIAN):
        return DataError(f"{shown} is a fuzzy number, but this cell needs {wanted}", help="write one as `{0.2, 0.4}`")
    for pattern, cause, advice in _CAUSES:
        if re.search(pattern, text):
            return DataError(f"{shown} {cause}", help=advice)
    return DataError(f"{shown} is not {wanted}", help=_FORMS)


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _LONGEST_SHOWN else f'"{text[:_LONGEST_SHOWN]}..."'


def _built(form: Form, scan: Scan, texts: Ints) -> Quantity:
    if form.kind is Kind.CURVED:
        return joined_quantities([cast(CurvedText, scan.texts[text]).number.vector() for text in texts])
    if not form.layers:
        return np.full(len(texts), _CONSTANTS[form.kind])
    starts, built = scan.offsets[texts], []
    for layer, heights in zip_longest(form.layers, form.heights):
        points = [scan.numbers[starts + position] for position in layer]
        for point in points:
            refuse(np.abs(point) > _LARGEST, "this number is too large")
        built.append(_SHAPES.get(form.kind, from_points)(*points) if len(points) > 1 else points[0])
        if heights:  # papers print a trapezoid's height twice, once for each end of its core
            left, right = scan.numbers[starts + heights[0]], scan.numbers[starts + heights[-1]]
            message = "one layer of this number has two heights, {:g} and {:g}"
            at, advice = (left != right).argmax(), "a layer's top is level, so give it one height"
            refuse(left != right, message.format(left[at], right[at]), advice)
            built[-1] = of_height(built[-1], left)
    return from_either_layers(*built) if form.kind is Kind.LAYERS else built[0]
