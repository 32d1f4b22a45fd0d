"""A fit with all that is said about its quality."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.regression.bootstrap import Bootstrap, Resampling, bootstrap
from fuzzydsl.regression.fitting import design_of, fitted_of, observed_of, weights_of
from fuzzydsl.regression.measures import Fences, Measures, fences_of, measures_of, residuals_of
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.regression.validation import Validation, cross_validate
from fuzzydsl.run.execution import SUCCESSES, Run
from fuzzydsl.timings import stage
from fuzzydsl.values.labels import Labels


@dataclass(frozen=True)
class Assessment:
    """`residuals`, `measures` and `fences` are in-sample, over all the `rows`."""

    rows: Labels
    left_out: Labels | None
    residuals: Floats
    measures: Measures
    fences: Fences
    validation: Validation | None
    bootstrap: Bootstrap | None

    def labels(self, chosen: Bools) -> list[object]:
        return self.rows.take(np.flatnonzero(chosen)).captions().tolist()


def assess(run: Run, scheme: Scheme | None = None, resampling: Resampling | None = None) -> Assessment | None:
    """The measures of a fit that has an answer. One that stopped at a limit is not cross-validated or resampled."""
    if not run.has_answer:
        return None
    with stage("measures"):
        fitted, observed, table = fitted_of(run), observed_of(run.frame), design_of(run.frame).table
        measures, fences = measures_of(fitted, observed, weights_of(run.frame)), fences_of(fitted, observed)
    validation = cross_validate(run, scheme) if scheme and run.status in SUCCESSES else None
    ranges = bootstrap(run, resampling) if resampling and run.status in SUCCESSES else None
    left_out, residuals = getattr(table, "left_out", None), residuals_of(fitted, observed)
    return Assessment(table.everyone, left_out, residuals, measures, fences, validation, ranges)
