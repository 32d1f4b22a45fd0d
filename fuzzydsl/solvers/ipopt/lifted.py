"""A smooth program in the form that Ipopt's callbacks describe, with exact sparse derivatives.

Each argument of an atom, and each squared term of the objective, gets a column `s` and a linear row `s = e`. What
is left of an atom is the row `f(s) - t = 0`, with the derivatives of `f` alone and its domain as a bound on `s`.
In a convex program that row is an inequality, so that Ipopt sees a convex program too.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows, offsets_of
from fuzzydsl.solvers.matrix import MatrixProgram


def derivatives(atom: Atom, first: Floats, last: Floats) -> tuple[Floats, list[Floats], Floats]:
    """The operation, its slope in each argument, and its second derivative in the first argument and the last."""
    match atom.operation:
        case "product":
            return first * last, [last, first], np.ones(len(first))
        case "exp":
            value = np.exp(first)
            return value, [value], value
        case "log":
            return np.log(first), [1 / first], -1 / first**2
        case _:
            p = 2.0 if atom.exponents is None else atom.exponents
            return first**p, [p * first ** (p - 1)], p * (p - 1) * first ** (p - 2)


class Lifted:
    """Columns: the program's, then the atoms' arguments, then the squared terms. Rows: linear, then one per atom."""

    def __init__(self, matrix: MatrixProgram, atoms: Sequence[Atom], convex: bool = False) -> None:
        self.matrix, self.atoms, self._convex = matrix, atoms, convex
        count = len(matrix.cost)
        lifted = [(each.terms, each.constant) for atom in atoms for each in atom.arguments]
        squares = [(matrix.squares.terms, matrix.squares.constant)] if matrix.squares else []
        starts = count + offsets_of(np.array([len(terms) for terms, _ in lifted + squares], dtype=int))
        blocks = map(np.arange, starts[:-1], starts[1:])
        self._arguments: list[list[Ints]] = [[next(blocks) for _ in atom.arguments] for atom in atoms]
        self.squared: Ints = next(blocks, np.zeros(0, dtype=int))
        self._results = [np.arange(atom.start, atom.start + atom.count) for atom in atoms]

        added = np.arange(count, starts[-1])
        terms = SparseRows.stack([terms for terms, _ in lifted + squares])
        limits = -np.concatenate([np.zeros(0), *(constant for _, constant in lifted + squares)])
        self.linear = MatrixProgram(
            np.append(matrix.cost, np.zeros(len(added))),
            SparseRows.stack([matrix.rows, terms.plus(SparseRows.units(added).scaled(np.array([-1.0])))]),
            np.append(matrix.row_lower, limits),
            np.append(matrix.row_upper, limits),
            np.append(matrix.lower, np.full(len(added), -np.inf)),
            np.append(matrix.upper, np.full(len(added), np.inf)),
            np.zeros(starts[-1], dtype=bool),
        )
        for atom, columns in zip(atoms, self._arguments, strict=True):
            self._bound_domain(atom, columns[0])
        self.atom_rows = sum(atom.count for atom in atoms)

    def _bound_domain(self, atom: Atom, columns: Ints) -> None:
        if atom.operation == "log":
            self.linear.lower[columns] = 0
        elif atom.exponents is not None:
            low, high = atom.arguments[0].bounds(self.matrix.lower, self.matrix.upper)
            pole = atom.exponents < 0
            self.linear.lower[columns[(atom.exponents % 1 != 0) | (pole & (low >= 0))]] = 0
            self.linear.upper[columns[pole & (high <= 0) & (atom.exponents % 1 == 0)]] = 0

    def start(self, values: Floats) -> Floats:
        """The point for given values of the variables, with each argument moved well inside its domain."""
        point = np.append(values, np.zeros(len(self.linear.cost) - len(values)))
        for atom, blocks, results in zip(self.atoms, self._arguments, self._results, strict=True):
            for argument, columns in zip(atom.arguments, blocks, strict=True):
                lower, upper, value = self.linear.lower[columns], self.linear.upper[columns], argument.at(point)
                value = np.where(value <= lower, 1, np.where(value >= upper, -1, value))
                if atom.exponents is not None:
                    value = np.where((value == 0) & (atom.exponents < 0), 1, value)
                point[columns] = np.minimum(value, 30) if atom.operation == "exp" else value
            point[results] = np.clip(derivatives(atom, point[blocks[0]], point[blocks[-1]])[0], -1e15, 1e15)
        if self.matrix.squares:
            point[self.squared] = self.matrix.squares.terms.dot(point) + self.matrix.squares.constant
        return point

    def atom_limits(self) -> tuple[Floats, Floats]:
        """The bounds on `f(s) - t`."""
        if not self._convex or not self.atoms:
            return np.zeros(self.atom_rows), np.zeros(self.atom_rows)
        inside = np.where(self.linear.upper == 0, -1.0, 1.0)
        upward = np.concatenate([curvature > 0 for _, _, curvature in self._evaluated(inside)])
        return np.where(upward, -np.inf, 0), np.where(upward, 0, np.inf)

    def atom_gap(self, point: Floats) -> float:
        """The most by which an atom's row is missed, relative to its value if that exceeds 1."""
        gaps, (lower, upper) = self.constraints(point)[len(self.linear.rows) :], self.atom_limits()
        sizes = np.maximum(np.abs(np.concatenate([np.zeros(0), *(point[own] for own in self._results)])), 1)
        return float((np.maximum(lower - gaps, gaps - upper) / sizes).max(initial=0))

    def _evaluated(self, point: Floats) -> list[tuple[Floats, list[Floats], Floats]]:
        pairs = zip(self.atoms, self._arguments, strict=True)
        return [derivatives(atom, point[blocks[0]], point[blocks[-1]]) for atom, blocks in pairs]

    # The names from here on are those that cyipopt calls.

    def objective(self, point: Floats) -> float:
        return float(self.linear.cost @ point + point[self.squared] @ point[self.squared])

    def gradient(self, point: Floats) -> Floats:
        gradient = self.linear.cost.copy()
        gradient[self.squared] = 2 * point[self.squared]
        return gradient

    def constraints(self, point: Floats) -> Floats:
        pairs = zip(self._evaluated(point), self._results, strict=True)
        return np.concatenate([self.linear.rows.dot(point), *(value - point[t] for (value, _, _), t in pairs)])

    def jacobianstructure(self) -> tuple[Ints, Ints]:
        linear = self.linear.rows
        rows, columns, first = [linear.spread(np.arange(len(linear)))], [linear.columns], len(linear)
        for blocks, results in zip(self._arguments, self._results, strict=True):
            columns += [*blocks, results]
            rows += [first + np.arange(len(results))] * (len(blocks) + 1)
            first += len(results)
        return np.concatenate(rows), np.concatenate(columns)

    def jacobian(self, point: Floats) -> Floats:
        entries = [self.linear.rows.weights]
        for value, slopes, _ in self._evaluated(point):
            entries += [*slopes, np.full(len(value), -1.0)]
        return np.concatenate(entries)

    def hessianstructure(self) -> tuple[Ints, Ints]:
        rows, columns = ([blocks[side] for blocks in self._arguments] for side in (-1, 0))
        return np.concatenate([*rows, self.squared]), np.concatenate([*columns, self.squared])

    def hessian(self, point: Floats, multipliers: Floats, objective_factor: float) -> Floats:
        curvatures = np.concatenate([np.zeros(0), *(curvature for _, _, curvature in self._evaluated(point))])
        by_atoms = multipliers[len(self.linear.rows) :] * curvatures
        return np.append(by_atoms, np.full(len(self.squared), 2 * objective_factor))
