"""`check`, `warn`, and the text after `else`."""

from __future__ import annotations

from fuzzydsl.errors import DataError, Note, listing
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import CompoundNumber
from fuzzydsl.values.plain import plain
from fuzzydsl.values.value import expand


def run_check(frame: Frame, node: nodes.Check) -> None:
    scope = Scope(frame)
    if scope.read(node.condition, coercion.truths)[0]:
        return
    text = (
        filled(node.message, scope) if node.message else f"`{' '.join(node.condition.span.text.split())}` does not hold"
    )
    if not node.stops:
        return frame.warnings.append(Note("warning", text))
    error = DataError(text, node.condition.span)
    error.trail += _evidence(node.condition, scope)
    raise error


def filled(message: nodes.Message, scope: Scope) -> str:
    return "".join(part if isinstance(part, str) else written(plain(scope.value(part))[0]) for part in message.parts)


def _evidence(condition: nodes.Expr, scope: Scope) -> list[str]:
    """The first index at which `all(... for ...)` fails, or else the single numbers that the condition reads."""
    match condition:
        case nodes.Call(function=nodes.Name(name="all"), arguments=(nodes.ListFor() as generator,)):
            rows = loops.expanded(scope, generator.loops)
            row = int(expand(rows.scope.read(generator.item, coercion.truths), rows.scope.count).argmin())
            pairs = zip(rows.names, rows.labels, strict=False)
            return ["it fails where " + ", ".join(f"{name} = {labels.text(row)}" for name, labels in pairs)]
    frame = scope.frame
    read = [name for name in frame.values if name in condition.names and not isinstance(frame.values[name], Array)]
    return [f"`{name}` is {written(plain(frame.values[name])[0])}" for name in read]


def written(item: object) -> str:
    match item:
        case bool():
            return str(item).lower()
        case float():
            return f"{item:.6g}"
        case CompoundNumber():
            return repr(item)
        case dict():
            return listing(f"{label}: {written(value)}" for label, value in item.items())
        case list():
            return listing(map(written, item))
    return str(item)
