"""The options that every solving command shares, gathered into one object."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from fuzzydsl import limits, timings
from fuzzydsl.api.options import context_of
from fuzzydsl.cli.terminal import ProgressBar, tell
from fuzzydsl.errors import UsageError
from fuzzydsl.report.tables import Table
from fuzzydsl.report.text import text_of
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.context import Context
from fuzzydsl.run.execution import SUCCESSES
from fuzzydsl.run.inputs import check_inputs, setting

Command = Callable[..., Any]


@dataclass(frozen=True)
class Options:
    values: Mapping[str, str] = field(default_factory=dict)  # `--set`, as typed
    data: Mapping[str, str] = field(default_factory=dict)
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
        files = {name: Path(path).expanduser() for name, path in self.data.items()}
        return {**files, **{name: setting(model, name, text) for name, text in self.values.items()}}

    def context(self) -> Context:
        names = ("solver", "time_limit", "margin", "node_limit", "jobs", "cluster", "ranges", "duals", "uniqueness")
        chosen = {name: getattr(self, name) for name in names}
        passed = {name: _number_or_word(text) for name, text in self.solver_options.items()}
        return replace(context_of(**chosen, options=passed), progress=ProgressBar())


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


def _repeatable(flag: str, name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, name, metavar=metavar, multiple=True, callback=pairs, help=help)


_POSITIVE = click.FloatRange(0, min_open=True)
_OPTIONS = {
    "values": _repeatable("--set", "values", "NAME=VALUE", "Give a parameter or set an expression, or a bare label."),
    "data": _repeatable("--data", "data", "NAME=FILE", "Fill it from a table, or from a folder of documents."),
    "solver": click.option("--solver", metavar="NAME", help="highs, ipopt, or any solver that Pyomo knows."),
    "solver_options": _repeatable("--option", "solver_options", "NAME=VALUE", "Pass an option to the solver."),
    "time_limit": click.option(
        "--time-limit", type=_POSITIVE, metavar="SECONDS", help="Stop with the best answer so far."
    ),
    "margin": click.option("--margin", type=_POSITIVE, metavar="X", help="By how much a strict ranking must hold."),
    "node_limit": click.option(
        "--node-limit", type=click.IntRange(1), metavar="N", help="The most nodes to search for either-or choices."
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
                return command(options=options, **arguments)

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
        tell(text_of([Table(("stage", "seconds"), (list(stages), [f"{each:.3f}" for each in stages.values()]))]))
