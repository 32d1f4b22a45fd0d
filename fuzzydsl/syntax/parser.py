"""Text to nodes, by the grammar in `grammar/fuzzy.lark`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, cast

import lark

from fuzzydsl import limits
from fuzzydsl.errors import ModelError, Source, suggestion
from fuzzydsl.resources import GRAMMAR
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.mistakes import explain
from fuzzydsl.syntax.statements import StatementBuilder
from fuzzydsl.syntax.stop import Stop
from fuzzydsl.syntax.tokens import Token, in_context, located


def read_source(path: Path, shown_as: str | None = None) -> Source:
    """A model file: UTF-8, with or without a byte-order mark, and with any line ends."""
    name = shown_as or str(path)
    try:
        limits.enforce("model_size", path.stat().st_size, "this model file has {} bytes", place=name)
        return Source(name, path.read_text(encoding="utf-8-sig"), path.parent)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ModelError(
            "this file is not UTF-8 text", place=f"{name}:{line}", help="save it again with the encoding UTF-8"
        ) from None
    except FileNotFoundError:
        nearby = suggestion(path.name, (other.name for other in path.parent.glob("*.fuzzy")))
        raise ModelError("there is no such model file", place=name, help=nearby) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise ModelError(f"this model file cannot be read: {reason.lower()}", place=name) from None


def parse_file(source: Source) -> nodes.File:
    source = _with_plain_line_ends(source)
    doc, statements = _parse("body", source, source.text)
    _enforce_nesting(statements)
    return nodes.File(source, doc, statements)


def parse_expression(source: Source) -> nodes.Expr:
    source = _with_plain_line_ends(source)
    expression = _parse("expression", source, source.text)
    _enforce_nesting([expression])
    return expression


def parse_formula(source: Source) -> nodes.Formula:
    source = _with_plain_line_ends(source)
    formula = _parse("formula", source, source.text)
    _enforce_nesting([formula])
    return formula


def _with_plain_line_ends(source: Source) -> Source:
    if "\r" not in source.text:
        return source
    return replace(source, text=source.text.replace("\r\n", "\n").replace("\r", "\n"))


def _parse(start: str, source: Source, text: str, offset: int = 0) -> Any:
    """Parse `text`, which stands at `offset` in the source. Nothing here recurses, however deep the text is."""
    parser = _lark().parse_interactive(text, start=start)
    tokens = located(parser.lexer_thread.lex(parser.parser_state), source, offset)
    accepted: list[Token] = []
    for token in in_context(tokens, has_statements=start == "body"):
        try:
            result = parser.feed_token(cast(lark.Token, token))
        except lark.UnexpectedToken:
            raise explain(Stop(start, accepted, token, _expected_after(start, accepted))) from None
        accepted.append(token)
    return result


def _expected_after(start: str, accepted: list[Token]) -> frozenset[str]:
    """Ask a fresh parser: an LALR parser may reduce before it refuses a token, and so forget some choices."""
    parser = _lark().parse_interactive("", start=start)
    for token in accepted:
        parser.feed_token(cast(lark.Token, token))
    return frozenset(parser.accepts())


def _enforce_nesting(roots: Iterable[nodes.Node]) -> None:
    allowed = limits.current()["nesting"]
    pending = [(root, 0) for root in roots]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, nodes.Expr):
            if depth + node.span.end - node.span.start <= allowed:  # each level takes at least one character
                continue
            limits.enforce("nesting", depth, "operators are nested {} deep here", node.span)
            depth += 1
        pending += [(child, depth) for child in node.children()]


@cache
def _lark() -> lark.Lark:
    return lark.Lark(
        GRAMMAR.read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["body", "expression", "formula"],
        keep_all_tokens=True,
        transformer=StatementBuilder(lambda source, text, offset: _parse("expression", source, text, offset)),
        cache=_cache_file() or False,
    )


def _cache_file() -> str | None:
    """Where to keep the parse tables. They are a pickle, so only a folder that no one else can write will do."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fuzzydsl"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError):
        return None
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        return None
    return str(folder / f"grammar.{sys.implementation.cache_tag}.lark-{lark.__version__}.pickle")
