"""Tables: sets of rows with fields. A cell has no kind until it is used, so `007` can be a label or a number."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.kinds import ValueKind
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.ragged import Hesitant
from fuzzydsl.values.value import Value


class Cells(ABC):
    """Cells of a file or a data frame. Each reading refuses a blank or unfit cell with an error that names it."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Ints) -> Cells: ...

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a cell is, such as `houses.csv:7, column "area"`."""

    @abstractmethod
    def blank(self) -> Bools: ...

    @abstractmethod
    def typed(self) -> NDArray[Any]:
        """The text of each cell, blank or not."""

    @abstractmethod
    def quantities(self) -> Quantity:
        """Crisp or fuzzy numbers, in the narrowest kind that holds them all."""

    @abstractmethod
    def hesitants(self) -> Hesitant: ...

    def compounds(self, kind: ValueKind) -> Value:
        """Numbers of a declared kind, not yet held to its `where`."""
        raise DataError(f"this is not a number of the kind `{kind.name}`", place=self.place(0))

    @abstractmethod
    def truths(self) -> Bools: ...

    @abstractmethod
    def texts(self) -> NDArray[Any]: ...

    @abstractmethod
    def labels(self) -> Labels:
        """The cells as typed, as members of a set of their column's distinct entries."""

    @abstractmethod
    def natural(self) -> Quantity | Hesitant | Labels:
        """The reading that suits the whole column: quantities, hesitant values, truths, or else labels."""


class Sheet(ABC):
    """A file's or a data frame's rows under a header."""

    name: str
    headers: tuple[str, ...]
    size: int
    index_headers: tuple[str, ...] = ()  # the columns that are a data frame's index, not its data

    @abstractmethod
    def find(self, name: str) -> str | None:
        """The header that a name means: itself, or else the one that differs only in letter case or spacing."""

    @abstractmethod
    def column(self, name: str) -> Cells:
        """A whole column. An unknown name is an error that suggests a header."""

    @abstractmethod
    def take(self, rows: Ints) -> Sheet:
        """Some of the rows. Their cells are still named by their original lines."""

    @abstractmethod
    def select(self, names: Sequence[str]) -> Sheet:
        """Some of the columns, in the order given."""


class Table(LabelSet):
    """The rows of a sheet, labelled by their key columns, or counted from 1 if there are none."""

    def __init__(self, sheet: Sheet, key_headers: Sequence[str] = (), keys: Sequence[Labels] = ()) -> None:
        """The caller has checked that no two rows share their keys."""
        if len(keys) > 1:
            super().__init__(parts=keys, from_data=True)
        else:
            super().__init__(keys[0].values() if keys else np.arange(1, sheet.size + 1), from_data=True)
        self.sheet, self.key_headers = sheet, tuple(key_headers)
        for header, labels in zip(key_headers, self.parts or [self.everyone], strict=False):
            if labels.set.cells is None and labels.set.name is None and sheet.find(header):
                labels.set.cells = sheet.column(header)


def as_rows(labels: Labels) -> Labels | None:
    """The same labels as members of the table that their set is drawn from, if there is one."""
    while not isinstance(labels.set, Table):
        if labels.set.parent is None:
            return None
        labels = labels.set.parent.take(labels.codes)
    return labels
