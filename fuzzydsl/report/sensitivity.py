"""The gap, ranges over all optima and shadow prices, an entry at a time and under the user's names."""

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
    price: float
    limit: float  # the constant on the right side
    least: float | None  # the price holds while that lies in this range
    greatest: float | None


def bound_of(run: Run) -> float | None:
    return None if run.problem is None or run.solution is None else run.solution.bound


def gap_of(run: Run) -> float | None:
    """The distance from the objective to its bound, as a share of the objective."""
    if run.solution is None or (bound := bound_of(run)) is None or not run.solution.objective:
        return None
    objective = run.solution.objective[0]
    return 0.0 if bound == objective else abs(bound - objective) / abs(objective) if objective else math.inf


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
        Dual(block.origin.name, index, block.origin.part, price, limit, *(None if math.isnan(x) else x for x in ends))
        for block in run.solution.duals
        for index, price, limit, *ends in zip(
            _indices(block.origin.index, len(block.price)),
            *(numbers.tolist() for numbers in (block.price, block.limit, block.least, block.greatest)),
            strict=True,
        )
    ]


def _indices(index: Index, count: int) -> list[tuple[Label, ...]]:
    return list(zip(*index.columns(), strict=True)) if index.codes else [()] * count
