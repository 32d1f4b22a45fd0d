"""What a caller may give a model."""

from __future__ import annotations

from collections.abc import Mapping

from fuzzydsl.errors import FuzzyError, Source, Span, UsageError, listing, suggestion
from fuzzydsl.evaluate.builtins import signatures
from fuzzydsl.fuzzy.construction import FUZZY_KINDS
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resolve.names import check_expression
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_expression

_NUMERIC_KINDS = ("real", "integer", "binary", "bool", "hesitant", *FUZZY_KINDS)


def check_inputs(model: ResolvedModel, inputs: Mapping[str, object]) -> None:
    for name in inputs:
        if name not in model.inputs:
            node = model.declarations.get(name)
            advice = suggestion(name, model.inputs) or f"it takes {listing(model.inputs, 20) or 'none'}"
            if isinstance(node, nodes.Let | nodes.Var):
                advice = f"`{name}` is a `{type(node).__name__.lower()}`; only a `param`, `set` or `table` takes data"
            raise UsageError(f"`{model.name}` has no parameter `{name}`", help=advice)


def setting(model: ResolvedModel, name: str, text: str) -> nodes.Expr:
    """What `--set name=text` means: an expression, or else a bare label."""
    check_inputs(model, {name: text})
    source, declared = Source(f"--set {name}", text), model.declarations[name]
    kind = declared.kind.name if isinstance(declared, nodes.Param) and declared.kind else None
    takes_words = isinstance(declared, nodes.Param) and kind not in _NUMERIC_KINDS
    bare = nodes.Text(Span(source, 0, len(text)), text.strip())
    try:
        expression = parse_expression(source)
        if takes_words and kind and isinstance(expression, nodes.Name | nodes.Number | nodes.Arithmetic):
            return bare
        check_expression(expression, model, signatures())
    except FuzzyError:
        if takes_words and text.strip() and not set(text) & set('([{"'):
            return bare
        raise
    if expression.names & model.varying:
        raise UsageError("a parameter cannot depend on variables", expression.span, help="give it a value from data")
    return expression
