"""A formula turns the columns of a table into regression data, and later encodes new rows in the same way."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import reduce
from itertools import combinations, compress, product

import numpy as np

from fuzzydsl import limits
from fuzzydsl.builtins import BUILTINS, aggregates
from fuzzydsl.builtins.registry import Builtin, Parameter, Site
from fuzzydsl.data.accounting import refuse_stray_columns
from fuzzydsl.data.sheets import Grid, holds_words
from fuzzydsl.errors import DataError, ModelError, Span, listing, suggestion
from fuzzydsl.evaluate.binding.readings import origin_of
from fuzzydsl.evaluate.binding.sources import Supply
from fuzzydsl.evaluate.formulas import categories
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.operations.compounds import DeclaredKind
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy import arithmetic
from fuzzydsl.fuzzy.number import Quantity
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.text import label_of
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.merging import interleaved
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.table import Cells, Sheet, Table
from fuzzydsl.values.value import Value, expand

INTERCEPT = "intercept"
WEIGHT_NAMES = ("weight", "weights")
_MOST_CROSSED = 4  # factors whose interactions a message spells out
Tie = dict[str, float]  # weights by which some terms add up to 0 in every training row
Reads = dict[str, list[str]]  # the headers of the columns behind each term


@dataclass
class Encoding:
    """What the training rows settled."""

    formula: nodes.Formula
    others: list[str] = field(default_factory=list)  # the columns that `.` stands for
    words: dict[str, list[str]] = field(default_factory=dict)  # the levels of each category, its base first
    summaries: list[Value | None] = field(default_factory=list)  # such as `mean(x)`, in the order of `summary_calls`
    constants: list[str] | None = None  # the names that are the model's data, and not columns, if that is known
    ties: list[Tie] | None = None  # those that a new row must keep; None until a solved fit first predicts
    crossed: list[str] | None = None  # instead, in an older saved fit: the combinations of levels in its interactions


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
            return Supply(self.x, formula.span, self._first_columns(terms), origin_of([self.table.sheet]))
        return Supply(
            self.y, formula.response.span, self._first_columns([("", formula.response)]), origin_of([self.table.sheet])
        )

    def _first_columns(self, terms: Sequence[tuple[str, nodes.Expr]]) -> dict[str, Cells]:
        sheet = self.table.sheet
        read = ((label, name.name) for label, node in terms for name in reversed(_names_in(node)))
        return {label: sheet.column(name) for label, name in read if sheet.find(name)}


@dataclass(frozen=True)
class _Factor:
    """A side of `a:b`, or a whole term. A number has one column, and a category one for each level."""

    identity: Hashable
    columns: list[tuple[str, Value]]
    is_category: bool = False


def design(frame: Frame, formula: nodes.Formula, table: Table) -> Design:
    sheet = table.sheet
    if not sheet.size:
        raise DataError(f"{sheet.name} has no rows", formula.span, help="a fit needs at least one observation")
    _check_terms(frame, formula, sheet)
    _account_for_columns(frame, formula, table)
    constants = sorted({name.name for name in _names_in(formula) if sheet.find(name.name) is None})
    encoding = Encoding(formula, _other_columns(frame, formula, table), constants=constants)
    for call in summary_calls(frame, formula):
        encoding.summaries.append(summary := _summary(frame, call, sheet))
        if summary is not None:
            frame.data.constants[call] = summary
    y = Array((table,), response(frame, encoding, sheet))
    terms, cells, _ = _terms(frame, encoding, sheet, training=True)
    return Design(table, encoding, Array((table, terms), cells), y)


def encoded(frame: Frame, encoding: Encoding, sheet: Sheet) -> tuple[Array, Reads]:
    """The terms of new rows: a value with one labelled row for each."""
    terms, cells, reads = _terms(frame, encoding, sheet, training=False)
    return Array((terms,), cells, base=np.arange(sheet.size) * terms.size), reads


def response(frame: Frame, encoding: Encoding, sheet: Sheet) -> Value:
    scope = _scope(frame, node := encoding.formula.response, sheet, encoding.constants)
    declared = DeclaredKind.named(frame, getattr(frame.model.declarations.get("y"), "kind", None))
    return expand(scope.read(node, declared.conformed if declared else _finite), sheet.size)


def columns_read(frame: Frame, formula: nodes.Formula, table: Table) -> set[str]:
    """The headers of the columns that the response and the terms read."""
    parts = [formula.response, *(term.value for term in formula.terms if not term.removed)]
    named = (table.sheet.find(name.name) for part in parts for name in _names_in(part))
    return {*filter(None, named), *_other_columns(frame, formula, table)}


def summary_calls(frame: Frame, formula: nodes.Formula) -> list[nodes.Call]:
    """The calls that may sum up a whole column, innermost first."""

    def is_summary(node: nodes.Node) -> bool:
        if (
            not isinstance(node, nodes.Call)
            or not isinstance(node.function, nodes.Name)
            or frame.function(node.function)
            or node.function.name not in BUILTINS
        ):
            return False
        entry = BUILTINS[node.function.name]
        if entry.family != aggregates.FAMILY or (entry.parameters[0].kind == "Items" and len(node.arguments) != 1):
            return False
        return not isinstance(_given(entry, node)[0][1], nodes.ListFor)

    return [node for node in formula.walk() if isinstance(node, nodes.Call) and is_summary(node)][::-1]


def _summary(frame: Frame, call: nodes.Call, sheet: Sheet) -> Value | None:
    """An aggregate of a whole column. None where the argument is a list in each row: that call is an ordinary one."""
    entry, scope = BUILTINS[call.function.name], _scope(frame, call, sheet)
    (first, written), *options = _given(entry, call)
    column = scope.read(written, coercion.natural)
    if isinstance(column, Array | Sets | Hesitant):
        return None
    for parameter, node in options:
        if len(scope.value(node)) > 1:
            message = (
                f"`{entry.name}` gives one value for the whole column, so its `{parameter.name}` cannot be a column"
            )
            raise ModelError(message, node.span, help="write one value here")
    arguments = [(parameter, scope.read(node, parameter.read)) for parameter, node in options]
    rows = Group(np.array([0, sheet.size]), (LabelSet.counting(sheet.size).everyone,), column)
    return scope.blaming(call, entry, Site(frame, call.span), [(first, rows), *arguments])


def _given(entry: Builtin, call: nodes.Call) -> list[tuple[Parameter, nodes.Expr]]:
    """The arguments that are written, in the order of the parameters."""
    written = {parameter.name: node for parameter, node in zip(entry.parameters, call.arguments, strict=False)}
    written |= {keyword.name: keyword.value for keyword in call.keywords}
    return [(parameter, written[parameter.name]) for parameter in entry.parameters if parameter.name in written]


def _names_in(node: nodes.Node) -> list[nodes.Name]:
    inside = list(node.walk())
    functions = {each.function for each in inside if isinstance(each, nodes.Call)}
    bound = {name for each in inside if isinstance(each, nodes.Binder) for name in each.indices}
    return [
        each for each in inside if isinstance(each, nodes.Name) and each not in functions and each.name not in bound
    ]


def _scope(frame: Frame, node: nodes.Node, sheet: Sheet, constants: Sequence[str] | None = None) -> Scope:
    """A name is a column, or else data declared in the file that holds the formula. New rows do not change which."""
    columns: dict[str, Value] = {}
    for name in _names_in(node):
        declared = frame.model.declarations.get(name.name) if constants is None or name.name in constants else None
        if sheet.find(name.name) is not None and (constants is None or declared is None):
            columns[name.name] = sheet.column(name.name)
        elif declared is None or declared.span.source is not node.span.source or name.name in frame.model.varying:
            advice = suggestion(name.name, sheet.headers) or f"its columns are {listing(sheet.headers)}"
            raise DataError(f"{sheet.name} has no column `{name.name}`", name.span, help=advice)
    return Scope(frame, sheet.size, columns)


def _expansion(frame: Frame, node: nodes.Node) -> str | None:
    """The name of a call of `factor` or `powers`, which stands for several terms. A function of that name hides it."""
    if not isinstance(node, nodes.Call) or not isinstance(node.function, nodes.Name):
        return None
    return None if frame.function(node.function) or node.function.name in BUILTINS else node.function.name


def _arguments(call: nodes.Call) -> tuple[nodes.Expr, nodes.Expr | None]:
    """The `x` of `factor` or `powers`, and its base or degree."""
    given = [*call.arguments, *(each.value for each in sorted(call.keywords, key=lambda each: each.name != "x"))]
    return given[0], given[1] if len(given) > 1 else None


def _sides(node: nodes.Expr) -> tuple[nodes.Expr, ...]:
    return node.operands if isinstance(node, nodes.Interaction) else (node,)


def _check_terms(frame: Frame, formula: nodes.Formula, sheet: Sheet) -> None:
    """Refuse what R would read as other terms than the arithmetic gives."""
    sides = [side for term in formula.terms for side in _sides(term.value)]
    for node in formula.walk():
        if (name := _expansion(frame, node)) and node not in sides:
            advice = f"use it alone, or beside a `:`: R's `a * {name}(...)` is `a + {name}(...) + a:{name}(...)`"
            raise ModelError(f"`{name}` stands for several terms", node.span, help=advice)
    for node in (side for side in sides if isinstance(side, nodes.Arithmetic)):
        texts = [operand.span.text for operand in node.operands]
        reads = [any(sheet.find(name.name) for name in _names_in(operand)) for operand in node.operands]
        crosses = any(sign == "*" and any(reads[:k]) and reads[k] for k, sign in enumerate(node.operators, 1))
        if crosses and node.span.start == node.operands[0].span.start:
            raise ModelError(
                "`*` between columns may mean their product alone, or each of them and their interaction",
                node.span,
                help=f"write `{_crossed(node, reads)}` for all the terms, as in R, "
                f"or `({label_of(node)})` for the product alone",
            )
        if node.operators == ("^",) and node.span.start == node.operands[0].span.start:
            _refuse_power_of_sum(node, sheet)
        if _is_sum_of_names(node) and all(reads) and all(node is not term.value for term in formula.terms):
            advice = f"write a term with `:` for each of {listing(texts)}, or `(1 * {label_of(node)})` for their sum"
            raise ModelError("beside a `:`, this may be one sum or several terms", node.span, help=advice)


def _refuse_power_of_sum(power: nodes.Arithmetic, sheet: Sheet) -> None:
    match power.operands:
        case nodes.Arithmetic() as base, nodes.Number(value=degree) if degree in (2, 3, 4) and _is_sum_of_names(base):
            if all(sheet.find(name.name) for name in _names_in(base)):
                texts = [each.span.text for each in base.operands]
                terms = (":".join(each) for k in range(1, int(degree) + 1) for each in combinations(texts, k))
                raise ModelError(
                    "a power of a sum of columns may mean that number alone, or each column and their interactions",
                    power.span,
                    help=f"write `{' + '.join(terms)}` for all the terms, as in R, "
                    f"or `({label_of(power)})` for the power alone",
                )


def _account_for_columns(frame: Frame, formula: nodes.Formula, table: Table) -> None:
    """A column named like a parameter over the rows may be meant for it, so it is not ignored in silence."""
    model, sheet, weighting = frame.model, table.sheet, getattr(table, "weighting", None)
    over_rows = {
        name: node
        for name, node in model.declarations.items()
        if isinstance(node, nodes.Param) and node.loops and "Obs" in node.loops.names and name not in ("x", "y")
    }
    for name in dict.fromkeys([*over_rows, *WEIGHT_NAMES]):
        if (header := sheet.find(name)) is None or name in frame.inputs or name in model.given:
            continue
        parts = (part for node in model.declarations.values() for part in node.walk())
        named = [each.name for each in parts if isinstance(each, nodes.Field)] + list(formula.names)
        used = {*map(sheet.find, named), *columns_read(frame, formula, table), weighting and weighting.header}
        node = over_rows.get(name)
        if header in used or (node and node.default and "read" in node.default.names) or (weighting and not node):
            continue
        call = f'read("{sheet.name}", columns = "{header}")'
        way = f"`--weights {header}`" if name in WEIGHT_NAMES else f"`--data '{name}={call}'`"
        if getattr(table, "index", None) is not None:
            way = f'`weights="{header}"`' if name in WEIGHT_NAMES else f'`{name}=frame["{header}"]`'
        fault = f"{sheet.name} has a column `{header}`, " + (
            f"which the parameter `{name}` does not get" if node else "which is not used"
        )
        if node is None or len(name) == 1:
            frame.note("column_unused", f"{fault}; {way} uses it" + " as the rows' weights" * (node is None))
        else:
            advice = f"use it with {way}; or, if it is something else, rename it or give `--set {name}=VALUE`"
            raise DataError(fault, node.span, help=advice)


def _crossed(product: nodes.Arithmetic, reads: Sequence[bool]) -> str:
    """R's terms for a product: `a + b + a:b` for `a * b`, and each of a sum's terms in turn for `(a + b) * c`."""
    factors: list[tuple[str, ...]] = []
    for sign, operand in compress(zip(("*", *product.operators), product.operands, strict=True), reads):
        if sign != "*" and factors:
            factors.append(tuple(f"{each} / {operand.span.text}" for each in factors.pop()))
        elif isinstance(operand, nodes.Arithmetic) and _is_sum_of_names(operand):
            factors.append(tuple(each.span.text for each in operand.operands))
        else:
            factors.append((operand.span.text,))
    terms: list[str] = []
    for factor in list(dict.fromkeys(factors))[:_MOST_CROSSED]:
        terms += [*factor, *(f"{term}:{each}" for term in terms for each in factor)]
    return " + ".join(sorted(terms, key=lambda term: term.count(":")))


def _is_sum_of_names(node: nodes.Arithmetic) -> bool:
    return set(node.operators) == {"+"} and all(isinstance(each, nodes.Name) for each in node.operands)


def _other_columns(frame: Frame, formula: nodes.Formula, table: Table) -> list[str]:
    if not any(isinstance(term.value, nodes.Others) for term in formula.terms):
        return []
    sheet, weighting = table.sheet, getattr(table, "weighting", None)
    values = [term.value for term in formula.terms]
    values += [_arguments(each)[0] for each in values if isinstance(each, nodes.Call) and _expansion(frame, each)]
    named = [*_names_in(formula.response), *(each for each in values if isinstance(each, nodes.Name))]
    used = {sheet.find(name.name) for name in named} | {*map(sheet.find, table.key_headers), *sheet.index_headers}
    used.add(weighting and weighting.header)
    others = [header for header in sheet.headers if header not in used]
    if isinstance(sheet, Grid) and not isinstance(sheet.source.origin, dict):
        unnamed = [header for header in others if header not in map(sheet.find, formula.names)]
        has_labels = bool(table.key_headers) or any(holds_words(sheet, header) for header in sheet.headers[:2])
        try:
            refuse_stray_columns(sheet, unnamed, has_labels)
        except DataError as error:
            error.help = "name it in the formula: `. - name` leaves a column out, and `. + name` keeps it"
            raise
    return others


def _written_terms(encoding: Encoding, sheet: Sheet, training: bool) -> tuple[bool, list[tuple[str, nodes.Expr]]]:
    """Whether there is an intercept, and the label and expression of every other term."""
    has_intercept = True
    terms: list[tuple[str, nodes.Expr]] = []
    for term in encoding.formula.terms:
        match term.value:
            case nodes.Number(value=1 | 0 as number):
                has_intercept = (number == 1) != term.removed
            case nodes.Negative(operand=nodes.Number(value=1)) if training:  # a saved fit may have it as a term
                raise ModelError(
                    "`-1` would be a second intercept", term.span, help="leave out the `+` before it to have none"
                )
            case nodes.Others() if not term.removed:
                terms += [(header, nodes.Name(term.span, header)) for header in encoding.others]
            case nodes.Name(name=name) if term.removed and encoding.others:
                if training and name in (getattr(value, "name", None) for _, value in terms):
                    raise ModelError(f"`{name}` is both added and removed", term.span, help="leave one of them out")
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


def _terms(frame: Frame, encoding: Encoding, sheet: Sheet, training: bool) -> tuple[LabelSet, Value, Reads]:
    """The terms' labels, and their values row by row."""
    has_intercept, written = _written_terms(encoding, sheet, training)
    expansions = [_expanded(frame, encoding, sheet, training, *each) for each in written]
    if training:
        _refuse_repeats(written, expansions)
    terms = [tuple[_Factor, ...]()] * has_intercept + [factors for each in expansions for factors in each]
    if encoding.crossed is not None:
        _require_seen_combinations(encoding.crossed, terms)
    shapes = [
        (
            frozenset(each.identity for each in factors if not each.is_category),
            [each.identity for each in factors if each.is_category],
        )
        for factors in terms
    ]
    columns: list[tuple[str, Value]] = [(INTERCEPT, np.ones(1))] * has_intercept
    codings, reads = iter(categories.codings(shapes)[has_intercept:]), Reads()
    for (label, node), expansion in zip(written, expansions, strict=True):
        found = [each for factors in expansion for coding in next(codings) for each in _products(factors, coding)]
        if isinstance(node, nodes.Interaction) and label != label_of(node):
            found = [(label if len(found) == 1 else f"{label}, {name}", value) for name, value in found]
        columns += found
        headers = [each.name for each in _names_in(node) if sheet.find(each.name)]
        reads |= {name: headers for name, _ in found}
    labels = Labels.of(objects(label for label, _ in columns))
    if not columns or labels.set.size < len(columns):
        raise _ill_formed([label for label, _ in columns], encoding.formula.span)
    return labels.set, interleaved([expand(value, sheet.size) for _, value in columns])[1], reads


