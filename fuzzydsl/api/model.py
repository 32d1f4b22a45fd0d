"""Loading a model, and what can be done with it."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzydsl.api.fit import Fit
from fuzzydsl.api.options import split_keywords
from fuzzydsl.api.result import Result
from fuzzydsl.data.frames import sheet_of
from fuzzydsl.errors import Source
from fuzzydsl.evaluate.builtins import signatures
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.regression.fitting import fitting_frame
from fuzzydsl.resolve.loader import load_model, load_text
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.running import crisp_problem, run_model

if TYPE_CHECKING:
    from pyomo.core import ConcreteModel


def load(model: str | PathLike[str]) -> Model:
    """A shipped template by its name, or a `.fuzzy` file by its path."""
    return Model(load_model(model if isinstance(model, str) else Path(model), signatures()))


def parse(text: str, name: str = "model", folder: str | PathLike[str] = ".") -> Model:
    """A model from its text. Paths in it are relative to `folder`."""
    return Model(load_text(Source(name, text, Path(folder)), signatures()))


class Model:
    """A model whose syntax and names are checked. It holds no data, so it can be solved any number of times."""

    def __init__(self, resolved: ResolvedModel) -> None:
        self.resolved = resolved

    @property
    def name(self) -> str:
        return self.resolved.name

    def __repr__(self) -> str:
        return f"<fuzzydsl model {self.name}({', '.join(self.resolved.inputs)})>"

    def solve(self, data: Mapping[str, object] | None = None, /, **keywords: Any) -> Result:
        """Keywords give sets, tables and parameters their data, or are options such as `solver` and `time_limit`."""
        return Result(run_model(self._frame(data, keywords)))

    def fit(self, data: object, formula: str, /, **keywords: Any) -> Fit:
        """Fit a regression template to a data frame or a file."""
        inputs, context = split_keywords(self.resolved, None, keywords)
        sheet = context.sheet(Path(data)) if isinstance(data, str | PathLike) else sheet_of(data)
        return Fit(run_model(fitting_frame(self.resolved, sheet, formula, inputs, context), also=["fitted"]))

    def to_pyomo(self, data: Mapping[str, object] | None = None, /, **keywords: Any) -> ConcreteModel:
        """The crisp model, under the file's own names."""
        from fuzzydsl.solvers.pyomo_model import to_pyomo

        frame = self._frame(data, keywords)
        return to_pyomo(crisp_problem(frame), split_keywords(self.resolved, data, keywords)[1].settings)

    def _frame(self, data: Mapping[str, object] | None, keywords: Mapping[str, Any]) -> Frame:
        return Frame(self.resolved, *split_keywords(self.resolved, data, keywords))
