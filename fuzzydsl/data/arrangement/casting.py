"""Giving each column of a table its role.

A long table has a key column for each set and one field of values. In a wide table the headers are the members of
the sets that have no column.
"""

from __future__ import annotations

from dataclasses import replace

from fuzzydsl.data import accounting, names
from fuzzydsl.data.arrangement import keys, refusals, wide
from fuzzydsl.data.arrangement.axes import are_members
from fuzzydsl.data.arrangement.roles import Margin, Roles
from fuzzydsl.data.names import is_among, matches
from fuzzydsl.data.points import TableField, fields_of
from fuzzydsl.data.sheets import UNNAMED_INDEX, Grid
from fuzzydsl.data.tables import filled_down
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, listing


def cast(grid: Grid, target: Target, in_margin: bool = False) -> Roles:
    """Names come first: those of the sets, and then of the values. The number of keys then tells long from wide."""
    accounting.refuse_flaws(grid, target.axes, may_end_early=in_margin or target.is_pairwise)
    is_numbered = grid.source.key == () or not (grid.source.is_file or grid.index_headers)
    roles = Roles(grid, target, in_margin, _fields(grid, target, in_margin), is_numbered)
    others = keys.key_by_name(roles)
    _find_named_values(roles)
    labels = keys.unnamed_keys(roles, others)
    roles.grid = filled_down(roles.grid, [*roles.keys.values(), *labels])
    unkeyed, required = roles.unkeyed(), roles.unkeyed(required=True)
    data = [each for each in roles.data() if each is not roles.own]
    is_single = roles.own or (len(data) == 1 and not roles.has_member(data[0].levels, unkeyed[len(labels) :]))
    may_count = not (labels or roles.keys or in_margin)
    is_indexed = labels == [UNNAMED_INDEX] and not (roles.keys or roles.holds_words(UNNAMED_INDEX))
    if required and data and grid.source.key is None and (is_indexed or (may_count and roles.rows_are_numbered)):
        refusals.refuse_unused_key(roles, data, required[0], is_indexed)
    if len(labels) == len(unkeyed) or (len(labels) == len(required) and is_single):
        roles.assign(labels, [], unkeyed if len(labels) == len(unkeyed) else required)
    elif may_count and len(required) == 1 and (not data or (roles.rows_are_numbered if roles.own else is_single)):
        roles.counted = required[0]  # one column of values, in the order of the set
    else:
        wide.cast_headers(roles, labels, may_count)
    if not roles.across:
        _choose_values(roles)
    if not in_margin:
        _account_for_the_rest(roles)
    return roles


def _fields(grid: Grid, target: Target, in_margin: bool) -> list[TableField]:
    """For a crisp parameter, bare points that no other takes are members, as `low, mid, high` may be scenarios."""
    fields = []
    for each in fields_of(grid, (target, *target.others)):
        is_loose = len(each.headers) == 2 or not each.levels or target.kind is None or each.spreads
        is_loose = is_loose or each.name in each.headers
        if is_loose and not (each.is_single or target.is_fuzzy or in_margin or _owner(grid, target, each)):
            fields += [TableField(grid.levels.get(header) or (header,), ((header,),)) for header in each.headers]
        else:
            fields.append(each)
    return fields


def _owner(grid: Grid, target: Target, each: TableField) -> Target | None:
    """The other parameter that a field is named for. Bare points go to one that has no column of its own."""
    for other in () if grid.keeps(each.name) else target.others:
        takes_points = not each.levels and other.is_fuzzy and not any(map(other.claims, grid.headers))
        called = list(filter(other.is_called, each.levels))
        if any(len(name) > 1 for name in called) or ((takes_points or called) and target.shares(other.name)):
            return other
    return None


def _find_named_values(roles: Roles) -> None:
    target, grid, free = roles.target, roles.grid, roles.free
    if grid.names_values or (grid.source.value and all(each.is_single for each in free)):
        headers = tuple(map(grid.header, grid.source.value))
        if len(headers) > max(4, len(target.fields)):
            raise DataError("`value` takes one column, or the 2 to 4 points of a fuzzy number", place=grid.name)
        roles.own = TableField(headers[:1], (headers,), any(f.spreads and f.layers == (headers,) for f in free))
        roles.free = [roles.own, *(each for each in free if not set(each.headers) & set(headers))]
    elif not roles.in_margin:
        named = [each for each in free if any(map(target.is_called, each.levels))]
        is_grouped = named and all(len(each.levels) == 2 for each in named)
        if is_grouped and (len(target.required) > 1 or (len(named) > 1 and len(roles.unkeyed()) == 1)):
            _take_group(roles, named)
            return
        named = [each for each in named if len(each.levels) == 1]
        named = [each for each in named if each.name == target.name] or named
        named = [each for each in named if is_among(each.name, [target.name])] or named
        if len(named) > 1:
            raise refusals.which_values(roles, named)
        bare = (each for each in free if not each.levels and target.is_fuzzy)
        generic = ["value", *([] if target.is_numeric else [str(target.kind)])]
        roles.own = next(iter([*named, *bare, *(each for each in free if is_among(each.name, generic))]), None)
    others = (each for each in roles.free if each is not roles.own or not each.levels)
    roles.theirs = {each: other for each in others if (other := _owner(grid, target, each))}


