"""`fuzzydsl templates`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from difflib import get_close_matches
from itertools import groupby
from pathlib import Path

import click

from fuzzydsl.api.model import load
from fuzzydsl.cli.options import Options, some_options
from fuzzydsl.cli.terminal import show, show_json
from fuzzydsl.errors import UsageError, suggestion
from fuzzydsl.report.catalogue import Template, TemplateInput, catalogue, described, mentioning, named
from fuzzydsl.report.json_form import FORMAT
from fuzzydsl.report.tables import Block, ReportTable
from fuzzydsl.resources import template_paths

_LONGEST_DEFAULT = 32


@click.command()
@click.argument("name", required=False)
@some_options("json")
def templates(name: str | None, options: Options) -> None:
    """List the templates and libraries, or describe one.

    NAME is a template, a name from the literature such as PLR, words to search for, or a model file.
    """
    found = catalogue() if name is None else _found(name)
    if options.json:
        show_json({"format": FORMAT, "templates": list(map(asdict, found))})
    else:
        show(_description(found[0]) if len(found) == 1 else _listing(found))


def _found(name: str) -> list[Template]:
    if name in template_paths() or Path(name).suffix == ".fuzzy":
        return [described(load(name).resolved)]
    every = catalogue()
    if found := named(every, name) or mentioning(every, name):
        return found
    # Only a slip of the pen gets a suggestion. Methods with alike names are not alike.
    slips = [known for each in every for known in (each.name, *each.known_as) if _is_slip(name, known)]
    advice = suggestion(name, slips) or "`fuzzydsl templates` lists them all"
    raise UsageError(f"no template matches `{name}`", help=advice)


def _is_slip(typed: str, known: str) -> bool:
    words, others = (re.split("[-_ ]+", text.casefold().strip()) for text in (typed, known))
    return len(words) == len(others) and all(
        get_close_matches(word, [other], cutoff=0.8) for word, other in zip(words, others, strict=True)
    )


def _listing(found: Sequence[Template]) -> Iterator[Block]:
    width = max(len(each.name) for each in found)
    for family, members in groupby(found, lambda each: each.family):
        yield [family, *(f"  {each.name:{width}}  {each.summary}{_acronyms(each)}" for each in members)]
    yield [
        "`fuzzydsl templates NAME` gives the source, the parameters and a command that runs it, or a library's text."
    ]


def _acronyms(template: Template) -> str:
    acronyms = [name for name in template.known_as if name.isupper()]
    return f" ({', '.join(acronyms)})" if acronyms else ""


def _description(template: Template) -> Iterator[Block]:
    yield [f"{template.name}: {template.summary}" if template.summary else template.name]
    yield template.details.splitlines()
    facts = {
        "Known as": ", ".join(template.known_as),
        "Source": template.source,
        "Extends": ", ".join(template.extends),
        "Imports": ", ".join(template.imports),
    }
    yield [f"{title}: {text}" for title, text in facts.items() if text]
    if template.parameters:
        rows = [(each.heading, each.kind, _default(each), each.help) for each in template.parameters]
        yield ReportTable.of_rows(("parameter", "kind", "default", "meaning"), rows)
    if template.definitions:
        yield [
            f"`import {template.name}` brings in:",
            *(f"  {line}".rstrip() for line in template.definitions.splitlines()),
        ]
    if template.example:
        yield ["Example, from the fuzzydsl folder:", f"  {template.example}"]


def _default(parameter: TemplateInput) -> str:
    text = parameter.default or "(required)"
    return text if len(text) <= _LONGEST_DEFAULT else f"{text[: _LONGEST_DEFAULT - 3]}..."
