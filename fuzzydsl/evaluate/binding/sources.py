"""Where the data of a set, a table or a parameter come from.

The caller's input comes first, then a formula, then what `extends` gave, then the declaration's own default.
A file with no name does not replace what the model computes and gives by name.
An input is a `Supply`, an expression, a `TableSource`, the `Path` of a file or folder, or any other Python object.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzzydsl.builtins import BUILTINS
from fuzzydsl.builtins.files import table_source
from fuzzydsl.data.arrangement import share_out
from fuzzydsl.data.arrangement.sharing import scale_sheet
from fuzzydsl.data.names import folded
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.tables import sheets_of
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, Span
from fuzzydsl.evaluate.binding import tuple_sets
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.kinds import KINDS
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.nodes import WHOLE_MODEL
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value


@dataclass(frozen=True)
class Supply:
    """A value that another model, a formula or a reader has worked out at `span`.

    For errors, a formula gives the `columns` that it read: by the label of each term, and by "" for the response.
    """

    value: Value
    span: Span
    columns: Mapping[str, Cells] = field(default_factory=dict)
    origin: str | None = None  # the file, as the line that says what was read names it
    scale: Array | None = None  # the values of its words


@dataclass(frozen=True)
class Share:
    """The sheets that fall to one parameter or table, of a file that was given to the whole model."""

    sheets: list[Grid]
    scale: Grid | None = None


class Valued(dict[object, object]):
    """A parameter's entries after its scale, which is not applied again."""


def sources_of(frame: Frame, name: str) -> list[object]:
    """What is given for a name besides its default, most binding first."""
    given = frame.model.given
    if name not in frame.inputs and _is_computed(frame, name):
        return [given[name]]
    found: list[object] = [frame.inputs[name]] if name in frame.inputs else [*_share(frame, frame.inputs, name)]
    if found and not isinstance(frame.model.declarations[name], nodes.Param):
        return found
    if (derived := frame.derived(name)) is not None:
        return [*found, derived]
    shared = _share(frame, given, name)
    return [*found, *([given[name]] if name in given and not (shared and _is_inherited(given, name)) else shared)]


def passed_over(frame: Frame, name: str) -> list[Grid]:
    """The sheets of the caller's file that have data for a parameter which the model computes."""
    is_computed = name not in frame.inputs and _is_computed(frame, name)
    return [grid for share in _share(frame, frame.inputs, name) for grid in share.sheets] if is_computed else []


def whole_default(node: nodes.Param) -> nodes.Expr | None:
    """The default, unless it names an index and so is worked out cell by cell."""
    named = {name for binder in binders(node) for name in binder.indices}
    return None if node.default is None or node.default.names & named else node.default


def binders(node: nodes.Param) -> tuple[nodes.Binder, ...]:
    return node.loops.binders if node.loops else ()


def argument(scope: Scope, node: nodes.Expr) -> Supply | TableSource:
    """What an expression gives. A call of `read` stays a call, as its sheets and margins depend on who reads them."""
    if not is_read(scope.frame, node):
        return Supply(scope.value(node), node.span)
    assert isinstance(node, nodes.Call)
    written = dict(zip(BUILTINS["read"].signature.parameters, node.arguments, strict=False))
    written |= {keyword.name: keyword.value for keyword in node.keywords}
    scale = written.pop("scale", None)
    source = scope.blaming(node, table_source, node.span, {name: scope.value(each) for name, each in written.items()})
    return replace(source, scale=argument(scope, scale), _scale=scale.span.text) if scale else source


def is_read(frame: Frame, node: object) -> bool:
    function = node.function if isinstance(node, nodes.Call) else None
    return isinstance(function, nodes.Name) and function.name == "read" and frame.function(function) is None


def as_file(frame: Frame, source: object, name: str) -> TableSource | None:
    """A source as a call of `read`, if it is one, a file or a data frame."""
    is_typed = frame.host.is_command and (isinstance(source, Path) or source is frame.inputs.get(name))
    if isinstance(source, nodes.Expr) and is_read(frame, source):
        source = argument(Scope(frame), source)
    elif isinstance(source, TableSource):
        return source
    elif not (isinstance(source, Path) and not source.is_dir()) and not hasattr(source, "columns"):
        return None
    if isinstance(source, Supply):
        return None
    file = TableSource.of(source)
    return file.typed_after("--data " + f"{name}=" * (name != WHOLE_MODEL)) if is_typed else file


def sheets_in(frame: Frame, file: TableSource, name: str) -> list[Grid]:
    return frame.host.sheets(file) if file.is_file else sheets_of(file, f"the data for {name}")


def awaits(frame: Frame, root: object) -> bool:
    """Whether an expression needs something that is itself being worked out."""
    model, seen = frame.model, set[str]()
    names = set(root.names) if isinstance(root, nodes.Node) else set()
    while names := {name for name in names - seen if name not in frame.values}:
        if names & frame.data.pending.keys():
            return True
        seen |= names
        needed: list[object] = [model.inline_models.get(name) for name in names]
        needed += [function for function in model.functions.values() if function.name in names]
        for name in names & model.declarations.keys():
            node, own = model.declarations[name], frame.inputs.get(name, model.given.get(name))
            needed += [node] if own is None else [own, getattr(node, "loops", None), getattr(node, "within", None)]
        names = {name for node in needed if isinstance(node, nodes.Node) for name in node.names}
    return False