def _require_seen_combinations(seen: Sequence[str], terms: Sequence[tuple[_Factor, ...]]) -> None:
    for factors in terms:
        if len(crossed := [each.columns for each in factors if each.is_category]) > 1:
            for combination, row in categories.combinations_in(crossed).items():
                if combination not in seen:
                    advice = "fit on rows that have it, or leave the interaction out of the formula"
                    raise DataError(f"no training row has `{combination}`", help=advice, row=row)


def _refuse_repeats(written: Sequence[tuple[str, nodes.Expr]], expansions: Sequence[list[tuple[_Factor, ...]]]) -> None:
    """A term that `as` names is taken to be meant."""
    earlier: dict[Hashable, str] = {}
    for (label, node), expansion in zip(written, expansions, strict=True):
        for key in map(_identities, expansion if label == label_of(node) else ()):
            if earlier.setdefault(key, label) != label:
                message = f"`{label}` repeats a term that `{earlier[key]}` gives"
                raise ModelError(message, node.span, help="remove one, or rename it with `as`")


def _identities(factors: Sequence[_Factor]) -> frozenset[Hashable]:
    return frozenset((each.identity, each.is_category) for each in factors)


def _identity(node: nodes.Node, sheet: Sheet) -> Hashable:
    """What two spellings of an expression share. A power is a pair, so that `x^2` is known in `powers(x, 2)`."""
    match node:
        case nodes.Name(name=name):
            return sheet.find(name) or name
        case nodes.Arithmetic(operands=(base, nodes.Number(value=exponent)), operators=("^",)):
            return _power_of(_identity(base, sheet), exponent)
    parts = (getattr(node, each.name) for each in fields(node) if each.name != "span")
    flat = (item for part in parts for item in (part if isinstance(part, tuple) else (part,)))
    return type(node).__name__, *(_identity(item, sheet) if isinstance(item, nodes.Node) else item for item in flat)


