"""Margin rows: those that are named and shaped like a parameter, and so are no members of the table above them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.data import accounting, names
from fuzzydsl.data.arrangement import refusals
from fuzzydsl.data.arrangement.axes import are_members
from fuzzydsl.data.arrangement.casting import cast
from fuzzydsl.data.arrangement.keys import is_keyed_for_another
from fuzzydsl.data.arrangement.roles import Margin, Roles
from fuzzydsl.data.periods import is_period_name, month_by_month
from fuzzydsl.data.points import fields_of
from fuzzydsl.data.sheets import Grid, holds_words
from fuzzydsl.data.tables import filled_down
from fuzzydsl.data.target import Target


def roles_of(grid: Grid, target: Target) -> Roles:
    """A corner such as `expert` over `alt` names rows of the header too, so it gives its column to no set."""
    first, corner = grid.headers[0], grid.levels.get(grid.headers[0], ())
    if len(target.axes) == 1 and is_period_name(target.axes[0]):
        grid = month_by_month(grid, target.name)
    sets = {name for each in (target, *target.others) for name in each.axes}
    names_a_row = any(names.resembles(name, each) for name in corner[:-1] for each in sets)
    names_a_row |= len(corner) == 1 and any(
        names.resembles(first, name) and target.axes.count(name) < 2 for name in grid.source.across
    )
    if not names_a_row or grid.source.key is not None or names.matches(names.IDENTIFIER, corner[-1]):
        return _with_margin_rows(grid, target)
    cells = {f"({first})" if header == first else header: each for header, each in grid.cells.items()}
    roles = _with_margin_rows(grid.having(index_headers=(f"({first})",)).holding(cells), target)
    refusals.refuse_misplaced_sets(roles, corner)
    return roles


def _with_margin_rows(grid: Grid, target: Target) -> Roles:
    accounting.refuse_margins_above(grid, lambda label: any(each.claims(label) for each in (target, *target.others)))
    refusals.refuse_values_above(grid, target)
    if (own := own_rows(grid, target)) is not None:
        return cast(own, target, in_margin=True)
    rows = named_rows(grid, target.others, target.axes)
    if rows and sum(len(found.rows) for _, found in rows) < grid.size:
        trial = cast(grid.without([found.rows for _, found in rows]), target)
        fitting = [(other, found) for other, found in rows if _is_shaped_like(other, trial, target, found.header)]
        roles = trial if len(fitting) == len(rows) else cast(grid.without([f.rows for _, f in fitting]), target)
        places = [(other, found.label, grid.places.row(int(found.rows[0]))) for other, found in fitting]
        roles.margins += [Margin(other, "row", label, place) for other, label, place in places]
        return roles
    return cast(grid, target)


def named_rows(grid: Grid, targets: Sequence[Target], sets: Sequence[str]) -> list[tuple[Target, accounting.Labelled]]:
    if not targets:
        return []
    keys = [header for header in grid.headers if any(names.resembles(header, name) for name in sets)]
    found = accounting.labelled(grid, "|".join(target.pattern for target in targets), keys + _inner_key(grid, targets))
    rows = [each for each in found if not grid.keeps(each.label)]
    rows = [each for each in rows if each.header in keys or not any(t.claims(each.header) for t in targets)]
    return [(target, each) for each in rows for target in targets if target.claims(each.label)]


def is_all_margins(grid: Grid, targets: Sequence[Target]) -> bool:
    return sum(len(found.rows) for _, found in named_rows(grid, targets, ())) >= grid.size


def _inner_key(grid: Grid, targets: Sequence[Target]) -> list[str]:
    """Where a panel's matrices stand one under another, the column after the experts' labels the rows."""
    if len(grid.headers) < 3 or not any(each.optional for target in targets for each in (target, *target.others)):
        return []
    outer, inner = grid.headers[:2]
    texts, _ = grid.cells[outer].column.coded
    return [inner] if len(texts) < grid.size and holds_words(grid, inner) else []


def own_rows(grid: Grid, target: Target) -> Grid | None:
    """The rows that are named for a parameter, as a table without the column that names them."""
    found = [each for _, each in named_rows(grid, [target], [name for other in target.others for name in other.axes])]
    if not found or grid.names_values or len(grid.headers) == 1:
        return None
    header = found[0].header
    rest = [other for other in grid.headers if other != header]
    unkeyed = [name for name in target.required if not names.names_set(rest, name)]
    heads_members = any(names.resembles(header, name) for name in target.axes)
    if len(unkeyed) > 1 or (heads_members and not (grid.size > 1 and is_all_margins(grid, [target, *target.others]))):
        return None
    if unkeyed and target.members[axis := target.axes.index(unkeyed[0])] is not None:
        members = [each.name for each in fields_of(grid, (target, *target.others))]
        if not are_members(target, axis, members + [grid.levels.get(h, (h,))[-1] for h in rest], any):
            return None
    elif any(map(target.is_called, rest)) and not (unkeyed and is_keyed_for_another(header, target)):
        return None
    keys = [other for other in grid.headers if other == header or is_keyed_for_another(other, target, own=True)]
    rows = filled_down(grid, keys).select(rest).only(np.sort(np.concatenate([each.rows for each in found])))
    key = grid.source.key and tuple(
        name for name in grid.source.key if grid.find(name) in keys and grid.find(name) != header
    )
    return rows.having(source=replace(grid.source, key=key or None, across=()))


def _is_shaped_like(other: Target, roles: Roles, target: Target, label_header: str) -> bool:
    """Whether one label's rows have a value for each entry of another parameter."""
    across = {target.axes[axis] for axis in roles.across}
    if roles.has_more and len(roles.keys) == len(other.required) == 1 and other.required[0] not in target.axes:
        return True
    shape = across | {target.axes[axis] for axis, header in roles.keys.items() if header != label_header}
    return (
        (not across or not across.isdisjoint(other.required))
        and set(other.required) <= shape
        and bool(other.required or not shape)
    )
