"""Constraints as crisp comparisons.

The same reading serves twice. With variables as unknowns, a visitor collects the comparisons as rows of the problem.
With them solved, another checks that each holds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp, bounds, complement, expanded, select, simplified
from fuzzydsl.crisp.problem import Origin, Problem, Sense
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.operations import calls, definitions, infinity, operators
from fuzzydsl.evaluate.operations.compounds import WHERE_MARGIN
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.chance import MEASURES
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, has_curves, height_of, is_symbolic, is_type2, unified
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import index_of
from fuzzydsl.values.value import AnyValue, Keys, Value, expand, take

EQUAL_POINTS = "fuzzy numbers are equal point by point"
# One condition of a disjunction: the smaller side, the larger side, and whether they must differ.
Condition = tuple[Crisp, Crisp, bool]
Places = frozenset[tuple[str, str]]  # the names and parts of rows
_MEASURE_OF_DATA = "a measure of data is a number"
_ZERO, _HALF = np.zeros(1), np.array([0.5])
_FAINT = 1e-200, 1e-300  # alpha levels
_ROUNDED_HALF, _SOLVED_HALF = 0.5 + 1e-12, 0.5 + 1e-6  # credibility jumps after a half, so these still count as that


class RelationVisitor(Protocol):
    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None: ...

    def require_any(self, origin: Origin, count: int, alternatives: Sequence[Sequence[Condition]]) -> None: ...

    def alpha(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        """The level to use. `tightens` says that a higher level can only make the relation harder to meet."""


def measures_of_data(origins: Iterable[Origin]) -> Places:
    """Among some rows, those that hold a chance measure as a number. A solved frame cannot tell, as all is data."""
    return frozenset((each.name, each.part) for each in origins if each.rule == _MEASURE_OF_DATA)


def impose(visitor: RelationVisitor, node: nodes.Constraint, scope: Scope, numbers: Places = frozenset()) -> None:
    rows = loops.declared(scope, node.loops)
    if rows.scope.count:
        RelationReader(visitor, Origin(node.name, node.span, rows.index), rows.scope, numbers).relation(node.relation)


def require(visitor: RelationVisitor, origin: Origin, scope: Scope, relation: nodes.Expr) -> None:
    """Impose a relation that is no statement of its own."""
    RelationReader(visitor, origin, scope).relation(relation)


def bodies_of(alternatives: Sequence[Sequence[Condition]], count: int) -> list[list[tuple[Crisp, bool]]]:
    """Each condition of a disjunction as a body that is at least 0, and whether it must exceed 0."""
    return [[(expanded(b - a, count), strict) for a, b, strict in conditions] for conditions in alternatives]


def constrain(problem: Problem, origin: Origin, scope: Scope, condition: nodes.Expr) -> None:
    """Add the rows of a `where` to a problem."""
    require(_WhereRows(problem), origin, scope, condition)


@dataclass(frozen=True)
class _WhereRows:
    """Takes the `where` of a number that is built from variables. What their bounds ensure gets no row."""

    problem: Problem

    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None:
        body = simplified(expanded(left - right, count))
        low, high = self.problem.bounds_of(body)
        if (is_open := ((high > WHERE_MARGIN) & (sense != ">=")) | ((low < -WHERE_MARGIN) & (sense != "<="))).any():
            self.problem.add_rows(origin, body.take(np.flatnonzero(is_open)), sense)

    def require_any(self, origin: Origin, count: int, alternatives: Sequence[Sequence[Condition]]) -> None:
        self.problem.add_disjunction(origin, bodies_of(alternatives, count))

    def alpha(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        return value


class _Ends(NamedTuple):
    """Two ends of cuts. Where a bell makes one infinite, `gain` is above 0 if the comparison then holds, and `loss`
    if it then fails."""

    left: Crisp
    sense: Sense
    right: Crisp
    gain: Crisp
    loss: Crisp

    def alternatives(self, *shared: Condition) -> list[list[Condition]]:
        smaller, larger = (self.left, self.right) if self.sense == "<=" else (self.right, self.left)
        finite = [*shared, (self.loss, _ZERO, False)] if bounds(self.loss)[1].any() else shared
        endless = [[*finite, (_ZERO, self.gain, True)]] if bounds(self.gain)[1].any() else []
        return [[*finite, (smaller, larger, False)], *endless]


@dataclass(frozen=True)
class RelationReader:
    visitor: RelationVisitor
    origin: Origin
    scope: Scope
    numbers: Places = frozenset()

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
        self.visitor.require(self._origin_of(part, rule), self.scope.count, left, sense, right)

    def _origin_of(self, part: str, rule: str) -> Origin:
        return replace(self.origin, part=f"{self.origin.part} {part}".strip(), rule=rule)

    def _part(self, name: str) -> RelationReader:
        return replace(self, origin=replace(self.origin, part=f"{self.origin.part} {name}".strip()))

    def _split(self, condition: nodes.Expr) -> list[tuple[bool, RelationReader]]:
        sides = self.scope.split(self.scope.read(condition, coercion.truths))
        return [
            (holds, replace(self, origin=replace(self.origin, index=self.origin.index.take(rows)), scope=scope))
            for holds, rows, scope in sides
        ]

    def _limiting(
        self, left: AnyValue, symbol: str, right: AnyValue
    ) -> Iterator[tuple[RelationReader, AnyValue, AnyValue]]:
        """The reading and the sides for the entries that set a limit, if there are any: `x <= inf` needs no row."""
        if (free := infinity.unlimited(left, symbol, right)) is None:
            yield self, left, right
        elif len(rows := np.flatnonzero(~expand(free, self.scope.count))):
            origin = replace(self.origin, index=self.origin.index.take(rows))
            yield replace(self, origin=origin, scope=self.scope.child(rows)), take(left, rows), take(right, rows)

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
        if (found := calls.defined(node, name, self.scope)) and isinstance(function := found[1], nodes.Def):
            replace(self, scope=definitions.enter(found[0], function, found[2], self.scope, node)).relation(
                function.body
            )
            return True
        if found or name.name != "all" or not any(isinstance(each, nodes.ListFor) for each in node.arguments):
            return False
        for number, argument in enumerate(node.arguments, 1):
            part = self._part(str(number)) if len(node.arguments) > 1 else self
            if isinstance(argument, nodes.ListFor):
                part._each(argument)
            else:
                part.relation(argument)
        return True

    def _each(self, generator: nodes.ListFor) -> None:
        rows = loops.expanded(self.scope, generator.loops)
        outer, inner = self.origin.index.take(rows.group(np.zeros(1)).owners), index_of(rows.labels)
        index = replace(outer, members=outer.members + inner.members, codes=outer.codes + inner.codes)
        if rows.scope.count:
            replace(self, origin=replace(self.origin, index=index), scope=rows.scope).relation(generator.item)

    def _compare(self, left: nodes.Expr, symbol: str, right: nodes.Expr) -> None:
        for measured, level, reaches in ((left, right, symbol == ">="), (right, left, symbol == "<=")):
            if (measure := self._measure_in(measured)) and reaches:
                assert isinstance(measured, nodes.Call)
                return self._chance(measure, measured.arguments[0], level, measured is left)
            if reaches and self._grade_reaches(measured, level):
                return
        first, second = (self.scope.read(side, _side) for side in (left, right))
        self._values(left, first, symbol, second)

    def _values(self, left: nodes.Expr, first: Value, symbol: str, second: Value) -> None:
        if isinstance(first, Compound) or isinstance(second, Compound):
            return self._compounds(left, first, symbol, second)
        if isinstance(first, Keys) or isinstance(second, Keys):
            return self._ordered(first, symbol, second, "")
        first, second = coercion.quantity(first), coercion.quantity(second)
        if not isinstance(first, Fuzzy) and not isinstance(second, Fuzzy):
            return self._ordered(first, symbol, second, "as written")
        if symbol != "==":
            raise _needs_reading(left, symbol, first, second)
        infinity.unlimited(first, symbol, second)
        first, second = unified(first, second)
        for name, a, b in zip(first.point_names, parts.points(first), parts.points(second), strict=True):
            self._require(name, EQUAL_POINTS, a, "==", b)

    def _compounds(self, left: nodes.Expr, first: Value, symbol: str, second: Value) -> None:
        """Equality holds field by field, and an order is what the kind defines."""
        if _sense(symbol) == "==":
            for name, a, b in operators.paired_fields(first, second):
                self._part(name)._values(left, a, symbol, b)
            return
        found = operators.chosen(self.scope.frame, symbol, (first, second))
        body = definitions.enter(found.owner, found.function, found.arguments, self.scope, left)
        replace(self, scope=body).relation(found.function.body)

    def _measure_in(self, node: nodes.Expr) -> str | None:
        name = node.function if isinstance(node, nodes.Call) and node.arguments else None
        is_measure = isinstance(name, nodes.Name) and name.name in MEASURES and not self.scope.frame.function(name)
        return name.name if name and is_measure else None

    def _grade_reaches(self, node: nodes.Expr, level: nodes.Expr) -> bool:
        """`membership(a, e) >= h` says that `e` is in the cut, if `h` is known and above 0. False if it is not that."""
        if self.scope.problem is None or (found := self._grade_in(node, level)) is None:
            return False
        a, e, h = found
        if not isinstance(e, Affine):
            return False
        low, high = parts.cut_ends(a, h)
        self._require("low", "a grade is reached within its cut", e, ">=", low)
        self._require("high", "a grade is reached within its cut", e, "<=", high)
        return True

    def _grade_in(self, node: nodes.Expr, level: nodes.Expr) -> tuple[Fuzzy, Value, Floats] | None:
        """The number, the expression and the level, if this is a `membership` in a number with a known cut."""
        if not isinstance(node, nodes.Call) or len(node.arguments) != 2:
            return None
        name = node.function
        if not isinstance(name, nodes.Name) or name.name != "membership" or calls.defined(node, name, self.scope):
            return None
        a, e, h = (coercion.natural(self.scope.value(each)) for each in (*node.arguments, level))
        if not isinstance(a, Fuzzy) or is_type2(a) or is_symbolic(a):
            return None
        if not isinstance(h, np.ndarray) or h.dtype != float or not ((h > 0) & (h <= height_of(a))).all():
            return None
        return a, e, h

    def _ordered(self, left: Value, symbol: str, right: Value, rule: str) -> None:
        if isinstance(left, Keys) and isinstance(right, Keys):
            return self._lexicographic(left, _sense(symbol), right)
        sense = _sense(symbol)
        for reading, a, b in self._limiting(coercion.crisp(left), sense, coercion.crisp(right)):
            reading._require("", rule, a, sense, b)

    def _ranked(self, node: nodes.Ranked) -> None:
        chain = node.comparison
        if not isinstance(chain, nodes.Compare) or any(symbol.endswith("in") for symbol in chain.operators):
            raise ModelError("`by` ranks the two sides of a comparison", help=f"write `a <= b by {node.by.name}`")
        sides = [coercion.natural(self.scope.value(side)) for side in chain.operands]
        for link, symbol in enumerate(chain.operators):
            part = self._part(str(link + 1)) if len(chain.operators) > 1 else self
            for reading, left, right in part._limiting(sides[link], symbol, sides[link + 1]):
                reading._ranks(node.by, left, symbol, right)

    def _ranks(self, by: nodes.Name, left: Value, symbol: str, right: Value) -> None:
        left, right = (calls.call_by_name(by, side, self.scope) for side in (left, right))
        self.scope.blaming(by, _require_ranks, by.name, left)
        self._ordered(left, symbol, right, f"both sides ranked by {by.name}")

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
            self.visitor.require_any(origin, self.scope.count, [*wins, no_loss[1:]])

    def _level(self, node: nodes.Expr | None, tightens: bool) -> Crisp:
        return np.zeros(1) if node is None else self._as_level(node, self.scope.read(node, coercion.crisp), tightens)

    def _as_level(self, node: nodes.Expr, level: Crisp, tightens: bool) -> Crisp:
        self.scope.blaming(node, parts.require_level, level)
        return self.visitor.alpha(self.origin, node, level if isinstance(level, Affine) else level.clip(0, 1), tightens)

    def _type1(self, node: nodes.Expr) -> Quantity:
        value = self.scope.read(node, coercion.quantity)
        self.scope.blaming(node, parts.require_type1, value)
        return value

    def _cover(self, node: nodes.Cover) -> None:
        a, b, h = self._type1(node.left), self._type1(node.right), self._level(node.level, node.operator == "meets")
        infinity.unlimited(a, node.operator, b)
        if node.operator == "meets":
            return self._meets(a, b, h)
        senses: tuple[Sense, Sense] = ("<=", ">=") if node.operator == "contains" else (">=", "<=")
        rule = "one cut covers the other" if node.operator == "contains" else "one cut lies inside the other"
        for side, part in enumerate(("low", "high")):
            self._hold(part, rule, self._ends(a, side, senses[side], b, side, h))

    def _meets(self, a: Quantity, b: Quantity, h: Crisp) -> None:
        self._hold("low", "the cuts intersect", self._ends(a, 0, "<=", b, 1, h))
        self._hold("high", "the cuts intersect", self._ends(a, 1, ">=", b, 0, h))

    def _ends(self, a: Quantity, side: int, sense: Sense, b: Quantity, other_side: int, h: Crisp) -> _Ends:
        """A side is 0 for the low end of the cuts at `h`, and 1 for the high end."""
        helps = side == (sense == ">="), other_side == (sense == "<=")
        (left, first), (right, second) = (
            parts.open_end(a, h, side, helps[0]),
            parts.open_end(b, h, other_side, helps[1]),
        )
        gain, loss = (simplified(first * (helps[0] == each) + second * (helps[1] == each)) for each in (True, False))
        if self.scope.problem is None and bounds(loss)[1].any():
            # A solved factor is 0 only to its rounding, so the test is that the cuts have stopped growing.
            near, far = (self._ends(a, side, sense, b, other_side, h + faint) for faint in _FAINT)
            growth = atoms.absolute(far.left - near.left) + atoms.absolute(far.right - near.right)
            return near._replace(gain=gain, loss=atoms.multiply(growth, loss))
        if self.scope.problem is not None and not isinstance(h, Affine):
            parts.refuse_endless((bounds(gain)[1] > 0) | (bounds(loss)[0] > 0))  # the level alone decides, by a slip
        return _Ends(left, sense, right, gain, loss)

    def _hold(self, part: str, rule: str, ends: _Ends) -> None:
        left, sense, right, gain, loss = ends
        if isinstance(gain, Affine):
            return self.visitor.require_any(self._origin_of(part, rule), self.scope.count, ends.alternatives())
        self._require(part, rule, select(gain > 0, right, left) if gain.any() else left, sense, right)
        if bounds(loss)[1].any():
            self._require(f"{part} bell".strip(), "a bell has no end unless its factor is 0", loss, "<=", _ZERO)

    def _chance(self, measure: str, event: nodes.Expr, level: nodes.Expr, is_left: bool) -> None:
        left, symbol, right = calls.comparison_in(event)
        first, second, h = self._type1(left), self._type1(right), self.scope.read(level, coercion.crisp)
        if self._is_number(first, second, h):
            number = MEASURES[measure](first, symbol, second)
            if is_left:
                return self._require("", _MEASURE_OF_DATA, number, ">=", h)
            return self._require("", _MEASURE_OF_DATA, h, "<=", number)
        h = self._as_level(level, h, tightens=True)
        for reading, a, b in self._limiting(first, symbol, second):
            rows = None if reading is self or len(h) == 1 else reading.scope.rows
            reading._chance_between(measure, event, a, b, h if rows is None else h.take(rows))

    def _is_number(self, first: Quantity, second: Quantity, level: Crisp) -> bool:
        """Beside variables, a measure of data is compared as it is, so that `0.6 * pick` can switch it off."""
        if self.scope.problem is not None:
            return isinstance(level, Affine) and not is_symbolic(first) and not is_symbolic(second)
        return (self.origin.name, self.origin.part) in self.numbers

    def _chance_between(self, measure: str, event: nodes.Expr, a: Quantity, b: Quantity, h: Crisp) -> None:
        left, symbol, right = calls.comparison_in(event)
        for side, node in ((a, left), (b, right)):
            self.scope.blaming(node, parts.require_normal, side, measure)
        if symbol == "==" and measure == "possibility":
            return self._meets(a, b, h)
        if symbol == "==":
            advice = "use `possibility(a == b)`, or `a within b at h` to keep one number inside the other"
            raise ModelError(
                f"a constraint takes the possibility of `==`, but not its {measure}", event.span, help=advice
            )
        sense = self.scope.blaming(event, _sense, symbol)
        wary = int(sense == "<=")

        def possible(at: Crisp) -> _Ends:
            return self._ends(a, 1 - wary, sense, b, wary, at)

        def necessary(at: Crisp) -> _Ends:
            return self._ends(a, wary, sense, b, 1 - wary, complement(at))

        if measure == "possibility":
            return self._hold("", "possibility: the favourable ends of the cuts at h", possible(h))
        if measure == "necessity":
            return self._hold("", "necessity: the unfavourable ends of the cuts at 1 - h", necessary(h))
        rule = "credibility: possibility 2h up to h = 0.5, then necessity 2h - 1"
        if isinstance(h, Affine):
            # A straight side runs on beyond its ends, where the other alternative holds, but a curved one may not.
            excess = atoms.positive_part(h * 2 - 1) if has_curves(a) or has_curves(b) else None
            halves = (h * 2, h * 2 - 1) if excess is None else (h * 2 - excess, excess)
            either = possible(halves[0]).alternatives((h, _HALF, False))
            either += necessary(halves[1]).alternatives((_HALF, h, False))
            return self.visitor.require_any(replace(self.origin, rule=rule), self.scope.count, either)
        mild = h <= (_SOLVED_HALF if self.scope.problem is None else _ROUNDED_HALF)
        below, above = possible(np.minimum(2 * h, 1)), necessary(np.maximum(2 * h - 1, 0))
        sides = select(mild, below.left, above.left), select(mild, below.right, above.right)
        self._hold("", rule, _Ends(sides[0], sense, sides[1], below.gain, above.loss))


def _side(value: Value) -> Value:
    return value if isinstance(value, Keys | Compound) else coercion.quantity(value)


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
    if any(map(is_type2, sides)):
        advice = f"compare one layer, as in `necessity(upper({start}) {symbol} upper(...)) >= 0.8`"
    return ModelError("a fuzzy comparison needs a reading", help=f"{advice}, or add `by expected`")
