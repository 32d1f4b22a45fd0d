"""A row that may be off reads copies of its variables, so that its `log(x)` leaves `x` free until it is on."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.problem import PIECEWISE, Atom, Problem, Rows
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.proofs.intervals import Intervals
from fuzzydsl.solvers.pyomo.terms import CONSTANT, Terms, affine_of, applied, combined, terms_of
from fuzzydsl.solvers.reductions.lifting import Functions, Lifted
from fuzzydsl.solvers.solution import Settings


class Copies:
    """`ties` are 0 where each copy equals its variable."""

    def __init__(self, problem: Problem) -> None:
        self.ties: list[Terms] = []
        self._problem, self._known = problem, {CONSTANT: {CONSTANT: 1.0}}

    def of(self, terms: Terms) -> Terms:
        for column in terms:
            if column not in self._known:
                self._known[column] = self._copy(column)
        return combined([(weight, self._known[column]) for column, weight in terms.items()])

    def _copy(self, column: int) -> Terms:
        problem, own = self._problem, np.array([column])
        if problem.are_variables(own)[0]:
            twin = problem.add_auxiliary("copy", problem.lower[own], problem.upper[own], problem.are_integers(own)[0])
            self.ties.append({**terms_of(twin)[0], column: -1.0})
            return terms_of(twin)[0]
        atom = next(each for each in problem.atoms if each.start <= column < each.start + each.count)
        return terms_of(Affine.of(problem, self._entry(atom, own - atom.start)))[0]

    def _entry(self, atom: Atom, entry: Ints) -> Crisp:
        rows = entry if atom.groups is None else np.arange(*atom.groups[entry[0] :][:2])
        arguments = [affine_of(self._problem, list(map(self.of, terms_of(each.take(rows))))) for each in atom.arguments]
        if atom.groups is not None:
            return atoms.group_maximum(arguments[0], np.array([0, len(rows)]))
        return applied(replace(atom, exponents=None if atom.exponents is None else atom.exponents[entry]), *arguments)


def are_partial(terms: Sequence[Atom]) -> bool:
    """Whether one of them is undefined somewhere."""
    return any(Functions.of(atom).is_partial.any() for atom in terms if atom.operation not in PIECEWISE)


@np.errstate(all="ignore")
def is_never_defined(value: Affine) -> bool:
    """Whether intervals show that no values within the variables' bounds are in the domains of all its terms."""
    problem = copy(value.problem)
    problem.rows, problem.disjunctions, problem.priorities = [Rows(problem.site, value, "<=")], [], []
    program = replace(lower(problem, Settings()), rows=())
    lifted = Lifted(matrix_of(program), program.smooth)
    intervals = Intervals(lifted, lifted.matrix.integer)
    low, high = intervals.tightened(intervals.lower[None], intervals.upper[None], np.inf, 2 * intervals.depth)
    return not len(low) or bool(
        (high[0, lifted.first] <= 0)[lifted.functions.one_sided & lifted.functions.has_pole].any()
    )
