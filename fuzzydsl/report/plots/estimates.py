"""Finding a regression or a forecast in a result, by the names that the language sets aside for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.data.periods import are_periods
from fuzzydsl.data.tables import sheet_of
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.regression.fitting import lacking_for_regression, predict, predictions
from fuzzydsl.regression.measures import fences_of, residuals_of
from fuzzydsl.report.entries import Entries
from fuzzydsl.report.plots.bands import Series, draw_fit, draw_forecast, draw_residuals
from fuzzydsl.report.plots.canvas import Picture
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import settled
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.value import Value

_MOST_ROWS, _MOST_PERIODS, _MOST_CURVES, _GRID = 2000, 200, 8, 201


@dataclass(frozen=True)
class _Input:
    """What a fit is drawn against. Each of the `levels` has a curve on a grid, or None for its rows' own estimates."""

    name: str
    positions: Floats
    curves: Mapping[str, Series | None]
    levels: Ints | None = None
    is_curve: bool = False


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
    count, centers = len(estimates), _centers(fitted)
    found = _along_column(frame) or _along_term(frame)
    found = found or _Input("rows, in order of fitted centre", _places(centers), {"": None}, is_curve=True)
    thinned = np.linspace(0, count - 1, min(count, _MOST_ROWS)).round().astype(int)
    drawn, groups = np.argsort(found.positions, kind="stable")[thinned], {}
    for number, (level, curve) in enumerate(found.curves.items()):
        if len(rows := drawn if found.levels is None else drawn[found.levels[drawn] == number]):
            estimated = curve or Series(found.positions[rows], fitted.take(rows), found.is_curve)
            groups[level] = estimated, Series(found.positions[rows], observed.take(rows))
    response = frame.design.encoding.formula.response.span.text if frame.design else "y"
    title = "fitted and observed" + f" ({len(drawn):,} of {count:,} rows)" * (len(drawn) < count)
    yield Picture(
        title, partial(draw_fit, groups=groups, across=found.name, up=response if len(response) <= 30 else "y")
    )
    labels, residuals = estimates.labels[0].captions().tolist(), residuals_of(fitted, observed)
    fences = fences_of(fitted, observed)
    yield Picture(
        "residuals", partial(draw_residuals, estimates=centers, residuals=residuals, fences=fences, labels=labels)
    )


def is_coefficient(frame: Frame, value: Entries) -> bool:
    """Whether a regression's value has an entry for each of some terms, by their labels."""
    if lacking_for_regression(frame.model):
        return False
    rows, terms = (coercion.label_set(frame.value(name)) for name in ("Obs", "Term"))
    is_by_row = any(rows in (labels.set, labels.set.parent and labels.set.parent.set) for labels in value.labels)
    return not is_by_row and any((terms.locate(labels) >= 0).any() for labels in value.labels)


def forecast_picture(run: Run) -> Picture | None:
    """A value named `forecast` over one set goes on from the first parameter that is a series of numbers."""
    value = _vector(run.frame, "forecast") if "forecast" in run.values else None
    if value is None:
        return None
    names = (
        name for name, node in run.frame.model.declarations.items() if isinstance(node, nodes.Param) and node.loops
    )
    history = next(filter(None, (_vector(run.frame, name) for name in names)), None)
    if history is None or history.starts_with(value) or not _goes_on(history.labels[0], value.labels[0]):
        return None
    rows = np.arange(len(history))[-_MOST_PERIODS:]
    past = Series(np.arange(len(rows)), coercion.known(history.items).take(rows))
    coming = Series(len(rows) + np.arange(len(value)), coercion.known(value.items))
    labels, titles = history.labels[0].values()[rows].tolist(), (history.headers[0], history.name)
    return Picture("forecast", partial(draw_forecast, past=past, coming=coming, labels=labels, names=titles))


def _goes_on(past: Labels, coming: Labels) -> bool:
    """Whether the labels are steps from 1, or periods after the past ones."""
    last, steps = past.set.numbers[past.codes[-1]], coming.set.numbers[coming.codes]
    if np.isnan(steps).any():
        return are_periods(past.set) and are_periods(LabelSet(coming.set.members, from_data=True))
    return bool((np.diff(steps) > 0).all() and (steps[0] == 1 or steps[0] > last))


def _vector(frame: Frame, name: str) -> Entries | None:
    value = settled(frame, name)
    entries = Entries.of(name, value) if isinstance(value, Array) else None
    return entries if entries and len(entries.labels) == 1 and is_numeric(entries.items) else None


def _along_column(frame: Frame) -> _Input | None:
    """The one numeric column that the terms are made from, with a curve for each word of one other column."""
    if (design := frame.design) is None:
        return None
    sheet, terms = design.table.sheet, design.encoding.formula.terms
    names = [name for term in terms if not term.removed for name in term.value.names]
    headers = sorted({*filter(None, map(sheet.find, names)), *design.encoding.others})
    if len(headers) > 2:
        return None
    try:
        read = {header: sheet.column(header).natural() for header in headers}
    except FuzzyError:  # a `factor` may mix words and numbers
        return None
    numeric = {header: value for header, value in read.items() if is_numeric(value)}
    words = {header: value.compacted() for header, value in read.items() if isinstance(value, Labels)}
    if len(numeric) != 1 or len(numeric) + len(words) < len(headers):
        return None
    ((name, numbers),), (category, levels) = numeric.items(), next(iter(words.items()), ("", None))
    positions, curves = _centers(numbers), dict[str, Series | None]()
    if isinstance(numbers, np.ndarray) and (levels is None or levels.set.size <= _MOST_CURVES):
        with suppress(FuzzyError):  # a term may be undefined between the rows, as a `factor` is
            for code in range(levels.set.size if levels else 1):
                grid = _grid(positions[levels.codes == code] if levels else positions)
                word = {category: [levels.set.everyone.text(code)] * len(grid)} if levels else {}
                estimates = predict(frame, design.encoding, sheet_of({name: grid, **word}))
                curves[f"{category} = {word[category][0]}" if word else ""] = Series(grid, estimates)
            return _Input(name, positions, curves, levels.codes if levels else None)
    return _Input(name, positions, {"": None})


def _along_term(frame: Frame) -> _Input | None:
    """The one term that varies. Fuzzy inputs lie on no one curve."""
    x = settled(frame, "x")
    if not isinstance(x, Array) or x.keys is not None or len(x.axes) != 2:
        return None
    matrix, terms, curve = _centers(x.cells).reshape(x.axes[0].size, -1), x.axes[1], None
    if len(varying := np.flatnonzero(np.ptp(matrix, axis=0))) != 1:
        return None
    if isinstance(x.cells, np.ndarray):
        rows = np.tile(matrix[0], (_GRID, 1))
        rows[:, varying[0]] = grid = _grid(matrix[:, varying[0]])
        with suppress(FuzzyError):
            curve = Series(grid, predictions(frame, Array((terms,), rows.ravel(), base=np.arange(_GRID) * terms.size)))
    return _Input(str(terms.members[varying[0]]), matrix[:, varying[0]], {"": curve})


def _grid(positions: Floats) -> Floats:
    return np.linspace(positions.min(), positions.max(), _GRID)


def _centers(numbers: Value) -> Floats:
    return np.asarray(parts.center(coercion.known(numbers)))


def _places(numbers: Floats) -> Floats:
    return np.argsort(np.argsort(numbers, kind="stable")) + 1
