"""Labels as points in time. Each reading gives a number that sorts as the times do."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fuzzydsl.crisp.sparse import Floats

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_CLOCK = r"(?:[t ,]+(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>am|pm)? ?(?P<zone>z|[-+]\d\d:?\d\d)?)?"
_YEAR, _NAME, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<name>[a-z]{3,9})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_SPELLINGS = [
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)" + _CLOCK,
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}{_CLOCK}",
    rf"(?:[a-z]+, )?{_DAY}[- /]?{_NAME}[- /,]*{_YEAR}{_CLOCK}",
    rf"(?:[a-z]+, )?{_NAME} {_DAY},? (?P<year>\d{{4}}){_CLOCK}",
    r"(?P<year>\d{4})(?:[-/]| ?m)(?P<month>\d\d?)",
    r"(?P<month>\d\d?)[-/.](?P<year>(?:19|20)\d\d)",
    rf"{_NAME}(?:[- /,]*(?=\d{{4}})|[-/]| ?'){_YEAR}",
    rf"(?P<year>\d{{4}})[- /]?{_NAME}",
    r"(?:fy ?)?(?P<year>\d{4})[- /]?(?P<unit>[qhw])(?P<part>\d\d?)",
    rf"(?P<unit>[qhw])(?P<part>\d\d?)[- /']+(?:fy ?)?{_YEAR}",
    r"(?P<year>(?:19|20)\d\d)[-/](?:19|20)?\d\d",  # a season, such as 2023/24
]
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?")
_PARTS_OF_A_YEAR = {"h": 2, "q": 4}
_DAY_SECONDS = 86_400


def date_readings(labels: Sequence[object]) -> list[Floats]:
    """Each way to read all the labels as dates: none, one, or day-first and month-first if both fit."""
    if len(labels) and all(map(_ISO.fullmatch, map(str, labels))):
        with suppress(ValueError):  # a day that does not exist is found below
            return [(np.array(labels, dtype="datetime64[s]") - np.datetime64("0000-12-31")).astype(float)]
    readings: list[Floats] = []
    for day_first in (True, False):
        moments = []
        for label in labels:
            if (moment := moment_of(label, day_first)) is None:
                break
            moments.append(moment)
        else:
            if moments and not any(np.array_equal(moments, other) for other in readings):
                readings.append(np.array(moments))
            if not any(re.match(r"\d\d?[-/.]\d\d?[-/.]", str(label)) for label in labels):
                break
    return readings


def moment_of(label: object, day_first: bool) -> float | None:
    """Seconds from the start of the calendar to the start of a day, month, quarter or week."""
    text = " ".join(str(label).lower().split())
    if len(text) < 6 or not re.search(r"\d\d", text):
        return None
    for spelling in _SPELLINGS:
        if found := re.fullmatch(spelling, text):
            try:
                return _seconds(found.groupdict(), day_first)
            except ValueError:
                continue
    return None


def cycle_of(labels: Sequence[object]) -> tuple[Floats, int] | None:
    """The positions of labels that all name months, or all name weekdays, and the length of their cycle."""
    for names in (_MONTHS, _WEEKDAYS):
        if len(labels) and _position(labels[0], names):
            positions = [_position(label, names) for label in labels]
            if all(positions):
                return np.array(positions, dtype=float), len(names)
    return None


def _position(label: object, names: Sequence[str]) -> int:
    text = str(label).lower().rstrip(".")
    return next((number for number, name in enumerate(names, 1) if len(text) >= 3 and name.startswith(text)), 0)


def _seconds(fields: dict[str, str], day_first: bool) -> float:
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year += 2000 if year < 69 else 1900
    month, day = int(fields.get("month", 1)), int(fields.get("day", 1))
    if "name" in fields:
        month = _position(fields["name"], _MONTHS)
    if "first" in fields:
        day, month = (int(fields[key]) for key in (("first", "second") if day_first else ("second", "first")))
    if fields.get("unit") == "w":
        return datetime.date.fromisocalendar(year, int(fields["part"]), 1).toordinal() * _DAY_SECONDS
    if "unit" in fields:
        month = (int(fields["part"]) - 1) * 12 // _PARTS_OF_A_YEAR[fields["unit"]] + 1
    return datetime.date(year, month, day).toordinal() * _DAY_SECONDS + _time_of_day(fields)


def _time_of_day(fields: dict[str, str]) -> float:
    hours, minutes, seconds = map(float, [*(fields.get("clock") or "0:0").split(":"), "0"][:3])
    if fields.get("half"):
        hours = hours % 12 + 12 * (fields["half"] == "pm")
    if (zone := fields.get("zone") or "z") != "z":
        hours -= int(zone[:3]) + int(zone[0] + zone[-2:]) / 60
    return 3600 * hours + 60 * minutes + seconds
