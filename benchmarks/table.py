"""The rows as Markdown, under the hardware and the versions."""

from __future__ import annotations

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from benchmarks.measuring import Row

HEADER = "| Work | fuzzydsl | Beside | Result | Goal | Met |\n|---|--:|---|---|---|---|"
_PACKAGES = ("fuzzydsl", "numpy", "pandas", "pyomo", "highspy", "cvxpy", "linopy", "pyit2fls")
_IN_PAGE = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


def setting(clock: str) -> str:
    facts = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", facts.read_text()) if facts.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    machine = f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB"
    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    return f"{clock} on {machine}, {platform.system()}.\nPython {platform.python_version()}, {versions}."


def line(row: Row) -> str:
    return f"| {row.work} | {row.ours} | {row.beside} | {row.result} | {row.goal} | {'yes' if row.met else '**no**'} |"


def put_in(page: Path, figures: str) -> None:
    """Replace what stands between the page's two marks."""
    page.write_text(_IN_PAGE.sub(lambda _: f"{figures}\n\n", page.read_text("utf-8")), "utf-8")
