import math

import pytest

from tests.language import calculate, close, solve, value

DATA = """
set S = {"a", "b", "c"}
set T = 1..2
param p[S] = [3, 1, 2]
param m[S, T] = [[1, 2], [3, 4], [5, 6]]
param f[S]: triangular = {"a": tri(1, 2, 3), "b": tri(-2, 0, 1), "c": 4}
param h[S]: hesitant = {"a": hesitant(3, 1, 1), "b": 2, "c": [5, 4]}
let near[s in S] = {u for u in S if p[u] < p[s]}
def twice(a) = 2 * a
def dot(row[T]) = row[1] + 10 * row[2]
"""

SCALARS = {
    "2 + 3 * 4 ^ 2 / 8 - 1": 7,
    "-2 ^ 2": -4,
    "2 ** -1": 0.5,
    "2 ^ 3 ^ 2": 512,
    "1 < 2 <= 2 != 3": True,
    "1 < 2 < 2": False,
    "not 1 > 2 and (false or true)": True,
    "0.1 + 0.2 + 0.7 == 1": True,
    "10000000000000001 - 2 == 9999999999999990": False,
    "1 if true else 1 / 0": 1,
    "false and 1 / 0 > 0": False,
    "true + true": 2,
    "floor(0.29 * 100)": 29,
    "ceil(0.2 * 15)": 3,
    "ceil(2.1) + floor(-2.1) + abs(-3) + sqrt(16) + log(exp(2))": 9,
    '"a" in S and "z" not in S and 2 in T and 2 in [1, 2] and 0.1 * 3 in {0.3}': True,
    "twice(a = 4)": 8,
    "dot([1, 2]) + dot({2: 1, 1: 5})": 36,
}
LOOPS = {
    "[p[s] for s in S if s != 'b']": {"a": 3, "c": 2},
    "[m[s, t] for s in S for t in T if p[s] > t]": {"a": {1: 1, 2: 2}, "c": {1: 5}},
    "[dot(m[s]) for s in S]": {"a": 21, "b": 43, "c": 65},
    "[m[s] for s in S if p[s] < 3]": {"b": {1: 3, 2: 4}, "c": {1: 5, 2: 6}},
    'm["b"][2] + m["c", 1]': 9,
    "{p[s] > 1 for s in S}": ["true", "false"],
    "{s: p[s] for s in S if p[s] > 1}": {"a": 3, "c": 2},
    "[near[s] for s in S]": {"a": ["b", "c"], "b": [], "c": ["b"]},
    "[sum(p[u] for u in near[s]) for s in S]": {"a": 3, "b": 0, "c": 1},
    "['b' in near[s] for s in S]": {"a": True, "b": False, "c": True},
    "[sum(k for k in 1..p[s]) for s in S]": {"a": 6, "b": 1, "c": 3},
    "[[k for k in 2..p[s]] for s in S]": {"a": {2: 2, 3: 3}, "c": {2: 2}},
    "[m[s, t] - mean(m[u, t] for u in S) for s in S, t in T]": {
        "a": {1: -2, 2: -2},
        "b": {1: 0, 2: 0},
        "c": {1: 2, 2: 2},
    },
    "[1 / (p[s] - 1) if p[s] != 1 else 0 for s in S]": {"a": 0.5, "b": 0, "c": 1},
    "[max(p[u] for u in near[s]) if len(near[s]) > 0 else -1 for s in S]": {"a": 2, "b": -1, "c": 1},
    "[sum(p[u] for u in S if p[u] == t) for t in 1..4]": {1: 1, 2: 2, 3: 3, 4: 0},
    "[sum(m[u, k] for u in S, k in T if u == s and k == p[s]) for s in S]": {"a": 0, "b": 3, "c": 6},
    "[sum(s for s in T) + p[s] for s in S]": {"a": 6, "b": 4, "c": 5},
    "len([1 for s in S, u in S if s < u])": 3,
    "[2 * v for v in p]": {"a": 6, "b": 2, "c": 4},
    "p * [1, 10, 100] + 1": {"a": 4, "b": 11, "c": 201},
    'p - {"c": 2, "b": 1, "a": 0}': {"a": 3, "b": 0, "c": 0},
    "sum(p > 1)": 2,
    "high(f)": {"a": 3, "b": 1, "c": 4},
    '[p[s] if p[s] > 1 else "none" for s in S]': {"a": 3, "b": "none", "c": 2},
    "[f[s] if p[s] > 2 else interval(0, 1) for s in S]": {"a": (1, 2, 2, 3), "b": (0, 0, 1, 1), "c": (0, 0, 1, 1)},
    "sum(1 for s in {})": 0,
    "len(3..1) + len([])": 0,
}
AGGREGATES = {
    "sum(m)": 21,
    "sum(f)": (3, 6, 8),
    "mean(f[s] for s in S)": (1, 2, 8 / 3),
    "prod(p) + prod(k for k in 1..0)": 7,
    "[prod(k for k in 1..n) for n in 0..5]": {0: 1, 1: 1, 2: 2, 3: 6, 4: 24, 5: 120},
    "max(1, 5, 3) + min(p) + max(T)": 8,
    "[min(p[s], 2) for s in S]": {"a": 2, "b": 1, "c": 2},
    "median(4, 1, 3, 2) + median(p)": 4.5,
    "quantile([1, 2, 3, 10], 0.75)": 4.75,
    "quantile((p[s] for s in S), 1)": 3,
    "[quantile(p, q) for q in {0, 0.25}]": {0: 1, 0.25: 1.5},
    "hinges(1, 2, 3, 4, 5)": (2, 4),
    "hinges(1, 2, 3, 4, 5, 10)": (2, 5),
    "all(p[s] > 0 for s in S) and not any(p[s] > 3 for s in S) and all(false for s in 1..0)": True,
    "argmin(p)": "b",
    "argmax(1 for s in S)": "a",
    "argmax(m[s, t] - 9 * (p[s] == 2) for s in S for t in T)": {"s": "b", "t": 2},
    "argmin(lexicographic(p[s] > 1, -p[s]) for s in S if s != 'b')": "a",
    "argmax([1e-12, 3e-12, 2e-12])": 2,
    "p[argmax(p)]": 3,
}
ORDER = {
    "rank([0.2, 0.9, 0.5, 0.7], descending = true)": {1: 4, 2: 1, 3: 3, 4: 2},
    "rank([1, 2, 2 + 1e-12, 3])": {1: 1, 2: 2.5, 3: 2.5, 4: 4},
    'rank([1, 2, 2, 3], ties = "min")': {1: 1, 2: 2, 3: 2, 4: 4},
    "[rank(m[s], descending = true)[1] for s in S]": {"a": 2, "b": 2, "c": 2},
    "[ord(s) for s in S]": {"a": 1, "b": 2, "c": 3},
    "[prev(s) for s in S if ord(s) > 1]": {"b": "a", "c": "b"},
    "[p[prev(s, -2)] for s in S if ord(s) == 1]": {"a": 2},
    "nth(S, 2)": "b",
    'concat({"z": 0}, p)': {"z": 0, "a": 3, "b": 1, "c": 2},
    "concat([7], [8, 9], 10)": {1: 7, 2: 8, 3: 9, 4: 10},
    "[concat(m[s], [p[s]]) for s in S if p[s] < 3]": {"b": {1: 3, 2: 4, 3: 1}, "c": {1: 5, 2: 6, 3: 2}},
    'concat(S, {"a", "d"})': ["a", "b", "c", "d"],
    "[len(h[s]) for s in S]": {"a": 3, "b": 1, "c": 2},
    'h["a"][3] + h["c", 1] + mean(h["a"])': 7 + 5 / 3,
    "hesitant(p[s] for s in S)": [1, 2, 3],
    '[g for g in h["a"]]': {1: 1, 2: 1, 3: 3},
}
FUZZY = {
    "tri(-2, -1, 1) * tri(1, 2, 3)": (-6, -2, 3),
    "tri(-3, -2, -1) * tri(1, 2, 3)": (-9, -4, -1),
    "tri(1, 2, 4) - tri(1, 2, 4)": (-3, 0, 3),
    "-2 * lr(2, 1, 2)": (-8, -4, -2),
    "tri(2, 4, 8) / tri(1, 2, 4)": (0.5, 2, 8),
    "1 / interval(-4, -2)": (-0.5, -0.25),
    "tri(1, 2, 3) + interval(0, 1)": (1, 2, 3, 4),
    "tri(1, 2, 3) ^ 2": (1, 4, 9),
    "tri(-3, 1, 2) ^ 2": (0, 1, 9),
    "tri(1, 2, 4) ^ -1": (0.25, 0.5, 1),
    "sqrt(trap(1, 4, 9, 16))": (1, 2, 3, 4),
    "it2(lower = tri(1, 2, 3), upper = tri(0, 2, 5)) * -1 + 1": {"lower": (-2, -1, 0), "upper": (-4, -1, 1)},
    "[low(a), high(a), width(a), center(a), left(a), right(a)]": {1: 1, 2: 9, 3: 8, 4: 3, 5: 1, 6: 5},
    "core(a)": (2, 4),
    "cut(a, 0.5)": (1.5, 6.5),
    "points(a)": {1: 1, 2: 2, 3: 4, 4: 9},
    "expected(a) + expected(tri(0, 1, 6))": 6,
    "centroid(tri(-5, -2, -1))": -8 / 3,
    "centroid(trap(0, 1, 9, 20))": 55 / 7,
    "hamming(tri(0, 1, 2), tri(1, 3, 6))": 0.25 + 1 + 1,
    "hamming(it2(lower = 1, upper = interval(0, 2)), 1)": 0.5,
    "jaccard(interval(0, 2), interval(1, 4))": 0.25,
    "membership(a, 6.5) + membership(tri(0, 0, 4), 0)": 1.5,
    "membership(it2(lower = tri(1, 2, 3), upper = tri(0, 2, 4)), 1.5)": (0.5, 0.75),
    "membership(gaussian(0, 1), 1)": math.exp(-0.5),
    "possibility(tri(2, 4, 6) <= 3)": 0.5,
    "necessity(tri(2, 4, 6) <= 5.5)": 0.75,
    "credibility(tri(2, 4, 6) >= 3)": 0.75,
    "possibility(tri(0, 1, 2) == tri(1, 2, 3))": 0.5,
    "[possibility(3 <= 3), possibility(3 < 3), necessity(3 <= 3), necessity(interval(1, 3) < 3)]": {
        1: 1,
        2: 0,
        3: 1,
        4: 0,
    },
    "tri(1, 2, 3) == trap(1, 2, 2, 3) and tri(1, 2, 3) != 2": True,
    "lexicographic(1, 5) < lexicographic(2, 0)": True,
}


