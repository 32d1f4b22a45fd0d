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
from typing import TYPE_CHECKING

from fuzzydsl.errors import DataError, listing
from fuzzydsl.limits import enforce

if TYPE_CHECKING:
    from pypdf import PageObject

WORD = re.compile(r"[^\W_]+")
_STAMP_WORDS = 15  # a scanner's stamp or a page number is shorter than this
_OUTLINE_CURVES = 1000  # lettering drawn as outlines takes more curves than a border does


def pdf_text(path: Path) -> str:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

    with _pypdf_complaints() as complaints:
        try:
            pages = list(PdfReader(path).pages)
            _check_contents(pages)
            texts = [_page_text(page) for page in pages]
        except (FileNotDecryptedError, DependencyError):
            raise DataError("is encrypted", help="save it without a password or restrictions") from None
        except LimitReachedError:
            raise DataError("is too large or too deeply nested to unpack", help="export it again") from None
        # pypdf reads on past a stream or a form that it cannot decode, and the text in it is lost.
        if any(complaint.name == "pypdf.filters" or "XFormObject" in complaint.msg for complaint in complaints):
            raise ValueError("a stream cannot be decoded")
    if scanned := [number for number, text in enumerate(texts, 1) if text is None]:
        where = f"page{'s' if len(scanned) > 1 else ''} {listing(scanned)}"
        raise DataError(f"has a scan or a picture in place of text on {where}", help="run text recognition (OCR) on it")
    return "\n".join(filter(None, texts))


def _check_contents(pages: Sequence[PageObject]) -> None:
    """Bound the unpacked size of the pages, and test the checksums, which pypdf ignores."""
    from pypdf.generic import ArrayObject, StreamObject

    size = 0
    for page in pages:
        contents = page.get("/Contents", ArrayObject()).get_object()
        for part in contents if isinstance(contents, list) else [contents]:
            if isinstance(stream := part.get_object(), StreamObject):
                size += len(stream.get_data())
                enforce("unzipped", size, "unpacks to at least {} bytes")
                if stream.get("/Filter") in ("/FlateDecode", ["/FlateDecode"]):
                    packed = StreamObject.get_data(stream)  # the base class gives the bytes as they are stored
                    zlib.decompressobj().decompress(packed, len(stream.get_data()) + 1)


def _page_text(page: PageObject) -> str | None:
    """The text of a page, or None if the page is a picture of text."""
    operators: Counter[bytes] = Counter()
    picture_areas = []

    def watch(operator: bytes, _operands: object, placement: Sequence[float], _text_matrix: object) -> None:
        operators[operator] += 1
        if operator in (b"Do", b"INLINE IMAGE"):
            picture_areas.append(abs(placement[0] * placement[3] - placement[1] * placement[2]))

    text = page.extract_text(visitor_operand_before=watch)
    words = len(WORD.findall(text))
    if not words:
        has_picture = operators[b"INLINE IMAGE"] or (operators[b"Do"] and len(page.images))
        return None if has_picture or operators[b"c"] > _OUTLINE_CURVES else text
    mostly_picture = sum(picture_areas) > abs(page.mediabox.width * page.mediabox.height) / 2
    return None if mostly_picture and words < _STAMP_WORDS else text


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
