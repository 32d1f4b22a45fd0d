"""Integrals over the alpha level, for many entries at once.

The rule is Clenshaw and Curtis's, whose nodes include the ends of a panel, so that a kink beside an end shows.
Two more nodes lie just inside the ends, since the pieces on both sides of a kink may meet again at a triangle's peak.
A panel is cut in four until the interpolant fits those two and its last Chebyshev coefficients are negligible.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre

from fuzzydsl.crisp.atoms import refuse
from fuzzydsl.crisp.sparse import Floats, Ints

# From rows, their columns and a table of levels, as for `sampling.sampled`, to an array (integrand, level, row).
Integrands = Callable[[Ints, Ints, Floats], Floats]

_SIZE = 13
_POSITIONS = -np.cos(np.linspace(0, np.pi, _SIZE))
_CHECKS = np.array([-0.999, 0.999])
_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_POSITIONS, _SIZE - 1))
_RULE = np.array([0 if k % 2 else 1 / (1 - k * k) for k in range(_SIZE)]) @ _COEFFICIENTS
NODES = (np.append(_POSITIONS, _CHECKS) + 1) / 2
WEIGHTS = np.append(_RULE, np.zeros(2))
# From the values at the nodes: their mean, the last coefficients, and how far the interpolant misses the checks.
_MEAN_AND_ERRORS = np.block(
    [
        [np.vstack([_RULE, _COEFFICIENTS[-3:]]), np.zeros((4, 2))],
        [chebyshev.chebvander(_CHECKS, _SIZE - 1) @ _COEFFICIENTS, -np.eye(2)],
    ]
)

_TOLERANCE = 1e-11  # for one panel, as a share of the whole integral
_PARTS = 4
_BATCH = 2**17  # panels sampled at once
_MOST_PANELS = 2**15  # an entry that wants more of one size is following the rounding of its operands
_NARROWEST = 1e-250
_ABOVE_ZERO = 1e-6  # of a panel's width: where an endless side is read in place of level 0


class Panels(NamedTuple):
    """Panel `k` belongs to the entry `rows[k]`."""

    rows: Ints
    starts: Floats
    widths: Floats


def integrals(
    integrands: Integrands, count: int, edges: Floats, is_endless: bool, panels: list[Panels] | None = None
) -> Floats:
    """The integrals over alpha from 0 to 1, indexed (integrand, entry), starting with the panels between `edges`.

    An entry's integrands share one scale. The panels that were used are added to `panels`.
    """
    starts, widths = edges[:-1], np.diff(edges)
    rows, columns = np.tile(np.arange(count), len(starts)), np.arange(len(starts)).repeat(count)
    totals, sizes = np.zeros(1), np.zeros(count)
    while len(rows):
        levels = levels_in(starts, widths, is_endless)
        batches = (slice(first, first + _BATCH) for first in range(0, len(rows), _BATCH))
        with np.errstate(all="ignore"):
            found = np.concatenate(
                [_MEAN_AND_ERRORS @ integrands(rows[b], columns[b], levels) for b in batches], axis=-1
            )
            areas, errors = found[:, 0] * widths[columns], np.abs(found[:, 1:]).max(axis=(0, 1)) * widths[columns]
        magnitudes = np.abs(areas).max(axis=0)
        scales = sizes + np.bincount(rows, magnitudes, count)
        if is_endless:
            advice = "its sides run off too fast; take a cut instead, as in `cut(a, 0.05)`"
            endless = np.bincount(rows, widths[columns] < _NARROWEST, count) > 0
            refuse(endless | ~np.isfinite(scales), "the area under this number is infinite", advice)
        is_open = (errors > _TOLERANCE * scales[rows]) & (np.bincount(rows)[rows] < _MOST_PANELS)
        done = np.flatnonzero(~is_open)
        totals = totals + np.array([np.bincount(rows[done], area[done], count) for area in areas])
        sizes += np.bincount(rows[done], magnitudes[done], count)
        if panels is not None:
            panels.append(Panels(rows[done], starts[columns[done]], widths[columns[done]]))
        divided, columns = np.unique(columns[is_open], return_inverse=True)
        widths = np.tile(widths[divided] / _PARTS, _PARTS)
        starts = np.tile(starts[divided], _PARTS) + widths * np.arange(_PARTS).repeat(len(divided))
        rows, columns = np.tile(rows[is_open], _PARTS), (columns + len(divided) * np.arange(_PARTS)[:, None]).ravel()
    return totals


def levels_in(starts: Floats, widths: Floats, is_endless: bool) -> Floats:
    """Indexed (node, panel)."""
    levels = np.minimum(starts + widths * NODES[:, None], 1)
    return np.where(levels == 0, widths * _ABOVE_ZERO, levels) if is_endless else levels


@cache
def gauss_rule(degree: int) -> tuple[Floats, Floats]:
    """The fewest levels, with their weights, that integrate every polynomial of a degree exactly."""
    positions, weights = legendre.leggauss(degree // 2 + 1)
    return (positions + 1) / 2, weights / 2
