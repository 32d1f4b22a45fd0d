"""What the evaluator asks of whoever runs it: files, and other models solved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import Note
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values.payoff import Payoff
from fuzzydsl.values.value import Value


class InnerSolve(Protocol):
    """One solved, or failed, instance of a `solve` statement."""

    frame: Frame

    @property
    def status(self) -> str: ...

    @property
    def trail(self) -> str:
        """How an error inside it says where it was called."""

    def solved_frame(self) -> Frame:
        """The frame, for reading. If the solve failed, the model that reads it ends here."""

    def read(self, name: str) -> Value: ...


class Host(Protocol):
    is_command: bool  # advice is then written for a command line
    readings: dict[tuple[str, str], str]  # what was read, by parameter and file

    def sheets(self, file: TableSource) -> list[Grid]: ...

    def documents(self, folder: Path) -> tuple[Mapping[str, str], Sequence[Note]]: ...

    def payoff(self, frame: Frame) -> Payoff: ...

    def solve(self, statement: nodes.Solve, instances: Scope, names: Sequence[str]) -> list[InnerSolve]:
        """Solve the statement once for each row of the scope. `names` are such as `fit[3]`."""


class FailedSolve(Exception):
    """A model read something other than the status of a solve that failed, and so ends with that status."""

    def __init__(self, outcome: InnerSolve) -> None:
        super().__init__(outcome)
        self.outcome = outcome
