"""Which columns label the rows. A column of numbers is a key only by its name, by an empty header, or by `key =`."""

from __future__ import annotations

from fuzzydsl.data import accounting, names
from fuzzydsl.data.arrangement.axes import are_members
from fuzzydsl.data.arrangement.roles import Roles
from fuzzydsl.data.names import is_among, matches
from fuzzydsl.data.periods import is_period_name, joined_period
from fuzzydsl.data.points import TableField
from fuzzydsl.data.sheets import UNNAMED_INDEX
from fuzzydsl.data.tables import filled_down
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, counted, listing


def is_keyed_for_another(header: str, target: Target, own: bool = False) -> bool:
    """Whether a column is named for a set that only other parameters have; or, with `own`, for any."""
    sets = {name for other in target.others for name in other.axes} - set(target.axes)
    if is_period_name(header) and any(map(is_period_name, sets)):
        return not any(map(is_period_name, target.axes))
    return any(names.resembles(header, name) for name in [*sets, *(target.axes if own else ())])


def key_by_name(roles: Roles) -> list[str]:
    """Give each set the column that is named for it. Returns the other columns that might have been."""
    target, given = roles.target, roles.grid.source.key
    singles = [each.name for each in roles.free if each.is_single and not any(map(target.is_called, each.levels[:-1]))]
    headers = _with_one_period(roles, singles if given is None else list(map(roles.grid.header, given)))
    for exactly in (True, False):
        for axis in roles.unkeyed():
            alike = [header for header in headers if _is_named_for(roles, header, target.axes[axis], exactly)]
            if alike and (len(alike) == 1 or target.axes.count(target.axes[axis]) > 1):
                roles.keys[axis] = headers.pop(headers.index(alike[0]))
    periods = [axis for axis in roles.unkeyed() if is_period_name(target.axes[axis])]
    if len(periods) == 1:
        dated = list(filter(roles.holds_dates, headers)) or list(filter(is_period_name, headers))
        if len(dated := [header for header in dated if not target.is_called(header)]) == 1:
            roles.keys[periods[0]] = headers.pop(headers.index(dated[0]))
    roles.free = [each for each in roles.free if not (each.is_single and each.name in roles.keys.values())]
    return headers


def unnamed_keys(roles: Roles, headers: list[str]) -> list[str]:
    """The further columns of labels, for the sets that no header names: all the `headers`, if `key` lists them."""
    target, needed, most = roles.target, len(roles.unkeyed(required=True)), len(roles.unkeyed())
    if roles.grid.source.key is not None:
        if len(headers) > most:
            keys = [*roles.keys.values(), *headers]
            message = f"{target} has {counted(len(target.axes), 'set')}, but the data have {counted(len(keys), 'key')}"
            raise DataError(f"{message}: {listing(keys)}", place=roles.grid.name, help="give a key for each set")
        roles.free = [each for each in roles.free if each.name not in headers]
        return headers
    if needed == 2 and (ends := _ends(roles)):
        roles.free = [each for each in roles.free if each.name not in ends]
        return ends
    chosen: list[str] = []
    for each in _candidates(roles):
        rest = [other for other in roles.data() if other is not each]
        if len(chosen) == most or not (rest or roles.own or roles.theirs):
            break
        if len(chosen) >= needed and is_keyed_for_another(each.name, target):
            continue
        depth = max([1, *(len(other.levels) for other in rest)])
        if len(chosen) >= needed - depth and not _is_a_further_key(roles, each.name, chosen, rest):
            break
        chosen.append(each.name)
        roles.free.remove(each)
    return chosen


def _ends(roles: Roles) -> list[str]:
    """The columns of an arc's ends. Between two different sets, `source` or `head` may be data."""
    headers = [each.name for each in roles.data() if each.is_single and each is not roles.own]
    ends = sorted(names.ends_in(headers), key=headers.index)
    is_matrix = ends and any(is_among(each, roles.sample(headers[0])) for each in headers[1:])
    if not ends or is_matrix or are_members(roles.target, roles.unkeyed()[-1], headers):
        return []  # a matrix may have a `source` and a `sink` among its members
    if len({roles.target.axes[axis] for axis in roles.unkeyed(required=True)}) == 1:
        return ends
    leading = [each for each in headers[: headers.index(ends[1]) + 1] if each not in roles.grid.index_headers]
    return ends if all(matches(names.IDENTIFIER, each) for each in leading) else []


