import numpy as np
import pytest
from scipy.optimize import linprog

import fuzzydsl
from fuzzydsl import trap
from tests.models.cases import EXAMPLES, SOLVERS, entries, example, near, notes, template

# One row of each relation, so that neither goal is trivial.
COST = np.array([4.0, 3, 5])
ROWS = {
    "a": np.array([[2.0, 1, 3], [1, 2, -1], [1, 1, 1]]),
    "limit": np.array([22.0, 6, 10]),
    "relation": ["<=", ">=", "=="],
    "tolerance": np.array([4.0, 3, 1]),
}
SIGN = {"max": 1, "min": -1}
goals = pytest.mark.parametrize("goal", SIGN)


def soft_rows(a, limit, relation, tolerance):
    """The rows over (x, beta), all as <=."""
    sides = [(i, side) for i, r in enumerate(relation) for side, other in ((1, ">="), (-1, "<=")) if r != other]
    return [[*side * a[i], tolerance[i]] for i, side in sides], [side * limit[i] + tolerance[i] for i, side in sides]


def optimum(goal, beta, cost=COST, rows=ROWS):
    bounds = [(0, None)] * len(cost) + [(beta, beta)]
    return -SIGN[goal] * linprog([*-SIGN[goal] * cost, 0], *soft_rows(**rows), bounds=bounds).fun


def satisfaction(goal, z0, t0):
    rows, limits = soft_rows(**ROWS)
    aspiration, bound = [*-SIGN[goal] * COST, t0], t0 - SIGN[goal] * z0
    return -linprog([0, 0, 0, -1], [*rows, aspiration], [*limits, bound], bounds=[(0, None)] * 3 + [(0, 1)]).fun


@goals
def test_verdegay_at_every_level(goal):
    result = template("verdegay").solve(cost=COST, goal=goal, **ROWS)
    assert entries(result["best"]) == near([optimum(goal, beta) for beta in (0, 0.25, 0.5, 0.75, 1)])
    assert result.objective == near([optimum(goal, 0.5)])


@goals
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", ["zimmermann", "werners", "tanaka_okuda_asai"])
def test_the_symmetric_methods(name, goal, solver):
    best, crisp = optimum(goal, 0), optimum(goal, 1)
    z0, t0 = best, {"zimmermann": 2, "werners": abs(best - crisp), "tanaka_okuda_asai": best}[name]
    given = {"z0": z0, "t0": t0} if name == "zimmermann" else {}
    result = template(name).solve(cost=COST, goal=goal, solver=solver, **ROWS, **given)
    beta = satisfaction(goal, z0, t0)
    assert 0 < beta < 1
    assert [result["beta"], result["value"]] == near([beta, optimum(goal, beta)])


@goals
def test_zimmermann_does_not_stop_at_an_easy_goal(goal):
    result = template("zimmermann").solve(cost=COST, goal=goal, z0=optimum(goal, 1) - 5 * SIGN[goal], **ROWS)
    assert [result["beta"], result["value"]] == near([1, optimum(goal, 1)])


def test_zimmermann_says_when_its_goal_is_out_of_reach():
    result = template("zimmermann").solve(cost=COST, z0=optimum("max", 0) + 1, **ROWS)
    assert result.status == "infeasible"
    assert "relax z0" in notes(result)


def test_an_equality_has_its_tolerance():
    rows = {"a": [[1, 1], [0, 1]], "limit": [10, 4], "relation": ["==", "<="], "tolerance": [2, 1]}
    assert template("verdegay").solve(cost=[2, 3], **rows).objective == near([26.5])


# x <= 4 and x >= 6 meet only while each gives way by 1, that is up to beta = 1/3.
CLASH = {"cost": [3], "a": [[1], [1]], "limit": [4, 6], "relation": ["<=", ">="], "tolerance": 1.5}


@pytest.mark.parametrize("name", ["verdegay", "general_lp"])
def test_infeasible_levels_stand_beside_the_others(name):
    result = template(name).solve(**CLASH)
    assert list(result["outcome"]) == ["optimal"] * 2 + ["infeasible"] * 3
    assert [result["beta"], *result["best"]] == near([0.25, 16.5, 15.375])


def test_only_werners_needs_the_crisp_program_to_be_feasible():
    result = template("werners").solve(**CLASH)
    assert result.status == "infeasible"
    assert "`Z[1]`" in notes(result)
    assert template("tanaka_okuda_asai").solve(**CLASH)["beta"] == near(1 / 3)


