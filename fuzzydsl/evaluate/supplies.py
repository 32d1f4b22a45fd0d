"""Where the data of a set, a table or a parameter come from.

The caller's input comes first, then a formula, then what `extends` gave, then the declaration's own default.
An input is a `Supply`, an expression, the `Path` of a file or folder, or any other Python object.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzydsl import limits
from fuzzydsl.data.arrangement import arrange, has_columns_for
from fuzzydsl.data.frames import sheet_of
from fuzzydsl.data.objects import set_of, value_of
from fuzzydsl.data.tables import members_of, table_of
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, FuzzyError, ModelError, Span
from fuzzydsl.evaluate.scope import Reading, Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import opened
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import LabelSet
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.table import Cells, Table
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    from fuzzydsl.evaluate.frame import Frame


class CircularError(ModelError):
    """An open set is needed by the very data that would give it members."""


@dataclass(frozen=True)
class Supply:
    """A value that another model, or a formula, has worked out at `span`.

    For errors, a formula gives the `columns` that it read: by the label of each term, and by "" for the response.
    """

    value: Value
    span: Span
    columns: Mapping[str, Cells] = field(default_factory=dict)


def members(frame: Frame, node: nodes.SetDecl) -> LabelSet:
    source = next(_sources(frame, node.name), node.value)
    if source is None:
        return _open_members(frame, node)
    if not isinstance(source, Supply | nodes.Expr | Path):
        return Scope(frame).blaming(node, set_of, source, node.name)
    supply = _evaluated(frame, source, node)
    found = _at(supply.span, coercion.label_set, supply.value)
    if isinstance(found, Table) and found.name is None and not isinstance(source, Supply):
        found = _at(supply.span, members_of, found, node.name)
    limits.enforce("set_size", found.size, "this set has {} members", supply.span)
    return found


def table(frame: Frame, node: nodes.TableDecl) -> LabelSet:
    """Data given for a table keep the keys that its own `read(...)` names."""
    source = next(_sources(frame, node.name), node.value)
    if isinstance(source, Supply | nodes.Expr):
        supply = _evaluated(frame, source, node)
        found = _at(supply.span, coercion.label_set, supply.value)
        if not isinstance(found, Table) and found.parent is None:
            raise ModelError("a table comes from a file", supply.span, help='write `read("file.csv")`')
        return found
    scope = Scope(frame)
    keywords = node.value.keywords if isinstance(node.value, nodes.Call) else ()
    keys = [key for word in keywords if word.name == "key" for key in scope.read(word.value, coercion.names)]
    sheet = frame.host.sheet(source) if isinstance(source, Path) else sheet_of(source, f"the data for `{node.name}`")
    return scope.blaming(node, table_of, sheet, keys)


def supplied(frame: Frame, node: nodes.Param) -> list[Supply]:
    """What is given for a parameter besides its default, most binding first."""
    if node.name not in frame.supplies:
        frame.supplies[node.name] = [arranged(frame, source, node) for source in _sources(frame, node.name)]
    return frame.supplies[node.name]


def whole_default(node: nodes.Param) -> nodes.Expr | None:
    """The default, unless it names an index and so is worked out cell by cell."""
    named = {binder.name for binder in _binders(node)}
    return None if node.default is None or node.default.names & named else node.default


def arranged(frame: Frame, source: object, node: nodes.Param) -> Supply:
    """A source as a single value, or as an array whose labels are not yet matched to the parameter's sets."""
    if not isinstance(source, Supply | nodes.Expr | Path):
        sharing = frozenset(name for name, given in frame.inputs.items() if given is source and name != node.name)
        return Supply(_at(node.span, value_of, source, replace(target_of(frame, node), taken=sharing)), node.span)
    supply = _evaluated(frame, source, node)
    if (rows := _table_in(supply.value)) is None:
        return supply
    return Supply(_at(supply.span, arrange, rows, target_of(frame, node, rows)), supply.span)


def _sources(frame: Frame, name: str) -> Iterator[object]:
    if name in frame.inputs:
        yield frame.inputs[name]
    if name in ("Obs", "Term", "x", "y") and frame.design is not None:
        yield frame.design.supply(name)
    elif name in frame.model.given:
        yield frame.model.given[name]


