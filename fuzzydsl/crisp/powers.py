"""A power whose exponent holds variables is `exp(e log(b))`. Binaries keep the bases that a logarithm would lose."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp, expanded, problem_of, simplified, without_fixed
from fuzzydsl.crisp.forms import columns_behind, operations_of
from fuzzydsl.crisp.problem import PIECEWISE, Origin, Problem
from fuzzydsl.crisp.sparse import Bools

_ZERO, _ONE = np.zeros(1), np.ones(1)


def power(base: Crisp, exponent: Crisp) -> Crisp:
    exponent = without_fixed(exponent) if isinstance(exponent, Affine) else exponent
    if not isinstance(exponent, Affine):
        return atoms.power(base, exponent)
    count = max(len(base), len(exponent))
    size, sign = _unsigned(expanded(simplified(base), count), exponent.expanded(count))
    return atoms.multiply(sign, of_nonnegative(size, exponent))


def of_nonnegative(base: Crisp, exponent: Crisp) -> Crisp:
    """The power of a base that is kept at 0 or above."""
    problem = problem_of(base, exponent)
    if problem is None or (not isinstance(exponent, Affine) and (problem.bounds_of(base)[0] >= 0).all()):
        return atoms.power(base, np.asarray(exponent))
    moved, excess = off_zero(problem, base, exponent)
    return atoms.exp(atoms.multiply(exponent, atoms.log(moved))) - excess


def off_zero(problem: Problem, base: Crisp, exponent: Crisp) -> tuple[Crisp, Crisp]:
    """The base with 1 in place of 0, and by how much its power is then too large.

    A base that only touches 0 comes as near to that as it likes, and so does its power, so it needs no binary
    unless the rows hold it there. That is known only once they are all recorded.
    """
    count = max(len(base), len(exponent))
    own, exponent = (Affine.of(problem, each).expanded(count) for each in (base, exponent))
    low, high = problem.bounds_of(own)
    columns, has_integers = columns_behind(problem, [own]), any(variable.integer for variable in problem.variables)
    pieces = operations_of(problem, columns).intersection(PIECEWISE)
    has_cases = problem.has_zero_bases or problem.are_integers(columns).any() or bool(pieces - {"abs"})
    touches = (low <= 0) & (high > 0)
    is_open = touches & (has_cases | (bool(pieces) & (own.terms.counts > 1)))  # as `x + abs(x)`
    if (touches & ~is_open).any():
        problem.touching_bases.append(own.take(np.flatnonzero(touches & ~is_open)))
    if not (may_vanish := is_open | (high == 0)).any():
        return base, _ZERO
    zero = atoms.placed(is_open, _binaries(problem, "zero", is_open), 1.0 * (high == 0))
    reach = np.where(np.isfinite(high), high, 0.0)
    _require(problem, may_vanish & (low < 0), own)
    _require(problem, is_open, (1 - zero) * reach - own * (reach > 0) - atoms.multiply(zero * np.isinf(high), own))
    if not (is_doubtful := may_vanish & (problem.bounds_of(exponent)[0] <= 0)).any():
        return own + zero, zero
    # 0^0 is 1, and 0 has no negative power.
    z, e = (each.take(np.flatnonzero(is_doubtful)) for each in (zero, exponent))
    excess = problem.add_auxiliary("vanishes", np.zeros(len(e)), np.ones(len(e)), has_integers)
    _require(problem, is_doubtful[is_doubtful], z - excess)
    cases = [[(-z, False)], [(e, True), (excess - 1, False)], [(e, False), (-e, False), (-excess, False)]]
    problem.add_disjunction(_origin(problem), cases)
    return own + zero, atoms.placed(is_doubtful, excess, zero)


def _unsigned(base: Crisp, exponent: Affine) -> tuple[Crisp, Crisp]:
    """Where a whole exponent allows a negative base: the base's size, and the power's sign."""
    problem, terms = exponent.problem, exponent.terms
    is_fraction = (terms.weights % 1 != 0) | ~problem.are_integers(terms.columns)
    is_whole = (terms.row_sums(1.0 * is_fraction) == 0) & (exponent.constant % 1 == 0)
    if not (is_signed := is_whole & (problem.bounds_of(base)[0] < 0)).any():
        return base, _ONE
    rows = np.flatnonzero(is_signed)
    negative = _binaries(problem, "negative", is_signed) if isinstance(base, Affine) else _ONE.repeat(len(rows))
    low, high = (np.floor(end[rows] / 2) for end in problem.bounds_of(exponent))
    odd = _binaries(problem, "odd", is_signed)
    parity = exponent.take(rows) - problem.add_auxiliary("half", low, high, True) * 2 - odd
    problem.add_rows(_origin(problem), parity, "==", structural=True)
    size = base - atoms.multiply(atoms.placed(is_signed, negative, _ZERO), base) * 2
    return size, atoms.placed(is_signed, 1 - atoms.multiply(negative, odd) * 2, _ONE)


def _binaries(problem: Problem, name: str, wanted: Bools) -> Crisp:
    zeros = np.zeros(np.count_nonzero(wanted))
    return problem.add_auxiliary(name, zeros, zeros + 1, True) if len(zeros) else zeros


def _require(problem: Problem, wanted: Bools, body: Crisp) -> None:
    if wanted.any():
        problem.add_rows(_origin(problem), body.take(np.flatnonzero(wanted)), ">=", structural=True)


def _origin(problem: Problem) -> Origin:
    return replace(problem.site, part="power", rule="a base of 0 or below has a case of its own")
