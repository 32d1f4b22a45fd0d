"""One file for a whole model: which sheet, column or margin row is whose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from fuzzydsl.data import names
from fuzzydsl.data.arrangement.filling import sheet_axis
from fuzzydsl.data.arrangement.margins import is_all_margins, named_rows, own_rows, roles_of
from fuzzydsl.data.arrangement.refusals import refuse_unread
from fuzzydsl.data.arrangement.roles import Margin, Roles
from fuzzydsl.data.points import TableField, fields_of
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, listing


def share_out(
    files: Sequence[Sequence[Grid]], targets: Sequence[Target], tables: Collection[str], taken: Collection[str]
) -> dict[str, list[Grid]]:
    """The sheets for each parameter and table. Those that are `taken` have other data, and get only what is named."""
    shares: dict[str, list[Grid]] = defaultdict(list)
    # A scale may come from these very files, so here any word passes. It is looked up when the parameter reads it.
    everyone = [
        replace(each, others=tuple(o for o in targets if o is not each), shares=lambda _: True, words=frozenset({""}))
        for each in targets
    ]
    bodies = []

    def give(name: str, grid: Grid) -> None:
        if shares[name] and shares[name][0].source is not grid.source:
            message = f"`{name}` is in both {shares[name][0].name} and {grid.name}"
            raise DataError(message, help="leave it out of one, or give each file to its parameter by name")
        shares[name] += [grid] * (grid not in shares[name])

    for sheets in files:
        _refuse_data_as_notes(sheets[0], [*tables, *(each.name for each in targets if each.name not in taken)])
        for grid in _with_scales_set_aside(sheets, everyone):
            titled = [each for each in everyone if grid.title and each.is_called(grid.title)]
            if table := next((name for name in tables if names.matches(names.pattern_of([name]), grid.title)), None):
                give(table, grid)
            elif titled or _unnamed(grid, everyone):
                bodies.append((grid, titled))
            elif named := _named(grid, everyone):
                for target in [*named, *_margin_owners(grid, named[0])]:
                    give(target.name, grid)
            elif len(sheets) == 1:
                bodies.append((grid, []))
    for grid, titled in sorted(bodies, key=lambda body: not body[1]):
        like = [each for each, more in bodies if each.source is grid.source and not more]
        left = [each for each in everyone if each.axes and all(other in like for other in shares.get(each.name, ()))]
        left = [each for each in left if not each.has_default or _is_the_only_matrix(each)]
        needed = [each for each in left if not each.has_default and each.name not in taken and len(bodies) == 1]
        target, roles = _body(grid, like, titled or needed or left, everyone, taken, bool(titled))
        for name in [target.name, *(margin.owner.name for margin in roles.margins)]:
            give(name, grid)
    return {name: sheets for name, sheets in shares.items() if sheets}


def _refuse_data_as_notes(grid: Grid, takers: Sequence[str]) -> None:
    for title in grid.passed_over:
        for name in (name for name in takers if names.matches(names.pattern_of([name]), title)):
            both, rest = (grid.source.call(sheet=[*grid.workbook, *more]) for more in ([title], []))
            message = f'the sheet "{title}" is named for `{name}`, but looks like notes'
            place = grid.name.rpartition(", sheet ")[0]
            raise DataError(message, place=place, help=f"read it with {both}, or leave it out with {rest}")


def sheets_for(sheets: Sequence[Grid], target: Target) -> list[Grid]:
    """Those of a workbook's sheets that one parameter reads."""
    if len(sheets) == 1:
        return list(sheets)
    everyone = [target, *target.others]
    sheets = _with_scales_set_aside(sheets, everyone)
    rest = [grid for grid in sheets if not any(other.is_called(grid.title) for other in target.others)]
    own = (
        [grid for grid in sheets if target.is_called(grid.title)]
        or [grid for grid in rest if own_rows(grid, target) is not None]
        or [grid for grid in rest if target in _named(grid, everyone) and not _unnamed(grid, everyone)]
        or [grid for grid in rest if _unnamed(grid, everyone)]
        or list(sheets)
    )
    for grid in (grid for grid in sheets if grid not in own and not grid.source.sheet):
        owners = [each for each in target.others if each.is_called(grid.title)]
        owners = owners or ([] if _unnamed(grid, everyone) else _named(grid, target.others))
        margins = [Margin(each, "sheet", grid.title, grid.name, False) for each in owners]
        refuse_unread(own[0].having(title=[each.title for each in own]), target, margins)
    return own


def scale_sheet(sheets: Sequence[Grid], target: Target) -> Grid | None:
    """A sheet called `rating scale` holds the scale of `rating`."""
    titled = (grid for grid in sheets if names.folded(grid.title).endswith("scale"))
    return next((grid for grid in titled if target.is_called(names.folded(grid.title).removesuffix("scale"))), None)


def _with_scales_set_aside(sheets: Sequence[Grid], targets: Sequence[Target]) -> list[Grid]:
    scales = [scale_sheet(sheets, target) for target in targets]
    others = [grid for grid in sheets if not any(each.is_called(grid.title) for each in targets)]
    for grid in (grid for grid in others if names.matches(names.SCALE, grid.title) and len(sheets) > 1):
        owner = max(targets, key=lambda each: len(each.axes)).name
        rest = grid.source.call(sheet=[each.title for each in sheets if each is not grid])
        advice = f'name it for its parameter, as in "{owner} scale", or leave it out with {rest}'
        raise DataError("this sheet does not say whose scale it holds", place=grid.name, help=advice)
    return [grid for grid in sheets if grid not in scales or grid not in others]


