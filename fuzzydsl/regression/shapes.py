"""Whether a saved `let` has as many points as its definition can give.

Format 1 did not record the kind of a value, and a `let` declares none. But a triangle that has lost a point is an
interval, and arithmetic on triangles makes no interval.
"""

from __future__ import annotations

from collections.abc import Iterator

from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.kinds import KINDS
from fuzzydsl.regression.stored_values import require
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array

Shape = tuple[int, int]  # layers, and points in each

_MAKERS = {"interval": (1, 2), "tri": (1, 3), "lr": (1, 3), "trap": (1, 4)}
# Built-ins that give a crisp value, or the kind that they were given.
_KEEPERS = {"sum", "mean", "prod", "min", "max", "abs", "exp", "log", "sqrt", "straight", "concat", "all", "any"}
_KEEPERS |= {"len", "nth", "ord", "low", "center", "high", "left", "right", "width", "expected", "hamming"}


def check_shapes(frame: Frame) -> None:
    for name, value in frame.values.items():
        node, cells = frame.model.declarations[name], value.flat.cells if isinstance(value, Array) else value
        if isinstance(node, nodes.Let) and isinstance(cells, Fuzzy):
            sources = set(_sources(frame.model, node))
            if None not in sources:
                shapes = {each for each in sources if each is not None}
                possible = {_joined(first, second) for first in shapes for second in shapes}
                require(_shape(cells.kind) in possible, f"`{name}` lacks a point")


def _shape(kind: str) -> Shape:
    """An it2 interval has no entry among the kinds."""
    if kind == "it2 interval":
        return 2, 2
    return KINDS[kind].layers, KINDS[kind].points or 1


def _joined(first: Shape, second: Shape) -> Shape:
    return max(first[0], second[0]), 4 if {first[1], second[1]} == {2, 3} else max(first[1], second[1])


def _sources(model: ResolvedModel, root: nodes.Node) -> Iterator[Shape | None]:
    """The shape of each number that a statement rests on, or None where the text does not say."""
    statements = [(model, root)]
    for owner, statement in statements:
        if isinstance(statement, nodes.Param | nodes.Var):
            kind = owner.kind(statement.kind)
            yield _shape(kind.name) if kind else None if isinstance(statement, nodes.Param) else (1, 1)
        elif owner.outer or not isinstance(statement, nodes.Let | nodes.Def | nodes.SetDecl | nodes.Solve):
            yield None
        elif not isinstance(statement, nodes.SetDecl | nodes.Solve):
            for part in statement.walk():
                homes = owner.targets.values() if isinstance(part, nodes.Field) else [owner]
                name = part.name if isinstance(part, nodes.Name | nodes.Field) else ""
                named = [(home, own.get(name)) for home in homes for own in (home.declarations, home.functions)]
                found = [(home, node) for home, node in named if node is not None]
                statements += [each for each in found if each not in statements]
                called = part.function if isinstance(part, nodes.Call) else None
                if isinstance(part, nodes.Field) and not found:
                    yield None
                elif isinstance(called, nodes.Name) and not owner.function(called) and called.name not in _KEEPERS:
                    yield _MAKERS.get(called.name)
