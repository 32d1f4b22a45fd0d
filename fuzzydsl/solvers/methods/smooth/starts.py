"""Where Ipopt starts. A model that is not convex gets several seeded starts, none of them the origin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.matrix import MatrixProgram

_SPREADS = (0.1, 1, 1, 3, 10, 100)  # of each pair of mirrored starts, in units of a column's reach


def starts(matrix: MatrixProgram, atoms: Sequence[Atom], hint: Floats | None, convex: bool) -> Iterator[Floats]:
    lower, upper = matrix.lower, matrix.upper
    anchor, reach = np.clip(0, lower, upper), _reach(len(lower), atoms)
    if hint is not None or convex:
        yield anchor if hint is None else np.clip(np.where(np.isfinite(hint), hint, anchor), lower, upper)
    boxed = np.isfinite(lower) & np.isfinite(upper)
    random = np.random.default_rng(0)
    for spread in _SPREADS:
        step, share = random.uniform(0.2, 1, len(lower)) * spread * reach, random.uniform(0.02, 0.98, len(lower))
        if spread > _SPREADS[0]:
            step *= random.choice([-1, 1], len(lower))
        for move, fraction in ((step, share), (-step, 1 - share)):
            point = anchor + np.where((anchor + move < lower) | (anchor + move > upper), -move, move)
            if spread > _SPREADS[0]:
                point[boxed] = lower[boxed] + fraction[boxed] * (upper[boxed] - lower[boxed])
            yield np.clip(point, lower, upper)


def _reach(count: int, atoms: Sequence[Atom]) -> Floats:
    """How far each column can move before the argument of some exponential changes by 1."""
    steepest = np.ones(count)
    for atom in atoms:
        if atom.operation in ("exp", "logistic"):
            np.maximum.at(steepest, atom.arguments[0].terms.columns, np.abs(atom.arguments[0].terms.weights))
    return 1 / steepest
