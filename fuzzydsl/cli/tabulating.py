"""What `compare` and `sweep` do with their table, and the files that the regression commands write."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fuzzydsl.cli.main import INTERRUPTED
from fuzzydsl.cli.options import Options
from fuzzydsl.cli.outputs import Outputs, beside
from fuzzydsl.cli.terminal import show, show_json, tell
from fuzzydsl.errors import UsageError, counted
from fuzzydsl.regression.samples import MISSING
from fuzzydsl.regression.trials import Trials
from fuzzydsl.report.files import check_writable, write_file
from fuzzydsl.report.json_form import json_text
from fuzzydsl.report.spreadsheets import WRITERS
from fuzzydsl.report.tables import Block, ReportTable
from fuzzydsl.report.trials import (
    agreement_tables,
    chosen_table,
    compares_rankings,
    full_table,
    reading_table,
    remarks,
    trials_object,
)
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.execution import SUCCESSES
from fuzzydsl.syntax.nodes import WHOLE_MODEL

if TYPE_CHECKING:
    from fuzzydsl.report.plots.canvas import Picture

# Ranges and duals have no place in a row.
OPTIONS = tuple(each.name for each in fields(Options) if each.name not in ("ranges", "duals"))
_DRAWN_MEASURES = ("objective", "hamming", "cv_hamming", "coverage", "cv_coverage", "cv_RMSE")
_MOST_PICTURES = 4
_SUFFIXES = (*WRITERS, ".json")


def _table_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        if path.suffix.lower() not in _SUFFIXES:
            raise UsageError(
                f"a table cannot be written as `{path.name}`", help=f"end it in one of {', '.join(_SUFFIXES)}"
            )
        check_writable(path)
    return path


FILE = click.Path(path_type=Path, readable=False)
out_option = click.option(
    "--out",
    "-o",
    type=FILE,
    callback=_table_file,
    metavar="FILE",
    help="Write the table as .csv, .xlsx, .tex or .json.",
)
columns_option = click.option("--columns", metavar="A,B", help="Keep only these measures or values in the table.")
cv_option = click.option("--cv", metavar="loo|K|rolling", help="Also measure held-out rows.")
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Deals the rows into folds, and draws resamples."
)
weights_option = click.option("--weights", metavar="COLUMN", help="Count each row as often as this column says.")
missing_option = click.option(
    "--missing", type=click.Choice(MISSING), default="error", help="What to do with incomplete rows. [default: error]"
)


def with_whole_file(options: Options, file: str | None) -> Options:
    """The DATA of models that are solved is a bare `--data FILE`."""
    files = [*filter(None, [file]), *options.data.get(WHOLE_MODEL, ())]
    return replace(options, data={**options.data, WHOLE_MODEL: files}) if file else options


def write_table(path: Path, table: ReportTable, content: Callable[[], Mapping[str, Any]]) -> None:
    suffix = path.suffix.lower()
    write_file(path, WRITERS[suffix](table) if suffix in WRITERS else json_text(content()) + "\n")


def deliver(
    trials: Trials,
    model: ResolvedModel,
    options: Options,
    outputs: Outputs,
    out: Path | None,
    columns: str | None,
    pictures: Callable[[ReportTable], Sequence[Picture]],
) -> None:
    """Print, write and draw, and end with status 1 if no row was solved. Only a complete run replaces a file."""
    is_solved = any(row.status in SUCCESSES for row in trials.rows)
    names = [name.strip() for name in columns.split(",")] if columns and is_solved else []
    try:
        table, slip = chosen_table(trials, names) if names else reading_table(trials), None
    except UsageError as error:  # the columns are known only now, and a long run is not thrown away for a name
        table, slip, names = reading_table(trials), error, []
    further = agreement_tables(trials) if compares_rankings(trials) and not names else ()
    blocks: list[Block] = [table, *further, remarks(trials, table)]
    if out is not None:
        out = beside(out, "rows") if slip or trials.is_interrupted or not is_solved else out
        is_whole = not names and out.suffix.lower() != ".tex"
        write_table(out, full_table(trials) if is_whole else table, lambda: trials_object(trials))
    if options.json:
        show_json(trials_object(trials))
    else:
        show(blocks)
    if trials.is_interrupted:
        tell(f"interrupted after {len(trials.rows):,} of {counted(trials.planned, 'cell')}")
        raise click.exceptions.Exit(INTERRUPTED)
    if slip:
        raise slip
    outputs.write(
        model, lambda: blocks, lambda: pictures(table) if names else _places(trials) or pictures(table), is_solved
    )
    if not is_solved:
        raise click.exceptions.Exit(1 if any(row.error is None for row in trials.rows) else 2)


def _places(trials: Trials) -> list[Picture]:
    from fuzzydsl.report.plots.places import places_picture

    return [places_picture(trials)] if trials.rankings else []


def drawn_headers(table: ReportTable, columns: str | None) -> list[str]:
    """The columns of numbers that were asked for, or else a fit's chief measures, or the first few."""
    pairs = list(zip(table.headers, table.columns, strict=True))[table.keys :]
    numeric = [header for header, cells in pairs if any(isinstance(cell, float) for cell in cells)]
    if columns:
        return numeric
    return [header for header in numeric if "hamming" not in numeric or header in _DRAWN_MEASURES][:_MOST_PICTURES]
