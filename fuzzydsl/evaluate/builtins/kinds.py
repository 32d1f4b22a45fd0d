"""Functions that make a fuzzy value."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.builtins.registry import Items, Known, Site, builtin
from fuzzydsl.fuzzy.construction import as_kind, from_layers, from_points, from_spreads, numbers_of
from fuzzydsl.fuzzy.membership import Gaussian
from fuzzydsl.fuzzy.number import Fuzzy, Quantity
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import objects
from fuzzydsl.values.ragged import Hesitant
from fuzzydsl.values.value import Shapes

_FAMILY = "Kinds"


@builtin(_FAMILY)
def interval(site: Site, low: Crisp, high: Crisp) -> Fuzzy:
    """All the numbers from `low` to `high`."""
    return from_points(low, high, slack=site.frame.slack)


@builtin(_FAMILY)
def tri(site: Site, low: Crisp, center: Crisp, high: Crisp) -> Fuzzy:
    """A triangle, by its points."""
    return from_points(low, center, high, slack=site.frame.slack)


@builtin(_FAMILY)
def lr(site: Site, center: Crisp, left: Crisp, right: Crisp) -> Fuzzy:
    """A triangle, by its centre and spreads."""
    return from_spreads(center, left, right, site.frame.slack)


@builtin(_FAMILY)
def trap(site: Site, a: Crisp, b: Crisp, c: Crisp, d: Crisp) -> Fuzzy:
    """A trapezoid with the support from `a` to `d` and the core from `b` to `c`."""
    return from_points(a, b, c, d, slack=site.frame.slack)


@builtin(_FAMILY)
def it2(site: Site, lower: Quantity, upper: Quantity) -> Fuzzy:
    """An interval type-2 number, from its two layers."""
    return from_layers(lower, upper, site.frame.slack)


@builtin(_FAMILY)
def hesitant(xs: Items) -> Hesitant:
    """A sorted list of numbers, repeats kept."""
    xs = xs.leaves()
    atoms.refuse(xs.counts == 0, "a hesitant value needs at least one number", "check the filter")
    return Hesitant.collect(xs.offsets, xs.read(coercion.numbers))


@builtin(_FAMILY)
def gaussian(mean: Known, sd: Known) -> Shapes:
    """A bell-shaped membership function, for `terms`. An interval for either argument makes it type-2."""
    if any(isinstance(value, Fuzzy) and value.kind != "interval" for value in (mean, sd)):
        raise ModelError("the mean and the deviation are numbers or intervals", help="write `interval(0.4, 0.6)`")
    ends = np.broadcast_arrays(*(end for value in (mean, sd) for end in numbers_of(as_kind(value, "interval"))))
    atoms.refuse(ends[2] <= 0, "the deviation is {}, but it must be above 0", "use `tri` for a sharp term", ends[2])
    return Shapes(objects(map(Gaussian, *(end.tolist() for end in ends))))
