"""What `fit` and `load_fit` return."""

from __future__ import annotations

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzydsl.api.pandas_values import pandas_index, python_value
from fuzzydsl.api.result import Result
from fuzzydsl.data.tables import sheet_of
from fuzzydsl.errors import UsageError
from fuzzydsl.evaluate.formulas.formula import Encoding
from fuzzydsl.regression import fitting
from fuzzydsl.regression.assessment import Assessment, assess
from fuzzydsl.regression.bootstrap import Resampling, bootstrap
from fuzzydsl.regression.measures import Measures
from fuzzydsl.regression.restoring import read_fit
from fuzzydsl.regression.saving import saved_form
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.regression.validation import cross_validate
from fuzzydsl.report.files import write_file
from fuzzydsl.report.fits import bootstrap_notes, fit_blocks, fit_object
from fuzzydsl.report.tables import Block
from fuzzydsl.run.execution import Run
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import LabelSet
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class CrossValidation:
    """`measures` and `predicted` are of held-out rows. `failures` has the `rows` and `reason` of each failed fold.

    `local` counts the folds whose fit is only known to be a local optimum.
    """

    folds: int
    measures: pd.Series
    predicted: pd.Series
    failures: pd.DataFrame
    local: int


class Predictor(Result):
    """A solved regression, with or without its training rows."""

    def __init__(self, run: Run, encoding: Encoding) -> None:
        super().__init__(run)
        self.encoding = encoding

    def predict(self, data: object) -> pd.Series:
        """An estimate for each row of a data frame, under its index, or of a file, counted from 1."""
        import pandas as pd

        self._require_values("predictions")
        sheet = sheet_of(data)
        predicted = _series(LabelSet.counting(sheet.size), fitting.estimates(self.run.frame, self.encoding, sheet))
        return predicted.set_axis(data.index) if isinstance(data, pd.DataFrame | pd.Series) else predicted


class Fit(Predictor):
    """A regression with the rows that it was fitted to."""

    def __init__(self, run: Run) -> None:
        super().__init__(run, fitting.design_of(run.frame).encoding)

    @property
    def measures(self) -> pd.Series:
        """The in-sample measures. An undefined one is NaN, with its reason in `.attrs["undefined"]`."""
        return _measure_series(self._assessment().measures, "in-sample")

    @property
    def outliers(self) -> pd.DataFrame:
        """The rows beyond the fences: their `hamming` distance, and whether they are `extreme`."""
        import pandas as pd

        assessment = self._assessment()
        fences, beyond = assessment.fences, assessment.fences.is_outlier
        columns = {"hamming": fences.distances[beyond], "extreme": fences.is_extreme[beyond]}
        return pd.DataFrame(columns, pandas_index([assessment.rows.take(np.flatnonzero(beyond))]))

    @property
    def residuals(self) -> pd.Series:
        """Each observation's centre, less that of its estimate."""
        assessment = self._assessment()
        return python_value(Array((assessment.rows.set,), assessment.residuals), "residuals")

    @property
    def left_out(self) -> pd.Index:
        """The rows that were not fitted, since they are incomplete or have a weight of 0."""
        table = fitting.design_of(self.run.frame).table
        rows = getattr(table, "left_out", None)
        return pandas_index([table.everyone.take(np.arange(0)) if rows is None else rows])

    def __getitem__(self, name: str) -> Any:
        return self.residuals if name == "residuals" and name not in self else super().__getitem__(name)

    def bootstrap(self, resamples: int, *, seed: int = 0, level: float = 0.95) -> pd.DataFrame:
        """The `estimate` of each point of each coefficient, and its `low` and `high` percentile over the resamples.

        For a covering method such as Tanaka's these are not confidence intervals. `.attrs` has `failed` and `notes`.
        """
        import pandas as pd

        self._require_refits("resample")
        found = bootstrap(self.run, Resampling(resamples, seed, level))
        frame = pd.DataFrame(map(vars, found.ranges)).set_index(["coefficient", "point"]).astype(float)
        frame.attrs |= {"failed": len(found.failures), "notes": [note.text for note in bootstrap_notes(found)]}
        return frame

    def cross_validate(self, cv: str | int = "loo", *, seed: int = 0) -> CrossValidation:
        """`cv` is "loo", "rolling" or a number of folds. The folds use the options of the fit, such as `jobs`."""
        import pandas as pd

        self._require_refits("validate")
        found = cross_validate(self.run, Scheme.of(cv, seed))
        failures = [(each.fold, pandas_index([each.rows]).tolist(), each.reason) for each in found.failures]
        return CrossValidation(
            found.folds,
            _measure_series(found.measures, found.scheme.title),
            _series(found.rows.set.subset(found.rows.codes), found.predicted),
            pd.DataFrame(failures, columns=["fold", "rows", "reason"]).set_index("fold"),
            found.local,
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write a JSON file from which `load_fit` predicts the same, with no other file."""
        self._require_values("fit to save")
        write_file(path, json.dumps(saved_form(self.run), allow_nan=False) + "\n")

    def _blocks(self) -> list[Block]:
        return fit_blocks(self.run, assess(self.run))

    def _content(self) -> dict[str, Any]:
        return fit_object(self.run, assess(self.run))

    def _require_refits(self, verb: str) -> None:
        self._require_values(f"fit to {verb}")
        if self.run.is_edited:
            raise UsageError(
                f"to {verb} a fit is to fit other rows, which would lose the changes made in Pyomo",
                help="write those changes in a variant of the model, and fit that",
            )

    def _assessment(self) -> Assessment:
        self._require_values("measures")
        assessment = assess(self.run)
        assert assessment is not None
        return assessment


def load_fit(path: str | PathLike[str]) -> Predictor:
    """A fit that `Fit.save` or `fuzzydsl fit --save` wrote."""
    return Predictor(*read_fit(Path(path)))


def _series(rows: LabelSet, predicted: Value) -> pd.Series:
    return python_value(Array((rows,), predicted), "predicted")


def _measure_series(measures: Measures, name: str) -> pd.Series:
    import pandas as pd

    series = pd.Series(measures.values, dtype=float, name=name)
    series.attrs["undefined"] = dict(measures.undefined)
    return series
