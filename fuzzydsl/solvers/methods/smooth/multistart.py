"""Hundreds of rough descents at once, to find the deepest of more valleys than a solver has starts.

Each is Riedmiller's resilient propagation, which reads only the signs of slopes and so is blind to units, on an
augmented Lagrangian. It proves nothing: the lowest ends are offered, to be polished and checked.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.methods.smooth.boxes import Boxes

_STARTS, _STEPS, _WAVES, _OFFERS = 240, 60, 3, 3
_REDRAWN = 0.3  # the share of its variables in which a start of a later wave differs from a low end of the last
_MET = 0.01  # of a row's scatter: a miss that does not stiffen its penalty
_SHORT = 0.5  # of the way to a bound
_WIDE, _SPREAD = 1e3, 2.0  # in sizes of the best point: a range too wide to sample, and the reach of half the starts


def descend(boxes: Boxes) -> None:
    """Search the hull of the boxes that are still open."""
    keeper, variables, random = boxes.keeper, boxes.variables, np.random.default_rng(0)
    if not len(boxes.lower):
        return
    lower, upper = boxes.lower.min(axis=0)[variables], boxes.upper.max(axis=0)[variables]
    centre = np.clip(0.0 if (best := keeper.best_point) is None else best.point[variables], lower, upper)
    sizes = np.maximum(np.abs(centre), 1.0)
    # Half the starts are near the best point. It may be on a plateau, so in a wide range the rest are of any size.
    is_near, is_wide = np.arange(_STARTS)[:, None] % 2 == 0, upper - lower > _WIDE * np.minimum(sizes, _WIDE)
    centre = np.where(is_near, centre, np.clip(0.0, lower, upper))
    any_size = np.maximum(np.abs(centre), 1.0) * 10 ** random.triangular(-2, 0, 4, centre.shape)
    reach = np.where(is_near, _SPREAD * sizes, np.where(is_wide, any_size, np.inf))
    low, high = np.maximum(lower, centre - reach), np.minimum(upper, centre + reach)
    points = np.zeros((_STARTS, len(boxes.intervals.cost)))
    for wave in range(_WAVES):
        if keeper.ended:
            return
        is_redrawn = random.random(low.shape) < (_REDRAWN if wave else 1.0)
        parents = points[np.arange(_STARTS) % (_STARTS // 10)]
        starts = np.where(is_redrawn, random.uniform(low, high), parents[:, variables])
        points = _ends(boxes, starts, lower, upper, 0.05 * (high - low))
        cells = (points[:, variables] / (np.median(high - low, axis=0) + 1e-300)).round(1)
        points = points[np.sort(np.unique(cells, return_index=True, axis=0)[1])]
        for point in points[: _OFFERS if wave == _WAVES - 1 else 1]:
            if not keeper.ended and np.isfinite(point).all():
                keeper.offer(point[: boxes.lifted.count])
        points = np.resize(points, (_STARTS, points.shape[1]))


def _ends(boxes: Boxes, values: Floats, lower: Floats, upper: Floats, steps: Floats) -> Floats:
    """The completed points at which the descents end, the lowest first."""
    rows, cost = boxes.rows[: boxes.stated], boxes.intervals.cost
    points, last = np.zeros((len(values), len(cost))), np.zeros_like(values)
    points[:, boxes.variables] = values
    points = np.nan_to_num(boxes.completed(points), posinf=0.0, neginf=0.0)
    scatter = _scatter(points @ rows.T)
    stiffness = np.nan_to_num(3 * _scatter(points @ cost) / scatter**2, posinf=0.0)
    # The multipliers are held as shifts of the rows.
    shifts, missed = np.zeros((len(values), len(rows))), np.full((len(values), len(rows)), np.inf)

    def beyond(moved: Floats | float) -> Floats:
        return (activity := points @ rows.T + moved) - np.clip(activity, boxes.row_lower, boxes.row_upper)

    for step in range(_STEPS * (2 if len(rows) else 1)):
        if step % 10 == 9:
            missed, before = np.abs(beyond(0.0)), missed
            growth = np.where(missed > np.maximum(before / 2, _MET * scatter), 10.0, 1.0)
            shifts, stiffness = beyond(shifts) / growth, stiffness * growth
        excess = beyond(shifts)
        signs = np.sign(np.nan_to_num(boxes.gradients(points, cost + (stiffness * excess) @ rows)))
        steps = np.minimum(steps * np.choose((signs * last + 1).astype(int), [0.5, 1.0, 1.2]), upper - lower)
        last = np.where(signs == -last, 0.0, signs)
        # A step stops short of a bound, on which a product or a root would have no slope to leave by.
        values = values + np.clip(-last * steps, _SHORT * (lower - values), _SHORT * (upper - values))
        points[:, boxes.variables] = values
        points = boxes.completed(points)
    return points[np.argsort(points @ cost + (stiffness * (beyond(shifts) ** 2 - shifts**2)).sum(axis=1) / 2)]


def _scatter(samples: Floats) -> Floats:
    return np.subtract(*np.percentile(samples, [75, 25], axis=0))
