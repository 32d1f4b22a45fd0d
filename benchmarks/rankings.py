"""Fuzzy TOPSIS on a large matrix, beside pyfdm and pyDecision."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pyfdm.methods import fTOPSIS

import fuzzydsl
from benchmarks.apart import timed_apart
from benchmarks.measuring import Bench, Row, faster

CRITERIA = 20


def ranking(bench: Bench) -> Iterator[Row]:
    rng, count = np.random.default_rng(0), bench.size(10_000)
    rating, weight = np.sort(rng.uniform(1, 10, (count, CRITERIA, 3))), np.sort(rng.uniform(0.1, 1, (CRITERIA, 3)))
    data = {"rating": rating, "weight": weight, "benefit": np.arange(CRITERIA) % 3 > 0}
    work = f"`fuzzy_topsis`, {count:,} × {CRITERIA}"
    ours = bench.time(lambda: fuzzydsl.load("fuzzy_topsis").solve(data)["score"].sum())
    yield faster(work, ours, "pyfdm", bench.time(lambda: fTOPSIS()(rating, weight, data["benefit"] * 2 - 1).sum()))
    if not bench.smoke:
        theirs = timed_apart("in_pydecision.py", ["pyDecision"], {name: each.tolist() for name, each in data.items()})
        yield faster(work, replace(ours, answer=0), "pyDecision, with other ideals", replace(theirs, answer=0))
