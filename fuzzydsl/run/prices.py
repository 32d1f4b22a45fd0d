"""From a solver's price for each row to the price of the right side that the user wrote."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.errors import Note, listing
from fuzzydsl.evaluate.frame import Frame, RowPrices
from fuzzydsl.evaluate.operations.prices import NO_RATE, places_in
from fuzzydsl.evaluate.statements.right_sides import RightSide, right_sides
from fuzzydsl.solvers.solution import Prices, Settings, Solution

_PAYOFF_HELD = Note(
    "payoff_held",
    "the shadow prices and their ranges hold the payoff table fixed; a new solve with another right side works the "
    "table out again, so its optimum can change by a different amount",
)


def settings_for(frame: Frame, settings: Settings) -> Settings:
    """A model that reads `dual` needs the prices, whether or not they are to be listed."""
    is_extra = frame.model.reads_prices and not settings.duals
    return replace(settings, duals=True, price_ranges=False) if is_extra else settings


def priced(frame: Frame, solution: Solution, settings: Settings) -> tuple[Solution, RowPrices]:
    """The solution with the prices that `settings` ask for, and those that `dual` reads. The frame is solved."""
    prices: RowPrices = next((note.text for note in solution.notes if note.code == "no_duals"), "the solve found none")
    if solution.duals is not None:
        written = defaultdict(list)  # by their file too, since a Pyomo model may have other rows of that name
        for side in right_sides(frame, [block.origin for block in solution.duals]):
            written[side[0].name, side[0].part, side[0].span.source.name].append(side)
        sides = [written[each.name, each.part, each.span.source.name] for each in (b.origin for b in solution.duals)]
        blocks = tuple(map(_as_written, solution.duals, sides))
        # The rows of a `where` carry the constraint's name, but do not move with its right side.
        prices = [(block.origin, block.price) for block, own in zip(blocks, sides, strict=True) if own]
        notes = [*_blanks(solution.duals, blocks), *[_PAYOFF_HELD] * (frame.data.payoff is not None)]
        solution = replace(solution, duals=blocks, notes=(*solution.notes, *notes))
    if not settings.duals:
        kept = tuple(note for note in solution.notes if note.code not in ("no_duals", "no_price_ranges"))
        solution = replace(solution, duals=None, notes=kept)
    return solution, prices


def _as_written(block: Prices, sides: Sequence[RightSide]) -> Prices:
    count = len(block.price)
    price, figures = block.price.copy(), np.array([block.limit, block.least, block.greatest])
    for origin, size, growth in sides:
        if growth is None or len(origin.index.codes) != len(block.origin.index.codes):
            continue
        places = places_in(origin.index, size, block.origin.index, count)
        rows, places = np.flatnonzero(places >= 0), places[places >= 0]
        rate = np.broadcast_to(growth.rate, size)[places]
        price[rows] = price[rows] * rate + 0.0
        if growth.is_steady:
            limit, *ends = figures[:, rows] / np.where(rate == 0, 1, rate) + 0.0
            least, greatest = np.where(rate == 0, [[-np.inf], [np.inf]], np.where(rate > 0, ends, ends[::-1]))
            figures[:, rows] = limit, least, greatest
        else:
            figures[0, rows], figures[1:, rows] = np.broadcast_to(growth.limit, size)[places], np.nan
    return Prices(block.origin, price, *figures)


def _blanks(before: Sequence[Prices], after: Sequence[Prices]) -> list[Note]:
    """Why figures that the solver gave are left out."""
    unpriced: dict[str, None] = {}
    unranged: dict[str, None] = {}
    for old, new in zip(before, after, strict=True):
        if np.isnan(new.price).any():
            unpriced[f"`{new.origin.name}`"] = None
        elif (np.isnan(new.least) & ~np.isnan(old.least)).any():
            unranged[f"`{new.origin.name}`"] = None
    reason = "a grade moves both ends of a cut, and a ranking may not be linear in its right side"
    notes = [Note("no_duals", f"no price is given for {listing(unpriced)}: {NO_RATE}")] if unpriced else []
    return notes + (
        [Note("no_price_ranges", f"no range is given for {listing(unranged)}: {reason}")] if unranged else []
    )
