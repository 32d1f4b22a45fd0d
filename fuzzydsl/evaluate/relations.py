"""Constraints as crisp comparisons.

The same reading serves twice. With variables as unknowns, a ledger collects the comparisons as rows of the problem.
With them solved, another checks that each holds.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, select
from fuzzydsl.crisp.problem import Origin, Sense
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate import calls, loops
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.chance import MEASURES
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, is_symbolic, unified
from fuzzydsl.fuzzy.parts import cut_high, cut_low
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import index_of
from fuzzydsl.values.value import Keys, Value

EQUAL_POINTS = "fuzzy numbers are equal point by point"
# One condition of an either-or choice: the smaller side, the larger side, and whether they must differ.
Condition = tuple[Crisp, Crisp, bool]
_HALF = np.array([0.5])


class Ledger(Protocol):
    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None: ...

    def choose(self, origin: Origin, count: int, alternatives: Sequence[Sequence[Condition]]) -> None: ...

    def level(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        """The level to use. `tightens` says that a higher level can only make the relation harder to meet."""


def impose(ledger: Ledger, node: nodes.Constraint, scope: Scope) -> None:
    rows = loops.declared(scope, node.loops)
    if rows.scope.count:
        _Reading(ledger, Origin(node.name, node.span, rows.index), rows.scope).relation(node.relation)


@dataclass(frozen=True)
class _Reading:
    ledger: Ledger
    origin: Origin
    scope: Scope

    def relation(self, node: nodes.Expr) -> None:
        self.scope.blaming(node, self._relation, node)

    def _relation(self, node: nodes.Expr) -> None:
        match node:
            case nodes.Conditional():
                for holds, branch in self._split(node.condition):
                    branch.relation(node.then if holds else node.otherwise)
            case nodes.Logic(operator="and"):
                for number, operand in enumerate(node.operands, 1):
                    self._part(str(number)).relation(operand)
            case nodes.Logic():
                self._unless(node.operands)
            case nodes.Cover():
                self._cover(node)
            case nodes.Ranked():
                self._ranked(node)
            case nodes.Compare() if not any(symbol.endswith("in") for symbol in node.operators):
                for link, symbol in enumerate(node.operators):
                    reading = self._part(str(link + 1)) if len(node.operators) > 1 else self
                    reading._compare(node.operands[link], symbol, node.operands[link + 1])
            case nodes.Call(function=nodes.Name() as name) if self._call(node, name):
                pass
            case _:
                self._holds(self.scope.value(node))

    def _require(self, part: str, rule: str, left: Crisp, sense: Sense, right: Crisp) -> None:
        origin = replace(self.origin, part=f"{self.origin.part} {part}".strip(), rule=rule)
        self.ledger.require(origin, self.scope.count, left, sense, right)

    def _part(self, name: str) -> _Reading:
        return replace(self, origin=replace(self.origin, part=f"{self.origin.part} {name}".strip()))

    def _split(self, condition: nodes.Expr) -> list[tuple[bool, _Reading]]:
        sides = self.scope.split(self.scope.read(condition, coercion.truths))
        return [
            (holds, _Reading(self.ledger, replace(self.origin, index=self.origin.index.take(rows)), scope))
            for holds, rows, scope in sides
        ]

    def _unless(self, operands: Sequence[nodes.Expr]) -> None:
        """`a or b`, where all but the last are conditions on data."""
        if len(operands) == 1:
            return self.relation(operands[0])
        for holds, branch in self._split(operands[0]):
            if not holds:
                branch._unless(operands[1:])

    def _holds(self, value: Value) -> None:
        if is_symbolic(value):
            raise ModelError("a constraint needs a comparison", help="add one, as in `... <= 10`")
        self._require("", "a condition on data", coercion.truths(value).astype(float), ">=", np.ones(1))

    def _call(self, node: nodes.Call, name: nodes.Name) -> bool:
        """Follow a `def`, or `all(... for ...)`, to the relation inside. False if the call is neither."""
        found = self.scope.frame.function(name)
        if found and isinstance(function := found[1], nodes.Def):
            arguments = calls.arguments_of(node, function, self.scope)
            replace(self, scope=calls.enter(found[0], function, arguments, self.scope, node)).relation(function.body)
            return True
        if found or name.name != "all" or not isinstance(generator := node.arguments[0], nodes.ListFor):
            return False
        rows = loops.expanded(self.scope, generator.loops)
        outer, inner = self.origin.index.take(rows.group(np.zeros(1)).owners), index_of(rows.labels)
        index = replace(outer, members=outer.members + inner.members, codes=outer.codes + inner.codes)
        if rows.scope.count:
            _Reading(self.ledger, replace(self.origin, index=index), rows.scope).relation(generator.item)
        return True

    def _compare(self, left: nodes.Expr, symbol: str, right: nodes.Expr) -> None:
        for measured, level, reaches in ((left, right, symbol == ">="), (right, left, symbol == "<=")):
            if (measure := self._measure_in(measured)) and reaches:
                assert isinstance(measured, nodes.Call)
                return self._chance(measure, measured.arguments[0], level)
        first, second = (self.scope.read(side, _side) for side in (left, right))
        if isinstance(first, Keys) or isinstance(second, Keys):
            return self._ordered(first, symbol, second, "")
        first, second = coercion.quantity(first), coercion.quantity(second)
        if not isinstance(first, Fuzzy) and not isinstance(second, Fuzzy):
            return self._ordered(first, symbol, second, "as written")
        if symbol != "==":
            raise _needs_reading(left, symbol, first, second)
        first, second = unified(first, second)
        for name, a, b in zip(first.point_names, first.points, second.points, strict=True):
            self._require(name, EQUAL_POINTS, a, "==", b)

    def _measure_in(self, node: nodes.Expr) -> str | None:
        name = node.function if isinstance(node, nodes.Call) and node.arguments else None
        is_measure = isinstance(name, nodes.Name) and name.name in MEASURES and not self.scope.frame.function(name)
        return name.name if name and is_measure else None

    def _ordered(self, left: Value, symbol: str, right: Value, rule: str) -> None:
        if isinstance(left, Keys) and isinstance(right, Keys):
            return self._lexicographic(left, _sense(symbol), right)
        self._require("", rule, coercion.crisp(left), _sense(symbol), coercion.crisp(right))

    def _ranked(self, node: nodes.Ranked) -> None:
        chain = node.comparison
        if not isinstance(chain, nodes.Compare) or any(symbol.endswith("in") for symbol in chain.operators):
            raise ModelError("`by` ranks the two sides of a comparison", help=f"write `a <= b by {node.by.name}`")
        ranks = [calls.call_by_name(node.by, self.scope.value(side), self.scope) for side in chain.operands]
        for link, symbol in enumerate(chain.operators):
            reading = self._part(str(link + 1)) if len(chain.operators) > 1 else self
            rule = f"both sides ranked by {node.by.name}"
            self.scope.blaming(node.by, _require_ranks, node.by.name, ranks[link])
            reading._ordered(ranks[link], symbol, ranks[link + 1], rule)

    def _lexicographic(self, left: Keys, sense: Sense, right: Keys) -> None:
        """The first key is no larger, and: it is smaller, or the second is, ..., or none is larger."""
        if len(left.keys) != len(right.keys):
            raise ModelError("the two sides have different numbers of keys", help="rank both by the same function")
        pairs = list(zip(*((right.keys, left.keys) if sense == ">=" else (left.keys, right.keys)), strict=True))
        if sense == "==":
            for number, (a, b) in enumerate(pairs, 1):
                self._require(f"key {number}", "every key ties", a, "==", b)
            return
        self._require("key 1", "the first key may not lose", left.keys[0], sense, right.keys[0])
        no_loss = [(a, b, False) for a, b in pairs]
        wins = [[*no_loss[1:key], (*pairs[key], True)] for key in range(len(pairs) - 1)]
        if wins:
            origin = replace(self.origin, rule="the first key that differs decides")
            self.ledger.choose(origin, self.scope.count, [*wins, no_loss[1:]])

    def _level(self, node: nodes.Expr | None, tightens: bool) -> Crisp:
        if node is None:
            return np.zeros(1)
        level = self.scope.read(node, coercion.crisp)
        self.scope.blaming(node, parts.require_level, level)
        return self.ledger.level(self.origin, node, level if isinstance(level, Affine) else level.clip(0, 1), tightens)

    def _type1(self, node: nodes.Expr) -> Quantity:
        value = self.scope.read(node, coercion.quantity)
        self.scope.blaming(node, parts.require_type1, value)
        return value

    def _cover(self, node: nodes.Cover) -> None:
        a, b, h = self._type1(node.left), self._type1(node.right), self._level(node.level, node.operator == "meets")
        if node.operator == "meets":
            return self._meets(a, b, h)
        senses: tuple[Sense, Sense] = ("<=", ">=") if node.operator == "contains" else (">=", "<=")
        rule = "one cut covers the other" if node.operator == "contains" else "one cut lies inside the other"
        self._require("low", rule, cut_low(a, h), senses[0], cut_low(b, h))
        self._require("high", rule, cut_high(a, h), senses[1], cut_high(b, h))

    def _meets(self, a: Quantity, b: Quantity, h: Crisp) -> None:
        self._require("low", "the cuts intersect", cut_low(a, h), "<=", cut_high(b, h))
        self._require("high", "the cuts intersect", cut_high(a, h), ">=", cut_low(b, h))

    def _chance(self, measure: str, event: nodes.Expr, level: nodes.Expr) -> None:
        left, symbol, right = calls.comparison_in(event)
        a, b, h = self._type1(left), self._type1(right), self._level(level, tightens=True)
        if symbol == "==" and measure == "possibility":
            return self._meets(a, b, h)
        if symbol == "==":
            advice = "use `possibility(a == b)`, or `a within b at h` to keep one number inside the other"
            raise ModelError(f"the {measure} that fuzzy numbers are equal is never positive", event.span, help=advice)
        sense = self.scope.blaming(event, _sense, symbol)
        hopeful, wary = (cut_low, cut_high) if sense == "<=" else (cut_high, cut_low)

        def possible(at: Crisp) -> tuple[Crisp, Crisp]:
            return hopeful(a, at), wary(b, at)

        def necessary(at: Crisp) -> tuple[Crisp, Crisp]:
            return wary(a, 1 - at), hopeful(b, 1 - at)

        if measure == "possibility":
            sides, rule = possible(h), "possibility: the favourable ends of the cuts at h"
        elif measure == "necessity":
            sides, rule = necessary(h), "necessity: the unfavourable ends of the cuts at 1 - h"
        elif isinstance(h, Affine):
            below, above = ((x, y) if sense == "<=" else (y, x) for x, y in (possible(h * 2), necessary(h * 2 - 1)))
            origin = replace(self.origin, rule="credibility: possibility 2h up to h = 0.5, then necessity 2h - 1")
            either = [[(h, _HALF, False), (*below, False)], [(_HALF, h, False), (*above, False)]]
            return self.ledger.choose(origin, self.scope.count, either)
        else:
            mild = h <= 0.5
            pairs = zip(possible(np.minimum(2 * h, 1)), necessary(np.maximum(2 * h - 1, 0)), strict=True)
            low, high = (select(mild, *pair) for pair in pairs)
            sides, rule = (low, high), "credibility: possibility 2h up to h = 0.5, then necessity 2h - 1"
        self._require("", rule, sides[0], sense, sides[1])


def _side(value: Value) -> Value:
    return value if isinstance(value, Keys) else coercion.quantity(value)


def _sense(symbol: str) -> Sense:
    if symbol == "!=":
        raise ModelError("a constraint cannot use `!=`", help="keep the sides apart by a margin: `abs(a - b) >= 1`")
    if symbol in ("<", ">"):
        raise ModelError(
            f"a solver cannot hold a strict `{symbol}`", help=f"write `{symbol}=`, with a margin if needed"
        )
    return "<=" if symbol == "<=" else ">=" if symbol == ">=" else "=="


def _require_ranks(function: str, rank: Value) -> None:
    if isinstance(rank, Fuzzy):
        advice = "a ranking gives a crisp number or `lexicographic(...)` keys, as `expected` does"
        raise ModelError(f"`{function}` gives a fuzzy number here, which ranks nothing", help=advice)


def _needs_reading(left: nodes.Expr, symbol: str, *sides: Quantity) -> ModelError:
    start = left.span.text if len(left.span.text) <= 20 else "..."
    event = f"{start} {_sense(symbol)} ..."
    advice = f"write `necessity({event}) >= 0.8`, `possibility({event}) >= 0.8`, `credibility({event}) >= 0.8`"
    if any(isinstance(side, Fuzzy) and side.lower is not None for side in sides):
        advice = f"compare one layer, as in `necessity(upper({start}) {symbol} upper(...)) >= 0.8`"
    return ModelError("a fuzzy comparison needs a reading", help=f"{advice}, or add `by expected`")
