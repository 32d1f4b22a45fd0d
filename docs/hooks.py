"""MkDocs hooks: each template in full, and mathematics as MathML."""

import html
import re
from collections.abc import Iterator

from latex2mathml.converter import convert
from mkdocs.structure.pages import Page

from fuzzydsl.report.catalogue import Template, catalogue
from fuzzydsl.resources import template_paths

_MATHEMATICS = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """A reader of the site has no checkout, so each template's file is shown to them."""
    if page.file.src_uri != "templates.md":
        return markdown
    return "\n".join([markdown, "## Each in full\n", *(line for each in catalogue() for line in _template(each))])


def on_page_content(page_html: str, **_: object) -> str:
    def rendered(found: re.Match[str]) -> str:
        return convert(html.unescape(found[2]), display="block" if found[1] == "div" else "inline")

    return _MATHEMATICS.sub(rendered, page_html)


def _template(template: Template) -> Iterator[str]:
    yield f"### {template.name}\n\n{_text(template.summary)}\n\n{_text(template.details)}\n"
    parents = ", ".join(f"[{name}](#{name})" for name in template.extends)
    imports = ", ".join(f"[{name}](#{name})" for name in template.imports)
    facts = {
        "Known as": ", ".join(template.known_as),
        "Source": template.source,
        "Extends": parents,
        "Imports": imports,
    }
    yield from (f"- {title}: {text}" for title, text in facts.items() if text)
    if template.parameters:
        yield "\n| Parameter | Kind | Default | Meaning |\n|---|---|---|---|"
    for each in template.parameters:
        default = "" if each.default is None else f"`{each.default}`"
        yield f"| `{each.heading}` | {each.kind} | {default} | {_text(each.help)} |"
    statements = template_paths()[template.name].read_text(encoding="utf-8").split('"""', 2)[2].strip()
    if template.example:
        yield f"\n```sh\n{template.example}\n```"
    yield f"\n```fuzzy\n{statements}\n```\n"


def _text(text: str) -> str:
    return text.replace("|", "\\|").replace("*", "\\*")
