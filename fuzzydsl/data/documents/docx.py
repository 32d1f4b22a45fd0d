"""The text of a Word document."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

from fuzzydsl.errors import DataError
from fuzzydsl.limits import enforce

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # Word wraps an encrypted document in its old file format
_PART = re.compile(r"word/(document|header|footer|diagrams/data)\d*\.xml")
_SEPARATORS = {"p": "\n", "tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_DUPLICATES = {"Fallback", "moveFrom"}


def docx_text(path: Path) -> str:
    with path.open("rb") as file:
        if file.read(len(_OLE_SIGNATURE)) == _OLE_SIGNATURE:
            raise DataError("is encrypted, or is an old .doc file", help="save it as .docx without a password")
    with zipfile.ZipFile(path) as archive:
        enforce("unzipped", sum(part.file_size for part in archive.infolist()), "unpacks to {} bytes")
        parts = sorted(filter(_PART.fullmatch, archive.namelist()))
        if not any(part.startswith("word/document") for part in parts):
            raise ValueError("the archive has no document")
        return "\n".join("".join(_fragments(archive.read(part))) for part in parts)


def _fragments(part: bytes) -> Iterator[str]:
    """The text of a body, header or footer in reading order, with that of its tables and text boxes."""
    skipping = 0
    for event, element in ElementTree.iterparse(BytesIO(part), events=("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if tag in _DUPLICATES:
            skipping += 1 if event == "start" else -1
        elif skipping:
            continue
        elif tag == "altChunk":
            raise DataError("has text embedded in another format", help="open it in Word and save it again")
        elif event == "end":
            yield (element.text or "") if tag == "t" else _SEPARATORS.get(tag, "")
            element.clear()
        elif tag == "txbxContent":  # a text box sits in the middle of another paragraph
            yield "\n"
