"""Convex quadratic terms as sums of squares.

Products that add up to a positive semidefinite form x'Qx, as in a variance, become the squares of `sqrt(L) V'x`,
where Q = V L V'. Squares that an objective minimises then leave the atoms and become its quadratic part.
"""

from __future__ import annotations

import copy
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, joined, summed
from fuzzydsl.crisp.problem import Atom, Operation, Origin, Priority, Problem, Rows
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, runs
from fuzzydsl.solvers.algebra import only_columns
from fuzzydsl.solvers.lowering.forms import ROUNDING, root_of_form, root_of_products
from fuzzydsl.solvers.lowering.recurrences import written_out
from fuzzydsl.solvers.program import ProgramObjective

_QUADRATIC = ("square", "product")
_MOST_COLUMNS = 4000  # of a form whose eigenvalues are computed
_MOST_ROWS = 200  # of a block whose rows are examined one by one
_MOST_STEPS = 400  # of recurrences that are written out, since the form is then dense
_MOST_TO_CENTRE = 200  # columns
_CANCELLED = 0.01  # what is left of a constant
_MOST_CELLS = 5_000_000  # of the factors as a dense array


def with_forms_as_squares(problem: Problem) -> Problem:
    """A copy in which each convex form, in an objective or on the small side of an inequality, is a sum of squares."""
    if not any(atom.operation in _QUADRATIC for atom in problem.atoms):
        return problem
    result = copy.copy(problem)
    result.atoms = list(problem.atoms)
    result.priorities = [
        replace(priority, value=_convex_form(result, priority.origin, priority.value, -1 if priority.maximize else 1))
        for priority in problem.priorities
    ]
    result.rows = [_rows_as_squares(result, rows) for rows in problem.rows]
    return result


def objective_of(problem: Problem, priority: Priority) -> ProgramObjective:
    """The priority, with the squares that it minimises taken out of its linear part."""
    sign = -1 if priority.maximize else 1
    terms = priority.value.terms
    taken, squares = np.zeros(len(terms.columns), dtype=bool), []
    for atom in problem.atoms:
        if atom.operation == "square" and (found := _terms_of(atom, terms) & (sign * terms.weights > 0)).any():
            squares.append(atom.arguments[0].take(terms.columns[found] - atom.start) * abs(terms.weights[found]) ** 0.5)
            taken |= found
    if not squares:
        return ProgramObjective(priority.origin, priority.value, priority.maximize)
    linear = Affine(problem, terms.keeping(~taken), priority.value.constant)
    return ProgramObjective(priority.origin, linear, priority.maximize, Affine.of(problem, joined(squares)))


def _terms_of(atom: Atom, terms: SparseRows) -> Bools:
    return (terms.columns >= atom.start) & (terms.columns < atom.start + atom.count)


def _rows_as_squares(problem: Problem, rows: Rows) -> Rows:
    if rows.sense == "==" or len(rows.body) > _MOST_ROWS:
        return rows
    terms, is_square = rows.body.terms, np.zeros(len(rows.body.terms.columns), dtype=bool)
    if terms.columns.max(initial=-1) < problem.atoms[0].start:
        return rows
    for atom in (atom for atom in problem.atoms if atom.operation == "square"):
        is_square |= _terms_of(atom, terms)
    is_mixed = np.all([terms.row_sums(1.0 * (is_square & (side * terms.weights > 0))) for side in (1, -1)], axis=0)
    if not is_mixed.any() and not any(a.operation == "product" and _terms_of(a, terms).any() for a in problem.atoms):
        return rows
    sign = 1 if rows.sense == "<=" else -1
    entries = np.arange(len(rows.body))[:, None]
    bodies = [_convex_form(problem, rows.origin, rows.body.take(entry), sign) for entry in entries]
    return replace(rows, body=Affine.of(problem, joined(bodies)))


