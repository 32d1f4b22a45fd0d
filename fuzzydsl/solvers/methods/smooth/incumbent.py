"""The best checked points of a smooth program, from whichever solver they come."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import column_norms
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs.smooth import (
    FEASIBLE,
    allowed_gap,
    breach,
    objective_error,
    optimality_gap,
    straddles_a_pole,
    swamps_a_side,
)
from fuzzydsl.solvers.reductions.lifting import Lifted

FAR = 1e6  # for a variable at which a solver stops
_SHARP = 1e-8  # of the objective. The absolute part of the allowed gap would let a tiny objective go unsolved.
_TIE = 1e-9
_CLOSED = 1e-7  # of the objective


@dataclass(frozen=True)
class CheckedPoint:
    """A feasible lifted point. It is `stationary` if its gap is allowed, and then optimal if the program is convex."""

    point: Floats
    objective: float
    duals: Floats | None
    breach: float
    gap: float
    stationary: bool

    @property
    def is_sharp(self) -> bool:
        return self.gap <= _SHARP * abs(self.objective)


def checked(lifted: Lifted, claim: Answer) -> CheckedPoint | None:
    """A solver's point with its tests. None if it is infeasible, or may owe its objective to the rows' tolerance."""
    if claim.values is None or not (share := breach(lifted, point := lifted.completed(claim.values))) <= FEASIBLE:
        return None
    linear, allowed = lifted.linear, allowed_gap(lifted, point)
    if not np.isfinite(allowed):  # its squares overflow
        return None
    if not lifted.convex and straddles_a_pole(lifted, point, share):
        return None
    if (
        not lifted.convex
        and lifted.is_small
        and swamps_a_side(lifted, point, share)
        and exact_objective(lifted, point) == np.inf
    ):
        return None
    duals = np.zeros(len(linear.rows)) if claim.row_duals is None else claim.row_duals
    gap = optimality_gap(lifted, point, duals) if linear.cost.any() or linear.squares else 0.0
    if gap > allowed and not objective_error(lifted, point, share) <= allowed:
        return None
    return CheckedPoint(point, linear.objective_at(point), claim.row_duals, share, gap, gap <= allowed)


def exact_objective(lifted: Lifted, point: Floats) -> float:
    from fuzzydsl.solvers.proofs.precise import objective_nearby

    return objective_nearby(lifted, point)


def _owes_to_distance(lifted: Lifted, new: CheckedPoint) -> bool:
    """Far enough out, `log(x + 1) <= log(y + 3)` holds to rounding whatever `x - y` is."""
    is_far = np.abs(new.point[: lifted.count][~lifted.computed]).max() > FAR
    if new.stationary or not (is_far and lifted.is_small and len(lifted.matrix.rows)) or lifted.convex:
        return False
    return exact_objective(lifted, new.point) > new.objective + _TIE + _CLOSED * abs(new.objective)


class Incumbent:
    def __init__(self, lifted: Lifted) -> None:
        self.lifted = lifted
        self.stationary: CheckedPoint | None = None
        self._feasible: CheckedPoint | None = None
        self.last: Answer | None = None  # the latest claim, sound or not
        self.stopped = False  # by one of the user's limits
        self._unit = min(1.0, float(objective_weights(lifted.matrix).max(initial=0)))
        self._negligible = 0.0 if lifted.convex else 0.1 * _TIE * self._unit

    @property
    def best(self) -> CheckedPoint | None:
        """A stationary point, unless another is better by more than tolerances explain."""
        ours, other = self.stationary, self._feasible
        if ours is None or other is None or self.lifted.convex:
            return ours or other
        # Where rows touch at a tangent, a breach is worth its square root.
        error = 2 * allowed_gap(self.lifted, ours.point) + 10 * other.breach**0.5 * abs(ours.objective)
        return other if other.objective < ours.objective - error else ours

    def follow(self, claims: Iterable[Answer], enough: int, until_sharp: bool = True) -> CheckedPoint | None:
        """Check claims that improve on one another, until `enough` are stationary. Returns the best of those."""
        found, self.last = None, None
        for claim in claims:
            self.last, self.stopped = claim, self.stopped or claim.status == "limit"
            new = checked(self.lifted, claim)
            if found and (new is None or not new.stationary):
                break
            if new is None:
                continue
            is_lowest = self._feasible is None or new.objective < self._feasible.objective
            if is_lowest and not _owes_to_distance(self.lifted, new):
                self._feasible = new
            if new.stationary:
                enough -= 1
                stalled = found is not None and found.is_sharp and new.gap >= 0.9 * found.gap
                if found is None or new.gap <= found.gap + 1e-14 * abs(new.objective) or self._beats(new, found):
                    found = new
                if not enough or stalled or (until_sharp and (new.is_sharp or new.gap <= self._negligible)):
                    break
        if found and (self.stationary is None or self._beats(found, self.stationary)):
            self.stationary = found
        return found

    def _beats(self, new: CheckedPoint, old: CheckedPoint) -> bool:
        """Each point is charged its gap. In a tie the earlier stays, so that a starting value chooses among optima."""
        tie = _TIE * (abs(old.objective) + self._unit)
        gain = old.objective + old.gap - (new.objective + new.gap)
        if self.lifted.convex or np.allclose(new.point, old.point, 1e-3, 1e-3) or old.gap > tie:
            return gain > tie or (gain > -tie - old.gap and new.gap < old.gap)
        return gain > tie


def cutoff_of(lifted: Lifted, best: CheckedPoint, sharpness: float = 1.0) -> float:
    """If no point is below this, the best one counts as the global optimum."""
    terms = float(np.abs(lifted.linear.cost) @ np.abs(best.point))
    floor = 1e-13 * min(1.0, float(objective_weights(lifted.matrix).max())) + 3e-14 * terms
    return (
        best.objective - _CLOSED / sharpness * abs(best.objective) - floor - (2 * best.gap if best.stationary else 0.0)
    )


def objective_weights(program: MatrixProgram) -> Floats:
    """What a unit of each column costs, in the linear terms and in the squares."""
    curvatures = column_norms(program.squares.terms, len(program.cost)) ** 2 if program.squares else 0.0
    return np.abs(program.cost) + curvatures
