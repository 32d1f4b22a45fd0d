"""A smooth program with columns that nearly repeat others, as the powers of a year do, or with such equations.

Along what tells them apart, a slope or a breach looks like rounding, so the checks pass far from the optimum. They are
made orthogonal, in their places.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows
from fuzzydsl.solvers.algebra import SINGULAR, only_columns
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, Squares
from fuzzydsl.solvers.methods.smooth.search import Method, Task
from fuzzydsl.solvers.reductions.weak_columns import collinear_columns, is_full
from fuzzydsl.solvers.reductions.whitening import CollinearError, Whitening

_CANCELLED, _TIGHT, _GAIN, _WIDE = 1e-12, 1e-7, 1e-6, 1e-5  # of the terms
_MOST_EQUATIONS, _MOST_COLUMNS = 30, 10_000


def solve_whitened(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    """Bounded columns would lose the box that a search needs, so they are made orthogonal only where it is wide."""
    if not task.atoms:
        return solve(program, task, hint)
    is_free = np.isinf(program.lower) & np.isinf(program.upper)

    def with_free_columns() -> Answer:
        if free := _Basis.of(program, task, is_free):
            return _in_basis(free, solve, program, task, hint)
        return _with_orthogonal_equations(solve, program, task, hint)

    whole = None if task.sample is None or program.integer.any() else _Basis.of(program, task, np.ones_like(is_free))
    if task.sample is None or whole is None or is_free[whole.columns].all():
        return with_free_columns()
    plain = None if whole.room(program, task.sample) > _WIDE else with_free_columns()
    if plain is not None and plain.values is not None and whole.room(program, plain.values) < _GAIN:
        return plain
    if (white := _in_basis(whole, solve, program, task, hint)).status != "limit":
        return white
    plain = plain or with_free_columns()
    if white.objective is None or plain.objective is None:
        return plain if white.objective is None else white
    return white if white.objective < plain.objective - _GAIN * abs(plain.objective) else plain


@dataclass(frozen=True)
class _Basis:
    """`matrix` gives the values of the `columns` from those of orthogonal ones, each of which moves the terms by 1."""

    columns: Ints
    matrix: Floats
    doubtful: bool

    @classmethod
    def of(cls, program: MatrixProgram, task: Task, is_allowed: Bools) -> _Basis | None:
        is_left, count = program.integer | ~is_allowed, len(program.cost)
        for atom in task.atoms:
            is_left[atom.start : atom.start + atom.count] = True
        if count - np.count_nonzero(is_left) < 2:
            return None
        read = [each.terms for atom in task.atoms for each in atom.arguments]
        rows = SparseRows.stack([*read, *([program.squares.terms] if program.squares else []), program.rows])
        terms = replace(program.without_objective(), rows=rows, integer=is_left)
        if len(columns := collinear_columns(terms)) < 2:  # among few rows, residuals that are variables hide them
            counts = np.bincount(rows.columns, minlength=count)
            if len(columns := collinear_columns(replace(terms, integer=is_left | (2 * counts < counts.max())))) < 2:
                return None
        own = only_columns(rows, columns, count)
        kept = np.flatnonzero(is_full(own) | (np.arange(len(rows)) < len(rows) - len(program.rows)))
        whitening = Whitening.of(replace(terms, rows=rows.take(kept)), np.ones(count), columns)
        lengths = np.linalg.norm(own.take(kept).dense(len(columns)) @ whitening.basis, axis=0)
        idle = whitening.idle / np.abs(whitening.idle).max(axis=1, keepdims=True, initial=0.0)
        return cls(columns, np.column_stack([whitening.basis / lengths, idle.T]), whitening.doubtful)

    def room(self, program: MatrixProgram, values: Floats) -> float:
        """How far the bounds let the point move along the direction that is hardest to see."""
        direction = self.matrix[:, np.abs(self.matrix).max(axis=0).argmax()]
        ends = (np.array([program.lower, program.upper]) - values)[:, self.columns]
        steps = np.sort(ends[:, direction != 0] / direction[direction != 0], axis=0)
        return float(steps[1].min() - steps[0].max())


def _in_basis(found: _Basis, solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    if found.doubtful:
        raise CollinearError
    columns, basis, squares = found.columns, found.matrix, program.squares

    def turned(rows: SparseRows) -> SparseRows:
        own = only_columns(rows, columns, len(program.cost)).dense(len(columns))
        mixed = SparseRows.from_dense(_product(own, basis))
        mixed = mixed.with_entries(columns[mixed.columns].astype(np.int32), mixed.weights)
        return rows.keeping(~np.isin(rows.columns, columns)).plus(mixed).merged()

    def times(matrix: Floats, point: Floats) -> Floats:
        point = point.copy()
        point[columns] = matrix @ point[columns]
        return point

    # Their bounds become rows.
    bounded = columns[np.isfinite([program.lower[columns], program.upper[columns]]).any(axis=0)]
    stated = program.with_rows(SparseRows.units(bounded), program.lower[bounded], program.upper[bounded])
    cost, lower, upper = program.cost.copy(), program.lower.copy(), program.upper.copy()
    cost[columns], lower[columns], upper[columns] = _product(cost[columns], basis), -np.inf, np.inf
    white = replace(stated, cost=cost, rows=turned(stated.rows), lower=lower, upper=upper)
    white = replace(white, squares=squares and Squares(turned(squares.terms), squares.constant))
    atoms = [
        replace(atom, arguments=tuple(Affine(e.problem, turned(e.terms), e.constant) for e in atom.arguments))
        for atom in task.atoms
    ]
    sample, start = (None if each is None else times(np.linalg.inv(basis), each) for each in (task.sample, hint))
    answer = solve(white, replace(task, atoms=atoms, sample=sample), start)
    if answer.values is None:
        ray = answer.ray if answer.status == "unbounded" else None
        return replace(answer, ray=None if ray is None else times(basis, ray))
    values, sizes = times(basis, answer.values), times(np.abs(basis), np.abs(answer.values))
    ends = np.where(values - program.lower < program.upper - values, program.lower, program.upper)
    room = np.minimum(values - program.lower, program.upper - values)
    if len(tight := bounded[room[bounded] < _TIGHT * sizes[bounded]]):
        # To put one at its bound alone would move the terms far, so the others are found again.
        lower, upper = program.lower.copy(), program.upper.copy()
        lower[tight] = upper[tight] = values[tight] = ends[tight]
        again = solve_whitened(solve, replace(program, lower=lower, upper=upper), task, with_atoms(task.atoms, values))
        return again if answer.status == again.status == "optimal" else Answer("limit", again.values, again.objective)
    values, duals = with_atoms(task.atoms, values), answer.row_duals
    duals = None if duals is None else duals[: len(program.rows)]
    return replace(answer, values=values, objective=program.objective_at(values), row_duals=duals, matrix=None)


def _product(rows: Floats, basis: Floats) -> Floats:
    """Without the rounding that is left along a direction which changes none of the rows."""
    product = rows @ basis
    is_idle = np.abs(np.atleast_2d(product)) <= _CANCELLED * np.atleast_2d(np.abs(rows) @ np.abs(basis))
    return product * ~is_idle.all(axis=0)


def _with_orthogonal_equations(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    count = len(program.cost)
    own = np.flatnonzero((program.row_lower == program.row_upper) & (program.rows.counts > 2))
    if not 2 <= len(own) <= min(_MOST_EQUATIONS, count) or count > _MOST_COLUMNS or program.integer.any():
        return solve(program, task, hint)
    rows = program.rows.take(own).dense(count)
    lengths, widths = np.linalg.norm(rows, axis=1, keepdims=True), np.abs(rows).max(axis=0)
    vectors, values, _ = np.linalg.svd(rows / lengths, full_matrices=False)
    # Rows that only a large coefficient makes alike are told apart by the units of its column.
    balanced = rows / np.where(widths > 0, widths, 1.0)
    spread = np.linalg.svd(balanced / np.linalg.norm(balanced, axis=1, keepdims=True), compute_uv=False)
    if not SINGULAR < values[-1] / values[0] < SINGULAR**0.5 or spread[-1] / spread[0] > SINGULAR**0.5:
        return solve(program, task, hint)
    mixing, others = (vectors / values / lengths).T, np.delete(np.arange(len(program.rows)), own)
    limits = mixing @ program.row_lower[own]
    answer = solve(
        program.only_rows(others).with_rows(SparseRows.from_dense(mixing @ rows), limits, limits), task, hint
    )
    duals = None
    if answer.row_duals is not None:
        duals = np.empty(len(program.rows))
        duals[others], duals[own] = answer.row_duals[: len(others)], answer.row_duals[len(others) :] @ mixing
    return replace(answer, row_duals=duals, ray=answer.ray if answer.status == "unbounded" else None, matrix=None)
