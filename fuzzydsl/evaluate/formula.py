"""A formula turns the columns of a table into regression data, and later encodes new rows in the same way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from fuzzydsl.errors import DataError, ModelError, Span, listing, suggestion
from fuzzydsl.evaluate.builtins import BUILTINS, aggregates
from fuzzydsl.evaluate.builtins.registry import Site
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.supplies import Supply
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.merging import interleaved
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.table import Cells, Sheet, Table
from fuzzydsl.values.value import Value, expand

if TYPE_CHECKING:
    from fuzzydsl.evaluate.frame import Frame

INTERCEPT = "intercept"


@dataclass
class Encoding:
    """What the training rows settled."""

    formula: nodes.Formula
    others: list[str] = field(default_factory=list)  # the columns that `.` stands for
    words: dict[str, list[str]] = field(default_factory=dict)  # for each term that is a column of words, those words
    summaries: list[Value | None] = field(default_factory=list)  # such as `mean(x)`, in the order of `summary_calls`


@dataclass(frozen=True)
class Design:
    table: Table
    encoding: Encoding
    x: Array
    y: Array

    def supply(self, name: str) -> Supply:
        formula = self.encoding.formula
        if name in ("Obs", "Term"):
            return Supply(Sets.of(self.x.axes[name == "Term"]), formula.span)
        if name == "x":
            _, terms = _written_terms(self.encoding, self.table.sheet, training=False)
            return Supply(self.x, formula.span, self._first_columns(terms))
        return Supply(self.y, formula.response.span, self._first_columns([("", formula.response)]))

    def _first_columns(self, terms: Sequence[tuple[str, nodes.Expr]]) -> dict[str, Cells]:
        sheet = self.table.sheet
        read = ((label, name.name) for label, node in terms for name in reversed(_names_in(node)))
        return {label: sheet.column(name) for label, name in read if sheet.find(name)}


def design(frame: Frame, formula: nodes.Formula, table: Table) -> Design:
    sheet = table.sheet
    if not sheet.size:
        raise DataError(f"{sheet.name} has no rows", formula.span, help="a fit needs at least one observation")
    encoding = Encoding(formula, _other_columns(formula, table))
    for call in summary_calls(frame, formula):
        encoding.summaries.append(summary := _summary(frame, call, sheet))
        if summary is not None:
            frame.constants[call] = summary
    y = Array((table,), response(frame, encoding, sheet))
    terms, cells = _terms(frame, encoding, sheet, training=True)
    return Design(table, encoding, Array((table, terms), cells), y)


def encoded(frame: Frame, encoding: Encoding, sheet: Sheet) -> Array:
    """The terms of new rows: a value with one labelled row for each."""
    terms, cells = _terms(frame, encoding, sheet, training=False)
    return Array((terms,), cells, base=np.arange(sheet.size) * terms.size)


def response(frame: Frame, encoding: Encoding, sheet: Sheet) -> Value:
    return expand(
        _scope(frame, encoding.formula.response, sheet).read(encoding.formula.response, coercion.known), sheet.size
    )


def summary_calls(frame: Frame, formula: nodes.Formula) -> list[nodes.Call]:
    """The calls that may sum up a whole column, innermost first."""

    def is_summary(node: nodes.Node) -> bool:
        if (
            not isinstance(node, nodes.Call)
            or not isinstance(node.function, nodes.Name)
            or frame.function(node.function)
        ):
            return False
        entry = BUILTINS[node.function.name]
        has_one_group = len(node.arguments) == 1 or entry.parameters[0].kind == "Group"
        return entry.family == aggregates.FAMILY and has_one_group and not isinstance(node.arguments[0], nodes.ListFor)

    return [node for node in formula.walk() if isinstance(node, nodes.Call) and is_summary(node)][::-1]


def _summary(frame: Frame, call: nodes.Call, sheet: Sheet) -> Value | None:
    """None where the argument is a list in each row, so that the call is an ordinary one."""
    scope = _scope(frame, call, sheet)
    column = scope.read(call.arguments[0], coercion.natural)
    if isinstance(column, Array | Sets | Hesitant):
        return None
    entry = BUILTINS[call.function.name]
    rest = {p.name: node for p, node in zip(entry.parameters[1:], call.arguments[1:], strict=False)}
    rest |= {keyword.name: keyword.value for keyword in call.keywords}
    arguments = [(p, scope.read(rest[p.name], p.read)) for p in entry.parameters[1:]]
    rows = Group(np.array([0, sheet.size]), (LabelSet.counting(sheet.size).everyone,), column)
    return scope.blaming(call, entry, Site(frame, call.span), [(entry.parameters[0], rows), *arguments])


def _names_in(node: nodes.Node) -> list[nodes.Name]:
    inside = list(node.walk())
    functions = {each.function for each in inside if isinstance(each, nodes.Call)}
    bound = {each.name for each in inside if isinstance(each, nodes.Binder)}
    return [
        each for each in inside if isinstance(each, nodes.Name) and each not in functions and each.name not in bound
    ]


def _scope(frame: Frame, node: nodes.Node, sheet: Sheet) -> Scope:
    """A name is a column, or else data declared in the file that holds the formula."""
    columns: dict[str, Value] = {}
    for name in _names_in(node):
        declared = frame.model.declarations.get(name.name)
        if sheet.find(name.name) is not None:
            columns[name.name] = sheet.column(name.name)
        elif declared is None or declared.span.source is not node.span.source or name.name in frame.model.varying:
            advice = suggestion(name.name, sheet.headers) or f"its columns are {listing(sheet.headers)}"
            raise DataError(f"{sheet.name} has no column `{name.name}`", name.span, help=advice)
    return Scope(frame, sheet.size, columns)


def _other_columns(formula: nodes.Formula, table: Table) -> list[str]:
    if not any(isinstance(term.value, nodes.Others) for term in formula.terms):
        return []
    sheet = table.sheet
    named = [
        *_names_in(formula.response),
        *(term.value for term in formula.terms if isinstance(term.value, nodes.Name)),
    ]
    used = {sheet.find(name.name) for name in named} | {*map(sheet.find, table.key_headers), *sheet.index_headers}
    return [header for header in sheet.headers if header not in used]


def _written_terms(encoding: Encoding, sheet: Sheet, training: bool) -> tuple[bool, list[tuple[str, nodes.Expr]]]:
    """Whether there is an intercept, and the label and expression of every other term."""
    has_intercept = True
    terms: list[tuple[str, nodes.Expr]] = []
    for term in encoding.formula.terms:
        match term.value:
            case nodes.Number(value=1 | 0 as number):
                has_intercept = (number == 1) != term.removed
            case nodes.Others() if not term.removed:
                terms += [(header, nodes.Name(term.span, header)) for header in encoding.others]
            case nodes.Name(name=name) if term.removed and encoding.others:
                if training and sheet.find(name) is None:
                    raise DataError(
                        f"{sheet.name} has no column `{name}`", term.span, help=suggestion(name, sheet.headers)
                    )
            case _ if term.removed:
                advice = "`- 1` removes the intercept and `. - name` a column; put a difference in brackets: `(a - b)`"
                raise ModelError("there is nothing to remove here", term.span, help=advice)
            case _:
                terms.append((term.label, term.value))
    return has_intercept, terms


def _terms(frame: Frame, encoding: Encoding, sheet: Sheet, training: bool) -> tuple[LabelSet, Value]:
    """The terms' labels, and their values row by row."""
    has_intercept, written = _written_terms(encoding, sheet, training)
    columns: list[tuple[str, Value]] = [(INTERCEPT, np.ones(1))] if has_intercept else []
    has_base = has_intercept
    for label, node in written:
        scope = _scope(frame, node, sheet)
        value = scope.value(node)
        if training and (words := scope.blaming(node, _words_in, value, label, sheet.size)):
            encoding.words[label] = words
        if label in encoding.words:
            columns += list(scope.blaming(node, _indicators, value, label, encoding.words[label]))[has_base:]
            has_base = True
        else:
            columns.append(
                (label, scope.blaming(node, coercion.known, coercion.natural(value) if training else _number(value)))
            )
    labels = Labels.of(objects(label for label, _ in columns))
    if not columns or labels.set.size < len(columns):
        raise _ill_formed([label for label, _ in columns], encoding.formula.span)
    return labels.set, interleaved([expand(value, sheet.size) for _, value in columns])[1]


