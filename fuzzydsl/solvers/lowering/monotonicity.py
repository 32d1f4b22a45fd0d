"""Monotonicity: whether each column is in effect minimised, maximised or both.

A column is marked `down` if a row or an objective gains when it falls, and `up` if one gains when it rises. The marks
pass from an atom to its arguments by monotonicity. A convex atom that is never maximised may be replaced by its
epigraph, and a model in which that holds for every atom, or the mirror image for a concave one, is convex.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.forms import is_log_sum
from fuzzydsl.crisp.problem import PIECEWISE, Atom, Problem
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.solvers.program import ProgramObjective

_YES, _NO = np.array([True]), np.array([False])


class Monotonicity:
    def __init__(self, problem: Problem, priorities: Sequence[ProgramObjective]) -> None:
        self.convex, self._atoms = True, problem.atoms
        self._first_atom = min(atom.start for atom in problem.atoms)
        self._lower, self._upper = problem.lower, problem.upper.copy()
        for atom in problem.atoms:
            if atom.operation in PIECEWISE:  # in a convex program an epigraph has no ceiling
                self._upper[atom.start : atom.start + atom.count] = np.inf
        self._mark_all(problem, priorities)
        if not self.convex:
            self._upper = problem.upper
            self._mark_all(problem, priorities)

    def _mark_all(self, problem: Problem, priorities: Sequence[ProgramObjective]) -> None:
        self.down = np.zeros(problem.column_count, dtype=bool)
        self.up = np.zeros(problem.column_count, dtype=bool)
        self._mark_from_statements(problem, priorities)
        for atom in reversed(problem.atoms):
            if self.used(atom).any():
                self._mark_through(atom)

    def of(self, atom: Atom) -> tuple[Bools, Bools]:
        """For each of the atom's columns: is it minimised, and is it maximised?"""
        columns = slice(atom.start, atom.start + atom.count)
        return self.down[columns], self.up[columns]

    def used(self, atom: Atom) -> Bools:
        return np.logical_or(*self.of(atom))

    def _mark_from_statements(self, problem: Problem, priorities: Sequence[ProgramObjective]) -> None:
        for rows in problem.rows:
            self._mark(rows.body, _NO if rows.sense == ">=" else _YES, _NO if rows.sense == "<=" else _YES)
        for disjunction in problem.disjunctions:
            for alternative in disjunction.alternatives:
                for condition in alternative:
                    self._mark(condition.body, _NO, _YES)
        for priority in priorities:
            self._mark(priority.value, *((_NO, _YES) if priority.maximize else (_YES, _NO)))
            if priority.squares is not None and self._has_atoms(priority.squares):
                never_negative, never_positive = self._signs(priority.squares)
                self._mark(priority.squares, never_negative | ~never_positive, ~never_negative)

    def _mark_through(self, atom: Atom) -> None:
        down, up = self.of(atom)
        if atom.operation == "product":
            self.convex = False
            for factor, other in (atom.arguments, atom.arguments[::-1]):
                low, high = other.bounds(self._lower, self._upper)
                rises, falls = (high > 0) | (low >= 0), low < 0
                self._mark(factor, (down & rises) | (up & falls), (up & rises) | (down & falls))
            return
        rises, falls, convex, concave = self._shape(atom)
        self.convex &= bool(((convex | ~down) & (concave | ~up)).all()) or atom.operation in PIECEWISE
        down, up = (down & rises) | (up & falls), (up & rises) | (down & falls)
        if atom.groups is not None:
            down, up = down.repeat(np.diff(atom.groups)), up.repeat(np.diff(atom.groups))
        if atom.operation in ("log", "entropy", "power"):
            # The domain is a hidden row `argument >= 0`.
            restricted = _YES if atom.exponents is None else atom.exponents % 1 != 0
            least, most = atom.arguments[0].bounds(self._lower, self._upper)
            # At a pole it is `argument > 0`, which an epigraph would meet where the atom does not.
            has_pole = ~convex if atom.exponents is None else atom.exponents < 0
            down, up = down | (up & has_pole & (most == 0)), up | (down & has_pole & (least == 0))
            up = up | (self.used(atom) & restricted & (least < 0))
        self._mark(atom.arguments[0], down, up)

    def _shape(self, atom: Atom) -> tuple[Bools, Bools, Bools, Bools]:
        """Whether the operation may rise, may fall, is convex and is concave, over its argument's range."""
        match atom.operation:
            case "max" | "positive" | "exp":
                return _YES, _NO, _YES, _NO
            case "log":
                return (_YES, _NO, _YES, _NO) if is_log_sum(atom, self._atoms) else (_YES, _NO, _NO, _YES)
            case "logistic":
                return _YES, _NO, _NO, _NO
            case "entropy":
                return _YES, _YES, _YES, _NO
            case "abs":
                return _YES, _YES, _NO, _NO
            case _:
                exponents = np.array([2.0]) if atom.exponents is None else atom.exponents
                return _power_shape(exponents, *self._signs(atom.arguments[0]))

    def _signs(self, value: Affine) -> tuple[Bools, Bools]:
        """Whether each entry is never negative, and whether it is never positive."""
        low, high = value.bounds(self._lower, self._upper)
        return low >= 0, high <= 0

    def _has_atoms(self, value: Affine) -> bool:
        return value.terms.columns.max(initial=-1) >= self._first_atom

    def _mark(self, value: Affine, down: Bools, up: Bools) -> None:
        if not self._has_atoms(value):
            return
        terms = value.terms
        down, up = (marks if len(marks) == 1 else terms.spread(marks) for marks in (down, up))
        positive = terms.weights > 0
        self.down[terms.columns[np.where(positive, down, up)]] = True
        self.up[terms.columns[np.where(positive, up, down)]] = True


def used_atoms(problem: Problem) -> list[Atom]:
    """Those that a row or an objective reads. The logarithm in an entropy, for one, is recorded and then left."""
    if not problem.atoms:
        return []
    marks = Monotonicity(problem, [ProgramObjective(p.origin, p.value, p.maximize) for p in problem.priorities])
    return [atom for atom in problem.atoms if marks.used(atom).any()]


def _power_shape(exponent: Floats, never_negative: Bools, never_positive: Bools) -> tuple[Bools, Bools, Bools, Bools]:
    right = never_negative | (exponent % 1 != 0)
    left, even = never_positive & ~right, exponent % 2 == 0
    rises_on_right = exponent > 0
    rises_on_left = rises_on_right != even
    across_pole = (exponent < 0) & ~right & ~left
    rises = (~left & rises_on_right) | (~right & rises_on_left) | across_pole
    falls = (~left & ~rises_on_right) | (~right & ~rises_on_left) | across_pole
    root = (exponent > 0) & (exponent < 1)
    return rises, falls, (right & ~root) | (even & ~across_pole), root | (left & ~even)
