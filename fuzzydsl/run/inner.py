"""One solve inside a model, reached by its name, such as `at_level[0.5]` or `outlook[E1, C1].fit`."""

from __future__ import annotations

import re

import numpy as np

from fuzzydsl.errors import UsageError, listing, suggestion
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.execution import check_data
from fuzzydsl.run.instances import gathered_notes, instance_frame
from fuzzydsl.run.running import reading
from fuzzydsl.syntax import nodes
from fuzzydsl.values.labels import canonical

_STEP = re.compile(r"\s*`?([^.\[\]`]+?)`?\s*(?:\[(.*?)\])?\s*(?:\.(?=.)|$)")


def inner_model(model: ResolvedModel, path: str) -> tuple[ResolvedModel, list[str]]:
    """The model that is solved there, and the inputs that it is given. This needs no data and no indices."""
    for name, _ in _steps(path):
        statement, model = _statement(model, name), model.targets[name]
    return model, [keyword.name for keyword in statement.arguments]


def inner_frame(frame: Frame, path: str) -> Frame:
    """The model of an inner solve, with the data that it is given, not yet solved."""
    for name, labels in _steps(path):
        statement = _statement(frame.model, name)
        with reading():
            check_data(frame)
            rows = loops.declared(Scope(frame), statement.loops)
            inner = instance_frame(statement, rows.scope.child(np.array([_position(name, labels, rows)])))
        inner.data.notes += [note for note in gathered_notes(frame) if note.code in ("local", "inner_limit")]
        frame = inner
    return frame


def _steps(path: str) -> list[tuple[str, str | None]]:
    found = list(_STEP.finditer(path))
    if not found or "".join(step[0] for step in found) != path:
        raise UsageError(f"`{path}` is not the name of a solve", help="write it as in `fit` or `at_level[0.5].fit`")
    return [(step[1], step[2]) for step in found]


def _statement(model: ResolvedModel, name: str) -> nodes.Solve:
    if not isinstance(node := model.declarations.get(name), nodes.Solve):
        known = f"it has {listing(f'`{each}`' for each in model.targets)}" if model.targets else "it has no `solve`"
        raise UsageError(f"`{model.name}` has no solve named `{name}`", help=suggestion(name, model.targets) or known)
    return node


def _position(name: str, written: str | None, rows: loops.Expansion) -> int:
    entries = list(zip(*rows.index.columns(), strict=True)) if rows.labels else [()]
    if written is None and len(entries) == 1:
        return 0
    wanted = _spelt(written or "")
    texts = [",".join(map(str, entry)) for entry in entries]
    if found := [position for position, text in enumerate(texts) if _spelt(text) == wanted]:
        return next(
            (position for position in found if texts[position] == re.sub(r"[\s\"']", "", written or "")), found[0]
        )
    names = (f"`{name}[{', '.join(map(str, entry))}]`" if entry else f"`{name}`" for entry in entries)
    message = (
        f"`{name}` is solved once for each of its indices" if written is None else f"there is no `{name}[{written}]`"
    )
    raise UsageError(message, help=f"name one of {listing(names)}" if entries else "it has no indices for these data")


def _spelt(labels: str) -> list[object]:
    """Labels as they may be typed: with or without quotes, spaces, or a number's last zeros."""
    texts = (label.strip().strip("\"'") for label in labels.split(","))
    return [canonical(float(text) if re.fullmatch(r"-?\d*\.\d+", text) else text) for text in texts]
