"""A smooth program in separable form.

Each argument of an atom, and each squared term of the objective, gets a column `s` and a linear row `s = e`. What is
left of an atom is `t = f(s)`, with the derivatives of `f` alone and its domain as a bound on `s`. An atom whose
arguments are fixed is a number, and a product with one fixed factor is a linear row; neither is lifted.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import sigmoid, times_log
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram, Squares

POWER, EXP, LOG, ENTROPY, PRODUCT, LOGISTIC = range(6)
_CANCELLED = 4e-16
_MOST_VARIABLES, _MOST_ENTRIES = 16, 800
TRANSCENDENTAL = ("exp", "log", "entropy", "logistic")  # a factor of the argument is no factor of the result
_KINDS = {
    "square": POWER,
    "power": POWER,
    "exp": EXP,
    "log": LOG,
    "entropy": ENTROPY,
    "product": PRODUCT,
    "logistic": LOGISTIC,
}


@dataclass(frozen=True)
class Functions:
    """One function `f(a, b)` for each entry. Only a product reads `b`, and only a power its exponent."""

    kinds: Ints
    exponents: Floats

    @classmethod
    def of(cls, atom: Atom) -> Functions:
        exponents = np.full(atom.count, 2.0) if atom.exponents is None else atom.exponents
        return cls(np.full(atom.count, _KINDS[atom.operation]), exponents)

    def values(self, a: Floats, b: Floats) -> Floats:
        formulas = lambda a, p: a**p, lambda a, _: np.exp(a), lambda a, _: np.log(a), lambda a, _: times_log(a)
        return self._by_kind(a, b, *formulas, np.multiply, lambda a, _: sigmoid(a))

    def slopes(self, a: Floats, b: Floats) -> Floats:
        """Each function's derivative in `a`. That of a product in `b` is `a`."""
        formulas = lambda a, p: p * a ** (p - 1), lambda a, _: np.exp(a), lambda a, _: 1 / a
        return self._by_kind(a, b, *formulas, lambda a, _: np.log(a) + 1, lambda _, b: b, _logistic_slope)

    def curvatures(self, a: Floats) -> Floats:
        """The second derivative in `a`; for a product, in `a` and `b`."""
        formulas = lambda a, p: p * (p - 1) * a ** (p - 2), lambda a, _: np.exp(a), lambda a, _: -1 / a**2
        return self._by_kind(a, a, *formulas, lambda a, _: 1 / a, lambda a, _: a**0, _logistic_bend)

    def _by_kind(self, a: Floats, b: Floats, *formulas: Callable[[Floats, Floats], Floats]) -> Floats:
        """Each formula gets only its own entries, since powers are slow, and for a power its exponents as `b`."""
        result = np.empty((*np.shape(a)[:-1], len(self.kinds)))
        for kind, own in self._present:
            result[..., own] = formulas[kind](a[..., own], self.exponents[own] if kind == POWER else b[..., own])
        return result

    @cached_property
    def _present(self) -> list[tuple[int, Ints | slice]]:
        entries = [(kind, own) for kind in range(6) if len(own := np.flatnonzero(self.kinds == kind))]
        return [(kind, slice(None) if len(entries) == 1 else own) for kind, own in entries]

    @property
    def has_pole(self) -> Bools:
        """The functions that are undefined at 0."""
        return (self.kinds == LOG) | (self.exponents < 0)

    @property
    def is_root(self) -> Bools:
        return (self.exponents > 0) & (self.exponents < 1)

    @property
    def may_underflow(self) -> Bools:
        return (self.kinds == EXP) | (self.kinds == LOGISTIC)

    @property
    def one_sided(self) -> Bools:
        """The functions that are undefined below 0."""
        return self.has_logarithm | (self.exponents % 1 != 0)

    @property
    def is_partial(self) -> Bools:
        """The functions that are undefined somewhere."""
        return self.one_sided | self.has_pole

    @property
    def has_logarithm(self) -> Bools:
        return (self.kinds == LOG) | (self.kinds == ENTROPY)


