"""Solve one LP, MILP or convex QP."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import highspy
import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

_Status = highspy.HighsModelStatus


def solve_matrix(
    program: MatrixProgram,
    *,
    time_limit: float | None = None,
    options: Mapping[str, object] = {},
    hint: Floats | None = None,
) -> MatrixSolution:
    count, rows, cost, offset = len(program.cost), program.rows, program.cost, 0.0
    if not count:
        feasible = (program.row_lower <= 1e-9).all() and (program.row_upper >= -1e-9).all()
        return MatrixSolution("optimal", cost, 0.0, np.zeros(len(rows))) if feasible else MatrixSolution("infeasible")
    highs = highspy.Highs()
    chosen = {"output_flag": False, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0, "qp_regularization_value": 1e-12}
    chosen |= {"primal_feasibility_tolerance": 1e-9, "mip_feasibility_tolerance": 1e-9, "qp_iteration_limit": 100000}
    for name, value in {**chosen, "time_limit": float(time_limit or np.inf), **options}.items():
        highs.setOptionValue(name, value)
    if squares := program.squares:
        cost = cost + 2 * squares.terms.column_sums(squares.constant, count)
        offset = float(squares.constant @ squares.constant)
    highs.passModel(
        count, len(rows), len(rows.columns), 2, 1, offset, cost, program.lower, program.upper,
        program.row_lower, program.row_upper, rows.starts[:-1].astype(np.int32), rows.columns.astype(np.int32),
        rows.weights, program.integer.astype(np.int32),
    )  # fmt: skip
    if squares:
        terms = squares.terms.dense(count)
        half = SparseRows.from_dense(np.triu(2 * terms.T @ terms))
        highs.passHessian(count, len(half.columns), 1, half.starts[:-1].astype(np.int32), half.columns, half.weights)
    highs.run()
    status = highs.getModelStatus()
    if status == _Status.kUnboundedOrInfeasible:
        found = solve_matrix(replace(program, cost=np.zeros(count), squares=None))
        return MatrixSolution("unbounded" if found.status == "optimal" else found.status)
    if status in (_Status.kInfeasible, _Status.kUnbounded):
        return MatrixSolution("infeasible" if status == _Status.kInfeasible else "unbounded")
    if status == _Status.kTimeLimit:
        return MatrixSolution("limit")
    if status != _Status.kOptimal:
        raise SolverError(f"HiGHS failed: {highs.modelStatusToString(status).lower()}")
    found = highs.getSolution()
    values = np.where(program.integer, np.round(found.col_value), found.col_value)
    duals = None if program.integer.any() else np.array(found.row_dual)
    return MatrixSolution("optimal", values, highs.getObjectiveValue(), duals)
