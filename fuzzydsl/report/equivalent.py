"""The crisp equivalent of a model, block by block, with the rule that gave each. A `Notation` writes it down."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import PIECEWISE, Atom, ExactDisjunction, Origin, Priority, Problem, Rows, Variable
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.report.notation import Notation
from fuzzydsl.report.results import size_text
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.lowering.monotonicity import used_atoms
from fuzzydsl.solvers.solution import Settings

# Up to the first number, all are shown; of more, the second number.
_ROWS, _TERMS = (12, 4), (30, 12)


@dataclass(frozen=True)
class Section:
    """`caption` and `step` are plain text, and `lines` are in the notation."""

    step: str
    caption: str
    lines: list[str]
    left_out: int


def equivalent(problem: Problem, settings: Settings, notation: Notation, in_full: bool) -> tuple[str, list[Section]]:
    """A heading, and the sections in the order that a paper would print them."""
    writer = _Writer(problem, settings, notation, in_full)
    sections = [
        *map(writer.variable, problem.variables),
        *map(writer.priority, problem.priorities),
        *map(writer.rows, sorted(problem.rows, key=lambda rows: rows.structural)),
        *map(writer.disjunction, problem.disjunctions, writer.margins),
        *map(writer.atom, writer.atoms),
    ]
    disjunctions = " with disjunctions" * bool(writer.program.disjunctions)
    heading = f"{problem.name}: {writer.program.problem_class}{disjunctions}, {size_text(problem)}"
    return heading, [section for section in sections if section.lines]


class _Writer:
    def __init__(self, problem: Problem, settings: Settings, notation: Notation, in_full: bool) -> None:
        problem = problem.with_lazy_rows()
        self.problem, self.notation, self.in_full = problem, notation, in_full
        self.program = lower(problem, settings)
        self.margins = [disjunction.margin for disjunction in self.program.disjunctions if not disjunction.structural]
        blocks: list[Variable | Atom] = [*problem.variables, *problem.atoms]
        self.blocks = sorted(blocks, key=lambda block: (block.start, block.count))
        self.atoms = used_atoms(problem)
        seen = Counter[str]()
        self.atom_names = {}
        for atom in self.atoms:
            seen[atom.operation] += 1
            self.atom_names[atom] = f"{atom.operation}#{seen[atom.operation]}"  # no name in a model has a `#`

    def variable(self, variable: Variable) -> Section:
        def line(entry: int) -> str:
            start = variable.start + entry * len(variable.parts)
            columns = range(start, start + len(variable.parts))
            bounds = ((self._symbol(each), self.problem.lower[each], self.problem.upper[each]) for each in columns)
            return self.notation.domains(list(bounds), variable.integer)

        return self._section("variables", variable.origin, _parts_rule(variable), variable.count, line)

    def priority(self, priority: Priority) -> Section:
        text = self.notation.goal(priority.maximize, self._sum(priority.value, 0))
        return self._section("objective", priority.origin, priority.origin.rule, 1, lambda _: text)

    def rows(self, rows: Rows) -> Section:
        def line(entry: int) -> str:
            return self._labelled(rows.origin, entry, self._relation(rows.body, entry, rows.sense))

        return self._section("constraints", rows.origin, rows.origin.rule, len(rows.body), line)

    def disjunction(self, disjunction: ExactDisjunction, margins: Floats) -> Section:
        turned = [[(-each.body, "<" if each.strict else "<=") for each in own] for own in disjunction.alternatives]

        def line(entry: int) -> str:
            alternatives = [[self._relation(body, entry, sense) for body, sense in own] for own in turned]
            return self._labelled(
                disjunction.origin, entry, self.notation.either(alternatives, margins[entry].tolist())
            )

        count = len(disjunction.alternatives[0][0].body)
        return self._section("disjunctions", disjunction.origin, disjunction.origin.rule, count, line)

    def atom(self, atom: Atom) -> Section:
        def line(entry: int) -> str:
            if atom.groups is None:
                arguments = [self._sum(argument, entry % len(argument)) for argument in atom.arguments]
            else:
                first, count = atom.groups[entry], atom.groups[entry + 1] - atom.groups[entry]
                shown = self._shown(count, _ROWS)
                arguments = [self._sum(atom.arguments[0], first + each) for each in range(shown)]
                arguments += [self.notation.more(count - shown)] * int(shown < count)
            exponent = 2 if atom.exponents is None else atom.exponents[entry % len(atom.exponents)]
            operation = self.notation.operation(atom.operation, arguments, exponent)
            return self.notation.relation(self._symbol(atom.start + entry), "==", operation)

        return self._section("where", atom.origin, self._treatment(atom), atom.count, line)

    def _treatment(self, atom: Atom) -> str:
        span = atom.origin.span
        if atom.operation not in PIECEWISE:
            is_smooth = any(each.origin.span == span for each in self.program.smooth)
            return "a smooth term, for a nonlinear solver" if is_smooth else "part of a convex quadratic objective"
        if any(disjunction.structural and disjunction.origin.span == span for disjunction in self.program.disjunctions):
            return "not convex here, so a disjunction picks the piece that holds"
        return "convex here, so linear rows hold it exactly"

    def _section(self, step: str, origin: Origin, rule: str, count: int, line: Callable[[int], str]) -> Section:
        shown, span = self._shown(count, _ROWS), origin.span
        name = f"{origin.name}, {origin.part}" if origin.part else origin.name
        caption = f"{name} ({span.source.name}:{span.line})" + (f": {rule}" if rule else "")
        return Section(step, caption, list(map(line, range(shown))), count - shown)

    def _shown(self, count: int, sizes: tuple[int, int]) -> int:
        return count if self.in_full or count <= sizes[0] else sizes[1]

    def _labelled(self, origin: Origin, entry: int, text: str) -> str:
        return self.notation.labelled(self.notation.symbol(origin.name, origin.index.labels(entry), ""), text)

    def _relation(self, body: Affine, entry: int, sense: str) -> str:
        right = -body.constant[entry % len(body.constant)]
        return self.notation.relation(self._sum(body, entry, with_constant=False), sense, self.notation.number(right))

    def _sum(self, value: Affine, entry: int, with_constant: bool = True) -> str:
        start, stop = value.terms.starts[entry : entry + 2]
        shown = self._shown(stop - start, _TERMS)
        terms = list(self._terms(value, start, start + shown))
        constant = value.constant[entry % len(value.constant)] if with_constant else 0.0
        return self.notation.sum(terms, stop - start - shown, constant)

    def _terms(self, value: Affine, start: int, stop: int) -> Iterator[tuple[float, str]]:
        for weight, column in zip(value.terms.weights[start:stop], value.terms.columns[start:stop], strict=True):
            if weight:
                yield weight, self._symbol(column)

    def _symbol(self, column: int) -> str:
        block = self.blocks[bisect_right(self.blocks, column, key=lambda each: each.start) - 1]
        if isinstance(block, Atom):
            return self.notation.symbol(self.atom_names[block], (column - block.start + 1,) * (block.count > 1), "")
        entry, part = divmod(column - block.start, len(block.parts))
        return self.notation.symbol(block.origin.name, block.origin.index.labels(entry), block.parts[part])


def _parts_rule(variable: Variable) -> str:
    """How each point that has no column of its own follows from the columns, as in `low = center - left`."""
    if not variable.count:
        return ""
    formulas = []
    for name, point in variable.points.items():
        if name not in variable.parts:
            terms = point.terms.take(np.arange(1))
            pairs = zip(terms.weights, terms.columns, strict=True)
            named = [(weight, variable.parts[column - variable.start]) for weight, column in pairs if weight]
            formulas.append(f"{name} = {Notation().sum(named, 0, 0.0)}")
    return ", ".join(formulas)
