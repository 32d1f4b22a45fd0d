"""Lay one file's statements over the model that it extends and the libraries that it imports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from fuzzydsl.errors import ModelError, Span, listing, suggestion
from fuzzydsl.resolve.arguments import check_inputs
from fuzzydsl.resolve.duals import shown_prices
from fuzzydsl.resolve.imports import bring_in
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes


def extends_of(statements: Sequence[nodes.Statement]) -> nodes.Extends | None:
    found = [statement for statement in statements if isinstance(statement, nodes.Extends)]
    if len(found) > 1:
        raise ModelError(
            "a model can extend only one other",
            found[1].span,
            help=f"the first `extends` is on line {found[0].span.line}; use `solve` to run another model",
        )
    return found[0] if found else None


class Layer:
    """Changes `model`, which starts as the parent or empty. In any written order: drop, import, replace, add."""

    def __init__(self, model: ResolvedModel, statements: Sequence[nodes.Statement]) -> None:
        self._model = model
        self._statements = statements
        self._extends = extends_of(statements)
        self._own: set[nodes.Statement] = set()
        self._inherited_functions = {node.name for node in model.functions.values()}

    def apply(self, library: Callable[[nodes.Import], ResolvedModel]) -> None:
        model = self._model
        if self._extends:
            check_inputs(self._extends.arguments, model, model.ancestors[0])
        for statement in self._statements:
            if isinstance(statement, nodes.Drop):
                self._require_parent("drop", statement.span)
                for name in statement.dropped:
                    self._drop(name)
        for statement in self._statements:
            if isinstance(statement, nodes.Import):
                bring_in(model, library(statement), statement)
        for statement in self._statements:
            if isinstance(statement, nodes.Replace):
                if not model.imports:
                    self._require_parent("replace", statement.span)
                self._replace(statement.statement)
        for statement in self._statements:
            self._add(statement)
        for argument in self._extends.arguments if self._extends else ():
            self._give(argument)
        model.checks = [check for check in model.checks if check in self._own or not self._reads_dropped(check)]
        model.known_to[model.source] = frozenset([*model.functions, *model.inline_models])

    def _require_parent(self, keyword: str, span: Span) -> None:
        if not self._extends:
            raise ModelError(
                f"there is nothing to {keyword}, as this model extends no other",
                span,
                help=f"remove `{keyword}`, or start from another model with `extends`",
            )

    def _tables(self) -> tuple[dict[str, Any], ...]:
        return self._model.declarations, self._model.functions, self._model.inline_models

    def _table_for(self, node: nodes.Declaration) -> dict[str, Any]:
        if isinstance(node, nodes.InlineModel):
            return self._model.inline_models
        return self._model.functions if isinstance(node, nodes.Function) else self._model.declarations

    def _drop(self, name: nodes.Name) -> None:
        model = self._model
        found = [(table, node) for table in self._tables() for node in table.values() if node.name == name.name]
        for table, node in found:
            model.require_exposed(table.pop(node.key), name.span)
        if not found:
            known = [known for table in self._tables() for known in table]
            raise ModelError(
                f"`{model.ancestors[0]}` has no `{name.name}` to drop", name.span, help=suggestion(name.name, known)
            )
        model.given.pop(name.name, None)
        model.dropped[name.name] = name.span
        self._reshow(name.name, None)

    def _reshow(self, old: str, new: nodes.Name | None) -> None:
        """In the inherited `show`s, take a name out or put another in its place."""

        def changed(name: nodes.Name | None) -> nodes.Name | None:
            return new if name and name.name == old else name

        shows = [
            show
            if show in self._own
            else replace(show, shown=tuple(filter(None, map(changed, show.shown))), by=changed(show.by))
            for show in self._model.shows
        ]
        self._model.shows = [show for show in shows if show.shown]

    def _reads_dropped(self, check: nodes.Check) -> bool:
        """A check has no name to drop it by, so it goes with a value or a function that it uses."""
        model = self._model
        inside = list(check.walk()) if model.dropped else []
        called = {node.function for node in inside if isinstance(node, nodes.Call)}
        bound = {name for node in inside if isinstance(node, nodes.Binder) for name in node.indices}
        read = {node.name for node in inside if isinstance(node, nodes.Name) and node not in called}
        functions = {call.name for call in called} & self._inherited_functions
        gone = (read - bound - model.declarations.keys()) | (functions - model.functions.keys())
        return not gone.isdisjoint(model.dropped)

    def _replace(self, node: nodes.Statement) -> None:
        model = self._model
        match node:
            case nodes.Show():
                model.shows = [*(show for show in model.shows if show in self._own), node]
                model.declarations |= shown_prices(node)
            case nodes.FormulaStatement():
                if model.formula in self._own:
                    raise ModelError("a model has only one formula", node.span, help="remove one of the two")
                model.formula = node
            case nodes.Objective() if node.name not in (old.name for old in self._alike(node)) and self._alike(node):
                self._replace_objective(node)
            case nodes.Declaration():
                self._replace_declaration(node)
            case _:
                raise ModelError(
                    "a check has no name, so it cannot be replaced",
                    node.span,
                    help="remove `replace` to add this check to the inherited ones",
                )
        self._own.add(node)

    def _alike(self, node: nodes.Objective) -> list[nodes.Declaration]:
        return [old for old in self._model.declarations.values() if type(old) is type(node)]

    def _replace_objective(self, new: nodes.Objective) -> None:
        """The only objective, or the compromise, may be replaced under another name."""
        model, (old, *others) = self._model, self._alike(new)
        if others or old in self._own:
            names = [each.name for each in (old, *others)]
            advice = suggestion(new.name, names) or f"replace one of {listing(names)} by its name, or remove `replace`"
            raise ModelError(f"`{model.ancestors[0]}` has no `{new.name}` to replace", new.span, help=advice)
        if new.name in model.declarations:
            raise ModelError(f"`{new.name}` is already declared", new.span, help="give the objective another name")
        kept = [new if node is old else node for node in model.declarations.values()]
        model.declarations = {node.name: node for node in kept}
        model.dropped[old.name] = new.span
        self._reshow(old.name, nodes.Name(new.span, new.name))

    def _replace_declaration(self, node: nodes.Declaration) -> None:
        table = self._table_for(node)
        if node.key not in table:
            what = "objective" if isinstance(node, nodes.Objective) else f"`{node.key}`"
            if any(node.key in other for other in self._tables()):
                advice = f"its `{node.name}` is another sort of thing: `drop {node.name}`, and remove `replace`"
            else:
                advice = suggestion(node.key, table) or "remove `replace` to add it"
            owner = f"`{self._model.ancestors[0]}` has" if self._extends else "the imported libraries have"
            raise ModelError(f"{owner} no {what} to replace", node.span, help=advice)
        self._model.require_exposed(table[node.key], node.span)
        if table[node.key] in self._own:
            raise self._reused(table[node.key], node)
        table[node.key] = node
        if table is self._model.declarations:
            self._model.given.pop(node.name, None)

    def _add(self, node: nodes.Statement) -> None:
        model = self._model
        match node:
            case nodes.Show():
                model.shows.append(node)
                model.declarations |= shown_prices(node)
            case nodes.Check():
                model.checks.append(node)
            case nodes.FormulaStatement():
                if model.formula:
                    advice = "remove one of the two" if model.formula in self._own else "write `replace formula ...`"
                    raise ModelError("a model has only one formula", node.span, help=advice)
                model.formula = node
            case nodes.Compromise() if old := model.compromise:
                advice = "remove one of the two" if old in self._own else "write `replace compromise ...`"
                raise ModelError(f"a model has one compromise, and this one has `{old.name}`", node.span, help=advice)
            case nodes.Declaration():
                table = self._table_for(node)
                rivals = table if table is model.declarations else model.functions | model.inline_models
                if node.key in rivals:
                    raise self._reused(rivals[node.key], node)
                table[node.key] = node
        self._own.add(node)

    def _give(self, argument: nodes.Keyword) -> None:
        node = self._model.declarations.get(argument.name)
        is_open = (isinstance(node, nodes.Param) and not node.default) or (
            isinstance(node, nodes.SetDecl) and not node.value
        )
        if argument.name != nodes.WHOLE_MODEL and (node is None or (node in self._own and not is_open)):
            raise ModelError(
                f"`{argument.name}` is given a value here, but this model also {'replaces' if node else 'drops'} it",
                argument.span,
                help="remove one of the two",
            )
        self._model.given.pop(argument.name, None)  # so that what a variant gives stands after its parent's
        self._model.given[argument.name] = argument.value

    def _reused(self, old: nodes.Declaration, new: nodes.Declaration) -> ModelError:
        if old in self._own:
            first, second = sorted((old.span, new.span), key=lambda span: span.start)
            return ModelError(
                f"`{new.key}` is declared twice", second, help=f"rename this one or the one on line {first.line}"
            )
        advice = "put `replace` before this statement to change it, or choose another name"
        if isinstance(old, nodes.Param | nodes.SetDecl):
            keyword = "import" if old.span.source in self._model.imports else "extends"
            advice += f"; to change only its value, write `{keyword} ...({new.name} = ...)`"
        return ModelError(f"`{new.key}` is already declared, at {old.span}", new.span, help=advice)