def parts_of(frame: Frame, node: nodes.Param) -> list[nodes.Expr]:
    """The set of each label of an entry, as far as the text tells. That of a panel comes first."""
    parts = [part for binder in binders(node) for part in tuple_sets.parts_of(frame, binder.over)]
    return [*filter(None, [node.option("panel")]), *parts]


def declared_target(frame: Frame, node: nodes.Param) -> Target:
    """What the declaration alone says of a parameter."""
    axes = tuple(name for part in parts_of(frame, node) for name in key_names(frame, part) or [part.span.text])
    names, panel = node.option("names"), node.option("panel")
    sets = [binder.over.span.text for binder in binders(node)]
    alike = (each for each in parameters(frame) if [binder.over.span.text for binder in binders(each)] == sets)
    return Target(
        node.name,
        axes,
        (None,) * len(axes),
        node.kind.name if node.kind else None,
        declared=frame.model.kind(node.kind) or KINDS["text"],
        other_names=tuple(_texts_in(names)),
        rivals=frozenset(folded(each.name) for each in alike) - {folded(node.name)},
        optional=panel.span.text if panel else None,
        is_pairwise=node.option("mirror") is not None,
        has_default=node.default is not None or node.name in frame.model.given,
        may_be_empty=node.default is not None and whole_default(node) is None,
    )


def key_names(frame: Frame, table: nodes.Expr | nodes.Declaration) -> list[str]:
    """The keys that a table's own `read(...)` spells out."""
    node = frame.model.declarations.get(getattr(table, "name", ""))
    keywords = node.value.keywords if isinstance(node, nodes.TableDecl) and isinstance(node.value, nodes.Call) else ()
    return [name for keyword in keywords if keyword.name == "key" for name in _texts_in(keyword.value)]


def parameters(frame: Frame) -> list[nodes.Param]:
    return [node for node in frame.model.declarations.values() if isinstance(node, nodes.Param)]


def _texts_in(node: nodes.Expr | None) -> Iterable[str]:
    return [each.value for each in node.walk() if isinstance(each, nodes.Text)] if node else []


def _is_computed(frame: Frame, name: str) -> bool:
    """Whether `extends` gives a parameter more than data: a value from a solve, a `let` or another parameter."""
    declared, given = frame.model.declarations, frame.model.given.get(name)
    if given is None or is_read(frame, given) or frame.derives(name) or not isinstance(declared[name], nodes.Param):
        return False
    return any(not isinstance(declared[n], nodes.SetDecl | nodes.TableDecl) for n in given.names & declared.keys())


def _is_inherited(given: Mapping[str, nodes.Expr], name: str) -> bool:
    """Whether a parent gave the value, so that a variant's file comes before it."""
    order = list(given)
    is_own = given[name].span.source is given[WHOLE_MODEL].span.source
    return not is_own and order.index(name) < order.index(WHOLE_MODEL)


def _share(frame: Frame, given: Mapping[str, object], name: str) -> list[Share]:
    if WHOLE_MODEL not in given or isinstance(frame.model.declarations[name], nodes.SetDecl):
        return []
    from_caller = given is frame.inputs
    if from_caller not in frame.data.shares:
        frame.data.shares[from_caller] = {}  # what the arguments of `read` need does not come from the file itself
        try:
            shares = _shared_out(frame, given)
        finally:
            del frame.data.shares[from_caller]
        frame.data.shares[from_caller] = shares
    return [share] if (share := frame.data.shares[from_caller].get(name)) else []


def _shared_out(frame: Frame, given: Mapping[str, object]) -> dict[str, Share]:
    items = given[WHOLE_MODEL]
    files = []
    for item in items if isinstance(items, tuple) else [items]:
        if (file := as_file(frame, item, WHOLE_MODEL)) is None:
            advice = "give a file or a data frame, or name the parameter that this is for"
            raise DataError("only a table can be given to a whole model", help=advice)
        is_typed = frame.host.is_command and given is frame.inputs and not isinstance(item, TableSource)
        files.append(sheets_in(frame, file.typed_after("--data ") if is_typed else file, "the model"))
    takers = (node for node in parameters(frame) if frame.model.exposes(node) and not frame.derives(node.name))
    targets = {node.name: _with_listed_members(frame, node) for node in takers}
    tables = [name for name, node in frame.model.declarations.items() if isinstance(node, nodes.TableDecl)]
    taken = [name for name in given if given is frame.inputs or not _is_inherited(frame.model.given, name)]
    taken += [name for name in targets if _is_computed(frame, name)]
    shares = {}
    for name, sheets in share_out(files, list(targets.values()), tables, taken).items():
        whole = next(file for file in files if sheets[0] in file)
        shares[name] = Share(sheets, scale_sheet(whole, targets[name]) if name in targets else None)
    return shares


def _with_listed_members(frame: Frame, node: nodes.Param) -> Target:
    """The members of a set are known before any file is read only if they are written out."""
    target = declared_target(frame, node)
    members = []
    for name in target.axes:
        declared = frame.model.declarations.get(name)
        own = frame.inputs.get(name, frame.model.given.get(name, getattr(declared, "value", None)))
        listed = own if isinstance(declared, nodes.SetDecl) and isinstance(own, nodes.Expr) and not own.names else None
        members.append(None if listed is None else coercion.label_set(Scope(frame).value(listed)))
    return replace(target, members=tuple(members))
