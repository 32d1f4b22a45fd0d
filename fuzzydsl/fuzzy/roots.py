"""The highest alpha level at which a falling function of the level is still at least 0, for many entries at once.

Each round tries two levels around the secant's root, which closes in quadratically on a smooth side, and the middle
one of the floats in the bracket, which ends the search on any side and keeps the digits of a tiny level.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints

# From entries, their columns and a table of levels, as for `sampling.sampled`, to an array (level, entry).
Falling = Callable[[Ints, Ints, Floats], Floats]

_FIRST_LEVELS = np.arange(1, 8)[:, None] / 8  # shared by all entries, and exact, since answers are often among them
_PRECISION = 8  # floats between the ends of a bracket
_DECIMALS = 14
_OF_THE_CORE = 1e-9  # the most rounding, as a share of the function there
_JUMP = 1e-4  # in the level, which rounding causes only where a side is vertical


def _root(function: Falling, at_support: Floats, at_core: Floats, strict: bool) -> Floats:
    entries = np.arange(len(at_support))
    brackets = np.array([np.zeros(len(entries)), np.ones(len(entries))])
    values = np.array([at_support, at_core])
    levels, columns = _FIRST_LEVELS, np.zeros_like(entries)
    while len(entries):
        tried = np.vstack([brackets[0, entries], levels[:, columns], brackets[1, entries]])
        found = np.vstack([values[0, entries], function(entries, columns, levels), values[1, entries]])
        fails = found <= 0 if strict else found < 0
        fails[0], fails[-1] = False, True
        kept = fails.argmax(axis=0) + np.array([[-1], [0]]), np.arange(len(entries))
        brackets[:, entries], values[:, entries] = tried[kept], found[kept]
        entries = entries[np.diff(brackets[:, entries].view(np.int64), axis=0)[0] > _PRECISION]
        levels, columns = _trials(brackets[:, entries], values[:, entries]), np.arange(len(entries))
    # The last digits are rounding, unless the level is small because the side is endless.
    return np.where(np.isfinite(at_support) | (brackets[0] > 0.01), brackets[0].round(_DECIMALS), brackets[0])


def highest_level(
    function: Falling, at_support: Floats, at_core: Floats, rounding: Floats, strict: bool = False
) -> Floats:
    """The function is negative at the core and not at the support. If `strict`, 0 counts as negative.

    Where a side is vertical for a stretch, as at a cap, the function may miss 0 by `rounding` all along it.
    """
    rounding = np.minimum(rounding, _OF_THE_CORE * np.abs(at_core))
    exact, shift = _root(function, at_support, at_core, strict), -rounding if strict else rounding
    if not rounding.any():
        return exact
    eased = _root(lambda *at: function(*at) + shift[at[0]], at_support + shift, at_core + shift, strict)
    if len(jumps := np.flatnonzero(np.abs(eased - exact) > _JUMP)):
        levels = exact[jumps] + np.array([[0.25], [0.75]]) * (eased - exact)[jumps]
        below, above = function(jumps, np.arange(len(jumps)), levels)
        flat = jumps[np.isclose(below, above, 1e-3, 0)]  # not just steep
        exact[flat] = eased[flat].round(_DECIMALS - 6)
    return exact


def _trials(brackets: Floats, values: Floats) -> Floats:
    (low, high), width = brackets, brackets[1] - brackets[0]
    with np.errstate(all="ignore"):
        secant = low + width * np.nan_to_num(values[0] / (values[0] - values[1]), nan=0.5).clip(0, 1)
    reach = np.maximum(width * np.minimum(width / high, 0.25) / 4, 2 * np.spacing(secant))
    middle = ((low.copy().view(np.int64) + high.copy().view(np.int64)) // 2).view(float)
    return np.sort(np.clip([secant - reach, secant + reach, middle], np.nextafter(low, 1), high), axis=0)
