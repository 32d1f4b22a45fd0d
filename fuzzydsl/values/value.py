"""What every value has in common.

A value has one entry for each row of its scope, or a single entry that stands for all rows. It is one of:
an array of numbers, truths or texts; `Affine`; `Fuzzy`; `Labels`; `Cells`; `Sets`; `Hesitant`; `Array`;
or one of the small types below.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.affine import Crisp, expanded
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.values.labels import Labels, LabelSet


class Value(Protocol):
    def __len__(self) -> int: ...

    def take(self, rows: Any, /) -> Any: ...


AnyValue = TypeVar("AnyValue", bound=Value)


def take(value: AnyValue, rows: Ints) -> AnyValue:
    """The entries of some rows. A single entry goes on standing for all."""
    return value if len(value) == 1 else value.take(rows)


def expand(value: AnyValue, count: int) -> AnyValue:
    """The value with exactly one entry for each of `count` rows."""
    return value if len(value) == count else value.take(np.zeros(count, dtype=np.intp))


@dataclass(frozen=True, eq=False)
class Keys:
    """What `lexicographic(...)` gives: the first key that differs decides."""

    keys: tuple[Crisp, ...]

    def __len__(self) -> int:
        return max(map(len, self.keys))

    def take(self, rows: Ints) -> Keys:
        return Keys(tuple(expanded(key, len(self)).take(rows) for key in self.keys))


@dataclass(frozen=True, eq=False)
class Record:
    """What `argmin` gives over several indices: a label for each index's name."""

    fields: dict[str, Labels]

    def __len__(self) -> int:
        return max(map(len, self.fields.values()))

    def take(self, rows: Ints) -> Record:
        return Record({name: labels.take(rows) for name, labels in self.fields.items()})


@dataclass(frozen=True, eq=False)
class Objects:
    items: NDArray[Any]

    def __len__(self) -> int:
        return len(self.items)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.items.take(rows))


class Runs(Objects):
    """The outcomes of a `solve` statement."""


class Vocabulary(LabelSet):
    """A set of words, each with a fuzzy number on the range `domain`."""

    def __init__(self, words: LabelSet, meanings: Quantity, domain: tuple[float, float]) -> None:
        super().__init__(words.members)
        self.meanings, self.domain = meanings, domain
