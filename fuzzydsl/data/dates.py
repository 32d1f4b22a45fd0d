"""Labels as points in time. Each reading gives a number that sorts as the times do."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from fuzzydsl.crisp.sparse import Floats

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_FOREIGN_MONTHS = (  # German, French, Spanish, Italian, Portuguese and Dutch; they count only beside a year
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_CLOCK = (
    r"(?:[t ,]+(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>am|pm)? ?(?P<zone>[-+]\d\d:?\d\d)? ?[a-z]{0,4})?"
)
YEAR = r"(?:(?:19|20)\d\d|2100)"  # a number that passes for a year with nothing else to say so
_YEAR, _NAME, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<name>[^\W\d]{3,10})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_SPELLINGS = [
    rf"(?P<year>\d{{4}})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[.日일]?{_CLOCK}",
    rf"(?P<year>\d{{4}})[- /]{_NAME}[- /]{_DAY}{_CLOCK}",
    rf"(?P<year>{YEAR})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_YEAR}{_CLOCK}",
    rf"(?:[a-z]+,? )?{_DAY}[- /]?{_NAME}[- /,]*{_YEAR}{_CLOCK}",
    rf"(?:[a-z]+,? )?{_NAME} {_DAY},? (?P<year>\d{{4}}){_CLOCK}",
    r"(?P<year>\d{4})(?:[-/]| ?m|[年년] ?)(?P<month>\d\d?)[月월]?",
    rf"(?P<month>\d\d?)[-/.](?P<year>{YEAR})",
    rf"{_NAME}(?:[- /,]*(?=\d{{4}})|[-/]| ?'){_YEAR}",
    rf"(?P<year>\d{{4}})[- /]?{_NAME}",
    r"(?:fy ?)?(?P<year>\d{4})[- /]?(?P<unit>[qhw])(?:eek|uarter)? ?(?P<part>\d\d?)",
    rf"(?P<unit>[qhw])(?:eek|uarter)? ?(?P<part>\d\d?)[- /',]+(?:fy ?)?{_YEAR}",
    rf"(?P<part>\d)(?P<unit>[qh])[- ']?{_YEAR}",
    rf"(?P<year>{YEAR})[-/\u2013](?:{YEAR}|(?P<next>\d\d))",  # a season, such as 2023/24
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
    return _parsed(label, day_first)[0]


def _parsed(label: object, day_first: bool) -> tuple[float | None, dict[str, str]]:
    text = " ".join(str(label).lower().split())
    for spelling in _SPELLINGS if len(text) > 3 and re.search(r"\d\d", text) else ():
        if found := re.fullmatch(spelling, text):
            with suppress(ValueError):
                return _seconds(found.groupdict(), day_first), found.groupdict()
    return None, {}


def cycle_of(labels: Sequence[object]) -> tuple[Floats, int] | None:
    """The positions of labels that recur, and the length of their cycle: months, weekdays, `Mar 3` or `12:00`."""
    cycles: list[tuple[Callable[[str], int], int]] = [
        (partial(_position, names=_MONTHS), 12),
        (partial(_position, names=_WEEKDAYS), 7),
        (partial(_day_of_year, day_first=True), 366),
        (partial(_day_of_year, day_first=False), 366),
        (_minute_of_day, 24 * 60),
    ]
    for position, length in cycles:
        if len(labels) and all(map(position, map(str, labels))):
            return np.array([position(str(label)) for label in labels], dtype=float), length
    return None


def in_other_order(labels: Sequence[object]) -> list[Floats]:
    """Dates whose last two digits may be a day, read so: `24-01-31` with the year first, and `Jan-31` with none."""
    texts = list(map(str, labels))
    if all(re.fullmatch(r"\d\d[-/.]\d\d[-/.]\d\d", text) for text in texts):
        return date_readings([f"20{text}" for text in texts])
    if all(re.fullmatch(rf"{_NAME}[-/]\d\d", text) for text in texts):
        return date_readings([f"{text[:-3]} {text[-2:]} 2000" for text in texts])
    return []


def least_seconds(label: object) -> float:
    """How long a period lasts at least, where its spelling tells: a season, half, quarter, month or week."""
    if not (fields := _parsed(label, day_first=True)[1]) or {"day", "first"} & set(fields):
        return 0
    return {"h": 181, "q": 89, "w": 7}.get(fields.get("unit", ""), 365 if "next" in fields else 28) * _DAY_SECONDS


def are_years(numbers: Floats) -> bool:
    """Whether they all could be. It is wider than `YEAR`, for callers that do harm by overlooking one."""
    return bool(numbers.min() >= 1800 and numbers.max() <= 2200)


def year_in(label: object) -> float:
    """The year in a label of any spelling, such as `Spring 2024`, or NaN."""
    found = re.search(rf"(?<!\d){YEAR}(?!\d)", str(label))
    return float(found[0]) if found else np.nan


def _day_of_year(text: str, day_first: bool) -> int:
    named = re.fullmatch(rf"{_DAY}[- ]{_NAME}", text.lower()) or re.fullmatch(rf"{_NAME} {_DAY}", text.lower())
    if not (_position(named["name"], _MONTHS) if named else re.fullmatch(r"\d\d/\d\d", text)):
        return 0
    moment = moment_of(f"{text}{' ' if named else '/'}2000", day_first)  # a leap year
    return datetime.date.fromordinal(int(moment // _DAY_SECONDS)).timetuple().tm_yday if moment else 0


def _minute_of_day(text: str) -> int:
    found = re.fullmatch(r"(\d\d?):(\d\d)(?::00)?", text)
    return 60 * int(found[1]) + int(found[2]) + 1 if found else 0


def _position(label: str, names: Sequence[str]) -> int:
    text = label.lower().rstrip(".")
    return next((number for number, name in enumerate(names, 1) if len(text) >= 3 and name.startswith(text)), 0)


def _seconds(fields: dict[str, str], day_first: bool) -> float:
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if fields.get("next") and not 0 < (int(fields["next"]) - year) % 100 <= 10:
        raise ValueError("not a season")  # 2024-13 is a week
    month, day = int(fields.get("month", 1)), int(fields.get("day", 1))
    if "name" in fields:
        languages = (_MONTHS, *map(str.split, _FOREIGN_MONTHS))
        month = next(filter(None, (_position(fields["name"], names) for names in languages)), 0)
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
    if zone := fields.get("zone"):
        hours -= int(zone[:3]) + int(zone[0] + zone[-2:]) / 60
    return 3600 * hours + 60 * minutes + seconds
