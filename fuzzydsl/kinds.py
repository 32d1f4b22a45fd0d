"""The kinds of value: the built-in ones, and the form in which a model declares its own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

POINT_NAMES = {
    1: ("value",),
    2: ("low", "high"),
    3: ("low", "center", "high"),
    4: ("low", "core_low", "core_high", "high"),
}


@dataclass(frozen=True)
class ValueKind:
    """A built-in number has `points` in each of its `layers`. A declared kind has `fields` instead.

    Two declared kinds are the same if their names and fields are, so that values pass between models and processes.
    """

    name: str
    points: int = 0
    layers: int = 1
    fields: tuple[tuple[str, ValueKind], ...] = ()
    for_variables: bool = True
    is_numeric: bool = True  # its data are numbers, not words
    widens_to: tuple[str, ...] = ()  # the nearest first
    is_restriction: bool = False  # its values look like those of a wider kind
    is_curved: bool = False  # it takes any type-1 number
    yields_to_a_set: bool = False  # older models may have a set of this name

    @property
    def is_fuzzy(self) -> bool:
        return self.points > 1 or self.is_curved

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """A name for each real that makes up one value, such as `mu` or `trust_low`. The upper layer comes first."""
        if self.fields:
            return tuple(joined_name(name, column) for name, kind in self.fields for column in kind.columns)
        names = POINT_NAMES[self.points] if self.points > 1 else ("",)
        return names if self.layers == 1 else tuple(f"{side}_{name}" for side in ("upper", "lower") for name in names)

    @property
    def heading(self) -> str:
        """A declared kind as it is called: `pythagorean(mu, nu)`."""
        return f"{self.name}({', '.join(name for name, _ in self.fields)})"


def joined_name(field: str, part: str) -> str:
    return f"{field}_{part}" if part else field


_IT2 = ("it2 triangular", "it2 trapezoidal")
KINDS = {
    kind.name: kind
    for kind in (
        ValueKind("real", 1, widens_to=("interval", "triangular", "trapezoidal", "fuzzy", *_IT2)),
        ValueKind("integer", 1, is_restriction=True),
        ValueKind("binary", 1, is_restriction=True),
        ValueKind("interval", 2, widens_to=("trapezoidal", "fuzzy", "it2 trapezoidal")),
        ValueKind("triangular", 3, widens_to=("trapezoidal", "fuzzy", *_IT2)),
        ValueKind("symmetric triangular", 3, is_restriction=True),
        ValueKind("trapezoidal", 4, widens_to=("fuzzy", "it2 trapezoidal")),
        ValueKind("fuzzy", for_variables=False, is_curved=True, yields_to_a_set=True),
        ValueKind("it2 triangular", 3, 2, widens_to=("it2 trapezoidal",)),
        ValueKind("it2 trapezoidal", 4, 2),
        ValueKind("bool", for_variables=False, widens_to=("real",)),
        ValueKind("text", for_variables=False, is_numeric=False),
        ValueKind("hesitant", for_variables=False),
    )
}
