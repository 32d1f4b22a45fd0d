"""Syntax trees as mathematics: plain text, and LaTeX that needs only amsmath."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import ClassVar

from fuzzydsl.report.latex import GREEK, escaped
from fuzzydsl.report.symbolic import trees
from fuzzydsl.report.symbolic.statements import AGGREGATES, Statements
from fuzzydsl.report.text import visible
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.nodes import Expr

# How tightly each form binds, loosest first. A big operator reaches over a product, but not past a plus.
Binding = IntEnum("Binding", "ANY OR AND NOT COMPARISON RANGE UNION INTERSECTION SUM BIG PRODUCT POWER ATOM")
Written = tuple[str, Binding]
_OF_OPERATOR = {"|": Binding.UNION, "&": Binding.INTERSECTION, "+": Binding.SUM, "-": Binding.SUM}
_MARKS = {"low": "L", "high": "U", "center": "C"}


class Algebra:
    """Plain text. `used` gathers the notation that has appeared, for the legend."""

    SIGNS: ClassVar[Mapping[str, str]] = {"==": "=", "|": "union", "&": "intersect", "subset": "within", "times": "x"}
    FORMS: ClassVar[Mapping[str, str]] = {
        "()": "({})",
        "[]": "[{}]",
        "{}": "{{{}}}",
        "abs": "|{}|",
        "expected": "E[{}]",
        "possibility": "Pos{{{}}}",
        "necessity": "Nec{{{}}}",
        "credibility": "Cr{{{}}}",
        "range": "{}..{}",
        "gap": "    ",
    }

    def __init__(self, statements: Statements) -> None:
        self._known = statements
        self.used: set[str] = set()
        self.hidden: frozenset[str] = frozenset()  # names not to mark as fuzzy, such as a function's arguments

    def write(self, node: Expr, least: Binding = Binding.ANY) -> str:
        text, binding = self._written(node)
        return text if binding >= least else self.enclosed("()", text)

    def loops(self, loops: nodes.Loops | None, conditions: Sequence[Expr] = ()) -> str:
        """`for all i in S: ...`, or just the conditions."""
        binders, conditions = (loops.binders, [*loops.conditions, *conditions]) if loops else ((), conditions)
        tests = self.words(" and ").join(self.write(each, Binding.NOT) for each in conditions)
        if not binders:
            return tests and self.words("if ") + tests
        every = f"{self.sign('for all')} {self.listed(map(self.binder, binders))}"
        return f"{every}{self.words(' with ')}{tests}" if tests else every

    def binder(self, binder: nodes.Binder) -> str:
        over = self.write(binder.over, Binding.RANGE)
        if binder.name is None and not binder.pattern:
            return over
        index = (
            self.name(binder.name) if binder.name else self.enclosed("()", self.listed(map(self.write, binder.pattern)))
        )
        return f"{index} {self.sign('in')} {over}"

    def applied(self, function: str, arguments: Iterable[str]) -> str:
        return self.function(function) + self.enclosed("()", self.listed(arguments))

    # What LaTeX writes in its own way.

    def words(self, text: str) -> str:
        return visible(text)

    def sign(self, symbol: str) -> str:
        return self.SIGNS.get(symbol, symbol)

    def enclosed(self, form: str, text: str) -> str:
        return self.FORMS[form].format(text)

    def listed(self, items: Iterable[str]) -> str:
        return ", ".join(items)

    def number(self, value: float) -> Written:
        return f"{value:.12g}", Binding.ATOM

    def name(self, name: str, is_fuzzy: bool = False) -> str:
        word = visible(name.partition("@")[0])
        return word if word.rstrip("'").isidentifier() else f"`{word}`"

    def function(self, name: str) -> str:
        return self.name(name)

    def entry(self, target: str, indices: Sequence[str]) -> str:
        return f"{target}[{', '.join(indices)}]"

    def marked(self, target: str, mark: str) -> str:
        return f"{target}^{mark}"

    def power(self, base: str, exponent: Expr) -> str:
        return f"{base}^{self.write(exponent, Binding.ATOM)}"

    def big(self, operator: str, below: Sequence[str], conditions: Sequence[str]) -> str:
        tests = f": {' and '.join(conditions)}" if conditions else ""
        return f"{'for all' if operator == 'all' else operator} {{{', '.join(below)}{tests}}}"

    def product(self, factors: Sequence[str], node: nodes.Arithmetic) -> str:
        return factors[0] + "".join(f" {sign} {each}" for sign, each in zip(node.operators, factors[1:], strict=True))

    # The forms of the language.

    def _written(self, node: Expr) -> Written:
        match node:
            case nodes.Number():
                return self.number(node.value)
            case nodes.Text():
                return self.words(f'"{node.value}"'), Binding.ATOM
            case nodes.Truth():
                return self.words(str(node.value).lower()), Binding.ATOM
            case nodes.Name():
                return self.name(node.name, node.name not in self.hidden and self._known.is_fuzzy(node)), Binding.ATOM
            case nodes.Subscript():
                indices = list(map(self.write, node.indices))
                return self.entry(self.write(node.target, Binding.ATOM), indices), Binding.ATOM
            case nodes.Field():
                return f"{self.write(node.target, Binding.ATOM)}.{self.name(node.name)}", Binding.ATOM
            case nodes.Negative():
                return "-" + self.write(node.operand, Binding.BIG), Binding.SUM
            case nodes.Not():
                return self.words("not ") + self.write(node.operand, Binding.RANGE), Binding.NOT
            case nodes.Arithmetic():
                return self._arithmetic(node)
            case nodes.Compare():
                is_ranked = self._known.builtin(node.operands[0]) == "lexicographic"
                signs = [
                    f"{self.sign(each)}{self.sign('_lex') * (is_ranked and each != '==')}" for each in node.operators
                ]
                return self._chain(node.operands, signs, Binding.RANGE), Binding.COMPARISON
            case nodes.Logic():
                binding = Binding.AND if node.operator == "and" else Binding.OR
                operands = (self.write(each, Binding(binding + 1)) for each in node.operands)
                return self.words(f" {node.operator} ").join(operands), binding
            case nodes.Conditional():
                then, condition = self.write(node.then, Binding.OR), self.write(node.condition, Binding.OR)
                return then + self.words(" if ") + condition + self.words(", else ") + self.write(
                    node.otherwise
                ), Binding.ANY
            case nodes.Range():
                return self.FORMS["range"].format(
                    *(self.write(end, Binding.SUM) for end in (node.first, node.last))
                ), Binding.RANGE
            case nodes.Ranked():
                return self.write(node.comparison) + self.words(" by ") + self.function(node.by.name), Binding.ANY
            case nodes.Cover():
                sides = (self.write(side, Binding.SUM) for side in (node.left, node.right))
                level = "" if node.level is None else self.words(" at ") + self.write(node.level, Binding.SUM)
                return self.words(f" {node.operator} ").join(sides) + level, Binding.ANY
            case nodes.Call():
                return self._call(node)
        return self._collection(node), Binding.ATOM

    def _chain(self, operands: Sequence[Expr], signs: Sequence[str], least: Binding) -> str:
        first, *rest = (self.write(each, least) for each in operands)
        return first + "".join(f" {sign} {each}" for sign, each in zip(signs, rest, strict=True))

    def _arithmetic(self, node: nodes.Arithmetic) -> Written:
        symbol, (first, *rest) = node.operators[0], node.operands
        if symbol in ("^", "**"):
            return self.power(self.write(first, Binding.ATOM), rest[0]), Binding.POWER
        if (binding := _OF_OPERATOR.get(symbol)) is not None:
            later = (
                f" {self.sign(sign)} {self.write(each, Binding(binding + 1))}"
                for sign, each in zip(node.operators, rest, strict=True)
            )
            return self.write(first, binding) + "".join(later), binding
        # A big operator may end a product without brackets, and the product then reaches as far as it does.
        least = [Binding.PRODUCT, *(Binding.POWER if sign == "/" else Binding.PRODUCT for sign in node.operators)]
        is_open = node.operators[-1] == "*" and self._written(rest[-1])[1] == Binding.BIG
        least[-1] = Binding.BIG if is_open else least[-1]
        factors = [self.write(*each) for each in zip(node.operands, least, strict=True)]
        return self.product(factors, node), Binding.BIG if is_open else Binding.PRODUCT

    def _call(self, node: nodes.Call) -> Written:
        name = None if node.keywords else self._known.builtin(node)
        match name, node.arguments:
            case str(), (nodes.ListFor() as each,) if name in AGGREGATES:
                return self._aggregate(name, each)
            case "expected", (inner, side) if side is trees.ZERO or side is trees.ONE:
                self.used.add("expected ends")
                mark = "L" if side is trees.ZERO else "U"
                return self.marked(self.sign("E"), mark) + self.enclosed("[]", self.write(inner)), Binding.ATOM
            case "low" | "high" | "center", (inner,):
                self.used.add("center" if name == "center" else "ends")
                match inner:
                    case nodes.Call(arguments=(number, level)) if (
                        name != "center" and self._known.builtin(inner) == "cut"
                    ):
                        return self._point(number, name) + self.enclosed("()", self.write(level)), Binding.POWER
                return self._point(inner, name), Binding.POWER
            case "max", (inner, zero) if zero is trees.ZERO:
                self.used.add("signs")
                base, mark = (inner.operand, "-") if isinstance(inner, nodes.Negative) else (inner, "+")
                return self.marked(self.write(base, Binding.ATOM), mark), Binding.POWER
            case "lexicographic", keys:
                self.used.add(name)
                return self.enclosed("()", self.listed(map(self.write, keys))), Binding.ATOM
            case str(), (inner,) if name in self.FORMS and name.isalpha() and name not in ("range", "gap"):
                self.used.add(name)
                return self.enclosed(name, self.write(inner)), Binding.ATOM
        self.used.add(name or "")
        arguments = [*map(self.write, node.arguments), *map(self.keyword, node.keywords)]
        if isinstance(node.function, nodes.Field):
            return (
                f"{self.write(node.function.target, Binding.ATOM)}.{self.applied(node.function.name, arguments)}",
                Binding.ATOM,
            )
        return self.applied(node.function.name, arguments), Binding.ATOM

    def _aggregate(self, name: str, terms: nodes.ListFor) -> Written:
        """An aggregate as algebra. Where a pattern selects, only its new indices run: `sum {i: (i, j) in Arc}`."""
        below, conditions = list[str](), list[str]()
        for binder in terms.loops.binders:
            running = [index for index in binder.indices if index not in self._known.bound]
            if binder.pattern and 0 < len(running) < len(binder.indices):
                below += map(self.name, running)
                conditions.append(self.binder(binder))
            else:
                below.append(self.binder(binder))
        with self._known.inside(terms):
            conditions += [self.write(test, Binding.NOT) for test in terms.loops.conditions]
            operator = self.big(name, below, conditions)
            if name in ("all", "any"):
                return f"{operator} {self.write(terms.item, Binding.COMPARISON)}", Binding.ANY
            return f"{operator} {self.write(terms.item, Binding.BIG)}", Binding.BIG

    def _point(self, number: Expr, name: str) -> str:
        """A point of a named number is crisp, so it is not marked as fuzzy."""
        hidden, declared = self.hidden, self._known.declaration_of(number)
        self.hidden |= {declared.name} if declared else set()
        text, self.hidden = self.write(number, Binding.ATOM), hidden
        return self.marked(text, _MARKS[name])

    def keyword(self, keyword: nodes.Keyword) -> str:
        value = self.write(keyword.value)
        return value if keyword.name == nodes.WHOLE_MODEL else f"{self.name(keyword.name)} = {value}"

    def _collection(self, node: Expr) -> str:
        match node:
            case nodes.ListOf() | nodes.TupleOf() | nodes.SetOf():
                inside = self.listed(map(self.write, node.items))
            case nodes.MapOf():
                pairs = zip(node.keys, node.items, strict=True)
                inside = self.listed(f"{self.write(key)}{self.words(': ')}{self.write(item)}" for key, item in pairs)
            case nodes.ListFor() | nodes.SetFor() | nodes.MapFor():
                key = self.write(node.key) + self.words(": ") if isinstance(node, nodes.MapFor) else ""
                inside = f"{key}{self.write(node.item)}{self.words(' ')}{self.loops(node.loops)}"
            case _:
                return self.words(node.span.text)
        form = (
            "()"
            if isinstance(node, nodes.TupleOf)
            else "[]"
            if isinstance(node, nodes.ListOf | nodes.ListFor)
            else "{}"
        )
        return self.enclosed(form, inside)


class LatexAlgebra(Algebra):
    """For inline mathematics. No bracket is a `\\left`, so that LaTeX can break a long line anywhere."""

    SIGNS: ClassVar[Mapping[str, str]] = {
        "==": "=",
        "<=": r"\le",
        ">=": r"\ge",
        "!=": r"\ne",
        "in": r"\in",
        "not in": r"\notin",
        "|": r"\cup",
        "&": r"\cap",
        "*": r"\cdot",
        "^": r"\wedge",
        "_lex": r"_{\mathrm{lex}}",
        "for all": r"\forall\,",
        "E": r"\mathrm{E}",
        "subset": r"\subseteq",
        "times": r"\times",
    }
    FORMS: ClassVar[Mapping[str, str]] = {
        **Algebra.FORMS,
        "{}": r"\{{{}\}}",
        "abs": r"\lvert {}\rvert ",
        "expected": r"\mathrm{{E}}[{}]",
        "possibility": r"\mathrm{{Pos}}\{{{}\}}",
        "necessity": r"\mathrm{{Nec}}\{{{}\}}",
        "credibility": r"\mathrm{{Cr}}\{{{}\}}",
        "range": r"\{{{}, \dots, {}\}}",
        "gap": r"\allowbreak\qquad ",
    }
    _BIG: ClassVar[Mapping[str, str]] = {"sum": r"\sum", "prod": r"\prod", "max": r"\max", "min": r"\min"}

    def words(self, text: str) -> str:
        quoted = re.fullmatch(r'"(.*)"', text, re.DOTALL)
        inside = f"``{escaped(quoted[1])}''" if quoted else escaped(text)
        pieces = re.split(r"(?<=\S )", inside) if len(text) > 30 else [inside]
        return r"\allowbreak ".join(rf"\text{{{each}}}" for each in pieces) + r"\allowbreak " * text.endswith(" ")

    def enclosed(self, form: str, text: str) -> str:
        written = super().enclosed(form, text)
        if form == "abs" or not re.search(r"\\(sum|prod)_", text):
            return written
        before, after = self.FORMS[form].format("\0").split("\0")
        return re.sub(r"(\(|\[|\\\{)$", r"\\Bigl\1", before) + text + rf"\Bigr{after}"

    def listed(self, items: Iterable[str]) -> str:
        return r",\allowbreak\, ".join(items)

    def number(self, value: float) -> Written:
        text, count = re.subn(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", super().number(value)[0])
        return text, Binding.PRODUCT if count else Binding.ATOM

    def name(self, name: str, is_fuzzy: bool = False) -> str:
        word = name.partition("@")[0].rstrip("'")
        if word == "inf":
            return r"\infty "
        if word in GREEK or word in GREEK.values():
            text = rf"\{GREEK.get(word, word)} "
        elif word.isascii() and word.isalpha():
            text = word if len(word) == 1 else rf"\mathit{{{word}}}"
        else:
            text = rf"\textit{{{escaped(word)}}}"
        accent = r"\tilde" if len(word) == 1 or text.endswith(" ") else r"\widetilde"
        text = f"{accent}{{{text}}}" if is_fuzzy else text
        return f"{{{text}{name[len(name.rstrip(chr(39))) :]}}}" if name.endswith("'") else text

    def function(self, name: str) -> str:
        return rf"\textup{{{escaped(name.partition('@')[0])}}}"

    def entry(self, target: str, indices: Sequence[str]) -> str:
        return f"{_as_base(target, '_')}_{{{', '.join(indices)}}}"

    def marked(self, target: str, mark: str) -> str:
        return f"{_as_base(target, '^')}^{{{mark}}}"

    def power(self, base: str, exponent: Expr) -> str:
        return self.marked(base, self.write(exponent))

    def big(self, operator: str, below: Sequence[str], conditions: Sequence[str]) -> str:
        if operator in ("all", "any"):
            tests = self.words(" with ") + self.words(" and ").join(conditions) if conditions else ""
            quantifier = r"\forall" if operator == "all" else r"\exists"
            return rf"{quantifier}\, {self.listed(below)}{tests}\colon"
        lines = r" \\ {}".join([", ".join(below), *conditions])
        return self._BIG.get(operator, rf"\operatorname*{{{operator}}}") + rf"_{{\substack{{{lines}}}}}"

    def product(self, factors: Sequence[str], node: nodes.Arithmetic) -> str:
        text = factors[0]
        for sign, factor in zip(node.operators, factors[1:], strict=True):
            is_coefficient = re.fullmatch(r"[\d.]+", text) and not factor[0].isdigit()
            text += ("/" if sign == "/" else r"\," if is_coefficient else r" \cdot ") + factor
        return text


def _as_base(text: str, script: str) -> str:
    """The text, with an empty group after it if it ends in such a script already, since LaTeX refuses two."""
    depth = 0
    for position in reversed(range(len(text)) if text.endswith("}") else ()):
        is_escaped = text[position - 1 : position] == "\\"
        depth += 0 if is_escaped else {"}": 1, "{": -1}.get(text[position], 0)
        if not depth:
            return text + "{}" * (text[position - 1 : position] == script)
    return text
