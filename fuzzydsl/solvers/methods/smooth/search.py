"""What the searches for convex, global and integer optima share: their settings and their local solves."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.linear import recession_cone
from fuzzydsl.solvers.methods.smooth.divergence import approach, directions, pole_near, recedes, unbounded_ray
from fuzzydsl.solvers.methods.smooth.held import needs_an_asymptote
from fuzzydsl.solvers.methods.smooth.incumbent import FAR, CheckedPoint, Incumbent
from fuzzydsl.solvers.methods.smooth.newton import newton_claims
from fuzzydsl.solvers.reductions.lifting import Lifted

if TYPE_CHECKING:
    from fuzzydsl.solvers.backends.ipopt.callbacks import Callbacks

TUNINGS: tuple[Mapping[str, object], ...] = (
    {"mu_strategy": "adaptive"},
    {"mu_strategy": "monotone", "mumps_pivtol": 1e-3, "expect_infeasible_problem": "yes"},
)
PATIENT = {"mu_strategy": "monotone", "max_iter": 3000}
_NEAR = {"mu_strategy": "monotone", "mu_init": 1e-7, "bound_push": 1e-8, "bound_frac": 1e-8}
LEADERS = 16  # variables, of which each is followed alone
_BESIDE_POLE = 1e-8  # SCIP keeps 1e-9 away from one
_ALL_BUT_0 = 1e-12  # of the largest variable
_SMALL = 300  # lifted columns, up to which Newton's method may take many steps


@dataclass(frozen=True)
class Task:
    """What stays the same while bounds change. Options are None for a solver that is not to be used."""

    atoms: Sequence[Atom]
    sample: Floats | None  # a point inside the bounds, if the program is known to be convex
    controls: Controls
    ipopt: Mapping[str, object] | None
    scip: Mapping[str, object]
    work: float  # the processor's seconds that SCIP may take
    restart: Callable[[Floats], Floats] = np.copy  # mends a start in which variables stand for terms
    is_bound: bool = False  # only the objective matters, as at a node of a search over integers


Method = Callable[[MatrixProgram, Task, Floats | None], Answer]


def ordinary_size(lifted: Lifted) -> float:
    """To which variables that ran away are drawn back."""
    return 10.0 if lifted.functions.may_underflow.any() else 1e4


class LocalSearch:
    """Local solves of one continuous program. `verdict` is set once it is known to be infeasible or unbounded."""

    def __init__(self, program: MatrixProgram, task: Task) -> None:
        self.program, self.task = program, task
        self.lifted = Lifted(program.relaxed(), task.atoms, task.sample)
        self.incumbent = Incumbent(self.lifted)
        self.verdict: Answer | None = None
        self.has_objective = bool(program.cost.any() or program.squares)
        self.poles: set[bytes] = set()  # that meet the rows, and were tried
        self._curves: set[tuple[bool, bool]] = set()  # the states of the search in which they were tried

    @property
    def ended(self) -> bool:
        return self.verdict is not None or self.incumbent.stopped or not self.task.controls.seconds_left

    @property
    def best_point(self) -> CheckedPoint | None:
        return self.incumbent.best

    @cached_property
    def _callbacks(self) -> Callbacks:
        from fuzzydsl.solvers.backends.ipopt.callbacks import Callbacks

        return Callbacks(self.lifted, self.task.controls.deadline)

    def by_ipopt(self, values: Floats, tuning: Mapping[str, object]) -> CheckedPoint | None:
        from fuzzydsl.solvers.backends.ipopt.runner import ipopt_claims

        if not self.lifted.convex and len(self.lifted.linear.cost) <= _SMALL:
            tuning = {"max_iter": 100, **tuning}  # another start is a better use of the time
        claims = ipopt_claims(self._callbacks, self.lifted.start(values), tuning, self.task.ipopt or {})
        return self._examined(self.incumbent.follow(claims, 3 if self.has_objective else 1), values)

    def by_newton(self, start: Floats, duals: Floats | None = None) -> CheckedPoint | None:
        """`start` is a lifted point, or the values of the program's columns."""
        small, convex = len(self.lifted.linear.cost) <= _SMALL, self.lifted.convex
        point = start if len(start) > self.lifted.count else self._beside(start)
        claims = newton_claims(self.lifted, point, duals, self.task.controls, (40 if convex else 20) if small else 15)
        enough = (30 if small else 4) if self.has_objective else 1
        # A convex gap is the square of the error in the point, so a small one is not yet enough.
        return self._examined(self.incumbent.follow(claims, enough, until_sharp=not convex), start)

    def sharpen(self) -> None:
        """Polish the best point, unless its gap is small beside its objective."""
        best = self.incumbent.best
        if best is None or best.is_sharp or self.ended:
            return
        if not best.stationary:
            self.polish(best.point[: self.lifted.count])
        elif len(best.point) <= _SMALL:
            self.by_newton(best.point[: self.lifted.count], best.duals)
        best = self.incumbent.best or best
        if not best.is_sharp and self.lifted.functions.one_sided.any():
            # An interior point stays off a bound of 0, where even 1e-14 has a root of 1e-7.
            values = best.point[: self.lifted.count]
            snapped = np.where(np.abs(values) < _ALL_BUT_0 * np.abs(values[~self.lifted.computed]).max(), 0.0, values)
            self.incumbent.follow([Answer("optimal", snapped, row_duals=best.duals)], 1)
        if not best.is_sharp and len(best.point) <= _SMALL and (vertex := self._vertex(best.point)) is not None:
            self.by_newton(vertex)
        self.incumbent.settle()

    def _vertex(self, point: Floats) -> Floats | None:
        """The LP's optimum with the larger factor of each product fixed, and then the one with the smaller fixed.

        Ipopt drifts along a ray of equal optima, until a huge factor turns the other's rounding into a gain.
        """
        lifted, linear = self.lifted, self.lifted.linear
        if not len(lifted) or len(lifted.products) < len(lifted):
            return None
        pairs = np.array([lifted.first, lifted.second])
        for fixed in np.take_along_axis(pairs, np.argsort(-np.abs(point[pairs]), axis=0), axis=0):
            lower, upper = linear.lower.copy(), linear.upper.copy()
            lower[fixed] = upper[fixed] = point[fixed]
            rows, limits = lifted.tangents(np.where(lower == upper, point, 0.0))
            try:
                step = replace(linear, lower=lower, upper=upper).with_rows(rows, limits, limits)
                found = solve_within(step, self.task.controls)
            except SolverError:
                return None
            if found.status != "optimal" or found.values is None:
                return None
            point = lifted.completed(found.values)
        return point[: lifted.count]

    def polish(self, values: Floats) -> CheckedPoint | None:
        """From a point of another solver, which itself stays in the running."""
        self.incumbent.follow([Answer("optimal", values)], 1)
        if self.task.ipopt is not None and (found := self.by_ipopt(values, _NEAR)):
            return found
        return None if self.ended else self.by_newton(values)

    def offer(self, values: Floats, *, polish: bool = True) -> None:
        """A promising point, which may be far out or beside a pole."""
        if self._try_pole(values):
            return
        if not polish:
            self.incumbent.follow([Answer("optimal", values)], 1)
        else:
            found, offered = self.polish(values), self.lifted.linear.objective_at(self.lifted.completed(values))
            if not self.ended and (found is None or not found.objective <= offered):
                self.try_ray(np.where(self.lifted.computed, 0.0, values), values)

    def _beside(self, values: Floats) -> Floats:
        """The lifted point, just inside the domains if it is on an edge."""
        point, lifted = self.lifted.completed(values), self.lifted
        point[lifted.first] = np.where(
            (lifted.sides != 0) & (point[lifted.first] == 0), 1e-9 * lifted.sides, point[lifted.first]
        )
        return point if np.isfinite(point).all() and np.abs(point).max() < 1e30 else lifted.start(values)

    def _examined(self, found: CheckedPoint | None, start: Floats) -> CheckedPoint | None:
        """What a run found. If that is no stationary point, see whether it was running away."""
        last, count = self.incumbent.last, self.lifted.count
        ran = None if found or last is None or not self.has_objective or self.ended else last.values
        if ran is not None and not self._try_pole(ran):
            self.try_ray(ran[:count], ran[:count] - start[:count])
            if self.is_beside_a_pole:  # where each further run would be slow
                self.try_curves()
        return found

    def _try_pole(self, values: Floats) -> bool:
        """Whether the values are beside a pole. Set the verdict if feasible points approach it."""
        if (pole := pole_near(self.lifted, values)) is None:
            return False
        if (key := np.isinf(pole).tobytes() + pole.round(3).tobytes()) not in self.poles:
            self.poles.add(key)
            if (causes := approach(self.lifted, pole, values, self._feasible_near)) is not None:
                self.verdict = Answer("unbounded", ray=causes)
        return True

    @cached_property
    def plain(self) -> LocalSearch:
        return LocalSearch(self.program.without_objective(), self.task)

    def _feasible_near(self, values: Floats) -> Floats | None:
        found = self.plain.incumbent.follow([Answer("optimal", values)], 1) or self.plain.by_newton(values)
        return None if found is None else found.point[: self.lifted.count]

    def try_ray(self, values: Floats, move: Floats) -> None:
        """Set the verdict if the objective falls for ever along the move, from a feasible point near the values."""
        lifted, values = self.lifted, values[: self.lifted.count]
        if next(directions(lifted, move), None) is None or not np.isfinite(values).all():
            return
        size = np.abs(values[~lifted.computed]).max()
        most = ordinary_size(lifted)
        values = np.where(np.abs(values) > most, values * min(1.0, most / size), values)
        if (base := self._feasible_near(values)) is not None:
            ray = unbounded_ray(lifted, lifted.completed(base), move, self.task.controls)
            self.verdict = None if ray is None else Answer("unbounded", ray=ray)

    def try_plain_rays(self, values: Floats) -> None:
        """One that leaves every atom as it is, and then each variable that has a cost alone."""
        lifted, linear, count = self.lifted, self.lifted.linear, self.lifted.count
        is_held = np.pad(lifted.computed, (0, len(linear.cost) - count), constant_values=True)
        cone = recession_cone(replace(linear, squares=None))
        lower, upper = (np.where(is_held, 0.0, np.clip(each, -1.0, 1.0)) for each in (cone.lower, cone.upper))
        cone = replace(cone, lower=lower, upper=upper)
        with suppress(SolverError):
            if (found := solve_within(cone, self.task.controls)).values is not None and linear.cost @ found.values < 0:
                self.try_ray(values, found.values)
        cost = np.where(lifted.computed, 0.0, lifted.matrix.cost)
        for column in np.argsort(-np.abs(cost))[:LEADERS]:
            if not self.ended:
                self.try_ray(values, -cost * (np.arange(count) == column))

    @property
    def is_settled(self) -> bool:
        """Whether the best point is stationary, and not so far out that it may only have stalled."""
        best, variables = self.best_point, np.flatnonzero(~self.lifted.computed)
        return best is not None and best.stationary and bool(np.abs(best.point[variables]).max() < FAR)

    @property
    def is_beside_a_pole(self) -> bool:
        best = self.best_point
        return best is not None and bool((np.abs(best.point[self.lifted.poles]) < _BESIDE_POLE).any())

    def try_curves(self, start: Floats | None = None) -> None:
        """Set the verdict if the objective falls for ever along a curve, from the best point or from a plain one."""
        if self.best_point is None and start is not None and self.lifted.is_small and not self.ended:
            self.incumbent.follow([Answer("optimal", self._feasible_near(start))], 1)
        lifted, best, is_settled = self.lifted, self.best_point, self.is_settled
        state = is_settled, self.is_beside_a_pole
        if self.ended or best is None or not self.has_objective or not lifted.is_small or state in self._curves:
            return
        if is_settled and not lifted.functions.is_partial.any():
            return  # nothing could lead a curve
        from fuzzydsl.solvers.methods.smooth.paths import endless_fall

        self._curves.add(state)
        if (ray := endless_fall(lifted, self.program.integer, best.point, is_settled, self.task.controls)) is not None:
            self.verdict = Answer("unbounded", ray=ray)

    def try_linear_rows(self) -> None:
        """Set the verdict if the linear rows and the domains are proved to leave no point."""
        lifted, controls = self.lifted, self.task.controls
        with suppress(SolverError):
            is_refuted = solve_within(lifted.linear.without_objective(), controls).status == "infeasible"
            if is_refuted or needs_an_asymptote(lifted, controls):
                self.verdict = Answer("infeasible")

    def answer(self, closed: bool, bound: float | None = None) -> Answer:
        """`closed` says that no point is better than the best one found."""
        best, lifted = self.incumbent.best, self.lifted
        if self.verdict is not None or best is None:
            return self.verdict or (Answer("infeasible") if closed else Answer("limit", bound=bound))
        duals = best.duals[: len(self.program.rows)] if best.stationary and best.duals is not None else None
        found = Answer("optimal", best.point[: lifted.count], best.objective, duals)
        if not closed and (self.ended or not best.stationary):
            return replace(found, status="limit", row_duals=None, bound=bound)
        receding = bool(len(lifted)) and self.has_objective and recedes(lifted, best.point)
        return replace(found, local=not closed, bound=None if closed else bound, receding=receding)
