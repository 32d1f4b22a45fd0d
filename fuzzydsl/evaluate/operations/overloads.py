"""Choosing among the definitions of a function or an operator by the kinds of its arguments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.errors import DataError, ModelError, listing
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.kinds import KINDS, ValueKind
from fuzzydsl.resolve.arguments import signature_of, takes
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels
from fuzzydsl.values.ragged import Hesitant
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value

# An argument with no stated kind fits worse than any widening.
_ANY = len(KINDS)
_UNREAD = ValueKind("a cell")


@dataclass(frozen=True)
class Overload:
    """A definition that fits, its arguments in order, and how far each must widen."""

    owner: Frame
    function: nodes.Def
    arguments: tuple[Value | None, ...]
    widening: tuple[int, ...]

    @property
    def is_exact(self) -> bool:
        return all(steps in (0, _ANY) for steps in self.widening)


def overloads_of(frame: Frame, name: str) -> list[tuple[Frame, nodes.Def]]:
    """The definitions of a name that state kinds, each with the frame that owns it."""
    found = []
    for model, function in frame.model.overloads(name):
        owner = frame
        while owner.model is not model and owner.outer is not None:
            owner = owner.outer
        found.append((owner, function))
    return found


def best_overload(
    frame: Frame, name: str, values: Sequence[Value], named: Mapping[str, Value], has_last_resort: bool = True
) -> Overload | None:
    """The definition that fits every argument at least as closely as any other does.

    A cell of a table takes the declared kind that a definition asks for, if nothing else can read it.
    """
    candidates = overloads_of(frame, name)
    kinds = [kind_of(value) for value in (*values, *named.values())] if candidates else []
    fitting = [found for owner, node in candidates if (found := _fitted(owner, node, values, named, kinds))]
    cells = [isinstance(value, Cells) for value in (*values, *named.values())]
    if candidates and not fitting and any(cells):
        unread = [is_cell and not (has_last_resort and kind) for is_cell, kind in zip(cells, kinds, strict=True)]
        kinds = [_UNREAD if is_unread else kind for is_unread, kind in zip(unread, kinds, strict=True)]
        fitting = [found for owner, node in candidates if (found := _fitted(owner, node, values, named, kinds))]
    best = [one for one in fitting if all(np.less_equal(one.widening, other.widening).all() for other in fitting)]
    if len(best) == 1 or not fitting:
        return best[0] if best else None
    rivals = listing(f"`{each.function.key}`" for each in best or fitting)
    advice = "put the cells in a `param` of their kind" if _UNREAD in kinds else f"write `{heading(name, kinds)} = ...`"
    raise ModelError(f"several definitions fit equally well: {rivals}", help=advice)


class UndefinedError(ModelError):
    """A function or an operator has no definition for the kinds of its arguments."""


def undefined(frame: Frame, name: str, values: Sequence[Value]) -> UndefinedError:
    kinds = list(map(kind_of, values))
    described = " and ".join(f"`{kind.name}`" if kind else "this value" for kind in kinds) or "no arguments"
    error = UndefinedError(f"`{name}` is not defined for {described}", help=f"write `{heading(name, kinds)} = ...`")
    if known := [f"`{node.key}`" for _, node in overloads_of(frame, name)]:
        error.trail.append(f"there are definitions of {listing(known)}")
    return error


def kind_of(value: Value) -> ValueKind | None:
    """Of an indexed value, that of its entries."""
    if isinstance(value, Array):
        cells = value.cells
        value = cells if isinstance(cells, np.ndarray | Affine | Fuzzy | Compound) else value.group().leaves().items
    with suppress(DataError):
        value = coercion.natural(value)
    match value:
        case Compound():
            return value.kind
        case Fuzzy():
            return KINDS.get(value.kind) or ValueKind(value.kind)
        case Affine():
            return KINDS["real"]
        case np.ndarray():
            return KINDS[{"b": "bool", "O": "text"}.get(value.dtype.kind, "real")]
        case Labels():
            return KINDS["text" if value.set.parts or np.isnan(value.set.numbers).any() else "real"]
        case Hesitant():
            return KINDS["hesitant"]
    return None


def _fitted(
    owner: Frame,
    function: nodes.Def,
    values: Sequence[Value],
    named: Mapping[str, Value],
    kinds: Sequence[ValueKind | None],
) -> Overload | None:
    if not takes(signature_of(function), len(values), named):
        return None
    formals = {formal.name: formal for formal in function.formals}
    names, widening = [*list(formals)[: len(values)], *named], []
    for name, kind in zip(names, kinds, strict=True):
        wanted = owner.model.kind(formals[name].kind)
        if wanted is None or wanted == kind or (kind is _UNREAD and wanted.fields):
            widening.append(_ANY if wanted is None else 0)
        elif kind is not None and wanted.name in kind.widens_to:
            widening.append(1 + kind.widens_to.index(wanted.name))
        else:
            return None
    given = dict(zip(names, (*values, *named.values()), strict=True))
    return Overload(owner, function, tuple(map(given.get, formals)), tuple(widening))


def heading(name: str, kinds: Sequence[ValueKind | None]) -> str:
    letters = ["k" if kind is KINDS["real"] and len(kinds) == 2 else None for kind in kinds]
    others = iter("abcdefghijlmnopqrstuvwxyz" * len(kinds))
    letters = [next(others) if letter is None or all(letters) else letter for letter in letters]
    formals = (f"{letter}: {kind.name}" if kind else f"{letter}" for letter, kind in zip(letters, kinds, strict=True))
    return f"def {name}({', '.join(formals)})"
