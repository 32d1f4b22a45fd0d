"""What can be told about a model's expressions without data: their indices, their kinds and their signs."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from fuzzydsl.builtins import BUILTINS
from fuzzydsl.kinds import KINDS
from fuzzydsl.report.symbolic import trees
from fuzzydsl.report.symbolic.trees import DERIVED
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.nodes import Expr

Tree = TypeVar("Tree", bound=nodes.Node)
AGGREGATES = ("sum", "prod", "mean", "max", "min", "all", "any")
# Kinds are these two, a shape such as "triangular" or "it2 trapezoidal", or None where only the data can tell.
CRISP, OWN = "real", "a kind with its own arithmetic"
_SHAPES = ("interval", "triangular", "trapezoidal", "fuzzy")
_MADE_BY = {
    **dict.fromkeys(["interval", "cut", "core", "hinges"], "interval"),
    **dict.fromkeys(["tri", "lr"], "triangular"),
    **dict.fromkeys(["gaussian", "from_cuts"], "fuzzy"),
    "trap": "trapezoidal",
}
_KEEPING_KIND = ("sum", "prod", "mean", "max", "min", "abs", "exp", "log", "sqrt", "straight")
_OF_ANY_KIND = ("read", "sort", "nth", "argmin", "argmax", "centroid", "concat")
_NEVER_NEGATIVE = ("abs", "exp", "sqrt", "width", "left", "right", "len", "membership")


class Statements:
    """A model's statements with every index written out, and under names that hide nothing."""

    def __init__(self, model: ResolvedModel, given: Container[str] = ()) -> None:
        self.model, self._given = model, given
        self.declarations = {
            name: node for each in reversed(list(model.outwards())) for name, node in each.declarations.items()
        }
        self._names = frozenset(self.declarations)
        self._has_operators = any(getattr(node, "is_operator", False) for node in self.functions())
        self._usual: dict[str, list[nodes.Binder]] = {}  # how the model writes a loop over each set
        for part in (part for node in (*self.declarations.values(), *self.functions()) for part in node.walk()):
            if isinstance(part, nodes.Binder) and part.indices and len(part.indices) >= len(part.pattern):
                self._usual.setdefault(part.over.span.text, []).append(part)
        self._items: set[str] = set()  # indices that range over values, and formal arguments
        self.bound: frozenset[str] = frozenset()  # the indices and arguments around the part that is being read
        self._explicit: dict[nodes.Node, nodes.Node] = {}
        self._kinds: dict[str, str | None] = {}

    def functions(self) -> list[nodes.Function]:
        return [node for each in self.model.outwards() for node in each.functions.values()]

    @contextmanager
    def inside(self, node: nodes.Node | None) -> Iterator[None]:
        """Within a node's loops. A pattern selects by an index that is bound around it, so that must be known."""
        outer, loops = self.bound, node if isinstance(node, nodes.Loops) else getattr(node, "loops", None)
        self.bound |= {index for binder in (loops.binders if loops else ()) for index in binder.indices}
        self.bound |= {formal.name for formal in getattr(node, "formals", ())}
        try:
            yield
        finally:
            self.bound = outer

    def explicit(self, statement: Tree) -> Tree:
        """Every bare set in its brackets has an index, and `sum(x)` is `sum(x[i] for i in S)`."""
        if statement not in self._explicit:
            node, formals = statement, [formal.name for formal in getattr(statement, "formals", ())]
            if (loops := getattr(node, "loops", None)) is not None:
                node = replace(node, loops=self._with_indices(loops, node.names))  # type: ignore[call-arg]
            if not formals:
                node = trees.substituted(node, {}, self._names)
            self._explicit[statement] = self._with_sums(node, frozenset(formals))
        return self._explicit[statement]  # type: ignore[return-value]

    def builtin(self, node: Expr) -> str | None:
        """The name of the built-in that a node calls."""
        if not isinstance(node, nodes.Call) or not isinstance(function := node.function, nodes.Name):
            return None
        if function.span is not DERIVED and self.model.function(function):
            return None
        overloads = [] if function.span is DERIVED else self.model.overloads(function.name)
        stated = {formal.kind.name for _, each in overloads for formal in each.formals if formal.kind}
        kinds = set(map(self.kind, node.arguments)) if overloads else set()
        may_reach = OWN in kinds or kinds & stated or (None in kinds and stated & KINDS.keys())
        return None if may_reach else function.name

    def inlined(self, node: Expr) -> Expr | None:
        """The body of the `def` that a node calls, or of the `let` that it reads, unless that is a recurrence."""
        if isinstance(node, nodes.Call):
            return self._body_of_call(node)
        target, indices = (node.target, node.indices) if isinstance(node, nodes.Subscript) else (node, ())
        if not isinstance(target, nodes.Name) or not isinstance(let := self.declarations.get(target.name), nodes.Let):
            return None
        binders = own.loops.binders if (own := self.explicit(let)).loops else ()
        names = [index for binder in binders for index in binder.indices]
        if let.name in self.model.reads.get(let.name, ()) or len(names) != len(indices):
            return None
        return self._put_in(own.value, dict(zip(names, indices, strict=True)))

    def varies(self, node: Expr) -> bool:
        """Whether it depends on a variable."""
        calls = [each.function for each in node.walk() if isinstance(each, nodes.Call)]
        found = [
            self.model.function(each) for each in calls if isinstance(each, nodes.Name) and each.span is not DERIVED
        ]
        bodies = [each[1].body for each in found if each and isinstance(each[1], nodes.Def)]
        return bool(node.names & self.model.varying) or any(map(self.varies, bodies))

    def kind(self, node: Expr) -> str | None:
        """Of a value, or of its entries."""
        found = self._kind(node)
        return OWN if found is None and self._has_operators else found

    def is_fuzzy(self, node: Expr) -> bool:
        return self.kind(node) not in (None, CRISP, OWN)

    def is_symmetric(self, node: Expr) -> bool:
        kind = getattr(self.declaration_of(node), "kind", None)
        return kind is not None and kind.name == "symmetric triangular"

    def never_negative(self, node: Expr) -> bool:
        match node:
            case nodes.Number():
                return True
            case nodes.Arithmetic(operators=("^" | "**",), operands=(base, exponent)):
                return (trees.literal(exponent) == 2 and self.kind(base) == CRISP) or self.never_negative(base)
            case nodes.Arithmetic():
                return "-" not in node.operators and all(map(self.never_negative, node.operands))
            case nodes.ListFor():
                return self.never_negative(node.item)
            case nodes.Call() if self.builtin(node) in ("sum", "mean", "tri", "trap", "interval"):
                return all(map(self.never_negative, node.arguments))
            case nodes.Call():
                return self.builtin(node) in _NEVER_NEGATIVE
        declared = self.declaration_of(node)
        if isinstance(declared, nodes.Var | nodes.Param) and declared.kind and declared.kind.name == "binary":
            return True
        return isinstance(declared, nodes.Var) and declared.lower is not None and self.never_negative(declared.lower)

    def declaration_of(self, node: Expr) -> nodes.Declaration | None:
        """What a name, or an entry of it, stands for."""
        while isinstance(node, nodes.Subscript):
            node = node.target
        return self.declarations.get(node.name) if isinstance(node, nodes.Name) else None

    def _body_of_call(self, node: nodes.Call) -> Expr | None:
        target = node.function
        if not isinstance(target, nodes.Name) or target.span is DERIVED or self.model.overloads(target.name):
            return None
        if (found := self.model.function(target)) is None or not isinstance(function := found[1], nodes.Def):
            return None
        values = {formal.name: each for formal, each in zip(function.formals, node.arguments, strict=False)}
        values |= {keyword.name: keyword.value for keyword in node.keywords}
        for formal in function.formals:
            if formal.name not in values and formal.default is not None:
                values[formal.name] = self._put_in(formal.default, values)
        return self._put_in(function.body, values)

    def _put_in(self, body: Expr, values: dict[str, Expr]) -> Expr:
        taken = self._names.union(self.bound, *(value.names for value in values.values()))
        return self._with_sums(trees.substituted(body, values, taken), frozenset())

    def _with_indices(self, loops: nodes.Loops, used: Iterable[str]) -> nodes.Loops:
        taken, binders = {*self._names, *used, *(index for each in loops.binders for index in each.indices)}, []
        for binder in loops.binders:
            if binder.name is None and not binder.pattern:
                initial = binder.over.name.lstrip("_")[:1].lower() if isinstance(binder.over, nodes.Name) else "i"
                letters = [*initial * initial.isalpha(), *"ijklmn", trees.fresh("i", taken)]
                choices = [
                    *self._usual.get(binder.over.span.text, ()),
                    *(replace(binder, name=each) for each in letters),
                ]
                binder = replace(next(each for each in choices if taken.isdisjoint(each.indices)), over=binder.over)
                taken.update(binder.indices)
            binders.append(binder)
        return replace(loops, binders=tuple(binders))

    def _with_sums(self, node: Tree, hidden: frozenset[str], around: frozenset[str] = frozenset()) -> Tree:
        for binder in getattr(getattr(node, "loops", None), "binders", ()):
            around |= set(binder.indices)
            over = self.declaration_of(binder.over)
            if not isinstance(binder.over, nodes.Range) and not isinstance(over, nodes.SetDecl | nodes.TableDecl):
                self._items.update(binder.indices)
        node = trees.mapped(node, lambda part: self._with_sums(part, hidden, around))
        if not isinstance(node, nodes.Call) or len(node.arguments) != 1 or self.builtin(node) not in AGGREGATES:
            return node
        (whole,) = node.arguments
        if whole.names & hidden or not (sets := self._sets_of(whole)):
            return node
        binders = tuple(nodes.Binder(DERIVED, None, each) for each in sets)
        loops = self._with_indices(nodes.Loops(DERIVED, binders, ()), around | hidden | whole.names)
        entry = self._entry(whole, [trees.name(index) for binder in loops.binders for index in binder.indices])
        return replace(node, arguments=(nodes.ListFor(DERIVED, entry, loops),))

    def _sets_of(self, node: Expr) -> list[Expr] | None:
        """The sets over whose whole product a value has entries. None if that cannot be told."""
        match node:
            case nodes.Number():
                return []
            case nodes.Name() if node.name not in self.declarations:
                return None if node.name in self._items else []
            case nodes.Name() | nodes.Subscript(target=nodes.Name()):
                return self._sets_left(node)
            case nodes.Negative() | nodes.Arithmetic():
                parts = list(map(self._sets_of, node.children()))  # type: ignore[arg-type]
            case nodes.Call() if (name := self.builtin(node)) in BUILTINS and BUILTINS[name].is_cellwise:
                parts = [None] if node.keywords else list(map(self._sets_of, node.arguments))
            case _:
                return None
        spelt = {tuple(each.span.text for each in part) for part in parts if part}
        return None if None in parts or len(spelt) > 1 else next((part for part in parts if part), [])

    def _sets_left(self, node: nodes.Name | nodes.Subscript) -> list[Expr] | None:
        declared, used = self.declaration_of(node), len(getattr(node, "indices", ()))
        if not isinstance(declared, nodes.Var | nodes.Param | nodes.Let):
            return None
        binders = declared.loops.binders if declared.loops else ()
        if isinstance(declared, nodes.Let) and not binders and self._sets_of(declared.value) != []:
            return None
        if used == len(binders) or not declared.loops:
            return None if used > len(binders) else []
        own = {index for binder in binders for index in binder.indices}
        is_plain = all(not each.pattern and not each.over.names & own for each in binders)
        is_compound = any(getattr(self.declaration_of(each.over), "within", None) for each in binders[:used])
        if declared.loops.conditions or not is_plain or is_compound or used > len(binders):
            return None
        return [binder.over for binder in binders[used:]]

    def _entry(self, node: Expr, indices: list[Expr]) -> Expr:
        if not self._sets_of(node):
            return node
        if isinstance(node, nodes.Name | nodes.Subscript):
            return trees.subscripted(node, indices)
        return trees.mapped(node, lambda part: self._entry(part, indices))

    def _kind(self, node: Expr) -> str | None:
        match node:
            case nodes.Name() if node.name in self.declarations:
                return self._declared_kind(node.name)
            case nodes.Name():
                return None if node.name in self._items else CRISP
            case nodes.Subscript():
                is_row = isinstance(self.declaration_of(node), nodes.TableDecl | nodes.Solve | None)
                return None if is_row and isinstance(node.target, nodes.Name) else self._kind(node.target)
            case nodes.Field():
                return CRISP if node.name in ("objective", "status") else None
            case nodes.Negative() | nodes.Arithmetic() | nodes.ListOf():
                return _widest(map(self._kind, node.children()))  # type: ignore[arg-type]
            case nodes.Conditional():
                return _widest([self._kind(node.then), self._kind(node.otherwise)])
            case nodes.MapOf():
                return _widest(map(self._kind, node.items))
            case nodes.ListFor() | nodes.MapFor():
                return self._kind(node.item)
            case nodes.Call():
                return self._kind_of_call(node)
        return CRISP

    def _kind_of_call(self, node: nodes.Call) -> str | None:
        if (name := self.builtin(node)) is None:
            return None if (body := self.inlined(node)) is None else self._kind(body)
        if name not in (*_KEEPING_KIND, "lower", "upper", "it2"):
            return None if name in _OF_ANY_KIND or name not in BUILTINS else _MADE_BY.get(name, CRISP)
        kind = _widest(map(self._kind, (*node.arguments, *(keyword.value for keyword in node.keywords))))
        if name == "it2":
            return _widest([kind, "it2 triangular"])
        return kind and kind.removeprefix("it2 ") if name in ("lower", "upper") else kind

    def _declared_kind(self, name: str) -> str | None:
        if name not in self._kinds:
            self._kinds[name] = CRISP  # a recurrence has the kind of its other terms
            match node := self.declarations[name]:
                case nodes.Var(kind=nodes.KindName() as kind) | nodes.Param(kind=nodes.KindName() as kind):
                    shape = kind.name.removeprefix("symmetric ")
                    if shape.removeprefix("it2 ") in _SHAPES and shape not in self.declarations:
                        self._kinds[name] = shape
                    elif any(isinstance(each, nodes.KindDecl) and each.name == shape for each in self.functions()):
                        self._kinds[name] = OWN
                case nodes.Param():
                    default = self.model.given.get(name, self.explicit(node).default)
                    self._kinds[name] = None if default is None or name in self._given else self._kind(default)
                case nodes.Terms():
                    self._kinds[name] = None
                case nodes.Let() | nodes.Objective():
                    self._kinds[name] = self._kind(self.explicit(node).value)
        return self._kinds[name]


def _widest(kinds: Iterable[str | None]) -> str | None:
    """The kind of a sum."""
    found = set(kinds) - {CRISP}
    if len(found) <= 1 or OWN in found:
        return OWN if OWN in found else next(iter(found), CRISP)
    shapes = {kind.removeprefix("it2 ") if kind else "fuzzy" for kind in found}
    shape = shapes.pop() if len(shapes) == 1 else "fuzzy" if "fuzzy" in shapes else "trapezoidal"
    return f"it2 {shape}" if any(kind and kind.startswith("it2") for kind in found) else shape
