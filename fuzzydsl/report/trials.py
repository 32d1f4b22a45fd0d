"""A comparison or a sweep as a table, and as JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fuzzydsl.errors import UsageError, listing, suggestion
from fuzzydsl.fuzzy.number import POINT_NAMES
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.regression.trials import Trial, Trials
from fuzzydsl.report.fits import assessment_object, failed_folds_text, undefined_lines
from fuzzydsl.report.json_form import FORMAT
from fuzzydsl.report.tables import Table, cell_text

_HELD = "cv_"
_MOST_READ_COLUMNS = 12  # of one value


def trials_object(trials: Trials) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "interrupted": trials.is_interrupted,
        "rows": [_row_object(trials, row) for row in trials.rows],
    }


def full_table(trials: Trials) -> Table:
    """Every number in a column of its own, for a program to read. A blank is undefined."""
    rows = [_cells(trials, row) for row in trials.rows]
    groups = dict.fromkeys(header for part in zip(*rows, strict=True) for cells in part for header in cells)
    merged = [{header: cell for part in row for header, cell in part.items()} for row in rows]
    # A parameter may be named like one of the other columns.
    headers = [*trials.keys, *(f"{header} (result)" if header in trials.keys else header for header in groups)]
    keys = [[row.labels[key] for row in trials.rows] for key in trials.keys]
    columns = [*keys, *([cells.get(header) for cells in merged] for header in groups)]
    return Table(headers, columns, len(keys), _title(trials))


def reading_table(trials: Trials) -> Table:
    """For a person: no blank columns, no long values, and of a validated fit's in-sample measures only the first."""
    table = full_table(trials)
    stems = list(map(_stem, table.headers))
    hidden = {"reason", *(stem for stem in stems if stems.count(stem) > _MOST_READ_COLUMNS)}
    if trials.fitting is not None:
        hidden |= {_stem(name) for row in trials.rows for name, value in row.values.items() if isinstance(value, dict)}
        hidden |= {header.removeprefix(_HELD) for header in table.headers if header.startswith(_HELD)} - {"hamming"}
    if "failed_folds" in stems and not any(table.columns[stems.index("failed_folds")]):
        hidden.add("failed_folds")
    is_blank = [all(cell is None for cell in column) for column in table.columns]
    return _with(table, [k for k in range(table.keys, len(stems)) if not is_blank[k] and stems[k] not in hidden])


def chosen_table(trials: Trials, names: Sequence[str]) -> Table:
    """A name chooses a column, or all those of a value."""
    table, chosen = full_table(trials), []
    for name in names:
        found = [k for k, header in enumerate(table.headers) if name in (header, _stem(header))]
        if not found:
            known = list(dict.fromkeys(map(_stem, table.headers[table.keys :])))
            raise UsageError(
                f"there is no column `{name}`", help=suggestion(name, known) or f"there are {listing(known, 30)}"
            )
        chosen += [k for k in found if k >= table.keys]
    return _with(table, list(dict.fromkeys(chosen)))


def remarks(trials: Trials, table: Table) -> list[str]:
    """Why rows or cells of a table are blank, and the runs' notes, each once with the rows that it is about."""
    about: dict[str, list[str]] = {}
    for row in trials.rows:
        label = " ".join(f"{key}={each}" if trials.is_sweep else str(each) for key, each in row.labels.items())
        for text in dict.fromkeys(_remarks(row, table.headers)):
            about.setdefault(text, []).append(label)
    return [
        f"note: {text}" if len(labels) == len(trials.rows) > 1 else f"note: {listing(labels, 4)}: {text}"
        for text, labels in about.items()
    ]


def point_cells(name: str, item: Any) -> Iterator[tuple[str, Any]]:
    """A plain value as headers and cells, such as `A[x] low`."""
    if isinstance(item, FuzzyNumber):
        layers = (
            {"": item.points} if item.lower_points is None else {"upper_": item.points, "lower_": item.lower_points}
        )
        for side, points in layers.items():
            yield from (
                (f"{name} {side}{part}", point) for part, point in zip(POINT_NAMES[len(points)], points, strict=True)
            )
    elif isinstance(item, dict):
        for label, each in item.items():
            yield from point_cells(f"{name[:-1]}, {label}]" if name.endswith("]") else f"{name}[{label}]", each)
    else:
        yield name, cell_text(item) if isinstance(item, list) else item


def _row_object(trials: Trials, row: Trial) -> dict[str, Any]:
    head = {"settings": row.labels} if trials.is_sweep else dict(row.labels)
    run = {
        "status": row.status,
        "reason": row.reason,
        "objective": row.objective,
        "notes": row.notes,
        "values": row.values,
    }
    return head | run | assessment_object(row.assessment)


def _cells(trials: Trials, row: Trial) -> tuple[Mapping[str, Any], ...]:
    """A row's cells in groups of columns. Objectives and coefficients of rival models do not compare."""
    is_sweep, assessment = trials.is_sweep, row.assessment
    validation = assessment and assessment.validation
    names = ["objective"] if len(row.objective) == 1 else [f"objective {k + 1}" for k in range(len(row.objective))]
    held = {_HELD + name: each for name, each in validation.measures.values.items()} if validation else {}
    values = {header: cell for name, item in row.values.items() for header, cell in point_cells(name, item)}
    before = (
        {"status": row.status},
        dict(zip(names, row.objective, strict=True)) if is_sweep else {},
        assessment.measures.values if assessment else {},
        {**held, "failed_folds": len(validation.failures)} if validation else {},
    )
    taken = {"reason", *(header for part in before for header in part)}
    values = {f"{header} (value)" if header in taken else header: cell for header, cell in values.items()}
    return *before, values if is_sweep else {}, {"reason": row.reason}


def _title(trials: Trials) -> str:
    if trials.fitting is None:
        return ""
    scheme = trials.fitting.scheme
    return (
        f"{_HELD} measures are held out ({scheme.title}); the others are in-sample"
        if scheme
        else "measures are in-sample"
    )


def _stem(header: str) -> str:
    return re.split(r"[\[ ]", header, maxsplit=1)[0]


def _with(table: Table, chosen: Sequence[int]) -> Table:
    kept = [*range(table.keys), *chosen]
    return Table([table.headers[k] for k in kept], [table.columns[k] for k in kept], table.keys, table.title)


def _remarks(row: Trial, headers: Sequence[str]) -> Iterator[str]:
    yield from [row.reason] if row.reason else (note.text for note in row.notes)
    if row.assessment is not None:
        validation = row.assessment.validation
        held = {_HELD + name: reason for name, reason in validation.measures.undefined.items()} if validation else {}
        reasons = {**row.assessment.measures.undefined, **held}
        yield from undefined_lines({header: reasons[header] for header in headers if header in reasons})
        if validation and validation.failures:
            yield f"{failed_folds_text(validation)}; the first because {validation.failures[0].reason}"