@pytest.mark.parametrize(("expression", "expected"), (SCALARS | LOOPS | AGGREGATES | ORDER).items())
def test_value(expression, expected):
    assert calculate(expression, DATA) == close(expected)


@pytest.mark.parametrize(("expression", "expected"), FUZZY.items())
def test_fuzzy_value(expression, expected):
    assert calculate(expression, "let a = trap(1, 2, 4, 9)") == close(expected)


def test_functions_and_values_have_separate_names_and_a_def_hides_a_built_in():
    assert calculate("low(tri(1, 2, 3)) + low + high(0)", "let low = 10\ndef high(a) = 100") == 111


def test_a_let_is_evaluated_only_if_needed():
    assert calculate("1", "let broken = 1 / 0") == 1


def test_a_recurrence_over_a_year_of_hours():
    text = "set T = 1..8760\nlet level[t in T] = (0 if t == 1 else 0.5 * level[t - 1]) + tri(1, 2, 3)"
    assert calculate("level[8760]", text) == close((2, 4, 6))


def test_a_recurrence_may_read_any_earlier_members():
    text = """
    let paths[i in 0..5, j in 0..5] = 1 if i == 0 or j == 0 else paths[i - 1, j] + paths[i, j - 1]
    let power[b in {2, 3}, k in 0..4] = 1 if k == 0 else b * power[b, k - 1]
    let doubling[t in 1..9] = 1 + sum(doubling[u] for u in 1..t - 1)
    """
    assert calculate("[paths[5, 5], power[2, 4], power[3, 4], doubling[9]]", text) == {1: 252, 2: 16, 3: 81, 4: 256}


def test_a_long_chain_of_lets():
    chain = "let e0 = 0\n" + "\n".join(f"let e{k} = e{k - 1} + 1" for k in range(1, 1001))
    assert calculate("e1000", chain) == 1000


def test_an_inner_mean_is_not_worked_out_for_every_outer_row():
    result = solve("set S = 1..20000\nlet gap[i in S] = i - mean(k for k in S)")
    assert value(result, "gap")[1] == 1 - 10000.5
