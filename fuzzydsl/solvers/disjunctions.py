"""Disjunctions, solved exactly by branching on those that a solution breaks.

A node is the program without its disjunctions, plus the rows of the alternatives taken so far. It relaxes its
children, so it is discarded unless it beats the best answer. No bound on any variable is needed. A search that does
not end quickly starts again with the bounds that can be derived, and with binaries where those suffice. Each one
is still tested on the continuous values, so a binary that is not quite whole costs a branching and nothing more.

Where the nodes are not convex, each is first bounded in interval arithmetic, and most are never solved.

A margin must not decide more than the last digits. So the search is repeated with the narrowest margins, for an answer
that beats even the limit that the first one approaches.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np

from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.arrays import matrix_of, violation, with_integers_at
from fuzzydsl.solvers.backends.base import Backend, Deadline
from fuzzydsl.solvers.big_m import strengthened, with_ceilings
from fuzzydsl.solvers.comparison import LexicographicOrder, Optima
from fuzzydsl.solvers.disjunction_table import DisjunctionTable, Taken
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods.linear import UnprovenError
from fuzzydsl.solvers.priorities import Outcome, solve_priorities
from fuzzydsl.solvers.program import Program

_PLAIN_NODES = 60  # before bounds are derived
_FEW_PIECES = 5000  # up to which a non-convex node is split unsolved
_TIE_NODES = 3  # after which a non-convex node that can only tie is not worth its solve
_KEPT_POINTS = 20  # of the latest nodes, from which a search that is stopped may take its answer
_TURN, _TURNS = 5.0, 4  # the seconds of a nonlinear node at first, and how many such must fit in the time left
_TOLERANCE, _TIE = 1e-9, 1e-7
# Effort counts the nodes that are bounded by intervals. A solve is worth so many of those.
_QP_EFFORT, _CONVEX_EFFORT, _GLOBAL_EFFORT = 0.3, 5.0, 30.0
_SCOUTINGS = (60, 3.0), (240, 30.0)  # the effort after which SCIP is given so many seconds
_FEW_LEAVES, _CROSSINGS = 16, 8
_FRUITLESS = 100  # local optima in a row that are no better, after which a scouted search ends


def search(program: Program, backend: Backend, node_limit: int, hint: Floats | None = None) -> Outcome:
    if not program.disjunctions:
        return solve_priorities(program, backend, hint)
    found = _Tree(program, backend).search(node_limit)
    if (found.nodes == 1 and not found.branched) or found.status not in ("optimal", "infeasible") or found.local:
        return found
    return _with_narrowest_margins(program, backend, node_limit, found) or found


def branch_of(program: Program, found: Outcome, with_margins: bool = True) -> Program:
    """The program with each disjunction fixed at an alternative that the point satisfies."""
    if not program.disjunctions:
        return program
    assert found.values is not None
    table = DisjunctionTable(replace(program, disjunctions=found.disjunctions))
    return replace(program.with_rows(table.rows(table.satisfied(found.values), with_margins)), disjunctions=())


def approached(program: Program, found: Outcome, backend: Backend) -> tuple[Outcome, int | None]:
    """The optimum of the point's branch as its margins vanish, and the first priority that this improves."""
    assert found.values is not None
    # A whole number cannot creep up to a limit.
    closure = with_integers_at(branch_of(program, found, with_margins=False), found.values)
    limit = solve_priorities(closure, backend, found.values)
    excesses = LexicographicOrder(program, backend).excesses(found.optima, limit.optima)
    return limit, next((number for number, excess in enumerate(excesses) if excess > 3), None)


def _with_narrowest_margins(program: Program, backend: Backend, node_limit: int, found: Outcome) -> Outcome | None:
    blocks = program.disjunctions
    is_wide = [each.narrowest is not None and (each.narrowest < each.margin).any() for each in blocks]
    if not any(is_wide) or (found.status == "optimal" and not program.priorities):
        return None
    narrowed = (each if each.narrowest is None else replace(each, margin=each.narrowest) for each in blocks)
    tree, rival = _Tree(replace(program, disjunctions=tuple(narrowed)), backend), found.optima
    if found.status == "optimal":
        limit, priority = approached(program, found, backend)
        rival = rival if priority is None else limit.optima[: priority + 1]
        tree.best = replace(found, optima=rival)
    other = tree.search(node_limit)
    if other.values is None:
        return other if found.status == "infeasible" else None
    if not tree.table.surely_hold(other.values):
        return None
    # So narrow a margin can pass for a tie, so an earlier priority may not be worse at all.
    deciding = next((each for each in tree.comparison.excesses(other.optima, rival) if not -3 < each < 1e-3), 0)
    return other if found.status == "infeasible" or deciding < 0 else None


