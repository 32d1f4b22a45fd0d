"""Decimal commas. A comma between digits may mark decimals, group thousands or separate points.

A cell that has one reading gets it. One that has two follows the rest of its column, or else its file, and is
marked as ambiguous if they do not settle it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from fuzzydsl.data.cells.forms import NUMERIC, Form, Kind, Scan, form_of, scan, with_plain_signs

# A mark is "." or ",", alone if the file shows it.
UNSETTLED = ",?"  # only the semicolons between the cells suggest commas, so `1,200` has two readings
MIXED = ".?"  # something suggests that points group thousands, so `1.200` has two readings
_DECLARED = "!"  # after a mark that the user named, so that the other groups thousands
# Small numbers only: `2023/24` and `01/02` are dates.
_FRACTION = re.compile(r"(?<![\d/.])([1-9]\d{0,2}(?:\.\d+)?) ?/ ?([1-9]\d{0,2}(?:\.\d+)?|0\.\d*[1-9]\d*)(?![\d/.])")
BARE_FRACTION = re.compile(f"-?{_FRACTION.pattern}")
_TIGHT_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_THOUSANDS = re.compile(r"(?<![0-9])([1-9][0-9]{0,2})[.,](?=[0-9]{3}(?![0-9]))")
_BY_SEMICOLONS = re.compile(r"(?!.*0,0,0)(?!.*, ).*;.*")
_BARE = re.compile(r"0(?:[,'’\s]?0)+")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DECIMAL = re.compile(r"[-+]?[0-9]+([.,])[0-9]+(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"([-+]?[1-9][0-9]{0,2}([.,'’\s])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)([.,])([0-9]+))?")
_MAY_BE_CODE = re.compile(r"(?!0\.)\d+\.\d\d?|\d\d?\.\d{4}")  # a section, a time of day, or a month
_POINTED = re.compile(r"[0-9]\.[0-9]{3}(?![0-9])")


def sheet_mark(columns: Sequence[Sequence[str]], separator: str, declared: str | None = None) -> str:
    """The decimal mark of a file, from a sample of its cells. A workbook has no separator, and gives only its texts."""
    if declared:
        return declared + _DECLARED
    cells = list(chain.from_iterable(columns))
    if not (separator or _POINTED.search(" ".join(cells))):
        return "."
    if "," in evident_marks(text for text in cells if "," in text):
        # Between commas, a bare `1,5` says little, but `(0,5; 1; 2)` does.
        is_shown = separator != "," or "," in evident_marks(text for text in cells if ";" in text)
        return "," if separator and is_shown else MIXED
    if separator == "," or (separator not in (";", "") and not any(map(_looks_grouped, columns))):
        return "."
    if evident_marks(text for text in cells if not _MAY_BE_CODE.fullmatch(text)):
        return "."
    return UNSETTLED if separator == ";" and not evident_marks(cells) else MIXED


def _looks_grouped(column: Sequence[str]) -> bool:
    """As `1.234` does beside `950`, and `1.200` beside any whole number, which would be `8.000` if it had decimals."""
    pointed = list(filter(_POINTED.search, filter(_MAYBE_THOUSANDS.fullmatch, column)))
    whole = r"-?[1-9]\d{0,2}" if any(text.endswith("0") for text in pointed) else r"-?\d{3}"
    return bool(pointed) and any(re.fullmatch(whole, text) for text in column)


def scan_with_mark(texts: Sequence[str], mark: str) -> Scan:
    """Scan a column of a sheet whose decimal mark is `mark`."""
    found = scan(texts)
    bare = _having(found, [bool(_BARE.fullmatch(outline)) for outline in found.outlines])
    changes = _bracketed(texts, found, mark)
    if bare or mark[0] == "," or mark == MIXED:
        marks = {mark} if _DECLARED in mark else evident_marks(texts) or {mark}
        if (mark[0] == "," or mark == MIXED) and "." not in marks:
            changes |= _dotted(texts, found, is_declared=_DECLARED in mark)
        rows = bare if marks == {"."} else bare + np.flatnonzero(found.are(Kind.NUMBER)).tolist()
        changes |= {row: _bare(with_plain_signs(texts[row]), marks) for row in rows}
    for row in _having(found, [bool(re.search("0 ?/ ?0", outline)) for outline in found.outlines]):
        changes[row] = _FRACTION.sub(
            lambda parts: repr(float(parts[1]) / float(parts[2])), changes.get(row) or texts[row]
        )
    if not changes:
        return found
    found = scan([changes.get(row) or text for row, text in enumerate(texts)])
    found.codes[[row for row, text in changes.items() if text is None]] = len(found.forms)
    return replace(found, outlines=[*found.outlines, ""], forms=[*found.forms, Form(Kind.AMBIGUOUS)])


def label_with_point(text: str, mark: str) -> str:
    """A label that is a number, spelt as a model would spell it."""
    plain = with_plain_signs(text)
    if mark[0] == ",":
        plain = plain.replace(",", ".")
    return plain if plain != text and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", plain) else text


def evident_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks of the cells that have only one reading as numbers."""
    marks = set()
    for text in map(with_plain_signs, texts):
        if found := _DECIMAL.fullmatch(text):
            if not _MAYBE_THOUSANDS.fullmatch(text):
                marks.add(found[1])
        elif (found := _GROUPED.fullmatch(text)) and found[3]:
            marks.add(found[3])
        elif text.startswith(("(", "[", "{")):
            rest = _THOUSANDS.sub(r"\1", text)
            marks |= {"."} if "." in rest else {","} if ";" in rest and _TIGHT_COMMA.search(rest) else set()
    return marks


