"""Nonlinear operations on crisp values. On numbers they compute; on variables they record an atom."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.affine import Affine, Crisp, expanded, joined, select, simplified
from fuzzydsl.crisp.forms import beside_own_logarithm, exponentials, term_of
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of, owners_of
from fuzzydsl.errors import ModelError

# Solved values may miss a bound by this much, which must not make `sqrt(x)` fail at x = 0.
DOMAIN_ROUNDING = 1e-9


class RangeError(ModelError):
    """A number is infinite, perhaps only in floats. Unless this `is_final`, what surrounds it may have a value."""

    is_final = False


class DomainError(ModelError):
    """A function is undefined at a number."""


class PoleError(RangeError, DomainError):
    """A division by zero."""


class LogarithmError(RangeError, DomainError):
    """A product may yet cancel a logarithm of 0."""


def refuse(
    wrong: Bools, message: str, help: str, shown: Floats | None = None, error: type[ModelError] = ModelError
) -> None:
    """Stop at the first wrong entry. A `{}` in the message takes that entry of `shown`."""
    if wrong.any():
        row = int(wrong.argmax())
        text = message if shown is None else message.format(f"{shown[row % len(shown)]:g}")
        raise error(text, help=help, row=row if len(wrong) > 1 else None)


def multiply(left: Crisp, right: Crisp) -> Crisp:
    if isinstance(left, Affine) and isinstance(right, Affine):
        left, right = simplified(left), simplified(right)
    if not isinstance(left, Affine):
        return left * right
    if not isinstance(right, Affine):
        return left * right
    count = max(len(left), len(right))
    left, right = left.expanded(count), right.expanded(count)
    if not isinstance(gap := simplified(left - right), Affine) and not gap.any():
        return _square(left)
    for factor, other in ((left, right), (right, left)):
        for places, inner, ratios, cofactor in beside_own_logarithm(factor, other):
            is_taken, weights = np.isin(np.arange(len(other.terms.columns)), places), other.terms.weights[places]
            is_entropy = other.terms.row_sums(1.0 * is_taken) > 0
            rest = Affine(other.problem, other.terms.keeping(~is_taken), other.constant)
            value = placed(is_entropy, entropy(inner) * (ratios * weights), np.zeros(1))
            return value + multiply(factor, rest + placed(is_entropy, log(cofactor) * weights, np.zeros(1)))
    # Entries in which one factor is a plain number stay linear.
    both = (left.terms.counts > 0) & (right.terms.counts > 0)
    linear = left * right.constant + (right - right.constant) * left.constant
    if not both.any():
        return linear
    factors = [factor.take(both.nonzero()[0]) for factor in (left, right)]
    ends = [factor.problem.bounds_of(factor) for factor in factors]
    with np.errstate(invalid="ignore"):
        corners = np.nan_to_num([a * b for a in ends[0] for b in ends[1]], posinf=np.inf, neginf=-np.inf)
    return placed(both, left.problem.add_atom("product", factors, (corners.min(0), corners.max(0))), linear)


def divide(numerator: Crisp, denominator: Crisp) -> Crisp:
    denominator = simplified(denominator)
    if isinstance(denominator, Affine):
        if not (varies := denominator.terms.counts > 0).all():
            entries, numerator = np.flatnonzero(varies), expanded(numerator, len(varies))
            rest = divide(numerator, np.where(varies, 1.0, denominator.constant))
            return placed(varies, divide(numerator.take(entries), denominator.take(entries)), rest)
        share = _logistic_quotient(simplified(numerator), denominator)
        return multiply(numerator, power(denominator, np.array([-1.0]))) if share is None else share
    refuse(denominator == 0, "division by zero", "guard it, as in `a / b if b != 0 else 0`", error=PoleError)
    return numerator / denominator


def _logistic_quotient(numerator: Crisp, denominator: Affine) -> Crisp | None:
    """Over `exp(a) + exp(b)`, or `1 + exp(a)` or a power of it, in terms that do not overflow. Otherwise None."""
    if not denominator.constant.any():
        for base, *exponents in filter(None, (term_of(denominator, each) for each in ("square", "power"))):
            exponent = np.asarray(exponents[0]) if exponents else np.array([2.0])
            if (exponent > 0).all() and (share := _logistic_quotient(np.ones(1), Affine.of(denominator.problem, base))):
                return multiply(numerator, power(share, exponent)) / denominator.terms.weights
    below = exponentials(denominator)
    if len(below) != 2 or not (below[0][0] * below[1][0] > 0).all():
        return None
    a, b = (exponent + np.log(np.abs(weights)) for weights, exponent in below)
    gaps = [[simplified(exponent - each) for each in (a, b)] for _, exponent in exponentials(numerator)]
    sides = [next((k for k, gap in enumerate(each) if not isinstance(gap, Affine)), None) for each in gaps]
    if not sides or None in sides:
        return None if isinstance(b, Affine) else multiply(numerator, logistic(b - a)) / below[1][0]
    terms, sign = zip(exponentials(numerator), gaps, sides, strict=True), np.sign(below[0][0])
    return reduce(add, (logistic(b - a if k else a - b) * (sign * w * exp(gap[k or 0])) for (w, _), gap, k in terms))


def _log_of_share(value: Affine) -> Crisp | None:
    """Of a logistic, of 1 less one, or of `exp(a) / d`, as a likelihood has them. Its curvature then shows."""
    weights = value.terms.weights
    if (found := term_of(value, "logistic")) and (value.constant == np.maximum(-weights, 0)).all():
        return np.log(np.abs(weights)) - log(1 + exp(found[0] * -np.sign(weights)))
    if not value.constant.any() and (factors := term_of(value, "product")):
        top, inverse = exponentials(factors[0]), Affine.of(value.problem, factors[1])
        below = None if inverse.constant.any() else term_of(inverse, "power")
        if len(top) == 1 and below and (np.asarray(below[1]) == -1).all():
            return top[0][1] - log(below[0] / (weights * top[0][0] * inverse.terms.weights))
    return None


def logistic(value: Crisp) -> Crisp:
    """`1 / (1 + exp(-e))`"""
    if not isinstance(value := simplified(value), Affine):
        return sigmoid(value)
    return value.problem.add_atom("logistic", [value], (np.zeros(len(value)), np.ones(len(value))))


def power(base: Crisp, exponent: Floats) -> Crisp:
    if not isinstance(base := simplified(base), Affine):
        return _number_power(base, exponent)
    if (exponent < 0).all() and (share := _logistic_quotient(np.ones(1), base)):
        return power(share, -exponent)
    count = max(len(base), len(exponent))
    base, exponent = base.expanded(count), np.broadcast_to(exponent, count)
    constant = base.terms.counts == 0
    trivial = constant | (exponent == 0)
    result = select(trivial, _number_power(np.where(constant, base.constant, 1), exponent), base)
    if (squared := ~trivial & (exponent == 2)).any():
        result = placed(squared, _square(base.take(squared.nonzero()[0])), result)
    if (general := ~trivial & (exponent != 1) & (exponent != 2)).any():
        argument, exponents = base.take(general.nonzero()[0]), exponent[general]
        unsigned = (exponents % 2 != 1) | (base.problem.bounds_of(argument)[0] >= 0)
        bounds = np.where(unsigned, 0, -np.inf), _ceiling_of_power(argument, exponents)
        result = placed(general, base.problem.add_atom("power", [argument], bounds, exponents=exponents), result)
    return result


def exp(value: Crisp) -> Crisp:
    value = simplified(value)
    if not isinstance(value, Affine):
        refuse(
            value > np.log(np.finfo(float).max),
            "exp({}) is too large to be a number",
            "rescale the data",
            value,
            RangeError,
        )
        return np.exp(value)
    # Only the side of 1 on which it lies is kept: enough for the sign of `1 - exp(e)`, and never a badly scaled bound.
    low, high = value.problem.bounds_of(value)
    return value.problem.add_atom("exp", [value], (np.where(low >= 0, 1.0, 0.0), np.where(high <= 0, 1.0, np.inf)))


def log(value: Crisp) -> Crisp:
    value = simplified(value)
    numbers = np.where(value.terms.counts > 0, 1, value.constant) if isinstance(value, Affine) else value
    refuse(numbers <= 0, "the logarithm of {} is undefined", "`log` needs a number above 0", numbers, LogarithmError)
    if not isinstance(value, Affine):
        return np.log(value)
    if (split := _log_of_share(value)) is not None:
        return split
    symbolic = value.terms.counts > 0
    unbounded = np.full(symbolic.sum(), np.inf)
    atom = value.problem.add_atom("log", [value.take(symbolic.nonzero()[0])], (-unbounded, unbounded))
    return placed(symbolic, atom, np.log(numbers))


def entropy(value: Crisp) -> Crisp:
    """`e log(e)`. As a product it would be undefined at 0, and not known to be convex."""
    if not isinstance(value, Affine):
        refuse(value < 0, "the logarithm of {} is undefined", "`log` needs a number above 0", value)
        return times_log(value)
    high = np.where(value.problem.bounds_of(value)[1] <= 1, 0.0, np.inf)
    return value.problem.add_atom("entropy", [value], (np.full(len(value), -1.0), high))


def absolute(value: Crisp) -> Crisp:
    value = simplified(value)
    if not isinstance(value, Affine):
        return np.abs(value)
    low, high = value.problem.bounds_of(value)
    unknown = (low < 0) & (high > 0)
    if unknown.all():
        return value.problem.add_atom("abs", [value], (np.zeros(len(value)), np.maximum(-low, high)))
    known = value * np.where(low >= 0, 1.0, -1.0)
    return placed(unknown, absolute(value.take(unknown.nonzero()[0])), known) if unknown.any() else known


def positive_part(value: Crisp) -> Crisp:
    """max(e, 0). All multiples of one `e` share a column, by pos(c e) = c pos(e) and pos(-e) = pos(e) - e."""
    value = simplified(value)
    if not isinstance(value, Affine):
        return np.maximum(value, 0)
    low, high = value.problem.bounds_of(value)
    known, unknown = value * (low >= 0).astype(float), (low < 0) & (high > 0)
    if not unknown.any():
        return known
    open_entries = value.take(unknown.nonzero()[0])
    leading = open_entries.terms.weights[open_entries.terms.starts[:-1]]
    shared = _shared_positive_part(open_entries / leading)
    return placed(unknown, shared * np.abs(leading) + open_entries * (leading < 0).astype(float), known)


def maximum(values: Sequence[Crisp]) -> Crisp:
    """The largest of several values, entry by entry."""
    count = max(map(len, values))
    interleaved = np.arange(count * len(values)).reshape(len(values), count).T.ravel()
    together = joined([expanded(value, count) for value in values]).take(interleaved)
    return group_maximum(together, np.arange(count + 1) * len(values))


def minimum(values: Sequence[Crisp]) -> Crisp:
    return -maximum([-value for value in values])


def group_maximum(value: Crisp, offsets: Ints) -> Crisp:
    """The largest entry of each consecutive group. No group may be empty."""
    value = simplified(expanded(value, int(offsets[-1])))
    if not isinstance(value, Affine):
        return np.maximum.reduceat(value, offsets[:-1])
    low, high = value.problem.bounds_of(value)
    owners = owners_of(np.diff(offsets))
    floor, ceiling = np.maximum.reduceat(low, offsets[:-1]), np.maximum.reduceat(high, offsets[:-1])
    # An entry that can never exceed the one with the best lower bound does not count.
    may_lead = (low == floor[owners]) & ((high > -np.inf) | (high == ceiling[owners]))
    leader = np.minimum.reduceat(np.where(may_lead, np.arange(len(low)), len(low)), offsets[:-1])
    contender = high > floor[owners]
    contender[leader] = True
    sizes = np.bincount(owners[contender], minlength=len(floor))
    contested = sizes > 1
    if not contested.any():
        return value.take(leader)
    argument = value.take((contender & contested[owners]).nonzero()[0])
    bounds = floor[contested], ceiling[contested]
    atom = value.problem.add_atom("max", [argument], bounds, groups=offsets_of(sizes[contested]))
    return placed(contested, atom, value.take(leader))


def with_atoms(atoms: Sequence[Atom], values: Floats) -> Floats:
    """The values, changed in place so that each atom's columns follow from the columns before them."""
    for atom in atoms:
        values[atom.start : atom.start + atom.count] = value_of(atom, values)
    return values


