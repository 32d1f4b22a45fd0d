"""Where names do not settle how a table fills a parameter, and what to tell the user. No advice drops data unasked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from fuzzydsl.data import accounting, names
from fuzzydsl.data.arrangement.axes import are_members, evidence_for
from fuzzydsl.data.arrangement.roles import Margin, Roles
from fuzzydsl.data.cells.columns import Column, TextColumn
from fuzzydsl.data.cells.forms import looks_numeric
from fuzzydsl.data.cells.parsing import quoted
from fuzzydsl.data.dates import cycle_of, date_readings
from fuzzydsl.data.points import TableField, like_points, point_in
from fuzzydsl.data.sheets import UNNAMED_INDEX, Grid
from fuzzydsl.data.tables import first_repeat
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, listing
from fuzzydsl.fuzzy.number import Fuzzy


def refuse_unread(grid: Grid, target: Target, margins: Sequence[Margin]) -> None:
    source = grid.source
    for owner, part, label, place, is_in_doubt in margins:
        shares = target.shares(owner.name)
        if not shares and len(label) > 1 and (is_in_doubt or shares is None):
            ways = [f"to use it, {source.giving(owner.name)}"]
            if is_in_doubt:
                ways.append(f"to keep it as data for `{target.name}`, write {source.call(keep=[label])}")
            left = {"sheet": grid.title} if part == "sheet" else {f"skip_{part}s": [label]}
            ways.append(f"to leave it out, write {source.call(**left)}")
            message = f"the {part} {quoted(label)} is named for {owner}, but `{owner.name}` is not given it"
            raise DataError(message, place=place, help="; ".join(ways))


def which_values(roles: Roles, fields: list[TableField]) -> DataError:
    grid, target, headers = roles.grid, roles.target, [each.name for each in fields]
    call = grid.source.call
    if not fields:
        message, advice = f"no column is left for the values of {target}", f'add a column named "{target.name}"'
        for each, other in list(roles.theirs.items())[:1]:
            message += f": {quoted(each.name)} is named for `{other.name}`"
            advice += f", or take that one with {call(value=each.headers)}"
        return DataError(message, place=grid.name, help=advice)
    if all(names.matches(names.PANELLIST, header) for header in headers):
        return to_be_pooled(grid, target, f"the columns {listing(headers)}")
    ways = []
    if target.is_fuzzy and 2 <= len(fields) <= 4 and all(each.is_single for each in fields):
        ways.append(f"if they are the points of one number, write {call(value=headers)}")
    ways.append(f"if one holds the values and the others are not needed, name it in {call(value='...')}")
    ways += [f"if each is an expert's, {pooling(target)}"] * bool(target.axes)
    message = f"which column holds the values of {target}? There are {listing(headers)}"
    return DataError(message, place=grid.name, help="; ".join(ways))


def no_key(roles: Roles, axes: Sequence[int], headers: Sequence[str], is_indexed: bool = False) -> DataError:
    grid, target, keys = roles.grid, roles.target, list(roles.keys.values())
    is_spare = grid.source.is_file and UNNAMED_INDEX in grid.index_headers and not roles.holds_words(UNNAMED_INDEX)
    call = partial(grid.source.call, skip_columns=[UNNAMED_INDEX] * is_spare)
    name = target.axes[axes[0] if axes else 0]
    message, ways = f"no column holds the labels of `{name}` for {target}", [f'add a column named "{name}"']
    if headers and grid.cells[headers[0]].column.reading != "labels":
        message += f': "{headers[0]}" holds numbers, which may be data'
        ways.append(f'if "{headers[0]}" is that column, write {call(key=[*keys, headers[0]])}')
        repeats = len(headers) == len(axes) + 1 and first_repeat([grid.cells[headers[0]].column.labels])
        if len(headers) > len(axes) > 1 and (repeats or roles.own or len(set(target.axes)) == 1):
            ways.append(f"if each row is one entry, write {call(key=[*keys, *headers[: len(axes)]])}")
        if is_indexed:
            ways.append(f"if the index is, write {grid.source.call(keep=headers[:1])}")
        elif not keys:
            ways.append(f"to number the rows from 1, write {call(key=[])}")
    return DataError(message, place=grid.name, help="; ".join(ways))


def refuse_unused_key(roles: Roles, data: list[TableField], axis: int, is_indexed: bool) -> None:
    """Rows go by position, or by an index of numbers with no name, but not past a column that may be their key."""
    grid, target, own, headers = roles.grid, roles.target, roles.own, [each.headers[0] for each in data]
    header, known, is_long = headers[0], target.members[axis], len(target.required) == 1
    is_bare = own and not (grid.source.value or target.is_called(own.name)) and names.is_among(own.name, ["value"])
    has_members = len(roles.free) > 1 and are_members(target, axis, roles.sample(header))
    counts = accounting.counts_rows(grid, header) and (has_members or roles.sample(header)[0] != "0")
    is_key = (is_bare or has_members) and not (is_indexed or counts)
    if (has_members or known is None or known.positional) and data[0].is_single and grid.size > 1:
        is_harmless = is_long and (roles.sample(header) == roles.sample(UNNAMED_INDEX) if is_indexed else counts)
        is_key = is_key or (not is_harmless and _is_like_a_key(roles, headers, has_members and not is_indexed))
    if is_key and not ((is_long or not names.matches(names.KEY, header)) and roles.repeat([header], header)):
        raise no_key(roles, roles.unkeyed(required=True), [each.headers[0] for each in roles.data()], is_indexed)


def _is_like_a_key(roles: Roles, headers: list[str], has_members: bool) -> bool:
    """Whether the first column is whole numbers: under a key's name, ahead of periods, or with no gap, like years."""
    grid, (header, *rest) = roles.grid, headers
    is_data = grid.keeps(header) or roles.has_member([header], roles.unkeyed()) or not (rest or roles.own)
    numbers = grid.cells[header].column.uniform
    if is_data or not isinstance(numbers, np.ndarray) or (numbers != numbers.round()).any():
        return False
    is_run = np.ptp(numbers) == grid.size - 1 and (has_members or grid.size > 5 or numbers.min() > 100)
    is_ranking = rest and {*roles.sample(header)} == {*roles.sample(rest[-1])}
    periods = [all(map(str.isdigit, each)) or date_readings(each) or cycle_of(each) for each in (rest, headers)]
    is_telling = (is_run and not is_ranking) or (len(rest) > 1 and periods[0] and not periods[1])
    return names.matches(names.KEY, header) or bool(is_telling and not names.matches(names.NUMBERED, header))


