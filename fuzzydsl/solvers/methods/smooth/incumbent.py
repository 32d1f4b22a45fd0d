"""The best checked points of a smooth program, from whichever solver they come."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import column_norms
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.proofs.smooth import (
    FEASIBLE,
    ROUNDING,
    allowed_gap,
    breach,
    has_a_flat_row,
    objective_error,
    optimality_gap,
    straddles_a_pole,
    swamps_a_side,
    tight_rows,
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
        and (swamps_a_side(lifted, point, share) or has_a_flat_row(lifted, point))
        and not _all_but_holds(lifted, point)
    ):
        return None
    duals = np.zeros(len(linear.rows)) if claim.row_duals is None else claim.row_duals
    gap = optimality_gap(lifted, point, duals) if linear.cost.any() or linear.squares else 0.0
    errors = max(share, ROUNDING) * np.abs(point[: lifted.count])
    if gap > allowed and not objective_error(lifted, point, errors) <= allowed and not _is_exact(lifted, point):
        return None
    return CheckedPoint(point, linear.objective_at(point), claim.row_duals, share, gap, gap <= allowed)


def in_many_digits(lifted: Lifted, point: Floats, stationary: bool = False) -> tuple[Floats, float] | None:
    from fuzzydsl.solvers.proofs.precise import point_nearby

    return point_nearby(lifted, point, stationary)


def _all_but_holds(lifted: Lifted, point: Floats) -> bool:
    found = in_many_digits(lifted, point)
    return found is not None and np.allclose(found[0], point[: lifted.count], 1e-6, 1e-9)


def _is_exact(lifted: Lifted, point: Floats) -> bool:
    """Whether many digits give the same objective at the edge of a root, which would magnify any rounding."""
    if not lifted.is_small or not lifted.has_a_root_of_0(point):
        return False
    found = in_many_digits(lifted, point)
    return found is not None and abs(found[1] - lifted.linear.objective_at(point)) <= allowed_gap(lifted, point)


def _confirmed(lifted: Lifted, new: CheckedPoint) -> CheckedPoint | None:
    """A point without multipliers does not show what its breach is worth, so it is moved to where the rows hold.

    At the cusp of `y <= (1 - x)^3`, 1e-12 buys 1e-4. Far out, `log(x + 1) <= log(y + 3)` holds whatever `x - y` is.
    """
    if new.stationary or lifted.convex or not lifted.is_small or not len(lifted.matrix.rows):
        return new
    is_far = np.abs(new.point[: lifted.count][~lifted.computed]).max() > FAR
    if not is_far and not tight_rows(lifted, new.point).any():
        return new
    if (found := in_many_digits(lifted, new.point)) is None:
        return None
    for each in (new, checked(lifted, Answer("optimal", found[0], row_duals=new.duals))):
        if each and found[1] <= each.objective + _TIE + _CLOSED * abs(each.objective):
            return each
    return None


class Incumbent:
    def __init__(self, lifted: Lifted) -> None:
        self.lifted = lifted
        self.stationary: CheckedPoint | None = None
        self._feasible: CheckedPoint | None = None
        self._waiting: list[CheckedPoint] = []  # to be confirmed, which is slow, only if they lead
        self.last: Answer | None = None  # the latest claim, sound or not
        self.stopped = False  # by one of the user's limits
        self._unit = min(1.0, float(objective_weights(lifted.matrix).max(initial=0)))
        self._negligible = 0.0 if lifted.convex else 0.1 * _TIE * self._unit

    @property
    def best(self) -> CheckedPoint | None:
        """A stationary point, unless another is better by more than tolerances explain."""
        self._waiting.sort(key=lambda each: -each.objective)
        while self._waiting:
            if self._leads(new := self._waiting.pop()) and (sound := _confirmed(self.lifted, new)):
                self._feasible = sound if self._leads(sound) else self._feasible
        other = self._feasible
        return other if other and self._beats_stationary(other) else self.stationary

    def _leads(self, new: CheckedPoint) -> bool:
        return (self._feasible is None or new.objective < self._feasible.objective) and self._beats_stationary(new)

    def _beats_stationary(self, other: CheckedPoint) -> bool:
        if (ours := self.stationary) is None or self.lifted.convex:
            return ours is None
        # Where rows touch at a tangent, a breach is worth its square root.
        error = 2 * allowed_gap(self.lifted, ours.point) + 10 * other.breach**0.5 * abs(ours.objective)
        return other.objective < ours.objective - error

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
            self._waiting.append(new)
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

    def settle(self) -> None:
        """Where floats cannot show that the best point is stationary, as in a narrow valley, many digits may."""
        if (best := self.best) is None or best.stationary or self.lifted.convex or not self.lifted.is_small:
            return
        found = in_many_digits(self.lifted, best.point, stationary=True)
        if found and (new := checked(self.lifted, Answer("optimal", found[0]))):
            gap = max(abs(new.objective - found[1]), new.objective - best.objective)
            if gap <= allowed_gap(self.lifted, new.point):
                self.stationary = replace(new, gap=gap, stationary=True)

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
