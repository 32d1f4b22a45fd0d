"""Minimise a QP with many columns but few squares, by LPs alone (simplicial decomposition).

Minimise the objective over the hull of the vertices and rays found so far, which is a small dense QP in their weights.
Then minimise its gradient there over the whole program, an LP. If the new vertex is no better than the point, the
point is optimal and the LP's duals prove it. Otherwise the vertex joins the hull. With `k` squares an optimum needs
at most `k + 2` members.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.highs.active_set import descend
from fuzzydsl.solvers.highs.checks import gradient
from fuzzydsl.solvers.highs.linear import solve_linear
from fuzzydsl.solvers.highs.options import Effort
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution, Squares


def solve_by_vertices(program: MatrixProgram, effort: Effort) -> MatrixSolution | None:
    """An unchecked optimum, or None if there is none or the rounds run out."""
    assert program.squares
    vertex = solve_linear(program.without_objective(), effort).values
    if vertex is None:
        return None
    # The members are held as steps from the present point, so that their small differences are not rounded away.
    point, steps, is_vertex, weights = vertex, np.zeros((1, len(vertex))), np.ones(1, dtype=bool), np.ones(1)
    for _ in range(100 + 30 * len(program.squares.terms)):
        slope, terms = gradient(program, point)
        slope = np.where(np.abs(slope) > 1e-14 * terms, slope, 0.0)
        found = solve_linear(replace(program, cost=slope, squares=None), effort, vertex)
        if found.status == "limit":
            return MatrixSolution("limit", point)
        if found.values is not None:
            vertex, step = found.values, found.values - point
            if slope @ step >= -1e-13 * (terms @ np.abs(step)):
                return replace(found, values=point)
        elif found.ray is None or found.status == "infeasible":
            return None
        else:
            step = found.ray / np.abs(found.ray).max()
        steps, is_vertex = np.vstack([steps, step]), np.append(is_vertex, found.values is not None)
        best = descend(_hull(program, point, steps, is_vertex), np.append(weights, 0.0), effort)
        if best is None or best.values is None:
            return None
        if best.values[-1] <= 0:
            return replace(found, values=point)
        move, used = best.values @ steps, best.values > 0
        point, steps = point + move, (steps - np.outer(is_vertex, move))[used]
        is_vertex, weights = is_vertex[used], best.values[used]
    return None


def _hull(program: MatrixProgram, point: Floats, steps: Floats, is_vertex: Bools) -> MatrixProgram:
    assert program.squares
    terms = np.column_stack([program.squares.terms.dot(step) for step in steps])
    zeros, one = np.zeros(len(steps)), np.ones(1)
    squares = Squares(SparseRows.from_dense(terms), program.squares.residuals(point))
    total = SparseRows.from_dense(1.0 * is_vertex[None])
    return MatrixProgram(steps @ program.cost, total, one, one, zeros, zeros + np.inf, zeros > 0, squares)
