"""The text of every document in a folder. A file that cannot be read in full is an error, never an empty text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from fuzzydsl.data.documents.docx import docx_text
from fuzzydsl.data.documents.pdf import WORD, pdf_text
from fuzzydsl.errors import DataError, FuzzyError, Note, counted, listing
from fuzzydsl.limits import enforce

_HIDDEN_PREFIXES = (".", "~$")
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}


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
        raise DataError(f"is damaged, or is not really a {path.suffix.lower()} file", help="get a new copy") from error
    if not WORD.search(text):
        raise DataError("has no text", help="if it is a picture of a document, run text recognition (OCR) on it")
    return text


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


_READERS: Mapping[str, Callable[[Path], str]] = {
    ".pdf": pdf_text,
    ".docx": docx_text,
    ".txt": _plain_text,
    ".md": _plain_text,
}
