"""Python functions that a program lends to its models."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numpy as np

from fuzzydsl.builtins.registry import BUILTINS, Builtin, Parameter
from fuzzydsl.data.objects import value_of
from fuzzydsl.data.target import Target
from fuzzydsl.errors import FuzzyError, ModelError, UsageError
from fuzzydsl.fuzzy.number import is_symbolic
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import leaves_of
from fuzzydsl.values.merging import concatenate
from fuzzydsl.values.plain import plain
from fuzzydsl.values.value import Value, expand

FAMILY = "Python"
Lent = TypeVar("Lent", bound=Callable[..., Any])


@overload
def function(target: Lent, /) -> Lent: ...
@overload
def function(*, name: str | None = None, vectorized: bool = False) -> Callable[[Lent], Lent]: ...
def function(target: Any = None, /, *, name: str | None = None, vectorized: bool = False) -> Any:
    """Make a Python function of data callable from the models that this process loads afterwards.

    It is called once for each distinct index, with floats, labels, `FuzzyNumber`s, and dicts for labelled values.
    With `vectorized` it is called once, with a NumPy array for each argument.
    """
    if target is None:
        return lambda later: function(later, name=name, vectorized=vectorized)  # type: ignore[call-overload]
    called = name or target.__name__
    if called in BUILTINS and BUILTINS[called].family != FAMILY:
        raise UsageError(f"`{called}` is a built-in function", help='choose another name: `function(name="...")`')
    declared = inspect.signature(target).parameters.values()
    parameters = tuple(
        Parameter(p.name, "Value", p.default, p.kind is p.VAR_POSITIONAL) for p in declared if p.kind != p.VAR_KEYWORD
    )

    def implementation(*repeated: Value, **named: Value) -> Value:
        return _call(target, called, repeated, named, vectorized)

    implementation.__module__ = getattr(target, "__module__", __name__)  # so that a worker is sent that module's code
    BUILTINS[called] = Builtin(called, FAMILY, inspect.getdoc(target) or "", parameters, implementation)
    return target


def _call(
    target: Callable[..., Any], name: str, repeated: tuple[Value, ...], named: dict[str, Value], vectorized: bool
) -> Value:
    values = [*named.values(), *repeated]
    entries = [value.flat.cells if isinstance(value, Array) else value for value in values]
    if any(is_symbolic(leaf) for each in entries for leaf in leaves_of(each)):
        raise ModelError(f"the Python function `{name}` takes data, not variables", help="write it as a `def`")
    count = max(map(len, values), default=1)
    columns = [plain(expand(value, count), captions=False) for value in values]

    def run(arguments: list[Any], row: int | None) -> Any:
        try:
            return target(*arguments) if repeated else target(**dict(zip(named, arguments, strict=True)))
        except FuzzyError:
            raise
        except Exception as error:
            raise ModelError(f"the Python function `{name}` failed: {error!r}", row=row) from error

    def read(result: object, *axes: str) -> Value:
        return coercion.natural(value_of(result, Target(f"{name}(...)", axes, (None,) * len(axes), None)))

    if vectorized:
        together = np.broadcast_to(run([np.array(column) for column in columns], None), count)
        return coercion.natural(coercion.group(read(together, "row")).items)
    results = [run([column[row] for column in columns], row) for row in range(count)]
    return concatenate([read(result, *(["label"] if isinstance(result, dict | list) else [])) for result in results])
