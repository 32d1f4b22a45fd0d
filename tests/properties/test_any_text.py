"""Whatever a model file holds, it gives a result or an error that says where."""

import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzydsl
from fuzzydsl.builtins import BUILTINS

PLAN = (Path(__file__).parents[2] / "examples" / "production" / "plan.fuzzy").read_text(encoding="utf-8")
TOKENS = re.findall(r'"[^"]*"|\w+|\s+|.', PLAN.split('"""')[2])
PREAMBLE = """
set S = {"a", "b"}
set Empty = {}
param p[S] = [1, -2]
param m[S, 1..2] = [[1, 2], [3, 4]]
terms T on interval(0, 1) = {"low": tri(0, 0, 1), "high": gaussian(1, 0.3)}
rules judge(a in T) -> T: if a is low then high
model part {
  var z >= 0
  minimize least: z
}
solve r[s in S] = part()
var x: triangular >= 0 <= 9
var y[S] >= -1 <= 1
"""
LEAVES = [
    *("0", "1", "-2.5", "1e308", "true", '"a"', '""', "S", "Empty", "T", "p", "m", "r", "x", "y", "s", "[]", "[1, 2]"),
    *("tri(-1, 0, 2)", "interval(1, 2)", "it2(tri(1, 2, 3), tri(0, 2, 4))", "hesitant(1, 2)", "lexicographic(1, 2)"),
    *("p[s]", "y[s]", "m[s]", "r[s]", "r[s].z", "1..2", "2..1", 'T["high"]', '{"k": 1}'),
]
OPERATORS = ["+", "-", "*", "/", "^", "<", "<=", "==", "in", "and", "or", ".."]
FORMS = [
    "{}[{}]",
    "[{}, {}]",
    "{{{}, {}}}",
    "{{{}: {}}}",
    "[{} for s in {}]",
    "{{{} for s in {}}}",
    "({} if s == 'a' else {})",
]
FUNCTIONS = sorted({*BUILTINS, "judge"} - {"read", "documents"})


def larger(smaller):
    arguments = st.lists(smaller, min_size=1, max_size=3).map(", ".join)
    return (
        st.builds("({} {} {})".format, smaller, st.sampled_from(OPERATORS), smaller)
        | st.builds(str.format, st.sampled_from(FORMS), smaller, smaller)
        | st.builds("{}({})".format, st.sampled_from(FUNCTIONS), arguments)
    )


expressions = st.recursive(st.sampled_from(LEAVES), larger, max_leaves=4)
USES = [
    "let e[s in S] = {}\nshow e",
    "constraint c[s in S]: {}",
    "minimize o by expected: sum({} for s in S)",
    "param q[s in S]: trapezoidal = {}\nshow q",
    "let e[s in S] = {}\nlet f[k in e['a']] = k\nshow f",
]


def outcome(text):
    try:
        return fuzzydsl.parse(text).solve(time_limit=5).status
    except fuzzydsl.FuzzyError as error:
        return error.span and "located"


@settings(max_examples=300)
@given(st.text(max_size=60) | st.lists(st.sampled_from(TOKENS), max_size=30).map("".join))
def test_any_text(text):
    assert outcome(text)


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(range(len(TOKENS))), st.sampled_from(["", *TOKENS]), min_size=1, max_size=2))
def test_a_good_model_with_a_slip(slips):
    assert outcome("".join(slips.get(position, token) for position, token in enumerate(TOKENS)))


@settings(max_examples=600)
@given(st.sampled_from(USES), expressions)
def test_values_of_any_kinds_in_any_operation(use, expression):
    assert outcome(PREAMBLE + use.format(expression))
