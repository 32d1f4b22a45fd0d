"""The order of periods. Data that run newest first are put in order where that is safe, and refused where it is not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.data.cells.columns import TextColumn
from fuzzydsl.data.cells.views import BlockCells, ColumnCells
from fuzzydsl.data.dates import are_years, cycle_of, date_readings, in_other_order, moment_of, year_in
from fuzzydsl.data.sheets import Grid, holds_words
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError
from fuzzydsl.values.labels import Labels, LabelSet, distinct, joint_codes
from fuzzydsl.values.table import Table, as_rows

_REPEATING = "month|week|day|quarter|hour"
_PERIOD = rf"{_REPEATING}|period|year|date|time|timestamp|datetime|t"
_PERIOD_NAME = re.compile(rf"(?:(?:fiscal|calendar|time)[ _]?)?(?:{_PERIOD})s?(?:[ _]?(?:id|no|number|index))?", re.I)
_COUNTER = re.compile(r"([^\W\d]*)[ .#-]*(\d+)(?:st|nd|rd|th|\.0*|\*| ?\(?[a-z]\)?)?")
_COUNTER_PREFIX = re.compile(rf"(?:{_PERIOD}|[pqwmy]|wk|fy|yr)_?", re.IGNORECASE)
_ADVICE = "sort the rows from the earliest to the latest"

_verdicts: WeakKeyDictionary[LabelSet, str | None] = WeakKeyDictionary()


def disorder(labels: LabelSet) -> str | None:
    """Why the order of a set cannot be trusted as the order of time, if it cannot."""
    if labels not in _verdicts:
        _verdicts[labels] = _disorder(labels) if labels.from_data and labels.size > 1 else None
    return _verdicts[labels]


def compare_orders(target: Target, labels: Sequence[Labels]) -> None:
    """A list may say something by its order, as steps do. Where a panel's lists differ in it, the order is in doubt."""
    if target.optional is None or not len(labels) == len(target.axes) == 2:
        return
    experts, members = labels
    counts = np.bincount(experts.compacted().codes)
    if len(set(counts)) == 1 and members.set.from_data:
        rows = np.argsort(experts.codes, kind="stable").reshape(len(counts), -1)
        for expert, place in np.argwhere(members.codes[rows] != members.codes[rows[0]])[:1]:
            first, other = (f"{experts.text(row)} has {members.text(row)}" for row in rows[[0, expert], place])
            _verdicts[members.set] = (
                f"the panel lists `{target.name}` in different orders: in place {place + 1}, {first} and {other}"
            )


def is_period_name(name: str | None) -> bool:
    return bool(_PERIOD_NAME.fullmatch(name or ""))


def are_periods(labels: LabelSet) -> bool:
    """Whether a set's name or its labels say so. Counters such as `P3` may as well be products."""
    return labels.from_data and not labels.parts and (is_period_name(labels.name) or _is_dated(labels))


def chronological(labels: LabelSet, *names: str) -> Ints | None:
    """The order that puts a set's members in time, if they are surely periods and are not in it already.

    `names` are those of the set and of its column: numbers are periods only under a name such as "year".
    """
    named = [name for name in names if is_period_name(name)]
    if labels.size < 2:
        return None
    members = labels.members.tolist() if named or labels.members.dtype == object else []
    readings = date_readings(members)
    cycle = None if readings else cycle_of(members)
    if cycle:
        positions, length = cycle
        steps_back = not _ascends(positions) and (np.diff(positions) % length == length - 1).all()
        return np.arange(labels.size)[::-1] if steps_back else None
    if not readings and named and (counts := _counts(labels, named=True)) is not None:
        repeats = re.search(_REPEATING, " ".join([*named, str(members[0])]), re.I) or str(members[0])[0] in "QWM"
        readings = [] if (repeats and _may_wrap(counts)) or _are_cut_short(counts) else [counts]
    if not readings or any(map(_ascends, readings)):
        return None
    others = (each for each in in_other_order(members) if np.ptp(each) < np.ptp(readings[0]) / 10)
    readings += [each for each in others if _ascends(each) or _ascends(-each)]
    orders = [np.argsort(moments, kind="stable") for moments in readings]
    return orders[0] if (np.array(orders) == orders[0]).all() else None


def calendar_order(keys: Sequence[Labels], headers: Sequence[str]) -> Ints | None:
    """The order of rows that are keyed by a year and a part of it, such as a month."""
    named = [(header.lower(), part) for header, part in zip(headers, keys, strict=True) if is_period_name(header)]
    units = [
        part for unit in ("hour", "day", "week", "month", "quarter", "year") for name, part in named if unit in name
    ]
    if len(units) < 2 or not any("year" in name for name, _ in named):
        return None
    columns = []
    for part in units:
        cycle = cycle_of(part.set.members.tolist())
        if (counts := cycle[0] if cycle else _counts(part.set, named=True)) is None:
            return None
        columns.append(counts[part.codes])
    # A fiscal year starts in another month, so rows are sorted only if they run back.
    return np.lexsort(columns) if _runs_back(columns[-1]) or _runs_back(columns[0]) else np.arange(len(keys[0]))


