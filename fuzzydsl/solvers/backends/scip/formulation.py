"""Arrays and smooth atoms as a Pyomo model, in the form and the units that suit SCIP.

A sum inside an atom or a square gets a variable of its own, so that SCIP branches on the sum and not on each term.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.core.expr import UnaryFunctionExpression

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows
from fuzzydsl.errors import SolverError
from fuzzydsl.solvers.algebra import DENSE_COLUMNS, magnitudes
from fuzzydsl.solvers.backends.scip.bilinear import Slacks, sides_to_multiply
from fuzzydsl.solvers.matrix import MatrixProgram, Squares
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from fuzzydsl.solvers.pyomo.expressions import FUNCTIONS
from fuzzydsl.solvers.reductions.cones import ConicForm, conic_form
from fuzzydsl.solvers.reductions.remainders import with_constant_remainders

_SATURATED = 30.0  # for the argument of a logistic, whose exponential SCIP would soon take for infinite
_RANGING_WORK = 30_000  # sums times entries of the rows, for two LPs each
_NORM_SIZE = 100.0  # in which its cuts are deep enough for SCIP, which otherwise branches for ever
_FEW = 1000  # columns, among which quotients are looked for


class Formulation:
    """Column j is `units[j]` times its variable, and the objective is `objective_unit` times the model's.

    A row is divided by the size of its terms, if they are small or if `units` are given.
    Integer columns must have the unit 1.
    """

    def __init__(
        self, program: MatrixProgram, atoms: Sequence[Atom], objective_unit: float, units: Floats | None
    ) -> None:
        self._scaled, self._bounds = units is not None, (program.lower, program.upper)
        self.units = np.ones(len(program.cost)) if units is None else units
        self.model = model = pyo.ConcreteModel()
        model.columns, model.sums, model.rows = pyo.VarList(), pyo.VarList(), pyo.ConstraintList()
        self.columns = [model.columns.add() for _ in program.cost]
        bounds = zip(_finite(program.lower / self.units), _finite(program.upper / self.units), strict=True)
        for column, ends, integer in zip(self.columns, bounds, program.integer, strict=True):
            column.bounds, column.domain = ends, pyo.Integers if integer else pyo.Reals
        self._add_rows(with_constant_remainders(program, atoms) if len(self.units) <= _FEW else program)
        sums = sum(np.count_nonzero(each.terms.counts > 1) for atom in atoms for each in atom.arguments)
        self._ranged = program.relaxed() if sums * (len(program.rows.columns) + 500) <= _RANGING_WORK else None
        if (form := conic_form(program, atoms)) is None:
            for atom in atoms:
                self._add_atom(atom)
        self._ranged = None
        if form is not None:
            self._add_cones(form)
        for sides in sides_to_multiply(program, () if form else atoms):
            self._add_products(*sides)
        cost = self._linear(SparseRows.from_dense(program.cost[None] / objective_unit))[0]
        squares = self._epigraphs(program, objective_unit) if program.squares else []
        model.loss = pyo.Objective(expr=cost + pyo.quicksum(squares))

    def exclude(self, pairs: Ints) -> None:
        """One column of each pair must be 0."""
        sets = [([self.columns[j] for j in pair], [1, 2]) for pair in pairs.T.tolist()]
        self.model.exclusive = pyo.SOSConstraint(range(len(sets)), rule=lambda _, k: sets[k], sos=1)

    def _linear(self, rows: SparseRows) -> list[Any]:
        weights = (rows.weights * self.units[rows.columns]).tolist()
        terms = [weight * self.columns[j] for weight, j in zip(weights, rows.columns.tolist(), strict=True)]
        return [pyo.quicksum(terms[start:stop]) for start, stop in pairwise(rows.starts.tolist())]

    def _sizes(self, rows: SparseRows) -> Floats:
        sizes = magnitudes(rows).dot(self.units) / np.maximum(rows.counts, 1)
        return np.where((self._scaled | (sizes < 1)) & (sizes > 0), sizes, 1.0)

    def _add_rows(self, program: MatrixProgram) -> None:
        sizes = self._sizes(program.rows)
        lower, upper = _finite(program.row_lower / sizes), _finite(program.row_upper / sizes)
        bodies = self._linear(program.rows.scaled(1 / sizes)) if len(sizes) else []
        for low, body, high, count in zip(lower, bodies, upper, program.rows.counts, strict=True):
            if count and (low, high) != (None, None):
                self.model.rows.add(body == low if low == high else (low, body, high))

    def _arguments(self, rows: SparseRows, constant: Floats, sizes: Floats) -> list[Any]:
        arguments = []
        for entry, (body, shift, size) in enumerate(zip(self._linear(rows), constant.tolist(), sizes, strict=True)):
            if (count := rows.starts[entry + 1] - rows.starts[entry]) == 1 and not shift:
                arguments.append(body)
            else:
                own = self.model.sums.add()
                self.model.rows.add(own == (body + shift) * float(1 / size))
                arguments.append(float(size) * own)
                if count > 1 and self._ranged is not None:
                    own.bounds = _finite((_range(self._ranged, rows.take(np.array([entry]))) + shift) / size)
        return arguments

    def _add_atom(self, atom: Atom) -> None:
        arguments = [self._arguments(each.terms, each.constant, self._sizes(each.terms)) for each in atom.arguments]
        if atom.operation == "entropy":
            arguments = [list(map(self._bare, arguments[0]))]
        if atom.operation == "logistic":
            is_wide = np.abs(atom.arguments[0].bounds(*self._bounds)).max(axis=0) > _SATURATED
            arguments = [[_clipped(each) if wide else each for each, wide in zip(arguments[0], is_wide, strict=True)]]
        if atom.operation not in FUNCTIONS:
            arguments.append([2] * atom.count if atom.exponents is None else atom.exponents.tolist())
        for column, value in enumerate(map(FUNCTIONS.get(atom.operation, pow), *arguments), atom.start):
            self.model.rows.add(self.columns[column] == value * float(1 / self.units[column]))

    def _add_cones(self, form: ConicForm) -> None:
        """SCIP only knows a norm to be convex if its squares stand under the root."""
        norms = form.norms
        entries = self._arguments(norms.terms, norms.constant, self._sizes(norms.terms))
        sizes = norms.lengths(magnitudes(norms.terms).dot(self.units) / np.maximum(norms.terms.counts, 1))
        units = np.where(sizes > 0, sizes / _NORM_SIZE, 1.0)
        for (start, stop), unit in zip(pairwise(norms.offsets.tolist()), units.tolist(), strict=True):
            own, *parts = (each * (1 / unit) for each in entries[start:stop])
            self.model.rows.add(own == pyo.quicksum(each**2 for each in parts) ** 0.5)
        bases = self._arguments(form.bases, form.shifts, self._sizes(form.bases))
        for column, base in zip(form.squared.tolist(), bases, strict=True):
            self.model.rows.add(self.columns[column] == base**2 * float(1 / self.units[column]))

    def _bare(self, expression: Any) -> Any:
        """SCIP only knows `v * log(v)` to be convex if `v` is a variable, and it keeps that above 1e-9."""
        own = self.model.sums.add()
        self.model.rows.add(own == expression + 2e-9)
        return own

    def _add_products(self, *sides: Slacks) -> None:
        expressions = []
        for rows, constant in sides:
            sizes = np.maximum(self._sizes(rows), 1e-3 * np.abs(constant))
            bodies = self._linear(rows.scaled(1 / sizes))
            expressions.append([body + shift for body, shift in zip(bodies, (constant / sizes).tolist(), strict=True)])
        for left, right in product(*expressions):
            self.model.rows.add(left * right >= 0)

    def _epigraphs(self, program: MatrixProgram, objective_unit: float) -> list[Any]:
        assert program.squares
        squares = _with_diagonal(program.squares, len(program.cost)) if program.integer.any() else program.squares
        root = objective_unit**-0.5
        terms, ceilings = squares.terms.scaled(np.array([root])), []
        for term in self._arguments(terms, squares.constant * root, np.ones(len(terms))):
            ceilings.append(self.model.sums.add())
            self.model.rows.add(ceilings[-1] >= term**2)
        return ceilings


def _clipped(expression: Any) -> Any:
    # Pyomo's interface to SCIP knows `abs` only as a named function.
    above, below = (UnaryFunctionExpression((expression + shift,), "abs", abs) for shift in (_SATURATED, -_SATURATED))
    return 0.5 * (above - below)


def _range(program: MatrixProgram, row: SparseRows) -> Floats:
    """The least and greatest value of a sum over the linear rows. SCIP's relaxations are only as tight as these."""
    ends = np.array([-np.inf, np.inf])
    for side, sign in enumerate((1, -1)):
        with suppress(SolverError):
            found = solve_matrix(replace(program, cost=sign * row.dense(len(program.cost))[0], squares=None))
            if found.status == "optimal" and found.objective is not None:
                ends[side] = sign * (found.objective - 1e-11 * abs(found.objective))
    return ends


