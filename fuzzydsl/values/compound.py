"""Numbers of a kind that a model declares: a vector of them, and one of them as Python sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import ModelError, listing, suggestion
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.fuzzy.scalar import columns_of
from fuzzydsl.kinds import ValueKind, joined_name
from fuzzydsl.values.value import Value, expand


@dataclass(frozen=True, eq=False)
class Compound:
    """One value for each field: crisp, fuzzy or itself compound, and known or in variables.

    What the kind's own operators give `is_derived`, and is never held to the kind's `where`.
    """

    kind: ValueKind
    parts: tuple[Value, ...]
    is_derived: bool = False

    def __len__(self) -> int:
        return max(map(len, self.parts)) if all(map(len, self.parts)) else 0

    @property
    def fields(self) -> dict[str, Value]:
        return {name: part for (name, _), part in zip(self.kind.fields, self.parts, strict=True)}

    def field(self, name: str) -> Value:
        if name not in (fields := self.fields):
            advice = suggestion(name, fields) or f"its fields are {listing(fields)}"
            raise ModelError(f"the kind `{self.kind.name}` has no field `{name}`", help=advice)
        return fields[name]

    def map(self, function: Callable[[Any], Value]) -> Compound:
        return Compound(self.kind, tuple(map(function, self.parts)), self.is_derived)

    def take(self, rows: Ints) -> Compound:
        count = len(self)
        return self.map(lambda part: expand(part, count).take(rows))

    def leaves(self) -> dict[str, Any]:
        """The crisp and fuzzy numbers inside, at any depth, each with an entry for every row."""
        found: dict[str, Value] = {}
        for name, part in self.fields.items():
            inner = part.leaves() if isinstance(part, Compound) else {"": part}
            found |= {joined_name(name, key): expand(leaf, len(self)) for key, leaf in inner.items()}
        return found

    def columns(self) -> dict[str, Any]:
        """Known numbers as the columns of a table, with names such as `mu` and `trust_low`."""
        return {
            joined_name(name, part): column
            for name, leaf in self.leaves().items()
            for part, column in (columns_of(leaf) if isinstance(leaf, Fuzzy) else {"": leaf}).items()
        }


def leaves_of(value: Value) -> list[Value]:
    """The numbers inside a compound one; any other value by itself."""
    return list(value.leaves().values()) if isinstance(value, Compound) else [value]


@dataclass(frozen=True, repr=False)
class CompoundNumber:
    """A number of a declared kind. Read a field as `a.mu` or `a["mu"]`, or unpack them in order."""

    kind: str
    fields: Mapping[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("fields", ()):
            raise AttributeError(name)
        return self.fields[name]

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.fields.values())

    def __hash__(self) -> int:
        return hash((self.kind, *self))

    def __repr__(self) -> str:
        return f"{self.kind}({', '.join(f'{part:.10g}' if isinstance(part, float) else repr(part) for part in self)})"

    def __str__(self) -> str:
        """The number as a data cell holds it, so that a frame of results can be saved and read again."""
        return f"({', '.join(f'{part:.12g}' if isinstance(part, float) else str(part) for part in self)})"
