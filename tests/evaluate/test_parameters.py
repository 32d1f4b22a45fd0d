from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.language import calculate, close, solve, value


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lanes.csv").write_text("source,sink,cost\nA,X,1\nB,Y,4\nA,Y,2\n")
    Path("items.csv").write_text("item,price,code,stocked\nnut,2,007,true\nbolt,3,012,false\n")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"a": 1, "b": 2}, {"a": 1, "b": 2}),
        ([5, 6], {1: 5, 2: 6}),
        (np.array([5.0, 6.0]), {1: 5, 2: 6}),
        (pd.Series({"u": 1.5}), {"u": 1.5}),
    ],
)
def test_an_open_set_takes_the_labels_of_its_data(given, expected):
    assert calculate("[p[s] for s in S]", "set S\nparam p[S]: real", p=given) == expected


def test_a_parameter_with_no_default_gives_the_members():
    text = "set S\nparam flag[S]: bool = true\nparam p[S]: real"
    assert calculate("flag", text, flag={"b": False}, p={"a": 1, "b": 2}) == {"a": True, "b": False}


def test_a_plain_list_takes_the_labels_of_other_data_unless_they_count():
    text = "set S\nparam p[S], q[S]"
    assert calculate("p", text, p=[5, 6], q={"b": 0, "a": 0}) == {"b": 5, "a": 6}
    assert calculate("p", text, p=[5, 6], q={2: 0, 1: 0}) == {1: 5, 2: 6}
    Path("q.csv").write_text("S,v\n2,20\n1,10\n")
    assert calculate("p + q", text, p=[5, 6], q=Path("q.csv")) == {1: 15, 2: 26}


def test_a_column_for_a_parameter_that_keeps_its_default_is_an_error():
    text = "set Item\nparam price[Item]: real\nparam stocked[Item]: bool = true"
    with pytest.raises(fuzzydsl.DataError, match="`stocked` is not given it"):
        solve(text, price=Path("items.csv"))
    assert solve(text, price=Path("items.csv"), stocked=Path("items.csv")).notes == []
    Path("points.csv").write_text("item,low,center,high\na,1,2,4\n")
    assert solve(text.replace("real", "triangular"), price=Path("points.csv")).notes == []


def test_a_square_matrix_gives_its_set_the_labels_of_both_indices():
    assert calculate("N", "set N\nparam d[N, N] = 0", d={("a", "b"): 1, ("b", "c"): 2}) == ["a", "b", "c"]


def test_data_override_some_cells_and_only_needed_defaults_are_evaluated():
    text = "set S = 0..2\nparam p[s in S]: real = 1 / s"
    assert calculate("p", text, p={0: 9}) == {0: 9, 1: 1, 2: 0.5}
    assert calculate("p[2]", text) == 0.5


def test_overriding_a_cell_does_not_shrink_an_open_set_and_says_so():
    result = solve('set S\nparam p[S] = {"a": 1, "b": 2}\nshow p', p={"b": 5})
    assert value(result, "p") == {"a": 1, "b": 5}
    assert [note.code for note in result.notes] == ["defaults_kept"]


def test_other_labels_replace_those_of_an_open_sets_default():
    assert calculate("p", 'set S\nparam p[S] = {"a": 1, "b": 2}', p={"c": 5}) == {"c": 5}


def test_data_may_replace_a_sets_members():
    assert calculate("sum(p)", "set S = 1..2\nparam p[s in S] = s", S=[10, 20, 30]) == 60


def test_a_filter_leaves_cells_of_the_data_out():
    text = "set N = 1..2\nparam d[i in N, j in N if i != j]"
    assert calculate("d", text, d=[[0, 5], [7, 0]]) == {1: {2: 5}, 2: {1: 7}}


@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        ("triangular", "3", (3, 3, 3)),
        ("symmetric triangular", "lr(0.3, 0.1, 0.1)", (0.2, 0.3, 0.4)),
        ("trapezoidal", "interval(1, 2)", (1, 1, 2, 2)),
        ("interval", "trap(1, 1, 2, 2)", (1, 2)),
        ("real", "tri(2, 2, 2)", 2),
        ("triangular", "it2(lower = tri(1, 2, 3), upper = tri(1, 2, 3))", (1, 2, 3)),
        ("it2 trapezoidal", "tri(1, 2, 3)", {"lower": (1, 2, 2, 3), "upper": (1, 2, 2, 3)}),
        ("binary", "true", 1),
        ("bool", "0", False),
        ("hesitant", "{0.4, 0.2}", [0.2, 0.4]),
        ("text", '"12"', "12"),
    ],
)
def test_a_value_takes_its_declared_kind(kind, written, expected):
    assert calculate("p", f"param p: {kind} = {written}") == close(expected)