class Lifted:
    """`linear` has the program's columns and rows, then those of the arguments, then those of the squared terms.

    Entry `i` is `z[results[i]] = functions[i](z[first[i]], z[second[i]])`. In a convex program no argument of an odd or
    negative power changes sign, and `sample`, a point inside the bounds, shows which sign it has.
    """

    def __init__(self, program: MatrixProgram, atoms: Sequence[Atom], sample: Floats | None = None) -> None:
        self.atoms, self.convex, self.count = atoms, sample is not None, len(program.cost)
        self.stated = len(program.rows)  # after which `matrix` has the products with a fixed factor
        self.matrix, kept = _without_constants(program, atoms)
        parts = [(atom, own, Functions.of(atom)) for atom, own in zip(atoms, kept, strict=True)]
        self.functions = functions = Functions(
            _joined([each.kinds[own] for _, own, each in parts], int),
            _joined([each.exponents[own] for _, own, each in parts], float),
        )
        self.results: Ints = _joined([atom.start + own for atom, own, _ in parts], int)
        self.products: Ints = np.flatnonzero(functions.kinds == PRODUCT)
        lifted = [atom.arguments[0].take(own) for atom, own, _ in parts]
        lifted += [atom.arguments[1].take(own) for atom, own, _ in parts if atom.operation == "product"]
        squares = program.squares or Squares(SparseRows.empty(0), np.zeros(0))
        self._terms = SparseRows.stack([*(each.terms for each in lifted), squares.terms])
        self._constant = np.concatenate([*(each.constant for each in lifted), squares.constant])
        added = self.count + np.arange(len(self._constant))
        self.first, seconds, self.squared = np.split(added, [len(self.results), len(added) - len(squares.constant)])
        self.second = self.first.copy()
        self.second[self.products] = seconds
        self.arguments = np.append(self.first, seconds)

        self.sides = self._sides(sample)
        lower, upper = np.full(len(added), -np.inf), np.full(len(added), np.inf)
        lower[np.flatnonzero(self.sides > 0)], upper[np.flatnonzero(self.sides < 0)] = 0, 0
        defining = self._terms.plus(SparseRows.units(added).scaled(np.array([-1.0])))
        self.linear = replace(
            self.matrix.relaxed().with_columns(lower, upper).with_rows(defining, -self._constant, -self._constant),
            squares=Squares(SparseRows.units(self.squared), np.zeros(len(self.squared))) if program.squares else None,
        )
        self.computed = np.zeros(self.count, dtype=bool)  # the columns of atoms
        for atom in atoms:
            self.computed[atom.start : atom.start + atom.count] = True

    def __len__(self) -> int:
        return len(self.results)

    @cached_property
    def is_small(self) -> bool:
        """Enough for dense arrays of boxes, or of numbers with many digits."""
        is_free = ~self.computed & (self.matrix.lower < self.matrix.upper)
        return int(is_free.sum()) <= _MOST_VARIABLES and len(self.linear.rows.columns) <= _MOST_ENTRIES

    @cached_property
    def poles(self) -> Ints:
        """The arguments at whose 0 a term is infinite."""
        return self.first[self.functions.has_pole]

    def has_a_root_of_0(self, point: Floats) -> bool:
        return not point[self.first[self.functions.is_root]].all()

    def _sides(self, sample: Floats | None) -> Floats:
        """Each domain's sign: 1 or -1 where the first argument must keep that sign, and otherwise 0."""
        terms, constant = self._terms.take(np.arange(len(self))), self._constant[: len(self)]
        exponents = self.functions.exponents
        if sample is None:
            ends = terms.weights * np.array([self.matrix.lower, self.matrix.upper])[:, terms.columns]
            low, high = (terms.row_sums(end) + constant for end in (ends.min(axis=0), ends.max(axis=0)))
            signs = (exponents < 0) * (1.0 * (low >= 0) - (high <= 0))
        else:
            signs = ((exponents < 0) | (exponents % 2 == 1)) * np.where(terms.dot(sample) + constant < 0, -1.0, 1.0)
        return np.where(self.functions.one_sided, 1.0, signs)

    @cached_property
    def depth(self) -> int:
        """How deeply the atoms are nested."""
        depths, deepest = np.zeros(self.count), 0
        for atom in self.atoms:
            inner = max(depths[each.terms.columns].max(initial=0) for each in atom.arguments)
            depths[atom.start : atom.start + atom.count], deepest = inner + 1, max(deepest, int(inner) + 1)
        return deepest

    @property
    def bends(self) -> Floats:
        """The curvatures in a convex program: 1 for each convex function and -1 for each concave one."""
        return np.sign(self.functions.curvatures(np.where(self.sides < 0, -1.0, 1.0)))

    def where_slope_is(self, slopes: Floats) -> Floats:
        """In a convex program, the argument at which each function has the given slope; NaN if there is none."""
        functions, p = self.functions, self.functions.exponents
        sides = np.where(self.sides == 0, np.sign(slopes), self.sides)
        powers = np.where(functions.slopes(sides, sides) * slopes >= 0, np.abs(slopes / p) ** (1 / (p - 1)), np.nan)
        logs = np.where(slopes > 0, 1 / slopes, np.nan)
        return functions.kinds.choose([sides * powers, np.log(slopes), logs, np.exp(slopes - 1)])

    def definition(self, column: int) -> Floats:
        """What an argument's column stands for: a weight for each of the program's columns, and then a constant."""
        terms, constant = self.definitions(np.array([column]))
        return np.append(terms.dense(self.count)[0], constant)

    def definitions(self, columns: Ints) -> tuple[SparseRows, Floats]:
        return self._terms.take(columns - self.count), self._constant[columns - self.count]

    def completed(self, values: Floats) -> Floats:
        """The lifted point at which every atom equals its function of the variables, put within their bounds."""
        point = np.clip(values[: self.count], self.matrix.lower, self.matrix.upper) + 0.0
        for atom in self.atoms:
            functions, a, b = Functions.of(atom), atom.arguments[0].at(point), atom.arguments[-1].at(point)
            point[atom.start : atom.start + atom.count] = functions.values(_in_domain(functions, a), b)
        lifted = self._terms.dot(point) + self._constant
        return np.append(point, np.clip(lifted, self.linear.lower[self.count :], self.linear.upper[self.count :]))

    def start(self, values: Floats) -> Floats:
        """A lifted point for given values of the variables, with each argument moved well inside its domain."""
        point = values[: self.count].copy()
        for atom in self.atoms:
            functions, b = Functions.of(atom), atom.arguments[-1].at(point)
            value = functions.values(_defined(functions, atom.arguments[0].at(point), functions.one_sided * 1.0), b)
            point[atom.start : atom.start + atom.count] = np.clip(value, -1e15, 1e15)
        point = np.append(point, self._terms.dot(point) + self._constant)
        point[self.first] = _defined(self.functions, point[self.first], self.sides)
        return point

    def tangents(self, point: Floats) -> tuple[SparseRows, Floats]:
        """Rows and constants such that `row . z = constant` is the tangent of each entry at the point's arguments."""
        a, b = point[self.first], point[self.second]
        slopes, by_second = self.functions.slopes(a, b), np.where(self.functions.kinds == PRODUCT, a, 0.0)
        columns = np.column_stack([self.results, self.first, self.second]).astype(np.int32).ravel()
        weights = np.column_stack([np.ones(len(a)), -slopes, -by_second]).ravel()
        rows = SparseRows.uniform(len(a), 3, columns, weights).keeping(weights != 0)
        return rows, self.functions.values(a, b) - slopes * a - by_second * b


