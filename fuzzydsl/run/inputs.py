"""What a caller may give a model."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from fuzzydsl.builtins import signatures
from fuzzydsl.errors import FuzzyError, Source, Span, UsageError, listing, suggestion
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resolve.names import check_expression
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_expression


def check_inputs(model: ResolvedModel, inputs: Mapping[str, object]) -> None:
    for name in inputs:
        if name not in (*model.inputs, nodes.WHOLE_MODEL):
            node = model.declarations.get(name)
            advice = suggestion(name, model.inputs) or f"it takes {listing(model.inputs, 20) or 'none'}"
            if isinstance(node, nodes.Let | nodes.Var):
                advice = f"`{name}` is a `{type(node).__name__.lower()}`; only a `param`, `set` or `table` takes data"
            raise UsageError(f"`{model.name}` has no parameter `{name}`", help=advice)


def setting(model: ResolvedModel, name: str, text: str) -> nodes.Expr:
    """What `--set name=text` means: an expression, or else a bare label."""
    check_inputs(model, {name: text})
    source, declared = Source(f"--set {name}", text), model.declarations[name]
    kind = declared.kind if isinstance(declared, nodes.Param) else None
    takes_words = isinstance(declared, nodes.Param) and not getattr(model.kind(kind), "is_numeric", False)
    has_scale = isinstance(declared, nodes.Param) and declared.option("scale") is not None
    bare = nodes.Text(Span(source, 0, len(text)), text.strip())
    if isinstance(declared, nodes.Param) and bare.value in _words_in(model, declared.option("scale")):
        return bare
    has_text = isinstance(getattr(declared, "default", None), nodes.Text)
    is_text = kind or (has_text and re.fullmatch(r"\d+(-\d+)+", bare.value))
    try:
        expression = parse_expression(source)
        is_own_name = isinstance(expression, nodes.Name) and expression.name == name  # as in `benefit=benefit`
        if (has_scale and is_own_name) or (
            takes_words and is_text and isinstance(expression, nodes.Name | nodes.Number | nodes.Arithmetic)
        ):
            return bare
        check_expression(expression, model, signatures())
    except FuzzyError:
        if (takes_words or has_scale) and text.strip() and not set(text) & set('([{"'):
            return bare
        raise
    if expression.names & model.varying:
        raise UsageError("a parameter cannot depend on variables", expression.span, help="give it a value from data")
    return expression


def _words_in(model: ResolvedModel, scale: nodes.Expr | None) -> set[str]:
    """The texts that are written in a scale, or in the declarations that it names."""
    roots = [] if scale is None else [scale, *filter(None, map(model.declarations.get, scale.names))]
    return {node.value for root in roots for node in root.walk() if isinstance(node, nodes.Text)}


def data_file(model: ResolvedModel, name: str, text: str) -> Path | nodes.Expr:
    """What `--data` names: a file, or a call of `read`."""
    if not text.startswith("read("):
        return Path(text).expanduser()
    expression = parse_expression(Source(f"--data {name}".removesuffix(f" {nodes.WHOLE_MODEL}"), text))
    check_expression(expression, model, signatures())
    return expression
