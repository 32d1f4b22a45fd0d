"""Equivalent forms of a sum of squares `|T x + d|^2`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows, offsets_of, owners_of, runs
from fuzzydsl.solvers.algebra import DENSE_COLUMNS, column_norms, only_columns
from fuzzydsl.solvers.matrix import MatrixProgram, Squares

_CHUNK = 20_000


def compressed(squares: Squares, count: int) -> Squares:
    """The same function, up to a constant, in few terms: if `[T d] = Q R`, it is `|R (x, 1)|^2`.

    Terms of one column stay out of the factorisation, so that a tiny weight is not rounded away beside the data.
    """
    if count not in squares.compressions:
        squares.compressions[count] = _factorised(squares, count)
    return squares.compressions[count] or squares


def _factorised(squares: Squares, count: int) -> Squares | None:
    terms = squares.terms
    shared, single = np.flatnonzero(terms.counts > 1), np.flatnonzero(terms.counts == 1)
    used = np.flatnonzero(np.bincount(terms.columns[terms.spread(terms.counts > 1)], minlength=count))
    if len(used) > DENSE_COLUMNS or (len(shared) <= 2 * len(used) + 1 and len(single) <= count):
        return None
    own = terms.take(single)
    norms = column_norms(own, count)
    alone = np.flatnonzero(norms)
    triangle: Floats = np.zeros((0, len(used) + 1))
    for first in range(0, len(shared), _CHUNK):
        chunk = shared[first : first + _CHUNK]
        block = np.column_stack(
            [only_columns(terms.take(chunk), used, count).dense(len(used)), squares.constant[chunk]]
        )
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    # A column that repeats others leaves rounding on the diagonal, which a change of units would turn into data.
    factor = triangle[:, :-1]
    joint = SparseRows.from_dense(np.where(np.abs(factor) > 1e-14 * np.linalg.norm(factor, axis=0), factor, 0.0))
    joint = joint.with_entries(used[joint.columns].astype(np.int32), joint.weights)
    constants = own.column_sums(squares.constant[single], count)[alone] / norms[alone]
    return Squares(
        SparseRows.stack([joint, SparseRows.units(alone).scaled(norms[alone])]), np.append(triangle[:, -1], constants)
    )


def hessian(squares: Squares, count: int) -> SparseRows:
    """The upper triangle of `2 T'T`."""
    terms = squares.terms
    if count * len(terms) <= int((terms.counts**2).sum()) or count <= 100:
        dense = terms.dense(count)
        return SparseRows.from_dense(np.triu(2 * dense.T @ dense))
    partners = terms.spread(terms.counts)
    left, right = owners_of(partners), runs(terms.spread(terms.starts[:-1]), partners)
    upper = terms.columns[left] <= terms.columns[right]
    left, right = left[upper], right[upper]
    order = np.argsort(terms.columns[left], kind="stable")
    starts = offsets_of(np.bincount(terms.columns[left], minlength=count))
    products = 2 * terms.weights[left] * terms.weights[right]
    return SparseRows(starts, terms.columns[right][order], products[order]).merged()


def lifted(program: MatrixProgram, longest: int) -> MatrixProgram:
    """Each term with more than `longest` entries becomes a new last column `r`, with a new last row `T x - r = -d`.

    A term of k entries would put k^2 into the Hessian.
    """
    assert program.squares
    terms, constant = program.squares.terms, program.squares.constant
    long, short = np.flatnonzero(terms.counts > longest), np.flatnonzero(terms.counts <= longest)
    residuals, free = SparseRows.units(len(program.cost) + np.arange(len(long))), np.full(len(long), np.inf)
    defining = terms.take(long).plus(residuals.scaled(-np.ones(1)))
    return replace(
        program.with_rows(defining, -constant[long], -constant[long]),
        cost=np.append(program.cost, np.zeros(len(long))),
        lower=np.append(program.lower, -free),
        upper=np.append(program.upper, free),
        integer=np.zeros(len(program.cost) + len(long), dtype=bool),
        squares=Squares(
            SparseRows.stack([terms.take(short), residuals]), np.append(constant[short], np.zeros(len(long)))
        ),
    )
