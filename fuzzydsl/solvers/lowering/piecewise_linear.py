"""`abs`, the positive part and `max` as linear rows.

    e = above - below,  above, below >= 0     |e| is above + below, and max(e, 0) is above
    t >= e_k for each k                       max(e_1, e_2, ...) is t

Both allow too large a value, which is harmless unless something maximises the atom. Those entries get a disjunction:
`above = 0 or below = 0`, and `t = e_1 or t = e_2 or ...`. Beside smooth terms, a `max` that nothing minimises has no
rows, since those of a concave term would make every branch non-convex.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom, Condition, Origin, Rows, Variable, numbered
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, owners_of
from fuzzydsl.solvers.program import Disjunction


def defining_rows(atom: Atom, block: Variable, wanted: Bools) -> Rows:
    argument, name = atom.arguments[0], f"{block.origin.name}_def"
    if atom.groups is None:
        above, below = _parts(atom, np.arange(atom.count))
        origin = replace(block.origin, name=name, rule="the argument is its part above 0 less its part below 0")
        return Rows(origin, argument + (below - above).merged(), "==", structural=True)
    terms = np.flatnonzero(wanted[owners := owners_of(np.diff(atom.groups))])
    argument, largest = argument.take(terms), Affine.columns(argument.problem, atom.start + owners[terms])
    origin = Origin(name, atom.origin.span, numbered(len(argument)), rule="a maximum is at least each of its terms")
    return Rows(origin, argument - largest, "<=", structural=True)


def ceiling_rows(atom: Atom, block: Variable, ceilings: Floats) -> list[Rows]:
    if not len(entries := np.flatnonzero(np.isfinite(ceilings))):
        return []
    if atom.groups is None:
        above, below = _parts(atom, entries)
        value = (above + below).merged() if atom.operation == "abs" else above
    else:
        value = Affine.columns(atom.arguments[0].problem, atom.start + entries)
    name, index = f"{block.origin.name}_ceiling", block.origin.index.take(entries)
    origin = Origin(name, atom.origin.span, index, rule="the variables' bounds allow no more")
    return [Rows(origin, value - ceilings[entries], "<=", structural=True)]


def defining_disjunctions(atom: Atom, block: Variable, maximised: Bools) -> list[Disjunction]:
    if atom.groups is None:
        entries = maximised.nonzero()[0]
        bodies = [-part for part in _parts(atom, entries)]
        return [_disjunction(block, entries, bodies, "one of the two parts is 0")] if len(entries) else []
    argument, sizes, disjunctions = atom.arguments[0], np.diff(atom.groups), []
    for size in np.unique(sizes[maximised]):
        entries = (maximised & (sizes == size)).nonzero()[0]
        largest = Affine.columns(argument.problem, atom.start + entries)
        bodies = [argument.take(atom.groups[entries] + term) - largest for term in range(size)]
        disjunctions.append(_disjunction(block, entries, bodies, "a maximum equals one of its terms"))
    return disjunctions


def _parts(atom: Atom, entries: Ints) -> tuple[Affine, Affine]:
    problem, above = atom.arguments[0].problem, atom.start + 2 * entries
    return Affine.columns(problem, above), Affine.columns(problem, above + 1)


def _disjunction(block: Variable, entries: Ints, bodies: list[Affine], rule: str) -> Disjunction:
    origin = replace(block.origin, index=block.origin.index.take(entries), rule=rule)
    return Disjunction(origin, tuple((Condition(body),) for body in bodies), np.zeros(len(entries)), structural=True)
