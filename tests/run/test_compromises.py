"""The payoff table, grades and compromises."""

import numpy as np
import pytest
from scipy.optimize import linprog

import fuzzydsl
from tests.language import close, solve, value
from tests.run.test_front import CHOICE, TRADE

MAX_MIN = "\ncompromise satisfaction: min(grades())"


def test_zimmermanns_example():
    result = solve(TRADE + MAX_MIN)
    assert result.objective == close([23 / 31])
    assert (result["x"], result["y"]) == close((156 / 31, 227 / 31))


def test_the_payoff_table_is_lexicographic():
    """`a` alone leaves `y` anywhere in [0, 3], but only 3 is efficient."""
    text = """var x, y: real >= 0 <= 4
    maximize a: x
    maximize b: y
    constraint room: x + y <= 7
    let ends = [best(a), worst(a), best(b), worst(b)]"""
    assert list(value(solve(text + MAX_MIN), "ends").values()) == close([4, 3, 4, 3])


def test_the_payoff_table_has_the_runs_data_and_is_data_itself():
    text = """param cap: real = 10
    param aim: real = 0.9 * best(a)
    check aim <= cap
    var x: real >= 0 <= cap
    maximize a: x
    minimize b: x
    constraint enough: a >= aim
    compromise c: grade(b)"""
    result = solve(text, cap=20)
    assert (result["x"], result.objective) == (close(18), close([0.1]))


def test_the_second_phase_makes_the_plan_efficient():
    text = """var x, y, z: real >= 0 <= 1
    maximize a: x
    maximize b: y
    maximize c: z
    constraint first: x + y <= 1
    constraint second: x + z <= 1.25"""
    result = solve(text + MAX_MIN)
    assert (result["x"], result["y"], result["z"], *result.objective) == close((0.5, 0.5, 0.75, 0.5))


def test_an_objective_with_no_range_is_held():
    text = """var x, y: real >= 0
    var waste: real >= 0 <= 1
    maximize a: x
    maximize b: y
    minimize c: waste
    constraint room: x + y <= 1 + waste
    constraint each: x <= 1 and y <= 1 and waste <= 2 * x and waste <= 2 * y and x + 3 * y <= 3 and 3 * x + y <= 3
    let g = grades()"""
    result = solve(text + MAX_MIN)
    assert value(result, "g") == close({"a": 0.5, "b": 0.5, "c": 1})
    assert result["waste"] == close(0)


def test_a_grade_is_not_clipped():
    result = solve(CHOICE + "compromise c: grade(z[2]) + grade(z[3])\nlet g = grade(z)")
    assert value(result, "g") == close({1: -0.8, 2: 0.8, 3: 0.8})


def test_objectives_go_by_the_file_and_then_the_index():
    text = """set K = {"b", "a"}
    param goal[K]: text = ["min", "max"]
    var x: real >= 1 <= 2
    optimize(goal[k]) z[k in K] by expected: tri(0, 1, 6) * x
    minimize last: x
    let g = grades()
    compromise c: sum([0, 1, 0] * grades())"""
    result = solve(text)
    assert value(result, "g") == close({"z[b]": 0, "z[a]": 1, "last": 0})
    assert result.payoff.to_numpy().tolist() == [[2, 2, 1], [4, 4, 2], [2, 2, 1]]


def test_a_variant_replaces_or_drops_the_compromise():
    base = f"model base {{{TRADE}{MAX_MIN}}}\n"
    variant = "model other {{ extends base\n{} }}\nsolve r = other()\nlet x = r.x\nshow x"
    assert solve(base + variant.format("replace compromise first: grade(trade)"))["x"] == close(9)
    assert solve(base + variant.format("replace maximize trade: y"))["x"] == close(1.5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TRADE + "compromise c2: best(x)", "takes an objective"),
        (TRADE + "maximize again: grade(trade)", "rests on the payoff table"),
        (TRADE + "param p = grade(trade)", "cannot depend on the variable"),
        (TRADE + "maximize both: lexicographic(x, y)" + MAX_MIN, "has priorities"),
        (TRADE + "maximize vague: tri(1, 2, 3) * x" + MAX_MIN, "needs a ranking"),
        ("var x: real <= 1\ncompromise c: x", "no objectives"),
    ],
)
def test_mistakes(text, words):
    with pytest.raises(fuzzydsl.FuzzyError, match=words):
        solve(text)


