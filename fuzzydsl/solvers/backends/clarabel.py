"""One silent run of Clarabel, an interior-point method, on a QP or a conic program. Its answer is not checked."""

from __future__ import annotations

from types import SimpleNamespace

import clarabel
import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.reductions.cones import Cones
from fuzzydsl.solvers.reductions.squares import hessian

_TOLERANCE = 1e-11
_SETTINGS = {"verbose": False, "max_threads": 1, "presolve_enable": False, "static_regularization_constant": 1e-10}
_VERDICTS = {"PrimalInfeasible": Answer("infeasible"), "DualInfeasible": Answer("unbounded")}


def run_clarabel(program: MatrixProgram, seconds: float) -> Answer:
    """Clarabel's last point, however it stopped. The duals are those of the rows, then of the columns' bounds."""
    return run_conic(program, Cones(SparseRows.empty(0), np.zeros(0), np.zeros(1, dtype=int)), seconds)[0]


def run_conic(program: MatrixProgram, second_order: Cones, seconds: float) -> tuple[Answer, Floats]:
    """The same within cones, and the multipliers of their entries."""
    count, cost, half = len(program.cost), program.cost, SparseRows.empty(len(program.cost))
    if squares := program.squares:
        cost, half = cost + 2 * squares.terms.column_sums(squares.constant, count), hessian(squares, count)
    rows = SparseRows.stack([program.rows, SparseRows.units(np.arange(count))])
    lower, upper = np.append(program.row_lower, program.lower), np.append(program.row_upper, program.upper)
    equal = lower == upper
    parts = [np.flatnonzero(each) for each in (equal, ~equal & (upper < np.inf), ~equal & (lower > -np.inf))]
    sources, signs = np.concatenate(parts), np.repeat([1.0, 1.0, -1.0], list(map(len, parts)))
    limits = np.where(signs > 0, upper[sources], -lower[sources])
    cones = [clarabel.ZeroConeT(len(parts[0])), clarabel.NonnegativeConeT(len(sources) - len(parts[0]))]
    cones += map(clarabel.SecondOrderConeT, np.diff(second_order.offsets).tolist())

    settings = clarabel.DefaultSettings()
    tolerances = dict.fromkeys(("tol_feas", "tol_gap_abs", "tol_gap_rel"), _TOLERANCE)
    for name, value in {**_SETTINGS, **tolerances, "time_limit": seconds}.items():
        setattr(settings, name, value)
    stacked = rows.take(sources).scaled(signs) if len(sources) else SparseRows.empty(0)
    if len(second_order.constant):
        stacked = SparseRows.stack([stacked, second_order.terms.scaled(-np.ones(1))])
        limits = np.append(limits, second_order.constant)
    found = clarabel.DefaultSolver(
        _by_columns(half, count), cost.tolist(), _by_columns(stacked, count), limits.tolist(), cones, settings
    ).solve()
    linear, conic = np.split(np.array(found.z), [len(sources)])
    if verdict := _VERDICTS.get(str(found.status).removeprefix("Almost")):
        return verdict, conic
    duals = np.bincount(sources, -signs * linear, len(rows)).astype(float)
    return Answer("limit" if str(found.status) == "MaxTime" else "optimal", np.array(found.x), row_duals=duals), conic


def _by_columns(rows: SparseRows, count: int) -> SimpleNamespace:
    """The fields of SciPy's `csc_matrix`, which is all that Clarabel reads. Importing SciPy would take a second."""
    columns = rows.transposed(count)
    return SimpleNamespace(
        shape=(len(rows), count),
        indptr=columns.starts.tolist(),
        indices=columns.columns.tolist(),
        data=columns.weights.tolist(),
        has_canonical_format=True,
    )
