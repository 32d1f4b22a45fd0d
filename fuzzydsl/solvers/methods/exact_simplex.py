"""The simplex method in fractions, for a small LP on which floating point proves nothing.

Each number is read as the shortest decimal that rounds to it, which is what the user wrote. Every row has a variable
for its activity, and the tableau gives the basic variables in terms of the others. While some are out of bounds, the
objective is the sum of their violations. Bland's rule prevents cycles.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram

_MOST_CELLS = 1_000
_ROUNDING = 1e-14  # of a row's terms


def is_small(program: MatrixProgram) -> bool:
    return len(program.rows) * len(program.cost) <= _MOST_CELLS


def solve_exactly(program: MatrixProgram, controls: Controls) -> Answer:
    """Rows that miss each other only by the rounding of their data, as `3 x = 1` and `x = 1 / 3` do, count as met."""
    tableau = _Tableau(program)
    answer = tableau.solve(controls)
    if answer.status != "infeasible":
        return answer
    room = _ROUNDING * magnitudes(program.rows).dot(np.abs(tableau.point()))
    widened = replace(program, row_lower=program.row_lower - room, row_upper=program.row_upper + room)
    return _Tableau(widened).solve(controls)


def _fractions(numbers: Floats) -> Any:
    """An infinite bound stays a float, which compares correctly with any fraction."""
    exact = [Fraction(repr(number)) if abs(number) < np.inf else number for number in numbers.ravel().tolist()]
    return np.array(exact, dtype=object).reshape(numbers.shape)


class _Tableau:
    def __init__(self, program: MatrixProgram) -> None:
        self.count, height = len(program.cost), len(program.rows)
        self.entries = _fractions(program.rows.dense(self.count))
        self.cost = _fractions(np.append(program.cost, np.zeros(height)))
        self.lower = _fractions(np.append(program.lower, program.row_lower))
        self.upper = _fractions(np.append(program.upper, program.row_upper))
        self.nonbasic, self.basic = np.arange(self.count), self.count + np.arange(height)
        start = _fractions(np.clip(0.0, program.lower, program.upper))
        self.values = np.append(start, self.entries @ start)

    def point(self) -> Floats:
        return self.values[: self.count].astype(float)

    def solve(self, controls: Controls) -> Answer:
        while controls.seconds_left:
            basic, nonbasic, values = self.basic, self.nonbasic, self.values
            sides = (values > self.upper).astype(int) - (values < self.lower)
            cost = sides.astype(object) if sides.any() else self.cost
            reduced = cost[nonbasic] + cost[basic] @ self.entries
            improving = np.where(reduced < 0, (values < self.upper)[nonbasic], (values > self.lower)[nonbasic])
            candidates = np.flatnonzero(improving & (reduced != 0))
            if not len(candidates):
                prices = -sides.astype(float)
                prices[nonbasic] = reduced
                if sides.any():
                    return Answer("infeasible", ray=prices[self.count :])
                return Answer("optimal", self.point(), row_duals=prices[self.count :])
            place = candidates[nonbasic[candidates].argmin()]
            direction = np.zeros(len(values), dtype=object)
            direction[nonbasic[place]] = sign = 1 if reduced[place] < 0 else -1
            direction[basic] = sign * self.entries[:, place]
            if (block := self._first_block(direction, sides)) is None:
                return Answer("unbounded", ray=direction[: self.count].astype(float))
            self.values = values + block[0] * direction
            if block[1] != nonbasic[place]:
                self._pivot(int((basic == block[1]).argmax()), place)
        return Answer("limit")

    def _first_block(self, direction: Any, sides: Any) -> tuple[Fraction, int] | None:
        """The longest step, and the variable that then reaches a bound. One that is out of bounds stops on entering."""
        blocks = []
        for variable in np.flatnonzero((direction != 0) & (direction * sides <= 0)).tolist():
            is_upper = sides[variable] > 0 if sides[variable] else direction[variable] > 0
            if abs(bound := (self.upper if is_upper else self.lower)[variable]) < np.inf:
                blocks.append(((bound - self.values[variable]) / direction[variable], variable))
        return min(blocks, default=None)

    def _pivot(self, row: int, place: int) -> None:
        column = self.entries[:, place].copy()
        solved = -self.entries[row] / column[row]
        solved[place] = 1 / column[row]
        self.entries[:, place] = Fraction(0)
        touched = np.flatnonzero(column != 0)
        self.entries[touched] += np.outer(column[touched], solved)
        self.entries[row] = solved
        self.basic[row], self.nonbasic[place] = self.nonbasic[place], self.basic[row]
