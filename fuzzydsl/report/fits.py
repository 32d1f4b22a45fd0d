"""The measures of a fit, its outliers, failed folds and bootstrap ranges, for reading and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from fuzzydsl.errors import Note, counted, listing
from fuzzydsl.regression.assessment import Assessment
from fuzzydsl.regression.bootstrap import CAVEAT, Bootstrap
from fuzzydsl.regression.validation import Validation
from fuzzydsl.report.json_form import result_object
from fuzzydsl.report.results import result_blocks
from fuzzydsl.report.tables import Block, ReportTable, number_text
from fuzzydsl.run.execution import Run
from fuzzydsl.values.array import Array
from fuzzydsl.values.plain import plain

_LISTED_ROWS = 20


def fit_blocks(run: Run, assessment: Assessment | None) -> list[Block]:
    if assessment is None:
        return result_blocks(run)
    blocks, notes = (
        list(_assessment_blocks(assessment)),
        _undefined_notes(assessment) + local_folds(assessment.validation),
    )
    if assessment.bootstrap is not None:
        blocks.insert(0, _bootstrap_table(assessment.bootstrap))
        notes += bootstrap_notes(assessment.bootstrap)
    return result_blocks(run, blocks, notes)


def fit_object(run: Run, assessment: Assessment | None) -> dict[str, Any]:
    content = result_object(run) | assessment_object(assessment)
    if assessment is not None:
        content["residuals"] = plain(Array((assessment.rows.set,), assessment.residuals))[0]
        content["notes"] = [*content["notes"], *local_folds(assessment.validation)]
        if found := assessment.bootstrap:
            content["notes"] = [*content["notes"], *bootstrap_notes(found)]
            settings = {
                "resamples": found.resampling.count,
                "seed": found.resampling.seed,
                "level": found.resampling.level,
            }
            content["bootstrap"] = {**settings, "failed": len(found.failures), "ranges": list(map(vars, found.ranges))}
    return content


def bootstrap_notes(found: Bootstrap) -> list[Note]:
    notes = [Note("bootstrap", CAVEAT)]
    if found.failures:
        failed = (
            f"{len(found.failures):,} of {found.resampling.count:,} resamples failed, and the ranges leave them out"
        )
        notes.append(Note("failed_resamples", f"{failed}; the first because {found.failures[0]}"))
    return notes + _local_refits(found.local, "resample")


def local_folds(validation: Validation | None) -> list[Note]:
    return _local_refits(validation.local if validation else 0, "fold")


def _local_refits(count: int, noun: str) -> list[Note]:
    return [Note("local_refits", f"in {counted(count, noun)}, the optimum is only known to be local")] * bool(count)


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
        "left_out": [] if assessment.left_out is None else assessment.left_out.captions().tolist(),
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
        {"fold": each.fold, "rows": each.rows.captions().tolist(), "reason": each.reason}
        for each in validation.failures
    ]
    return {
        "sample": "held-out",
        "scheme": validation.scheme.kind,
        "seed": validation.scheme.seed if isinstance(validation.scheme.kind, int) else None,
        "folds": validation.folds,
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
    yield ReportTable(("measure", *columns), (names, *cells))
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
        rows = [(each.fold, listing(each.rows.captions().tolist(), 5), each.reason) for each in validation.failures]
        yield ReportTable.of_rows(("fold", "rows", "reason"), rows, title=failed_folds_text(validation))


def _bootstrap_table(found: Bootstrap) -> ReportTable:
    resampling = found.resampling
    percentiles = [f"{50 + sign * 50 * resampling.level:g}%" for sign in (-1, 1)]
    title = f"percentile ranges over {resampling.count - len(found.failures):,} resamples (seed {resampling.seed})"
    rows = [tuple(vars(each).values()) for each in found.ranges]
    return ReportTable.of_rows(("coefficient", "point", "estimate", *percentiles), rows, 2, title)


def _or_dash(values: Mapping[str, float | None], name: str) -> float | str | None:
    return "-" if name in values and values[name] is None else values.get(name)


def _undefined_notes(assessment: Assessment) -> list[Note]:
    inside = assessment.measures.undefined
    held = assessment.validation.measures.undefined if assessment.validation else {}
    lines = undefined_lines(inside)
    lines += [f"held out, {line}" for line in undefined_lines({n: r for n, r in held.items() if n not in inside})]
    return [Note("undefined_measure", line) for line in lines]
