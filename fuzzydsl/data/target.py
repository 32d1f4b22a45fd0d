"""What data are given for."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzydsl.fuzzy.construction import FUZZY_KINDS
from fuzzydsl.values.labels import LabelSet


@dataclass(frozen=True)
class Target:
    """A parameter: its sets' names, their members where known, and its kind as written.

    A set of tuples is given as one set for each part. `taken` names the other parameters
    that are filled from the same table, whose columns are therefore not its own.
    """

    name: str
    axes: tuple[str, ...]
    members: tuple[LabelSet | None, ...]
    kind: str | None
    taken: frozenset[str] = frozenset()

    @property
    def is_fuzzy(self) -> bool:
        return self.kind in FUZZY_KINDS

    @property
    def is_numeric(self) -> bool:
        return self.is_fuzzy or self.kind in ("real", "integer", "binary", "hesitant")

    @property
    def takes_lists(self) -> bool:
        """Whether a list of numbers can be one value."""
        return self.is_fuzzy or self.kind == "hesitant"

    def __str__(self) -> str:
        return f"`{self.name}[{', '.join(self.axes)}]`" if self.axes else f"`{self.name}`"
