"""What to tell the user when a table can fill a parameter in no way, or in several."""

from __future__ import annotations

from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, listing
from fuzzydsl.values.table import Sheet

_CONSTRUCTORS = {2: "interval", 3: "tri", 4: "trap"}


def no_values(sheet: Sheet, target: Target, keys: list[str], left: list[str]) -> DataError:
    name = target.name
    if not left:
        message = f"no column is left for the values of {target}"
        return DataError(message, place=sheet.name, help=f'add a column named "{name}"')
    chosen = ", ".join(f'"{header}"' for header in (*keys, left[-1]))
    advice = f'name one of them "{name}", or choose with `read(..., columns = [{chosen}])`'
    if len(keys) > 1:
        advice += f'; if they are all values, leave "{keys[-1]}" out of `columns`, or give it to its own parameter'
    if target.is_fuzzy and len(left) in _CONSTRUCTORS:
        points = ", ".join(f'r["{header}"]' for header in left)
        advice += (
            f"; if they are points, read a `table t` and write `[{_CONSTRUCTORS[len(left)]}({points}) for r in t]`"
        )
    message = f"which column holds the values of {target}? There are {listing(left)}"
    return DataError(message, place=sheet.name, help=advice)


def no_key(sheet: Sheet, target: Target, axis: int, header: str | None) -> DataError:
    name = target.axes[axis]
    message, advice = f"no column holds the labels of `{name}` for {target}", f'add a column named "{name}"'
    if not sheet.size:
        return DataError(f"there are no rows of data for {target}", place=sheet.name)
    if header and sheet.column(header).blank().all():
        message += f': "{header}" is empty'
    elif header:
        message += f': "{header}" holds numbers, which may be data'
        advice += f'; if "{header}" is that column, rename it or write `read(..., key = "{header}")`'
    return DataError(message, place=sheet.name, help=advice)


def both_fit(sheet: Sheet, target: Target, axis: int, header: str) -> DataError:
    name = target.axes[axis]
    message = f'for {target}, the column "{header}" may hold the labels of `{name}`, or be one of its members'
    advice = f'if it holds the labels, name it "{name}"; if not, list the members: `set {name} = {{...}}`'
    return DataError(message, place=sheet.name, help=advice)
