"""Functions over a generator, a labelled value or several arguments. Each row's items form one group."""

from __future__ import annotations

import numpy as np

from fuzzydsl.builtins.registry import Items, builtin
from fuzzydsl.crisp import atoms, decimals
from fuzzydsl.crisp.affine import Crisp, expanded
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, group_sums, offsets_of
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import arithmetic
from fuzzydsl.fuzzy.construction import from_points
from fuzzydsl.fuzzy.number import Fuzzy, Quantity
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Group
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.ragged import places_in_groups, sorted_groups
from fuzzydsl.values.sample import weights_of
from fuzzydsl.values.value import Keys, Record, Value, expand

FAMILY = "Aggregates"
# Values this close are equal, so that rounding does not decide which of two alternatives wins.
TIE = 1e-9


@builtin(FAMILY, "sum")
def total(xs: Items) -> Quantity:
    """The sum, of fuzzy numbers too; 0 if there are none."""
    xs = xs.leaves()
    terms, weights = xs.read(coercion.quantity), weights_of(xs.labels)
    return arithmetic.total(terms if weights is None else arithmetic.multiply(terms, weights), xs.offsets)


@builtin(FAMILY)
def mean(xs: Items) -> Quantity:
    """The mean, of fuzzy numbers too."""
    xs = _filled(xs, "mean")
    weights = weights_of(xs.labels)
    return arithmetic.divide(total(xs), xs.counts.astype(float) if weights is None else group_sums(weights, xs.offsets))


@builtin(FAMILY)
def prod(xs: Items) -> Value:
    """The product; 1 if there are no factors."""
    xs = xs.leaves()
    factors: Value = xs.read(coercion.quantity)
    counts = xs.counts
    while counts.max() > 1:
        # Multiplying neighbours halves every group at once.
        places = places_in_groups(offsets_of(counts))
        firsts = np.flatnonzero(places % 2 == 0)
        paired = (places + 1 < counts.repeat(counts))[firsts]
        products = arithmetic.multiply(*(factors.take(firsts[paired] + step) for step in (0, 1)))
        factors = _placed(paired, products, factors.take(firsts[~paired]))
        counts = (counts + 1) // 2
    return _placed(counts > 0, factors, np.ones(1))


@builtin(FAMILY, "max")
def maximum(xs: Items) -> Quantity:
    """The greatest. Of fuzzy numbers it is the fuzzy maximum, cut by cut, which need not be one of them."""
    xs = _filled(xs, "max")
    return arithmetic.greatest(xs.read(coercion.quantity), xs.offsets)


@builtin(FAMILY, "min")
def minimum(xs: Items) -> Quantity:
    """The least, as for `max`."""
    xs = _filled(xs, "min")
    return arithmetic.least(xs.read(coercion.quantity), xs.offsets)


@builtin(FAMILY)
def std(xs: Group, sample: bool = True) -> Floats:
    """The standard deviation of known crisp numbers: over n - 1, as in R and pandas, or over n if not a `sample`."""
    xs = _filled(xs, "std")
    atoms.refuse(xs.counts <= sample, "`std` of a sample needs two numbers", "for 0, write `sample = false`")
    values = xs.read(lambda items: coercion.numbers(_ordered(items)))
    deviations = decimals.minus(values, (group_sums(values, xs.offsets) / xs.counts)[xs.owners])
    return np.sqrt(group_sums(deviations**2, xs.offsets) / (xs.counts - sample))


@builtin(FAMILY)
def median(xs: Items) -> Floats:
    """The middle value, or the mean of the middle two."""
    return quantile(xs, np.array([0.5]))


@builtin(FAMILY)
def quantile(xs: Group, p: Floats) -> Floats:
    """The value at position `1 + p (n - 1)` in ascending order, by linear interpolation."""
    atoms.refuse((p < 0) | (p > 1), "`p` lies between 0 and 1, but this is {}", "write 25% as 0.25", p)
    xs = _filled(xs, "quantile")
    position = p * (xs.counts - 1)
    return _at_position(
        xs, np.where(np.abs(position - position.round()) < 1e-14 * position, position.round(), position)
    )


