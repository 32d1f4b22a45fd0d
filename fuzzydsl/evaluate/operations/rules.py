"""`terms` and `rules`: from the words of a model to a rule base that is called on numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzydsl import limits
from fuzzydsl.errors import ModelError, listing, suggestion
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy import parts
from fuzzydsl.fuzzy.construction import from_points
from fuzzydsl.fuzzy.inference import Antecedent, IfThenRule, RuleBase
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise, codes_in
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import objects
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Value, Vocabulary

_OPTIONS = ("conjunction", "implication", "points")
_ROUNDING = 1e-9


def vocabulary(frame: Frame, node: nodes.Terms) -> Sets:
    scope = Scope(frame)
    domain, words = scope.read(node.domain, coercion.known), scope.value(node.value)
    if not isinstance(domain, Fuzzy) or domain.kind != "interval" or parts.low(domain) == parts.high(domain):
        raise ModelError("the range of terms is an interval", node.domain.span, help="write `on interval(0, 10)`")
    group = words.group() if isinstance(words, Array) else None
    if group is None or len(group.labels) != 1 or group.labels[0].set.positional or not group.total:
        advice = 'write `{"low": tri(0, 0, 5), "high": tri(5, 10, 10)}`'
        raise ModelError("terms pair each word with a membership function", node.value.span, help=advice)
    meanings = scope.blaming(node.value, coercion.known, group.full_items())
    low, high = (float(coercion.numbers(end)[0]) for end in parts.points(domain))
    return Sets.of(Vocabulary(group.labels[0].present(), meanings, (low, high)))


def infer(frame: Frame, node: nodes.Rules, arguments: Sequence[Value]) -> Value:
    """The centroid for each row of inputs: a number for type-1 terms, an interval for type-2."""
    scope = Scope(frame)
    inputs = [scope.read(binder.over, _terms) for binder in node.inputs]
    base = _rule_base(scope, node, inputs)

    def on_numbers(*cells: Value) -> Value:
        values = np.broadcast_arrays(*map(coercion.numbers, cells))

        def shown(row: int) -> str:
            return ", ".join(
                f"{binder.name} = {value[row]:g}" for binder, value in zip(node.inputs, values, strict=True)
            )

        for binder, terms, value in zip(node.inputs, inputs, values, strict=True):
            low, high = terms.domain
            if (outside := np.maximum(low - value, value - high) > _ROUNDING * (high - low)).any():
                row = int(outside.argmax())
                message = f"`{node.name}` got {shown(row)}, but `{binder.name}` ranges from {low:g} to {high:g}"
                raise ModelError(message, help=f"widen the range of `{terms.name}`, or cap the input", row=row)
        left, right = base.infer([value.clip(*terms.domain) for value, terms in zip(values, inputs, strict=True)])
        if (silent := np.isnan(left)).any():
            row = int(silent.argmax())
            advice = "add a rule for this case, or widen the terms so that they overlap"
            raise ModelError(f"no rule of `{node.name}` fires for {shown(row)}", help=advice, row=row)
        return from_points(left, np.maximum(left, right)) if base.is_type2 else left

    return cellwise(on_numbers, arguments)


def _rule_base(scope: Scope, node: nodes.Rules, inputs: Sequence[Vocabulary]) -> RuleBase:
    output = scope.read(node.output, _terms)
    positions = {binder.name: position for position, binder in enumerate(node.inputs)}

    def term(terms: Vocabulary, word: str, written: nodes.Node) -> int:
        return int(scope.blaming(written, codes_in, terms, [coercion.labels(objects([word]))])[0])

    def clause(written: nodes.Clause) -> Antecedent:
        position = positions[written.input]
        return Antecedent(position, term(inputs[position], written.word, written), written.negated)

    rules = tuple(
        IfThenRule(
            tuple(tuple(map(clause, alternative.clauses)) for alternative in rule.alternatives),
            term(output, rule.conclusion.value, rule.conclusion),
        )
        for rule in node.rules
    )
    shapes = [tuple(map(terms.meanings.take, np.arange(terms.size)[:, None])) for terms in (*inputs, output)]
    options = {option.name: _option(scope, option) for option in node.options}
    base = RuleBase(tuple(shapes[:-1]), shapes[-1], output.domain, rules, **options)
    if 0 < len(base.singletons) < len({rule.conclusion for rule in rules}):
        raise ModelError(
            f"the output term `{output.members[min(base.singletons)]}` has no area beside the others",
            node.output.span,
            help="give it some width, or make every output term a single number",
        )
    if invisible := base.invisible_outputs():
        raise ModelError(
            f"the output term `{output.members[invisible[0]]}` is 0 at all {base.points} points of its range",
            node.output.span,
            help="widen the term, or use a finer grid: `with points = 2001`",
        )
    return base


def _option(scope: Scope, option: nodes.RuleOption) -> Any:
    if option.name not in _OPTIONS:
        advice = suggestion(option.name, _OPTIONS) or f"the options are {listing(_OPTIONS)}"
        raise ModelError(f"a rule base has no option `{option.name}`", option.span, help=advice)
    value = option.value
    if isinstance(value, nodes.Text) and value.value in scope.frame.model.declarations:
        value = nodes.Name(value.span, value.value)
    if option.name == "points":
        points = int(scope.read(value, coercion.whole_numbers)[0])
        if points < 3:
            raise ModelError("the grid needs at least 3 points", value.span, help="the default is 201")
        limits.enforce("set_size", points, "this grid has {} points", value.span)
        return points
    if (choice := scope.read(value, coercion.texts)[0]) not in ("min", "product"):
        raise ModelError(f"`{option.name}` cannot be `{choice}`", value.span, help="write `min` or `product`")
    return choice


def _terms(value: Value) -> Vocabulary:
    if isinstance(value, Sets) and isinstance(terms := value.single(), Vocabulary):
        return terms
    raise ModelError("a rule base needs words with membership functions", help="declare this with `terms`")
