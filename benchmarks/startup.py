"""A whole process on a small file."""

from __future__ import annotations

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Bench, Row, at_most

_COMMAND = Path(sysconfig.get_path("scripts"), "fuzzydsl")
_PLAN = Path(__file__).parents[1] / "examples/production/plan.fuzzy"


def _run(*arguments: str | Path) -> str:
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed package has its bytecode
    return subprocess.run([sys.executable, *arguments], env=cached, check=True, capture_output=True, text=True).stderr


def startup(bench: Bench) -> Iterator[Row]:
    ours, imports = bench.time(_run, _COMMAND, "solve", _PLAN), bench.time(_run, "-c", "import pyomo.environ, highspy")
    yield at_most("`fuzzydsl solve` on a small file", ours, "importing Pyomo and highspy", imports, goal=1.6)
    for arguments in (["check", _PLAN], ["--help"]):
        light = " pyomo" not in _run("-X", "importtime", _COMMAND, *arguments)
        ours, result = bench.time(_run, _COMMAND, *arguments), "no Pyomo" if light else "imports Pyomo"
        yield Row(f"`fuzzydsl {arguments[0]}`", str(ours), "", result, "no Pyomo", light)
