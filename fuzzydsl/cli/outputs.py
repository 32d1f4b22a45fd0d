"""`--plot` and `--report`, for any command that has results to draw."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fuzzydsl.cli.main import COMMAND_LINE
from fuzzydsl.cli.options import READINGS, Command
from fuzzydsl.cli.terminal import tell
from fuzzydsl.errors import UsageError, missing_extra
from fuzzydsl.report.files import check_writable, unused, write_file
from fuzzydsl.report.page import page_of
from fuzzydsl.report.tables import Block
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import Run
from fuzzydsl.timings import stage

if TYPE_CHECKING:
    from fuzzydsl.report.plots.canvas import Picture


@dataclass(frozen=True)
class Outputs:
    """The picture and the page that were asked for. With neither it is false, and matplotlib is never imported."""

    plot: Path | None
    report: Path | None

    def __bool__(self) -> bool:
        return bool(self.plot or self.report)

    def check(self) -> None:
        """Refuse before the run what could not be written after it."""
        if self.plot:
            from fuzzydsl.report.plots.canvas import image_format

            image_format(self.plot)
            check_writable(self.plot)
        if self.report:
            if self.report.suffix.lower() not in (".html", ".htm"):
                raise UsageError(f"a report is a web page, not `{self.report.name}`", help="end the name in .html")
            check_writable(self.report)

    def write_run(self, run: Run, blocks: Callable[[], Iterable[Block]]) -> None:
        def pictures() -> Sequence[Picture]:
            from fuzzydsl.report.plots.choosing import pictures_of

            return pictures_of(run)

        self.write(run.frame.model, blocks, pictures, run.has_answer or run.front is not None, run.status == "limit")

    def write(
        self,
        model: ResolvedModel,
        blocks: Callable[[], Iterable[Block]],
        pictures: Callable[[], Sequence[Picture]],
        has_answer: bool,
        is_partial: bool = False,
    ) -> None:
        """A run with no answer has no picture. Its report, and what a limit leaves, replace no earlier file."""
        if not self:
            return
        with stage("draw"):
            drawn = pictures() if find_spec("matplotlib") else []
            if self.plot and has_answer:
                from fuzzydsl.report.plots.canvas import figure_of, save

                save(figure_of(drawn), beside(self.plot, "pictures") if is_partial else self.plot)
            elif self.plot:
                tell(f"note: {self.plot} was not written, since there is no answer")
            if self.report and (has_answer or not self.report.exists()):
                read = list(click.get_current_context().meta.get(READINGS, {}).values())
                command = shlex.join(click.get_current_context().meta[COMMAND_LINE])
                path = beside(self.report, "results") if is_partial else self.report
                write_file(path, page_of(model, [*blocks(), *filter(None, [read])], drawn, command))
                if not find_spec("matplotlib"):
                    tell(f"note: {missing_extra('a report with figures', 'matplotlib', 'plot').message}")
            elif self.report:
                tell(f"note: {self.report} was left as it is, since there is no answer")


def files_read(context: Context, models: Iterable[ResolvedModel]) -> list[str]:
    return [
        *(name for name, _ in context.files),
        *(each["name"] for model in models for each in model.sources["files"]),
    ]


def refuse_overwriting(target: Path | None, inputs: Iterable[str | Path]) -> None:
    if target is not None and target.exists() and any(Path(each).exists() and target.samefile(each) for each in inputs):
        raise UsageError(f"`{target}` is read by this run, so it is not overwritten", help="choose another name")


def beside(earlier: Path, what: str) -> Path:
    """Where an incomplete run writes, so that it replaces no file. The user is told if that is another name."""
    if (path := unused(earlier)) != earlier:
        tell(f"note: {earlier} was left as it is; these {what} are in {path}")
    return path


def output_options(command: Command) -> Command:
    """Give a command `--plot` and `--report`, and pass it both as `outputs`."""
    file = click.Path(path_type=Path, readable=False)

    @click.option("--plot", type=file, metavar="FILE", help="Draw the results in a .png, .svg or .pdf file.")
    @click.option("--report", type=file, metavar="FILE", help="Write the model, results and figures as one .html page.")
    @wraps(command)
    def with_outputs(plot: Path | None, report: Path | None, **arguments: Any) -> Any:
        outputs = Outputs(plot, report)
        outputs.check()
        return command(outputs=outputs, **arguments)

    return with_outputs
