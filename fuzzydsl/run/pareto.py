"""Three searches for a Pareto front. Every objective is a loss here, and each search yields after every solve.

A search starts from the rows of the payoff table, and leaves what it finds among the scalarisation's points.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.run.scalarisation import Scalarisation, Subproblem

# The weight of the bounded objectives beside the free one, each over its range. Any above 0 makes a point efficient.
_AUGMENTATION = 1e-4
_REFINEMENTS, _CELLS_A_POINT = 4, 40
# Each job gets several subproblems at once, since they take very unequal times.
_SUBPROBLEMS_A_JOB = 4

Tolerance = Callable[[Floats], Floats]


def corners(search: Scalarisation) -> Iterator[None]:
    """Aneja and Nair's dichotomy: minimise across the line that joins two neighbours, until nothing lies beyond it."""
    edges = [(search.losses[0], search.losses[1])]
    while edges:
        normals = [_normal(*edge) for edge in edges]
        found = search.minimise([Subproblem(normal[None], np.full(2, np.inf)) for normal in normals])
        shorter = []
        for (left, right), point in zip(edges, found, strict=True):
            if point is not None and _is_beyond(left, point, right, search.tolerance):
                shorter += [(left, point), (point, right)]
            yield None
        edges = shorter


def every_point(search: Scalarisation, free: int, jobs: int) -> Iterator[None]:
    """All objectives but the `free` one take whole values, so "better than u" is "at most u - 1".

    What no known point dominates is a union of zones `z < u` (Klamroth, Lacour and Vanderpooten's local upper bounds).
    A lexicographic epsilon-constraint problem either finds a point in a zone, which splits it, or shows it empty.
    """
    count, tolerance = len(search.objectives), search.tolerance
    bounded = np.arange(count) != free
    order = np.array([~bounded, bounded], dtype=float)
    ideal, nadir = search.losses.min(axis=0), search.losses.max(axis=0)
    zones = np.full((1, count), np.inf)
    for point in search.losses:
        zones = _split(zones, point, tolerance)
    # Each row `u` says that no plan has `z < u`.
    empty = np.where(np.eye(count, dtype=bool), ideal, np.inf)
    shares = np.linspace(0, 1, 2 * jobs + 1)[1:-1] if jobs > 1 else np.zeros(0)
    chosen = np.unique(np.ceil(ideal + shares[:, None] * (nadir - ideal)), axis=0)  # to give each job a stretch
    while True:
        found = search.minimise([Subproblem(order, np.where(bounded, zone - 1, np.inf)) for zone in chosen])
        for zone, losses in zip(chosen, found, strict=True):
            empty = np.vstack([empty, np.where(bounded, zone, np.inf if losses is None else losses[free])])
            zones = zones if losses is None else _split(zones, losses, tolerance)
            yield None
        zones = zones[~np.any(np.all(zones[:, None] <= empty + tolerance(empty), axis=2), axis=1)]
        if not len(zones):
            return
        # The largest zones first: their answers settle the most others.
        sizes = (np.minimum(zones, 2 * nadir - ideal + 1) - ideal)[:, bounded].prod(axis=1)
        chosen = zones[np.argsort(-sizes, kind="stable")[: _SUBPROBLEMS_A_JOB * jobs if jobs > 1 else 1]]