def test_a_payoff_table_that_fails_ends_the_run():
    infeasible = solve(TRADE + "constraint more: x >= 11" + MAX_MIN)
    assert (infeasible.status, bool(infeasible.conflict)) == ("infeasible", True)
    unbounded = solve("var x: real >= 0\nminimize a: x\nmaximize b: x" + MAX_MIN)
    assert unbounded.status == "unbounded"
    assert "`b`" in unbounded.notes[-1].text


def by_hand(least_weight, own_weights, rows):
    """The papers' LPs in x, y, lambda_0, lambda_1 and lambda_2. `rows` tie the lambdas to the two grades."""
    plan = [[-1, 3, 0, 0, 0], [1, 3, 0, 0, 0], [4, 3, 0, 0, 0], [3, 1, 0, 0, 0]]
    slopes, constants = np.array([[-1, 2], [2, 1]]) / [[17], [14]], np.array([3 / 17, -7 / 14])
    ties = [[*-slopes[k], *lambdas] for k, lambdas in rows]
    limits = [21, 27, 45, 30, *(constants[k] for k, _ in rows)]
    bounds = [(0, None)] * 2 + [(0, 1)] * 3
    return -linprog([0, 0, -least_weight, *-np.array(own_weights)], plan + ties, limits, bounds=bounds).fun


SHARED = [(0, [1, 1, 0]), (1, [1, 0, 1])]
APART = [(0, [1, 0, 0]), (1, [1, 0, 0]), (0, [0, 1, 0]), (1, [0, 0, 1])]


@pytest.mark.parametrize("gamma", [0, 0.2, 0.55, 0.9, 1])
def test_the_library_against_the_papers_lps(gamma):
    def optimum(call):
        return solve(f"import compromises\n{TRADE}compromise s: {call}").objective[0]

    shares = np.array([0.8, 0.2]) * (1 - gamma)
    assert optimum(f"torabi_hassini(grades(), [0.8, 0.2], {gamma})") == close(by_hand(gamma, shares, APART))
    labelled = '{"trade": 0.2, "profit": 0.8}'
    assert optimum(f"selim_ozkarahan(grades(), {labelled}, {gamma})") == close(by_hand(gamma, shares, SHARED))
    assert optimum(f"werners(grades(), {gamma})") == close(by_hand(1, [(1 - gamma) / 2] * 2, SHARED))
    assert optimum(f"tiwari(grades(), [{gamma}, 0.5])") == close(by_hand(0, [gamma, 0.5], APART))
    assert optimum("zimmermann(grades())") == close(23 / 31)


def test_a_goal_is_met_although_an_objective_has_no_limit():
    result = solve("var x, y: real >= 0\nmaximize a: x\nminimize b: y\ncompromise met: min(1, x / 10, 1 - y)")
    assert (result.status, result.objective) == ("optimal", close([1]))
    assert "not_efficient" in [note.code for note in result.notes]


@pytest.mark.parametrize("limit", [11, 12, 13, 14])
def test_the_rounding_of_a_constant_does_not_put_a_held_objective_out_of_reach(limit):
    text = f"var x: real >= 0\nconstraint c: 5 * x <= {limit}\nmaximize a: 4 * x + 1e11\nmaximize b: 2 * x + 1e11"
    assert solve(text + MAX_MIN)["x"] == close(limit / 5)


def test_steep_objectives_of_tiny_variables_are_not_flat():
    text = "var x, y: real >= 0\nminimize a: 1e10 * x^2\nminimize b: 1e10 * y^2\nconstraint c: x + y >= 2e-5"
    assert solve(text + MAX_MIN).objective == pytest.approx([0.75])


def test_an_unbounded_second_phase_is_dropped_beside_a_variable_level():
    text = "var h: real\nvar x: real >= 2\nvar y: real >= 0\nmaximize a: x\nmaximize b: y\ncompromise s: h\n"
    result = solve(text + "constraint c: possibility(tri(1, 2, 3) * x <= 3) >= h")
    assert (result.status, result.objective) == ("optimal", pytest.approx([0.5]))
