"""Time, memory, and the rows of the table."""

from __future__ import annotations

import gc
import math
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

_RUNS = 5
_ENOUGH_SECONDS = 30.0


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    beside: str
    result: str
    goal: str
    met: bool


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: Any

    def __str__(self) -> str:
        if self.seconds >= 1:
            return f"{self.seconds:.1f} s"
        return f"{self.seconds * 1e3:.3g} ms" if self.seconds >= 1e-3 else f"{self.seconds * 1e6:.3g} µs"


def processor_time() -> float:
    """Of this process and of the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@dataclass(frozen=True)
class Bench:
    smoke: bool = False
    clock: Callable[[], float] = time.perf_counter

    def size(self, full: int) -> int:
        return max(30, full // 500) if self.smoke else full

    def time(self, work: Callable[..., Any], *arguments: object) -> Timing:
        """The best of a few runs, so that no side pays for its imports. Slow work runs once."""
        seconds: list[float] = []
        while len(seconds) < (1 if self.smoke else _RUNS) and sum(seconds) < _ENOUGH_SECONDS:
            gc.collect()  # so that no run pays for the garbage of another
            start = self.clock()
            answer = work(*arguments)
            seconds.append(self.clock() - start)
        return Timing(min(seconds), answer)


def peak_gigabytes(work: Callable[..., Any], *arguments: object) -> float:
    """The most memory that a new process holds while it does the work, imports included."""
    # A child of this process would inherit its peak. One of the fork server starts from a bare interpreter.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_peak_after, work, *arguments).result() / 1e9


def _peak_after(work: Callable[..., Any], *arguments: object) -> int:
    work(*arguments)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def require_equal(ours: float, theirs: float, what: str) -> None:
    if not math.isclose(ours, theirs, rel_tol=1e-6):
        raise AssertionError(f"{what}: fuzzydsl gives {ours!r} and the peer {theirs!r}")


def faster(work: str, ours: Timing, peer: str, theirs: Timing, goal: float = 1) -> Row:
    """The answers are objectives, which must agree."""
    require_equal(ours.answer, theirs.answer, f"{work}, {peer}")
    ratio = theirs.seconds / ours.seconds
    wanted = "faster" if goal == 1 else f"{goal:g}× faster"
    return Row(work, str(ours), f"{peer}: {theirs}", f"{ratio:.3g}× faster", wanted, ratio >= goal)


def at_most(work: str, ours: Timing, other: str, theirs: Timing, goal: float) -> Row:
    ratio = ours.seconds / theirs.seconds
    return Row(work, str(ours), f"{other}: {theirs}", f"{ratio:.3g}× the time", f"at most {goal:g}×", ratio <= goal)


def within(work: str, ours: Timing, peer: str, theirs: Timing, milliseconds: float) -> Row:
    """For work so small that its goal is a time. The answers are objectives, which must agree."""
    require_equal(ours.answer, theirs.answer, f"{work}, {peer}")
    result, met = f"{ours.seconds / theirs.seconds:.3g}× the time", ours.seconds * 1e3 <= milliseconds
    return Row(work, str(ours), f"{peer}: {theirs}", result, f"at most {milliseconds:g} ms", met)


def fits_in(work: str, gigabytes: float, goal: float) -> Row:
    return Row(f"{work}, memory", f"{gigabytes:.2f} GB", "", "", f"under {goal:g} GB", gigabytes < goal)
