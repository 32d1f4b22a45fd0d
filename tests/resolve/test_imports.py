"""Libraries, default arguments and private names, through whole models."""

import re
from pathlib import Path

import pytest

import fuzzydsl
from fuzzydsl.errors import FuzzyError
from fuzzydsl.syntax.keywords import LATER_STATEMENTS
from tests.language import calculate, solve, value

FILES = {
    "scale": "param factor: real = 2\ncheck factor > 0\ndef _one(a) = a\ndef scaled(a) = factor * _one(a)\nshow factor",
    "left": 'import "scale.fuzzy"\nlet _step = 1\ndef left(a) = scaled(a) - _step',
    "right": 'import "scale.fuzzy"\nlet _step = 100\ndef right(a) = scaled(a) + _step',
    "tenfold": 'import "scale.fuzzy"(factor = 10)\ndef tenfold(a) = scaled(a)',
    "rival": "def scaled(a) = a",
    "words": 'terms Load on interval(0, 1) = {"light": tri(0, 0, 1)}\nset Level = {1, 2}',
    "leaning": "def f(a) = a * cap",
    "loop": 'import "loop.fuzzy"',
    "base": 'import "scale.fuzzy"\nparam _cap: real = 3\nlet _room = _cap + 1\ndef _f(a) = 2 * a\nvar x, _slack >= 0\n'
    "maximize z: x\nconstraint _limit: _f(x) + _slack == scaled(_room)",
    "inner": "model m { param _p: real\n let _v = 2 * _p }\nsolve _r = m(_p = 4)\nlet eight = _r._v",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(f"{name}.fuzzy").write_text(text)


@pytest.mark.parametrize(
    ("preamble", "expression", "expected"),
    [
        ('import "scale.fuzzy"', "scaled(3) + factor", 8),
        ('param k: real = 4\nimport "scale.fuzzy"(factor = k + 1)', "scaled(3)", 15),
        ('import "left.fuzzy"\nimport "right.fuzzy"\nlet _step = 0.5', "left(1) + right(1) + _step", 103.5),
        ('import "left.fuzzy"\nimport "scale.fuzzy"(factor = 7)', "left(1)", 6),
        ('import "scale.fuzzy"(factor = 7)\nimport "left.fuzzy"', "left(1)", 6),
        ('import "tenfold.fuzzy"', "tenfold(1)", 10),
        ('import "left.fuzzy"\nreplace def scaled(a) = 0', "left(1)", -1),
        ('import "words.fuzzy"', 'membership(Load["light"], 0.25) + len(Level)', 2.75),
        ('model m { import "scale.fuzzy"(factor = 3)\n let v = scaled(1) }\nsolve r = m()', "r.v + r.scaled(2)", 9),
        ('extends "base.fuzzy"\nimport "scale.fuzzy"(factor = 3)', "x", 6),
        ('extends "base.fuzzy"(factor = 5)\nimport "left.fuzzy"', "left(x)", 49),
        ('extends "inner.fuzzy"\nlet _v = 1\nlet _p = 2\nlet _r = 3', "eight + _v + _p + _r", 14),
    ],
)
def test_what_an_import_brings(preamble, expression, expected):
    assert calculate(expression, preamble) == pytest.approx(expected)


def test_a_librarys_parameter_is_an_input_and_its_show_is_left_out():
    result = solve('import "scale.fuzzy"\nlet a = scaled(1)\nshow a', factor=9)
    assert result.run.values.keys() == {"a"}
    assert value(result, "a") == 9


def test_a_librarys_paths_are_relative_to_it():
    Path("parts").mkdir()
    Path("parts/outer.fuzzy").write_text('import "rates.fuzzy"')
    Path("parts/rates.fuzzy").write_text('table rates = read("rates.csv")')
    Path("parts/rates.csv").write_text("rate\n2\n3\n")
    assert calculate("sum(r.rate for r in rates)", 'import "parts/outer.fuzzy"') == 5


def test_a_variant_may_use_its_parents_private_names_for_itself():
    own = "param _cap: real = 50\nlet _room = 60\ndef _f(a) = a\nconstraint _limit: x <= _f(_cap + _room)"
    result = solve(f'extends "base.fuzzy"\n{own}', _cap=70)
    assert value(result, "x") == pytest.approx(4)
    assert value(result, "_room") == 60
    assert result.run.values.keys() == {"x"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('import "scale.fuzzy"\nimport "rival.fuzzy"', "`scaled` is declared both at scale.fuzzy:4:5 and at rival"),
        ('import "scale.fuzzy"\nlet factor = 1', "`factor` is already declared, at scale.fuzzy:1:7"),
        ('import "scale.fuzzy"(facter = 1)', "did you mean `factor`"),
        ('import "scale.fuzzy"(factor = -1)', "factor > 0"),
        ('import "tenfold.fuzzy"\nimport "scale.fuzzy"(factor = 3)', "is given `10`"),
        ('import "tenfold.fuzzy"\nimport "left.fuzzy"', "keeps its default at left.fuzzy:1:1"),
        ('import "base.fuzzy"', "`base` is not a library: it has a variable"),
        ('import "leaning.fuzzy"\nparam cap: real = 1', "unknown name `cap`"),
        ('import "loop.fuzzy"', "loop -> loop"),
        ("import scale", 'write `"scale.fuzzy"`'),
        ('import "scale.fuzzy"(read("a.csv"))', "needs a name"),
        ("import a, b", "takes one library"),
        ('import "scale.fuzzy"\nlet a = _one(1)', "`_one` is private to scale.fuzzy"),
        ('extends "base.fuzzy"\nshow _room', "`_room` is private to base.fuzzy"),
        ('extends "base.fuzzy"(_cap = 1)', "`_cap` is private"),
        ('extends "base.fuzzy"\nreplace let _room = 1', "`_room` is private"),
        ('extends "base.fuzzy"\ndrop _limit', "`_limit` is private"),
        ('solve r = "base.fuzzy"\nlet a = r._room', "`_room` is private"),
        ('solve r = "base.fuzzy"\nlet a = r._f(1)', "`_f` is private"),
        ('solve r = "base.fuzzy"(_cap = 1)', "`_cap` is private"),
        ("def f(a = 1, b) = a", "put the arguments with defaults last"),
        ("def f(a = b, b = 1) = a", "`b`"),
        ("def f(a, b = 1) = a\nlet c = f(b = 2)", "needs a value for `a`"),
    ],
)
def test_what_is_refused(text, words):
    with pytest.raises(FuzzyError, match=re.escape(words)):
        solve(text)


