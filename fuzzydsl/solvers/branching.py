"""Either-or choices, solved exactly by branching on those that a solution breaks.

A node is the program without its choices, plus the rows of the alternatives taken so far. It is a relaxation of its
children, so it is discarded unless it beats the best answer. No bound on any variable is needed. A search that does
not end quickly starts again with the bounds that can be derived, and with binaries where those suffice. Every choice
is still tested on the continuous values, so a binary that is not quite whole costs a branching and nothing more.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.problem import Origin, Rows
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, offsets_of, owners_of, runs
from fuzzydsl.solvers.adapters.base import Adapter
from fuzzydsl.solvers.binaries import strengthened, with_ceilings
from fuzzydsl.solvers.levels import Outcome, compare, solve_levels
from fuzzydsl.solvers.program import Program

_PLAIN_NODES = 60  # before bounds are derived
_TOLERANCE = 1e-9

Taken = Mapping[int, int]  # the alternative taken for each choice branched on


class ChoiceTable:
    """All entries of all choices, numbered in one sequence, as are their alternatives and their conditions."""

    def __init__(self, program: Program) -> None:
        self._blocks = blocks = program.choices
        bodies, margins, sizes = [], [], []
        for block in blocks:
            conditions = [each for alternative in block.alternatives for each in alternative]
            by_entry = np.arange(len(block) * len(conditions)).reshape(len(conditions), -1).T.ravel()
            bodies.append(joined([each.body for each in conditions]).take(by_entry))
            margins.append(np.outer(block.margin, [each.strict for each in conditions]).ravel())
            sizes.append(np.tile([len(alternative) for alternative in block.alternatives], len(block)))
        self._bodies = Affine.of(blocks[0].alternatives[0][0].body.problem, joined(bodies))
        self._margins = np.concatenate(margins)
        self._conditions = offsets_of(np.concatenate(sizes))
        self._block = owners_of(np.array([len(block) for block in blocks]))
        self._alternatives = offsets_of(np.array([len(block.alternatives) for block in blocks])[self._block])
        self._structural: Bools = np.array([block.structural for block in blocks])[self._block]
        never = (self._bodies.terms.counts == 0) & (self._bodies.constant < self._margins - _TOLERANCE)
        self._impossible = np.logical_or.reduceat(never, self._conditions[:-1])

    def __len__(self) -> int:
        return len(self._block)

    def origin(self, choice: int) -> Origin:
        return self._blocks[self._block[choice]].origin

    def shortfalls(self, values: Floats) -> Floats:
        """By how much each alternative fails; 0 if it holds up to rounding."""
        terms = self._bodies.terms
        size = terms.row_sums(np.abs(terms.weights * values[terms.columns])) + min(1, np.abs(values).max(initial=0))
        tolerance = np.where(self._margins > 0, np.minimum(_TOLERANCE * size, self._margins / 10), _TOLERANCE * size)
        gaps = self._margins - self._bodies.at(values)
        return np.maximum.reduceat(np.where(gaps > tolerance, gaps, 0), self._conditions[:-1])

    def worst_broken(self, shortfalls: Floats, taken: Taken) -> int | None:
        """Those that define atoms come first, since the others mean little until the atoms are right."""
        broken = np.minimum.reduceat(shortfalls, self._alternatives[:-1])
        broken[list(taken)] = 0
        if (broken * self._structural).any():
            broken *= self._structural
        return int(broken.argmax()) if broken.any() else None

    def first_open(self, taken: Taken) -> int | None:
        order = np.argsort(~self._structural, kind="stable")
        return next((choice for choice in order.tolist() if choice not in taken), None)

    def alternatives(self, choice: int, shortfalls: Floats | None) -> list[int]:
        """In the order to try them: the nearest first for an atom, otherwise the last first, which is the tie."""
        numbers = np.arange(self._alternatives[choice], self._alternatives[choice + 1])[::-1]
        if shortfalls is not None and self._structural[choice]:
            numbers = numbers[np.argsort(shortfalls[numbers], kind="stable")]
        return numbers[~self._impossible[numbers]].tolist()

    def satisfied(self, values: Floats) -> Ints:
        """For each choice, the last of the alternatives that come nearest to holding."""
        shortfalls = self.shortfalls(values)
        least = np.minimum.reduceat(shortfalls, self._alternatives[:-1]).repeat(np.diff(self._alternatives))
        return np.maximum.reduceat(np.arange(len(shortfalls)) * (shortfalls == least), self._alternatives[:-1])

    def rows(self, alternatives: Ints, with_margins: bool = True) -> Rows:
        conditions = runs(self._conditions[alternatives], np.diff(self._conditions)[alternatives])
        body = self._bodies.take(conditions) - self._margins[conditions] * with_margins
        return Rows(Origin("chosen", self._blocks[0].origin.span), body, ">=", structural=True)


@dataclass
class Search:
    """`best` is None if no point satisfies the choices. If `stopped`, a better one may exist."""

    best: Outcome | None = None
    stopped: bool = False
    nodes: int = 0
    ties: list[Floats] = field(default_factory=list)  # points in other branches that are as good as the best
    branched: dict[str, Origin] = field(default_factory=dict)
    ray: Floats | None = None  # multipliers that prove the rows infeasible


def search(program: Program, adapter: Adapter, node_limit: int, hint: Floats | None = None) -> Search:
    if not program.choices:
        outcome = solve_levels(program, adapter, hint)
        if outcome.status == "infeasible":
            return Search(nodes=1, ray=outcome.answer.solution.ray)
        return Search(outcome, outcome.status == "limit", 1)
    table, state = ChoiceTable(program), Search()
    has_atoms = any(choice.structural for choice in program.choices)
    _explore(with_ceilings(program), table, adapter, state, min(_PLAIN_NODES, node_limit) if has_atoms else node_limit)
    if state.stopped and state.nodes < node_limit and not adapter.deadline.passed:
        binaries = adapter.takes_integers and program.problem_class in ("LP", "MILP")
        _explore(strengthened(program, binaries, adapter.deadline), table, adapter, state, node_limit)
    if state.best is not None and state.best.values is not None:
        state.best = replace(state.best, values=state.best.values[: len(program.lower)])
    return state


def _explore(root: Program, table: ChoiceTable, adapter: Adapter, state: Search, node_limit: int) -> None:
    """Depth first. Each waiting node carries its parent's losses, which it cannot beat."""
    waiting: list[tuple[Taken, tuple[float, ...]]] = [({}, ())]
    state.stopped = True
    while waiting:
        taken, bound = waiting.pop()
        rival = () if state.best is None else state.best.losses
        if state.best is not None and _settled(state.best, bound, adapter.tie):
            continue
        if state.nodes >= node_limit:
            return
        state.nodes += 1
        node = root.with_rows(table.rows(np.array(list(taken.values())))) if taken else root
        outcome = solve_levels(node, adapter, None, rival)
        if outcome.status in ("infeasible", "worse"):
            continue
        shortfalls = None if outcome.values is None else table.shortfalls(outcome.values)
        choice = None if shortfalls is None else table.worst_broken(shortfalls, taken)
        if outcome.status == "limit":
            if shortfalls is not None and choice is None:
                _offer_unfinished(state, outcome, root, adapter.tie)
            return
        if choice is None and outcome.status == "unbounded":
            choice = table.first_open(taken)
        if choice is None:
            _offer(state, outcome, adapter.tie)
        elif state.best is None or compare(outcome.losses, rival, adapter.tie) < 0:
            state.branched.setdefault(table.origin(choice).name, table.origin(choice))
            waiting += [({**taken, choice: k}, outcome.losses) for k in table.alternatives(choice, shortfalls)[::-1]]
    state.stopped = False


def _settled(best: Outcome, bound: tuple[float, ...], tie: float) -> bool:
    """Whether nothing within the bound can matter. A tie is worth one solve, as it may show a second optimum."""
    order = compare(bound, best.losses, tie)
    return order > 0 or not best.losses or (order == 0 and bool(bound) and best.status == "unbounded")


def _offer(state: Search, outcome: Outcome, tie: float) -> None:
    order = -1 if state.best is None else compare(outcome.losses, state.best.losses, tie)
    if order < 0:
        state.best, state.ties = outcome, []
    elif order == 0 and outcome.values is not None:
        state.ties.append(outcome.values)


def _offer_unfinished(state: Search, outcome: Outcome, root: Program, tie: float) -> None:
    assert outcome.values is not None
    _offer(state, replace(outcome, losses=tuple(level.loss(outcome.values) for level in root.levels)), tie)