def _evaluated(frame: Frame, source: Supply | nodes.Expr | Path, node: nodes.Declaration) -> Supply:
    if isinstance(source, nodes.Expr):
        return Supply(Scope(frame).value(source), source.span)
    if isinstance(source, Supply):
        return source
    return Supply(
        frame.documents(source) if source.is_dir() else Sets.of(table_of(frame.host.sheet(source))), node.span
    )


def _table_in(value: Value) -> Table | None:
    return rows if isinstance(value, Sets) and isinstance(rows := value.single(), Table) else None


def _binders(node: nodes.Param) -> tuple[nodes.Binder, ...]:
    return node.loops.binders if node.loops else ()


def target_of(frame: Frame, node: nodes.Param, rows: Table | None = None) -> Target:
    names: list[str] = []
    sets: list[LabelSet | None] = []
    for binder in _binders(node):
        known = _known_members(frame, binder, node)
        if known is not None and known.parts:
            names += getattr(known, "key_headers", None) or [""] * len(known.parts)
            sets += [part.set for part in known.parts]
        else:
            keys = getattr(known, "key_headers", None)
            names.append(keys[0] if keys else binder.over.span.text)
            sets.append(known)
    taken = frozenset() if rows is None else frozenset(_taken_headers(frame, node, rows))
    return Target(node.name, tuple(names), tuple(sets), node.kind.name if node.kind else None, taken)


def _taken_headers(frame: Frame, node: nodes.Param, rows: Table) -> Iterator[str]:
    """The other parameters that are filled from columns of the same table."""
    for other in frame.model.declarations.values():
        if isinstance(other, nodes.Param) and other is not node and has_columns_for(rows.sheet, other.name):
            source = next(_sources(frame, other.name), whole_default(other))
            if other.loops and other.default and not any(True for _ in _sources(frame, other.name)):
                _note_unread(frame, other, node, rows)
            if isinstance(source, Supply | nodes.Expr | Path):
                with suppress(CircularError):
                    theirs = _table_in(_evaluated(frame, source, other).value)
                    if theirs is not None and theirs.sheet.name == rows.sheet.name:
                        yield other.name


def _note_unread(frame: Frame, other: nodes.Param, node: nodes.Param, rows: Table) -> None:
    """A column such as `benefit` beside `weight` was most likely meant for the parameter of that name."""
    own, theirs = ([binder.over.span.text for binder in _binders(each)] for each in (node, other))
    is_named = rows.sheet.find(other.name) or rows.sheet.find(f"{other.name}_low")
    if is_named and own[: len(theirs)] == theirs and other.default and "read" not in other.default.names:
        text = f"{rows.sheet.name} has a column for `{other.name}`, but `{other.name}` keeps its default"
        frame.note("column_unread", f"{text}. To use it, give `{other.name}` that table too")


def _known_members(frame: Frame, binder: nodes.Binder, node: nodes.Param) -> LabelSet | None:
    """The members of one of a parameter's sets, unless they come from that parameter or vary with another index."""
    if binder.over.names & {other.name for other in _binders(node)}:
        return None
    declared = frame.model.declarations.get(binder.over.name) if isinstance(binder.over, nodes.Name) else None
    if isinstance(declared, nodes.SetDecl) and next(_sources(frame, declared.name), declared.value) is None:
        earlier = _definers(frame, declared.name)
        earlier = earlier[: earlier.index(node)] if node in earlier else earlier
        offers = (labels for other in earlier for labels in _labels_along(frame, other, declared.name)[:1])
        if not any(node.default is not None or not _is_positional(labels) for labels in offers):
            return None
    with suppress(CircularError):
        return Scope(frame).read(binder.over, coercion.label_set)
    return None


def _definers(frame: Frame, name: str) -> list[nodes.Param]:
    """The parameters that could give an open set its members. One that has no default must list them all."""
    over = [
        node
        for node in frame.model.declarations.values()
        if isinstance(node, nodes.Param)
        and any(getattr(binder.over, "name", None) == name for binder in _binders(node))
    ]
    return sorted(over, key=lambda node: (not list(_sources(frame, node.name)), node.default is not None))


