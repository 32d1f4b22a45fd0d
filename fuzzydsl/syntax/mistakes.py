"""Name the slip behind a syntax error. Each function recognises one family; the first that does so explains it."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from fuzzydsl.errors import ModelError, suggestion
from fuzzydsl.syntax.expressions import spanning
from fuzzydsl.syntax.keywords import LATER_STATEMENTS, RESERVED, STATEMENTS, TRUTHS
from fuzzydsl.syntax.stop import EXAMPLES, Stop, ends_value
from fuzzydsl.syntax.tokens import CLOSERS, END, NAME_TYPES

_FOREIGN_SIGNS = {
    "&&": "write `and`",
    "||": "write `or`",
    ":=": "write `=`",
    "=<": "write `<=`",
    "=>": "write `>=`",
    "<>": "write `!=`",
    "~=": "write `!=`",
    "===": "write `==`",
    "...": "a range has two dots: `1..n`",
    "//": "a comment starts with `#`; for whole division write `floor(a / b)`",
    "/*": "a comment starts with `#`",
    "+=": "a name has one value; add things up with `sum(... for i in S)`",
    "!": "write `not`",
    ";": "a statement needs no ending; start the next one on a new line",
    "%": "write 5% as `0.05`, a remainder as `a - b * floor(a / b)`, and a comment after `#`",
    "@": "write a product of vectors as `sum(a[j] * b[j] for j in S)`",
    "∈": "write `in`",
    "∑": "write `sum(... for i in S)`",
    "∞": "write `inf`",
    "—": "write `-`",
}
_FOREIGN_KEYWORDS = {
    **dict.fromkeys(("subject", "s", "st", "subj", "such", "con", "constraints"), "constraint"),
    **dict.fromkeys(("min", "minimise", "objective"), "minimize"),
    **dict.fromkeys(("max", "maximise"), "maximize"),
    **dict.fromkeys(("variable", "variables", "dvar"), "var"),
    **dict.fromkeys(("parameter", "parameters", "const", "data"), "param"),
    **dict.fromkeys(("print", "display", "output"), "show"),
    **dict.fromkeys(("include", "from", "use", "using"), "import"),
    "function": "def",
    "assert": "check",
}
_QUOTES = "\"'“”„‘’"
_NAMED_WITH_COLON = ("constraint", "minimize", "maximize", "optimize", "compromise")


def explain(stop: Stop) -> ModelError:
    for recognise in (
        _bracket,
        _no_keyword,
        _foreign_sign,
        _stray_character,
        _shared_line,
        _no_heading,
        _declaration,
        _equals_sign,
        _misplaced_word,
        _misplaced_sign,
        _no_operator,
    ):
        if error := recognise(stop):
            return error
    after = f" after `{stop.previous.span.text}`" if stop.accepted and not ends_value(stop.previous) else ""
    return stop.error(
        f"expected {stop.describe_expected()}{after}, but found {stop.describe_found()}",
        None if stop.found.in_brackets else stop.example,
    )


def _bracket(stop: Stop) -> ModelError | None:
    found, opener = stop.found, stop.found.opener
    if found.text in CLOSERS.values() and (opener is None or (opener.opens_model and found.text != "}")):
        return stop.error(f"this `{found.text}` closes nothing", "remove it, or add the bracket that opens it")
    if opener is None:
        return None
    closer = CLOSERS[opener.text]
    if found.text in CLOSERS.values() and found.text != closer:
        return stop.error(
            f"expected `{closer}`, but found `{found.text}`",
            f"the `{opener.text}` at line {opener.span.line}, column {opener.span.column} is still open",
        )
    swallowed = [token for token in (stop.previous, found) if token.starts_line and token.text in STATEMENTS]
    if found.type == END or (found.in_brackets and swallowed and swallowed[0].span.start > opener.span.start):
        place = "" if found.type == END else f" before the `{swallowed[0].text}` on line {swallowed[0].span.line}"
        return stop.error(f"this `{opener.text}` is never closed", f"add `{closer}`{place}", opener.span)
    return None


def _no_keyword(stop: Stop) -> ModelError | None:
    """A line that starts with something else than a keyword was read as more of the statement above."""
    tokens = [*stop.accepted[-2:], stop.found]
    position = len(tokens) - (1 if stop.found.starts_line and not stop.at_end else 2)
    if stop.start != "body" or position < 0:
        return None
    first, before = tokens[position], tokens[position - 1] if position else None
    if not first.starts_line or first.in_brackets or first.type not in {*NAME_TYPES, "NUMBER", "FOR"}:
        return None
    if before and not (ends_value(before) or before.opens_model):
        return None
    if first is stop.found and "BREAK" not in stop.expected:
        return None
    line = first.span.source.text[first.span.start :].partition("\n")[0]
    word = re.match(r"(?i)s\.t\.?|subject to|such that", line)
    span = replace(first.span, end=first.span.start + word.end()) if word else first.span
    return stop.error(
        f"a statement cannot start with `{span.text.strip('`')}`", _keyword_advice(first.text, line), span
    )


def _keyword_advice(word: str, line: str) -> str:
    if word == "for":
        return "there are no loops; give a statement indices, as in `constraint cap[i in S]: ...`"
    if re.match(r"\w+\s*(\[[^]]*\])?\s*=(?!=)", line):
        return f"write `let {word} = ...` for a named expression, or `param {word} = ...` for an input"
    if word in LATER_STATEMENTS:
        return f"a name must follow on the same line, as in `{EXAMPLES[word]}`"
    if meant := _FOREIGN_KEYWORDS.get(word.lower()):
        return f"write `{meant}`, as in `{EXAMPLES[meant]}`"
    if nearest := suggestion(word, STATEMENTS):
        return nearest
    if re.search("[<>=]=|[≤≥]", line):
        return "each constraint has its own keyword and name: `constraint name: ...`"
    return "start it with a keyword, such as `set`, `param`, `var`, `let`, `constraint`, `minimize` or `show`"


def _foreign_sign(stop: Stop) -> ModelError | None:
    found, source = stop.found, stop.found.span.source
    starts = [token.span.start for token in (*stop.accepted[-2:], found)]
    for sign, advice in _FOREIGN_SIGNS.items():
        for start in starts:
            if source.text.startswith(sign, start) and start + len(sign) >= found.span.start + (len(sign) == 1):
                span = replace(found.span, start=start, end=start + len(sign))
                return stop.error(f"`{sign}` is not part of the language", advice, span)
    return None


def _stray_character(stop: Stop) -> ModelError | None:
    found = stop.found
    if found.type == "DOC":
        return stop.error("a docstring must come first in its file or model", "use `#` for a comment anywhere else")
    if found.type != "STRAY":
        return None
    if stop.rest_of_line.startswith('"""'):
        return stop.error("this docstring is never closed", 'end it with `"""`')
    if found.text in _QUOTES:
        rest = replace(found.span, end=found.span.start + len(stop.rest_of_line))
        return stop.error("this text has no closing quote", f"end it with `{found.text}` on the same line", rest)
    if found.text == "`":
        return stop.error("this backtick starts no name", "a name with spaces goes between two backticks on one line")
    shown = f"`{found.text}`" if found.text.isprintable() else f"U+{ord(found.text):04X}"
    if not found.text.isascii():
        shown += f" ({unicodedata.name(found.text, 'unnamed').lower()})"
    return stop.error(f"the character {shown} has no meaning here", "remove it; a name that holds it goes in backticks")


