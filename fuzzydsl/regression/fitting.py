"""Fitting a regression template to a table, and predicting from it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from fuzzydsl.data.frames import sheet_of
from fuzzydsl.data.tables import first_repeat, own_labels
from fuzzydsl.errors import DataError, FuzzyError, ModelError, Source, UsageError, listing
from fuzzydsl.evaluate import calls, formula
from fuzzydsl.evaluate.builtins import signatures
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.parameters import conformed
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.supplies import Supply
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resolve.names import check_formula
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import reading, run_model
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_formula
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.table import Sheet, Table
from fuzzydsl.values.value import expand

BOUND_BY_FORMULA = ("Obs", "Term", "x", "y")
_CONTRACT = {"Obs": "set Obs", "Term": "set Term", "x": "x[Obs, Term]", "y": "y[Obs]", "fitted": "fitted[Obs]"}


def lacking_for_regression(model: ResolvedModel) -> list[str]:
    lacking = [written for name, written in _CONTRACT.items() if name not in model.declarations]
    predict = model.functions.get("predict")
    return lacking + ["def predict(row)"] * (not isinstance(predict, nodes.Def) or len(predict.formals) != 1)


def fitting_frame(
    model: ResolvedModel, data: object, text: str | None, inputs: Mapping[str, object], context: Context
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
        return Frame(model, inputs if data is None else {**inputs, model.formula.table.name: data}, context)
    if text is None or data is None:
        advice = 'give data and a formula, as in `fuzzydsl fit MODEL data.csv "y ~ x"`'
        raise UsageError(f"there is no {'formula' if text is None else 'table'} to fit `{model.name}` to", help=advice)
    written = parse_formula(Source("formula", text))
    check_formula(written, model, signatures())
    table = Table(context.sheet(data)) if isinstance(data, Path) else _frame_table(data)
    return frame_on(table, model, written, inputs, context)


def frame_on(
    table: Table, model: ResolvedModel, written: nodes.Formula, inputs: Mapping[str, object], context: Context
) -> Frame:
    """The rows also stand in for the table of a `formula` statement, which the model may read for other columns."""
    own = {model.formula.table.name: Supply(Sets.of(table), written.span)} if model.formula else {}
    return Frame(model, {**inputs, **own}, context, fitting=(written, table))


def run_fit(frame: Frame) -> Run:
    return run_model(frame, also=["fitted"])


def design_of(frame: Frame) -> formula.Design:
    assert frame.design is not None
    return frame.design


def fitted_of(run: Run) -> Quantity:
    fitted, count = run.values["fitted"], design_of(run.frame).table.size
    node = run.frame.model.declarations["fitted"]
    if not isinstance(fitted, Array) or len(fitted.axes) != 1 or len(fitted.cells) != count:
        advice = "write `let fitted[i in Obs] = predict(x[i])`"
        raise ModelError("`fitted` must have one number for every row", node.span, help=advice)
    return Scope(run.frame).blaming(node, coercion.known, fitted.cells)


def observed_of(frame: Frame) -> Quantity:
    """The response as the formula gives it, before a template widens it."""
    return coercion.known(design_of(frame).y.cells)


def predictions(frame: Frame, rows: Array) -> Quantity:
    """`predict(row)` for a value with one labelled row in each entry."""
    function, scope = frame.model.functions["predict"], Scope(frame, len(rows))
    with reading():
        predicted = calls.apply(frame, function, [rows], scope, function)
        return expand(scope.blaming(function, coercion.known, predicted), len(rows))


def predict(frame: Frame, encoding: formula.Encoding, sheet: Sheet) -> Quantity:
    if not sheet.size:
        raise DataError(f"{sheet.name} has no rows", help="a prediction needs at least one")
    with reading():
        return predictions(frame, _of_declared_kind(frame, formula.encoded(frame, encoding, sheet), sheet))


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


def _frame_table(data: object) -> Table:
    """An index with a name or with words labels the rows. Other rows count from 1, as those of a file do."""
    sheet, index = sheet_of(data), getattr(data, "index", None)
    is_anonymous = getattr(index, "name", None) is None and getattr(index, "inferred_type", None) == "integer"
    columns = [sheet.column(header) for header in sheet.index_headers]
    if is_anonymous or not columns or not sheet.size or any(cells.blank().any() for cells in columns):
        return Table(sheet)
    keys = list(map(own_labels, columns))
    return Table(sheet) if first_repeat(keys) else Table(sheet, sheet.index_headers, keys)
