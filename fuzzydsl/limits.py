"""Bounds on what one run may ask for, so that a slip is refused at once and does not fill the memory."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from types import MappingProxyType

from fuzzydsl.errors import ModelError, Span, UsageError, suggestion

DEFAULTS: Mapping[str, int] = MappingProxyType(
    {
        "nesting": 200,  # levels of brackets and operators in one expression
        "set_size": 10_000_000,  # members of one set
        "rows": 50_000_000,  # index combinations that one expression expands to
        "columns": 20_000_000,  # crisp variables in one problem
        "calls": 100_000,  # calls of functions that one call leads to
        "model_size": 10_000_000,  # bytes in one model file
        "cells": 100_000,  # runs in one sweep
        "unzipped": 500_000_000,  # bytes in one data file or document, once unpacked
    }
)

_current: ContextVar[Mapping[str, int]] = ContextVar("limits", default=DEFAULTS)
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """The time limit was reached while a model was being evaluated."""


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Let evaluation inside go on up to a time on the monotonic clock."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_clock() -> None:
    if monotonic() > _deadline.get():
        raise OutOfTime


def current() -> Mapping[str, int]:
    return _current.get()


@contextmanager
def with_limits(**changes: int) -> Iterator[None]:
    """Change limits for the code inside: `with fuzzydsl.with_limits(rows=10**9): ...`."""
    for name in changes.keys() - DEFAULTS.keys():
        advice = suggestion(name, DEFAULTS) or f"the limits are {', '.join(DEFAULTS)}"
        raise UsageError(f"there is no limit named `{name}`", help=advice)
    token = _current.set({**current(), **changes})
    try:
        yield
    finally:
        _current.reset(token)


def enforce(name: str, amount: float, what: str, span: Span | None = None, place: str | None = None) -> None:
    """Refuse an amount above the limit. `what` has a `{}` for the amount: "this set has {} members"."""
    allowed = current()[name]
    if amount > allowed:
        raise ModelError(
            f"{what.format(f'{amount:,.0f}')}, and the limit is {allowed:,}",
            span,
            place=place,
            help=f"if that is intended, raise the limit with `--limit {name}=N`",
        )