def test_defaults_may_read_the_model_and_earlier_arguments():
    preamble = "param k: real = 100\ndef f(a, b = 2 * a, c = k) = a + b + c"
    assert calculate("[f(1), f(1, 5), f(c = 0, a = 2), f(1, c = 1)]", preamble) == {1: 103, 2: 106, 3: 6, 4: 4}
    assert calculate("[f(k) for k in 1..2]", preamble) == {1: 103, 2: 106}


def test_a_ranking_and_a_relation_may_have_defaults():
    text = "def cautious(a, k = 2) = center(a) - k\ndef below(a, cap = 5) = a <= cap\nvar x\nconstraint c: below(x)\n"
    assert solve(text + "maximize z by cautious: x + tri(0, 1, 2)").objective == pytest.approx([4])


@pytest.mark.parametrize("word", [*LATER_STATEMENTS, "where"])
@pytest.mark.parametrize(
    "text",
    [
        "param\n  W: real = 2\nlet a = 1 +\n  W\nshow a,\n  W\nshow a",
        "let W = 2\nlet a = 5 -\nW if W > 1 else\nW",
        "def W(b) = b\nlet a =\nW(3)",
        "let W = tri(1, 3, 5)\nvar a\nconstraint c:\nW contains a at 1",
        "let W = 3\nvar a\nconstraint c: a ==\nW by center",
        'let W = 3\nlet a =\nW\nimport "scale.fuzzy"',
        'var a <= 3\noptimize("max")\nW: a',
    ],
)
def test_a_later_keyword_is_still_a_name(word, text):
    assert value(solve(text.replace("W", word)), "a") == pytest.approx(3)


def test_a_saved_fit_holds_its_libraries():
    Path("mine.fuzzy").write_text(
        'extends least_squares\nimport "left.fuzzy"\nimport "right.fuzzy"\nimport "scale.fuzzy"(factor = 3)\n'
        "replace def predict(row[Term], shift = 99) = (left(0) + right(0) - shift) + sum(A[j] * row[j] for j in Term)"
    )
    fuzzydsl.load("mine.fuzzy").fit({"u": [1, 2, 3], "y": [4, 7, 10]}, "y ~ scaled(u)").save("fit.json")
    for path in Path().glob("*.fuzzy"):
        path.unlink()
    assert list(fuzzydsl.load_fit("fit.json").predict({"u": [10]})) == pytest.approx([31])
