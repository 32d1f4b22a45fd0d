"""Curves of feasible points along which the objective of a small program falls without limit.

One column leads: it is held ever further out, or ever nearer to its pole, and the variables follow by Newton's method
in many digits. The steps soon span hundreds of decades, since each starts from the trend of those before it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import gmpy2
import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.proofs.intervals import Intervals
from fuzzydsl.solvers.proofs.precise import Numbers, PrecisePoint, PreciseProgram, TooFar, precision
from fuzzydsl.solvers.reductions.lifting import EXP, Lifted

_STRIDES = [1 / 16] * 4 + [2.0**k for k in range(-4, 21) for _ in range(4)]  # in decades
# In decades, as the rest. Only logarithms and roots overtake other terms later than the second.
_FEWEST, _ENOUGH, _BEYOND_FLOATS = 24, 96, 320
_FAR = 1e30  # the least reach of the search over boxes
_NUDGE = 1e-12
_WORK = 500_000  # multiplications, roughly, after which a settled search begins no further curve

# What the other variables do, as far as the rows let them: stay, grow by the leader's factor, or seek the least loss.
_Followers = Literal["still", "in step", "lowest"]


@dataclass(frozen=True)
class _Leader:
    column: int
    side: int
    way: int  # 1 if it grows, -1 if it shrinks


@dataclass(frozen=True)
class _Curve:
    start: Floats
    leader: _Leader
    followers: _Followers


def endless_fall(lifted: Lifted, integer: Bools, best: Floats, is_settled: bool, controls: Controls) -> Floats | None:
    """Not 0 at the variables that lead such a curve, from the best lifted point or from a plain one.

    If a search `is_settled`, it can only have missed what lies beside a pole, or further out than it looks.
    """
    if not (leaders := _leaders(lifted, best, is_settled)):
        return None
    plain, growing = lifted.start(np.ones(lifted.count)), [leader for leader in leaders if leader.way > 0]
    ways: tuple[_Followers, ...] = ("still",) if is_settled else ("still", "lowest")
    # A spike that narrows for ever must stand exactly on a number of the data.
    rounded = np.array([float(f"{value:.7g}") for value in best])
    curves = [
        *(_Curve(rounded, leader, "still") for leader in leaders[:1] if leader.way < 0 and not is_settled),
        *(_Curve(plain, leader, "in step") for leader in growing[:1]),
        *(_Curve(best, leader, way) for leader in leaders for way in ways),
        *(_Curve(plain, leader, way) for leader in (growing if is_settled else leaders) for way in ways),
    ]
    programs = [PreciseProgram(lifted, nudge) for nudge in (_NUDGE, -_NUDGE)]
    for curve in curves:
        if programs[0].work > _WORK * (1 if is_settled else 4) or not controls.seconds_left:
            break
        last = _fall(lifted, integer, programs[0], curve, controls)
        if last and _fall(lifted, integer, programs[1], curve, controls):
            ray = np.zeros(lifted.count)
            ray[programs[0].variables] = last.gradients[curve.leader.column] != 0
            return ray
    return None


def _leaders(lifted: Lifted, point: Floats, is_settled: bool) -> list[_Leader]:
    """Those that intervals do not rule out, the most promising first."""
    functions, intervals = lifted.functions, Intervals(lifted, np.zeros(lifted.count, dtype=bool))
    cutoff, growing = lifted.linear.objective_at(point), [lifted.first[functions.one_sided]]
    lower, upper = intervals.tightened(intervals.lower[None], intervals.upper[None], cutoff, 2 * intervals.depth)
    if len(lower) and np.isfinite(intervals.least(lower[0], upper[0])):
        return []
    if not is_settled:
        growing = [np.flatnonzero(~lifted.computed), lifted.results[functions.kinds == EXP]]

    def is_possible(leader: _Leader) -> bool:
        lower, upper, column = intervals.lower.copy(), intervals.upper.copy(), leader.column
        low, high = sorted(leader.side * np.array([_FAR, np.inf] if leader.way > 0 else [0.0, 1 / _FAR]))
        if high <= lower[column] or upper[column] <= low:
            return False
        lower[column], upper[column] = max(low, lower[column]), min(high, upper[column])
        return bool(len(intervals.tightened(lower[None], upper[None], cutoff, 2 * intervals.depth)[0]))

    leaders = (
        _Leader(column, flip * (-1 if point[column] < 0 else 1), way)
        for flip in (1, -1)
        for columns, way in ((lifted.poles, -1), (np.concatenate(growing), 1))
        for column in columns[np.argsort(-way * np.abs(point[columns]))].tolist()
    )
    return list(filter(is_possible, leaders))


def _fall(
    lifted: Lifted, integer: Bools, program: PreciseProgram, curve: _Curve, controls: Controls
) -> PrecisePoint | None:
    """The curve's last point, if the loss falls there without limit."""
    last: list[PrecisePoint] = []
    is_whole = integer[program.variables]
    with precision():
        with suppress(TooFar):
            for decades, points in _points(program, is_whole, curve):
                if not controls.seconds_left:
                    return None
                if not points:
                    last = last if decades > _BEYOND_FLOATS else []
                elif curve.followers == "lowest" and decades >= 0.5 and points[-1].objective >= points[-2].objective:
                    return None
                elif decades >= _FEWEST:
                    last, falls = points, points[-1].objective < points[-2].objective
                    may_turn = lifted.functions.one_sided.any() and (falls or curve.leader.way > 0)
                    if not may_turn and (decades >= _ENOUGH or not falls):
                        break
        if len(last := list(filter(None, (_rounded(program, is_whole, point) for point in last)))) < 3:
            return None
        return last[-1] if program.falls_for_ever(last) else None


