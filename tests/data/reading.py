"""Short ways to make sheets and targets, and to see values as plain Python."""

import numpy as np

from fuzzydsl.data.accounting import chosen
from fuzzydsl.data.arrangement import arrange
from fuzzydsl.data.files.delimited import read_delimited
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.tables import only_sheet
from fuzzydsl.data.target import Target
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.fuzzy.scalar import scalars_of
from fuzzydsl.values.coercion import natural
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.ragged import Hesitant


def whole_sheet(text, **arguments):
    source = TableSource.of("f.csv", **arguments)
    return chosen([read_delimited(text.encode(), "f.csv", source)], source)[0]


def sheet(text, **arguments):
    return only_sheet([whole_sheet(text, **arguments)])


def label_set(members, from_data=False):
    return Labels.of(objects(members), from_data).set


def target(declaration, taken=(), unread=(), **known):
    """From a declaration such as `a[Row, Col]: real`, with the members of the sets that are known.

    The parameters that are `taken` are given the same table, and those `unread` nothing.
    """
    head, _, kind = declaration.partition(": ")
    name, _, sets = head.rstrip("]").partition("[")
    axes = tuple(sets.split(", ")) if sets else ()
    members = tuple(label_set(known[axis]) if axis in known else None for axis in axes)
    others, shares = tuple(map(target, [*taken, *unread])), {target(each).name: True for each in taken}
    return Target(name, axes, members, kind or None, others=others, shares=shares.get)


def arranged(text, declaration, read=None, **options):
    return arrange([whole_sheet(text, **read or {})], target(declaration, **options))


def plain(value):
    match natural(value):
        case Fuzzy() as numbers:
            return scalars_of(numbers)
        case Hesitant(offsets, numbers):
            return [part.tolist() for part in np.split(numbers, offsets[1:-1])]
        case Labels() as labels:
            return labels.values().tolist()
        case array:
            return array.tolist()


def contents(sheet):
    return {header: plain(sheet.column(header)) for header in sheet.headers}


def entries(array):
    group = array.group()
    keys = [labels.values().tolist() for labels in group.labels]
    return dict(zip(keys[0] if len(keys) == 1 else zip(*keys, strict=True), plain(group.items), strict=True))
