"""A vector of fuzzy numbers, held as one crisp value for each defining point.

The points may be numbers or expressions in variables, so every formula is written once for both.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fuzzydsl.crisp.affine import Affine, Crisp, expanded, joined
from fuzzydsl.crisp.sparse import Ints

Layer: TypeAlias = tuple[Crisp, ...]

POINT_NAMES = {
    1: ("value",),
    2: ("low", "high"),
    3: ("low", "center", "high"),
    4: ("low", "core_low", "core_high", "high"),
}
_SHAPES = {1: "real", 2: "interval", 3: "triangular", 4: "trapezoidal"}
# Which of a layer's points fill each point of a wider one.
_WIDENINGS = {(2, 4): (0, 0, 1, 1), (3, 4): (0, 1, 1, 2)}


@dataclass(frozen=True, eq=False)
class Fuzzy:
    """Intervals (2 points), triangles (3) or trapezoids (4). An interval type-2 number also has a lower layer."""

    upper: Layer
    lower: Layer | None = None

    def __len__(self) -> int:
        return max(map(len, self.points)) if all(map(len, self.points)) else 0

    @property
    def layers(self) -> tuple[Layer, ...]:
        return (self.upper,) if self.lower is None else (self.upper, self.lower)

    @property
    def points(self) -> Layer:
        return self.upper + (self.lower or ())

    @property
    def point_names(self) -> tuple[str, ...]:
        names = POINT_NAMES[len(self.upper)]
        return names if self.lower is None else tuple(f"{side}_{name}" for side in ("upper", "lower") for name in names)

    @property
    def kind(self) -> str:
        return ("" if self.lower is None else "it2 ") + _SHAPES[len(self.upper)]

    def map(self, function: Callable[[Crisp], Crisp]) -> Fuzzy:
        """Apply a function to every point, once for a point that stands in several places."""
        results = {id(point): point for point in self.points}
        results = {identity: function(point) for identity, point in results.items()}
        return Fuzzy(*(tuple(results[id(point)] for point in layer) for layer in self.layers))

    def map_layers(self, function: Callable[[Layer], Layer]) -> Fuzzy:
        return Fuzzy(*map(function, self.layers))

    def take(self, rows: Ints) -> Fuzzy:
        count = len(self)
        return self.map(lambda point: point.take(rows) if len(point) == count else point)

    def expanded(self, count: int) -> Fuzzy:
        return self.map(lambda point: expanded(point, count))


Quantity: TypeAlias = Crisp | Fuzzy


def is_symbolic(value: object) -> bool:
    """Whether a value depends on variables."""
    if isinstance(value, Fuzzy):
        return any(isinstance(point, Affine) for point in value.points)
    return isinstance(value, Affine)


def is_type2(value: Quantity) -> bool:
    return isinstance(value, Fuzzy) and value.lower is not None


def layers_of(value: Quantity) -> tuple[Layer, ...]:
    """The layers, upper first. A crisp value is one layer of one point."""
    return value.layers if isinstance(value, Fuzzy) else ((value,),)


def widened_layer(layer: Layer, size: int) -> Layer:
    if len(layer) == size:
        return layer
    return layer * size if len(layer) == 1 else tuple(layer[point] for point in _WIDENINGS[len(layer), size])


def widened(value: Quantity, size: int, type2: bool = False) -> Fuzzy:
    """The same numbers with `size` points a layer, and with two layers if `type2`."""
    layers = [widened_layer(layer, size) for layer in layers_of(value)]
    return Fuzzy(layers[0], layers[-1] if type2 else None)


def unified(*values: Quantity) -> list[Fuzzy]:
    """The values in the narrowest kind that holds them all. Crisp values alone get one point each."""
    sizes = {len(value.upper) for value in values if isinstance(value, Fuzzy)}
    size = 4 if len(sizes) > 1 else max(sizes, default=1)
    type2 = any(map(is_type2, values))
    return [widened(value, size, type2) for value in values]


def corners(value: Quantity, layer: int = 0) -> tuple[Crisp, Crisp, Crisp, Crisp]:
    """One layer as a trapezoid: 0 is the upper layer and -1 the lower."""
    low, core_low, core_high, high = widened_layer(layers_of(value)[layer], 4)
    return low, core_low, core_high, high


def joined_quantities(parts: Sequence[Quantity]) -> Quantity:
    """The entries of all the parts, one after another."""
    if not any(isinstance(part, Fuzzy) for part in parts):
        return joined(parts)  # type: ignore[arg-type]
    alike = [part.expanded(len(part)).layers for part in unified(*parts)]
    return Fuzzy(*(tuple(map(joined, zip(*layers, strict=True))) for layers in zip(*alike, strict=True)))
