"""The `fuzzydsl` command: finding a sub-command, and turning every way that it can end into an exit status."""

from __future__ import annotations

import atexit
import gc
import io
import logging
import os
import sys
import threading
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import click

from fuzzydsl.errors import FuzzyError, UsageError, suggestion

# Each is a module of this package, and the command in it. Its summary is here so that `--help` imports none.
COMMANDS = {
    "solve": "Solve a model file or a template.",
    "fit": "Fit a regression to a table.",
    "predict": "Estimate new rows from a saved fit.",
    "compare": "Tabulate several regressions, rankings or other models on the same data.",
    "sweep": "Solve or fit a model for each value of its parameters.",
    "check": "Test syntax, names and cycles, with no data.",
    "explain": "Print the crisp model, and the rule behind each row.",
    "templates": "List the templates and libraries, or describe one.",
    "functions": "List the built-in functions, or describe one.",
    "new": "Start the model file NAME.fuzzy.",
}
FAULT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
COMMAND_LINE = "fuzzydsl.command_line"  # its key in click's `meta`


class _Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            advice = suggestion(cmd_name, COMMANDS) or f"the commands are {', '.join(COMMANDS)}"
            if cmd_name.endswith(".fuzzy"):
                advice = f"run `fuzzydsl solve {cmd_name}`"
            raise UsageError(f"there is no command `{cmd_name}`", help=advice)
        return getattr(import_module(f"fuzzydsl.cli.{cmd_name}"), cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="fuzzydsl", message="%(prog)s %(version)s")
def fuzzydsl() -> None:
    """Fuzzy optimisation, regression and decisions.

    MODEL is a .fuzzy file or the name of a template. The exit status is 0 if it is solved; 1 if it is infeasible
    or unbounded, or a limit is reached; and 2 for a fault in the model, the data or the call.
    """


def main() -> NoReturn:
    gc.set_threshold(100_000)  # imports and long results make many objects, and hardly any garbage
    _reserve_stdout()
    status = run(sys.argv[1:])
    if status in (FAULT, PIPE_CLOSED) and sys.stdout is not None:
        # Python would try once more to write what a closed pipe or a full disk has refused, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if any(thread.name == "HiGHS" for thread in threading.enumerate()):
        # It has not stopped yet, and would abort the process if it called back while Python shuts down.
        atexit.register(os._exit, status)
    gc.freeze()  # or Python would search every object for garbage as it ends, which is a fifth of a small run
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    try:
        with fuzzydsl.make_context("fuzzydsl", list(arguments) or ["--help"]) as context:
            context.meta[COMMAND_LINE] = ["fuzzydsl", *arguments]
            fuzzydsl.invoke(context)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except (KeyboardInterrupt, click.Abort):
        click.echo("\ninterrupted", err=True)
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except Exception as error:
        from fuzzydsl.cli.terminal import tell

        tell(str(_explained(error)))
        return FAULT
    return 0


def _explained(error: Exception) -> FuzzyError:
    match error:
        case FuzzyError():
            return error
        case click.ClickException():
            context, message = getattr(error, "ctx", None), error.format_message().removesuffix(".")
            advice = f"see `{context.command_path if context else 'fuzzydsl'} --help`"
            return UsageError(message[:1].lower() + message[1:], help=advice)
        case MemoryError():
            return FuzzyError("there is not enough memory for this run")
        case OSError(strerror=str(reason)):
            return FuzzyError(f"{error.filename}: {reason}" if error.filename else reason)
    last = traceback.extract_tb(error.__traceback__)[-1]
    return FuzzyError(
        f"internal fault: {type(error).__name__}: {error}",
        place=f"{Path(*Path(last.filename).parts[-3:])}:{last.lineno}",
        help="this is a bug in fuzzydsl; please report it with the command, the model and its data",
    )


def _reserve_stdout() -> None:
    """Keep stdout for results: a solver's log, which C code prints there, goes to stderr instead."""
    logging.basicConfig(format="%(name)s: %(message)s")  # without a handler here, Pyomo logs to stdout
    if sys.stdout is sys.__stdout__ and sys.stdout is not None and sys.stderr is not None:
        results = io.BufferedWriter(io.FileIO(os.dup(1), "w"))
        os.dup2(2, 1)
        sys.stdout = io.TextIOWrapper(results, sys.stdout.encoding, "backslashreplace", line_buffering=True)
