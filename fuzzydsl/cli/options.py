"""The options that every solving command shares, gathered into one object."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from fuzzydsl import limits, timings
from fuzzydsl.api.options import context_of
from fuzzydsl.builtins import signatures
from fuzzydsl.cli.terminal import ProgressBar, tell
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import FuzzyError, Source, UsageError
from fuzzydsl.evaluate.binding.sources import as_file
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.report.tables import ReportTable
from fuzzydsl.report.text import text_of
from fuzzydsl.resolve.loader import load_text
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import SUCCESSES
from fuzzydsl.run.inputs import check_inputs, data_file, setting
from fuzzydsl.run.running import reading
from fuzzydsl.syntax.nodes import WHOLE_MODEL

Command = Callable[..., Any]
READINGS = "fuzzydsl.readings"


@dataclass(frozen=True)
class Options:
    values: Mapping[str, str] = field(default_factory=dict)  # `--set`, as typed
    data: Mapping[str, Sequence[str]] = field(default_factory=dict)  # only the whole model takes several files
    limits: Mapping[str, str] = field(default_factory=dict)
    solver: str | None = None
    solver_options: Mapping[str, str] = field(default_factory=dict)
    time_limit: float | None = None
    margin: float | None = None
    node_limit: int | None = None
    jobs: int | None = None
    cluster: str | None = None
    ranges: bool = False
    duals: bool = False
    uniqueness: bool = True
    timings: bool = False
    json: bool = False

    def inputs(self, model: ResolvedModel) -> dict[str, object]:
        """What `--set` and `--data` give a model."""
        for name in self.values.keys() & self.data.keys():
            raise UsageError(f"`{name}` is given by both --set and --data", help="leave one out")
        check_inputs(model, self.data)
        given = {name: tuple(data_file(model, name, text) for text in texts) for name, texts in self.data.items()}
        files = {name: each if name == WHOLE_MODEL else each[0] for name, each in given.items()}
        return {**files, **{name: setting(model, name, text) for name, text in self.values.items()}}

    def context(self) -> Context:
        names = ("solver", "time_limit", "margin", "node_limit", "jobs", "cluster", "ranges", "duals", "uniqueness")
        chosen = {name: getattr(self, name) for name in names}
        passed = {name: _number_or_word(text) for name, text in self.solver_options.items()}
        return replace(
            context_of(**chosen, options=passed), progress=ProgressBar(), is_command=True, readings=_readings()
        )


def pairs(context: click.Context, option: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    """The callback of a repeatable `NAME=VALUE` option."""
    found: dict[str, str] = {}
    for text in given:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise UsageError(f"`{option.opts[0]} {text}` is not of the form {option.metavar}")
        if name in found:
            raise UsageError(f"`{option.opts[0]}` gives `{name}` twice", help="leave one out")
        found[name] = value
    return found


def _files(context: click.Context, option: click.Parameter, given: Iterable[str]) -> dict[str, list[str]]:
    """A file may have `=` in its name, and a call of `read` has one in its arguments."""
    unnamed = [text for text in given if text and (not re.match(r"[^(/]*=", text) or os.path.isfile(text))]
    named = pairs(context, option, [text for text in given if text not in unnamed])
    return {name: [text] for name, text in named.items()} | ({WHOLE_MODEL: unnamed} if unnamed else {})


def table_argument(text: str | None) -> Path | TableSource | None:
    """The DATA of a fit or a prediction: a file, or a call of `read`."""
    if text is None or not text.startswith("read("):
        return None if text is None else Path(text)
    frame = Evaluator(model := load_text(Source("model", "", Path()), signatures()), {}, Context())
    with reading():
        return as_file(frame, data_file(model, WHOLE_MODEL, text), WHOLE_MODEL) or Path(text)


def _readings() -> dict[tuple[str, str], str]:
    """What the command has read from files."""
    context = click.get_current_context(silent=True)
    return context.meta.setdefault(READINGS, {}) if context else {}


def _repeatable(flag: str, name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, name, metavar=metavar, multiple=True, callback=pairs, help=help)


_POSITIVE = click.FloatRange(0, min_open=True)
_OPTIONS = {
    "values": _repeatable("--set", "values", "NAME=VALUE", "Give a parameter or set an expression, or a bare label."),
    "data": click.option(
        "--data",
        metavar="[NAME=]FILE",
        multiple=True,
        callback=_files,
        help="Fill the model, or one parameter, from a table, a call of read(...) or a folder of documents.",
    ),
    "solver": click.option("--solver", metavar="NAME", help="highs, ipopt, or any solver that Pyomo knows."),
    "solver_options": _repeatable("--option", "solver_options", "NAME=VALUE", "Pass an option to the solver."),
    "time_limit": click.option(
        "--time-limit", type=_POSITIVE, metavar="SECONDS", help="Stop with the best answer so far."
    ),
    "margin": click.option("--margin", type=_POSITIVE, metavar="X", help="By how much a strict ranking must hold."),
    "node_limit": click.option(
        "--node-limit", type=click.IntRange(1), metavar="N", help="The most nodes to search for disjunctions."
    ),
    "limits": _repeatable("--limit", "limits", "NAME=N", f"Change a size limit: {', '.join(limits.DEFAULTS)}."),
    "jobs": click.option("--jobs", type=click.IntRange(1), metavar="N", help="Run independent solves in N processes."),
    "cluster": click.option("--cluster", metavar="ADDRESS", help="Run independent solves on a Dask cluster."),
    "ranges": click.option("--ranges", is_flag=True, help="Give each variable's range over all optima."),
    "duals": click.option("--duals", is_flag=True, help="Give each constraint's shadow price."),
    "uniqueness": click.option(
        "--no-uniqueness", "uniqueness", flag_value=False, default=True, help="Skip the test for other optima."
    ),
    "timings": click.option("--timings", is_flag=True, help="Say where the time went."),
    "json": click.option("--json", is_flag=True, help="Print one JSON object."),
}


def some_options(*names: str) -> Callable[[Command], Command]:
    """Give a command these fields of `Options` on its command line, and pass it the whole as `options`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**arguments: Any) -> Any:
            options = Options(**{name: arguments.pop(name) for name in names})
            allowed = {name: _count(name, text) for name, text in options.limits.items()}
            with limits.with_limits(**allowed), _timed() if options.timings else nullcontext():
                try:
                    return command(options=options, **arguments)
                except FuzzyError:
                    _readings().clear()  # an error stands alone
                    raise
                finally:
                    for line in _readings().values():
                        tell(line)

        for name in reversed(names):
            with_options = _OPTIONS[name](with_options)  # type: ignore[assignment]
        return with_options

    return decorate


solving_options = some_options(*(each.name for each in fields(Options)))


def finish(status: str) -> None:
    """End a command with exit status 1 unless its model was solved."""
    if status not in SUCCESSES:
        raise click.exceptions.Exit(1)


def _number_or_word(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _count(name: str, text: str) -> int:
    number = _number_or_word(text)
    if not isinstance(number, int | float) or not 1 <= number < float("inf"):
        raise UsageError(f"the limit `{name}` cannot be `{text}`", help="give a count, such as 1000000 or 1e9")
    return int(number)


@contextmanager
def _timed() -> Iterator[None]:
    seconds: dict[str, float] = {}
    try:
        with timings.recording() as seconds:
            yield
    finally:
        stages = {
            **dict(sorted(seconds.items(), key=lambda stage: stage[0] == "other")),
            "total": sum(seconds.values()),
        }
        tell(text_of([ReportTable(("stage", "seconds"), (list(stages), [f"{each:.3f}" for each in stages.values()]))]))
