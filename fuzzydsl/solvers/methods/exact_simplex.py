"""The simplex method in fractions, for a small LP or QP on which floating point proves too little.

Each number is read as the shortest decimal that rounds to it, which is what the user wrote. Every row has a variable
for its activity, and the tableau gives the basic variables in terms of the others. While some are out of bounds, the
objective is the sum of their violations. Bland's rule prevents cycles.

Squares follow Beale's method. Where the objective stops falling before a bound is met, its slope along that direction
becomes a free non-basic variable, so that later steps on that face keep it at 0.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.proofs import certificates

_MOST_CELLS = 1_000
_MOST_CURVED_COLUMNS = 20
_NOISE = 1e-14  # a coefficient this far below another may be what rounding left of 0
_ROUNDING = 1e-14  # of a row's terms


def is_small(program: MatrixProgram) -> bool:
    count, squared = len(program.cost), len(program.squares.terms) if program.squares else 0
    return (len(program.rows) + squared) * count <= _MOST_CELLS and (not squared or count <= _MOST_CURVED_COLUMNS)


def confirmed(program: MatrixProgram, answer: Answer, controls: Controls) -> Answer:
    """The answer, unless its proof leaves room for another, and fractions find one that is not rounding."""
    if not is_small(program) or not certificates.is_delicate(program, answer):
        return answer
    sizes = np.abs(program.rows.weights)
    if sizes.min(initial=np.inf) < _NOISE * sizes.max(initial=0):
        return answer
    exact = solve_exactly(program, controls)
    if exact.values is not None:
        if answer.values is None:
            return exact
        rounding = _NOISE * certificates.objective_terms(program, exact.values)
        return (
            exact
            if abs(program.objective_at(exact.values) - program.objective_at(answer.values)) > rounding
            else answer
        )
    proves = certificates.proves_unbounded if exact.status == "unbounded" else certificates.proves_infeasible
    return exact if exact.ray is not None and proves(program, exact.ray) else answer


def solve_exactly(program: MatrixProgram, controls: Controls) -> Answer:
    """Rows that miss each other only by the rounding of their data, as `3 x = 1` and `x = 1 / 3` do, count as met."""
    try:
        return _solved(program, controls)
    except OverflowError:
        raise SolverError(
            "the optimum is too large to hold", help="give the variables bounds or larger units"
        ) from None


def _solved(program: MatrixProgram, controls: Controls) -> Answer:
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
        squares = program.squares or Squares(SparseRows.empty(0), np.zeros(0))
        self.terms, self.constant = _fractions(squares.terms.dense(self.count)), _fractions(squares.constant)
        self.first_slope = len(self.values)

    def point(self) -> Floats:
        return self.values[: self.count].astype(float)

    def solve(self, controls: Controls) -> Answer:
        while controls.seconds_left:
            basic, nonbasic, values = self.basic, self.nonbasic, self.values
            sides = (values > self.upper).astype(int) - (values < self.lower)
            residuals = self.terms @ values[: self.count] + self.constant
            reduced = self._reduced(sides.astype(object) if sides.any() else self.cost + self._slopes(residuals))
            improving = np.where(reduced < 0, (values < self.upper)[nonbasic], (values > self.lower)[nonbasic])
            candidates = np.flatnonzero(improving & (reduced != 0))
            if not len(candidates):
                prices = -sides.astype(float)
                prices[nonbasic] = reduced
                if sides.any():
                    return Answer("infeasible", ray=prices[self.count : self.first_slope])
                return Answer("optimal", self.point(), row_duals=prices[self.count : self.first_slope])
            is_at_bound = (values == self.lower) | (values == self.upper)
            place = min(candidates.tolist(), key=lambda each: (is_at_bound[nonbasic[each]], nonbasic[each]))
            direction = np.zeros(len(values), dtype=object)
            direction[nonbasic[place]] = sign = 1 if reduced[place] < 0 else -1
            direction[basic] = sign * self.entries[:, place]
            block, moves = self._first_block(direction, sides), self.terms @ direction[: self.count]
            if not sides.any() and (curvature := 2 * moves @ moves):
                length = abs(reduced[place]) / curvature
                if block is None or length < block[0]:
                    self.values = values + length * direction
                    self._hold_slope(self._reduced(self._slopes(moves)), place)
                    continue
            if block is None:
                return Answer("unbounded", ray=direction[: self.count].astype(float))
            self.values = values + block[0] * direction
            if block[1] != nonbasic[place]:
                self._pivot(int((basic == block[1]).argmax()), place)
            self._release_slopes()
        return Answer("limit")

    def _reduced(self, cost: Any) -> Any:
        return cost[self.nonbasic] + cost[self.basic] @ self.entries

    def _slopes(self, residuals: Any) -> Any:
        """The gradient of the squares in every variable."""
        return np.append(2 * residuals @ self.terms, np.zeros(len(self.values) - self.count, dtype=object))

    def _hold_slope(self, row: Any, place: int) -> None:
        self.entries, self.basic = np.vstack([self.entries, row]), np.append(self.basic, len(self.values))
        self.values, self.cost = np.append(self.values, 0), np.append(self.cost, 0)
        self.lower, self.upper = np.append(self.lower, -np.inf), np.append(self.upper, np.inf)
        self._pivot(len(self.basic) - 1, place)

    def _release_slopes(self) -> None:
        """On another face they mean nothing, and would only make the fractions grow."""
        kept = self.first_slope
        for place in np.flatnonzero(self.nonbasic >= kept):
            rows = np.flatnonzero((self.basic < kept) & (self.entries[:, place] != 0))
            is_inside = ((self.values > self.lower) & (self.values < self.upper))[self.basic[rows]]
            self._pivot(int(rows[is_inside.argmax()]), int(place))
        self.entries, self.basic = self.entries[self.basic < kept], self.basic[self.basic < kept]
        self.values, self.cost = self.values[:kept], self.cost[:kept]
        self.lower, self.upper = self.lower[:kept], self.upper[:kept]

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
