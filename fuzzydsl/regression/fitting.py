"""Fitting a regression template to a table, and predicting from it."""

from __future__ import annotations

from collections.abc import Mapping

from fuzzydsl.data.tables import table_of
from fuzzydsl.errors import ModelError, Source, listing
from fuzzydsl.evaluate import calls, formula
from fuzzydsl.evaluate.builtins import signatures
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resolve.names import check_formula
from fuzzydsl.run.context import Context
from fuzzydsl.run.running import reading
from fuzzydsl.syntax.parser import parse_formula
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.table import Sheet
from fuzzydsl.values.value import Value, expand

_CONTRACT = {"Obs": "set Obs", "Term": "set Term", "x": "x[Obs, Term]", "y": "y[Obs]", "fitted": "fitted[Obs]"}


def lacking_for_regression(model: ResolvedModel) -> list[str]:
    lacking = [written for name, written in _CONTRACT.items() if name not in model.declarations]
    return lacking + ["def predict(row)"] * ("predict" not in model.functions)


def fitting_frame(
    model: ResolvedModel, sheet: Sheet, text: str, inputs: Mapping[str, object], context: Context
) -> Frame:
    if lacking := lacking_for_regression(model):
        advice = "see `fuzzydsl templates tanaka` for one that does, or run this model with `fuzzydsl solve`"
        raise ModelError(
            f"`{model.name}` is not a regression: it has no {listing(f'`{w}`' for w in lacking)}", help=advice
        )
    written = parse_formula(Source("formula", text))
    check_formula(written, model, signatures())
    return Frame(model, inputs, context, fitting=(written, table_of(sheet)))


def predictions(frame: Frame, rows: Array) -> Value:
    """`predict(row)` for a value with one labelled row in each entry."""
    function = frame.model.functions["predict"]
    with reading():
        return expand(
            coercion.known(calls.apply(frame, function, [rows], Scope(frame, len(rows)), function)), len(rows)
        )


def predict(frame: Frame, encoding: formula.Encoding, sheet: Sheet) -> Value:
    with reading():
        return predictions(frame, formula.encoded(frame, encoding, sheet))
