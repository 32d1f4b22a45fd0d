"""Change the units of rows, columns and objective so that absolute tolerances mean the same everywhere.

With `x = C z`, the rows become `R A C z`, their bounds `R b`, and the objective is multiplied by `k`.
The diagonals R and C reduce the sum of `log^2 |entry|` over the matrix bordered by its bounds and costs, by
alternating means. All factors are powers of two, so nothing is rounded. Integer columns keep their unit.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.algebra import column_norms, row_extremes
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.reductions.base import Reduction

_SWEEPS = 4
# Data in this range need no scaling.
_MODEST = (1e-4, 1e6)
# Where typical bounds and costs are put, in powers of two. Large data stay large: `1e9 + noise` needs its last digits.
_TYPICAL = (2.0, 16.0)
_LARGEST, _FINITE, _FARTHEST = 50.0, 60.0, 500.0  # HiGHS takes a cost of 1e20 for infinite
_TAIL = 1e-14


@dataclass(frozen=True)
class Scaling(Reduction):
    rows: Floats
    columns: Floats
    objective: float

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        rows, squares = program.rows, program.squares
        if squares:
            root, terms = np.sqrt(self.objective), squares.terms
            weights = terms.weights * (root * self.columns)[terms.columns]
            squares = Squares(terms.with_entries(terms.columns, weights), root * squares.constant)
        return MatrixProgram(
            program.cost * self.columns * self.objective,
            rows.with_entries(rows.columns, rows.weights * self.columns[rows.columns] * rows.spread(self.rows)),
            program.row_lower * self.rows,
            program.row_upper * self.rows,
            program.lower / self.columns,
            program.upper / self.columns,
            program.integer,
            squares,
        )

    def restore(self, answer: Answer) -> Answer:
        values, duals, ray = answer.values, answer.row_duals, answer.ray
        return replace(
            answer,
            values=None if values is None else values * self.columns,
            row_duals=None if duals is None else duals * self.rows / self.objective,
            ray=None if ray is None else ray * (self.rows if answer.status == "infeasible" else self.columns),
            bound=None if answer.bound is None else answer.bound / self.objective,
        )


def unscaled(program: MatrixProgram) -> Scaling:
    return Scaling(np.ones(len(program.rows)), np.ones(len(program.cost)), 1.0)


def is_modest(program: MatrixProgram) -> bool:
    data = (program.rows.weights, program.cost, program.row_lower, program.row_upper, program.lower, program.upper)
    sizes = np.abs(np.concatenate(data))
    extreme = sizes[(sizes < _MODEST[0]) | (sizes > _MODEST[1])]
    return program.squares is None and not ((extreme > 0) & (extreme < np.inf)).any()


def decades(program: MatrixProgram) -> float:
    """The powers of ten from the smallest number to the largest. The 1 that bounds a binary is not one of them."""
    bounds = program.lower, program.upper[~program.integer | (program.upper != 1)]
    sizes = np.abs(np.concatenate([program.rows.weights, program.cost, program.row_lower, program.row_upper, *bounds]))
    sizes = sizes[(sizes > 0) & (sizes < np.inf)]
    return float(np.log10(sizes.max()) - np.log10(sizes.min())) if len(sizes) else 0.0


def natural(program: MatrixProgram) -> Scaling:
    """The program's own units where they will do."""
    return unscaled(program) if is_modest(program) else balanced(program)


def balanced(program: MatrixProgram, fine: bool = False) -> Scaling:
    """Factors that balance the matrix. `fine` brings the least bound and cost to 1, not the typical ones."""
    rows, columns = _equilibrated(program)
    logs = _logs if fine else _head_logs
    bounds = logs(np.concatenate([program.row_lower, program.row_upper, program.lower, program.upper]))
    if not program.integer.any():
        shift = _shift(bounds, bounds + np.concatenate([rows, rows, -columns, -columns]), fine)
        rows, columns = rows + shift, columns - shift
    rows, columns = (np.round(each).clip(-_FARTHEST, _FARTHEST) for each in (rows, columns))
    costs = logs(program.cost)
    scaled_costs = costs + columns
    if program.squares:
        curvatures = 2 * (logs(column_norms(program.squares.terms, len(columns))) + columns)
        costs = scaled_costs = np.fmax(scaled_costs, curvatures)
    shift = min(_shift(costs, scaled_costs, fine), _FINITE - np.fmax.reduce(scaled_costs, initial=-np.inf))
    # An even power, since the terms of a sum of squares take its root.
    return Scaling(np.exp2(rows), np.exp2(columns), float(4.0 ** np.round(shift / 2)))


