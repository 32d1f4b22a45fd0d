"""Kinds that a model declares: their checks, the choice of definitions, and their use as variables."""

import json
import pickle
import re
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.errors import FuzzyError
from tests.language import calculate, solve, value

PYTHAGOREAN = """
kind pythagorean(mu, nu) where mu >= 0 and nu >= 0 and mu^2 + nu^2 <= 1
def +(a: pythagorean, b: pythagorean) = pythagorean(sqrt(a.mu^2 + b.mu^2 - a.mu^2 * b.mu^2), a.nu * b.nu)
def *(k: real, a: pythagorean) where k >= 0 = pythagorean(sqrt(1 - (1 - a.mu^2)^k), a.nu^k)
def score(a: pythagorean) = a.mu^2 - a.nu^2
let a = pythagorean(0.8, 0.5)
let b = pythagorean(nu = 0.7, mu = 0.6)
let both = {"a": a, "b": b}
"""
Z = """
kind z(value: triangular, trust: triangular) where high(trust) <= 1 else "a trust of {high(trust)} is above 1"
def +(a: z, b: z) = z(a.value + b.value, a.trust if center(a.trust) < center(b.trust) else b.trust)
def *(k: real, a: z) = z(k * a.value, a.trust)
def expected(a: z) = expected(a.value) * expected(a.trust)
"""
# x -> slope * x + shift. Composing two of them does not commute.
MAP = """
kind map(slope, shift)
def *(f: map, g: map) = map(f.slope * g.slope, f.slope * g.shift + f.shift)
def -(f: map) = map(-f.slope, -f.shift)
def <=(f: map, g: map) = f.slope <= g.slope and f.shift <= g.shift
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(0.4 * a + 0.6 * b).mu", 0.701122),
        ("(a * 0.4 + b * 0.6).nu", 0.611853),
        ("score(sum([0.4, 0.6] * both))", 0.117209),
        ("score(sum(0.4 * a, 0.6 * b))", 0.117209),
        ("score(both)", {"a": 0.39, "b": -0.13}),
        ("both.nu", {"a": 0.5, "b": 0.7}),
        ("pythagorean([0.1, 0.2], 0.5).mu", {1: 0.1, 2: 0.2}),
        ("mean(a for k in 1..500).mu", 0.8),
        ("[score(a if k == 1 else b) for k in 1..2]", {1: 0.39, 2: -0.13}),
        ("[a == both[k] for k in {'a', 'b'}]", {"a": True, "b": False}),
        ("pythagorean(0.6, 0.8 + 1e-12).mu", 0.6),
    ],
)
def test_a_kind_uses_its_own_operators(expression, expected):
    assert calculate(expression, PYTHAGOREAN) == pytest.approx(expected, abs=1e-6)


def test_a_product_keeps_its_order_in_groups_of_any_size():
    found = calculate("[prod(map(k + 1, k) for k in 1..n).shift for n in 1..9]", MAP)
    matrices = [np.array([[k + 1, k], [0, 1]]) for k in range(1, 10)]
    assert found == {n: np.linalg.multi_dot([np.eye(2), *matrices[:n]])[0, 1] for n in range(1, 10)}


def test_a_recurrence_and_an_order():
    preamble = MAP + "let f[t in 1..4] = map(2, 1) if t == 1 else f[t - 1] * map(2, 1)"
    assert calculate("(-f[4]).shift", preamble) == -15
    assert calculate("[f[1] <= f[2], f[1] >= f[2]]", preamble) == {1: True, 2: False}


def test_the_closest_definition_is_chosen():
    preamble = Z + 'def f(a) = "any"\ndef f(a: z) = "z"\ndef f(a: trapezoidal) = "trap"\ndef f(a: triangular) = "tri"'
    found = calculate('[f(z(1, 1)), f(tri(1, 2, 3)), f(interval(1, 2)), f("x"), f(it2(1, tri(0, 1, 2)))]', preamble)
    assert list(found.values()) == ["z", "tri", "trap", "any", "any"]


def test_a_definition_adds_to_a_built_in():
    preamble = Z + "def max(a: z, b: z) = a if expected(a) > expected(b) else b"
    assert calculate("expected(max(z(tri(1, 2, 7), 0.5), z(1, 1))) + expected(tri(0, 4, 4))", preamble) == 4.5
    assert calculate("max(1, 2) + max(k for k in 1..3)", preamble) == 5


def test_a_parent_and_a_model_in_place_see_the_variants_definitions(tmp_path):
    (tmp_path / "base.fuzzy").write_text("param p\nlet rated = expected(2 * p)")
    text = 'extends "base.fuzzy"(p = z(4, 0.5))\nmodel m { let v = expected(p + p) }\nsolve r = m()\nlet v = r.v'
    result = fuzzydsl.parse(text + Z, folder=tmp_path).solve()
    assert (result["rated"], result["v"]) == (4, 4)


def test_a_definition_that_reads_a_variable_follows_it():
    text = "var x <= 3\ndef f(a: real) = a * x\ndef f(a: text) = 0\nlet twice = f(2)\nmaximize o: twice\nshow twice"
    assert value(solve(text), "twice") == pytest.approx(6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("let c = pythagorean(0.9, 0.9)", "(0.9, 0.9) is not a valid `pythagorean`: it needs `mu >= 0 and"),
        ("let c = [pythagorean(k / 2, 0.1) for k in 1..3]", "where k = 2"),
        ("let c = z(1, 2)", "a trust of 2 is above 1"),
        ("let c = z(interval(1, 2), 1)", "is not triangular"),
        ("let c = -2 * a", "`*` is not defined for k = -2: it needs `k >= 0`"),
        ('def f(k) = k where k > 0 else "give {-k}"\nlet c = f(-1)', "give 1"),
        ("let c = a - b", "write `def -(a: pythagorean, b: pythagorean) = ...`"),
        ("let c = a ^ 2", "write `def ^(a: pythagorean, k: real) = ...`"),
        ("let c = a + z(1, 1)", "write `def +(a: pythagorean, b: z) = ...`"),
        ("let c = prod(both)", "write `def *(a: pythagorean, b: pythagorean) = ...`"),
        ("let c = expected(a)", "write `def expected(a: pythagorean) = ...`"),
        ("def size(a) = width(a)\nlet c = size(a)", "or `def size(a: pythagorean) = ...`"),
        ("let c = score(3)", "write `def score(a: real) = ...`"),
        ("let c = a < b", "as in `score(a) < score(b)`"),
        ("let c = max(both)", "rank it by a function such as `score`"),
        ("let c = a.m", "did you mean `mu`"),
        ("let c = [a, 1]", "expected a number of the kind `pythagorean`"),
        ("param c: pythagorean = tri(0, 0.1, 0.2)", "write one as `pythagorean(mu, nu)`"),
        ("let c = sum(2 * a for k in 1..0)", "`sum` of nothing"),
        ("let c = sum(k for k in both if k.mu > 1)", "`sum` of nothing"),
        ("let c = [sum(a for k in 1..n) for n in 0..1]", "where n = 0"),
        ("def f(a: z) = f(a)\nlet c = f(z(1, 1))", "`f` is recursive"),
        ("def f(a: z) = f(a)\ndef f(a) = 1\nlet c = f(z(1, 1))", "`f(z)` is recursive"),
        ("def f(a: z, b) = 1\ndef f(a, b: z) = 2\nlet c = f(z(1, 1), z(1, 1))", "write `def f(a: z, b: z) = ...`"),
        ("def score(c: pythagorean) = 0", "`score(pythagorean)` is declared twice"),
        ("def +(a: real, b: real) = 0", "needs an argument of a kind that `kind` declares"),
        ("def /(a: z) = 0", "takes two single values"),
        ("var c\ndef -(a: z) = c * a", "an operator cannot depend on the variable `c`"),
        ("kind interval(a, b)", "is a built-in kind"),
        ("kind k(a: k)\nlet c = 1", "recursive"),
        ("kind k(a: text)", "the field `a` cannot be of the kind `text`"),
        ("param c: spherical", "add `import spherical`"),
        ("var c: z\nmaximize o: c", "rank it by a function"),
    ],
)
def test_what_is_refused(text, words):
    with pytest.raises(FuzzyError, match=re.escape(words)):
        solve(f"{PYTHAGOREAN}{Z}{text}\nshow c")


def test_an_empty_sum_of_scores_is_zero():
    assert calculate("sum(score(a) + b.mu for k in 1..0)", PYTHAGOREAN) == 0


def test_an_operators_result_is_not_checked():
    text = "kind share(s) where s <= 1\ndef _of(s) = share(s)\ndef +(a: share, b: share) = _of(a.s + b.s)\n"
    assert calculate("p.s", text + "param p: share = share(1) + share(1)") == 2


def test_a_variable_is_held_to_its_kind():
    text = "kind pair(mu, nu) where mu >= 0 and 0.25 <= nu and mu + nu <= 1\ndef score(a: pair) = a.mu - a.nu\n"
    result = solve(text + "var p[1..2]: pair\nmaximize o: sum(score(p))\nconstraint c: p[2] <= pair(0.5, 0.5) by score")
    assert tuple(result["p"][1]) == pytest.approx((0.75, 0.25))
    assert result.objective == pytest.approx([0.5])
    built = solve(text + "var x, y\nmaximize o by score: pair(x, y)")
    assert (built["x"], built["y"]) == pytest.approx((0.75, 0.25))
    inner = "model plan {\nvar x, y\nmaximize o by score: pair(x, y)\n}\nsolve r = plan()\nlet mu = r.x\nshow mu"
    assert solve(text + inner)["mu"] == pytest.approx(0.75)


def test_a_variable_on_a_circle():
    result = solve(PYTHAGOREAN + "var p: pythagorean\nmaximize o: 3 * p.mu + 4 * p.nu")
    assert tuple(result["p"]) == pytest.approx((0.6, 0.8), abs=1e-4)


def test_a_variable_with_fuzzy_and_nested_fields():
    text = Z + "kind dated(day, what: z) where day >= 2\nvar v: dated\nvar w: z\n"
    text += "constraint c: v.what == z(tri(1, 2, 4), w.trust)\nconstraint d: w.value == 0\n"
    result = solve(text + "maximize o: low(w.trust) - v.day")
    assert json.loads(result.to_json())["values"]["v"] == {"day": 2, "what": {"value": [1, 2, 4], "trust": [1, 1, 1]}}
    assert list(result.frame("v").columns)[:3] == ["day", "what_value_low", "what_value_center"]


def test_a_defined_order_is_a_constraint_and_a_where_bounds_a_variable():
    result = solve(MAP + "var f: map\nconstraint c: map(2, 3) >= f\nmaximize o: f.slope + f.shift")
    assert result.objective == pytest.approx([5])
    assert solve("def f(k) where k >= 1 = 2 * k\nvar x\nminimize o: f(x)").objective == pytest.approx([2])


def test_results_in_python_json_and_text():
    result = solve(PYTHAGOREAN + "show a, both")
    assert (result["a"].mu, result["a"]["nu"], repr(result["a"])) == (0.8, 0.5, "pythagorean(0.8, 0.5)")
    assert result.frame("both").to_dict("index") == {"a": {"mu": 0.8, "nu": 0.5}, "b": {"mu": 0.6, "nu": 0.7}}
    assert json.loads(result.to_json())["values"]["both"]["b"] == {"mu": 0.6, "nu": 0.7}
    assert "a = pythagorean(0.8, 0.5)" in repr(result)
    assert ["b", "0.6", "0.7"] in [line.split() for line in repr(result).splitlines()]


def test_a_saved_fit_keeps_its_kinds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.fuzzy").write_text(
        "extends least_squares\nimport q_rung(q = 2)\n"
        "param trust[1..2]: q_rung = [q_rung(0.8, 0.5), q_rung(0.6, 0.7)]\n"
        "replace def predict(row[Term]) = sum(A * row) + score(0.4 * trust[1] + 0.6 * trust[2])"
    )
    fuzzydsl.load("mine.fuzzy").fit({"u": [1, 2, 3], "y": [2, 4, 6]}, "y ~ u").save("fit.json")
    Path("mine.fuzzy").unlink()
    assert list(fuzzydsl.load_fit("fit.json").predict({"u": [10]})) == pytest.approx([20])


def test_the_kind_fuzzy_takes_curves_and_yields_to_a_set():
    assert calculate("expected(p)", "param p: fuzzy = tri(0, 1, 2)^2") == pytest.approx(4 / 3)
    assert calculate("p", 'set fuzzy = {"a", "b"}\nparam p: fuzzy', p="b") == "b"


def test_an_operator_keeps_the_curved_sides_of_a_product():
    preamble = Z + "def *(a: z, b: z) = z(a.value * b.value, a.trust)\nlet a = z(tri(0, 1, 2), 1)"
    assert calculate("expected(a * a)", preamble) == pytest.approx(4 / 3)


def test_words_stand_for_numbers_of_a_kind():
    text = PYTHAGOREAN + "param p[1..3]: pythagorean with scale = both"
    assert calculate("p.nu", text, p=["b", "(0.1, 0.2)", "A"]) == {1: 0.7, 2: 0.2, 3: 0.5}


def test_kinds_pass_to_other_processes_and_back(tmp_path):
    (tmp_path / "grades.fuzzy").write_text(PYTHAGOREAN)
    (tmp_path / "inner.fuzzy").write_text('import "grades.fuzzy"\nparam p: pythagorean\nlet twice = p + p')
    text = 'import "grades.fuzzy"\nsolve r[k in 1..4] = "inner.fuzzy"(p = pythagorean(0.1, k / 10))\n'
    model = fuzzydsl.parse(text + "let nu[k in 1..4] = (r[k].twice + a).nu\nshow nu", folder=tmp_path)
    copy = pickle.loads(cloudpickle.dumps(model.resolved))
    for each in (model, fuzzydsl.Model(copy)):
        assert list(each.solve(jobs=2)["nu"]) == pytest.approx([0.005, 0.02, 0.045, 0.08])


PERT = "def expected(a: triangular) = (low(a) + 4 * center(a) + high(a)) / 6"


@pytest.mark.parametrize(
    ("definition", "expression", "expected"),
    [
        ("def worth(a: triangular, k) = k * expected(a)", "sum(worth([tri(1, 2, 3), tri(3, 4, 5)], [10, 1]))", 24),
        ("def f(a: real, w) = a * sum(w)", "sum(f([1, 2], [1, 3]))", 12),
        ("def f(a: real, cap) = min(a, cap)", "sum(f([1, 2, 3], [5, 5, 2]))", 5),
        (PERT, "mean(expected([tri(0, 0, 6) for i in 1..2]))", 1),
        ("def exp(a: real) = 2^a", "exp(2000) / exp(1999)", 2),
    ],
)
def test_a_definition_serves_each_entry_and_each_way_of_calling_it(definition, expression, expected):
    assert calculate(expression, definition) == pytest.approx(expected)


def test_a_definition_of_membership_holds_in_a_constraint():
    text = "def membership(a: triangular, x) = 1 - abs(x - center(a)) / 100\nvar x\nmaximize o: x\n"
    assert solve(text + "constraint c: membership(tri(0, 1, 2), x) >= 0.5").objective == pytest.approx([51])
