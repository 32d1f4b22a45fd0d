"""The keywords of `solve` and `fit` that say how to solve. Every other keyword is data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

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
    options = {name: value for name, value in keywords.items() if name in OPTIONS and name not in model.inputs}
    inputs = {**named_data(data), **{name: value for name, value in keywords.items() if name not in options}}
    check_inputs(model, inputs)
    return inputs, context_of(**options)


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
