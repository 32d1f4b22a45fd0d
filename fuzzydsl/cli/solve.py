"""`fuzzydsl solve`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import click

from fuzzydsl.cli.options import Options, finish, pairs, solving_options
from fuzzydsl.cli.outputs import Outputs, output_options
from fuzzydsl.cli.terminal import show, show_json, tell
from fuzzydsl.errors import UsageError
from fuzzydsl.evaluate.builtins import signatures
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.report.files import check_writable
from fuzzydsl.report.json_form import result_object
from fuzzydsl.report.results import note_lines, result_blocks
from fuzzydsl.resolve.loader import load_model
from fuzzydsl.run.running import crisp_problem, run_model
from fuzzydsl.solvers.solution import Settings


@click.command()
@click.argument("model")
@solving_options
@output_options
@click.option(
    "--write", type=click.Path(path_type=Path), metavar="FILE", help="Also write the crisp model as .lp, .mps or .nl."
)
@click.option(
    "--review",
    "reviews",
    metavar="NAME=FILE",
    multiple=True,
    callback=pairs,
    help="Accept or replace each computed cell of a parameter, and save the changes in FILE.",
)
def solve(model: str, options: Options, outputs: Outputs, write: Path | None, reviews: Mapping[str, str]) -> None:
    """Solve a model file or a template."""
    resolved = load_model(model, signatures())
    inputs = options.inputs(resolved)
    if write:
        check_writable(write)
    for name, file in reviews.items():
        from fuzzydsl.cli.review import review

        if review(Frame(resolved, inputs, options.context()), name, path := Path(file).expanduser()):
            inputs[name] = path
    context = options.context()
    frame = Frame(resolved, inputs, context)
    if write:
        _export(frame, write, context.settings)
    run = run_model(frame)
    outputs.write_run(run, lambda: result_blocks(run))
    if options.json:
        show_json(result_object(run))
    else:
        show(result_blocks(run))
    finish(run.status)


def _export(frame: Frame, path: Path, settings: Settings) -> None:
    from fuzzydsl.solvers.export import write

    problem = crisp_problem(frame)
    if not problem.variables:
        raise UsageError(f"`{problem.name}` has no variables of its own, so there is no crisp model to write")
    for line in note_lines(write(problem, path, settings)):
        tell(line)
