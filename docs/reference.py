"""The tables of functions and templates in the manual. Run this after changing either; a test checks that it was."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from fuzzydsl.report.catalogue import catalogue
from fuzzydsl.report.functions import function_entries

MARKER = "<!-- From here on, written by docs/reference.py -->"


def functions() -> Iterator[str]:
    for family, members in groupby(function_entries(), lambda entry: entry.family):
        yield f"\n## {family}\n\n| Function | Gives |\n|---|---|"
        yield from (f"| `{entry.usage}` | {cell(entry.help)} |" for entry in members)


def templates() -> Iterator[str]:
    for family, members in groupby(catalogue(), lambda template: template.family):
        yield f"\n## {family}\n\n| Name | Is | Inputs | Source |\n|---|---|---|---|"
        for each in members:
            inputs = ", ".join(f"`{parameter.heading}`" for parameter in each.parameters)
            yield f"| `{each.name}` | {cell(each.summary)} | {inputs} | {cell(each.source)} |"


def cell(text: str) -> str:
    return text.replace("|", "\\|")


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    paths = {Path(__file__).with_name(f"{lines.__name__}.md"): lines for lines in (functions, templates)}
    return {
        path: "\n".join([path.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER, *lines(), ""])
        for path, lines in paths.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
