"""What the evaluator asks of whoever runs it: files, and other models solved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from fuzzydsl.errors import Note
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values.table import Sheet
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    from fuzzydsl.evaluate.frame import Frame


class Outcome(Protocol):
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
    def sheet(self, path: Path, page: str | int | None = None) -> Sheet: ...

    def documents(self, folder: Path) -> tuple[Mapping[str, str], Sequence[Note]]: ...

    def solve(self, statement: nodes.Solve, instances: Scope, names: Sequence[str]) -> list[Outcome]:
        """Solve the statement once for each row of the scope. `names` are such as `fit[3]`."""


class FailedSolve(Exception):
    """A model read something other than the status of a solve that failed, and so ends with that status."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome
