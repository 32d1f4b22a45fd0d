"""Names that start with `_` belong to their file, so two files of one model may each have their own `_name`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from fuzzydsl.errors import Source
from fuzzydsl.syntax import nodes

Statements = tuple[nodes.Statement, ...]


class PrivateNames:
    """The first file to declare a name keeps it. In any later one it becomes `_name@file`."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._files: dict[Source, Statements] = {}

    def kept_apart(self, source: Source, statements: Statements) -> Statements:
        if source not in self._files:
            inside = [node for statement in statements for node in statement.walk()] if "_" in source.text else []
            replacing = {node.statement for node in inside if isinstance(node, nodes.Replace)}
            declared = [node for node in inside if isinstance(node, nodes.Declaration) and node not in replacing]
            own = {node.name for node in declared if node.name.startswith("_")}
            renamed = {name: self._free(f"{name}@{Path(source.name).stem}") for name in own & self._taken}
            self._taken |= own | set(renamed.values())
            solves = frozenset(node.name for node in declared if isinstance(node, nodes.Solve))
            self._files[source] = _renamed(statements, renamed, solves) if renamed else statements
        return self._files[source]

    def _free(self, name: str) -> str:
        while name in self._taken:
            name += "'"
        return name


def _renamed(part: Any, names: Mapping[str, str], solves: frozenset[str]) -> Any:
    """A copy of a tree in which the names are changed wherever they stand, except as a column after a dot."""
    if isinstance(part, tuple):
        return tuple(_renamed(item, names, solves) for item in part)
    if not isinstance(part, nodes.Node):
        return part
    parts = {field.name: _renamed(getattr(part, field.name), names, solves) for field in fields(part)}
    if not isinstance(part, nodes.Field) or part.target.names & solves:
        parts |= {key: names[parts[key]] for key in ("name", "input") if parts.get(key) in names}
    return replace(part, **parts)
