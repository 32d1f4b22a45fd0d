"""The line that says what was read from a file, so that a misreading shows at once."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from fuzzydsl.data.sheets import Grid
from fuzzydsl.errors import FuzzyError, counted, listing
from fuzzydsl.evaluate.host import Host
from fuzzydsl.fuzzy.construction import as_kind
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.values.labels import LabelSet
from fuzzydsl.values.table import Sheet
from fuzzydsl.values.value import Value

_SHOWN = 6
_NARROWER = ("real", "interval", "triangular", "trapezoidal")


def origin_of(whole: Sequence[Sheet]) -> str | None:
    """The file and its sheets, with what is hidden in them. A data frame has no line."""
    sheets = [sheet for sheet in whole if isinstance(sheet, Grid)]
    if not (sheets and sheets[0].source.is_file):
        return None
    origin = sheets[0].name
    if len(sheets) > 1:
        origin = f"{origin.rpartition(', sheet ')[0]}, sheets {listing((grid.title for grid in sheets), _SHOWN)}"
    hidden = [grid.hidden + f" in {grid.title}" * (len(sheets) > 1) for grid in sheets if grid.hidden]
    return origin + f", including {listing(hidden)}" * bool(hidden)


def note_hidden(host: Host, name: str, sheets: Sequence[Grid]) -> None:
    """A table is read as it stands, so it has a line only if some of it cannot be seen."""
    if len(sheets) == 1 and sheets[0].hidden and (origin := origin_of(sheets)):
        host.readings.setdefault((name, origin), f"{name}: {counted(sheets[0].size, 'row')}, from {origin}")


def line(name: str, sets: Sequence[tuple[str, LabelSet]], value: Value, kind: str | None, origin: str) -> str:
    """Such as `rating: 3 Alt (Ash, Birch, Cedar) x 2 Crit (quality, service), triangular, from ratings.csv`."""
    shape = " x ".join(f"{labels.size:,} {over} ({_members(labels)})" for over, labels in sets)
    return f"{name}: " + ", ".join(filter(None, [shape or "one value", _narrowest(value, kind), f"from {origin}"]))


def _members(labels: LabelSet) -> str:
    shown = range(labels.size) if labels.size <= _SHOWN else (0, 1, 2, None, labels.size - 1)
    texts = ("..." if code is None else labels.everyone.text(code) for code in shown)
    return ("; " if labels.parts else ", ").join(texts)


def _narrowest(value: Value, kind: str | None) -> str | None:
    if not isinstance(value, Fuzzy):
        return kind
    for narrower in _NARROWER:
        with suppress(FuzzyError):
            as_kind(value, narrower)
            return narrower
    return value.kind
