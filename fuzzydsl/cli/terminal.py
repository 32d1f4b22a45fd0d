"""Results on stdout; messages and progress on stderr."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from time import monotonic
from typing import Any

import click

from fuzzydsl.report.json_form import json_text
from fuzzydsl.report.tables import Block
from fuzzydsl.report.text import text_of, visible

_ROWS_ON_A_TERMINAL = 200
_QUIET_SECONDS = 0.5
_COLOURS = {"error:": "red", "note:": "yellow", "help:": "cyan"}
_LEADS = re.compile(f"^({'|'.join(_COLOURS)})", re.MULTILINE)


def show(blocks: Iterable[Block]) -> None:
    """Print paragraphs and tables. A terminal gets the two ends of a long table; a pipe or a file gets all of it."""
    is_terminal = sys.stdout.isatty()
    text = text_of(blocks, _ROWS_ON_A_TERMINAL if is_terminal else None)
    click.echo(_coloured(text) if is_terminal else text)


def show_json(content: Mapping[str, Any]) -> None:
    click.echo(json_text(content))


def tell(message: str) -> None:
    click.echo(_coloured("\n".join(map(visible, message.split("\n")))), err=True)


def _coloured(text: str) -> str:
    return _LEADS.sub(lambda lead: click.style(lead[0], fg=_COLOURS[lead[0]], bold=True), text)


class ProgressBar:
    """A `Context.progress` that draws the outermost run of steps, once it has lasted long enough to be noticed."""

    def __init__(self) -> None:
        self._is_busy = False

    def __call__(self, steps: Iterable[Any], title: str, total: int | None) -> Iterable[Any]:
        return steps if self._is_busy or not sys.stderr.isatty() else self._tracked(iter(steps), title, total)

    def _tracked(self, steps: Iterator[Any], title: str, total: int | None) -> Iterator[Any]:
        self._is_busy, started = True, monotonic()
        try:
            for done, step in enumerate(steps, 1):
                yield step
                if monotonic() - started > _QUIET_SECONDS and done != total:
                    yield from _drawn(steps, title, done, total)
                    return
        finally:
            self._is_busy = False


def _drawn(steps: Iterator[Any], title: str, done: int, total: int | None) -> Iterator[Any]:
    from rich import progress
    from rich.console import Console

    name = progress.TextColumn("{task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(visible(title), total=total, completed=done)
        for step in steps:
            bar.advance(task)
            yield step