def _is_named_for(roles: Roles, header: str, set_name: str, exactly: bool) -> bool:
    target, grid = roles.target, roles.grid
    if target.is_called(header) or header == set_name:  # "t" holds the values of `t[T]`
        return header == set_name
    if exactly:
        return is_among(header, [set_name]) and not any(other.name == header for other in target.others)
    is_placed = grid.source.key is not None or header == grid.headers[0]
    return names.resembles(header, set_name) and (
        is_placed or roles.holds_words(header) or matches(names.PANELLIST, header)
    )


def _with_one_period(roles: Roles, headers: list[str]) -> list[str]:
    """A year and its month become one column, unless each has a set of its own."""
    year, part, day = (
        next((header for header in headers if is_among(header, units)), "")
        for units in (["year"], ["quarter", "month", "week"], ["day"])
    )
    periods = list(filter(is_period_name, roles.target.axes))
    is_one = len(periods) == 1 or (not periods and len(roles.target.required) == 1)
    if not (year and part and is_one) or any(is_among(name, ["year", "years"]) for name in periods):
        return headers
    parts = [year, part, day] if day and is_among(part, ["month"]) else [year, part]
    grid = filled_down(roles.grid, parts)
    keys = (h for h in headers if roles.holds_words(h) or any(names.resembles(h, axis) for axis in roles.target.axes))
    others = [grid.cells[header] for header in keys if header not in parts]
    if (cells := joined_period([grid.cells[header] for header in parts], part, others)) is None:
        return headers
    roles.grid = grid.holding(grid.cells | {part: cells})
    roles.free = [each for each in roles.free if each.name not in parts[::2]]
    return [header for header in headers if header not in parts[::2]]


def _candidates(roles: Roles) -> list[TableField]:
    """The leading columns of labels, or else the only one. An index that just numbers the rows is dropped."""
    grid, target = roles.grid, roles.target
    singles = [each for each in roles.data() if each.is_single and each is not roles.own]
    singles = [each for each in singles if not (roles.in_margin and is_keyed_for_another(each.name, target))]
    words = [each for each in singles if roles.holds_labels(each.name)]
    leading, has_labels = [], bool(words or roles.keys)
    for each in singles:
        header, is_index = each.name, each.name in grid.index_headers
        if matches(names.SERIAL, header) and each not in words and not roles.holds_members(header):
            counts = is_index and accounting.counts_rows(grid, header)
            # A frame that was shuffled or filtered keeps its old positions.
            is_spare = counts or (is_index and header == UNNAMED_INDEX and not grid.source.is_file)
            if (is_spare and has_labels) or (counts and grid.cells[header].text(0) == "0"):
                roles.free.remove(each)
                roles.rows_are_numbered = True
            if has_labels or each not in roles.free:
                continue
        is_period = is_period_name(header) and len(target.required) == 1
        if not (each in words or is_period or is_index or matches(names.IDENTIFIER, header)):
            break
        leading.append(each)
    found = leading or (words if len(words) == 1 and not roles.in_margin else [])
    return sorted(found, key=lambda each: not roles.holds_members(each.name)) if roles.own else found


def _is_a_further_key(roles: Roles, header: str, chosen: list[str], rest: list[TableField]) -> bool:
    """Whether a column of labels is a key, where it might also be the first of the data."""
    target, keys = roles.target, [*roles.keys.values(), *chosen]
    is_needed, is_long = len(chosen) < len(roles.unkeyed(required=True)), len(rest) <= 1 or roles.own is not None
    if header in roles.grid.index_headers:
        return True
    if roles.repeat(keys, header):
        return is_long or not keys or len(chosen) + 1 < len(roles.unkeyed())
    if not is_needed or are_members(target, roles.unkeyed()[-1], [header]):
        return False
    if not keys and (target.is_numeric or roles.own):
        return True
    if roles.holds_members(header) or matches(names.ENDPOINT, header):
        return is_long
    return len(rest) == 1 and bool(roles.own or (target.has_default and not roles.holds_words(rest[0].headers[0])))
