"""A lifted program as cyipopt's callbacks. Its rows are the linear ones, then `f(s) - t` for each entry."""

from __future__ import annotations

from time import monotonic

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.solvers.backends.ipopt.redundancy import needed_rows
from fuzzydsl.solvers.reductions.lifting import Lifted


class Callbacks:
    def __init__(self, lifted: Lifted, deadline: float) -> None:
        """`deadline` is on the monotonic clock."""
        self.lifted, self._deadline = lifted, deadline
        stated = len(lifted.matrix.rows)
        self.kept = np.append(needed_rows(lifted.matrix), np.arange(stated, len(lifted.linear.rows)))
        self.stated = int(np.count_nonzero(self.kept < stated))
        self.linear = lifted.linear.only_rows(self.kept)

    def row_limits(self) -> tuple[Floats, Floats]:
        """The rows' limits. In a convex program an atom's row is an inequality, so Ipopt sees a convex one too."""
        bends = self.lifted.bends if self.lifted.convex else np.zeros(len(self.lifted))
        lower, upper = np.where(bends > 0, -np.inf, 0.0), np.where(bends < 0, np.inf, 0.0)
        return np.append(self.linear.row_lower, lower), np.append(self.linear.row_upper, upper)

    def intermediate(self, *_: object) -> bool:
        return monotonic() < self._deadline

    def objective(self, point: Floats) -> float:
        squared = point[self.lifted.squared]
        return float(self.linear.cost @ point + squared @ squared)

    def gradient(self, point: Floats) -> Floats:
        gradient = self.linear.cost.copy()
        gradient[self.lifted.squared] = 2 * point[self.lifted.squared]
        return gradient

    def constraints(self, point: Floats) -> Floats:
        lifted = self.lifted
        values = lifted.functions.values(point[lifted.first], point[lifted.second])
        return np.append(self.linear.rows.dot(point), values - point[lifted.results])

    def jacobianstructure(self) -> tuple[Ints, Ints]:
        linear, lifted = self.linear.rows, self.lifted
        own = len(linear) + np.arange(len(lifted))
        rows = [linear.spread(np.arange(len(linear))), own, own[lifted.products], own]
        return np.concatenate(rows), np.concatenate([linear.columns, lifted.arguments, lifted.results])

    def jacobian(self, point: Floats) -> Floats:
        lifted, a = self.lifted, point[self.lifted.first]
        slopes = lifted.functions.slopes(a, point[lifted.second])
        return np.concatenate([self.linear.rows.weights, slopes, a[lifted.products], np.full(len(a), -1.0)])

    def hessianstructure(self) -> tuple[Ints, Ints]:
        lifted = self.lifted
        return np.append(lifted.second, lifted.squared), np.append(lifted.first, lifted.squared)

    def hessian(self, point: Floats, multipliers: Floats, objective_factor: float) -> Floats:
        lifted = self.lifted
        by_atoms = multipliers[len(self.linear.rows) :] * lifted.functions.curvatures(point[lifted.first])
        return np.append(by_atoms, np.full(len(lifted.squared), 2 * objective_factor))
