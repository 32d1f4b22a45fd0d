"""Prices and their ranges. Wyndor Glass is from Hillier and Lieberman, Introduction to Operations Research."""

import json
import math

import numpy as np
import pytest
from scipy.optimize import linprog

import fuzzydsl

WYNDOR = """
set Plant = 1..3
param hours[Plant, 1..2] = [[1, 0], [0, 2], [3, 2]]
param most[Plant] = [4, 12, 18]
var x[1..2]: real >= 0
maximize profit: 3 * x[1] + 5 * x[2]
constraint time[p in Plant]: sum(hours[p] * x) <= most[p]
"""


def solve(text, **options):
    return fuzzydsl.parse(text).solve(**options)


@pytest.mark.parametrize("solver", [None, "glpk", "scip_direct"])
def test_the_textbook_ranges(solver):
    result = solve(WYNDOR, duals=True, solver=solver)
    table = result.duals[["price", "limit", "least", "greatest"]].to_numpy()
    assert table == pytest.approx(np.array([[0, 4, 2, math.inf], [1.5, 12, 6, 18], [1, 18, 12, 24]]))
    assert json.loads(result.to_json())["duals"][0]["greatest"] is None and "inf" in repr(result)


def test_a_range_is_the_whole_piece_on_which_the_price_holds():
    """Small whole numbers make most of these degenerate."""
    rng, ends = np.random.default_rng(3), 0
    for _ in range(25):
        a, cost = rng.integers(-1, 3, (4, 4)), rng.integers(-2, 3, 4)
        b, senses = (a @ rng.integers(0, 3, 4)).astype(float), rng.choice(["<=", ">=", "=="], 4, p=[0.5, 0.35, 0.15])
        b += rng.integers(0, 2, 4) * np.select([senses == "<=", senses == ">="], [1, -1])

        def optimum(limits, a=a, cost=cost, senses=senses):
            below, above = senses != ">=", senses != "<="
            found = linprog(cost, np.vstack([a[below], -a[above]]), [*limits[below], *-limits[above]], bounds=(0, 5))
            return found.fun if found.success else math.inf

        text = f"var x[1..4]: real >= 0 <= 5\nminimize z: sum({cost.tolist()} * x)\n"
        text += "".join(f"constraint c{k}: sum({a[k].tolist()} * x) {senses[k]} {b[k]}\n" for k in range(4))
        for k, row in enumerate(solve(text, duals=True).duals.itertuples()):
            for end, outwards in ((row.least, -1), (row.greatest, 1)):
                step = np.clip(end - b[k], -100, 100)
                assert optimum(b + step * np.eye(4)[k]) == pytest.approx(optimum(b) + row.price * step, abs=1e-6)
                if math.isfinite(end):
                    step, ends = step + 0.01 * outwards, ends + 1
                    assert optimum(b + step * np.eye(4)[k]) > optimum(b) + row.price * step + 1e-6
    assert ends > 100


def test_a_curved_objective_has_prices_but_no_ranges():
    result = solve("var x: real\nminimize z: x^2\nconstraint c: x >= 3", duals=True)
    assert result.duals.price[0] == pytest.approx(6) and result.duals.least.isna().all()
    assert [note.code for note in result.notes] == ["no_price_ranges"]


def test_a_range_is_of_the_right_side_as_it_is_written():
    (row,) = solve("var x: real >= 0 <= 9\nmaximize z: x\nconstraint c: x + 5 <= 8", duals=True).duals.itertuples()
    assert (row.price, row.limit, row.least, row.greatest) == (1, 8, 5, 14)
