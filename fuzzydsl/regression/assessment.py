"""A fit with all that is said about its quality."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Bools
from fuzzydsl.regression.fitting import design_of, fitted_of, observed_of
from fuzzydsl.regression.measures import Fences, Measures, fences_of, measures_of
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.regression.validation import Validation, cross_validate
from fuzzydsl.run.execution import SUCCESSES, Run
from fuzzydsl.timings import stage
from fuzzydsl.values.labels import Labels


@dataclass(frozen=True)
class Assessment:
    """`measures` and `fences` are in-sample, over all the `rows`."""

    rows: Labels
    measures: Measures
    fences: Fences
    validation: Validation | None

    def labels(self, chosen: Bools) -> list[object]:
        return self.rows.take(np.flatnonzero(chosen)).values().tolist()


def assess(run: Run, scheme: Scheme | None = None) -> Assessment | None:
    """None if the fit has no answer. One that stopped at a limit is not cross-validated."""
    if not run.has_answer:
        return None
    with stage("measures"):
        fitted, observed = fitted_of(run), observed_of(run.frame)
        measures, fences = measures_of(fitted, observed), fences_of(fitted, observed)
    validation = cross_validate(run, scheme) if scheme and run.status in SUCCESSES else None
    return Assessment(design_of(run.frame).table.everyone, measures, fences, validation)
