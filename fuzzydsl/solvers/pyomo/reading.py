"""A Pyomo model that a user has changed, as a crisp problem of its own.

Its variables are the file's and those that were added. The columns of an atom whose definition stands become that atom
again, so that lowering finds out afresh what is convex and what needs a disjunction. What is as it was built comes
from the arrays, and the rest from Pyomo's expressions.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.common.modeling import unique_component_name

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp, joined, substituted, summed, without_fixed
from fuzzydsl.crisp.forms import columns_behind
from fuzzydsl.crisp.problem import PIECEWISE, Atom, Index, Origin, Problem, Sense, Variable, numbered
from fuzzydsl.crisp.sparse import Floats, Ints, offsets_of
from fuzzydsl.errors import ModelError, Source, Span
from fuzzydsl.solvers.program import ProgramObjective
from fuzzydsl.solvers.pyomo.changes import Changes, Columns, statements_of
from fuzzydsl.solvers.pyomo.components import untouched
from fuzzydsl.solvers.pyomo.copies import Copies, are_partial, is_never_defined
from fuzzydsl.solvers.pyomo.expressions import column_keys
from fuzzydsl.solvers.pyomo.model import PyomoModel, disjuncts_by_entry
from fuzzydsl.solvers.pyomo.terms import CONSTANT, TermReader, Terms, affine_of, applied, combined, terms_of
from fuzzydsl.solvers.reductions.lifting import Functions


class EditedProblem:
    """`problem` is what the Pyomo model now says. `added` are the variables that the file does not have."""

    def __init__(self, built: PyomoModel, changes: Changes) -> None:
        self.problem = Problem(built.program.name, _origin(built.program.name))
        self.added: list[tuple[Variable, list[Any]]] = []
        self.extends: dict[str, str] = {}  # for added entries of a variable of the file, its name
        self._built, self._changes = built, changes
        self._reader = TermReader(self.problem, self._terms_of_variable)
        self._known: dict[int, Terms] = {}  # by the identity of Pyomo's variable
        self._starts: list[tuple[Variable, Floats]] = []
        self._undefined: dict[int, ModelError] = {}  # by the column that stands in
        self._defined = self._standing_atoms()
        self._image = self._read_columns()  # each of the program's columns, in the problem's
        self._unread = {id(component): block for block, component in built.expressions.variables}
        self._read_rows()
        for priority in changes.priorities:
            self._read_priority(priority)
        for ordered_set in changes.others.get("SOSConstraint", ()):
            self._read_ordered_set(ordered_set)
        self._read_disjunctions()
        if self._undefined:
            self._refuse_undefined()

    @property
    def hint(self) -> Floats:
        """The values that Pyomo's variables hold."""
        values = np.full(self.problem.column_count, np.nan)
        for variable, own in self._starts:
            values[variable.start : variable.stop] = own
        return values

    @property
    def widened(self) -> dict[str, tuple[Floats, Floats]]:
        """The wider of the old and the new bounds, for each of the file's variables that may now go beyond its own."""
        program, now = self._built.program, self._changes.columns
        lower, upper = np.minimum(now.lower, program.lower), np.maximum(now.upper, program.upper)
        beyond = (lower < program.lower) | (upper > program.upper)
        blocks = {each.origin.name: slice(each.start, each.stop) for each in program.variables}
        return {name: (lower[own], upper[own]) for name, own in blocks.items() if beyond[own].any()}

    @property
    def keeps_meaning(self) -> bool:
        """Whether the objective, the auxiliaries and the variables' kinds and bounds still mean what they did."""
        built, changes, program = self._built, self._changes, self._built.program
        names = {each.origin.name for each in program.variables}
        pairs = zip(built.constraints, changes.rows, strict=True)
        changed = [rows for (blocks, _), same in pairs if not same.all() for rows in blocks]
        return (
            list(map(id, changes.priorities[:1])) == list(map(id, program.priorities[:1]))
            and self.has_every_atom
            and not any(rows.structural or rows.origin.name in names for rows in changed)
            and not self.widened
        )

    @property
    def rewritten(self) -> list[Origin]:
        """The file's blocks of rows that have a changed or an added member."""
        changed = {row.parent_component().name for row in self._changes.others.get("Constraint", ())}
        return [rows.origin for blocks, own in self._built.constraints if own.name in changed for rows in blocks]

    @property
    def has_every_atom(self) -> bool:
        """Otherwise the rows of one were changed, and stand with whatever the old bounds put in them."""
        return len(self._defined) == len(self._built.program.atoms)

    def program_values(self, values: Floats) -> Floats:
        """A point of the problem, in the columns of the program that the Pyomo model was built from."""
        return self._image.at(values)

    def _standing_atoms(self) -> dict[tuple[str, Span], Atom]:
        """The atoms whose rows and disjunctions are all as they were built."""
        built, changes = self._built, self._changes
        origins = [blocks[0].origin for blocks, _ in built.constraints]
        origins += [each.origin for each, _, _ in built.disjunctions]
        origins += [block.origin for _, block, _ in built.definitions]
        same = [each.all() for each in (*changes.rows, *changes.disjunctions)] + changes.definitions
        changed = {_owner(origin) for origin, is_same in zip(origins, same, strict=True) if not is_same}
        pairs = zip(built.program.auxiliaries, built.program.atoms, strict=False)
        return {_owner(block.origin): atom for block, atom in pairs if _owner(block.origin) not in changed}

    def _read_columns(self) -> Affine:
        program, state, problem = self._built.program, self._changes.columns, self.problem
        self._image = Affine.of(problem, np.zeros(0))
        for block in program.columns:
            own = Columns(*(numbers[block.start : block.stop] for numbers in vars(state).values()))
            if (atom := self._defined.get(_owner(block.origin))) is None:
                variable = self._add_variable(block.origin, block.parts, own)
                value = Affine.columns(problem, np.arange(variable.start, variable.stop))
            else:
                value = self._atom(atom, block, own)
            self._image = Affine.of(problem, joined([self._image, value]))
            if atom is None:
                variable.points.update({name: self._moved(point) for name, point in block.points.items()})
        return self._image

    def _add_variable(self, origin: Origin, parts: tuple[str, ...], state: Columns) -> Variable:
        is_fixed_whole = (state.lower == state.upper) & (state.lower == state.lower.round())
        integer = bool(state.integer.any() and (state.integer | is_fixed_whole).all())
        variable = self.problem.add_variable(origin, parts, state.lower, state.upper, integer)
        self._starts.append((variable, state.values))
        if not integer:
            self._keep_whole(origin, Affine.columns(self.problem, np.arange(variable.start, variable.stop)), state)
        return variable

    def _keep_whole(self, origin: Origin, value: Affine, state: Columns) -> None:
        """A block of columns is integer as a whole, so single entries are tied to integers of their own."""
        if len(entries := np.flatnonzero(state.integer)):
            origin = Origin(f"{origin.name}_whole", origin.span, numbered(len(entries)))
            whole = self.problem.add_variable(origin, ("",), state.lower[entries], state.upper[entries], True)
            body = value.take(entries) - Affine.columns(self.problem, np.arange(whole.start, whole.stop))
            self.problem.add_rows(origin, body, "==", structural=True)

    def _atom(self, atom: Atom, block: Variable, state: Columns) -> Affine:
        """An atom's columns. The bounds that they were built with follow from the old ones of its arguments."""
        self.problem.site, program = atom.origin, self._built.program
        arguments = [without_fixed(self._moved(argument)) for argument in atom.arguments]
        try:
            value = Affine.of(self.problem, (_piecewise if atom.operation in PIECEWISE else applied)(atom, *arguments))
        except ModelError as error:
            error.span = error.span or atom.origin.span
            value = self._partly_undefined(atom, Affine.of(self.problem, arguments[0]), error)
        limits: dict[Sense, tuple[Floats, Floats]] = {
            ">=": (state.lower, program.lower),
            "<=": (state.upper, program.upper),
        }
        for sense, (limit, built) in limits.items():
            if len(entries := np.flatnonzero(np.isfinite(limit) & (limit != built[block.start : block.stop]))):
                self.problem.add_rows(_at(block.origin, entries), value.take(entries) - limit[entries], sense)
        self._keep_whole(block.origin, value, state)
        return value

    def _partly_undefined(self, atom: Atom, argument: Affine, error: ModelError) -> Affine:
        """Fixed variables may leave a term undefined in a deactivated row. A new variable is then its argument."""
        if atom.operation in PIECEWISE or len(atom.arguments) > 1:
            raise error
        with np.errstate(all="ignore"):
            numbers = Functions.of(atom).values(argument.constant, argument.constant)
        if not (is_undefined := (argument.terms.counts == 0) & ~np.isfinite(numbers)).any():
            raise error
        origin = Origin(f"{atom.origin.name}_undefined", atom.origin.span)
        column = self.problem.add_variable(origin, ("",), np.ones(1), np.full(1, 2.0), False).start
        self._undefined[column] = error
        stand_in = Affine.columns(self.problem, np.full(is_undefined.sum(), column))
        return Affine.of(self.problem, applied(atom, atoms.placed(is_undefined, stand_in, argument)))

    def _refuse_undefined(self) -> None:
        problem = self.problem
        read = columns_behind(problem, problem.stated + [each.value for each in problem.priorities])
        for column in np.intersect1d(read, list(self._undefined)).tolist():
            raise self._undefined[column]

    def _moved(self, value: Affine) -> Affine:
        """An expression in the program's columns, in the problem's."""
        return substituted(value, self._image)

    def _terms_of_variable(self, variable: Any) -> Terms:
        component = variable.parent_component()
        if (block := self._unread.pop(id(component), None)) is not None:
            terms = terms_of(self._image.take(np.arange(block.start, block.stop)))
            self._known.update(zip((id(component[key]) for key in column_keys(block)), terms, strict=True))
        if id(variable) not in self._known:
            if component is None or variable.model() is not self._built.model.model():
                message = f"the variable `{variable.name}` is not part of this Pyomo model"
                advice = "use this model's own variables: a clone, and each call of `to_pyomo`, has new ones"
                raise ModelError(message, self.problem.site.span, help=advice)
            members = [each for each in component.values() if id(each) not in self._known]
            name = component.name
            if owner := next((own for own, each in self._built.expressions.variables if each is component), None):
                name = unique_component_name(self._built.model, f"{name}_added")
                self.extends[name] = owner.origin.name
            block = self._add_variable(_origin(name, members), ("",), Columns.of(members))
            block.points[""] = Affine.columns(self.problem, np.arange(block.start, block.stop))
            self._known.update({id(each): {column: 1.0} for column, each in enumerate(members, block.start)})
            self.added.append((block, members))
        return self._known[id(variable)]

    def _read_rows(self) -> None:
        for (blocks, _), same in zip(self._built.constraints, self._changes.rows, strict=True):
            offsets = offsets_of(np.array([len(rows.body) for rows in blocks]))
            for rows, own in zip(blocks, np.split(same, offsets[1:-1]), strict=True):
                if _owner(rows.origin) not in self._defined and len(entries := np.flatnonzero(own)):
                    body = self._moved(rows.body.take(entries))
                    limit = None if rows.limit is None else np.broadcast_to(rows.limit, len(own))[entries]
                    self.problem.add_rows(_at(rows.origin, entries), body, rows.sense, rows.structural, limit)
        for _, members in groupby(self._changes.others.get("Constraint", ()), lambda row: id(row.parent_component())):
            self._read_constraint(list(members))

    def _read_constraint(self, members: Sequence[Any]) -> None:
        name = members[0].parent_component().name
        sides = [(member, *side) for member in members for side in self._sides(member)]
        senses = list(dict.fromkeys(sense for _, sense, _ in sides))
        for sense in senses:
            own = [(member, body) for member, each, body in sides if each == sense]
            part = {">=": "lower", "<=": "upper", "==": ""}[sense] if len(sides) > len(members) else ""
            origin = replace(_origin(name, [member for member, _ in own]), part=part)
            self.problem.add_rows(origin, affine_of(self.problem, [body for _, body in own]), sense)

    def _sides(self, row: Any, reader: TermReader | None = None) -> list[tuple[Sense, Terms]]:
        """The row as `body sense 0`, once for each side that it has."""
        self.problem.site = _origin(row.name)
        body, lower, upper = self._reader.evaluated(lambda: (row.body, row.lb, row.ub))
        body = (reader or self._reader).terms(body)
        limits: dict[Sense, float | None] = {"==": lower} if lower == upper else {">=": lower, "<=": upper}
        return [(s, combined([(1, body), (-limit, {CONSTANT: 1})])) for s, limit in limits.items() if limit is not None]

    def _read_priority(self, priority: Any) -> None:
        if isinstance(priority, ProgramObjective):
            self.problem.site, value = priority.origin, self._moved(priority.value)
            if priority.squares is not None:
                squares = atoms.power(without_fixed(self._moved(priority.squares)), np.array([2.0]))
                value = value + summed(squares, np.array([0, len(priority.squares)])) * priority.sign
            self.problem.add_priority(priority.origin, value, priority.maximize)
        else:
            self.problem.site = origin = _origin(priority.name)
            value = affine_of(self.problem, [self._reader.terms(priority.expr)])
            self.problem.add_priority(origin, value, not priority.is_minimizing())

    def _read_ordered_set(self, ordered_set: Any) -> None:
        """Add a special ordered set of type k as a disjunction: all but some k neighbours are 0."""
        members = [self._reader.terms(each) for each, _ in sorted(ordered_set.get_items(), key=lambda item: item[1])]
        zero = [[self._condition(each), self._condition(combined([(-1, each)]))] for each in members]
        if len(members) > (k := ordered_set.level):
            others = [zero[:first] + zero[first + k :] for first in range(len(members) - k + 1)]
            alternatives = [[condition for pair in each for condition in pair] for each in others]
            self.problem.add_disjunction(_origin(ordered_set.name), alternatives)

    def _read_disjunctions(self) -> None:
        others = self._changes.others
        for disjunct in others.get("Disjunct", ()):
            self._read_disjunct(disjunct)
        for disjunction in others.get("Disjunction", ()):
            self._read_disjunction(disjunction)
        for (each, disjuncts, component), same in zip(
            self._built.disjunctions, self._changes.disjunctions, strict=True
        ):
            by_entry = {} if untouched(disjuncts) else disjuncts_by_entry(each, disjuncts)
            for entry, (key, own) in enumerate(by_entry.items()):
                if same[entry] and any(id(disjunct.binary_indicator_var) in self._known for disjunct in own):
                    same[entry] = False  # something refers to an indicator, which the arrays do not have
                    for disjunct in own:
                        self._read_disjunct(disjunct)
                    self._read_disjunction(component[key])
            entries = np.flatnonzero(same)
            if len(entries) and _owner(each.origin) not in self._defined:
                bodies = [[(self._moved(c.body.take(entries)), c.strict) for c in a] for a in each.alternatives]
                self.problem.add_disjunction(_at(each.origin, entries), bodies)

    def _read_disjunct(self, disjunct: Any) -> None:
        """Either its indicator is 0, or its constraints hold."""
        signs = {">=": (1,), "<=": (-1,), "==": (1, -1)}
        sides = [side for row in statements_of(disjunct) for side in self._optional_sides(row)]
        holding = [self._condition(combined([(sign, body)])) for sense, body in sides for sign in signs[sense]]
        if holding:
            off = self._condition(self._reader.terms(-disjunct.binary_indicator_var))
            self.problem.add_disjunction(_origin(disjunct.name), [[off], holding])

    def _optional_sides(self, row: Any) -> list[tuple[Sense, Terms]]:
        """Those of a row in a disjunct. If it is never defined, it never holds."""
        problem, copies = self.problem, Copies(self.problem)
        never: list[tuple[Sense, Terms]] = [(">=", {CONSTANT: -1.0})]
        try:
            sides = self._sides(row)
            columns = affine_of(problem, [body for _, body in sides]).terms.columns
            if problem.are_variables(columns).all() or not are_partial(problem.atoms):
                return sides
            # What that reading required of the terms' arguments must hold only for the copies.
            problem.rows = [each for each in problem.rows if each.origin.span is not problem.site.span]
            sides = self._sides(row, TermReader(problem, lambda each: copies.of(self._terms_of_variable(each))))
        except atoms.DomainError:
            return never
        is_never_met = is_never_defined(affine_of(problem, [body for _, body in sides]))
        return never if is_never_met else [*sides, *(("==", tie) for tie in copies.ties)]

    def _read_disjunction(self, disjunction: Any) -> None:
        chosen = self._reader.terms(pyo.quicksum(each.binary_indicator_var for each in disjunction.disjuncts) - 1)
        self.problem.add_rows(
            _origin(disjunction.name), affine_of(self.problem, [chosen]), "==" if disjunction.xor else ">="
        )

    def _condition(self, body: Terms) -> tuple[Crisp, bool]:
        return affine_of(self.problem, [body]), False


