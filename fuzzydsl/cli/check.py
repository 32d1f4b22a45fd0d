"""`fuzzydsl check`."""

from __future__ import annotations

import click

from fuzzydsl.builtins import signatures
from fuzzydsl.cli.options import Options, some_options
from fuzzydsl.cli.terminal import show, show_json, tell
from fuzzydsl.errors import FuzzyError
from fuzzydsl.report.json_form import FORMAT
from fuzzydsl.resolve.loader import load_model


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@some_options("limits", "json")
def check(models: tuple[str, ...], options: Options) -> None:
    """Test syntax, names and cycles, with no data."""
    sound = []
    for model in models:
        try:
            load_model(model, signatures())
        except FuzzyError as error:
            tell(str(error))
        else:
            sound.append(model)
    if not options.json and sound:
        show([[f"{model}: ok" for model in sound]])
    if len(sound) < len(models):
        raise click.exceptions.Exit(2)
    if options.json:
        show_json({"format": FORMAT, "status": "ok", "models": sound})
