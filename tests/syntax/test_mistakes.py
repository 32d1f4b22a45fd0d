import pytest

from fuzzydsl.errors import ModelError, Source
from fuzzydsl.syntax.parser import parse_formula
from fuzzydsl.syntax.stop import EXAMPLES
from tests.syntax.samples import parse

# The text, what the carets underline, and words of the message or its help.
MISTAKES = [
    ("let a = (1 + 2", "(", "never closed"),
    ("let a = f(1, [2]\nlet b = 3", "(", "add `)` before the `let` on line 2"),
    ("set S = {1, 2,\nshow S", "{", "before the `show` on line 2"),
    ("model m {\n  var x\nshow x", "{", "never closed"),
    ("let a = [1, 2)", ")", "the `[` at line 1, column 9 is still open"),
    ("let a = 1)", ")", "closes nothing"),
    ('let a = "abc\nlet b = "d"', '"abc', "no closing quote"),
    ('"""doc\nlet a = 1', '"', "docstring is never closed"),
    ('let a = 1\n"""doc"""', '"""doc"""', "must come first"),
    ("let `a b = 1", "`", "between two backticks"),
    ("constraint c: x = 3", "=", "write `==`"),
    ("let a = 1 if b = 2 else 3", "=", "write `==`"),
    ("let a == 3", "==", "write `=`"),
    ("constraint x <= 3", "x <=", "starts with a name and a colon"),
    ("constraint: x <= 3", ":", "a constraint needs a name"),
    ("constraint c[i in S] x[i] <= 3", "x", "expected `:` after the name"),
    ("minimize 3 * x", "3", "an objective needs a name"),
    ("minimize cost = x", "=", "expected `:` after the name"),
    ("let a = 2x", "x", "write `2 * x`"),
    ("let a = 2(x + 1)", "(", "write `*` to multiply"),
    ("let a = f(1 2)", "2", "an operator or a comma is missing"),
    ("var x\nmaximise z: x", "maximise", "write `maximize`"),
    ("var x: real\ncontraint c: x <= 1", "contraint", "did you mean `constraint`?"),
    ("maximize z: x\nsubject to c: x <= 1", "subject to", "write `constraint`"),
    ("maximize z: x\ns.t. c: x <= 1", "s.t.", "write `constraint`"),
    ("maximize z: x\n2 * x <= 1", "2", "`constraint name: ...`"),
    ("letter = 3", "letter", "`let letter = ...`"),
    ("for i in S:", "for", "there are no loops"),
    ("var x;", ";", "needs no ending"),
    ("let a = 5 % 2", "%", "remainder"),
    ("check a && b", "&&", "write `and`"),
    ("check a AND b", "AND", "write `and`"),
    ("param a := 3", ":=", "write `=`"),
    ("constraint c: x =< 3", "=<", "write `<=`"),
    ("set S = 1...5", "...", "two dots"),
    ("set S = 1:5", ":", "write `1..n`"),
    ("// note", "//", "a comment starts with `#`"),
    ("let a = 3 €", "€", "euro sign"),
    ("let a = 1 let b = 2", "let", "two statements share a line"),
    ("param a: real param b: real", "param", "two statements share a line"),
    ("var x > 0", ">", "write `>=`"),
    ("var x = 0", "=", "a variable takes no value"),
    ("var x >= 0 >= 1", ">= 1", "two `>=` bounds"),
    ("var x >= 0, y >= 0", "y", "their own `var`"),
    ("var x real", "real", "expected `:` or `,`"),
    ("var x{S}", "{", "square brackets"),
    ("param p >= 0", ">=", "`check h >= 0`"),
    ("param p:", "", "expected a kind after `:`"),
    ("param in: real", "in", "reserved word"),
    ("let a = 1..3 | S", "3 | S", "`(1..3) | S`"),
    ("let a = |x|", "|", "`abs(x)`"),
    ("let a = 0,5", ",", "write `0.5`"),
    ("let a = 1 +\nlet b = 2", "", "expected a value after `+`, but found the end of the statement"),
    ("let a = x if c", "", "both branches"),
    ("let a = x[i] for i in S", "for", "`sum(... for i in S)`"),
    ("let a = sum(x for i, j in S)", ",", "`for (i, j) in Pairs`"),
    ("constraint c: x[i] <= 1 for i in S", "for", "follow the name"),
    ("check a contains b", "contains", "cannot stand inside an expression"),
    ('check a else "{a:.2f}"', ":", "takes no format"),
    ('check a else "is {a"', "{a", "write `{{`"),
    ("show a + b", "+", "takes only names"),
    ('let a = {"k" = 1}', "=", "expected `:` after a key"),
    ("let a = f(k = 1, 2)", "2", "comes after a named one"),
    ("let a = 1e999", "1e999", "too large"),
    ("extends tanaka(0.5)", "0.5", "needs a name"),
    ("replace drop x", "drop", "expected a statement after `replace`"),
    ("rules f(a in T) -> U:\n  if a is low high", "high", "expected `then`"),
    ("+ 3", "+", "expected a statement"),
]


@pytest.mark.parametrize(("text", "marked", "words"), MISTAKES)
def test_a_mistake_is_marked_and_named(text, marked, words):
    with pytest.raises(ModelError) as raised:
        parse(text)
    assert raised.value.span.text == marked
    assert words in f"{raised.value.message} {raised.value.help}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y = x", "a formula has `~`"),
        ("y ~", "found the end of the formula"),
        ("y ~ floor area", "`floor area`"),
        ("y ~ log(a:b)", "write `a * b`"),
    ],
)
def test_a_mistake_in_a_formula(text, words):
    with pytest.raises(ModelError) as raised:
        parse_formula(Source("formula", text))
    assert words in str(raised.value)


def test_the_whole_message():
    with pytest.raises(ModelError) as raised:
        parse("var x\r\nconstraint fixed: x = 3\r\n")
    assert str(raised.value).splitlines() == [
        "error: a single `=` does not compare",
        "  --> model.fuzzy:2:21",
        " 2 | constraint fixed: x = 3",
        "   |                     ^",
        "help: write `==`",
    ]


@pytest.mark.parametrize("keyword", EXAMPLES)
def test_the_examples_in_messages_parse(keyword):
    assert EXAMPLES[keyword].startswith(keyword)
    assert len(parse(EXAMPLES[keyword]).statements) == 1
