"""Functions that make a fuzzy value."""

from __future__ import annotations

import numpy as np

from fuzzydsl.builtins.registry import Items, Site, builtin
from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import parts, shapes
from fuzzydsl.fuzzy.construction import from_layers, from_points, from_spreads, of_height
from fuzzydsl.fuzzy.number import Fuzzy, Quantity
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Group
from fuzzydsl.values.ragged import Hesitant

_FAMILY = "Kinds"


@builtin(_FAMILY)
def interval(site: Site, low: Crisp, high: Crisp) -> Fuzzy:
    """All the numbers from `low` to `high`."""
    return from_points(low, high, slack=site.caller.slack)


@builtin(_FAMILY)
def tri(site: Site, low: Crisp, center: Crisp, high: Crisp) -> Fuzzy:
    """A triangle, by its points."""
    return from_points(low, center, high, slack=site.caller.slack)


@builtin(_FAMILY)
def lr(site: Site, center: Crisp, left: Crisp, right: Crisp, power: Floats | None = None) -> Fuzzy:
    """A triangle, by its centre and spreads. With a `power` p, the grade at t spreads from the centre is 1 - t^p."""
    if power is None:
        return from_spreads(center, left, right, site.caller.slack)
    return shapes.with_power_sides(center, left, right, power, site.caller.slack)


@builtin(_FAMILY)
def trap(site: Site, a: Crisp, b: Crisp, c: Crisp, d: Crisp) -> Fuzzy:
    """A trapezoid with the support from `a` to `d` and the core from `b` to `c`."""
    return from_points(a, b, c, d, slack=site.caller.slack)


@builtin(_FAMILY)
def it2(site: Site, lower: Quantity, upper: Quantity, height: Floats | None = None) -> Fuzzy:
    """An interval type-2 number, from its two layers. The `height` is that of the lower layer, and 1 by default."""
    return from_layers(lower if height is None else of_height(lower, height), upper, site.caller.slack)


@builtin(_FAMILY)
def hesitant(xs: Items) -> Hesitant:
    """A sorted list of numbers, repeats kept."""
    xs = xs.leaves()
    atoms.refuse(xs.counts == 0, "a hesitant value needs at least one number", "check the filter")
    return Hesitant.collect(xs.offsets, xs.read(coercion.numbers))


@builtin(_FAMILY)
def gaussian(site: Site, mean: Quantity, sd: Quantity) -> Fuzzy:
    """The bell `exp(-((x - mean) / sd)^2 / 2)`, whose support has no ends. An interval for either argument makes it
    type-2."""
    return shapes.gaussian(mean, sd, site.caller.slack)


@builtin(_FAMILY)
def from_cuts(cuts: Group) -> Fuzzy:
    """The number that has the given intervals as its cuts, and straight sides between them. They are labelled by
    their levels, from 0 to 1, as in `{0: interval(1, 9), 0.5: interval(4, 6), 1: 5}`."""
    cuts = cuts.leaves()
    levels = cuts.labels[0] if len(cuts.labels) == 1 else None
    if levels is None or levels.set.positional or np.isnan(levels.set.numbers[levels.codes]).any():
        advice = "write `{0: interval(1, 9), 1: interval(4, 6)}`, or `[interval(...) for h in Level]`"
        raise ModelError("the cuts must be labelled by their alpha levels", help=advice)
    intervals = cuts.read(lambda items: shapes.as_cuts(coercion.known(items)))
    return shapes.from_cuts(cuts.offsets, coercion.numbers(levels), intervals)


@builtin(_FAMILY)
def straight(a: Quantity) -> Quantity:
    """The number with the same points and straight sides: the literature's approximation of a product or function."""
    return parts.straight(a)
