"""Optimise one variable `t` that multiplies others, by bisection over linear problems.

At a fixed `t` each such product is linear. If a better `t` can only tighten every row, the feasible values of `t`
are an interval, and its end is the global optimum. Later priorities are then solved at that `t`.
A factor may be a curved function of `t`, in rows that the caller knows to tighten.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from time import monotonic

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined, select, substituted
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.forms import columns_behind
from fuzzydsl.crisp.problem import Problem, Rows
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import Note, SolverError, Span
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.program import columns_of
from fuzzydsl.solvers.solution import RECEDING, ConflictEntry, Settings, Solution

Solver = Callable[[Problem, Settings], Solution]
RESOLUTION = 1e-11  # the room that a coarser one leaves would pass for other optima
_BELOW_1 = 1 - 1e-10
_TINY, _NEGLIGIBLE = 1e-13, 1e-18  # a `t` that rounding alone could make feasible, and one that is not told from 0
NEARLY_ZERO = 1e-300  # the alpha level whose cut stands for an endless support
_ROUNDING, _EXACT = 1e-14, 0.02  # of the terms of a row, and the part of that which a term of integers leaves
ANY_LEVEL = 0.371  # at which no factor is 0 by chance, and that halving does not meet
BACK = 1e4  # widths of the last bracket
_DIVERGING = 1e6  # variables this large may be on their way to an end that is never reached
# The last feasible `t` leaves almost no room. If later priorities fail there, they get these steps back from it.
RETREATS = (0, 1e-9, 1e-8, 1e-7, 1e-6)
_FARTHEST = 1e9  # where a search for a missing bound on `t` ends


class _UndefinedError(Exception):
    """A factor has no value at a `t`. Which side of it has one is for the general methods to find."""


@dataclass(frozen=True)
class Family:
    """The problem at each `t`: its columns stand for `factor * other`. `sign` is 1 if a higher `t` is better.

    Each `factor` depends on `t` alone, and is `curved` unless it is linear in it. No `other` depends on `t`.
    """

    problem: Problem
    column: int
    sign: float
    factor: Affine
    other: Affine
    curved: Bools

    def _factors(self, t: float) -> Floats:
        values = np.where(np.arange(self.problem.column_count) == self.column, t, 0.0)
        return self.factor.at(with_atoms(self.problem.atoms, values) if self.curved.any() else values)

    def at(self, t: float) -> Problem:
        if not np.isfinite(factors := self._factors(t)).all() and t in (0, 1):  # the cut of an endless support
            factors = self._factors(t := _BELOW_1 if t else NEARLY_ZERO)
        if not np.isfinite(factors).all():
            raise _UndefinedError
        columns, fixed = (self.other * factors).merged(), copy(self.problem)
        fixed.rows = [replace(rows, body=substituted(rows.body, columns).merged()) for rows in fixed.rows]
        fixed.priorities = [
            fixed.priorities[0],
            *(replace(k, value=substituted(k.value, columns).merged()) for k in fixed.priorities[1:]),
        ]
        fixed.lower, fixed.upper = fixed.lower.copy(), fixed.upper.copy()
        fixed.lower[self.column] = fixed.upper[self.column] = t
        return fixed

    def with_slack(self, t: float) -> Problem:
        bodies = [rows.body for rows in self.problem.rows]
        moving = (np.logical_or(*self.slope_bounds(body)) | _touches(body, self.curved) for body in bodies)
        slackened = with_slack(self.at(t), self.column, moving)
        slackened.rows += self._later_domains
        return slackened

    @cached_property
    def _later_domains(self) -> list[Rows]:
        """The linear limits that roots and logarithms in later priorities set, which would go with those priorities."""
        problem, rows = self.problem, []
        read = columns_behind(problem, [each.value for each in problem.priorities[1:]])
        is_plain = np.isin(np.arange(problem.column_count), np.setdiff1d(columns_of(problem.variables), self.column))
        for atom in (each for each in problem.atoms if each.operation in ("log", "entropy", "power")):
            is_limited = np.isin(atom.start + np.arange(atom.count), read) & ~_touches(atom.arguments[0], ~is_plain)
            if len(own := np.flatnonzero(is_limited & (atom.exponents is None or atom.exponents % 1 != 0))):
                rows.append(Rows(atom.origin, atom.arguments[0].take(own), ">=", structural=True))
        return rows

    def slope_bounds(self, body: Affine) -> tuple[Floats, Floats]:
        """How little and how much each entry can grow as `t` gets better, unless it is curved."""
        slope = self.other * self.factor.terms.row_sums(self.factor.terms.weights)
        return self.problem.bounds_of(substituted(body - body.constant, slope).merged() * self.sign)


def with_slack(fixed: Problem, column: int, moving: Iterable[Bools]) -> Problem:
    """Maximise the least slack of the `moving` rows of each block, in a column that no row uses.

    Its sign says whether the problem is feasible. A test of feasibility itself would lean on the solver's tolerance.
    """
    slack = Affine.columns(fixed, np.array([column]))
    for k, (rows, moves) in enumerate(zip(fixed.rows, moving, strict=True)):
        sizes = rows.body.terms.row_sums(np.abs(rows.body.terms.weights))
        units = moves * np.where(sizes > 0, sizes, 1) * {"<=": 1, "==": 0, ">=": -1}[rows.sense]
        fixed.rows[k] = replace(rows, body=(rows.body + slack * units).merged())
    fixed.lower[column], fixed.upper[column] = -np.inf, 1
    fixed.priorities = [replace(fixed.priorities[0], value=slack, maximize=True)]
    return fixed


def has_room(
    slackened: Problem, column: int, values: Floats, strictly: bool, solve: Callable[[Problem], Solution]
) -> bool:
    """Whether the best slack is at least 0 but for rounding or, if `strictly`, by more than rounding."""
    columns = np.arange(len(values))
    sizes = np.abs(values) * (columns != column) * np.where(slackened.are_integers(columns), _EXACT, 1.0)
    least = 0.01 * min(1.0, sizes.max())  # a variable that should be 0 has some noise
    slack, size, relative = Affine.columns(slackened, np.array([column])), least, copy(slackened)
    relative.rows = []
    for rows in slackened.rows:
        terms = rows.body.terms
        units = terms.row_sums(terms.weights * (terms.columns == column))
        own = np.maximum(magnitudes(terms).dot(sizes) / np.where(units != 0, np.abs(units), np.inf), least)
        size = own.max(initial=size)
        relative.rows.append(replace(rows, body=(rows.body + slack * (units * (own - 1))).merged()))
    if strictly:
        return bool(values[column] >= min(_ROUNDING * size, 0.5))  # it is at most 1
    if not -_ROUNDING * size <= values[column] < -_ROUNDING * least:
        return bool(values[column] >= -_ROUNDING * least)
    # That may be the rounding of a large row, or a breach of a small one. So each gets a slack in its own size.
    with suppress(SolverError):
        if (again := solve(relative).values) is not None:
            return bool(again[column] >= -_ROUNDING)
    return True


def _family_of(problem: Problem, settings: Settings, tightening: Collection[Span]) -> Family | None:
    has_products = any(atom.operation == "product" for atom in problem.atoms)
    if settings.duals or not problem.priorities or not (has_products or tightening):
        return None
    first = problem.priorities[0]
    if len(first.value.terms.columns) != 1:
        return None
    column = int(first.value.terms.columns[0])
    if not any(each.start <= column < each.stop and not each.integer for each in problem.variables):
        return None
    if (parts := _in_terms_of(problem, column)) is None:
        return None
    family = Family(problem, column, np.sign(first.value.terms.weights[0]) * (1 if first.maximize else -1), *parts)
    for rows in problem.rows:
        if rows.origin.span in tightening:
            continue
        if _touches(rows.body, family.curved).any():
            return None
        least, most = family.slope_bounds(rows.body)
        if (rows.sense != ">=" and (least < 0).any()) or (rows.sense != "<=" and (most > 0).any()):
            return None
    least, most = problem.lower[column], problem.upper[column]
    usual = np.clip(0.0, least, most - (width := min(most - least, 1.0))) + ANY_LEVEL * width
    return None if lower(family.with_slack(usual), settings).smooth else family


def bisected(problem: Problem, settings: Settings, solve: Solver, tightening: Collection[Span]) -> Solution | None:
    """The optimum, if bisection is valid and finds it. The rows from the `tightening` places need no test."""
    with suppress(_UndefinedError):
        if family := _family_of(problem, settings, tightening):
            return _bisected(family, settings, solve)
    return None


def _bisected(family: Family, settings: Settings, solve: Solver) -> Solution | None:
    """None if `t` lacks a bound and no end of its interval is found."""
    problem, sign, started = family.problem, family.sign, monotonic()
    ends = problem.lower[family.column] * sign, problem.upper[family.column] * sign

    # `gain` is `t` signed so that more is better. It is feasible up to `low`, and not from `high` on.
    (easiest, hardest), low, high, found = ends[:: int(sign)], -np.inf, np.inf, None
    if easiest > hardest:
        return None
    first = problem.priorities[0].value
    zero = -sign * first.constant[0] / first.terms.weights[0]  # the gain at which the objective is 0

    def solve_quietly(member: Problem) -> Solution:
        return solve(member, replace(settings, uniqueness=False, ranges=False).since(started))

    while (gain := _next(low, high, easiest, hardest, zero)) is not None:
        if abs(gain) > _FARTHEST and gain not in (easiest, hardest):
            return None
        trial = solve_quietly(slackened := family.with_slack(gain * sign))
        if trial.status != "optimal" or trial.values is None:  # if infeasible, by rows that `t` does not touch
            bare = replace(trial, values=None, objective=(), bound=None)
            return bare if found is None else _stopped(family, found, min(high, hardest))
        is_feasible = has_room(slackened, family.column, trial.values, 0 < abs(gain) < _TINY, solve_quietly)
        trial.values[family.column] = gain * sign
        low, high, found = (gain, high, trial) if is_feasible else (low, gain, found)
    if found is None:
        solution = solve(family.at(easiest * sign), settings.since(started))
        return replace(solution, conflict=_with_bound(family, solution.conflict))
    for retreat in RETREATS:
        try:
            solution = solve(family.at(max(low - retreat * abs(low), easiest) * sign), settings.since(started))
        except SolverError:
            if retreat == RETREATS[-1]:
                raise
            continue
        if solution.status == "limit" and solution.values is None:
            return _stopped(family, found, min(high, hardest))
        if solution.status != "infeasible":
            short = partial(family.at, max(low - BACK * (high - low), easiest) * sign)
            return solution if low == hardest else noting_divergence(solution, short, solve_quietly)
    return None


def _with_bound(family: Family, conflict: tuple[ConflictEntry, ...]) -> tuple[ConflictEntry, ...]:
    """Rows that conflict at the easiest `t` need the bound that ends it there."""
    owner = next(each for each in family.problem.variables if each.start <= family.column < each.stop)
    entry = (family.column - owner.start) // len(owner.parts)
    others = [each for each in conflict if not (each.bound and each.origin is owner.origin and each.entry == entry)]
    return conflict and (*others, ConflictEntry(owner.origin, entry, "lower" if family.sign > 0 else "upper"))


def noting_divergence(
    solution: Solution, short: Callable[[], Problem], solve: Callable[[Problem], Solution]
) -> Solution:
    """`short` is the problem a little short of the optimum. If that needs far smaller values, none is attained."""
    is_diverging = (size := _size(solution)) > _DIVERGING and size > 100 * _size(solve(short())) > 0
    return solution.noted(RECEDING) if is_diverging else solution


def _size(solution: Solution) -> float:
    return 0.0 if solution.values is None else float(np.abs(solution.values).max())


def _next(low: float, high: float, easiest: float, hardest: float, zero: float) -> float | None:
    """The bounds first, then ever longer steps where one is missing, then halves. None when the end is found."""
    if low == hardest or high == easiest:
        return None
    if high == np.inf:
        return hardest if hardest < np.inf else max(easiest, 0) if low == -np.inf else low + 4 * max(1, abs(low))
    if low == -np.inf:
        return easiest if easiest > -np.inf else high - 4 * max(1, abs(high))
    if low < 0 < high:
        return 0.0
    size = max(abs(low), abs(high))
    precision = max(RESOLUTION * min(size, abs(low - zero)), _ROUNDING * size)
    return (low + high) / 2 if high - low > precision and size > _NEGLIGIBLE else None


def _stopped(family: Family, found: Solution, bound: float) -> Solution:
    assert found.values is not None
    first = family.problem.priorities[0].value
    best = float(first.constant[0] + first.terms.weights[0] * bound * family.sign) if bound < np.inf else None
    note = Note("limit", "a limit was reached during bisection; this is the best answer so far")
    return replace(found, status="limit", objective=(float(first.at(found.values)[0]),), bound=best, notes=(note,))


def _in_terms_of(problem: Problem, column: int) -> tuple[Affine, Affine, Bools] | None:
    """Every column as `factor * other`, and which are curved, if `t` enters other atoms and disjunctions nowhere."""
    count = problem.column_count
    is_t = np.arange(count) == column
    places, alone, moving, curved = np.arange(count), is_t.copy(), is_t.copy(), np.zeros(count, dtype=bool)
    factors, others = list[Affine](), list[Affine]()
    for atom in problem.atoms:
        own = slice(atom.start, atom.start + atom.count)
        if not any(_touches(argument, moving).any() for argument in atom.arguments):
            continue
        moving[own] = True
        if not any(_touches(argument, ~alone).any() for argument in atom.arguments):
            alone[own] = curved[own] = True
            continue
        if atom.operation != "product":
            return None
        left, right = atom.arguments
        is_left = ~_touches(left, ~alone)
        factor, other = (Affine.of(problem, select(is_left, *pair)) for pair in ((left, right), (right, left)))
        if _touches(factor, ~alone).any() or _touches(other, moving).any():
            return None
        places[own], curved[own] = count + sum(map(len, factors)) + np.arange(atom.count), _touches(factor, curved)
        factors.append(factor)
        others.append(other)
    if moving.sum() == 1 or any(_touches(each.body, moving).any() for each in problem.conditions):
        return None
    columns, ones = Affine.columns(problem, np.arange(count)), np.ones(count)
    factor = Affine.of(problem, joined([select(alone, columns, ones), *factors])).take(places)
    # A term that nothing reads, as that of a deactivated row, need not be defined.
    is_read = np.isin(np.arange(count), columns_behind(problem, problem.stated + [k.value for k in problem.priorities]))
    factor = Affine.of(problem, select(is_read, factor, ones))
    return factor, Affine.of(problem, joined([select(alone, ones, columns), *others])).take(places), curved


def _touches(value: Affine, columns: Bools) -> Bools:
    return value.terms.row_sums((columns[value.terms.columns] & (value.terms.weights != 0)).astype(float)) > 0
