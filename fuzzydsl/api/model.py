"""Loading a model, and what can be done with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzydsl.api.fit import Fit
from fuzzydsl.api.options import OPTIONS, context_of, split_keywords
from fuzzydsl.api.result import Result
from fuzzydsl.api.trials import beside, fitting_of, grid_of, row_labels, trials_frame
from fuzzydsl.errors import Source, UsageError
from fuzzydsl.evaluate.builtins import signatures
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.regression.fitting import fitting_frame, run_fit
from fuzzydsl.regression.trials import compare_models, require_taken, sweep_grid
from fuzzydsl.resolve.loader import load_model, load_text
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.running import crisp_problem, run_model

if TYPE_CHECKING:
    import pandas as pd
    from pyomo.core import ConcreteModel


def load(model: str | PathLike[str]) -> Model:
    """A shipped template by its name, or a `.fuzzy` file by its path."""
    return Model(load_model(model if isinstance(model, str) else Path(model), signatures()))


def parse(text: str, name: str = "model", folder: str | PathLike[str] = ".") -> Model:
    """A model from its text. Paths in it are relative to `folder`."""
    return Model(load_text(Source(name, text, Path(folder)), signatures()))


def compare(
    data: object,
    formula: str,
    models: Iterable[Model | str | PathLike[str]],
    /,
    *,
    cv: str | int | None = None,
    seed: int = 0,
    **keywords: Any,
) -> pd.DataFrame:
    """A row of measures for each model. A parameter goes to the models that have it."""
    if isinstance(models, str) or not isinstance(models, Iterable) or not (models := list(models)):
        raise UsageError("`compare` takes a list of models", help='write it as in `["tanaka", "diamond"]`')
    resolved = [(model if isinstance(model, Model) else load(model)).resolved for model in models]
    options = {name: value for name, value in keywords.items() if name in OPTIONS}
    given = beside(data, {name: value for name, value in keywords.items() if name not in options})
    require_taken(list(given), resolved)
    rivals = {
        label: (model, {name: value for name, value in given.items() if name in model.inputs})
        for label, model in zip(row_labels(resolved), resolved, strict=True)
    }
    return trials_frame(compare_models(rivals, fitting_of(data, formula, cv, seed), context_of(**options)))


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

    def fit(self, data: object = None, /, formula: str | None = None, **keywords: Any) -> Fit:
        """Fit a regression to a data frame or a file. A model with a `formula` statement needs neither argument."""
        inputs, context = split_keywords(self.resolved, None, beside(data, keywords))
        return Fit(run_fit(fitting_frame(self.resolved, fitting_of(data, formula).data, formula, inputs, context)))

    def sweep(
        self,
        over: Mapping[str, Iterable[object]],
        data: object = None,
        /,
        formula: str | None = None,
        *,
        cv: str | int | None = None,
        seed: int = 0,
        **keywords: Any,
    ) -> pd.DataFrame:
        """A row for each combination of the values in `over`. It fits if there is a formula, and else solves."""
        inputs, context = split_keywords(self.resolved, None, beside(data, keywords))
        fits = any(each is not None for each in (data, formula, cv, self.resolved.formula))
        fitting = fitting_of(data, formula, cv, seed) if fits else None
        return trials_frame(sweep_grid(self.resolved, grid_of(over), inputs, fitting, context))

    def to_pyomo(self, data: Mapping[str, object] | None = None, /, **keywords: Any) -> ConcreteModel:
        """The crisp model, under the file's own names."""
        from fuzzydsl.solvers.pyomo_model import to_pyomo

        frame = self._frame(data, keywords)
        return to_pyomo(crisp_problem(frame), split_keywords(self.resolved, data, keywords)[1].settings)

    def _frame(self, data: Mapping[str, object] | None, keywords: Mapping[str, Any]) -> Frame:
        return Frame(self.resolved, *split_keywords(self.resolved, data, keywords))
