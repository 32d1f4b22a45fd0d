"""Fuzzy numbers whose points are in columns named for them."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzydsl.data.cells.views import PointCells
from fuzzydsl.values.table import Sheet

# The widest come first. Of two layers, the lower is before the bar.
_NAMINGS = (
    "l1 l2 l3 l4 | u1 u2 u3 u4",
    "lower_low lower_core_low lower_core_high lower_high | upper_low upper_core_low upper_core_high upper_high",
    "lower_low lower_center lower_high | upper_low upper_center upper_high",
    "lower_low center lower_high | upper_low center upper_high",
    "low core_low core_high high",
    "low center high",
    "low centre high",
    "low mid high",
    "center left right",
    "low high",
)


@dataclass(frozen=True)
class PointColumns:
    layers: tuple[tuple[str, ...], ...]
    spreads: bool

    @property
    def headers(self) -> set[str]:
        return {header for layer in self.layers for header in layer}

    def cells(self, sheet: Sheet) -> PointCells:
        return PointCells(tuple(tuple(map(sheet.column, layer)) for layer in self.layers), self.spreads)


def point_columns(sheet: Sheet, parameter: str) -> PointColumns | None:
    """Columns such as `low, center, high`, or `cost_low, cost_center, cost_high` for the parameter `cost`."""
    if sheet.find(parameter):
        return None
    for prefix in (f"{parameter}_", ""):
        for naming in _NAMINGS:
            layers = [[sheet.find(prefix + name) or "" for name in layer.split()] for layer in naming.split("|")]
            if all(map(all, layers)):
                found = PointColumns(tuple(map(tuple, layers)), naming.endswith("right"))
                return None if naming == "low high" and _has_column_between(sheet, *layers[0]) else found
    return None


def _has_column_between(sheet: Sheet, low: str, high: str) -> bool:
    """`low, likely, high` is a triangle under a name that we do not know, not an interval."""
    return abs(sheet.headers.index(high) - sheet.headers.index(low)) > 1
