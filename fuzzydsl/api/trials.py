"""Comparisons and sweeps as data frames."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzydsl.errors import UsageError
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.regression.trials import Fitting, Grid, Trials
from fuzzydsl.report.trials import full_table, remarks
from fuzzydsl.resolve.model import ResolvedModel

if TYPE_CHECKING:
    import pandas as pd


def fitting_of(data: object, formula: str | None, cv: str | int | None = None, seed: int = 0) -> Fitting:
    source = Path(data) if isinstance(data, str | PathLike) else data
    return Fitting(source, formula, None if cv is None else Scheme.of(cv, seed))


def beside(data: object, inputs: Mapping[str, Any]) -> dict[str, object]:
    """A Series under the data's own index goes row by row, whatever that index holds."""
    index = data.index if hasattr(data, "iloc") and hasattr(data, "index") else None

    def is_column(item: Any) -> bool:
        return index is not None and hasattr(item, "iloc") and item.ndim == 1 and item.index.equals(index)

    return {name: item.tolist() if is_column(item) else item for name, item in inputs.items()}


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
    return frame


def _label(value: object) -> object:
    return value if isinstance(value, str | Real) else str(value)
