"""Building and rewriting syntax trees. What is built here is still a valid expression of the language."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

from fuzzydsl.errors import Source, Span
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.nodes import Expr

Tree = TypeVar("Tree", bound=nodes.Node)
# The place of every node that no file wrote. A call there is of a built-in, whatever the model defines.
DERIVED = Span(Source("derived", ""), 0, 0)


def number(value: float) -> Expr:
    value = float(f"{value:.12g}")
    return nodes.Number(DERIVED, value) if value >= 0 else nodes.Negative(DERIVED, nodes.Number(DERIVED, -value))


ZERO, HALF, ONE, TWO = map(number, (0, 0.5, 1, 2))


def literal(node: Expr) -> float | None:
    match node:
        case nodes.Number():
            return node.value
        case nodes.Negative(operand=nodes.Number(value=value)):
            return -value
    return None


def name(text: str) -> nodes.Name:
    return nodes.Name(DERIVED, text)


def call(function: str, *arguments: Expr) -> nodes.Call:
    return nodes.Call(DERIVED, name(function), arguments, ())


def compared(left: Expr, symbol: str, right: Expr) -> Expr:
    return nodes.Compare(DERIVED, (left, right), (symbol,))


def all_of(relations: Sequence[Expr]) -> Expr:
    return relations[0] if len(relations) == 1 else nodes.Logic(DERIVED, "and", tuple(relations))


def signed_terms(node: Expr) -> list[tuple[bool, Expr]]:
    """The terms of a sum, each with whether it is subtracted."""
    if isinstance(node, nodes.Negative):
        return [(not minus, term) for minus, term in signed_terms(node.operand)]
    if not isinstance(node, nodes.Arithmetic) or node.operators[0] not in "+-":
        return [(False, node)]
    signs = zip(("+", *node.operators), node.operands, strict=True)
    return [(minus != (sign == "-"), term) for sign, each in signs for minus, term in signed_terms(each)]


def total(*parts: Expr) -> Expr:
    """The sum, flat, with its numbers added up."""
    terms = [term for part in parts for term in signed_terms(part)]
    numbers = [(-term.value if minus else term.value) for minus, term in terms if isinstance(term, nodes.Number)]
    others = [(minus, term) for minus, term in terms if not isinstance(term, nodes.Number)]
    if (constant := float(f"{sum(numbers):.12g}")) or not others:
        place = 0 if isinstance(terms[0][1], nodes.Number) else len(others)
        others.insert(place, (constant < 0, number(abs(constant))))
    (minus, first), *rest = others
    first = nodes.Negative(DERIVED, first) if minus else first
    if not rest:
        return first
    return nodes.Arithmetic(DERIVED, (first, *(term for _, term in rest)), tuple("+-"[minus] for minus, _ in rest))


def negative(node: Expr) -> Expr:
    return total(nodes.Negative(DERIVED, node))


def minus(left: Expr, right: Expr) -> Expr:
    return total(left, negative(right))


def times(left: Expr, right: Expr) -> Expr:
    a, b = literal(left), literal(right)
    if a is not None and b is not None:
        return number(a * b)
    if a is not None or b is not None:
        factor, other = (a, right) if a is not None else (b, left)
        if factor in (0, 1, -1):
            return ZERO if not factor else other if factor == 1 else negative(other)
    if isinstance(left, nodes.Negative) or isinstance(right, nodes.Negative):
        pair = (negative(left), right) if isinstance(left, nodes.Negative) else (left, negative(right))
        return negative(times(*pair))
    return nodes.Arithmetic(DERIVED, (left, right) if b is None else (right, left), ("*",))


def between(start: Expr, stop: Expr, share: Expr) -> Expr:
    """(1 - share) start + share stop."""
    if start is stop or literal(share) in (0, 1):
        return stop if literal(share) else start
    if literal(start) is not None and literal(stop) is not None:
        return total(start, times(minus(stop, start), share))
    return total(times(minus(ONE, share), start), times(share, stop))


def subscripted(target: Expr, indices: Sequence[Expr]) -> Expr:
    if isinstance(target, nodes.Subscript) and isinstance(target.target, nodes.Name):
        return replace(target, indices=(*target.indices, *indices))
    return nodes.Subscript(DERIVED, target, tuple(indices)) if indices else target


def mapped(node: Tree, change: Any) -> Tree:
    """The tree with a function applied to each part. The name of a function that is called is not a part."""

    def part(field: str, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(part(field, each) for each in value)
        is_function = field in ("function", "by") and isinstance(value, nodes.Name)
        return change(value) if isinstance(value, nodes.Node) and not is_function else value

    return replace(node, **{field.name: part(field.name, getattr(node, field.name)) for field in fields(node)})


def fresh(wanted: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    while wanted in taken:
        wanted += "'"
    return wanted


def substituted(node: Tree, values: Mapping[str, Expr], taken: frozenset[str]) -> Tree:
    """The tree with values put in for names. An index that would hide one of the `taken` names gets a prime."""
    if isinstance(node, nodes.Name):
        return values.get(node.name, node)  # type: ignore[return-value]
    if (loops := getattr(node, "loops", None)) is None:
        changed = mapped(node, lambda part: substituted(part, values, taken))
        if isinstance(changed, nodes.Subscript) and isinstance(node.target, nodes.Name):  # type: ignore[attr-defined]
            return subscripted(changed.target, changed.indices)  # type: ignore[return-value]
        return changed
    own, values, taken = _rebound(loops, dict(values), taken)
    return mapped(node, lambda part: own if part is loops else substituted(part, values, taken))


def _rebound(
    loops: nodes.Loops, values: dict[str, Expr], taken: frozenset[str]
) -> tuple[nodes.Loops, dict[str, Expr], frozenset[str]]:
    binders = []
    for binder in loops.binders:
        over = substituted(binder.over, values, taken)
        # A name in a pattern selects if it is already an index, and otherwise becomes one.
        for index in (each for each in binder.indices if each == binder.name or each not in values):
            values[index] = name(fresh(index, taken))
            taken |= values[index].names
        pattern = tuple(substituted(part, values, taken) for part in binder.pattern)
        own = None if binder.name is None else next(iter(values[binder.name].names))
        binders.append(nodes.Binder(binder.span, own, over, pattern))
    conditions = tuple(substituted(each, values, taken) for each in loops.conditions)
    return nodes.Loops(loops.span, tuple(binders), conditions), values, taken