def refuse_long_as_wide(roles: Roles) -> None:
    """In `product, diameter, price`, the `diameter` may be a key of numbers, and the headers no members."""
    grid, target, own, missing = roles.grid, roles.target, roles.own, len(roles.axes) - len(roles.keys)
    headers = [each.name for each in roles.values if each is not own and each.is_single]
    rest = [name for name in headers if not any(other.claims(name) for other in target.others)]
    is_square = len(set(target.required)) < len(target.required)
    is_long = own is not None and own in roles.values and (is_square or (len(rest) <= missing and len(own.name) > 1))
    is_long |= is_square and roles.counted is not None and grid.size != len(roles.values)
    members = [each.name for each in roles.values]
    if is_long and len(headers) >= missing and not roles.has_member(members, list(roles.across)):
        name, keys = target.axes[max(roles.across)], [*roles.keys.values(), *headers[:missing]]
        advice = f"if each row is one entry, write {grid.source.call(key=keys)}"
        advice += f"; if they are members, write {grid.source.call(across=name)}"
        message = f"are {listing(map(quoted, members))} keys and values of {target}, or members of `{name}`?"
        raise DataError(message, place=grid.name, help=advice)


def refuse_transposed(roles: Roles) -> None:
    """Margins or labels that fit only the other way round put the order in doubt: a corner may name either set."""
    target, grid, call = roles.target, roles.grid, roles.grid.source.call
    (down,), (across,) = roles.keys, roles.across
    rows, columns = target.axes[down], target.axes[across]
    if rows == columns or are_members(target, across, roles.across[across]):
        return
    over = {name: [each for each in target.others if each.required == [name]] for name in (rows, columns)}
    margins = [f.name for f in roles.values if len(f.name) > 1 and any(o.claims(f.name) for o in over[columns])]
    cells = [grid.cells[name].column for name in margins if name in grid.cells]
    for row in (row for o in over[rows] for row in accounting.labelled(grid, o.pattern) if row.label[1:]):
        margins.append(row.label)
        texts = [grid.cells[each.headers[0]].text(row.rows[0]) for each in roles.values]
        cells.append(TextColumn(texts, grid.cells[row.header].column.mark))
    # One such name alone may be a member, as the weight of a laptop is, unless its cells are words or shares.
    sums = [column.uniform.sum() for column in cells if isinstance(column.uniform, np.ndarray)]
    are_shares = any(abs(s - 1) < 0.02 or s == 100 for s in sums)
    is_marked = len(margins) > 1 or are_shares or any(column.has_words for column in cells)
    lists = [[x for x in each if x not in margins] for each in (roles.sample(roles.keys[down]), roles.across[across])]
    fit, swapped = (sum(map(partial(evidence_for, target), order, lists)) for order in ((down, across), (across, down)))
    is_cornered = names.resembles(roles.keys[down], rows) and target.members[down] is None and grid.source.key is None
    are_criteria = swapped == fit and not over[columns] and any(each.kind == "bool" for each in over[rows])
    if is_marked or (is_cornered and (swapped > fit or (are_criteria and _heads_criteria(roles, *lists)))):
        margins = margins if is_marked else [each[0] for each in lists if each]
        message = f"are the rows `{columns}`, as {listing(map(quoted, margins))} would suggest, or `{rows}`?"
        ways = [f"if they are `{a}`, write {call(across=b)}" for a, b in ((columns, rows), (rows, columns))]
        raise DataError(message, place=grid.name, help="; ".join(ways))


