"""A vector of fuzzy numbers.

A fuzzy number is its alpha-cuts. The defining points are the ends of its support and core, which say everything
when the sides are straight; otherwise a `Curve` gives the cuts between them. Points and curves may be numbers or
expressions in variables, so every formula is written once for both. Only this package reads the fields.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, expanded, joined, simplified
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.fuzzy import quadrature, sampling
from fuzzydsl.fuzzy.curves import Curve, between
from fuzzydsl.kinds import POINT_NAMES

Layer: TypeAlias = tuple[Crisp, ...]

_SHAPES = {1: "real", 2: "interval", 3: "triangular", 4: "trapezoidal"}
# Which of a layer's points fill each point of a wider one.
_WIDENINGS = {(2, 4): (0, 0, 1, 1), (3, 4): (0, 1, 1, 2)}
_STRAIGHT = 1e-14  # a side that keeps within this share of its size from the chord is straight but for rounding
_NEAR_AN_END = 8.0 ** -np.arange(1, 7)[:, None]
# Two levels show most curves. But a product's side may be straight until a factor changes sign, just before its end.
_PROBES = np.array([[0.29], [0.71]]), np.vstack([_NEAR_AN_END, 1 - _NEAR_AN_END])


@dataclass(frozen=True, eq=False)
class Fuzzy:
    """Layers of 2, 3 or 4 points. An interval type-2 number has a lower layer as well as the upper.

    `curves` and `heights` have an item for each layer, or none if all sides are straight or all heights 1.
    Points and curves give a layer's shape, as if its height were 1. An endless side has an infinite point.
    """

    upper: Layer
    lower: Layer | None = None
    curves: tuple[Curve, ...] = ()
    heights: tuple[Floats, ...] = ()
    # If it was just made as data times a crisp variable: those two, so that further data can join the first.
    factors: tuple[Fuzzy, Affine] | None = None

    def __len__(self) -> int:
        lengths = list(map(len, self.points))
        return max(lengths) if all(lengths) else 0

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
        shape = "fuzzy" if self.curves and self.curved.any() else _SHAPES[len(self.upper)]
        return shape if self.lower is None else f"it2 {shape}"

    @cached_property
    def curved(self) -> Bools:
        """Which entries have a side that is not straight. With variables, all that may have."""
        if not self.curves or is_symbolic(self):
            return np.full(len(self), bool(self.curves))
        curved = np.zeros(len(self), dtype=bool)
        for layer, curve in enumerate(self.curves):
            edges = sampling.stretches(curve)
            rows, levels = np.flatnonzero(~curved), quadrature.levels_in(edges[:-1], np.diff(edges), False)
            curved[rows] = leaves_chord(self, layer, rows, levels.reshape(-1, 1))
        return curved

    def map(self, function: Callable[[Crisp], Crisp]) -> Fuzzy:
        """The same numbers with each point in another form, such as simplified. The function must keep its value."""
        return replace(map_points(self, function), curves=self.curves, heights=self.heights)

    def take(self, rows: Ints) -> Fuzzy:
        count = len(self)
        taken = map_points(self, lambda point: point.take(rows) if len(point) == count else point)
        if not (self.curves or self.heights) or not len(rows):
            return taken
        heights = [height.take(rows) if len(height) > 1 else height for height in self.heights]
        return with_sides(taken, [curve.take(rows) for curve in self.curves], heights)

    def expanded(self, count: int) -> Fuzzy:
        if all(len(point) == count for point in self.points):
            return self
        return self.map(lambda point: expanded(point, count))


Quantity: TypeAlias = Crisp | Fuzzy


def is_symbolic(value: object) -> bool:
    """Whether a value depends on variables."""
    if isinstance(value, Fuzzy):
        return any(isinstance(point, Affine) for point in value.points) or any(each.problem for each in value.curves)
    return isinstance(value, Affine)


def is_type2(value: Quantity) -> bool:
    return isinstance(value, Fuzzy) and value.lower is not None


def simplified_quantity(value: Quantity) -> Quantity:
    """Numbers in place of the points in which the variables cancel."""
    return value.map(simplified) if isinstance(value, Fuzzy) else simplified(value)


def map_points(number: Fuzzy, function: Callable[[Crisp], Crisp]) -> Fuzzy:
    """A straight number from a function of every point, applied once to a point that stands in several places."""
    results = {id(point): point for point in number.points}
    results = {identity: function(point) for identity, point in results.items()}
    return of_layers([tuple(results[id(point)] for point in layer) for layer in number.layers])


def of_layers(layers: Sequence[Layer]) -> Fuzzy:
    return Fuzzy(layers[0], layers[1] if len(layers) > 1 else None)


def with_sides(number: Fuzzy, curves: Sequence[Curve], heights: Sequence[Floats]) -> Fuzzy:
    """The points with curves and heights, each left out if it says nothing."""
    if curves and (all(curve.degree in (0, 1) for curve in curves) or not len(number)):
        curves = ()
    if heights and (all((height == 1).all() for height in heights) or not len(number)):
        heights = ()
    return Fuzzy(number.upper, number.lower, tuple(curves), tuple(heights))


def layers_of(value: Quantity) -> tuple[Layer, ...]:
    """The layers, upper first. A crisp value is one layer of one point."""
    return value.layers if isinstance(value, Fuzzy) else ((value,),)


def has_curves(value: Quantity) -> bool:
    return isinstance(value, Fuzzy) and bool(value.curves)


def has_heights(value: Quantity) -> bool:
    return isinstance(value, Fuzzy) and bool(value.heights)


def curve_of(value: Quantity, layer: int = 0) -> Curve:
    """The sides of the upper (0) or the lower (-1) layer, with an entry for each of the value's."""
    if not isinstance(value, Fuzzy) or not value.curves:
        return Curve("straight", len(value), (), corners(value, layer))
    curve = value.curves[layer]
    return curve if curve.count == len(value) else curve.take(np.zeros(len(value), dtype=np.intp))


