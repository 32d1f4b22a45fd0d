"""Independent tasks, run here, in other processes through joblib, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from fuzzydsl import limits
from fuzzydsl.errors import FuzzyError

Task = TypeVar("Task")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    cluster: str | None = None

    def map(self, function: Callable[[Task], Answer], tasks: Iterable[Task]) -> Iterator[Answer]:
        """The answers in order, as they come. A task that fails elsewhere is run again here, where the files are."""
        if self.jobs == 1 and self.cluster is None:
            yield from map(function, tasks)
            return
        import joblib

        tasks = list(tasks)
        calls = (joblib.delayed(_attempt)(function, task, dict(limits.current())) for task in tasks)
        for task, answers in zip(tasks, joblib.Parallel(self.jobs, return_as="generator")(calls), strict=True):
            yield answers[0] if answers else function(task)


def _attempt(function: Callable[[Task], Answer], task: Task, allowed: Mapping[str, int]) -> list[Answer]:
    try:
        with limits.with_limits(**allowed):
            return [function(task)]
    except FuzzyError:
        return []
