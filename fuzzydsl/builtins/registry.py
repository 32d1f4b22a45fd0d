"""The table of built-in functions.

A function's annotations say how its arguments are read, and its docstring is its entry in the manual.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import ModelError, Span
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.resolve.model import Signature
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.payoff import Objectives, Payoff
from fuzzydsl.values.value import Value, take

Known: TypeAlias = Quantity  # does not depend on variables
Items: TypeAlias = Group  # a generator, a labelled value or several arguments
Matrix: TypeAlias = Group  # the terms of its generator may be labelled rows; those of any other are single values
Texts: TypeAlias = NDArray[Any]
ObjectiveName: TypeAlias = Ints  # an objective is written, and its place among the objectives is passed
ConstraintName: TypeAlias = NDArray[Any]  # a constraint is written, and its shadow prices are passed
Implementation = TypeVar("Implementation", bound=Callable[..., Value])


class Caller(Protocol):
    """All that a built-in may ask of the model that calls it."""

    @property
    def slack(self) -> float:
        """How far the points of a fuzzy number may be out of order."""

    def sheets(self, file: TableSource) -> list[Grid]: ...

    def documents(self, folder: Path) -> Array: ...

    def objectives(self) -> Objectives: ...

    def payoff_table(self) -> Payoff: ...


@dataclass(frozen=True)
class Site:
    """Where a built-in is called. A function that needs it has a first parameter named `site`."""

    caller: Caller
    span: Span


@dataclass(frozen=True)
class Comparison:
    """The argument of `possibility` and its kin."""

    left: Quantity
    symbol: str
    right: Quantity

    def __len__(self) -> int:
        return max(len(self.left), len(self.right))

    def take(self, rows: Ints) -> Comparison:
        return Comparison(take(self.left, rows), self.symbol, take(self.right, rows))


def _group(value: Value) -> Group:
    return value if isinstance(value, Group) else coercion.group(value)


def _single(reader: Callable[[Value], NDArray[Any]]) -> Callable[[Value], object]:
    def read(value: Value) -> object:
        found = reader(value)
        if (found != found[0]).any():
            raise ModelError("this must be the same for every index", help="move the call to a `let` of its own")
        return found.item(0)

    return read


_CELLWISE_READERS: dict[str, Callable[[Value], object]] = {
    "Crisp": coercion.crisp,
    "Quantity": coercion.quantity,
    "Known": coercion.known,
    "Floats": coercion.numbers,
    "Ints": coercion.whole_numbers,
    "ObjectiveName": coercion.whole_numbers,
    "ConstraintName": coercion.numbers,
    "Texts": coercion.texts,
    "Labels": coercion.labels,
    "Comparison": lambda value: value,
}
_READERS = _CELLWISE_READERS | {
    "Group": _group,
    "Items": _group,
    "Matrix": _group,
    "Sets": coercion.sets,
    "LabelSet": coercion.label_set,
    "Value": lambda value: value,
    "str": _single(coercion.texts),
    "bool": _single(coercion.truths),
    "int": _single(coercion.whole_numbers),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    default: object = inspect.Parameter.empty
    repeats: bool = False

    def read(self, value: Value) -> object:
        return _READERS[self.kind](value)


@dataclass(frozen=True)
class Builtin:
    name: str
    family: str
    help: str
    parameters: tuple[Parameter, ...]
    implementation: Callable[..., Value] = field(repr=False)
    takes_site: bool = False

    @cached_property
    def is_cellwise(self) -> bool:
        return all(parameter.kind in _CELLWISE_READERS for parameter in self.parameters)

    @cached_property
    def signature(self) -> Signature:
        required = sum(parameter.default is inspect.Parameter.empty for parameter in self.parameters)
        variadic = any(parameter.repeats or parameter.kind == "Items" for parameter in self.parameters)
        return Signature(tuple(parameter.name for parameter in self.parameters), required, variadic)

    def __call__(self, site: Site, arguments: Sequence[tuple[Parameter, object]]) -> Value:
        repeated = [value for parameter, value in arguments if parameter.repeats]
        named = {parameter.name: value for parameter, value in arguments if not parameter.repeats}
        return self.implementation(*([site] if self.takes_site else []), *repeated, **named)


BUILTINS: dict[str, Builtin] = {}


def builtin(family: str, name: str | None = None) -> Callable[[Implementation], Implementation]:
    """Register a function under its own name, or under `name` where Python has taken that."""

    def register(function: Implementation) -> Implementation:
        declared = inspect.signature(function).parameters
        parameters = tuple(
            Parameter(p.name, p.annotation.removesuffix(" | None"), p.default, p.kind is p.VAR_POSITIONAL)
            for p in declared.values()
            if p.name != "site"
        )
        help = " ".join((function.__doc__ or "").split())
        entry = Builtin(name or function.__name__, family, help, parameters, function, "site" in declared)
        BUILTINS[entry.name] = entry
        return function

    return register


def signatures() -> dict[str, Signature]:
    return {name: entry.signature for name, entry in BUILTINS.items()}
