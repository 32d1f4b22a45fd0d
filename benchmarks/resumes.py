"""A shortlist from a folder of synthetic resumes in plain text."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most

_MODEL = 'extends shortlist(body = documents("."), Skill = {"Java", "SQL", "Docker", "Python", "machine learning"})'
_SKILLS = ["Java", "SQL", "Docker", "Python", "machine learning"]
_FILLER = ["built", "and", "ran", "services", "for", "a", "team", "of", "engineers", "with", "tests", "reports"]


def _write_pool(folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    for number in range(count):
        words = [*random.choice(_FILLER, 400), *np.repeat(_SKILLS, random.poisson(2 * random.random(), len(_SKILLS)))]
        (folder / f"{number}.txt").write_text(" ".join(random.permutation(words)))


def _shortlist(folder: str) -> int:
    return len(fuzzydsl.parse(_MODEL, folder=folder).solve()["tier"])


def resumes(bench: Bench) -> Iterator[Row]:
    few, many, timings = bench.size(1_000), bench.size(10_000), []
    for count in (few, many):
        with TemporaryDirectory() as folder:
            _write_pool(Path(folder), count)
            timings.append(bench.time(_shortlist, folder))
        assert timings[-1].answer == count
    yield at_most(f"`shortlist`, {many:,} resumes", timings[1], f"{few:,} resumes", timings[0], goal=12)