def value_of(atom: Atom, values: Floats) -> Floats:
    """What an atom's columns equal, given the columns before them. Not finite where it is undefined."""
    first = atom.arguments[0].at(values)
    with np.errstate(all="ignore"):
        match atom.operation:
            case "max":
                assert atom.groups is not None
                return np.maximum.reduceat(first, atom.groups[:-1])
            case "positive":
                return np.maximum(first, 0)
            case "product":
                return first * atom.arguments[1].at(values)
            case "power":
                assert atom.exponents is not None
                return first**atom.exponents
            case "entropy":
                return times_log(first)
            case "logistic":
                return sigmoid(first)
            case _:
                return {"abs": np.abs, "square": np.square, "exp": np.exp, "log": np.log}[atom.operation](first)


@np.errstate(over="ignore")
def sigmoid(values: Floats) -> Floats:
    return 1 / (1 + np.exp(-values))


def times_log(values: Floats) -> Floats:
    return values * np.log(np.where(values == 0, 1.0, values))


def _square(value: Affine) -> Affine:
    return value.problem.add_atom("square", [value], (np.zeros(len(value)), _ceiling_of_power(value, 2.0)))


def _ceiling_of_power(base: Affine, exponent: Floats | float) -> Floats:
    """As for `exp`, only the side of 1 is kept, which gives `1 - e^p` its sign."""
    low, high = base.problem.bounds_of(base)
    return np.where((low >= -1) & (high <= 1) & (exponent > 0), 1.0, np.inf)


