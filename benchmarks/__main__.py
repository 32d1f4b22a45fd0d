"""The command."""

from __future__ import annotations

import time
from pathlib import Path

import click

from benchmarks import (
    chart,
    curves,
    folds,
    fronts,
    inference,
    integers,
    kinds,
    programs,
    quadratic,
    rankings,
    reading,
    regression,
    resumes,
    sparse,
    startup,
    table,
)
from benchmarks.measuring import Bench, processor_time

GROUPS = {
    group.__name__: group
    for group in (
        regression.tanaka,
        regression.small,
        regression.from_csv,
        reading.reading,
        regression.deviations,
        regression.squares,
        regression.conflict,
        folds.leave_one_out,
        programs.transport,
        programs.small_programs,
        quadratic.sparse_qp,
        sparse.joins,
        sparse.network,
        sparse.banded,
        sparse.recurrence,
        sparse.refusals,
        integers.knapsacks,
        fronts.front,
        rankings.ranking,
        kinds.kinds,
        startup.startup,
        curves.curves,
        inference.inference,
        resumes.resumes,
    )
}


@click.command(epilog=f"The groups are {', '.join(GROUPS)}.")
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)), metavar="[GROUP]...")
@click.option("--smoke", is_flag=True, help="Use tiny sizes, only to see that everything runs and agrees.")
@click.option("--cpu", is_flag=True, help="Measure processor time, which a busy machine disturbs less.")
@click.option(
    "--docs",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Put the table in this folder's performance.md, and draw the chart in its images.",
)
def main(groups: tuple[str, ...], smoke: bool, cpu: bool, docs: Path | None) -> None:
    """Time fuzzydsl beside its peers, in the given groups of rows or in all of them."""
    if docs and groups:
        raise click.UsageError("--docs takes the whole table, so name no group")
    bench = Bench(smoke, processor_time if cpu else time.perf_counter)
    lines = [table.setting("Processor time" if cpu else "Wall time"), "", table.HEADER]
    click.echo("\n".join(lines))
    for name in groups or GROUPS:
        for row in GROUPS[name](bench):
            lines.append(table.line(row))
            click.echo(lines[-1])
    if docs:
        table.put_in(docs / "performance.md", "\n".join(lines))
        chart.draw(bench, docs / "images/time-against-rows.png")


if __name__ == "__main__":
    main()
