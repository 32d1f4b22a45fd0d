"""Cuts, parts and summaries of fuzzy numbers. A crisp value counts as a fuzzy number with no spread."""

from __future__ import annotations

from functools import reduce
from operator import add

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, corners, is_type2, layers_of, unified

# A layer counts as four points, so a triangle's centre counts twice.
_POINT_WEIGHTS = {1: (1.0,), 2: (0.5, 0.5), 3: (0.25, 0.5, 0.25), 4: (0.25, 0.25, 0.25, 0.25)}


def low(value: Quantity) -> Crisp:
    return layers_of(value)[0][0]


def high(value: Quantity) -> Crisp:
    return layers_of(value)[0][-1]


def center(value: Quantity) -> Crisp:
    _, core_low, core_high, _ = corners(value)
    return core_low if core_low is core_high else (core_low + core_high) * 0.5


def layer(value: Quantity, which: int) -> Quantity:
    """The upper (0) or the lower (-1) layer, as a type-1 number."""
    return Fuzzy(value.layers[which]) if isinstance(value, Fuzzy) else value


def require_type1(*values: Quantity) -> None:
    if any(map(is_type2, values)):
        raise ModelError(
            "an it2 number has two layers, so it has no single cut",
            help="choose a layer with `lower(...)` or `upper(...)`, as in `cut(upper(a), h)`",
        )


def cut_low(value: Quantity, level: Crisp) -> Crisp:
    support, core, _, _ = corners(value)
    return _between(support, core, level)


def cut_high(value: Quantity, level: Crisp) -> Crisp:
    _, _, core, support = corners(value)
    return _between(support, core, level)


def cut(value: Quantity, level: Crisp) -> Fuzzy:
    require_type1(value)
    require_level(level)
    return Fuzzy((cut_low(value, level), cut_high(value, level)))


def require_level(level: Crisp) -> None:
    if isinstance(level, np.ndarray):
        wrong = (level < -1e-7) | (level > 1 + 1e-7)
        atoms.refuse(wrong, "a level lies between 0 and 1, but this is {}", "write 80% as 0.8", level)


def expected(value: Quantity) -> Crisp:
    """The mean of the cuts' midpoints, over both layers."""
    return _mean_over_points(layers_of(value))


def hamming(left: Quantity, right: Quantity) -> Crisp:
    """The mean absolute gap at four points a layer."""
    first, second = unified(left, right)
    pairs = zip(first.layers, second.layers, strict=True)
    return _mean_over_points(tuple(tuple(atoms.absolute(a - b) for a, b in zip(*p, strict=True)) for p in pairs))


def _mean_over_points(layers: tuple[tuple[Crisp, ...], ...]) -> Crisp:
    weights = _POINT_WEIGHTS[len(layers[0])]
    weighted = (p * (w / len(layers)) for points in layers for p, w in zip(points, weights, strict=True))
    return reduce(add, weighted)


def _between(support: Crisp, core: Crisp, level: Crisp) -> Crisp:
    if support is core:
        return support
    if isinstance(level, Affine):
        # In this form the cut stays linear when no spread depends on a variable.
        return support + atoms.multiply(core - support, level)
    if not level.any():
        return support
    return support * (1 - level) + core * level
