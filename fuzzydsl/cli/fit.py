"""`fuzzydsl fit`."""

from __future__ import annotations

from pathlib import Path

import click

from fuzzydsl.api.fit import Fit
from fuzzydsl.api.model import load
from fuzzydsl.cli.options import Options, finish, solving_options, table_argument
from fuzzydsl.cli.outputs import Outputs, files_read, output_options, refuse_overwriting
from fuzzydsl.cli.tabulating import (
    FILE,
    cv_option,
    missing_option,
    seed_option,
    weights_option,
)
from fuzzydsl.cli.terminal import show, show_json, tell
from fuzzydsl.regression.assessment import assess
from fuzzydsl.regression.bootstrap import Resampling
from fuzzydsl.regression.fitting import fitting_frame, run_fit
from fuzzydsl.regression.samples import Sampling
from fuzzydsl.regression.schemes import Scheme
from fuzzydsl.report.files import check_writable
from fuzzydsl.report.fits import fit_blocks, fit_object
from fuzzydsl.run.execution import SUCCESSES


@click.command()
@click.argument("model")
@click.argument("table", metavar="[DATA]", required=False)
@click.argument("formula", required=False)
@weights_option
@missing_option
@cv_option
@click.option("--bootstrap", type=click.IntRange(2), metavar="N", help="Give percentile ranges over N resamples.")
@seed_option
@click.option("--save", type=FILE, metavar="FILE", help="Keep the fit as a JSON file, for `predict`.")
@solving_options
@output_options
def fit(
    model: str,
    table: str | None,
    formula: str | None,
    weights: str | None,
    missing: str,
    cv: str | None,
    bootstrap: int | None,
    seed: int,
    save: Path | None,
    options: Options,
    outputs: Outputs,
) -> None:
    """Fit a regression to a table.

    FORMULA is such as "tri(low, center, high) ~ area + log(age)". A MODEL with a `formula` statement needs none,
    and DATA then takes the place of its table.
    """
    resolved, context = load(model).resolved, options.context()
    scheme = None if cv is None else Scheme.of(cv, seed)
    if save:
        check_writable(save)
    run = run_fit(
        fitting_frame(
            resolved, table_argument(table), formula, options.inputs(resolved), context, Sampling(weights, missing)
        )
    )
    refuse_overwriting(save, files_read(context, [resolved]))
    assessment = assess(run, scheme, None if bootstrap is None else Resampling(bootstrap, seed))
    if save and run.status in SUCCESSES:
        Fit(run).save(save)
    elif save:
        tell(f"note: {save} was not written, since the fit ended as {run.status}")
    try:
        outputs.write_run(run, lambda: fit_blocks(run, assessment))
    finally:  # a picture that cannot be drawn costs no result
        if options.json:
            show_json(fit_object(run, assessment))
        else:
            show(fit_blocks(run, assessment))
    finish(run.status)