def _disorder(labels: LabelSet) -> str | None:
    rows = as_rows(labels.everyone)
    if rows is not None and isinstance(rows.set, Table) and not rows.set.key_headers:
        return _backward_column(rows.set, np.sort(rows.codes))
    if labels.parts:
        headers = labels.key_headers if isinstance(labels, Table) else [part.set.name for part in labels.parts]
        named = zip(labels.parts, headers, strict=True)
        periods = [(part, header) for part, header in named if is_period_name(header) or _is_dated(part.set)]
        periods.sort(key=lambda period: "year" not in str(period[1]).lower())
        return _out_of_order(periods[0][0].compacted().set, periods[0][1]) if periods else None
    return _out_of_order(labels, labels.name)


def _out_of_order(labels: LabelSet, name: str | None) -> str | None:
    readings = _readings(labels, is_period_name(name))
    if not readings or any(map(_ascends, readings)):
        return None
    step = int((np.diff(readings[0]) < 0).argmax())
    earlier, later = labels.members[step : step + 2]
    whose = f"the members of `{name}`" if name else "these labels"
    advice = _ADVICE + ", or write their years in full" * bool(np.isnan(year_in(later)))
    return f"{whose} are not in ascending order in the data: {earlier} comes before {later}; {advice}"


def _backward_column(table: Table, rows: Ints) -> str | None:
    """The first column of dates decides; if there is none, the columns named like periods do, the year first."""
    sheet = table.sheet
    columns = {}
    for header in sheet.headers:
        cells = sheet.column(header)
        if is_period_name(header) or holds_words(sheet, header):
            columns[header] = cells.take(rows[~cells.blank()[rows]]).labels()
    dated = [header for header, labels in columns.items() if len(labels) and _is_dated(labels.present())]
    for header in dated + sorted(filter(is_period_name, columns), key=lambda name: "year" not in name.lower()):
        labels = columns[header]
        present = labels.compacted().set
        series = [moments[present.locate(labels)] for moments in _readings(present, named=True)]
        if series and all(_runs_back(each) or (header in dated and _mostly_falls(each)) for each in series):
            ends = f"from {labels.text(0)} to {labels.text(len(labels) - 1)}"
            return f'the rows of {sheet.name} run newest first, by the column "{header}" ({ends}); {_ADVICE}'
        if series and present.size > 1 and any(map(_ascends, series)):
            break
    return None


def _is_dated(labels: LabelSet) -> bool:
    first = labels.members[:1].tolist()
    spelt = any(moment_of(label, day_first) for label in first for day_first in (True, False))
    return spelt or cycle_of(labels.members.tolist() if cycle_of(first) else []) is not None


def _readings(labels: LabelSet, named: bool) -> list[Floats]:
    if labels.members.dtype != object:
        return [labels.numbers]
    members = labels.members.tolist()
    if dates := date_readings(members):
        return dates
    if cycle := cycle_of(members):
        # December to January is a step forward. Any step of more than half the cycle is one back.
        positions, length = cycle
        steps = np.diff(positions, prepend=positions[0]) % length
        unwound = np.where(steps > length / 2, steps - length, steps).cumsum()
        return [unwound, positions] if _ascends(positions) else [unwound]
    if (counts := _counts(labels, named)) is not None:
        return [counts]
    if all(re.fullmatch(r"\d{4}-\d\d", str(member)) for member in members):  # weeks
        return [np.array([float(member.replace("-", "")) for member in members])]
    if starts := date_readings([str(member)[:10] for member in members]):  # of ranges, such as weeks
        return starts
    years = np.array(list(map(year_in, members)))
    return [] if np.isnan(years).any() else [years]


def _counts(labels: LabelSet, named: bool) -> Floats | None:
    """The numbers in labels such as `3`, `03`, `P3` and `week 3`. Any prefix will do in a set `named` as periods."""
    if not np.isnan(labels.numbers).any():
        return labels.numbers
    texts = list(map(str, labels.members.tolist()))
    if all(re.fullmatch(r"t(?: ?[-+] ?\d+)?", text, re.IGNORECASE) for text in texts):  # `t-2` is before `t-1`
        return np.array([float(text[1:].replace(" ", "") or 0) for text in texts])
    if all(re.fullmatch(r"\d+(\.0+)?", text) for text in texts):
        return np.array(texts, dtype=float)
    counters = [found for text in texts if (found := _COUNTER.fullmatch(text))]
    if len(counters) < len(texts) or len({found[1].lower() for found in counters}) > 1:
        return None
    if not (named or _COUNTER_PREFIX.fullmatch(counters[0][1])):
        return None
    return np.array([float(found[2]) for found in counters])


