import pytest

from fuzzydsl.errors import ModelError, Source
from fuzzydsl.resolve.names import check_expression
from fuzzydsl.syntax.parser import parse_expression
from tests.resolve.loading import BUILTINS, assert_refused, load

TERMS = 'terms T on interval(0, 1) = {"low": 1}\n'
FORMULA = 'extends base\ntable t = read("t.csv")\nformula t: '


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("param cost\nlet a = cots", "cots", "did you mean `cost`?"),
        ("let a = centre(1)", "centre", "did you mean `center`?"),
        ("let a = width + 1", "width", "is a function, not a value"),
        ("param p\nlet a = p(1)", "p", "write `p[...]`"),
        ("model m { var v }\nlet a = m.v", "m", "is a model, not a value"),
        ("set S\nlet a = sum(i for i in S) + i", "i", "outside its `for`"),
        ("set S\nparam j\nlet a = [i for i in S if j > 1 for j in S]", "j", "before its `for`"),
        ("set S = {chair}", "chair", 'needs quotes: "chair"'),
        ("var v[Shop]", "Shop", "`set Shop`"),
        ("let a = center(1, 2)", "center(1, 2)", "takes 1 argument, not 2"),
        ("let a = interval(1)", "interval(1)", "needs a value for `high`"),
        ("let a = interval(1, low = 2)", "low = 2", "given `low` twice"),
        ("let a = rank([1], decending = true)", "decending = true", "did you mean `descending`?"),
        ("def f(a, b) = a\nlet c = f(1)", "f(1)", "`f(a, b)`"),
        ("def f(a, a) = a", "a", "appears twice"),
        ("set S\nlet a[i in S, i in S] = 1", "i in S", "appears twice"),
        ("minimize o by interval: 1", "interval", "a function of one value"),
        ("constraint c: 1 <= 2 by expectd", "expectd", "did you mean `expected`?"),
        ("param p: triangle", "triangle", "did you mean `triangular`?"),
        ("var v: float", "float", "did you mean `real`?"),
        ("var v: bool", "bool", "write `binary`"),
        ("var v: hesitant", "hesitant", "a variable cannot be"),
        ("set S\nvar v: S", "S", "`var v[S]: binary`"),
        ("solve r = base(hh = 1)", "hh = 1", "did you mean `h`?"),
        ("solve r = base\nlet a = r.fited", "r.fited", "did you mean `fitted`?"),
        ("solve r[k in 1..2] = base\nlet a = r[1].predikt(1)", "r[1].predikt", "did you mean `predict`?"),
        ("solve r = base\nlet a = r.predict()", "r.predict()", "needs a value for `row`"),
        ("model plan { var v }\nsolve r = plam", "plam", "did you mean `plan`?"),
        ("model unused { let a = b }", "b", "unknown name"),
        ("var make\nshow mak", "mak", "did you mean `make`?"),
        ("constraint c: 1 <= 2\nshow c", "c", "is a constraint"),
        ('check true else "{missing}"', "missing", "unknown name"),
        (TERMS + "rules f(now in T) -> T: if nw is low then low", "nw is low", "did you mean `now`?"),
        (TERMS + "set S\nrules f(a in S) -> T: if a is low then low", "S", "`terms`"),
        ("let a = .", ".", "only as a whole term"),
        (FORMULA + "a ~ log(.)", ".", "only as a whole term"),
        (FORMULA + "a ~ logg(b)", "logg", "did you mean `log`?"),
        ("extends base\nformula t: a ~ b", "t", "no table named `t`"),
        ("set Obs\nformula t: a ~ b", "formula t: a ~ b", "lacks `Term`, `x`, `y`"),
    ],
)
def test_a_wrong_name_is_refused(text, marked, words):
    assert_refused(text, marked, words)


def test_functions_and_values_have_separate_names():
    model = load("param width\ndef f(a) = a\nlet f = f(width(width))")
    assert model.reads["f"] == {"width"}


def test_an_index_or_an_argument_hides_a_declaration():
    model = load("var i\nset S\ndef f(i) = i\nparam p[i in S] = f(i) + sum(i for i in S)")
    assert model.reads["p"] == {"S"}


def test_an_expression_from_outside_is_checked():
    model, value = load("extends base"), parse_expression(Source("--set", "ranking(h) + k"))
    check_expression(value, model, BUILTINS, frozenset({"k"}))
    with pytest.raises(ModelError, match="unknown name `k`"):
        check_expression(value, model, BUILTINS)
