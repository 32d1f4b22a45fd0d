"""Build statement nodes as the parser reduces. Each method is named for a rule of the grammar."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from lark import v_args

from fuzzydsl.errors import ModelError, Span
from fuzzydsl.syntax import nodes, text
from fuzzydsl.syntax.expressions import Arguments, ExpressionBuilder, loops_of, only, spanning
from fuzzydsl.syntax.nodes import Expr, Loops, Name
from fuzzydsl.syntax.tokens import Token

_Item = TypeVar("_Item")
Statements = tuple[nodes.Statement, ...]  # `var a, b` is two


@dataclass(frozen=True)
class Several(Generic[_Item]):
    """A list between commas."""

    span: Span
    items: tuple[_Item, ...]


@dataclass(frozen=True)
class _Bound:
    span: Span
    operator: str
    value: Expr


def _heading(name: Name | nodes.Formal, *rest: Any) -> tuple[Span, str, str]:
    """The span, name and help with which every declaration starts."""
    return name.span, name.name, text.help_text(name.span, spanning(name, *rest).end)


def _named(arguments: Arguments | None) -> tuple[nodes.Keyword, ...]:
    match arguments and arguments.positional:
        case (nodes.Call(function=Name(name="read")) as file,) if arguments:
            return (nodes.Keyword(file.span, nodes.WHOLE_MODEL, file), *arguments.keywords)
    if arguments and arguments.positional:
        raise ModelError(
            "a value given to a model needs a name",
            arguments.positional[0].span,
            help="say which set or parameter it is for, as in `tanaka(h = 0.5)`",
        )
    return arguments.keywords if arguments else ()


def _bound(bounds: Several[_Bound] | None, operator: str) -> Expr | None:
    found = [bound for bound in bounds.items if bound.operator == operator] if bounds else []
    if len(found) > 1:
        raise ModelError(
            f"this variable has two `{operator}` bounds", found[1].span, help="write `>= lowest <= highest`"
        )
    return found[0].value if found else None


def _start(settings: Several[nodes.Keyword] | None) -> Expr | None:
    for number, setting in enumerate(settings.items if settings else ()):
        if setting.name != "start" or number:
            problem = "two starting values" if setting.name == "start" else f"no setting `{setting.name}`"
            raise ModelError(f"this variable has {problem}", setting.span, help="a variable's only setting is `start`")
    return settings.items[0].value if settings else None


def _formula_term(sign: str, value: Expr, alias: nodes.Text | None) -> nodes.FormulaTerm:
    label = alias.value if alias else text.label_of(value)
    return nodes.FormulaTerm(spanning(value, alias), value, label, sign == "-")


@v_args(inline=True)
class StatementBuilder(ExpressionBuilder):
    def __init__(self, parse_part: text.ParsePart) -> None:
        super().__init__()
        self._parse_part = parse_part

    def body(self, doc: Token | None, *parts: Any) -> tuple[str, Statements]:
        statements = tuple(statement for several in parts[1::2] for statement in several)
        return text.docstring(doc.text) if doc else "", statements

    def names(self, *parts: Any) -> Several[Any]:
        return Several(spanning(*parts), tuple(part for part in parts if not isinstance(part, Token)))

    formals = parameters = bounds = inputs = options = settings = shown_names = names

    def formal(self, name: Name, loops: Loops | None) -> nodes.Formal:
        return nodes.Formal(name.span, name.name, loops)

    def parameter(self, *parts: Any) -> nodes.Formal:
        name, loops, _, kind, _, default = parts
        return nodes.Formal(name.span, name.name, loops, kind, default)

    def operator_name(self, sign: Token) -> Name:
        return Name(sign.span, sign.text)

    def where(self, keyword: Token, condition: Expr, _else: Token | None, message: nodes.Message | None) -> nodes.Where:
        return nodes.Where(spanning(keyword, condition, message), condition, message)

    def indices(self, *parts: Any) -> Loops:
        return loops_of(*parts)

    def unnamed_binder(self, over: Expr) -> nodes.Binder:
        return nodes.Binder(over.span, None, over)

    def kind(self, first: Name, second: Name | None) -> nodes.KindName:
        return nodes.KindName(spanning(first, second), f"{first.name} {second.name}" if second else first.name)

    def bound(self, operator: Token, value: Expr) -> _Bound:
        return _Bound(spanning(operator, value), operator.text, value)

    def message(self, quoted: Token) -> nodes.Message:
        return text.message(quoted.span, self._parse_part)

    def replace(self, keyword: Token, statements: Statements) -> Statements:
        return tuple(nodes.Replace(spanning(keyword, statement), statement) for statement in statements)

    def drop(self, keyword: Token, names: Several[Name]) -> Statements:
        return (nodes.Drop(spanning(keyword, names), names.items),)

    def extends(self, keyword: Token, target: Name | nodes.Text, arguments: Arguments | None) -> Statements:
        return (nodes.Extends(spanning(keyword, target, arguments), target, _named(arguments)),)

    def import_library(self, keyword: Token, target: Name | nodes.Text, arguments: Arguments | None) -> Statements:
        return (nodes.Import(spanning(keyword, target, arguments), target, _named(arguments)),)

    def sets(self, *parts: Any) -> Statements:
        _, names, _, within, _, value = parts
        return tuple(nodes.SetDecl(*_heading(name, *parts), value, within) for name in names.items)

    def table(self, _table: Token, name: Name, _equals: Token, value: Expr) -> Statements:
        return (nodes.TableDecl(*_heading(name, value), value),)

    def params(self, *parts: Any) -> Statements:
        _, formals, _, kind, _, default, _, settings = parts
        options = settings.items if settings else ()
        return tuple(nodes.Param(*_heading(one, *parts), one.loops, kind, default, options) for one in formals.items)

    def variables(self, *parts: Any) -> Statements:
        _, formals, _, kind, bounds, _, settings = parts
        values = _bound(bounds, ">="), _bound(bounds, "<="), _start(settings)
        return tuple(nodes.Var(*_heading(one, *parts), one.loops, kind, *values) for one in formals.items)

    def let(self, _let: Token, name: Name, loops: Loops | None, _equals: Token, value: Expr) -> Statements:
        return (nodes.Let(*_heading(name, value), loops, value),)

    def function(self, *parts: Any) -> Statements:
        _, name, _, formals, _, before, _, body, after = parts
        if before and after:
            raise ModelError("this `def` has two `where`s", after.span, help="join the conditions with `and`")
        return (nodes.Def(*_heading(name, body, after), formals.items if formals else (), body, before or after),)

    def kind_statement(self, *parts: Any) -> Statements:
        _, name, _, fields, _, where = parts
        return (nodes.KindDecl(*_heading(name, *parts), fields.items, where),)

    def constraint(self, *parts: Any) -> Statements:
        _, name, loops, _, relation, _, advice = parts
        return (nodes.Constraint(*_heading(name, *parts), loops, relation, advice),)

    def ranked(self, comparison: Expr, _by: Token, by: Name) -> Expr:
        return nodes.Ranked(spanning(comparison, by), comparison, by)

    def cover(self, left: Expr, operator: Token, right: Expr, _at: Token | None, level: Expr | None) -> Expr:
        return nodes.Cover(spanning(left, right, level), operator.text, left, right, level)

    def goal(self, keyword: Token, *parts: Any) -> Expr:
        return parts[1] if parts else nodes.Text(keyword.span, keyword.text[:3])

    def objective(self, *parts: Any) -> Statements:
        goal, name, loops, _, by, _, value = parts
        return (nodes.Objective(*_heading(name, value), goal, by, value, loops),)

    def compromise(self, *parts: Any) -> Statements:
        keyword, name, _, by, _, value = parts
        return (nodes.Compromise(*_heading(name, value), nodes.Text(keyword.span, "max"), by, value),)

    def check(self, keyword: Token, condition: Expr, _else: Token | None, message: nodes.Message | None) -> Statements:
        return (nodes.Check(spanning(keyword, condition), keyword.text == "check", condition, message),)

    def inline_model(self, *parts: Any) -> Statements:
        _, name, _, (doc, statements), closer = parts
        return (nodes.InlineModel(*_heading(name, closer), doc, statements),)

    def solve(self, *parts: Any) -> Statements:
        _, name, loops, _, target, arguments = parts
        return (nodes.Solve(*_heading(name, *parts), loops, target, _named(arguments)),)

    def show(self, keyword: Token, names: Several[Name], _by: Token | None, by: Name | None) -> Statements:
        return (nodes.Show(spanning(keyword, names, by), names.items, by),)

    def shown_call(self, function: Name, _opening: Token, argument: Name, closing: Token) -> Name:
        span = spanning(function, closing)
        if function.name != "dual":
            raise ModelError("`show` takes names", span, help=f"write `let part = {span.text}`, and show that")
        return Name(span, f"dual({argument.name})")

    def scatter(self, keyword: Token, up: Name, _against: Token, across: Name) -> Statements:
        return (nodes.Show(spanning(keyword, across), (up, across), None, is_scatter=True),)

    def formula_statement(self, keyword: Token, table: Name, _colon: Token, formula: nodes.Formula) -> Statements:
        return (nodes.FormulaStatement(spanning(keyword, formula), table, formula),)

    def term(self, value: Expr, _as: Token | None, alias: nodes.Text | None) -> tuple[Expr, nodes.Text | None]:
        return value, alias

    def interaction(self, *parts: Any) -> Expr:
        return nodes.Interaction(spanning(*parts), parts[::2])

    def formula(self, response: Expr, *parts: Any) -> nodes.Formula:
        terms = [_formula_term(sign.text, *term) for sign, term in zip(parts[::2], parts[1::2], strict=True)]
        first, alias = parts[1]
        if isinstance(first, nodes.Negative) and not alias and not first.span.text.startswith("("):
            terms[0] = _formula_term("-", first.operand, None)  # `y ~ -1 + x`
        return nodes.Formula(spanning(response, *terms), response, tuple(terms))

    def terms(self, _terms: Token, name: Name, _on: Token, domain: Expr, _equals: Token, value: Expr) -> Statements:
        return (nodes.Terms(*_heading(name, value), domain, value),)

    def rules(self, *parts: Any) -> Statements:
        _, name, _, inputs, _, _, output, _, options, _, *rules = parts
        chosen = options.items if options else ()
        return (nodes.Rules(*_heading(name, *rules), inputs.items, output, chosen, tuple(rules)),)

    def option(self, name: Name, _equals: Token, value: Expr) -> nodes.RuleOption:
        setting = nodes.Text(value.span, value.name) if isinstance(value, Name) else value
        return nodes.RuleOption(spanning(name, value), name.name, setting)

    def rule(self, *parts: Any) -> nodes.Rule:
        return nodes.Rule(spanning(*parts), only(nodes.Conjunction, parts), parts[-1])

    def clauses(self, *parts: Any) -> nodes.Conjunction:
        return nodes.Conjunction(spanning(*parts), parts[::2])

    def clause(self, name: Name, _is: Token, negation: Token | None, word: nodes.Text) -> nodes.Clause:
        return nodes.Clause(spanning(name, word), name.name, word.value, negation is not None)

    def word(self, word: Name | nodes.Text) -> nodes.Text:
        return nodes.Text(word.span, word.name) if isinstance(word, Name) else word
