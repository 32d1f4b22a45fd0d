"""Branch and bound over LPs whose verdicts are proved. If it ends, so is its own verdict.

It has no cuts and no presolve, so it settles small programs only. A node with few points left, and no continuous
column, is enumerated. The search is also the judge of any solver's point: the
integers are rounded and fixed, rows of whole numbers are tested in whole numbers, and the rest is solved as an LP.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import count

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.algebra import column_norms, magnitudes, only_columns
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.linear import UnprovenError, solve_linear
from fuzzydsl.solvers.proofs.whole_numbers import broken_rows, steps_of
from fuzzydsl.solvers.reductions.integers import FixedIntegers
from fuzzydsl.solvers.reductions.lattice import reduced_basis

_TIE = 1e-14  # of the objective's terms
_NEARLY_WHOLE = 1e-7
_ROUND = 100  # nodes between two looks at a search in a reduced basis
_PATIENCE = 500  # nodes before that search gets a ceiling
_MOST_POINTS, _MOST_ACTIVITIES = 1 << 16, 1 << 19  # of a node that is enumerated


@dataclass(order=True)
class _Node:
    bound: float
    age: int  # among equal bounds, the newest is first
    lower: Floats = field(compare=False)
    upper: Floats = field(compare=False)


class BranchAndBound:
    """A search that can be resumed, and offered points meanwhile. Only points below the `cutoff` count.

    It branches on the most fractional column or, with `last_first`, on the last that is fractional.
    """

    def __init__(
        self, program: MatrixProgram, controls: Controls, cutoff: float = np.inf, last_first: bool = False
    ) -> None:
        self.program, self.cutoff, self._last_first = program, cutoff, last_first
        self.fractional = 0  # how many integers are not whole at the root
        self.best: Floats | None = None
        self.ray: Floats | None = None  # along which the relaxation is unbounded
        self._controls, self._ages = Controls(controls.deadline), count(0, -1)
        self._steps = steps_of(program.rows, program.integer)
        self._objective_step = steps_of(SparseRows.from_dense(program.cost[None]), program.integer)[0]
        self._waiting = [_Node(-np.inf, next(self._ages), program.lower, program.upper)]
        self._unproved = np.inf  # the least bound of the nodes whose LP had no proof
        self._worth_seeking = cutoff  # a node with a bound this high is closed

    @property
    def bound(self) -> float:
        """No point has a lower objective."""
        waiting = self._waiting[0].bound if self._waiting else np.inf
        return min(waiting, self._unproved, self.cutoff)

    @property
    def is_closed(self) -> bool:
        return self.ray is None and self.bound >= self._worth_seeking

    def run(self, nodes: int) -> None:
        """Take the node with the least bound each time."""
        for _ in range(nodes):
            if self.is_closed or self.ray is not None or not self._waiting or not self._controls.seconds_left:
                return
            node = heapq.heappop(self._waiting)
            try:
                self._visit(node)
            except UnprovenError:
                self._unproved = min(self._unproved, node.bound)

    def run_in_reduced_basis(self, nodes: int) -> None:
        """Search afresh in a basis that suits the region below the cutoff, and again whenever that has shrunk.

        If that stalls, the region is too wide to show what is thin near the optimum. A ceiling on the objective then
        stands in for the cutoff, and rises whenever nothing lies below it.
        """
        with suppress(UnprovenError):
            root = None if self.is_closed else solve_linear(self.program.relaxed(), self._controls).values
            ceilings: list[float] | None = None  # those still to try, once the search has stalled
            stall = nodes - _PATIENCE
            while nodes > 0 and root is not None and not self.is_closed and self.ray is None:
                ceiling, cutoff = ceilings[0] if ceilings else np.inf, self.cutoff
                lattice = reduced_basis(self.program, root, partial(self._least, min(ceiling, cutoff)))
                if lattice is None and not ceilings:
                    return
                program = lattice.apply(self.program) if lattice else self.program
                offset = self.program.objective_at(lattice.origin) if lattice else 0.0
                tree = BranchAndBound(program, self._controls, min(ceiling, self._worth_seeking) - offset, True)
                while nodes > 0 and self.cutoff == cutoff and not tree.is_closed:
                    tree.run(_ROUND)
                    nodes -= _ROUND
                    found = lattice.restore(Answer("limit", tree.best)).values if lattice else tree.best
                    if found is not None:
                        self.offer(found)
                        if self.cutoff == cutoff:
                            return  # the two disagree by rounding, so that search proves nothing
                    floor = self.program.objective_at(root)
                    if ceilings is None and nodes <= stall and 0 < (gain := tree.bound + offset - floor) < np.inf:
                        ceilings = [floor + gain * 8.0**power for power in range(1, 9)]
                        break
                if tree.is_closed and ceiling >= self._worth_seeking:
                    self._waiting, self._unproved = [], np.inf
                elif tree.is_closed and ceilings and ceiling == ceilings[0]:
                    del ceilings[0]

    def _least(self, ceiling: float, cost: Floats) -> float:
        """Over the relaxation, where the objective is below the ceiling."""
        region = self.program.relaxed()
        if ceiling < np.inf:
            objective = SparseRows.from_dense(region.cost[None])
            region = region.with_rows(objective, np.array([-np.inf]), np.array([ceiling]))
        found = solve_linear(replace(region, cost=cost), self._controls)
        return -np.inf if found.values is None else float(cost @ found.values)

    def offer(self, point: Floats) -> None:
        """Keep the best point with these integers, if there is one and it beats the best so far."""
        program = self.program
        whole = np.where(program.integer, np.clip(np.round(point), program.lower, program.upper), 0.0) + 0.0
        if not np.isfinite(whole).all():
            return
        if broken_rows(program.rows, self._steps, program.row_lower, program.row_upper, whole).any():
            return
        found = self._completed(whole, point)
        if found.status == "unbounded":
            self.ray = found.ray
        elif found.values is not None and (objective := program.objective_at(found.values)) < self.cutoff:
            rounding = _TIE * float(np.abs(program.cost) @ np.abs(found.values))
            self.best, self.cutoff = found.values, objective
            self._worth_seeking = objective - max(rounding, 0.99 * self._objective_step - 1e3 * rounding)

    def _completed(self, whole: Floats, near: Floats) -> Answer:
        # Not under the time limit, which would lose the point that a solver found just in time.
        start = near[~self.program.integer] if np.isfinite(near).all() else None
        for lenient in (False, True):
            fixed = FixedIntegers(self.program, whole, lenient)
            rest = fixed.apply(self.program)
            empty = rest.rows.counts == 0
            if (rest.row_lower[empty] > 0).any() or (rest.row_upper[empty] < 0).any():
                return Answer("infeasible")
            if not len(rest.cost):
                return Answer("optimal", whole)
            found = solve_linear(rest.only_rows(np.flatnonzero(~empty)), Controls(), start)
            if found.status != "infeasible":
                break
        return fixed.restore(found)

    def _visit(self, node: _Node) -> None:
        program = replace(self.program, lower=node.lower, upper=node.upper)
        if not (program.integer & (node.lower < node.upper)).any():
            return self.offer(np.where(program.integer, node.lower, np.nan))
        relaxed = solve_linear(program.relaxed(), self._controls)
        if relaxed.status in ("unbounded", "limit"):
            self.ray = relaxed.ray
            return heapq.heappush(self._waiting, node)
        if relaxed.values is None:
            return None
        bound = max(node.bound, program.objective_at(relaxed.values))
        fractions = np.abs(relaxed.values - np.round(relaxed.values)) * program.integer
        is_whole = fractions.max() <= _NEARLY_WHOLE
        if not node.age:
            self.fractional = int((fractions > _TIE).sum())
        if bound < self._worth_seeking and (is_whole or not node.age):
            self.offer(relaxed.values)
        if bound < self._worth_seeking and _is_enumerable(program):
            self._enumerate(program)
        elif bound < self._worth_seeking:
            if self._last_first:
                fractions = np.cumsum(fractions > _NEARLY_WHOLE)
            column = leaking_column(program, relaxed.values) if is_whole else int(fractions.argmax())
            for lower, upper in split(program, column, relaxed.values[column]):
                heapq.heappush(self._waiting, _Node(bound, next(self._ages), lower, upper))
        return None

    def _enumerate(self, node: MatrixProgram) -> None:
        """Offer the points that come within rounding of the rows, the cheapest first."""
        free = np.flatnonzero(node.lower < node.upper)
        sizes = (node.upper - node.lower + 1)[free].astype(int)

        def changes(weights: Floats) -> Floats:
            steps = [weight * np.arange(size) for weight, size in zip(weights, sizes, strict=True)]
            return reduce(lambda sums, step: (step[:, None] + sums).ravel(), steps[::-1])

        base, kept = node.rows.dot(node.lower), np.arange(sizes.prod())
        room = 1e-9 + 2e-14 * magnitudes(node.rows).dot(np.maximum(np.abs(node.lower), np.abs(node.upper)))
        weights = only_columns(node.rows, free, len(node.cost)).dense(len(free))
        for row, least, most in zip(weights, node.row_lower - base - room, node.row_upper - base + room, strict=True):
            activities = changes(row)[kept]
            kept = kept[(least <= activities) & (activities <= most)]
        point = node.lower.copy()
        for number in kept[np.argsort(changes(node.cost[free])[kept], kind="stable")]:
            point[free] = node.lower[free] + np.unravel_index(number, sizes)
            if node.objective_at(point) >= self.cutoff:
                return
            self.offer(point)


def _is_enumerable(node: MatrixProgram) -> bool:
    most = min(_MOST_POINTS, _MOST_ACTIVITIES / (len(node.rows) + 1))
    return bool(node.integer.all() and np.log2(node.upper - node.lower + 1).sum() <= np.log2(most))


def leaking_column(program: MatrixProgram, point: Floats) -> int:
    """The integer to blame for a point that is whole only within a tolerance: 1e-9 times a big M is not small."""
    weights = column_norms(program.rows, len(point)) + np.abs(program.cost)
    leaks = (np.abs(point - np.round(point)) + 1e-30) * weights
    return int(np.where(program.integer & (program.lower < program.upper), leaks, -1.0).argmax())


def split(program: MatrixProgram, column: int, value: float) -> Iterator[tuple[Floats, Floats]]:
    """The bounds of the branches, the nearest last. A value that is all but whole gets a branch of its own."""
    nearest = np.round(value)
    below, above = (-np.inf, nearest - 1), (nearest + 1, np.inf)
    if abs(value - nearest) <= _NEARLY_WHOLE:
        ranges = [below, above, (nearest, nearest)]
    else:
        ranges = [below, (nearest, np.inf)] if value < nearest else [above, (-np.inf, nearest)]
    for least, most in ranges:
        lower, upper = program.lower.copy(), program.upper.copy()
        lower[column], upper[column] = max(least, lower[column]), min(most, upper[column])
        if lower[column] <= upper[column]:
            yield lower, upper
