"""The user's HiGHS options and the time allowed, which hold for every run that one solve makes."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from time import monotonic

import highspy

from fuzzydsl.errors import UsageError, suggestion

OptionValue = bool | int | float | str

_Type = highspy.HighsOptionType
_TRUTHS = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}
_EXPECTED = {
    _Type.kBool: "`true` or `false`",
    _Type.kInt: "a whole number in its range",
    _Type.kDouble: "a number in its range",
    _Type.kString: "one of a few words, such as `choose`",
}
_MANUAL = "the HiGHS manual lists the options: https://ergo-code.github.io/HiGHS/stable/options/definitions/"


@dataclass(frozen=True)
class Controls:
    deadline: float = math.inf  # on the monotonic clock
    options: Mapping[str, OptionValue] = field(default_factory=dict)

    @classmethod
    def of(cls, time_limit: float | None, options: Mapping[str, object] = {}) -> Controls:
        checked = _checked(options) if options else {}
        seconds = min(math.inf if time_limit is None else time_limit, float(checked.pop("time_limit", math.inf)))
        return cls(monotonic() + seconds, checked)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - monotonic())


def _checked(options: Mapping[str, object]) -> dict[str, OptionValue]:
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    return {name: _accepted(highs, name, value) for name, value in options.items()}


def _accepted(highs: highspy.Highs, name: str, value: object) -> OptionValue:
    status, kind = highs.getOptionType(name)
    if status != highspy.HighsStatus.kOk:
        known = [option for option in dir(highspy.HighsOptions) if not option.startswith("_")]
        raise UsageError(f"HiGHS has no option `{name}`", help=suggestion(name, known) or _MANUAL)
    converted = _converted(kind, value)
    if converted is None or highs.setOptionValue(name, converted) == highspy.HighsStatus.kError:
        raise UsageError(f"the HiGHS option `{name}` cannot be `{value}`", help=f"give {_EXPECTED[kind]}; {_MANUAL}")
    highs.setOptionValue("output_flag", False)
    return converted


def _converted(kind: object, value: object) -> OptionValue | None:
    text = str(value).strip()
    if kind == _Type.kBool:
        return _TRUTHS.get(text.lower())
    if kind == _Type.kString:
        return {"true": "on", "false": "off"}.get(text.lower(), text)
    try:
        number = float(text)
    except ValueError:
        return None
    if kind == _Type.kInt:
        return int(number) if number.is_integer() and abs(number) < 2**31 else None
    return None if math.isnan(number) else number