def _rounded(program: PreciseProgram, is_whole: Bools, point: PrecisePoint) -> PrecisePoint | None:
    """With whole numbers where they must be, if the rows then still hold."""
    if not is_whole.any():
        return point
    for rounding in (gmpy2.rint, gmpy2.ceil, gmpy2.floor):
        variables = np.where(is_whole, [rounding(gmpy2.mpfr(each)) for each in point.variables], point.variables)
        with suppress(TooFar):
            if (found := program.feasible_near(variables)) and (found.variables == variables)[is_whole].all():
                return found
    return None


def _points(program: PreciseProgram, is_whole: Bools, curve: _Curve) -> Iterator[tuple[float, list[PrecisePoint]]]:
    """How far the leader has gone, with the last three points at equal strides; or with none, where the curve ends."""
    leader, size = curve.leader, abs(float(curve.start[curve.leader.column]))
    size = max(size, 1.0) if leader.way > 0 else min(size or 1.0, 1.0) / 10
    points: dict[float, PrecisePoint] = {}
    variables = np.array([gmpy2.mpfr(str(value)) for value in curve.start[program.variables]])
    is_leader = program.variables == leader.column
    for decades, stride in zip(accumulate(_STRIDES), _STRIDES, strict=True):
        before = [points[at] for k in (3, 2, 1) if (at := decades - k * stride) in points]
        value = leader.side * size * gmpy2.exp10(leader.way * decades)
        value = gmpy2.rint(value) if decades >= _FEWEST / 2 and is_whole[is_leader].any() else value
        variables = _trend(before) if before else variables
        if curve.followers == "in step" and len(before) < 3:
            variables = variables * gmpy2.exp10(stride)
        variables = np.where(is_leader, value, variables)
        if (point := program.feasible_near(variables, (leader.column, value), curve.followers == "lowest")) is None:
            yield decades, []
            return
        points[decades] = point
        yield decades, [*before[1:], point]


def _trend(points: list[PrecisePoint]) -> Numbers:
    """Aitken's step, which is exact for a constant plus a power or a logarithm of the leader."""
    moves = np.diff([point.variables for point in points], axis=0).T if len(points) == 3 else [(0, 0)]
    return points[-1].variables + np.array([new**2 / old if old * new > 0 else 0 for old, new in moves], dtype=object)
