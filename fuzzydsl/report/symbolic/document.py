"""A model in the order of a paper: sets, data, variables, definitions, objectives and constraints."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

from fuzzydsl.report.latex import document, escaped
from fuzzydsl.report.symbolic import trees
from fuzzydsl.report.symbolic.crisp import Equivalents, Part
from fuzzydsl.report.symbolic.statements import Statements
from fuzzydsl.report.symbolic.trees import DERIVED
from fuzzydsl.report.symbolic.writing import Algebra, Binding, LatexAlgebra
from fuzzydsl.report.tables import Block
from fuzzydsl.report.text import visible
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.run.execution import evaluating
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.nodes import Expr

_LONGEST_DEFAULT = 40  # nodes, beyond which a default is data, and is not printed
# For each piece of notation, its explanation: words and mathematics in turn, the latter as (text, LaTeX).
_LEGEND: dict[str, tuple[str | tuple[str, str], ...]] = {
    "ends": (
        ("[a^L(h), a^U(h)]", r"[a^L(h), a^U(h)]"),
        " is the alpha-cut at level ",
        ("h", "h"),
        ", and ",
        ("[a^L, a^U]", "[a^L, a^U]"),
        " the support. For a triangle, ",
        ("a^L(h) = (1 - h) a^L + h a^C", r"a^L(h) = (1 - h)\,a^L + h\,a^C"),
        ".",
    ),
    "center": (("a^C", "a^C"), " is the midpoint of the core."),
    "left": (("left(a)", r"\textup{left}(a)"), " is the spread from the core to the low end."),
    "right": (("right(a)", r"\textup{right}(a)"), " is the spread from the core to the high end."),
    "width": (("width(a)", r"\textup{width}(a)"), " is the length of the support."),
    "signs": (("c^+ = max(c, 0)", r"c^+ = \max(c, 0)"), " and ", ("c^- = max(-c, 0)", r"c^- = \max(-c, 0)"), "."),
    "expected": (
        ("E[a]", r"\mathrm{E}[a]"),
        " is the expected value, the mean of the cuts' midpoints. For a triangle it is ",
        ("(a^L + 2 a^C + a^U) / 4", "(a^L + 2a^C + a^U)/4"),
        ".",
    ),
    "expected ends": (
        ("[E^L[a], E^U[a]]", r"[\mathrm{E}^L[a], \mathrm{E}^U[a]]"),
        " is the expected interval, the mean of the cuts. For a triangle, ",
        ("E^L[a] = (a^L + a^C) / 2", r"\mathrm{E}^L[a] = (a^L + a^C)/2"),
        ".",
    ),
    "possibility": ("Pos is possibility.",),
    "necessity": ("Nec is necessity.",),
    "credibility": ("Cr is credibility, the mean of possibility and necessity.",),
    "lexicographic": ("Keys in brackets are compared in order: the first that differs decides.",),
    **dict.fromkeys(
        ["grade", "grades"],
        (
            "The grade of an objective is ",
            (
                "(z - worst(z)) / (best(z) - worst(z))",
                r"(z - \textup{worst}(z))/(\textup{best}(z) - \textup{worst}(z))",
            ),
            ", from the lexicographic payoff table.",
        ),
    ),
}


@dataclass(frozen=True)
class Paragraph:
    """`label` and `remark` are plain text. The lines are in the notation."""

    label: str
    lines: Sequence[str]
    crisp: Sequence[str] = ()
    remark: str = ""


def symbolic_blocks(model: ResolvedModel, title: str, latex: bool, given: Container[str] = ()) -> Iterator[Block]:
    """The defaults of the inputs that are `given` are left out, since they do not apply."""
    known = Statements(model, given)
    notation = LatexAlgebra(known) if latex else Algebra(known)
    with evaluating():  # for its room to follow a long chain of definitions
        sections = {
            heading: items for heading, items in _DocumentWriter(known, notation, given).sections().items() if items
        }
    legend = list(dict.fromkeys(parts for name, parts in _LEGEND.items() if name in notation.used))
    if latex:
        return document(_as_latex(title, sections, legend))
    return _as_text(title, sections, legend)


class _DocumentWriter:
    def __init__(self, known: Statements, notation: Algebra, given: Container[str]) -> None:
        self.given = given
        self.known, self.notation, self.model = known, notation, known.model
        self.equivalents = Equivalents(known)

    def sections(self) -> dict[str, list[Paragraph]]:
        model, shown = self.model, self._needed()
        objectives = list(map(self._objective, model.objectives))
        compromise = list(map(self._objective, [model.compromise] if model.compromise else []))
        constraints = [self._constraint(node) for node in shown if isinstance(node, nodes.Constraint)]
        cuts = {let.name: self._cuts(let) for let in self.equivalents.kept}  # the list grows as it is read
        sets = [self._set(node) for node in shown if isinstance(node, nodes.SetDecl | nodes.TableDecl)]
        formula = (
            [
                Paragraph(
                    "", [self.notation.words(" ".join(model.formula.formula.span.text.split()))], remark="the formula"
                )
            ]
            if model.formula
            else []
        )
        unseen = self.known.declarations.keys() - {node.name for node in shown}
        checks = [self.known.explicit(check).condition for check in model.checks if check.stops]
        checks = [each for each in checks if not each.names & unseen]
        return {
            "sets": sets,
            "parameters": [*(self._parameter(node) for node in shown if isinstance(node, nodes.Param)), *formula],
            "assumptions": [Paragraph("", [line]) for each in checks for line in self._lines(each, None)],
            "variables": [self._variable(node) for node in shown if isinstance(node, nodes.Var)],
            "definitions": [item for node in shown if (item := self._definition(node, cuts.get(node.name, ())))],
            "objectives, for their Pareto front"
            if model.has_front
            else "objectives"
            if compromise
            else "objective": objectives,
            "compromise": compromise,
            "subject to": constraints,
        }

    def _needed(self) -> list[nodes.Declaration]:
        """What the objectives and constraints rest on or, for a calculation, what is shown does."""
        model, known = self.model, self.known
        functions = known.functions()
        kinds = (nodes.Var, nodes.Constraint, nodes.Objective)
        pending: list[nodes.Node] = [node for node in model.declarations.values() if isinstance(node, kinds)]
        pending = pending or [*model.shows] or [*model.declarations.values()]
        seen: set[nodes.Node] = set()
        words: set[str] = set()  # the functions that are called, and the kinds that are named
        while pending:
            while pending:
                if (node := pending.pop()) in seen:
                    continue
                seen.add(node)
                parts = list(_mathematics(known.explicit(node) if isinstance(node, nodes.Declaration) else node))
                parts += model.given[node.name].walk() if getattr(node, "name", None) in model.given else ()  # type: ignore[attr-defined]
                called = {each.function for each in parts if isinstance(each, nodes.Call)}
                called |= {getattr(each, "by", None) for each in parts if not isinstance(each, nodes.Show)}  # type: ignore[misc]
                formals = {formal.name for formal in getattr(node, "formals", ())}
                values = {each.name for each in parts if isinstance(each, nodes.Name) and each not in called} - formals
                values |= {each.name for each in parts if isinstance(each, nodes.KindName)}
                words |= {each.name for each in parts if each in called or isinstance(each, nodes.KindName)}
                words |= {sign for each in parts for sign in getattr(each, "operators", ())}
                pending += [known.declarations[name] for name in values & known.declarations.keys()]
            pending = [each for each in functions if each not in seen and _is_used(each, words, functions)]
        return [node for node in (*functions, *known.declarations.values()) if node in seen]

    def _symbol(self, node: nodes.Declaration) -> Expr:
        loops = getattr(node, "loops", None)
        indices = [index for binder in (loops.binders if loops else ()) for index in binder.indices]
        return trees.subscripted(trees.name(node.name), list(map(trees.name, indices)))

    def _over(self, text: str, loops: nodes.Loops | None, conditions: Sequence[Expr] = ()) -> str:
        every = self.notation.loops(loops, conditions)
        return f"{text}{self.notation.FORMS['gap']}{every}" if every else text

    def _default(self, node: nodes.Declaration, written: Expr | None) -> str:
        """` = value`, unless that is a mass of data or is read from a file."""
        value = self.model.given.get(node.name, written)
        if value is None or node.name in self.given or self.known.builtin(value) == "read":
            return ""
        is_listed = isinstance(value, nodes.ListOf | nodes.SetOf | nodes.MapOf)
        return "" if is_listed and len(list(value.walk())) > _LONGEST_DEFAULT else f" = {self.notation.write(value)}"

    def _set(self, node: nodes.SetDecl | nodes.TableDecl) -> Paragraph:
        node, write = self.known.explicit(node), self.notation
        if (within := getattr(node, "within", None)) is None:
            text = write.name(node.name) + self._default(node, node.value)
        else:
            is_product = isinstance(within, nodes.Arithmetic) and within.operators[0] == "*"
            least = Binding.PRODUCT if is_product else Binding.RANGE
            factors = [write.write(each, least) for each in (within.operands if is_product else [within])]
            whole = f" {write.sign('times')} ".join(factors)
            text = f"{write.name(node.name)}{self._default(node, node.value)} {write.sign('subset')} {whole}"
        rows = "the rows of a table" * isinstance(node, nodes.TableDecl)
        return Paragraph("", [text], remark="; ".join(filter(None, [rows, node.help])))

    def _parameter(self, node: nodes.Param) -> Paragraph:
        node = self.known.explicit(node)
        value = self.model.given.get(node.name, node.default)
        is_whole = node.loops is not None and (
            isinstance(value, nodes.ListOf | nodes.MapOf) or node.name in self.model.given
        )
        with self.known.inside(node):
            text = self.notation.write(self._symbol(node)) + ("" if is_whole else self._default(node, node.default))
        return Paragraph("", [self._over(text, node.loops)], remark=_remark(node))

    def _variable(self, node: nodes.Var) -> Paragraph:
        node = self.known.explicit(node)
        symbol = self._symbol(node)
        if node.lower is not None and node.upper is None:
            bounded = trees.compared(symbol, ">=", node.lower)
        else:
            chain = tuple(each for each in (node.lower, symbol, node.upper) if each is not None)
            bounded = nodes.Compare(DERIVED, chain, ("<=",) * (len(chain) - 1)) if chain[1:] else symbol
        return Paragraph("", [self._over(self.notation.write(bounded), node.loops)], remark=_remark(node))

    def _definition(self, node: nodes.Declaration, crisp: Sequence[str]) -> Paragraph | None:
        node, write = self.known.explicit(node), self.notation
        match node:
            case nodes.Let():
                with self.known.inside(node):
                    text = f"{write.write(self._symbol(node))} = {write.write(node.value)}"
                return Paragraph("", [self._over(text, node.loops)], crisp, node.help)
            case nodes.Solve():
                solved = write.applied(self._target(node), map(write.keyword, node.arguments))
                text = write.write(self._symbol(node)) + write.words(" solves ") + solved
                return Paragraph("", [self._over(text, node.loops)], remark=node.help)
            case nodes.Terms():
                text = f"{write.name(node.name)} = {write.write(node.value)}"
                text += write.words(" on ") + write.write(node.domain)
                return Paragraph("", [text], remark=node.help)
            case nodes.Def() | nodes.KindDecl():
                with self.known.inside(node):
                    return Paragraph("", [self._function(node)], remark=node.help)
            case nodes.Rules():
                head = write.applied(node.name, map(write.binder, node.inputs))
                rules = [write.words(" ".join(rule.span.text.split())) for rule in node.rules]
                return Paragraph(
                    "", [head + write.words(" gives ") + write.name(node.output.name), *rules], remark=node.help
                )
        return None

    def _target(self, node: nodes.Solve) -> str:
        return next(each.targets[node.name].name for each in self.model.outwards() if node.name in each.targets)

    def _function(self, node: nodes.Def | nodes.KindDecl) -> str:
        write = self.notation
        write.hidden = frozenset(formal.name for formal in node.formals)
        formals = [
            write.name(each.name)
            + (write.words(f": {each.kind.name}") if each.kind else "")
            + (f" = {write.write(each.default)}" if each.default else "")
            for each in node.formals
        ]
        if isinstance(node, nodes.KindDecl):
            text = write.words("the kind ") + write.applied(node.name, formals)
        elif node.is_operator and len(formals) == 2:
            left, right = (write.enclosed("()", each) for each in formals)
            text = f"{left} {write.sign(node.name)} {right}{write.words(' is ')}{write.write(node.body)}"
        else:
            text = f"{write.applied(node.name, formals)} = {write.write(node.body)}"
        text += "" if node.where is None else write.words(", where ") + write.write(node.where.condition)
        write.hidden = frozenset()
        return text

    def _cuts(self, node: nodes.Let) -> list[str]:
        node = self.known.explicit(node)
        level = trees.name(trees.fresh("alpha", {*self.known.declarations, *node.names}))
        ends = [Part(side, level) for side in ("low", "high")]
        with self.known.inside(node):
            sides = [
                trees.compared(end.of_whole(self._symbol(node)), "==", self.equivalents.part(end, node.value))
                for end in ends
            ]
        return self._lines(trees.all_of(sides), node.loops)

    def _objective(self, node: nodes.Objective) -> Paragraph:
        node, write = self.known.explicit(node), self.notation
        if isinstance(node.goal, nodes.Text):
            goal = write.words("maximize " if node.goal.value == "max" else "minimize ")
        else:
            goal = write.words("optimize ") + write.enclosed("()", write.write(node.goal)) + write.words(" ")
        ranked = node.value if node.by is None else nodes.Call(DERIVED, node.by, (node.value,), ())
        with self.known.inside(node):
            written, crisp = (
                [self._over(goal + write.write(value), node.loops)]
                for value in (ranked, self.equivalents.ranked(node.value, node.by))
            )
        return Paragraph(node.name, written, crisp * (crisp != written), node.help)

    def _constraint(self, node: nodes.Constraint) -> Paragraph:
        node = self.known.explicit(node)
        written = self._lines(node.relation, node.loops)
        with self.known.inside(node):
            crisp = self._lines(self.equivalents.relation(node.relation), node.loops)
        return Paragraph(node.name, written, crisp * (crisp != written), node.help)

    def _lines(self, relation: Expr, loops: nodes.Loops | None) -> list[str]:
        """One for each comparison, with the indices and conditions under which it holds."""

        def under(binders: Sequence[nodes.Binder], conditions: Sequence[Expr]) -> nodes.Loops:
            own = loops or nodes.Loops(DERIVED, (), ())
            return replace(own, binders=(*own.binders, *binders), conditions=(*own.conditions, *conditions))

        match relation:
            case nodes.Logic(operator="and"):
                return [line for each in relation.operands for line in self._lines(each, loops)]
            case nodes.Conditional():
                then = self._lines(relation.then, under((), [relation.condition]))
                return then + self._lines(relation.otherwise, under((), [_negated(relation.condition)]))
            case nodes.Call(arguments=(nodes.ListFor() as each,)) if self.known.builtin(relation) == "all":
                return self._lines(each.item, under(each.loops.binders, each.loops.conditions))
        with self.known.inside(loops):
            return [self._over(self.notation.write(relation), loops)]


def _mathematics(node: nodes.Node) -> Iterator[nodes.Node]:
    """A statement's nodes, but for its messages and the options for reading its data."""
    yield node
    for child in node.children():
        if not isinstance(child, nodes.Message) and child not in getattr(node, "options", ()):
            yield from _mathematics(child)


