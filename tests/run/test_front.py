"""Pareto fronts, against enumeration and closed forms."""

import json
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.cli.main import run
from fuzzydsl.errors import Note
from fuzzydsl.run.context import Context
from fuzzydsl.solvers.solution import Solution
from tests.language import solve

# Zimmermann (1978), data reconstructed.
TRADE = """
var x, y: real >= 0
maximize profit: -x + 2 * y
maximize trade: 2 * x + y
constraint a: -x + 3 * y <= 21
constraint b: x + 3 * y <= 27
constraint c: 4 * x + 3 * y <= 45
constraint d: 3 * x + y <= 30
"""
KNAPSACK = """
set K, Item
param gain[K, Item]: real
param size[Item]: real
var take[Item]: binary
maximize z[k in K]: sum(gain[k, i] * take[i] for i in Item)
constraint room: sum(size * take) <= floor(sum(size) / 2)
"""
PLANE = """
set K, Row
param c[K, 1..2], a[Row, 1..2], b[Row]: real
var x[1..2]: real >= 0 <= 10
maximize z[k in K]: sum(c[k, j] * x[j] for j in 1..2)
constraint rows[i in Row]: sum(a[i, j] * x[j] for j in 1..2) <= b[i]
"""


def undominated(gains):
    gains = np.unique(np.round(gains, 9), axis=0)
    return sorted(tuple(p) for p in gains if not ((gains >= p).all(axis=1) & (gains > p).any(axis=1)).any())


def points(result):
    return sorted(map(tuple, result.front.to_numpy()))


