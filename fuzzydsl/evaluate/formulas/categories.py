"""Categories in a formula: levels, indicators, and the treatment coding that keeps a design of full rank."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from fuzzydsl.data.names import twins
from fuzzydsl.errors import DataError, listing, suggestion
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value

# For each category in a block of columns, whether the block has its base level too.
Coding = dict[Hashable, bool]
# What R, pandas and spreadsheets write for a missing value.
MISSING_MARKS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL")
DROP_ADVICE = "leave incomplete rows out with `--missing drop`"


def is_words(value: Value) -> bool:
    value = coercion.natural(value)
    return isinstance(value, Labels) or getattr(value, "dtype", None) == np.dtype(object)


def levels_of(value: Value, label: str, count: int, by_number: bool) -> list[str]:
    """The distinct levels, sorted so that the order of rows does not matter."""
    present = _labels(value, by_number).present()
    words = coercion.texts(present.everyone).tolist()
    _refuse_missing(value, label, words, may_be_level=by_number)
    if len(words) == count > 2:
        advice = f"it looks like the name of each row; leave it out, as in `y ~ . - {label}`"
        raise DataError(f"`{label}` has a different word in every row, so it would fit each one exactly", help=advice)
    if by_number and isinstance(value, Cells) and not np.isnan(present.numbers).any():
        spelt = sorted({re.sub(r"[.,]0+$", "", text) for text in coercion.texts(value.labels().present().everyone)})
        if len(spelt) > len(words) and (pair := twins(re.sub(r"^0+|(?<=[.,])(\d*?)0+$", r"\1", t) for t in spelt)):
            advice = "spell them alike if they are the same, and put a letter before the codes if they are not"
            raise DataError(f'in `{label}`, "{spelt[pair[0]]}" and "{spelt[pair[1]]}" are one number', help=advice)
    if by_number and (pair := twins(" ".join(word.casefold().split()) for word in words)):
        advice = "spell them alike if they are the same, and give them other names if they are not"
        raise DataError(f'in `{label}`, "{words[pair[1]]}" is another spelling of "{words[pair[0]]}"', help=advice)
    if by_number and not np.isnan(present.numbers).any():
        return [words[code] for code in np.argsort(present.numbers)]
    return sorted(words)


def _refuse_missing(value: Value, label: str, words: Sequence[str], may_be_level: bool) -> None:
    """Among numbers, `NA` is a gap. Among words it may be North America, which `factor` can say."""
    if not (marks := set(words).intersection(MISSING_MARKS)):
        return
    has_words = np.isnan(Labels.of(objects(set(words) - marks)).set.numbers).any()
    if not (has_words and may_be_level):
        texts = coercion.texts(value)
        row = int(np.isin(texts, list(marks)).argmax())
        advice = f"fill the cell in, or {DROP_ADVICE}"
        advice += f". If it is a level, write `factor({label})`" if has_words else ""
        place = value.place(row) if isinstance(value, Cells) else None
        raise DataError(f'"{texts[row]}" in `{label}` marks a missing value', place=place, help=advice)


def with_base(levels: list[str], base: Value, label: str) -> list[str]:
    """The same levels with the base first."""
    known, is_truth = Labels.of(objects(levels)).set, getattr(base, "dtype", None) == np.dtype(bool)
    # A column of truths may have been read as the numbers 0 and 1.
    wanted = coercion.labels(coercion.numbers(base) if is_truth and not np.isnan(known.numbers).any() else base)
    code = int(known.locate(wanted)[0])
    if code < 0:
        advice = suggestion(wanted.text(0), levels) or f"its levels are {listing(levels)}"
        raise DataError(f'`{label}` is never "{wanted.text(0)}", so that cannot be its base', help=advice)
    return [levels[code], *levels[:code], *levels[code + 1 :]]


def indicators(value: Value, label: str, levels: Sequence[str], by_number: bool) -> Iterator[tuple[str, Value]]:
    known = Labels.of(objects(levels)).set
    labels = _labels(value, by_number and not np.isnan(known.numbers).any())
    codes = known.locate(labels)
    if codes.min() < 0:
        row = int(codes.argmin())
        advice = suggestion(labels.text(row), levels) or f"the training rows had {listing(levels)}"
        raise DataError(f'`{label}` was never "{labels.text(row)}" in the training rows', help=advice, row=row)
    return ((f"{label}={level}", (codes == code).astype(float)) for code, level in enumerate(levels))


def combinations_in(categories: Sequence[Sequence[tuple[str, Value]]]) -> dict[str, int]:
    """The combinations of levels that occur among some categories' indicators, each with its first row."""
    codes = np.array([np.argmax([coercion.numbers(cells) for _, cells in each], axis=0) for each in categories])
    firsts = np.unique(codes, axis=1, return_index=True)[1].tolist()
    return {
        ":".join(each[code][0] for each, code in zip(categories, codes[:, row], strict=True)): row for row in firsts
    }


def codings(terms: Sequence[tuple[frozenset[Hashable], Sequence[Hashable]]]) -> list[list[Coding]]:
    """The blocks of columns of each term, which is given as its numeric factors and its categories.

    A term spans one effect for each subset of its categories. It keeps the effects that no simpler term has, coded
    without base levels. The effects `S` and `S + f` together are `S` times every level of `f`, and are written so.
    """
    spanned: set[tuple[frozenset[Hashable], frozenset[Hashable]]] = set()
    blocks: list[list[Coding]] = [[] for _ in terms]
    for position in sorted(range(len(terms)), key=lambda position: len(terms[position][1])):
        numeric, categories = terms[position]
        subsets = [each for size in range(len(categories) + 1) for each in combinations(categories, size)]
        effects = [each for each in subsets if (numeric, frozenset(each)) not in spanned] or subsets[-1:]
        spanned |= {(numeric, frozenset(each)) for each in subsets}
        blocks[position] = _merged([dict.fromkeys(each, False) for each in effects])
    return blocks


def _merged(blocks: list[Coding]) -> list[Coding]:
    for small, large in combinations(blocks, 2):
        extra = list(large.keys() - small.keys())
        if len(extra) == 1 and small.items() <= large.items() and not large[extra[0]]:
            return _merged(
                [large | {extra[0]: True} if each is large else each for each in blocks if each is not small]
            )
    return blocks


def _labels(value: Value, by_number: bool) -> Labels:
    """A column as categories. By number, `1935` and `1935.0` are one level."""
    if by_number and isinstance(value, Cells):
        with suppress(DataError):
            if isinstance(numbers := value.quantities(), np.ndarray):
                return Labels.of(numbers)
    return coercion.labels(value)
