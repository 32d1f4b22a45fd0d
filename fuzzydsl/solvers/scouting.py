"""SCIP's search of all the branches of a nonlinear program at once, where ours pays a whole solve for each.

Its point only names a leaf, which is then solved and checked. Its bound is its word, and is not taken where it errs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.base import Deadline
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.disjunction_table import DisjunctionTable, Taken
from fuzzydsl.solvers.evolution import fittest
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods.smooth.search import Task
from fuzzydsl.solvers.methods.smooth.spatial import SCIP_INFINITY, bound_of, closes, is_badly_scaled, scip_claims
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.proofs.intervals import Intervals
from fuzzydsl.solvers.reductions.lifting import Lifted

_MOST_ENTRIES = 20_000
_SHARE = 0.8  # of the time left
_FAINT = 1e-3  # of an objective's largest weight


class Scout:
    """For a program of at most one priority. `best` gives the best checked point so far."""

    def __init__(self, program: Program, table: DisjunctionTable, best: Callable[[], Floats | None]) -> None:
        self._program, self._table, self._best, self._matrix = program, table, best, matrix_of(program)
        self._claims: list[Answer] = []
        self._is_delicate = False

    def leaves(self, seconds: float, deadline: Deadline) -> Iterator[tuple[Taken, Floats]]:
        plain, table, count = self._matrix, self._table, len(self._matrix.cost)
        if count + len(plain.rows.columns) + len(plain.squares.terms.columns if plain.squares else ()) > _MOST_ENTRIES:
            return
        controls = Controls.of(deadline.remaining and _SHARE * deadline.remaining)
        task = Task(self._program.smooth, None, controls, None, {}, seconds)
        with np.errstate(all="ignore"):
            matrix, pairs = table.switched(plain, self._ends()[1][:, :count])
            self._is_delicate = is_badly_scaled(matrix_of(self._program.with_rows(table.conditions)), task)
            for claim in scip_claims(matrix, task, self._switched_best, longest=4 * seconds, exclusive=pairs):
                self._claims.append(claim)
                if claim.values is not None:
                    yield table.chosen(claim.values[count:]), claim.values[:count]

    def evolved(self, deadline: Deadline) -> list[tuple[Taken, Floats]]:
        with np.errstate(all="ignore"):
            ends = self._ends()[1][:, : len(self._matrix.cost)]
            points = list(fittest(self._matrix, self._program.atoms, self._table, ends, self._best(), deadline))
        leaves = {tuple(self._table.satisfied(point).tolist()): point for point in reversed(points)}
        return [(dict(enumerate(leaf)), point) for leaf, point in leaves.items()]

    @property
    def may_improve(self) -> bool:
        """Given more time."""
        return any(claim.status == "limit" for claim in self._claims)

    def verdict(self) -> tuple[float, bool]:
        """A bound on the priority's loss, and whether the best point meets it."""
        if (point := self._best()) is None or (bound := self._bound(point)) is None:
            return -np.inf, False
        priority = self._program.priorities[0]
        return bound + priority.sign * float(priority.value.constant[0]), closes(self._matrix, point, bound)

    def _switched_best(self) -> Floats | None:
        return None if (point := self._best()) is None else self._table.switches(point)

    @np.errstate(all="ignore")
    def _bound(self, point: Floats) -> float | None:
        matrix = self._matrix
        if not self._claims or not self._program.priorities or self._is_delicate or self._is_blind():
            return None
        loss, size = abs(self._program.priorities[0].loss(point)), abs(matrix.objective_at(point))
        if 0 < loss < _FAINT * max(size, min(np.abs(matrix.cost).max(), 1.0)):
            return None  # its tolerance is more than a faint objective, or what a constant leaves of one
        return bound_of(self._claims, matrix, point)

    def _is_blind(self) -> bool:
        """SCIP overlooks an endless fall in one branch, and terms that it takes for infinite."""
        intervals, ends = self._ends()
        is_huge = np.abs(ends).max(axis=0)[intervals.results] > SCIP_INFINITY
        is_harmless = intervals.is_product | (intervals.functions.exponents == 2) | intervals.functions.has_pole
        return not np.isfinite(intervals.least(*ends)) or bool((is_huge & ~is_harmless).any())

    def _ends(self) -> tuple[Intervals, Floats]:
        """The bounds that hold at every point which is as good as the best."""
        matrix, point = self._matrix, self._best()
        intervals = Intervals(Lifted(matrix.relaxed(), self._program.smooth), matrix.integer, 1e-9)
        cutoff = np.inf if point is None else matrix.objective_at(point) + 1e-3 * matrix.objective_size(point) + 1e-9
        own = intervals.lower[None], intervals.upper[None]
        ends = intervals.tightened(*own, cutoff, 2 * intervals.depth + 2)
        return intervals, np.vstack(ends if len(ends[0]) else own)