def _ascends(moments: Floats) -> bool:
    return bool((np.diff(moments) >= 0).all())


def _runs_back(moments: Floats) -> bool:
    """Whether time falls, starting again at most from where it began, as it does for each series of a panel."""
    steps = np.diff(moments)
    restarts = moments[1:][steps > 0]
    return (steps < 0).sum() > len(restarts) and bool((restarts >= moments[0]).all())


def _mostly_falls(moments: Floats) -> bool:
    return bool(np.sign(np.diff(moments)).sum() < 0 and moments[0] > moments[-1])


def _may_wrap(counts: Floats) -> bool:
    """Whether months or weeks may run over the end of a year, as 11, 12, 1, 2 do."""
    steps = np.diff(counts)
    if (steps < 0).all():
        return len(counts) == 2 and steps[0] < -1
    return 1 in ((steps < 0).sum(), (steps > 0).sum()) or np.ptp(counts) >= len(counts)


def _are_cut_short(counts: Floats) -> bool:
    """Whether numbers may lack what leads them, as 98, 99, 00 lack a century, or have it last, as 122023 has."""
    if counts.min() >= 1e4 and are_years(counts % 1e4) and not np.isin(counts // 1e4, [19, 20]).all():
        return True
    steps = np.diff(counts)
    if len(steps) < 2 or (steps < 0).sum() != 1 or counts[-1] > counts[0] or counts.min() >= 100:
        return False
    return bool(counts[0] - counts[-1] > 2 * steps.max())


def month_by_month(grid: Grid, name: str) -> Grid:
    """A table of years by months or quarters as a long one. The first and the last year may be incomplete."""
    year, *parts = grid.headers
    are_quarters = [part.upper() for part in parts] == ["Q1", "Q2", "Q3", "Q4"]
    is_calendar = are_quarters or np.array_equal((cycle_of(parts) or [()])[0], range(1, 13))
    if year.lower() != "year" or not is_calendar or grid.source.value or grid.source.key is not None:
        return grid
    block = BlockCells(tuple(grid.cells[part] for part in parts))
    filled = np.flatnonzero(~block.blank())
    kept = np.arange(filled.min(initial=len(block)), filled.max(initial=0) + 1)
    rows, columns, block = *np.divmod(kept, len(parts)), block.take(kept)
    cells = {
        year: grid.cells[year].only(rows),
        "quarter" if are_quarters else "month": ColumnCells(TextColumn(parts, codes=columns), block.place),
        name: ColumnCells(
            TextColumn(block.typed().tolist(), grid.cells[year].column.mark), block.place, None, grid.source
        ),
    }
    return grid.holding(cells, rows)


def joined_period(parts: Sequence[ColumnCells], unit: str, others: Sequence[ColumnCells] = ()) -> ColumnCells | None:
    """Columns of years, their months, quarters or weeks, and perhaps days, as labels such as `2024-01` and `2024Q1`.

    The `others` are the rows' further keys.
    """
    labels = [cells.labels().compacted() for cells in parts]
    first, codes = distinct(joint_codes(labels))
    numbers = []
    for part in labels:
        cycle = cycle_of(part.set.members.tolist())
        if (counts := cycle[0] if cycle else _counts(part.set, named=True)) is None:
            return None
        numbers.append(counts[part.codes[first]].astype(int).tolist())
    years, steps = np.diff(numbers[:2]) * (-1 if np.diff(numbers[1]).clip(-1, 1).sum() < 0 else 1)
    wraps = {"quarter": [-3], "month": [-11], "week": [-51, -52]}.get(unit.lower(), [])
    is_fiscal = (years == 0) & np.isin(steps, wraps)
    for other in others:  # a series that starts earlier than the one before it is no wrap
        keys = other.take(first).typed()
        is_fiscal &= keys[1:] == keys[:-1]
    if is_fiscal.any() and (steps == 1).any() and np.isin(steps[years == 0], [0, 1, *wraps]).all():
        row = int(first[is_fiscal.argmax() + 1])
        advice = "write in each row the year in which it falls, or number the periods 1, 2, 3, ..."
        raise DataError(
            "the year runs on into its own start, as a fiscal one does", place=parts[1].place(row), help=advice
        )
    spelling = {"quarter": "{}Q{}", "week": "{}-W{:02}"}.get(unit.lower(), "{}" + "-{:02}" * (len(parts) - 1))
    return ColumnCells(TextColumn(list(map(spelling.format, *numbers)), codes=codes), parts[1].place)
