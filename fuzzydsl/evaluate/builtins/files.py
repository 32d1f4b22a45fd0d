"""Functions that read files, and that count in text."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.documents.mentions import count_mentions, count_words
from fuzzydsl.data.tables import table_of
from fuzzydsl.evaluate.builtins.registry import Site, Texts, builtin
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import LabelSet
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Value

_FAMILY = "Files and text"


@builtin(_FAMILY)
def read(
    site: Site, path: str, sheet: Value | None = None, key: Value | None = None, columns: Value | None = None
) -> Sets:
    """The rows of a CSV, TSV, xlsx or Parquet file, relative to the model file. `key` names the column or columns
    that label the rows, and `columns` leaves all others out."""
    page = None if sheet is None else coercion.labels(sheet).values().item(0)
    rows, keys = site.frame.host.sheet(site.span.source.folder / path, page), [] if key is None else coercion.names(key)
    if columns is not None:
        rows = rows.select(list(dict.fromkeys([*keys, *coercion.names(columns)])))
    return Sets.of(table_of(rows, keys))


@builtin(_FAMILY)
def documents(site: Site, folder: str) -> Array:
    """The text of every PDF, DOCX and plain-text file in a folder, labelled by the file's name."""
    return site.frame.documents(site.span.source.folder / folder)


@builtin(_FAMILY)
def words(text: Texts) -> Floats:
    """The number of words."""
    return count_words(text.tolist()).astype(float)


@builtin(_FAMILY)
def mentions(text: Texts, skills: LabelSet) -> Array:
    """How often the text mentions each member of a set. `"Go|Golang"` lists spellings."""
    counts = count_mentions(text.tolist(), coercion.texts(skills.everyone).tolist())
    return Array((skills,), counts.ravel().astype(float), base=np.arange(len(text)) * skills.size)
