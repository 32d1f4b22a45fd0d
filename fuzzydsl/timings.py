"""Where a run spends its time, for `--timings`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import perf_counter


@dataclass
class _Clock:
    seconds: dict[str, float] = field(default_factory=dict)
    running: list[str] = field(default_factory=lambda: ["other"])
    since: float = field(default_factory=perf_counter)

    def charge(self) -> None:
        now, name = perf_counter(), self.running[-1]
        self.seconds[name] = self.seconds.get(name, 0.0) + now - self.since
        self.since = now


_clock: ContextVar[_Clock | None] = ContextVar("clock", default=None)


@contextmanager
def recording() -> Iterator[dict[str, float]]:
    """Collect the seconds of each stage. A stage inside another counts once, for the inner one."""
    clock = _Clock()
    token = _clock.set(clock)
    try:
        yield clock.seconds
    finally:
        clock.charge()
        _clock.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    clock = _clock.get()
    if clock is None:
        yield
        return
    clock.charge()
    clock.running.append(name)
    try:
        yield
    finally:
        clock.charge()
        clock.running.pop()
