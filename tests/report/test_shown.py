import pytest

from fuzzydsl import ModelError
from tests.language import solve

DATA = """
set S = {"a", "b", "c"}
set T = {"u", "v"}
param cost[S]: real = [3, 1, 2]
"""


def tables(text):
    """Each table as rows of words."""
    return [[line.split() for line in part.splitlines()] for part in repr(solve(DATA + text)).split("\n\n")[1:]]


def test_values_over_the_same_set_share_a_table_sorted_by_the_key():
    assert tables("let twice[s in S] = 2 * cost[s]\nshow twice, cost by cost") == [
        [["S", "twice", "cost"], ["b", "2", "1"], ["c", "4", "2"], ["a", "6", "3"]]
    ]


def test_a_value_with_one_more_set_adds_columns():
    (table,) = tables("let m[s in S, t in T] = cost[s] * ord(t)\nshow cost, m")
    assert table[:2] == [["S", "cost", "m[u]", "m[v]"], ["a", "3", "3", "6"]]


def test_a_matrix_alone_is_laid_out_as_one():
    (table,) = tables("let m[s in S, t in T] = cost[s] * ord(t)\nshow m by cost")
    assert table == [["m", "u", "v"], ["b", "1", "2"], ["c", "2", "4"], ["a", "3", "6"]]


def test_a_key_over_two_sets_sorts_the_entries():
    (table,) = tables("let m[s in S, t in T] = cost[s] + 10 * ord(t)\nshow m by m")
    assert [row[2] for row in table] == ["m", "11", "12", "13", "21", "22", "23"]


def test_a_sparse_or_wide_value_is_listed_an_entry_a_row():
    sparse, wide = tables("let d[s in S, r in S if s == r] = 1\nlet w[t in T, k in 1..20] = k\nshow d, w")
    assert sparse[1:] == [["a", "a", "1"], ["b", "b", "1"], ["c", "c", "1"]]
    assert len(wide) == 1 + 40


def test_a_subset_leaves_blanks_and_sorts_last():
    text = "set Dear = {s for s in S if cost[s] > 1}\nlet extra[s in Dear] = cost[s] + 10\nshow cost, extra by extra"
    assert tables(text) == [[["S", "cost", "extra"], ["c", "2", "12"], ["a", "3", "13"], ["b", "1"]]]


def test_different_sets_with_equal_members_do_not_share():
    assert len(tables("set A = 1..2\nset B = 1..2\nlet f[i in A] = i\nlet g[i in B] = i\nshow f, g")) == 2


def test_fuzzy_numbers_have_named_points():
    text = "let f[s in S] = lr(cost[s], 1, 0.5)\n"
    assert tables(text + "show f")[0][:2] == [["f", "low", "center", "high"], ["a", "2", "3", "3.5"]]
    assert tables(text + "show cost, f")[0][0] == ["S", "cost", "f", "low", "f", "center", "f", "high"]


def test_a_lexicographic_key_breaks_ties():
    (table,) = tables('let key[s in S] = lexicographic(s == "b", cost[s])\nshow cost by key')
    assert [row[0] for row in table[1:]] == ["c", "a", "b"]


@pytest.mark.parametrize(
    ("key", "message"),
    [("[t in T] = 1", "does not label the rows"), (" = 1", "has no index"), ("[s in S] = tri(0, 1, 2)", "no order")],
)
def test_a_key_that_cannot_sort_is_an_error(key, message):
    with pytest.raises(ModelError, match=message):
        tables(f"let key{key}\nshow cost by key")


def test_small_numbers_keep_their_digits():
    (table,) = tables('let x = {"large": 12345678.9, "small": 0.000000012345, "third": 64 + 1 / 3}\nshow x')
    assert [row[1] for row in table[1:]] == ["12345678.9", "1.2345e-08", "64.333333"]


def test_a_matrix_is_sorted_by_its_entries_beside_a_value_over_its_rows():
    _, rows = tables("param x[S, T]: real = [[5, 4], [1, 9], [0, 2]]\nshow cost, x by x")
    assert [row[-1] for row in rows[1:]] == ["0", "1", "2", "4", "5", "9"]
