"""`fuzzydsl solve`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import click

from fuzzydsl.builtins import signatures
from fuzzydsl.cli.main import INTERRUPTED
from fuzzydsl.cli.options import Options, finish, pairs, solving_options
from fuzzydsl.cli.outputs import Outputs, beside, files_read, output_options, refuse_overwriting
from fuzzydsl.cli.terminal import show, show_json, tell
from fuzzydsl.errors import UsageError
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.report.exports import check_tables_file, without_zeros, write_tables
from fuzzydsl.report.files import check_writable
from fuzzydsl.report.json_form import result_object
from fuzzydsl.report.results import note_lines, result_blocks
from fuzzydsl.resolve.loader import load_model
from fuzzydsl.resolve.shows import show_also
from fuzzydsl.run.execution import require_one_plan
from fuzzydsl.run.front import chosen_plan, require_front, solve_model
from fuzzydsl.run.inner import inner_frame, inner_model
from fuzzydsl.run.running import crisp_problem
from fuzzydsl.solvers.solution import Settings

_INNER = "name one of its solves with `--inner NAME`"
inner_option = click.option("--inner", metavar="NAME", help="Turn to one solve inside the model, such as `plan[0.5]`.")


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
@click.option("--points", type=click.IntRange(2), metavar="N", help="Take N well-spread points of a Pareto front.")
@click.option("--plan", type=click.IntRange(1), metavar="N", help="Also show the plan at the Nth point of the front.")
@click.option("--show", "also", metavar="NAME,...", help="Also print these values, or with `all` every `let`.")
@click.option(
    "--out", "-o", type=click.Path(path_type=Path), metavar="FILE", help="Write the tables as .xlsx, .csv or .tex."
)
@click.option("--no-zeros", is_flag=True, help="Leave the zeros out of the tables.")
@inner_option
def solve(
    model: str,
    options: Options,
    outputs: Outputs,
    write: Path | None,
    reviews: Mapping[str, str],
    points: int | None,
    plan: int | None,
    also: str | None,
    out: Path | None,
    no_zeros: bool,
    inner: str | None,
) -> None:
    """Solve a model file or a template."""
    resolved = load_model(model, signatures())
    if also:
        show_also(resolved if inner is None else inner_model(resolved, inner)[0], also)
    inputs = options.inputs(resolved)
    if write:
        check_writable(write)
    if out:
        check_tables_file(out)
    for name, file in reviews.items():
        from fuzzydsl.cli.review import review

        if review(Evaluator(resolved, inputs, options.context()), name, path := Path(file).expanduser()):
            inputs[name] = path
    context = replace(options.context(), points=points)
    frame: Frame = Evaluator(resolved, inputs, context)
    if inner is not None:
        frame = inner_frame(frame, inner)
    elif context.settings.duals and resolved.targets and not resolved.variables:
        tell(f"note: `{resolved.name}` has no prices of its own; {_INNER}")
    if write:
        _export(frame, write, context.settings)
    if plan is not None:
        require_front(frame.model, "a plan")
    run = solve_model(frame)
    if plan is not None and run.front is not None and plan <= len(run.front.plans):
        run = replace(run.front.plans[plan - 1], status=run.status, notes=run.notes, front=run.front)
    refuse_overwriting(out, files_read(context, [resolved]))
    if out and (run.has_answer or run.front):
        is_missing = plan is not None and run.front is not None and plan > len(run.front.plans)
        out = beside(out, "tables") if run.status == "limit" or is_missing else out
        write_tables(out, run, result_blocks(run), not no_zeros)
    elif out:
        tell(f"note: {out} was not written, since there is no answer")
    try:
        outputs.write_run(run, lambda: result_blocks(run))
    finally:  # a picture that cannot be drawn costs no result
        if options.json:
            show_json(result_object(run))
        else:
            blocks = result_blocks(run, [["`--plan N` shows the plan at a point"]] * bool(run.front and not plan))
            show(without_zeros(blocks) if no_zeros else blocks)
    if any(note.code == "interrupted" for note in run.notes):
        raise click.exceptions.Exit(INTERRUPTED)
    if plan is not None and run.front is not None:
        chosen_plan(run, plan)  # a number past the end is refused only now, so that the front is not lost
    finish(run.status)


def _export(frame: Frame, path: Path, settings: Settings) -> None:
    from fuzzydsl.solvers.export.files import write

    require_one_plan(frame)
    problem = crisp_problem(frame)
    if not problem.variables:
        message = f"`{problem.name}` has no variables of its own, so there is no crisp model to write"
        raise UsageError(message, help=_INNER if frame.model.targets else None)
    for line in note_lines(write(problem, path, settings)):
        tell(line)
