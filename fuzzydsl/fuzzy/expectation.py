"""The expected interval of curved numbers: the integrals over the level of the cuts' two ends.

It passes through sums and crisp factors, so only the other operations are integrated, each entry on its own panels.
With variables, each coefficient is integrated, which needs cuts that are linear in them or polynomial in the level.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np

from fuzzydsl.crisp.affine import Affine, simplified, summed
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Floats, Ints, offsets_of
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import intervals, quadrature, sampling
from fuzzydsl.fuzzy.curves import LINEAR, Curve
from fuzzydsl.fuzzy.intervals import Ends
from fuzzydsl.fuzzy.sampling import Plan, Request

_HIGHEST_DEGREE = 25  # above it, adaptive panels need no more levels than an exact rule
_BATCH = 2**13  # entries whose pieces stay in the processor's cache


def expected_interval(curve: Curve) -> Ends:
    request = Request(np.arange(curve.count), np.broadcast_to(np.intp(0), curve.count))
    plan = Plan(curve, request, lambda node: node.operation not in LINEAR)
    found = {node: ends for node, own in plan.leaves.items() if (ends := _closed_form(node, own))}
    # The rest are integrated together, since one may be a part of the next, as in a recurrence.
    for is_known in (True, False):
        rest = [node for node in plan.leaves if node not in found and (node.problem is None) == is_known]
        found |= _together({node: plan.leaves[node].rows for node in rest})
    return plan.run(lambda node, _: found[node])


def _closed_form(node: Curve, request: Request) -> Ends | None:
    if not len(request.rows):
        return np.zeros(0), np.zeros(0)
    match node.operation:
        case "straight":
            return sampling.shape_cut(node, request, np.array([0.5]))
        case "power sides":
            center, left, right, power = sampling.data_of(node, request)
            return center - left * (power / (power + 1)), center + right * (power / (power + 1))
        case "gaussian" if not node.data[3].any():
            core_low, core_high, sd, _ = sampling.data_of(node, request)
            return core_low - sd * np.sqrt([np.pi / 2]), core_high + sd * np.sqrt([np.pi / 2])
        case "multiply" if node.problem is None and all(each.degree in (0, 1) for each in node.operands):
            batches = np.array_split(request.rows, len(request.rows) // _BATCH + 1)
            low, high = np.concatenate([_of_straight_product(node, rows) for rows in batches], axis=1)
            return low, high
    if node.degree is None or node.degree > _HIGHEST_DEGREE:
        return None
    (levels, weights), count = quadrature.gauss_rule(node.degree), len(request.rows)
    if node.problem is None:
        return sampling.weighted(node, request.rows, levels, weights)
    entries = np.arange(count).repeat(len(levels))
    return _weighted(node.take(request.rows), entries, np.tile(levels, count), np.tile(weights, count))


def _of_straight_product(node: Curve, rows: Ints) -> Floats:
    """Each side is a parabola between its kinks, which lie where an end of a factor is 0 or two products cross."""
    columns, levels = np.zeros_like(rows), np.array([[0.0], [1.0]])
    ends = np.concatenate([sampling.sampled(each, rows % each.count, columns, levels) for each in node.operands])
    starts, slopes = ends[:, 0], ends[:, 1] - ends[:, 0]
    with np.errstate(all="ignore"):
        kinks = list(-starts / slopes)
        for i, j, k, m in ((0, 3, 1, 2), (0, 2, 1, 3)):
            a, c = slopes[i] * slopes[j] - slopes[k] * slopes[m], starts[i] * starts[j] - starts[k] * starts[m]
            b = starts[i] * slopes[j] + slopes[i] * starts[j] - starts[k] * slopes[m] - slopes[k] * starts[m]
            q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
            kinks += [q / a, c / q]
        edges = np.sort(
            [np.zeros(len(rows)), *(np.where((x > 0) & (x < 1), x, 1) for x in kinks), np.ones(len(rows))], 0
        )
    sums = np.zeros((2, len(rows)))
    for start, width in zip(edges, np.diff(edges, axis=0), strict=False):
        for level, weight in zip(*quadrature.gauss_rule(2), strict=True) if width.any() else ():
            cuts = starts + slopes * (start + width * level)
            sums += np.array(intervals.multiply((cuts[0], cuts[1]), (cuts[2], cuts[3]))) * (width * weight)
    return sums


def _together(rows: Mapping[Curve, Ints]) -> dict[Curve, Ends]:
    if not rows:
        return {}
    curve = Curve.joined([node.take(own) for node, own in rows.items()])
    if curve.problem is None:
        ends = partial(sampling.sampled, curve)
        low, high = quadrature.integrals(ends, curve.count, sampling.stretches(curve), curve.is_endless)
    else:
        low, high = _of_coefficients(curve, curve.problem)
    places = np.split(np.arange(curve.count), np.cumsum(list(map(len, rows.values())))[:-1])
    return {node: (low.take(own), high.take(own)) for node, own in zip(rows, places, strict=True)}


def _of_coefficients(curve: Curve, problem: Problem) -> Ends:
    """The panels are found on a mixture of the coefficients, which has a kink wherever one of them has."""
    known_atoms = len(problem.atoms)
    mixture = np.random.default_rng(0).uniform(1, 2, problem.column_count)
    scales = np.zeros((2, curve.count))

    def mixed(rows: Ints, columns: Ints, levels: Floats) -> Floats:
        ends = sampling.cuts(curve, np.tile(rows, len(levels)), levels[:, columns].ravel())
        if len(problem.atoms) > known_atoms:
            raise _no_formula(problem, known_atoms)
        sides = [Affine.of(problem, end) for end in ends]
        found = np.array([[side.terms.dot(mixture) for side in sides], [side.constant for side in sides]])
        found = found.reshape(2, 2, len(levels), -1)
        # A large constant must not hide the error in a small coefficient.
        sizes = np.zeros((2, curve.count))
        for kind in (0, 1):
            np.maximum.at(sizes[kind], rows, np.abs(found[kind, :, len(levels) // 2]).max(axis=0))
        scales[:] = np.where(scales > 0, scales, sizes)
        return (found / np.where(scales > 0, scales, 1)[:, None, None, rows]).reshape(4, len(levels), -1)

    panels: list[quadrature.Panels] = []
    quadrature.integrals(mixed, curve.count, sampling.stretches(curve), curve.is_endless, panels)
    rows, starts, widths = map(np.concatenate, zip(*panels, strict=True))
    order = np.argsort(rows, kind="stable")
    levels = quadrature.levels_in(starts[order], widths[order], curve.is_endless).T
    weights = widths[order, None] * quadrature.WEIGHTS
    return _weighted(curve, rows[order].repeat(levels.shape[1]), levels.ravel(), weights.ravel())


def _weighted(curve: Curve, rows: Ints, levels: Floats, weights: Floats) -> Ends:
    """For each entry, the weighted sum of its cuts at some levels. The rows ascend."""
    offsets = offsets_of(np.bincount(rows, minlength=curve.count))
    low, high = (simplified(summed(end * weights, offsets)) for end in sampling.cuts(curve, rows, levels))
    return low, high


def _no_formula(problem: Problem, first_new: int) -> ModelError:
    span = problem.atoms[first_new].origin.span
    term = f"`{span.text}`" if len(span.text) <= 40 and "\n" not in span.text else "this term"
    return ModelError(
        f"the expected value of {term} has no formula in the variables, since its sides curve with them",
        span,
        help="approximate it by `straight(...)`, with triangles in place of any bells. "
        "A product is exact if its factor with variables cannot change sign",
    )
