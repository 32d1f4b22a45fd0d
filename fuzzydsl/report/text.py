"""Paragraphs and tables as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from fuzzydsl.report.tables import Block, ReportTable

# Control codes, marks that reorder or break a line, and halves of a character.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_GAP = "   "
_WIDEST_COLUMN = 60  # a longer cell pushes only its own row out of line


def visible(text: str) -> str:
    """What a terminal would obey is spelt out, as in `\\x1b`."""
    return text if text.isprintable() else _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def text_of(blocks: Iterable[Block], most_rows: int | None = None) -> str:
    parts = (
        _lines(block.shortened(most_rows)) if isinstance(block, ReportTable) else _paragraph(block) for block in blocks
    )
    return "\n\n".join(filter(None, map("\n".join, parts)))


def _paragraph(lines: Iterable[str]) -> Iterable[str]:
    return map(visible, [lines] if isinstance(lines, str) else lines)


def _lines(table: ReportTable) -> Iterator[str]:
    if table.title:
        yield visible(table.title)
    columns = [_padded([header, *texts]) for header, texts in zip(table.headers, table.texts(), strict=True)]
    yield from map(str.rstrip, map(_GAP.join, zip(*columns, strict=True)))


def _padded(texts: list[str]) -> list[str]:
    texts = list(map(visible, texts))
    if all(map(str.isascii, texts)):
        widths = list(map(len, texts))
    else:
        from rich.cells import cell_len

        widths = list(map(cell_len, texts))
    widest = min(max(widths), _WIDEST_COLUMN)
    return [text + " " * (widest - width) for text, width in zip(texts, widths, strict=True)]
