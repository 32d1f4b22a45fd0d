"""What every adapter is given, and what it answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING, ClassVar

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.matrix import MatrixProgram, MatrixSolution

if TYPE_CHECKING:
    from fuzzydsl.solvers.pyomo_model import PyomoModel


class Deadline:
    """One time limit, shared by all the solves of a run."""

    def __init__(self, seconds: float | None) -> None:
        self._start = monotonic()
        self._end = None if seconds is None else self._start + seconds

    @property
    def elapsed(self) -> float:
        return monotonic() - self._start

    @property
    def remaining(self) -> float | None:
        return None if self._end is None else max(self._end - monotonic(), 1e-6)

    @property
    def passed(self) -> bool:
        return self._end is not None and monotonic() >= self._end


@dataclass(frozen=True)
class Answer:
    """A solution, with the arrays that HiGHS solved if it came from there, so that its analysis can go on from it."""

    solution: MatrixSolution
    matrix: MatrixProgram | None = None
    receding: bool = False  # the objective only nears its best value, as variables grow without end


@dataclass(frozen=True)
class Adapter:
    """Solves a model with at most one objective. Row duals are those of the objective written as a minimum."""

    name: str
    options: Mapping[str, object]
    deadline: Deadline
    duals: bool = False  # whether they are wanted

    tie: ClassVar[float] = 1e-9  # objectives this close, relative to their size, cannot be told apart
    takes_integers: ClassVar[bool] = True

    def solve(self, built: PyomoModel, hint: Floats | None) -> Answer:
        raise NotImplementedError
