"""Fronts and compromises under a gap that the user asks for."""

import numpy as np
import pytest

import fuzzydsl

WEIGHT, GAIN, OTHER = np.random.default_rng(6).integers(10, 100, (3, 25))
ROOM = int(0.4 * WEIGHT.sum())
KNAPSACK = f"""
param least = 0
var x[1..25]: binary
maximize z: sum({GAIN.tolist()} * x)
constraint room: sum({WEIGHT.tolist()} * x) <= {ROOM}
constraint enough: sum(x) >= least
"""
TWO = KNAPSACK + f"maximize u: sum({OTHER.tolist()} * x)\n"
GAP = {"mip_rel_gap": 0.1}


def reachable():
    """By dynamic programming, the greatest `u` for each `z`."""
    best = np.full((ROOM + 1, GAIN.sum() + 1), -np.inf)
    best[:, 0] = 0
    for weight, gain, other in zip(WEIGHT, GAIN, OTHER, strict=True):
        best[weight:, gain:] = np.maximum(best[weight:, gain:], best[:-weight, :-gain] + other)
    return np.array([(z, u) for z, u in enumerate(best[-1]) if u >= 0])


@pytest.mark.parametrize("points", [None, 4])
def test_a_front_within_a_gap_has_its_points(points):
    result = fuzzydsl.parse(TWO).solve(options=GAP, points=points)
    found = result.front[["z", "u"]].to_numpy()
    assert result.status == "limit" and not result.complete and len(found) > 1
    assert (np.diff(found[:, 0]) < 0).all() and (np.diff(found[:, 1]) > 0).all()
    assert (found.max(axis=0) >= reachable().max(axis=0) / 1.1).all()
    for number, point in enumerate(found, 1):
        x = result.plan(number)["x"].to_numpy()
        assert WEIGHT @ x <= ROOM and [GAIN @ x, OTHER @ x] == point.tolist()


def test_a_compromise_within_a_gap_has_its_plan_and_a_true_bound():
    result = fuzzydsl.parse(TWO + "compromise s: min(grades())").solve(options=GAP)
    table, x = result.payoff.to_numpy(), result["x"].to_numpy()

    def satisfaction(points):
        return ((points - table.min(axis=0)) / np.ptp(table, axis=0)).min(axis=-1)

    assert result.status == "limit" and "the payoff table is approximate" in repr(result)
    assert result.objective == pytest.approx([satisfaction(np.array([GAIN @ x, OTHER @ x]))])
    assert result.objective[0] - 1e-9 <= satisfaction(reachable()).max() <= result.bound + 1e-9 and result.gap <= 0.1


def test_the_later_priorities_follow_one_that_stopped_at_its_gap():
    text = KNAPSACK + "var spare: real >= 0 <= 5\nmaximize u: spare\ncompromise s: z"
    result = fuzzydsl.parse(text).solve(options=GAP)
    assert result.status == "limit" and result["spare"] == 5
