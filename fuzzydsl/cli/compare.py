"""`fuzzydsl compare`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzzydsl.api.model import load
from fuzzydsl.api.trials import fitting_of, is_fit, require_fit, row_labels
from fuzzydsl.cli import tabulating
from fuzzydsl.cli.options import Options, some_options, table_argument
from fuzzydsl.cli.outputs import Outputs, files_read, output_options, refuse_overwriting
from fuzzydsl.errors import UsageError
from fuzzydsl.regression.samples import Sampling
from fuzzydsl.regression.trials import compare_models, require_taken
from fuzzydsl.report.tables import ReportTable
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax.nodes import WHOLE_MODEL

if TYPE_CHECKING:
    from fuzzydsl.report.plots.canvas import Picture


@click.command()
@click.argument("words", metavar="[DATA [FORMULA...]] MODEL...", nargs=-1, required=True)
@tabulating.weights_option
@tabulating.missing_option
@tabulating.cv_option
@tabulating.seed_option
@tabulating.out_option
@tabulating.columns_option
@some_options(*tabulating.OPTIONS)
@output_options
def compare(
    words: Sequence[str],
    weights: str | None,
    missing: str,
    cv: str | None,
    seed: int,
    out: Path | None,
    columns: str | None,
    options: Options,
    outputs: Outputs,
) -> None:
    """Tabulate several regressions, rankings or other models on the same data.

    Each MODEL is fitted to DATA with each FORMULA. Other models are solved, with DATA as a bare --data,
    and the places of rankings stand side by side with their agreement.
    A --set or --data goes to the models that have that parameter.
    A model that fails is a row with its reason.
    """
    rows, formulas, models = _sorted_out(words)
    resolved, context = [load(model).resolved for model in models], options.context()
    if not (fits := is_fit(resolved, rows, formulas or None)):
        options = tabulating.with_whole_file(options, rows)
    require_fit(fits, cv, sampling := Sampling(weights, missing), "comparison")
    require_taken([*options.values, *options.data], resolved)
    rivals = {
        label: (model, _inputs(model, options)) for label, model in zip(row_labels(resolved), resolved, strict=True)
    }
    refuse_overwriting(out, filter(None, [rows]))
    fitting = fitting_of(table_argument(rows), formulas[0] if formulas else None, cv, seed, sampling) if fits else None
    trials = compare_models(rivals, fitting, context, formulas if len(formulas) > 1 else ())
    refuse_overwriting(out, files_read(context, resolved))
    files = {each["name"]: each for model in resolved for each in model.sources["files"]}
    everyone = replace(resolved[0], name="comparison", doc="; ".join(formulas), sources={"files": list(files.values())})
    tabulating.deliver(trials, everyone, options, outputs, out, columns, lambda table: _pictures(table, columns))


def _sorted_out(words: Sequence[str]) -> tuple[str | None, list[str], list[str]]:
    """The data, the formulas and the models. A formula has a `~`, and a file of data another ending than a model."""
    formulas = [word for word in words[1:] if "~" in word and not word.endswith(".fuzzy")]
    has_data = bool(formulas) or words[0].startswith("read(") or Path(words[0]).suffix not in ("", ".fuzzy")
    if not (models := [word for word in words[has_data:] if word not in formulas]):
        raise UsageError("there is no model to compare", help="name them last, as in `... tanaka diamond`")
    return words[0] if has_data else None, formulas, models


def _inputs(model: ResolvedModel, options: Options) -> dict[str, object]:
    values = {name: text for name, text in options.values.items() if name in model.inputs}
    data = {name: files for name, files in options.data.items() if name in (*model.inputs, WHOLE_MODEL)}
    return replace(options, values=values, data=data).inputs(model)


def _pictures(table: ReportTable, columns: str | None) -> list[Picture]:
    from fuzzydsl.report.plots.comparisons import comparison_pictures

    return comparison_pictures(table, tabulating.drawn_headers(table, columns))
