"""The measures of a fit, its outliers and its failed folds, for reading and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from fuzzydsl.errors import Note, counted, listing
from fuzzydsl.regression.assessment import Assessment
from fuzzydsl.regression.validation import Validation
from fuzzydsl.report.json_form import result_object
from fuzzydsl.report.results import result_blocks
from fuzzydsl.report.tables import Block, Table, number_text
from fuzzydsl.run.execution import Run

_LISTED_ROWS = 20


def fit_blocks(run: Run, assessment: Assessment | None) -> list[Block]:
    if assessment is None:
        return result_blocks(run)
    return result_blocks(run, _assessment_blocks(assessment), _undefined_notes(assessment))


def fit_object(run: Run, assessment: Assessment | None) -> dict[str, Any]:
    return result_object(run) | assessment_object(assessment)


def assessment_object(assessment: Assessment | None) -> dict[str, Any]:
    if assessment is None:
        return {}
    measures, fences = assessment.measures, assessment.fences
    content = {
        "measures": {"sample": "in-sample", **measures.values, "undefined": measures.undefined},
        "outliers": {
            "mild": assessment.labels(fences.is_outlier & ~fences.is_extreme),
            "extreme": assessment.labels(fences.is_extreme),
            "fences": {"mild": fences.mild, "extreme": fences.extreme},
        },
    }
    return content | ({"cv": _validation_object(assessment.validation)} if assessment.validation else {})


def undefined_lines(reasons: Mapping[str, str]) -> list[str]:
    """One line for each reason."""
    groups = {reason: [name for name in reasons if reasons[name] == reason] for reason in reasons.values()}
    return [
        f"{listing(names, len(names))} {'is' if len(names) == 1 else 'are'} undefined: {reason}"
        for reason, names in groups.items()
    ]


def failed_folds_text(validation: Validation) -> str:
    left = f", and the held-out measures cover the other {counted(len(validation.rows), 'row')}"
    return f"{len(validation.failures)} of {counted(validation.folds, 'fold')} failed" + left * bool(validation.rows)


def _validation_object(validation: Validation) -> dict[str, Any]:
    failures = [
        {"fold": each.fold, "rows": each.rows.values().tolist(), "reason": each.reason} for each in validation.failures
    ]
    return {
        "sample": "held-out",
        "scheme": validation.scheme.kind,
        "seed": validation.scheme.seed if isinstance(validation.scheme.kind, int) else None,
        "folds": validation.folds,
        "rows": len(validation.rows),
        "failed": len(failures),
        "failures": failures,
        **validation.measures.values,
        "undefined": validation.measures.undefined,
    }


def _assessment_blocks(assessment: Assessment) -> Iterator[Block]:
    validation, columns = assessment.validation, {"in-sample": assessment.measures.values}
    if validation is not None:
        columns[validation.scheme.title] = validation.measures.values
    names = list((validation or assessment).measures.values)
    cells = [[_or_dash(values, name) for name in names] for values in columns.values()]
    yield Table(("measure", *columns), (names, *cells))
    fences = assessment.fences
    kinds = (
        ("mild", fences.is_outlier & ~fences.is_extreme, fences.mild),
        ("extreme", fences.is_extreme, fences.extreme),
    )
    yield [
        f"{kind} outliers (hamming above {number_text(fence)}): {listing(assessment.labels(chosen), _LISTED_ROWS)}"
        for kind, chosen, fence in kinds
        if chosen.any()
    ]
    if validation is not None and validation.failures:
        rows = [(each.fold, listing(each.rows.values().tolist(), 5), each.reason) for each in validation.failures]
        yield Table.of_rows(("fold", "rows", "reason"), rows, title=failed_folds_text(validation))


def _or_dash(values: Mapping[str, float | None], name: str) -> float | str | None:
    return "-" if name in values and values[name] is None else values.get(name)


def _undefined_notes(assessment: Assessment) -> list[Note]:
    inside = assessment.measures.undefined
    held = assessment.validation.measures.undefined if assessment.validation else {}
    lines = undefined_lines(inside)
    lines += [f"held out, {line}" for line in undefined_lines({n: r for n, r in held.items() if n not in inside})]
    return [Note("undefined_measure", line) for line in lines]