def _with_diagonal(squares: Squares, count: int) -> Squares:
    """The same form x'Qx as x'Dx + x'(Q - D)x, with a large diagonal D that leaves the rest convex.

    The square of a single column that a binary switches off gets perspective cuts, which close the gap far sooner.
    """
    used = np.unique(squares.terms.columns)
    if squares.constant.any() or squares.terms.counts.max() < 2 or len(used) > min(DENSE_COLUMNS, len(squares.terms)):
        return squares
    terms = squares.terms.with_entries(np.searchsorted(used, squares.terms.columns), squares.terms.weights)
    dense = terms.dense(len(used))
    if np.linalg.cond(dense) > 1e5:
        return squares
    form = dense.T @ dense
    lengths = np.linalg.inv(form).diagonal() ** -0.5
    values, vectors = np.linalg.eigh(form / np.outer(lengths, lengths))
    shift = 0.999 * values[0]
    factors = np.zeros((2 * len(used), count))
    factors[:, used] = np.vstack([np.sqrt(values - shift)[:, None] * vectors.T, np.sqrt(shift) * np.eye(len(used))])
    factors[:, used] *= lengths
    return Squares(SparseRows.from_dense(factors), np.zeros(len(factors)))


def _finite(bounds: Floats) -> list[float | None]:
    return [bound if np.isfinite(bound) else None for bound in bounds.tolist()]