def sampled(search: Scalarisation, free: int, wanted: int) -> Iterator[None]:
    """Mavrotas's augmented epsilon-constraint method, on a grid that is refined while it gives too few points."""
    count = len(search.objectives)
    bounded = np.arange(count) != free
    ranges = np.ptp(search.losses, axis=0)
    units = np.where(ranges > search.tolerance(search.losses).max(axis=0), ranges, search.units)
    weights = (np.where(bounded, _AUGMENTATION, 1) * units[free] / units)[None]
    # The ceilings that were tried, and the losses found under each: -inf if there is no plan.
    tried, answers = np.full((1, count), np.inf), search.losses[[free]]
    steps, most = max(2, math.ceil(wanted ** (1 / (count - 1)) - 1e-9)), _CELLS_A_POINT * wanted
    for _ in range(_REFINEMENTS + 1):
        # The payoff table has each objective at its best. Its worst is no bound, so the first mark is none.
        marks = np.linspace(search.losses.max(axis=0), search.losses.min(axis=0), steps)[:-1]
        marks[0] = np.inf
        grid = np.take_along_axis(marks, np.insert(_grid(steps - 1, count - 1, most), free, 0, axis=1), axis=0)
        for cells in np.array_split(grid, -(-len(grid) // (steps - 1))):
            settled = (cells[:, None] <= tried) & (answers <= (cells + search.tolerance(cells))[:, None])
            cells = cells[~settled.all(axis=2).any(axis=1)]
            found = search.minimise([Subproblem(weights, cell) for cell in cells])
            for cell, losses in zip(cells, found, strict=True):
                tried = np.vstack([tried, cell])
                answers = np.vstack([answers, np.full(count, -np.inf) if losses is None else losses])
                yield None
        if len(efficient(search.losses, search.tolerance)) >= wanted or len(grid) >= most:
            return
        steps = 2 * steps - 1


def efficient(losses: Floats, tolerance: Tolerance) -> Ints:
    """The rows that no other dominates, and of equal ones the first, in lexicographic order."""
    kept, most = np.zeros(0, dtype=np.intp), losses + tolerance(losses)
    for row, point in enumerate(losses):
        if not (losses[kept] <= most[row]).all(axis=1).any():
            kept = np.append(kept[~(point <= most[kept]).all(axis=1)], row)
    return kept[np.lexsort(losses[kept].T[::-1])]


def only_corners(losses: Floats, tolerance: Tolerance) -> Ints:
    """Of the ordered points of a convex front, those that do not lie on the line between two others."""
    kept: list[int] = []
    for row, point in enumerate(losses):
        while len(kept) > 1 and not _is_beyond(losses[kept[-2]], losses[kept[-1]], point, tolerance):
            kept.pop()
        kept.append(row)
    return np.array(kept, dtype=np.intp)


def well_spread(losses: Floats, wanted: int) -> Ints:
    """The best in each objective, and then always the point that is farthest from those taken."""
    ranges = np.ptp(losses, axis=0)
    scaled = losses / np.where(ranges > 0, ranges, 1)
    kept = list(dict.fromkeys(losses.argmin(axis=0).tolist()))[:wanted]
    distances = np.linalg.norm(scaled[:, None] - scaled[kept], axis=2).min(axis=1)
    while len(kept) < min(wanted, len(losses)):
        kept.append(int(distances.argmax()))
        distances = np.minimum(distances, np.linalg.norm(scaled - scaled[kept[-1]], axis=1))
    return np.sort(kept)


def _grid(marks: int, axes: int, most: int) -> Ints:
    """Every cell, the loosest first; or a seeded sample of them where there are too many."""
    if marks**axes > most:
        return np.random.default_rng(0).integers(marks, size=(most, axes))
    return np.array(list(product(range(marks), repeat=axes)))


def _normal(left: Floats, right: Floats) -> Floats:
    normal = np.abs(left - right)[::-1]
    return normal / normal.max()


def _is_beyond(left: Floats, point: Floats, right: Floats, tolerance: Tolerance) -> bool:
    normal = _normal(left, right)
    nearer = min(left, right, key=lambda end: normal @ np.abs(end - point))  # the other's rounding may be far larger
    return bool(normal @ (nearer - point) > normal @ tolerance(np.array([nearer, point])).max(axis=0))


def _split(zones: Floats, point: Floats, tolerance: Tolerance) -> Floats:
    """Each zone that holds the point gives way to one for each objective, unless a larger zone covers that."""
    holds = np.all(point < zones - tolerance(point), axis=1)
    count = len(point)
    parts = np.unique(np.where(np.eye(count, dtype=bool), point, zones[holds][:, None]).reshape(-1, count), axis=0)
    rivals = np.vstack([zones[~holds], parts])
    covers = np.all(parts[:, None] <= rivals, axis=2) & np.any(parts[:, None] < rivals, axis=2)
    return np.vstack([zones[~holds], parts[~covers.any(axis=1)]])
