"""A program as a Pyomo model with the file's own names and labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.core.expr import LinearExpression, MonomialTermExpression

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom, Index, Problem, Rows, Variable
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.deferred import Arguments, deferred, expand
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.program import PIECEWISE, Disjunction, Objective, Program
from fuzzydsl.solvers.solution import Settings

Key = tuple[Any, ...]

_SUFFIXES = ("dual", "rc", "slack")  # solver interfaces take components of these names for suffixes


def to_pyomo(problem: Problem, settings: Settings | None = None) -> pyo.ConcreteModel:
    """A model of ordinary components, to print, change and solve with any Pyomo solver.

    A fuzzy variable `A` is indexed by its labels and part, and `A_points` holds its points. Choices are `pyomo.gdp`
    disjunctions. Each priority level is an objective, and the first is active. A name that Pyomo reserves, such as
    `load`, gets an underscore at its end.
    """
    import pyomo.environ  # noqa: F401  (registers the solvers, writers and transformations)

    from fuzzydsl.solvers.binaries import with_ceilings

    program = with_ceilings(lower(problem, settings or Settings()))
    built = PyomoModel(program)
    built.expand()
    for variable in program.variables:
        if variable.parts != ("",):
            built.add_points(variable)
    for choice in program.choices:
        built.add_disjunctions(choice)
    return built.model


class PyomoModel:
    """The `ConcreteModel` of a program without its choices, and the way from columns and rows to its components."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.model = pyo.ConcreteModel(name=program.name)
        # The components must not refer back to this object: a cycle would keep large arrays alive after a solve.
        self._terms = terms = _Expressions()
        self._constraints = []
        for block in program.columns:
            bounds = program.lower[block.start : block.stop], program.upper[block.start : block.stop]
            indexed = block.count != 1 or block.parts != ("",) or bool(block.origin.index.codes)
            component = deferred(pyo.Var, indexed, (block, *bounds), partial(_variable, block, *bounds, indexed))
            terms.variables.append(self.add(block.origin.name, component))
        for number, level in enumerate(program.levels, 1):
            name = level.origin.name if number == 1 else f"{level.origin.name}_{number}"
            component = self.add(name, deferred(pyo.Objective, False, level, partial(terms.objective, level)))
            if number > 1:
                component.deactivate()
        for (name, structural), group in groupby(program.rows, lambda rows: (rows.origin.name, rows.structural)):
            blocks = list(group)
            indexed = len(blocks) > 1 or len(blocks[0].body) != 1 or bool(blocks[0].origin.index.codes)
            component = deferred(pyo.Constraint, indexed, blocks, partial(terms.rows, blocks, indexed))
            self._constraints.append(self.add(f"{name}_order" if structural and self._has(name) else name, component))
        for atom, block in zip(program.atoms, program.auxiliaries, strict=False):
            if atom.operation not in PIECEWISE:
                component = deferred(pyo.Constraint, atom.count > 1, atom, partial(terms.definition, atom))
                self.add(f"{block.origin.name}_def", component)

    def expand(self) -> None:
        for component in list(self.model.component_objects()):
            expand(component)

    @property
    def columns(self) -> list[Any]:
        """Pyomo's variable for each column."""
        return self._terms.columns

    @property
    def rows(self) -> list[Any]:
        """Pyomo's constraint for each row."""
        return [row for component in self._constraints for row in component.values()]

    def add_points(self, variable: Variable) -> None:
        labels = _labels(variable.origin.index, variable.count)
        points = {name: self._terms.affine(point.expanded(variable.count)) for name, point in variable.points.items()}
        members = {(*key, name): points[name][entry] for entry, key in enumerate(labels) for name in points}
        positional, keywords = _indexed(list(members), list(members.values()))
        self.add(f"{variable.origin.name}_points", pyo.Expression(*positional, **keywords))

    def add_disjunctions(self, choice: Disjunction) -> None:
        from pyomo import gdp

        bodies = [list(map(self._terms.affine, choice.bodies(k))) for k in range(len(choice.alternatives))]
        members = [[[body[entry] >= 0 for body in each] for each in bodies] for entry in range(len(choice))]
        keys = _labels(choice.origin.index, len(choice))
        positional, keywords = _indexed(keys, members) if keys != [()] else ((), {"expr": members[0]})
        # Alternatives may overlap, but choosing exactly one of them loses no point.
        self.add(f"{choice.origin.name}_choice", gdp.Disjunction(*positional, **keywords))

    def _has(self, name: str) -> bool:
        return name in vars(self.model) or hasattr(pyo.ConcreteModel, name) or name in _SUFFIXES

    def add(self, name: str, component: Any) -> Any:
        """Add a component under the name, with underscores after it if it is taken."""
        while self._has(name):
            name += "_"
        self.model.add_component(name, component)
        return component


