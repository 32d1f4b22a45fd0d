"""Integers with squares or smooth atoms, and any program that is sent to SCIP by name.

SCIP chooses the integers. They are then fixed, and the rest is solved and checked as a continuous program. For a few
integers, or where SCIP cannot be relied on, a short branch and bound over checked relaxations has the last word.
"""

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
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.enumeration import solve_by_enumeration
from fuzzydsl.solvers.methods.smooth.boxes import Boxes
from fuzzydsl.solvers.methods.smooth.convex import solve_convex
from fuzzydsl.solvers.methods.smooth.divergence import falls_along
from fuzzydsl.solvers.methods.smooth.incumbent import FAR, CheckedPoint, in_many_digits
from fuzzydsl.solvers.methods.smooth.search import TUNINGS, LocalSearch, Method, Task, ordinary_size
from fuzzydsl.solvers.methods.smooth.spatial import bound_of, closes, is_badly_scaled, scip_claims, solve_globally
from fuzzydsl.solvers.methods.smooth.starts import starts
from fuzzydsl.solvers.proofs.asymptotes import holds_only_in_a_limit, switch_to_a_limit
from fuzzydsl.solvers.proofs.intervals import leaves_room
from fuzzydsl.solvers.reductions.lifting import Lifted
from fuzzydsl.solvers.reductions.repeats import SharedTerms
from fuzzydsl.solvers.reductions.units import ordinary_units

_NODES, _NODE_SECONDS = 1000, 10.0  # of the processor
_FEW_INTEGERS, _FIRST_NODES = 12, 60  # SCIP may never end on a convex model of three variables
_GRACE = 1.0  # seconds, to check the point that a time limit leaves
_FIRST_WORK = 3.0
_NODE_WORK = 1.0  # for SCIP, on a relaxation that is not convex
_DELICATE_WORK = 60.0  # on badly scaled numbers, SCIP may never close a gap
_ROUNDS = 60  # over boxes, which may find what SCIP has missed
_FINEST = 1000  # denominator
_EXACT = 2.0**52
_TIE = 1e-9