def _labels_along(frame: Frame, node: nodes.Param, name: str) -> list[LabelSet]:
    """For each of a parameter's sources that is an array, the labels that it has along a set."""
    offers = list(supplied(frame, node))
    default = whole_default(node)
    if default is not None and name not in default.names:
        with suppress(CircularError, *([DataError] if offers else [])):
            offers.append(arranged(frame, default, node))
    positions = [k for k, binder in enumerate(_binders(node)) if getattr(binder.over, "name", None) == name]
    width = len(_binders(node))
    return [_axis(offer.value, positions, width) for offer in offers if isinstance(offer.value, Array)]


def _axis(array: Array, positions: list[int], width: int) -> LabelSet:
    if array.keys is None and len(array.axes) == width and len(positions) == 1:
        return array.axes[positions[0]]
    group = array.group()
    labels = (group if len(group.labels) == width else opened(group, width)).labels
    sets = [labels[min(position, len(labels) - 1)].present() for position in positions]
    return sets[0] if len(sets) == 1 or sets[0].positional else coercion.union(sets)


def _open_members(frame: Frame, node: nodes.SetDecl) -> LabelSet:
    """The labels of the first data bound over the set. Data that only override some cells do not shrink it."""
    candidates = _definers(frame, node.name)
    for candidate in candidates:
        if offers := _labels_along(frame, candidate, node.name):
            chosen = offers[0]
            for fuller in offers[1:]:
                if not chosen.positional and (fuller.locate(chosen.everyone) >= 0).all():
                    if fuller.size > chosen.size:
                        frame.note("defaults_kept", _defaults_kept(candidate.name, node.name, chosen, fuller))
                    chosen = fuller
            if not _is_positional(chosen):
                return chosen
            later = candidates[candidates.index(candidate) + 1 :]
            return _names_for(frame, node.name, later) or LabelSet.counting(chosen.size)
    wanted = next((candidate.name for candidate in candidates if candidate.default is None), None)
    if wanted is not None and wanted not in frame.inputs:
        raise missing(frame, frame.model.declarations[wanted])
    advice = (
        f'list them, as in `set {node.name} = {{"a", "b"}}` or `--set {node.name}=1..3`, or give data indexed by it'
    )
    raise DataError(f"the set `{node.name}` has no members", node.span, help=advice)


def _names_for(frame: Frame, name: str, later: list[nodes.Param]) -> LabelSet | None:
    """A plain list has no labels, so it takes those of a parameter that must list every member, unless they count."""
    for node in (node for node in later if node.default is None):
        with suppress(CircularError):
            for labels in _labels_along(frame, node, name)[:1]:
                if not _is_positional(labels):
                    return None if (LabelSet.counting(labels.size).locate(labels.everyone) >= 0).all() else labels
    return None


def _defaults_kept(parameter: str, name: str, given: LabelSet, fuller: LabelSet) -> str:
    return (
        f"the data for `{parameter}` cover {given.size} of the {fuller.size} members of `{name}`, and the others keep "
        f"their defaults. To leave those out, give `{name}` as well"
    )


def _is_positional(labels: LabelSet) -> bool:
    return labels.positional or (labels.parent is not None and labels.parent.set.positional)


def missing(frame: Frame, node: nodes.Declaration) -> DataError:
    indexed = getattr(node, "loops", None) is not None
    advice = f"give it with `--data {node.name}=FILE`" if indexed else f"give it with `--set {node.name}=VALUE`"
    if node.name in ("x", "y") and {"Obs", "Term"} <= frame.model.declarations.keys():
        advice = 'this is a regression: run `fuzzydsl fit MODEL DATA "y ~ x"`, or add a `formula`'
    return DataError(f"the parameter `{node.name}` has no value", node.span, help=advice)


def _at(span: Span, function: Callable[..., Reading], *arguments: object) -> Reading:
    try:
        return function(*arguments)
    except FuzzyError as error:
        error.span, error.row = error.span or span, None
        raise
