from itertools import product

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods import integer
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from fuzzydsl.solvers.reductions.scaling import unscaled
from tests.solvers.enumeration import by_enumeration, whole_program, wide_program
from tests.solvers.programs import INF, by_scipy, program, random_program


def test_random_programs_agree_with_scipy_and_are_exactly_whole():
    for seed in range(80):
        milp = random_program(seed, integer=True)
        solution, (status, objective) = solve_matrix(milp), by_scipy(milp)
        assert (solution.status, solution.objective) == (status, pytest.approx(objective, abs=1e-5)), seed
        assert status != "optimal" or not (solution.values[milp.integer] % 1).any()


@pytest.mark.parametrize("big", [1e6, 1e9, 1e12])
def test_a_users_big_m_does_not_leak(big):
    """A plant makes something only if it is open. The cheapest open plant makes all."""
    for seed in range(10):
        random = np.random.default_rng(seed)
        unit, fixed, need = random.uniform(1, 5, 3), random.uniform(50, 100, 3), random.uniform(1, 30)
        matrix = np.vstack([np.hstack([np.eye(3), -big * np.eye(3)]), [1, 1, 1, 0, 0, 0]])
        bounds = {"row_lower": [-INF] * 3 + [need], "row_upper": [0, 0, 0, INF], "upper": [INF] * 3 + [1] * 3}
        solution = solve_matrix(program([*unit, *fixed], matrix, **bounds, integer=np.arange(6) >= 3))
        assert solution.objective == pytest.approx((fixed + need * unit).min()), seed


@pytest.fixture
def solvers_only(monkeypatch):
    """As for a program that is too large for our own search."""
    for name in ("_NODES", "_ORDINARY_NODES", "_MORE_NODES"):
        monkeypatch.setattr(integer, name, 0)


def claiming(monkeypatch, *claims):
    """HiGHS makes these claims first."""
    claims, run = list(claims), integer.run_highs
    monkeypatch.setattr(integer, "run_highs", lambda *given: claims.pop(0) if claims else run(*given))
    return claims


def assert_exact(milp, seed):
    solution, (status, objective) = solve_matrix(milp), by_enumeration(milp)
    assert solution.status == status, seed
    assert objective is None or solution.objective == pytest.approx(objective, rel=1e-9, abs=1e-13), seed
    return status


@pytest.mark.parametrize("decades", [3, 6, 8, 10])
def test_wide_ranges_agree_with_enumeration_in_fractions(decades):
    verdicts = {assert_exact(wide_program(seed, decades), seed) for seed in range(80)}
    assert verdicts == {"optimal", "infeasible", "unbounded"}


def test_the_solvers_together_agree_with_enumeration_in_fractions(solvers_only):
    for seed in range(50):
        assert_exact(wide_program(seed, 9), seed)


@pytest.mark.parametrize("size", [10**7, 10**11, 10**13])
def test_rows_of_whole_numbers_hold_exactly(size):
    assert {assert_exact(whole_program(seed, size), seed) for seed in range(15)} == {"optimal", "infeasible"}


@pytest.mark.parametrize(
    ("weight", "limit"), [(0.1, 0.3), (1 / 3, 1), (0.1, 1000000.3 - 1e6), (np.pi, np.pi * 3 - 1e-15)]
)
def test_rounding_in_the_data_costs_no_unit(weight, limit):
    assert solve_matrix(program([-1], [[weight]], row_upper=limit, integer=True)).values.tolist() == [3]


def test_a_claim_that_leans_on_a_fraction_is_branched_on(monkeypatch, solvers_only):
    milp = program([1, 50], [[1, -1e12], [1, 0]], [-INF, 3], [0, INF], upper=[INF, 1], integer=[False, True])
    monkeypatch.setattr(integer, "_second_opinions", lambda *_: [])
    monkeypatch.setattr(integer, "natural", unscaled)
    monkeypatch.setattr(integer, "tighten_coefficients", lambda *_: None)
    claiming(monkeypatch, Answer("optimal", np.array([3, 3e-12])))
    assert solve_matrix(milp).values.tolist() == [3, 1]


