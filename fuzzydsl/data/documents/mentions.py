"""Count the words of a text, and its mentions of skills such as `C++`, `Node.js` or `machine learning`.

Nothing is stemmed, since a stemmer cannot tell Excel from excellent. Every step takes time linear in the text.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, compress, count
from string import digits

import numpy as np

from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import ModelError

_TOKEN = re.compile(r"(\.[Nn][Ee][Tt](?![^\W_])|[^\W_](?:&[^\W_](?![^\W_]|[+#])|[^\W_]*+(?:\+\+|#)?))")
_INVISIBLE = re.compile(r"[\u200b-\u200d\u2060\ufeff]|\u00ad\s*")
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese and Korean
_NEW_SCRIPT = re.compile(rf"(?<=[!-~])(?=[{_UNSPACED}])|(?<=[{_UNSPACED}])(?=[!-~])")
_JOINERS = {".", "-", "/"}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ADDRESS = re.compile(r"\b(?:(?:https?|ftp)://|www\.)\S+|(?<![\w.%+-])[\w.%+-]++@[\w-]++(?:\.[\w-]++)+", re.IGNORECASE)
_PASSAGE = re.compile(r".{1,500}(?=\s|\Z)|.{1,500}", re.DOTALL)
_WRAP = re.compile(r"[-\u2010]\n|\ufffe")
_BULLETS = r"\u00b7\u2022\u2023\u2043\u2219\u25a0-\u25ff\u2713\u2714\u2756\u27a2\u27a4\uf000-\uf0ff"
_STOP = re.compile(rf"[,;:|(){_BULLETS}]|\.\s|\n[^\S\n]*+(?:\n|[-*\u2013]\s)")


def count_words(texts: Sequence[str]) -> Ints:
    """The number of tokens in each text."""
    tokens_in = cache(lambda word: len(_TOKEN.findall(word)))
    return np.array([sum(map(tokens_in, _cleaned(text).split())) for text in texts], dtype=np.int64)


def count_mentions(texts: Sequence[str], skills: Sequence[str]) -> Ints:
    """How often each text mentions each skill. A skill may list its spellings, as in `Go|Golang`.

    A text is read from left to right, the longest match wins, and no token is used twice.
    """
    vocabulary = _SkillIndex(skills)
    counts = np.zeros((len(texts), len(skills)), dtype=np.int64)
    for row, text in enumerate(texts):
        counts[row] = np.bincount(np.fromiter(vocabulary.mentions(text), dtype=np.int64), minlength=len(skills))
    return counts


def _cleaned(text: str) -> str:
    """The text with one form for each character, and a comma in place of each web or e-mail address."""
    if not text.isascii():
        text = text.replace("\u2122", " ").replace("\u2120", " ")  # NFKC would attach them as the letters TM and SM
        # NFKC takes quadratic time on a long run of accents, so it gets a passage at a time.
        text = "".join(unicodedata.normalize("NFKC", passage) for passage in _PASSAGE.findall(text))
        text = _NEW_SCRIPT.sub(" ", _INVISIBLE.sub("", text.replace("\u266f", "#")))
    return "\n".join(map(_without_addresses, text.splitlines()))


def _without_addresses(line: str) -> str:
    return _ADDRESS.sub(",", line) if "@" in line or "://" in line or "www." in line.lower() else line


def _tokens_and_gaps(text: str) -> tuple[list[str], list[str]]:
    """The tokens, and what follows each."""
    parts = _TOKEN.split(_cleaned(text))
    return parts[1::2], parts[2::2]


def _firmness(gap: str) -> int:
    """How firmly two tokens are held apart: 0 in a word broken over two lines, 1 by a space, 2 at a phrase's end."""
    return 0 if _WRAP.fullmatch(gap) else 2 if _STOP.search(gap) else 1


