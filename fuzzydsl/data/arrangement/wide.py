"""Wide tables, whose headers are the members of one set or several."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from fuzzydsl.data import names
from fuzzydsl.data.arrangement import refusals
from fuzzydsl.data.arrangement.axes import are_members, assigned
from fuzzydsl.data.arrangement.keys import is_keyed_for_another
from fuzzydsl.data.arrangement.roles import Roles
from fuzzydsl.data.points import TableField


def cast_headers(roles: Roles, labels: list[str], may_count: bool) -> None:
    """`labels` are the key columns that have no set yet. With no key, the rows `may_count` the members of a set."""
    target, grid, required = roles.target, roles.grid, roles.unkeyed(required=True)
    roles.values = fields = _margin_members(roles) if roles.in_margin else _members(roles, labels, may_count)
    if not fields or not all(each.levels for each in fields):
        raise refusals.no_key(roles, required[len(labels) :], [])
    depth, wanted = max(len(each.levels) for each in fields), len(required) - len(labels)
    lists = [[(*each.levels, "", "")[level] for each in fields] for level in range(depth)]
    needs_two = wanted - (may_count and grid.size > 1 and roles.rows_are_numbered) > 1
    if depth == 1 and (split := _split(lists[0])) and (needs_two or any(map(_is_a_panel, split))):
        lists = split
    elif target.is_fuzzy and wanted <= 1 and not (grid.source.across or any(map(_is_a_panel, lists))):
        refusals.refuse_unnamed_points(roles, is_stacked=depth > 1)
    if roles.in_margin and len(lists) > 1 == len(roles.unkeyed()):  # it is written again under each group
        roles.may_repeat = True
        lists = [next((each for each in lists if roles.has_member(each, roles.unkeyed())), lists[-1])]
    may_count = may_count and len(required) == len(lists) + 1
    if may_count and (roles.rows_are_numbered or are_members(target, required[-1], lists[0])):
        roles.counted = required.pop(0)
    count = len(labels) + len(lists)
    if count < len(required) or (not (labels or roles.axes or roles.in_margin) and grid.size > 1):
        raise refusals.no_key(roles, required[len(labels) :], [each.headers[0] for each in fields])
    if count > len(roles.unkeyed()) or not all(map(all, lists)):
        raise refusals.groups_left(roles, lists)
    roles.assign(labels, lists, required if count == len(required) else roles.unkeyed())
    is_in_doubt = len(lists) == 1 and not (grid.source.across or roles.in_margin)
    if is_in_doubt and len(roles.keys) == len(roles.axes) - 1 == 1:
        refusals.refuse_transposed(roles)
    refusals.refuse_stray_members(roles)
    if is_in_doubt and len(roles.axes) > 1:
        refusals.refuse_long_as_wide(roles)


def _members(roles: Roles, labels: list[str], may_count: bool) -> list[TableField]:
    """The fields of a wide table. One that is named like another parameter is among them, if shaped unlike it."""
    target, required = roles.target, roles.unkeyed(required=True)
    axes = required if len(labels) < len(required) else roles.unkeyed()
    axes = [axis for axis in axes if target.axes[axis] not in roles.grid.source.across] or axes
    lists = [*map(roles.sample, labels), [each.name for each in roles.data()]]
    down = [*roles.keys, *assigned(target, axes, lists[: len(axes)])[: len(labels)]]
    keyed = [target.axes[axis] for axis in down] or target.required[:may_count]
    roles.theirs = {each: other for each, other in roles.theirs.items() if not each.levels or other.fits_beside(keyed)}
    return roles.data()


def _margin_members(roles: Roles) -> list[TableField]:
    """The fields of a margin row. It also passes under columns that are no members, as those of the keys are."""
    target, cells, unkeyed = roles.target, roles.grid.cells, roles.unkeyed()
    for each, other in list(roles.theirs.items()):
        if each.levels and ({*target.required} <= {*other.required} or roles.has_member([each.name], unkeyed)):
            del roles.theirs[each]
    refusals.refuse_words_in_corner(roles)
    fields = []
    for each in roles.data():
        filled = [header for header in each.headers if not cells[header].blank().all()]
        if is_keyed_for_another(each.name, target):
            roles.may_repeat = True
        elif filled or roles.has_member(each.levels, unkeyed):
            # Under the points of a member, it may have one cell, merged or repeated.
            is_one = len({tuple(cells[header].typed()) for header in filled}) == 1 and not (each.spreads and filled[1:])
            fields.append(replace(each, layers=((filled[0],),)) if is_one else each)
    return fields


def _is_a_panel(labels: list[str]) -> bool:
    return len(set(labels)) > 1 and names.matches(names.PANELLIST, labels[0])


def _split(headers: Sequence[str]) -> list[list[str]] | None:
    """Headers such as `DM1_price` as two lists of labels, if every pair of them is there."""
    for pattern in (r"([^\s_.:/]+(?: \d+)?)[\s_.:/]+(.+)", r"(.+?)[\s_.:/(]+([^\s_.:/]+(?: \d+)?)\)?"):
        pairs = [found.groups() for header in headers if (found := re.fullmatch(pattern, header))]
        lists = [list(part) for part in zip(*pairs, strict=True)]
        if len(pairs) == len(headers) and len(set(lists[0])) * len(set(lists[1])) == len(headers):
            return lists
    return None
