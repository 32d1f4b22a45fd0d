"""The LP and free MPS formats, in the part of each that GLPK, CBC, HiGHS and SCIP all read alike.

Neither format has a standard, and Pyomo's writers go beyond that common part. So nothing is left to a default: every
column has both its bounds, the objective's constant is the cost of a column fixed at 1, and an MPS file minimises.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.algebra import column_norms
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.proofs.certificates import gradient
from fuzzydsl.solvers.reductions.squares import hessian

_CANCELLED = 1e-14  # of the terms of a sum


@dataclass(frozen=True)
class NamedProgram:
    """`matrix` has no squares. Its last column is fixed at 1, and it has a row."""

    name: str
    objective: str
    columns: Sequence[str]
    rows: Sequence[str]
    matrix: MatrixProgram
    hessian: SparseRows  # the upper triangle of Q, which adds x'Qx / 2 to the objective
    maximize: bool  # then the model's objective is the negative of the matrix's


def lp_lines(program: NamedProgram) -> Iterator[str]:
    matrix, names, sign = program.matrix, program.columns, -1 if program.maximize else 1
    cost, products = matrix.cost.tolist(), _products(program)
    yield from (f"\\ {program.name}", "maximize" if program.maximize else "minimize", f" {program.objective}:")
    yield from (f"  {sign * weight + 0.0:+} {name}" for weight, name in zip(cost, names, strict=True))
    if products:
        yield "  + ["
        # SCIP refuses `x ^ 2`. CBC, which has no squares in this format, takes `x^2` for a name, but refuses `x * x`.
        for i, j, weight in products:
            yield f"  {sign * weight * (1 if i == j else 2):+} {names[i]} * {names[j]}"
        yield "  ] / 2"
    yield "subject to"
    for name, terms, (sense, limit) in zip(program.rows, _entries(matrix.rows), _sides(matrix), strict=True):
        yield f" {name}:"
        yield from (f"  {weight:+} {names[column]}" for column, weight in terms or [(-1, 0.0)])
        yield f"  {sense} {limit}"
    yield "bounds"
    for name, lower, upper in zip(names, matrix.lower.tolist(), matrix.upper.tolist(), strict=True):
        yield f" {lower + 0.0} <= {name} <= {upper + 0.0:+}"
    if matrix.integer.any():
        yield "general"
        yield from (f" {names[column]}" for column in np.flatnonzero(matrix.integer).tolist())
    yield "end"


def mps_lines(program: NamedProgram) -> Iterator[str]:
    matrix, names, sides = program.matrix, program.columns, list(_sides(program.matrix))
    cost, products = matrix.cost.tolist(), _products(program)
    if program.maximize:
        yield f"* The model maximizes {program.objective}. This file minimizes its negative."
    yield from (f"NAME {program.name} FREE", "ROWS", f" N {program.objective}")  # without FREE, CBC guesses each line
    kinds = {"<=": "L", ">=": "G", "=": "E"}
    yield from (f" {kinds[sense]} {name}" for name, (sense, _) in zip(program.rows, sides, strict=True))
    yield "COLUMNS"
    by_column = _entries(matrix.rows.transposed(len(names)))
    for name, weight, terms, is_integer in zip(names, cost, by_column, matrix.integer.tolist(), strict=True):
        yield from [" MARKER 'MARKER' 'INTORG'"] * is_integer
        yield f" {name} {program.objective} {weight + 0.0}"
        yield from (f" {name} {program.rows[row]} {each}" for row, each in terms)
        yield from [" MARKER 'MARKER' 'INTEND'"] * is_integer
    yield "RHS"
    yield from (f" RHS {name} {limit}" for name, (_, limit) in zip(program.rows, sides, strict=True))
    yield "BOUNDS"
    for name, lower, upper in zip(names, matrix.lower.tolist(), matrix.upper.tolist(), strict=True):
        if lower == -np.inf and upper == np.inf:
            yield f" FR BOUND {name}"
            continue
        yield f" MI BOUND {name}" if lower == -np.inf else f" LO BOUND {name} {lower + 0.0}"
        yield f" PL BOUND {name}" if upper == np.inf else f" UP BOUND {name} {upper + 0.0}"
    if products:
        yield "QUADOBJ"
        yield from (f" {names[i]} {names[j]} {weight}" for i, j, weight in products)
    yield "ENDATA"


def expanded(matrix: MatrixProgram) -> tuple[Floats, SparseRows]:
    """The objective as c'x + x'Qx / 2: c, and the upper triangle of Q. What is left of a cancellation is 0."""
    count = len(matrix.cost)
    if (squares := matrix.squares) is None:
        return matrix.cost, SparseRows.empty(count)
    cost, sizes = gradient(matrix, np.zeros(count))
    cost = np.where(np.abs(cost) > _CANCELLED * sizes, cost, 0.0)
    cost[-1] += squares.constant @ squares.constant
    half, norms = hessian(replace(squares, terms=squares.terms.merged()), count), column_norms(squares.terms, count)
    return cost, half.keeping(np.abs(half.weights) > _CANCELLED * half.spread(norms) * norms[half.columns])


def _products(program: NamedProgram) -> list[tuple[int, int, float]]:
    return [(i, j, weight) for i, terms in enumerate(_entries(program.hessian)) for j, weight in terms]


def _entries(rows: SparseRows) -> Iterator[list[tuple[int, float]]]:
    entries = list(zip(rows.columns.tolist(), rows.weights.tolist(), strict=True))
    return (entries[start:stop] for start, stop in pairwise(rows.starts.tolist()))


def _sides(matrix: MatrixProgram) -> Iterator[tuple[str, float]]:
    for lower, upper in zip(matrix.row_lower.tolist(), matrix.row_upper.tolist(), strict=True):
        yield ("=", lower + 0.0) if lower == upper else ("<=", upper + 0.0) if lower == -np.inf else (">=", lower + 0.0)
