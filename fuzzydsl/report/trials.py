"""A comparison or a sweep as a table, and as JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from fuzzydsl.errors import UsageError, listing, suggestion
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.regression.agreement import Agreement, agreement_of
from fuzzydsl.regression.trials import PLACE, Trial, Trials
from fuzzydsl.report.fits import assessment_object, failed_folds_text, local_folds, undefined_lines
from fuzzydsl.report.json_form import FORMAT
from fuzzydsl.report.results import open_gap
from fuzzydsl.report.tables import ReportTable, cell_text
from fuzzydsl.values.compound import CompoundNumber

_HELD = "cv_"
_MOST_READ_COLUMNS = 12  # of one value


def trials_object(trials: Trials) -> dict[str, Any]:
    content = {
        "format": FORMAT,
        "interrupted": trials.is_interrupted,
        "rows": [_row_object(trials, row) for row in trials.rows],
    }
    return content | ({"agreement": agreements(trials)} if compares_rankings(trials) else {})


def compares_rankings(trials: Trials) -> bool:
    return bool(trials.rankings) and not trials.is_sweep


def agreements(trials: Trials) -> list[dict[str, Any]]:
    """Of each ranking with each later one."""
    return [
        {"reference": a.labels["model"], "other": b.labels["model"], **vars(agreement_of(a.places, b.places))}
        for a, b in combinations(trials.rankings, 2)
    ]


def places_table(trials: Trials) -> ReportTable:
    """A column for each ranking, in the order of the first."""
    rankings = [row.places for row in trials.rankings]
    labels = list(dict.fromkeys(label for places in rankings for label in sorted(places, key=places.__getitem__)))
    columns = [[places.get(label) for label in labels] for places in rankings]
    names = (f"{row.labels['model']}" + f" ({row.status})" * (row.status == "limit") for row in trials.rankings)
    return ReportTable([PLACE, *names], [labels, *columns])


def agreement_tables(trials: Trials) -> Iterator[ReportTable]:
    """Each ranking beside the first; and, of three or more, Spearman's coefficient of every pair."""
    first, *others = rankings = trials.rankings
    names = [str(row.labels["model"]) for row in rankings]
    if others:
        rows = [(row.labels["model"], *vars(agreement_of(first.places, row.places)).values()) for row in others]
        yield ReportTable.of_rows(["model", *vars(Agreement())], rows, title=f"agreement with {names[0]}")
    if len(others) > 1:
        columns = [[agreement_of(a.places, b.places).spearman for b in rankings] for a in rankings]
        yield ReportTable(["model", *names], [names, *columns], title="Spearman's coefficient of each pair")


def full_table(trials: Trials) -> ReportTable:
    """Every number in a column of its own, for a program to read. A blank is undefined."""
    rows = [_cells(trials, row) for row in trials.rows]
    groups = dict.fromkeys(header for part in zip(*rows, strict=True) for cells in part for header in cells)
    merged = [{header: cell for part in row for header, cell in part.items()} for row in rows]
    # A parameter may be named like one of the other columns.
    headers = [*trials.keys, *(f"{header} (result)" if header in trials.keys else header for header in groups)]
    keys = [[row.labels[key] for row in trials.rows] for key in trials.keys]
    columns = [*keys, *([cells.get(header) for cells in merged] for header in groups)]
    return ReportTable(headers, columns, len(keys), _title(trials))


def reading_table(trials: Trials) -> ReportTable:
    """For a person: no blank columns, no long values, and of a validated fit's in-sample measures only the first."""
    if compares_rankings(trials):
        return places_table(trials)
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


def chosen_table(trials: Trials, names: Sequence[str]) -> ReportTable:
    """A name chooses a column, or all those of a value. The status and failed folds stay if they matter."""
    table = full_table(trials)
    chosen = [table.keys] if any(row.status in ("local", "limit") for row in trials.rows) else []
    chosen += [k for k, header in enumerate(table.headers) if header == "failed_folds" and any(table.columns[k])]
    for name in names:
        found = [k for k, header in enumerate(table.headers) if name in (header, _stem(header))]
        if not found:
            known = list(dict.fromkeys(map(_stem, table.headers[table.keys :])))
            raise UsageError(
                f"there is no column `{name}`", help=suggestion(name, known) or f"there are {listing(known, 30)}"
            )
        chosen += [k for k in found if k >= table.keys]
    return _with(table, list(dict.fromkeys(chosen)))