def _take_group(roles: Roles, group: list[TableField]) -> None:
    """The columns under the parameter's name, as with a weight from each expert, or the inputs beside the outputs."""
    target, loose = roles.target, [each for each in roles.data() if len(each.levels) == 1]
    keyed = [each for each in roles.free[: len(roles.unkeyed()) - 1] if each in loose]
    strays = [each.name for each in loose if each not in keyed and not _owner(roles.grid, target, each)]
    if strays and len(target.required) > 1:
        advice = f"put each under its parameter's name, or write {roles.grid.source.call(skip_columns=strays)}"
        raise DataError(
            f"no parameter's name is over the columns {listing(strays)}", place=roles.grid.name, help=advice
        )
    roles.free = keyed + [
        replace(f, levels=f.levels[1:] if target.is_called(f.levels[0]) else f.levels[:1]) for f in group
    ]


def _choose_values(roles: Roles) -> None:
    """The one field of a long table: that which is named for the values, or the only one left."""
    further = [each for each in roles.free if each.is_single and keys.is_keyed_for_another(each.name, roles.target)]
    roles.may_repeat = any(roles.holds_labels(each.name) for each in further)
    data = roles.data()
    if roles.own:
        refusals.refuse_loose_bounds(roles, roles.own)
    else:
        captions = [each for each in data if matches(names.IDENTIFIER, each.name) and roles.holds_labels(each.name)]
        spare = [*further, *captions * bool(roles.keys)]
        data = [each for each in data if each.name not in roles.grid.index_headers and each not in spare] or data
        data = data or list(roles.theirs) * roles.in_margin
        if len(data) != 1:
            raise refusals.which_values(roles, data)
        if roles.theirs and not roles.in_margin:  # it is only what is left over
            accounting.refuse_stray_columns(roles.grid, [data[0].name], has_labels=True)
    values, grid = roles.own or data[0], roles.grid
    after = grid.headers[grid.headers.index(values.headers[-1]) + 1 :][:1]
    height = next((each.name for each in data if each.name in after and is_among(each.name, ["height"])), None)
    if height and values.heights[:1] == ("",) and not grid.keeps(height):  # as in `p_low, p_center, p_high, height`
        values = replace(values, heights=(height, *values.heights[1:]))
    roles.values = [values]
    roles.has_more = len(data) > 1 or bool(roles.theirs)


def _account_for_the_rest(roles: Roles) -> None:
    """Note the columns of other parameters, and refuse the rows that may not be data."""
    grid, target, is_wide = roles.grid, roles.target, bool(roles.across)
    keyed = [target.axes[axis] for axis in roles.axes if axis not in roles.across]
    for each, other in roles.theirs.items():
        if (other.fits_beside(keyed) or not (is_wide or keyed)) and each not in roles.values:
            label = next(filter(other.is_called, each.levels), each.name)
            roles.margins.append(Margin(other, "column", label, grid.name, is_in_doubt=is_wide))
    refusals.refuse_swapped_keys(roles)
    axes = {header: axis for axis, header in sorted(roles.keys.items())}
    ends = {header: axes[header] for header in names.ends_in(list(axes))}
    is_settled = (names.resembles(h, target.axes[k]) or target.members[k] is not None for h, k in ends.items())
    if len({target.axes[axis] for axis in ends.values()}) == 1 or not any(is_settled):
        accounting.refuse_reversed_ends(grid, list(axes))

    def is_member(header: str, label: str) -> bool:
        is_word = is_among(header, ["word", "term"]) or (header not in axes and not matches(names.TOTAL, label))
        return is_word or (header in axes and are_members(target, axes[header], [label]))

    if target.optional in target.axes and len(roles.axes) == len(target.axes):
        for axis, labels in (roles.across | {axis: roles.sample(key) for axis, key in roles.keys.items()}).items():
            refusals.refuse_points_as_members(grid, target, axis, labels)
    if grid.size:
        owners = [f"`{o.name}`" for o in target.others if o.fits_beside([target.axes[axis] for axis in roles.across])]
        accounting.refuse_stray_rows(grid, list(axes), is_member, owners)
        if is_wide:
            refusals.refuse_symbols(roles)
