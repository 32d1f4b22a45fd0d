"""What data are given for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fuzzydsl.data.names import folded, is_among, matches, pattern_of
from fuzzydsl.kinds import KINDS, ValueKind
from fuzzydsl.values.labels import LabelSet


def _nowhere(name: str) -> None:
    return None


@dataclass(frozen=True)
class Target:
    """A parameter: its sets' names, their members where known, and its kind as written.

    A set of tuples is given as one set for each part. `others` are the model's other parameters. Of each,
    `shares(name)` says whether it is given the same table, or None if it is given nothing.
    """

    name: str
    axes: tuple[str, ...]
    members: tuple[LabelSet | None, ...]
    kind: str | None
    other_names: tuple[str, ...] = ()
    rivals: frozenset[str] = frozenset()  # the folded names of the other parameters over its sets
    optional: str | None = None  # the set of a panel: the first axis, which the data may leave out
    is_pairwise: bool = False  # one triangle may stand for the whole
    has_default: bool = False
    takes_default: bool = False  # it is given nothing; known only once a model's file is shared out
    may_be_empty: bool = False  # its data only override what is computed
    words: frozenset[str] = frozenset()  # of its scale, folded
    declared: ValueKind | None = None  # what its kind means, where the model says so
    others: tuple[Target, ...] = ()
    shares: Callable[[str], bool | None] = _nowhere

    @property
    def value_kind(self) -> ValueKind:
        return self.declared or KINDS.get(self.kind or "", KINDS["text"])

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of the columns that one number of a declared kind has."""
        return self.value_kind.columns if self.value_kind.fields else ()

    @property
    def is_fuzzy(self) -> bool:
        return self.value_kind.is_fuzzy or bool(self.fields)

    @property
    def is_numeric(self) -> bool:
        return self.value_kind.is_numeric and self.kind != "bool"

    @property
    def takes_lists(self) -> bool:
        """Whether a list of numbers can be one value."""
        return self.is_fuzzy or self.kind == "hesitant"

    @property
    def required(self) -> list[str]:
        return [name for name in self.axes if name != self.optional]

    @cached_property
    def pattern(self) -> str:
        return pattern_of([self.name, *self.other_names], self.required)

    def is_called(self, name: str) -> bool:
        """A name that another parameter has exactly is that one's, unless this one lists it."""
        return matches(self.pattern, name) and (folded(name) not in self.rivals or is_among(name, self.other_names))

    def claims(self, name: str) -> bool:
        """Whether a name in another parameter's table is this one's. One letter is, only as it is written."""
        return name == self.name if len(name) == 1 else self.is_called(name)

    def fits_beside(self, keyed: Sequence[str]) -> bool:
        """Whether a column beside the keys of these sets has a value for each entry."""
        return bool(self.required) and all(self.required.count(name) <= keyed.count(name) for name in self.required)

    def without(self, set_name: str) -> Target:
        """The part of the parameter, and of the others, that belongs to one member of a set."""
        kept = [axis for axis, name in enumerate(self.axes) if name != set_name or name in self.axes[:axis]]
        return replace(
            self,
            axes=tuple(self.axes[axis] for axis in kept),
            members=tuple(self.members[axis] for axis in kept),
            others=tuple(other.without(set_name) for other in self.others),
        )

    def __str__(self) -> str:
        return f"`{self.name}[{', '.join(self.axes)}]`" if self.axes else f"`{self.name}`"
