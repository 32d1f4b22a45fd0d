"""Where something is written, and what to tell the user about it."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

_SHOWN_WIDTH = 160


@dataclass(frozen=True, eq=False)
class Source:
    """The text of a model, a formula or a `--set` value. Paths inside it are relative to `folder`."""

    name: str
    text: str = field(repr=False)
    folder: Path = Path()


@dataclass(frozen=True)
class Span:
    """The characters `start:end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> list[str]:
        """The first line of the span with carets under it; a very long line is cut around the span."""
        line = self.source.text.split("\n")[self.line - 1].replace("\t", " ")
        before = self.column - 1
        skipped = max(0, before - _SHOWN_WIDTH // 2) if len(line) > _SHOWN_WIDTH else 0
        line, before = line[skipped : skipped + _SHOWN_WIDTH], before - skipped
        carets = "^" * max(1, min(self.end - self.start, len(line) - before))
        return [f" {self.line} | {line}".rstrip(), f" {' ' * len(str(self.line))} | {' ' * before}{carets}"]


@dataclass(frozen=True)
class Note:
    """Something that the reader of a result should know. Programs match on `code`."""

    code: str
    text: str


class FuzzyError(Exception):
    """A fault in the model, the data or the call.

    Layers that know no syntax leave `span` out, and give the position of the offending entry as `row`.
    The evaluator then fills in the span and turns the row into the user's indices.
    `place` is for what has no span, such as `houses.csv:7, column "area"`.
    """

    def __init__(
        self,
        message: str,
        span: Span | None = None,
        *,
        help: str | None = None,
        place: str | None = None,
        row: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.help = help
        self.place = place
        self.row = row
        self.trail: list[str] = []  # how the run got here, innermost first

    def __str__(self) -> str:
        lines = [f"error: {self.message}"]
        if self.place:
            lines.append(f"  --> {self.place}")
        if self.span:
            lines += [f"  --> {self.span}", *self.span.excerpt()]
        lines += [f"note: {step}" for step in self.trail]
        if self.help:
            lines.append(f"help: {self.help}")
        return "\n".join(lines)


class ModelError(FuzzyError):
    """The model says something that has no meaning, or that no solver can take."""


class DataError(FuzzyError):
    """A file, a cell or a given value is wrong."""


class SolverError(FuzzyError):
    """The solver is missing, does not suit the model, or failed."""


class UsageError(FuzzyError):
    """The command or the Python call is wrong."""


def suggestion(name: str, known: Iterable[object]) -> str | None:
    """`did you mean ...?` for the known name nearest to a misspelt one."""
    by_folded = {str(candidate).casefold(): str(candidate) for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f"did you mean `{by_folded[nearest[0]]}`?" if nearest else None


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items joined by commas, cut short after `most`."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def missing_extra(purpose: str, package: str, extra: str) -> UsageError:
    return UsageError(f"{purpose} needs {package}: run `pip install '.[{extra}]'` in the fuzzydsl folder")
