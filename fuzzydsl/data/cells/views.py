"""Cells that know where they are: those of one column, of a wide block of columns, or of a column for each point."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.data.cells import compounds, parsing
from fuzzydsl.data.cells.columns import MOST_CATEGORIES, Column
from fuzzydsl.data.cells.forms import Kind, kind_of
from fuzzydsl.data.cells.parsing import quoted
from fuzzydsl.data.names import twins
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.construction import from_layers, from_points, from_spreads, of_height
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.kinds import ValueKind
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.ragged import Hesitant
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value

_TRUTHS = dict.fromkeys(("true", "yes", "y", "t", "1", "wahr", "vrai"), 1)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "f", "0", "falsch", "faux"), 0)
_ZEROS = re.compile(r"(?:[.,]00?|\.0+)?(?:e\+00)?$")  # as a spreadsheet formats 1 and 0


@dataclass(frozen=True, eq=False)
class ColumnCells(Cells):
    """Some `rows` of a column, or all of them. `locate` names the cell in a row of the whole column."""

    column: Column
    locate: Callable[[int], str]
    rows: Ints | None = None
    source: TableSource = field(default_factory=TableSource)

    def __len__(self) -> int:
        return self.column.size if self.rows is None else len(self.rows)

    def take(self, rows: Ints) -> ColumnCells:
        return replace(self, rows=np.asarray(rows) if self.rows is None else self.rows.take(rows))

    def only(self, rows: Ints) -> ColumnCells:
        """Some rows as a column of their own: the others no longer bear on whether it holds numbers."""
        origins = rows if self.rows is None else self.rows.take(rows)
        return ColumnCells(self.column.part(origins), self.take(rows).place, None, self.source)

    def place(self, row: int) -> str:
        return self.locate(self._origin(row))

    def blank(self) -> Bools:
        return self._taken(self.column.blank)

    def text(self, row: int) -> str:
        return self.column.text(self._origin(row))

    def typed(self) -> NDArray[Any]:
        return objects(self.column.coded[0])[self._codes]

    def quantities(self) -> Quantity:
        column = self.column
        if column.numbers is None:
            is_parsed = column.uniform is not None
            self._refuse(self.blank() if is_parsed else ~parsing.are_quantities(column.scan)[self._codes], "a number")
        with located(self.place):
            return (
                parsing.quantities(column.scan, self._codes) if column.uniform is None else self._taken(column.uniform)
            )

    def hesitants(self) -> Hesitant:
        if self.column.numbers is not None:
            return Hesitant(np.arange(len(self) + 1), self._taken(self.column.numbers))
        self._refuse(~self.column.scan.are(Kind.NUMBER, Kind.HESITANT, Kind.LIST)[self._codes], "a hesitant value")
        with located(self.place):
            return parsing.hesitants(self.column.scan, self._codes)

    def compounds(self, kind: ValueKind) -> Value:
        refuse = partial(self._refuse, wanted=f"a number of the kind `{kind.name}`", advice=compounds.advice_for(kind))
        with located(self.place):
            return compounds.compounds(self.column.coded[0], self._codes, kind, refuse)

    def truths(self) -> Bools:
        found = np.array([_TRUTHS.get(_ZEROS.sub("", text.lower()), -1) for text in self.column.coded[0]])[self._codes]
        self._refuse(found < 0, "true or false")
        return found == 1

    def texts(self) -> NDArray[Any]:
        self._refuse(self._taken(self.column.absent), "text")
        return self.typed()

    def labels(self) -> Labels:
        self._refuse(self._taken(self.column.absent), "a label")
        return self._taken(self.column.labels)

    def natural(self) -> Quantity | Hesitant | Labels:
        if self.column.reading == "labels":
            self.refuse_twins(r"\D{4,}", "give them other names")  # codes such as "Aaa" are shorter
        return getattr(self, self.column.reading)()

    def refuse_twins(self, pattern: str, otherwise: str) -> None:
        """Refuse one word of a pattern in two spellings, such as "North" and "NORTH"."""
        labels = self.column.labels
        texts = map(str, labels.set.members.tolist() if labels.set.size <= MOST_CATEGORIES else [])
        words = (" ".join(unicodedata.normalize("NFKC", text).casefold().rstrip(".").split()) for text in texts)
        if pair := twins(word if re.fullmatch(pattern, word) else None for word in words):
            rows = [int((labels.codes == code).argmax()) for code in pair]
            first, second = (quoted(self.column.text(row)) for row in rows)
            advice = f"spell them alike if they are the same; if they are not, {otherwise}"
            raise DataError(f"{second} is another spelling of {first}", place=self.locate(rows[1]), help=advice)

    @property
    def _codes(self) -> Ints:
        return self._taken(self.column.coded[1])

    def _origin(self, row: int) -> int:
        return int(row % len(self) if self.rows is None else self.rows[row % len(self)])

    def _taken(self, whole: Any) -> Any:
        return whole if self.rows is None else whole.take(self.rows)

    def _refuse(self, unfit: Bools, wanted: str, advice: str | None = None) -> None:
        """Name the first unfit cell, and say why it is not what is wanted."""
        if not unfit.any():
            return
        row = self._origin(int(unfit.argmax()))
        text = self.column.text(row)
        ambiguous = bool(text) and self.column.scan.are(Kind.AMBIGUOUS)[self.column.coded[1][row]]
        error = parsing.complaint(text, wanted, ambiguous)
        if advice and kind_of(text) not in (Kind.BLANK, Kind.MISSING):
            error = DataError(f"{quoted(text)} is not {wanted}", help=advice)
        if ambiguous and "thousands" in error.message:
            point, comma = (self.source.call(decimal=mark) for mark in ".,")
            error.help = (
                f"name the decimal mark with {point} or {comma}, or save the numbers with no thousands separator"
            )
        if row == 0 and kind_of(text) is Kind.WORD and text.isalpha() and wanted == "a number":
            error.trail.append("if this row is the header, name its line with `header =` in `read`")
        error.place = self.locate(row)
        raise error


def _by_column(reading: str) -> Any:
    """A method of `BlockCells` that calls the one of that name on each column."""
    return lambda block, *arguments: block._gathered(reading, *arguments)


@dataclass(frozen=True, eq=False)
class BlockCells(Cells):
    """Columns of equal length, read row by row: all their cells, or those at some `positions` in that order."""

    columns: tuple[Cells, ...]
    positions: Ints | None = None

    def __len__(self) -> int:
        return len(self.columns) * len(self.columns[0]) if self.positions is None else len(self.positions)

    def take(self, rows: Ints) -> BlockCells:
        return replace(self, positions=np.asarray(rows) if self.positions is None else self.positions.take(rows))

    def place(self, row: int) -> str:
        row, column = self._located(row if self.positions is None else self.positions[row % len(self)])
        return self.columns[column].place(int(row))

    @property
    def reading(self) -> str:
        readings = {getattr(getattr(cells, "column", cells), "reading", "quantities") for cells in self.columns}
        return next(each for each in ("hesitants", "quantities", "labels", "truths") if each in readings)

    def natural(self) -> Quantity | Hesitant | Labels:
        return self._gathered(self.reading)

    typed = _by_column("typed")
    blank = _by_column("blank")
    quantities = _by_column("quantities")
    hesitants = _by_column("hesitants")
    compounds = _by_column("compounds")
    truths = _by_column("truths")
    texts = _by_column("texts")
    labels = _by_column("labels")

    def _located(self, positions: Any) -> tuple[Any, Any]:
        """The row and the column of each position."""
        return np.divmod(positions, len(self.columns))

    def _gathered(self, reading: str, *arguments: object) -> Any:
        width = len(self.columns)
        if not len(self):
            return getattr(self.columns[0].take(np.arange(0)), reading)(*arguments)
        if self.positions is None:
            parts = [getattr(cells, reading)(*arguments) for cells in self.columns]
            if all(isinstance(part, np.ndarray) for part in parts):
                return np.column_stack(parts).ravel()
            return scattered([(np.arange(column, len(self), width), part) for column, part in enumerate(parts)])
        rows, columns = self._located(self.positions)
        order = np.argsort(columns.astype(np.min_scalar_type(width)), kind="stable")
        groups = zip(self.columns, np.split(order, np.bincount(columns, minlength=width).cumsum()[:-1]), strict=True)
        chosen = [(some, cells.take(rows[some])) for cells, some in groups if len(some)]
        return scattered([(some, getattr(cells, reading)(*arguments)) for some, cells in chosen])


class StackedCells(BlockCells):
    """Cells of any length, one lot after another."""

    @staticmethod
    def of(parts: Sequence[Cells]) -> StackedCells:
        return StackedCells(tuple(parts), np.arange(sum(map(len, parts))))

    def _located(self, positions: Any) -> tuple[Any, Any]:
        offsets = np.cumsum([0, *map(len, self.columns)])
        parts = np.searchsorted(offsets, positions, "right") - 1
        return positions - offsets[parts], parts


@dataclass(frozen=True, eq=False)
class PointCells(Cells):
    """Fuzzy numbers with a column for each point. Of two layers, the lower comes first."""

    layers: tuple[tuple[Cells, ...], ...]
    spreads: bool = False  # the columns are a centre and two spreads
    heights: tuple[Cells | None, ...] = ()  # of each layer
    sides: Cells | None = None  # a result's column that says which rows are curved

    def __len__(self) -> int:
        return len(self.layers[0][0])

    def take(self, rows: Ints) -> PointCells:
        layers = tuple(tuple(point.take(rows) for point in layer) for layer in self.layers)
        *heights, sides = (None if cells is None else cells.take(rows) for cells in (*self.heights, self.sides))
        return PointCells(layers, self.spreads, tuple(heights), sides)

    def place(self, row: int) -> str:
        return f"{self.layers[-1][0].place(row)} and the other points in its row"

    def blank(self) -> Bools:
        return np.all([point.blank() for layer in self.layers for point in layer], axis=0)

    def quantities(self) -> Quantity:
        self._refuse_curves()
        points = [list(map(coercion.crisp, layer)) for layer in self.layers]
        build: Any = from_spreads if self.spreads else from_points
        with located(self.place):
            layers = [build(*layer) for layer in points]
            for k, cells in enumerate(self.heights):
                if cells is not None:
                    advice = "write 90% as 0.9; if this column is not the height of the points, `keep` it in `read`"
                    with located(cells.place):
                        parsing.refuse((height := coercion.numbers(cells)) > 1, "a height is at most 1", advice)
                        layers[k] = of_height(layers[k], height)
            return layers[0] if len(layers) == 1 else from_layers(*layers)

    natural = quantities

    def compounds(self, kind: ValueKind) -> Value:
        columns = [cells for layer in self.layers for cells in layer]
        if len(columns) != len(kind.columns):
            return super().compounds(kind)
        numbers = list(map(coercion.numbers, columns))
        with located(self.place):
            return compounds.from_columns(kind, numbers)

    def typed(self) -> NDArray[Any]:
        layers = [reduce(lambda a, b: a + ", " + b, [point.typed() for point in layer]) for layer in self.layers]
        self._refuse_curves()
        for k, cells in enumerate(self.heights):
            layers[k] = layers[k] if cells is None else layers[k] + "; " + cells.typed()
        if len(layers) == 2:
            return "[[" + layers[0] + "], [" + layers[1] + "]]"
        return "(" + layers[0] + ")LR" if self.spreads else "[" + layers[0] + "]"

    def _refuse_curves(self) -> None:
        if self.sides is not None and (curved := self.sides.typed() == "curved").any():
            raise DataError(
                "this row gives only the points of a curved number, not its sides",
                place=self.sides.place(int(curved.argmax())),
                help="remove this column to approximate it by straight sides, or build it with `from_cuts`",
            )

    def _unfit(self) -> Any:
        raise DataError("these columns are the points of a fuzzy number, and nothing else", place=self.place(0))

    hesitants = truths = texts = labels = _unfit


@contextmanager
def located(place: Callable[[int], str]) -> Iterator[None]:
    """Turn the `row` of an error into the place of that cell."""
    try:
        yield
    except DataError as error:
        error.place, error.row = error.place or place(error.row or 0), None
        raise
