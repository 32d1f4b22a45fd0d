"""MkDocs hooks: the reference for templates and built-in functions, from their source; and mathematics as MathML."""

import html
import inspect
import re
from collections.abc import Iterator
from itertools import groupby

from latex2mathml.converter import convert

from fuzzydsl.evaluate.builtins import BUILTINS
from fuzzydsl.evaluate.builtins.registry import Parameter
from fuzzydsl.report.catalogue import Template, catalogue
from fuzzydsl.resources import template_paths

_MATHEMATICS = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def on_page_markdown(markdown: str, **_: object) -> str:
    for marker, lines in {"<!-- templates -->": _templates, "<!-- functions -->": _functions}.items():
        if marker in markdown:
            markdown = markdown.replace(marker, "\n".join(lines()))
    return markdown


def on_page_content(page_html: str, **_: object) -> str:
    def rendered(found: re.Match[str]) -> str:
        return convert(html.unescape(found[2]), display="block" if found[1] == "div" else "inline")

    return _MATHEMATICS.sub(rendered, page_html)


def _templates() -> Iterator[str]:
    for family, members in groupby(catalogue(), lambda template: template.family):
        yield f"## {family}\n"
        for template in members:
            yield from _template(template)


def _template(template: Template) -> Iterator[str]:
    yield f"### {template.name}\n\n{_text(template.summary)}\n\n{_text(template.details)}\n"
    parents = ", ".join(f"[{name}](#{name})" for name in template.extends)
    facts = {"Known as": ", ".join(template.known_as), "Source": template.source, "Extends": parents}
    yield from (f"- {title}: {text}" for title, text in facts.items() if text)
    yield "\n| Parameter | Kind | Default | Meaning |\n|---|---|---|---|"
    for each in template.parameters:
        default = "" if each.default is None else f"`{each.default}`"
        yield f"| `{each.heading}` | {each.kind} | {default} | {_text(each.help)} |"
    statements = template_paths()[template.name].read_text(encoding="utf-8").split('"""', 2)[2].strip()
    yield f"\n```sh\n{template.example}\n```\n\n```fuzzy\n{statements}\n```\n"


def _functions() -> Iterator[str]:
    for family in dict.fromkeys(entry.family for entry in BUILTINS.values()):
        yield f"\n## {family}\n\n| Function | Gives |\n|---|---|"
        for entry in BUILTINS.values():
            if entry.family == family:
                yield f"| `{entry.name}({', '.join(map(_parameter, entry.parameters))})` | {entry.help} |"


def _parameter(parameter: Parameter) -> str:
    if parameter.default is inspect.Parameter.empty:
        return parameter.name + "..." * parameter.repeats
    if parameter.default is None:
        return f"[{parameter.name}]"
    return f"{parameter.name} = " + repr(parameter.default).lower().replace("'", '"')


def _text(text: str) -> str:
    return text.replace("|", "\\|").replace("*", "\\*")
