"""Reading a long CSV file, clean and as a report saves it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most, fits_in, peak_gigabytes, require_equal

_HEADERS = [f"x{k}" for k in range(10)]
_MODEL = f'table t = read("")\nlet total = sum({" + ".join(f"r.{header}" for header in _HEADERS)} for r in t)'


def _ours(path: Path) -> float:
    return float(fuzzydsl.parse(_MODEL).solve(t=path)["total"])


def _pandas(path: Path) -> float:
    return float(pd.read_csv(path).to_numpy().sum())


def reading(bench: Bench) -> Iterator[Row]:
    rows = bench.size(1_000_000)
    work = f"Reading {rows:,} x {len(_HEADERS)} from CSV, with a title and a footer"
    with TemporaryDirectory() as folder:
        clean, titled = Path(folder, "clean.csv"), Path(folder, "titled.csv")
        numbers = np.random.default_rng(0).random((rows, len(_HEADERS))).round(6)
        pd.DataFrame(numbers, columns=_HEADERS).to_csv(clean, index=False)
        titled.write_bytes(b"Made-up numbers\n\n" + clean.read_bytes() + b"\nSource: a random generator\n")
        ours, theirs = bench.time(_ours, titled), bench.time(_pandas, clean)
        require_equal(ours.answer, theirs.answer, work)
        yield at_most(work, ours, "pandas, on the clean file", theirs, goal=2)
        yield fits_in(work, peak_gigabytes(_ours, titled), goal=0.7)
