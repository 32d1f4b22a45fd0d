"""Loading a model, and what can be done with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzydsl.api.fit import Fit
from fuzzydsl.api.options import OPTIONS, context_of, named_data, options_in, snapshots, split_keywords
from fuzzydsl.api.result import Result
from fuzzydsl.api.trials import (
    fitting_of,
    folds_in,
    grid_of,
    is_fit,
    require_fit,
    row_labels,
    sampling_in,
    trials_frame,
)
from fuzzydsl.builtins import signatures
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import Source, UsageError, listing, suggestion
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.regression.fitting import fitting_frame, lacking_for_regression, run_fit
from fuzzydsl.regression.samples import Sampling
from fuzzydsl.regression.trials import compare_models, require_taken, sweep_grid
from fuzzydsl.resolve.loader import load_model, load_text
from fuzzydsl.resolve.model import ResolvedModel, Signature
from fuzzydsl.resources import template_paths
from fuzzydsl.run.front import solve_model
from fuzzydsl.syntax.nodes import WHOLE_MODEL

if TYPE_CHECKING:
    import pandas as pd
    from pyomo.core import ConcreteModel


def load(model: str | PathLike[str]) -> Model:
    """A shipped template by its name, or a `.fuzzy` file by its path."""
    if isinstance(model, str) and model in template_paths():
        return Model(_template(model, tuple(signatures().items())))
    return Model(load_model(model if isinstance(model, str) else Path(model), signatures()))


@lru_cache(maxsize=256)
def _template(name: str, builtins: tuple[tuple[str, Signature], ...]) -> ResolvedModel:
    """A template is resolved once for a choice of built-ins. A user's file may change, so it is read every time."""
    return load_model(name, dict(builtins))


def parse(text: str, name: str = "model", folder: str | PathLike[str] = ".") -> Model:
    """A model from its text. Paths in it are relative to `folder`."""
    return Model(load_text(Source(name, text, Path(folder)), signatures()))


def read(table: object, **arguments: Any) -> TableSource:
    """A file or a data frame, to be read with the arguments of the language's `read`."""
    known = signatures()["read"].parameters[1:]
    for name in arguments.keys() - known:
        raise UsageError(
            f"`read` has no argument named `{name}`", help=suggestion(name, known) or f"it takes {listing(known, 20)}"
        )
    return TableSource.of(table, **arguments)


def compare(*arguments: Any, **keywords: Any) -> pd.DataFrame:
    """`compare(data, formula, models)` has a row of measures for each model, and for each formula of a list.

    `compare(models)` solves them, after any `data` that `solve` takes, and gives rankings their agreement.
    A parameter goes to the models that have it. Other keywords are options, such as `cv` and `seed`.
    """
    *before, models = arguments or [None]
    if len(before) > 2 or isinstance(models, str) or not isinstance(models, Iterable) or not (models := list(models)):
        advice = 'write `compare(data, "y ~ x", ["tanaka", "diamond"])`, or give the list alone'
        raise UsageError("`compare` takes a list of models last", help=advice)
    data, formula = [*before, None, None][:2]
    resolved = [(model if isinstance(model, Model) else load(model)).resolved for model in models]
    fits, (cv, seed) = is_fit(resolved, data, formula), folds_in(keywords, resolved)
    require_fit(fits, cv, sampling := sampling_in(keywords, resolved) if fits else Sampling(), "comparison")
    options = options_in(keywords, resolved, OPTIONS)
    given = {**({} if fits else named_data(data)), **keywords}
    require_taken(list(given), resolved)
    rivals = {
        label: (model, {name: value for name, value in given.items() if name in (*model.inputs, WHOLE_MODEL)})
        for label, model in zip(row_labels(resolved), resolved, strict=True)
    }
    formulas = list(formula) if isinstance(formula, Iterable) and not isinstance(formula, str) else []
    fitting = fitting_of(data, formula, cv, seed, sampling) if fits else None
    return trials_frame(compare_models(rivals, fitting, context_of(**options), formulas))