def _power_of(base: Hashable, exponent: float) -> Hashable:
    return base if exponent == 1 else (base, exponent)


def _expanded(
    frame: Frame, encoding: Encoding, sheet: Sheet, training: bool, label: str, term: nodes.Expr
) -> list[tuple[_Factor, ...]]:
    """The factors of each term that a written one stands for: with `powers`, there is a term for each power."""
    sides: list[list[_Factor]] = []
    for position, side in enumerate(_sides(term)):
        expansion = _expansion(frame, side)
        node, option = _arguments(side) if isinstance(side, nodes.Call) and expansion else (side, None)
        key = label if side is term else f"{label} ({position + 1})"
        name = label if side is term and label != label_of(side) else label_of(node)
        identity, scope = _identity(node, sheet), _scope(frame, node, sheet, encoding.constants)
        value, by_number = scope.value(node), expansion == "factor"
        if training and (by_number or (not expansion and scope.blaming(node, categories.is_words, value))):
            levels = scope.blaming(node, categories.levels_of, value, name, sheet.size, by_number)
            if option is not None:
                levels = scope.blaming(option, categories.with_base, levels, _base(frame, option), name)
            encoding.words[key] = levels
        if key in encoding.words:
            found = scope.blaming(node, categories.indicators, value, name, encoding.words[key], by_number)
            sides.append([_Factor(identity, list(found), is_category=True)])
            continue
        number = scope.blaming(node, _finite, scope.blaming(node, _number, value))
        if option is None:
            sides.append([_Factor(identity, [(name, number)])])
        else:
            is_bare = name == label_of(node) and not isinstance(node, nodes.Name | nodes.Call)
            name = f"({name})" if is_bare and not _is_bracketed(node) else name
            powers = scope.blaming(option, _powers, number, name, scope.value(option))
            sides.append([_Factor(_power_of(identity, k), [column]) for k, column in enumerate(powers, 1)])
    if len(sides) > 1:
        width = math.prod(sum(len(each.columns) for each in side) for side in sides)
        limits.enforce("rows", width * sheet.size, "this interaction has {} numbers")
    terms = list(product(*sides))
    if any(len(_identities(factors)) < len(factors) for factors in terms):
        raise ModelError("this interaction has a factor twice", term.span, help="write a square as in `x^2`")
    return terms


