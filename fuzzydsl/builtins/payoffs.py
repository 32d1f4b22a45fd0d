"""Functions of an objective, which read the payoff table."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.builtins.registry import ObjectiveName, Site, builtin
from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.errors import ModelError
from fuzzydsl.values.array import Array

_FAMILY = "Objectives"
# How far a verified plan may miss a row, beside the payoff table's own tolerance.
_HELD = 1e-6


@builtin(_FAMILY)
def best(site: Site, o: ObjectiveName) -> Floats:
    """The best value of the objective `o`, such as `cost` or `z[k]`, in the lexicographic payoff table."""
    return site.caller.payoff_table().best[o]


@builtin(_FAMILY)
def worst(site: Site, o: ObjectiveName) -> Floats:
    """An objective's worst value in the payoff table. With three or more, an efficient plan can be worse still."""
    return site.caller.payoff_table().worst[o]


@builtin(_FAMILY)
def grade(site: Site, o: ObjectiveName) -> Crisp:
    """An objective on the scale where its worst is 0 and its best is 1, not clipped. If those are equal,
    it is held at its best, and its grade is 1."""
    payoff, objectives = site.caller.payoff_table(), site.caller.objectives()
    flat = payoff.is_flat
    shortfalls = (payoff.worst - objectives.values) * np.where(payoff.maximize, 1.0, -1.0)
    for k in np.unique(o[flat[o]]):
        origin = replace(objectives.origins[k], part="held", rule="its best and worst are equal")
        shortfall = shortfalls.take(np.array([k]))
        if isinstance(shortfall, Affine):
            assert isinstance(objectives.values, Affine)
            rounding = np.finfo(float).eps * abs(objectives.values.constant[k])  # the table's values have it too
            shortfall.problem.add_rows(origin, shortfall - rounding, "<=", structural=True)
        elif shortfall[0] > payoff.tolerance[k] + _HELD * (1 + abs(payoff.worst[k])):
            message = f"`{origin.entry_name(0)}` has no grade: its best and worst are equal, and this plan is worse"
            raise ModelError(message, help="use its grade in the `compromise`, which holds it at its best")
    slopes = np.where(flat, 0, 1 / np.where(flat, 1, payoff.best - payoff.worst))
    return ((objectives.values - payoff.worst) * slopes + flat).take(o)


@builtin(_FAMILY)
def grades(site: Site) -> Array:
    """The grade of every objective, under its name; or under its index if they are all one indexed objective."""
    labels = site.caller.objectives().labels
    every: Ints = np.arange(len(labels))
    return Array.over([labels], grade(site, every))
