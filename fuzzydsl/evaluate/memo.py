"""A small cache for work that a model's loops would otherwise repeat."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_KEPT = 128


class Memo:
    """A cache of results. It starts again when it is full, and in another process."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def recall(self, key: Hashable, compute: Callable[[], _Result]) -> _Result:
        if key not in self._results:
            result = compute()
            if len(self._results) >= _KEPT:
                self._results.clear()
            self._results[key] = result
        return self._results[key]

    def __reduce__(self) -> tuple[type[Memo], tuple[()]]:
        return Memo, ()
