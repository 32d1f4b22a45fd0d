"""`for (p, d) in Arc`: the parts of each member, and whether an index that selects among them belongs there."""

from __future__ import annotations

from fuzzydsl.errors import ModelError, counted
from fuzzydsl.evaluate.iteration import keys
from fuzzydsl.evaluate.iteration.comparison import as_key
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import codes_in
from fuzzydsl.values.array import Group
from fuzzydsl.values.labels import Labels, LabelSet
from fuzzydsl.values.table import Cells, Table
from fuzzydsl.values.value import Value


def members(binder: nodes.Binder, source: Group) -> Labels:
    """The tuples that a pattern takes apart."""
    width, over = len(binder.pattern), binder.over.span.text
    if not source.total and not (isinstance(source.items, Labels) and source.items.set.width == width):
        return LabelSet(parts=[LabelSet.counting(0).everyone] * width).everyone
    found = coercion.labels(source.full_items())
    if found.set.width != width:
        advice = "give one name for each part, and `_` for a part that is not needed"
        if isinstance(found.set.root, Table):
            advice = 'the parts of a row are its keys, as in `read(..., key = ["from", "to"])`'
        elif not found.set.parts:
            advice = "a set of tuples is declared as in `set Arc within Plant * Depot`"
        raise ModelError(
            f"this pattern has {width} parts, but a member of `{over}` has {counted(found.set.width, 'label')}",
            help=advice,
        )
    return found


def selector(scope: Scope, binder: nodes.Binder, position: int, tuples: LabelSet) -> Value:
    """The labels that one part must have."""
    node = binder.pattern[position]
    value = as_key(scope, node, scope.value(node))
    if isinstance(value, Cells):
        return value
    labels = scope.blaming(node, coercion.labels, value)
    homes = [part.set for part in tuples.parts]
    if isinstance(value, Labels) and isinstance(node, nodes.Name) and not _is_related(value, homes, position):
        own, home = (_name(each) for each in (value.set, homes[position]))
        advice = "use another name to loop over this part too"
        if own and home:
            advice += f". If `{own}` holds members of `{home}`, declare `set {own} within {home}`"
        message = f"`{node.name}` selects here, but it ranges over {f'`{own}`' if own else 'an unrelated set'}, and "
        message += f"part {position + 1} of `{binder.over.span.text}` "
        raise ModelError(message + (f"is in `{home}`" if home else "has none of its members"), node.span, help=advice)
    if isinstance(node, nodes.Text | nodes.Number) and homes[position].name:
        scope.blaming(node, codes_in, homes[position], [labels])
    return value


def _name(members: LabelSet) -> str | None:
    return next((each.name for each in members.lineage if each.name), None)


def _is_related(index: Labels, homes: list[LabelSet], position: int) -> bool:
    """Sets are related if one is made from the other, or else if their labels show it.

    Whole numbers show nothing, since plants 1 to 3 and periods 1 to 12 overlap by chance.
    """
    own, home = index.set, homes[position]
    if own.parts:
        return False
    if own in home.ancestry or home in own.ancestry or not own.size or not home.size:
        return True
    if keys.is_column(home.everyone):
        return keys.is_column(index) or keys.overlap(own.root, home.root)
    if keys.is_column(index):
        return keys.overlap(home.root, own.root)
    if home.name and any(other.name and other in own.lineage for other in homes):
        return False
    if not own.ancestry.isdisjoint(home.ancestry):
        return True
    if not (_name(own) and _name(home)):
        return keys.overlap(own.root, home.root)
    smaller, larger = sorted((own, home), key=lambda members: members.size)
    return smaller.members.dtype == object and bool((larger.locate(smaller.everyone) >= 0).all())
