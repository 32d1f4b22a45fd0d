from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import fuzzydsl
from fuzzydsl.crisp.atoms import absolute, maximum, positive_part
from tests.solvers.building import Builder, dot, notes, total

MARGIN = 1e-3


def ranked_data(seed):
    """Three variables, two inequalities of three keys each, and three levels. Small integers make ties common."""
    random = np.random.default_rng(seed)
    return random.integers(0, 4, (2, 3, 3)), random.integers(1, 9, (2, 3)), random.integers(-1, 4, (3, 3))


def ranked_program(seed, scale=1):
    keys, limits, gains = ranked_data(seed)
    m = Builder()
    x = m.var("x", 0, 10 * scale, count=3)
    for number, (weights, limit) in enumerate(zip(keys, limits, strict=True)):
        m.lexicographic(f"c{number}", *(limit[k] * scale - dot(weights[k], x) for k in range(3)))
    m.maximize(*(dot(gain, x) for gain in gains))
    return m


def best_by_enumeration(seed):
    keys, limits, gains = ranked_data(seed)
    results = []
    for deciding in product(range(3), repeat=2):
        rows, bounds, levels = [], [], []
        for weights, limit, key in zip(keys, limits, deciding, strict=True):
            rows += list(weights[: key + 1])
            bounds += [*limit[:key], limit[key] - MARGIN * (key < 2)]
        for gain in gains:
            found = linprog(-gain, rows, bounds, bounds=(0, 10))
            if not found.success:
                break
            levels.append(round(-found.fun, 6))
            rows.append(-gain)
            bounds.append(found.fun + 1e-10)
        results.append(levels)
    return max(results)


@pytest.mark.parametrize(("solver", "seeds"), [("highs", 40), ("pyomo:highs", 4), ("ipopt", 4)])
def test_ranked_programs_agree_with_enumeration(solver, seeds):
    for seed in range(seeds):
        solution = ranked_program(seed).solve(solver, margin=MARGIN, uniqueness=False)
        assert solution.objective == pytest.approx(best_by_enumeration(seed), abs=1e-5), seed


@pytest.mark.parametrize("scale", [1e-3, 1e3, 1e6])
def test_scaling_the_limits_scales_the_answer(scale):
    for seed in range(20):
        plain, scaled = (ranked_program(seed, each).solve(uniqueness=False) for each in (1, scale))
        assert notes(plain).keys() == notes(scaled).keys(), seed
        # The least margin is 1e-7, which is 1e-4 of the smallest scale.
        tolerance = 1e-2 if scale < 1 and notes(plain) else 1e-6
        assert np.array(scaled.objective) / scale == pytest.approx(plain.objective, abs=tolerance), seed


def kinked_program(seed, count, kinks):
    """Maximise a convex function over a box that is given by rows, so the optimum is at a corner."""
    random = np.random.default_rng(seed)
    weights, shifts = random.normal(size=(3, kinks, count)), random.normal(size=kinks)
    m = Builder()
    x = m.var("x", count=count)
    m.row("high", x, "<=", 1)
    m.row("low", x, ">=", -2)
    a, b, c = (dot(each, x) for each in weights)
    m.maximize(total(absolute(a + shifts) + positive_part(b) + maximum([a, b, c])))
    a, b, c = np.array(list(product([-2, 1], repeat=count))) @ weights.transpose(0, 2, 1)
    return m, (np.abs(a + shifts) + np.maximum(b, 0) + np.max([a, b, c], axis=0)).sum(axis=1).max()


@pytest.mark.parametrize(("count", "kinks"), [(2, 1), (3, 2), (5, 4)])
def test_kinks_pushed_up_agree_with_the_best_corner(count, kinks):
    for seed in range(2):
        m, best = kinked_program(seed, count, kinks)
        solution = m.solve()
        assert (solution.status, solution.objective) == ("optimal", pytest.approx([best]))


def test_the_node_limit_gives_the_best_answer_so_far():
    m, best = kinked_program(0, 5, 4)
    solution = m.solve(node_limit=50)
    assert solution.status == "limit" and solution.objective[0] <= best + 1e-9
    assert "50 nodes" in notes(solution)["limit"]


@pytest.mark.parametrize("limit", [{"node_limit": 1}, {"options": {"mip_rel_gap": 0.2}}])
def test_a_point_with_wrong_auxiliaries_is_an_answer_at_a_limit(limit):
    weights = np.random.default_rng(1).integers(1, 1000, (5, 60))
    worth = weights.sum(axis=0) // 5 + 100
    model = fuzzydsl.parse("""
        set Row, Item
        param weight[Row, Item], worth[Item]: real
        var x[Item]: binary
        maximize z: sum(worth * x) + abs(sum(x) - 4)
        constraint room[r in Row]: sum(weight[r] * x) <= 2000
    """)
    result = model.solve(weight=weights, worth=worth, **limit)
    x = result["x"].to_numpy()
    assert result.status == "limit" and (weights @ x <= 2000).all()
    assert result.objective == [worth @ x + abs(x.sum() - 4)] and result.objective[0] <= result.bound
