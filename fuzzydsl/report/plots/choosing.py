"""Which pictures suit a result. That follows from its values and their sets, whatever model gave them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzydsl.evaluate.operations.infinity import signs
from fuzzydsl.fuzzy.membership import drawn_corners
from fuzzydsl.fuzzy.number import Fuzzy, Quantity
from fuzzydsl.report.entries import Entries
from fuzzydsl.report.plots.canvas import Picture
from fuzzydsl.report.plots.coefficients import MOST_COEFFICIENTS, draw_coefficients
from fuzzydsl.report.plots.curves import curve_pictures
from fuzzydsl.report.plots.estimates import fit_pictures, forecast_picture, is_coefficient, is_numeric
from fuzzydsl.report.plots.fronts import front_pictures
from fuzzydsl.report.plots.memberships import draw_numbers, draw_terms
from fuzzydsl.report.plots.rankings import draw_ranking
from fuzzydsl.report.plots.scatters import scatter_pictures
from fuzzydsl.report.shown import shown_groups, sorted_rows
from fuzzydsl.report.tables import ReportTable
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import reading
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.value import Value, Vocabulary

_MOST_PICTURES, _MOST_NUMBERS, _MOST_BARS = 6, 9, 24


def pictures_of(run: Run) -> list[Picture]:
    """Those of a run that a limit ended say so."""
    pictures = _suitable(run)
    return (
        [replace(each, title=f"{each.title} (limit)".strip()) for each in pictures]
        if run.status == "limit"
        else pictures
    )


def _suitable(run: Run) -> list[Picture]:
    """A forecast stands alone, since what is shown with it only qualifies it."""
    if run.front is not None:
        return [*front_pictures(run), *_suitable(replace(run, front=None))][:_MOST_PICTURES]
    if not run.has_answer:
        return []
    with reading():
        if forecast := forecast_picture(run):
            return [forecast]
        pictures = [*fit_pictures(run), *scatter_pictures(run), *_shown_pictures(run), *_term_pictures(run)]
        if pictures:
            return pictures[:_MOST_PICTURES]
        shown = {name: value for values, _ in shown_groups(run) for name, value in values.items()}
    return _single_numbers(shown) or _single_numbers(run.values)


def _shown_pictures(run: Run) -> Iterator[Picture]:
    """Of values sorted together, the first is taken for the score."""
    singles: dict[str, Quantity] = {}
    scattered = {name.name for show in run.frame.model.shows if show.is_scatter for name in show.shown}
    for values, key in shown_groups(run):
        values = {name: value for name, value in values.items() if name not in scattered and signs(value) is None}
        singles |= {name: _shapes(value)[0] for name, value in values.items() if isinstance(value, Fuzzy)}
        indexed = [Entries.of(name, value) for name, value in values.items() if isinstance(value, Array)]
        numeric = [each for each in indexed if len(each) and is_numeric(each.items) and signs(each.items) is None]
        ranked = [each for each in numeric if key and each.starts_with(key)]
        if key and ranked:
            score = next((each for each in ranked if each.name != key.name or not _are_places(each.items)), ranked[0])
            yield _ranking(score, sorted_rows(score.labels, key), f"{score.name}, by {key.name}")
        for each in numeric:
            if each not in ranked:
                yield from _pictures_of_value(each, is_coefficient(run.frame, each))
    if singles:
        yield Picture("", partial(draw_numbers, shapes=dict(list(singles.items())[:_MOST_NUMBERS])))


def _are_places(items: Value) -> bool:
    return (
        isinstance(items, np.ndarray) and items.min() >= 1 and items.max() <= len(items) and not (2 * items % 1).any()
    )


def _pictures_of_value(value: Entries, has_own_units: bool) -> Iterator[Picture]:
    first = value.labels[0]
    levels = first.set.numbers[first.codes]
    if isinstance(value.items, Fuzzy) and len(value) <= _MOST_NUMBERS:
        shapes = dict(zip(_labels(value, np.arange(len(value))), _shapes(value.items), strict=True))
        yield Picture(value.name, partial(draw_numbers, shapes=shapes))
    elif has_own_units:
        for rows in np.array_split(np.arange(len(value)), -(-len(value) // MOST_COEFFICIENTS)):
            part = f" ({rows[0] + 1} to {rows[-1] + 1} of {len(value):,})" * (len(rows) < len(value))
            draw = partial(draw_coefficients, labels=_labels(value, rows), numbers=value.items.take(rows))
            yield Picture(value.name + part, draw)
    elif not isinstance(value.items, Fuzzy) and np.isfinite(levels).all() and (levels % 1).any():
        columns = [*(labels.values().tolist() for labels in value.labels), value.parts()[""]]
        table = ReportTable((*value.headers, value.name), columns, len(value.labels))
        yield from curve_pictures(table, [value.name], across=0)
    elif len(value) <= _MOST_BARS:
        yield _ranking(value, np.arange(len(value)), value.name)
    else:
        sizes = np.abs(np.broadcast_arrays(*drawn_corners(coercion.known(value.items)))).max(axis=0)
        yield _ranking(value, np.argsort(-sizes, kind="stable"), f"{value.name}, largest first")


def _ranking(value: Entries, order: np.ndarray, title: str) -> Picture:
    rows = order[:_MOST_BARS]
    title += f" ({len(rows)} of {len(order):,})" * (len(rows) < len(order))
    return Picture(title, partial(draw_ranking, labels=_labels(value, rows), numbers=value.items.take(rows)))


def _term_pictures(run: Run) -> Iterator[Picture]:
    for name, node in run.frame.model.declarations.items():
        if isinstance(node, nodes.Terms):
            terms = coercion.label_set(run.frame.value(name))
            assert isinstance(terms, Vocabulary)
            shapes = dict(zip(map(str, terms.members), _shapes(terms.meanings), strict=True))
            yield Picture(name, partial(draw_terms, shapes=shapes, domain=terms.domain))


def _single_numbers(values: Mapping[str, Value]) -> list[Picture]:
    crisp = {name: value for name, value in values.items() if is_numeric(value) and not isinstance(value, Fuzzy)}
    names = [name for name, value in crisp.items() if signs(value) is None][:_MOST_BARS]
    numbers = np.array([coercion.numbers(values[name])[0] for name in names])
    return [Picture("", partial(draw_ranking, labels=names, numbers=numbers))] if names else []


def _labels(value: Entries, rows: np.ndarray) -> list[str]:
    return [", ".join(labels.text(row) for labels in value.labels) for row in rows]


def _shapes(value: Value) -> list[Quantity]:
    numbers = coercion.known(value)
    return list(map(numbers.take, np.arange(len(numbers))[:, None]))
