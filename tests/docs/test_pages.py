"""Runs the fenced blocks of every page in order, in a folder that holds a copy of the examples.

- `console`: each line after `$ ` is a command. The lines under it must be in its output; `...` stands for anything.
- `python` and `pycon`: one session for the page.
- `fuzzy`: must load. Like any block with a `title="name"`, it is first saved under that name.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fuzzydsl

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/README.md")])
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(text):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in COMMAND.findall(text):
        ended = subprocess.run(
            command, shell=True, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        report = f"$ {command}\n{ended.stdout}"
        assert [line for line in shown.splitlines() if not is_in(line, ended.stdout)] == [], report
        assert ended.returncode == 0 or re.search("error|infeasible|unbounded|limit", shown), report


def is_in(line, output):
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
    return re.search(rf"(?<!\S){pattern}(?!\S)|^{pattern}", " ".join(output.split()))


def run_session(text, names, page):
    example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    assert not doctest.DocTestRunner(optionflags=LOOSELY).run(example, clear_globs=False).failed
    names.update(example.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title and Path(title).exists() and title.startswith("examples/"):
            assert text in Path(title).read_text(encoding="utf-8")
        elif title:
            Path(title).write_text(text, encoding="utf-8")
        match language:
            case "console":
                run_console(text)
            case "python":
                exec(text, names)
            case "pycon":
                run_session(text, names, page)
            case "fuzzy":
                fuzzydsl.parse(text, folder=Path(title).parent)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_of_a_page(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []
