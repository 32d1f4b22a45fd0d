"""Sets, lists and tests that differ from one index to the next give what plain loops would."""

import itertools

import pytest

import fuzzydsl
from tests.language import calculate, solve, value

ARCS = """
set N = 1..3
set Arc within N * N = {(1, 2), (2, 3), (1, 3)}
let Up = {"calm": Arc, "storm": Arc - {(1, 3)}}
"""
ORDERS = """
set C = {"a", "b", "c"}
param p[C] = [1, 10, 100]
let Seq = {1: {"a", "b", "c"}, 2: {"c", "b", "a"}}
"""


@pytest.mark.parametrize(("test", "place"), [("(i, j) in Up[s]", 0), ("(j, i) in Up[s]", 1)])
def test_a_tuple_is_matched_in_every_part_against_a_set_of_each_index(test, place):
    up = {"calm": [(1, 2), (2, 3), (1, 3)], "storm": [(1, 2), (2, 3)]}
    expected = {s: {i: sum(arc[1 - place] for arc in up[s] if arc[place] == i) for i in (1, 2, 3)} for s in up}
    assert calculate(f'[sum(j for j in N if {test}) for s in {{"calm", "storm"}}, i in N]', ARCS) == expected


def test_a_truth_joins_with_0_and_1():
    data = "param p[1..4] = [0.9, 0.2, 0.7, 0.6]"
    assert calculate("[sum(1 for i in 1..4 if (p[i] > 0.5) == c) for c in {0, 1}]", data) == {0: 1, 1: 3}


def test_an_index_may_hide_the_name_in_its_own_range():
    data = "param d[1..4] = [5, -1, 7, 2]"
    assert calculate("[sum(d[t] for t in 1..t if d[t] > 0) for t in 1..4]", data) == {1: 5, 2: 5, 3: 12, 4: 14}


def test_loops_that_are_expanded_out_of_turn_keep_their_order():
    slots = 'set Slot = {(d, h, q) for d in 1..2, h in 1..d + 1, q in {"x", "y", "z"} if q != "z"}'
    expected = [(d, h, q) for d in (1, 2) for h in range(1, d + 2) for q in "xy"]
    places = solve(f"{slots}\nlet place[s in Slot] = ord(s)")["place"]
    assert places.to_dict() == dict(zip(expected, itertools.count(1)))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("sum([p[c] for c in Seq[k]] * [3, 2, 1])", [123, 321]),
        ("sum([p[c] for c in Seq[k]] * p)", [10101, 10101]),
        ("sum(([p[c] for c in Seq[k]] + p) * [3, 2, 1])", [246, 642]),
        ("argmin([0 * p[c] for c in Seq[k]])", ["a", "c"]),
        ("sum([10^s for s in k..k + 2] * [1, 2, 3])", [3210, 32100]),
        ("sum(([s for s in k..k + 2] if k > 1 else [2 * s for s in k..k + 2]) * [1, 10, 100])", [642, 432]),
        ("eigenvalue([i / j for i in k..2 * k, j in k..2 * k])", pytest.approx([2, 3])),
    ],
)
def test_each_index_has_a_list_with_its_own_labels_and_order(expression, expected):
    assert list(calculate(f"[{expression} for k in 1..2]", ORDERS).values()) == expected


def test_a_declared_value_over_sets_of_each_index_has_no_order_for_a_list():
    with pytest.raises(fuzzydsl.FuzzyError, match="have no one order"):
        calculate("sum(w[2] * [3, 2, 1])", ORDERS + "let w[k in 1..2, c in Seq[k]] = p[c]")


def test_a_list_beside_labelled_values_fills_their_set():
    text = "set T = {3, 2, 1}\nparam w[T] = [1, 10, 100]\ndef f(row[T]) = row[3]"
    assert calculate("[f(w if k == 1 else [2, 20, 200]) for k in 1..2]", text) == {1: 1, 2: 2}


def test_an_empty_list_does_not_swallow_a_full_one():
    with pytest.raises(fuzzydsl.FuzzyError, match="do not have the same labels"):
        calculate("sum([p[c] for c in C if p[c] < 0] * p)", ORDERS)


