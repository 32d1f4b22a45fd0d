"""Between the lexer and the parser: where statements start, and which brackets are open."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import lark

from fuzzydsl.errors import Source, Span
from fuzzydsl.limits import enforce
from fuzzydsl.syntax.keywords import CONNECTIVES, LATER_STATEMENTS, STATEMENTS

CLOSERS = {"(": ")", "[": "]", "{": "}"}
NAME_TYPES = frozenset({"NAME", *(word.upper() for word in CONNECTIVES)})
END = "$END"
_STATEMENT_TYPES = frozenset(word.upper() for word in STATEMENTS)
_PLAIN = {"MINUS": "-", "TIMES": "*", "OVER": "/", "POWER": "^", "AT_MOST": "<=", "AT_LEAST": ">=", "UNEQUAL": "!="}


@dataclass(slots=True, eq=False)
class Token:
    """`text` is an operator's plain spelling. `opener` is the innermost bracket that is open before the token."""

    type: str
    text: str
    span: Span
    starts_line: bool = False
    opener: Token | None = None
    opens_model: bool = False

    @property
    def in_brackets(self) -> bool:
        return self.opener is not None and not self.opener.opens_model


def located(lexed: Iterable[lark.Token], source: Source, offset: int) -> list[Token]:
    """Tokens with their spans, and then the end. A character that starts no token is left for the parser to refuse."""
    tokens: list[Token] = []
    line, end = 0, offset
    try:
        for token in lexed:
            assert token.start_pos is not None and token.end_line is not None
            start = offset + token.start_pos
            end = start + len(token)
            text = _PLAIN.get(token.type, token.value)
            tokens.append(Token(token.type, text, Span(source, start, end), token.line != line))
            line = token.end_line
    except lark.UnexpectedCharacters as stray:
        start = offset + (stray.pos_in_stream or 0)
        tokens.append(Token("STRAY", stray.char, Span(source, start, start + 1), stray.line != line))
    return [*tokens, Token(END, "", Span(source, end, end))]


def _is_heading(following: list[Token]) -> bool:
    """Whether the next tokens could not go on from a name, as in `import "a"` or `kind z(`, unlike `kind by f`."""
    first = following[0]
    if first.starts_line:
        return False
    if first.text in CONNECTIVES:
        return following[-1].type == "COLON"
    return first.type in ("NAME", "STRING", *_STATEMENT_TYPES)


def in_context(tokens: list[Token], has_statements: bool) -> Iterator[Token]:
    """Retype tokens by their context, and put a BREAK before each statement."""
    opener: Token | None = None
    depth = 0
    looping: set[Token | None] = set()  # the open brackets whose current item has had a `for`
    for position, token in enumerate(tokens):
        token.opener = opener
        if token.type in _STATEMENT_TYPES:
            before = tokens[position - 1]
            if not has_statements or token.in_brackets:
                token.type = "NAME"
            elif before.type == "REPLACE":
                pass
            elif token.text in LATER_STATEMENTS and not _is_heading(tokens[position + 1 : position + 3]):
                token.type = "NAME"
            elif token.starts_line or before.opens_model or before.type == "DOC":
                yield Token("BREAK", token.text, token.span, token.starts_line, opener)
            else:
                token.type = "NAME"
        elif token.text in CLOSERS:
            token.opens_model = token.text == "{" and position >= 2 and tokens[position - 2].type == "MODEL"
            opener, depth = token, depth + 1
            enforce("nesting", depth, "brackets are nested {} deep here", token.span)
        elif opener and token.text == CLOSERS[opener.text]:
            opener, depth = opener.opener, depth - 1
        elif token.type == "FOR":
            looping.add(opener)
        elif token.type == "COMMA" and opener in looping:
            if _starts_binder(tokens, position + 1):
                token.type = "BINDER_COMMA"
            else:
                looping.remove(opener)
        yield token


def _starts_binder(tokens: list[Token], start: int) -> bool:
    """Whether `in` follows the word, or the bracketed pattern, at `start`."""
    depth = 0
    for position in range(start, len(tokens) - 1):
        depth += (tokens[position].text == "(") - (tokens[position].text == ")")
        if depth <= 0:
            return tokens[position + 1].type == "IN"
    return False
