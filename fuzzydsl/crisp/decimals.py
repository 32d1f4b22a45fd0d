"""Floats as the decimals that they stand for.

In floats `1 - 0.9999` is off in its 13th digit, enough to lose `0.1^4`, so sums that all but cancel are restored.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_CANCELS = 0.05  # of the terms. A larger sum keeps all but its last digit.
_PLACES, _EXACT_POWER = 12, 22  # after the first digit
_ROUNDING, _MOST = 3e-15, 1e-4  # of the terms, which may be such larger sums themselves, and in all
NARROW_FLOATS = (np.float16, np.float32)


def restored(sums: NDArray[Any], sizes: NDArray[Any]) -> NDArray[Any]:
    """The sums, changed in place to the exact ones where terms of those sizes and of twelve digits explain them."""
    if len((near := (np.abs(sums) < _CANCELS * sizes).nonzero())[0]):
        own, size = sums[near], np.broadcast_to(sizes, sums.shape)[near]
        scale = 10.0 ** np.minimum(np.maximum(_PLACES - np.floor(np.log10(size)), 0), _EXACT_POWER)
        exact = np.rint(own * scale) / scale + 0.0
        sums[near] = np.where(np.abs(exact - own) <= np.minimum(_ROUNDING * size, _MOST), exact, own)
    return sums


def margin(values: NDArray[Any], least: NDArray[Any] | float = 1e-9) -> NDArray[Any]:
    """Within which a computed value counts as the decimal beside it. From a million on, that is its last digit."""
    return np.clip(_ROUNDING * np.abs(values), least, _MOST)


def plus(left: NDArray[Any], right: NDArray[Any] | float) -> NDArray[Any]:
    return _of_terms(left + right, left, right)


def minus(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    return _of_terms(left - right, left, right)


def _of_terms(sums: NDArray[Any], left: NDArray[Any], right: NDArray[Any] | float) -> NDArray[Any]:
    """Terms that cancel are of one size, so the shorter array tells it."""
    return restored(sums, np.abs(right if isinstance(right, np.ndarray) and right.size < left.size else left))


def widened(values: NDArray[Any]) -> NDArray[Any]:
    """A narrow float means the decimal that it prints as: a float32 0.7 is 0.7, and not 0.699999988."""
    return values.astype(bytes).astype(float) if values.dtype.type in NARROW_FLOATS else values