def _convex_form(problem: Problem, origin: Origin, value: Affine, sign: int) -> Affine:
    """A form in the columns of a recurrence may be convex only by the rows that define them."""
    rewritten = _as_squares(problem, origin, value, sign)
    steps = sum(each.count for each in problem.variables if each.is_recurrence)
    if not 0 < steps <= _MOST_STEPS or _is_convex(problem, rewritten, sign):
        return rewritten
    full = value
    for atom in [atom for atom in problem.atoms if atom.operation in _QUADRATIC]:
        if (own := _terms_of(atom, full.terms)).any():
            found = (written_out(problem, each.take(full.terms.columns[own] - atom.start)) for each in atom.arguments)
            sides = [side for side in found if side is not None]
            if len(sides) < len(atom.arguments) or sides[0].terms.counts @ sides[-1].terms.counts > 4 * _MOST_CELLS:
                return rewritten
            problem.site = Origin(origin.name, atom.origin.span)
            total = _total_of(problem, atom.operation, sides, full.terms.weights[own])
            full = Affine(problem, full.terms.keeping(~own), full.constant) + total
    full = _as_squares(problem, origin, full.merged(), sign)
    return full if _is_convex(problem, full, sign) else rewritten


def _is_convex(problem: Problem, value: Affine, sign: int) -> bool:
    """Whether its quadratic terms are all squares of that sign."""
    found = ((a, value.terms.weights[_terms_of(a, value.terms)]) for a in problem.atoms if a.operation in _QUADRATIC)
    return all(not len(weights) or (a.operation == "square" and (sign * weights > 0).all()) for a, weights in found)


def _as_squares(problem: Problem, origin: Origin, value: Affine, sign: int) -> Affine:
    """`value` with its quadratic terms as squares, if `sign` times them is convex. Otherwise they keep their shapes.

    Tolerances are relative to the terms. So if a constant would all but cancel those, as it does in
    `x^2 - 2000 x + 1000001`, they are written about their stationary point.
    """
    terms = value.terms
    found = [(a, own) for a in problem.atoms if a.operation in _QUADRATIC and (own := _terms_of(a, terms)).any()]
    is_plain = all(atom.operation == "square" and (sign * terms.weights[own] > 0).all() for atom, own in found)
    others = terms.keeping(~np.any([own for _, own in found], axis=0)) if found else terms
    if not found or (is_plain and not (value.constant.any() and len(others.columns))):
        return value
    lefts = [atom.arguments[0].take(terms.columns[own] - atom.start) * terms.weights[own] for atom, own in found]
    rights = [atom.arguments[-1].take(terms.columns[own] - atom.start) for atom, own in found]
    left, right = Affine.of(problem, joined(lefts)), Affine.of(problem, joined(rights))
    columns = np.union1d(left.terms.columns, right.terms.columns)
    if len(columns) > _MOST_COLUMNS or (is_plain and len(left.terms.columns) > _MOST_TO_CENTRE):
        return value
    problem.site = Origin(origin.name, found[0][0].origin.span)
    factors = None if is_plain else _dense_factors(problem, left * sign, right, columns)
    if factors is not None and (squares := _from_factors(problem, factors, columns)) is not None:
        return _as_squares(problem, origin, (Affine(problem, others, value.constant) + squares * sign).merged(), sign)
    form = _form(left.terms, right.terms, columns)
    if factors is None:
        root = None if is_plain else root_of_form(sign * form)
    else:  # without their constants
        root = root_of_products(*np.pad(factors[:, :, :-1], [(0, 0), (0, 0), (0, 1)]))
        root = np.zeros((0, len(columns))) if not form.any() else None if root is None else root[:, :-1]
    linear = left * right.constant + (right - right.constant) * left.constant
    result = (Affine(problem, others, value.constant) + summed(linear, np.array([0, len(linear)]))).merged()
    slopes, centre = result.terms.dense(problem.column_count)[0], np.zeros(problem.column_count)
    if len(columns) <= _MOST_TO_CENTRE:
        centre[columns], slopes[columns] = _stationary(form, slopes[columns])
    constant = left.at(centre) @ right.at(centre) + others.dot(centre) + value.constant - slopes @ centre
    if abs(constant[0]) < _CANCELLED * abs((value if root is None else result).constant[0]):
        result = Affine(problem, SparseRows.from_dense(slopes[None]), constant)
    elif root is None:
        return value
    else:
        centre[:] = 0.0

    def add(operation: Operation, sides: list[SparseRows], weights: Floats | int) -> Crisp:
        return _total_of(problem, operation, [Affine(problem, each, 0.0 - each.dot(centre)) for each in sides], weights)

    if root is None:
        for atom, own in found:
            sides = [each.terms.take(terms.columns[own] - atom.start) for each in atom.arguments]
            result = result + add(atom.operation, sides, terms.weights[own])
    elif len(root):
        rows = SparseRows.from_dense(root)
        result = result + add("square", [rows.with_entries(columns[rows.columns], rows.weights)], sign)
    return result.merged()


