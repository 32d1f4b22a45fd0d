import ast
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzydsl.errors import FuzzyError, Source
from fuzzydsl.limits import with_limits
from fuzzydsl.resources import GRAMMAR
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.keywords import CONNECTIVES, RESERVED, STATEMENTS
from fuzzydsl.syntax.parser import parse_expression, parse_formula, read_source
from tests.syntax.samples import EVERY_STATEMENT, PLAIN, TYPESET, parse, shape

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def expression(text):
    return parse_expression(Source("--set", text))


def test_the_grammar_has_no_conflict():
    from lark import Lark
    from lark.common import ParserConf
    from lark.parsers.lalr_analysis import LALR_Analyzer

    starts = ["body", "expression", "formula"]
    grammar = Lark(GRAMMAR.read_text(encoding="utf-8"), parser="lalr", lexer="basic", start=starts)
    analyzer = LALR_Analyzer(ParserConf(grammar.rules, {}, starts), strict=True)
    analyzer.compute_lalr()  # strict, so a shift/reduce conflict raises
    assert set(analyzer.parse_table.start_states) == set(starts)


def test_every_statement_gives_its_node():
    file = parse(EVERY_STATEMENT)
    assert file.doc == "Every statement, once."
    assert " ".join(type(statement).__name__ for statement in file.statements) == (
        "Extends Drop SetDecl SetDecl SetDecl TableDecl Param Var Replace Def Constraint Constraint Objective "
        "Check Check InlineModel InlineModel Solve FormulaStatement Terms Rules Show Import KindDecl Def Compromise"
    )


def test_a_rule_base_binds_and_tighter_than_or():
    rules = parse(EVERY_STATEMENT).statements[-6]
    assert shape(rules.options) == (
        ("RuleOption", "conjunction", ("Text", "product")),
        ("RuleOption", "points", ("Number", 401)),
    )
    premise = [[shape(clause)[1:] for clause in choice.clauses] for choice in rules.rules[0].alternatives]
    assert premise == [[("now", "light", False), ("soon", "light", True)], [("soon", "very light", False)]]
    assert rules.rules[0].conclusion.value == "very light"


@pytest.mark.parametrize(
    ("text", "explicit"),
    [
        ("-a^2", "-(a^2)"),
        ("a**b^c", "a^(b^c)"),
        ("1..n+1", "1..(n + 1)"),
        ("1.5..n", "(1.5)..n"),
        ("not a in S and b", "(not (a in S)) and b"),
        ("a if b else c if d else e", "a if b else (c if d else e)"),
        ("quantile(d[i] for i in Obs, 0.25)", "quantile([d[i] for i in Obs], 0.25)"),
        ("quantile((d[i] for i in Obs), p)", "quantile([d[i] for i in Obs], p)"),
        ("f(p, i for i in S if i > 1)", "f(p, [i for i in S if i > 1])"),
        ("rank(i for i in S, descending = True)", "rank([i for i in S], descending = true)"),
        ("f(i for i in S, p, q in T)", "f([i for i in S], p, (q in T))"),
        ("sum(i for i in S, j in T)", "sum(i for i in S for j in T)"),
        ("[i for i in S if a for j in T if b if c]", "[i for i in S for j in T if a and b and c]"),
        (r"'it\'s'", '"it\'s"'),
        ("f(a,\n table = 3,\n show = lambda,)", "f(a, `table` = 3, `show` = `lambda`)"),
        ("+a", "a"),
    ],
)
def test_two_ways_to_write_one_thing(text, explicit):
    assert shape(parse(f"let v = {text}").statements[0].value) == shape(expression(explicit))


def python_text(node):
    """The tree as fully bracketed Python."""
    match node:
        case nodes.Name():
            return node.name
        case nodes.Negative():
            return f"(-{python_text(node.operand)})"
        case nodes.Arithmetic():
            text = python_text(node.operands[0])
            for sign, operand in zip(node.operators, node.operands[1:], strict=True):
                text = f"({text} {sign.replace('^', '**')} {python_text(operand)})"
            return text


@seeded
@given(
    st.recursive(
        st.sampled_from("abc"),
        lambda inner: (
            st.tuples(inner, st.sampled_from([" + ", " - ", " * ", " / ", " ** "]), inner).map("".join)
            | inner.map("({})".format)
            | inner.map("-{}".format)
        ),
    )
)
def test_arithmetic_groups_as_python_does(text):
    assert ast.dump(ast.parse(python_text(expression(text)))) == ast.dump(ast.parse(text))


def test_a_span_takes_in_the_brackets_of_its_operands():
    assert expression(" (a + b) * (c) ").span.text == "(a + b) * (c)"


def test_a_windows_path_reads_as_typed():
    assert expression(r'"data\new\table.csv"').value == r"data\new\table.csv"


@pytest.mark.parametrize("word", [*STATEMENTS, *CONNECTIVES, "letter", "lambda", "settle", "information"])
def test_a_keyword_is_a_name_outside_its_place(word):
    first, second = parse(f"param {word}: real\nlet b = {word} + (t.{word} *\n{word})").statements
    assert (first.name, second.value.names) == (word, {word, "t"})
    assert parse_formula(Source("formula", f"{word} ~ {word}")).terms[0].label == word


@pytest.mark.parametrize("text", ["", "\n\n", "# nothing", "\ufeff"])
def test_an_empty_file_has_no_statements(text):
    assert parse(text).statements == ()


