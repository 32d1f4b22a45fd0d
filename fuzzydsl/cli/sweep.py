"""`fuzzydsl sweep`."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fuzzydsl.api.model import load
from fuzzydsl.api.trials import fitting_of, is_fit, require_fit
from fuzzydsl.cli import tabulating
from fuzzydsl.cli.options import Options, pairs, some_options, table_argument
from fuzzydsl.cli.outputs import Outputs, files_read, output_options, refuse_overwriting
from fuzzydsl.errors import UsageError
from fuzzydsl.regression.samples import Sampling
from fuzzydsl.regression.trials import sweep_grid
from fuzzydsl.report.tables import ReportTable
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
    help="A list such as 1,2,5, or FIRST:LAST:STEP with both ends. NAME may be one cell, as in weight[price]. "
    "Repeat it for a grid.",
)
@tabulating.weights_option
@tabulating.missing_option
@tabulating.cv_option
@tabulating.seed_option
@tabulating.out_option
@tabulating.columns_option
@some_options(*tabulating.OPTIONS)
@output_options
def sweep(
    words: Sequence[str],
    over: Mapping[str, str],
    weights: str | None,
    missing: str,
    cv: str | None,
    seed: int,
    out: Path | None,
    columns: str | None,
    options: Options,
    outputs: Outputs,
) -> None:
    """Solve or fit a model for each value of its parameters.

    It fits if a regression is given DATA, or has a `formula` statement. A cell that fails is a row with its status,
    and Ctrl-C or SIGTERM keeps the cells that are done.
    """
    verb, (model, *rest) = (words[0], words[1:]) if words[0] in ("solve", "fit") and words[1:] else (None, words)
    if len(rest) > (1 if verb == "solve" else 2):
        raise UsageError(f"`{rest[-1]}` is one argument too many", help="put a formula or a list in quotes")
    resolved, context = load(model).resolved, options.context()
    data, formula = [*rest, None, None][:2]
    fits = verb == "fit" or (verb is None and is_fit([resolved], data, formula))
    options = options if fits else tabulating.with_whole_file(options, data)
    require_fit(fits, cv, sampling := Sampling(weights, missing), "sweep")
    grid = {name: axis_of(resolved, name, text) for name, text in over.items()}
    refuse_overwriting(out, [*rest[:1], *(file for files in options.data.values() for file in files)])
    fitting = fitting_of(table_argument(data), formula, cv, seed, sampling) if fits else None
    with _stopped_by_sigterm():
        trials = sweep_grid(resolved, grid, options.inputs(resolved), fitting, context)
        refuse_overwriting(out, files_read(context, [resolved]))
        tabulating.deliver(trials, resolved, options, outputs, out, columns, lambda table: _pictures(table, columns))


@contextmanager
def _stopped_by_sigterm() -> Iterator[None]:
    """SIGTERM, which a scheduler or `timeout` sends, acts as Ctrl-C but for its exit status."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(number: int, frame: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` sends it twice, and the rows are yet to be written
        raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except (KeyboardInterrupt, click.exceptions.Exit):
        if signal.getsignal(signal.SIGTERM) is interrupt:
            raise
        raise click.exceptions.Exit(128 + signal.SIGTERM) from None
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _pictures(table: ReportTable, columns: str | None) -> list[Picture]:
    from fuzzydsl.report.plots.curves import curve_pictures

    return curve_pictures(table, tabulating.drawn_headers(table, columns))
