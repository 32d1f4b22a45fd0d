"""The time of a `tanaka` fit against its number of rows."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.fits import fit, observations
from benchmarks.measuring import Bench, require_equal
from benchmarks.peers import by_hand, in_cvxpy, in_linopy, in_pyomo

_COUNTS = (100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000)
_TOO_SLOW = 5.0  # seconds, after which a tool is not tried on more rows
_TOOLS = {
    "fuzzydsl": partial(fit, "tanaka"),
    "NumPy and highspy, by hand": by_hand.tanaka,
    "CVXPY": in_cvxpy.tanaka,
    "linopy": in_linopy.tanaka,
    "rule-based Pyomo": in_pyomo.tanaka,
}


def draw(bench: Bench, path: Path) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in _TOOLS}
    for count in _COUNTS[:1] if bench.smoke else _COUNTS:
        frame, racing = observations(count), [name for name in _TOOLS if max(seconds[name], default=0) < _TOO_SLOW]
        timings = [bench.time(_TOOLS[name], frame) for name in racing]
        for name, timing in zip(racing, timings, strict=True):
            require_equal(timings[0].answer, timing.answer, f"{name}, {count:,} rows")
            seconds[name].append(timing.seconds)
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for (name, own), marker in zip(seconds.items(), "os^vD", strict=True):
        axes.loglog(_COUNTS[: len(own)], own, marker=marker, label=name, linewidth=3 if name == "fuzzydsl" else 1.2)
    axes.set(xlabel="rows", ylabel="seconds", title="A tanaka fit of ten inputs, each tool with HiGHS")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
