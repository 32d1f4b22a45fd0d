"""The possibility, necessity and credibility of a comparison between known fuzzy numbers.

With d = b - a, the possibility of a <= b is the highest level whose cut of d reaches 0 or above.
The necessity of an event is 1 less the possibility of its opposite, and credibility is the mean of the two.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy.number import Quantity, corners
from fuzzydsl.fuzzy.parts import require_type1

_OPPOSITES = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "=="}
# A solved value may pass a crisp limit by this share, which must not turn a degree of 1 into 0.
_ROUNDING = 1e-9


def possibility(left: Quantity, operator: str, right: Quantity) -> Floats:
    require_type1(left, right)
    match operator:
        case "==":
            return np.minimum(possibility(left, "<=", right), possibility(left, ">=", right))
        case "!=":
            return np.maximum(possibility(left, "<", right), possibility(left, ">", right))
        case ">=" | ">":
            return possibility(right, operator.replace(">", "<"), left)
    support_low, core_low, _, _ = corners(left)
    _, _, core_high, support_high = corners(right)
    at_core, at_support = _gap(core_high, core_low), _gap(support_high, support_low)
    sloping = (at_core < 0) & (at_support > 0)
    level = at_support / np.where(sloping, at_support - at_core, 1)
    certain = (at_core >= 0) & ((at_support > 0) | (operator == "<="))
    return np.where(sloping, level, certain.astype(float))


def necessity(left: Quantity, operator: str, right: Quantity) -> Floats:
    return 1 - possibility(left, _OPPOSITES[operator], right)


def credibility(left: Quantity, operator: str, right: Quantity) -> Floats:
    return (possibility(left, operator, right) + necessity(left, operator, right)) / 2


MEASURES = {"possibility": possibility, "necessity": necessity, "credibility": credibility}


def _gap(larger: object, smaller: object) -> Floats:
    assert isinstance(larger, np.ndarray) and isinstance(smaller, np.ndarray)
    gap = larger - smaller
    return np.where(np.abs(gap) <= _ROUNDING * np.abs(larger), 0.0, gap)