def knapsack(seed, objectives, items, most):
    rng = np.random.default_rng(seed)
    gain, size = rng.integers(0, most, (objectives, items)), rng.integers(1, 20, items)
    plans = np.array(list(product((0, 1), repeat=items)))
    return {"gain": gain, "size": size}, undominated(plans[plans @ size <= size.sum() // 2] @ gain.T)


def test_an_lp_gives_its_corners():
    result = solve(TRADE)
    assert (result.status, result.complete) == ("optimal", True)
    assert result.front.to_numpy() == pytest.approx(np.array([[14, 7], [13, 14], [8, 19], [-3, 21]]))
    assert result.payoff.to_numpy() == pytest.approx(np.array([[14, 7], [-3, 21]]))
    assert (result.plan(3)["x"], result.plan(3)["y"]) == pytest.approx((6, 7))


@pytest.mark.parametrize("seed", range(8))
def test_corners_against_every_vertex(seed):
    rng = np.random.default_rng(seed)
    a, b, c = rng.integers(1, 9, (7, 2)), rng.integers(30, 50, 7), np.array([[3, -1], [-1, 2 + seed]])
    rows, limits = np.vstack([a, np.eye(2), -np.eye(2)]), np.concatenate([b, [10, 10, 0, 0]])
    pairs = [list(pair) for pair in combinations(range(len(rows)), 2) if abs(np.linalg.det(rows[list(pair)])) > 0.5]
    vertices = np.array([np.linalg.solve(rows[pair], limits[pair]) for pair in pairs])
    images = vertices[(vertices @ rows.T <= limits + 1e-9).all(axis=1)] @ c.T
    shares = np.linspace(1e-6, 1 - 1e-6, 20_001)[:, None]
    expected = undominated(images[(np.hstack([shares, 1 - shares]) @ images.T).argmax(axis=1)])
    assert np.array(points(solve(PLANE, c=c, a=a, b=b))) == pytest.approx(np.array(expected))


def test_a_vertex_in_the_middle_of_an_edge_is_no_corner():
    text = """var w[1..5]: real >= 0
    param p[1..5] = [2, 0, 1, 3, 10]
    param q[1..5] = [2, 10, 3, 1, 0]
    minimize f: sum(p * w)
    minimize g: sum(q * w)
    constraint mix: sum(w) == 1"""
    assert solve(text).front.to_numpy() == pytest.approx(np.array([[0, 10], [1, 3], [3, 1], [10, 0]]))


@pytest.mark.parametrize(("objectives", "most"), [(2, 4), (2, 60), (2, 10**7), (3, 4), (3, 40), (4, 9)])
@pytest.mark.parametrize("seed", range(2))
def test_whole_objectives_give_every_point(seed, objectives, most):
    data, expected = knapsack(seed, objectives, 8, most)
    result = solve(KNAPSACK, **data)
    assert result.complete
    assert points(result) == expected


CHOICE = """
param cost[1..3, 1..4] = [[0, 5, 5, 9], [5, 0, 5, 1], [5, 5, 0, 1]]
var pick[1..4]: binary
minimize z[k in 1..3]: sum(cost[k, j] * pick[j] for j in 1..4)
constraint one: sum(pick) == 1
"""


@pytest.mark.parametrize("options", [{}, {"points": 4}])
def test_a_point_beyond_the_payoff_tables_worst(options):
    result = solve(CHOICE, **options)
    assert result.payoff["z[1]"].max() == 5
    assert (9, 1, 1) in points(result)


def test_a_real_cost_against_a_count():
    text = """param saving[1..4] = [2.5, 0.75, 4.1, 0]
    var open[1..4]: binary
    minimize sites: sum(open)
    minimize cost: 10 - sum(saving * open)"""
    result = solve(text)
    assert result.complete
    assert result.front.to_numpy() == pytest.approx(np.array([[0, 10], [1, 5.9], [2, 3.4], [3, 2.65]]))


def test_jobs_find_the_same_points():
    data, expected = knapsack(5, 2, 12, 60)
    assert points(solve(KNAPSACK, jobs=2, **data)) == expected


def test_a_curved_front_is_sampled_evenly():
    result = solve("var x: real >= 0 <= 2\nmaximize reach: x\nminimize effort: x^2", points=5)
    assert not result.complete
    assert result.front.to_numpy() == pytest.approx(np.array([[x, x * x] for x in (2, 1.5, 1, 0.5, 0)]), abs=1e-6)


def test_three_real_objectives_give_as_many_points_as_asked():
    result = solve("var x[1..3]: real >= 0\nmaximize z[k in 1..3]: x[k]\nconstraint all: sum(x) <= 1", points=12)
    found = result.front.to_numpy()
    assert found.sum(axis=1) == pytest.approx(np.ones(12))
    assert min(np.linalg.norm(p - q) for p, q in combinations(found, 2)) > 0.15


def test_a_front_with_a_gap_has_no_weak_point():
    text = """var x: real >= 0 <= 10
    minimize f: x
    minimize g: 10 - x
    constraint away: abs(x - 5) >= 4"""
    found = solve(text, points=6).front
    assert len(found) == 6
    assert (found.f + found.g).tolist() == pytest.approx([10] * 6)
    assert (abs(found.f - 5) >= 4 - 1e-9).all()


def test_objectives_that_agree_give_one_point():
    result = solve("var x: real >= 0 <= 2\nmaximize a: x\nminimize b: -3 * x")
    assert (points(result), result.complete) == ([(2, -6)], True)


def test_a_constraint_on_a_grade_cuts_the_front_but_not_the_payoff_table():
    result = solve(TRADE + "constraint fair: grade(trade) >= 0.5")
    assert result.payoff.to_numpy() == pytest.approx(np.array([[14, 7], [-3, 21]]))
    assert result.front.to_numpy() == pytest.approx(np.array([[13, 14], [8, 19], [-3, 21]]))


def test_failures():
    infeasible = solve(TRADE + "constraint more: x >= 11")
    assert infeasible.status == "infeasible"
    assert "more" in {member.constraint for member in infeasible.conflict}
    assert solve("var x: real >= 0\nminimize a: x\nmaximize b: x").status == "unbounded"


@pytest.mark.parametrize("code", ["limit", "interrupted"])
def test_a_stopped_search_keeps_its_points(code, monkeypatch):
    data, expected = knapsack(5, 2, 12, 60)
    usual, calls = Context.solve_problem, []

    def stopping(*arguments):
        calls.append(None)
        if len(calls) > 3 and code == "interrupted":
            raise KeyboardInterrupt
        return Solution("limit", "MILP", "highs") if len(calls) > 3 else usual(*arguments)

    monkeypatch.setattr(Context, "solve_problem", stopping)
    result = solve(KNAPSACK, **data)
    assert (result.status, result.complete, result.notes[-1].code) == ("limit", False, code)
    assert len(result.front) == 3
    assert set(points(result)) < set(expected)


def test_the_command_line(tmp_path, capsys):
    (path := tmp_path / "trade.fuzzy").write_text(TRADE)
    assert run(["solve", str(path), "--json", "--plan", "2", "--plot", str(tmp_path / "front.png")]) == 0
    content = json.loads(capsys.readouterr().out)
    assert np.array(content["payoff"]) == pytest.approx(np.array([[14, 7], [-3, 21]]))
    assert content["front"][2] == {"objective": pytest.approx([8, 19]), "values": pytest.approx({"x": 6, "y": 7})}
    assert (content["values"], content["complete"]) == (pytest.approx({"x": 3, "y": 8}), True)
    assert (tmp_path / "front.png").stat().st_size > 5000
    assert run(["solve", str(path), "--plan", "5"]) == 2
    assert "the front has 4 plans" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda model: model.solve()["x"], "many plans"),
        (lambda model: model.solve().plan(0), "no plan 0"),
        (lambda model: model.solve(duals=True), "one optimum"),
        (lambda model: model.to_pyomo(), "no compromise"),
        (lambda _: solve(f"model m {{{TRADE}}}\nsolve r = m()\nlet x = r.x\nshow x"), "no compromise"),
        (lambda _: solve("var x: real <= 1\nmaximize z: x", points=3), "no Pareto front"),
    ],
)
def test_what_needs_one_plan_refuses_a_front(use, words):
    with pytest.raises(fuzzydsl.FuzzyError, match=words):
        use(fuzzydsl.parse(TRADE))


