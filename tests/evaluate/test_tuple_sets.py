"""Sets of tuples: their data, patterns, tests and algebra."""

import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.errors import FuzzyError
from tests.language import calculate, close, solve, value

SETS = """
set Plant = {"a", "b", "c"}
set Depot = {"x", "y"}
set Period = 1..2
set Arc within Plant * Depot = {("a", "x"), ("b", "y"), ("a", "y")}
param cost[Arc] = {("a", "x"): 1, ("a", "y"): 2, ("b", "y"): 4}
"""
NETWORK = """
set Plant, Depot
set Period = 1..2
set Arc within Plant * Depot
param capacity[Plant]: real = {"Leeds": 6, "York": 9, "Hull": 1}
param cost[Arc]: triangular SOURCE
var ship[Arc, Period]: real >= 0
minimize z by expected: sum(cost[p, d] * ship[p, d, t] for (p, d) in Arc, t in Period)
constraint out[p in Plant, t in Period]: sum(ship[p, d, t] for (p, d) in Arc) <= capacity[p]
constraint need[d in Depot, t in Period]: sum(ship[p, d, t] for (p, d) in Arc) >= 4
"""
ARCS = 'plant,depot,cost\nLeeds,North,"(1, 2, 3)"\nLeeds,South,"(2, 3, 4)"\nYork,South,"(4, 5, 6)"\n'
# Each period: 4 to North at 2, then Leeds's last 2 to South at 3, and 2 from York at 5.
LEAST = 2 * (8 + 6 + 10)


def refusal(text, **data):
    with pytest.raises(FuzzyError) as caught:
        solve(text, **data)
    return str(caught.value)


