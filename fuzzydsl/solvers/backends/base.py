"""What every back end is given, and what it answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import ClassVar

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Note
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.program import Program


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
class Backend:
    """Solves a program with at most one objective. Row duals are those of the objective written as a minimum."""

    name: str
    options: Mapping[str, object]
    deadline: Deadline
    duals: bool = False  # whether they are wanted
    named: bool = False  # by the user
    notes: list[Note] = field(default_factory=list)  # what it has to tell the user, over all its solves

    tie: ClassVar[float] = 1e-9  # values of a column this close, relative to their size, cannot be told apart
    noise: ClassVar[float] = 1e-9  # nor can a value this small be told from 0
    classes: ClassVar[tuple[str, ...]] = ()  # the values of `Program.problem_class` that it solves

    def solves(self, problem_class: str) -> bool:
        return problem_class in self.classes

    @property
    def scouts(self) -> bool:
        """Whether SCIP may be given all the disjunctions of a program at once."""
        return not self.options and (not self.named or self.name == "scip")

    def hasty(self) -> Backend:
        """One that seeks no global proof."""
        return self

    def solve(self, program: Program, hint: Floats | None) -> Answer:
        """`hint` is a point of a similar program, NaN where unknown. It may save time, and need not be feasible."""
        raise NotImplementedError
