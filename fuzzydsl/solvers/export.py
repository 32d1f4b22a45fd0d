"""A problem as an LP, MPS or NL file, for another solver to read."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.opt import guess_format

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Ints
from fuzzydsl.errors import ModelError, Note, UsageError
from fuzzydsl.solvers.binaries import floors_of, least_by_rows, with_binaries, with_ceilings
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.optima import named
from fuzzydsl.solvers.program import Disjunction, Program, columns_of
from fuzzydsl.solvers.pyomo_model import PyomoModel
from fuzzydsl.solvers.solution import Settings

_FORMATS = (".lp", ".mps", ".nl")
_LONGEST_NAME = 200  # LP readers stop at 255 characters


def write(problem: Problem, path: Path | str, settings: Settings) -> tuple[Note, ...]:
    """Write the file, or leave what is there untouched. The notes say how it differs from the model.

    An NL file has its names beside it, in a `.row` and a `.col` file.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise UsageError(f"cannot tell the format of `{path.name}`", help="end the name in .lp, .mps or .nl")
    program = lower(problem, settings)
    if program.smooth and suffix != ".nl":
        span = program.smooth[0].origin.span
        raise ModelError(
            f"an {suffix[1:].upper()} file cannot hold this nonlinear term", span, help="write an .nl file"
        )
    built = PyomoModel(replace(_without_choices(program), levels=program.levels[:1], name=_plain(program.name)))
    built.expand()
    if not program.levels:
        built.add("nothing", pyo.Objective(expr=0))
    names = {"symbolic_solver_labels": True} if suffix == ".nl" else {"labeler": _Labeler()}
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            built.model.write(str(Path(folder, path.name)), format=guess_format(f"model{suffix}"), io_options=names)
            for written in list(Path(folder).iterdir()):
                written.replace(path.with_name(written.name))
    except OSError as failure:
        raise UsageError(f"cannot write `{path}`: {failure.strerror}", help="choose another place") from failure
    return _notes(program)


def _without_choices(program: Program) -> Program:
    result = relaxation = with_ceilings(program, least_by_rows)
    for choice in program.choices:
        floors = floors_of(relaxation, choice, least_by_rows)
        bounded = np.isfinite(np.concatenate(floors)).all(axis=0)
        if not bounded.all():
            raise ModelError(
                f"the either-or choice in `{choice.origin.name}` needs bounds before it can be written with binaries",
                choice.origin.span,
                help=f"give a lower and an upper bound to {_unbounded(relaxation, choice, np.flatnonzero(~bounded))}",
            )
        result = with_binaries(result, choice, floors, bounded)
    return replace(result, choices=())


def _unbounded(program: Program, choice: Disjunction, entries: Ints) -> str:
    """The variables without both bounds on which the entries depend, directly or through atoms."""
    involved = np.zeros(len(program.lower), dtype=bool)
    for alternative in choice.alternatives:
        for condition in alternative:
            involved[condition.body.terms.take(entries).columns] = True
    for atom, block in reversed(list(zip(program.atoms, program.auxiliaries, strict=True))):
        used = involved[block.start : block.stop].reshape(atom.count, -1).any(axis=1)
        used = used if atom.groups is None else used.repeat(np.diff(atom.groups))
        for argument in atom.arguments:
            involved[argument.terms.take(np.flatnonzero(used)).columns] = True
    columns = columns_of(program.variables)
    unbounded = involved & np.isinf(program.upper - program.lower)
    return named(program.variables, unbounded[columns]) or "the value of each nonlinear term in it"


def _notes(program: Program) -> tuple[Note, ...]:
    notes = list(program.notes)
    if len(program.levels) > 1:
        name, count = program.levels[0].origin.name, len(program.levels)
        text = f"the file has only the first of the {count} priority levels of `{name}`; `to_pyomo` gives them all"
        notes.append(Note("first_level_only", text))
    if any(choice.strict for choice in program.choices):
        text = "ranked inequalities are written with binaries and a small margin, which a solver's integer tolerance"
        notes.append(Note("binaries", f"{text} can cancel; set that to 1e-9 or less, and check the answer"))
    return tuple(notes)


def _plain(name: str) -> str:
    """In the characters that every reader takes: `make[Café, 2]` becomes `make(Cafe_2)`."""
    name = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    name = name.replace("'", "").replace("[", "(").replace("]", ")")
    return re.sub(r"[^A-Za-z0-9_()]", "_", name)[:_LONGEST_NAME]


class _Labeler:
    """Plain names, numbered where two would be the same, and kept clear of the LP format's keywords and numbers."""

    _RESERVED = re.compile(
        r"\d.*|e\d*|(inf|nan).*|free|end|st|subject|such|bounds?|bin|binary|binaries|gen|generals?|int|integers?|semis?|sos"
        r"|(min|max)(imi[sz]e|imum)?",
        re.IGNORECASE,
    )

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def __call__(self, component: Any) -> str:
        name = _plain(component.getname(fully_qualified=True))
        name = f"_{name}" if self._RESERVED.fullmatch(name) else name
        count = self._counts[name] = self._counts.get(name, 0) + 1
        return name if count == 1 else f"{name}#{count}"
