"""Labels from a column, where they meet a set or a table.

A label means the member that it spells, in any letter case or spacing. One that means no member would match nothing,
and its row would drop out of every sum in silence. So it is an error, unless the model knows it from somewhere else.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.data import matching
from fuzzydsl.data.names import folded, twins
from fuzzydsl.data.tables import first_repeat, own_labels
from fuzzydsl.errors import DataError, FuzzyError, ModelError, listing, suggestion
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.labels import Labels, LabelSet, objects
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.table import Cells, Table
from fuzzydsl.values.value import Value

_SEARCHED_FOR_SUGGESTIONS = 50_000
_COMPARED = 200


class MistypedKey(DataError):
    """A label in a joined column that the model knows from nowhere else."""


@dataclass(eq=False)
class _SpeltLabels:
    """The distinct labels of a column as a set spells them, and which of them are `strange` to the model."""

    meant: Labels | None  # None if no spelling changes
    outside: Bools
    strange: Bools | None = None


def as_labels(value: Value) -> Labels:
    """Labels that remember their cells, if they have any."""
    if not isinstance(value, Cells):
        return coercion.labels(value)
    labels = own_labels(value)
    labels.set.cells = value
    return labels


def compared(frame: Frame, left: Value, right: Value, refuse: bool) -> tuple[Value, Value]:
    """The two sides of `==`, with a column spelt as the set on the other side spells it."""
    if frame.data.key_matching == "exact":
        return left, right
    if isinstance(left, Labels) and isinstance(right, Labels) and left.set.width == right.set.width > 1:
        pairs = [compared(frame, *pair, refuse) for pair in zip(left.split(), right.split(), strict=True)]
        first, second = (Labels.tuples(list(map(coercion.labels, side))) for side in zip(*pairs, strict=True))
        return first, second
    for rows, column in ((left, right), (right, left)):
        if refuse and _is_row(rows) and is_column(column):
            _refuse_slips(frame, rows, coercion.labels(column).set.root)
    if (labels := _spelt_beside(frame, left, right, refuse)) is not None:
        return labels, right
    if (labels := _spelt_beside(frame, right, left, refuse)) is not None:
        return left, labels
    if is_column(left) and is_column(right) and _is_words(left) and _is_words(right):
        for one, other in ((left, right), (right, left)) if refuse else ():
            _refuse_slips(frame, one, coercion.labels(other).set.root)
        left = spelt(frame, left, coercion.labels(right).set, refuse=False)
        return left, spelt(frame, right, left.set, refuse=False)
    return left, right


def joined(
    frame: Frame, members: LabelSet, given: Sequence[Value | None], refuse: bool, is_filter: bool = False
) -> tuple[LabelSet, list[Labels | None]]:
    """A set and the labels to look for in it, one for each of its parts or None, spelt alike. Codes do not change.

    A filter need not name every label of a column, so only what looks like a slip is refused there.
    """
    if len(given) == 1 and members.parts and isinstance(given[0], Labels) and given[0].set.width == members.width:
        if members.root is given[0].set.root:
            return members, [given[0]]
        given = given[0].split()
    if len(given) != members.width:
        return members, [None if value is None else coercion.labels(value) for value in given]
    _refuse_swapped(members, given)
    homes: list[LabelSet | None] = []
    wanted: list[Labels | None] = []
    for part, value in zip(members.parts or [members.everyone], given, strict=True):
        is_read = is_column(part) or _is_row(part)
        if value is not None and (is_column(value) or (_is_row(value) and not is_read)):
            # A list of labels written in place is a filter, which need not name every label.
            is_join = (is_read or any(each.name for each in part.set.lineage)) and not _is_row(value)
            if refuse and is_read:
                _refuse_slips(frame, part, coercion.labels(value).set.root)
            if refuse and is_filter:
                _refuse_slips(frame, value, part.set.root)
            value = spelt(frame, value, part.set, refuse and is_join and not is_filter)
            is_read = False
        homes.append(value.set if is_read and isinstance(value, Labels) and not value.set.parts else None)
        wanted.append(None if value is None else coercion.labels(value))
    if any(home is not None for home in homes):
        key = (members, refuse, *homes)
        members = frame.data.spellings.recall(key, lambda: _respelt(frame, members, homes, refuse))
    return members, wanted


def located(frame: Frame, members: LabelSet, given: Sequence[Value], refuse: bool, is_filter: bool = False) -> Ints:
    """The code of the member that each label means, or each combination of labels; -1 if there is none."""
    members, wanted = joined(frame, members, given, refuse, is_filter)
    labels = [each for each in wanted if each is not None]
    return members.locate(labels[0]) if len(labels) == 1 else members.locate_parts(labels)


def spelt(frame: Frame, column: Value, home: LabelSet, refuse: bool) -> Labels:
    """The labels of a column as `home` spells them."""
    labels, root = coercion.labels(column), home.root
    if frame.data.key_matching == "exact" or labels.set.root is root or labels.set.parts or root.parts:
        return labels
    if isinstance(column, Cells) and labels.set.members.dtype == object and not np.isnan(root.numbers).any():
        # Among numbers, `0.50` and `0,5` are the member 0.5.
        with suppress(DataError):
            labels = Labels.of(numbers) if isinstance(numbers := column.quantities(), np.ndarray) else labels
    spelling = frame.data.spellings.recall((labels.set, root), lambda: _spelling(frame, labels.set, root))
    if refuse and frame.data.key_matching == "checked" and spelling.outside[labels.codes].any():
        if spelling.strange is None:
            spelling.strange = _strange(frame, labels.set, spelling.outside, _cells_of(column), root)
        if (strange := spelling.strange[labels.codes]).any():
            raise _mistyped(column, labels, strange, home)
    return labels if spelling.meant is None else spelling.meant.take(labels.codes)


def refuse_twins(frame: Frame, members: LabelSet, name: str) -> None:
    """A set that gathers labels from data has none in two spellings, unless the model writes both."""
    if frame.data.key_matching != "checked" or members.parts or members.members.dtype != object:
        return
    if found := twins(folded(each) if len(each) > 1 else each for each in map(str, members.members)):
        pair = members.everyone.take(np.array(found[::-1]))
        if not _are_in(_written(frame), pair).all():
            later, first = (f'"{pair.text(row)}"' for row in (0, 1))
            advice = f"spell them alike if they are the same; if they are not, write `set Apart = {{{first}, {later}}}`"
            message = f"in `{name}`, {later} is another spelling of {first}"
            raise MistypedKey(message, place=place_of(pair, 0), help=advice)


def overlap(left: LabelSet, right: LabelSet) -> bool:
    """Whether two sets have a label in common, in any spelling."""
    return bool((left.locate(right.everyone) >= 0).any() or (_meant(left, right) >= 0).any())


def place_of(column: Value, row: int) -> str | None:
    """The cell that a label came from."""
    if isinstance(column, Cells):
        return column.place(row % len(column))
    if not isinstance(column, Labels) or (cells := column.set.root.cells) is None:
        return None
    found = column.set.locate(cells.labels()) == column.codes[row % len(column)]
    return cells.place(int(found.argmax()))


def _refuse_swapped(members: LabelSet, given: Sequence[Value | None]) -> None:
    """`(d, p) in Arc`, for `Arc within Plant * Depot`, could never hold."""
    homes = [part.set.root for part in members.parts]
    for position, (home, value) in enumerate(zip(homes, given, strict=False), 1):
        own = value.set.root if isinstance(value, Labels) else home
        is_misplaced = own is not home and any(own is each for each in homes)
        if is_misplaced and own.name and home.name and own.size and home.size and not overlap(home, own):
            order = ", ".join(each.name or "..." for each in homes)
            message = f"part {position} of these tuples is in `{home.name}`, but this gives a member of `{own.name}`"
            raise ModelError(message, help=f"write the parts in the order ({order})")


def _is_row(value: Value) -> bool:
    """Whether these are rows of a table with one key."""
    return isinstance(value, Labels) and isinstance(root := value.set.root, Table) and len(root.key_headers) == 1


def is_column(value: Value) -> bool:
    if not isinstance(value, Labels):
        return isinstance(value, Cells)
    return value.set.root.cells is not None and not _is_row(value)


def _is_member(value: Value) -> bool:
    return isinstance(value, Labels) and not is_column(value)


def _is_words(value: Value) -> bool:
    """Whether a column holds text."""
    return not isinstance(value, Cells) or isinstance(value.natural(), Labels)


def _spelt_beside(frame: Frame, own: Value, other: Value, refuse: bool) -> Labels | None:
    """A column or a row as the other side spells it, if that is a member of a set, or one text that is no number."""
    if _is_member(other) and (is_column(own) or _is_row(own)):
        return spelt(frame, own, coercion.labels(other).set, refuse and is_column(own))
    if is_column(own) and isinstance(other, np.ndarray) and other.dtype == object and len(other) == 1:
        # One set for each text, so that a column is spelt like it only once.
        home = frame.data.spellings.recall(coercion.texts(other)[0], lambda: coercion.labels(other).set)
        return spelt(frame, own, home, refuse=False) if np.isnan(home.numbers).all() else None
    return None


def _refuse_slips(frame: Frame, column: Value, other: LabelSet) -> None:
    """Either of two columns may have labels of its own. A slip is one that all but spells a word of the other."""

    def slips() -> Bools:
        outside, words = _meant(other, labels.set) < 0, [str(each).casefold() for each in other.members[:_COMPARED]]
        found = np.zeros_like(outside)
        for code in np.flatnonzero(outside)[:_COMPARED]:
            found[code] = _is_slip(str(labels.set.members[code]).casefold(), words)
        return _strange(frame, labels.set, found, _cells_of(column), other) if found.any() else found

    labels = coercion.labels(column)
    if frame.data.key_matching != "checked" or labels.set.root is other or labels.set.members.dtype != object:
        return
    if (strange := frame.data.spellings.recall((labels.set, other, "slips"), slips)[labels.codes]).any():
        raise _mistyped(column, labels, strange, other)


def _is_slip(label: str, words: Sequence[str]) -> bool:
    """Whether this is one of the words with two letters swapped or one left out. A code with digits never is."""
    if len(label) < 4 or any(map(str.isdigit, label)):
        return False
    swaps = {label[:k] + label[k + 1] + label[k] + label[k + 2 :] for k in range(len(label) - 1)}
    return any(word in swaps or any(word[:k] + word[k + 1 :] == label for k in range(len(word))) for word in words)


def _cells_of(column: Value) -> Cells | None:
    return column if isinstance(column, Cells) else coercion.labels(column).set.root.cells


def _spelling(frame: Frame, labels: LabelSet, home: LabelSet) -> _SpeltLabels:
    exact = home.locate(labels.everyone) >= 0
    if exact.all():
        return _SpeltLabels(None, ~exact)
    codes = _meant(home, labels)
    forgiven = (codes >= 0) & ~exact
    # Where the model writes "a", and it or this column has "A" too, they are two labels.
    if forgiven.any():
        meant, written = Labels(home, np.maximum(codes, 0)), _written(frame)
        forgiven &= ~(_are_in(written, labels.everyone) & _are_in([*written, labels], meant))
    members = labels.members.astype(object)
    members[forgiven] = home.members[codes[forgiven]]
    return _SpeltLabels(Labels.of(members, from_data=True) if forgiven.any() else None, codes < 0)


def _written(frame: Frame) -> list[LabelSet]:
    """The labels that the model itself writes, in a set or in quotes."""
    return [*_sets(frame, written=True), Labels.of(objects(_quoted(frame))).set]


def _are_in(sets: Sequence[LabelSet], labels: Labels) -> Bools:
    return np.max([each.locate(labels) for each in sets], axis=0) >= 0


def _meant(home: LabelSet, labels: LabelSet) -> Ints:
    is_text = object in (home.members.dtype, labels.members.dtype)
    return matching.codes_in(home, labels) if is_text and home.size else home.locate(labels.everyone)


def _respelt(frame: Frame, members: LabelSet, homes: Sequence[LabelSet | None], refuse: bool) -> LabelSet:
    columns = members.parts or (members.everyone,)
    parts = [
        part if home is None else spelt(frame, part, home, refuse and (is_column(part) or _misses(members, home)))
        for part, home in zip(columns, homes, strict=True)
    ]
    changed = [column for column, part in zip(columns, parts, strict=True) if part is not column]
    if not changed:
        return members
    if repeat := first_repeat(parts):
        key = ", ".join(part.text(repeat[0]) for part in parts)
        advice = "letter case and spacing do not tell keys apart; remove one of the rows"
        raise MistypedKey(f'the key "{key}" is given twice', place=place_of(changed[0], repeat[0]), help=advice)
    return LabelSet(parts=parts) if members.parts else LabelSet(parts[0].values())


def _misses(rows: LabelSet, members: LabelSet) -> bool:
    """A table with one key is a set in its own right. It has a slip only if a row resembles a member that it lacks."""
    if rows.parts or members.members.dtype != object:
        return False
    lacking = members.members[_meant(rows.root, members) < 0][:_COMPARED]
    spare = rows.members[_meant(members.root, rows) < 0][:_COMPARED]
    return any(suggestion(str(label), lacking) for label in spare)


def _strange(frame: Frame, labels: LabelSet, outside: Bools, cells: Cells | None, home: LabelSet) -> Bools:
    """Which of the labels that are outside a set are in no other set or table, and are not quoted in the model."""
    strange = outside & (Labels.of(objects(_quoted(frame))).set.locate(labels.everyone) < 0)
    for other in sorted(_sets(frame), key=lambda members: isinstance(members, Table)):
        if not strange.any():
            break
        rest = np.flatnonzero(strange)
        known = np.zeros(len(rest), dtype=bool)
        for column in _label_columns(other):
            known |= _meant(column, labels.subset(rest)) >= 0
        # A slip does not excuse itself. But a table that is joined to itself knows the labels of all its keys.
        if known.any() and not (_shares_cells(other, cells) and not _shares_cells(other, home.cells)):
            strange[rest[known]] = False
    return strange


def _sets(frame: Frame, written: bool = False) -> Iterator[LabelSet]:
    """Every set and table in reach that can be worked out now, or only those that are `written` member by member."""
    owner: Frame | None = frame
    while owner is not None:
        for name, node in owner.model.declarations.items():
            if not isinstance(node, nodes.SetDecl | nodes.TableDecl | nodes.Terms) or name in owner.data.pending:
                continue
            if not written or isinstance(node.value, nodes.SetOf):
                found = None
                with suppress(FuzzyError):
                    found = owner.value(name)
                if isinstance(found, Sets):
                    yield found.single()
        owner = owner.outer


def _quoted(frame: Frame) -> Iterator[str]:
    yield from (given for given in frame.inputs.values() if isinstance(given, str))
    roots = [given for given in frame.inputs.values() if isinstance(given, nodes.Node)]
    for model in frame.model.outwards():
        roots += [*model.declarations.values(), *model.functions.values(), *model.given.values(), *model.checks]
    yield from (node.value for root in roots for node in root.walk() if isinstance(node, nodes.Text))


def _label_columns(members: LabelSet) -> Iterator[LabelSet]:
    """The labels that a set or a table holds. Those of a table with no key are the words in its columns."""
    if not isinstance(table := members.root, Table) or table.key_headers:
        yield from (part.present() for part in members.everyone.split())
    elif members is table:
        for header in table.sheet.headers:
            if (column := _column_labels(table.sheet.column(header))) and column.members.dtype == object:
                yield column.subset(np.flatnonzero(np.isnan(column.numbers)))


def _shares_cells(members: LabelSet, cells: Cells | None) -> bool:
    """Whether a table, or a set of tuples, is read from the column that these cells are in."""
    if cells is None:
        return False
    if isinstance(table := members.root, Table):
        columns = [table.sheet.column(header) for header in table.sheet.headers]
    else:
        columns = [part.set.root.cells for part in members.parts if part.set.root.cells is not None]
    own = _column_labels(cells)
    return any(_column_labels(column) is own for column in columns)


def _column_labels(cells: Cells) -> LabelSet | None:
    filled = np.flatnonzero(~cells.blank())
    with suppress(FuzzyError):
        return cells.take(filled[:1]).labels().set if len(filled) else None
    return None


def _mistyped(column: Value, labels: Labels, strange: Bools, home: LabelSet) -> MistypedKey:
    row = int(strange.argmax())
    text, others = labels.text(row), labels.take(np.flatnonzero(strange)).compacted().set.members.tolist()
    name = next((f"`{each.name}`" for each in home.lineage if each.name), "the set or table that it is joined to")
    members = home.root.members[:_SEARCHED_FOR_SUGGESTIONS].tolist()
    nearest = suggestion(text, members) or f"the members are {listing(members)}."
    written = ", ".join(f'"{label}"' if isinstance(label, str) else str(label) for label in others[:8])
    advice = f"{nearest} If such rows are meant to match nothing, name their labels: `set Other = {{{written}}}`"
    if len(others) > 8:
        advice += f". There are {len(others):,} such labels, and a set such as `{{r.column for r in t}}` holds them all"
    message = f'"{text}" is not in {name}, and the model knows it from nowhere else'
    return MistypedKey(message, place=place_of(column, row), help=advice)
