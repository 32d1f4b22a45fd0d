import re
from pathlib import Path

import pytest

from fuzzydsl.errors import ModelError
from tests.language import calculate

BASE = "param cap: real = 10\nset Site = {1, 2}\nset Open\nparam w[Open]: real = [1]\nlet total = cap * len(Site)"
EXTENDS, SOLVES = 'extends "base.fuzzy"', '\nsolve r = "base.fuzzy"'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base.fuzzy").write_text(BASE)
    Path("middle.fuzzy").write_text(EXTENDS + "(cap = 15)")


@pytest.mark.parametrize(
    ("text", "data", "advice"),
    [
        (EXTENDS + SOLVES, {"cap": 20}, "cap = cap"),
        (EXTENDS + "(cap = 20)" + SOLVES, {}, "cap = cap"),
        (EXTENDS + SOLVES, {"cap": 20, "Site": [1]}, "cap = cap, Site = Site"),
        ('extends "middle.fuzzy"' + SOLVES, {}, "cap = cap"),
        ('extends "middle.fuzzy"\nsolve r = "middle.fuzzy"', {"cap": 20}, "cap = cap"),
        ('extends "middle.fuzzy"(cap = 20)\nsolve r = "middle.fuzzy"', {}, "cap = cap"),
        (f"{EXTENDS}\nmodel m {{ {EXTENDS} }}\nsolve r = m()", {"cap": 20}, "m(cap = cap)"),
        (f"{EXTENDS}\nmodel m {{ {SOLVES}\nlet total = r.total }}\nsolve r = m()", {"cap": 20}, "cap = cap"),
        ('import "base.fuzzy"(cap = 20)\nsolve r = "middle.fuzzy"\nsolve s = "base.fuzzy"', {}, "cap = cap"),
    ],
)
def test_a_value_that_is_not_passed_on_is_asked_for(text, data, advice):
    with pytest.raises(ModelError, match=re.escape(advice)):
        calculate("r.total", text, **data)


@pytest.mark.parametrize(
    ("text", "data", "expected"),
    [
        (EXTENDS + SOLVES, {}, 20),
        (EXTENDS + SOLVES + "(cap = cap)", {"cap": 20}, 40),
        (EXTENDS + SOLVES + "(cap = 3)", {"cap": 20}, 6),
        (EXTENDS + SOLVES + "(w = w)", {"Open": ["a", "b"], "w": [1, 2]}, 20),
        ("param cap: real" + SOLVES, {"cap": 20}, 20),
        ('extends "middle.fuzzy"\nsolve r = "middle.fuzzy"', {}, 30),
        (f"{EXTENDS}\nmodel m {{ {EXTENDS}(cap = 4) }}\nsolve r = m()", {"cap": 20}, 8),
    ],
)
def test_what_is_not_stale(text, data, expected):
    assert calculate("r.total", text, **data) == expected


def test_a_whole_file_passes_only_what_it_holds():
    Path("base.fuzzy").write_text("param cap: real = 10\nset S\nparam w[S]: real\nlet total = cap * sum(w)")
    Path("data.csv").write_text("S,w\na,1\nb,2\n")
    text = EXTENDS + SOLVES + '(read("data.csv"))'
    assert calculate("r.total", text, w=[5]) == 30
    with pytest.raises(ModelError, match=re.escape("(cap = cap)")):
        calculate("r.total", text, w=[5], cap=20)


@pytest.mark.parametrize("call", ['"base.fuzzy"', '"base.fuzzy"(read("data.csv"))', '"lower.fuzzy"'])
@pytest.mark.parametrize(("given", "data"), [("", {"cap": 20}), ("(cap = 20)", {})])
def test_a_value_goes_stale_at_any_depth(call, given, data):
    Path("base.fuzzy").write_text("param cap: real = 10\nset S\nparam w[S]: real = [1]\nlet total = cap * sum(w)")
    Path("data.csv").write_text("S,w\na,1\n")
    Path("lower.fuzzy").write_text(SOLVES + "\nlet total = r.total")
    Path("between.fuzzy").write_text(f"solve r = {call}\nlet total = r.total")
    solves = '\nsolve r = "between.fuzzy"'
    assert calculate("r.total", EXTENDS + solves) == 10
    with pytest.raises(ModelError, match=r"(?s)`cap` was given a value in .*declare it here too"):
        calculate("r.total", EXTENDS + given + solves, **data)


def test_a_value_can_be_handed_down():
    Path("between.fuzzy").write_text(f"param cap: real{SOLVES}(cap = cap)\nlet total = r.total")
    assert calculate("r.total", EXTENDS + '\nsolve r = "between.fuzzy"(cap = cap)', cap=20) == 40


def test_the_solves_inside_a_template_are_its_own():
    text = "extends tanaka(h = 0.5, x = [[1, 1], [1, 2], [1, 3]], y = [2, 4, 6])\n"
    text += "solve r = it2_functions(x = x, y = center(y), clusters = 1)"
    assert calculate("center(r.fitted[3])", text) == pytest.approx(6, abs=1e-4)
