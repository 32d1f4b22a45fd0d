"""The keywords of `solve` and `fit` that say how to solve. Every other keyword is data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from fuzzydsl.data.entries import is_pandas
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import UsageError
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.context import Context
from fuzzydsl.run.inputs import check_inputs
from fuzzydsl.run.parallel import Workers
from fuzzydsl.solvers.solution import Settings
from fuzzydsl.syntax.nodes import WHOLE_MODEL

_SETTINGS = ("solver", "time_limit", "options", "margin", "node_limit", "uniqueness", "ranges", "duals")
_WORKERS = tuple(field.name for field in fields(Workers))
OPTIONS = (*_SETTINGS, *_WORKERS, "points")
_POSITIVE = ("time_limit", "margin", "node_limit")


def split_keywords(
    model: ResolvedModel, data: object, keywords: Mapping[str, Any]
) -> tuple[dict[str, object], Context]:
    """A keyword that the model has a parameter for is data, even if it is also the name of an option."""
    options = options_in(given := dict(keywords), [model], OPTIONS)
    inputs = {**named_data(data), **given}
    check_inputs(model, inputs)
    return inputs, context_of(**options)


def options_in(keywords: dict[str, Any], models: Sequence[ResolvedModel], names: Iterable[str]) -> dict[str, Any]:
    """Take these out of the keywords, unless they are data for a parameter of that name."""
    chosen = [name for name in names if name in keywords and all(name not in model.inputs for model in models)]
    return {name: keywords.pop(name) for name in chosen}


def snapshots(data: object, keywords: Mapping[str, Any]) -> tuple[object, dict[str, Any]]:
    """Copies, since a result reads its data again later. What is given twice is still one object."""
    copies: dict[int, Any] = {}

    def each_of(named: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _snapshot(item, copies) for name, item in named.items()}

    return each_of(data) if isinstance(data, Mapping) else _snapshot(data, copies), each_of(keywords)


def _snapshot(data: Any, copies: dict[int, Any]) -> Any:
    if id(data) not in copies:
        if isinstance(data, TableSource):
            copy: Any = replace(data, origin=_snapshot(data.origin, copies), scale=_snapshot(data.scale, copies))
        elif type(data) is dict and _are_nested(data.values()):
            copy = {key: _snapshot(item, copies) for key, item in data.items()}
        elif type(data) in (list, tuple) and _are_nested(data):
            copy = type(data)(_snapshot(item, copies) for item in data)
        else:
            copy = data.copy() if _is_mutable(data) else data
        copies[id(data)] = copy
    return copies[id(data)]


def _is_mutable(data: object) -> bool:
    return isinstance(data, dict | list | set | np.ndarray | TableSource) or is_pandas(data)


def _are_nested(items: Iterable[object]) -> bool:
    """Told by the first, so that no loop runs over the rows of plain data."""
    return _is_mutable(next(iter(items), None))


def named_data(data: object) -> Mapping[str, object]:
    """A dict of data as it is. A file or a data frame, or a list of them, is for the whole model."""
    if data is None or isinstance(data, Mapping):
        return data or {}
    return {WHOLE_MODEL: tuple(map(TableSource.of, data if isinstance(data, list | tuple) else [data]))}


def context_of(**options: Any) -> Context:
    given = {name: value for name, value in options.items() if value is not None}
    for name in _POSITIVE:
        if name in given and not (isinstance(given[name], Real) and given[name] > 0):
            raise UsageError(f"`{name}` must be a number above 0, not {given[name]!r}")
    if not isinstance(points := given.get("points", 2), Integral) or points < 2:
        raise UsageError(f"`points` must be a whole number from 2 up, not {points!r}")
    if "solver" in given:
        from fuzzydsl.solvers.solve import check_solver

        check_solver(given["solver"])
    settings = Settings(**{name: given[name] for name in _SETTINGS if name in given})
    return Context(
        settings, Workers(**{name: given[name] for name in _WORKERS if name in given}), points=given.get("points")
    )
