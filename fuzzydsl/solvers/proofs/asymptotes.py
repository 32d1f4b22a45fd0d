"""Rows that hold only in a limit, as `1 / (1 + exp(-x)) >= 1` does. Far enough out they pass any tolerance.

They confine a term that is never 0 to what rounding leaves of 0, which shows when the allowance for rounding is varied.
The same shows where rows only touch.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.proofs.intervals import ROUNDING, Intervals, images
from fuzzydsl.solvers.reductions.lifting import LOG, POWER, Functions, Lifted
from fuzzydsl.solvers.reductions.remainders import with_remainders
from fuzzydsl.solvers.reductions.repeats import SharedTerms

_COARSER, _FOLLOWS = 100.0, 70.0  # a factor on the allowance, and the least by which a size that is owed to it grows
_SMALL, _ABSORBED, _UNDERFLOWED = 1e-4, 1e-12, 1e-200


def holds_only_in_a_limit(program: MatrixProgram, atoms: Sequence[Atom]) -> bool:
    """Or not even there, as where the bounds stop short of it."""
    if not len(program.rows) or not any(_is_never_zero(Functions.of(atom)).any() for atom in atoms):
        return False
    if Lifted(program := program.without_objective(), atoms).is_small:
        shared = SharedTerms(program, atoms)
        program, atoms = with_remainders(shared.apply(program), shared.atoms)
    lifted = Lifted(*_with_complements(program, atoms))
    if (box := _narrowed(lifted, ROUNDING)) is None:
        return _narrowed(lifted, _COARSER * ROUNDING) is None
    never_zero, sizes = _never_zero(lifted, *box), np.abs(box).max(axis=0)
    if not (sizes[never_zero] < _SMALL).any() or (coarse := _narrowed(lifted, _COARSER * ROUNDING)) is None:
        return False
    is_rounding = np.abs(coarse).max(axis=0) >= _FOLLOWS * sizes
    # Any other tiny term may have been lost beside 1, or to underflow, where it would have left room.
    reach = np.abs(images(lifted.functions, *box[:, lifted.first], *box[:, lifted.second])).max(axis=0)
    is_lost = ((sizes < _ABSORBED) & ~is_rounding).any() or (reach < _UNDERFLOWED)[never_zero[lifted.results]].any()
    return bool((never_zero & is_rounding & (sizes < _SMALL)).any() and not is_lost)


def vanishing_bases(lifted: Lifted) -> Floats:
    """The sums, as weights and a constant, whose powers the rows leave no room for. So at the peak of a bell."""
    is_flat = (lifted.functions.kinds == POWER) & (lifted.functions.exponents > 1)
    if is_flat.any() and lifted.is_small and lifted.stated and (box := _narrowed(lifted, ROUNDING)) is not None:
        low, high = box[:, lifted.results]
        is_flat &= ((sizes := high - low) < _SMALL) & (low <= 0) & (high >= 0)
        is_flat &= np.abs(box[:, lifted.first]).max(axis=0) > _UNDERFLOWED**0.5
        if is_flat.any() and (coarse := _narrowed(lifted, _COARSER * ROUNDING)) is not None:
            is_flat &= np.diff(coarse[:, lifted.results], axis=0)[0] >= _FOLLOWS * sizes
            return np.array([lifted.definition(column) for column in lifted.first[is_flat]])
    return np.zeros(0)


def fixed_under_roots(lifted: Lifted) -> MatrixProgram | None:
    """If the rows hold a root at 0, the program with each variable that they leave no room fixed.

    Where `x <= 1000 * open` is off, x = 1e-12 would pass for 0, and its fifth root is 0.004.
    """
    if not lifted.stated or not (is_root := lifted.functions.is_root | _are_switched(lifted)).any():
        return None
    program, lifted = lifted.matrix, _without_rows_of_roots(lifted)
    roots, edges = lifted.first[is_root], 1.0 * lifted.functions.has_pole[is_root]
    if (box := _narrowed(lifted, ROUNDING)) is None or not (box[1, roots] - edges < _SMALL).any():
        return None
    if (coarse := _narrowed(lifted, _COARSER * ROUNDING)) is None:
        return None
    low, high = box[:, : lifted.count]
    widths, coarse_widths = (np.diff(each[:, : lifted.count], axis=0)[0] for each in (box, coarse))
    is_held = (widths < _SMALL) & (coarse_widths >= _FOLLOWS * widths) & ~lifted.computed
    if not (is_held & (program.lower < program.upper)).any():
        return None
    short = ((low + high) / 2).round(9)
    ends = [low == program.lower, high == program.upper, (low <= 0) & (high >= 0), (low <= short) & (short <= high)]
    values = np.select(ends, [low, high, 0.0, short], (low + high) / 2)
    # Within its rounding, one variable of each root makes that exactly 0.
    terms, constant = lifted.definitions(roots)
    residuals = terms.spread(terms.dot(values) + constant - edges)
    exact, columns = values[terms.columns] - residuals / terms.weights, terms.columns
    is_free = (low[columns] <= exact) & (exact <= high[columns]) & is_held[columns]
    chosen = np.flatnonzero(is_free)[np.unique(terms.spread(np.arange(len(roots)))[is_free], return_index=True)[1]]
    values[columns[chosen]] = exact[chosen]
    lower, upper = (np.where(is_held, values, each) for each in (program.lower, program.upper))
    return replace(program, lower=lower, upper=upper)


def _are_switched(lifted: Lifted) -> Bools:
    """The logarithms of `base + 1`, in which a binary stands in for a base of 0 under a variable exponent."""
    is_one = (lifted.matrix.lower == 1) & (lifted.matrix.upper == 1)
    return (lifted.functions.kinds == LOG) & (lifted.definitions(lifted.first)[0].dot(1.0 * is_one) == 1)


def _without_rows_of_roots(lifted: Lifted) -> Lifted:
    """They would take what rounding leaves of an argument for room: 1e-20 meets `100 * x^0.1 >= 1`."""
    marks, program = np.zeros(lifted.count), lifted.matrix
    marks[lifted.results[lifted.functions.is_root]] = 1.0
    for atom in lifted.atoms:
        own = slice(atom.start, atom.start + atom.count)
        marks[own] += sum(magnitudes(each.terms).dot(marks) > 0 for each in atom.arguments)
    if not (is_off := magnitudes(program.rows).dot(marks) > 0).any():
        return lifted
    lower, upper = np.where(is_off, -np.inf, program.row_lower), np.where(is_off, np.inf, program.row_upper)
    return Lifted(replace(program, row_lower=lower, row_upper=upper), lifted.atoms)


def switch_to_a_limit(program: MatrixProgram, atoms: Sequence[Atom], values: Floats) -> int | None:
    """An integer that, with the others at these values, chooses such a row."""
    is_inside = np.zeros(len(values))
    for atom in reversed(atoms):
        marks = is_inside[atom.start : atom.start + atom.count] + _is_never_zero(Functions.of(atom))
        for argument in atom.arguments:
            is_inside += magnitudes(argument.terms).column_sums(marks, len(values))
    switches = np.flatnonzero(program.integer & (is_inside == 0) & (program.lower < program.upper))

    def suffice(count: int) -> bool:
        lower, upper, fixed = program.lower.copy(), program.upper.copy(), switches[:count]
        lower[fixed] = upper[fixed] = values[fixed]
        return holds_only_in_a_limit(replace(program, lower=lower, upper=upper), atoms)

    if not len(switches) or not suffice(len(switches)):
        return None
    return int(switches[bisect_left(range(1, len(switches)), True, key=suffice)])


def _is_never_zero(functions: Functions) -> Bools:
    return functions.may_underflow | (functions.exponents < 0)


def _never_zero(lifted: Lifted, lower: Floats, upper: Floats) -> Bools:
    """With the multiples, products and powers of such terms."""
    marks = np.zeros(len(lower), dtype=bool)
    for atom in lifted.atoms:
        functions = Functions.of(atom)
        factors = [(a.terms.counts == 1) & (a.constant == 0) & (a.terms.dot(1.0 * marks) != 0) for a in atom.arguments]
        inherits = np.all(factors, axis=0) & ~functions.has_logarithm
        marks[atom.start : atom.start + atom.count] = _is_never_zero(functions) | inherits
    return marks & (lifted.linear.lower < lifted.linear.upper)


def _narrowed(lifted: Lifted, rounding: float) -> Floats | None:
    intervals = Intervals(lifted, np.zeros(lifted.count, dtype=bool), rounding)
    lower, upper = intervals.tightened(intervals.lower[None], intervals.upper[None], np.inf, 3 * intervals.depth + 4)
    return np.array([lower[0], upper[0]]) if len(lower) else None


def _with_complements(program: MatrixProgram, atoms: Sequence[Atom]) -> tuple[MatrixProgram, Sequence[Atom]]:
    """A logistic is never 1, since what it leaves of 1 is another."""
    for atom in [each for each in atoms if each.operation == "logistic"]:
        atoms = [*atoms, replace(atom, start=len(program.cost), arguments=(-atom.arguments[0],))]
        own, other = (SparseRows.units(start + np.arange(atom.count)) for start in (atom.start, len(program.cost)))
        ends, ones = np.full(atom.count, np.inf), np.ones(atom.count)
        program = program.with_columns(-ends, ends).with_rows(own.plus(other), ones, ones)
    return program, atoms
