"""The LP and free MPS formats, in the part of each that GLPK, CBC, HiGHS and SCIP all read alike.

Neither format has a standard, and Pyomo's writers go beyond that common part. So nothing is left to a default: every
column has both its bounds, the objective's constant is the cost of a column fixed at 1, and an MPS file minimises.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise

import numpy as np

from fuzzydsl.crisp.sparse import SparseRows, owners_of
from fuzzydsl.solvers.matrix import MatrixProgram


@dataclass(frozen=True)
class NamedProgram:
    """`matrix` has no constant but that of its squares. Its last column is fixed at 1, and it has a row."""

    name: str
    objective: str
    columns: Sequence[str]
    rows: Sequence[str]
    matrix: MatrixProgram
    maximize: bool  # then the model's objective is the negative of the matrix's


def lp_lines(program: NamedProgram) -> Iterator[str]:
    matrix, names, sign = program.matrix, program.columns, -1 if program.maximize else 1
    cost, hessian = _expanded(matrix)
    yield from (f"\\ {program.name}", "maximize" if program.maximize else "minimize", f" {program.objective}:")
    yield from (f"  {sign * weight + 0.0:+} {name}" for weight, name in zip(cost, names, strict=True))
    if hessian:
        yield "  + ["
        # SCIP refuses `x ^ 2`. CBC, which has no squares in this format, takes `x^2` for a name, but refuses `x * x`.
        for (i, j), weight in hessian.items():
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
    cost, hessian = _expanded(matrix)
    if program.maximize:
        yield f"* The model maximizes {program.objective}. This file minimizes its negative."
    yield from (f"NAME {program.name} FREE", "ROWS", f" N {program.objective}")  # without FREE, CBC guesses each line
    kinds = {"<=": "L", ">=": "G", "=": "E"}
    yield from (f" {kinds[sense]} {name}" for name, (sense, _) in zip(program.rows, sides, strict=True))
    yield "COLUMNS"
    by_column = _entries(_transposed(matrix.rows, len(names)))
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
    if hessian:
        yield "QUADOBJ"
        yield from (f" {names[i]} {names[j]} {weight}" for (i, j), weight in hessian.items())
    yield "ENDATA"


def _expanded(matrix: MatrixProgram) -> tuple[list[float], dict[tuple[int, int], float]]:
    """The objective as c'x + x'Qx / 2: c, and the upper triangle of Q."""
    cost, hessian = matrix.cost.copy(), defaultdict[tuple[int, int], float](float)
    if (squares := matrix.squares) is not None:
        np.add.at(cost, squares.terms.columns, 2 * squares.terms.weights * squares.terms.spread(squares.constant))
        cost[-1] += squares.constant @ squares.constant
        for terms in _entries(squares.terms.merged()):
            for (i, left), (j, right) in combinations_with_replacement(sorted(terms), 2):
                hessian[i, j] += 2 * left * right
    return cost.tolist(), {pair: weight for pair, weight in sorted(hessian.items()) if weight}


def _entries(rows: SparseRows) -> Iterator[list[tuple[int, float]]]:
    entries = list(zip(rows.columns.tolist(), rows.weights.tolist(), strict=True))
    return (entries[start:stop] for start, stop in pairwise(rows.starts.tolist()))


def _transposed(rows: SparseRows, width: int) -> SparseRows:
    order = np.argsort(rows.columns, kind="stable")
    starts = np.searchsorted(rows.columns[order], np.arange(width + 1))
    return SparseRows(starts, owners_of(rows.counts)[order], rows.weights[order])


def _sides(matrix: MatrixProgram) -> Iterator[tuple[str, float]]:
    for lower, upper in zip(matrix.row_lower.tolist(), matrix.row_upper.tolist(), strict=True):
        yield ("=", lower + 0.0) if lower == upper else ("<=", upper + 0.0) if lower == -np.inf else (">=", lower + 0.0)