class Model:
    """A model whose syntax and names are checked. It holds no data, so it can be solved any number of times."""

    def __init__(self, resolved: ResolvedModel) -> None:
        self.resolved = resolved

    @property
    def name(self) -> str:
        return self.resolved.name

    def __repr__(self) -> str:
        return f"<fuzzydsl model {self.name}({', '.join(self.resolved.inputs)})>"

    def solve(self, data: object = None, /, **keywords: Any) -> Result:
        """Keywords give sets, tables and parameters their data, or are options such as `solver` and `time_limit`.

        `data` is a dict of such data, or else a file or a data frame, or a list of them, that fills the whole model.
        """
        return Result(solve_model(self._frame(data, keywords)))

    def fit(self, data: object = None, /, formula: str | None = None, **keywords: Any) -> Fit:
        """Fit a regression to a data frame or a file. A model with a `formula` statement needs neither argument.

        `weights` is a column's name or a number for each row, and `missing="drop"` leaves incomplete rows out.
        """
        return Fit(run_fit(self._fitting_frame(data, formula, keywords)))

    def sweep(
        self,
        over: Mapping[str, Iterable[object]],
        data: object = None,
        /,
        formula: str | None = None,
        **keywords: Any,
    ) -> pd.DataFrame:
        """A row for each combination of the values in `over`. It fits if there is a formula, and else solves.

        Keywords are those of `solve` or `fit`, and `cv` and `seed`.
        """
        cv, seed = folds_in(keywords, [self.resolved])
        require_fit(fits := is_fit([self.resolved], data, formula), cv, Sampling(), "sweep")
        fitting = fitting_of(data, formula, cv, seed, sampling_in(keywords, [self.resolved])) if fits else None
        inputs, context = split_keywords(self.resolved, None if fits else data, keywords)
        return trials_frame(sweep_grid(self.resolved, grid_of(over), inputs, fitting, context))

    def to_pyomo(self, data: object = None, /, formula: str | None = None, **keywords: Any) -> ConcreteModel:
        """The crisp model, under the file's own names. It takes the arguments of `solve`, or those of `fit`."""
        from fuzzydsl.run.pyomo_runs import pyomo_model

        if formula is None and (self.resolved.formula is None or data is None or isinstance(data, Mapping)):
            if hasattr(data, "iloc") and not lacking_for_regression(self.resolved):
                raise UsageError("a regression needs a formula", help='write it as in `to_pyomo(rows, "y ~ x")`')
            return pyomo_model(self._frame(data, keywords))
        return pyomo_model(self._fitting_frame(data, formula, keywords))

    def solve_pyomo(self, model: ConcreteModel, /, **options: Any) -> Result:
        """Solve what `to_pyomo` gave, as it now stands. Keywords are options, such as `solver`."""
        from fuzzydsl.run.pyomo_runs import frame_of, run_pyomo

        if refused := [name for name in options if name not in OPTIONS or name in ("margin", "points")]:
            advice = "data and `margin` go to `to_pyomo`, which builds them into the rows"
            raise UsageError(f"`solve_pyomo` has no option `{refused[0]}`", help=advice)
        if frame_of(self.resolved, model).design is None or lacking_for_regression(self.resolved):
            return Result(run_pyomo(self.resolved, model, context_of(**options)))
        return Fit(run_pyomo(self.resolved, model, context_of(**options), also=["fitted"]))

    def _fitting_frame(self, data: object, formula: str | None, keywords: dict[str, Any]) -> Frame:
        data, keywords = snapshots(data, keywords)
        sampling = sampling_in(keywords, [self.resolved])
        inputs, context = split_keywords(self.resolved, None, keywords)
        return fitting_frame(self.resolved, fitting_of(data, formula).data, formula, inputs, context, sampling)

    def _frame(self, data: object, keywords: Mapping[str, Any]) -> Frame:
        return Evaluator(self.resolved, *split_keywords(self.resolved, *snapshots(data, keywords)))