def _shared_line(stop: Stop) -> ModelError | None:
    if stop.start != "body" or stop.found.in_brackets or len(stop.statement) < 2:
        return None
    for before, token in ((stop.previous, stop.found), (stop.statement[-2], stop.previous)):
        if token.type == "NAME" and token.text in STATEMENTS and ends_value(before):
            return stop.error("two statements share a line", f"start `{token.text}` on a new line", token.span)
    return None


def _no_heading(stop: Stop) -> ModelError | None:
    """`minimize 3 * x`, `constraint: x <= 1` and `constraint cap x <= 1`."""
    tokens, found = stop.statement, stop.found
    if stop.keyword not in _NAMED_WITH_COLON or found.in_brackets or found.text in (*RESERVED, *TRUTHS):
        return None
    if any(token.type == "COLON" for token in tokens) or stop.previous.type in ("BY", "OPTIMIZE"):
        return None
    what = "a constraint" if stop.keyword == "constraint" else "an objective"
    if "COLON" not in stop.expected:
        return stop.error(f"{what} needs a name", stop.example)
    if found.type in {*NAME_TYPES, "NUMBER", "EQUAL", "LBRACE"} or stop.at_end:
        return stop.error(f"expected `:` after the name of {what}, but found {stop.describe_found()}", stop.example)
    return stop.error(f"{what} starts with a name and a colon", stop.example, spanning(tokens[1], found))


def _declaration(stop: Stop) -> ModelError | None:
    found, keyword = stop.found, stop.keyword
    if found.in_brackets or stop.at_end:
        return None
    if keyword == "var" and found.text in ("<", ">"):
        return stop.error("a bound includes its end", f"write `{found.text}=`")
    if keyword == "var" and found.text in ("=", "=="):
        return stop.error("a variable takes no value", "bound it with `>=` and `<=`, or use `param` or `let`")
    if keyword == "var" and stop.previous.type == "COMMA" and "AT_LEAST" in stop.expected:
        return stop.error("variables with their own bounds need their own `var`", "to share bounds: `var x, y >= 0`")
    if keyword == "param" and found.text in ("<", ">", "<=", ">=") and "EQUAL" in stop.expected:
        return stop.error("a parameter takes no bounds", "test it with a statement such as `check h >= 0`")
    if keyword in ("var", "param") and found.type == "NAME" and "COLON" in stop.expected:
        return stop.error(f"expected `:` or `,` before `{found.text}`", stop.example)
    if keyword in ("var", "param", "let") and found.text in ("(", "{") and len(stop.statement) == 2:
        return stop.error("indices go in square brackets", "write `name[i in S]`, or use `def` for a function")
    if keyword == "constraint" and found.text in ("for", "if"):
        return stop.error(
            f"a constraint cannot end with `{found.text}`",
            "indices and their filter follow the name, as in `constraint cap[i in S if i > 1]: ...`; "
            "a choice `(a if c else b)` goes in brackets",
        )
    if keyword == "import" and found.text in (",", ".", "as"):
        return stop.error(
            "`import` takes one library", f"give each its own line, and a file its quotes: `{EXAMPLES[keyword]}`"
        )
    if keyword == "show" and "COMMA" in stop.expected and found.type != "NAME":
        return stop.error("`show` takes only names", "name the expression first with `let`, then show that name")
    return None


