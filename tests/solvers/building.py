"""Crisp problems written directly, without the language."""

import numpy as np

from fuzzydsl.crisp.affine import Affine, summed
from fuzzydsl.crisp.problem import Index, Origin, Problem
from fuzzydsl.errors import Source, Span
from fuzzydsl.solvers.solution import Settings
from fuzzydsl.solvers.solve import solve

SPAN = Span(Source("test.fuzzy", "a term"), 0, 6)


def origin(name, count=1, labels=None):
    labels = labels or (list(range(1, count + 1)) if count != 1 else None)
    index = Index() if labels is None else Index((np.array(labels, dtype=object),), (np.arange(len(labels)),))
    return Origin(name, SPAN, index)


def total(value):
    return summed(value, np.array([0, len(value)]))


def dot(matrix, x):
    matrix = np.atleast_2d(np.array(matrix, dtype=float))
    rows, width = matrix.shape
    return summed(x.take(np.tile(np.arange(width), rows)) * matrix.ravel(), np.arange(rows + 1) * width)


def number(value):
    return np.array([float(value)])


class Builder:
    def __init__(self):
        self.problem = Problem("test", origin("term"))

    def var(self, name, lower=-np.inf, upper=np.inf, count=1, integer=False, labels=None):
        count = len(labels) if labels else count
        bounds = np.full(count, lower, dtype=float), np.full(count, upper, dtype=float)
        variable = self.problem.add_variable(origin(name, count, labels), ("",), *bounds, integer)
        variable.points[""] = Affine.columns(self.problem, np.arange(variable.start, variable.stop))
        return variable.points[""]

    def row(self, name, body, sense, limit=0.0):
        self.problem.add_rows(origin(name, len(body)), body - limit, sense)

    def either(self, name, *bodies):
        self.problem.add_disjunction(origin(name, len(bodies[0])), [[(body, False)] for body in bodies])

    def lexicographic(self, name, first, second, third):
        """The three keys are lexicographically at least 0."""
        self.row(name, first, ">=")
        alternatives = [[(first, True)], [(second, True)], [(second, False), (third, False)]]
        self.problem.add_disjunction(origin(name, len(first)), alternatives)

    def minimize(self, *values):
        for value in values:
            self.problem.add_priority(origin("goal"), value, False)

    def maximize(self, *values):
        for value in values:
            self.problem.add_priority(origin("goal"), value, True)

    def solve(self, solver=None, **settings):
        return solve(self.problem, Settings(solver=solver, **settings))


def notes(solution):
    return {note.code: note.text for note in solution.notes}


def culprits(solution):
    return {each.origin.entry_name(each.entry) + (f" {each.bound}" if each.bound else "") for each in solution.conflict}