def solve_continuous(program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    search = LocalSearch(program, task)
    lifted = search.lifted
    if not len(lifted) or (lifted.linear.lower > lifted.linear.upper).any():
        found = solve_within(lifted.matrix, task.controls, hint)
        duals = None if found.row_duals is None else found.row_duals[: len(program.rows)]
        ray = None if found.status == "infeasible" and task.atoms else found.ray
        return replace(found, row_duals=duals, ray=ray)
    if holds_only_in_a_limit(program, task.atoms):
        return Answer("infeasible")
    if lifted.convex:
        return solve_convex(search, hint)
    return _simplified(lambda each, own, start: solve_globally(LocalSearch(each, own), start), program, task, hint)


def _simplified(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    if task.sample is not None:
        return solve(program, task, hint)
    shared = SharedTerms(program, task.atoms)
    start = None if hint is None else hint[shared.kept]
    return shared.restore(_in_ordinary_units(solve, shared.apply(program), replace(task, atoms=shared.atoms), start))


def _in_ordinary_units(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    if (ordinary := ordinary_units(program, task.atoms)) is None:
        return solve(program, task, hint)
    units, atoms = ordinary
    start = None if hint is None else hint / units.columns
    found = units.restore(solve(units.apply(program), replace(task, atoms=atoms), start))
    return found if found.values is None else replace(found, objective=program.objective_at(found.values))


def solve_mixed(program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    lower = np.where(program.integer, np.ceil(program.lower - 1e-9), program.lower)
    program = replace(
        program, lower=lower, upper=np.where(program.integer, np.floor(program.upper + 1e-9), program.upper)
    )
    if (program.lower > program.upper).any() or holds_only_in_a_limit(program, task.atoms):
        return Answer("infeasible")
    may_try_all = (task.atoms or program.squares) and not task.scip
    tried = solve_by_enumeration(program, task.atoms, hint) if may_try_all else None
    found = tried or _simplified(_by_branching, program, task, hint)
    if found.values is not None and (column := switch_to_a_limit(program, task.atoms, found.values)) is not None:
        return _around(program, task, column, found.values[column])
    if tried or found.values is None or not _owes_to_rounding(program, task, found.values):
        return found
    rows_alone = solve_within(program.without_objective(), task.controls)
    return Answer("infeasible") if rows_alone.status == "infeasible" else Answer("limit")


def _around(program: MatrixProgram, task: Task, column: int, value: float) -> Answer:
    """The best of three solves: with an integer below the value, at it, and above it."""
    answers = []
    for low, high in ((program.lower[column], value - 1), (value, value), (value + 1, program.upper[column])):
        lower, upper = program.lower.copy(), program.upper.copy()
        lower[column], upper[column] = low, high
        if (found := solve_mixed(replace(program, lower=lower, upper=upper), task, None)).status == "unbounded":
            return found
        answers.append(found)
    best = min(answers, key=lambda each: np.inf if each.values is None else program.objective_at(each.values))
    return replace(best, status="limit", bound=None) if any(each.status == "limit" for each in answers) else best


def _owes_to_rounding(program: MatrixProgram, task: Task, values: Floats) -> bool:
    """At n = 1e15, floats put `(1 + 1 / n)^n` above 3, and cannot tell n from n + 1/2."""
    if (size := np.abs(values[program.integer]).max(initial=0)) <= FAR:
        return False
    if size > _EXACT:
        return True
    if task.sample is not None or not (lifted := Lifted(program.relaxed(), task.atoms)).is_small:
        return False
    if (found := in_many_digits(lifted, values)) is None or not np.allclose(found[0], values, 1e-6, 1e-9):
        return True
    return not np.isclose(found[1], program.objective_at(values), 1e-6, 1e-9)


def _by_branching(program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    tree = _ConvexTree(program, task)
    root = tree.relaxation(program, hint) if task.sample is not None else Answer("limit")
    if root.status == "infeasible":
        return Answer("infeasible")
    if root.status == "unbounded":
        return _unbounded_if_feasible(program, task, root)
    if hint is not None and np.isfinite(hint[program.integer]).all():
        tree.offer(hint)
    delicate = is_badly_scaled(program, task)
    is_ours = task.sample is not None and not task.scip
    has_few = np.count_nonzero(program.integer & (program.lower < program.upper)) <= _FEW_INTEGERS
    if is_ours and (delicate or has_few) and tree.search(_NODES if delicate else _FIRST_NODES):
        return tree.verdict
    if (searched := is_ours and delicate) and task.controls.deadline == np.inf:
        task = replace(task, work=min(task.work, _DELICATE_WORK))
    claims: list[Answer] = []
    if task.sample is None and not task.scip and tree.lifted.is_small:
        # Our own searches come after a short run of SCIP, and often save it a long one.
        claims = tree.by_scip(replace(task, work=min(task.work, _FIRST_WORK)), None)
        if claims[-1].status == "limit" and not tree.ended:
            tree.search(_NODES, tree.nearby_optimum)
        is_proved = tree.is_unbounded or Boxes(tree.lifted, program.integer, tree).search(_ROUNDS)
        if not is_proved:
            tree.try_runaway()
        if tree.try_curves() or is_proved:  # boxes end at 1e30
            return tree.verdict
    if not claims or (claims[-1].status == "limit" and claims[-1].bound is not None and not tree.ended):
        claims += tree.by_scip(task, root.values)
        tree.try_runaway()
    if tree.is_unbounded:
        return tree.best
    bound = bound_of(claims, program, tree.best.values)
    if bound is None and root.status == "optimal":
        bound = root.objective
    settled = tree.is_closed(bound) or bound == np.inf
    stopped = claims[-1].status == "limit" and (task.sample is not None or task.scip or not task.controls.seconds_left)
    if not (stopped or searched) and (not settled or delicate) and tree.search(_NODES):
        return tree.verdict
    if tree.best.values is None:
        return Answer("infeasible") if bound == np.inf else Answer("limit", bound=bound)
    bound = bound_of([Answer("limit", bound=bound)], program, tree.best.values)
    return tree.best if tree.is_closed(bound) else replace(tree.best, status="limit", bound=bound)


def _unbounded_if_feasible(program: MatrixProgram, task: Task, root: Answer) -> Answer:
    """A convex relaxation that falls for ever along a ray does so from any of its points."""
    feasible = solve_mixed(program.without_objective(), task, None)
    return root if feasible.status == "optimal" else Answer(feasible.status)


def _processor_seconds() -> float:
    """With those of SCIP's processes."""
    return sum(os.times()[:4])


class _ConvexTree:
    def __init__(self, program: MatrixProgram, task: Task) -> None:
        self.program, self.task = program, replace(task, work=min(task.work, _NODE_WORK), scip={})
        self.best = Answer("limit")

    @cached_property
    def lifted(self) -> Lifted:
        return Lifted(self.program.relaxed(), self.task.atoms)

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
        try:
            return solve_continuous(node.relaxed(), self.task, hint)
        except SolverError:
            return Answer("limit")

    def _fixed(self, values: Floats) -> MatrixProgram:
        program, whole = self.program, np.clip(values.round(), self.program.lower, self.program.upper) + 0.0
        lower, upper = (np.where(program.integer, whole, bounds) for bounds in (program.lower, program.upper))
        return replace(program.relaxed(), lower=lower, upper=upper)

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
        base = solve_mixed(near, self.task, None).values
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