def from_files(folder, model, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    (folder / "model.fuzzy").write_text(model)
    return fuzzydsl.load(folder / "model.fuzzy").solve()


@pytest.mark.parametrize(
    "arcs", [ARCS, ARCS.replace("Leeds,South", " LEEDS ,South"), ",North,South\nLeeds,2,3\nYork,,5\n"]
)
def test_an_open_set_takes_the_keys_of_a_file(tmp_path, arcs):
    result = from_files(tmp_path, NETWORK.replace("SOURCE", '= read("arcs.csv")'), arcs=arcs)
    assert result.objective == close([LEAST])
    assert value(result, "Arc") == [("Leeds", "North"), ("Leeds", "South"), ("York", "South")]
    assert value(result, "Depot") == ["North", "South"]
    assert value(result, "ship")["York"] == close({"South": {1: 2, 2: 2}})


COSTS = {("Leeds", "North"): 2, ("Leeds", "South"): 3, ("York", "South"): 5}


@pytest.mark.parametrize(
    "data",
    [
        {"cost": COSTS},
        {"cost": COSTS, "Arc": list(COSTS)},
        {"cost": {"Leeds": {"North": 2, "South": 3}, "York": {"South": 5}}},
        {"cost": pd.Series(COSTS)},
        {"cost": pd.DataFrame([(*key, cost) for key, cost in COSTS.items()], columns=["plant", "depot", "cost"])},
    ],
)
def test_python_data_fill_a_set_of_tuples(data):
    assert solve(NETWORK.replace("SOURCE", ""), **data).objective == close([LEAST])


@pytest.mark.parametrize("source", ['read("arcs.csv")', 'read("arcs.csv", key = ["plant", "depot"])'])
def test_the_set_itself_may_be_read(tmp_path, source):
    model = NETWORK.replace("SOURCE", '= read("arcs.csv")').replace("Plant * Depot", f"Plant * Depot = {source}")
    assert from_files(tmp_path, model, arcs=ARCS).objective == close([LEAST])


@pytest.mark.parametrize("declared", ["", ' = read("arcs.csv")'])
def test_each_part_must_belong_to_its_set(tmp_path, declared):
    model = NETWORK.replace("SOURCE", '= read("arcs.csv")').replace("Plant * Depot", f"Plant * Depot{declared}")
    with pytest.raises(FuzzyError, match=r"(?s)Yrok.*Plant.*arcs.csv:4.*did you mean `York`"):
        from_files(tmp_path, model, arcs=ARCS.replace("York", "Yrok"))


def test_a_sparse_file_is_advised_to_use_tuples(tmp_path):
    with pytest.raises(FuzzyError, match=r"set Arc within Plant \* Depot") as caught:
        from_files(tmp_path, 'set Plant, Depot\nparam c[Plant, Depot]: triangular = read("a.csv")\nshow c', a=ARCS)
    assert "default" not in caught.value.help


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("[sum(cost[p, d] for (p, d) in Arc) for p in Plant]", {"a": 3, "b": 4, "c": 0}),
        ("[sum(cost[p, d] for (p, d) in Arc) for d in Depot]", {"x": 1, "y": 6}),
        ("[cost[p, d] for d in Depot, (p, d) in Arc]", {"x": {"a": 1}, "y": {"a": 2, "b": 4}}),
        ("[argmax(cost[p, d] for (p, d) in Arc) for d in Depot]", {"x": "a", "y": "b"}),
        ("argmax(cost[p, d] for (p, d) in Arc)", ("b", "y")),
        ("argmax(t * cost[p, d] for (p, d) in Arc, t in Period).d", "y"),
        ("sum(cost[a] for a in Arc)", 7),
        ('sum(cost["a"])', 3),
        ('sum(cost["a", d] for ("a", d) in Arc)', 3),
        ('outflow("a")', 3),
        ("[sum(sum(1 for (p, d) in Arc) for d in Depot) for p in Plant]", {"a": 2, "b": 1, "c": 0}),
        ("sum(cost[q, d] for (q, d) in Arc)", 7),
        ("sum(cost[r, d] for (r, d) in Arc)", 7),
        ("len([p for (p, d) in Arc, (q2, d) in Arc])", 5),
        ('[sum(cost[p, d] for (p, d) in Arc) for p in Some]', {"b": 4}),
        ('[len({d for (p, d) in Arc}) for p in Plant | Depot]', {"a": 2, "b": 1, "c": 0, "x": 0, "y": 0}),
        ("{p for (p, _) in Arc}", ["a", "b"]),
        ("{(d, p) for (p, d) in Arc if cost[p, d] > 1}", [("y", "b"), ("y", "a")]),
        ('[("b", "y") in Arc, ("b", "x") in Arc, ("b", "x") not in Arc]', {1: True, 2: False, 3: True}),
        ('[a == ("a", "y") for a in Arc]', {"a": {"x": False, "y": True}, "b": {"y": False}}),
        ("Plant * Depot - Arc", [("b", "x"), ("c", "x"), ("c", "y")]),
        ('Arc & {"a"} * Depot', [("a", "x"), ("a", "y")]),
        ('Some * Depot | Arc', [("b", "x"), ("b", "y"), ("a", "x"), ("a", "y")]),
        ("sum(t for (p, d, t) in Arc * Period)", 9),
        ("{1, 2} | {2, 3} & {3, 4} - {4}", [1, 2, 3]),
        ("(1..5) - (2..3) - {5}", [1, 4]),
        ("{} | Depot & {}", []),
        ("[len((1..t) * Depot) + len((1..3) - {t}) + len((1..t) | {2}) for t in Period]", {1: 6, 2: 8}),
        ("sum(i * j for (i, j) in [(1, 2), (3, 4), (1, 2)])", 16),
        ("sum(1 for (i, j) in {})", 0),
    ],
)  # fmt: skip
def test_values(expression, expected):
    extras = 'param q = "a"\nlet r = "b"\nset Some = {"b"}\ndef outflow(p) = sum(cost[p, d] for (p, d) in Arc)'
    assert calculate(expression, SETS + extras) == expected


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ("let e = [sum(1 for (p, d) in Arc) for p in Depot]", "ranges over `Depot`, and part 1 of `Arc` is in `Plant`"),
        ("let e = [sum(1 for (p, d) in Arc) for d in Period]", "ranges over `Period`"),
        ("set N = 1..3\nset E within N * N = {(1, 2)}\nlet e = [len({w for (t, w) in E}) for t in Period]", "`Period`"),
        ('let e = cost["b", "x"]', "`b, x` is not in `Arc`"),
        ("let e = sum(1 for (p, d, t) in Arc)", "this pattern has 3 parts"),
        ("let e = sum(1 for (p, p) in Arc)", "appears twice"),
        ('let e = sum(1 for ("z", d) in Arc)', "`z` is not in `Plant`"),
        ('let e = "a" in Arc', "a member of the set has 2"),
        ("let e = Arc | Plant", "2 labels against 1 label"),
        ('let e = {("a", "x"), "b"}', "cannot stand together"),
        ("let e = 1..4 - Period", "a range needs brackets"),
        ("let e = Period - 1..2", "a range needs brackets"),
        ("let e = Period * 1..2", "a range needs brackets"),
        ("let e = 1..2 | Period", "a range needs brackets"),
        ("let e = Plant + Depot", "sets have `|`"),
        ('set e within Plant * Depot = {("x", "a")}', "`x` is not in `Plant`"),
        ('set e within Plant = {"a", "z"}', "`z` is not in `Plant`"),
        ("let e = 2 * (1, 2, 3)", "`tri(1, 2, 3)`"),
    ],
)
def test_refusals(statements, words):
    assert words in refusal(f"{SETS}{statements}\nshow e")


