"""A model that shares an input with one solved under it must pass its own value on, or say that it means another."""

from __future__ import annotations

from collections.abc import Callable

from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.binding.sources import Share, sources_of
from fuzzydsl.evaluate.frame import Changes, Frame
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resources import MODELS
from fuzzydsl.syntax import nodes


def refuse_stale_data(frame: Frame) -> None:
    """Test each `solve`, except those that pass a whole file: only `refuse_unfilled` knows what that holds."""
    for statement in frame.model.targets:
        solve = frame.model.declarations[statement]
        assert isinstance(solve, nodes.Solve)
        if nodes.WHOLE_MODEL not in (passed := {argument.name for argument in solve.arguments}):
            _refuse(frame, solve, passed.__contains__)


def refuse_unfilled(caller: Frame, solve: nodes.Solve, inner: Frame) -> None:
    if nodes.WHOLE_MODEL in inner.inputs:
        _refuse(caller, solve, lambda name: _is_given(inner, name))


def changes_around(frame: Frame) -> tuple[Changes, ...]:
    """Those of a frame, and of each that it is written in."""
    given = frozenset(name for name in frame.model.inputs if _is_given(frame, name))
    return Changes(frame.model, given, frame.fitting is not None), *(changes_around(frame.outer) if frame.outer else ())


def _refuse(frame: Frame, solve: nodes.Solve, is_passed: Callable[[str], bool]) -> None:
    inner, call = frame.model.targets[solve.name], solve.target.span
    unpassed = [name for name in inner.inputs if not is_passed(name)]
    # What a template solves is part of its method, and a caller could not change that call.
    callers = () if call.source.folder.is_relative_to(MODELS) else frame.data.callers
    for outer in (*changes_around(frame), *callers) if unpassed else ():
        if stale := [name for name in unpassed if _is_stale(name, outer, inner)]:
            arguments = ", ".join(f"{name} = {name}" for name in stale)
            is_at_hand = any(stale[0] in model.declarations for model in frame.model.outwards())
            way = "pass it" if is_at_hand else f"declare it here too, have `{outer.model.name}` give it, and pass it on"
            where = "" if outer.model in frame.model.outwards() else f" in `{outer.model.name}`"
            raise ModelError(
                f"`{stale[0]}` was given a value{where}, but this solve of `{inner.name}` would not use it",
                call,
                help=f"{way}, as in `{call.text}({arguments})`, or give it another value there",
            )


def _is_given(frame: Frame, name: str) -> bool:
    """Whether the parameter is given by the caller, or by a file for the whole model."""
    return name in frame.inputs or any(isinstance(source, Share) for source in sources_of(frame, name))


def _is_stale(name: str, outer: Changes, inner: ResolvedModel) -> bool:
    ours, theirs = outer.model.declarations.get(name), inner.declarations[name]
    if ours is None or ours.span != theirs.span:
        return False
    given, own = outer.model.given.get(name), inner.given.get(name)
    if isinstance(theirs, nodes.SetDecl) and theirs.value is None and own is None:
        return False  # an open set follows the data that are passed
    if own is not None and not _is_written_for(own, outer.model):
        return False  # the inner model chose its value
    if name in outer.given:
        return True
    if name in ("x", "y") and (outer.is_fit or outer.model.formula):
        is_shared = inner.formula and outer.model.formula and inner.formula.span == outer.model.formula.span
        return inner.formula is None or bool(is_shared and outer.is_fit)
    return given is not None and (own is None or own.span != given.span)


def _is_written_for(value: nodes.Expr, model: ResolvedModel) -> bool:
    """Whether a value stands in an `extends` or `import` of the model's own files."""
    inside = (node for written in model.inline_models.values() for node in written.walk())
    return value.span.source in model.known_to and value not in inside