def _bare(text: str, marks: set[str]) -> str | None:
    """A number with a decimal point and no grouping, or None if it has two readings."""
    if declared := next((mark[0] for mark in marks if _DECLARED in mark), None):
        if (found := _GROUPED.fullmatch(text)) and found[2] != declared and found[3] in (None, declared):
            return f"{found[1].replace(found[2], '')}.{found[4] or 0}"
        return None if ",."[declared == ","] in text else text.replace(",", ".")
    if found := _MAYBE_THOUSANDS.fullmatch(text):
        return text.replace(",", ".") if marks == {found[1]} else None
    if _DECIMAL.fullmatch(text):
        return text.replace(",", ".")
    if not (found := _GROUPED.fullmatch(text)):
        return text
    if found[2] in ",. " and not found[3] and text.count(found[2]) > 1:
        return None  # `100,200,300` may be three points
    return f"{found[1].replace(found[2], '')}.{found[4] or 0}"


def _bracketed(texts: Sequence[str], found: Scan, mark: str) -> dict[int, str | None]:
    """New spellings for the fuzzy cells that have decimal commas, and None for those that may have."""
    readings = list(map(_comma_reading, found.outlines, found.forms))
    rows = {
        reading: [row for row in _having(found, [each == reading for each in readings]) if "." not in texts[row]]
        for reading in ("decimal", "mixed", "lone")
    }
    ungrouped = {row: _THOUSANDS.sub(r"\1", texts[row]) for row in rows["decimal"] + rows["mixed"]}
    telling = {row for row, text in ungrouped.items() if _TIGHT_COMMA.search(text)}
    if mark == "." + _DECLARED:
        return {row: None if row in telling else text for row, text in ungrouped.items()}
    is_shown = mark[0] == "," and (telling or (ungrouped and mark != UNSETTLED))
    if is_shown or telling.intersection(rows["decimal"]):
        return {row: _TIGHT_COMMA.sub(".", texts[row]) for some in rows.values() for row in some}
    separating = mark[0] == "." or "separator" in readings
    return dict.fromkeys([*ungrouped, *([] if separating else rows["lone"])])


def _dotted(texts: Sequence[str], found: Scan, is_declared: bool) -> dict[int, str | None]:
    """Among decimal commas, the dots of `(1.000; 1.200; 1.400)` may group thousands."""
    rows = [
        row
        for row in _having(found, [bool(_BY_SEMICOLONS.fullmatch(each)) for each in found.outlines])
        if "." in texts[row]
    ]
    plain = {row: re.sub(r"(?<=[0-9])\.(?=[0-9]{3}(?![0-9]))", "", texts[row]) for row in rows}
    return {
        row: _TIGHT_COMMA.sub(".", text) if is_declared and "." not in text else None for row, text in plain.items()
    }


def _comma_reading(outline: str, form: Form) -> str | None:
    """What commas between digits are: `(1,5; 2; 3)` decimal, `(1,2,3)` separator, `{1,5, 2}` mixed, `{1,5}` lone."""
    if "0,0" not in outline or _BARE.fullmatch(outline):
        return None
    merged = outline.replace("0,0", "0")
    other = form_of(merged)
    if "0,0,0" in outline or other.kind not in NUMERIC or other == Form(Kind.LIST, (range(1),)):
        return "separator"
    if form.kind not in NUMERIC:
        return "decimal"
    return "lone" if merged.count("0") == 1 else "mixed"


def _having(found: Scan, outlines: Sequence[bool]) -> list[int]:
    return np.flatnonzero(np.array(outlines, dtype=bool)[found.codes]).tolist() if any(outlines) else []
