"""Norms and squares as second-order cones.

The root of a quadratic that is never negative is a norm `|R x + d|`. Letting its column exceed that gives a convex
relaxation of any program, and loses nothing where the rows and the objective push the column down.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of, owners_of
from fuzzydsl.solvers.algebra import only_columns
from fuzzydsl.solvers.lowering.forms import root_of_form, root_of_products
from fuzzydsl.solvers.matrix import MatrixProgram, Squares
from fuzzydsl.solvers.reductions.lifting import columns_read

_MOST_COLUMNS = 1000  # of a form whose eigenvalues are computed
_MOST_FORMS = 200


@dataclass(frozen=True)
class Cones:
    """Second-order cones: in each group of `terms . x + constant`, the first is at least the length of the rest."""

    terms: SparseRows
    constant: Floats
    offsets: Ints

    def at(self, values: Floats) -> Floats:
        return self.terms.dot(values) + self.constant

    @property
    def owners(self) -> Ints:
        return owners_of(np.diff(self.offsets))

    def lengths(self, entries: Floats) -> Floats:
        squared = entries**2
        squared[self.offsets[:-1]] = 0.0
        return np.sqrt(np.add.reduceat(squared, self.offsets[:-1]))

    def cuts(self, directions: Floats) -> tuple[SparseRows, Floats]:
        """Rows and their lower limits, one for each cone: `|r| >= u . r` for any u no longer than 1.

        Each u is the group's other entries divided by its first, or by their length if that is more.
        """
        scales = np.maximum(directions[self.offsets[:-1]], self.lengths(directions))
        weights = np.nan_to_num(-directions / scales[self.owners], posinf=0.0, neginf=0.0)
        weights[self.offsets[:-1]] = 1.0
        rows = self.terms.scaled(weights).grouped(self.offsets).merged()
        return rows, -np.add.reduceat(weights * self.constant, self.offsets[:-1])

    def axis_cuts(self) -> tuple[SparseRows, Floats]:
        """The cuts `|r| >= r[i]` and `|r| >= -r[i]`, with which the cones bound what they truly bound."""
        others = np.tile(np.setdiff1d(np.arange(len(self.constant)), self.offsets), 2)
        heads, signs = self.offsets[self.owners[others]], np.repeat([1.0, -1.0], len(others) // 2)
        rows = self.terms.take(heads).plus(self.terms.take(others).scaled(signs)).merged()
        return rows, -self.constant[heads] - signs * self.constant[others]


@dataclass(frozen=True)
class ConicForm:
    """The norms of a program, and the columns of the squares that it uses outside them."""

    norms: Cones
    squared: Ints
    bases: SparseRows
    shifts: Floats
    idle: Bools  # the columns that only stand under a root

    def cones(self, values: Floats | None) -> Cones:
        """`t >= r^2` is `t/k + k >= |(2 r, t/k - k)|`, which is best conditioned if k is r's size at the values."""
        norms, count = self.norms, len(self.squared)
        if not count:
            return norms
        k = np.ones(count) if values is None else np.abs(self.bases.dot(values) + self.shifts)
        k = np.maximum(k, 1e-3 * k.max() or 1.0)
        own, order = SparseRows.units(self.squared).scaled(1 / k), np.arange(3 * count).reshape(3, -1).T.ravel()
        terms = SparseRows.stack([own, self.bases.scaled(np.array([2.0])), own]).take(order)
        return Cones(
            SparseRows.stack([norms.terms, terms]),
            np.append(norms.constant, np.concatenate([k, 2 * self.shifts, -k])[order]),
            np.append(norms.offsets, norms.offsets[-1] + 3 * np.arange(1, count + 1)),
        )


def conic_form(program: MatrixProgram, atoms: Sequence[Atom]) -> ConicForm | None:
    """The program as a second-order cone program; None unless it has a norm, and no other atoms than squares."""
    roots = [atom for atom in atoms if atom.exponents is not None and (atom.exponents == 0.5).all()]
    quadratic = [atom for atom in atoms if atom.operation in ("square", "product")]
    if not roots or not quadratic or len(roots) + len(quadratic) < len(atoms):
        return None
    factors = _Factors(quadratic, len(program.cost))
    if (norms := _norms(roots, factors)) is None:
        return None
    used = (program.cost != 0) | columns_read(program, ())
    used[norms.terms.columns] = True
    for atom in reversed(quadratic):
        used[atom.arguments[0].take(np.flatnonzero(used[atom.start : atom.start + atom.count])).terms.columns] = True
    squared = np.flatnonzero(used & (factors.places >= 0))
    if not factors.is_square[squared].all():
        return None
    places = factors.places[squared]
    return ConicForm(
        norms, squared, factors.terms[0].take(places), factors.constant[0][places], ~used & (factors.places >= 0)
    )


