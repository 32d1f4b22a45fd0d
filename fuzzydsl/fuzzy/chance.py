"""The possibility, necessity and credibility of a comparison between known fuzzy numbers.

With d = b - a, the possibility of a <= b is the highest level whose cut of d reaches 0 or above.
The necessity of an event is 1 less the possibility of its opposite, and credibility is the mean of the two.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.decimals import minus
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.fuzzy.construction import known_corners, rounding_at
from fuzzydsl.fuzzy.number import Quantity, curve_of, has_curves
from fuzzydsl.fuzzy.parts import require_normal, require_type1
from fuzzydsl.fuzzy.roots import highest_level
from fuzzydsl.fuzzy.sampling import sampled

_OPPOSITES = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "=="}
_VERTICAL = 1e-12  # a side whose run is no larger a share of its position
_OF_A_SIDE = 1e-9  # the most that rounding may change a degree on any other side
_LAST_BITS = 5e-16


def possibility(left: Quantity, operator: str, right: Quantity) -> Floats:
    require_type1(left, right)
    for side in (left, right):
        require_normal(side, "possibility, necessity or credibility")
    match operator:
        case "==":
            return np.minimum(possibility(left, "<=", right), possibility(left, ">=", right))
        case "!=":
            return np.maximum(possibility(left, "<", right), possibility(left, ">", right))
        case ">=" | ">":
            return possibility(right, operator.replace(">", "<"), left)
    support_low, core_low, _, left_end = known_corners(left)
    right_end, _, core_high, support_high = known_corners(right)
    with np.errstate(invalid="ignore"):
        width = (left_end - support_low) + (support_high - right_end)
        at_core, at_support = _gaps((core_high, support_high), (core_low, support_low), width)
    strict = operator == "<"
    reaches_core, reaches_support = (gap > 0 if strict else gap >= 0 for gap in (at_core, at_support))
    if has_curves(left) or has_curves(right):
        degrees, rows = reaches_core.astype(float), np.flatnonzero(reaches_support & ~reaches_core)
        smaller, larger = curve_of(left), curve_of(right)

        def gap(entries: Ints, columns: Ints, levels: Floats) -> Floats:
            low = sampled(smaller, rows[entries] % smaller.count, columns, levels)[0]
            high = sampled(larger, rows[entries] % larger.count, columns, levels)[1]
            return np.where(np.abs(high - low) <= _LAST_BITS * np.abs(high), 0.0, high - low)

        rounding = np.resize(
            np.where(smaller.may_be_flat or larger.may_be_flat, rounding_at(core_high, width), 0.0), len(degrees)
        )
        degrees[rows] = highest_level(gap, at_support[rows], at_core[rows], rounding[rows], strict)
        return degrees
    sloping = reaches_support & ~reaches_core & (at_support > 0)
    return np.where(sloping, at_support / np.where(sloping, at_support - at_core, 1), reaches_core.astype(float))


def necessity(left: Quantity, operator: str, right: Quantity) -> Floats:
    return minus(np.ones(1), possibility(left, _OPPOSITES[operator], right))


def credibility(left: Quantity, operator: str, right: Quantity) -> Floats:
    return (possibility(left, operator, right) + necessity(left, operator, right)) / 2


MEASURES = {"possibility": possibility, "necessity": necessity, "credibility": credibility}


def _gaps(larger: tuple[Floats, Floats], smaller: tuple[Floats, Floats], width: Floats) -> list[Floats]:
    """Between the cores and between the supports. Rounding is no gap, so that a solved value at a limit meets it."""
    gaps = np.broadcast_arrays(*(np.where(a == b, 0, minus(a, b)) for a, b in zip(larger, smaller, strict=True)))
    run, size = gaps[1] - gaps[0], np.abs(larger[0])
    allowed = np.where(run > _VERTICAL * size, _OF_A_SIDE * run, np.inf)
    return [
        np.where(np.isfinite(gap) & (np.abs(gap) <= np.minimum(rounding_at(end, width), allowed)), 0.0, gap)
        for gap, end in zip(gaps, larger, strict=True)
    ]
