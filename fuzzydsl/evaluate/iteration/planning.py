"""The order in which loops are expanded and their conditions applied, found from the names that each reads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fuzzydsl.evaluate.iteration.joins import Side, is_join
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes


@dataclass(frozen=True, eq=False)
class Loop:
    """A binder with the names that it `binds`. Those parts of a pattern that bind nothing are `selectors`."""

    binder: nodes.Binder
    position: int
    binds: frozenset[str]
    selectors: dict[int, nodes.Expr]

    @property
    def reads(self) -> frozenset[str]:
        return self.binder.over.names.union(*(part.names for part in self.selectors.values()))


def loops_of(scope: Scope, binders: Sequence[nodes.Binder]) -> list[Loop]:
    loops: list[Loop] = []
    for position, binder in enumerate(binders):
        earlier = bound_by(loops)
        selectors = {
            k: part
            for k, part in enumerate(binder.pattern)
            if not isinstance(part, nodes.Name)
            or (part.name != "_" and (part.name in earlier or scope.binds(part.name)))
        }
        selecting = {part.name for part in selectors.values() if isinstance(part, nodes.Name)}
        loops.append(Loop(binder, position, frozenset(binder.indices) - selecting, selectors))
    return loops


def bound_by(loops: Iterable[Loop]) -> frozenset[str]:
    return frozenset().union(*(loop.binds for loop in loops))


def side_for(scope: Scope, loop: Loop, later: frozenset[str]) -> Side:
    """Tells whether an expression reads the "item", the "row" so far, neither ("constant"), or something else."""

    def side(node: nodes.Expr) -> str:
        if node.names & later:
            return ""
        reads_row = any(map(scope.binds, node.names - loop.binds))
        if node.names & loop.binds:
            return "" if reads_row or reads_unfinished(scope, node) else "item"
        return "row" if reads_row else "constant"

    return side


def next_loop(scope: Scope, waiting: Sequence[Loop], conditions: Sequence[nodes.Expr]) -> Loop:
    """A loop that joins comes first, then one that lets a filter apply. One that no filter reads comes last."""
    if len(waiting) == 1 or not conditions or any(may_solve(scope, loop.binder) for loop in waiting):
        return waiting[0]

    def is_free(place: int) -> bool:
        loop = waiting[place]
        return not any(other.binds & loop.reads or other.reads & loop.binds for other in waiting[:place])

    def rank(loop: Loop) -> int:
        later = bound_by(other for other in waiting if other is not loop)
        reading = [condition for condition in conditions if condition.names & loop.binds]
        side = side_for(scope, loop, later)
        if not reading:
            return 3
        if any(map(scope.binds, loop.reads)) or any(is_join(condition, side) for condition in reading):
            return 0
        return 1 if any(not condition.names & later for condition in reading) else 2

    return min((loop for place, loop in enumerate(waiting) if is_free(place)), key=rank)


def reads_unfinished(scope: Scope, node: nodes.Node) -> bool:
    """Whether this reads the recurrence that is being worked out."""
    frame = scope.frame
    return frame.join_memo is not None and not frame.data.pending.keys().isdisjoint(_reached(frame.model, node))


def may_solve(scope: Scope, node: nodes.Node) -> bool:
    """Whether reading this may run a `solve`, which must happen only for the indices that earlier conditions pass."""
    model = scope.frame.model
    solves = [name for each in model.outwards() for name in each.targets]
    return bool(solves) and not _reached(model, node).isdisjoint(solves)


@lru_cache(maxsize=1024)
def _reached(model: ResolvedModel, node: nodes.Node) -> frozenset[str]:
    """The names in a node, and in every declaration and function that they lead to."""
    found, pending = set(node.names), list(node.names)
    while pending:
        name = pending.pop()
        for each in model.outwards():
            for other in (each.declarations.get(name), each.functions.get(name), each.given.get(name)):
                pending += (fresh := other.names - found if other is not None else ())
                found.update(fresh)
    return frozenset(found)
