"""The best whole numbers of a smooth program, from whichever search they come, and a branch and bound over them."""

from __future__ import annotations

import heapq
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import count, islice
from time import monotonic

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.arrays import with_integers_at
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.enumeration import whole_choices
from fuzzydsl.solvers.methods.smooth.continuous import solve_continuous
from fuzzydsl.solvers.methods.smooth.divergence import falls_along
from fuzzydsl.solvers.methods.smooth.held import switched_off, with_held_roots
from fuzzydsl.solvers.methods.smooth.incumbent import FAR, CheckedPoint
from fuzzydsl.solvers.methods.smooth.search import TUNINGS, LocalSearch, Method, Task, ordinary_size
from fuzzydsl.solvers.methods.smooth.spatial import closes, scip_claims
from fuzzydsl.solvers.methods.smooth.starts import starts
from fuzzydsl.solvers.proofs.intervals import leaves_room
from fuzzydsl.solvers.reductions.lifting import Lifted

_NODE_SECONDS = 10.0  # of the processor, for all nodes
_CHOICE_SECONDS = 60.0
_NODE_WORK = 1.0  # for SCIP, on a relaxation that is not convex
_GRACE = 1.0  # seconds, to check the point that a time limit leaves
_FINEST = 1000  # denominator
_TIE = 1e-9


def _processor_seconds() -> float:
    """With those of SCIP's processes."""
    return sum(os.times()[:4])


