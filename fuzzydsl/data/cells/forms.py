"""The grammar of a cell.

Each number in a cell is replaced by `0`, which leaves its outline: `(1.5, 2, 4)` has the outline `(0, 0, 0)`.
A column has few outlines however long it is, so only they are parsed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, offsets_of
from fuzzydsl.fuzzy.scalar import FuzzyNumber

_NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")
_PLAIN = str.maketrans("\N{MINUS SIGN}\N{EN DASH}－０１２３４５６７８９．，（）", "---0123456789.,()")
_MISSING = {"na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "<na>", "nat", "missing", "-", "--", "—", "?", "."}
_ITEMS = r"0(?:,0)*|0(?:;0)*|0(?: 0)*"
_LAYER = re.compile(rf"\(({_ITEMS})\)|\[({_ITEMS})\]|\((0(?:,0){{2,3}});(0(?:[,;]0)?)\)")
_PAIR = re.compile(r"[(\[]([(\[][0,; ]+[)\]])[,;]?([(\[][0,; ]+[)\]])[)\]]")
_SPREADS = re.compile(r"\((?:0,0,0|0;0;0|0 0 0)\)_?lr|lr\((?:0,0,0|0;0;0)\)")
_HESITANT = re.compile(rf"\{{(?:{_ITEMS})\}}|hesitant\((?:{_ITEMS})\)")
_CALLS = {"interval(0,0)": 2, "tri(0,0,0)": 3, "trap(0,0,0,0)": 4}
_NEARLY_A_NUMBER = re.compile(r"[(\[{].*0.*|[<⟨〈〈‹].*0.*0.*[>⟩〉〉›]|[-<>≤≥~≈]?[$€£¥₹]?0(?:[,' ]0|,00)*[%‰$€£¥₹*]?")


class CurvedText(str):
    """The cell of a curved number from Python. No text says all of it, so the number travels along."""

    number: FuzzyNumber
    __hash__, __eq__ = object.__hash__, object.__eq__


class Kind(Enum):
    BLANK = auto()
    MISSING = auto()  # a word such as `n/a`
    WORD = auto()
    TRUE = auto()
    FALSE = auto()
    GARBLED = auto()  # meant as a number, such as `5%` or `(1, 2`
    AMBIGUOUS = auto()  # has two readings, such as `1,234`
    INFINITY = auto()
    MINUS_INFINITY = auto()
    NUMBER = auto()
    POINTS = auto()
    SPREADS = auto()
    LAYERS = auto()
    GAUSSIAN = auto()
    CURVED = auto()  # as a curved number is printed, which gives only its points
    HESITANT = auto()
    LIST = auto()  # in square brackets: points, or the elements of a hesitant value


NUMERIC = (Kind.NUMBER, Kind.POINTS, Kind.SPREADS, Kind.LAYERS, Kind.GAUSSIAN, Kind.CURVED, Kind.HESITANT, Kind.LIST)
MEANT_AS_NUMBERS = (*NUMERIC, Kind.GARBLED, Kind.AMBIGUOUS, Kind.INFINITY, Kind.MINUS_INFINITY)
_WORDS = {"": Kind.BLANK, "true": Kind.TRUE, "false": Kind.FALSE} | dict.fromkeys(_MISSING, Kind.MISSING)


@dataclass(frozen=True)
class Form:
    """What a cell holds. `layers` and their `heights` are positions among its numbers."""

    kind: Kind
    layers: tuple[range, ...] = ()
    heights: tuple[range, ...] = ()


@dataclass(frozen=True, eq=False)
class Scan:
    """Text `t` has the outline `outlines[codes[t]]` and the numbers `offsets[t]:offsets[t + 1]`."""

    texts: Sequence[str]
    outlines: list[str]
    forms: list[Form]
    codes: Ints
    offsets: Ints
    numbers: Floats

    def are(self, *kinds: Kind) -> Bools:
        return np.array([form.kind in kinds for form in self.forms], dtype=bool)[self.codes]


def scan(texts: Sequence[str]) -> Scan:
    """Find the numbers and the outlines of all the texts in one pass."""
    joined = "\n".join(texts)
    if joined.count("\n") >= len(texts):
        joined = "\n".join(text.replace("\n", " ") for text in texts)
    pieces = _NUMBER.split(with_plain_signs(joined))
    outlines, codes = coded("0".join(pieces[::2]).split("\n")[: len(texts)])
    counts = np.array([outline.count("0") for outline in outlines], dtype=np.int64)
    numbers = np.fromiter(map(float, pieces[1::2]), float, len(pieces) // 2)
    return Scan(texts, outlines, list(map(form_of, outlines)), codes, offsets_of(counts[codes]), numbers)


def coded(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct texts in order, and the position of each text among them."""
    distinct = list(dict.fromkeys(texts))
    positions = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(positions.__getitem__, texts), np.int64, len(texts))


def with_plain_signs(text: str) -> str:
    """The text without the minus signs that a PDF gives, and the full-width digits of East Asian keyboards."""
    return text if text.isascii() else text.translate(_PLAIN)


def kind_of(text: str) -> Kind:
    return form_of(_NUMBER.sub("0", with_plain_signs(text))).kind


def looks_numeric(text: str) -> bool:
    return kind_of(text) in MEANT_AS_NUMBERS


@lru_cache(maxsize=4096)
def form_of(outline: str) -> Form:
    tight = re.sub(r"(?<!0) | (?!0)", "", " ".join(outline.lower().replace("’", "'").split()))
    if tight == "0":
        return Form(Kind.NUMBER, (range(1),))
    if tight in _WORDS:
        return Form(_WORDS[tight])
    if re.fullmatch(r"[-+]?(?:inf|infinity|∞)", tight):
        return Form(Kind.MINUS_INFINITY if tight[0] == "-" else Kind.INFINITY)
    if tight in _CALLS:
        return Form(Kind.POINTS, (range(_CALLS[tight]),))
    if _SPREADS.fullmatch(tight):
        return Form(Kind.SPREADS, (range(3),))
    if tight in ("gaussian(0,0)", "gaussian(0;0)"):
        return Form(Kind.GAUSSIAN, (range(2),))
    if tight.startswith(("curved(", "curved[")):
        return Form(Kind.CURVED)
    if _HESITANT.fullmatch(tight):
        return Form(Kind.HESITANT)
    return _layer(tight) or _pair(tight) or Form(Kind.GARBLED if _NEARLY_A_NUMBER.fullmatch(tight) else Kind.WORD)


def _layer(outline: str, start: int = 0) -> Form | None:
    if not (found := _LAYER.fullmatch(outline)):
        return None
    end = start + (found[1] or found[2] or found[3]).count("0")
    if found[2]:
        return Form(Kind.LIST, (range(start, end),))
    heights = (range(end, start + outline.count("0")),)
    return Form(Kind.POINTS, (range(start, end),), heights) if end - start in (3, 4) else None


def _pair(outline: str) -> Form | None:
    if not (found := _PAIR.fullmatch(outline)):
        return None
    first, second = _layer(found[1]), _layer(found[2], found[1].count("0"))
    if not (first and second and all(2 <= len(form.layers[0]) <= 4 for form in (first, second))):
        return None
    heights = tuple(form.heights[0] if form.heights else range(0) for form in (first, second))
    return Form(Kind.LAYERS, first.layers + second.layers, heights)