def test_an_unused_penalty_makes_no_plans_tie():
    text = """var x, y, shortage: real >= 0 <= 1
    minimize a: 0.001 * x + 1e9 * shortage
    maximize b: x + y / 2
    constraint room: x + y <= 1"""
    assert np.array(points(solve(text))) == pytest.approx(np.array([[0, 0.5], [0.001, 1]]))


def test_an_unbounded_objective_is_named_in_its_own_sense():
    result = solve(TRADE + "var w: real >= 0\nmaximize z[k in 1..2]: (k - 1) * w")
    assert result.status == "unbounded"
    assert result.notes[0].text.startswith("`z[2]` can grow without limit as nothing holds back `w`")


@pytest.mark.parametrize(("seed", "scale"), [(106, 10**9), (23, 10**12), (51, 10**12)])
def test_a_gap_of_one_between_large_whole_values_counts(seed, scale):
    rng = np.random.default_rng(seed)
    gain, size = rng.integers(1, 6, (2, 7)) * scale, rng.integers(1, 9, 7)
    gain += rng.integers(0, 4, gain.shape)
    plans = np.array(list(product((0, 1), repeat=7)))
    assert points(solve(KNAPSACK, gain=gain, size=size)) == undominated(plans[plans @ size <= size.sum() // 2] @ gain.T)


@pytest.mark.parametrize("step", [0.25, 0.01, 1 / 3, 1e7])
def test_objectives_that_move_in_steps_give_every_point(step):
    data, expected = knapsack(3, 2, 10, 300)
    result = solve(KNAPSACK, gain=data["gain"] * step, size=data["size"])
    assert result.complete
    assert np.array(points(result)) == pytest.approx(np.array(expected) * step)
    assert result.payoff.to_numpy() == pytest.approx(np.array([expected[-1], expected[0]]) * step)


@pytest.mark.parametrize(("factor", "is_whole"), [(1, True), (7, False)])
def test_a_real_variable_that_equals_a_whole_sum_is_whole(factor, is_whole):
    data, expected = knapsack(3, 2, 10, 300)
    text = KNAPSACK.replace(
        "maximize z[k in K]:", f"var y[K]: real\nmaximize z[k in K]: y[k]\nconstraint is[k in K]: {factor} * y[k] =="
    )
    result = solve(text, **data)
    assert result.complete == is_whole
    found = {tuple(np.round(np.array(point) * factor, 5)) for point in points(result)}
    assert found == set(expected) if is_whole else found <= set(expected)


def test_a_cent_beside_millions_tells_plans_apart():
    text = "var x, y: integer >= 0 <= 3\nmaximize p: 12345678.91 * x + 0.01 * y\nminimize q: 5 * x + y"
    assert sorted(solve(text).front["q"]) == sorted(5 * x + y for x in range(4) for y in range(4))


def test_a_plan_has_no_bound_from_its_subproblem():
    plan = solve("var x, y: integer >= 0 <= 4\nmaximize p: 3 * x + y\nminimize q: x + y").plan(2)
    assert (plan.objective, plan.bound) == ([15, 7], None)


@pytest.mark.parametrize("compromise", ["", "compromise s: min(grades())"])
def test_a_stopped_subproblem_shows_neither_its_bound_nor_its_answer(compromise, monkeypatch):
    whole = Context.solve_problem

    def stopped(*arguments):
        note = Note("limit", "this is the best answer so far")
        return replace(whole(*arguments), status="limit", bound=-12345.0, notes=(note,))

    monkeypatch.setattr(Context, "solve_problem", stopped)
    result = solve(TRADE + compromise)
    assert (result.status, result.bound, result.gap) == ("limit", None, None)
    assert "best answer" not in str(result)


def test_each_plan_has_the_cuts_of_its_curved_values():
    text = """
    var x, y: real >= 0
    constraint c: x + y <= 4
    maximize f by expected: tri(1, 2, 3)^2 * x
    maximize g: y
    show f
    """
    plan = json.loads(solve(text).to_json())["front"][0]
    assert plan["cuts"]["f"][5] == pytest.approx({"level": 0.5, "low": 4 * 1.5**2, "high": 4 * 2.5**2})


def test_a_value_that_is_only_approached_is_the_objective_as_written():
    text = """
        var x: real >= 0 <= 10
        def ends(a) = lexicographic(low(a), high(a))
        maximize z: x + 5
        minimize u: 2 * x
        constraint c: x + interval(0, 5) <= interval(2, 3) by ends
    """
    assert "`z` can approach 7 but" in repr(fuzzydsl.parse(text).solve(points=3))


@pytest.mark.parametrize(
    ("objective", "values"),
    [
        ("minimize a: 0.1^n", 0.1 ** np.arange(1, 10)),
        ("minimize a: 1e11 * 0.1^(n + 4)", 10.0 ** (7 - np.arange(1, 10))),
        ("maximize a: exp(2 * n)", np.exp(2 * np.arange(1, 10))),
    ],
)
def test_values_that_span_decades_are_told_apart(objective, values):
    front = solve(f"var n: integer >= 1 <= 9\n{objective}\nminimize cost: 3 * n").front.sort_values("cost")
    assert front["a"].tolist() == pytest.approx(values, rel=1e-9, abs=0)


def test_a_penalty_at_one_end_hides_no_corner_at_the_other():
    text = "var x, y, s: real >= 0\nminimize cost: x + 2 * y + 1e9 * s\nminimize fumes: 3 * x + y\n"
    front = solve(text + "constraint d: x + y + s >= 10\nconstraint e: x + 1.2 * y + s >= 11").front
    assert front["cost"].tolist() == pytest.approx([11, 15, 20, 5e9 + 10, 1.1e10])
    assert front["fumes"].tolist() == pytest.approx([33, 20, 10, 5, 0])


def test_a_front_is_not_a_line_where_the_order_of_points_bends_it():
    text = (
        "var x: real >= 0 <= 10\nvar y: real >= 0 <= 2\nvar z: real >= 0 <= 5\nmaximize a: x\nminimize b: y + 2 * z\n"
    )
    front = solve(text + "constraint c: tri(0, x, max(y, z)) <= 100 by expected").front
    assert len(front) > 3
    assert front["b"].tolist() == pytest.approx(np.where(front["a"] > 2 + 1e-9, 2, 1) * front["a"])