class IntegerTree:
    def __init__(self, program: MatrixProgram, task: Task, solve: Method) -> None:
        self._solve = solve
        self.program, self.task = program, replace(task, work=min(task.work, _NODE_WORK), scip={})
        self.best = Answer("limit")

    @cached_property
    def lifted(self) -> Lifted:
        return Lifted(self.program.relaxed(), self.task.atoms)

    @cached_property
    def _choices(self) -> Floats | None:
        return whole_choices(self.program)

    @property
    def best_point(self) -> CheckedPoint | None:
        if self.best.values is None or self.best.objective is None:
            return None
        return CheckedPoint(self.lifted.completed(self.best.values), self.best.objective, None, 0.0, np.inf, False)

    @property
    def ended(self) -> bool:
        return self.is_unbounded or not self.task.controls.seconds_left

    @property
    def verdict(self) -> Answer:
        """Once every node is settled."""
        return Answer("infeasible") if self.best.status == "limit" else self.best

    @property
    def is_unbounded(self) -> bool:
        return self.best.status == "unbounded"

    def is_closed(self, bound: float | None) -> bool:
        program, values = self.program, self.best.values
        return values is not None and (not (program.cost.any() or program.squares) or closes(program, values, bound))

    @contextmanager
    def grace(self) -> Iterator[None]:
        task, controls = self.task, self.task.controls
        self.task = replace(task, controls=replace(controls, deadline=max(controls.deadline, monotonic() + _GRACE)))
        yield
        self.task = task

    def relaxation(self, node: MatrixProgram, hint: Floats | None) -> Answer:
        task = replace(self.task, is_bound=bool((node.lower < node.upper)[node.integer].any()))
        try:
            return solve_continuous(switched_off(node.relaxed(), self.task.atoms), task, hint)
        except SolverError:
            return Answer("limit")

    def _fixed(self, values: Floats) -> MatrixProgram:
        fixed = switched_off(with_integers_at(self.program, values).relaxed(), self.task.atoms)
        if not self.lifted.functions.one_sided.any():
            return fixed
        held = with_held_roots(Lifted(fixed, self.task.atoms), self.task.controls) or fixed
        return replace(fixed, lower=held.lower, upper=held.upper)

    def offer(self, values: Floats, *, polish: bool = True, thorough: bool = False) -> None:
        """Fix the integers, and keep the best continuous values for them: nearby, or anywhere if `thorough`."""
        fixed = self._fixed(values)
        search = LocalSearch(fixed, self.task)
        if search.lifted.convex or not len(search.lifted) or thorough:
            self._keep(self.relaxation(fixed, values))
        elif np.isfinite(values).all() and leaves_room(search.lifted):
            search.offer(values, polish=polish)
            self._keep(search.answer(closed=False))

    def by_scip(self, task: Task, guess: Floats | None) -> list[Answer]:
        claims = []
        for claim in scip_claims(self.program, task, lambda: self.best.values, guess):
            claims.append(claim)
            if claim.values is not None:
                with self.grace():
                    self.offer(claim.values)
                if not self.is_closed(claim.bound):
                    self.offer(claim.values, thorough=True)
                if claim.bound is None and not self.is_unbounded:
                    self.try_ray(claim.values)
            if self.is_unbounded:
                break
        return claims

    def by_choices(self, most: int) -> Answer | None:
        """A global search for each choice of the integers, the nearest to the best first. None unless all end."""
        if (choices := self._choices) is None or len(choices) > most:
            return None
        end, all_ended = _processor_seconds() + _CHOICE_SECONDS, True
        least = np.inf  # the bound on those whose optimum is only local
        while len(choices) and not self.ended and _processor_seconds() < end:
            best = self.best.values
            nearest = 0 if best is None else np.abs(choices - best)[:, self.program.integer].sum(axis=1).argmin()
            found = self.relaxation(self._fixed(choices[nearest]), best)
            self._keep(found)
            choices = np.delete(choices, nearest, axis=0)
            if found.status == "limit":
                all_ended = False
            elif found.local:
                least = min(least, -np.inf if found.bound is None else found.bound)
        if self.is_unbounded:
            return self.best
        if len(choices) or not all_ended:
            return None
        if least == np.inf or not self._improves(least):
            return self.verdict
        return replace(self.best, local=True, bound=least if np.isfinite(least) else None)

    def try_runaway(self) -> None:
        if (values := self.best.values) is not None and np.abs(values[self.program.integer]).max() > FAR:
            self.try_ray(values)

    def nearby_optimum(self, node: MatrixProgram, hint: Floats | None) -> Answer:
        """Of a relaxation. A search that takes these for bounds proves nothing, but finds good whole numbers."""
        search = LocalSearch(node.relaxed(), self.task)
        points = starts(node, self.task.atoms, self.best.values if hint is None else hint, convex=False)
        for start in islice(points, 2 * leaves_room(search.lifted)):
            if len(search.lifted) and (
                search.polish(start) if self.task.ipopt is None else search.by_ipopt(start, TUNINGS[0])
            ):
                return replace(search.answer(closed=False), local=False)
        return Answer("infeasible") if len(search.lifted) else self.relaxation(node, hint)

    def try_ray(self, values: Floats) -> None:
        """Whole numbers that run away, from a point at which they are drawn back. The others stay whole."""
        program, most = self.program, min(1e3, ordinary_size(self.lifted))
        fixed = self._fixed(np.clip(values, -most, most))
        base = self.relaxation(fixed.without_objective(), None).values
        move = np.where(program.integer & (np.abs(values) < np.abs(values[program.integer]).max()), 0.0, values)
        if base is not None:
            lower, upper = np.where(move == 0, [fixed.lower, fixed.upper], [program.lower, program.upper])
            search = LocalSearch(replace(fixed, lower=lower, upper=upper), self.task)
            search.try_ray(base, move * program.integer)
            self._keep(search.verdict or Answer("limit"))
        if not self.ended and (program.cost.any() or program.squares):
            self._try_line(np.where(self.lifted.computed, 0.0, values), most)

    def _try_line(self, values: Floats, most: float) -> None:
        """Where rows tie them together. A line of small fractions, from whole numbers, meets more of them for ever."""
        if not 0 < (size := np.abs(values).max()) < np.inf:
            return
        ray = np.array([float(Fraction(share).limit_denominator(_FINEST)) for share in (values / size).tolist()])
        program, reach = self.program.without_objective(), np.where(self.program.integer, most, np.inf)
        near = replace(program, lower=np.maximum(program.lower, -reach), upper=np.minimum(program.upper, reach))
        base = self._solve(near, self.task, None).values
        if base is not None and falls_along(self.lifted, self.lifted.completed(base), ray):
            self._keep(Answer("unbounded", ray=ray))

    def try_curves(self) -> bool:
        """Whether the objective falls for ever, with the best point's integers or with others."""
        if (values := self.best.values) is not None:
            for program in (self._fixed(values), self.program):
                if not self.ended and len((search := LocalSearch(program, self.task)).lifted):
                    search.incumbent.follow([Answer("optimal", values)], 1)
                    search.try_curves()
                    self._keep(search.verdict or Answer("limit"))
        return self.is_unbounded

    def _keep(self, found: Answer) -> None:
        if found.status == "unbounded":
            self.best = found
        elif (
            found.values is not None
            and not self.is_unbounded
            and self._improves(self.program.objective_at(found.values))
        ):
            self.best = Answer(
                "optimal", found.values, self.program.objective_at(found.values), receding=found.receding
            )

    def _improves(self, objective: float) -> bool:
        return self.best.objective is None or objective < self.best.objective - _TIE * abs(self.best.objective)

    def search(self, nodes: int, relaxation: Callable[[MatrixProgram, Floats | None], Answer] | None = None) -> bool:
        """Best bound first. Returns whether every node was settled."""
        order, integer, end = count(), self.program.integer, _processor_seconds() + _NODE_SECONDS
        waiting: list[tuple[float, int, MatrixProgram, Floats | None]] = [(-np.inf, next(order), self.program, None)]
        for _ in range(nodes):
            if not waiting or self.is_unbounded or not self._improves(waiting[0][0]):
                return True
            if _processor_seconds() > end or not self.task.controls.seconds_left:
                break
            _, _, node, hint = heapq.heappop(waiting)
            found, free = (relaxation or self.relaxation)(node, hint), integer & (node.lower < node.upper)
            if found.status == "infeasible":
                continue
            proved = found.status == "optimal" and not found.local
            if not free.any():
                self._keep(found)
                if not proved:
                    return self.is_unbounded
                continue
            values = np.clip(0.0, node.lower, node.upper) if found.values is None else found.values
            bound = self.program.objective_at(values) if proved else -np.inf
            distances = np.where(free, np.abs(values - values.round()), -1.0)
            if found.values is not None and distances.max() < 1e-6:
                self.offer(values)
            if not proved and not np.isfinite(node.upper - node.lower)[free].all():
                break
            column = int(distances.argmax())
            split = min(np.floor(values[column]), node.upper[column] - 1)
            below, above = node.upper.copy(), node.lower.copy()
            below[column], above[column] = split, split + 1
            for child in (replace(node, upper=below), replace(node, lower=above)):
                heapq.heappush(waiting, (bound, -next(order), child, found.values))
        return False
