"""An infeasible model in the user's terms: what conflicts, and what would work."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.problem import Label
from fuzzydsl.errors import FuzzyError, Note, Span
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.host import FailedSolve
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.operations.messages import filled
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.statements.relations import EQUAL_POINTS
from fuzzydsl.run.bisection import Solver, feasibility, quietly
from fuzzydsl.run.compiling import AlphaUse, Compiled, compile_problem
from fuzzydsl.solvers.solution import ConflictEntry, Settings
from fuzzydsl.syntax import nodes

_STEPS = 10_000  # a level is reported to four places
# The search for a level takes 15 more solves, which is only quick on a model this small.
_MOST_TERMS_FOR_SEARCH = 50_000


@dataclass(frozen=True)
class Conflict:
    """One member of a minimal set that cannot all hold: a constraint's entry, or a variable's bound."""

    constraint: str
    index: tuple[Label, ...]
    part: str
    span: Span
    bound: str | None = None

    @staticmethod
    def of(culprit: ConflictEntry) -> Conflict:
        origin = culprit.origin
        return Conflict(origin.name, origin.index.labels(culprit.entry), origin.part, origin.span, culprit.bound)


def advice(compiled: Compiled, culprits: Sequence[ConflictEntry], settings: Settings, solve: Solver) -> list[Note]:
    frame = compiled.frame
    notes = [*_written_advice(frame, culprits), *_unequal_widths(culprits)]
    if sum(len(rows.body.terms.columns) for rows in compiled.problem.rows) <= _MOST_TERMS_FOR_SEARCH:
        names = {culprit.origin.name for culprit in culprits}
        uses = [use for use in compiled.alphas if use.constraint in names and isinstance(use.value, np.ndarray)]
        notes += _workable_levels(frame, uses, quietly(settings), solve)
    return list(dict.fromkeys(notes))


def _written_advice(frame: Frame, culprits: Sequence[ConflictEntry]) -> Iterator[Note]:
    """Each constraint's `else` text, for its first entry in the conflict."""
    for name, culprit in {culprit.origin.name: culprit for culprit in reversed(culprits)}.items():
        node = frame.model.declarations.get(name)
        if isinstance(node, nodes.Constraint) and node.advice is not None:
            rows = loops.declared(Scope(frame), node.loops)
            same = np.ones(rows.scope.count, dtype=bool)
            for own, codes in zip(rows.index.codes, culprit.origin.index.codes, strict=False):
                same &= own == codes[culprit.entry]
            with suppress(FailedSolve):
                yield Note("advice", filled(node.advice, rows.scope.child(np.flatnonzero(same)[:1])))


def _unequal_widths(culprits: Sequence[ConflictEntry]) -> Iterator[Note]:
    points = defaultdict(set)
    for culprit in culprits:
        if culprit.origin.rule == EQUAL_POINTS:
            points[culprit.origin.entry_name(culprit.entry)].add(culprit.origin.part)
    alone = all(culprit.bound or culprit.origin.rule == EQUAL_POINTS for culprit in culprits)
    if alone and (name := next((name for name, parts in points.items() if len(parts) > 1), None)):
        yield Note(
            "widths",
            f"the widths of the two sides of `{name}` cannot balance. A fuzzy `==` makes every point equal, and "
            "adding or subtracting a fuzzy number never narrows one. Try `meets`, `within` or `== ... by expected`",
        )


def _workable_levels(frame: Frame, uses: Sequence[AlphaUse], settings: Settings, solve: Solver) -> Iterator[Note]:
    """For each single level in the conflict, the nearest value at which the whole model is feasible."""
    searched = set()
    for use in uses:
        node, values = use.node, np.asarray(use.value)
        declared = frame.model.declarations.get(node.name) if isinstance(node, nodes.Name) else None
        parameter = declared.name if isinstance(declared, nodes.Param) and declared.loops is None else None
        place = use.constraint, node
        if (parameter or place) in searched or values.min() != values.max():
            continue
        searched.add(parameter or place)

        def works(step: int, place: tuple[str, nodes.Expr] = place, parameter: str | None = parameter) -> bool:
            inputs = {**frame.inputs, **({parameter: step / _STEPS} if parameter else {})}
            fresh = Evaluator(frame.model, inputs, frame.host, frame.outer, frame.fitting)
            with suppress(FuzzyError, FailedSolve):
                trial = compile_problem(fresh, {} if parameter else {place: step / _STEPS})
                return solve(feasibility(trial.problem), settings).status == "solved"
            return False

        for end, relation in ((0, "<="), (_STEPS, ">="), (1, "<="), (_STEPS - 1, ">=")):  # a bell has no cut at 0
            if works(end):
                level = _last_working(works, end, round(float(values[0]) * _STEPS)) / _STEPS
                subject = parameter or f"the alpha level of `{use.constraint}`"
                yield Note("feasible_level", f"the model is feasible for {subject} {relation} {level:g}")
                break


def _last_working(works: Callable[[int], bool], working: int, failing: int) -> int:
    while abs(failing - working) > 1:
        middle = (working + failing) // 2
        working, failing = (middle, failing) if works(middle) else (working, middle)
    return working
