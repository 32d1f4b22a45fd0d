"""Users' text in LaTeX, where it must stay text."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from fuzzydsl.report.text import visible

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ζ": "zeta", "η": "eta", "θ": "theta",
    "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma",
    "τ": "tau", "υ": "upsilon", "φ": "varphi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta",
    "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
}  # fmt: skip
_NAMED = {
    "\\": "backslash", "^": "asciicircum", "~": "asciitilde", "<": "less", ">": "greater", "|": "bar", "`": "asciigrave"
}  # fmt: skip
_SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "×": r"\times", "−": "-", "±": r"\pm", "→": r"\to", "∞": r"\infty"}
# What pdfLaTeX sets with no further package: these, and Latin letters with these accents.
_KNOWN, _ACCENTS = "ßæœøłÆŒØŁı–—‘’“”…€£§°©µ²³½", "\u0300\u0301\u0302\u0303\u0306\u0308\u030a\u030b\u030c\u0327"
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # after `\\`, each would start an argument
        **{character: rf"\text{name}{{}}" for character, name in _NAMED.items()},
        **{letter: rf"\ensuremath{{\{name}}}" for letter, name in GREEK.items()},
        **{sign: rf"\ensuremath{{{command}}}" for sign, command in _SIGNS.items()},
        '"': r'\texttt{"}',
    }
)


def escaped(text: str) -> str:
    return visible(text).translate(_ESCAPES).replace("--", "-{}-")


def document(blocks: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    """A whole file. pdfLaTeX stops at a character that it has no glyph for, so each such is given a stand-in."""
    body = list(blocks)
    unknown = sorted(filter(_is_unknown, {character for block in body for line in block for character in line}))
    stand_ins = [rf"\DeclareUnicodeCharacter{{{ord(each):04X}}}{{{_stand_in(each)}}}" for each in unknown]
    yield [
        r"\documentclass{article}",
        r"\usepackage{amsmath}",
        *([r"\ifdefined\pdftexversion", *stand_ins, r"\fi"] if stand_ins else []),
        r"\addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}",
        r"\begin{document}",
        r"\raggedright",
    ]
    yield from body
    yield [r"\end{document}"]


def _is_unknown(character: str) -> bool:
    letter, *accents = list(unicodedata.normalize("NFD", character))
    is_accented = letter.isascii() and len(accents) == 1 and accents[0] in _ACCENTS and ord(character) < 0x180
    return not (character.isascii() or character in _KNOWN or is_accented)


def _stand_in(character: str) -> str:
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character)))
    return letters if letters and letters.isascii() else f"[U+{ord(character):04X}]"
