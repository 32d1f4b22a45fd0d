"""A call of `read`: where a table is, and all that is said about how to read it."""

from __future__ import annotations

import json
import os
import shlex
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from fuzzydsl.errors import DataError, UsageError

_LISTS = ("sheet", "key", "columns", "value", "across", "header", "skip_rows", "skip_columns", "keep")
_NUMBERED = ("sheet", "header", "skip_rows")


@dataclass(frozen=True, eq=False)
class TableSource:
    """`origin` is a `Path` or a data frame. The public fields after it are the arguments of `read`."""

    origin: Any = None
    sheet: tuple[str | int, ...] = ()
    key: tuple[str, ...] | None = None  # an empty one says that rows are known by their position
    columns: tuple[str, ...] | None = None
    value: tuple[str, ...] = ()
    across: tuple[str, ...] = ()
    header: tuple[int, ...] = ()
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: tuple[str | int, ...] = ()
    skip_columns: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    empty: bool = False
    scale: Any = None
    # For advice: the path and the scale as they were typed, and what precedes the call on a command line.
    _path: str | None = None
    _scale: str = "scale"
    _option: str | None = None

    @staticmethod
    def of(origin: object, **arguments: Any) -> TableSource:
        """An argument that takes a list also takes one item."""
        if isinstance(origin, TableSource):
            return origin
        given = {name: value for name, value in arguments.items() if value is not None}
        for name in given.keys() & _LISTS:
            items = [given[name]] if isinstance(given[name], str | int) else given[name]
            given[name] = tuple(item if name in _NUMBERED else str(item) for item in items)
        source = TableSource(Path(origin) if isinstance(origin, str | os.PathLike) else origin, **given)
        if source.decimal not in (None, ".", ","):
            raise UsageError(f'the decimal mark is "." or ",", not "{source.decimal}"')
        if source.separator is not None and not (
            len(source.separator.encode()) == 1 and source.separator not in '"\n\r'
        ):
            raise UsageError('a separator is one character, such as ";" or "\\t"')
        if not all(isinstance(line, int) and line > 0 for line in source.header):
            raise UsageError("`header` takes the numbers of lines, counted from 1")
        return source

    @property
    def is_file(self) -> bool:
        return isinstance(self.origin, Path)

    @property
    def parsing(self) -> tuple[object, ...]:
        """The arguments that decide how the file becomes sheets."""
        return self.sheet, self.header, self.separator, self.decimal, self.encoding

    def overlaps(self, other: TableSource) -> bool:
        """Whether both read the same table."""
        if not (self.is_file and other.is_file):
            return self.origin is other.origin
        sheets_meet = not (self.sheet and other.sheet) or bool({*self.sheet} & {*other.sheet})
        return sheets_meet and self.origin.resolve() == other.origin.resolve()

    def typed_after(self, option: str) -> TableSource:
        """The same, where advice is to be typed in a shell after such as `--data rating=`."""
        return replace(self, _option=option)

    def giving(self, name: str) -> str:
        """How to give another parameter this table."""
        file = replace(self, value=())
        if self._option is None:
            return f"give `{name} = {file.call()[1:]}"
        if file.call() != TableSource(self.origin, _path=self._path, _option=self._option).call():
            return f"add {file.typed_after(f'--data {name}=').call()}"
        return f"add `--data {shlex.quote(f'{name}={self._path or self.origin}')}`"

    def refuse_scale(self) -> TableSource:
        """For a reader of whole tables, which would pass over it."""
        if self.scale is not None:
            advice = "give this call to a parameter directly, or declare the parameter `with scale = ...`"
            raise DataError("a scale is for the words of one parameter, and not for a table", help=advice)
        return self

    def call(self, **added: Any) -> str:
        """What to type to read the table with these arguments too. Rows and columns are added to those listed."""
        parts = [_literal(self._path or str(self.origin)) if self.is_file else "frame"]
        for field in fields(self)[1:]:
            value = getattr(self, field.name)
            if field.name in added:
                grows = field.name in ("skip_rows", "skip_columns", "keep")
                value = tuple(dict.fromkeys([*value, *added[field.name]])) if grows else added[field.name]
            if field.name == "scale" and value is not None:
                parts.append(f"scale = {added.get('scale', self._scale)}")
            elif not field.name.startswith("_") and value is not None and value != field.default:
                parts.append(f"{field.name} = {_literal(value)}")
        call = f"{'' if self.is_file else 'fuzzydsl.'}read({', '.join(parts)})"
        if self._option is None:
            return f"`{call}`"
        flag, _, name = self._option.partition(" ")
        return f"`{flag} {shlex.quote(name + call)}`".replace("` ", "`", not flag)


def _literal(value: object) -> str:
    return json.dumps(value[0] if isinstance(value, list | tuple) and len(value) == 1 else value, ensure_ascii=False)