@dataclass(frozen=True)
class _Branch:
    taken: Taken
    optima: Optima = ()  # its parent's, which it cannot beat
    bound: float = -np.inf  # on the first priority's loss
    is_put_off: bool = False  # it was not solved in its turn, and waits until the others have had theirs


class _Tree:
    """One search. `best` is None if no point satisfies the disjunctions."""

    def __init__(self, program: Program, backend: Backend) -> None:
        self.program, self.backend = program, backend
        self.table, self.comparison = DisjunctionTable(program, backend.noise), LexicographicOrder(program, backend)
        self.best: Outcome | None = None
        self._ties: list[Floats] = []
        self._branched: dict[str, Origin] = {}
        self._nodes = 0
        self._unproved: list[float] = []  # the bounds of nodes that were closed or split without a global optimum
        self._fruitful = 0  # how many of those there were when the best point was found
        self._waiting: list[_Branch] = []
        self._latest: deque[Outcome] = deque(maxlen=_KEPT_POINTS)
        self._least = np.inf  # the least bound of the nodes that are closed
        self._effort, self._floor = 0.0, -np.inf  # the second is SCIP's bound on the whole program
        self._examined: Floats | None = None  # the best point when its leaf was last searched
        is_nonlinear = program.problem_class not in ("LP", "MILP")
        self._scoutings = list(_SCOUTINGS) * (is_nonlinear and backend.scouts and self.table.leaves > _FEW_LEAVES)
        self._may_give_up = bool(self._scoutings) and backend.deadline.remaining is None

    def search(self, node_limit: int) -> Outcome:
        program, backend = self.program, self.backend
        has_atoms = any(each.structural for each in program.disjunctions)
        self._explore(with_ceilings(program), min(_PLAIN_NODES, node_limit) if has_atoms else node_limit)
        if self._waiting and self._nodes < node_limit and not backend.deadline.passed:
            binaries = backend.solves("MILP") and program.problem_class in ("LP", "MILP")
            self._explore(strengthened(program, binaries, backend.deadline), node_limit)
        if self._waiting:
            self._offer_latest()
        best = self.best or Outcome("infeasible", program, Answer("infeasible"))
        local = bool(self._unproved) and min(self._unproved) <= self._tying()[1]
        stopped = bool(self._waiting) or (local and self.best is None)
        if stopped or local:
            least = min([self._least, *(node.bound for node in self._waiting)])
            best = replace(best, bounds=(max(self._floor, least),))
        elif best.status == "limit":  # its node was put off, and has since been bounded
            best = replace(best, status="optimal")
        return replace(
            best,
            status="limit" if stopped else best.status,
            values=None if best.values is None or best.status == "unbounded" else best.values[: len(program.lower)],
            local=local,
            disjunctions=program.disjunctions,
            nodes=self._nodes,
            ties=tuple(self._ties),
            branched=tuple(self._branched.values()),
        )

    def _explore(self, root: Program, node_limit: int) -> None:
        """Depth first, until nothing waits or a limit is reached."""
        self._waiting, self._least = [_Branch({})], np.inf
        while self._waiting:
            if self._is_settled(self._waiting[-1]):
                self._least = min(self._least, self._waiting.pop().bound)
            elif self._scoutings and self._effort >= self._scoutings[0][0] and not self.backend.deadline.passed:
                self._scout(root, self._scoutings.pop(0)[1])
            elif self._is_futile():
                self._unproved.append(bound := self._waiting.pop().bound)
                self._least = min(self._least, bound)
            elif not root.convex and not self.backend.deadline.passed and self._screen(root):
                continue
            elif self._nodes >= node_limit or not self._visit(root, self._waiting.pop()):
                return

    def _is_futile(self) -> bool:
        """The answer can only be `local`, and thousands of leaves may be left."""
        if not self._may_give_up or self.best is None or len(self._unproved) < self._fruitful + _FRUITLESS:
            return False
        return min(self._unproved) <= self._tying()[1]

    def _of(self, root: Program, taken: Taken) -> Program:
        if not taken:
            return root
        chosen = self.table.rows(np.array(list(taken.values())))
        if not root.smooth:
            return root.with_rows(chosen)
        from fuzzydsl.solvers.screening import with_caps

        return with_caps(root.with_rows(chosen), chosen)

    def _scout(self, root: Program, seconds: float) -> None:
        """Solve the leaves that evolution and SCIP take for the best. If they meet its bound, nothing else need be."""
        from fuzzydsl.solvers.scouting import Scout

        def best() -> Floats | None:
            return self.best.optima[0] if self.best and self.best.optima else None

        scout = Scout(replace(root, priorities=root.priorities[:1]), self.table, best)
        deadline, is_first = self.backend.deadline, len(self._scoutings) == len(_SCOUTINGS) - 1
        evolved = scout.evolved(deadline) if is_first and not root.convex else []
        for taken, values in chain(evolved, scout.leaves(seconds, deadline)):
            self._try_leaf(root, taken, values, self._for_a_turn().hasty())
        for _ in range(_CROSSINGS if not root.convex else 0):  # a leaf's optimum on its edge may fall further beyond
            if (point := best()) is None or point is self._examined:
                break
            for taken in self.table.across_kinks(point):
                self._try_leaf(root, taken, point, self._for_a_turn().hasty())
            if best() is point:
                break
        if not root.convex and (point := best()) is not None and point is not self._examined:
            # Our own search of the best leaf finds what SCIP overlooks, such as a narrow bell.
            self._try_leaf(root, dict(enumerate(self.table.satisfied(point).tolist())), point, self._for_a_turn())
            self._examined = best()
        floor, is_closed = scout.verdict()
        self._floor = max(self._floor, floor)
        self._scoutings *= scout.may_improve
        if len(root.priorities) == 1 and is_closed:  # where a priority is held, SCIP loses branches that tie
            self._waiting, self._unproved = [], []

    def _try_leaf(self, root: Program, taken: Taken, values: Floats, backend: Backend) -> None:
        found = solve_priorities(self._of(with_integers_at(root, values), taken), backend, values)
        if found.status == "unbounded":
            self._offer(found)
        elif found.values is not None:
            count = len(root.priorities)
            self._offer(replace(found, optima=(*found.optima, *[found.values] * count)[:count]))

    def _screen(self, root: Program) -> bool:
        """Discard the next node or, if it has few leaves, split it. False if it has to be solved."""
        from fuzzydsl.solvers.screening import has_few_points, least_loss

        node, table, (better, worse) = self._waiting[-1], self.table, self._tying()
        least, self._effort = least_loss(self._of(root, node.taken), worse), self._effort + 1
        is_tie = least >= better and len(root.priorities) == 1
        if least == np.inf or (is_tie and self._nodes >= _TIE_NODES):
            self._waiting.pop()
            return True
        if is_tie or not 1 < table.pieces(node.taken) <= _FEW_PIECES or has_few_points(root):
            return False
        disjunction = table.first_open(node.taken)
        assert disjunction is not None
        self._branched.setdefault(table.origin(disjunction).name, table.origin(disjunction))
        choices = ({**node.taken, disjunction: k} for k in table.alternatives(disjunction, None))
        children = [
            _Branch(each, node.optima, max(node.bound, least_loss(self._of(root, each), worse))) for each in choices
        ]
        self._waiting[-1:] = [each for each in children if each.bound < np.inf]
        # Depth first among bounds that are alike.
        self._waiting.sort(key=lambda each: (not each.is_put_off, -float(f"{each.bound:.2g}")))
        return True

    def _tying(self) -> tuple[float, float]:
        """The losses of the first priority between which a point may tie with the best one."""
        if self.best is None or not self.best.optima or (point := self.best.optima[0]) is None:
            return np.inf, np.inf
        priority = self.program.priorities[0]
        loss, terms = priority.loss(point), priority.value.terms
        varying = abs(loss - priority.sign * float(priority.value.constant[0]))
        size = float(np.abs(terms.weights) @ (np.abs(point[terms.columns]) + 0.1))
        return loss - _TIE * min(abs(loss), varying), loss + _TIE * (abs(loss) + size)

    def _visit(self, root: Program, node: _Branch) -> bool:
        """Solve one branch, and split it if need be. False if a limit stopped the solve."""
        table, taken = self.table, node.taken
        self._nodes += 1
        self._effort += _GLOBAL_EFFORT if not root.convex else _CONVEX_EFFORT if root.smooth else _QP_EFFORT
        backend = self._for_a_turn() if root.smooth and self._waiting and not node.is_put_off else self.backend
        try:
            outcome = solve_priorities(self._of(root, taken), backend, None, lambda optima: self._order(optima) > 0)
        except UnprovenError:  # only a leaf needs a verdict
            if (unsplit := table.first_open(taken)) is None:
                raise
            self._waiting += [replace(node, taken={**taken, unsplit: k}) for k in table.alternatives(unsplit, None)]
            return True
        if outcome.status == "infeasible":
            return True
        self.comparison.faint.update(compress(root.priorities, outcome.faint))
        bound = max(node.bound, _first_bound(outcome))
        self._unproved += [bound] if outcome.local else []
        shortfalls = None if outcome.values is None else table.shortfalls(outcome.values)
        disjunction = None if shortfalls is None else table.worst_broken(shortfalls, taken)
        if disjunction is not None:
            self._latest.append(outcome)
        if outcome.status == "limit":
            if shortfalls is not None and disjunction is None:
                self._offer(replace(outcome, optima=(outcome.values,) * len(root.priorities)))
            if self.backend.deadline.passed or (root.convex and (node.is_put_off or not root.smooth)):
                self._waiting.append(replace(node, bound=bound))
                return False
            if root.convex or backend.deadline.passed:
                self._waiting.insert(0, replace(node, bound=bound, is_put_off=True))
                return True
            # A local solver found nothing here, which says nothing about the other branches.
            self._unproved.append(bound)
        elif outcome.status != "worse":
            if disjunction is None and outcome.status == "unbounded":
                disjunction = table.first_open(taken)
            if disjunction is None:
                self._offer(outcome)
            elif self._order(outcome.optima) < 0:
                self._branched.setdefault(table.origin(disjunction).name, table.origin(disjunction))
                alternatives = table.alternatives(disjunction, shortfalls)[::-1]
                self._waiting += [_Branch({**taken, disjunction: k}, outcome.optima, bound) for k in alternatives]
                return True
        self._least = min(self._least, bound)
        return True

    def _for_a_turn(self) -> Backend:
        """One hard branch must not take the time of the others, which may beat its bound."""
        seconds = min(_TURN, (self.backend.deadline.remaining or np.inf) / _TURNS)
        return replace(self.backend, deadline=Deadline(seconds))

    def _offer_latest(self) -> None:
        """A point whose auxiliaries alone are wrong is an answer once they are worked out from its variables."""
        program, matrix = self.program, matrix_of(self.program)
        for outcome in self._latest:
            assert outcome.values is not None
            values = program.completed(outcome.values[: len(program.lower)])
            is_feasible = np.isfinite(values).all() and violation(matrix, values) <= _TOLERANCE
            if is_feasible and self.table.worst_broken(self.table.shortfalls(values), {}) is None:
                self._offer(replace(outcome, status="limit", values=values, optima=(values,) * len(program.priorities)))

    def _order(self, optima: Optima) -> int:
        return -1 if self.best is None else self.comparison.order(optima, self.best.optima)

    def _is_settled(self, node: _Branch) -> bool:
        """Whether nothing in the node can matter. A tie is worth one solve, as it may show a second optimum."""
        if self.best is None:
            return False
        if node.is_put_off and node.bound > self._tying()[1]:
            return True
        if not self.program.priorities or self.best.optima[0] is None:
            return True
        order = self._order(node.optima)
        return order > 0 or (order == 0 and bool(node.optima) and self.best.status == "unbounded")

    def _offer(self, outcome: Outcome) -> None:
        values = outcome.values if outcome.status == "limit" else None
        if values is not None and np.isinf(self.program.completed(values[: len(self.program.lower)])).any():
            return  # an `abs` of 1e-30 whose argument is on a pole
        order = self._order(outcome.optima)
        if order < 0 or (order == 0 and self.best is not None and self.best.status == "limit" != outcome.status):
            self.best, self._ties, self._fruitful = outcome, [], len(self._unproved)
        elif order == 0 and outcome.values is not None:
            self._ties.append(outcome.values)


def _first_bound(outcome: Outcome) -> float:
    if outcome.losses and not outcome.local:
        return outcome.losses[0]
    return -np.inf if not outcome.bounds or outcome.bounds[0] is None else outcome.bounds[0]