def test_a_declared_subset_of_numbers_selects():
    text = "set N = 1..3\nset Few within N = {2}\nset E within N * N = {(1, 2), (2, 3), (2, 1)}"
    assert calculate("[sum(w for (v, w) in E) for v in Few]", text) == {2: 4}


def test_patterns_declare_and_nest():
    text = """
    set Route within Arc * Period = {("a", "y", 2), ("b", "y", 1)}
    param most[(p, d) in Arc] = 2 * cost[p, d]
    var y[(p, d, t) in Route] <= most[p, d] + t
    maximize z: sum(y[a, t] for a in Arc, t in Period if (a, t) in Route)
    """
    assert solve(SETS + text).objective == close([6 + 9])


def test_patterns_work_over_a_table(tmp_path):
    model = """
    table lanes = read("arcs.csv", key = ["plant", "depot"])
    set Plant = {"York", "Leeds", "Hull"}
    let total[p in Plant] = sum(center(lanes[p, d].cost) for (p, d) in lanes)
    let dear = sum(center(l.cost) for l in lanes - {("Leeds", "North")})
    show total, dear
    """
    result = from_files(tmp_path, model, arcs=ARCS)
    assert (value(result, "total"), value(result, "dear")) == ({"York": 5, "Leeds": 5, "Hull": 0}, 8)


def test_a_bound_index_may_select_twice():
    text = "set N = 1..3\nset E within N * N = {(1, 1), (1, 2), (3, 3)}"
    assert calculate("sum(v for v in N, (v, v) in E)", text) == 4


@pytest.mark.parametrize(
    "term", ["1 for p in Plant, d in Depot if (d, p) in Arc", "(d, p) in Arc for (p, d) in Plant * Depot"]
)
def test_a_swapped_test_is_refused(term):
    with pytest.raises(FuzzyError, match=r"(?s)part 1 of these tuples is in `Plant`.*\(Plant, Depot\)"):
        calculate(f"sum({term})", SETS)


@pytest.mark.parametrize(
    "statement",
    [
        "let a = (1, 2, 3)",
        "param a = (-1, 2, 3, 4)",
        "param a[1..2] = [(1, 2, 3), (2, 3, 4)]",
        'let a = {"x": (1, 2, 3)}',
        "let a = mean((1, 2, 3))",
    ],
)
def test_bare_brackets_are_not_shown_as_a_triangle(statement):
    with pytest.raises(FuzzyError, match=r"(?s)brackets alone.*tri\(1, 2, 3\)"):
        solve(f"{statement}\nshow a")


def test_a_written_tuple_still_serves_as_an_index():
    assert (
        calculate("p[start]", "set S = {(1, 2, 3), (2, 3, 4)}\nparam p[S]: real = [5, 6]\nlet start = (2, 3, 4)") == 6
    )
