"""What depends on what, in a model and those written inside it: cycles, and what varies with the variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from fuzzydsl.errors import ModelError, Span
from fuzzydsl.resolve.model import ResolvedModel, Signature
from fuzzydsl.resolve.names import Item
from fuzzydsl.resolve.objectives import PAYOFF
from fuzzydsl.resolve.statements import Read, Role, statement_reads
from fuzzydsl.syntax import nodes

_MAY_VARY = (Role.VALUE, Role.LET_INDICES)
_INSTEAD = {
    Role.BOUND: "write it as a `constraint`",
    Role.START: "give it data, or the result of a `solve`",
    Role.CHECK: "use a `constraint` to require it, or `warn` to test the solution",
    Role.ADVICE: "an infeasible model has no values for its variables; read data or a `solve`",
    Role.INDICES: "they must be known before the solve; to switch something on or off, use a binary variable",
    Role.KIND: "write it as a `constraint`",
    Role.WHERE: "write it as a `constraint`",
    Role.OPERATOR: "give it the variable as an operand",
    Role.ARGUMENT: "put the first step in a `model` of its own, `solve` that, and pass on its result",
}
_LONGEST_CHAIN = 12


def chain_text(names: Sequence[str]) -> str:
    if len(names) > _LONGEST_CHAIN:
        names = [*names[: _LONGEST_CHAIN // 2], "...", *names[-_LONGEST_CHAIN // 2 :]]
    return " -> ".join(names)


def model_cycle(names: Sequence[str], span: Span) -> ModelError:
    return ModelError(
        f"the model `{names[0]}` reaches itself: {chain_text(names)}",
        span,
        help="a model cannot extend, import or solve itself; move what the steps share into a model of its own",
    )


def analyse(models: Sequence[ResolvedModel], builtins: Mapping[str, Signature]) -> None:
    """Check a model together with those written in it, and fill in their `reads` and `varying`."""
    graph = _Graph(models, builtins)
    graph.check_data_is_fixed()
    for model in models:
        items = {name: Item(model, node) for name, node in model.declarations.items()}
        model.reads = {
            name: frozenset(_name(value) for value in graph.values[item] if items.get(_name(value)) == value)
            for name, item in items.items()
        }
        model.varying = frozenset(name for name, item in items.items() if item in graph.varies_through)
        model.after_payoff = frozenset(name for name, item in items.items() if item in graph.after_payoff)
        for node in model.objectives:
            if node.name in model.after_payoff:
                advice = "the table comes from the objectives; use `best`, `worst` and `grade` in a `compromise`"
                raise ModelError(f"the objective `{node.name}` rests on the payoff table", node.span, help=advice)


def _name(item: Item) -> str:
    return item.node.name if isinstance(item.node, nodes.Declaration) else item.model.name


def _is_routine(item: Item) -> bool:
    """A function or a whole model: not a value itself, but a way to read values."""
    return item.node is None or isinstance(item.node, nodes.Function)


def _chain(items: Iterable[Item]) -> str:
    return chain_text([_name(item) + ("()" if item.node and _is_routine(item) else "") for item in items])


class _Graph:
    """Nothing here recurses, so a chain of declarations may be of any length."""

    def __init__(self, models: Sequence[ResolvedModel], builtins: Mapping[str, Signature]) -> None:
        self._builtins = builtins
        self._reads: dict[Item, list[Read]] = {}
        for model in models:
            own = statement_reads(model, builtins)
            self._reads |= own
            if model.outer:
                self._reads[Item(model, None)] = [read for reads in own.values() for read in reads]
        # A cycle through a definition that the kinds may never choose is left for the evaluator to find.
        possible = self._reads
        self._reads = {item: [read for read in reads if read.certain] for item, reads in possible.items()}
        # For each item, the values that it reads, each with the first step on the way there.
        self.values: dict[Item, dict[Item, Read]] = {}
        calls = {item: [read.item for read in reads if _is_routine(read.item)] for item, reads in self._reads.items()}
        for item in self._in_order(calls):
            self.values[item] = self._values_read(item)
        # For each value that varies, one that makes it so; for a variable, None.
        self.varies_through: dict[Item, Item | None] = {}
        needs = {item: self._needs(item) for item in self._reads if not _is_routine(item)}
        self.after_payoff: set[Item] = set()
        for item in self._in_order(needs):
            if item.node is PAYOFF or any(
                value in self.after_payoff for value in needs[item] if value.model is item.model
            ):
                self.after_payoff.add(item)
            if isinstance(item.node, nodes.Var):
                self.varies_through[item] = None
            elif cause := self._first_varying(needs[item]):
                self.varies_through[item] = cause
        if possible != self._reads:
            self.check_data_is_fixed()  # first without them, as a fault in an operator would then show everywhere
            self._reads = possible
            self._spread()

    def _spread(self) -> None:
        """Add what is read through overloads, until nothing changes. That makes no value read itself."""
        is_growing = True
        while is_growing:
            is_growing = False
            for item, known in self.values.items():
                for value, read in self._values_read(item).items():
                    if value not in known and value != item:
                        known[value], is_growing = read, True
                if not _is_routine(item) and item not in self.varies_through and (cause := self._first_varying(known)):
                    self.varies_through[item], is_growing = cause, True
                if any(value in self.after_payoff for value in known if value.model is item.model):
                    is_growing |= item not in self.after_payoff
                    self.after_payoff.add(item)

    def _through(self, read: Read) -> Iterable[Item]:
        return self.values[read.item] if _is_routine(read.item) else (read.item,)

    def _values_read(self, item: Item) -> dict[Item, Read]:
        is_whole = item.node is None
        values: dict[Item, Read] = {}
        for read in self._reads[item]:
            if is_whole or read.role is not Role.ADVICE:
                for value in self._through(read):
                    if not (is_whole and value.model is item.model):
                        values.setdefault(value, read)
        return values

    def _needs(self, item: Item) -> list[Item]:
        """What must be known first. A recurrence reads itself, though not to find its own indices."""
        is_recurrence = (
            isinstance(item.node, nodes.Let)
            and item.node.loops is not None
            and not any(item in self._through(read) for read in self._reads[item] if read.role is Role.LET_INDICES)
        )
        return [value for value in self.values[item] if not (is_recurrence and value == item)]

    def _first_varying(self, values: Iterable[Item]) -> Item | None:
        return next((value for value in values if value in self.varies_through), None)

    def _in_order(self, needs: Mapping[Item, Iterable[Item]]) -> list[Item]:
        try:
            return list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            ring = error.args[1][:0:-1]
        position = {item: place for place, item in enumerate(self._reads)}
        start = ring.index(min(ring, key=position.__getitem__))
        cycle = ring[start:] + ring[: start + 1]
        raise self._recursion(cycle) if _is_routine(cycle[0]) else self._value_cycle(cycle)

    def _recursion(self, cycle: list[Item]) -> ModelError:
        name = _name(cycle[0])
        span = next(read.span for read in self._reads[cycle[0]] if read.item == cycle[1])
        if cycle[0].node is None:
            return model_cycle([_name(item) for item in cycle], span)
        if name in self._builtins:
            advice = f"this `def` hides the built-in `{name}`, even in its own body; give it another name"
        else:
            advice = "write a recurrence as a `let` with indices, which may read its other entries"
        return ModelError(f"the function `{name}` is recursive: {_chain(cycle)}", span, help=advice)

    def _value_cycle(self, cycle: list[Item]) -> ModelError:
        first, path = cycle[0], cycle[:1]
        for reader, value in pairwise(cycle):
            path += self._path(self.values[reader][value], value)
        if any(item.node is None for item in path):
            advice = "a model cannot read the `solve` that runs it; pass what it needs as a parameter"
        elif _name(first) in first.model.given:
            advice = "a value in `extends` is read inside the new model, where this name means the input itself"
        else:
            advice = "only a `let` with indices may read itself, and only its other entries"
        span = self.values[first][cycle[1]].span
        return ModelError(f"`{_name(first)}` depends on itself: {_chain(path)}", span, help=advice)

    def _path(self, read: Read, value: Item) -> list[Item]:
        """The steps from a read to a value that it leads to."""
        path = [read.item]
        while path[-1] != value:
            path.append(self.values[path[-1]][value].item)
        return path

    def check_data_is_fixed(self) -> None:
        statements = [(item, reads) for item, reads in self._reads.items() if item.node]
        # Inner models first, as the fault in one would also show at the `solve` that runs it.
        for item, reads in sorted(statements, key=lambda entry: entry[0].model.outer is None):
            for read in reads:
                if read.item.node is None:
                    continue
                values = self._through(read)
                if outside := self._first_varying(value for value in values if value.model is not item.model):
                    subject = f"the model `{item.model.name}`"
                    advice = "a model written in place sees only the data around it; declare its own `var`"
                    raise self._varies(subject, read, outside, advice)
                if read.role not in _MAY_VARY and (value := self._first_varying(values)):
                    advice = _INSTEAD.get(read.role, "use `let` for a value that depends on the solution")
                    raise self._varies(read.role.value, read, value, advice)

    def _varies(self, subject: str, read: Read, value: Item, advice: str) -> ModelError:
        path = self._path(read, value)
        while cause := self.varies_through[path[-1]]:
            path += self._path(self.values[path[-1]][cause], cause)
        way = f": {_chain(path)}" if len(path) > 1 else ""
        return ModelError(f"{subject} cannot depend on the variable `{_name(path[-1])}`{way}", read.span, help=advice)
