"""Which new rows the training rows determine.

Where one term is a sum of others in every training row, the coefficients can move together and fit as well. Unless the
model holds them, as a penalty does, the estimate of a new row that breaks such a tie is the solver's whim.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.crisp.problem import Origin, Sense
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import DataError, FuzzyError
from fuzzydsl.evaluate.formulas.formula import Design, Tie
from fuzzydsl.evaluate.frame import Frame, Solved
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.statements import relations
from fuzzydsl.evaluate.statements.objectives import priorities
from fuzzydsl.fuzzy import arithmetic, parts
from fuzzydsl.run.instances import descendants
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.table import Sheet

# These are far apart, so that terms which are only nearly tied, as the powers of a year are, refuse no row.
_TIED, _BROKEN = 1e-11, 1e-6
_UNMOVED, _UNPENALISED, _ROUNDING = 1e-7, 1e-12, 1e-13


def ties_of(design: Design) -> list[Tie]:
    """One for each term that those before it add up to. It is weighted to reach 1, unless it is always 0."""
    matrix, sizes = _scaled(design.x)
    columns, names = np.transpose(np.linalg.qr(matrix, mode="r")), design.x.axes[1].members
    basis, kept = np.zeros_like(columns), list[int]()
    for term, column in enumerate(columns):
        rest, known = column, basis[: len(kept)]
        for _ in range(2):  # the second pass takes out the rounding of the first
            rest = rest - known @ rest @ known
        if (length := np.linalg.norm(rest)) > _TIED * np.linalg.norm(column):
            basis[len(kept)] = rest / length
            kept.append(term)
    if not len(tied := np.setdiff1d(np.arange(len(columns)), kept)):
        return []
    weights, within = np.eye(len(columns))[tied], basis[: len(kept)] @ columns.T
    weights[:, kept] = -np.linalg.solve(np.triu(within[:, kept]), within[:, tied] * np.less.outer(kept, tied)).T
    used = np.abs(weights) > _ROUNDING
    return [dict(zip(names[u], (w / sizes)[u].tolist(), strict=True)) for w, u in zip(weights, used, strict=True)]


def lone_rows(design: Design) -> Bools:
    """The rows that no sum of the others gives, and perhaps a few that one barely does."""
    left, values, _ = np.linalg.svd(_scaled(design.x)[0], full_matrices=False)
    leverages = (left[:, values > _ROUNDING * values[0]] ** 2).sum(axis=1)
    return leverages.reshape(-1, design.table.size).sum(axis=0) > 0.9999


def loose_ties(frame: Frame, design: Design, height: float) -> list[Tie]:
    """The ties of a solved fit, unless its model holds the coefficients. `height` is the size of the response."""
    if not (ties := ties_of(design)):
        return []
    terms = design.x.axes[1]
    # A blend that has no pattern stands for them all.
    step = (1 + np.sqrt(np.arange(len(ties))) % 1) @ _weights(ties, terms) * height / len(ties) ** 0.5
    for frames in ([frame], (instance.frame for _, instance in descendants(frame))):
        if found := [(each, *variable) for each in frames for variable in _coefficients(each, terms, step)]:
            return ties if any(_is_loose(*each, height) for each in found) else []
    return []


def refuse_broken(ties: Sequence[Tie], rows: Array, reads: Mapping[str, Sequence[str]], sheet: Sheet) -> None:
    """`reads` has the headers of the columns behind each term."""
    if not ties:
        return
    matrix, weights = _points(rows), _weights(ties, rows.axes[0])
    broken = np.abs(matrix @ weights.T) > _BROKEN * (1 + np.abs(matrix) @ np.abs(weights.T))
    for row, tie in np.argwhere(broken.reshape(-1, sheet.size, len(ties)).any(axis=0))[:1].tolist():
        terms = rows.axes[0].members[weights[tie] != 0][::-1]
        columns = {header: sheet.column(header) for term in terms for header in reads.get(term, ())}
        cells = [f"{header}={each.take(np.array([row])).typed()[0]}" for header, each in columns.items()]
        values = f"`{':'.join(cells)}`" if 0 < len(cells) <= 6 else "these values"
        raise DataError(
            f"no training row has {values}, and those rows do not determine its estimate",
            place=next((each.place(row) for each in columns.values()), f"{sheet.name}, row {row + 1}"),
            help=f"fit on rows that have it, or leave out the term that gives `{terms[0]}`, which they cannot measure",
        )


def _points(x: Array) -> Floats:
    """The rows at each point of the inputs, one under another."""
    cells = coercion.known(x.cells)
    try:
        points = parts.points(cells)
    except parts.EndlessSupportError:
        points = parts.cut_ends(cells, np.array([0.5]))
    return np.reshape(np.broadcast_arrays(*map(coercion.numbers, points)), (-1, x.axes[-1].size))


def _scaled(x: Array) -> tuple[Floats, Floats]:
    sizes = np.abs(matrix := _points(x)).max(axis=0)
    sizes[sizes == 0] = 1
    return matrix / sizes, sizes


def _weights(ties: Sequence[Tie], terms: LabelSet) -> Floats:
    weights = np.zeros((len(ties), terms.size))
    for row, tie in zip(weights, ties, strict=True):
        row[terms.locate(Labels.of(objects(tie)))] = list(tie.values())
    return weights


def _coefficients(frame: Frame, terms: LabelSet, step: Floats) -> Iterator[tuple[str, Floats]]:
    """Each continuous variable over the terms, with the step of each of its entries."""
    for node in frame.statements(nodes.Var) if isinstance(frame.variables, Solved) else ():
        if isinstance(value := frame.value(node.name), Array) and getattr(node.kind, "name", "") != "binary":
            for labels in value.group().split().labels:
                if (codes := terms.locate(labels)).max(initial=-1) >= 0:
                    yield node.name, np.where(codes < 0, 0, step[codes])


def _is_loose(frame: Frame, name: str, step: Floats, height: float) -> bool:
    """Whether a long step leaves the objective as it is, and a short one either way keeps to the constraints."""
    variables = {node.name: frame.value(node.name) for node in frame.statements(nodes.Var)}
    value, objective = variables[name], frame.model.objective
    assert isinstance(value, Array)
    if isinstance((group := value.group()).items, Compound):
        return True

    def moved(length: float) -> Frame:
        items = arithmetic.add(coercion.known(group.items), length * step)
        return frame.with_solution({**variables, name: Array.of(replace(group, items=items))})

    def keys(at: Frame) -> list[Floats]:
        return list(map(coercion.numbers, priorities(at, objective) if objective else ()))

    def breaches(at: Frame) -> Floats:
        visitor = _Breaches()
        for node in at.statements(nodes.Constraint):
            relations.impose(visitor, node, Scope(at))
        return np.hstack([np.zeros((2, 0)), *visitor.found])

    try:
        if not np.allclose(keys(frame), keys(moved(10)), _UNPENALISED, _TIED * height):
            return False
        excess, sizes = breaches(frame)
        return any((breaches(moved(t))[0] <= excess + _UNMOVED * sizes + _TIED * height).all() for t in (0.01, -0.01))
    except FuzzyError:
        return False  # the model is undefined there


@dataclass(frozen=True)
class _Breaches:
    """For each comparison, by how much it fails, and the size of its sides."""

    found: list[Floats] = field(default_factory=list)

    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None:
        a, b = coercion.numbers(left), coercion.numbers(right)
        excess = np.maximum((a - b) * (sense != ">="), (b - a) * (sense != "<="))
        self.found.append(np.array([excess.clip(0), np.abs(a) + np.abs(b)]))

    def require_any(self, origin: Origin, count: int, alternatives: Sequence[Sequence[relations.Condition]]) -> None:
        pass

    def alpha(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        return value
