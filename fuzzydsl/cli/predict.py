"""`fuzzydsl predict`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fuzzydsl.cli.options import Options, some_options, table_argument
from fuzzydsl.cli.outputs import refuse_overwriting
from fuzzydsl.cli.tabulating import FILE, out_option, write_table
from fuzzydsl.cli.terminal import show, show_json, tell
from fuzzydsl.data.source import TableSource
from fuzzydsl.regression import fitting
from fuzzydsl.regression.restoring import read_fit
from fuzzydsl.report.entries import Entries
from fuzzydsl.report.json_form import result_object
from fuzzydsl.report.tables import ReportTable
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import LabelSet


@click.command()
@click.argument("saved", metavar="FIT", type=FILE)
@click.argument("data")
@out_option
@some_options("limits", "timings", "json")
def predict(saved: Path, data: str, out: Path | None, options: Options) -> None:
    """Estimate new rows from a saved fit.

    FIT is a file that `fit --save` wrote. DATA has the columns that the formula's terms use.
    """
    file = TableSource.of(table_argument(data))
    refuse_overwriting(out, [saved, file.origin])
    (run, encoding), sheet = read_fit(saved), options.context().sheet(file)
    predicted = Array((LabelSet.counting(sheet.size),), fitting.estimates(run.frame, encoding, sheet))
    parts = Entries.of("predicted", predicted).parts()
    table = ReportTable(["row", *(part or "predicted" for part in parts)], [range(1, sheet.size + 1), *parts.values()])

    def content() -> dict[str, Any]:
        return result_object(replace(run, values={**run.values, "predicted": predicted}))

    if run.status in ("local", "limit"):
        tell(f"note: the saved fit ended as {run.status}, so a better one may exist")
    if out:
        write_table(out, table, content)
    if options.json:
        show_json(content())
    elif not out:
        show([replace(table, title=f"{encoding.formula.response.span.text}, predicted by {run.frame.model.name}")])