def _total_of(problem: Problem, operation: Operation, arguments: list[Affine], weights: Floats | int) -> Crisp:
    """The weighted sum of new squares or products."""
    count = len(arguments[0])
    bounds = np.full(count, 0.0 if operation == "square" else -np.inf), np.full(count, np.inf)
    return summed(problem.add_atom(operation, arguments, bounds) * weights, np.array([0, count]))


def _dense_factors(problem: Problem, left: Affine, right: Affine, columns: Ints) -> Floats | None:
    """The two sides of products of sums, such as residuals, with their constants last. None for other products."""
    count = len(columns)
    if max(left.terms.counts.max(), right.terms.counts.max()) < 2:
        return None
    if count > _MOST_TO_CENTRE or len(left) * count > _MOST_CELLS:
        return None
    sides = (only_columns(each.terms, columns, problem.column_count).dense(count) for each in (left, right))
    return np.array([np.column_stack(each) for each in zip(sides, (left.constant, right.constant), strict=True)])


def _from_factors(problem: Problem, factors: Floats, columns: Ints) -> Crisp | None:
    """Their products as squares, if the total is never negative."""
    root = root_of_products(*factors)
    if root is None or not (varies := root[:, :-1].any(axis=1)).any():
        return None
    rows, count = SparseRows.from_dense(root[varies, :-1]), int(varies.sum())
    bases = Affine(problem, rows.with_entries(columns[rows.columns], rows.weights), root[varies, -1])
    squares = problem.add_atom("square", [bases], (np.zeros(count), np.full(count, np.inf)))
    return summed(squares, np.array([0, count])) + np.square(root[~varies, -1]).sum(keepdims=True)


def _stationary(form: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """The point at which x'Qx + slopes . x comes nearest to being stationary, and its slopes there."""
    scale = np.sqrt(np.abs(form).max(axis=0))
    scale[scale == 0] = 1.0
    point = np.linalg.lstsq(form / np.outer(scale, scale), slopes / scale / -2, ROUNDING)[0] / scale
    rest = slopes + 2 * form @ point
    return point, np.where(np.abs(rest) <= 1e-14 * scale * np.abs(slopes / scale).max(), 0.0, rest)


def _form(left: SparseRows, right: SparseRows, columns: Ints) -> Floats:
    """The symmetric Q over `columns` with x'Qx = the sum over i of (left[i] . x)(right[i] . x)."""
    partners = left.spread(right.counts)
    second = runs(left.spread(right.starts[:-1]), partners)
    places = np.searchsorted(columns, left.columns).repeat(partners) * len(columns)
    places += np.searchsorted(columns, right.columns)[second]
    form = np.bincount(places, left.weights.repeat(partners) * right.weights[second], len(columns) ** 2)
    form = form.reshape(len(columns), -1)
    return (form + form.T) / 2