def test_a_target_needs_no_brackets():
    assert shape(parse("extends a\nsolve r = m").statements) == shape(parse("extends a()\nsolve r = m()").statements)


def test_typeset_signs_give_the_plain_tree():
    assert shape(parse(TYPESET).statements) == shape(parse(PLAIN).statements)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_change_nothing(tmp_path, line_end):
    path = tmp_path / "saved.fuzzy"
    text = EVERY_STATEMENT.replace("\n", line_end)
    path.write_bytes(text.encode("utf-8-sig"))
    assert read_source(path).text == EVERY_STATEMENT
    assert shape(parse(text).statements) == shape(parse(EVERY_STATEMENT).statements)


def test_an_unreadable_file_is_named(tmp_path):
    (tmp_path / "latin.fuzzy").write_bytes("set S\nparam größe".encode("latin-1"))
    with pytest.raises(FuzzyError, match=r"not UTF-8 text\n  --> shown:2"):
        read_source(tmp_path / "latin.fuzzy", "shown")
    with pytest.raises(FuzzyError, match=r"(?s)no such model file.*latim.fuzzy.*did you mean `latin.fuzzy`"):
        read_source(tmp_path / "latim.fuzzy")
    with pytest.raises(FuzzyError, match="cannot be read"):
        read_source(tmp_path)


def test_help_comes_from_the_first_or_last_line_and_those_below():
    text = """
param a: text = "##"  ## first
                      ## and more

## a heading
param b = f(  ## at the start
  1)
param c = f(
  1)  ## at the end
param d  # a plain comment
var e, f  ## shared
param g
  ## below
"""
    helps = [statement.help for statement in parse(text).statements]
    assert helps == ["first and more", "at the start", "at the end", "", "shared", "shared", "below"]


def test_a_message_holds_expressions_with_their_spans():
    check = parse('set S\n' r'check ok else "{{a}} is \"{a + 1}\" at {b[\"k\"]}"').statements[1]  # fmt: skip
    start, total, middle, cell = check.message.parts
    assert (start, middle) == ('{a} is "', '" at ')
    assert (total.span.text, total.span.line, total.span.column) == ("a + 1", 2, 28)
    assert cell.indices[0].value == "k"


def test_formula_terms_have_labels_and_signs():
    formula = parse_formula(Source("formula", "log(y) ~ -1 + `floor area` + a  *  b + (a + b) as total + . - id"))
    assert [(term.label, term.removed) for term in formula.terms] == [
        ("1", True), ("floor area", False), ("a * b", False), ("total", False), (".", False), ("id", True),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [
        "(" * 10_000 + "1" + ")" * 10_000,
        "[" * 10_000,
        "-" * 10_000 + "1",
        "not " * 10_000 + "a",
        "1 if a else " * 2_000 + "0",
        "2^" * 2_000 + "2",
        "a" + "[1]" * 2_000,
        "a" + ".b" * 2_000,
    ],
    ids=lambda text: text[:6],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(FuzzyError, match="nested 201 deep here, and the limit is 200"):
        parse(f"let v = {text}")


def test_the_nesting_limit_can_be_raised():
    with with_limits(nesting=400):
        assert isinstance(expression("-" * 300 + "1"), nodes.Negative)


def test_a_long_sum_is_flat():
    assert len(expression(" + ".join(["x"] * 10_000)).operands) == 10_000


def assert_tree_or_located_error(read, text):
    try:
        assert isinstance(read(Source("fuzz", text)), nodes.File | nodes.Node)
    except FuzzyError as error:
        assert 0 <= error.span.start <= error.span.end <= len(error.span.source.text)
        assert "^" in str(error)


PIECES = [*STATEMENTS, *RESERVED, *CONNECTIVES, *"()[]{},:=<>+-*/^~.\"'`#\\\n\r;a1", "..", "==", '"""', '"{a}"', "->"]


@seeded
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_text_gives_a_tree_or_a_located_error(text):
    assert_tree_or_located_error(lambda source: parse(source.text), text)
    assert_tree_or_located_error(parse_expression, text)
    assert_tree_or_located_error(parse_formula, text)


@seeded
@given(st.integers(0, len(EVERY_STATEMENT)), st.integers(0, 8), st.sampled_from(["", *PIECES]))
def test_any_slip_in_a_valid_file_gives_a_tree_or_a_located_error(position, removed, inserted):
    text = EVERY_STATEMENT[:position] + inserted + EVERY_STATEMENT[position + removed :]
    assert_tree_or_located_error(lambda source: parse(source.text), text)


def parse_in_new_process(cache_home):
    code = "from fuzzydsl.syntax.parser import *; print(parse_expression(Source('', '2')).value)"
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache_home)}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("2.0\n", "")


def test_the_tables_are_cached_privately_and_a_damaged_cache_is_rebuilt(tmp_path):
    parse_in_new_process(tmp_path)
    (cached,) = (tmp_path / "fuzzydsl").iterdir()
    assert cached.parent.stat().st_mode & 0o077 == 0
    cached.write_bytes(cached.read_bytes()[:500])
    parse_in_new_process(tmp_path)
    assert cached.stat().st_size > 500


def test_an_unusable_cache_folder_is_left_alone(tmp_path):
    (tmp_path / "file").touch()
    parse_in_new_process(tmp_path / "file")
    shared = tmp_path / "fuzzydsl"
    shared.mkdir()
    shared.chmod(0o777)
    parse_in_new_process(tmp_path)
    assert not list(shared.iterdir())
