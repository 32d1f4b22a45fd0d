"""Columns as values: each by itself, or several that are named for the points of one fuzzy number."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.data.cells.views import PointCells
from fuzzydsl.data.names import folded
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.target import Target
from fuzzydsl.errors import DataError, listing
from fuzzydsl.values.table import Cells

# The widest come first. Of two layers, the lower is before the bar. A dash is the name with no point after it.
_NAMINGS = (
    "l1 l2 l3 l4 | u1 u2 u3 u4",
    "lowerlow lowercorelow lowercorehigh lowerhigh | upperlow uppercorelow uppercorehigh upperhigh",
    "lowerlow lowercenter lowerhigh | upperlow uppercenter upperhigh",
    "lowerlow center lowerhigh | upperlow center upperhigh",
    "low corelow corehigh high",
    "low m1 m2 high",
    "low center high",
    "center left right",
    "- left right",
    "low - high",
    "low high",
)
_SYNONYMS = {
    "low": ("l", "lo", "lower", "lowerbound", "min"),
    "center": ("m", "mid", "middle", "centre", "med", "medium", "mean", "mode", "modal", "likely", "mostlikely"),
    "high": ("u", "h", "hi", "upper", "upperbound", "max"),
}
_POINT_OF = {name: point for point, names in _SYNONYMS.items() for name in names}
_POINT_OF |= {"μ": "mu", "ν": "nu", "η": "eta", "π": "pi"}
_HEIGHTS = ("lowerheight", "upperheight")
_BREAK = re.compile(r"[\s_.:/(\[-]+")
_CAMEL = "(?<=[a-z])(?=(?:Low|Mid|High)$)"  # too weak a sign to go by, unless `value` names the points

_LETTER_FIRST = re.compile(r"(?P<end>[abcdlmru])(?P<stem>\d+)", re.IGNORECASE)
_LETTER_LAST = re.compile(r"(?P<stem>.*\d)(?P<end>[abcdlmru])", re.IGNORECASE)
_STEM_AND_END = re.compile(
    rf"(?P<stem>.+?)(?:{_BREAK.pattern}|{_CAMEL})(?P<end>(?i:most[ _-])?[^\W_]+(?i:[ _-]case)?)[)\]]?"
)


@dataclass(frozen=True, eq=False)
class TableField:
    """`levels` name it in each row of the header, without its points. Bare points such as `l, m, u` have none."""

    levels: tuple[str, ...]
    layers: tuple[tuple[str, ...], ...]
    spreads: bool = False
    # The columns that results have beside the points, where present: each layer's height, and which rows are curved.
    heights: tuple[str, ...] = ()
    sides: str = ""

    @property
    def headers(self) -> list[str]:
        points = (header for layer in self.layers for header in layer)
        return list(dict.fromkeys([*points, *filter(None, (*self.heights, self.sides))]))

    @property
    def is_single(self) -> bool:
        return len(self.layers[0]) == 1

    @property
    def name(self) -> str:
        return self.layers[0][0] if self.is_single else " ".join(self.levels) or ", ".join(self.headers)

    def cells(self, grid: Grid) -> Cells:
        if self.is_single:
            return grid.column(self.name)
        if self.spreads and not grid.source.value:
            center, left, right = map(grid.headers.index, self.layers[0])
            if left < center < right:
                raise self._ends_or_spreads(grid)
        *heights, sides = (grid.column(header) if header else None for header in (*self.heights, self.sides))
        layers = tuple(tuple(map(grid.column, layer)) for layer in self.layers)
        return PointCells(layers, self.spreads, tuple(heights), sides)

    def _ends_or_spreads(self, grid: Grid) -> DataError:
        center, left, right = self.layers[0]
        mid = next((end for _, end in _splits(center) if _POINT_OF.get(end, end) == "center"), "-")
        ends, spreads = (grid.source.call(value=order) for order in (["left", mid, "right"], [mid, "left", "right"]))
        message = f"are {listing([left, center, right])} three points, or a centre between its spreads?"
        return DataError(message, place=grid.name, help=f"for points, write {ends}; for spreads, write {spreads}")


def fields_of(grid: Grid, targets: Sequence[Target] = ()) -> list[TableField]:
    """The fields in the order of their columns. The kinds of the `targets` may have names of their own for points."""
    declared = [target.fields for target in targets]
    levels = {header: grid.levels.get(header) or (header,) for header in grid.headers}
    free = {header: names for header, names in levels.items() if not grid.keeps(header)}
    # A column that is another parameter by itself is no point, as `price_low` or `height` may be.
    crisp = {folded(target.name) for target in targets if not target.is_fuzzy and len(target.name) > 1}
    crisp |= {"height" for target in targets if target.is_called("height")}
    free = {header: names for header, names in free.items() if folded(header) not in crisp}
    order = {header: at for at, header in enumerate(grid.headers)}
    if not grid.names_values:  # `value` may still name the points that each member has
        declared = [grid.source.value, *declared]
    groups = list(_groups(free, order, [" ".join(map(folded, naming)) for naming in declared if len(naming) > 1]))
    groups = [each if each.sides and _says_sides(grid, each.sides) else replace(each, sides="") for each in groups]
    grouped = {header for field in groups for header in field.headers}
    singles = [TableField(names, ((header,),)) for header, names in levels.items() if header not in grouped]
    fields = sorted(singles + groups, key=lambda field: min(map(order.__getitem__, field.headers)))
    return _under_their_matrices(grid, fields, targets)


def _under_their_matrices(grid: Grid, fields: list[TableField], targets: Sequence[Target]) -> list[TableField]:
    """Where matrices share a table, `Input 1` and `staff` under a caption `Inputs` belong to the parameter `input`."""
    matrices = [target for target in targets if len(target.required) > 1]
    if len({matrix.required[-1] for matrix in matrices}) < 2:
        return fields

    def owner(each: TableField) -> str | None:
        said = [grid.over.get(each.headers[0], ""), *re.findall(r"^[^\W\d_]+(?=[\s_.:-]+\w|\d)", each.name)]
        return next((matrix.name for matrix in matrices if any(map(matrix.claims, said))), None)

    owners = [owner(each) if len(each.levels) == 1 else None for each in fields]
    if any(owners):  # then a bare `Output` is one too
        owners = [
            name or next((m.name for m in matrices if m.claims(f.name)), None)
            for f, name in zip(fields, owners, strict=True)
        ]
    if len({*owners} - {None}) < 2:
        return fields
    return [replace(f, levels=(name, *f.levels)) if name else f for f, name in zip(fields, owners, strict=True)]


def are_points(names: Sequence[str]) -> bool:
    order = {name: at for at, name in enumerate(names)}
    return any(len(field.headers) == len(names) for field in _groups({name: (name,) for name in names}, order, []))


def point_in(header: str) -> str | None:
    """The point that ends a header such as `noise mid`."""
    *stem, last = _BREAK.split(header.rstrip(")]").lower())
    return _POINT_OF.get(last, last) if stem and (last in _POINT_OF or last in _SYNONYMS) else None


def like_points(grid: Grid, fields: Sequence[TableField]) -> dict[str, str]:
    """Columns such as `C1_a, C1_b, C1_c`, or others of one stem that ascend in every row, with the end of each name."""
    stems: dict[str, dict[str, str]] = defaultdict(dict)
    for name in (each.name for each in fields if each.is_single and each.name in grid.levels):
        if parts := _STEM_AND_END.fullmatch(name) or _LETTER_FIRST.fullmatch(name) or _LETTER_LAST.fullmatch(name):
            stems[parts["stem"]][name] = parts["end"]
    groups = [group for group in stems.values() if 2 <= len(group) <= 4]

    def is_like(group: dict[str, str]) -> bool:
        points = [numbers for header in group if isinstance(numbers := grid.cells[header].column.uniform, np.ndarray)]
        is_lettered = "".join(group.values()) in ("abc", "abcd", "lmr")
        return len(points) == len(group) and (is_lettered or bool((np.diff(points, axis=0) >= 0).all()))

    alike = list(filter(is_like, groups))
    if alike and list(alike[0].values())[:2] == ["1", "2"]:  # pandas renames a repeated header to `C1, C1.1, C1.2`
        alike = [({stem: "-"} if stem in grid.cells else {}) | each for stem, each in stems.items() if each in alike]
    found = {header: end for group in alike for header, end in group.items() if end in alike[0].values()}
    return found if len(found) > 2 and 2 * len(alike) > len(groups) else {}


def _groups(
    levels: Mapping[str, tuple[str, ...]], order: Mapping[str, int], declared: list[str]
) -> Iterator[TableField]:
    namings = [*declared, *_NAMINGS]
    points = {point for naming in namings for point in naming.split()} | {*_HEIGHTS, "height", "sides"}
    found: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    stems: dict[tuple[str, ...], tuple[str, ...]] = {}
    for header, (*above, last) in levels.items():
        for stem, name in _splits(re.sub(_CAMEL, " ", last) if declared else last):
            for point in {name, _POINT_OF.get(name)} & points:
                named = (*above, stem) if stem else tuple(above)
                stems.setdefault(key := tuple(map(folded, named)), named)
                found[key].setdefault(str(point), header)
    used: set[str] = set()
    for naming in namings:
        for key, columns in found.items():
            layers = tuple(tuple(columns.get(point, "") for point in layer.split()) for layer in naming.split("|"))
            field = TableField(stems[key], layers, naming.endswith("left right"))
            if "" in field.headers or (naming.startswith("l1") and "m1" in columns) or used.intersection(field.headers):
                continue
            # `low, best, high` is a triangle under a name that we do not know, and a bare `min, max` may be limits.
            low, high = field.headers[0], field.headers[-1]
            if naming == "low high" and (abs(order[high] - order[low]) > 1 or folded(low) == "min"):
                continue
            used.update(field.headers)
            heights = [columns.get(name, "") for name in _HEIGHTS[: len(layers)]]
            # Alone, it is that of the lower layer or the only one. Ahead of the points, it may be anything's height.
            if not heights[0] and order.get(columns.get("height", ""), -1) > order[high]:
                heights[0] = columns["height"]
            yield replace(field, heights=tuple(heights), sides=columns.get("sides", ""))


def _says_sides(grid: Grid, header: str) -> bool:
    return set(grid.column(header).typed()) - {""} in ({"curved"}, {"straight"}, {"curved", "straight"})


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a header as a stem and a point, which comes after it or before."""
    yield "", folded(name)
    yield name, "-"
    if joined := _LETTER_FIRST.fullmatch(name) or _LETTER_LAST.fullmatch(name):
        yield joined["stem"], joined["end"].lower()
    for gap in _BREAK.finditer(name):
        before, after = name[: gap.start()], name[gap.end() :].rstrip(")]")
        if before and after:
            yield before, folded(after)
            yield after, folded(before)