def height_of(value: Quantity, layer: int = 0) -> Floats:
    return value.heights[layer] if isinstance(value, Fuzzy) and value.heights else np.ones(1)


def widened_layer(layer: Layer, size: int) -> Layer:
    if len(layer) == size:
        return layer
    return layer * size if len(layer) == 1 else tuple(layer[point] for point in _WIDENINGS[len(layer), size])


def widened(value: Quantity, size: int, type2: bool = False) -> Fuzzy:
    """The same numbers with `size` points a layer, and with two layers if `type2`."""
    if isinstance(value, Fuzzy) and len(value.upper) == size and is_type2(value) == type2:
        return value
    layers = [widened_layer(layer, size) for layer in layers_of(value)]
    number = Fuzzy(layers[0], layers[-1] if type2 else None)
    if not isinstance(value, Fuzzy) or not (value.curves or value.heights):
        return number
    kept = (0, -1) if type2 else (0,)
    curves, heights = ([items[k] for k in kept if items] for items in (value.curves, value.heights))
    return with_sides(number, curves, heights)  # type: ignore[arg-type]


def unified(*values: Quantity) -> list[Fuzzy]:
    """The values in the narrowest kind that holds them all. Crisp values alone get one point each."""
    sizes = {len(value.upper) for value in values if isinstance(value, Fuzzy)}
    size = 4 if len(sizes) > 1 else max(sizes, default=1)
    type2 = any(map(is_type2, values))
    return [widened(value, size, type2) for value in values]


def corners(value: Quantity, layer: int = 0) -> tuple[Crisp, Crisp, Crisp, Crisp]:
    """The ends of one layer's support and core, in ascending order: 0 is the upper layer and -1 the lower."""
    low, core_low, core_high, high = widened_layer(layers_of(value)[layer], 4)
    return low, core_low, core_high, high


def joined_quantities(parts: Sequence[Quantity]) -> Quantity:
    """The entries of all the parts, one after another."""
    if not any(isinstance(part, Fuzzy) for part in parts):
        return joined(parts)  # type: ignore[arg-type]
    alike = [part.expanded(len(part)) for part in unified(*parts)]
    by_layer = zip(*(part.layers for part in alike), strict=True)
    number = of_layers([tuple(map(joined, zip(*layers, strict=True))) for layers in by_layer])
    layers, curves, heights = range(len(number.layers)), [], []
    if any(map(has_curves, alike)):
        curves = [Curve.joined([curve_of(part, k) for part in alike if len(part)]) for k in layers]
    if any(map(has_heights, alike)):
        heights = [np.concatenate([np.resize(height_of(part, k), len(part)) for part in alike]) for k in layers]
    return with_sides(number, curves, heights)


def leaves_chord(number: Fuzzy, layer: int, rows: Ints, *further: Floats) -> Bools:
    """Whether a side of each row is off the line from its support to its core. After one operation on straight sides
    the usual probes show that. Others need `further` columns of levels."""
    curved = np.zeros(len(rows), dtype=bool)
    for levels in (*_PROBES, *further):
        if len(rest := np.flatnonzero(~curved)):
            curved[rest] = _is_off_chord(number, layer, rows[rest], levels)
    return curved


def _is_off_chord(number: Fuzzy, layer: int, rows: Ints, levels: Floats) -> Bools:
    ends = sampling.sampled(curve_of(number, layer), rows, np.zeros_like(rows), levels)
    low, core_low, core_high, high = (np.asarray(point)[rows % len(point)] for point in corners(number, layer))
    curved = np.zeros(len(rows), dtype=bool)
    with np.errstate(invalid="ignore"):
        for end, support, core in ((ends[0], low, core_low), (ends[1], high, core_high)):
            gaps = np.abs(end - np.asarray(between(support, core, levels)))
            curved |= (gaps > _STRAIGHT * np.maximum(np.abs(support), np.abs(core))).any(axis=0)
            curved |= np.isinf(support) & np.isfinite(core)
    return curved
