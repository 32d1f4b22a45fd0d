"""The one symbolic type: a vector of affine expressions in a problem's columns.

A crisp value is an `Affine` or an array of numbers. Either may have length 1, which stands for any length.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from fuzzydsl.crisp.decimals import plus, restored
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, group_sums

if TYPE_CHECKING:
    from fuzzydsl.crisp.problem import Problem

_MINUS_ONE = np.array([-1.0])


class Affine:
    """Entry `i` is `terms[i] . columns + constant[i]`. Products of two go through `atoms.multiply`."""

    __slots__ = ("constant", "problem", "terms")
    __array_ufunc__ = None  # so that `array + affine` comes here

    def __init__(self, problem: Problem, terms: SparseRows, constant: Floats) -> None:
        self.problem, self.terms, self.constant = problem, terms, constant

    @classmethod
    def of(cls, problem: Problem, value: Crisp) -> Affine:
        return value if isinstance(value, Affine) else cls(problem, SparseRows.empty(len(value)), value.astype(float))

    @classmethod
    def columns(cls, problem: Problem, columns: Ints) -> Affine:
        return cls(problem, SparseRows.units(columns), np.zeros(len(columns)))

    def __len__(self) -> int:
        return len(self.constant)

    def take(self, rows: Ints) -> Affine:
        if len(rows) == len(self) and (rows == np.arange(len(rows))).all():
            return self
        return Affine(self.problem, self.terms.take(rows), self.constant.take(rows))

    def expanded(self, count: int) -> Affine:
        return self if len(self) == count else self.take(np.zeros(count, dtype=np.intp))

    def merged(self) -> Affine:
        return Affine(self.problem, self.terms.merged(), self.constant)

    def at(self, values: Floats) -> Floats:
        """The numbers that result from giving every column a value."""
        return self.terms.dot(values) + self.constant

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """The least and greatest value of each entry when the columns lie between the given bounds."""
        terms = self.terms.merged()
        ends = terms.weights * lower[terms.columns], terms.weights * upper[terms.columns]
        is_endless = np.isinf(self.constant)  # and stays so, even beside a column with no bound
        low, high = (np.where(is_endless, 0, terms.row_sums(pick(*ends))) for pick in (np.minimum, np.maximum))
        return low + self.constant, high + self.constant

    def __add__(self, other: Crisp | float) -> Affine:
        if not isinstance(other, Affine):
            constant = plus(self.constant, other)
            return Affine(self.problem, self.expanded(len(constant)).terms, constant)
        constant = plus(self.constant, other.constant)
        count = len(constant)
        return Affine(self.problem, self.expanded(count).terms.plus(other.expanded(count).terms), constant)

    __radd__ = __add__

    def __neg__(self) -> Affine:
        return Affine(self.problem, self.terms.scaled(_MINUS_ONE), -self.constant)

    def __sub__(self, other: Crisp | float) -> Affine:
        return self + -other

    def __rsub__(self, other: Floats | float) -> Affine:
        return -self + other

    def __mul__(self, factor: Floats | float) -> Affine:
        constant = self.constant * factor
        return Affine(self.problem, self.expanded(len(constant)).terms.scaled(np.atleast_1d(factor)), constant)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Floats | float) -> Affine:
        return self * (1 / divisor)


Crisp: TypeAlias = Floats | Affine


def added(left: Crisp, right: Crisp) -> Crisp:
    return left + right if isinstance(left, Affine) or isinstance(right, Affine) else plus(left, right)


def complement(level: Crisp) -> Crisp:
    """1 - level, which floats would leave off in its 13th digit for 0.9999."""
    return added(np.ones(1), -level)


def problem_of(*values: Crisp) -> Problem | None:
    """The problem that the symbolic ones among the values belong to; None if all are numbers."""
    return next((value.problem for value in values if isinstance(value, Affine)), None)


def bounds(value: Crisp) -> tuple[Floats, Floats]:
    """The least and the greatest value that the variables' bounds allow."""
    return value.problem.bounds_of(value) if isinstance(value, Affine) else (value, value)


def expanded(value: Crisp, count: int) -> Crisp:
    if isinstance(value, Affine):
        return value.expanded(count)
    return value if len(value) == count else value.repeat(count)


def simplified(value: Crisp) -> Crisp:
    """Numbers if the variables cancel, as in the spread of `make - demand`; otherwise the canonical form."""
    if not isinstance(value, Affine):
        return value
    value = value.merged()
    return value if len(value.terms.columns) else value.constant


def joined(parts: Sequence[Crisp]) -> Crisp:
    """The entries of all the parts, one after another."""
    problem = problem_of(*parts)
    if problem is None:
        return np.concatenate(parts)  # type: ignore[arg-type]
    symbolic = [Affine.of(problem, part) for part in parts]
    terms = SparseRows.stack([part.terms for part in symbolic])
    return Affine(problem, terms, np.concatenate([part.constant for part in symbolic]))


def select(condition: Bools, chosen: Crisp, otherwise: Crisp) -> Crisp:
    """`np.where` for crisp values."""
    problem = problem_of(chosen, otherwise)
    if problem is None:
        return np.where(condition, chosen, otherwise)  # type: ignore[arg-type]
    count = max(len(condition), len(chosen), len(otherwise))
    if condition.all() or not condition.any():
        return expanded(chosen if condition.all() else otherwise, count)
    first, second = (Affine.of(problem, value).expanded(count) for value in (chosen, otherwise))
    if first.terms.width is None or first.terms.width != second.terms.width:
        return joined([first, second]).take(np.arange(count) + count * ~condition)
    entries = first.terms.spread(condition)
    columns = first.terms.columns
    if not first.terms.same_pattern(second.terms):
        columns = np.where(entries, columns, second.terms.columns)
    terms = first.terms.with_entries(columns, np.where(entries, first.terms.weights, second.terms.weights))
    return Affine(problem, terms, np.where(condition, first.constant, second.constant))


def summed(value: Crisp, offsets: Ints) -> Crisp:
    """Sums of consecutive groups of entries."""
    value = expanded(value, int(offsets[-1]))
    numbers = value.constant if isinstance(value, Affine) else value
    sums = group_sums(numbers, offsets)
    if numbers.min(initial=0) < 0 < numbers.max(initial=0):
        sums = restored(sums, group_sums(np.abs(numbers), offsets))
    return Affine(value.problem, value.terms.grouped(offsets), sums) if isinstance(value, Affine) else sums


def substituted(value: Affine, columns: Affine) -> Affine:
    """The value with entry `k` of `columns` in place of its column `k`."""
    if not len((terms := value.terms).columns):
        return Affine.of(columns.problem, value.constant)
    return Affine.of(
        columns.problem, summed(columns.take(terms.columns) * terms.weights, terms.starts) + value.constant
    )


def without_fixed(value: Affine) -> Crisp:
    """The value with each fixed column as a number, so that fixing one factor of a product leaves it linear."""
    terms, problem = value.terms, value.problem
    lower = problem.lower[terms.columns]
    fixed = lower == problem.upper[terms.columns]
    constant = value.constant + terms.row_sums(terms.weights * np.where(fixed, lower, 0))
    return simplified(Affine(problem, terms.keeping(~fixed), constant))
