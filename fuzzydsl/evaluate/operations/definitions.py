"""Applying what a model defines, a `def`, a rule base or a kind, to the values of its arguments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any, TypeAlias, cast

import numpy as np

from fuzzydsl import limits
from fuzzydsl.builtins import BUILTINS
from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.operations import compounds, rules
from fuzzydsl.evaluate.operations.call_counts import calls_under
from fuzzydsl.evaluate.operations.overloads import UndefinedError, best_overload, heading, kind_of, undefined
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.resolve.arguments import signature_of, takes
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise, on_sets
from fuzzydsl.values.array import Array
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, expand, take

# A definition, the frame that owns it, and its arguments in order. None leaves one to its default.
Callee: TypeAlias = "tuple[Frame, nodes.Function, Sequence[Value | None]]"


def callee(
    frame: Frame,
    name: str,
    plain: tuple[Frame, nodes.Function] | None,
    values: Sequence[Value],
    named: Mapping[str, Value],
) -> Callee | None:
    """The overload that fits, or else the `plain` definition, which states no kinds. None means the built-in."""
    builtin = None if plain else BUILTINS.get(name)
    found = best_overload(frame, name, values, named, has_last_resort=bool(plain or builtin))
    if found and (builtin is None or found.is_exact or _any_compound([*values, *named.values()])):
        return found.owner, found.function, found.arguments
    signature = signature_of(plain[1]) if plain else builtin.signature if builtin else None
    if signature is None or not takes(signature, len(values), named):
        raise undefined(frame, name, [*values, *named.values()])
    given = {**dict(zip(signature.parameters, values, strict=False)), **named}
    return plain and (*plain, list(map(given.get, signature.parameters)))


def apply(
    owner: Frame, function: nodes.Function, arguments: Sequence[Value | None], caller: Scope, site: nodes.Node
) -> Value:
    if isinstance(function, nodes.Rules):
        return caller.blaming(site, rules.infer, owner, function, arguments)
    if isinstance(function, nodes.KindDecl):
        kind, is_checked = compounds.DeclaredKind(owner, function), not any(f.is_operator for f in _entered(caller))
        given = [each for each in arguments if each is not None]
        return cellwise(lambda *fields: kind.made(fields, is_checked, caller.problem), given)
    pairs = zip(function.formals, arguments, strict=False)
    indexed = [k for k, (formal, value) in enumerate(pairs) if not formal.loops and isinstance(value, Array)]
    if typed := [k for k in indexed if function.formals[k].kind]:
        # An argument with no kind may be read whole. If that fails, or gives all pairs, its entries are meant.
        lead = cast(Array, arguments[typed[0]])
        alike = [k for k in indexed if k in typed or _have_same_labels(lead, cast(Array, arguments[k]))]
        if alike != typed:
            with suppress(ModelError):
                result = _entry_by_entry(owner, function, arguments, typed, caller, site)
                if not isinstance(result, Array) or not isinstance(result.cells, Array):
                    return result
        return _entry_by_entry(owner, function, arguments, alike, caller, site)
    body = enter(owner, function, arguments, caller, site)
    try:
        return body.value(function.body)
    except FuzzyError as error:
        if site is not function:
            error.trail.append(f"in `{function.name}`, called at {site.span}")
        if isinstance(error, UndefinedError) and function.key == function.name:
            kinds = [kind_of(value) for value in arguments if value is not None]
            if any(kind and kind.fields for kind in kinds):
                error.help = f"{error.help}, or `{heading(function.name, kinds)} = ...`"
        raise


def enter(
    owner: Frame, function: nodes.Def, arguments: Sequence[Value | None], caller: Scope, site: nodes.Node
) -> Scope:
    """The scope of a function's body."""
    limits.enforce("calls", calls_under(owner.model, function), "this leads to {} calls of functions", site.span)
    if function.key != function.name and function in _entered(caller):
        advice = "call it on the fields, as in `a.value`, or define it for their kind too"
        raise ModelError(f"the function `{function.key}` is recursive", site.span, help=advice)
    bindings: dict[str, Value] = {}
    for formal, value in zip_longest(function.formals, arguments):
        if value is None:
            assert formal.default is not None
            value = Scope(owner, caller.count, dict(bindings), caller).value(formal.default)
        bindings[formal.name] = caller.blaming(site, _conformed, owner, formal, _widened(owner, formal, value))
    body = _Body(owner, caller.count, bindings, caller)
    body.function = function
    if function.where:
        compounds.hold(function.where, body, function.name)
    return body


class _Body(Scope):
    __slots__ = ("function",)
    function: nodes.Def


def _entered(scope: Scope | None) -> Iterator[nodes.Def]:
    """The functions whose bodies are being worked out, the innermost first."""
    while scope is not None:
        if isinstance(scope, _Body):
            yield scope.function
        scope = scope.parent


def _entry_by_entry(
    owner: Frame,
    function: nodes.Def,
    arguments: Sequence[Value | None],
    indexed: Sequence[int],
    caller: Scope,
    site: nodes.Node,
) -> Value:
    """Call a function of single values on each entry of the `indexed` arguments."""

    def on_entries(rows: Any, *entries: Value) -> Value:
        rows, opened = expand(rows, max(map(len, entries))), dict(zip(indexed, entries, strict=True))
        own = [opened.get(k, None if value is None else take(value, rows)) for k, value in enumerate(arguments)]
        return apply(owner, function, own, caller.child(rows), site)

    count = max(len(value) for value in arguments if value is not None)
    return cellwise(on_entries, [np.arange(count), *(cast(Value, arguments[k]) for k in indexed)])


def _have_same_labels(first: Array, second: Array) -> bool:
    return len(first.axes) == len(second.axes) and all(
        a.size == b.size and (a.positional or b.positional or (a.locate(b.everyone) >= 0).all())
        for a, b in zip(first.axes, second.axes, strict=True)
    )


def _any_compound(values: Iterable[Value]) -> bool:
    return any(kind and kind.fields for kind in map(kind_of, values))


def _widened(owner: Frame, formal: nodes.Formal, value: Value) -> Value:
    if isinstance(value, Cells) and (declared := compounds.DeclaredKind.named(owner, formal.kind)):
        return declared.conformed(value)
    if (kind := owner.model.kind(formal.kind)) is None or not kind.points:
        return value
    return cellwise(lambda entries: compounds.as_number_of(coercion.quantity(entries), kind), [value])


def _conformed(owner: Frame, formal: nodes.Formal, value: Value) -> Value:
    """An argument for `row[S]` has exactly the members of `S`."""
    if formal.loops is None:
        return value
    sets = tuple(Scope(owner).read(binder.over, coercion.label_set) for binder in formal.loops.binders)
    if isinstance(value, Array) and value.axes == sets and value.keys is None:
        return value
    written = f"{formal.name}[{', '.join(binder.over.span.text for binder in formal.loops.binders)}]"
    if not isinstance(value, Array):
        raise coercion.unfit(value, f"an indexed value for `{written}`", "pass a row such as `x[i]`, or a list")
    array = Array.of(group := on_sets(value.group(), sets))
    if array.keys is not None and not formal.loops.conditions:
        row = int(group.counts.argmin())
        message = f"`{written}` needs {array.size} entries, but this has {group.counts[row]}"
        raise ModelError(message, help="give one for every member", row=row)
    return array