def _heads_criteria(roles: Roles, rows: list[str], columns: list[str]) -> bool:
    """Whether only the columns are named as criteria are; or else whether each, and no row, keeps to a unit."""
    down, across = (any(names.matches(names.CRITERION, label) for label in each) for each in (rows, columns))
    has_margins = any(names.matches(f"{names.SYMBOL}|{names.MARGIN}", label) for label in columns)
    if down or across or has_margins or len(table := roles.numbers) < 2 or table.min() <= 0:
        return across and not down
    return bool((table.max(1) / table.min(1)).min() > max(10, (table.max(0) / table.min(0)).max() ** 2))


def refuse_values_above(grid: Grid, target: Target) -> None:
    """Refuse `budget, 100` above the header, and `cost` and `benefit` over groups of columns. Neither is a title."""
    for row in (row for row in grid.flaws.above if len(row.filled) > 1):
        for other in (other for other in target.others if other.takes_default):
            is_own = not other.axes and other.claims(row.filled[0]) and looks_numeric(row.filled[1])
            captions = [text.strip() for text in row.cells[1:] if text.strip()]
            are_directions = len(captions) > 1 and all(names.matches(names.DIRECTION, text) for text in captions)
            if is_own or (other.kind == "bool" and other.axes and are_directions):
                call = grid.source.call(header=grid.flaws.header)
                advice = f'move it under the header as a row called "{other.name}", or leave it out with {call}'
                message = f"this row may give {other}, but is above the header"
                raise DataError(message, place=grid.places.at(row.line), help=advice)


def refuse_words_in_corner(roles: Roles) -> None:
    """Where a margin row meets a margin column there may be a total, but a word such as `min` says something."""
    for each, other in roles.theirs.items():
        cells = roles.grid.cells[each.headers[0]]
        if each.levels and cells.text(0).isalpha() and not names.matches(names.TOTAL, cells.text(0)):
            message = f"{quoted(cells.text(0))} is a value of neither {roles.target} nor {other}, so it would be lost"
            advice = "empty this cell; if it is the value of another parameter, give it to that by name"
            raise DataError(message, place=cells.place(0), help=advice)


