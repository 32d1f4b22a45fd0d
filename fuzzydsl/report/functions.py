"""The reference of the built-in functions, from their signatures and docstrings."""

from __future__ import annotations

import inspect
from dataclasses import dataclass

from fuzzydsl.builtins import BUILTINS
from fuzzydsl.builtins.registry import Parameter


@dataclass(frozen=True)
class FunctionEntry:
    name: str
    family: str
    usage: str
    help: str


def function_entries() -> list[FunctionEntry]:
    """The built-in functions by family, and within one as they were written."""
    entries = [
        FunctionEntry(each.name, each.family, f"{each.name}({', '.join(map(_usage, each.parameters))})", each.help)
        for each in BUILTINS.values()
    ]
    return sorted(entries, key=lambda entry: entry.family)


def _usage(parameter: Parameter) -> str:
    if parameter.default is inspect.Parameter.empty:
        return parameter.name + "..." * parameter.repeats
    if parameter.default is None:
        return f"[{parameter.name}]"
    return f"{parameter.name} = " + repr(parameter.default).lower().replace("'", '"')
