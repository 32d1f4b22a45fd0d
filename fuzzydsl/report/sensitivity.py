"""Ranges over all optima and shadow prices, an entry at a time and under the user's names."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzydsl.crisp.problem import Index, Label
from fuzzydsl.run.execution import Run


@dataclass(frozen=True)
class Range:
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
    price: float


def ranges_of(run: Run) -> list[Range] | None:
    if run.problem is None or run.solution is None or run.solution.ranges is None:
        return None
    found = []
    for variable in run.problem.variables:
        name = variable.origin.name
        points = run.solution.ranges.get(name, {})
        for entry, index in enumerate(_indices(variable.origin.index, variable.count)):
            found += [
                Range(name, index, part, low.item(entry), high.item(entry)) for part, (low, high) in points.items()
            ]
    return found


def duals_of(run: Run) -> list[Dual] | None:
    if run.problem is None or run.solution is None or run.solution.duals is None:
        return None
    return [
        Dual(origin.name, index, origin.part, price)
        for origin, prices in run.solution.duals
        for index, price in zip(_indices(origin.index, len(prices)), prices.tolist(), strict=True)
    ]


def _indices(index: Index, count: int) -> list[tuple[Label, ...]]:
    return list(zip(*index.columns(), strict=True)) if index.codes else [()] * count