def refuse_points_as_members(grid: Grid, target: Target, axis: int, labels: Iterable[str]) -> None:
    """Refuse a panel of `l, m, u`, whose pooling would leave a crisp number."""
    texts = list(dict.fromkeys(labels))
    is_open = target.is_fuzzy and target.members[axis] is None and not any(map(grid.keeps, texts))
    are_headers = any(levels[-1:] == tuple(texts[:1]) for levels in grid.levels.values())
    pattern = names.POINT_WORDS + f"|{names.POINT_LETTERS}" * (are_headers and target.axes[axis] == target.optional)
    if is_open and re.fullmatch(pattern, "\n".join(texts)):
        points = "put them side by side, in columns such as `price_l, price_m, price_u`"
        if texts[0] == "m":
            points = "call a centre and its spreads `center, left, right`"
        elif are_headers:
            points = f"write {grid.source.call(value=texts)}, with the lowest first"
        advice = f"if they are points, {points}; if they are members, write {grid.source.call(keep=texts)}"
        message = f"{listing(map(quoted, texts))} may be points, not members of `{target.axes[axis]}`"
        raise DataError(message, place=grid.name, help=advice)


def refuse_loose_bounds(roles: Roles, own: TableField) -> None:
    """Refuse `price, low, high` for a fuzzy price, which would be crisp without the two."""
    grid, call = roles.grid, roles.grid.source.call
    ends = next((each.headers for each in roles.data() if not each.levels and len(each.headers) == 2), None)
    ends = ends or [each.name for each in roles.data() if names.is_bound_of(each.name, own.name)]
    numbers = [each.name for each in roles.data() if each.is_single and not roles.holds_words(each.name)]
    first, last = (f(map(grid.headers.index, own.headers)) for f in (min, max))
    flanks = [name for name in (*grid.headers[:first][-1:], *grid.headers[last + 1 :][:1]) if name in numbers]
    is_flanked = len(flanks) == 2 and all(map(names.matches, (names.LOW_END, names.HIGH_END), flanks))
    if is_flanked and own.is_single and not ends and not isinstance(grid.cells[own.name].column.uniform, Fuzzy):
        ends = flanks
    if not own.is_single and not grid.source.value:
        beside = [name for name in flanks if names.matches(names.BESIDE_POINTS, name) and not grid.keeps(name)]
        _refuse_further_points(grid, own, _among_points(grid, own, numbers) + beside * (not own.levels))
    if ends and roles.target.is_fuzzy and own.is_single and not grid.source.value:
        ways = [f"if they are its ends, write {call(value=[ends[0], own.name, ends[-1]])}"] * (len(ends) == 2)
        ways.append(f'for spreads, give it the columns "{own.name}_left" and "{own.name}_right"')
        ways.append(f"to read it alone, write {call(value=own.name)}")
        message = f"the column{'s' * (len(ends) > 1)} {listing(map(quoted, ends))} may belong to {quoted(own.name)}"
        raise DataError(message, place=grid.name, help="; ".join(ways))


def _among_points(grid: Grid, group: TableField, singles: Sequence[str]) -> list[str]:
    places = [grid.headers.index(header) for layer in group.layers for header in layer]
    return [name for name in grid.headers[min(places) : max(places)] if name in singles and not grid.keeps(name)]


def _refuse_further_points(grid: Grid, group: TableField, strays: list[str]) -> None:
    if strays:
        advice = f"name the points in order, as in {grid.source.call(value=['...'])}, "
        advice += f"or keep the rest apart with {grid.source.call(keep=strays)}"
        message = f"{listing(map(quoted, strays))} may be a further point of {listing(map(quoted, group.headers))}"
        raise DataError(message, place=grid.name, help=advice)


