"""A dense primal active-set method for `min c'x + |T x + d|^2` over `G x >= h`, from a feasible point.

Hold a working set of constraints as equalities, and let `Z` span the directions that keep them. Along directions in
which `T Z` is zero and the cost falls, go until a constraint blocks; otherwise take the Newton step, from the singular
values of `T Z`. A blocking constraint joins the set. At the minimum on the set, one with a negative multiplier leaves.
`T'T` is never formed and no tolerance is absolute, so a weight of 1e-5 beside costs of 1e4 still decides a tie.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.solvers.algebra import right_singular
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram

_FLAT = 1e-13
_PARALLEL = 1e-11


def descend(program: MatrixProgram, start: Floats, controls: Controls) -> Answer | None:
    """An unchecked optimum or ray, or None if the steps run out."""
    search = _Search(program, start)
    for _ in range(200 + 20 * len(start) + 2 * len(program.rows)):
        if not controls.seconds_left:
            return Answer("limit", search.point)
        if verdict := search.step():
            return verdict
    return None


class _Search:
    def __init__(self, program: MatrixProgram, start: Floats) -> None:
        assert program.squares
        count = len(start)
        self.cost, self.constant = program.cost, program.squares.constant
        self.terms = program.squares.terms.dense(count)
        # The sources of constraints are the columns, then the rows. Each finite side of one gives a unit normal.
        matrix = np.vstack([np.eye(count), program.rows.dense(count)])
        lower, upper = np.append(program.lower, program.row_lower), np.append(program.upper, program.row_upper)
        lengths = np.linalg.norm(matrix, axis=1)
        floors = np.flatnonzero(np.isfinite(lower) & (lengths > 0))
        ceilings = np.flatnonzero(np.isfinite(upper) & (lengths > 0) & (lower < upper))
        self.sources, self.source_count = np.append(floors, ceilings), len(matrix)
        self.factors = np.append(1 / lengths[floors], -1 / lengths[ceilings])
        self.normals = matrix[self.sources] * self.factors[:, None]
        self.limits = np.append(lower[floors], upper[ceilings]) * self.factors
        self.equal, self.is_bound = (lower == upper)[self.sources], self.sources < count
        self.point = start.copy()
        self.working = self._independent_tight()
        self.released: dict[bytes, list[int]] = {}  # from each working set so far
        self.negligible = 2e-16
        self.random = np.random.default_rng(0)

    def _independent_tight(self) -> Floats:
        slack = self.normals @ self.point - self.limits
        tight = np.flatnonzero(self.equal | (slack <= 1e-12 * (np.abs(self.normals) @ np.abs(self.point) + 1)))
        working, span = np.zeros(len(slack), dtype=bool), np.zeros((0, len(self.point)))
        for index in tight[np.lexsort((~self.is_bound[tight], ~self.equal[tight]))]:
            rest = self.normals[index] - span.T @ (span @ self.normals[index])
            rest -= span.T @ (span @ rest)
            if (length := np.linalg.norm(rest)) > (_PARALLEL if self.equal[index] else 1e-6):
                working[index], span = True, np.vstack([span, rest / length])
        return working

    def step(self) -> Answer | None:
        bounds, rows = np.flatnonzero(self.working & self.is_bound), np.flatnonzero(self.working & ~self.is_bound)
        free = np.ones(len(self.point), dtype=bool)
        free[self.sources[bounds]] = False
        orthogonal, triangle = np.linalg.qr(self.normals[rows][:, free].T, mode="complete")
        across, along, triangle = orthogonal[:, : len(rows)], orthogonal[:, len(rows) :], triangle[: len(rows)]
        # Return to the working set, from which rounding drifts.
        self.point[self.sources[bounds]] = self.limits[bounds] * self.factors[bounds]
        drift = self.limits[rows] - self.normals[rows] @ self.point
        noticeable = np.abs(drift) > 1e-14 * (np.abs(self.normals[rows]) @ np.abs(self.point))
        self.point[free] += across @ np.linalg.solve(triangle.T, drift * noticeable)

        direction = np.zeros(len(free))
        direction[free], reach = self._direction(free, along)
        length, blocker = self._longest_step(direction, reach)
        if length == np.inf:
            return Answer("unbounded", ray=direction)
        self.point += length * direction
        if blocker is not None:
            self.working[blocker] = True
            return None

        slope = self.cost + 2 * self.terms.T @ (self.terms @ self.point + self.constant)
        multipliers = np.zeros(len(self.working))
        multipliers[rows] = np.linalg.solve(triangle, across.T @ slope[free])
        reduced = slope - multipliers[rows] @ self.normals[rows]
        multipliers[bounds] = reduced[self.sources[bounds]] * self.factors[bounds]
        if self._release(multipliers, np.abs(slope[free]).max(initial=0.0)):
            return None
        duals = np.bincount(self.sources, multipliers * self.factors, self.source_count)
        return Answer("optimal", self.point, row_duals=duals[len(free) :].astype(float))

    def _direction(self, free: Ints, along: Floats) -> tuple[Floats, float]:
        """Where to go, and how far if nothing blocks."""
        terms, cost = self.terms[:, free], along.T @ self.cost[free]
        reduced = terms @ along
        values, vectors = right_singular(reduced)
        sizes = np.linalg.norm(np.abs(terms) @ np.abs(along @ vectors[: len(values)].T), axis=0)
        rank = np.count_nonzero(values > np.maximum(_FLAT * sizes, 1e-15 * np.linalg.norm(terms)))
        curved, flat = vectors[:rank], vectors[rank:]
        if np.linalg.norm(flat @ cost) > _FLAT * np.linalg.norm(self.cost[free]):
            return -along @ (flat.T @ (flat @ cost)), np.inf
        slope = curved @ cost / 2 + (reduced @ curved.T).T @ (self.terms @ self.point + self.constant)
        return -along @ (curved.T @ (slope / values[:rank] ** 2)), 1.0

    def _longest_step(self, direction: Floats, reach: float) -> tuple[float, int | None]:
        rates = -(self.normals @ direction)
        nearing = np.flatnonzero(~self.working & ~self.equal & (rates > _PARALLEL * np.linalg.norm(direction)))
        normals, rates = self.normals[nearing], rates[nearing]
        slack = np.maximum(normals @ self.point - self.limits[nearing], 0.0)
        # Harris's rule: of the constraints that block within rounding of the first, take the one met most squarely.
        latest = ((slack + 1e-15 * (np.abs(normals) @ np.abs(self.point))) / rates).min(initial=np.inf)
        if latest >= reach:
            return reach, None
        chosen = np.where(slack / rates <= latest, rates, 0.0).argmax()
        return float(slack[chosen] / rates[chosen]), int(nearing[chosen])

    def _slope_rounding(self) -> float:
        terms = np.abs(self.terms)
        sizes = np.abs(self.cost) + 2 * terms.T @ (terms @ np.abs(self.point) + np.abs(self.constant))
        return float(np.finfo(float).eps * sizes.max(initial=0.0))

    def _release(self, multipliers: Floats, slope: float) -> bool:
        """Drop a constraint that holds the objective up. Meeting a working set twice means a cycle, or noise."""
        key = np.packbits(self.working).tobytes()
        if tried := self.released.setdefault(key, []):
            self.negligible *= 4
        wrong = np.flatnonzero(~self.equal & (multipliers < -self.negligible * slope))
        if tried:  # one that came straight back, with a multiplier that is only rounding, would do so again
            wrong = wrong[~np.isin(wrong, tried) | (multipliers[wrong] < -self._slope_rounding())]
        if not len(wrong) or self.negligible > 1e-6:
            return False
        tried.append(self.random.choice(wrong) if tried else wrong[multipliers[wrong].argmin()])
        self.working[tried[-1]] = False
        return True
