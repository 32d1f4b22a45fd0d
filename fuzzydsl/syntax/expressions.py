"""Build expression nodes as the parser reduces. Each method is named for a rule of the grammar."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

from lark import Transformer, v_args

from fuzzydsl.errors import ModelError, Span
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.nodes import Expr
from fuzzydsl.syntax.text import unescaped
from fuzzydsl.syntax.tokens import Token

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Arguments:
    span: Span
    positional: tuple[Expr, ...]
    keywords: tuple[nodes.Keyword, ...]


def spanning(first: Any, *rest: Any) -> Span:
    """The span from the first token or node to the last one that is present."""
    last = next((part for part in reversed(rest) if part is not None), first)
    return Span(first.span.source, first.span.start, last.span.end)


def only(kind: type[_Item], parts: Iterable[object]) -> tuple[_Item, ...]:
    return tuple(part for part in parts if isinstance(part, kind))


def loops_of(*parts: Any) -> nodes.Loops:
    conditions: list[Expr] = []
    for condition in only(Expr, parts):
        is_conjunction = isinstance(condition, nodes.Logic) and condition.operator == "and"
        conditions += only(Expr, condition.children()) if is_conjunction else [condition]
    return nodes.Loops(spanning(*parts), only(nodes.Binder, parts), tuple(conditions))


def _refuse_second_relation(middle: Expr, chain: Span) -> None:
    """A line that starts with a sign goes on with the sum above, even if it is meant as a relation of its own."""
    if not isinstance(middle, nodes.Arithmetic) or middle.span.start != middle.operands[0].span.start:
        return
    for before, after in pairwise(middle.operands):
        gap = chain.source.text[before.span.end : after.span.start]
        if "\n" in gap and re.search(rf"\n[ \t]{{{chain.column - 1}}}[-+−]", gap):
            advice = "join two relations with `and`; to go on with the sum, indent this line further"
            raise ModelError("this line would go on with the sum on the line above", after.span, help=advice)


@v_args(inline=True)
class ExpressionBuilder(Transformer):
    def name(self, token: Token) -> nodes.Name:
        return nodes.Name(token.span, token.text.strip("`"))

    def text(self, token: Token) -> nodes.Text:
        return nodes.Text(token.span, unescaped(token.text[1:-1]))

    def number(self, token: Token) -> nodes.Number:
        value = float(token.text.replace("−", "-"))
        if math.isinf(value):
            raise ModelError("this number is too large", token.span, help="numbers go up to about 1.8e308")
        span = token.span
        if re.fullmatch(r"\d,0\d\d", span.source.text[max(span.start - 2, 0) : span.end]):
            raise ModelError("a comma does not group thousands", span, help="write `1000` or `1_000`")
        return nodes.Number(span, value)

    def truth(self, token: Token) -> nodes.Truth:
        return nodes.Truth(token.span, token.text.lower() == "true")

    def others(self, token: Token) -> nodes.Others:
        return nodes.Others(token.span)

    def group(self, opener: Token, inner: Expr, closer: Token) -> Expr:
        return replace(inner, span=spanning(opener, closer))

    def conditional(self, then: Expr, _if: Token, condition: Expr, _else: Token, otherwise: Expr) -> Expr:
        return nodes.Conditional(spanning(then, otherwise), condition, then, otherwise)

    def disjunction(self, *parts: Any) -> Expr:
        return nodes.Logic(spanning(*parts), parts[1].text, parts[::2])

    conjunction = disjunction

    def inverted(self, keyword: Token, operand: Expr) -> Expr:
        return nodes.Not(spanning(keyword, operand), operand)

    def comparator(self, *words: Token) -> str:
        return " ".join(word.text for word in words)

    def comparison(self, *parts: Any) -> Expr:
        span = spanning(*parts)
        match parts:
            case (nodes.Name() as member, "in", nodes.SetOf(items=items) | nodes.ListOf(items=items)) if len(
                items
            ) > 1 and all(isinstance(item, nodes.Field) for item in items):
                # `v in {a.tail, a.head}` joins each column to the set of `v`, as the equalities do.
                return nodes.Logic(span, "or", tuple(nodes.Compare(span, (member, item), ("==",)) for item in items))
        for middle in parts[2:-1:2]:
            _refuse_second_relation(middle, span)
        return nodes.Compare(span, parts[::2], parts[1::2])

    def range(self, first: Expr, _dots: Token, last: Expr) -> Expr:
        return nodes.Range(spanning(first, last), first, last)

    def sum(self, *parts: Any) -> Expr:
        if len(parts) < 6 and re.fullmatch(r"[12]\d{3}-(0\d|[01]\d-[0-3]\d)", (span := spanning(*parts)).text):
            raise ModelError("a date is a text", span, help=f'write `"{span.text}"`, or spaces around each minus sign')
        return nodes.Arithmetic(spanning(*parts), parts[::2], tuple(sign.text for sign in parts[1::2]))

    product = power = sum

    def union(self, *parts: Any) -> Expr:
        for operand in parts[::2]:
            if isinstance(operand, nodes.Number | nodes.Truth | nodes.Compare | nodes.Not | nodes.Logic):
                sign = parts[1]
                advice = f"between conditions write `{'or' if sign.text == '|' else 'and'}`"
                advice += f"; a range needs brackets, as in `(1..3) {sign.text} S`"
                raise ModelError(f"`{sign.text}` stands between sets", spanning(*parts), help=advice)
        return self.sum(*parts)

    intersection = union

    def signed(self, sign: Token, operand: Expr) -> Expr:
        span = spanning(sign, operand)
        return nodes.Negative(span, operand) if sign.text == "-" else replace(operand, span=span)

    def call(self, function: Expr, arguments: Arguments) -> Expr:
        if not isinstance(function, nodes.Name | nodes.Field):
            bracket = replace(arguments.span, end=arguments.span.start + 1)
            raise ModelError("an operator is missing before this `(`", bracket, help="write `*` to multiply")
        return nodes.Call(spanning(function, arguments), function, arguments.positional, arguments.keywords)

    def arguments(self, *parts: Any) -> Arguments:
        positional, keywords = only(Expr, parts), only(nodes.Keyword, parts)
        if positional and keywords and positional[-1].span.start > keywords[0].span.start:
            raise ModelError(
                "an argument without a name comes after a named one",
                positional[-1].span,
                help=f"move it before `{keywords[0].name} = ...`, or name it too",
            )
        return Arguments(spanning(*parts), positional, keywords)

    def keyword(self, name: nodes.Name, _equals: Token, value: Expr) -> nodes.Keyword:
        return nodes.Keyword(spanning(name, value), name.name, value)

    def subscript(self, target: Expr, *parts: Any) -> Expr:
        return nodes.Subscript(spanning(target, *parts), target, only(Expr, parts))

    def field(self, target: Expr, _dot: Token, name: nodes.Name) -> Expr:
        return nodes.Field(spanning(target, name), target, name.name)

    def list_of(self, *parts: Any) -> Expr:
        return nodes.ListOf(spanning(*parts), only(Expr, parts))

    def tuple_of(self, *parts: Any) -> Expr:
        return nodes.TupleOf(spanning(*parts), only(Expr, parts))

    def set_of(self, *parts: Any) -> Expr:
        return nodes.SetOf(spanning(*parts), only(Expr, parts))

    def map_of(self, *parts: Any) -> Expr:
        entries = only(Expr, parts)
        return nodes.MapOf(spanning(*parts), entries[::2], entries[1::2])

    def generator(self, item: Expr, loops: nodes.Loops) -> Expr:
        return nodes.ListFor(spanning(item, loops), item, loops)

    def list_for(self, opener: Token, item: Expr, loops: nodes.Loops, closer: Token) -> Expr:
        return nodes.ListFor(spanning(opener, closer), item, loops)

    def set_for(self, opener: Token, item: Expr, loops: nodes.Loops, closer: Token) -> Expr:
        return nodes.SetFor(spanning(opener, closer), item, loops)

    def map_for(self, opener: Token, key: Expr, _colon: Token, item: Expr, loops: nodes.Loops, closer: Token) -> Expr:
        return nodes.MapFor(spanning(opener, closer), key, item, loops)

    def loops(self, *parts: Any) -> nodes.Loops:
        return loops_of(*parts)

    def binder(self, index: nodes.Name | nodes.TupleOf, _in: Token, over: Expr) -> nodes.Binder:
        if isinstance(index, nodes.TupleOf):
            return nodes.Binder(spanning(index, over), None, over, index.items)
        return nodes.Binder(spanning(index, over), index.name, over)

    def filter(self, _if: Token, condition: Expr) -> Expr:
        return condition
