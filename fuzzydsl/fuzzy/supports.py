"""The support of a number that holds a bell and variables.

A bell times `x` has no end unless `x` is 0, so its points only enclose its support. Here each end is a finite value
and a ray. The end is that value where the ray is 0, and infinite elsewhere. Values and rays are both intervals, the
first within the support and the second around 0, so sums and products act on them as on cuts.
"""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp, bounds, expanded, joined, select, simplified
from fuzzydsl.crisp.sparse import Ints, offsets_of, owners_of
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import intervals, sampling
from fuzzydsl.fuzzy.curves import CELLWISE, LINEAR, Curve
from fuzzydsl.fuzzy.intervals import Ends

_ZERO = np.zeros(1)


class EndlessSupportError(ModelError):
    """The support of a number such as `gaussian(0, 1)` was read."""


def end_of(curve: Curve, side: int) -> tuple[Crisp, Crisp]:
    """The low (0) or the high (1) end of each support: its value, and the length of its ray."""
    nodes, needed = curve.nodes(), {curve: {side}}  # an end that is not read must not cost a disjunction
    for node in (each for each in reversed(nodes) if each.is_endless):
        sides = {1 - each for each in needed[node]} if node.operation == "negate" else needed[node]
        for operand in node.operands:
            keeps_sides = node.operation in ("negate", "add", "sum", "select", "max")
            needed.setdefault(operand, set()).update(sides if keeps_sides else (0, 1))
    found: dict[Curve, tuple[Ends, Ends]] = {}
    for node in (each for each in nodes if each in needed):
        with np.errstate(all="ignore"):
            both = _support(node, [found[each] for each in node.operands if node.is_endless], 0 in needed[node])
        found[node] = tuple(tuple(expanded(simplified(e), node.count) for e in ends) for ends in both)  # type: ignore[assignment]
    return found[curve][0][side], found[curve][1][side] * (2.0 * side - 1)


def _support(node: Curve, operands: list[tuple[Ends, Ends]], needs_low: bool) -> tuple[Ends, Ends]:
    if not node.is_endless:
        return sampling.cuts(node, np.arange(node.count), _ZERO), (_ZERO, _ZERO)
    if node.operation == "gaussian":
        ray = sd if isinstance(sd := node.data[2], Affine) else np.sign(sd)
        return node.data[:2], (-ray, ray)
    values, rays = zip(*operands, strict=True)
    if node.operation in LINEAR:
        return _linear(node, values), _linear(node, rays)
    if node.operation == "max":
        return _maximum(node, values[0], rays[0], needs_low)
    if node.operation.startswith("multiply"):
        crossed = [intervals.multiply(*pair) for pair in ((rays[0], values[1]), (values[0], rays[1]), rays)]
        return intervals.multiply(*values), reduce(intervals.add, crossed)
    return _image(node, operands)


def _image(node: Curve, operands: list[tuple[Ends, Ends]]) -> tuple[Ends, Ends]:
    """Any other function is applied to the infinite ends themselves, so it must be known which they are."""
    cuts = []
    for values, rays in operands:
        signs = [np.sign(bounds(ray)) for ray in rays]
        if any((least != most).any() for least, most in signs):
            raise _undecided(node)
        cuts.append(tuple(select(s == 0, end, s * np.inf) for end, (s, _) in zip(values, signs, strict=True)))
    try:
        low, high = CELLWISE[node.operation](*cuts, *node.data)
    except ModelError:
        raise _undecided(node) from None
    below, above = bounds(low)[1] == -np.inf, bounds(high)[0] == np.inf
    low = select(below, select(above, _ZERO, high), low)
    return (low, select(above, low, high)), (-1.0 * below, 1.0 * above)


def _linear(node: Curve, operands: tuple[Ends, ...]) -> Ends:
    if node.operation in CELLWISE:
        return CELLWISE[node.operation](*operands, *node.data)
    if node.operation == "sum":
        low, high = (intervals.group_sum(end, node.data[0]) for end in operands[0])
        return low, high
    places = offsets_of(np.array([each.count for each in node.operands]))[node.data[0]] + node.data[1]
    low, high = (joined(ends).take(places) for ends in zip(*operands, strict=True))
    return low, high


def _maximum(node: Curve, values: Ends, rays: Ends, needs_low: bool) -> tuple[Ends, Ends]:
    """An endless low end never leads, so it is replaced by the greatest that is sure to be finite."""
    offsets: Ints = node.data[0]
    low, (least, most) = values[0], bounds(-rays[0])
    cap = atoms.group_maximum(select(most > 0, np.array([-np.inf]), low), offsets)
    has_cap = bounds(cap)[1] > -np.inf
    owners = owners_of(np.diff(offsets))
    low = select((least > 0) & has_cap[owners], cap.take(owners), low)
    if needs_low and (is_open := (least <= 0) & (most > 0)).any():
        if not has_cap[owners[rows := np.flatnonzero(is_open)]].all():
            raise _undecided(node)
        assert node.problem is not None and node.site is not None
        ray, own, other = rays[0].take(rows), low.take(rows), cap.take(owners[rows])
        ranges = np.array([bounds(own), bounds(other)])
        end = node.problem.add_auxiliary("end", ranges[:, 0].min(axis=0), ranges[:, 1].max(axis=0), False)
        cases = (((ray, False), own), ((-ray, True), other))
        origin = replace(node.site, part=f"end {len(node.problem.disjunctions) + 1}", rule="0 times a bell is 0")
        node.problem.add_disjunction(origin, [[case, (end - e, False), (e - end, False)] for case, e in cases])
        low = atoms.placed(is_open, end, low)
    ends = atoms.group_maximum(low, offsets), atoms.group_maximum(values[1], offsets)
    return ends, (has_cap - 1.0, intervals.group_sum(rays[1], offsets))


def _undecided(node: Curve) -> EndlessSupportError:
    return EndlessSupportError(
        "the support of this term has no formula in the variables, since it holds a `gaussian`, which has no end",
        node.site.span if node.site else None,
        help="read it at an alpha level above 0, or clip the bell itself, as in `min(max(gaussian(5, 1), 0), 10)`",
    )
