"""The texts that one model needs: fetching them, and a record from which to fetch them again without files."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from fuzzydsl.errors import FuzzyError, ModelError, Source, suggestion
from fuzzydsl.resources import MODELS, template_paths
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_file, read_source

# Takes a template's name or a path, whether it is a template, and the source that refers to it.
Fetch = Callable[[str, bool, Source | None], Source]


def fetch_from_disk(reference: str, is_template: bool, referrer: Source | None) -> Source:
    folder = referrer.folder if referrer else Path()
    if not is_template:
        return read_source(folder / reference)
    templates = template_paths()
    if reference in templates:
        path = templates[reference]
        return read_source(path, f"models/{path.parent.name}/{path.name}")
    if os.path.isfile(folder / f"{reference}.fuzzy"):
        advice = f'for the file, write `"{reference}.fuzzy"`'
    else:
        advice = suggestion(reference, templates) or "`fuzzydsl templates` lists the templates"
    raise ModelError(f"there is no model or template named `{reference}`", help=advice)


def parse_fetched(source: Source, is_template: bool) -> nodes.File:
    return _parse_template(source.name, source.text, source.folder) if is_template else parse_file(source)


@lru_cache(maxsize=256)
def _parse_template(name: str, text: str, folder: Path) -> nodes.File:
    return parse_file(Source(name, text, folder))


def _identity(source: Source) -> tuple[str, str, str]:
    """The same for one file, by whichever path it is reached."""
    return os.path.abspath(source.folder), os.path.basename(source.name), source.text


class Sources:
    """Parses each text once, and remembers who asked for it."""

    def __init__(self, root: nodes.File, fetch: Fetch, has_privacy: bool = True) -> None:
        self.has_privacy = has_privacy
        self._root = root
        self._fetch = fetch
        self._files = {_identity(root.source): root}
        self._links: dict[tuple[Source, str, bool], nodes.File] = {}

    def file(self, target: nodes.Name | nodes.Text) -> nodes.File:
        """The template or the file that a `solve`, an `extends` or an `import` names."""
        referrer, is_template = target.span.source, isinstance(target, nodes.Name)
        reference = target.name if isinstance(target, nodes.Name) else target.value
        link = (referrer, reference, is_template)
        if link not in self._links:
            try:
                source = self._fetch(reference, is_template, referrer)
            except FuzzyError as error:
                error.span = error.span or target.span
                raise
            identity = _identity(source)
            if identity not in self._files:
                self._files[identity] = parse_fetched(source, is_template)
            self._links[link] = self._files[identity]
        return self._links[link]

    def record(self) -> dict[str, Any]:
        """JSON data. The first file is the root, and folders are relative to its folder; a template has none."""
        sources = [file.source for file in self._files.values()]
        base = self._root.source.folder
        return {
            "privacy": self.has_privacy,
            "files": [
                {
                    "name": source.name,
                    "text": source.text,
                    "folder": None
                    if source.folder.is_relative_to(MODELS)
                    else Path(os.path.relpath(source.folder, base)).as_posix(),
                    "references": [
                        {"reference": reference, "template": is_template, "file": sources.index(file.source)}
                        for (referrer, reference, is_template), file in self._links.items()
                        if referrer is source
                    ],
                }
                for source in sources
            ],
        }


class Recording:
    """Fetches from what `Sources.record` gave."""

    def __init__(self, record: Mapping[str, Any], folder: Path) -> None:
        try:
            entries = record["files"]
            sources = [
                Source(entry["name"], entry["text"], MODELS if entry["folder"] is None else folder / entry["folder"])
                for entry in entries
            ]
            self.root = sources[0]
            self._links = {
                (_identity(source), link["reference"], link["template"]): sources[link["file"]]
                for source, entry in zip(sources, entries, strict=True)
                for link in entry["references"]
            }
        except (LookupError, TypeError):
            raise ModelError("the saved model is damaged", help="save it again from its model file") from None

    def __call__(self, reference: str, is_template: bool, referrer: Source | None) -> Source:
        source = self._links.get((_identity(referrer or self.root), reference, is_template))
        if source is None:
            raise ModelError(f"the saved model does not hold `{reference}`", help="save it again from its model file")
        return source
