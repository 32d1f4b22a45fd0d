"""What `fit` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fuzzydsl.api.pandas_values import python_value
from fuzzydsl.api.result import Result
from fuzzydsl.data.frames import sheet_of
from fuzzydsl.regression import fitting
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import LabelSet

if TYPE_CHECKING:
    import pandas as pd


class Fit(Result):
    def predict(self, data: object) -> pd.Series:
        sheet, design = sheet_of(data), self.run.frame.design
        assert design is not None
        predicted = fitting.predict(self.run.frame, design.encoding, sheet)
        return python_value(Array((LabelSet.counting(sheet.size),), predicted), "predicted")