@dataclass(frozen=True)
class _Phrase:
    """One way to write a skill: its tokens, joined and case-folded, and its gaps by the letters before them."""

    letters: str
    gaps: dict[int, int]
    sign: str = ""  # that must follow it, as in `Security+`
    humps: frozenset[int] = field(default=frozenset(), compare=False)  # where a capital starts a part, as in `NodeJS`

    @staticmethod
    def of(tokens: Sequence[str], gaps: Sequence[str]) -> _Phrase:
        folded = [token.casefold() for token in tokens]
        positions = accumulate(map(len, folded[:-1]))
        firmness, humps = dict(zip(positions, map(_firmness, gaps), strict=False)), _HUMP.finditer("".join(tokens))
        return _Phrase("".join(folded), firmness, "+" * (gaps[-1] == "+"), frozenset(each.start() for each in humps))

    @property
    def is_short(self) -> bool:
        """R, C and Go are also letters and common words, so only their capitals give them away."""
        return len(self.letters) <= 2 and self.letters.isalpha() and not self.gaps

    def plurals(self) -> list[str]:
        if self.is_short:
            return []
        regular = self.letters + ("es" if self.letters.endswith(("s", "x", "ch", "sh")) else "s")
        return [regular, self.letters[:-1] + "ies"] if self.letters.endswith("y") else [regular]

    def admits(self, tokens: Sequence[str], gaps: Sequence[str]) -> bool:
        """Whether a run of tokens with the right letters is no more broken up than this spelling."""
        if not gaps[-1].startswith(self.sign):
            return False
        if self.is_short:
            return tokens[0] in (self.letters.upper(), self.letters.capitalize())
        if len(tokens) == 1:
            return True
        found = _Phrase.of(tokens, gaps).gaps
        # `Power BI` may be `PowerBI`, but `My SQL skills` are not in `MySQL`.
        is_name = (len(tokens[0]) > 2 and all(token[0].isupper() for token in tokens)) or set(gaps[:-1]) <= _JOINERS
        return all(gap <= self.gaps.get(at, is_name and at in self.humps) for at, gap in found.items())


class _SkillIndex:
    """The spellings of all the skills, found by their letters."""

    def __init__(self, skills: Sequence[str]) -> None:
        self._forms: dict[str, list[tuple[int, _Phrase]]] = {}
        owners = [(skill, spelling) for skill, name in enumerate(skills) for spelling in _spellings(name)]
        for skill, spelling in sorted(owners, key=lambda owner: not owner[1].sign):
            for other, known in self._forms.setdefault(spelling.letters, []):
                if other != skill and known == spelling:
                    message = (
                        f'the skills "{skills[other]}" and "{skills[skill]}" share a spelling, so only one would count'
                    )
                    raise ModelError(message, help='make them one skill, with its spellings listed as in "Go|Golang"')
            self._forms[spelling.letters].append((skill, spelling))
        for skill, spelling in owners:  # a plural yields to a skill that is spelt so
            for plural in spelling.plurals():
                self._forms.setdefault(plural, []).append((skill, spelling))
        self._prefixes = {form[: end + 1] for form in self._forms for end in range(len(form))}
        self._may_open = cache(lambda token: token.casefold() in self._prefixes or self._readings(token.casefold()))

    def mentions(self, text: str) -> Iterator[int]:
        """The skill of each mention."""
        tokens, gaps = _tokens_and_gaps(text)
        unused = 0
        for start in compress(count(), map(self._may_open, tokens)):
            if start >= unused and (match := self._longest_match(tokens, gaps, start)):
                skill, unused = match
                yield skill

    def _longest_match(self, tokens: list[str], gaps: list[str], start: int) -> tuple[int, int] | None:
        """The skill that the most tokens from `start` on spell, and the position after them."""
        longest, letters = None, ""
        for end in range(start + 1, len(tokens) + 1):
            letters += tokens[end - 1].casefold()
            for skill, spelling in self._readings(letters):
                if spelling.admits(tokens[start:end], gaps[start:end]):
                    longest = skill, end
                    break
            if letters not in self._prefixes:
                break
        return longest

    def _readings(self, letters: str) -> list[tuple[int, _Phrase]]:
        """What the letters may spell: a skill as it is, else its plural, else the skill with a version number."""
        return self._forms.get(letters, []) + self._forms.get(letters.rstrip(digits), [])


def _spellings(skill: str) -> Iterator[_Phrase]:
    for written in skill.split("|"):
        tokens, gaps = _tokens_and_gaps(written)
        if not tokens:
            raise ModelError(
                f'the skill "{skill}" has {"a spelling with " if "|" in skill else ""}no word to look for',
                help='write a skill as a text would, such as "C++", or list its spellings, as in "Go|Golang"',
            )
        yield _Phrase.of(tokens, gaps)
