"""A `let` that reads itself: in any order, with cycles named, and at a cost that is linear in its length."""

import graphlib
import random

import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.errors import ModelError
from fuzzydsl.run.running import crisp_problem
from tests.language import calculate, close, solve

GRAPH = """
set N
set E within N * N
param days[N]: real
table arcs = read("arcs.csv", key = ["src", "dst"])
def longest(v) = max(concat({0}, {finish[u] for (u, v) in E}))
"""


@pytest.mark.parametrize(
    "start",
    [
        "max(finish[u] for (u, v) in E) if any(true for (u, v) in E) else 0",
        "max(finish[a.src] for a in arcs if a.dst == v) if len({a for a in arcs if a.dst == v}) > 0 else 0",
        "max(finish[u] if [u, v] in arcs else 0 for u in N)",
        "max(concat({0}, {finish[u] for u in N if (u, v) in E and finish[u] > 0}))",
        "longest(v)",
    ],
)
def test_a_graph_is_worked_out_in_any_order(start):
    draw = random.Random(1)
    edges = sorted({(draw.randrange(v), v) for v in range(1, 150) for _ in range(2)})
    days = {v: draw.randint(1, 9) for v in draw.sample(range(150), 150)}
    before = {v: [u for u, w in edges if w == v] for v in days}
    expected = {}
    for v in graphlib.TopologicalSorter(before).static_order():
        expected[v] = days[v] + max((expected[u] for u in before[v]), default=0)
    text = f"{GRAPH}let finish[v in N] = days[v] + ({start})"
    arcs = pd.DataFrame(edges, columns=["src", "dst"])
    assert calculate("finish", text, days=days, E=edges, arcs=arcs) == expected


@pytest.mark.parametrize(
    ("definition", "entry", "expected"),
    [
        ("f[t in 1..20] = 1 if t > 18 else f[t + 1] + f[t + 2]", "f[1]", 6765),
        ("f[t in 1..11] = 1 if t == 11 else sum(f[s] for s in t + 1..11)", "f[1]", 2**9),
        ("f[t in 1..5, p in 1..3] = p if t == 5 else sum(f[t + 1])", "f[1, 2]", 6 * 3**3),
        ("f[p in 1..3, t in 1..5] = p if t == 1 else sum(f[q, t - 1] for q in 1..3)", "f[2, 5]", 6 * 3**3),
        ("f[t in 1..4] = 7 if t == 3 else f[3] + t", "f[1]", 8),
    ],
)
def test_entries_may_read_later_ones(definition, entry, expected):
    assert calculate(entry, f"let {definition}") == expected


def test_a_cycle_is_named_without_what_only_leads_to_it():
    text = 'set N = {"a", "b", "c", "d"}\nset E = {("b", "a"), ("c", "b"), ("d", "c"), ("b", "d")}'
    with pytest.raises(ModelError) as caught:
        calculate("f", f"{text}\nlet f[v in N] = 1 + sum(f[u] for (u, v) in E)")
    assert caught.value.message == "`f[b]` depends on itself: f[b] -> f[c] -> f[d] -> f[b]"


STOCK = """
param n: integer
set T = 1..n
var make[T] >= 0 <= 50
let stock[t in T] = (stock[t - 1] if t > 1 else 0) + make[t] - DEMAND
minimize z: sum((1 + (t - 5 * floor(t / 5)) / 3) * make[t] + 0.2 * center(stock[t]) for t in T)
constraint enough[t in T]: RELATION
"""
CRISP = STOCK.replace("DEMAND", "20").replace("RELATION", "stock[t] >= 0")


def terms(text, **data):
    return sum(len(rows.body.terms.columns) for rows in crisp_problem(solve(text, **data).run.frame).rows)


def test_a_long_recurrence_has_linear_size():
    assert terms(CRISP, n=400) - terms(CRISP, n=300) == 100 * 4


@pytest.mark.parametrize(
    ("demand", "relation"),
    [
        ("20", "stock[t] >= 0"),
        ("tri(18, 20, 23)", "necessity(stock[t] >= 0) >= 0.5"),
        ("tri(0.01, 0.02, 0.04) * make[t] - 20", "necessity(stock[t] >= 0) >= 0.5"),
        ("0.1 * abs(make[t] - 20) - 20", "stock[t] >= 0"),
    ],
)
def test_columns_change_no_answer(demand, relation):
    text = STOCK.replace("DEMAND", demand).replace("RELATION", relation).replace("0.2 * center(stock[t])", "0")
    step = f"(stock[t - 1] if t > 1 else 0) + make[t] - {demand}"
    written_out = text.replace(step, f"sum(make[s] - {demand.replace('[t]', '[s]')} for s in 1..t)")
    long, plain = solve(text, n=80), solve(written_out, n=80)
    assert (long.status, long.objective) == ("optimal", close(plain.objective, 1e-6))
    assert len(long.run.problem.variables) > 1