def _is_used(function: nodes.Function, words: set[str], functions: Sequence[nodes.Function]) -> bool:
    """An overload is used only if the kinds that it is for are."""
    own_kinds = {each.name for each in functions if isinstance(each, nodes.KindDecl)}
    kinds = {formal.kind.name for formal in getattr(function, "formals", ()) if formal.kind}
    return function.name in words and (isinstance(function, nodes.KindDecl) or kinds & own_kinds <= words)


def _negated(condition: Expr) -> Expr:
    opposites = {"<=": ">", ">=": "<", "<": ">=", ">": "<=", "==": "!=", "!=": "==", "in": "not in", "not in": "in"}
    if isinstance(condition, nodes.Compare) and len(condition.operators) == 1:
        return replace(condition, operators=(opposites[condition.operators[0]],))
    return nodes.Not(DERIVED, condition)


def _remark(node: nodes.Param | nodes.Var) -> str:
    kind = node.kind.name if node.kind else "real" * isinstance(node, nodes.Var)
    return "; ".join(filter(None, [kind, node.help]))


def _as_text(
    title: str, sections: dict[str, list[Paragraph]], legend: Sequence[tuple[str | tuple[str, str], ...]]
) -> Iterator[Block]:
    yield [title]
    for heading, items in sections.items():
        lines = [heading]
        for item in items:
            remark = f"    ({visible(' '.join(item.remark.split()))})" if item.remark else ""
            if item.label:
                lines += [
                    f"  {visible(item.label.partition('@')[0])}:{remark}",
                    *(f"    {line}" for line in item.lines),
                ]
            else:
                lines += [f"  {item.lines[0]}{remark}", *(f"    {line}" for line in item.lines[1:])]
            lines += [f"    {'crisp:' if number == 0 else '':6} {line}" for number, line in enumerate(item.crisp)]
        yield lines
    if legend:
        yield ["notation", *("  " + "".join(p if isinstance(p, str) else p[0] for p in parts) for parts in legend)]