def refuse_swapped_keys(roles: Roles) -> None:
    """Refuse a panel that is headed `supplier`, and a square matrix with `to` down its side."""
    grid, target, keys = roles.grid, roles.target, [roles.keys[axis] for axis in sorted(roles.keys)]
    if grid.source.key is not None or not keys or grid.keeps(keys[0]):
        return
    is_panel = 0 in roles.keys and target.optional == target.axes[0] and target.members[0] is None and len(keys) > 1
    if is_panel and names.matches(names.RATED, keys[0]) and not names.resembles(keys[0], target.axes[0]):
        one, other = (grid.source.call(key=each) for each in ([keys[1], keys[0], *keys[2:]], keys))
        message = f"is the panel `{target.optional}` under {quoted(keys[1])} or {quoted(keys[0])}?"
        raise DataError(message, place=grid.name, help=f"name the keys with the panel's first: {one} or {other}")
    is_square = len(target.axes) == 2 and target.axes[0] == target.axes[1] and roles.across
    is_turned = is_square and names.matches(names.TO_FROM, grid.levels.get(keys[0], keys)[-1])
    if is_turned and not (roles.numbers.size and np.array_equal(roles.numbers, roles.numbers.T)):
        advice = f"transpose it if the first index is where an arc starts; if not, write {grid.source.call(key=keys)}"
        raise DataError(f"the rows are the first index, but are headed {quoted(keys[0])}", place=grid.name, help=advice)


def refuse_misplaced_sets(roles: Roles, corner: Sequence[str]) -> None:
    """Each name in the corner is that of its row of the header, though the last may be that of the key column."""
    grid, sets = roles.grid, roles.target.axes
    across, down = [sets[axis] for axis in roles.across], [sets[axis] for axis in roles.keys]
    named = [next((each for each in sets if names.resembles(name, each)), None) for name in corner]
    fits = all(name in (None, *across[row : row + 1]) for row, name in enumerate(named[:-1]))
    if not (roles.in_margin or grid.source.across or (fits and named[-1] in (None, *across[-1:], *down))):
        rows = [name or "..." for name in [*named[:-1], None]][: len(across)]
        message = f"the corner of the header, {listing(map(quoted, corner))}, does not say where each set is"
        advice = f"name the set in each row of the header, as in {grid.source.call(across=rows)}"
        raise DataError(message, place=grid.name, help=advice)


def refuse_unnamed_points(roles: Roles, is_stacked: bool) -> None:
    """Refuse columns such as `C1_a, C1_b, C1_c`. In a header of several rows, words under a name are members."""
    grid, call = roles.grid, roles.grid.source.call
    ends = like_points(grid, [each for each in roles.values if not grid.keeps(each.name)])
    is_a_word = is_stacked and any(len(end) > 2 for end in ends.values())
    is_known = any(are_members(roles.target, axis, list(ends)) for axis in roles.unkeyed(required=True))
    if ends and not (is_a_word or is_known):
        advice = f"if they are, write {call(value=list(dict.fromkeys(ends.values())))}"
        advice += f"; if each is a member by itself, write {call(keep=list(ends))}"
        message = f"the columns {listing(map(quoted, ends))} may be the points of fuzzy numbers"
        raise DataError(message, place=grid.name, help=advice)


def refuse_stray_members(roles: Roles) -> None:
    """Refuse the columns of a wide table that hold text among numbers, a summary, or only some of the points."""
    grid, target, keys = roles.grid, roles.target, list(roles.keys.values())
    fields = [f for f in roles.values if not (grid.keeps(f.name) or roles.has_member(f.levels, list(roles.across)))]
    singles = [each.name for each in fields if each.is_single]
    texts = [name for name in singles if target.is_numeric and roles.holds_words(name) and not roles.is_scaled(name)]
    # With a scale, a word that it lacks is reported by its cell, unless its column tells repeated rows apart.
    if texts and not roles.in_margin and (not target.words or roles.repeat(keys, texts[0])):
        raise _text_among_numbers(roles, texts)
    members = list(dict.fromkeys(name for each in fields for name in each.levels))
    accounting.refuse_stray_columns(grid, members, has_labels=any(map(roles.holds_words, keys)))
    groups, strays = [each for each in fields if not each.is_single], list(filter(point_in, singles))
    for group in groups if target.is_fuzzy and singles and not (grid.source.value or strays) else ():
        own = [name for name in singles if names.folded(name).startswith(names.folded(" ".join(group.levels)))]
        _refuse_further_points(grid, group, _among_points(grid, group, own))
    if groups and not roles.in_margin and (strays or not target.is_fuzzy):
        headers = strays or groups[0].headers
        cause = "the other points of that number are missing" if target.is_fuzzy else f"{target} is {target.kind}"
        message = f"{listing(map(quoted, headers))} are named as points, but {cause}"
        advice = f"if each is a member by itself, write {grid.source.call(keep=headers)}"
        raise DataError(message, place=grid.name, help=advice)


