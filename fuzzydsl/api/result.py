"""What `solve` returns."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import fields
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from fuzzydsl.api.pandas_values import points_frame, python_value
from fuzzydsl.errors import Note, UsageError, listing, suggestion
from fuzzydsl.report.exports import write_tables
from fuzzydsl.report.files import unused, write_file
from fuzzydsl.report.json_form import json_text, result_object
from fuzzydsl.report.objectives import front_table, payoff_table
from fuzzydsl.report.page import html_of, page_of
from fuzzydsl.report.results import result_blocks
from fuzzydsl.report.sensitivity import Dual, SensitivityRange, duals_of, ranges_of
from fuzzydsl.report.tables import Block, ReportTable
from fuzzydsl.report.text import text_of
from fuzzydsl.run.conflicts import Conflict
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Front, Run
from fuzzydsl.run.front import chosen_plan, require_front
from fuzzydsl.run.running import reading, settled, with_inner_solves
from fuzzydsl.syntax import nodes
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from fuzzydsl.report.plots.canvas import Picture

_DISPLAYED_ROWS = 60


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
        """One number for each priority."""
        return list(self.run.objective)

    @property
    def bound(self) -> float | None:
        """With integers, a limit or a local optimum: a value that no answer can beat, if one is known."""
        return self.run.bound

    @property
    def gap(self) -> float | None:
        """|bound - objective| / |objective|, for the first priority."""
        return self.run.gap

    @property
    def notes(self) -> list[Note]:
        return list(self.run.notes)

    @property
    def conflict(self) -> list[Conflict]:
        """When infeasible, a minimal set of constraints and bounds that cannot all hold."""
        return list(self.run.conflict)

    @property
    def ranges(self) -> pd.DataFrame:
        """After `ranges=True`: the least and greatest value of each point of each variable, over all optima."""
        return self._analysis("ranges", SensitivityRange, ranges_of(self.run))

    @property
    def duals(self) -> pd.DataFrame:
        """After `duals=True`: the objective's change per unit of each right side, and the range where that holds."""
        return self._analysis("duals", Dual, duals_of(self.run))

    @property
    def payoff(self) -> pd.DataFrame:
        """Of several objectives: a row of all their values for each one that is optimised first."""
        if (table := payoff_table(self.run)) is None:
            advice = "a solved model has one if it has a front, or uses `best`, `worst` or `grade`"
            raise UsageError("this result has no payoff table", help=advice)
        return _data_frame(table)

    @property
    def front(self) -> pd.DataFrame:
        """The Pareto front: a row for each plan, counted from 1, and a column for each objective."""
        self._front("points")
        return _data_frame(front_table(self.run))

    @property
    def complete(self) -> bool:
        """Whether `front` has every efficient point, or every corner for an LP with two objectives."""
        return self._front("points").is_complete

    def plan(self, number: int) -> Result:
        """The plan in one row of `front`."""
        self._front("a plan")
        return Result(chosen_plan(self.run, number))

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

    def to_json(self) -> str:
        """What `--json` prints."""
        return json_text(self._content())

    def plot(self, path: str | PathLike[str] | None = None) -> Figure:
        """The pictures that suit the result. With a path, they are also saved as PNG, SVG or PDF."""
        from fuzzydsl.report.plots.canvas import figure_of, save

        if self.run.front is None:
            self._require_values("picture")
        figure = figure_of(self._pictures())
        if path is not None:
            save(figure, path)
        return figure

    def report(self, path: str | PathLike[str]) -> None:
        """Write one HTML page with the model, results and notes, and the figures if matplotlib is installed."""
        pictures = self._pictures() if find_spec("matplotlib") else []
        write_file(path, page_of(self.run.frame.model, self._blocks(), pictures))

    def save_tables(self, path: str | PathLike[str], zeros: bool = True) -> None:
        """Write what is shown as an .xlsx, .csv or .tex file, with or without the zeros."""
        if self.run.front is None:
            self._require_values("tables")
        if self.run.status == "limit" and (other := unused(Path(path))) != Path(path):
            warnings.warn(f"{path} was left as it is; these tables are in {other}", stacklevel=2)
            path = other
        write_tables(path, self.run, self._blocks(), zeros)

    def __repr__(self) -> str:
        return text_of(self._blocks(), _DISPLAYED_ROWS)

    def _repr_html_(self) -> str:
        return html_of(self._blocks(), _DISPLAYED_ROWS)

    def _blocks(self) -> list[Block]:
        return result_blocks(self.run)

    def _content(self) -> dict[str, Any]:
        return result_object(self.run)

    def _pictures(self) -> list[Picture]:
        from fuzzydsl.report.plots.choosing import pictures_of

        return pictures_of(self.run)

    def _analysis(
        self, name: str, kind: type[SensitivityRange | Dual], rows: Sequence[SensitivityRange | Dual] | None
    ) -> pd.DataFrame:
        import pandas as pd

        self._require_values(name)
        if rows is None:
            reason = next((note.text for note in self.run.notes if note.code == f"no_{name}"), None)
            raise UsageError(
                f"this result has no {name}", help=reason or f"solve a model with variables with `{name}=True`"
            )
        return pd.DataFrame(list(map(vars, rows)), columns=[each.name for each in fields(kind)])

    def _front(self, wanted: str) -> Front:
        require_front(self.run.frame.model, wanted)
        if self.run.front is None:
            self._require_values("front")
        assert self.run.front is not None
        return self.run.front

    def _require_values(self, wanted: str) -> None:
        if self.run.front is not None:
            advice = "`.front` lists the plans, and `.plan(1)` is the first"
            raise UsageError(f"a Pareto front has many plans, and so no one {wanted}", help=advice)
        if not self.run.has_answer:
            advice = "look at `.status` first; `.conflict` and `.notes` say why"
            message = f"`{self.run.frame.model.name}` ended as {self.status}, so it has no {wanted}"
            raise UsageError(message, help=advice)

    def _readable(self) -> list[str]:
        declarations = self.run.frame.model.declarations
        declared = [name for name, node in declarations.items() if not isinstance(node, nodes.Constraint)]
        return list(dict.fromkeys([*declared, *self.run.values]))

    def _value(self, name: str) -> Value:
        model = self.run.frame.model
        if name not in (readable := self._readable()):
            advice = suggestion(str(name), readable) or f"it has {listing(readable, 20)}"
            raise UnknownName(f"`{model.name}` has no value `{name}`", help=advice)
        self._require_values(f"value for `{name}`")
        if self.run.is_edited and name in self.run.values:  # Pyomo may have added the variable, or entries of it
            return self.run.values[name]
        frame, solved = self.run.frame, len(self.run.frame.data.outcomes)
        if isinstance(frame.host, Context):  # a value that is not shown may take solves of its own only now
            frame.host.started = monotonic()
        with reading():
            value = settled(frame, name)
        if len(frame.data.outcomes) > solved and (later := with_inner_solves(self.run)).status != self.status:
            self.run = later
            warnings.warn(f"`{name}` rests on a solve that ended as {self.status}", RuntimeWarning, stacklevel=3)
        return value


def _data_frame(table: ReportTable) -> pd.DataFrame:
    import pandas as pd

    (key, *headers), (labels, *columns) = table.headers, table.columns
    return pd.DataFrame(dict(zip(headers, columns, strict=True)), pd.Index(labels, name=key))
