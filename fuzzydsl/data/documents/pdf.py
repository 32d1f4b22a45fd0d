"""The text of a PDF. A page that is a picture of text, or that cannot be decoded in full, is an error."""

from __future__ import annotations

import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzydsl import limits
from fuzzydsl.errors import DataError, listing

if TYPE_CHECKING:
    from pypdf import PageObject

WORD = re.compile(r"[^\W_]+")
_STAMP_WORDS = 15  # a scanner's stamp or a page number is shorter than this
_OUTLINE_CURVES = 1000  # lettering drawn as outlines takes more curves than a border does


def pdf_text(path: Path) -> str:
    from pypdf import PdfReader, apply_configuration
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    most = limits.current()["unzipped"]
    with _pypdf_complaints() as complaints, apply_configuration(zlib_maximum_output_length=most):
        try:
            texts = list(map(_page_text, PdfReader(path).pages))
        except FileNotDecryptedError:
            raise DataError("is encrypted", help="save it without a password to open it") from None
        except LimitReachedError:
            message = f"is too large or too deeply nested to unpack: the limit is {most:,} bytes"
            raise DataError(message, help="export it again") from None
        # pypdf reads on past a stream or a form that it cannot decode, and the text in it is lost.
        if any(complaint.name == "pypdf.filters" or "XFormObject" in complaint.msg for complaint in complaints):
            raise ValueError("a stream cannot be decoded")
    if scanned := [number for number, text in enumerate(texts, 1) if text is None]:
        where = f"page{'s' if len(scanned) > 1 else ''} {listing(scanned)}"
        raise DataError(f"has a scan or a picture in place of text on {where}", help="run text recognition (OCR) on it")
    return "\n".join(filter(None, texts))


def _page_text(page: PageObject) -> str | None:
    """The text of a page, or None if the page is a picture of text."""
    operators: Counter[bytes] = Counter()
    picture_areas = []

    def watch(operator: bytes, _operands: object, placement: Sequence[float], _text_matrix: object) -> None:
        operators[operator] += 1
        if operator in (b"Do", b"INLINE IMAGE"):
            picture_areas.append(abs(placement[0] * placement[3] - placement[1] * placement[2]))

    text = "\n".join([page.extract_text(visitor_operand_before=watch), *_typed_in(page)])
    _check_sums(page)
    words = len(WORD.findall(text))
    if not words:
        has_picture = operators[b"INLINE IMAGE"] or (operators[b"Do"] and len(page.images))
        return None if has_picture or operators[b"c"] > _OUTLINE_CURVES else text
    mostly_picture = sum(picture_areas) > abs(page.mediabox.width * page.mediabox.height) / 2
    return None if mostly_picture and words < _STAMP_WORDS else text


def _typed_in(page: PageObject) -> Iterator[str]:
    """What was typed into the fields of a form, or onto the page."""
    for note in (each.get_object() for each in page.annotations or ()):
        if isinstance(note, dict) and note.get("/Subtype") in ("/Widget", "/FreeText"):
            holder: Any = note["/Parent"] if "/V" not in note and "/Parent" in note else note
            key = "/V" if note["/Subtype"] == "/Widget" else "/Contents"
            if key in holder and isinstance(typed := holder[key], str) and not typed.startswith("/"):  # as `/Yes`
                yield typed


def _check_sums(page: PageObject) -> None:
    """pypdf reads on past a wrong checksum without a word, and the text may then be garbled."""
    from pypdf.generic import ArrayObject, StreamObject

    contents = page.get("/Contents", ArrayObject()).get_object()
    for stream in (part.get_object() for part in (contents if isinstance(contents, list) else [contents])):
        if isinstance(stream, StreamObject) and stream.get("/Filter") in ("/FlateDecode", ["/FlateDecode"]):
            zlib.decompressobj().decompress(StreamObject.get_data(stream), len(stream.get_data()) + 1)


@contextmanager
def _pypdf_complaints() -> Iterator[list[logging.LogRecord]]:
    """Collect what pypdf logs, which would otherwise reach the terminal."""
    logger, collector = logging.getLogger("pypdf"), BufferingHandler(capacity=100_000)
    level, propagate = logger.level, logger.propagate
    logger.addHandler(collector)
    logger.setLevel(logging.WARNING)
    logger.propagate = False
    try:
        yield collector.buffer
    finally:
        logger.removeHandler(collector)
        logger.setLevel(level)
        logger.propagate = propagate
