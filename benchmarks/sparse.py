"""Sparse models, whose cost should follow what exists: networks, a band, a long recurrence, and slips of size."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most, faster, fits_in, peak_gigabytes, require_equal
from benchmarks.peers import networks
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.run.context import Context
from fuzzydsl.run.running import crisp_problem

NETWORK = """
table N = read("nodes.csv", key = "node")
table arcs = read("arcs.csv", key = ["src", "dst"])
var f[a in arcs]: real >= 0 <= a.cap
minimize cost: sum(a.cost * f[a] for a in arcs)
constraint balance[v in N]: {} - {} == v.supply
show cost
"""
SUMS = {
    "equality": ("sum(f[a] for a in arcs if a.src == v)", "sum(f[a] for a in arcs if a.dst == v)"),
    "membership": ("sum(f[v, w] for w in N if [v, w] in arcs)", "sum(f[u, v] for u in N if [u, v] in arcs)"),
    "pattern": ("sum(f[v, w] for (v, w) in arcs)", "sum(f[u, v] for (u, v) in arcs)"),
    "filter first": tuple(f"sum(f[a] for a in arcs if a.cap > 0 and a.{end} == v)" for end in ("src", "dst")),
}
BANDED = """
param n: integer
set I = 1..n
set J = 1..n
set K = 1..10
set T = 1..12
var x[i in I, j in J, k in K, t in T if abs(i - j) <= 3] >= 0
minimize z: sum((1 + abs(i - j) + k / 10 + i / n) * x[i, j, k, t] for i in I, j in J, k in K, t in T if abs(i - j) <= 3)
constraint d[j in J, k in K, t in T]: necessity(sum(x[i, j, k, t] for i in I if abs(i - j) <= 3) >= tri(1, 2, 3)) >= 0.5
constraint s[i in I, t in T]: sum(x[i, j, k, t] for j in J, k in K if abs(i - j) <= 3) <= 30
show z
"""
STOCK = """
param n: integer
set T = 1..n
var make[T] >= 0 <= 50
let stock[t in T] = (stock[t - 1] if t > 1 else 0) + make[t] - 20
minimize z: sum((1 + (t - 5 * floor(t / 5)) / 3) * make[t] + 0.2 * stock[t] for t in T)
constraint enough[t in T]: stock[t] >= 0
show z
"""
DOUBLING = "".join(f"def f{k + 1}(a) = f{k}(a) + f{k}(a + 1)\n" for k in range(39))
SLIPS = {
    "40 functions that each call the next twice": f"def f0(a) = a + 1\n{DOUBLING}let z = f39(1)\nshow z",
    "a 7000 × 7000 it2 variable": "set S = 1..7000\nvar x[S, S]: it2 trapezoidal",
}


def write_network(folder: Path, count: int) -> Path:
    """Five arcs leave each node. One of them is on a ring that is wide enough to carry every supply."""
    random, size = np.random.default_rng(0), max(count // 5, 8)
    steps = np.column_stack([np.ones(size, dtype=int), 1 + random.integers(1, max(size // 4, 2), (size, 4)).cumsum(1)])
    sources, names = np.arange(size).repeat(5), np.char.add("n", np.arange(size).astype(str))
    supply = random.integers(-5, 6, size)
    supply[0] -= supply.sum()
    arcs = {"src": names[sources], "dst": names[(sources + steps.ravel()) % size]}
    arcs |= {"cost": random.integers(1, 100, 5 * size), "cap": np.where(steps.ravel() == 1, 5 * size, 20)}
    pd.DataFrame(arcs).to_csv(folder / "arcs.csv", index=False)
    pd.DataFrame({"node": names, "supply": supply}).to_csv(folder / "nodes.csv", index=False)
    for name, sums in SUMS.items():
        (folder / f"{name}.fuzzy").write_text(NETWORK.format(*sums))
    return folder


def compiled(path: Path) -> float:
    """From the files to the crisp problem. The answer is its number of coefficients."""
    problem = crisp_problem(Evaluator(fuzzydsl.load(path).resolved, {}, Context()))
    return sum(len(rows.body.terms.columns) for rows in problem.rows)


def solved(path: Path) -> float:
    return fuzzydsl.load(path).solve().objective[0]


def solved_for(text: str, n: int) -> float:
    return fuzzydsl.parse(text).solve(n=n).objective[0]


def refused(path: Path) -> float:
    with suppress(fuzzydsl.ModelError):
        fuzzydsl.load(path).solve()
        raise AssertionError(f"{path.name} was not refused")
    return 0.0


def joins(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = write_network(Path(name), count := bench.size(100_000))
        equality = bench.time(compiled, folder / "equality.fuzzy")
        for form, written in (("membership", "`if [v, w] in arcs`"), ("pattern", "`for (v, w) in arcs`")):
            ours, work = bench.time(compiled, folder / f"{form}.fuzzy"), f"Compiling {count:,} arcs with {written}"
            require_equal(ours.answer, equality.answer, work)
            yield at_most(work, ours, "an equality join", equality, goal=1.5)
        write_network(folder, count := bench.size(10_000))
        ours, theirs = (peak_gigabytes(compiled, folder / f"{form}.fuzzy") for form in ("filter first", "equality"))
        work = f"{count:,} arcs with `if a.cap > 0 and a.src == v`, memory"
        yield _memory_ratio(work, ours, "the equality alone", theirs, goal=1.1)


def network(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = write_network(Path(name), count := bench.size(100_000))
        work, ours = f"A flow on {count:,} arcs, from CSV to answer", bench.time(solved, folder / "membership.fuzzy")
        best = min((bench.time(networks.by_hand, folder, each) for each in networks.SETTINGS), key=lambda t: t.seconds)
        require_equal(ours.answer, best.answer, work)
        yield at_most(work, ours, "highspy by hand, at its best setting", best, goal=2)
        yield faster(work, ours, "linopy", bench.time(networks.in_linopy, folder))


def banded(bench: Bench) -> Iterator[Row]:
    n = 8 if bench.smoke else 600
    yield fits_in(f"A band of width 7 in {n} × {n} × 10 × 12 variables", peak_gigabytes(solved_for, BANDED, n), 0.8)


def recurrence(bench: Bench) -> Iterator[Row]:
    few = 10 if bench.smoke else 3650
    work, beside = f"A running stock over {10 * few:,} periods", f"{few:,} periods"
    yield at_most(work, bench.time(solved_for, STOCK, 10 * few), beside, bench.time(solved_for, STOCK, few), goal=12)
    ours, theirs = (peak_gigabytes(solved_for, STOCK, n) for n in (10 * few, few))
    yield _memory_ratio(f"{work}, memory", ours, beside, theirs, goal=10)


def refusals(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "slip.fuzzy"
        for slip, text in {**SLIPS, "a model file of 3 GB": ""}.items():
            with path.open("w") as file:
                file.write(text) if text else file.truncate(3_000_000_000)
            taken = bench.time(refused, path)
            yield Row(f"Refusing {slip}", str(taken), "", "", "under 1 s", taken.seconds < 1)


def _memory_ratio(work: str, ours: float, other: str, theirs: float, goal: float) -> Row:
    beside, ratio = f"{other}: {theirs:.2f} GB", ours / theirs
    return Row(work, f"{ours:.2f} GB", beside, f"{ratio:.3g}× the memory", f"at most {goal:g}×", ratio <= goal)
