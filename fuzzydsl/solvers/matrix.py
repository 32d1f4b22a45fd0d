"""One LP, MILP or convex QP as plain arrays: the form that methods, reductions and proofs work on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows


@dataclass(frozen=True)
class Squares:
    """The sum over i of `(terms[i] . x + constant[i])^2`. Weights are folded into the rows."""

    terms: SparseRows
    constant: Floats
    # What `compressed` gave, by the number of columns: the solve and each analysis of it need the same.
    compressions: dict[int, Squares | None] = field(default_factory=dict, init=False, repr=False, compare=False)

    def residuals(self, values: Floats) -> Floats:
        return self.terms.dot(values) + self.constant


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

    def objective_at(self, values: Floats) -> float:
        linear = float(self.cost @ values)
        return linear + float((self.squares.residuals(values) ** 2).sum()) if self.squares else linear

    def objective_size(self, values: Floats) -> float:
        """Of the objective's terms, however they cancel."""
        return replace(self, cost=np.abs(self.cost) * np.sign(values)).objective_at(values)

    def whole_bounds(self) -> tuple[Floats, Floats]:
        """The bounds, with those of integers rounded inwards."""
        lower = np.where(self.integer, np.ceil(self.lower - 1e-9), self.lower)
        return lower, np.where(self.integer, np.floor(self.upper + 1e-9), self.upper)

    def only_rows(self, kept: Ints) -> MatrixProgram:
        return replace(self, rows=self.rows.take(kept), row_lower=self.row_lower[kept], row_upper=self.row_upper[kept])

    def with_rows(self, rows: SparseRows, lower: Floats, upper: Floats) -> MatrixProgram:
        return replace(
            self,
            rows=SparseRows.stack([self.rows, rows]),
            row_lower=np.append(self.row_lower, lower),
            row_upper=np.append(self.row_upper, upper),
        )

    def with_columns(self, lower: Floats, upper: Floats, cost: float = 0.0) -> MatrixProgram:
        """With continuous columns that are in no row."""
        return replace(
            self,
            cost=np.append(self.cost, np.full(len(lower), cost)),
            lower=np.append(self.lower, lower),
            upper=np.append(self.upper, upper),
            integer=np.pad(self.integer, (0, len(lower))),
        )

    def without_objective(self) -> MatrixProgram:
        return replace(self, cost=np.zeros(len(self.cost)), squares=None)

    def relaxed(self) -> MatrixProgram:
        return replace(self, integer=np.zeros(len(self.cost), dtype=bool))


@dataclass(frozen=True)
class Answer:
    """What one solve of one objective gives.

    `limit` may come with the best point so far. A row's dual is the objective's change per unit of its bound.
    """

    status: Literal["optimal", "infeasible", "unbounded", "limit"]
    values: Floats | None = None
    objective: float | None = None
    row_duals: Floats | None = None
    # If unbounded, a direction of the columns that improves for ever. If infeasible, multipliers that add the rows up
    # to a contradiction, positive on lower bounds. None where there is no such proof, as when integers are the cause.
    ray: Floats | None = None
    # No feasible point has a lower `objective_at`, which leaves out the constant. None if the solver states no bound.
    bound: float | None = None
    matrix: MatrixProgram | None = None  # the arrays solved, if the answer is proved on them, for later analysis
    local: bool = False  # `optimal` only among nearby points: a better one may exist elsewhere
    receding: bool = False  # the objective only nears its best value, as variables grow without end
    faint: bool = False  # the objective is tiny, and was solved in a unit of its own size


def best_of(program: MatrixProgram, answers: Sequence[Answer]) -> Answer:
    """From the answers to parts that cover the program, of which none is unbounded."""
    best = min(answers, key=lambda each: np.inf if each.values is None else program.objective_at(each.values))
    return replace(best, status="limit", bound=None) if any(each.status == "limit" for each in answers) else best
