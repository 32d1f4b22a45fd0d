"""One fuzzy number, as Python code sees it in results and may give it as data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from fuzzydsl.crisp.decimals import widened
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy import arithmetic, geometry, membership, parts, shapes
from fuzzydsl.fuzzy.construction import from_layers, from_points, numbers_of, of_height, written
from fuzzydsl.fuzzy.number import POINT_NAMES, Fuzzy, Quantity, height_of, joined_quantities, of_layers, with_sides

_CONSTRUCTORS = {2: "interval", 3: "tri", 4: "trap"}


@dataclass(frozen=True, slots=True)
class FuzzyNumber:
    """Made by `interval`, `tri`, `lr`, `trap`, `gaussian`, `from_cuts` and `it2`, and by arithmetic.

    The parts of an it2 number are those of its upper layer. Numbers are equal if their points are, and
    with an endless side also their cuts at 0.5.
    """

    points: tuple[float, ...]
    lower_points: tuple[float, ...] | None = None
    # Where the points do not say everything: the numbers that this one came from, and its row among them.
    _source: tuple[Fuzzy, int] | None = field(default=None, compare=False)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FuzzyNumber) or (self.points, self.lower_points) != (other.points, other.lower_points):
            return False
        return bool(np.isfinite(self.points).all()) or self.upper.cut(0.5).points == other.upper.cut(0.5).points

    @property
    def kind(self) -> str:
        return self.vector().kind

    @property
    def is_curved(self) -> bool:
        return self._source is not None and bool(self._source[0].curved[self._source[1]])

    @property
    def height(self) -> float:
        """The highest grade. That of an it2 number's lower layer is `.lower.height`."""
        return self._heights()[0]

    @property
    def low(self) -> float:
        return _float(parts.low(self.vector())) if self._source else self.points[0]

    @property
    def high(self) -> float:
        return _float(parts.high(self.vector())) if self._source else self.points[-1]

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def core(self) -> FuzzyNumber:
        return _first(parts.core(self.vector()))

    @property
    def center(self) -> float:
        return sum(self.core.points) / 2

    @property
    def left(self) -> float:
        return self.core.low - self.low

    @property
    def right(self) -> float:
        return self.high - self.core.high

    @property
    def lower(self) -> FuzzyNumber:
        return _first(parts.layer(self.vector(), -1))

    @property
    def upper(self) -> FuzzyNumber:
        return _first(parts.layer(self.vector(), 0))

    @property
    def expected(self) -> float:
        return _float(parts.expected(self.vector()))

    @property
    def centroid(self) -> float | FuzzyNumber:
        """An interval if the number is it2."""
        found = geometry.centroid(self.vector())
        return _first(found) if isinstance(found, Fuzzy) else _float(found)

    def cut(self, level: float) -> FuzzyNumber:
        return _first(parts.cut(self.vector(), _vector(level)))

    def membership(self, x: float) -> float | FuzzyNumber:
        """The grade of `x`, which is an interval if the number is it2."""
        least, greatest = map(_float, membership.grades(self.vector(), _vector(x)))
        return greatest if self.lower_points is None else FuzzyNumber((least, greatest))

    def straight(self) -> FuzzyNumber:
        return _first(parts.straight(self.vector()))

    # NumPy's functions of the same names call these three.
    def exp(self) -> FuzzyNumber:
        return _first(arithmetic.exp(self.vector()))

    def log(self) -> FuzzyNumber:
        return _first(arithmetic.log(self.vector()))

    def sqrt(self) -> FuzzyNumber:
        return self**0.5

    def vector(self) -> Fuzzy:
        if self._source is not None:
            return self._source[0].take(np.array([self._source[1]]))
        return of_layers([tuple(np.array([point], dtype=float) for point in layer) for layer in self._layers()])

    def named_parts(self) -> dict[str, float | str]:
        """The cells of a row in a table, by their headers."""
        if self._source is not None:
            return {name: column.item(0) for name, column in columns_of(self.vector()).items()}
        sides = ("",) if self.lower_points is None else ("upper_", "lower_")
        names = [side + name for side in sides for name in POINT_NAMES[len(self.points)]]
        return dict(zip(names, self.points + (self.lower_points or ()), strict=True))

    def json_data(self) -> Sequence[float] | Mapping[str, Any]:
        """The number's points. An it2 number names its layers, and a height is stated if it is below 1."""
        if self.lower_points is None:
            return self.points if self.height == 1 else {"points": self.points, "height": self.height}
        heights = zip(("upper_height", "height"), self._heights(), strict=True)
        return {"lower": self.lower_points, "upper": self.points} | {name: h for name, h in heights if h < 1}

    def text(self, digits: Callable[[float], str], equals: str = " = ") -> str:
        """The number as a model would write it. A curved number shows its points as `curved(...)`."""
        if self.lower_points is None:
            return self._layer_text(digits, equals, self.height)
        lower, upper = self.lower._layer_text(digits, equals, 1), self.upper.text(digits, equals)
        height = f", height{equals}{digits(self._heights()[1])}" if self._heights()[1] < 1 else ""
        return f"it2(lower{equals}{lower}, upper{equals}{upper}{height})"

    def __iter__(self) -> Iterator[float]:
        return iter(self.points)

    def __neg__(self) -> FuzzyNumber:
        return _first(arithmetic.negate(self.vector()))

    def __abs__(self) -> FuzzyNumber:
        return _first(arithmetic.absolute(self.vector()))

    def __add__(self, other: FuzzyNumber | float) -> FuzzyNumber:
        return _combined(arithmetic.add, self, other)

    def __sub__(self, other: FuzzyNumber | float) -> FuzzyNumber:
        return _combined(arithmetic.subtract, self, other)

    def __rsub__(self, other: float) -> FuzzyNumber:
        return _combined(arithmetic.subtract, other, self)

    def __mul__(self, other: FuzzyNumber | float) -> FuzzyNumber:
        return _combined(arithmetic.multiply, self, other)

    def __truediv__(self, other: FuzzyNumber | float) -> FuzzyNumber:
        return _combined(arithmetic.divide, self, other)

    def __rtruediv__(self, other: float) -> FuzzyNumber:
        return _combined(arithmetic.divide, other, self)

    def __pow__(self, exponent: FuzzyNumber | float) -> FuzzyNumber:
        return _combined(arithmetic.power, self, exponent)

    def __rpow__(self, base: float) -> FuzzyNumber:
        return _combined(arithmetic.power, base, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __repr__(self) -> str:
        return self.text("{:.10g}".format, "=")

    def __str__(self) -> str:
        """The number as a data cell holds it, so that a frame of results can be saved and read again."""
        return written(*(self._source or (self.vector(), 0)))

    def _repr_html_(self) -> str:
        outlines = [membership.outline(self.vector(), -layer) for layer in range(len(self._layers()))]
        low, width = outlines[0][0][0], np.ptp(outlines[0][0]) or 1
        paths = dict.fromkeys(
            " ".join(f"{2 + 80 * (x - low) / width:.1f},{26 - 24 * y:.3g}" for x, y in zip(*outline, strict=True))
            for outline in outlines
        )
        drawn = "".join(
            f'<polygon points="{path}" fill="#2a6fb0" fill-opacity="0.25" stroke="#2a6fb0"/>' for path in paths
        )
        return f'<svg width="84" height="28" style="vertical-align:middle">{drawn}</svg> <code>{self!r}</code>'

    def _layers(self) -> tuple[tuple[float, ...], ...]:
        return (self.points,) if self.lower_points is None else (self.points, self.lower_points)

    def _heights(self) -> tuple[float, float]:
        if self._source is None:
            return 1.0, 1.0
        upper, lower = (height_of(self._source[0], layer) for layer in (0, -1))
        return upper.item(self._source[1] % len(upper)), lower.item(self._source[1] % len(lower))

    def _layer_text(self, digits: Callable[[float], str], equals: str, height: float) -> str:
        name = "curved" if self.is_curved else _CONSTRUCTORS[len(self.points)]
        stated = f", height{equals}{digits(height)}" if height < 1 else ""
        return f"{name}({', '.join(map(digits, self.points))}{stated})"


def interval(low: float, high: float) -> FuzzyNumber:
    return _first(from_points(*map(_vector, (low, high))))


def tri(low: float, center: float, high: float) -> FuzzyNumber:
    return _first(from_points(*map(_vector, (low, center, high))))


def lr(center: float, left: float, right: float, power: float = 1) -> FuzzyNumber:
    return _first(shapes.with_power_sides(_vector(center), _vector(left), _vector(right), _vector(power)))


def trap(low: float, core_low: float, core_high: float, high: float) -> FuzzyNumber:
    return _first(from_points(*map(_vector, (low, core_low, core_high, high))))


def gaussian(mean: FuzzyNumber | float, sd: FuzzyNumber | float) -> FuzzyNumber:
    return _first(shapes.gaussian(_quantity(mean), _quantity(sd)))


def from_cuts(cuts: Mapping[float, FuzzyNumber | Sequence[float] | float]) -> FuzzyNumber:
    """A number from nested intervals, or pairs, by their alpha levels."""
    if not hasattr(cuts, "items"):
        raise DataError(
            "the cuts must be labelled by their alpha levels", help="give a dict, such as `{0: (1, 9), 1: 5}`"
        )
    items = [_cut(cut) for _, cut in cuts.items()]
    levels = np.array([_vector(level)[0] for level, _ in cuts.items()])
    return _first(shapes.from_cuts(np.array([0, len(items)]), levels, joined_quantities(items or [levels])))


def it2(lower: FuzzyNumber, upper: FuzzyNumber, height: float | None = None) -> FuzzyNumber:
    inner = _quantity(lower) if height is None else of_height(_quantity(lower), _vector(height))
    return _first(from_layers(inner, _quantity(upper)))


def scalars_of(numbers: Fuzzy) -> list[FuzzyNumber]:
    size, is_plain = len(numbers.upper), not (numbers.curves or numbers.heights)
    rows = (np.column_stack(np.broadcast_arrays(*numbers_of(numbers))) + 0.0).tolist()
    return [
        FuzzyNumber(tuple(row[:size]), tuple(row[size:]) or None, None if is_plain else (numbers, place))
        for place, row in enumerate(rows)
    ]


def columns_of(numbers: Fuzzy) -> dict[str, np.ndarray]:
    """Known numbers as the columns of a table: their points, and what those leave out."""
    count = len(numbers)
    columns = dict(zip(numbers.point_names, numbers_of(numbers.expanded(count)), strict=True))
    names = ("height",) if numbers.lower is None else ("upper_height", "lower_height")
    columns |= {name: np.resize(h, count) for name, h in zip(names, numbers.heights, strict=False) if (h < 1).any()}
    if numbers.curved.any():
        columns["sides"] = np.where(numbers.curved, "curved", "straight").astype(object)
    return columns


def sampled_cuts(numbers: Fuzzy, steps: int = 10) -> list[Any]:
    """For each known entry, its cuts at even steps up to its height: objects with a `level`, a `low` and a `high`.
    An it2 number has such a list for each layer."""
    if numbers.lower is not None:
        layers = (sampled_cuts(parts.layer(numbers, which), steps) for which in (-1, 0))  # type: ignore[arg-type]
        return [{"lower": lower, "upper": upper} for lower, upper in zip(*layers, strict=True)]
    levels, shape = np.arange(steps + 1) / steps, with_sides(numbers, numbers.curves, ())
    ends = [(numbers.upper[0], numbers.upper[-1]), *(parts.cut_ends(shape, level) for level in levels[1:, None])]
    table = [(level * height_of(numbers), *cut) for level, cut in zip(levels, ends, strict=True)]
    rows = np.array([[np.resize(np.asarray(each), len(numbers)) for each in cut] for cut in table]).transpose(2, 0, 1)
    return [[dict(zip(("level", "low", "high"), cut, strict=True)) for cut in row] for row in rows.tolist()]


def _vector(number: float) -> np.ndarray:
    if not isinstance(number, Real) or not np.isfinite(number):
        raise DataError(f"{number!r} is not a finite number")
    return widened(np.array([number])).astype(float)


def _quantity(number: FuzzyNumber | float) -> Quantity:
    return number.vector() if isinstance(number, FuzzyNumber) else _vector(number)


def _cut(cut: Any) -> Quantity:
    if not isinstance(cut, list | tuple | np.ndarray):
        return _quantity(cut)
    if len(cut) != 2:
        raise DataError(f"a cut has two ends, but this has {len(cut)}", help="give each alpha a pair, such as `(1, 9)`")
    return interval(*cut).vector()


def _float(value: Quantity) -> float:
    return float(np.asarray(value)[0])


def _first(value: Quantity) -> FuzzyNumber:
    assert isinstance(value, Fuzzy)
    return scalars_of(value)[0]


def _combined(operation: Callable[[Quantity, Quantity], Quantity], *operands: FuzzyNumber | float) -> FuzzyNumber:
    if not all(isinstance(operand, FuzzyNumber | Real) for operand in operands):
        return NotImplemented
    return _first(operation(*map(_quantity, operands)))
