import json
import re

import pytest
from pygments.token import Error, Keyword, Name, Operator

from fuzzydsl.kinds import KINDS
from fuzzydsl.report.lexer import FuzzyLexer
from fuzzydsl.resources import GRAMMAR, template_paths
from fuzzydsl.syntax.keywords import CONNECTIVES, RESERVED, STATEMENTS, TRUTHS
from tests.syntax.samples import EVERY_STATEMENT, TYPESET

GRAMMAR_WORDS = set(re.findall(r'"([A-Za-z]+)"', re.sub(r"//.*", "", GRAMMAR.read_text(encoding="utf-8"))))
TEXTMATE = json.loads(GRAMMAR.with_name("fuzzy.tmLanguage.json").read_text(encoding="utf-8"))


def textmate_words(*rules):
    patterns = " ".join(TEXTMATE["repository"][rule]["match"] for rule in rules)
    return {word for group in re.findall(r"\(([\w |]+)\)", patterns) for word in group.split("|")}


def test_the_keyword_lists_are_the_grammars():
    assert {*STATEMENTS, *RESERVED, *TRUTHS, *CONNECTIVES} == GRAMMAR_WORDS


def test_textmate_has_the_grammars_keywords_and_kinds():
    assert textmate_words("statement", "reserved", "truth", "connective") == GRAMMAR_WORDS
    assert textmate_words("kind") == set(KINDS)
    assert {pattern["include"][1:] for pattern in TEXTMATE["patterns"]} == set(TEXTMATE["repository"])


def test_pygments_marks_the_grammars_keywords():
    text = EVERY_STATEMENT + "check true or False\nconstraint c: a within b\nconstraint d: a meets b\n"
    text += "show a against b\n"
    tokens = list(FuzzyLexer().get_tokens(text))
    assert {word for kind, word in tokens if kind in Keyword or kind is Operator.Word} - set(KINDS) == GRAMMAR_WORDS


def test_a_keyword_used_as_a_name_is_a_name():
    tokens = FuzzyLexer().get_tokens("let letter = f(at, model,\n  table = 3)")
    assert [word for kind, word in tokens if kind is Name] == ["letter", "at", "model", "table"]


@pytest.mark.parametrize(
    "text",
    [EVERY_STATEMENT, TYPESET, *(path.read_text(encoding="utf-8") for path in template_paths().values())],
    ids=["every statement", "typeset", *template_paths()],
)
def test_a_valid_file_has_no_error_token(text):
    assert [word for kind, word in FuzzyLexer().get_tokens(text) if kind is Error] == []


def test_a_stray_character_is_an_error_token():
    assert (Error, "$") in FuzzyLexer().get_tokens("let a = $")
