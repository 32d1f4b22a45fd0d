"""The values that a sweep gives a parameter, as they are typed: `0:0.9:0.1` or `1,2,5`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from fuzzydsl import limits
from fuzzydsl.errors import UsageError
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.cells import parameter_of
from fuzzydsl.run.inputs import check_inputs, setting
from fuzzydsl.syntax import nodes

_NUMBER = r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?\s*"
_FORMS = "write FIRST:LAST:STEP, as in 0:0.9:0.1, or a list, as in 0,0.5,0.9"


def axis_of(model: ResolvedModel, name: str, text: str) -> list[tuple[object, nodes.Expr]]:
    """Each value as a row is labelled with it, and as `--set` would give it."""
    check_inputs(model, {parameter_of(name): text})
    is_range = re.match(f"{_NUMBER}:", text)
    items = _steps(name, text) if is_range else [item.strip() for item in _listed(text)]
    if not all(items):
        raise UsageError(f"the list `{name}={text}` has a gap", help=_FORMS)
    return [(_label(item), setting(model, parameter_of(name), item)) for item in items]


def _steps(name: str, text: str) -> list[str]:
    """A range's values in decimal arithmetic, so that the fourth of `0:0.9:0.1` is 0.3 and the last is not lost."""
    if not re.fullmatch(f"{_NUMBER}:{_NUMBER}(:{_NUMBER})?", text):
        raise UsageError(f"`{name}={text}` is not a range of numbers", help=_FORMS)
    first, last, step = map(Decimal, [*text.split(":"), "1"][:3])
    if not step or (count := (last - first) / step) < 0 or 0 < count < 1:
        raise UsageError(f"steps of {step} do not lead from {first} to {last}", help=_FORMS)
    limits.enforce("cells", float(count) + 1, f"the range of `{name}` has {{}} values")
    return [f"{first + number * step:f}" for number in range(int(count) + 1)]


def _listed(text: str) -> Iterator[str]:
    """Split at the commas that are outside all brackets and quotes."""
    depth = start = 0
    for mark in re.finditer(r'"[^"]*"|[][(){},]', text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and not depth:
            yield text[start : mark.start()]
            start = mark.end()
    yield text[start:]


def _label(item: str) -> object:
    if re.fullmatch(_NUMBER, item):
        return int(number) if (number := Decimal(item)) == int(number) else float(number)
    return item[1:-1] if re.fullmatch(r'"[^"]*"', item) else item
