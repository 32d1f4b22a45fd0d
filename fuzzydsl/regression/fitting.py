"""Fitting a regression template to a table, and predicting from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fuzzydsl.builtins import signatures
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.tables import table_of
from fuzzydsl.errors import DataError, FuzzyError, ModelError, Note, Source, UsageError, listing
from fuzzydsl.evaluate.binding.parameters import conformed
from fuzzydsl.evaluate.binding.sources import Supply
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.formulas import categories, formula
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.operations import calls, definitions
from fuzzydsl.evaluate.operations.overloads import best_overload
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.fuzzy.parts import center
from fuzzydsl.regression import estimability, samples
from fuzzydsl.regression.row_data import BOUND_BY_FORMULA, RowData, row_parameters, row_sources
from fuzzydsl.regression.samples import Sampling
from fuzzydsl.regression.weights import is_over_rows, weight_parameter
from fuzzydsl.resolve.arguments import signature_of
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resolve.names import check_formula
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import reading, run_model
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_formula
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.sample import Sample, Weighting
from fuzzydsl.values.table import Sheet, Table, as_rows
from fuzzydsl.values.value import Value, expand

_CONTRACT = {"Obs": "set Obs", "Term": "set Term", "x": "x[Obs, Term]", "y": "y[Obs]", "fitted": "fitted[Obs]"}


def lacking_for_regression(model: ResolvedModel) -> list[str]:
    lacking = [written for name, written in _CONTRACT.items() if name not in model.declarations]
    predict = model.functions.get("predict")
    return lacking + ["def predict(row)"] * (not isinstance(predict, nodes.Def) or signature_of(predict).required != 1)


def fitting_frame(
    model: ResolvedModel,
    data: object,
    text: str | None,
    inputs: Mapping[str, object],
    context: Context,
    sampling: Sampling = Sampling(),  # noqa: B008 (it is frozen)
) -> Frame:
    """`data` is a file's `Path` or a data frame. A model with a `formula` statement supplies what is None."""
    if lacking := lacking_for_regression(model):
        advice = "see `fuzzydsl templates tanaka` for one that does, or run this model with `fuzzydsl solve`"
        raise ModelError(
            f"`{model.name}` is not a regression: it has no {listing(f'`{w}`' for w in lacking)}", help=advice
        )
    for name in inputs.keys() & BOUND_BY_FORMULA:
        raise UsageError(f"in a fit, `{name}` comes from the formula", help="leave it out, or use `solve`")
    if text is None and model.formula is not None:
        written, name = model.formula.formula, model.formula.table.name
        data = inputs.get(name) if data is None else data
        table = _declared_table(Evaluator(model, inputs if data is None else {**inputs, name: data}, context), data)
    elif text is None or data is None:
        advice = 'give data and a formula, as in `fuzzydsl fit MODEL data.csv "y ~ x"`'
        raise UsageError(f"there is no {'formula' if text is None else 'table'} to fit `{model.name}` to", help=advice)
    else:
        written = _parsed(text, model)
        file = TableSource.of(data).refuse_scale()
        table = table_of(context.sheet(file), file.key or ()) if file.is_file else samples.frame_table(data)
    return _sampled_frame(_whole_frame(model, table, data, written, inputs, context, sampling), sampling)


def _declared_table(frame: Frame, data: object) -> Table:
    """The table of a `formula` statement. A data frame in its place names the rows, unless the table has keys."""
    assert frame.model.formula is not None
    with reading():
        table = formula.table_named(frame, frame.model.formula.table)
    return table if table.key_headers or samples.index_of(data) is None else samples.frame_table(data)


def _parsed(text: str, model: ResolvedModel) -> nodes.Formula:
    if not isinstance(text, str):
        raise UsageError(
            f"a formula is a text, not {text!r}", help="only `compare` takes a list of them, which may not be empty"
        )
    written = parse_formula(Source("formula", text))
    check_formula(written, model, signatures())
    return written


