"""Cells that know where they are: those of one column, of a wide block of columns, or of a column for each point."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.data.cells import parsing
from fuzzydsl.data.cells.columns import Column
from fuzzydsl.data.cells.forms import Kind
from fuzzydsl.data.cells.parsing import quoted
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.construction import from_layers, from_points, from_spreads
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.ragged import Hesitant
from fuzzydsl.values.table import Cells

_TRUTHS = dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "wahr", "vrai"), 1)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "falsch", "faux"), 0)


@dataclass(frozen=True, eq=False)
class ColumnCells(Cells):
    """Some `rows` of a column, or all of them. `locate` names the cell in a row of the whole column."""

    column: Column
    locate: Callable[[int], str]
    rows: Ints | None = None

    def __len__(self) -> int:
        return self.column.size if self.rows is None else len(self.rows)

    def take(self, rows: Ints) -> ColumnCells:
        return ColumnCells(self.column, self.locate, np.asarray(rows) if self.rows is None else self.rows.take(rows))

    def place(self, row: int) -> str:
        return self.locate(self._origin(row))

    def blank(self) -> Bools:
        return self._taken(self.column.blank)

    def quantities(self) -> Quantity:
        if self.column.uniform is not None:
            return self._taken(self.column.uniform)
        with self._reading("a number"):
            return self.column.quantities(np.arange(len(self)) if self.rows is None else self.rows)

    def hesitants(self) -> Hesitant:
        if self.column.numbers is not None:
            return Hesitant(np.arange(len(self) + 1), self._taken(self.column.numbers))
        with self._reading("a hesitant value"):
            return parsing.hesitants(self.column.scan, self._taken(self.column.coded[1]))

    def truths(self) -> Bools:
        texts, codes = self.column.coded
        found = np.array([_TRUTHS.get(text.lower(), -1) for text in texts])[self._taken(codes)]
        with self._reading("true or false"):
            parsing.refuse(found < 0)
        return found == 1

    def texts(self) -> NDArray[Any]:
        with self._reading("text"):
            parsing.refuse(self.blank())
        texts, codes = self.column.coded
        return objects(texts)[self._taken(codes)]

    def labels(self) -> Labels:
        with self._reading("a label"):
            parsing.refuse(self.blank())
        return self._taken(self.column.labels)

    def natural(self) -> Quantity | Hesitant | Labels:
        if self.column.reading == "labels" and (twins := self.column.twins):
            message = (
                f"{quoted(self.column.text(twins[1]))} is another spelling of {quoted(self.column.text(twins[0]))}"
            )
            advice = "spell them alike if they are the same, and give them other names if they are not"
            raise DataError(message, place=self.locate(twins[1]), help=advice)
        return getattr(self, self.column.reading)()

    def _origin(self, row: int) -> int:
        return int(row % len(self) if self.rows is None else self.rows[row % len(self)])

    def _taken(self, whole: Any) -> Any:
        return whole if self.rows is None else whole.take(self.rows)

    @contextmanager
    def _reading(self, wanted: str) -> Iterator[None]:
        try:
            with located(self.place):
                yield
        except parsing.UnfitCell as unfit:
            row = self._origin(unfit.row)
            text = self.column.text(row)
            ambiguous = bool(text) and self.column.scan.are(Kind.AMBIGUOUS)[self.column.coded[1][row]]
            error = parsing.complaint(text, wanted, ambiguous)
            error.place = self.locate(row)
            if row == 0 and text and not ambiguous and not any(map(str.isdigit, text)) and wanted == "a number":
                error.trail.append("if this row holds units, delete it; if it is the header, delete the title above it")
            raise error from None


@dataclass(frozen=True, eq=False)
class BlockCells(Cells):
    """Columns of equal length, read row by row: all their cells, or those at some `positions` in that order."""

    columns: tuple[ColumnCells, ...]
    positions: Ints | None = None

    def __len__(self) -> int:
        return len(self.columns) * len(self.columns[0]) if self.positions is None else len(self.positions)

    def take(self, rows: Ints) -> BlockCells:
        return replace(self, positions=np.asarray(rows) if self.positions is None else self.positions.take(rows))

    def place(self, row: int) -> str:
        position = row if self.positions is None else int(self.positions[row % len(self)])
        row, column = divmod(position, len(self.columns))
        return self.columns[column].place(row)

    def blank(self) -> Bools:
        return self._gathered("blank").astype(bool, copy=False)

    def quantities(self) -> Quantity:
        return self._gathered("quantities")

    def hesitants(self) -> Hesitant:
        return self._gathered("hesitants")

    def truths(self) -> Bools:
        return self._gathered("truths")

    def texts(self) -> NDArray[Any]:
        return self._gathered("texts")

    def labels(self) -> Labels:
        return self._gathered("labels")

    def natural(self) -> Quantity | Hesitant | Labels:
        readings = {cells.column.reading for cells in self.columns}
        return self._gathered(
            next(each for each in ("hesitants", "quantities", "labels", "truths") if each in readings)
        )

    def _gathered(self, reading: str) -> Any:
        width = len(self.columns)
        if not len(self):
            return getattr(self.columns[0].take(np.arange(0)), reading)()
        if self.positions is None:
            parts = [getattr(cells, reading)() for cells in self.columns]
            if all(isinstance(part, np.ndarray) for part in parts):
                return np.column_stack(parts).ravel()
            return scattered([(np.arange(column, len(self), width), part) for column, part in enumerate(parts)])
        rows, columns = np.divmod(self.positions, width)
        order = np.argsort(columns.astype(np.min_scalar_type(width)), kind="stable")
        groups = zip(self.columns, np.split(order, np.bincount(columns, minlength=width).cumsum()[:-1]), strict=True)
        return scattered([(some, getattr(cells.take(rows[some]), reading)()) for cells, some in groups if len(some)])


@dataclass(frozen=True, eq=False)
class PointCells(Cells):
    """Fuzzy numbers with a column for each point. Of two layers, the lower comes first."""

    layers: tuple[tuple[Cells, ...], ...]
    spreads: bool = False  # the columns are a centre and two spreads

    def __len__(self) -> int:
        return len(self.layers[0][0])

    def take(self, rows: Ints) -> PointCells:
        return replace(self, layers=tuple(tuple(point.take(rows) for point in layer) for layer in self.layers))

    def place(self, row: int) -> str:
        return f"{self.layers[-1][0].place(row)} and the other points in its row"

    def blank(self) -> Bools:
        return np.all([point.blank() for layer in self.layers for point in layer], axis=0)

    def quantities(self) -> Quantity:
        points = [list(map(coercion.crisp, layer)) for layer in self.layers]
        with located(self.place):
            layers = [from_spreads(*layer) if self.spreads else from_points(*layer) for layer in points]  # type: ignore[arg-type]
            return layers[0] if len(layers) == 1 else from_layers(layers[0], layers[1])

    natural = quantities

    def _unfit(self) -> Any:
        raise DataError("these columns are the points of a fuzzy number, and nothing else", place=self.place(0))

    hesitants = truths = texts = labels = _unfit


@contextmanager
def located(place: Callable[[int], str]) -> Iterator[None]:
    """Turn the `row` of an error into the place of that cell."""
    try:
        yield
    except DataError as error:
        error.place, error.row = place(error.row or 0), None
        raise
