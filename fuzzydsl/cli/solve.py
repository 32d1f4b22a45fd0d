"""`fuzzydsl solve`."""

from __future__ import annotations

import click

from fuzzydsl.api.model import load
from fuzzydsl.cli.options import Options, finish, solving_options
from fuzzydsl.cli.terminal import show, show_json
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.report.json_form import result_object
from fuzzydsl.report.results import result_blocks
from fuzzydsl.run.running import run_model


@click.command()
@click.argument("model")
@solving_options
def solve(model: str, options: Options) -> None:
    """Solve a model file or a template."""
    resolved = load(model).resolved
    run = run_model(Frame(resolved, options.inputs(resolved), options.context()))
    if options.json:
        show_json(result_object(run))
    else:
        show(result_blocks(run))
    finish(run.status)
