"""The linear and quadratic part of a program, as one matrix."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

import numpy as np

from fuzzydsl.crisp.problem import Rows
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram, Squares
from fuzzydsl.solvers.program import Program

_Either = TypeVar("_Either", Program, MatrixProgram)


def matrix_of(program: Program) -> MatrixProgram:
    """The rows, the bounds and the first priority, to be minimised. Disjunctions and smooth atoms are left out."""
    integer = np.zeros(len(program.lower), dtype=bool)
    for block in program.columns:
        integer[block.start : block.stop] = block.integer
    terms = SparseRows.stack_shared([block.body.terms for block in program.rows])
    row_lower = _joined([_limits(block, "<=", -np.inf) for block in program.rows])
    row_upper = _joined([_limits(block, ">=", np.inf) for block in program.rows])
    cost, squares = np.zeros(len(integer)), None
    for priority in program.priorities[:1]:
        cost[priority.value.terms.columns] = priority.sign * priority.value.terms.weights
        squares = None if priority.squares is None else Squares(priority.squares.terms, priority.squares.constant)
    lower, upper = program.lower.copy(), program.upper.copy()
    return MatrixProgram(cost, terms, row_lower, row_upper, lower, upper, integer, squares)


def with_integers_at(program: _Either, point: Floats) -> _Either:
    """With each integer fixed at the nearest whole number to its value."""
    whole = np.clip(point.round(), program.lower, program.upper) + 0.0
    lower, upper = np.where(program.integer, whole, [program.lower, program.upper])
    return replace(program, lower=lower, upper=upper)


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
