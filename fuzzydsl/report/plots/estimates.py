"""Finding a regression or a forecast in a result, by the names that the language sets aside for them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.regression.fitting import lacking_for_regression
from fuzzydsl.regression.measures import fences_of
from fuzzydsl.report.entries import Entries
from fuzzydsl.report.plots.bands import Series, draw_fit, draw_forecast, draw_residuals
from fuzzydsl.report.plots.canvas import Picture
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import settled
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.value import Value

_MOST_ROWS, _MOST_PERIODS = 2000, 200


def is_numeric(value: Value) -> bool:
    return isinstance(value, Fuzzy) or (isinstance(value, np.ndarray) and value.dtype.kind in "fi")


def fit_pictures(run: Run) -> Iterator[Picture]:
    frame = run.frame
    if lacking_for_regression(frame.model):
        return
    estimates, responses = _vector(frame, "fitted"), _vector(frame, "y")
    if estimates is None or responses is None or len(estimates) != len(responses):
        return
    fitted = coercion.known(estimates.items)
    observed = coercion.known(frame.design.y.cells if frame.design else responses.items)
    count = len(estimates)
    across, positions = _sole_input(frame) or ("rows, in order of fitted centre", _places(_centers(fitted)))
    rows = np.argsort(positions, kind="stable")[np.linspace(0, count - 1, min(count, _MOST_ROWS)).round().astype(int)]
    fit, data = (Series(positions[rows], numbers.take(rows)) for numbers in (fitted, observed))
    response = frame.design.encoding.formula.response.span.text if frame.design else "y"
    title = "fitted and observed" + f" ({len(rows):,} of {count:,} rows)" * (len(rows) < count)
    yield Picture(
        title, partial(draw_fit, fitted=fit, observed=data, across=across, up=response if len(response) <= 30 else "y")
    )
    fences = fences_of(fitted, observed)
    yield Picture("residuals", partial(draw_residuals, fences=fences, labels=estimates.labels[0].values().tolist()))


def forecast_picture(run: Run) -> Picture | None:
    """A value named `forecast` over one set goes on from the first parameter that is a series of numbers."""
    value = _vector(run.frame, "forecast") if "forecast" in run.values else None
    if value is None:
        return None
    names = (
        name for name, node in run.frame.model.declarations.items() if isinstance(node, nodes.Param) and node.loops
    )
    history = next(filter(None, (_vector(run.frame, name) for name in names)), None)
    if history is None or history.starts_with(value):
        return None
    rows = np.arange(len(history))[-_MOST_PERIODS:]
    past = Series(np.arange(len(rows)), coercion.known(history.items).take(rows))
    coming = Series(len(rows) + np.arange(len(value)), coercion.known(value.items))
    labels, titles = history.labels[0].values()[rows].tolist(), (history.headers[0], history.name)
    return Picture("forecast", partial(draw_forecast, past=past, coming=coming, labels=labels, names=titles))


def _vector(frame: Frame, name: str) -> Entries | None:
    value = settled(frame, name)
    entries = Entries.of(name, value) if isinstance(value, Array) else None
    return entries if entries and len(entries.labels) == 1 and is_numeric(entries.items) else None


def _sole_input(frame: Frame) -> tuple[str, Floats] | None:
    """The one column that all the terms are made from, or else the one term that varies."""
    if design := frame.design:
        sheet, formula = design.table.sheet, design.encoding.formula
        names = [name for term in formula.terms if not term.removed for name in term.value.names]
        columns = {*filter(None, map(sheet.find, names)), *design.encoding.others}
        with suppress(FuzzyError):  # it may be a column of words
            if len(columns) == 1:
                return (column := columns.pop()), _centers(sheet.column(column).quantities())
    x = settled(frame, "x")
    if not isinstance(x, Array) or x.keys is not None or len(x.axes) != 2:
        return None
    matrix = _centers(x.cells).reshape(x.axes[0].size, -1)
    varying = np.flatnonzero(np.ptp(matrix, axis=0))
    return (str(x.axes[1].members[varying[0]]), matrix[:, varying[0]]) if len(varying) == 1 else None


def _centers(numbers: Value) -> Floats:
    return np.asarray(parts.center(coercion.known(numbers)))


def _places(numbers: Floats) -> Floats:
    return np.argsort(np.argsort(numbers, kind="stable")) + 1