def _owner(origin: Origin) -> tuple[str, Span]:
    """What an auxiliary's columns, rows and disjunctions share. A name alone may be the user's too."""
    return origin.name.removesuffix("_def").removesuffix("_ceiling"), origin.span


def _piecewise(atom: Atom, argument: Crisp) -> Crisp:
    """A maximum; or else the argument's part above 0 and its part below 0, entry by entry."""
    if atom.groups is not None:
        return atoms.group_maximum(argument, atom.groups)
    above = (atoms.absolute(argument) + argument) / 2 if atom.operation == "abs" else atoms.positive_part(argument)
    return joined([above, above - argument]).take(np.arange(2 * atom.count).reshape(2, -1).T.ravel())


def _at(origin: Origin, entries: Ints) -> Origin:
    return replace(origin, index=origin.index.take(entries))


def _origin(name: str, members: Iterable[Any] = ()) -> Origin:
    """For something that only the Pyomo model has, or some members of it."""
    keys = [key if isinstance(key := member.index(), tuple) else (key,) for member in members]
    if len(set(map(len, keys))) > 1:
        keys = [(str(key),) for key in keys]
    labels = () if keys == [(None,)] else tuple(np.fromiter(each, dtype=object) for each in zip(*keys, strict=True))
    index = Index(labels, tuple(np.arange(len(keys)) for _ in labels))
    return Origin(name, Span(Source("Pyomo model", name), 0, len(name)), index)
