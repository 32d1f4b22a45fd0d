"""What a user has changed in a Pyomo model since it was built.

An untouched component is still its arrays. The members of any other are compared, as Pyomo expressions, with those
that the arrays give.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pyomo.core.base.component import ActiveComponent
from pyomo.core.base.constraint import ConstraintData
from pyomo.core.expr.compare import compare_expressions

from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import UsageError
from fuzzydsl.solvers.program import Disjunction
from fuzzydsl.solvers.pyomo.components import untouched
from fuzzydsl.solvers.pyomo.expressions import Key, column_keys
from fuzzydsl.solvers.pyomo.model import PyomoModel, disjuncts_by_entry

_STATEMENTS = ("Constraint", "Objective", "SOSConstraint", "Disjunct", "Disjunction")


@dataclass
class Columns:
    """The state of some Pyomo variables. One that is fixed has its value for both bounds; NaN is no value."""

    lower: Floats
    upper: Floats
    integer: Bools
    values: Floats

    @staticmethod
    def of(variables: Sequence[Any]) -> Columns:
        lower, upper, integer, values = np.array(list(map(_state, variables)), dtype=float).reshape(-1, 4).T
        return Columns(
            np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper), integer > 0, values
        )


@dataclass
class Changes:
    """For each of the built model's constraints, definitions and disjunctions, which entries stand as they were built.

    `others` are the active members that are new or were changed, by their kind of component.
    """

    columns: Columns
    rows: list[Bools] = field(default_factory=list)
    definitions: list[bool] = field(default_factory=list)
    disjunctions: list[Bools] = field(default_factory=list)
    priorities: list[Any] = field(default_factory=list)  # a priority of the program, or else Pyomo's objective
    others: dict[str, list[Any]] = field(default_factory=dict)
    has_any: bool = False


def changes_in(built: PyomoModel) -> Changes:
    program, terms, model = built.program, built.expressions, built.model
    built.require_whole_sets()
    found = Changes(_columns(built))
    kept: set[int] = set()  # the members that the arrays still stand for
    for blocks, component in built.constraints:
        if untouched(component):
            found.rows.append(np.full(sum(len(rows.body) for rows in blocks), _is_in_force(component, model)))
        else:
            found.rows.append(_same_rows(component, relations := terms.rows(blocks), model))
            kept.update(id(component[key]) for key, same in zip(relations, found.rows[-1], strict=True) if same)
    for atom, block, component in built.definitions:
        if untouched(component):
            found.definitions.append(_is_in_force(component, model))
            continue
        relations = terms.definitions(atom, block)
        found.definitions.append(bool(_same_rows(component, relations, model).all()))
        kept.update(id(component[key]) for key in relations if found.definitions[-1])
    for disjunction, disjuncts, component in built.disjunctions:
        found.disjunctions.append(_same_disjunctions(built, disjunction, disjuncts, component, kept))
    for kind, member in _active_members(model, model):
        if id(member) not in kept:
            found.others.setdefault(kind, []).append(member)
    found.priorities = _priorities(built, found.others.pop("Objective", []))
    integer = np.zeros(len(program.lower), dtype=bool)
    for block in program.columns:
        integer[block.start : block.stop] = block.integer
    now, then = vars(found.columns).values(), (program.lower, program.upper, integer)
    found.has_any = not (
        all(map(np.array_equal, now, then))
        and all(same.all() for same in (*found.rows, *found.disjunctions))
        and all(found.definitions)
        and [id(priority) for priority in found.priorities] == [id(priority) for priority in program.priorities]
        and not found.others
        and all(
            each.initial is None
            or np.array_equal(each.initial, found.columns.values[each.start : each.stop], equal_nan=True)
            for each in program.variables
        )
    )
    return found


def _state(variable: Any) -> tuple[float | None, ...]:
    value = variable.value
    if variable.fixed:
        if value is None or np.isnan(value):
            raise UsageError(f"`{variable.name}` is fixed, but has no value", help="give one, as in `.fix(0)`")
        return value, value, variable.is_integer() and value % 1 == 0, value
    if not variable.is_integer() and not variable.is_continuous():
        advice = "use `Reals`, `Integers` or `Binary`, with bounds"
        raise UsageError(f"the domain of `{variable.name}` is neither an interval nor its whole numbers", help=advice)
    try:
        return *variable.bounds, variable.is_integer(), value
    except ValueError:
        raise UsageError(f"a bound of `{variable.name}` is not a number", help="write `None` for no bound") from None


def _columns(built: PyomoModel) -> Columns:
    program = built.program
    count = len(program.lower)
    columns = Columns(program.lower.copy(), program.upper.copy(), np.zeros(count, dtype=bool), np.full(count, np.nan))
    for block, component in built.expressions.variables:
        own = slice(block.start, block.stop)
        columns.integer[own] = block.integer
        columns.values[own] = np.nan if block.initial is None else block.initial
        keys = [] if untouched(component) else column_keys(block)
        if component.parent_block() is not built.model or not all(key in component for key in keys):
            advice = "fix a variable that is not wanted, and give a new one a new name"
            raise UsageError(f"the variable `{block.origin.name}` was removed from the Pyomo model", help=advice)
        if keys:
            state = Columns.of([component[key] for key in keys])
            for name, numbers in vars(state).items():
                getattr(columns, name)[own] = numbers
    return columns


def _is_in_force(component: Any, model: Any) -> bool:
    return component.active and component.parent_block() is model


def _same_rows(component: Any, relations: Mapping[Key, Any], model: Any) -> Bools:
    in_force = _is_in_force(component, model)
    return np.array(
        [in_force and key in component and _is_same(component[key], relation) for key, relation in relations.items()],
        dtype=bool,
    )


def _is_same(row: Any, relation: Any) -> bool:
    return row.active and compare_expressions(row.expr, ConstraintData(relation).expr)


def _same_disjunctions(
    built: PyomoModel, disjunction: Disjunction, disjuncts: Any, component: Any, kept: set[int]
) -> Bools:
    """An indicator variable that anything else refers to is found when that is read."""
    in_force = _is_in_force(component, built.model) and _is_in_force(disjuncts, built.model)
    if untouched(component) and untouched(disjuncts):
        return np.full(len(disjunction), in_force)
    relations = {id(disjuncts[key]): each for key, each in built.expressions.disjuncts(disjunction).items()}
    same = []
    for key, own in disjuncts_by_entry(disjunction, disjuncts).items():
        same.append(
            in_force
            and key in component
            and component[key].active
            and component[key].xor
            and list(map(id, component[key].disjuncts)) == list(map(id, own))
            and all(_is_same_disjunct(disjunct, relations[id(disjunct)]) for disjunct in own)
        )
        if same[-1]:
            kept.update(map(id, [component[key], *own]))
    return np.array(same, dtype=bool)


def _is_same_disjunct(disjunct: Any, relations: Sequence[Any]) -> bool:
    rows = [member for _, member in _active_members(disjunct)]
    is_open = disjunct.active and disjunct.binary_indicator_var.bounds == (0, 1) and not disjunct.indicator_var.fixed
    return is_open and len(rows) == len(relations) and all(map(_is_same, rows, relations))


def _active_members(block: Any, home: Any = None) -> Iterator[tuple[str, Any]]:
    """The statements of a block and of the blocks inside it, but for those of untouched components still at `home`."""
    for component in list(block.component_objects(descend_into=False)):
        kind = component.ctype.__name__
        if not isinstance(component, ActiveComponent) or (block is home and untouched(component)):
            continue
        if not component.active or kind == "Suffix" or getattr(component, "is_guard", False):
            continue
        members = [member for member in component.values() if member.active]
        if kind == "Block":
            yield from (each for member in members for each in _active_members(member))
        elif kind in _STATEMENTS:
            yield from ((kind, member) for member in members)
        elif members:
            advice = "write it as constraints, for example with one of Pyomo's transformations, or deactivate it"
            raise UsageError(f"`{component.name}` is a {kind}, which cannot be solved", help=advice)


def statements_of(disjunct: Any) -> list[Any]:
    """The constraints that hold if the disjunct is chosen."""
    members = list(_active_members(disjunct))
    for kind, member in members:
        if kind != "Constraint":
            advice = "a disjunct may hold only constraints; apply a transformation such as `gdp.bigm` first"
            raise UsageError(f"`{member.name}` is a {kind} inside a disjunct, which cannot be solved", help=advice)
    return [member for _, member in members]


def _priorities(built: PyomoModel, others: Sequence[Any]) -> list[Any]:
    """The active objective. The later priorities follow the first, for as long as that is as it was built."""

    def as_built(priority: Any, component: Any) -> Any:
        if untouched(component):
            return priority
        expression, sense = built.expressions.objective(priority)
        return priority if component.sense == sense and compare_expressions(component.expr, expression) else component

    own = list(zip(built.program.priorities, built.objectives, strict=True))
    own = [(priority, component) for priority, component in own if component.parent_block() is built.model]
    active = [*others, *(component for _, component in own if untouched(component) and component.active)]
    if len(active) > 1:
        names = " and ".join(f"`{each.name}`" for each in active[:2])
        raise UsageError(f"the objectives {names} are both active", help="call `.deactivate()` on all but one")
    first = [next((as_built(*pair) for pair in own if pair[1] is each), each) for each in active]
    if first and built.program.priorities and first[0] is built.program.priorities[0]:
        return [*first, *(as_built(*pair) for pair in own[1:])]
    return first