def _equals_sign(stop: Stop) -> ModelError | None:
    if stop.found.text == "==" and "EQUAL" in stop.expected:
        return stop.error("`==` compares two values", "write `=` to give a name its value")
    if stop.found.text != "=" or "PLUS" not in stop.expected:
        return None
    if "TILDE" in stop.expected:
        return stop.error("a formula has `~` after its response", stop.example)
    if stop.found.opener and stop.found.opener.text == "{" and "COLON" in stop.expected:
        return stop.error("expected `:` after a key, but found `=`", 'write `{"chair": 20, "table": 50}`')
    return stop.error("a single `=` does not compare", "write `==`")


def _misplaced_word(stop: Stop) -> ModelError | None:
    word = stop.found.text
    wants_name = "NAME" in stop.expected and "NUMBER" not in stop.expected and not ends_value(stop.previous)
    if word in (*RESERVED, *TRUTHS) and wants_name:
        return stop.error(f"`{word}` is a reserved word", "choose another name, or put this one in backticks")
    if stop.previous.type == "FOR" or (word == "," and "IN" in stop.expected and "PLUS" not in stop.expected):
        return stop.error("each index takes its own set", "write `for i in S, j in T`, or `for (i, j) in Pairs`")
    if "PLUS" not in stop.expected or "NUMBER" in stop.expected:
        return None
    if word == "for":
        return stop.error(
            "this `for` needs brackets of its own", "write `sum(... for i in S)`, or `[... for i in S]` for a list"
        )
    if word in ("contains", "within", "meets", "by"):
        return stop.error(f"`{word}` cannot stand inside an expression", stop.example)
    if word in ("AND", "OR", "NOT", "IF", "ELSE", "FOR", "IN"):
        return stop.error("keywords are in lower case", f"write `{word.lower()}`")
    if "ELSE" in stop.expected and not stop.expected & {"BREAK", END}:
        return stop.error(
            f"expected `else`, but found {stop.describe_found()}", "a choice has both branches: `a if condition else b`"
        )
    return None


def _misplaced_sign(stop: Stop) -> ModelError | None:
    found, opener = stop.found, stop.found.opener
    if found.text == "|" and "NUMBER" in stop.expected:
        return stop.error("`|` stands between sets", "write `abs(x)` for an absolute value")
    if "PLUS" not in stop.expected or "NUMBER" in stop.expected:
        return None
    if found.text == "..":
        return stop.error("a range needs brackets beside `|`, `&`, `-` or `*`", "write `(1..3) | (7..9)`")
    if found.text == "," and stop.previous.type == "NUMBER" and re.match(r",\d", stop.rest_of_line):
        return stop.error("a number cannot hold a comma", "write `0.5` for a half and `1000` for a thousand")
    if found.text == ":" and stop.start == "expression" and re.match(r":[^ }]*}", stop.rest_of_line):
        return stop.error("a value in a message takes no format", "write only the expression between the braces")
    if found.text == ":" and stop.keyword == "formula":
        return stop.error("`:` joins whole terms after the `~`", "inside brackets or a response, write `a * b`")
    if found.text == ":" and (stop.previous.type == "NUMBER" or (opener and opener.text == "[")):
        return stop.error("`:` does not make a range", "write `1..n`")
    return None


def _no_operator(stop: Stop) -> ModelError | None:
    found, previous = stop.found, stop.previous
    if found.type not in ("NAME", "NUMBER", "STRING") or "PLUS" not in stop.expected or not ends_value(previous):
        return None
    if previous.type == "NUMBER" and found.type == "NAME":
        advice = f"write `{previous.text} * {found.text}` to multiply"
    elif previous.type == found.type == "NAME" and stop.keyword in ("formula", ""):
        advice = f"a name with a space goes in backticks: `{previous.text} {found.text}`"
    else:
        advice = "put `,` between items, and an operator such as `*` or `+` between the parts of one value"
    missing = "an operator or a comma" if "COMMA" in stop.expected else "an operator"
    return stop.error(f"{missing} is missing before {stop.describe_found()}", advice)
