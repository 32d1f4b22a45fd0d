"""What every form of output is made from: paragraphs and tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.values.compound import CompoundNumber


@dataclass(frozen=True)
class ReportTable:
    """One column for each header. The first `keys` columns label the rows. A cell that is None is blank."""

    headers: Sequence[str]
    columns: Sequence[Sequence[Any]]
    keys: int = 1
    title: str = ""
    # In a table of a model's values, the value that each column after the keys shows, and any label of its last set.
    owners: Sequence[tuple[str, str]] = ()

    @staticmethod
    def of_rows(headers: Sequence[str], rows: Iterable[Sequence[Any]], keys: int = 1, title: str = "") -> ReportTable:
        return ReportTable(headers, list(zip(*rows, strict=True)) or [()] * len(headers), keys, title)

    def __len__(self) -> int:
        return len(self.columns[0])

    def texts(self) -> list[list[str]]:
        """Each column as it is read. Labels are never rounded."""
        return [list(map(str if number < self.keys else cell_text, each)) for number, each in enumerate(self.columns)]

    def shortened(self, most: int | None) -> ReportTable:
        """The table, or of too many rows the first and the last of them around a row of dots."""
        if most is None or len(self) <= most:
            return self
        first, last = most // 5, most // 20
        columns = [[*column[:first], "...", *column[len(self) - last :]] for column in self.columns]
        title = f"{self.title} ({first + last} of {len(self):,} rows)".lstrip()
        return ReportTable(self.headers, columns, self.keys, title)


# A paragraph is its lines, so that a line break inside a label is never taken for one of its own.
Block: TypeAlias = Sequence[str] | ReportTable


def number_text(number: float) -> str:
    """Six decimals, or six digits if that is more."""
    return f"{number + 0.0:.6g}" if abs(number) < 0.1 else f"{round(number, 6):.12g}"


def cell_text(cell: object) -> str:
    match cell:
        case float():
            return number_text(cell)
        case None:
            return ""
        case bool():
            return "true" if cell else "false"
        case FuzzyNumber():
            return cell.text(number_text)
        case CompoundNumber():
            return f"{cell.kind}{cell_text(tuple(cell))}"
        case tuple():
            return f"({', '.join(map(cell_text, cell))})"
        case list():
            return f"{{{', '.join(map(cell_text, cell))}}}"
        case dict():
            return ", ".join(f"{name} = {cell_text(item)}" for name, item in cell.items())
    return str(cell)