def _logs(data: Floats) -> Floats:
    """The logarithms of the sizes. NaN stands for zero and infinity, which have no scale."""
    sizes = np.abs(data)
    return np.log2(np.where((sizes > 0) & (sizes < np.inf), sizes, np.nan))


def _head_logs(data: Floats) -> Floats:
    """Without tails, such as those of discount factors. A huge bound or penalty makes no tail of ordinary data."""
    logs = _logs(data)
    return np.where(logs < np.log2(_TAIL) + min(np.fmax.reduce(logs, axis=None, initial=-np.inf), 0.0), np.nan, logs)


def _shift(original: Floats, scaled: Floats, fine: bool) -> float:
    present = ~np.isnan(scaled)
    if not present.any():
        return 0.0
    original, scaled = np.sort(original[present]), np.sort(scaled[present])
    # The lower quartile, because many large bounds only stand for infinity.
    typical = len(scaled) // 4
    wanted = -scaled[0] if fine else min(max(original[typical], _TYPICAL[0]), _TYPICAL[1]) - scaled[typical]
    return float(min(wanted, _LARGEST - scaled[-1 if fine else typical]))


def _equilibrated(program: MatrixProgram) -> tuple[Floats, Floats]:
    """The logarithms of R and C."""
    matrix, count = _without_tails(program.rows, len(program.cost)), len(program.cost)
    entries = np.log2(np.abs(matrix.weights) + 5e-324)
    row_sums, column_sums = matrix.row_sums(entries), np.bincount(matrix.columns, entries, count)
    row_counts, column_counts = matrix.counts, np.bincount(matrix.columns, minlength=count)
    bounds = _Border(
        np.where(row_counts > 0, np.fmin(*_head_logs(np.array([program.row_lower, program.row_upper]))), np.nan)
    )
    costs = _Border(_head_logs(column_norms(program.squares.terms, count) if program.squares else program.cost))
    # A column in no row has only its own bounds to give it a unit.
    own = np.where(column_counts == 0, np.fmin(_logs(program.lower), _logs(program.upper)), np.nan)
    row_counts, column_counts = np.maximum(row_counts + bounds.present, 1), np.maximum(column_counts + costs.present, 1)
    rows, columns = np.zeros(len(matrix)), np.zeros(count)
    for _ in range(_SWEEPS):
        sums = column_sums + np.bincount(matrix.columns, matrix.spread(rows), count) + costs.centred(columns)
        columns = np.where(program.integer, 0.0, -sums / column_counts)
        rows = -(row_sums + matrix.row_sums(columns[matrix.columns]) + bounds.centred(rows)) / row_counts
    return rows, np.where(np.isnan(own) | program.integer, columns, np.minimum(own, columns))


def _without_tails(matrix: SparseRows, count: int) -> SparseRows:
    """An entry that is nothing beside its row and its column, as far out on a bell, must not choose their units."""
    sizes = np.abs(matrix.weights)
    if sizes.min(initial=np.inf) >= _TAIL * sizes.max(initial=0.0):
        return matrix
    of_rows, of_columns = row_extremes(matrix)[1], np.zeros(count)
    np.maximum.at(of_columns, matrix.columns, sizes)
    return matrix.keeping(sizes >= _TAIL * np.minimum(matrix.spread(of_rows), of_columns[matrix.columns]))


class _Border:
    """The logarithms of the bounds or the costs: one more column or row of the matrix, with a factor of its own."""

    def __init__(self, logs: Floats) -> None:
        self.present = ~np.isnan(logs)
        self.logs = np.where(self.present, logs, 0.0)
        self.count = max(1, np.count_nonzero(self.present))

    def centred(self, factors: Floats) -> Floats:
        return self.logs - self.present * ((self.logs + factors) @ self.present / self.count)
