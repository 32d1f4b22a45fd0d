import pytest

from fuzzydsl.errors import Source
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_expression
from tests.resolve.loading import assert_refused, load


def shown(model):
    return [[name.name for name in show.shown] for show in model.shows]


def first_call(expression):
    return next(node.function for node in expression.walk() if isinstance(node, nodes.Call))


def test_a_child_keeps_the_order_and_takes_the_doc():
    model = load("let extra = 1\nreplace let A[Term] = 1\nreplace maximize worst: h\nextends base")
    assert list(model.declarations) == ["Obs", "Term", "x", "y", "h", "A", "fitted", "worst", "cover", "extra"]
    assert (model.name, model.doc, model.ancestors) == ("main", "A small regression.", ("base",))
    assert shown(model) == [["A", "h", "worst"]]
    assert model.varying == frozenset()


def test_a_child_leaves_its_parent_as_it_was():
    model = load("extends base(h = 1)\ndrop cover\nsolve plain = base")
    assert "cover" in model.targets["plain"].declarations
    assert model.targets["plain"].given == {}


def test_given_values_are_overridden_and_cleared():
    child = "extends base(h = level, Term = {1})\nparam level = 0.5"
    model = load('"""Mine."""\nextends child(h = level / 2)\nreplace set Term = 1..2', child=child)
    assert {name: value.span.text for name, value in model.given.items()} == {"h": "level / 2"}
    assert model.reads["h"] == {"level"}
    assert (model.doc, model.ancestors) == ("Mine.", ("child", "base"))


def test_a_dropped_name_takes_its_shows_and_checks_with_it():
    model = load("extends base\ndrop h, cover\nshow fitted\ncheck len(Obs) > 1")
    assert shown(model) == [["A", "vagueness"], ["fitted"]]
    assert [check.condition.span.text for check in model.checks] == ["len(Obs) > 1"]


def test_replace_show_and_formula():
    child = 'extends base\ntable t = read("t.csv")\nformula t: a ~ b'
    model = load("extends child\nshow h\nreplace show fitted\nreplace formula t: a ~ log(c) + .", child=child)
    assert shown(model) == [["fitted"], ["h"]]
    assert model.formula.formula.terms[0].label == "log(c)"
    assert model.reads["x"] == {"Obs", "Term", "t"}


def test_a_def_hides_a_builtin_only_from_its_own_file_on():
    model = load("extends base\ndef center(a) = 0\nlet mine = center(ranking(1))")
    assert model.function(first_call(model.functions["ranking"].body)) is None
    assert model.function(first_call(model.declarations["mine"].value)) == (model, model.functions["center"])
    assert model.function(parse_expression(Source("--set", "center"))) == (model, model.functions["center"])


def test_a_replaced_def_changes_the_parents_calls():
    model = load("extends base\nreplace def ranking(a) = width(a)")
    assert model.function(model.objective.by)[1].body.span.text == "width(a)"


def test_a_template_inside_a_model_does_not_see_the_functions_around_it():
    model = load("def center(a) = 0\nmodel m {\nextends base\nlet mine = center(1)\n}\nsolve r = m")
    inner = model.targets["r"]
    assert inner.function(first_call(inner.functions["ranking"].body)) is None
    assert inner.function(first_call(inner.declarations["mine"].value))[0] is model


def test_a_model_written_in_place_can_be_extended():
    model = load("param k = 1\nmodel a {\nparam p\nvar v >= k\n}\nmodel b { extends a(p = 2) }\nsolve r = b")
    assert (list(model.targets["r"].declarations), model.targets["r"].ancestors) == (["p", "v"], ("a",))
    assert model.reads["r"] == {"k"}


def test_a_childs_model_does_not_capture_the_parents_solve():
    model = load("extends steps\nmodel base { var other }\nsolve mine = base", steps="solve theirs = base")
    assert model.targets["theirs"].outer is None
    assert model.targets["mine"].outer is model


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("extends base(hh = 1)", "hh = 1", "did you mean `h`?"),
        ("extends base(A = 1)", "A = 1", "`A` is not an input of `base`"),
        ("extends base(h = 1, h = 2)", "h = 2", "appears twice"),
        ("extends base(h = 1)\nreplace param h = 2", "h = 1", "also replaces it"),
        ("extends base(h = nothing)", "nothing", "unknown name"),
        ("extends base\nextends base", "extends base", "only one other"),
        ("extends base\nparam h = 1", "h", "put `replace` before"),
        ("extends base\ndef ranking(a) = a", "ranking", "put `replace` before"),
        ("extends base\nreplace let fited = 1", "fited", "did you mean `fitted`?"),
        ("extends base\nreplace let h = 1\nreplace let h = 2", "h", "declared twice"),
        ("extends base\nreplace minimize h: 1", "h", "already declared"),
        ("extends base\nreplace check h > 0", "check h > 0", "has no name"),
        ("extends base\ndrop covr", "covr", "did you mean `cover`?"),
        ("extends base\ndrop h", "h", "removed at main.fuzzy:2:6"),
        ("replace let a = 1", "replace let a", "extends no other"),
        ("drop a", "drop a", "extends no other"),
        ("param a\nvar a", "a", "declared twice"),
        ("minimize a: 1\ncompromise c: a\ncompromise b: a", "b", "one compromise"),
        ("formula t: a ~ b\nformula t: a ~ c", "formula t: a ~ c", "only one formula"),
    ],
)
def test_a_wrong_change_is_refused(text, marked, words):
    assert_refused(text, marked, words)
