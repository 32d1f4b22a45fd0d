"""Work as bytes for another process, which may have none of the user's files, and its answers as bytes back."""

from __future__ import annotations

import io
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from fuzzydsl import limits
from fuzzydsl.builtins import BUILTINS, python
from fuzzydsl.errors import FuzzyError
from fuzzydsl.run.execution import evaluating

_is_worker = ContextVar("is_worker", default=False)


class NotSent(Exception):
    """A task on a worker needs a file that had not been read when the task left."""


def is_worker() -> bool:
    return _is_worker.get()


def packed(function: Callable[[Any], Any], tasks: Sequence[Any], shared: Sequence[object]) -> bytes:
    """The tasks as bytes, with the limits in force and every `@fuzzydsl.function`."""
    import cloudpickle

    lent = {name: entry for name, entry in BUILTINS.items() if entry.family == python.FAMILY}
    with evaluating(), _by_value({entry.implementation.__module__ for entry in lent.values()}):
        return cloudpickle.dumps((function, tasks, shared, dict(limits.current()), lent))


def worked(payload: bytes) -> bytes:
    """The answers by the number of their task. One that fails here is left out, for the sender to run."""
    import cloudpickle

    token, answers = _is_worker.set(True), {}
    try:
        function, tasks, shared, allowed, lent = pickle.loads(payload)
        BUILTINS.update(lent)
        for number, task in enumerate(tasks):
            with suppress(FuzzyError, NotSent), limits.with_limits(**allowed):
                answers[number] = function(task)
    finally:
        _is_worker.reset(token)
    numbers = {id(each): number for number, each in enumerate(shared)}

    class Returning(cloudpickle.Pickler):
        def reducer_override(self, item: object) -> Any:
            return (_original, (numbers[id(item)],)) if id(item) in numbers else super().reducer_override(item)

    with evaluating():
        Returning(stream := io.BytesIO()).dump(answers)
    return stream.getvalue()


def unpacked(answers: bytes, shared: Sequence[object]) -> dict[int, Any]:
    """Where an answer refers to a worker's copy of a shared object, it gets the original."""

    class Receiving(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            is_original = (module, name) == (__name__, _original.__name__)
            return shared.__getitem__ if is_original else super().find_class(module, name)

    return Receiving(io.BytesIO(answers)).load()


def _original(number: int) -> object:
    raise AssertionError("only `unpacked` knows the originals")


@contextmanager
def _by_value(names: set[str]) -> Iterator[None]:
    """Send the code of these modules, not just their names, unless they are installed packages."""
    import cloudpickle

    installed = tuple(sysconfig.get_path(place) for place in ("stdlib", "purelib", "platlib"))
    modules = [sys.modules.get(name) for name in names - cloudpickle.list_registry_pickle_by_value()]
    own = [each for each in modules if not (getattr(each, "__file__", None) or installed[0]).startswith(installed)]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