@pytest.mark.parametrize("name", ["verdegay", "werners", "general_lp"])
def test_unbounded_is_not_infeasible(name):
    assert template(name).solve(**CLASH | {"relation": ">="}).status == "unbounded"


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("verdegay", {"tolerance": -1}, "tolerance cannot be negative"),
        ("zimmermann", {"tolerance": -1, "z0": 1}, "tolerance cannot be negative"),
        ("general_lp", {"tolerance": -1}, "tolerance cannot be negative"),
        ("verdegay", {"beta": 50}, "between 0 and 1"),
        ("verdegay", {"relation": "<"}, "is not a word of the scale: <=, >=, =="),
        ("verdegay", {"goal": "maximise"}, "max, min"),
        ("tanaka_okuda_asai", {"cost": [-3]}, "needs an optimum above 0"),
    ],
)
def test_wrong_data_are_refused(name, changes, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        template(name).solve(**CLASH | changes)


def test_one_table_holds_all_of_the_rows(tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text("row,p,q,r,relation,limit,tolerance\nA,2,1,3,<=,22,4\nB,1,2,-1,>=,6,3\nC,1,1,1,=,10,1\n")
    result = template("verdegay").solve(cost={"r": 5, "p": 4, "q": 3}, **dict.fromkeys(ROWS, table))
    assert result.objective == near([optimum("max", 0.5)])
    assert result["x"][["p", "q", "r"]] @ COST == near(optimum("max", 0.5))


@pytest.mark.parametrize(
    ("name", "data", "objective", "x", "value"),
    [
        ("multiobjective", {"h": 0}, 99.5, (4, 9), (27, 51.5, 66.5, 172)),
        ("multiobjective", {"h": 1}, 73.5, (10, 4), (12, 64, 83, 134)),
        ("interval", {"w": 0.7, "h": 0}, 49.5, (0, 10), (30, 35, 45, 160)),
        ("interval", {"w": 0.7, "h": 1}, 66.85, (10, 4), (12, 64, 83, 134)),
        ("possibilistic", {"w": 0.9}, 43, (0, 10), (30, 35, 45, 160)),
        ("stratified", {"h": 0}, 0.5, (2, 9.5), (28.5, 43.25, 55.75, 166)),
        ("stratified", {"h": 0.5}, 1, (6, 8), (24, 58, 75, 170)),
        ("ordering", {"ordering": "yager1"}, 86.579832, (6, 8), (24, 58, 75, 170)),
        ("ordering", {"ordering": "yager3"}, 81.75, (6, 8), (24, 58, 75, 170)),
        ("ordering", {"ordering": "adamo", "alpha": 0.2}, 151, (6, 8), (24, 58, 75, 170)),
        ("ordering", {"ordering": "average", "lambda": 0.2, "t": 3}, 59.95, (10, 4), (12, 64, 83, 134)),
    ],
)
def test_fuzzy_costs(name, data, objective, x, value):
    result = example(f"fuzzy_costs/{name}", **data)
    assert [*result.objective, *result["x"], *result["value"]] == near([objective, *x, *value])


def test_yagers_first_index_is_the_centroid_of_a_trapezoid():
    result = template("fuzzy_costs").solve(cost=[trap(0, 1, 9, 20)], a=[[1]], limit=[1], ordering="yager1")
    assert result.objective == near([7.857143])


def test_an_ordering_of_ones_own():
    model = fuzzydsl.parse('extends "ordering.fuzzy"\nreplace def f(c) = low(c)', folder=EXAMPLES / "fuzzy_costs")
    assert model.solve().objective == near([30])


# One unit must come from a cost that is cheap at best and dear at worst, or from a steady one.
CHOICE = {"cost": [trap(0, 1, 1, 10), trap(3, 4, 4, 5)], "a": [[1, 1]], "limit": [1], "relation": "==", "goal": "min"}


def test_the_worst_case_of_a_cost_is_its_high_end():
    result = template("fuzzy_costs_interval").solve(w=1, h=0, **CHOICE)
    assert [*result.objective, *result["x"]] == near([5, 0, 1])


def test_stratified_when_minimising():
    result = template("fuzzy_costs_stratified").solve(h=0, **CHOICE)
    assert [result["lambda"], *result["x"]] == near([0.5, 0.5, 0.5])


@pytest.mark.parametrize("order", [1, -1])
def test_stratified_breaks_a_tie_by_the_other_end(order):
    cost = [trap(1, 2, 2, 3), trap(1, 2, 2, 9)][::order]
    result = template("fuzzy_costs_stratified").solve(cost=cost, a=[[1, 1]], limit=[1], h=0)
    assert [result["lambda"], *result["value"]] == near([1, 1, 2, 2, 9])


@goals
def test_general_lp_is_verdegay_on_the_ordered_values(goal):
    def blurred(values):
        return values[..., None] + np.array([-0.8, -0.1, 0.2, 0.6])

    fuzzy = ROWS | {name: blurred(ROWS[name]) for name in ("a", "limit", "tolerance")}
    settings = {"ordering": "average", "t": 3, "lambda": 0.25, "row_ordering": "adamo", "alpha": 0.75}
    result = template("general_lp").solve(cost=blurred(COST), goal=goal, Level=[0.25], **fuzzy, **settings)
    average, adamo = 0.75 * (-0.1 - 0.7 / 4) + 0.25 * (0.2 + 0.4 / 4), 0.6 - 0.75 * 0.4
    crisp = ROWS | {name: ROWS[name] + adamo for name in ("a", "limit", "tolerance")}
    assert [*result.objective, *result["best"]] == near([optimum(goal, 0.25, COST + average, crisp)] * 2)


def test_verdegay_counts_an_unbounded_level_as_feasible():
    data = {"cost": [1, 1], "a": [[1, 0], [1, 0]], "limit": [4, 7], "relation": ["<=", ">="], "tolerance": [2, 2]}
    assert template("verdegay").solve(**data).status == "unbounded"