def remarks(trials: Trials, table: ReportTable) -> list[str]:
    """Why rows or cells of a table are blank, and the runs' notes, each once with the rows that it is about."""
    about: dict[str, list[str]] = {}
    for row in trials.rows:
        label = " ".join(f"{key}={each}" if trials.is_sweep else str(each) for key, each in row.labels.items())
        for text in dict.fromkeys([*_remarks(row, table.headers), *_ranking_remarks(trials, row)]):
            about.setdefault(text, []).append(label)
    return [
        f"note: {text}" if len(labels) == len(trials.rows) > 1 else f"note: {listing(labels, 4)}: {text}"
        for text, labels in about.items()
    ]


def point_cells(name: str, item: Any) -> Iterator[tuple[str, Any]]:
    """A plain value as headers and cells, such as `A[x] low`."""
    if isinstance(item, FuzzyNumber):
        yield from ((f"{name} {part}", cell) for part, cell in item.named_parts().items())
    elif isinstance(item, CompoundNumber):
        yield from (cell for field, part in item.fields.items() for cell in point_cells(f"{name} {field}", part))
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
        "bound": row.bound,
        "gap": row.gap,
        "notes": row.notes,
        "values": row.values,
    }
    return head | run | ({"cuts": row.cuts} if row.cuts else {}) | assessment_object(row.assessment)


def _cells(trials: Trials, row: Trial) -> tuple[Mapping[str, Any], ...]:
    """A row's cells in groups of columns. Objectives and coefficients of rival regressions do not compare."""
    has_values, assessment = trials.is_sweep or trials.fitting is None, row.assessment
    is_ranked = bool(row.places) and compares_rankings(trials)
    validation = assessment and assessment.validation
    names = ["objective"] if len(row.objective) == 1 else [f"objective {k + 1}" for k in range(len(row.objective))]
    held = {_HELD + name: each for name, each in validation.measures.values.items()} if validation else {}
    values = {header: cell for name, item in row.values.items() for header, cell in point_cells(name, item)}
    before = (
        {"status": row.status},
        dict(zip(names, row.objective, strict=True)) if has_values else {},
        open_gap(row) if has_values else {},
        vars(agreement_of(trials.rankings[0].places, row.places)) if is_ranked else {},
        assessment.measures.values if assessment else {},
        {**held, "failed_folds": len(validation.failures)} if validation else {},
    )
    taken = {"reason", *(header for part in before for header in part)}
    values = {f"{header} (value)" if header in taken else header: cell for header, cell in values.items()}
    return *before, values if has_values else {}, {"reason": row.reason}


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


def _with(table: ReportTable, chosen: Sequence[int]) -> ReportTable:
    kept = [*range(table.keys), *chosen]
    return ReportTable([table.headers[k] for k in kept], [table.columns[k] for k in kept], table.keys, table.title)


def _ranking_remarks(trials: Trials, row: Trial) -> Iterator[str]:
    if not compares_rankings(trials) or row.reason:
        return
    if not row.places:
        yield f"it shows no `{PLACE}`, so it is not ranked here; --json has its values"
    elif row.places.keys() != trials.rankings[0].places.keys():
        yield "agreement is undefined, since it ranks other alternatives than the first"
    elif len(set(row.places.values())) == 1:
        yield "agreement is undefined, since it ties all its alternatives"


def _remarks(row: Trial, headers: Sequence[str]) -> Iterator[str]:
    yield from [row.reason] if row.reason else (note.text for note in row.notes)
    if row.assessment is not None:
        validation = row.assessment.validation
        held = {_HELD + name: reason for name, reason in validation.measures.undefined.items()} if validation else {}
        reasons = {**row.assessment.measures.undefined, **held}
        yield from undefined_lines({header: reasons[header] for header in headers if header in reasons})
        yield from (note.text for note in local_folds(validation))
        if validation and validation.failures:
            yield f"{failed_folds_text(validation)}; the first because {validation.failures[0].reason}"
