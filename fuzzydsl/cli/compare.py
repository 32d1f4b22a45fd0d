"""`fuzzydsl compare`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzzydsl.api.model import load
from fuzzydsl.api.trials import fitting_of, row_labels
from fuzzydsl.cli import tabulating
from fuzzydsl.cli.options import Options, some_options
from fuzzydsl.cli.outputs import Outputs, output_options
from fuzzydsl.regression.trials import compare_models, require_taken
from fuzzydsl.report.tables import Table
from fuzzydsl.resolve.model import ResolvedModel

if TYPE_CHECKING:
    from fuzzydsl.report.plots.canvas import Picture


@click.command()
@click.argument("rows", metavar="DATA", type=tabulating.FILE)
@click.argument("formula")
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@tabulating.cv_option
@tabulating.seed_option
@tabulating.out_option
@tabulating.columns_option
@some_options(*tabulating.OPTIONS)
@output_options
def compare(
    rows: Path,
    formula: str,
    models: Sequence[str],
    cv: str | None,
    seed: int,
    out: Path | None,
    columns: str | None,
    options: Options,
    outputs: Outputs,
) -> None:
    """Fit several regressions, and tabulate their measures.

    A --set or --data goes to the models that have that parameter. A model that fails is a row with its reason.
    """
    resolved, context = [load(model).resolved for model in models], options.context()
    require_taken([*options.values, *options.data], resolved)
    rivals = {
        label: (model, _inputs(model, options)) for label, model in zip(row_labels(resolved), resolved, strict=True)
    }
    tabulating.refuse_overwriting(out, [rows])
    trials = compare_models(rivals, fitting_of(rows, formula, cv, seed), context)
    tabulating.refuse_overwriting(out, tabulating.files_read(context, resolved))
    files = {each["name"]: each for model in resolved for each in model.sources["files"]}
    everyone = replace(resolved[0], name="comparison", doc=formula, sources={"files": list(files.values())})
    tabulating.deliver(trials, everyone, options, outputs, out, columns, lambda table: _pictures(table, columns))


def _inputs(model: ResolvedModel, options: Options) -> dict[str, object]:
    values, data = (
        {n: text for n, text in each.items() if n in model.inputs} for each in (options.values, options.data)
    )
    return replace(options, values=values, data=data).inputs(model)


def _pictures(table: Table, columns: str | None) -> list[Picture]:
    from fuzzydsl.report.plots.comparisons import comparison_pictures

    return comparison_pictures(table, tabulating.drawn_headers(table, columns))
