"""Regression templates on ten inputs, unless a row says otherwise."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import fuzzydsl
from benchmarks.fits import fit, formula, fuzzy_observations, observations
from benchmarks.measuring import Bench, Row, Timing, at_most, faster, fits_in, peak_gigabytes, within
from benchmarks.peers import by_hand, in_cvxpy, in_linopy, in_pyomo

_COVERED_BUT_NARROW = """
extends tanaka
constraint narrow: sum(width(fitted[i]) / 2 for i in Obs) <= {}
"""


def tanaka(bench: Bench) -> Iterator[Row]:
    frame = observations(bench.size(10_000))
    work, ours = f"`tanaka`, {len(frame):,} rows", bench.time(fit, "tanaka", frame)
    yield faster(work, ours, "rule-based Pyomo", bench.time(in_pyomo.tanaka, frame), goal=20)
    yield faster(work, ours, "CVXPY with HiGHS", bench.time(in_cvxpy.tanaka, frame))
    yield faster(work, ours, "linopy with HiGHS", bench.time(in_linopy.tanaka, frame))
    yield faster(work, ours, "by hand", bench.time(by_hand.tanaka, frame))

    frame = observations(bench.size(100_000))
    work, ours = f"`tanaka`, {len(frame):,} rows", bench.time(fit, "tanaka", frame)
    yield faster(work, ours, "by hand", bench.time(by_hand.tanaka, frame), goal=4)
    yield fits_in(work, peak_gigabytes(fit, "tanaka", frame), goal=1)


def small(bench: Bench) -> Iterator[Row]:
    """Fits in which the fixed cost of a model counts. The template is loaded in each."""
    frame = observations(bench.size(100))
    ours, theirs = bench.time(fit, "tanaka", frame), bench.time(by_hand.tanaka, frame)
    yield within(f"`tanaka`, {len(frame):,} rows", ours, "by hand", theirs, milliseconds=5)

    def diamond(rows: pd.DataFrame) -> float:
        return fuzzydsl.load("diamond").fit(rows, "tri(u1, y, u4) ~ x1").objective[0]

    frame = fuzzy_observations(bench.size(10_000))[["x1", "u1", "y", "u4"]]
    ours, theirs = bench.time(diamond, frame), bench.time(by_hand.diamond, frame)
    yield within(f"`diamond`, {len(frame):,} rows, one input", ours, "by hand", theirs, milliseconds=20)


def from_csv(bench: Bench) -> Iterator[Row]:
    few, many, timings = bench.size(100_000), bench.size(1_000_000), []
    with TemporaryDirectory() as folder:
        for count in (few, many):
            observations(count).round(4).to_csv(path := Path(folder, f"{count}.csv"), index=False)
            timings.append(bench.time(fit, "tanaka", path))
        peak = peak_gigabytes(fit, "tanaka", path)
    work = f"`tanaka`, {many:,} rows from CSV"
    yield at_most(work, timings[1], f"{few:,} rows", timings[0], goal=12)
    yield fits_in(work, peak, goal=1.5)


def deviations(bench: Bench) -> Iterator[Row]:
    frame = fuzzy_observations(bench.size(10_000))
    interior = bench.time(by_hand.it2_lad, frame, "ipm")
    simplex = bench.time(by_hand.it2_lad, frame, "simplex", 2 * interior.seconds)  # no need to see it lose by more
    finished = {name: run for name, run in (("interior point", interior), ("simplex", simplex)) if run.answer}
    best = min(finished, key=lambda name: finished[name].seconds)
    ours = bench.time(fit, "it2_lad", frame)
    yield faster(f"`it2_lad`, {len(frame):,} rows", ours, f"by hand, {best}", finished[best], goal=3)
    yield fits_in(f"`least_absolute`, {len(frame):,} rows", peak_gigabytes(fit, "least_absolute", frame), goal=1)


def squares(bench: Bench) -> Iterator[Row]:
    """CVXPY's default solver for a QP is OSQP, which may stop short. The objective is checked against Clarabel's."""
    frame = observations(bench.size(10_000))
    for peer in (in_cvxpy.lee_tanaka, in_cvxpy.it2_regression):
        work, ours = f"`{peer.__name__}`, {len(frame):,} rows", bench.time(fit, peer.__name__, frame)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            rough = bench.time(peer, frame, None)
        name = f"CVXPY's default, {abs(rough.answer / ours.answer - 1):.2%} off the optimum"
        yield faster(work, ours, name, Timing(rough.seconds, ours.answer))
        yield faster(work, ours, "CVXPY with Clarabel", bench.time(peer, frame, "CLARABEL"))


def conflict(bench: Bench) -> Iterator[Row]:
    """A limit on the vagueness, just above its least value and just below."""
    frame = observations(bench.size(10_000))
    least = fit("tanaka", frame)

    def limited(share: float) -> fuzzydsl.Result:
        return fuzzydsl.parse(_COVERED_BUT_NARROW.format(share * least)).fit(frame, formula("tanaka"))

    solved, refuted = bench.time(limited, 1.01), bench.time(limited, 0.99)
    assert solved.answer.status == "optimal"
    assert {member.constraint for member in refuted.answer.conflict} == {"cover", "narrow"}
    yield at_most(f"A conflict among {2 * len(frame):,} rows", refuted, "one solve", solved, goal=2)
