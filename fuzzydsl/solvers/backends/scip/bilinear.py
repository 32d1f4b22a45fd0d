"""Sherali's reformulation-linearisation technique, for products of two groups of variables that share no linear row.

If `g(x) >= 0` and `h(y) >= 0` are rows or bounds, then `g(x) h(y) >= 0`. These products say nothing new, but give a
finite relaxation where a factor has no bound, as when prices multiply uncertain supplies in the dual of an LP.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.algebra import connected
from fuzzydsl.solvers.matrix import MatrixProgram

Slacks = tuple[SparseRows, Floats]  # `rows . x + constant >= 0`

_MOST_PRODUCTS, _MOST_COLUMNS = 3000, 300


def sides_to_multiply(program: MatrixProgram, atoms: Sequence[Atom]) -> Iterator[tuple[Slacks, Slacks]]:
    count, products = len(program.cost), [atom for atom in atoms if atom.operation == "product"]
    if not products or count > _MOST_COLUMNS:
        return
    computed = np.zeros(count)
    for atom in atoms:
        computed[atom.start : atom.start + atom.count] = 1
    linear = program.only_rows(np.flatnonzero(program.rows.row_sums(computed[program.rows.columns]) == 0))
    groups, room = connected(linear.rows, count), _MOST_PRODUCTS
    pairs: set[tuple[int, ...]] = set()
    for atom in products:
        varies = np.all([each.terms.counts > 0 for each in atom.arguments], axis=0)  # a factor may have cancelled
        leading = [groups[each.terms.columns[each.terms.starts[:-1][varies]]].tolist() for each in atom.arguments]
        pairs |= {tuple(sorted(pair)) for pair in zip(*leading, strict=True)}
    open_ended = np.isinf(program.upper - program.lower)
    for pair in sorted(pairs):
        members = [groups == group for group in pair]
        if pair[0] != pair[1] and all(each.sum() > 1 for each in members) and open_ended[members[0] | members[1]].any():
            left, right = (_slacks(linear, each) for each in members)
            if (room := room - len(left[1]) * len(right[1])) >= 0:
                yield left, right


def _slacks(program: MatrixProgram, members: Bools) -> Slacks:
    own = np.flatnonzero(program.rows.row_sums(1.0 * members[program.rows.columns]) > 0)
    rows = SparseRows.stack([program.rows.take(own), SparseRows.units(np.flatnonzero(members))])
    lower = np.append(program.row_lower[own], program.lower[members])
    upper = np.append(program.row_upper[own], program.upper[members])
    both = SparseRows.stack([rows, rows.scaled(-np.ones(1))])
    constant = np.append(-lower, upper)
    finite = np.flatnonzero(np.isfinite(constant))
    return both.take(finite), constant[finite]
