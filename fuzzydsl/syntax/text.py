"""What is written for people: quoted text, docstrings, `##` help and messages."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable

from fuzzydsl.errors import ModelError, Source, Span
from fuzzydsl.syntax import nodes

# Parses a piece of text that stands at an offset in a source.
ParsePart = Callable[[Source, str, int], nodes.Expr]

_ESCAPE = re.compile(r"""\\(["'\\“”‘’])""")
_QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`\n]*`|[“„][^"“”\n]*["“”]|‘[^'’\n]*['’]"""
_HELP_LINES = r"(##.*(?:\n[^\S\n]*##.*)*)"
_HELP_ON_LINE = re.compile(rf"(?=.*##)(?:{_QUOTED}|[^#\n])*+{_HELP_LINES}")
_HELP_AFTER = re.compile(rf"[^\S\n]*+\n?[^\S\n]*+{_HELP_LINES}")
_BRACES = re.compile(r"\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\})*+)(\}?)")
_ESCAPED_STRING = re.compile(r"""\\(["'])(.*?)\\\1""")
_PLAIN_SIGNS = str.maketrans("−–×·⋅∗÷“”„‘’", '--****/"""\'\'') | str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})


def unescaped(text: str) -> str:
    """A quoted text's value. Only a quote or a backslash is escaped, so a Windows path reads as typed."""
    return _ESCAPE.sub(r"\1", text)


def docstring(quoted: str) -> str:
    return inspect.cleandoc(quoted[3:-3]).strip()


def label_of(term: nodes.Expr) -> str:
    """A column's name, or else the term as written, on one line and with plain signs."""
    if isinstance(term, nodes.Name):
        return term.name
    return " ".join(term.span.text.translate(_PLAIN_SIGNS).split())


def help_text(name: Span, end: int) -> str:
    """The `##` comment on the line of a declared name, or else after the declaration, which stops at `end`."""
    text = name.source.text
    found = _HELP_ON_LINE.match(text, name.start) or _HELP_AFTER.match(text, end)
    if not found:
        return ""
    return " ".join(word for line in found[1].split("\n") for word in line.lstrip().lstrip("#").split())


def message(quoted: Span, parse: ParsePart) -> nodes.Message:
    """Split a quoted text into literal parts and the expressions in braces."""
    source, position, end = quoted.source, quoted.start + 1, quoted.end - 1
    parts: list[str | nodes.Expr] = []
    literal = ""
    for found in _BRACES.finditer(source.text, position, end):
        literal += unescaped(source.text[position : found.start()])
        position = found.end()
        if found[1] is None:
            literal += found[0][0]
            continue
        if not found[2] or not found[1].strip():
            raise ModelError(
                "these braces hold no expression" if found[2] else "this `{` in the message is never closed",
                Span(source, found.start(), found.end()),
                help="`{name}` stands for a value; write `{{` for a brace itself",
            )
        # Blanks take the place of the backslashes, so that every span stays where it is.
        parts += [literal, parse(source, _ESCAPED_STRING.sub(r" \1\2\1 ", found[1]), found.start(1))]
        literal = ""
    parts.append(literal + unescaped(source.text[position:end]))
    return nodes.Message(quoted, tuple(part for part in parts if part != ""))
