"""One LP, MILP or convex QP as plain arrays: the form in which the HiGHS adapter works."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows


@dataclass(frozen=True)
class Squares:
    """The sum over i of `(terms[i] . x + constant[i])^2`. Weights are folded into the rows."""

    terms: SparseRows
    constant: Floats


@dataclass(frozen=True)
class MatrixProgram:
    """Minimise `cost . x + squares` over `row_lower <= rows x <= row_upper` and `lower <= x <= upper`.

    Rows are merged and may be empty. A missing bound is infinite.
    """

    cost: Floats
    rows: SparseRows
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Bools
    squares: Squares | None = None


@dataclass(frozen=True)
class MatrixSolution:
    """`limit` may come with the best point so far. A row's dual is the objective's change per unit of its bound."""

    status: Literal["optimal", "infeasible", "unbounded", "limit"]
    values: Floats | None = None
    objective: float | None = None
    row_duals: Floats | None = None
