"""`fuzzydsl new`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from fuzzydsl.cli.terminal import tell
from fuzzydsl.errors import UsageError, suggestion
from fuzzydsl.report.catalogue import catalogue, named
from fuzzydsl.report.files import write_file
from fuzzydsl.resources import template_paths

_STARTER = '''"""Say here what the model decides."""
set Product = {"chair", "table"}
param profit[Product]: triangular = {"chair": tri(20, 25, 28), "table": tri(50, 60, 80)}
param hours[Product]: triangular = {"chair": tri(2.5, 3, 4), "table": tri(4, 5, 5.5)}
param level: real = 0.8   ## how sure it must be that the hours suffice

var make[Product]: real >= 0

maximize income by expected: sum(profit[p] * make[p] for p in Product)
constraint labour: necessity(sum(hours[p] * make[p] for p in Product) <= 420) >= level
'''


@click.command()
@click.argument("name")
@click.option("--from", "template", metavar="TEMPLATE", help="Start from a copy of this template.")
def new(name: str, template: str | None) -> None:
    """Start the model file NAME.fuzzy."""
    path = Path(name if name.endswith(".fuzzy") else f"{name}.fuzzy")
    text = _STARTER if template is None else _source_of(template).read_text(encoding="utf-8")
    if os.path.lexists(path):
        raise UsageError(f"`{path}` already exists", help="choose another name, or remove that file")
    write_file(path, text)
    tell(f"wrote {path}")


def _source_of(template: str) -> Path:
    paths = template_paths()
    if template in paths:
        return paths[template]
    if len(found := named(catalogue(), template)) == 1:
        return paths[found[0].name]
    advice = suggestion(template, paths) or "`fuzzydsl templates` lists the templates"
    raise UsageError(f"there is no template named `{template}`", help=advice)
