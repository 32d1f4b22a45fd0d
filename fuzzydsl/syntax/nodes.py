"""The syntax tree. Nodes compare by identity, so they can key a cache."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import dataclass_transform

from fuzzydsl.errors import Source, Span


@dataclass_transform(eq_default=False)
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)


class Node(_Frozen):
    span: Span

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.span.text!r})"

    def children(self) -> Iterator[Node]:
        for field in fields(self):
            value = getattr(self, field.name)
            yield from (item for item in (value if isinstance(value, tuple) else (value,)) if isinstance(item, Node))

    def walk(self) -> Iterator[Node]:
        """This node and all below it."""
        pending: list[Node] = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(list(node.children())))

    @cached_property
    def names(self) -> frozenset[str]:
        """Every value name written in this node, whoever binds it."""
        return frozenset(node.name for node in self.walk() if isinstance(node, Name))


class Expr(Node):
    """Brackets leave no node of their own."""


class Number(Expr):
    value: float


class Text(Expr):
    value: str


class Truth(Expr):
    value: bool


class Name(Expr):
    name: str


class Others(Expr):
    """The `.` of a formula."""


class Interaction(Expr):
    """The `a:b` of a formula."""

    operands: tuple[Expr, ...]


class Negative(Expr):
    operand: Expr


class Not(Expr):
    operand: Expr


class Arithmetic(Expr):
    """A run of `+ -`, of `* /`, of `|` or of `&`, or one `^`, from left to right. Flat, so a long sum is not deep."""

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]


class Compare(Expr):
    """A chain of `< <= > >= == != in` and `not in`."""

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]


class Logic(Expr):
    operator: str  # "and" or "or"
    operands: tuple[Expr, ...]


class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


class Range(Expr):
    first: Expr
    last: Expr


class Subscript(Expr):
    target: Expr
    indices: tuple[Expr, ...]


class Field(Expr):
    target: Expr
    name: str


WHOLE_MODEL = "*"  # the name under which a file that is given with no name is passed


class Keyword(Node):
    name: str
    value: Expr


class Call(Expr):
    """`f(...)` or `r[k].f(...)`. A generator, as in `sum(e for i in S)`, is one `ListFor` argument."""

    function: Name | Field
    arguments: tuple[Expr, ...]
    keywords: tuple[Keyword, ...]


class Binder(Node):
    """`i in S`, or the `pattern` of `(p, d) in Arc`. In a declaration's brackets a bare `S` has neither."""

    name: str | None
    over: Expr
    pattern: tuple[Expr, ...] = ()

    @cached_property
    def indices(self) -> tuple[str, ...]:
        """The names before `in`. In a pattern, `_` stands for a part that is not needed."""
        parts = tuple(part.name for part in self.pattern if isinstance(part, Name) and part.name != "_")
        return parts if self.name is None else (self.name,)


class Loops(Node):
    """Binders and their filter, split at its top-level `and`s. Several `if`s are joined in order."""

    binders: tuple[Binder, ...]
    conditions: tuple[Expr, ...]


class ListOf(Expr):
    items: tuple[Expr, ...]


class TupleOf(Expr):
    items: tuple[Expr, ...]


class SetOf(Expr):
    items: tuple[Expr, ...]


class MapOf(Expr):
    keys: tuple[Expr, ...]
    items: tuple[Expr, ...]


class ListFor(Expr):
    item: Expr
    loops: Loops


class SetFor(Expr):
    item: Expr
    loops: Loops


class MapFor(Expr):
    key: Expr
    item: Expr
    loops: Loops


class Ranked(Expr):
    """`a <= b by f`; only as a whole constraint."""

    comparison: Expr
    by: Name


class Cover(Expr):
    """`a contains b at h`, `within` or `meets`; only as a whole constraint."""

    operator: str
    left: Expr
    right: Expr
    level: Expr | None


class Message(Node):
    """The text after `else`. What stood in braces is an expression."""

    parts: tuple[str | Expr, ...]


class KindName(Node):
    """The one or two words after a colon, joined by a space: a kind, or a set's name."""

    name: str


class Statement(Node):
    pass


