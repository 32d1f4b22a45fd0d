"""Reading a value as what an operation needs, with an error in the user's terms if it is something else."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.errors import DataError, FuzzyError, ModelError
from fuzzydsl.fuzzy.construction import as_kind
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, is_symbolic, simplified_quantity
from fuzzydsl.kinds import ValueKind
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, LabelSet, objects, united
from fuzzydsl.values.ragged import Hesitant, Sets
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Keys, Record, Runs, Value

_DESCRIPTIONS: dict[type, tuple[str, str | None]] = {
    Affine: ("an expression in variables", "this needs data, known before the solve"),
    Labels: ("a label", None),
    Cells: ("a cell of a table", None),
    Sets: ("a set", "loop over it with `for s in ...`, or count it with `len(...)`"),
    Hesitant: ("a hesitant value", "it has no arithmetic: use `mean(h)`, `h[k]` or `for g in h`"),
    Array: ("an indexed value", "pick one entry, as in `name[i in S]: ... x[i]`, or combine them with `sum(...)`"),
    Keys: ("a list of lexicographic keys", "use it as an objective, or compare with `by`"),
    Record: ("a record of indices", "pick one, as in `best.i`"),
    Runs: ("the outcome of a solve", "read something from it, as in `.objective`"),
}


def unfit(value: Value, wanted: str, advice: str | None = None) -> FuzzyError:
    """The error for a value that is not what was `wanted`."""
    if isinstance(value, Fuzzy):
        found, usual = f"a fuzzy number ({value.kind})", "take a summary such as `center(...)` or `expected(...)`"
        return ModelError(f"expected {wanted}, but this is {found}", help=advice or usual)
    if isinstance(value, Compound):
        usual = f"take a field, as in `.{value.kind.fields[0][0]}`, or rank it by a function such as `score`"
        message = f"expected {wanted}, but this is of the kind `{value.kind.name}`"
        return ModelError(message, help=advice or usual)
    if isinstance(value, np.ndarray):
        found = {"O": "text", "b": "true or false"}.get(value.dtype.kind, "a number")
        return ModelError(f"expected {wanted}, but this is {found}", help=advice)
    found, hint = next(entry for kind, entry in _DESCRIPTIONS.items() if isinstance(value, kind))
    return ModelError(f"expected {wanted}, but this is {found}", help=hint or advice)


def bare_brackets() -> FuzzyError:
    return ModelError(
        "brackets alone make a tuple of labels, not a fuzzy number or a list",
        help="write `tri(1, 2, 3)`, `trap(1, 2, 3, 4)`, `interval(1, 2)` or `[1, 2, 3]`",
    )


def natural(value: Value) -> Value:
    """Cells in the reading that suits them; any other value as it is."""
    return value.natural() if isinstance(value, Cells) else value


def quantity(value: Value) -> Quantity:
    """A crisp or fuzzy number, known or not. True counts as 1."""
    match value:
        case np.ndarray() if value.dtype == np.float64:
            return value
        case Affine() | Fuzzy():
            return value
        case np.ndarray():
            return quantity(Labels.of(value)) if value.dtype == object else value.astype(float)
        case Cells():
            return value.quantities()
        case Labels() if value.set.parts and value.set.root.name is None:
            raise bare_brackets()
        case Labels():
            found = value.set.numbers[value.codes]
            if (wrong := np.isnan(found)).any():
                row = int(wrong.argmax())
                advice = "for a label's position in its set, use `ord(...)`" if value.set.name else None
                raise ModelError(f'expected a number, but this is "{value.text(row)}"', help=advice, row=row)
            return found
    raise unfit(value, "a number")


def crisp(value: Value) -> Crisp:
    found = quantity(value)
    if not isinstance(found, Fuzzy):
        return found
    if not isinstance(value, Cells):
        raise unfit(found, "a crisp number")
    try:
        return np.asarray(as_kind(found, "real"))
    except DataError as error:
        error.place, error.help = value.place(error.row or 0), "take a summary such as `center(...)`"
        raise


def known(value: Value) -> Quantity:
    """A crisp or fuzzy number that does not depend on variables."""
    found = quantity(value)
    if is_symbolic(found) and is_symbolic(found := simplified_quantity(found)):
        raise ModelError(
            "this depends on variables, but it must be known before the solve",
            help="apply it to data, or use it in a `let` that only `show` reads",
        )
    return found


def numbers(value: Value) -> Floats:
    return np.asarray(known(crisp(value)))


def whole_numbers(value: Value) -> Ints:
    found = numbers(value)
    rounded = found.round()
    if (wrong := (np.abs(found - rounded) > 1e-9) | (np.abs(found) > 2.0**62)).any():
        row = int(wrong.argmax())
        advice = "round it with `floor(...)` or `ceil(...)`" if abs(found[row]) < 2.0**62 else "it is too large"
        raise ModelError(f"expected a whole number, but this is {found[row]:g}", help=advice, row=row)
    return rounded.astype(np.int64)


def truths(value: Value) -> Bools:
    if isinstance(value, Cells):
        return value.truths()
    if isinstance(value, np.ndarray) and value.dtype == bool:
        return value
    if isinstance(value, np.ndarray) and value.dtype != object and np.isin(value, (0, 1)).all():
        return value == 1
    raise unfit(value, "true or false", "write a comparison, such as `x > 0`")


def labels(value: Value) -> Labels:
    match value:
        case Labels():
            return value
        case Cells():
            return value.labels()
        case np.ndarray():
            return Labels.of(value)
    raise unfit(value, "a label", "a label is a text or a number")


def texts(value: Value) -> NDArray[Any]:
    if isinstance(value, Cells):
        return value.texts()
    if isinstance(value, Labels):
        return objects(map(str, value.set.members.tolist()))[value.codes]
    if isinstance(value, np.ndarray) and value.dtype == object:
        return objects(map(str, value.tolist()))
    raise unfit(value, "text", 'text goes in quotes, as in `"this"`')


def names(value: Value) -> list[str]:
    """One text, or a list of them."""
    return texts(Group.of(value).items if isinstance(value, Array | Sets) else value).tolist()


def union(parts: Sequence[LabelSet]) -> LabelSet:
    return united([part.everyone for part in parts]).compacted().set


def sets(value: Value) -> Sets:
    """A set, or the distinct items of a list."""
    if isinstance(value, Sets):
        return value
    if isinstance(value, Array):
        items = value.group().leaves()
        return Sets.collect(items.offsets, labels(items.full_items()))
    raise unfit(value, "a set", 'write one as `{"a", "b"}` or `1..n`')


def label_set(value: Value) -> LabelSet:
    found = sets(value)
    if len(found) != 1:
        raise ModelError("this set must be the same for every index", help="declare it with `set`")
    return found.single()


def group(value: Value) -> Group:
    """The items of something that can be looped over."""
    value = natural(value)
    if isinstance(value, Array | Sets | Hesitant):
        return Group.of(value)
    if isinstance(value, Labels) and value.set.parts and value.set.root.name is None:
        raise bare_brackets()
    raise unfit(value, "a set or an indexed value", "to count from 1 to n, write `1..n`")


def compound(value: Value, kind: ValueKind) -> Compound:
    if isinstance(value, Compound) and value.kind == kind:
        return value
    error = unfit(value, f"a number of the kind `{kind.name}`")
    error.help = f"write one as `{kind.heading}`"
    raise error


def hesitants(value: Value) -> Hesitant:
    """A number counts as a hesitant value of one element, and so does a list or a set of numbers."""
    match value:
        case Hesitant():
            return value
        case Cells():
            return value.hesitants()
        case Array() | Sets():
            items = Group.of(value).leaves()
            if not items.counts.all():
                raise ModelError("a hesitant value needs at least one number", row=int(items.counts.argmin()))
            return Hesitant.collect(items.offsets, numbers(items.full_items()))
        case Fuzzy():
            raise unfit(value, "a hesitant value", "write one as `hesitant(0.2, 0.4)`, or as `{0.2, 0.4}` in a cell")
    return Hesitant(np.arange(len(value) + 1), numbers(value))