def _number(value: Value) -> Value:
    """A term that was a number in training is one in new rows too, or else a truth."""
    read = coercion.natural(value)
    return value.quantities() if isinstance(value, Cells) and isinstance(read, Labels) else read


def _words_in(value: Value, label: str, count: int) -> list[str]:
    """The distinct words of a term, sorted so that the order of rows does not matter. Numbers give none."""
    value = coercion.natural(value)
    if not isinstance(value, Labels) and getattr(value, "dtype", None) != np.dtype(object):
        return []
    words = sorted(coercion.texts(coercion.labels(value).present().everyone))
    if len(words) == count > 2:
        advice = f"it looks like the name of each row; leave it out, as in `y ~ . - {label}`"
        raise DataError(f"`{label}` has a different word in every row, so it would fit each one exactly", help=advice)
    return words


def _indicators(value: Value, label: str, words: Sequence[str]) -> Iterator[tuple[str, Value]]:
    labels = coercion.labels(value)
    codes = Labels.of(objects(words)).set.locate(labels)
    if codes.min() < 0:
        row = int(codes.argmin())
        advice = suggestion(labels.text(row), words) or f"the training rows had {listing(words)}"
        raise DataError(f'`{label}` was never "{labels.text(row)}" in the training rows', help=advice, row=row)
    return ((f"{label}={word}", (codes == code).astype(float)) for code, word in enumerate(words))


def _ill_formed(labels: list[str], span: Span) -> ModelError:
    if not labels:
        return ModelError("this formula has no terms", span, help="name a column after `~`")
    repeated = next(label for position, label in enumerate(labels) if label in labels[:position])
    return ModelError(f"two terms are labelled `{repeated}`", span, help="remove one, or rename it with `as`")
