"""Opening a data file by its extension."""

from __future__ import annotations

from pathlib import Path

from fuzzydsl import limits
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, suggestion

_WORKBOOKS = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".xml", ".pdf", ".docx", ".zip", ".gz", ".fuzzy")


def read_sheets(source: TableSource, shown_as: str) -> list[Grid]:
    """The table in a CSV, TSV or Parquet file, or those on the sheets of a workbook."""
    path = source.origin
    try:
        return _read(path, shown_as, source)
    except FileNotFoundError:
        nearby = [other.name for other in path.parent.glob("*")]
        advice = suggestion(path.name, nearby) or f"it was looked for at {path.absolute()}"
        raise DataError(f"there is no file {shown_as}", help=advice) from None
    except OSError as error:
        raise DataError(f"this file cannot be read: {error.strerror or error}", place=shown_as) from None


def _read(path: Path, shown_as: str, source: TableSource) -> list[Grid]:
    suffix = path.suffix.lower()
    if path.is_dir():
        advice = "name a file in it; `documents(...)` reads a folder of texts"
        raise DataError("this is a folder, not a data file", place=shown_as, help=advice)
    limits.enforce("unzipped", path.stat().st_size, "this file has {} bytes", place=shown_as)
    if suffix in _OTHER_FORMATS:
        raise DataError(f"{suffix} files are not read as data", place=shown_as, help="save it as .xlsx or .csv")
    if suffix in _WORKBOOKS:
        from fuzzydsl.data.files.workbooks import read_workbook

        return read_workbook(source, shown_as)
    if source.sheet:
        raise DataError("only a workbook has sheets", place=shown_as, help="leave out `sheet =`")
    if suffix in _PARQUET:
        from fuzzydsl.data.files.parquet import read_parquet

        return [read_parquet(path, shown_as)]
    from fuzzydsl.data.files.delimited import read_delimited

    return [read_delimited(_content(path, shown_as), shown_as, source)]


def _content(path: Path, shown_as: str) -> bytes:
    with path.open("rb") as file:  # a pipe has no size to check beforehand
        content = file.read() if path.is_file() else file.read(limits.current()["unzipped"] + 1)
    limits.enforce("unzipped", len(content), "this file has at least {} bytes", place=shown_as)
    return content
