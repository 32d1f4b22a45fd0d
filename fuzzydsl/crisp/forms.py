"""What the atoms behind an expression show it to be: an entropy, a sum of exponentials, a power."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Sequence

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, joined
from fuzzydsl.crisp.problem import Atom, Operation, Problem
from fuzzydsl.crisp.sparse import Floats, Ints


def beside_own_logarithm(factor: Affine, other: Affine) -> Iterator[tuple[Ints, Affine, Floats, Crisp]]:
    """Terms `log(e f)` of `other`, at most one in an entry, where `factor` is `r e`: their places, `e`, `r` and `f`."""
    for places, inner, cofactor in _logarithms(other):
        owners = np.searchsorted(other.terms.starts, places, "right") - 1
        leading = [np.append(each.terms.columns, -1)[each.terms.starts[:-1]] for each in (factor, inner)]
        near = np.flatnonzero(leading[0][owners] == leading[1])
        outer, inner = factor.take(owners[near]), inner.take(near)
        ratios = np.divide(*(np.append(each.terms.weights, 1)[each.terms.starts[:-1]] for each in (outer, inner)))
        rest = (outer - inner * ratios).merged().terms
        sizes = [terms.row_sums(np.abs(terms.weights)) for terms in (rest, outer.terms)]
        is_alike = np.isclose(outer.constant, ratios * inner.constant, 1e-15, 0) & (sizes[0] <= 1e-15 * sizes[1])
        if len(kept := np.flatnonzero(is_alike)[np.unique(owners[near][is_alike], return_index=True)[1]]):
            yield places[near[kept]], inner.take(kept), ratios[kept], cofactor.take(near[kept])


def _logarithms(value: Affine) -> Iterator[tuple[Ints, Affine, Crisp]]:
    """The places of its terms `log(e f)`, with `e` and `f`, which are positive wherever their product is."""
    for places, atom, entries in _atoms_behind(value.problem, value.terms.columns, "log"):
        inner = atom.arguments[0].take(entries)
        yield places, inner, np.ones(len(inner))
        plain = np.flatnonzero((inner.terms.counts == 1) & (inner.constant == 0))
        terms = inner.terms.take(plain)
        for own, product, taken in _atoms_behind(value.problem, terms.columns * (terms.weights > 0), "product"):
            factors = [each.take(taken) for each in product.arguments]
            kept = np.flatnonzero(np.any([each.problem.bounds_of(each)[0] >= 0 for each in factors], axis=0))
            for first, second in (factors, factors[::-1]):
                yield places[plain[own[kept]]], first.take(kept), (second * terms.weights[own]).take(kept)


def exponentials(value: Crisp) -> list[tuple[Floats, Crisp]]:
    """The weight and the exponent of each term, and last of the constant. Empty unless all entries are such sums."""
    if not isinstance(value, Affine):
        return [(value, np.zeros(1))]
    if (width := int(value.terms.counts.max())) > 2:
        return []
    exponents = [term_of(value, "exp", k, width) for k in range(width)]
    found = [(value.terms.weights[k::width], each[0]) for k, each in enumerate(exponents) if each]
    return (found + [(value.constant, np.zeros(1))] * bool(value.constant.any())) * (len(found) == width)


def is_log_sum(atom: Atom, atoms: Sequence[Atom]) -> bool:
    """Whether each entry is the logarithm of a sum of exponentials, and so convex."""
    terms, constant = atom.arguments[0].terms, atom.arguments[0].constant
    if atom.operation != "log" or (terms.weights <= 0).any() or (constant < 0).any():
        return False
    ends = [end for each in atoms if each.operation == "exp" for end in (each.start, each.start + each.count)]
    return bool((np.searchsorted(ends, terms.columns, side="right") % 2 == 1).all())


def term_of(value: Affine, operation: Operation, place: int = 0, width: int = 1) -> list[Crisp]:
    """The arguments and any exponents of one term, if each entry has `width` terms and that one is such an atom."""
    if (value.terms.counts != width).any():
        return []
    parts = list(_atoms_behind(value.problem, value.terms.columns[place::width], operation))
    if not parts or len(places := np.concatenate([own for own, _, _ in parts])) < len(value):
        return []
    own = (
        [each.take(entries) for each in (*atom.arguments, atom.exponents) if each is not None]
        for _, atom, entries in parts
    )
    return [joined(each).take(places.argsort()) for each in zip(*own, strict=True)]


def columns_behind(problem: Problem, values: Sequence[Affine]) -> Ints:
    """The columns that the values read, directly or through atoms."""
    is_read = np.zeros(problem.column_count, dtype=bool)
    for value in values:
        is_read[value.terms.columns] = True
    for atom in reversed(problem.atoms):
        if (own := is_read[atom.start : atom.start + atom.count]).any():
            entries = np.flatnonzero(own if atom.groups is None else own.repeat(np.diff(atom.groups)))
            for argument in atom.arguments:
                is_read[argument.terms.take(entries).columns] = True
    return np.flatnonzero(is_read)


def operations_of(problem: Problem, columns: Ints) -> set[Operation]:
    """Those of the atoms that own some of these columns, which are sorted."""
    ends = np.searchsorted(columns, [(atom.start, atom.start + atom.count) for atom in problem.atoms])
    return {atom.operation for atom, (first, last) in zip(problem.atoms, ends, strict=True) if first < last}


def _atoms_behind(problem: Problem, columns: Ints, operation: Operation) -> Iterator[tuple[Ints, Atom, Ints]]:
    """Each atom of that operation, between the places of its columns among these and its own entries for them."""
    if not len(columns):
        return
    first, last = (bisect(problem.atoms, end, key=lambda atom: atom.start) for end in (columns.min(), columns.max()))
    for atom in (each for each in problem.atoms[max(first - 1, 0) : last] if each.operation == operation):
        if len(own := np.flatnonzero((columns >= atom.start) & (columns < atom.start + atom.count))):
            yield own, atom, columns[own] - atom.start
