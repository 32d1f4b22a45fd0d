"""Two ways to write the same mathematics: plain text, and LaTeX that needs only amsmath."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from fuzzydsl.crisp.problem import Label
from fuzzydsl.report.latex import escaped
from fuzzydsl.report.text import visible


class Notation:
    """Plain text. A line break in what it returns starts a further line of the same item."""

    _SENSES: ClassVar[Mapping[str, str]] = {"==": "="}
    _TIMES, _GAP, _BREAK = " ", ",  ", "\n"
    _OPERATIONS: ClassVar[Mapping[str, str]] = {
        "abs": "|{0}|",
        "positive": "max({0}, 0)",
        "max": "max({all})",
        "square": "({0})^2",
        "power": "({0})^{exponent}",
        "product": "({0}) * ({1})",
        "exp": "exp({0})",
        "log": "log({0})",
        "entropy": "({0}) * log({0})",
        "logistic": "1 / (1 + exp(-({0})))",
    }

    def words(self, text: str) -> str:
        return text

    def number(self, number: float) -> str:
        return f"{number + 0.0:.10g}"

    def symbol(self, name: str, index: Sequence[Label], part: str) -> str:
        entry = f"{name}[{', '.join(map(str, index))}]" if index else name
        return visible(f"{entry}.{part}" if part else entry)

    def more(self, count: int) -> str:
        return self.words(f"... ({count:,} more)")

    def sum(self, terms: Sequence[tuple[float, str]], left_out: int, constant: float) -> str:
        pieces = [(weight < 0, self._term(abs(weight), symbol)) for weight, symbol in terms]
        pieces += [(False, self.more(left_out))] * int(left_out > 0)
        pieces += [(constant < 0, self.number(abs(constant)))] * int(constant != 0 or not pieces)
        (is_negative, first), *others = pieces
        return "-" * int(is_negative) + first + "".join(f" {'-' if minus else '+'} {text}" for minus, text in others)

    def relation(self, left: str, sense: str, right: str) -> str:
        return f"{left} {self._SENSES.get(sense, sense)} {right}"

    def labelled(self, label: str, text: str) -> str:
        return f"{label}{self.words(':  ')}{text}"

    def goal(self, maximize: bool, text: str) -> str:
        return self.words("maximize  " if maximize else "minimize  ") + text

    def domains(self, columns: Sequence[tuple[str, float, float]], integer: bool) -> str:
        return self._GAP.join(self._domain(*column) for column in columns) + self.words(", integer" * integer)

    def either(self, alternatives: Sequence[Sequence[str]], margins: Sequence[float]) -> str:
        """`margins` has one for each alternative, which is 0 unless that has a strict condition."""
        used = [self.number(margin) for margin in margins if margin]
        shown = self.words(", then ").join(used if len(set(used)) > 1 else used[:1])
        lines = [self.words("one of") + (self.words(", where < holds by ") + shown if used else "")]
        for number, conditions in enumerate(alternatives, 1):
            first, *others = conditions
            lines += [self.words(f"  ({number}) ") + first, *(self.words("      and ") + each for each in others)]
        return self._BREAK.join(lines)

    def operation(self, name: str, arguments: Sequence[str], exponent: float) -> str:
        return self._OPERATIONS[name].format(*arguments, all=", ".join(arguments), exponent=self.number(exponent))

    def _term(self, size: float, symbol: str) -> str:
        return symbol if (number := self.number(size)) == "1" else f"{number}{self._TIMES}{symbol}"

    def _domain(self, symbol: str, low: float, high: float) -> str:
        if math.isinf(high):
            return symbol + self.words(" free") if math.isinf(low) else self.relation(symbol, ">=", self.number(low))
        below = self.relation(symbol, "<=", self.number(high))
        return below if math.isinf(low) else self.relation(self.number(low), "<=", below)


class Latex(Notation):
    """The notation for inline mathematics, which LaTeX breaks over lines by itself."""

    _SENSES: ClassVar[Mapping[str, str]] = {"==": "=", "<=": r"\le", ">=": r"\ge"}
    _TIMES, _GAP, _BREAK = r"\,", r",\allowbreak\quad ", "$\\\\*\n$"
    _OPERATIONS: ClassVar[Mapping[str, str]] = {
        "abs": r"\lvert {0} \rvert",
        "positive": r"\max({0}, 0)",
        "max": r"\max({all})",
        "square": "({0})^2",
        "power": "({0})^{{{exponent}}}",
        "product": r"({0}) \cdot ({1})",
        "exp": r"\exp({0})",
        "log": r"\log({0})",
        "entropy": r"({0}) \cdot \log({0})",
        "logistic": r"1 / (1 + \exp(-({0})))",
    }

    def words(self, text: str) -> str:
        return rf"\text{{{escaped(text).replace('  ', ' ~')}}}" if text else ""

    def number(self, number: float) -> str:
        return re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", super().number(number))

    def symbol(self, name: str, index: Sequence[Label], part: str) -> str:
        below = f"_{{{self.words(', '.join(map(str, index)))}}}" if index else ""
        return rf"\textit{{{escaped(name)}}}{below}" + (f"^{{{self.words(part)}}}" if part else "")
