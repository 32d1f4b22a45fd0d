"""The text of every document in a folder. A file that cannot be read in full is an error, never an empty text."""

from __future__ import annotations

import logging
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from fuzzydsl.errors import DataError, FuzzyError, Note, counted, listing
from fuzzydsl.limits import enforce

if TYPE_CHECKING:
    from pypdf import PageObject

_HIDDEN_PREFIXES = (".", "~$")
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_WORD = re.compile(r"[^\W_]+")

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # Word wraps an encrypted document in its old file format
_DOCX_PART = re.compile(r"word/(document|header|footer)\d*\.xml")
_DOCX_SEPARATORS = {"p": "\n", "tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_DOCX_DUPLICATES = {"Fallback", "moveFrom"}

_STAMP_WORDS = 15  # a scanner's stamp or a page number is shorter than this
_OUTLINE_CURVES = 1000  # lettering drawn as outlines takes more curves than a border does


def read_documents(folder: Path, shown_as: str) -> tuple[dict[str, str], list[Note]]:
    """The texts by their paths inside the folder, in alphabetical order, and a note for each set of identical ones."""
    texts, faults = {}, {}
    for name, path in _files(folder, shown_as).items():
        try:
            texts[name] = _text_of(path)
        except FuzzyError as fault:
            faults[name] = f"{fault.message}; {fault.help}"
    if faults:
        lines = "".join(f"\n  {name}: {fault}" for name, fault in faults.items())
        raise DataError(
            f'{counted(len(faults), "file")} in the folder "{shown_as}" cannot be read:{lines}',
            help="replace each of these files, or move it out of the folder",
        )
    return texts, _duplicates(texts)


def _files(folder: Path, shown_as: str) -> dict[str, Path]:
    advice = f"give a folder of {listing(_READERS)} files"
    try:
        files = {path.relative_to(folder).as_posix(): path for path in _visible(folder)}
    except FileNotFoundError:
        raise DataError(f'there is no folder "{shown_as}"', help=advice) from None
    except NotADirectoryError:
        raise DataError(f'"{shown_as}" is a file, not a folder', help=advice) from None
    except OSError as error:
        name = (shown_as / Path(error.filename).relative_to(folder)).as_posix()
        raise DataError(f'cannot open the folder "{name}": {error.strerror}', help="check its permissions") from None
    if not files:
        raise DataError(f'the folder "{shown_as}" has no documents', help=advice)
    return {name: files[name] for name in sorted(files, key=lambda name: (name.casefold(), name))}


def _visible(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(_HIDDEN_PREFIXES) or path.name.casefold() in _SYSTEM_FILES:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _visible(path)
        else:
            yield path


def _text_of(path: Path) -> str:
    if not path.is_file():
        raise DataError("is not an ordinary file", help="put the documents themselves in the folder")
    if not (reader := _READERS.get(path.suffix.lower())):
        raise DataError("is not a supported kind of file", help=f"save it as one of {listing(_READERS)}")
    if not (size := path.stat().st_size):
        raise DataError("is empty", help="get a new copy")
    enforce("unzipped", size, "has {} bytes")
    try:
        text = reader(path)
    except FuzzyError:
        raise
    except PermissionError:
        raise DataError("cannot be opened", help="check its permissions, and close it in other programs") from None
    except Exception as error:  # on a damaged file, the PDF, ZIP and XML parsers raise errors of almost every type
        raise _damaged(path) from error
    if not _WORD.search(text):
        raise DataError("has no text", help="if it is a picture of a document, run text recognition (OCR) on it")
    return text


def _damaged(path: Path) -> DataError:
    return DataError(f"is damaged, or is not really a {path.suffix.lower()} file", help="get a new copy")


def _duplicates(texts: Mapping[str, str]) -> list[Note]:
    by_text: dict[str, list[str]] = {}
    for name, text in texts.items():
        by_text.setdefault(" ".join(text.split()), []).append(name)
    copies = (names for names in by_text.values() if len(names) > 1)
    return [Note("identical_documents", f"these documents have the same text: {listing(names)}") for names in copies]


def _plain_text(path: Path) -> str:
    not_utf8 = DataError("is not plain UTF-8 text", help="save it with the encoding UTF-8")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise not_utf8 from None
    if "\0" in text:  # UTF-16 can pass for UTF-8, with a zero between the letters
        raise not_utf8
    return text


def _docx_text(path: Path) -> str:
    with path.open("rb") as file:
        if file.read(len(_OLE_SIGNATURE)) == _OLE_SIGNATURE:
            raise DataError("is encrypted, or is an old .doc file", help="save it as .docx without a password")
    with zipfile.ZipFile(path) as archive:
        enforce("unzipped", sum(part.file_size for part in archive.infolist()), "unpacks to {} bytes")
        parts = sorted(filter(_DOCX_PART.fullmatch, archive.namelist()))
        if not any(part.startswith("word/document") for part in parts):
            raise _damaged(path)
        return "\n".join("".join(_docx_fragments(archive.read(part))) for part in parts)


def _docx_fragments(part: bytes) -> Iterator[str]:
    """The text of a body, header or footer in reading order, with that of its tables and text boxes."""
    skipping = 0
    for event, element in ElementTree.iterparse(BytesIO(part), events=("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if tag in _DOCX_DUPLICATES:
            skipping += 1 if event == "start" else -1
        elif skipping:
            continue
        elif tag == "altChunk":
            raise DataError("has text embedded in another format", help="open it in Word and save it again")
        elif event == "end":
            yield (element.text or "") if tag == "t" else _DOCX_SEPARATORS.get(tag, "")
            element.clear()
        elif tag == "txbxContent":  # a text box sits in the middle of another paragraph
            yield "\n"


def _pdf_text(path: Path) -> str:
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
            raise _damaged(path)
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
    words = len(_WORD.findall(text))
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


_READERS: Mapping[str, Callable[[Path], str]] = {
    ".pdf": _pdf_text,
    ".docx": _docx_text,
    ".txt": _plain_text,
    ".md": _plain_text,
}
