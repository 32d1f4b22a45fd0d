"""A program's disjunctions as arrays: which of them a point breaks, and the rows of each alternative."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.problem import Origin, Rows
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of, owners_of, runs
from fuzzydsl.solvers.batches import sums_at
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.program import Disjunction, Program
from fuzzydsl.solvers.proofs.whole_numbers import steps_of

_TOLERANCE, _LOOSE = 1e-9, 1e-7
_ORDINARY = 1e4  # for a big M

Taken = Mapping[int, int]  # the alternative taken for each disjunction branched on


class DisjunctionTable:
    """All entries of all disjunctions, numbered in one sequence, as are their alternatives and their conditions."""

    def __init__(self, program: Program, noise: float = 1e-9) -> None:
        self._blocks = blocks = program.disjunctions
        bodies, margins, sizes = [], [], []
        for block in blocks:
            conditions = [each for alternative in block.alternatives for each in alternative]
            by_entry = np.arange(len(block) * len(conditions)).reshape(len(conditions), -1).T.ravel()
            bodies.append(joined([each.body for each in conditions]).take(by_entry))
            margins.append(_margins_of(block).ravel())
            sizes.append(np.tile([len(alternative) for alternative in block.alternatives], len(block)))
        self._bodies = Affine.of(blocks[0].alternatives[0][0].body.problem, joined(bodies))
        self._margins = np.concatenate(margins)
        self._steps, self._noise = steps_of(self._bodies.terms, program.integer), noise
        self._conditions = offsets_of(np.concatenate(sizes))
        self._block = owners_of(np.array([len(block) for block in blocks]))
        self._alternatives = offsets_of(np.array([len(block.alternatives) for block in blocks])[self._block])
        self._structural: Bools = np.array([block.structural for block in blocks])[self._block]
        never = (self._bodies.terms.counts == 0) & (self._bodies.constant < 0.9 * self._margins - _TOLERANCE)
        self._impossible = np.logical_or.reduceat(never, self._conditions[:-1])

    def __len__(self) -> int:
        return len(self._block)

    def origin(self, disjunction: int) -> Origin:
        return self._blocks[self._block[disjunction]].origin

    def shortfalls(self, values: Floats) -> Floats:
        """By how much each alternative fails; 0 if it holds up to rounding."""
        terms = self._bodies.terms
        size = terms.row_sums(np.abs(terms.weights * values[terms.columns]))
        tolerance = max(self._noise, 1e-12) * size + self._noise * min(1, np.abs(values).max(initial=0))
        tolerance = np.where(self._steps > 0, np.minimum(tolerance + 1e-12, self._steps / 4), tolerance)
        tolerance = np.where(self._margins > 0, np.minimum(tolerance, self._margins / 10), tolerance)
        gaps = self._margins - self._bodies.at(values)
        return np.maximum.reduceat(np.where(gaps > tolerance, gaps, 0), self._conditions[:-1])

    def misses(self, points: Floats) -> Floats:
        """By how much each point (row) misses each disjunction (column)."""
        gaps = np.maximum(self._margins - self._bodies.constant - sums_at(self._bodies.terms, points), 0.0)
        return np.minimum.reduceat(np.maximum.reduceat(gaps, self._conditions[:-1], 1), self._alternatives[:-1], 1)

    def surely_hold(self, values: Floats) -> bool:
        """Whether every disjunction holds, with each margin that it relies on more than rounding."""
        terms, chosen = self._bodies.terms, self.satisfied(values)
        is_slight = (self._margins > 0) & (
            self._margins < 1e-11 * terms.row_sums(np.abs(terms.weights * values[terms.columns]))
        )
        is_short = self._margins - self._bodies.at(values) > np.where(self._margins > 0, self._margins / 2, _LOOSE)
        return not np.logical_or.reduceat(is_slight | is_short, self._conditions[:-1])[chosen].any()

    def worst_broken(self, shortfalls: Floats, taken: Taken) -> int | None:
        """The disjunction to branch on. Those of atoms come first: the others mean little until these are right."""
        broken = np.minimum.reduceat(shortfalls, self._alternatives[:-1])
        broken[list(taken)] = 0
        if (broken * self._structural).any():
            broken *= self._structural
        return int(broken.argmax()) if broken.any() else None

    def first_open(self, taken: Taken) -> int | None:
        order = np.argsort(~self._structural, kind="stable")
        return next((disjunction for disjunction in order.tolist() if disjunction not in taken), None)

    @property
    def leaves(self) -> float:
        return _product(np.diff(self._alternatives))

    def pieces(self, taken: Taken) -> float:
        """The most leaves that the open disjunctions of atoms can make."""
        counts = np.where(self._structural, np.diff(self._alternatives), 1.0)
        counts[list(taken)] = 1.0
        return _product(counts)

    def alternatives(self, disjunction: int, shortfalls: Floats | None) -> list[int]:
        """The alternatives in the order to try: the nearest first for an atom, else the last, which is the tie."""
        numbers = np.arange(self._alternatives[disjunction], self._alternatives[disjunction + 1])[::-1]
        if shortfalls is not None and self._structural[disjunction]:
            numbers = numbers[np.argsort(shortfalls[numbers], kind="stable")]
        return numbers[~self._impossible[numbers]].tolist()

    def satisfied(self, values: Floats) -> Ints:
        """For each disjunction, the last of the alternatives that come nearest to holding."""
        shortfalls = self.shortfalls(values)
        least = np.minimum.reduceat(shortfalls, self._alternatives[:-1]).repeat(np.diff(self._alternatives))
        return np.maximum.reduceat(np.arange(len(shortfalls)) * (shortfalls == least), self._alternatives[:-1])

    def across_kinks(self, values: Floats) -> list[Taken]:
        """The leaves of the first and of the last alternatives that hold at a point, if those differ."""
        shortfalls, last = self.shortfalls(values), self.satisfied(values)
        holding = np.where(shortfalls <= _LOOSE, np.arange(len(shortfalls)), -1)
        first = np.minimum.reduceat(np.where(holding < 0, len(holding), holding), self._alternatives[:-1])
        ends = np.minimum(first, last), np.maximum(np.maximum.reduceat(holding, self._alternatives[:-1]), last)
        return [dict(enumerate(each.tolist())) for each in ends] if (ends[0] != ends[1]).any() else []

    def rows(self, alternatives: Ints, with_margins: bool = True) -> Rows:
        conditions = runs(self._conditions[alternatives], np.diff(self._conditions)[alternatives])
        body = self._bodies.take(conditions) - self._margins[conditions] * with_margins
        return Rows(Origin("chosen", self._blocks[0].origin.span), body, ">=", structural=True)

    @property
    def conditions(self) -> Rows:
        """Of all the alternatives, without their margins."""
        return self.rows(np.arange(self._alternatives[-1]), with_margins=False)

    def switched(self, matrix: MatrixProgram, ends: Floats) -> tuple[MatrixProgram, Ints]:
        """The matrix with a binary for each alternative, and a slack for each condition, which that must switch off.

        A row does so where `ends`, the columns' bounds, keep the slack small. Of the other pairs, one must be 0.
        """
        first, counts = len(matrix.cost), (int(self._alternatives[-1]), int(self._conditions[-1]))
        binaries, slacks = np.split(first + np.arange(sum(counts)), counts[:1])
        matrix = matrix.with_columns(np.zeros(sum(counts)), np.repeat([1.0, np.inf], counts))
        matrix.integer[binaries] = True
        ones, endless, bodies = np.ones(len(self)), np.full(len(slacks), np.inf), self._bodies
        matrix = matrix.with_rows(SparseRows.units(binaries).grouped(self._alternatives), ones, ones)
        matrix = matrix.with_rows(bodies.terms.plus(SparseRows.units(slacks)), self._margins - bodies.constant, endless)
        pairs = np.array([binaries.repeat(np.diff(self._conditions)), slacks])
        most = self._margins - bodies.bounds(*ends)[0]
        small = np.flatnonzero(is_small := most < _ORDINARY)
        most = np.maximum(1.001 * most[small], 1e-3)
        rows = SparseRows.units(pairs[0, small]).scaled(most).plus(SparseRows.units(slacks[small]))
        return matrix.with_rows(rows, -endless[small], most), pairs[:, ~is_small]

    def switches(self, values: Floats) -> Floats:
        """The point with the columns that `switched` adds."""
        is_chosen = np.isin(np.arange(self._alternatives[-1]), self.satisfied(values))
        return np.concatenate([values, is_chosen, np.maximum(self._margins - self._bodies.at(values), 0.0)])

    def chosen(self, switches: Floats) -> Taken:
        """By the columns that `switched` adds."""
        return dict(enumerate(np.flatnonzero(switches[: self._alternatives[-1]] > 0.5).tolist()))


def _product(counts: Floats | Ints) -> float:
    return float(np.exp2(min(np.log2(counts).sum(), 100)))


def _margins_of(block: Disjunction) -> Floats:
    """The margin of each entry (row) and each condition (column)."""
    conditions = [(number, each.strict) for number, own in enumerate(block.alternatives) for each in own]
    return np.column_stack([block.margin[:, k] if strict else np.zeros(len(block)) for k, strict in conditions])
