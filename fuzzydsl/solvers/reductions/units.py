"""Put a smooth program in units in which its variables are of ordinary size, before any point is known.

Starts are drawn around 1, and an objective near 0 is judged by what a unit of a column costs. Both mislead where the
rows confine a variable to 1e-5, or where it only appears as `(x / 30000)^4`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import magnitudes, power_of_two
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.proofs.propagation import implied_bounds
from fuzzydsl.solvers.reductions.lifting import TRANSCENDENTAL, Functions
from fuzzydsl.solvers.reductions.scaling import Scaling

_ORDINARY = 5  # powers of two, either side of 1
_MOST_COLUMNS = 2_000


def ordinary_units(program: MatrixProgram, atoms: Sequence[Atom]) -> tuple[Scaling, list[Atom]] | None:
    """The change of units, and the atoms in the new ones. None if the variables are of ordinary size already."""
    if len(program.cost) > _MOST_COLUMNS or ((units := _variable_units(program, atoms)) == 1).all():
        return None
    scaled = []
    for atom in atoms:
        arguments = [_in_units(each, units) for each in atom.arguments]
        if atom.operation not in TRANSCENDENTAL:
            sizes = [power_of_two(magnitudes(each.terms).dot(np.ones(len(units)))) for each in arguments]
            arguments = [each / size for each, size in zip(arguments, sizes, strict=True)]
            units[atom.start : atom.start + atom.count] = Functions.of(atom).values(sizes[0], sizes[-1])
        scaled.append(replace(atom, arguments=tuple(arguments)))
    if np.abs(np.log10(units)).max() > 100:
        return None
    rows = 1 / np.minimum(power_of_two(magnitudes(program.rows).dot(units)), 1.0)
    terms = np.abs(program.cost) @ units
    terms += (magnitudes(program.squares.terms).dot(units) ** 2).sum() if program.squares else 0.0
    return Scaling(rows, units, min(float(power_of_two(np.sqrt(terms))), 1.0) ** -2), scaled


def _variable_units(program: MatrixProgram, atoms: Sequence[Atom]) -> Floats:
    """What moves the base of a whole power by its own size, kept within the bounds that the rows imply."""
    steepest, is_scalable = np.zeros(len(program.cost)), ~program.integer
    for atom in atoms:
        is_scalable[atom.start : atom.start + atom.count] = False
        if atom.operation in ("square", "power"):
            base, exponents = atom.arguments[0], Functions.of(atom).exponents
            shares = ((exponents > 1) & (exponents % 1 == 0)) / np.maximum(np.abs(base.constant), 1.0)
            shares = np.where(base.terms.counts == 1, shares, 0.0)
            np.maximum.at(steepest, base.terms.columns, np.abs(base.terms.weights) * base.terms.spread(shares))
    lower, upper = implied_bounds(program, np.inf)
    least, most = np.abs(np.clip(0.0, lower, upper)), np.maximum(np.abs(lower), np.abs(upper))
    wanted = np.where(steepest > 0, np.maximum(1 / np.where(steepest > 0, steepest, 1.0), least), 1.0)
    units = power_of_two(np.minimum(wanted, most))
    return np.where(is_scalable & (lower < upper) & (np.abs(np.log2(units)) > _ORDINARY), units, 1.0)


def _in_units(value: Affine, units: Floats) -> Affine:
    terms = value.terms
    return Affine(
        value.problem, terms.with_entries(terms.columns, terms.weights * units[terms.columns]), value.constant
    )
