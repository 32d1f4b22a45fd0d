"""What a model says about itself: its docstring's fields, and the inputs that it takes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzzydsl.builtins import signatures
from fuzzydsl.resolve.loader import load_model
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resources import library_names, template_paths
from fuzzydsl.syntax import nodes

LIBRARIES = "Libraries"
_GENERIC = ("fuzzy", "method", "methods", "approach", "technique", "template", "the")  # they tell no templates apart
_FIELD = re.compile(r"^(Family|Known as|Source|Example): *(.*(?:\n +.*)*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class TemplateInput:
    """`index` has the sets as written. A set or a table that data may replace has that word as its `kind`."""

    name: str
    index: tuple[str, ...]
    kind: str
    default: str | None
    help: str

    @property
    def heading(self) -> str:
        return f"{self.name}[{', '.join(self.index)}]" if self.index else self.name


@dataclass(frozen=True)
class Template:
    name: str
    summary: str
    details: str
    family: str
    known_as: tuple[str, ...]
    source: str
    example: str
    extends: tuple[str, ...]
    parameters: tuple[TemplateInput, ...]
    imports: tuple[str, ...]
    definitions: str  # of a library: its text after the docstring


def catalogue() -> list[Template]:
    """The shipped templates, by family and then by name, and then the libraries."""
    templates = (described(load_model(name, signatures())) for name in template_paths())
    return sorted(templates, key=lambda each: (each.family == LIBRARIES, each.family, each.name))


def described(model: ResolvedModel) -> Template:
    fields = {name: _on_one_line(text) for name, text in _FIELD.findall(model.doc)}
    summary, _, details = _FIELD.sub("", model.doc).strip().partition("\n\n")
    is_library = model.name in library_names() and model.source.folder == template_paths()[model.name].parent
    return Template(
        model.name,
        _on_one_line(summary),
        details.strip(),
        LIBRARIES if is_library else fields.get("Family", ""),
        tuple(filter(None, map(str.strip, fields.get("Known as", "").split(",")))),
        fields.get("Source", ""),
        fields.get("Example", ""),
        model.ancestors,
        tuple(filter(None, (_parameter(model, name) for name in model.inputs))),
        tuple(Path(source.name).stem for source in model.imports),
        model.source.text.split('"""', 2)[-1].strip() if is_library else "",
    )


def named(templates: Sequence[Template], name: str) -> list[Template]:
    """The templates with this name, here or in the literature, whatever its case, accents, hyphens or underscores."""
    own = [each for each in templates if _folded(each.name) == _folded(name)]
    return own or [each for each in templates if _folded(name) in map(_folded, each.known_as)]


def mentioning(templates: Sequence[Template], words: str) -> list[Template]:
    """The templates whose name, family, summary or source has all the words, or words that start with them."""

    wanted = [word for word in _folded(words).split() if word not in _GENERIC] or _folded(words).split()

    def matches(each: Template) -> bool:
        text = _folded(" ".join([each.name, each.family, each.summary, each.source, *each.known_as]))
        return all(re.search(rf"(?<!\w){re.escape(word)}", text) for word in wanted)

    return list(filter(matches, templates))


def _parameter(model: ResolvedModel, name: str) -> TemplateInput | None:
    """A set counts if its members are listed; the others follow from the data."""
    node = model.declarations[name]
    if isinstance(node, nodes.Param):
        index = tuple(binder.over.span.text for binder in node.loops.binders) if node.loops else ()
        kind, default = node.kind.name if node.kind else "", model.given.get(name, node.default)
    else:
        assert isinstance(node, nodes.SetDecl | nodes.TableDecl)
        index, default = (), model.given.get(name, node.value)
        kind = "set" if isinstance(node, nodes.SetDecl) else "table"
        is_listed = default is not None and not default.names & model.declarations.keys()
        if kind == "set" and not (is_listed or node.help):
            return None
    return TemplateInput(name, index, kind, _written(default) if default else None, node.help)


def _written(node: nodes.Expr) -> str:
    """A node's text on one line, without the comments in it."""
    return _on_one_line(re.sub(r'("[^"\n]*")|#.*', r"\1", node.span.text))


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", re.sub("['’]", "", text.casefold())).encode("ascii", "ignore").decode()
    return _on_one_line(re.sub("[-_]", " ", letters)) or text
