"""A model's objectives side by side, and their payoff table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.values.labels import Labels


@dataclass(frozen=True, eq=False)
class Objectives:
    """Each field has an entry for each objective."""

    origins: tuple[Origin, ...]
    labels: Labels
    values: Crisp
    maximize: Bools

    @property
    def names(self) -> list[str]:
        return [origin.entry_name(0) for origin in self.origins]


@dataclass(frozen=True, eq=False)
class Payoff:
    """Row `k` has every objective's value when objective `k` is optimised first, and then the others in their order.

    Two values of an objective that differ by no more than its `tolerance` are equal.
    """

    maximize: Bools
    table: Floats
    tolerance: Floats
    is_approximate: bool = False  # the solver was told to stop short of some optimum

    @property
    def best(self) -> Floats:
        return np.where(self.maximize, self.table.max(axis=0), self.table.min(axis=0))

    @property
    def worst(self) -> Floats:
        return np.where(self.maximize, self.table.min(axis=0), self.table.max(axis=0))

    @property
    def is_flat(self) -> Bools:
        """Whether each objective's best and worst are equal."""
        return np.ptp(self.table, axis=0) <= self.tolerance
