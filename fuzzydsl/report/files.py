"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzzydsl.errors import UsageError


def write_file(path: str | PathLike[str], content: str | bytes) -> None:
    """Text is written as UTF-8. A file that is there keeps its permissions, and a link stays a link."""
    target = Path(os.path.realpath(path))
    check_writable(path)
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".fuzzydsl-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as failure:
        raise UsageError(f"cannot write `{path}`: {failure.strerror}", help="choose another place") from None


def unused(path: Path) -> Path:
    """The path or, if that is taken, one such as `plan.partial.csv`."""
    while path.exists():
        path = path.with_suffix(f".partial{path.suffix}")
    return path


def check_writable(path: str | PathLike[str]) -> None:
    """Refuse a place that cannot take a file. A command does this first, so that no long run is wasted."""
    target = Path(path)
    if not target.parent.is_dir():
        raise UsageError(f"cannot write `{path}`: there is no folder `{target.parent}`", help="make the folder first")
    if target.exists() and not target.is_file():
        raise UsageError(f"cannot write `{path}`: it is not an ordinary file", help="give the name of a file")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise UsageError(f"cannot write `{path}`: it is read-only", help="choose another place")