def quadratic_form(program: MatrixProgram, atoms: Sequence[Atom]) -> MatrixProgram | None:
    """The program as a QP, if its atoms are only read by its cost, in which they add up to a convex form."""
    if any(atom.operation not in ("square", "product") for atom in atoms):
        return None
    factors = _Factors(atoms, len(program.cost))
    if columns_read(program, atoms)[is_atom := factors.places >= 0].any():
        return None
    curved = SparseRows.from_dense((program.cost * is_atom)[None])
    if (root := factors.root(curved, 0.0)) is None and len(curved.columns):
        return None
    cost, lower, upper = (np.where(is_atom, 0.0, each) for each in (program.cost, program.lower, program.upper))
    return replace(program, cost=cost, lower=lower, upper=upper, squares=root and Squares(*root))


class _Factors:
    """The two factors of each square and product. `places` gives their row, by column, or -1."""

    def __init__(self, atoms: Sequence[Atom], count: int) -> None:
        self.terms = [SparseRows.stack([atom.arguments[k].terms for atom in atoms]) for k in (0, -1)]
        self.constant = [np.concatenate([atom.arguments[k].constant for atom in atoms]) for k in (0, -1)]
        columns = np.concatenate([atom.start + np.arange(atom.count) for atom in atoms])
        self.places, self.is_square = np.full(count, -1), np.zeros(count, dtype=bool)
        self.places[columns] = np.arange(len(columns))
        self.is_square[columns] = np.concatenate([np.full(atom.count, atom.operation == "square") for atom in atoms])

    def root(self, row: SparseRows, constant: float) -> tuple[SparseRows, Floats] | None:
        """R and d with `|R x + d|^2 = row . x + constant`, if there are any."""
        count, curved = len(self.places), self.places[row.columns] >= 0
        places, linear = self.places[row.columns[curved]], row.keeping(~curved)
        sides = [terms.take(places) for terms in self.terms]
        columns = np.unique(np.concatenate([linear.columns, *(side.columns for side in sides)]))
        if not curved.any() or len(columns) > _MOST_COLUMNS or len(columns) * len(places) > 10 * _MOST_COLUMNS**2:
            return None
        left, right = (
            np.column_stack([only_columns(side, columns, count).dense(len(columns)), shifts[places]])
            for side, shifts in zip(sides, self.constant, strict=True)
        )
        left = np.vstack([left * row.weights[curved, None], np.append(linear.dense(count)[0, columns], constant)])
        right, has_sums = np.vstack([right, np.eye(len(columns) + 1)[-1]]), any(side.counts.max() > 1 for side in sides)
        if not has_sums or (root := root_of_products(left, right)) is None:
            form = left.T @ right
            root = root_of_form((form + form.T) / 2)
        if root is None or not len(root):
            return None
        rows = SparseRows.from_dense(root[:, :-1])
        return rows.with_entries(columns[rows.columns], rows.weights), root[:, -1]


def _norms(roots: Sequence[Atom], factors: _Factors) -> Cones | None:
    under = SparseRows.stack([atom.arguments[0].terms for atom in roots])
    constant = np.concatenate([atom.arguments[0].constant for atom in roots])
    results = np.concatenate([atom.start + np.arange(atom.count) for atom in roots])
    is_plain = (under.row_sums(1.0 * (~factors.is_square[under.columns] | (under.weights < 0))) == 0) & (constant >= 0)
    if np.count_nonzero(~is_plain) > _MOST_FORMS:
        return None
    plain, entries = np.flatnonzero(is_plain), np.arange(len(results))
    sums = under.take(plain)
    places, weights = factors.places[sums.columns], np.sqrt(sums.weights)
    shifted = plain[constant[plain] > 0]
    parts = [
        (SparseRows.units(results), np.zeros(len(results)), entries),
        (factors.terms[0].take(places).scaled(weights), factors.constant[0][places] * weights, sums.spread(plain)),
        (SparseRows.empty(len(shifted)), np.sqrt(constant[shifted]), shifted),
    ]
    for entry in entries[~is_plain]:
        if (root := factors.root(under.take(np.array([entry])), constant[entry])) is None:
            return None
        parts.append((*root, np.full(len(root[1]), entry)))
    terms, constants, owners = zip(*parts, strict=True)
    order = np.argsort(np.concatenate(owners), kind="stable")
    offsets = offsets_of(np.bincount(np.concatenate(owners)))
    return Cones(SparseRows.stack(terms).take(order), np.concatenate(constants)[order], offsets)