def test_a_big_m_that_only_the_objective_limits_does_not_leak(solvers_only):
    """Lot sizing, in which each lot covers a run of periods."""
    need, setup = np.random.default_rng(0).integers(20, 100, 14), np.random.default_rng(1).integers(100, 300, 14)
    best = [0]
    for end in range(1, 15):
        best.append(min(best[t] + setup[t] + need[t:end] @ np.arange(end - t) for t in range(end)))
    eye = np.eye(14)
    matrix = np.block([[eye, np.eye(14, k=-1) - eye, 0 * eye], [eye, 0 * eye, -1e12 * eye]])
    limits = [*need, *[-INF] * 14], [*need, *[0] * 14]
    milp = program(
        [0] * 14 + [1] * 14 + [*setup], matrix, *limits, upper=[INF] * 28 + [1] * 14, integer=np.arange(42) >= 28
    )
    solution = solve_matrix(milp)
    assert (solution.status, solution.objective) == ("optimal", pytest.approx(best[-1]))


def test_a_claim_that_a_known_point_refutes_does_not_stand(monkeypatch, solvers_only):
    milp = program([-3, -2], [[2, 3]], row_upper=9, integer=True)
    for claim in (Answer("infeasible"), Answer("optimal", np.array([1.0, 0])), Answer("unbounded"), None):
        claiming(monkeypatch, claim)
        assert solve_matrix(milp, hint=np.array([2.0, 1])).objective == -12


def knapsack(count):
    weights, gains = np.random.default_rng(1).integers(10, 100, (2, count))
    best = np.zeros(weights.sum() // 2 + 1)
    for weight, gain in zip(weights, gains, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + gain)
    return program(-gains, [weights], row_upper=len(best) - 1, upper=1, integer=True), -best[-1]


def test_a_feasible_hint_is_the_answer_when_there_is_no_time():
    milp, _ = knapsack(50)
    start = 1.0 * (np.arange(50) < 5)
    solution = solve_matrix(milp, time_limit=0, hint=start)
    assert solution.status == "limit" and solution.values.tolist() == start.tolist()
    assert solve_matrix(milp, time_limit=0, hint=np.ones(50)).values is None


def test_no_hint_changes_the_optimum():
    milp, best = knapsack(50)
    for hint in (None, np.zeros(50), np.ones(50), np.full(50, np.nan), np.full(50, 0.4)):
        assert solve_matrix(milp, hint=hint).objective == best


def test_a_gap_that_the_user_allows_is_a_limit_with_its_bound():
    milp, best = knapsack(50)
    solution = solve_matrix(milp, options={"mip_rel_gap": 0.2})
    assert solution.status == "limit" and solution.bound <= best <= solution.objective


def test_no_gap_is_left():
    """Every choice is within HiGHS's default gap of the best."""
    random = np.random.default_rng(0)
    weights, gains = random.integers(20, 60, 12), 1e6 + random.integers(0, 20, 12)
    choices = np.array(list(product([0, 1], repeat=12)))
    best = (choices @ gains)[choices @ weights <= 230].max()
    assert solve_matrix(program(-gains, [weights], row_upper=230, upper=1, integer=True)).objective == -best


def test_infeasible_integers_under_an_unbounded_relaxation():
    assert solve_matrix(program([0, -1], [[2, 0]], 1, 1, integer=[True, False])).status == "infeasible"
    assert solve_matrix(program([0, -1], [[2, 0]], 2, 2, integer=[True, False])).status == "unbounded"


def test_unbounded_integers_that_no_search_could_refute():
    even_is_odd = program([0, 0], [[2, 2]], 7, 7, lower=-INF, integer=True)
    assert solve_matrix(even_is_odd, time_limit=60).status == "infeasible"


def test_a_wrong_verdict_of_presolve_is_overruled(monkeypatch, solvers_only):
    claiming(monkeypatch, Answer("infeasible"))
    assert solve_matrix(program([-1], [[2]], 1, 7, integer=True)).values.tolist() == [3]


@pytest.mark.parametrize("unit", [1e-8, 3e-9, 1e-10])
def test_a_key_in_tiny_units_skips_no_whole_number(unit):
    model = fuzzydsl.parse(f"""
    var n: integer >= 0 <= 500
    def ends(a) = lexicographic(low(a), high(a))
    maximize z: n
    constraint c: {unit} * n + interval(0, 5) <= interval(100 * {unit}, 3) by ends
    """)
    assert model.solve().objective == [99]
