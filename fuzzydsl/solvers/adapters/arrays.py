"""Read a Pyomo model whose components are still deferred, without building one expression."""

from __future__ import annotations

import numpy as np
import pyomo.core as pyo

from fuzzydsl.crisp.problem import Atom, Rows
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram, Squares


def arrays_of(model: pyo.ConcreteModel) -> tuple[MatrixProgram, list[Atom]]:
    """The linear and quadratic part, to be minimised, and the smooth atoms."""
    variables = [component.block for component in model.component_map(pyo.Var).values()]
    lower, upper = (_joined([block[side] for block in variables]) for side in (1, 2))
    integer = np.zeros(len(lower), dtype=bool)
    for variable, _, _ in variables:
        integer[variable.start : variable.stop] = variable.integer

    rows: list[Rows] = []
    atoms: list[Atom] = []
    for component in model.component_map(pyo.Constraint, active=True).values():
        if isinstance(component.block, Atom):
            atoms.append(component.block)
        else:
            rows += component.block
    terms = SparseRows.stack([block.body.terms for block in rows])
    row_lower = _joined([_limits(block, "<=", -np.inf) for block in rows])
    row_upper = _joined([_limits(block, ">=", np.inf) for block in rows])

    cost, squares = np.zeros(len(lower)), None
    for component in model.component_map(pyo.Objective, active=True).values():
        level = component.block
        cost[level.value.terms.columns] = level.sign * level.value.terms.weights
        squares = None if level.squares is None else Squares(level.squares.terms, level.squares.constant)
    return MatrixProgram(cost, terms, row_lower, row_upper, lower, upper, integer, squares), atoms


def violation(matrix: MatrixProgram, values: Floats) -> float:
    """The most by which a row or a bound is missed, relative to its terms if they exceed 1."""
    terms = matrix.rows.weights * values[matrix.rows.columns]
    activity, size = matrix.rows.row_sums(terms), np.maximum(matrix.rows.row_sums(np.abs(terms)), 1)
    by_row = np.maximum(matrix.row_lower - activity, activity - matrix.row_upper) / size
    by_bound = np.maximum(matrix.lower - values, values - matrix.upper) / np.maximum(np.abs(values), 1)
    return float(np.concatenate([by_row, by_bound]).max(initial=0))


def _limits(rows: Rows, open_sense: str, infinity: float) -> Floats:
    return np.full(len(rows.body), infinity) if rows.sense == open_sense else -rows.body.constant


def _joined(parts: list[Floats]) -> Floats:
    return np.concatenate(parts) if parts else np.zeros(0)
