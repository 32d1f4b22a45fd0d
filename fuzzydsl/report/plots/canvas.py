"""Laying pictures out and saving them. Nothing here touches pyplot's state."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from fuzzydsl.errors import UsageError
from fuzzydsl.report.files import write_file
from fuzzydsl.report.text import visible

BLUE, RED, GREY = "#2a6fb0", "#c0392b", "#444444"
_FORMATS = (".png", ".svg", ".pdf")
_WIDTH, _HEIGHT = 6.0, 4.0  # inches, of one picture
_LONGEST_LABEL = 40


@dataclass(frozen=True)
class Picture:
    title: str
    draw: Callable[[SubFigure], object]


class NotebookFigure(Figure):
    """A notebook shows it even where pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return image_of(self, "png")


def figure_of(pictures: Sequence[Picture]) -> Figure:
    if not pictures:
        raise UsageError("this result has nothing to draw", help="list a number or a fuzzy number under `show`")
    across = 2 if len(pictures) == 4 else min(len(pictures), 3)
    down = -(-len(pictures) // across)
    figure = NotebookFigure(figsize=(_WIDTH * across, _HEIGHT * down), layout="constrained")
    for picture, panel in zip(pictures, figure.subfigures(down, across, squeeze=False).flat, strict=False):
        panel.suptitle(literal(picture.title, 70))
        picture.draw(panel)
    return figure


def save(figure: Figure, path: str | PathLike[str]) -> None:
    write_file(path, image_of(figure, image_format(path)))


def image_format(path: str | PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise UsageError(f"cannot tell the format of `{Path(path).name}`", help="end the name in .png, .svg or .pdf")
    return suffix[1:]


def image_of(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=150)
    return content.getvalue()


def axes_in(panel: SubFigure, across: str = "", up: str = "") -> Axes:
    return plain(panel.add_subplot(xlabel=literal(across, 70), ylabel=literal(up)))


def plain(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def literal(label: object, longest: int = _LONGEST_LABEL) -> str:
    """matplotlib would read what stands between two `$` as mathematics, and leave `_a` out of a legend."""
    text = visible(str(label))
    text = text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-longest // 2 :]}"
    return " " * text.startswith("_") + text.replace("$", r"\$")
