"""Wrong models, data and commands. Each `.txt` file holds a command and the message that it must give.

After changing a message, run these tests with `REWRITE_MESSAGES=1` and read the diff.
"""

import os
import shlex
from pathlib import Path

import pytest

from fuzzydsl.cli.main import run

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("case", sorted(FOLDER.glob("*/*.txt")), ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_message(case, monkeypatch, capsys):
    command, _, expected = case.read_text(encoding="utf-8").partition("\n")
    monkeypatch.chdir(case.parent)
    status = run(shlex.split(command.removeprefix("$ fuzzydsl ")))
    printed = capsys.readouterr()
    message = printed.err.replace(str(case.parent.resolve()), "FOLDER")
    if os.environ.get("REWRITE_MESSAGES"):
        case.write_text(f"{command}\n{message}", encoding="utf-8")
    assert (status, printed.out, message) == (2, "", expected)
