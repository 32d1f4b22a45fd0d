"""A smooth program whose terms read free columns that nearly repeat others, as the powers of a year do.

Along what tells them apart, a slope looks like rounding, so the checks pass far from the optimum. They are made
orthogonal, in their places.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows
from fuzzydsl.solvers.algebra import only_columns
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.methods.collinear import collinear_columns
from fuzzydsl.solvers.methods.smooth.search import Method, Task
from fuzzydsl.solvers.reductions.whitening import CollinearError, Whitening


def solve_whitened(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    if (found := _basis(program, task)) is None:
        return solve(program, task, hint)
    (columns, basis), squares = found, program.squares

    def turned(rows: SparseRows) -> SparseRows:
        mixed = SparseRows.from_dense(only_columns(rows, columns, len(program.cost)).dense(len(columns)) @ basis)
        mixed = mixed.with_entries(columns[mixed.columns].astype(np.int32), mixed.weights)
        return rows.keeping(~np.isin(rows.columns, columns)).plus(mixed).merged()

    def times(matrix: Floats, point: Floats) -> Floats:
        point = point.copy()
        point[columns] = matrix @ point[columns]
        return point

    white = replace(
        program,
        cost=times(basis.T, program.cost),
        rows=turned(program.rows),
        squares=squares and Squares(turned(squares.terms), squares.constant),
    )
    atoms = [
        replace(atom, arguments=tuple(Affine(e.problem, turned(e.terms), e.constant) for e in atom.arguments))
        for atom in task.atoms
    ]
    sample, start = (None if each is None else times(np.linalg.inv(basis), each) for each in (task.sample, hint))
    answer = solve(white, replace(task, atoms=atoms, sample=sample), start)
    if answer.values is None:
        ray = answer.ray if answer.status == "unbounded" else None
        return answer if ray is None else replace(answer, ray=times(basis, ray))
    values = with_atoms(task.atoms, times(basis, answer.values))
    return replace(answer, values=values, objective=program.objective_at(values), matrix=None)


def _basis(program: MatrixProgram, task: Task) -> tuple[Ints, Floats] | None:
    """The columns, and the matrix that gives their values from those of orthogonal ones."""
    is_free = np.isinf(program.lower) & np.isinf(program.upper)
    for atom in task.atoms:
        is_free[atom.start : atom.start + atom.count] = False
    if not task.atoms or np.count_nonzero(is_free) < 2:
        return None
    read = [each.terms for atom in task.atoms for each in atom.arguments]
    rows = SparseRows.stack([*read, *([program.squares.terms] if program.squares else [])])
    terms = replace(program.without_objective(), rows=rows, integer=program.integer | ~is_free)
    if len(columns := collinear_columns(terms)) < 2:
        return None
    if (whitening := Whitening.of(terms, np.ones(len(is_free)), columns)).doubtful:
        raise CollinearError
    lengths = np.linalg.norm(only_columns(rows, columns, len(is_free)).dense(len(columns)) @ whitening.basis, axis=0)
    return None if len(whitening.idle) else (columns, whitening.basis / lengths)
