"""What `solve` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fuzzydsl.api.pandas_values import points_frame, python_value
from fuzzydsl.errors import Note, UsageError, listing, suggestion
from fuzzydsl.run.conflicts import Conflict
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import reading, settled
from fuzzydsl.syntax import nodes
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    import pandas as pd


class UnknownName(UsageError, KeyError):
    """`result[name]` for a name that the model does not have."""


class Result:
    """`result["x"]` is any variable, `let`, parameter or set of the model; indexed ones are pandas Series."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @property
    def status(self) -> str:
        """`optimal`, `local`, `solved`, `infeasible`, `unbounded` or `limit`."""
        return self.run.status

    @property
    def objective(self) -> list[float]:
        """One number for each priority level."""
        return list(self.run.objective)

    @property
    def notes(self) -> list[Note]:
        return list(self.run.notes)

    @property
    def conflict(self) -> list[Conflict]:
        """When infeasible, a minimal set of constraints and bounds that cannot all hold."""
        return list(self.run.conflict)

    def keys(self) -> list[str]:
        """The variables and what the model shows."""
        return list(self.run.values)

    def __contains__(self, name: str) -> bool:
        return self.run.has_answer and name in self._readable()

    def __getitem__(self, name: str) -> Any:
        return python_value(self._value(name), name)

    def frame(self, name: str) -> pd.DataFrame:
        """A value as a table of numbers, with a column for each point if it is fuzzy."""
        return points_frame(self._value(name), name)

    def _readable(self) -> list[str]:
        declarations = self.run.frame.model.declarations
        return [name for name, node in declarations.items() if not isinstance(node, nodes.Constraint)]

    def _value(self, name: str) -> Value:
        model = self.run.frame.model
        if name not in (readable := self._readable()):
            advice = suggestion(str(name), readable) or f"it has {listing(readable, 20)}"
            raise UnknownName(f"`{model.name}` has no value `{name}`", help=advice)
        if not self.run.has_answer:
            advice = "look at `.status` first; `.conflict` and `.notes` say why"
            raise UsageError(f"`{model.name}` ended as {self.status}, so it has no value for `{name}`", help=advice)
        with reading():
            return settled(self.run.frame, name)
