"""Whether leaving a row out of a model only takes away that row's terms and constraints, and changes nothing else.

That holds if the objective is `sum(e for i in Obs)`, and if whatever is said of a row `i` reads no other row.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.evaluate.binding import supplies
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.regression.fitting import design_of
from fuzzydsl.regression.row_data import rests_on_rows
from fuzzydsl.syntax import nodes


def row_terms(frame: Frame) -> nodes.ListFor | None:
    """The generator in the objective, if the model is separable."""
    model, objective = frame.model, frame.model.objective
    if objective is None or model.compromise or objective.by is not None or rests_on_rows(frame, objective.goal):
        return None
    terms = _generator(frame, objective.value, "sum")
    if terms is None or len(terms.loops.binders) > 1 or terms.loops.conditions:
        return None
    if not _keeps_encoding(frame):
        return None
    shared: list[nodes.Node] = [model.functions["predict"]]
    shared += [check for check in model.checks if check.stops and not _generator(frame, check.condition, "all")]
    for node in model.declarations.values():
        if isinstance(node, nodes.Var):
            shared.append(node)
        elif isinstance(node, nodes.Constraint) and not _is_by_row(frame, node.loops, node.relation):
            shared += [part for part in (node.loops, node.relation) if part is not None]
    return None if any(rests_on_rows(frame, node) for node in shared) else terms


def _keeps_encoding(frame: Frame) -> bool:
    """A summary such as `mean(x)` changes with every row, and a word that only one row has goes with it."""
    encoding, sheet = design_of(frame).encoding, design_of(frame).table.sheet
    if any(summary is not None for summary in encoding.summaries) or not all(map(sheet.find, encoding.words)):
        return False
    names = [node for node in encoding.formula.walk() if isinstance(node, nodes.Name)]
    if any(rests_on_rows(frame, name) for name in names if frame.function(name) or not sheet.find(name.name)):
        return False
    return all(1 not in np.bincount(sheet.column(name).labels().codes) for name in encoding.words)


def _generator(frame: Frame, node: nodes.Expr, function: str) -> nodes.ListFor | None:
    """The argument of a built-in, if it goes over the rows one by one."""
    match node:
        case nodes.Call(function=nodes.Name() as name, arguments=(nodes.ListFor() as items,)):
            is_builtin = name.name == function and frame.function(name) is None
            return items if is_builtin and _is_by_row(frame, items.loops, items.item) else None
    return None


def _is_by_row(frame: Frame, loops: nodes.Loops | None, body: nodes.Node | None, inside: tuple[str, ...] = ()) -> bool:
    """The first loop is over `Obs`. Its index only picks a row's own entries, and nothing else rests on the rows."""
    if loops is None or getattr(loops.binders[0].over, "name", None) != "Obs":
        return False
    index, roots = loops.binders[0].name, [*loops.binders[1:], *loops.conditions, *filter(None, [body])]
    parts = [part for root in roots for part in root.walk()]
    picks = [
        part
        for part in parts
        if isinstance(part, nodes.Subscript)
        and isinstance(part.target, nodes.Name)
        and isinstance(part.indices[0], nodes.Name)
        and part.indices[0].name == index
        and _has_own_rows(frame, part.target.name, inside)
    ]
    picked = {node for pick in picks for node in (pick.target, pick.indices[0])}
    others = [part for part in parts if isinstance(part, nodes.Name) and part not in picked]
    is_rebound = any(isinstance(part, nodes.Binder) and part.name == index for part in parts)
    return not is_rebound and not any(name.name == index or rests_on_rows(frame, name) for name in others)


def _has_own_rows(frame: Frame, name: str, inside: tuple[str, ...]) -> bool:
    """Whether a declaration's entry for one row stays the same without the others."""
    node = frame.model.declarations.get(name)
    if name in ("x", "y") or name in inside:
        return name not in inside
    if isinstance(node, nodes.Let):
        return _is_by_row(frame, node.loops, node.value, (*inside, name))
    if not isinstance(node, nodes.Param):
        return False
    sources = supplies.layers(frame, node)
    is_given = not any(isinstance(source, nodes.Expr) and rests_on_rows(frame, source) for source in sources)
    return is_given and _is_by_row(frame, node.loops, node.default, (*inside, name))
