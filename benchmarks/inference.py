"""Interval type-2 inference beside PyIT2FLS: nine rules over two inputs, on a grid of 201 points."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
import pyit2fls

from benchmarks.measuring import Bench, Row, Timing, faster
from fuzzydsl import gaussian, interval
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.fuzzy.inference import Antecedent, IfThenRule, RuleBase

# Each term is a bell whose mean is uncertain: its centre, half the range of the mean, and its deviation.
LEVELS = tuple((center, 0.05, 0.2) for center in (0, 0.5, 1))
GRADES = tuple((center, 0.025, 0.1) for center in (0, 0.25, 0.5, 0.75, 1))
PAIRS = list(product(range(len(LEVELS)), repeat=2))  # levels i and j give grade i + j
POINTS = 201
PEER_INPUTS = 300  # the peer takes one input a call, so its time per input does not depend on the count


def inference(bench: Bench) -> Iterator[Row]:
    inputs = np.random.default_rng(0).random((bench.size(10_000), 2))
    sample, rules, peer = inputs[:PEER_INPUTS], _our_rules(), _peer_rules()
    ours = bench.time(lambda: np.column_stack(rules.infer(list(inputs.T))))
    theirs = bench.time(lambda: np.array([peer.evaluate({"a": a, "b": b})[1]["y"] for a, b in sample]))
    np.testing.assert_allclose(ours.answer[: len(sample)], theirs.answer, rtol=0, atol=1e-6)
    ours = Timing(ours.seconds / len(inputs), ours.answer[: len(sample)].sum())
    theirs = Timing(theirs.seconds / len(sample), theirs.answer.sum())
    yield faster(f"Type-2 inference, for each of {len(inputs):,} inputs", ours, "PyIT2FLS", theirs, goal=30)


def _our_rules() -> RuleBase:
    rules = tuple(IfThenRule(((Antecedent(0, i, False), Antecedent(1, j, False)),), i + j) for i, j in PAIRS)
    levels, grades = (
        tuple(gaussian(interval(center - blur, center + blur), sd).vector() for center, blur, sd in terms)
        for terms in (LEVELS, GRADES)
    )
    return RuleBase((levels, levels), grades, (0, 1), rules, points=POINTS)


def _peer_rules() -> pyit2fls.IT2Mamdani:
    grid = np.linspace(0, 1, POINTS)

    def term(bell: tuple[float, float, float]) -> pyit2fls.IT2FS:
        center, blur, sd = bell
        return pyit2fls.IT2FS_Gaussian_UncertMean(grid, [center, 2 * blur, sd, 1.0])

    system = pyit2fls.IT2Mamdani(pyit2fls.min_t_norm, pyit2fls.max_s_norm, algorithm=_peer_reduction)
    system.add_input_variable("a")
    system.add_input_variable("b")
    system.add_output_variable("y")
    for i, j in PAIRS:
        system.add_rule([("a", term(LEVELS[i])), ("b", term(LEVELS[j]))], [("y", term(GRADES[i + j]))])
    return system


def _peer_reduction(intervals: Floats, parameters: list[float]) -> tuple[float, float]:
    """The peer's default type reduction, with the weights at the two ends of the grid halved as ours are."""
    intervals[[0, -1], 2:] /= 2
    return pyit2fls.EIASC_algorithm(intervals, parameters)
