"""How many calls a function leads to. Forty functions that each call the next one twice would never finish."""

from __future__ import annotations

from functools import lru_cache

from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes

_BEYOND_ANY_LIMIT = 10**18


@lru_cache(maxsize=4096)
def calls_under(model: ResolvedModel, function: nodes.Def) -> int:
    """One call serves all rows of a scope, so the count follows from the text. A choice counts as its dearer branch."""
    return min(sum(_calls_in(model, part) for part in function.children()), _BEYOND_ANY_LIMIT)


def _calls_in(model: ResolvedModel, node: nodes.Node) -> int:
    if isinstance(node, nodes.Conditional):
        return _calls_in(model, node.condition) + max(_calls_in(model, node.then), _calls_in(model, node.otherwise))
    count = sum(_calls_in(model, part) for part in node.children())
    if isinstance(node, nodes.Call) and isinstance(node.function, nodes.Name):
        found = model.function(node.function)
        count += 1 + calls_under(found[0], found[1]) if found and isinstance(found[1], nodes.Def) else 0
    return count