@pytest.mark.parametrize("member", ["nth(Seq[k], 1)", "s[k].top"])
def test_a_member_of_one_of_several_sets_has_no_place(member):
    inner = (
        "model m {\nset S\nparam q[S]\nlet top = argmax(q)\n}\nsolve s[k in 1..2] = m(q = {c: p[c] for c in Seq[k]})"
    )
    with pytest.raises(fuzzydsl.FuzzyError, match="the same for every index"):
        calculate(f"[ord({member}) for k in 1..2]", ORDERS + inner)


@pytest.mark.parametrize("members", ["{i / 3 for i in 1..3}", "{1 / 3, 2 / 3, 1}", "{1 / 3} | {2 / 3, 1}"])
def test_a_computed_member_equals_the_number_that_it_was_made_from(members):
    counts = "[sum(1 for i in 1..3 if i / 3 <= c) + 10 * sum(1 for i in 1..3 if i / 3 >= c) for c in Cut]"
    assert list(calculate(counts, f"set Cut = {members}").values()) == [31, 22, 13]


@pytest.mark.parametrize("test", ["[s in cap for s in S]", "[sum(1 for s in S if s in cap) for k in 1..2]"])
def test_the_labels_of_a_mapping_are_not_taken_for_its_values(test):
    with pytest.raises(fuzzydsl.FuzzyError, match="only its labels could match"):
        calculate(test, 'set S = {"a", "b", "c"}\nlet cap = {"a": 5, "c": 5}')


def test_in_looks_among_the_values_of_a_parameter():
    text = "set T = 1..3\nset Job = 1..2\nparam start[Job] = [3, 3]"
    assert calculate("[t in start for t in T]", text) == {1: False, 2: False, 3: True}
    assert not calculate("any(t in [10 * k for k in 1..3] for t in T)", text)


def test_dates_out_of_order_are_not_compared_by_their_rows(tmp_path):
    (tmp_path / "sales.csv").write_text("date,qty\n2024-03-01,100\n2024-01-01,1\n2024-02-01,10\n")
    text = 'table s = read("sales.csv")\nset Day = {q.date for q in s}\n'
    text += "let total[d in Day] = sum(q.qty for q in s if q.date <= d)\nshow total"
    with pytest.raises(fuzzydsl.FuzzyError, match="2024-03-01 comes before 2024-01-01"):
        fuzzydsl.parse(text, folder=tmp_path).solve()


def test_ids_with_more_digits_than_a_float_stay_apart(tmp_path):
    (tmp_path / "lines.csv").write_text("id,qty\n" + "".join(f"12345678901234567{k % 2},{10**k}\n" for k in range(3)))
    text = 'table t = read("lines.csv")\nlet total[a in t] = sum(b.qty for b in t if b.id == a.id)'
    assert value(fuzzydsl.parse(text, folder=tmp_path).solve(), "total") == {1: 101, 2: 10, 3: 101}


@pytest.mark.parametrize(
    "row", ["all([x[i] <= 5 for i in 1..2], [x[i] <= 1 for i in 1..2])", "all([x[i] <= 5 for i in 1..2], sum(x) <= 2)"]
)
def test_every_argument_of_all_is_imposed(row):
    assert solve(f"var x[1..2] >= 0 <= 9\nconstraint c: {row}\nmaximize z: sum(x)").objective == pytest.approx([2])


def test_a_where_on_a_row_of_variables_is_imposed():
    text = "def f(w[1..2]) where sum(w) == 1 = w[1]\nvar x[1..2] >= 0 <= 5\nmaximize z: f(x)"
    assert solve(text).objective == pytest.approx([1])


def test_kmeans_finds_each_of_many_separate_groups():
    centers = calculate('kmeans([{"x": x} for x in {100 * g + i for g in 0..14, i in -2..2}], 1..15)')
    assert [center["x"] for center in centers.values()] == pytest.approx(range(0, 1500, 100))


@pytest.mark.parametrize("call", ["min(p, 5 * p)", "max(0, p - 2)"])
def test_the_least_of_two_values_over_one_set_is_ambiguous(call):
    with pytest.raises(fuzzydsl.FuzzyError, match="one value, or one for each label"):
        calculate(call, ORDERS)
