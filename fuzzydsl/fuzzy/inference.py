"""Mamdani inference, type-1 and interval type-2, for many inputs at once.

A rule fires to the degree of its condition. Each output term is cut or scaled by its strongest rule, the terms are
joined by max, and the answer is the centroid of that set on an even grid. For type-2 the lower and the upper grades
go through these steps separately, and the answer is the range of centroids between the two sets.
Output terms that are single numbers are their own grid.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import Literal

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy.construction import known_corners, layers_differ
from fuzzydsl.fuzzy.membership import grades
from fuzzydsl.fuzzy.number import Quantity

Norm = Literal["min", "product"]

_NORMS = {"min": np.minimum, "product": np.multiply}
_FIRING_BATCH = 4096  # inputs
_GRID_BATCH = 16_000  # inputs times grid points, few enough to stay in the processor's cache


@dataclass(frozen=True)
class Antecedent:
    """`input is term`, or `input is not term`, by position."""

    input: int
    term: int
    negated: bool


@dataclass(frozen=True)
class IfThenRule:
    """The alternatives are joined by `or`, and the clauses of each by `and`."""

    alternatives: tuple[tuple[Antecedent, ...], ...]
    conclusion: int


@dataclass(frozen=True)
class RuleBase:
    """Each term is a single known number."""

    inputs: tuple[tuple[Quantity, ...], ...]
    outputs: tuple[Quantity, ...]
    output_range: tuple[float, float]
    rules: tuple[IfThenRule, ...]
    conjunction: Norm = "min"
    implication: Norm = "min"
    points: int = 201

    @cached_property
    def is_type2(self) -> bool:
        return any(layers_differ(term).any() for terms in (*self.inputs, self.outputs) for term in terms)

    @cached_property
    def singletons(self) -> dict[int, float]:
        """The positions of the rules' conclusions that are single numbers."""
        concluded = {rule.conclusion for rule in self.rules}
        supports = {term: known_corners(each) for term, each in enumerate(self.outputs) if term in concluded}
        return {term: float(low[0]) for term, (low, *_, high) in supports.items() if low[0] == high[0]}

    def invisible_outputs(self) -> list[int]:
        """The output terms that are zero on the whole grid, so that their rules could have no effect."""
        low, high = self.output_range
        if self.singletons:
            return [term for term, position in self.singletons.items() if not low <= position <= high]
        return [term for term, (_, upper) in enumerate(self._output_grades) if not upper.any()]

    def infer(self, values: Sequence[Floats]) -> tuple[Floats, Floats]:
        """The two ends of the centroid, from one array per input. They are NaN where no rule fires."""
        columns = np.broadcast_arrays(*values)
        ends = np.empty((2, len(columns[0])))
        for batch in _batches(ends.shape[1], _FIRING_BATCH):
            ends[:, batch] = self._centroids(self._strengths([column[batch] for column in columns]))
        if self.singletons:
            return ends[0], ends[1]
        low, high = self.output_range
        left, right = low + (high - low) * (ends / (self.points - 1))
        return left, right

    @cached_property
    def _output_grades(self) -> Floats:
        """Indexed (term, layer, grid point)."""
        return np.array([grades(term, self._grid) for term in self.outputs])

    @cached_property
    def _grid(self) -> Floats:
        return (
            np.unique([*self.singletons.values()]) if self.singletons else np.linspace(*self.output_range, self.points)
        )

    def _strengths(self, columns: Sequence[Floats]) -> Floats:
        """How far the strongest rule for each output term fires, indexed (term, layer, entry)."""

        @cache
        def truth(clause: Antecedent) -> Floats:
            found = np.array(grades(self.inputs[clause.input][clause.term], columns[clause.input]))
            return 1 - found[::-1] if clause.negated else found

        strengths = np.zeros((len(self.outputs), 2, len(columns[0])))
        for rule in self.rules:
            for clauses in rule.alternatives:
                firing = reduce(_NORMS[self.conjunction], map(truth, clauses))
                strengths[rule.conclusion] = np.maximum(strengths[rule.conclusion], firing)
        return strengths

    def _centroids(self, strengths: Floats) -> Floats:
        """The ends in grid steps: whole numbers, whose products with the faintest grades do not round to zero."""
        steps, type2 = self._grid if self.singletons else np.arange(float(self.points)), self.is_type2
        layers = slice(2 if type2 else 1)
        terms = self._output_grades[:, layers, None, :]
        ends = np.empty((2, strengths.shape[2]))
        for batch in _batches(ends.shape[1], max(1, _GRID_BATCH // self.points)):
            weights = reduce(np.maximum, map(_NORMS[self.implication], strengths[:, layers, batch, None], terms))
            if not self.singletons:
                weights[..., [0, -1]] /= 2  # the trapezoidal rule
            ends[:, batch] = karnik_mendel(steps, *weights) if type2 else _weighted_mean(steps, weights[0])
        return ends


def karnik_mendel(points: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The range of sum(w y) / sum(w) over lower <= w <= upper, along the last axis, for ascending points y.

    The least mean has the upper weights up to some point and the lower ones after it, and the greatest the reverse.
    Running sums give the mean for every such switch, so nothing is iterated. With no weight at all the ends are NaN.
    """
    # The real part carries the weight and the imaginary part its moment, so one running sum serves both.
    carriers = 1 + 1j * points
    light, heavy = lower * carriers, upper * carriers
    return np.fmin.reduce(_switched_means(heavy, light), axis=-1), np.fmax.reduce(
        _switched_means(light, heavy), axis=-1
    )


def _switched_means(before: Floats, after: Floats) -> Floats:
    """For each k, the mean under the first k weights of `before` and the rest of `after`."""
    sums = np.zeros((*before.shape[:-1], before.shape[-1] + 1), dtype=complex)
    before.cumsum(axis=-1, out=sums[..., 1:])
    # Summed backwards: a total less its head would lose a tail that is far smaller than the head.
    sums[..., :-1] += after[..., ::-1].cumsum(axis=-1)[..., ::-1]
    with np.errstate(invalid="ignore"):
        return sums.imag / sums.real


def _weighted_mean(points: Floats, weights: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return (weights * points).sum(axis=-1) / weights.sum(axis=-1)


def _batches(count: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, count, size)]