def _is_bracketed(node: nodes.Node) -> bool:
    return all(node.span.start < each.span.start and each.span.end < node.span.end for each in node.children())


def _base(frame: Frame, node: nodes.Expr) -> Value:
    """A word needs no quotes, which a shell would take away."""
    if isinstance(node, nodes.Name):
        declared = frame.model.declarations.get(node.name)
        if declared is None or declared.span.source is not node.span.source:
            return objects([node.name])
    return Scope(frame).value(node)


def _powers(number: Quantity, name: str, degree: Value) -> list[tuple[str, Value]]:
    degrees = coercion.whole_numbers(degree)
    if len(degrees) > 1 or degrees[0] < 1:
        raise ModelError("the degree must be one whole number from 1 up", help="write it as in `powers(x, 3)`")
    limits.enforce("rows", degrees[0] * len(number), "this expands to {} numbers")
    higher = range(2, degrees[0] + 1)
    return [(name, number), *((f"{name}^{k}", _finite(arithmetic.power(number, np.array([float(k)])))) for k in higher)]


def _products(factors: Sequence[_Factor], coding: categories.Coding) -> Iterator[tuple[str, Value]]:
    """One block of a term's columns."""
    chosen = [
        each.columns[each.is_category and not coding[each.identity] :]
        for each in factors
        if not each.is_category or each.identity in coding
    ]
    for combination in product(*chosen):
        names, values = zip(*combination, strict=True)
        yield ":".join(names), reduce(arithmetic.multiply, values)


