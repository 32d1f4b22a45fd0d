"""Labels in data as members of a set that the model already knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.data.dates import date_readings, least_seconds, moment_of
from fuzzydsl.data.sheets import folded
from fuzzydsl.errors import DataError, listing, suggestion
from fuzzydsl.values.labels import Labels, LabelSet, distinct

_HALF_A_YEAR, _TRIED = 181 * 86_400, 100


def codes_in(known: LabelSet, labels: LabelSet) -> Ints:
    """The member that each label means, or -1: itself, its like in another case or spacing, or the same date."""
    codes = known.locate(labels.everyone)
    if (codes >= 0).all():
        return codes
    members, texts = known.members.tolist(), labels.members.tolist()
    codes = np.where(codes >= 0, codes, _looked_up(list(map(_spelling, members)), list(map(_spelling, texts))))
    if (codes >= 0).all() or not (dates := date_readings(members)):
        return codes
    step = max(np.diff(np.unique(own)).min(initial=np.inf) for own in dates)
    if step < _HALF_A_YEAR and any(least_seconds(texts[at]) > step for at in np.flatnonzero(codes < 0)[:_TRIED]):
        return codes  # a quarter is not its first month
    readings = date_readings(texts) or [np.array([moment_of(text, first) for text in texts]) for first in (True, False)]
    found = [_looked_up(own.tolist(), given.tolist()) for own in dates for given in readings]
    most = max((each >= 0).sum() for each in found)
    best = [each for each in found if (each >= 0).sum() == most]
    return np.where((codes < 0) & (np.ptp(best, axis=0) == 0), best[0], codes)


def as_members(labels: Labels, known: LabelSet | None, set_name: str, place: Callable[[int], str]) -> Labels:
    """The labels spelt as the known set spells them, still in a set of their own. `place` names a row's label."""
    if known is None:
        return labels
    codes = codes_in(known, labels.set)
    if (codes < 0).any():
        row = int((codes[labels.codes] < 0).argmax())
        text = labels.text(row)
        advice = suggestion(text, known.members[:10_000]) or f"its members are {listing(known.members[:10_000])}"
        raise DataError(f'"{text}" is not a member of `{set_name}`', place=place(row), help=advice)
    first, merged = distinct(codes)
    return Labels(LabelSet(known.members[codes[first]], from_data=labels.set.from_data), merged[labels.codes])


def _spelling(label: object) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", folded(str(label)))


def _looked_up(members: Sequence[object], wanted: Sequence[object]) -> Ints:
    codes: dict[object, int] = {}
    for code, member in enumerate(members):
        codes[member] = -1 if member in codes else code
    return np.array([codes.get(item, -1) for item in wanted], dtype=np.int64)
