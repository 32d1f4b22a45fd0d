"""How well rankings of the same alternatives agree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Floats

Places = Mapping[object, float]


@dataclass(frozen=True)
class Agreement:
    """Spearman's coefficient, its weighted form and the WS coefficient. Each is 1 if the rankings are the same."""

    spearman: float | None = None
    r_w: float | None = None
    WS: float | None = None


def agreement_of(reference: Places, other: Places) -> Agreement:
    """Undefined if the rankings have different alternatives, or if one ties them all."""
    if reference.keys() != other.keys():
        return Agreement()
    r, s = (_average_ranks(np.array([places[label] for label in reference])) for places in (reference, other))
    if not np.ptp(r) or not np.ptp(s):
        return Agreement()
    n = float(len(r))
    weighted = 1 - 6 * ((r - s) ** 2 * (2 * n + 2 - r - s)).sum() / (n**4 + n**3 - n**2 - n)
    similarity = 1 - (2**-r * np.abs(r - s) / np.maximum(r - 1, n - r)).sum()
    return Agreement(round(float(np.corrcoef(r, s)[0, 1]), 14), float(weighted), float(similarity))


def _average_ranks(places: Floats) -> Floats:
    ordered = np.sort(places)
    return (np.searchsorted(ordered, places, "left") + np.searchsorted(ordered, places, "right") + 1) / 2
