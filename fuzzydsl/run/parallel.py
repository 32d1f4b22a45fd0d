"""Independent tasks, run here, in other processes through joblib, or on a Dask cluster."""

from __future__ import annotations

import math
import pickle
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral
from typing import TypeVar

from fuzzydsl.errors import FuzzyError, UsageError, missing_extra
from fuzzydsl.run.pickling import packed, unpacked, worked

Task = TypeVar("Task")
Answer = TypeVar("Answer")
_Replies = Generator[tuple[int, bytes], None, None]

_BATCHES_A_JOB, _BATCHES_A_CLUSTER = 16, 128
_CLUSTER_WIDTH = 8
_PATIENCE = 10  # seconds for a scheduler to answer, and again for its first worker to appear


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    cluster: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.jobs, Integral) or self.jobs < 1:
            raise UsageError(f"`jobs` must be a whole number from 1 up, not {self.jobs!r}")
        if self.jobs > 1 and self.cluster is not None:
            raise UsageError("`jobs` and `cluster` are two ways to run in parallel", help="leave one out")

    @property
    def width(self) -> int:
        """How many tasks it is worth having ready at once."""
        return _CLUSTER_WIDTH if self.cluster else self.jobs

    def map(
        self, function: Callable[[Task], Answer], tasks: Iterable[Task], shared: Iterable[object] = ()
    ) -> Iterator[Answer]:
        """The answers in order. `shared` are objects that answers refer to, and of which no copy may come back."""
        early: dict[int, Answer] = {}
        due = 0
        payloads = _BATCHES_A_CLUSTER if self.cluster else _BATCHES_A_JOB * self.jobs
        for number, answer in self.completed(function, tasks, shared, payloads):
            early[number] = answer
            while due in early:
                yield early.pop(due)
                due += 1

    def completed(
        self,
        function: Callable[[Task], Answer],
        tasks: Iterable[Task],
        shared: Iterable[object] = (),
        most_batches: float = math.inf,
    ) -> Iterator[tuple[int, Answer]]:
        """Each task's number and answer, as they come. One that fails elsewhere runs here, where the files are."""
        if self.jobs == 1 and self.cluster is None:
            yield from enumerate(map(function, tasks))
            return
        tasks, shared = list(tasks), list(shared)
        size = math.ceil(len(tasks) / most_batches) or 1
        batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
        payloads = (_pickled(function, batch, shared) for batch in batches)
        with closing(_on_cluster(self.cluster, payloads) if self.cluster else _on_jobs(self.jobs, payloads)) as replies:
            for batch, reply in replies:
                answers = unpacked(reply, shared)
                for number, task in enumerate(batches[batch]):
                    yield batch * size + number, answers[number] if number in answers else function(task)


def _pickled(function: Callable[[Task], Answer], tasks: Sequence[Task], shared: Sequence[object]) -> bytes:
    try:
        return packed(function, tasks, shared)
    except (TypeError, ValueError, AttributeError, pickle.PicklingError) as failure:
        advice = "a `@fuzzydsl.function` may not hold an open file, a lock or the like; or run without workers"
        raise UsageError(f"this work cannot be sent to another process: {failure}", help=advice) from None


def _numbered(number: int, payload: bytes) -> tuple[int, bytes]:
    return number, worked(payload)


def _on_jobs(jobs: int, payloads: Iterable[bytes]) -> _Replies:
    import joblib

    # Ctrl-C reaches every process of a terminal, and is this one's to answer.
    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = joblib.Parallel(jobs, "loky", return_as="generator_unordered", batch_size=1, **deaf)
    replies = pool(joblib.delayed(_numbered)(*each) for each in enumerate(payloads))
    try:
        for reply in replies:  # noqa: UP028 (`yield from` would close it before the warning is silenced)
            yield reply
    except (BrokenExecutor, ImportError) as failure:
        raise _lost(failure, "it may have run out of memory; try fewer `--jobs`") from None
    finally:
        # joblib counts aloud the tasks that were dropped, and its manager's thread may trip over one.
        hook, threading.excepthook = threading.excepthook, lambda _: None
        try:
            with warnings.catch_warnings(action="ignore"):
                replies.close()
        finally:
            threading.excepthook = hook


def _on_cluster(address: str, payloads: Iterable[bytes]) -> _Replies:
    """The scheduler holds each payload, and so can give it to another worker if one stops."""
    try:
        import distributed
    except ImportError:
        raise missing_extra("a cluster", "Dask", "cluster") from None
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError):
        advice = "start one with `dask scheduler`, and give the address that it prints"
        raise UsageError(f"no Dask scheduler answers at `{address}`", help=advice) from None
    with closing(client):
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise UsageError("the cluster has no workers", help=f"start some with `dask worker {address}`") from None
        futures = [client.submit(_numbered, *each, pure=False) for each in enumerate(payloads)]
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                reply = future.result()
            except Exception as failure:
                raise _lost(failure, "every worker needs this version of Python and of fuzzydsl") from None
            yield reply


def _lost(failure: BaseException, advice: str) -> FuzzyError:
    return UsageError(f"a worker failed: {type(failure).__name__}: {str(failure).partition(chr(10))[0]}", help=advice)
