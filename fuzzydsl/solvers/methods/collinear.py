"""An LP or MILP with columns that nearly repeat others, as the powers of a year do.

Along what tells them apart, a reduced cost looks like rounding, so a proof passes far from the optimum. They are made
orthogonal, which takes their bounds away. A column that then breaks its bound is left as it was.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Ints, SparseRows
from fuzzydsl.solvers.algebra import magnitudes, only_columns
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.reductions.scaling import balanced
from fuzzydsl.solvers.reductions.weak_columns import is_full
from fuzzydsl.solvers.reductions.whitening import CollinearError, Whitening

_HIDDEN = 1e9  # the condition number from which a proof overlooks a direction


def solve_collinear(program: MatrixProgram, columns: Ints, solve: Callable[[MatrixProgram], Answer]) -> Answer:
    if len(columns) < 2:
        return solve(program)
    scaling = balanced(program)
    scaled = scaling.apply(program)
    full = is_full(own := only_columns(program.rows, columns, len(program.cost)))
    whitening = Whitening.of(scaled.only_rows(np.flatnonzero(full)), scaling.columns, columns)
    if len(whitening.idle) and own.counts[~full].any():  # a direction that is left out would change those rows
        whitening = Whitening.of(scaled, scaling.columns, columns)
    found = scaling.restore(whitening.restore(solve(whitening.apply(scaled))))
    lower, upper = program.lower[columns], program.upper[columns]
    is_broken = np.isfinite([lower, upper]).any(axis=0) & (found.status == "unbounded")
    if found.values is not None:
        is_broken = (found.values[columns] < lower) | (found.values[columns] > upper)
    # Left as it was, a column stays at whichever bound the solver tries first. That is safe only if it has no other.
    has_choice = len(whitening.idle) or (is_broken & np.isfinite(lower) & np.isfinite(upper)).any()
    if is_broken.any() and not (has_choice and whitening.condition > _HIDDEN):
        return solve_collinear(program, columns[~is_broken], solve)
    if is_broken.any() or _is_spoilt(program, own, columns, found, whitening.doubtful):
        raise CollinearError
    return found if found.values is None else replace(found, objective=program.objective_at(found.values))


def _is_spoilt(program: MatrixProgram, rows: SparseRows, columns: Ints, found: Answer, is_doubtful: bool) -> bool:
    """By the rounding of terms that cancel, or since a direction that was left out may be real."""
    if found.status == "unbounded" and found.ray is not None:
        return bool(-program.cost @ found.ray <= 1e-13 * np.abs(program.cost) @ np.abs(found.ray))
    if found.values is None:
        return is_doubtful and found.status == "infeasible"
    values = found.values[columns]
    rounding, size = 2e-16 * magnitudes(rows).dot(np.abs(values)), np.abs(rows.dot(values)[is_full(rows)]).max()
    misfit = np.abs(program.cost) @ np.abs(found.values)
    worth = 0.0 if found.row_duals is None else np.abs(found.row_duals) @ rounding
    is_perfect = misfit <= 1e-7 * size * np.abs(program.cost).max()
    return bool(rounding.max() > 1e-6 * size or (not is_perfect and (is_doubtful or worth > 1e-5 * misfit)))