def test_a_conflict_names_only_what_the_model_says():
    result = solve(STOCK.replace("DEMAND", "20").replace("RELATION", "stock[55] <= -2000"), n=60)
    assert result.status == "infeasible"
    assert {each.constraint for each in result.run.conflict} == {"enough", "make"}


def test_a_level_that_is_a_variable_stays_linear():
    text = STOCK.replace("DEMAND", "tri(18, 20, 23)").replace("RELATION", "necessity(stock[t] >= 0) >= h")
    result = fuzzydsl.parse(text + "var h >= 0.5 <= 1").solve(n=60)
    assert result.status == "optimal" and not result.run.problem.atoms


@pytest.mark.parametrize("grown", ["LAST * tri(1, 1.01, 1.02)", "LAST + LAST * tri(0, 0.01, 0.02)"])
def test_a_fuzzy_rate_does_not_double_the_terms_at_each_step(grown):
    text = f"""
    set T = 1..60
    var spend[T] >= 0
    let cash[t in T] = (100 if t == 1 else {grown.replace("LAST", "cash[t - 1]")}) - spend[t]
    maximize z: sum(spend)
    constraint solvent[t in T]: necessity(cash[t] >= 0) >= 0.8
    """
    assert solve(text).objective == pytest.approx([100 * 1.002**59])


@pytest.mark.parametrize(("periods", "rate"), [(40, 0.1), (360, 0.005)])
def test_a_long_loan_is_repaid_by_its_annuity(periods, rate):
    text = f"set T = 1..{periods}\nvar pay[T] >= 0\nminimize peak: max(pay)\nconstraint repaid: debt[{periods}] == 0\n"
    result = solve(text + f"let debt[t in T] = (debt[t - 1] if t > 1 else 3e7) * (1 + {rate}) - pay[t]")
    assert result.objective == pytest.approx([3e7 * rate / (1 - (1 + rate) ** -periods)])


def test_a_conflict_beside_an_abs_names_only_bounds_that_were_written():
    text = "set T = 1..40\nvar x[T] >= 0 <= 4\nlet s[t in T] = (s[t - 1] if t > 1 else 0) + x[t]\n"
    result = solve(text + "minimize a: sum(abs(s - 5))\nconstraint k: s[40] >= 200")
    assert sorted(each.constraint for each in result.conflict) == ["k"] + ["x"] * 40


def test_a_conflict_beside_a_smooth_term_names_only_bounds_that_were_written():
    text = "set T = 1..40\nvar x[T] >= 0 <= 4\nlet s[t in T] = (s[t - 1] if t > 1 else 0) + x[t]\n"
    result = solve(text + "minimize a: sum(exp(s / 50))\nconstraint k: s[40] >= 200")
    assert sorted(each.constraint for each in result.conflict) == ["k"] + ["x"] * 40


@pytest.mark.parametrize("periods", [40, 120])
def test_a_form_that_a_long_recurrence_makes_concave_is_solved_globally(periods):
    text = f"""set T = 1..{periods}
    var sell[T] >= 0
    let price[t in T] = (price[t - 1] if t > 1 else 50) - 0.1 * sell[t]
    maximize income: sum(sell * price)
    constraint all_sold: sum(sell) == 100"""
    result = solve(text)
    assert (result.status, result.objective[0]) == ("optimal", pytest.approx(4500 - 500 / periods))


def test_a_front_over_a_long_recurrence_has_every_point():
    result = solve("""set T = 1..40
    var x[T]: binary
    let gain[t in T] = (gain[t - 1] if t > 1 else 0) + 2.5 * x[t]
    let cost[t in T] = (cost[t - 1] if t > 1 else 0) + (0.5 + t) * x[t]
    maximize a: gain[40]
    minimize b: cost[40]""")
    assert result.complete
    assert sorted(result.front["b"]) == pytest.approx([count * (count + 2) / 2 for count in range(41)])
