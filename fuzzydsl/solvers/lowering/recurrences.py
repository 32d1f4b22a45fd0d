"""The columns of long recurrences, written out again where a property shows only in what they add up."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined, substituted
from fuzzydsl.crisp.problem import RECURRENCE, Problem
from fuzzydsl.crisp.sparse import Bools, owners_of

_MOST_TERMS = 2_000_000  # of one substitution


def written_out(problem: Problem, value: Affine) -> Affine | None:
    """The value without the columns that a recurrence defines. None if that would be too long."""
    if not any(each.is_recurrence for each in problem.variables):
        return value
    images, is_defined = _definitions(problem)
    for _ in range(int(is_defined.sum()).bit_length() + 2):
        if not is_defined[value.terms.columns].any():
            return value
        if max(images.terms.counts[each.terms.columns].sum() for each in (value, images)) > _MOST_TERMS:
            break
        # Each round goes back twice as many steps as the one before.
        value, images = substituted(value, images).merged(), substituted(images, images).merged()
    return None


def _definitions(problem: Problem) -> tuple[Affine, Bools]:
    """What each column equals, one step back. A column is defined by the first row of its recurrence that has it."""
    count = problem.column_count
    parts, places = [Affine.columns(problem, np.arange(count))], np.arange(count)
    blocks = {each.origin.name: each for each in problem.variables if each.is_recurrence}
    for rows in problem.rows:
        if rows.origin.rule == RECURRENCE and rows.sense == "==" and (block := blocks.get(rows.origin.name)):
            terms = rows.body.terms
            columns, firsts = np.unique(terms.columns, return_index=True)
            is_own = (columns >= block.start) & (columns < block.stop) & (terms.weights[firsts] == 1)
            places[columns[is_own]] = sum(map(len, parts)) + np.arange(is_own.sum())
            parts.append(parts[0].take(columns[is_own]) - rows.body.take(owners_of(terms.counts)[firsts[is_own]]))
    return Affine.of(problem, joined(parts)).take(places).merged(), places >= count
