"""Comparisons and sweeps as data frames."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzydsl.api.options import options_in
from fuzzydsl.errors import UsageError
from fuzzydsl.regression.fitting import lacking_for_regression
from fuzzydsl.regression.samples import Sampling
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.regression.trials import Fitting, Grid, Trials
from fuzzydsl.report.trials import agreements, compares_rankings, full_table, remarks
from fuzzydsl.resolve.model import ResolvedModel

if TYPE_CHECKING:
    import pandas as pd


def fitting_of(
    data: object, formula: str | None, cv: str | int | None = None, seed: int = 0, sampling: Sampling | None = None
) -> Fitting:
    source = Path(data) if isinstance(data, str | PathLike) else data
    return Fitting(source, formula, None if cv is None else Scheme.of(cv, seed), sampling or Sampling())


def folds_in(keywords: dict[str, Any], models: Sequence[ResolvedModel]) -> tuple[str | int | None, int]:
    options = options_in(keywords, models, ("cv", "seed"))
    return options.get("cv"), options.get("seed", 0)


def sampling_in(keywords: dict[str, Any], models: Sequence[ResolvedModel]) -> Sampling:
    """A text for `weights` names a column, even if a model has a parameter of that name."""
    column = options_in(keywords, (), ["weights"] * isinstance(keywords.get("weights"), str))
    return Sampling(**column, **options_in(keywords, models, ("weights", "missing")))


def is_fit(models: Sequence[ResolvedModel], data: object, formula: object) -> bool:
    """Whether a sweep or a comparison fits its models. If it solves them, `data` fills each as a whole."""
    has_regression = not all(map(lacking_for_regression, models))
    return formula is not None or all(model.formula for model in models) or (data is not None and has_regression)


def require_fit(fits: bool, cv: object, sampling: Sampling, command: str) -> None:
    asked = {
        "--cv": cv is not None,
        "--weights": sampling.weights is not None,
        "--missing": sampling.missing != "error",
    }
    for option in (option for option, is_asked in asked.items() if is_asked and not fits):
        raise UsageError(f"{option} is for a {command} of fits", help="give data and a formula too")


def row_labels(models: Sequence[ResolvedModel]) -> list[str]:
    """Each model's name, or its file's path where two have one name."""
    names, files = [model.name for model in models], [model.source.name for model in models]
    labels = [name if names.count(name) == 1 else file for name, file in zip(names, files, strict=True)]
    for label in labels:
        if labels.count(label) > 1:
            raise UsageError(f"`{label}` is given twice", help="to vary a parameter, sweep it or write a variant")
    return labels


def grid_of(over: Mapping[str, Iterable[object]]) -> Grid:
    for name, values in over.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise UsageError(f"the values to sweep `{name}` over must be a list, not {values!r}")
    return {name: [(_label(value), value) for value in values] for name, values in over.items()}


def trials_frame(trials: Trials) -> pd.DataFrame:
    """An undefined number is NaN, and `.attrs["notes"]` says why."""
    import pandas as pd

    if trials.is_interrupted:
        warnings.warn(f"interrupted after {len(trials.rows)} of {trials.planned} cells", RuntimeWarning, stacklevel=3)
    table = full_table(trials)
    columns = {
        header: pd.Series(column, dtype=float if header != "reason" and set(column) == {None} else None)
        for header, column in zip(table.headers, table.columns, strict=True)
    }
    frame = pd.DataFrame(columns).set_index(list(trials.keys))
    frame.attrs["notes"] = [line.removeprefix("note: ") for line in remarks(trials, table)]
    if compares_rankings(trials):
        frame.attrs["agreement"] = agreements(trials)
    return frame


def _label(value: object) -> object:
    return value if isinstance(value, str | Real) else str(value)
