"""One fuzzy number, as Python code sees it in results and may give it as data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy import arithmetic, parts
from fuzzydsl.fuzzy.construction import from_layers, from_points, from_spreads, known_corners, numbers_of, written
from fuzzydsl.fuzzy.number import Fuzzy, Quantity

_CONSTRUCTORS = {2: "interval", 3: "tri", 4: "trap"}


@dataclass(frozen=True, slots=True)
class FuzzyNumber:
    """Made by `interval`, `tri`, `lr`, `trap` and `it2`. The parts of an it2 number are those of its upper layer."""

    points: tuple[float, ...]
    lower_points: tuple[float, ...] | None = None

    @property
    def kind(self) -> str:
        return self.vector().kind

    @property
    def low(self) -> float:
        return self.points[0]

    @property
    def high(self) -> float:
        return self.points[-1]

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def core(self) -> FuzzyNumber:
        return FuzzyNumber(tuple(float(point[0]) for point in known_corners(self.vector())[1:3]))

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
        return FuzzyNumber(self.lower_points or self.points)

    @property
    def upper(self) -> FuzzyNumber:
        return FuzzyNumber(self.points)

    @property
    def expected(self) -> float:
        return float(np.asarray(parts.expected(self.vector()))[0])

    def cut(self, level: float) -> FuzzyNumber:
        return _first(parts.cut(self.vector(), _vector(level)))

    def vector(self) -> Fuzzy:
        layers = (self.points,) if self.lower_points is None else (self.points, self.lower_points)
        return Fuzzy(*(tuple(np.array([point], dtype=float) for point in layer) for layer in layers))

    def __iter__(self) -> Iterator[float]:
        return iter(self.points)

    def __neg__(self) -> FuzzyNumber:
        return _first(arithmetic.negate(self.vector()))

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

    def __pow__(self, exponent: float) -> FuzzyNumber:
        return _combined(arithmetic.power, self, exponent)

    __radd__ = __add__
    __rmul__ = __mul__

    def __repr__(self) -> str:
        if self.lower_points is not None:
            return f"it2(lower={self.lower!r}, upper={self.upper!r})"
        return f"{_CONSTRUCTORS[len(self.points)]}({', '.join(f'{point:.10g}' for point in self.points)})"

    def __str__(self) -> str:
        """As a data cell holds it, so that a frame of results can be saved and read again."""
        return written(self.vector(), 0)

    def _repr_html_(self) -> str:
        outlines = "".join(self._outline(layer) for layer in dict.fromkeys((self.upper, self.lower)))
        return f'<svg width="84" height="28" style="vertical-align:middle">{outlines}</svg> <code>{self!r}</code>'

    def _outline(self, layer: FuzzyNumber) -> str:
        xs = [2 + 80 * (x - self.low) / (self.width or 1) for x in (layer.low, *layer.core, layer.high)]
        path = " ".join(f"{x:.1f},{y}" for x, y in zip(xs, (26, 2, 2, 26), strict=True))
        return f'<polygon points="{path}" fill="#2a6fb0" fill-opacity="0.25" stroke="#2a6fb0"/>'


def interval(low: float, high: float) -> FuzzyNumber:
    return _first(from_points(*map(_vector, (low, high))))


def tri(low: float, center: float, high: float) -> FuzzyNumber:
    return _first(from_points(*map(_vector, (low, center, high))))


def lr(center: float, left: float, right: float) -> FuzzyNumber:
    return _first(from_spreads(_vector(center), _vector(left), _vector(right)))


def trap(low: float, core_low: float, core_high: float, high: float) -> FuzzyNumber:
    return _first(from_points(*map(_vector, (low, core_low, core_high, high))))


def it2(lower: FuzzyNumber, upper: FuzzyNumber) -> FuzzyNumber:
    return _first(from_layers(lower.vector(), upper.vector()))


def scalars_of(numbers: Fuzzy) -> list[FuzzyNumber]:
    size = len(numbers.upper)
    rows = np.column_stack(np.broadcast_arrays(*numbers_of(numbers))).tolist()
    return [FuzzyNumber(tuple(row[:size]), tuple(row[size:]) or None) for row in rows]


def _vector(number: float) -> np.ndarray:
    if not isinstance(number, Real) or not np.isfinite(number):
        raise DataError(f"{number!r} is not a finite number")
    return np.array([number], dtype=float)


def _first(value: Quantity) -> FuzzyNumber:
    assert isinstance(value, Fuzzy)
    return scalars_of(value)[0]


def _combined(operation: Callable[[Quantity, Quantity], Quantity], *operands: FuzzyNumber | float) -> FuzzyNumber:
    if not all(isinstance(operand, FuzzyNumber | Real) for operand in operands):
        return NotImplemented
    return _first(operation(*(x.vector() if isinstance(x, FuzzyNumber) else _vector(x) for x in operands)))