class Declaration(Statement):
    """A statement that names something; its span is that of the name. `set A, B` gives one for each."""

    name: str
    help: str  # the `##` text

    @property
    def key(self) -> str:
        """What no two declarations of one sort may share."""
        return self.name


class SetDecl(Declaration):
    value: Expr | None
    within: Expr | None = None


class TableDecl(Declaration):
    value: Expr


class Param(Declaration):
    loops: Loops | None
    kind: KindName | None
    default: Expr | None
    options: tuple[Keyword, ...] = ()  # how its data are read, after `with`

    def option(self, name: str) -> Expr | None:
        return next((option.value for option in self.options if option.name == name), None)


class Var(Declaration):
    loops: Loops | None
    kind: KindName | None
    lower: Expr | None
    upper: Expr | None
    start: Expr | None = None


class Let(Declaration):
    loops: Loops | None
    value: Expr


class Formal(Node):
    """An argument of a `def`, or a field of a kind."""

    name: str
    loops: Loops | None
    kind: KindName | None = None
    default: Expr | None = None


class Where(Node):
    condition: Expr
    message: Message | None


class Def(Declaration):
    """An operator's name is its sign."""

    formals: tuple[Formal, ...]
    body: Expr
    where: Where | None

    @property
    def is_operator(self) -> bool:
        return self.name in ("+", "-", "*", "/", "^", "<", "<=", ">", ">=")

    @cached_property
    def key(self) -> str:
        """The definition's name, with the kinds of its arguments, if it states any: `distance(z, z)`."""
        kinds = [formal.kind.name if formal.kind else "any" for formal in self.formals]
        return f"{self.name}({', '.join(kinds)})" if any(formal.kind for formal in self.formals) else self.name


class KindDecl(Declaration):
    """A kind of number, and the function that makes one from its fields."""

    formals: tuple[Formal, ...]
    where: Where | None


class Constraint(Declaration):
    loops: Loops | None
    relation: Expr
    advice: Message | None


class Objective(Declaration):
    goal: Expr  # `minimize` is Text("min") and `maximize` is Text("max")
    by: Name | None
    value: Expr
    loops: Loops | None = None


class Compromise(Objective):
    """What is maximised to choose one plan among several objectives."""


class Solve(Declaration):
    loops: Loops | None
    target: Name | Text
    arguments: tuple[Keyword, ...]


class Terms(Declaration):
    domain: Expr
    value: Expr


class Clause(Node):
    """`now is not heavy`."""

    input: str
    word: str
    negated: bool


class Conjunction(Node):
    clauses: tuple[Clause, ...]


class Rule(Node):
    """`and` binds tighter than `or`, so a premise is a list of alternatives."""

    alternatives: tuple[Conjunction, ...]
    conclusion: Text


class RuleOption(Node):
    """`conjunction = product` or `points = 401`. A bare word is kept as Text."""

    name: str
    value: Expr


class Rules(Declaration):
    inputs: tuple[Binder, ...]
    output: Name
    options: tuple[RuleOption, ...]
    rules: tuple[Rule, ...]


class InlineModel(Declaration):
    doc: str
    statements: tuple[Statement, ...]


class Check(Statement):
    """`check` stops the run; `warn` adds a note."""

    stops: bool
    condition: Expr
    message: Message | None


class FormulaTerm(Node):
    """`+ e as label`. The label is the term's text unless `as` gives one. `- 1` and `- column` are `removed`."""

    value: Expr
    label: str
    removed: bool


class Formula(Node):
    response: Expr
    terms: tuple[FormulaTerm, ...]


class FormulaStatement(Statement):
    table: Name
    formula: Formula


class Show(Statement):
    shown: tuple[Name, ...]
    by: Name | None
    is_scatter: bool = False  # `show y against x`


class Extends(Statement):
    target: Name | Text
    arguments: tuple[Keyword, ...]


class Import(Statement):
    target: Name | Text
    arguments: tuple[Keyword, ...]


class Replace(Statement):
    statement: Statement


class Drop(Statement):
    dropped: tuple[Name, ...]


Function = Def | Rules | KindDecl


@dataclass(frozen=True, eq=False)
class File:
    source: Source
    doc: str
    statements: tuple[Statement, ...]