def refuse_symbols(roles: Roles) -> None:
    """Refuse members such as `w` and `A+`, which papers give to margins, if another set has a parameter of its own."""
    grid, target = roles.grid, roles.target
    parts = [(axis, "row", grid.cells[header].column) for axis, header in roles.keys.items()]
    parts += [(axis, "column", TextColumn(labels)) for axis, labels in roles.across.items()]
    for axis, part, labels in parts:
        name = target.axes[axis]
        for other in (o for o in target.others if o.kind == "bool" and o.takes_default and o.required == [name]):
            _refuse_directions(grid, other, part, labels)
        if target.members[axis] is not None:
            continue
        refuse = partial(_refuse_members, grid, part, labels)
        if labels.text(labels.size - 1) == "All":  # as pandas adds it
            refuse([labels.size - 1], "may sum up the others")
        beside = [[each] for each in target.axes if each != name]
        others = [o for o in target.others if o.required in beside]
        for other in (other for other in others if other.kind == "bool"):
            flags = [at for at in labels.rows_matching(names.FLAGS) if _holds_flags(roles, part, at)]
            refuse(flags, "may give directions", f'the name "{other.name}", and 1 only where that is true')
        # One with a default would take it without a word, beside a row such as `Normalised weight`.
        unread = [other.name for other in others if other.has_default and target.shares(other.name) is not False]
        patterns = [names.SYMBOL, *(rf".*\b{names.spelt(n)}" for n in unread if len(n) > 3)]
        if any(o.has_default and o.required != [target.optional] for o in others):
            patterns += [names.MARGIN, *(f"{names.spelt(n)}(?:s|eria|erion)?$" for (n,) in beside if len(n) > 2)]
        cause = "may be weights, directions or ideals, or sum up the others"
        refuse(labels.rows_matching("|".join(patterns)) if others else [], cause, "the name of its parameter")
        # A member that must have a value of its own, as a meal has a price, may well be the sum of its parts.
        if target.others and not any(o.required == [name] and not o.has_default for o in target.others):
            sums = accounting.summaries_in(roles.numbers if part == "row" else roles.numbers.T)
            sums = [at for at in sums if not names.matches(names.NUMBERED, labels.text(at))]
            refuse(sums, "may sum up the others, by the values there")


def _refuse_members(grid: Grid, part: str, labels: Column, at: Iterable[int], cause: str, name: str = "") -> None:
    found = {label: k for k in at if not grid.keeps(label := labels.text(k))}
    if found := {label: k for label, k in found.items() if not names.is_in_series(label, labels.coded[0])}:
        place = grid.places.row(min(found.values())) if part == "row" else grid.name
        error = accounting.in_doubt(grid, part, list(found), cause, place)
        error.help = f"give such a {part} {name}; or " * bool(name) + str(error.help)
        raise error


def _holds_flags(roles: Roles, part: str, at: int) -> bool:
    cells = [roles.grid.cells[each.headers[0]] for each in roles.values]
    texts = [each.text(at) for each in cells] if part == "row" else cells[at].column.coded[0]
    return all(re.fullmatch(r"[-−]?[01](?:[.,]0*)?", text) for text in texts)


def _refuse_directions(grid: Grid, other: Target, part: str, labels: Column) -> None:
    """Refuse `price (min)` beside `quality (max)`, where a parameter of truths over their set is given nothing."""
    found = [label for label in map(labels.text, labels.rows_matching(names.DIRECTED)) if not grid.keeps(label)]
    if not all(names.matches(names.IN_MINUTES, label) for label in found):
        own, keep = "row" if part == "column" else "column", grid.source.call(keep=found)
        message = f"{listing(map(quoted, found))} may give values for {other}, which is not read from a label"
        advice = f'put them in a {own} called "{other.name}"; if they do not, write {keep}'
        raise DataError(message, place=grid.name, help=advice)


