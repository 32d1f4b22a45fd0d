"""The crisp equivalent of a fuzzy statement, as algebra.

A relation becomes comparisons of the ends of alpha-cuts, as in `relations.py`. Each end, like the centre,
the spreads and the expected value, is additive, so it passes through sums and crisp factors down to single numbers:

    f(a + b) = f(a) + f(b)        f(c a) = max(c, 0) f(a) + max(-c, 0) f(-a)

Where no such law applies, `f` stays on the whole term, which is still exact.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

from fuzzydsl.fuzzy.chance import MEASURES
from fuzzydsl.report.symbolic import trees
from fuzzydsl.report.symbolic.statements import CRISP, OWN, Statements
from fuzzydsl.report.symbolic.trees import (
    DERIVED,
    HALF,
    ONE,
    TWO,
    ZERO,
    all_of,
    between,
    call,
    compared,
    literal,
    minus,
    negative,
    times,
    total,
)
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.nodes import Expr

_MIRRORS = {"low": "high", "high": "low", "left": "right", "right": "left"}
_SPREADS = ("left", "right", "width")
_PARTS = ("low", "high", "center", "expected", *_SPREADS)
_DEEPEST = 6  # definitions written out one inside another, beyond which each keeps its name


@dataclass(frozen=True)
class Part:
    """A crisp function of a fuzzy number. `low` and `high` are of the cut at a level, and any may be of a layer."""

    name: str
    level: Expr = ZERO
    layer: str | None = None
    is_mean: bool = False  # an end's mean over all levels, which for a straight side is its value at a half

    @property
    def mirror(self) -> Part:
        """f(-a) is this part of `a`, negated unless it is a spread."""
        return replace(self, name=_MIRRORS.get(self.name, self.name))

    def of_whole(self, value: Expr) -> Expr:
        value = value if self.layer is None else call(self.layer, value)
        if self.is_mean:
            return call("expected", value, ZERO if self.name == "low" else ONE)
        return call(self.name, value if literal(self.level) == 0 else call("cut", value, self.level))


class Equivalents:
    """`kept` are the fuzzy `let`s with variables that were not written out, such as recurrences."""

    def __init__(self, statements: Statements) -> None:
        self._known = statements
        self.kept: list[nodes.Let] = []

    def relation(self, node: Expr) -> Expr:
        known = self._known
        match node:
            case nodes.Conditional():
                return replace(node, then=self.relation(node.then), otherwise=self.relation(node.otherwise))
            case nodes.Logic(operator="and"):
                return all_of(list(map(self.relation, node.operands)))
            case nodes.Logic():
                return replace(node, operands=(*node.operands[:-1], self.relation(node.operands[-1])))
            case nodes.Cover():
                return self._cover(node.operator, node.left, node.right, node.level or ZERO)
            case nodes.Ranked(comparison=nodes.Compare() as chain):
                return replace(chain, operands=tuple(self.ranked(side, node.by) for side in chain.operands))
            case nodes.Compare():
                links = list(zip(node.operands, node.operators, node.operands[1:], strict=False))
                if any(read := [self._comparison(*link) for link in links]):
                    return all_of([own or self.value(compared(*link)) for own, link in zip(read, links, strict=True)])
            case nodes.Call(arguments=(nodes.ListFor() as each,)) if known.builtin(node) == "all":
                with known.inside(each):
                    return replace(node, arguments=(replace(each, item=self.relation(each.item)),))
            case nodes.Call() if (body := known.inlined(node)) is not None:
                return self.relation(body)
        return self.value(node)

    def ranked(self, value: Expr, by: nodes.Name | None) -> Expr:
        if by is None:
            return self.value(value)
        rank = nodes.Call(DERIVED, by, (value,), ())
        return self.value(self._known.inlined(rank) or rank)

    def value(self, node: Expr, depth: int = 0) -> Expr:
        """A crisp expression, with each part of a fuzzy one taken as far in as it goes."""
        known = self._known
        if (
            isinstance(node, nodes.Call)
            and len(node.arguments) == 1
            and known.builtin(node) in _PARTS
            and not node.keywords
        ):
            return self.part(Part(known.builtin(node) or ""), node.arguments[0], depth)
        if isinstance(node, nodes.Call) and known.builtin(node) == "expected" and node.arguments:
            number, optimism = (*node.arguments, *(each.value for each in node.keywords))
            ends = [self.part(Part(side, HALF, is_mean=True), number, depth) for side in ("low", "high")]
            is_crisp = known.kind(number) == CRISP
            return ends[0] if is_crisp else between(ends[0], ends[1], self.value(optimism, depth))
        if isinstance(node, nodes.Call) and depth < _DEEPEST:
            has_fuzzy = any(known.kind(each) not in (CRISP, OWN) and known.varies(each) for each in node.arguments)
            if has_fuzzy and (body := known.inlined(node)) is not None:
                return self.value(body, depth + 1)
        with known.inside(node):
            return trees.mapped(node, lambda each: self.value(each, depth))

    def part(self, part: Part, node: Expr, depth: int = 0) -> Expr:
        known = self._known
        if (kind := known.kind(node)) == CRISP:
            return ZERO if part.name in _SPREADS else self.value(node, depth)
        if kind == OWN:
            return part.of_whole(node)
        if (terms := trees.signed_terms(node))[0][1] is not node:
            return total(*(self._signed(part, term, is_negated, depth) for is_negated, term in terms))
        match node:
            case nodes.Conditional():
                then, otherwise = (self.part(part, each, depth) for each in (node.then, node.otherwise))
                return replace(node, then=then, otherwise=otherwise)
            case nodes.Arithmetic() if node.operators[0] in "*/" and (found := self._of_product(part, node, depth)):
                return found
            case nodes.Call() if found := self._of_builtin(part, node, depth):
                return found
        is_written_out = known.varies(node) or isinstance(node, nodes.Call)
        if is_written_out and depth < _DEEPEST and (body := known.inlined(node)) is not None:
            return self.part(part, body, depth + 1)
        if isinstance(let := known.declaration_of(node), nodes.Let) and known.varies(node) and let not in self.kept:
            self.kept.append(let)
        return part.of_whole(node)

    def _signed(self, part: Part, node: Expr, is_negated: bool, depth: int) -> Expr:
        found = self.part(part.mirror if is_negated else part, node, depth)
        return negative(found) if is_negated and part.name not in _SPREADS else found

    def _of_product(self, part: Part, node: nodes.Arithmetic, depth: int) -> Expr | None:
        *first, right = node.operands
        left = first[0] if len(first) == 1 else replace(node, operands=tuple(first), operators=node.operators[:-1])
        known = self._known
        if node.operators[-1] == "/":
            if known.kind(right) == CRISP and known.never_negative(right):
                return nodes.Arithmetic(DERIVED, (self.part(part, left, depth), right), ("/",))
            return None
        if known.kind(left) == CRISP:
            return self._scaled(part, left, right, depth, factor_first=True)
        if known.kind(right) == CRISP:
            return self._scaled(part, right, left, depth, factor_first=False)
        if part.name == "expected" or part.is_mean:
            return None
        if part.name not in ("low", "high"):
            is_peaked = (known.kind(node) or "").endswith("triangular")
            low, high = (self.part(replace(part, name=side), node, depth) for side in ("low", "high"))
            if is_peaked:
                core = [times(*(self.part(replace(part, name="center"), each, depth) for each in (left, right)))]
            else:
                core = [self.part(replace(part, name=side, level=ONE), node, depth) for side in ("low", "high")]
            return _of_points(part, [low, *core, high])
        if known.never_negative(left) and known.never_negative(right):
            return times(self.part(part, left, depth), self.part(part, right, depth))
        # Times a factor that is not negative, the other's own end is the extreme one.
        if known.never_negative(right):
            return self._scaled(part, self.part(part, left, depth), right, depth, factor_first=True)
        if known.never_negative(left):
            return self._scaled(part, self.part(part, right, depth), left, depth, factor_first=False)
        ends = [[self.part(each, factor, depth) for each in (part, part.mirror)] for factor in (left, right)]
        return call("min" if part.name == "low" else "max", *(times(a, b) for a, b in product(*ends)))

    def _scaled(self, part: Part, factor: Expr, node: Expr, depth: int, factor_first: bool) -> Expr:
        def by(size: Expr, value: Expr) -> Expr:
            return times(size, value) if factor_first else times(value, size)

        known, c = self._known, self.value(factor, depth)
        if known.never_negative(factor) or (literal(c) or 0) > 0 or part.name in ("center", "expected"):
            return by(c, self.part(part, node, depth))
        if literal(c) is not None:
            return by(negative(c), self._signed(part, node, True, depth))
        if part.name == "width" or (part.name in _SPREADS and known.is_symmetric(node)):
            return by(call("abs", c), self.part(part, node, depth))
        if known.is_symmetric(node):
            reach = times(minus(ONE, part.level), by(call("abs", c), call("left", node)))
            return total(by(c, call("center", node)), negative(reach) if part.name == "low" else reach)
        above, below = call("max", c, ZERO), call("max", nodes.Negative(DERIVED, c), ZERO)
        return total(by(above, self.part(part, node, depth)), by(below, self._signed(part, node, True, depth)))

    def _of_builtin(self, part: Part, node: nodes.Call, depth: int) -> Expr | None:
        name, is_end = self._known.builtin(node), part.name in ("low", "high")
        match name, node.arguments:
            case _ if node.keywords:
                return None
            case "sum" | "mean", (nodes.ListFor() as each,):
                with self._known.inside(each):
                    return replace(node, arguments=(replace(each, item=self.part(part, each.item, depth)),))
            case "lower" | "upper", (inner,) if part.layer is None:
                return self.part(replace(part, layer=name), inner, depth)
            case "cut", (inner, level) if is_end:
                return self.part(replace(part, level=level, is_mean=False), inner, depth)
            case "core", (inner,) if is_end:
                return self.part(replace(part, level=ONE, is_mean=False), inner, depth)
            case "straight", (inner,) if is_end:
                ends = (replace(part, level=level, is_mean=False) for level in (ZERO, ONE))
                support, core = (self.part(end, inner, depth) for end in ends)
                return between(support, core, part.level)
            case "straight", (inner,) if part.name != "expected":
                return self.part(part, inner, depth)
            case "lr", (center, left, right):
                center, left, right = (self.value(each, depth) for each in (center, left, right))
                if is_end:
                    reach = times(minus(ONE, part.level), left if part.name == "low" else right)
                    return minus(center, reach) if part.name == "low" else total(center, reach)
                middle = total(center, times(trees.number(0.25), minus(right, left)))
                parts = {"center": center, "left": left, "right": right, "width": total(left, right)}
                return parts.get(part.name, middle)
            case "interval" | "tri" | "trap", points if all(self._known.kind(each) in (CRISP, None) for each in points):
                return _of_points(part, [self.value(each, depth) for each in points])
        return None

    def _comparison(self, left: Expr, symbol: str, right: Expr) -> Expr | None:
        """The crisp equivalent of a comparison; None if both sides are crisp already."""
        known = self._known
        for measured, level, reaches in ((left, right, symbol == ">="), (right, left, symbol == "<=")):
            match known.builtin(measured), getattr(measured, "arguments", ()):
                case measure, (nodes.Compare(operands=(a, b), operators=(sense,)),) if reaches and measure in MEASURES:
                    is_number = known.varies(level) and not known.varies(measured)
                    return None if is_number else self._chance(measure or "", a, sense, b, level)
                case "membership", (a, e) if reaches and (literal(level) or 0) > 0 and known.kind(e) == CRISP:
                    if not (known.kind(a) or "it2").startswith("it2"):
                        return self._cover("within", e, a, level)
        if symbol != "==" or not (known.is_fuzzy(left) or known.is_fuzzy(right)):
            return None
        kind = known.kind(nodes.ListOf(DERIVED, (left, right))) or ""
        core = {"interval": [], "triangular": [Part("center")]}.get(
            kind.removeprefix("it2 "), [Part("low", ONE), Part("high", ONE)]
        )
        layers = ("upper", "lower") if kind.startswith("it2") else (None,)
        points = [replace(point, layer=layer) for layer in layers for point in (Part("low"), *core, Part("high"))]
        return all_of([compared(self.part(point, left), "==", self.part(point, right)) for point in points])

    def _cover(self, operator: str, a: Expr, b: Expr, level: Expr) -> Expr:
        if operator == "meets":
            return all_of([self._ends(a, "low", "<=", b, "high", level), self._ends(a, "high", ">=", b, "low", level)])
        below, above = ("<=", ">=") if operator == "contains" else (">=", "<=")
        return all_of([self._ends(a, "low", below, b, "low", level), self._ends(a, "high", above, b, "high", level)])

    def _chance(self, measure: str, a: Expr, sense: str, b: Expr, level: Expr) -> Expr:
        if sense == "==":
            return self._cover("meets", a, b, level)
        hopeful, wary = ("low", "high") if sense == "<=" else ("high", "low")
        if measure == "possibility":
            return self._ends(a, hopeful, sense, b, wary, level)
        if measure == "necessity":
            return self._ends(a, wary, sense, b, hopeful, minus(ONE, level))
        mild = self._ends(a, hopeful, sense, b, wary, times(TWO, level))
        strict = self._ends(a, wary, sense, b, hopeful, minus(TWO, times(TWO, level)))
        if (known := literal(level)) is not None:
            return mild if round(known, 12) <= 0.5 else strict
        return nodes.Conditional(DERIVED, compared(level, "<=", HALF), mild, strict)

    def _ends(self, a: Expr, own: str, sense: str, b: Expr, other: str, level: Expr) -> Expr:
        return compared(self.part(Part(own, level), a), sense, self.part(Part(other, level), b))


def _of_points(part: Part, points: list[Expr]) -> Expr:
    """A part of the number with straight sides through two, three or four points."""
    low, high = points[0], points[-1]
    core_low, core_high = points if len(points) == 2 else (points[1], points[-2])
    if part.name in ("low", "high"):
        return between(low, core_low, part.level) if part.name == "low" else between(high, core_high, part.level)
    center = between(core_low, core_high, HALF)
    spreads = {"left": minus(core_low, low), "right": minus(high, core_high), "width": minus(high, low)}
    mean = times(trees.number(0.25), total(low, core_low, core_high, high))
    return spreads.get(part.name, center if part.name == "center" else mean)
