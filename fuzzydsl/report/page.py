"""Paragraphs and tables as HTML: for a notebook, and as one page that needs no other file."""

from __future__ import annotations

import html
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING

from fuzzydsl.report.tables import Block, ReportTable
from fuzzydsl.report.text import visible
from fuzzydsl.resolve.model import ResolvedModel

if TYPE_CHECKING:
    from fuzzydsl.report.plots.canvas import Picture

_ROWS_ON_A_PAGE = 5000
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { border-bottom: 1px solid #ccc; margin-top: 2rem } h3 { font-size: 1rem }
.table { overflow: auto; max-height: 40rem; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
caption { text-align: left; font-style: italic; white-space: nowrap }
th, td { padding: .15rem .7rem; text-align: left; white-space: pre } .number { text-align: right }
thead th { border-bottom: 1px solid #222; position: sticky; top: 0; background: white }
tbody th { font-weight: normal } tbody tr:nth-child(even) { background: #f3f5f8 }
.note { border-left: 3px solid #d98200; padding-left: .7rem } code { overflow-wrap: anywhere }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); gap: 1rem }
img { width: 100% } pre { font-size: 13px; padding: .7rem; overflow: auto; background: #f8f8f8 }
.source .linenos { color: #888; margin-right: .7rem; user-select: none }
"""


def html_of(blocks: Iterable[Block], most_rows: int) -> str:
    return "\n".join(
        _table(each.shortened(most_rows)) if isinstance(each, ReportTable) else _lines(each) for each in blocks
    )


def page_of(model: ResolvedModel, blocks: Iterable[Block], pictures: Sequence[Picture], command: str = "") -> str:
    from pygments.formatters import HtmlFormatter

    summary = model.doc.strip().partition("\n\n")[0].replace("\n", " ")
    figures = ["<h2>Figures</h2>", '<div class="figures">', *map(_figure, pictures), "</div>"] * bool(pictures)
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{_text(model.name)}</title>",
        f"<style>{HtmlFormatter().get_style_defs('.source')}{_STYLE}</style>",
        f"<h1>{_text(model.name)}</h1>",
        _lines([summary] * bool(summary)),
        f"<p><code>{_text(command)}</code></p>" * bool(command),
        "<h2>Results</h2>",
        html_of(blocks, _ROWS_ON_A_PAGE),
        *figures,
        "<h2>Model</h2>",
        *_sources(model),
        "</html>\n",
    ]
    return "\n".join(filter(None, lines))


def _text(text: str) -> str:
    return html.escape(visible(text))


def _lines(lines: Sequence[str]) -> str:
    if lines and lines[0].startswith("note: "):
        return "\n".join(f'<p class="note">{_text(line)}</p>' for line in lines)
    return f"<p>{'<br>'.join(map(_text, lines))}</p>" if lines else ""


def _table(table: ReportTable) -> str:
    headers, columns = [], []
    for number, (header, cells, texts) in enumerate(zip(table.headers, table.columns, table.texts(), strict=True)):
        tag = "th" if number < table.keys else "td"
        kind = ' class="number"' * (tag == "td" and any(isinstance(cell, Real) for cell in cells))
        headers.append(f"<th{kind}>{_text(header)}</th>")
        columns.append([f"<{tag}{kind}>{_text(text)}</{tag}>" for text in texts])
    caption = f"<caption>{_text(table.title)}</caption>" * bool(table.title)
    head = f"<thead><tr>{''.join(headers)}</tr></thead>"
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    return f'<div class="table"><table>{caption}{head}<tbody>\n{body}\n</tbody></table></div>'


def _figure(picture: Picture) -> str:
    from fuzzydsl.report.plots.canvas import figure_of, image_of

    image = b64encode(image_of(figure_of([picture]), "png")).decode()
    return f'<img alt="{_text(picture.title or "figure")}" src="data:image/png;base64,{image}">'


def _sources(model: ResolvedModel) -> Iterator[str]:
    """The model's own file, and then each that it extends or solves."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter

    from fuzzydsl.report.lexer import FuzzyLexer

    formatter = HtmlFormatter(cssclass="source", linenos="inline")
    for file in model.sources["files"]:
        text = "\n".join(visible(line.expandtabs(4)) for line in file["text"].split("\n"))
        yield f"<h3>{_text(file['name'])}</h3>\n{highlight(text, FuzzyLexer(stripnl=False), formatter)}"
