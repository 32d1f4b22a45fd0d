"""The members of a set. An open set has one source: the first parameter over it whose data have labels."""

from __future__ import annotations

from collections.abc import Sequence

from fuzzydsl.errors import DataError
from fuzzydsl.evaluate.binding import panels, sources, supplies, tuple_sets
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import opened
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, LabelSet


def members(frame: Frame, node: nodes.SetDecl) -> LabelSet:
    given = _given_members(frame, node)
    return given if node.within is None else tuple_sets.confined(frame, node, given)


def _given_members(frame: Frame, node: nodes.SetDecl) -> LabelSet:
    if (listed := supplies.listed_members(frame, node)) is not None:
        return listed
    candidates, counted = _candidates(frame, node.name), None
    for candidate in candidates:
        # A plain list has no labels, so it takes those of a parameter that must list every member, unless they count.
        if (counted is None or candidate.default is None) and (labels := _labels_of(frame, candidate, node.name)):
            if not _is_positional(labels):
                if counted is None or (LabelSet.counting(labels.size).locate(labels.everyone) < 0).any():
                    return labels
                break
            counted = counted or LabelSet.counting(labels.size)
    if counted is not None:
        return counted
    for holder, positions in tuple_sets.holding(frame, node.name):
        if (tuples := _given_members(frame, holder)).width > positions[-1]:
            found = coercion.union([tuples.parts[position].present() for position in positions])
            return LabelSet(found.members, from_data=found.from_data)
    if any(getattr(each.option("panel"), "name", None) == node.name for each in candidates):
        return LabelSet.counting(1)
    for candidate in (each for each in candidates if each.default is None):
        if not sources.sources_of(frame, candidate.name):
            raise supplies.missing(frame, candidate)
    advice = (
        f'list them, as in `set {node.name} = {{"a", "b"}}` or `--set {node.name}=1..3`, or give data indexed by it'
    )
    raise DataError(f"the set `{node.name}` has no members", node.span, help=advice)


def _candidates(frame: Frame, name: str) -> list[nodes.Param]:
    """The parameters over a set: first those that have data, and last among them those whose data may have gaps."""
    over = [node for node in sources.parameters(frame) if name in map(_name, _sets_of(node))]

    def order(node: nodes.Param) -> tuple[bool, bool, bool, bool]:
        is_given, reads = bool(sources.sources_of(frame, node.name)), supplies.is_table(frame, node.default)
        has_default = node.default is not None
        return not (is_given or reads), has_default and not reads, not is_given, has_default

    return sorted(over, key=order)


def _labels_of(frame: Frame, node: nodes.Param, name: str) -> LabelSet | None:
    """A parameter's labels along a set. Data that only override some cells of a written value do not shrink it."""
    layers = supplies.layers(frame, node)
    usable = [source for source in layers if not sources.awaits(frame, source)]
    given = [source for source in layers if source is not node.default] or layers
    can_bind = not any(sources.awaits(frame, source) for source in given)
    offers = list(supplies.supplied(frame, node)) if can_bind else []
    offers += [supplies.arranged(frame, source, node) for source in usable[len(offers) :]]
    found = [labels for offer in offers if (labels := _along(frame, node, offer.value, name)) is not None]
    chosen = next(iter(found), None)
    for fuller in found[1:]:
        if chosen and not chosen.positional and (fuller.locate(chosen.everyone) >= 0).all():
            if fuller.size > chosen.size:
                frame.note(
                    "defaults_kept",
                    f"the data for `{node.name}` cover {chosen.size} of the {fuller.size} members of `{name}`, and "
                    f"the others keep their defaults. To leave those out, give `{name}` as well",
                )
            chosen = fuller
    return chosen


def _along(frame: Frame, node: nodes.Param, value: object, name: str) -> LabelSet | None:
    if not isinstance(value, Array):
        return None
    sets = _sets_of(node)[bool(node.option("panel")) and not panels.has_panel(frame, node, value) :]
    sizes = [len(tuple_sets.parts_of(frame, over)) for over in sets]
    starts = [sum(sizes[:k]) for k, over in enumerate(sets) if _name(over) == name]
    if not starts:
        return None
    width, span = sum(sizes), sizes[list(map(_name, sets)).index(name)]
    if span == 1 and value.keys is None and len(value.axes) == width and len(starts) == 1:
        return value.axes[starts[0]]
    group = value.group()
    while span == 1 and len(group.labels) < width and isinstance(group.items, Array):
        group = group.deeper()  # before labels are split, since a compound one may fill a set alone
    labels = (group if span == 1 and len(group.labels) == width else opened(group, width)).labels
    if span > 1:
        return Labels.tuples(labels[starts[0] :][:span]).set
    return _joined([labels[min(start, len(labels) - 1)].present() for start in starts], bool(node.option("mirror")))


def _joined(sets: Sequence[LabelSet], is_triangle: bool) -> LabelSet:
    """The rows of a lower triangle lack the first member, which its columns have."""
    if len(sets) == 1 or sets[0].positional:
        return sets[0]
    rows, columns = sets[0], sets[-1]
    is_lower = is_triangle and rows.size and rows.locate(columns.everyone)[0] < 0 <= columns.locate(rows.everyone)[0]
    return coercion.union(sets[::-1] if is_lower else sets)


def _sets_of(node: nodes.Param) -> list[nodes.Expr]:
    return [*filter(None, [node.option("panel")]), *(binder.over for binder in sources.binders(node))]


def _name(over: nodes.Expr) -> str | None:
    return over.name if isinstance(over, nodes.Name) else None


def _is_positional(labels: LabelSet) -> bool:
    return labels.positional or (labels.parent is not None and labels.parent.set.positional)
