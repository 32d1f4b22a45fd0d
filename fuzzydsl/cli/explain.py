"""`fuzzydsl explain`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from fuzzydsl.api.model import load
from fuzzydsl.cli.options import Options, some_options, table_argument
from fuzzydsl.cli.solve import inner_option
from fuzzydsl.cli.terminal import show
from fuzzydsl.errors import UsageError, listing
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.regression.fitting import fitting_frame, lacking_for_regression
from fuzzydsl.report.equivalent import Section, equivalent
from fuzzydsl.report.latex import document, escaped
from fuzzydsl.report.notation import Latex, Notation
from fuzzydsl.report.tables import Block
from fuzzydsl.run.inner import inner_frame, inner_model
from fuzzydsl.run.running import crisp_problem


@click.command()
@click.argument("model")
@click.argument("table", metavar="[DATA]", required=False)
@click.argument("formula", required=False)
@click.option("--latex", is_flag=True, help="Print a LaTeX document.")
@click.option("--all", "in_full", is_flag=True, help="Print every row and term of a large model.")
@click.option("--symbolic", is_flag=True, help="Print indexed algebra in place of numbers. It needs no data.")
@inner_option
@some_options("values", "data", "margin", "limits")
def explain(
    model: str,
    table: str | None,
    formula: str | None,
    latex: bool,
    in_full: bool,
    symbolic: bool,
    inner: str | None,
    options: Options,
) -> None:
    """Print the crisp model, and the rule behind each row.

    A regression template takes DATA and FORMULA, as for `fit`.
    """
    if symbolic:
        from fuzzydsl.report.symbolic.document import symbolic_blocks

        resolved = load(model).resolved
        shown, given = (resolved, list(options.inputs(resolved))) if inner is None else inner_model(resolved, inner)
        return show(symbolic_blocks(shown, shown.name, latex, given))
    frame = _frame(model, table, formula, options)
    frame = frame if inner is None else inner_frame(frame, inner)
    problem = crisp_problem(frame)
    heading, sections = equivalent(problem, options.context().settings, Latex() if latex else Notation(), in_full)
    if not sections:
        heading = f"{problem.name}: a calculation, with no variables of its own"
    calls = [f"`{name}` solves `{target.name}`" for name, target in frame.model.targets.items()]
    opening = [heading, *[f"not shown here: {listing(calls)}; use --inner NAME"] * bool(calls)]
    show(document(_as_latex(opening, sections)) if latex else _as_text(opening, sections))


def _frame(name: str, table: str | None, formula: str | None, options: Options) -> Frame:
    model = load(name).resolved
    inputs, context = options.inputs(model), options.context()
    if table is not None and formula is not None:
        return fitting_frame(model, table_argument(table), formula, inputs, context)
    has_data = model.formula is not None or "y" in inputs or "y" in model.given
    is_open = (
        not lacking_for_regression(model) and not has_data and getattr(model.declarations["y"], "default", 0) is None
    )
    if table is not None or is_open:
        advice = f'run `fuzzydsl explain {name} {table or "DATA"} "y ~ x"`'
        raise UsageError("a regression needs both its data and a formula", help=advice)
    return Evaluator(model, inputs, context)


def _as_text(opening: Sequence[str], sections: Sequence[Section]) -> Iterator[Block]:
    yield opening
    for step, members in groupby(sections, lambda section: section.step):
        lines = [step]
        for section in members:
            lines.append(f"  {section.caption}")
            lines += [f"    {line}" for item in section.lines for line in item.split("\n")]
            lines += [f"    ... and {section.left_out:,} more"] * bool(section.left_out)
        yield lines


def _as_latex(opening: Sequence[str], sections: Sequence[Section]) -> Iterator[Sequence[str]]:
    yield [rf"\section*{{{escaped(opening[0])}}}", *map(escaped, opening[1:])]
    for step, members in groupby(sections, lambda section: section.step):
        yield [rf"\subsection*{{{step.capitalize()}}}"]
        for section in members:
            items = [line for item in section.lines for line in rf"\item[] ${item}$".split("\n")]
            items += [rf"\item[] \dots\ and {section.left_out:,} more"] * bool(section.left_out)
            yield [escaped(section.caption), r"\begin{itemize}\setlength{\itemsep}{0pt}", *items, r"\end{itemize}"]