def _as_latex(
    title: str, sections: dict[str, list[Paragraph]], legend: Sequence[tuple[str | tuple[str, str], ...]]
) -> Iterator[Sequence[str]]:
    yield [rf"\section*{{{escaped(title)}}}", r"\setlength{\lineskiplimit}{3pt}\setlength{\lineskip}{4pt}"]
    for heading, items in sections.items():
        lines = [rf"\subsection*{{{heading[0].upper()}{heading[1:]}}}", r"\begin{description}\setlength{\itemsep}{1pt}"]
        for item in items:
            label = f"{{{escaped(item.label.partition('@')[0])}}}" if item.label else ""
            remark = rf"\quad {{\small ({escaped(' '.join(item.remark.split()))})}}" if item.remark else ""
            first, *rest = (rf"$\displaystyle {line}$" for line in item.lines)
            lines += [rf"\item[{label}] {first}{remark}", *(rf"\par {line}" for line in rest)]
            lines += [r"\par\nopagebreak {\small\itshape Crisp equivalent:}\nopagebreak"] * bool(item.crisp)
            lines += [rf"\par $\displaystyle {line}$" for line in item.crisp]
        yield [*lines, r"\end{description}"]
    if legend:
        sentences = ("".join(escaped(p) if isinstance(p, str) else f"${p[1]}$" for p in parts) for parts in legend)
        yield [r"\subsection*{Notation}", *(rf"{each}\par" for each in sentences)]
