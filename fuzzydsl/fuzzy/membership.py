"""The membership functions of words. Each gives a lower and an upper grade, which are equal for type-1."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy.areas import grade


@dataclass(frozen=True)
class Gaussian:
    """All the curves exp(-((x - mean) / sd)^2 / 2) whose mean and positive deviation lie in the given ranges."""

    mean_low: float
    mean_high: float
    sd_low: float
    sd_high: float

    @property
    def is_type2(self) -> bool:
        return self.mean_low != self.mean_high or self.sd_low != self.sd_high

    def grades(self, x: Floats) -> tuple[Floats, Floats]:
        """The narrowest curve at the farthest mean, and the widest at the nearest."""
        far = np.maximum(x - self.mean_low, self.mean_high - x)
        near = x - np.clip(x, self.mean_low, self.mean_high)
        with np.errstate(over="ignore"):
            return np.exp(-0.5 * (far / self.sd_low) ** 2), np.exp(-0.5 * (near / self.sd_high) ** 2)


@dataclass(frozen=True)
class Trapezoids:
    """Everything between two trapezoids of height 1."""

    lower: tuple[float, float, float, float]
    upper: tuple[float, float, float, float]

    @property
    def is_type2(self) -> bool:
        return self.lower != self.upper

    def grades(self, x: Floats) -> tuple[Floats, Floats]:
        """The smaller and the larger grade. Where the cores are not nested, the lower layer gives the larger."""
        lower, upper = (grade((a, b, c, d), x) for a, b, c, d in np.array([self.lower, self.upper]))
        return np.minimum(lower, upper), np.maximum(lower, upper)


Shape = Gaussian | Trapezoids
