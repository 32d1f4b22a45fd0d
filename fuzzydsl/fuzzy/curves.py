"""The sides of a vector of fuzzy numbers, as the operations that give their alpha-cuts at any level.

Curves form a graph in which a shared part is one node. Nothing is computed until `sampling` asks for a cut.
A graph may be thousands of steps deep, so nothing here recurses.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fuzzydsl.crisp import atoms, decimals
from fuzzydsl.crisp.affine import Affine, Crisp, complement
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.fuzzy import intervals
from fuzzydsl.fuzzy.intervals import Ends

# An operation, the count of entries, the positions of the operands among the earlier steps, and the data.
Step = tuple[str, int, Sequence[int], Sequence[Any]]


class Curve:
    """`operation` is one of `SHAPES`, `CELLWISE` and `GROUPWISE`, or "select". Its `data` are, in that order:
    the shape's parameters; further arguments for each entry; the groups' offsets; each entry's operand and row.

    Where it is known, `degree` bounds that of the sides as polynomials in the level. `knots` are the levels at which
    a side is known to have a corner. `may_switch` says that a side is the least or greatest of several, which may
    take over from one another for a short stretch.
    """

    def __init__(
        self,
        operation: str,
        count: int,
        operands: Sequence[Curve] = (),
        data: Sequence[Any] = (),
        may_switch: bool = False,
    ) -> None:
        self.operation, self.count, self.operands, self.data = operation, count, tuple(operands), tuple(data)
        self.problem: Problem | None = next((each.problem for each in data if isinstance(each, Affine)), None)
        self.depth, self.widest, self.may_switch = 1, count, may_switch
        self.has_groups, self.is_endless = operation in GROUPWISE, operation == "gaussian"
        self.knots = frozenset[float](np.unique(data[: len(data) // 3]).tolist() if operation == "polygon" else ())
        for each in operands:
            self.problem = self.problem or each.problem
            self.depth, self.widest = max(self.depth, each.depth + 1), max(self.widest, each.widest)
            self.may_switch |= each.may_switch
            self.has_groups |= each.has_groups
            self.is_endless |= each.is_endless
            self.knots = self.knots | each.knots if each.knots else self.knots
        self.site = self.problem.site if self.problem else None  # the term that it stands for
        self.degree = _degree(self)

    @property
    def may_be_flat(self) -> bool:
        """Whether an end of the cuts may stand still for a stretch of levels."""
        return self.may_switch or bool(self.knots)

    @cached_property
    def fan(self) -> int:
        """At most how many entries of one node lie under one entry of this."""
        fans: dict[Curve, int] = {}
        for node in self.nodes() if self.has_groups else ():
            size = int(np.diff(node.data[0]).max(initial=1)) if node.operation in GROUPWISE else 1
            fans[node] = min(node.widest, size * max((fans[each] for each in node.operands), default=1))
        return fans.get(self, 1)

    def take(self, rows: Ints) -> Curve:
        if len(rows) == self.count and (rows == np.arange(len(rows))).all():
            return self
        rows = rows if self.count > 1 else np.zeros(len(rows), dtype=np.intp)
        if self.operation != "select":
            return Curve("select", len(rows), (self,), (np.zeros(len(rows), dtype=np.intp), rows))
        sources, places = (each[rows] for each in self.data)
        if len(self.operands) == 1:
            return Curve("select", len(rows), self.operands, (sources, places))
        used, sources = np.unique(sources, return_inverse=True)
        if len(used) == 1:
            return self.operands[used[0]].take(places)
        return Curve("select", len(rows), [self.operands[source] for source in used], (sources, places))

    @staticmethod
    def joined(parts: Sequence[Curve]) -> Curve:
        """The entries of all the parts, one after another."""
        numbers: dict[Curve, int] = {}
        sources, rows = [], []
        for part in parts:
            whole = (part,), (np.zeros(part.count, dtype=np.intp), np.arange(part.count))
            operands, (own, places) = (part.operands, part.data) if part.operation == "select" else whole
            sources.append(np.array([numbers.setdefault(each, len(numbers)) for each in operands])[own])
            rows.append(places)
        count = sum(part.count for part in parts)
        return Curve("select", count, list(numbers), (np.concatenate(sources), np.concatenate(rows)))

    def nodes(self) -> list[Curve]:
        """This curve and all that it rests on, each after its operands."""
        found, waiting = {self: None}, [self]
        while waiting:
            fresh = [each for each in waiting.pop().operands if each not in found]
            found |= dict.fromkeys(fresh)
            waiting += fresh
        return sorted(found, key=lambda node: node.depth)

    def steps(self) -> list[Step]:
        places = {node: place for place, node in enumerate(self.nodes())}
        return [(node.operation, node.count, [places[each] for each in node.operands], node.data) for node in places]

    @staticmethod
    def of_steps(steps: Sequence[Step], may_switch: bool) -> Curve:
        nodes: list[Curve] = []
        for operation, count, operands, data in steps:
            nodes.append(Curve(operation, count, [nodes[place] for place in operands], data, may_switch))
        return nodes[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Curve.of_steps, (self.steps(), self.may_switch)


def are_equal(first: Crisp, second: Crisp) -> bool:
    """Whether two points are known to coincide in every entry."""
    if first is second or isinstance(first, Affine) or isinstance(second, Affine):
        return first is second
    return bool((first[:1] == second[:1]).all() and (first == second).all())


def between(support: Crisp, core: Crisp, level: Crisp) -> Crisp:
    """The end of a cut on a straight side."""
    if support is core:
        return support
    if isinstance(level, Affine):
        # In this form the cut stays linear when no spread depends on a variable.
        return support + atoms.multiply(core - support, level)
    if isinstance(support, Affine) or isinstance(core, Affine):
        return support * decimals.minus(np.ones(1), level) + core * level
    run = core - support
    end = (np.where(core == support, 0, run) if np.isnan(run).any() else run) * level  # a limit of `inf` has no run
    return decimals.plus(support, end)


def _straight(level: Crisp, low: Crisp, core_low: Crisp, core_high: Crisp, high: Crisp) -> Ends:
    return between(low, core_low, level), between(high, core_high, level)


def _power_sides(level: Crisp, center: Crisp, left: Crisp, right: Crisp, power: Floats) -> Ends:
    """The grade is 1 - t^power at t spreads from the centre."""
    t = atoms.power(complement(level), 1 / power)
    return center - atoms.multiply(left, t), center + atoms.multiply(right, t)


def _gaussian(level: Crisp, core_low: Crisp, core_high: Crisp, sd: Crisp, offset: Floats) -> Ends:
    """Each side is a bell's from `offset` deviations outwards, scaled to the height 1."""
    logarithm = atoms.log(level) if isinstance(level, Affine) else np.log(level)
    reach = atoms.multiply(sd, atoms.power(offset**2 - 2 * logarithm, np.array([0.5])) - offset)
    return core_low - reach, core_high + reach


