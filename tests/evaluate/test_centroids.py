"""Trapezoids in variables, ranked by their centroid. A plan may leave them no width."""

from itertools import product

import numpy as np
import pytest

from tests.solvers.methods.solving import optimum


def centroid(a, b, c, d):
    """From the areas and centres of its two triangles and its rectangle."""
    areas = np.array([(b - a) / 2, c - b, (d - c) / 2])
    return areas @ [(a + 2 * b) / 3, (b + c) / 2, (2 * c + d) / 3] / areas.sum() if d > a else a


@pytest.mark.parametrize("kind", ["binary", "real >= 0"])
def test_a_crisp_choice_can_win(kind):
    text = f"var x, y: {kind}; minimize z by centroid: trap(4, 5, 6, 8) * x + 3 * y; constraint one: x + y >= 1"
    assert optimum(text) == pytest.approx(3)


@pytest.mark.parametrize("seed", range(6))
def test_a_choice_of_items_agrees_with_enumeration(seed):
    draw = np.random.default_rng(seed)
    costs, gains = np.sort(draw.integers(0, 12, (3, 4))), draw.integers(2, 8, 3)
    total = " + ".join(f"trap{tuple(each)} * x{k} - {gains[k]} * x{k}" for k, each in enumerate(costs.tolist()))
    best = min(centroid(*(plan @ costs)) - plan @ gains for plan in np.array(list(product([0, 1], repeat=3))))
    assert optimum(f"var x0, x1, x2: binary; minimize z by centroid: {total}") == pytest.approx(best, abs=1e-7)


def test_a_machine_may_stay_idle():
    text = "set J = 1..2; set M = 1..2; param price[M] = [5, 50]; var put[J, M]: binary; "
    text += "minimize cost: sum(price[m] * put[j, m] for j in J, m in M); constraint once[j in J]: sum(put[j]) == 1; "
    load = "sum(trap(1, 2, 3, 4 + j) * put[j, m] for j in J)"
    assert optimum(f"{text}constraint load[m in M]: {load} <= 8 by centroid") == 10