def _number(value: Value) -> Value:
    """A term that is not a category is a number, or else a truth."""
    read = coercion.natural(value)
    return value.quantities() if isinstance(value, Cells) and isinstance(read, Labels) else read


def _finite(value: Value) -> Quantity:
    number = coercion.known(value)
    if isinstance(number, np.ndarray) and not (is_finite := np.isfinite(number)).all():
        advice = "correct the cell, or leave the row out"
        raise DataError("this number is not finite", help=advice, row=int(is_finite.argmin()))
    return number


def _ill_formed(labels: list[str], span: Span) -> ModelError:
    if not labels:
        return ModelError("this formula has no terms", span, help="name a column after `~`")
    repeated = next(label for position, label in enumerate(labels) if label in labels[:position])
    return ModelError(f"two terms are labelled `{repeated}`", span, help="remove one, or rename it with `as`")


def table_named(frame: Frame, name: nodes.Name) -> Table:
    """The table of a `formula` statement."""
    rows = Scope(frame).value(name)
    if not isinstance(table := getattr(getattr(rows, "members", None), "set", None), Table):
        raise ModelError("a formula needs a table", name.span, help='declare it as `table t = read("...")`')
    return table


def gives(frame: Frame, name: str) -> bool:
    """Whether the model has a formula that gives a name."""
    return name in ("Obs", "Term", "x", "y") and bool(frame.fitting or frame.model.formula)


def supply_for(frame: Frame, name: str) -> Supply | None:
    """What a formula gives for a name, if it gives that one."""
    return frame.design.supply(name) if gives(frame, name) and frame.design is not None else None


def advice_for(frame: Frame, name: str) -> str | None:
    """How to give a parameter that a formula would."""
    if name in ("x", "y") and {"Obs", "Term"} <= frame.model.declarations.keys():
        return 'this is a regression: run `fuzzydsl fit MODEL DATA "y ~ x"`, or add a `formula`'
    return None
