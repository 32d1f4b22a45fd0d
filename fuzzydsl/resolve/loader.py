"""From a template's name, a path or a text to a resolved model, with every model that it extends, imports or solves."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fuzzydsl.errors import ModelError, Source, Span, suggestion
from fuzzydsl.limits import enforce
from fuzzydsl.resolve.dependencies import analyse, model_cycle
from fuzzydsl.resolve.imports import check_library
from fuzzydsl.resolve.inheritance import Layer, extends_of
from fuzzydsl.resolve.model import ResolvedModel, Signature
from fuzzydsl.resolve.privacy import PrivateNames
from fuzzydsl.resolve.sources import Fetch, Recording, Sources, fetch_from_disk, parse_fetched
from fuzzydsl.resources import MODELS, template_paths
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_file

_Body = nodes.File | nodes.InlineModel


def load_model(target: str | Path, builtins: Mapping[str, Signature], fetch: Fetch = fetch_from_disk) -> ResolvedModel:
    """A bare word is a template's name, unless only a file has that name. Anything else is a path."""
    is_word = isinstance(target, str) and target.replace("-", "_").isidentifier()
    is_template = is_word and (target in template_paths() or not os.path.isfile(target))
    return _load(parse_fetched(fetch(str(target), is_template, None), is_template), builtins, fetch)


def load_text(source: Source, builtins: Mapping[str, Signature], fetch: Fetch = fetch_from_disk) -> ResolvedModel:
    return _load(parse_file(source), builtins, fetch)


def load_recorded(record: Mapping[str, Any], builtins: Mapping[str, Signature], folder: Path = Path()) -> ResolvedModel:
    """Rebuild a model from its `sources`, opening no model file. Its data paths are then relative to `folder`."""
    recording = Recording(record, folder)
    root = parse_fetched(recording.root, recording.root.folder == MODELS)
    return _load(root, builtins, recording, record.get("privacy") is not False)


def _load(file: nodes.File, builtins: Mapping[str, Signature], fetch: Fetch, has_privacy: bool = True) -> ResolvedModel:
    sources = Sources(file, fetch, has_privacy)
    model = _Loader(sources, builtins).resolve(_Chain((file,)))
    model.sources = sources.record()
    return model


def _name_of(body: _Body) -> str:
    return body.name if isinstance(body, nodes.InlineModel) else Path(body.source.name).stem


@dataclass(frozen=True)
class _Chain:
    """The models that led to the last one."""

    bodies: tuple[_Body, ...]

    def to(self, body: _Body, span: Span) -> _Chain:
        if body in self.bodies:
            raise model_cycle([_name_of(step) for step in (*self.bodies[self.bodies.index(body) :], body)], span)
        enforce("nesting", len(self.bodies), "models are nested {} deep here", span)
        return _Chain((*self.bodies, body))


class _Loader:
    def __init__(self, sources: Sources, builtins: Mapping[str, Signature]) -> None:
        self._sources = sources
        self._builtins = builtins
        self._resolved: dict[_Body, ResolvedModel] = {}
        # Of the file that is being merged: its private names, and its libraries.
        self._private = PrivateNames()
        self._imported: dict[nodes.File, ResolvedModel] = {}

    def resolve(self, chain: _Chain) -> ResolvedModel:
        """The last file of a chain of solves."""
        file = chain.bodies[-1]
        if file not in self._resolved:
            self._private, self._imported = PrivateNames(), {}
            model = self._merge(_Chain((file,)), None, {})
            inner = self._inline_models(model)
            family = [model, *inner.values()]
            for member in family:
                for node in member.declarations.values():
                    if isinstance(node, nodes.Solve):
                        found = member.inline_model(node.target) if isinstance(node.target, nodes.Name) else None
                        if found:
                            member.targets[node.name] = inner[found]
                        else:
                            target = self._file(node.target, member)
                            member.targets[node.name] = self.resolve(chain.to(target, node.target.span))
            analyse(family, self._builtins)
            self._resolved[file] = model
        return self._resolved[file]

    def _inline_models(self, top: ResolvedModel) -> dict[tuple[ResolvedModel, nodes.InlineModel], ResolvedModel]:
        """Every model written in place, at any depth, by its owner and its statement."""
        found = {}
        pending = [(top, _Chain(()))]
        while pending:
            owner, around = pending.pop()
            for node in owner.inline_models.values():
                found[owner, node] = model = self._merge(_Chain((node,)), owner, {})
                pending.append((model, around.to(node, node.span)))
        return found

    def _merge(
        self, chain: _Chain, outer: ResolvedModel | None, siblings: Mapping[str, nodes.InlineModel]
    ) -> ResolvedModel:
        """The last body of a chain of `extends`, laid over its ancestors."""
        body = chain.bodies[-1]
        source = body.source if isinstance(body, nodes.File) else body.span.source
        is_separate = isinstance(body, nodes.File) and self._sources.has_privacy
        statements = self._private.kept_apart(source, body.statements) if is_separate else body.statements
        if extends := extends_of(statements):
            model = self._parent(extends.target, chain, outer, {**siblings, **_models_in(statements)})
            model.ancestors = (model.name, *model.ancestors)
            model.name, model.doc, model.source = _name_of(body), body.doc or model.doc, source
        else:
            model = ResolvedModel(_name_of(body), body.doc, source, has_privacy=self._sources.has_privacy)
        model.outer = outer
        Layer(model, statements).apply(lambda statement: self._import(statement, chain))
        return model

    def _import(self, statement: nodes.Import, chain: _Chain) -> ResolvedModel:
        """A library is checked by itself, so that it cannot lean on the names of whoever imports it."""
        file = self._sources.file(statement.target)
        if file not in self._imported:
            library = self._merge(chain.to(file, statement.target.span), None, {})
            check_library(library, statement)
            analyse([library], self._builtins)
            self._imported[file] = library
        return self._imported[file]

    def _parent(
        self,
        target: nodes.Name | nodes.Text,
        chain: _Chain,
        outer: ResolvedModel | None,
        siblings: Mapping[str, nodes.InlineModel],
    ) -> ResolvedModel:
        if isinstance(target, nodes.Name):
            if target.name in siblings:
                return self._merge(chain.to(siblings[target.name], target.span), outer, siblings)
            if found := outer and outer.inline_model(target):
                return self._merge(chain.to(found[1], target.span), found[0], {})
        model = self._merge(chain.to(self._file(target, outer), target.span), None, {})
        model.inherited = frozenset(model.known_to)
        return model

    def _file(self, target: nodes.Name | nodes.Text, around: ResolvedModel | None) -> nodes.File:
        try:
            return self._sources.file(target)
        except ModelError as error:
            if around and isinstance(target, nodes.Name) and error.span is target.span:
                written = [name for model in around.outwards() for name in model.inline_models]
                error.help = suggestion(target.name, written) or error.help
            raise


def _models_in(statements: Sequence[nodes.Statement]) -> dict[str, nodes.InlineModel]:
    return {node.name: node for node in statements if isinstance(node, nodes.InlineModel)}