def test_cores_that_do_not_nest_get_one_note():
    result = solve("param y[1..2]: it2 trapezoidal = it2(lower = trap(1, 2, 3, 4), upper = trap(0, 3, 4, 5))\nshow y")
    assert [note.code for note in result.notes] == ["cores_not_nested"]


LANES = 'table lanes = read("lanes.csv", key = ["source", "sink"])\n'
ITEMS = 'table items = read("items.csv", key = "item")\n'


@pytest.mark.parametrize(
    ("preamble", "expression", "expected"),
    [
        ('table t = read("items.csv")', "[r.price for r in t]", {1: 2, 2: 3}),
        (ITEMS, 'items["bolt"].price', 3),
        (ITEMS, "sum(items.price)", 5),
        (ITEMS, '[r[name] for r in items, name in {"price"}]', {"nut": {"price": 2}, "bolt": {"price": 3}}),
        (ITEMS, '{r for r in items if r.code == "007"}', ["nut"]),
        (ITEMS, "{r.code for r in items}", ["007", "012"]),
        (ITEMS, "[r.PRICE for r in items if r.stocked]", {"nut": 2}),
        (ITEMS + "set Dear = {r for r in items if r.price > 2}", "[r.price for r in Dear]", {"bolt": 3}),
        (ITEMS + 'param stock[items] = {"nut": 1, "bolt": 2}', "sum(r.price * stock[r] for r in items)", 8),
        (LANES, "[r.cost for r in lanes]", {"A": {"X": 1, "Y": 2}, "B": {"Y": 4}}),
        (LANES, 'lanes["A", "Y"].cost', 2),
        (LANES, '[["B", s] in lanes for s in {"X", "Y"}]', {"X": False, "Y": True}),
        (LANES + "let c[r in lanes] = r.cost", '[c["B", "Y"], sum(c["A"])]', {1: 4, 2: 3}),
        (LANES + "set From = {r.source for r in lanes}", "[sum(r.cost for r in lanes if r.source == s) for s in From]",
         {"A": 3, "B": 4}),
        (LANES + "set F, T\nparam c[F, T] = [r.cost for r in lanes]\nparam d[F, T] = 0", "len(F) + len(T)", 4),
        (LANES + 'param cost[lanes] = read("lanes.csv")', 'cost["A", "Y"]', 2),
        (LANES + 'param w[{"A", "B"}, {"X", "Y"}] = [[1, 2], [3, 4]]', "sum(w[r] for r in lanes)", 7),
        ('set Item\nparam price[Item]: real = read("items.csv")', "price", {"nut": 2, "bolt": 3}),
        ('set Item = read("items.csv")', "Item", ["nut", "bolt"]),
        ('set S\nparam v[S] = read("items.csv", columns = ["item", "price"])', "v", {"nut": 2, "bolt": 3}),
    ],
)  # fmt: skip
def test_tables(preamble, expression, expected):
    assert calculate(expression, preamble) == close(expected)


def test_data_for_a_table_keep_its_keys():
    frame = pd.DataFrame({"sink": ["Z"], "source": ["C"], "cost": [9]})
    assert calculate("[r.cost for r in lanes]", LANES, lanes=frame) == {"C": {"Z": 9}}


def test_a_blank_cell_takes_the_default():
    Path("p.csv").write_text("s,p\na,1\nb,\n")
    assert calculate("p", "set S\nparam p[S]: real = 7", p=Path("p.csv")) == {"a": 1, "b": 7}


def test_periods_that_run_newest_first_are_put_in_order_or_refused():
    Path("sales.csv").write_text("month,sales\n2024-03,30\n2024-02,20\n2024-01,10\n")
    assert calculate("sales[nth(Month, 1)]", 'set Month\nparam sales[Month] = read("sales.csv")') == 10
    with pytest.raises(fuzzydsl.DataError, match="oldest first"):
        calculate("[prev(r).sales for r in t if ord(r) > 1]", 'table t = read("sales.csv")')