def _whole_frame(
    model: ResolvedModel,
    table: Table,
    data: object,
    written: nodes.Formula,
    inputs: Mapping[str, object],
    context: Context,
    sampling: Sampling,
) -> Frame:
    """The model on every row, with their weights, and with each Series put in their order."""
    whole, alignment = Sample.of(table), samples.Alignment.of(table, data)
    whole.index = alignment.index if (np.diff(alignment.order) > 0).all() else alignment.index[alignment.order]
    frame = frame_on(whole, model, written, {**inputs, "Obs": Supply(Sets.of(whole), written.span)}, context)
    given: dict[str, object] = {}
    for node in row_parameters(frame):
        binders, value = node.loops.binders if node.loops else (), inputs.get(node.name)
        if len(binders) == 1 and alignment.applies_to(value):
            given[node.name] = Supply(Array((whole,), alignment.cells(node.name, value)), node.span)
        elif value is not None and binders and is_over_rows(model, binders[0].over) and not table.key_headers:
            given[node.name] = alignment.renumbered(value)
    if sampling.weights is not None:
        own, values = weight_parameter(model), samples.weight_values(whole, sampling.weights, alignment)
        whole.weigh(Weighting(values, samples.weight_header(whole, sampling.weights), own.name if own else None))
        if own and own.name in inputs:
            raise UsageError(f"`{own.name}` gets the weights, and is given a value too", help="leave one out")
        given |= {own.name: Supply(Array((whole,), values), own.span)} if own else {}
    return replace(frame, inputs={**frame.inputs, **given})


def _sampled_frame(full: Frame, sampling: Sampling) -> Frame:
    """The model on the rows that are to be fitted, with a note of the others."""
    assert full.fitting is not None
    (written, whole), model, context = full.fitting, full.model, full.host
    assert isinstance(whole, Sample) and isinstance(context, Context)
    formulas = [written, *(_parsed(text, model) for text in sampling.rivals)]
    headers = {header for each in formulas for header in formula.columns_read(full, each, whole)}
    reasons = samples.rows_left_out(whole, headers, sampling)
    inputs, sample = {name: each for name, each in full.inputs.items() if name != "Obs"}, whole
    if reasons:
        is_left_out = np.any(list(reasons.values()), axis=0)
        sample = Sample.of(whole, kept := np.flatnonzero(~is_left_out))
        sample.left_out = whole.everyone.take(np.flatnonzero(is_left_out))
    frame = frame_on(sample, model, written, inputs, context)
    for reason, chosen in reasons.items():
        frame.note("rows_left_out", samples.left_out_text(whole, chosen, reason))
    try:
        with reading():
            design_of(frame)
    except DataError as error:
        if categories.DROP_ADVICE not in str(error.help) and error.place in samples.first_gaps(sample, headers):
            error.help = f"fill the cell in, or {categories.DROP_ADVICE}"
        raise
    if reasons:
        full.data.design = frame.design  # the incomplete rows have none, and their data may need the terms
        with reading():
            firsts = {node.name: next(row_sources(full, node, whole), None) for node in row_parameters(full)}
        cut = {name: each.of_rows(kept, sample) for name, each in firsts.items() if isinstance(each, RowData)}
        frame = replace(frame, inputs={**frame.inputs, **cut})
    return frame


def frame_on(
    table: Table, model: ResolvedModel, written: nodes.Formula, inputs: Mapping[str, object], context: Context
) -> Frame:
    """The rows also stand in for the table of a `formula` statement, which the model may read for other columns."""
    own = {model.formula.table.name: Supply(Sets.of(table), written.span)} if model.formula else {}
    return Evaluator(model, {**inputs, **own}, context, fitting=(written, table))


def run_fit(frame: Frame) -> Run:
    run = run_model(frame, also=["fitted"])
    if isinstance(cells := getattr(run.values.get("fitted"), "cells", None), Compound):
        text = f"the measures compare the `{_summary(run.frame, cells)}` of each `{cells.kind.name}`"
        return replace(run, notes=(*run.notes, Note("measured_by", text)))
    return run


def measured(frame: Frame, value: Value) -> Quantity:
    """What measures take of an estimate or an observation: for a declared kind, its own summary."""
    if not isinstance(value, Compound):
        return coercion.known(value)
    name = nodes.Name(frame.model.declarations["fitted"].span, _summary(frame, value))
    return coercion.known(calls.call_by_name(name, value, Scope(frame, len(value))))


