"""Linear models on which a solver or a tolerance goes wrong, solved as a user would solve them."""

from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import fuzzydsl
from tests.language import solve

MODELS = Path(__file__).parent / "linear_models"
OPTIMA = {
    "milp_crash": 6.749993e18,
    "milp_feasible": 835000001.0075,
    "milp_feasible_2": 10488751650.985,
    "milp_optimum": 56004899995.5,
    "milp_optimum_2": 228565634.909,
    "margin_integer": 4999999,
    "margin_keys": 2000000,
    "whole_numbers": 383,
    "small_objective": 3.01e-10,
    # By Lemke's method in fractions.
    "lp_faint_slope": -3281186.0,
    "lp_huge_dual": 699966.301832501,
    "qp_hidden_cost": -5194076200364.821,
    "slight_contradiction": -2490017704.4956546,
    "qp_no_proof": 2.0377523713193702e21,
    "qp_loose_proof": 3.824016682667467e19,
}


def codes(result):
    return {note.code for note in result.notes}


@pytest.mark.parametrize(("name", "optimum"), OPTIMA.items())
def test_the_optimum_is_found(name, optimum):
    result = fuzzydsl.load(MODELS / f"{name}.fuzzy").solve()
    assert (result.status, result["o"]) == ("optimal", pytest.approx(optimum, rel=1e-11, abs=0))


@pytest.mark.parametrize(("level", "optimum"), [(0, 5800), (0.1, 5600), (0.2, 5400)])
def test_the_dearest_case_of_a_fuzzy_transport(level, optimum):
    result = fuzzydsl.load(MODELS / "transport_upper_end.fuzzy").solve(h=level)
    assert (result.status, result["z"]) == ("optimal", pytest.approx(optimum, rel=1e-10))


def test_a_large_later_key_leaves_the_first_its_room():
    result = fuzzydsl.load(MODELS / "margin_feasible.fuzzy").solve()
    assert 2 - 1e-5 < result.objective[0] < 2 and "not_attained" in codes(result)


@pytest.mark.parametrize(
    ("declarations", "key"),
    [
        ("var n: integer >= 0", "n"),
        ("var n: integer >= 0", "abs(n)"),
        ("var n: integer\nvar x\nconstraint link: x == n", "x"),
        ("var n: integer\nvar x >= 0 <= 0.25", "n + x"),
    ],
)
@pytest.mark.parametrize("limit", [5, 5_000_000, 5_000_000_000])
def test_a_margin_skips_no_whole_number(declarations, key, limit):
    ranking = f"lexicographic({key}, 2) <= lexicographic({limit}, 1)"
    result = solve(f"{declarations}\nmaximize o: n\nconstraint c: {ranking}")
    assert (result.status, result.objective) == ("optimal", [limit - 1]) and "not_attained" not in codes(result)


def test_a_margin_closes_no_narrow_gap():
    result = solve("var x >= 999999.75\nmaximize o: x\nconstraint c: lexicographic(x, 2) <= lexicographic(1e6, 1)")
    assert 1e6 - 1e-3 < result.objective[0] < 1e6 and "not_attained" in codes(result)


def test_rankings_of_integers_agree_with_enumeration_in_fractions():
    for seed in range(40):
        random = np.random.default_rng(seed)
        units = [Fraction(random.choice(["1", "1/3", "1/1000", "1000000"])) for _ in range(3)]
        weights, gains = random.integers(-3, 4, (3, 3)), random.integers(-5, 6, (2, 3))
        limits, offset = weights @ random.integers(0, 4, 3) - [0, 1, 1], int(random.choice([0, 10**7]))

        def form(row):
            return " + ".join(f"({weight}) * (x[{j}] - {offset})" for j, weight in enumerate(row, 1))  # noqa: B023

        left = ", ".join(f"({form(row)}) * {unit}" for row, unit in zip(weights, units, strict=True))
        right = ", ".join(f"({limit}) * {unit}" for limit, unit in zip(limits, units, strict=True))
        result = solve(
            f"var x[1..3]: integer >= {offset} <= {offset + 3}\n"
            f"maximize o: lexicographic({form(gains[0])}, {form(gains[1])})\n"
            f"constraint c: lexicographic({left}) <= lexicographic({right})"
        )
        points = [x for x in product(range(4), repeat=3) if tuple(weights @ x) <= tuple(limits)]
        best = max(((gains @ x).tolist() for x in points), default=None)
        assert (result.objective if result.status == "optimal" else None) == best, seed


@pytest.mark.parametrize(("factor", "shift"), [(1, 0), (1e-10, 0), (1e10, 0), (1, 1e12), (1e-6, -1e6)])
@pytest.mark.parametrize("side", [1, -1])
def test_the_objectives_unit_and_origin_do_not_choose_the_branch(factor, shift, side):
    """The first level is 3.01 at `side * 3` and 5.99 opposite. Only a false tie would let the second decide."""
    level = f"{factor} * (abs({side} * x + 0.01) + 3 * max(-({side}) * x - 2, 0)) + ({shift})"
    for objective in (level, f"lexicographic({level}, {side} * x)"):
        result = solve(f"var x >= -10 <= 10\nminimize o: {objective}\nconstraint c: abs(x) >= 3")
        assert result["x"] == pytest.approx(3 * side) and not codes(result)


def test_a_large_variable_that_both_branches_share_makes_no_tie():
    result = solve("var x\nvar y >= 1e12\nminimize o: y + abs(x - 0.01)\nconstraint c: abs(x) >= 3")
    assert result["x"] == pytest.approx(3) and not codes(result)


def test_a_choice_among_tiny_numbers_is_still_made():
    assert solve("var x\nminimize o: abs(x - 1)\nconstraint c: abs(1e-10 * x) >= 3e-10")["x"] == pytest.approx(3)


@pytest.mark.parametrize(("last", "is_tied"), [(7, True), (6, False)])
def test_an_inner_solve_is_told_of_an_exchange_that_costs_nothing(last, is_tied):
    """Of 30 items, 4 fit. The gains are 10, 9, 8 and 7, then `last`, then 1."""
    result = solve(
        f"""model pick {{
            param gain[1..30] = {[10, 9, 8, 7, last] + [1] * 25}
            var x[1..30]: binary
            maximize o: sum(gain * x)
            constraint room: sum(2 * x) <= 9
        }}
        solve best = pick()
        let first = best.x[1]
        show first"""
    )
    assert result["first"] == 1
    assert ("not_unique" in codes(result)) == is_tied