@builtin(FAMILY)
def hinges(xs: Items) -> Fuzzy:
    """Tukey's hinges, as an interval: the medians of the lower and the upper half. An odd middle is in both."""
    xs = _filled(xs, "hinges")
    depth = ((xs.counts + 1) // 2 - 1) / 2
    return from_points(_at_position(xs, depth), _at_position(xs, xs.counts - 1 - depth))


@builtin(FAMILY, "all")
def every(xs: Items) -> Bools:
    """Whether every condition holds."""
    xs = xs.leaves()
    return group_sums(xs.read(coercion.truths).astype(float), xs.offsets) == xs.counts


@builtin(FAMILY, "any")
def some(xs: Items) -> Bools:
    """Whether at least one condition holds."""
    xs = xs.leaves()
    return group_sums(xs.read(coercion.truths).astype(float), xs.offsets) > 0


@builtin(FAMILY, "len")
def length(xs: Items) -> Floats:
    """The number of members or entries."""
    return xs.counts.astype(float)


@builtin(FAMILY)
def argmin(xs: Items) -> Value:
    """The label of the least value, the first on a tie. With several `for`s it is a record, as in `best.c`.
    The values may be `lexicographic(...)` keys."""
    return _label_of_least(_filled(xs, "argmin"), 1)


@builtin(FAMILY)
def argmax(xs: Items) -> Value:
    """The label of the greatest value, as for `argmin`."""
    return _label_of_least(_filled(xs, "argmax"), -1)


def sort_keys(value: Value) -> list[Floats]:
    """The known numbers by which items are ordered, most important first."""
    keys = value.keys if isinstance(value, Keys) else (_ordered(value),)
    return [coercion.numbers(expanded(key, len(value))) for key in keys]


def _filled(xs: Group, name: str) -> Group:
    xs = xs.leaves()
    atoms.refuse(xs.counts == 0, f"`{name}` of nothing is undefined", "the set is empty, or the filter leaves nothing")
    return xs


def _ordered(value: Value) -> Crisp:
    found = coercion.quantity(value)
    if isinstance(found, Fuzzy):
        advice = "order them by a summary, such as `expected(...)`, `center(...)` or `high(...)`"
        raise ModelError("fuzzy numbers have no order of their own", help=advice)
    return found


def _placed(where: Bools, chosen: Value, rest: Value) -> Value:
    pieces = [(np.flatnonzero(where), chosen), (np.flatnonzero(~where), rest)]
    return expand(scattered([piece for piece in pieces if len(piece[0])]), len(where))


def _at_position(xs: Group, position: Floats) -> Floats:
    values = sorted_groups(xs.offsets, xs.read(lambda items: coercion.numbers(_ordered(items))))
    below, above = (values[xs.offsets[:-1] + end(position).astype(np.int64)] for end in (np.floor, np.ceil))
    return below + (above - below) * (position % 1)


def _label_of_least(xs: Group, sign: int) -> Value:
    contending = np.ones(xs.total, dtype=bool)
    for key in xs.read(sort_keys):
        values = np.where(contending, sign * key, np.inf)
        least = np.minimum.reduceat(values, xs.offsets[:-1])[xs.owners]
        contending = values <= least + tie_margins(xs, key)
    winners: Ints = np.minimum.reduceat(np.where(contending, np.arange(xs.total), xs.total), xs.offsets[:-1])
    labels = [labels.take(winners) for labels in xs.labels]
    if len(labels) == 1:
        return labels[0]
    if len(xs.names) > len(labels):  # a pattern names each part of its tuples
        labels = [part for each in labels for part in each.split()]
    names = xs.names if len(xs.names) == len(labels) else [each.set.name or "" for each in labels]
    if len(set(names)) < len(labels) or not all(names):
        raise ModelError(
            "these indices have no names", help="write it with `for`, as in `argmin(e for i in S for j in T)`"
        )
    return Record(dict(zip(names, labels, strict=True)))


def tie_margins(xs: Group, values: Floats) -> Floats:
    """1e-9 or each item's rounding, but less in a group of tiny values, where it would tie everything."""
    sizes = np.zeros(len(xs))
    np.maximum.at(sizes, xs.owners, np.abs(values))
    return decimals.margin(values, TIE * np.minimum(1, 1e3 * sizes)[xs.owners])