def _summary(frame: Frame, value: Compound) -> str:
    if name := next((name for name in ("expected", "score") if best_overload(frame, name, [value], {})), None):
        return name
    message = f"a fit is measured by the `score` of its estimates, and `{value.kind.name}` has none"
    advice = f"write `def score(a: {value.kind.name}) = ...`"
    raise ModelError(message, frame.model.declarations["fitted"].span, help=advice)


def design_of(frame: Frame) -> formula.Design:
    assert frame.design is not None
    return frame.design


def fitted_of(run: Run) -> Quantity:
    fitted, count = run.values["fitted"], design_of(run.frame).table.size
    node = run.frame.model.declarations["fitted"]
    if not isinstance(fitted, Array) or len(fitted.axes) != 1 or len(fitted.cells) != count:
        advice = "write `let fitted[i in Obs] = predict(x[i])`"
        raise ModelError("`fitted` must have one number for every row", node.span, help=advice)
    return Scope(run.frame).blaming(node, measured, run.frame, fitted.cells)


def weights_of(frame: Frame) -> Floats | None:
    weighting = getattr(design_of(frame).table, "weighting", None)
    return weighting and weighting.values


def is_by_row(run: Run, name: str) -> bool:
    value = run.values[name]
    axes = map(as_rows, (axis.everyone for axis in value.axes)) if isinstance(value, Array) else ()
    return any(rows is not None and rows.set is design_of(run.frame).table for rows in axes)


def observed_of(frame: Frame) -> Quantity:
    """The response as the formula gives it, before a template widens it."""
    return measured(frame, design_of(frame).y.cells)


def predictions(frame: Frame, rows: Array) -> Quantity:
    """`predict(row)` as it is measured, for a value with one labelled row in each entry."""
    with reading():
        return measured(frame, _estimates(frame, rows))


def _estimates(frame: Frame, rows: Array) -> Value:
    function, scope = frame.model.functions["predict"], Scope(frame, len(rows))
    with reading():
        predicted = definitions.apply(frame, function, [rows], scope, function)
        if not isinstance(predicted, Compound):
            predicted = scope.blaming(function, coercion.known, predicted)
        return expand(predicted, len(rows))


def predict(frame: Frame, encoding: formula.Encoding, sheet: Sheet) -> Quantity:
    """The estimates of new rows, as they are measured."""
    with reading():
        return measured(frame, estimates(frame, encoding, sheet))


def estimates(frame: Frame, encoding: formula.Encoding, sheet: Sheet) -> Value:
    if not sheet.size:
        raise DataError(f"{sheet.name} has no rows", help="a prediction needs at least one")
    with reading():
        (rows, reads), terms = formula.encoded(frame, encoding, sheet), frame.values.get("Term")
        if isinstance(terms, Sets) and terms.members.values().tolist() != rows.axes[0].members.tolist():
            message = "this fit is damaged: the terms of its formula are not those of its coefficients"
            raise DataError(message, help="make it again with `fuzzydsl fit ... --save FILE`")
        found = _estimates(frame, _of_declared_kind(frame, rows, sheet))
        estimability.refuse_broken(ties_to_keep(frame, encoding), rows, reads, sheet)
        return found


def ties_to_keep(frame: Frame, encoding: formula.Encoding) -> list[formula.Tie]:
    """The inner solves that `predict` reads must have been made."""
    if encoding.ties is None:
        height = float(np.abs(np.asarray(center(observed_of(frame)))).max())
        encoding.ties = estimability.loose_ties(frame, design_of(frame), height or 1.0)
    return encoding.ties


def _of_declared_kind(frame: Frame, rows: Array, sheet: Sheet) -> Array:
    """New rows are held to the kind of `x`, as the training rows were."""
    kind = getattr(frame.model.declarations["x"], "kind", None)
    try:
        return Array(rows.axes, conformed(frame, kind and kind.name, rows.cells), base=rows.base)
    except FuzzyError as error:
        row, term = divmod(error.row or 0, rows.size)
        label = rows.axes[0].everyone.text(term)
        error.message, error.row = f"in the term `{label}`, {error.message}", None
        error.place = sheet.column(label).place(row) if sheet.find(label) else f"{sheet.name}, row {row + 1}"
        raise
