"""Ranges over all optima and shadow prices, an entry at a time and under the user's names."""

from __future__ import annotations

import math
from dataclasses import dataclass

from fuzzydsl.crisp.problem import Index, Label
from fuzzydsl.run.execution import Run


@dataclass(frozen=True)
class SensitivityRange:
    variable: str
    index: tuple[Label, ...]
    part: str
    least: float
    greatest: float


@dataclass(frozen=True)
class Dual:
    constraint: str
    index: tuple[Label, ...]
    part: str
    price: float | None
    limit: float | None  # the constant on the right side
    least: float | None  # the price holds while that lies in this range
    greatest: float | None


def ranges_of(run: Run) -> list[SensitivityRange] | None:
    if run.problem is None or run.solution is None or run.solution.ranges is None:
        return None
    found = []
    for variable in run.problem.variables:
        name = variable.origin.name
        points = run.solution.ranges.get(name, {})
        for entry, index in enumerate(_indices(variable.origin.index, variable.count)):
            found += [
                SensitivityRange(name, index, part, low.item(entry), high.item(entry))
                for part, (low, high) in points.items()
            ]
    return found


def duals_of(run: Run) -> list[Dual] | None:
    if run.problem is None or run.solution is None or run.solution.duals is None:
        return None
    return [
        Dual(block.origin.name, index, block.origin.part, *(None if math.isnan(x) else x for x in figures))
        for block in run.solution.duals
        for index, *figures in zip(
            _indices(block.origin.index, len(block.price)),
            *(numbers.tolist() for numbers in (block.price, block.limit, block.least, block.greatest)),
            strict=True,
        )
    ]


def _indices(index: Index, count: int) -> list[tuple[Label, ...]]:
    return list(zip(*index.columns(), strict=True)) if index.codes else [()] * count