def _polygon(level: Crisp, *data: Floats) -> Ends:
    """Straight between cuts. The data are the ascending levels, then their cuts' low ends, then the high ends."""
    size = len(data) // 3
    levels, lows, highs = data[:size], data[size : 2 * size], data[2 * size :]
    low: Crisp = lows[0]
    high: Crisp = highs[0]
    for k in range(1, size):
        if isinstance(level, Affine):
            before = level if k == 1 else atoms.positive_part(level - levels[k - 1])
            climbed = before if k == size - 1 else before - atoms.positive_part(level - levels[k])
        else:
            climbed = np.clip(level - levels[k - 1], 0, levels[k] - levels[k - 1])
        share = climbed / np.where(levels[k] > levels[k - 1], levels[k] - levels[k - 1], np.inf)
        low, high = low + share * (lows[k] - lows[k - 1]), high + share * (highs[k] - highs[k - 1])
    return low, high


SHAPES: Mapping[str, Callable[..., Ends]] = {
    "straight": _straight,
    "power sides": _power_sides,
    "gaussian": _gaussian,
    "polygon": _polygon,
}
CELLWISE: Mapping[str, Callable[..., Ends]] = {
    "negate": intervals.negate,
    "add": intervals.add,
    "scale": intervals.scale,
    "multiply": intervals.multiply,
    "multiply nonnegative": intervals.multiply_nonnegative,
    "reciprocal": intervals.reciprocal,
    "power": intervals.power,
    "power nonnegative": intervals.power,
    "interval power": intervals.interval_power,
    "exp": intervals.exp,
    "log": intervals.log,
    "abs": intervals.absolute,
    "log1p": intervals.log1p,
    "expm1": intervals.expm1,
}
GROUPWISE: Mapping[str, Callable[[Crisp, Ints], Crisp]] = {"sum": intervals.group_sum, "max": intervals.group_maximum}
# The operations whose ends are the same linear function of their operands' ends at every level.
LINEAR = frozenset({"negate", "add", "scale", "sum", "select"})


def _degree(curve: Curve) -> int | None:
    if curve.operation == "straight":
        sides = curve.data[:2], curve.data[2:]
        return int(not all(are_equal(a, b) for a, b in sides))
    degrees = [each.degree for each in curve.operands if each.degree is not None]
    if not degrees or len(degrees) < len(curve.operands):
        return None
    if curve.operation in LINEAR or not any(degrees):
        return max(degrees)
    if curve.operation == "multiply nonnegative":
        return sum(degrees)
    if curve.operation == "power nonnegative" and ((curve.data[0] % 1 == 0) & (curve.data[0] >= 0)).all():
        return degrees[0] * int(curve.data[0].max())
    return None
