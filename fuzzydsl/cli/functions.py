"""`fuzzydsl functions`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

import click

from fuzzydsl.cli.options import Options, some_options
from fuzzydsl.cli.terminal import show, show_json
from fuzzydsl.errors import UsageError, suggestion
from fuzzydsl.report.functions import FunctionEntry, function_entries
from fuzzydsl.report.json_form import FORMAT
from fuzzydsl.report.tables import Block


@click.command()
@click.argument("name", required=False)
@some_options("json")
def functions(name: str | None, options: Options) -> None:
    """List the built-in functions, or describe one.

    NAME is a function, or words to search for. `fuzzydsl templates` lists the libraries, which define more.
    """
    every = function_entries()
    words = (name or "").casefold().split()
    found = [each for each in every if each.name == name] or [
        each for each in every if all(word in f"{each.name} {each.family} {each.help}".casefold() for word in words)
    ]
    if not found:
        advice = suggestion(str(name), (each.name for each in every)) or "`fuzzydsl functions` lists them all"
        raise UsageError(f"no built-in function matches `{name}`", help=advice)
    if options.json:
        show_json({"format": FORMAT, "functions": list(map(asdict, found))})
    else:
        show(_listing(found))


def _listing(found: Sequence[FunctionEntry]) -> Iterator[Block]:
    for family, members in groupby(found, lambda each: each.family):
        lines = [family]
        for each in members:
            lines += [f"  {each.usage}", *(f"      {line}" for line in textwrap.wrap(each.help, 90))]
        yield lines
