"""The operators of declared kinds, and the sums, products and means that are made of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import numpy as np

from fuzzydsl.crisp.sparse import group_sums, offsets_of, runs
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration.comparison import compare
from fuzzydsl.evaluate.operations import definitions
from fuzzydsl.evaluate.operations.overloads import Overload, best_overload, kind_of, overloads_of, undefined
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.sample import weights_of
from fuzzydsl.values.value import Value, expand

AGGREGATES = {"sum": "+", "mean": "+", "prod": "*"}
_MIRRORED = {"*": "*", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def chosen(frame: Frame, symbol: str, operands: Sequence[Value]) -> Overload:
    """`k * a` serves `a * k`, and `a < b` serves `b > a`, unless those are defined."""
    found = best_overload(frame, symbol, operands, {})
    is_multiple = symbol == "*" and not all(isinstance(operand, Compound) for operand in operands)
    if found is None and (is_multiple or (symbol in _MIRRORED and symbol != "*")):
        found = best_overload(frame, _MIRRORED[symbol], operands[::-1], {})
    if found is None:
        error = undefined(frame, symbol, operands)
        if symbol in _MIRRORED and symbol != "*":
            error.help = f"compare a ranking, as in `score(a) {symbol} score(b)`, or {error.help}"
        raise error
    return found


def operated(symbol: str, operands: Sequence[Value], scope: Scope, site: nodes.Node) -> Value:
    found = chosen(scope.frame, symbol, operands)
    return definitions.apply(found.owner, found.function, found.arguments, scope, site)


def entrywise(
    symbol: str, operands: Sequence[Value], usual: Callable[..., Value], scope: Scope, site: nodes.Node
) -> Value:
    """An operator on single values, or on the entries of indexed ones. `usual` serves the built-in kinds."""
    is_indexed = any(isinstance(operand, Array) for operand in operands)

    def on_entries(*entries: Value) -> Value:
        if not any(isinstance(entry, Compound) for entry in entries):
            return usual(*entries)
        if symbol in ("==", "!="):
            equal = reduce(np.logical_and, (compare(a, "==", b) for _, a, b in paired_fields(*entries)))
            return equal == (symbol == "==")
        return operated(symbol, entries, Scope(scope.frame, max(map(len, entries))) if is_indexed else scope, site)

    return cellwise(on_entries, operands)


def paired_fields(left: Value, right: Value) -> list[tuple[str, Value, Value]]:
    """Two numbers of one kind are equal if all their fields are."""
    kind = next(side.kind for side in (left, right) if isinstance(side, Compound))
    first, second = (coercion.compound(side, kind).leaves() for side in (left, right))
    return [(name, first[name], second[name]) for name in first]


def aggregated(name: str, group: Group, scope: Scope, site: nodes.Node) -> Value:
    """Neighbours are combined until each group has one number, so the operator need not commute."""
    items, counts = group.full_items(), group.counts
    if not counts.all():
        raise _empty(name, int(counts.argmin()))
    if name != "prod":
        items = _weighted(items, group, name == "mean", scope, site)
    if (counts == counts[0]).all() and counts[0] <= len(counts) == scope.count:
        # Many short groups: a term of each at a time moves the least data.
        terms = (_every(items, place, int(counts[0]), group.total) for place in range(counts[0]))
        return reduce(lambda total, term: operated(AGGREGATES[name], (total, term), scope, site), terms)
    while counts.max() > 1:
        halves, is_odd = counts // 2, counts % 2 == 1
        starts, kept = offsets_of(counts)[:-1], offsets_of(counts - halves)
        owners = np.arange(len(counts)).repeat(halves)
        firsts = 2 * np.arange(len(owners)) + (starts - 2 * offsets_of(halves)[:-1]).repeat(halves)
        pair = items.take(firsts), items.take(firsts + 1)
        combined = expand(operated(AGGREGATES[name], pair, scope.child(owners), site), len(owners))
        if is_odd.any():
            lasts = items.take((starts + counts - 1)[is_odd])
            combined = scattered([(runs(kept[:-1], halves), combined), (kept[1:][is_odd] - 1, lasts)])
        items, counts = combined, counts - halves
    return items


def refuse_nothing(name: str, argument: nodes.Expr, scope: Scope) -> None:
    """Terms that were never worked out show no kind, so it is read from their declarations."""
    if _is_compound(argument, scope.frame, {word: _holds_compound(scope, word) for word in argument.names}, ()):
        raise _empty(name, 0)


def _every(value: Value, start: int, step: int, count: int) -> Value:
    """A slice copies plain numbers several times as fast as a list of positions does."""
    if isinstance(value, Compound):
        return value.map(lambda part: _every(expand(part, count), start, step, count))
    return value[start::step].copy() if isinstance(value, np.ndarray) else value.take(np.arange(start, count, step))


def _weighted(items: Value, group: Group, is_mean: bool, scope: Scope, site: nodes.Node) -> Value:
    """Each item times its share. To divide the sum instead would fail, as a long sum of grades rounds to 1."""
    if (weights := weights_of(group.labels)) is None and not is_mean:
        return items
    shares = np.ones(group.total) if weights is None else weights
    shares = shares / group_sums(shares, group.offsets)[group.owners] if is_mean else shares
    divides = weights is None and best_overload(scope.frame, "/", (items, shares), {})
    symbol, operands = ("/", (items, 1 / shares)) if divides else ("*", (shares, items))
    return expand(operated(symbol, operands, scope.child(group.owners), site), group.total)


def _empty(name: str, row: int) -> ModelError:
    advice = "the set is empty, or the filter leaves nothing; guard it with `if`"
    return ModelError(f"`{name}` of nothing is undefined for a declared kind", help=advice, row=row)


def _holds_compound(scope: Scope, name: str) -> bool | None:
    value = scope.lookup(name)
    return None if value is None else bool(getattr(kind_of(value), "fields", ()))


def _is_compound(
    node: nodes.Node | None, frame: Frame, bound: Mapping[str, bool | None], inside: tuple[nodes.Node, ...]
) -> bool:
    """Whether an expression is sure to give numbers of a declared kind. `bound` tells that of local names."""

    def holds(part: nodes.Node | None) -> bool:
        return _is_compound(part, frame, bound, inside)

    match node:
        case nodes.Name() if bound.get(node.name) is not None:
            return bool(bound[node.name])
        case nodes.Name():
            models = (model for model in frame.model.outwards() if node.name in model.declarations)
            declared = next((model.declarations[node.name] for model in models), None)
            if isinstance(declared, nodes.Let) and declared not in inside:
                return _is_compound(declared.value, frame, {}, (*inside, declared))
            kind = frame.model.kind(declared.kind) if isinstance(declared, nodes.Param | nodes.Var) else None
            return bool(kind and kind.fields)
        case nodes.Subscript():
            return holds(node.target)
        case nodes.Negative():
            return holds(node.operand)
        case nodes.Arithmetic():
            return any(map(holds, node.operands))
        case nodes.ListOf() | nodes.MapOf():
            return any(map(holds, node.items))
        case nodes.Conditional():
            return holds(node.then) or holds(node.otherwise)
        case nodes.ListFor() | nodes.MapFor():
            indices = {name: holds(binder.over) for binder in node.loops.binders for name in binder.indices}
            return _is_compound(node.item, frame, {**bound, **indices}, inside)
        case nodes.Call(function=nodes.Name() as name):
            plain = frame.function(name)
            if plain is None and name.name in AGGREGATES:
                return any(map(holds, node.arguments))
            functions = [each for _, each in (*overloads_of(frame, name.name), *filter(None, [plain]))]
            given = list(map(holds, node.arguments))
            return bool(functions) and all(_gives_compound(each, given, frame, inside) for each in functions)
    return False


def _gives_compound(function: nodes.Function, given: list[bool], frame: Frame, inside: tuple[nodes.Node, ...]) -> bool:
    if not isinstance(function, nodes.Def) or function in inside:
        return isinstance(function, nodes.KindDecl)
    bound = {formal.name: given[k] if k < len(given) else False for k, formal in enumerate(function.formals)}
    return _is_compound(function.body, frame, bound, (*inside, function))
