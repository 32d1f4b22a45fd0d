"""Where the parser stopped, and what it would have taken there, in the user's terms."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from fuzzydsl.errors import ModelError, Span
from fuzzydsl.syntax.tokens import END, NAME_TYPES, Token

EXAMPLES = {
    "set": 'set Product = {"chair", "table"}',
    "table": 'table houses = read("houses.csv")',
    "param": "param cost[Product]: real = 1",
    "var": "var make[Product]: real >= 0 <= 10",
    "let": "let total = a + b",
    "def": "def double(a) = 2 * a",
    "constraint": "constraint cap[p in Product]: make[p] <= 10",
    "minimize": "minimize cost: 3 * x + 2 * y",
    "maximize": "maximize profit: 3 * x + 2 * y",
    "optimize": "optimize(goal) value: 3 * x + 2 * y",
    "compromise": "compromise satisfaction: min(grades())",
    "check": 'check h < 1 else "h is {h}"',
    "warn": 'warn h < 1 else "h is {h}"',
    "model": "model plan { var x: real }",
    "solve": "solve first = tanaka(x = x, y = y)",
    "extends": "extends tanaka(h = 0.5)",
    "import": 'import "ranks.fuzzy"',
    "kind": "kind grade(mu, nu) where mu + nu <= 1",
    "replace": "replace let total = a + b",
    "drop": "drop cover, h",
    "formula": "formula houses: price ~ area + log(age)",
    "terms": 'terms Load on interval(0, 1) = {"light": tri(0, 0, 1)}',
    "rules": "rules risk(now in Load) -> Risk: if now is light then low",
    "show": "show make, income",
}
_SIGNS = {
    "COLON": ":", "EQUAL": "=", "TILDE": "~", "ARROW": "->", "COMMA": ",", "RPAR": ")", "RSQB": "]", "RBRACE": "}",
}  # fmt: skip
# These are worth naming only where the parser would take little else.
_RARE_SIGNS = {
    "LPAR": "(", "LBRACE": "{", "AT_LEAST": ">=", "AT_MOST": "<=", "IN": "in", "IF": "if", "IS": "is", "THEN": "then",
    "ON": "on",
}  # fmt: skip
_VALUE_ENDS = NAME_TYPES | {"NUMBER", "STRING", "DOC", "RPAR", "RSQB", "RBRACE", "TRUE", "FALSE"}


def ends_value(token: Token) -> bool:
    return token.type in _VALUE_ENDS


@dataclass(frozen=True)
class Stop:
    """The parser of the rule `start` took `accepted`, and refused `found` for not being of an `expected` type."""

    start: str
    accepted: list[Token]
    found: Token
    expected: frozenset[str]

    @property
    def previous(self) -> Token:
        return self.accepted[-1] if self.accepted else Token("START", "", self.found.span)

    @cached_property
    def statement(self) -> list[Token]:
        """What was accepted of the current statement, from its keyword on."""
        breaks = [position for position, token in enumerate(self.accepted) if token.type == "BREAK"]
        tokens = self.accepted[breaks[-1] + 1 :] if breaks else []
        return tokens[1:] if len(tokens) > 1 and tokens[0].type == "REPLACE" else tokens

    @property
    def keyword(self) -> str:
        if self.statement:
            return self.statement[0].text
        return "formula" if self.start == "formula" else ""

    @property
    def at_end(self) -> bool:
        """Whether the statement, or the whole text, stopped short."""
        return self.found.type in (END, "BREAK")

    @property
    def rest_of_line(self) -> str:
        return self.found.span.source.text[self.found.span.start :].partition("\n")[0]

    @property
    def example(self) -> str | None:
        if self.start == "formula":
            return "a formula looks like `price ~ area + log(age)`"
        return f"for example, `{EXAMPLES[self.keyword]}`" if self.keyword else None

    def error(self, message: str, help: str | None = None, span: Span | None = None) -> ModelError:
        end = self.previous.span.end
        here = Span(self.found.span.source, end, end) if self.at_end and self.accepted else self.found.span
        return ModelError(message, span or here, help=help)

    def describe_found(self) -> str:
        if self.at_end:
            whole = {"body": "statement", "formula": "formula", "expression": "expression"}[self.start]
            return f"the end of the {whole}"
        written = self.found.span.text
        return "a text in quotes" if self.found.type == "STRING" else f"`{written[:40].strip('`')}`"

    def describe_expected(self) -> str:
        if "NUMBER" in self.expected:
            return "a value"
        if "LET" in self.expected or not self.accepted:
            return "a statement"
        if "NAME" in self.expected and not ends_value(self.previous):
            if self.previous.type == "COLON":
                return "a kind"
            return "a name or a text in quotes" if "STRING" in self.expected else "a name"
        if "STRING" in self.expected:
            return "a message in quotes"
        choices = [f"`{sign}`" for name, sign in _SIGNS.items() if name in self.expected]
        if "PLUS" in self.expected:
            choices.insert(0, "an operator")
        elif "NAME" in self.expected and not choices:
            choices.append("a name")
        elif not choices and "BREAK" not in self.expected:
            choices = [f"`{sign}`" for name, sign in _RARE_SIGNS.items() if name in self.expected]
        if "BREAK" in self.expected:
            choices.append("the end of the statement")
        elif "ELSE" in self.expected:
            choices.append("`else`")
        *others, last = choices or ["the end of the expression"]
        return f"{', '.join(others)} or {last}" if others else last
