"""Syntax highlighting for Pygments."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from pygments.lexer import RegexLexer, bygroups
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

from fuzzydsl.kinds import KINDS
from fuzzydsl.syntax.keywords import CONNECTIVES, RESERVED, STATEMENTS, TRUTHS


def _any_of(words: Iterable[str]) -> str:
    return rf"({'|'.join(words)})\b"


_NAME = r"[^\W\d][\w\u0300-\u036f\u0900-\u0dff]*"
_USED_AS_NAME = r"[ \t]*[=,:\[\])}.]"


class FuzzyLexer(RegexLexer):
    """Most keywords are ordinary names outside their own place, so each is matched together with that place."""

    name = "fuzzydsl"
    aliases: ClassVar[list[str]] = ["fuzzy"]
    filenames: ClassVar[list[str]] = ["*.fuzzy"]

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (
                rf"(?:^|(?<=\{{))([ \t]*)(?:(replace)([ \t]+))?{_any_of(STATEMENTS)}(?!{_USED_AS_NAME})",
                bygroups(Whitespace, Keyword.Declaration, Whitespace, Keyword.Declaration),
            ),
            (r"\\?\n|(?:[^\S\n]|[\u200b\ufeff])+", Whitespace),
            (r"##.*", Comment.Special),
            (r"#.*", Comment.Single),
            (r'["“”]{3}[\s\S]*?["“”]{3}', String.Doc),
            (r'"(\\.|[^"\\\n])*"|[“”„](\\.|[^"“”\\\n])*["“”]', String.Double),
            (r"'(\\.|[^'\\\n])*'|[‘’](\\.|[^'‘’\\\n])*['‘’]", String.Single),
            (_any_of(RESERVED), Keyword),
            (_any_of(TRUTHS), Keyword.Constant),
            (rf"""(?<=[\w)\]`"']\s){_any_of(CONNECTIVES)}(?=\s+[\w`"'(.])""", Operator.Word),
            (rf"(:)([ \t]*){_any_of(KINDS)}(?!\()", bygroups(Punctuation, Whitespace, Keyword.Type)),
            (r"([0-9][0-9_]*(\.(?!\.)[0-9_]*)?|(?<!\.)\.[0-9]+)([eE][-−+]?[0-9]+)?", Number),
            (rf"{_NAME}(?=\()", Name.Function),
            (rf"{_NAME}|`[^`\n]+`", Name),
            (r"\.\.|->|\*\*|[<>=!]=|[-+*/^<>=~|&−–×·⋅∗÷≤≥≠⩽⩾]", Operator),
            (r"[()\[\]{},:.]", Punctuation),
        ]
    }