def _named(grid: Grid, targets: Sequence[Target]) -> list[Target]:
    levels = [name for field in fields_of(grid, targets) for name in field.levels]
    columns = [] if is_all_margins(grid, targets) else [each for each in targets if any(map(each.claims, levels))]
    return columns or [each for each, _ in named_rows(grid, targets, ())]


def _margin_owners(grid: Grid, target: Target) -> list[Target]:
    with suppress(DataError):  # it is reported when the parameter is read, and its sets are known
        if named_rows(grid, target.others, ()):
            return [margin.owner for margin in roles_of(grid, target).margins]
    return []


def _is_the_only_matrix(target: Target) -> bool:
    """Any other parameter with a default takes only what is named for it: a spare table is no sign that it is meant."""
    return len(target.required) > 1 and all(sorted(each.required) != sorted(target.required) for each in target.others)


def _unnamed(grid: Grid, targets: Sequence[Target]) -> list[TableField]:
    """The fields of data that no name gives to a parameter: the body of the table."""
    if grid.size and is_all_margins(grid, targets):
        return []
    sets = {name for target in targets for name in target.axes}
    keys = {*grid.index_headers, *map(grid.find, grid.source.key or ())}
    keys |= {header for header in grid.headers if any(names.resembles(header, name) for name in sets)}
    keys |= {*names.ends_in(grid.headers) * any(len({*each.axes}) < len(each.axes) for each in targets)}
    room = max((len(each.required) for each in _named(grid, targets)), default=0) - len(keys - {None})
    left: list[TableField] = []
    for field in fields_of(grid, targets):
        if field.name in keys or any(each.claims(name) for each in targets for name in field.levels):
            continue
        if field.is_single and names.resembles(field.name, "expert"):
            continue
        is_text = field.is_single and grid.cells[field.name].column.reading == "labels"
        if names.matches(f"{names.IDENTIFIER}|{names.REMARKS}|units?$", field.name) and (is_text or room > 0):
            continue
        if room > 0 and not left and (is_text or field.name == grid.headers[0]):
            room -= 1
        else:
            left.append(field)
    return left


def _body(
    grid: Grid,
    sheets: Sequence[Grid],
    targets: Sequence[Target],
    everyone: Sequence[Target],
    taken: Collection[str],
    is_titled: bool,
) -> tuple[Target, Roles]:
    """The one parameter that reads all that has no name: one that must be given, before one that need not."""
    unnamed = [] if is_titled else _unnamed(grid, everyone)
    fitting, failures, fewest = [], [], unnamed
    for target in sorted(targets, key=lambda each: (each.name in taken, each.has_default, -len(each.required))):
        if not is_titled and own_rows(grid, target) is not None:
            continue
        try:
            axis = sheet_axis(sheets, target) if len(sheets) > 1 and not is_titled else None
            roles = roles_of(grid, part := target if axis is None else target.without(target.axes[axis]))
        except DataError as failure:
            failures.append((target, failure))
            continue
        read = {*roles.keys.values(), *(header for field in roles.values for header in field.headers)}
        read |= {"year", "day", *(margin.label for margin in roles.margins)}
        read |= set(grid.headers) - set(roles.grid.headers)  # a corner that names the header, or months as columns
        unread = [field for field in unnamed if read.isdisjoint([field.name, field.name.lower(), field.headers[0]])]
        fewest = min(fewest, unread or fewest, key=len)
        if not unread and (is_titled or target.name not in taken or roles.margins):
            by_name = sum(names.resembles(header, part.axes[axis]) for axis, header in roles.keys.items())
            fitting.append(((target.has_default, target.name in taken, -by_name, -len(roles.keys)), target, roles))
    best = [(target, roles) for rank, target, roles in fitting if rank == min(each[0] for each in fitting)]
    if len(best) == 1:
        return best[0]
    for target, error in [] if best else failures[:1]:
        if target.name not in taken and len(target.required) >= min(2, len(unnamed)):
            raise error
    headers, source = [header for field in fewest for header in field.headers], grid.source
    if best:
        message = f"this table could fill {listing(str(target) for target, _ in best)}"
        raise DataError(message, place=grid.name, help=f"say which: {source.giving(best[0][0].name)}")
    keyed = [
        each
        for each in everyone
        if each.required and all(names.names_set(grid.headers, name) for name in each.required)
    ]
    advice = f"name each for its parameter ({listing(map(str, keyed))}), or " * bool(keyed and headers)
    advice += "give the file to a parameter by name"
    if any(each.optional for each in everyone) and len(headers) > 1:
        advice += "; a panel's tables go in one workbook, with a sheet for each member and none named for the parameter"
    if 0 < len(headers) < len(grid.headers) - 1:
        advice += f"; if they are not data, write {source.call(skip_columns=headers)}"
    message = f"no parameter is named or shaped like {f'the columns {listing(headers)}' if headers else 'this table'}"
    raise DataError(message, place=grid.name, help=advice)
