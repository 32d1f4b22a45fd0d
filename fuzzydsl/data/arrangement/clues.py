"""What a column's name and contents say about its part in a table: labels, or data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fuzzydsl.data.dates import date_readings
from fuzzydsl.data.matching import codes_in
from fuzzydsl.data.periods import is_period_name
from fuzzydsl.data.sheets import Grid, folded, holds_words
from fuzzydsl.data.tables import first_repeat, own_labels
from fuzzydsl.data.target import Target
from fuzzydsl.values.labels import Labels, LabelSet, objects

_IDENTIFIER = re.compile(r"#|no\.?|nr|obs|observation|row|case|item|key|label|name|index|(?:.*[ _])?(?:id|code)", re.I)
_VARIABLE = re.compile(r"[xyz]_?\d*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Clues:
    """An `axis` is the position of one of the target's sets."""

    sheet: Grid
    target: Target
    _labels: dict[str, Labels] = field(default_factory=dict)

    def labels(self, header: str) -> Labels:
        if header not in self._labels:
            self._labels[header] = own_labels(self.sheet.column(header))
        return self._labels[header]

    def has_words(self, header: str) -> bool:
        return holds_words(self.sheet, header)

    def has_prose(self, header: str) -> bool:
        """Whether a column holds words that cannot be numbers with a fault, as "5 kg" is."""
        return self.has_words(header) and not len(self.sheet.column(header).column.rows_matching(r"\W*\d"))

    def has_dates(self, header: str) -> bool:
        if not self.sheet.size or self._has_blanks(header):
            return False
        first = self.sheet.column(header).column.text(0)
        return header.lower() == "year" or (self.has_words(header) and bool(date_readings([first])))

    def has_members(self, header: str, axis: int) -> bool:
        """Whether the set is known, and has every label in the column."""
        known = self.target.members[axis]
        if known is None or self._has_blanks(header):
            return False
        may_hold = known.members.dtype == object or not self._has_fractions(header)
        return may_hold and _within(self.labels(header).set, known)

    def are_members(self, headers: Sequence[str], axis: int) -> bool:
        """Whether the set is known, and has every one of the headers."""
        known = self.target.members[axis]
        return known is not None and bool(headers) and _within(Labels.of(objects(headers)).set, known)

    def is_named_as_key(self, header: str, axis: int) -> bool:
        """The first column of a matrix may be "year" and yet be data, unless its set is one of periods."""
        name, starts_matrix = self.target.axes[axis], (axis, len(self.target.axes)) == (0, 2)
        if is_period_name(header) and (is_period_name(name) or not starts_matrix):
            return True
        return header in self.sheet.index_headers or resembles(header, name) or bool(_IDENTIFIER.fullmatch(header))

    def counts_rows(self, header: str, start: int = 1) -> bool:
        """Whether the distinct labels are 1, 2, 3, ... in order."""
        if self._has_blanks(header) or self._has_fractions(header):
            return False
        numbers = self.labels(header).set.numbers
        return np.array_equal(numbers, np.arange(start, start + len(numbers)))

    def is_coded(self, header: str, axis: int) -> bool:
        """Whether a column of numbers looks like codes: known members, or whole numbers that ascend or recur."""
        if self.counts_rows(header):
            return True
        if self._has_blanks(header) or _VARIABLE.fullmatch(header):
            return False
        if self.has_members(header, axis):
            return True
        if self._has_fractions(header):
            return False
        texts = list(map(str, self.labels(header).set.members.tolist()))
        if not all(re.fullmatch(r"[0-9]+(\.0)?", text) for text in texts):
            return False
        padded = any(re.match(r"0\d", text) for text in texts)
        if len(self.target.axes) > 1:
            return padded or 2 * len(texts) <= self.sheet.size
        steps = np.diff(np.array(texts, dtype=float))
        return padded or bool((steps > 0).all() or (is_period_name(self.target.axes[axis]) and (steps < 0).all()))

    def may_name_rows(self, header: str) -> bool:
        """Whether a leading column of numbers can be a key, in any order of the rows.

        A matrix would lose a column of data to a wrong guess, so there they must be serial numbers, with few gaps.
        """
        if not self.sheet.size or self._has_blanks(header) or _VARIABLE.fullmatch(header):
            return False
        if len(self.target.axes) == 1 or self._has_fractions(header):
            return len(self.target.axes) == 1
        numbers = self.labels(header).set.numbers
        return bool(np.ptp(numbers) < 2 * len(numbers))

    def repeat(self, headers: Sequence[str]) -> bool:
        """Whether two rows agree in all of these columns."""
        return first_repeat(list(map(self.labels, headers))) is not None if headers else self.sheet.size > 1

    def are_alike(self, headers: Sequence[str]) -> bool:
        """Whether columns could all hold values of the target: all numbers, or all words."""
        words = {self.has_words(header) for header in headers if not self.sheet.column(header).blank().all()}
        return len(words) <= 1 and not (True in words and self.target.is_numeric)

    def _has_fractions(self, header: str) -> bool:
        return bool((self.sheet.column(header).column.first_numbers() % 1 > 0).any())

    def _has_blanks(self, header: str) -> bool:
        return bool(self.sheet.column(header).blank().any())


def resembles(header: str, set_name: str) -> bool:
    """As "criterion" resembles `Crit`, and "product" `Products`."""
    shorter, longer = sorted((folded(header), folded(set_name)), key=len)
    return len(shorter) >= 3 and longer.startswith(shorter) and not re.search(r"\d", header)


def are_a_series(headers: Sequence[str]) -> bool:
    """Whether headers differ only in a number, as `C1, C2` do, or are all dates."""
    stems = {re.sub(r"[\d.]+", "0", header) for header in headers}
    return len(headers) > 1 and (len(stems) == 1 or bool(date_readings(headers)))


def _within(labels: LabelSet, known: LabelSet) -> bool:
    return bool((codes_in(known, labels) >= 0).all())