class _Expressions:
    """Arrays as Pyomo expressions, and as the arguments of Pyomo's components."""

    def __init__(self) -> None:
        self.variables: list[Any] = []

    @cached_property
    def columns(self) -> list[Any]:
        return [column for component in self.variables for column in component.values()]

    def linear(self, terms: SparseRows) -> list[Any]:
        columns = self.columns
        entries = zip(terms.weights.tolist(), terms.columns.tolist(), strict=True)
        monomials = [
            columns[j] if weight == 1 else MonomialTermExpression((weight, columns[j])) for weight, j in entries
        ]
        return [LinearExpression(monomials[start:stop] or [0]) for start, stop in pairwise(terms.starts.tolist())]

    def affine(self, value: Affine) -> list[Any]:
        return [terms + c for terms, c in zip(self.linear(value.terms), value.constant.tolist(), strict=True)]

    def objective(self, level: Objective) -> Arguments:
        expression = self.affine(level.value)[0]
        if level.squares is not None:
            expression = expression + level.sign * pyo.quicksum(term**2 for term in self.affine(level.squares))
        return (), {"expr": expression, "sense": pyo.maximize if level.maximize else pyo.minimize}

    def rows(self, blocks: Sequence[Rows], indexed: bool) -> Arguments:
        keys: list[Key] = []
        members: list[Any] = []
        for rows, part in zip(blocks, _distinct_parts(blocks), strict=True):
            keys += [(*key, *part) for key in _labels(rows.origin.index, len(rows.body))]
            for terms, limit in zip(self.linear(rows.body.terms), (0 - rows.body.constant).tolist(), strict=True):
                members.append(
                    {"<=": (None, terms, limit), ">=": (limit, terms, None), "==": (terms, limit)}[rows.sense]
                )
        return _indexed(keys, members) if indexed else ((), {"expr": members[0]})

    def definition(self, atom: Atom) -> Arguments:
        exponents = np.full(atom.count, 2.0) if atom.exponents is None else atom.exponents
        operations: dict[str, Callable[..., Any]] = {"exp": pyo.exp, "log": pyo.log, "product": lambda a, b: a * b}
        arguments = [self.affine(argument) for argument in atom.arguments]
        if atom.operation not in operations:
            arguments.append(exponents.tolist())
        results = map(operations.get(atom.operation, pow), *arguments)
        members = [self.columns[column] == result for column, result in enumerate(results, atom.start)]
        return _indexed(_labels(Index(), atom.count), members) if atom.count > 1 else ((), {"expr": members[0]})


def _variable(block: Variable, lower: Floats, upper: Floats, indexed: bool) -> Arguments:
    binary = block.integer and bool((lower == 0).all() and (upper == 1).all())
    domain = pyo.Binary if binary else pyo.Integers if block.integer else pyo.Reals
    bounds = list(zip(*(np.where(np.isinf(ends), None, ends).tolist() for ends in (lower, upper)), strict=True))  # type: ignore[call-overload]
    if not indexed:
        return (), {"domain": domain, "bounds": bounds[0]}
    parts = [(part,) if part else () for part in block.parts]
    keys = [(*key, *part) for key in _labels(block.origin.index, block.count) for part in parts]
    positional, keywords = _indexed(keys, bounds)
    return positional, {"domain": domain, "bounds": keywords["rule"]}


def _labels(index: Index, count: int) -> list[Key]:
    if index.codes:
        return list(zip(*index.columns(), strict=True))
    return [()] if count == 1 else [(number,) for number in range(1, count + 1)]


def _distinct_parts(blocks: Sequence[Rows]) -> list[Key]:
    """What to add to the labels to tell one statement's blocks apart."""
    if len(blocks) == 1:
        return [()]
    parts = [rows.origin.part for rows in blocks]
    return [(part if part and parts.count(part) == 1 else f"{part}{n}",) for n, part in enumerate(parts, 1)]


def _indexed(keys: Sequence[Key], members: Sequence[Any]) -> Arguments:
    if len(set(keys)) < len(keys):
        keys = [(*key, number) for number, key in enumerate(keys, 1)]
    by_key = dict(zip(keys, members, strict=True))
    sizes = set(map(len, keys))
    labels = [key[0] if len(key) == 1 else key for key in keys]
    index_set = pyo.Set(initialize=labels, dimen=sizes.pop() if len(sizes) == 1 else None)
    return (index_set,), {"rule": lambda _, *key: by_key[key]}