def refuse_unpaired(grid: Grid, rows: list[str], columns: list[str]) -> None:
    """Each member of a pairwise matrix has a row and a column, except at the two ends of a bare triangle."""
    lone_rows, lone_columns = [x for x in rows if x not in columns], [x for x in columns if x not in rows]
    if lone_rows and lone_columns and (rows[0] in lone_rows or columns[0] in lone_columns):
        return
    for part, other, lone in (("column", "row", lone_columns), ("row", "column", lone_rows)):
        if lone := [label for label in lone if not grid.keeps(label)]:
            raise accounting.in_doubt(grid, part, lone, f"may not belong to the matrix: no {other} matches", grid.name)


def refuse_derived_sheets(sheets: Sequence[Grid], set_name: str) -> None:
    grid, call = sheets[0], sheets[0].source.call
    found = [each.title for each in sheets if names.matches(names.DERIVED_SHEET, each.title)]
    if (found := [title for title in found if not grid.keeps(title)]) and grid.source.is_file:
        message = f"{listing(map(quoted, found))} may be worked out from the other sheets, not a member of `{set_name}`"
        others = [title for title in grid.workbook if title not in found]
        ways = [f"leave it out with {call(sheet=others)}"] * bool(others) + [f"keep it with {call(keep=found)}"]
        raise DataError(message, place=grid.name.rpartition(", sheet ")[0], help=", or ".join(ways))


def _text_among_numbers(roles: Roles, headers: list[str]) -> DataError:
    grid, target, keys, header = roles.grid, roles.target, list(roles.keys.values()), headers[0]
    cells, call = grid.cells[header], grid.source.call
    labels = [grid.cells[key].column.labels for key in (*keys, header)]
    if keys and first_repeat(labels[:-1]) and not first_repeat(labels):
        return to_be_pooled(grid, target, f"the rows, by the column {quoted(header)},")
    row = int(cells.blank().argmin())
    scale = f"{{{quoted(cells.text(row))}: {'tri(7, 9, 10)' if target.is_fuzzy else '9'}, ...}}"
    ways = [f"if they are words for numbers, give their scale, as in {call(scale=scale)}"]
    if len(headers) < len(roles.values):
        ways.append(f"if they are not data, write {call(skip_columns=headers)}")
    if len(keys) == len(headers) == 1 < len(roles.values):
        ways.append(f"if they label the rows, write {call(key=[header], skip_columns=keys)}")
    if len(roles.values) == 2 and len(headers) == 1:
        ways.append(f"if they are a further key, write {call(key=[*keys, header])}")
    message = f"the column {quoted(header)} holds text such as {quoted(cells.text(row))}, but {target} takes numbers"
    return DataError(message, place=cells.place(row), help="; ".join(ways))


def to_be_pooled(grid: Grid, target: Target, what: str) -> DataError:
    message = f"{what} hold several values for each entry of {target}"
    return DataError(message, place=grid.name, help=pooling(target))


def groups_left(roles: Roles, lists: list[list[str]]) -> DataError:
    if all(map(all, lists)):
        return to_be_pooled(roles.grid, roles.target, f"the groups of columns {listing(dict.fromkeys(lists[0]))}")
    loose = [top for top, *rest in zip(*lists, strict=True) if not all(rest)]
    advice = f"name each column in every row of the header, or write {roles.grid.source.call(skip_columns=loose)}"
    return DataError(f"the column {quoted(loose[0])} is in no group of columns", place=roles.grid.name, help=advice)


def pooling(target: Target) -> str:
    declared = f"param {target.name}[{', '.join(target.axes)}]{f': {target.kind}' * bool(target.kind)}"
    return f"pool them: declare `set Expert` and `{declared} with panel = Expert` (after `replace`, in a variant)"
