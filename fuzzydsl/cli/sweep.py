"""`fuzzydsl sweep`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzzydsl.api.model import load
from fuzzydsl.api.trials import fitting_of
from fuzzydsl.cli import tabulating
from fuzzydsl.cli.options import Options, pairs, some_options
from fuzzydsl.cli.outputs import Outputs, output_options
from fuzzydsl.errors import UsageError
from fuzzydsl.regression.trials import sweep_grid
from fuzzydsl.report.tables import Table
from fuzzydsl.run.grids import axis_of

if TYPE_CHECKING:
    from fuzzydsl.report.plots.canvas import Picture


@click.command()
@click.argument("words", metavar="[solve|fit] MODEL [DATA FORMULA]", nargs=-1, required=True)
@click.option(
    "--over",
    metavar="NAME=VALUES",
    multiple=True,
    required=True,
    callback=pairs,
    help="A list such as 1,2,5, or FIRST:LAST:STEP with both ends. Repeat it for a grid.",
)
@tabulating.cv_option
@tabulating.seed_option
@tabulating.out_option
@tabulating.columns_option
@some_options(*tabulating.OPTIONS)
@output_options
def sweep(
    words: Sequence[str],
    over: Mapping[str, str],
    cv: str | None,
    seed: int,
    out: Path | None,
    columns: str | None,
    options: Options,
    outputs: Outputs,
) -> None:
    """Solve or fit a model for each value of its parameters.

    It fits if it is given DATA, or if MODEL has a `formula` statement. A cell that fails is a row with its status,
    and Ctrl-C keeps the cells that are done.
    """
    verb, (model, *rest) = (words[0], words[1:]) if words[0] in ("solve", "fit") and words[1:] else (None, words)
    if len(rest) > (0 if verb == "solve" else 2):
        raise UsageError(f"`{rest[-1]}` is one argument too many", help="put a formula or a list in quotes")
    resolved, context = load(model).resolved, options.context()
    data, formula = [*rest, None, None][:2]
    fits = verb == "fit" or (verb is None and bool(rest or resolved.formula))
    if cv is not None and not fits:
        raise UsageError("--cv is for a sweep of fits", help="give DATA and FORMULA after the model")
    grid = {name: axis_of(resolved, name, text) for name, text in over.items()}
    tabulating.refuse_overwriting(out, [*rest[:1], *options.data.values()])
    fitting = fitting_of(data, formula, cv, seed) if fits else None
    trials = sweep_grid(resolved, grid, options.inputs(resolved), fitting, context)
    tabulating.refuse_overwriting(out, tabulating.files_read(context, [resolved]))
    tabulating.deliver(trials, resolved, options, outputs, out, columns, lambda table: _pictures(table, columns))


def _pictures(table: Table, columns: str | None) -> list[Picture]:
    from fuzzydsl.report.plots.curves import curve_pictures

    return curve_pictures(table, tabulating.drawn_headers(table, columns))
