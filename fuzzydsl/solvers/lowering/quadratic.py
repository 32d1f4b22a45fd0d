"""Convex quadratic terms as sums of squares.

Products that add up to a positive semidefinite form x'Qx, as in a variance, become the squares of `sqrt(L) V'x`,
where Q = V L V'. Squares that an objective pushes down then leave the atoms and become its quadratic part.
"""

from __future__ import annotations

import copy
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined, summed
from fuzzydsl.crisp.problem import Atom, Level, Origin, Problem, Rows
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, runs
from fuzzydsl.solvers.program import Objective

_QUADRATIC = ("square", "product")
_MOST_COLUMNS = 4000  # of a form whose eigenvalues are computed
_MOST_ROWS = 200  # of a block whose rows are examined one by one
_ROUNDING = 1e-12  # of an eigenvalue, relative to the largest


def with_forms_as_squares(problem: Problem) -> Problem:
    """A copy in which each convex form, in an objective or on the small side of an inequality, is a sum of squares."""
    if not any(atom.operation in _QUADRATIC for atom in problem.atoms):
        return problem
    result = copy.copy(problem)
    result.atoms = list(problem.atoms)
    result.levels = [
        replace(level, value=_as_squares(result, level.origin, level.value, -1 if level.maximize else 1))
        for level in problem.levels
    ]
    if any(atom.operation == "product" for atom in problem.atoms):
        result.rows = [_rows_as_squares(result, rows) for rows in problem.rows]
    return result


def objective_of(problem: Problem, level: Level) -> Objective:
    """The level, with the squares that it pushes down taken out of its linear part."""
    sign = -1 if level.maximize else 1
    terms = level.value.terms
    taken, squares = np.zeros(len(terms.columns), dtype=bool), []
    for atom in problem.atoms:
        if atom.operation == "square" and (found := _terms_of(atom, terms) & (sign * terms.weights > 0)).any():
            squares.append(atom.arguments[0].take(terms.columns[found] - atom.start) * abs(terms.weights[found]) ** 0.5)
            taken |= found
    if not squares:
        return Objective(level.origin, level.value, level.maximize)
    linear = Affine(problem, terms.keeping(~taken), level.value.constant)
    return Objective(level.origin, linear, level.maximize, Affine.of(problem, joined(squares)))


def _terms_of(atom: Atom, terms: SparseRows) -> Bools:
    return (terms.columns >= atom.start) & (terms.columns < atom.start + atom.count)


def _rows_as_squares(problem: Problem, rows: Rows) -> Rows:
    if rows.sense == "==" or len(rows.body) > _MOST_ROWS:
        return rows
    if not any(atom.operation == "product" and _terms_of(atom, rows.body.terms).any() for atom in problem.atoms):
        return rows
    sign = 1 if rows.sense == "<=" else -1
    entries = np.arange(len(rows.body))[:, None]
    bodies = [_as_squares(problem, rows.origin, rows.body.take(entry), sign) for entry in entries]
    return replace(rows, body=Affine.of(problem, joined(bodies)))


def _as_squares(problem: Problem, origin: Origin, value: Affine, sign: int) -> Affine:
    """`value` with its quadratic terms as squares, if `sign` times them is convex. Otherwise `value` itself."""
    terms = value.terms
    found = [(a, own) for a in problem.atoms if a.operation in _QUADRATIC and (own := _terms_of(a, terms)).any()]
    if all(atom.operation == "square" and (sign * terms.weights[own] > 0).all() for atom, own in found):
        return value
    lefts = [atom.arguments[0].take(terms.columns[own] - atom.start) * terms.weights[own] for atom, own in found]
    rights = [atom.arguments[-1].take(terms.columns[own] - atom.start) for atom, own in found]
    left, right = Affine.of(problem, joined(lefts)), Affine.of(problem, joined(rights))
    columns = np.union1d(left.terms.columns, right.terms.columns)
    if len(columns) > _MOST_COLUMNS or (root := _root(sign * _form(left.terms, right.terms, columns))) is None:
        return value
    others = terms.keeping(~np.any([own for _, own in found], axis=0))
    linear = left * right.constant + (right - right.constant) * left.constant
    result = Affine(problem, others, value.constant) + summed(linear, np.array([0, len(linear)]))
    if count := len(root):
        factors = SparseRows.from_dense(root)
        argument = Affine(problem, factors.with_entries(columns[factors.columns], factors.weights), np.zeros(count))
        problem.site = replace(origin, span=found[0][0].origin.span)
        squares = problem.add_atom("square", [argument], (np.zeros(count), np.full(count, np.inf)))
        result = result + summed(squares * sign, np.array([0, count]))
    return result.merged()


def _form(left: SparseRows, right: SparseRows, columns: Ints) -> Floats:
    """The symmetric Q over `columns` with x'Qx = the sum over i of (left[i] . x)(right[i] . x)."""
    partners = left.spread(right.counts)
    second = runs(left.spread(right.starts[:-1]), partners)
    places = np.searchsorted(columns, left.columns).repeat(partners) * len(columns)
    places += np.searchsorted(columns, right.columns)[second]
    form = np.bincount(places, left.weights.repeat(partners) * right.weights[second], len(columns) ** 2)
    form = form.reshape(len(columns), -1)
    return (form + form.T) / 2


def _root(form: Floats) -> Floats | None:
    """R with R'R = Q, or None if Q is not positive semidefinite. A unit diagonal makes the test blind to units."""
    diagonal = form.diagonal()
    if (diagonal < 0).any() or form[diagonal == 0].any():
        return None
    scale = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    eigenvalues, vectors = np.linalg.eigh(form / np.outer(scale, scale))
    noise = _ROUNDING * eigenvalues[-1]
    if eigenvalues[0] < -noise:
        return None
    kept = eigenvalues > noise
    return np.sqrt(eigenvalues[kept])[:, None] * vectors.T[kept] * np.sqrt(diagonal)