def columns_read(program: MatrixProgram, atoms: Sequence[Atom]) -> Bools:
    """By a row, a bound, a square or one of these atoms."""
    is_read = np.isfinite(program.lower) | np.isfinite(program.upper)
    for rows in (program.rows, *(each.terms for atom in atoms for each in atom.arguments)):
        is_read[rows.columns] = True
    is_read[program.squares.terms.columns if program.squares else []] = True
    return is_read


def _without_constants(program: MatrixProgram, atoms: Sequence[Atom]) -> tuple[MatrixProgram, list[Ints]]:
    """The program with what its fixed columns imply, and the entries of each atom that are still curved."""
    program, kept = replace(program, lower=program.lower.copy(), upper=program.upper.copy()), []
    for atom in atoms:
        (a, a_high), (b, b_high) = (_ends(atom.arguments[k], program) for k in (0, -1))
        own, functions = atom.start + np.arange(atom.count), Functions.of(atom)
        is_zero = ((a == 0) & (a_high == 0)) | ((b == 0) & (b_high == 0))
        a, a_high, b, b_high = (np.where(is_zero, 0.0, end) for end in (a, a_high, b, b_high))
        number = (a == a_high) & (b == b_high)
        values = functions.values(np.where(a > -1e-12, _in_domain(functions, a), a), b)[number]
        # Where an atom is undefined, its bounds cross.
        program.lower[own[number]] = np.where(np.isfinite(values), values, 1.0)
        program.upper[own[number]] = np.where(np.isfinite(values), values, 0.0)
        for factor, fixed, other in ((a, a == a_high, atom.arguments[-1]), (b, b == b_high, atom.arguments[0])):
            if len(entries := np.flatnonzero(fixed & ~number)):
                scaled = other.take(entries) * -factor[entries]
                rows = scaled.terms.plus(SparseRows.units(own[entries])).merged()
                program = program.with_rows(rows, -scaled.constant, -scaled.constant)
        kept.append(np.flatnonzero((a != a_high) & (b != b_high)))
    return program, kept


def _ends(argument: Affine, program: MatrixProgram) -> tuple[Floats, Floats]:
    """Its bounds, which are 0 if it is fixed at what rounding leaves of 0, as `0.1 * y - 0.3` is at y = 3."""
    low, high = argument.bounds(program.lower, program.upper)
    terms = argument.terms.row_sums(np.abs(argument.terms.weights * program.lower[argument.terms.columns]))
    is_zero = (low == high) & (np.abs(low) <= _CANCELLED * terms)
    return np.where(is_zero, 0.0, low), np.where(is_zero, 0.0, high)


def _logistic_slope(a: Floats, _: Floats) -> Floats:
    return sigmoid(a) * sigmoid(-a)


def _logistic_bend(a: Floats, _: Floats) -> Floats:
    return -_logistic_slope(a, a) * np.tanh(a / 2)


def _in_domain(functions: Functions, a: Floats) -> Floats:
    return np.where(functions.one_sided, np.maximum(a, 0.0), a)


def _defined(functions: Functions, a: Floats, sides: Floats) -> Floats:
    a = np.where((sides != 0) & (sides * a <= 0), sides, np.where((a == 0) & (functions.exponents < 0), 1.0, a))
    return np.where(functions.kinds == EXP, np.minimum(a, 30.0), a)


def _joined(parts: list[Floats], kind: type) -> Floats:
    return np.concatenate([np.zeros(0, dtype=kind), *parts])
