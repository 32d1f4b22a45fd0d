"""Functions that read files, and that count in text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzydsl.builtins.registry import Site, Texts, builtin
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.documents.mentions import count_mentions, count_words
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.tables import table_in
from fuzzydsl.errors import ModelError, Span
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import LabelSet
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Value

_FAMILY = "Files and text"


@builtin(_FAMILY)
def read(
    site: Site,
    path: Value,
    sheet: Value | None = None,
    key: Value | None = None,
    columns: Value | None = None,
    value: Value | None = None,
    across: Value | None = None,
    header: Value | None = None,
    separator: Value | None = None,
    decimal: Value | None = None,
    encoding: Value | None = None,
    skip_rows: Value | None = None,
    skip_columns: Value | None = None,
    keep: Value | None = None,
    empty: Value | None = None,
    scale: Value | None = None,
) -> Sets:
    """The rows of a CSV, TSV, xlsx or Parquet file, relative to the model file. `key` names the column or columns
    that label the rows, and `columns` leaves all others out. The page on data has the other arguments."""
    given = {name: each for name, each in locals().items() if name not in ("site", "scale") and each is not None}
    source = replace(table_source(site.span, given), scale=scale)
    return Sets.of(table_in(site.caller.sheets(source.refuse_scale())))


def table_source(span: Span, arguments: Mapping[str, Value]) -> TableSource:
    """A call of `read`, from the values of its arguments."""
    plain: dict[str, Any] = {}
    for name, value in arguments.items():
        if len(value) > 1 and len(set(coercion.names(value))) > len(coercion.names(value.take(np.arange(1)))):
            raise ModelError("this must be the same for every index", help="move the call to a `let` of its own")
        value = value.take(np.arange(1))
        if name == "empty":
            plain[name] = bool(coercion.truths(value)[0])
        elif name in ("sheet", "header", "skip_rows"):
            items = Group.of(value).full_items() if isinstance(value, Array | Sets) else value
            plain[name] = coercion.labels(items).values().tolist()
        elif name in ("path", "separator", "decimal", "encoding"):
            plain[name] = str(coercion.texts(value)[0])
        else:
            plain[name] = [] if isinstance(value, Array) and not value.size else coercion.names(value)
    path = plain.pop("path")
    return TableSource.of(span.source.folder / path, _path=path, **plain)


@builtin(_FAMILY)
def documents(site: Site, folder: str) -> Array:
    """The text of every PDF, DOCX and plain-text file in a folder, labelled by the file's name."""
    return site.caller.documents(site.span.source.folder / folder)


@builtin(_FAMILY)
def words(text: Texts) -> Floats:
    """The number of words."""
    return count_words(text.tolist()).astype(float)


@builtin(_FAMILY)
def mentions(text: Texts, skills: LabelSet) -> Array:
    """How often the text mentions each member of a set. `"Go|Golang"` lists spellings."""
    counts = count_mentions(text.tolist(), coercion.texts(skills.everyone).tolist())
    return Array((skills,), counts.ravel().astype(float), base=np.arange(len(text)) * skills.size)