def _number_power(base: Floats, exponent: Floats) -> Floats:
    with np.errstate(over="ignore"):
        if len(exponent) == 1 and exponent[0] in (1, 2):
            return base if exponent[0] == 1 else np.square(base)
        if (least := base.min(initial=1)) > 0 or (least == 0 and exponent.min(initial=0) == 0):
            return np.sqrt(base) if len(exponent) == 1 and exponent[0] == 0.5 else base**exponent
    fractional = exponent != np.floor(exponent)
    is_negative, is_pole = fractional & (base < -DOMAIN_ROUNDING), (base == 0) & (exponent < 0)
    refuse(is_negative, "a root of {} is undefined", "the base must not be negative", base, DomainError)
    refuse(is_pole, "0 to a negative power is a division by zero", "guard it with `if`", error=DomainError)
    with np.errstate(over="ignore"):
        return np.where(fractional, np.maximum(base, 0), base) ** exponent


def placed(where: Bools, part: Crisp, rest: Crisp) -> Crisp:
    """`rest`, with the entries of `part` put in at the marked places."""
    if where.all():
        return part
    order = np.arange(len(where))
    order[where] = len(where) + np.arange(len(part))
    return joined([expanded(rest, len(where)), part]).take(order)


def _shared_positive_part(value: Affine) -> Affine:
    problem = value.problem
    prints = _fingerprints(value.terms, value.constant)
    known, columns = problem.positive_parts
    distinct, first = np.unique(prints, return_index=True)
    new = np.sort(first[~np.isin(distinct, known)])
    if len(new):
        argument = value.take(new)
        atom = problem.add_atom("positive", [argument], (np.zeros(len(new)), problem.bounds_of(argument)[1]))
        known, columns = np.concatenate([known, prints[new]]), np.concatenate([columns, atom.terms.columns])
        order = np.argsort(known)
        known, columns = problem.positive_parts = known[order], columns[order]
    return Affine.columns(problem, columns[np.searchsorted(known, prints)])


def _fingerprints(terms: SparseRows, constant: Floats) -> NDArray[np.uint64]:
    """A 64-bit hash of each non-empty row, blind to the last bits of its numbers."""

    def scrambled(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(multiplier)
        return bits ^ (bits >> np.uint64(29))

    def rounded(numbers: Floats) -> NDArray[np.uint64]:
        return ((numbers + 0.0).view(np.uint64) + np.uint64(128)) >> np.uint64(8)

    entries = scrambled(scrambled(terms.columns.astype(np.uint64) + np.uint64(1)) ^ rounded(terms.weights))
    return np.add.reduceat(entries, terms.starts[:-1]) + scrambled(rounded(constant))
