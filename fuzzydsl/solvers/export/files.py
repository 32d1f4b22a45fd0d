"""What is written for a problem: one priority, binaries for its disjunctions, and names that readers take."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Ints, SparseRows
from fuzzydsl.errors import ModelError, Note, UsageError
from fuzzydsl.solvers.analysis.optima import named
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.big_m import floors_of, least_by_rows, with_binaries, with_ceilings
from fuzzydsl.solvers.export.formats import NamedProgram, expanded, lp_lines, mps_lines
from fuzzydsl.solvers.export.magnitudes import readable, rescaled
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.program import Disjunction, Program, columns_of
from fuzzydsl.solvers.pyomo.expressions import Key, column_keys, row_keys
from fuzzydsl.solvers.pyomo.model import PyomoModel
from fuzzydsl.solvers.solution import Settings

_LINES = {".lp": lp_lines, ".mps": mps_lines}
_LARGE_M = 1e4  # times the usual integer tolerance of 1e-5, it is 0.1
_LONGEST_NAME = 90  # CBC stops at 100 characters
_RESERVED = re.compile(
    r"\d.*|e\d*|(inf|nan).*|free|end|st|subject|such|bounds?|bin|binary|binaries|gen|generals?|int|integers?|semis?|sos"
    r"|(min|max)(imi[sz]e|imum)?|name|rows|columns|rhs|ranges|marker|quadobj|objsense|endata",
    re.IGNORECASE,
)


def write(problem: Problem, path: Path | str, settings: Settings) -> tuple[Note, ...]:
    """Write the file, or leave what is there untouched. The notes say how it differs from the model.

    An NL file has its names beside it, in a `.row` and a `.col` file.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in (*_LINES, ".nl"):
        raise UsageError(f"cannot tell the format of `{path.name}`", help="end the name in .lp, .mps or .nl")
    program = lower(problem.with_lazy_rows(), settings)
    if program.smooth and suffix != ".nl":
        span = program.smooth[0].origin.span
        raise ModelError(
            f"an {suffix[1:].upper()} file cannot hold this nonlinear term", span, help="write an .nl file"
        )
    single, big_m = _without_disjunctions(program)
    single = replace(single, priorities=program.priorities[:1], name=_plain(program.name))
    notes = _notes(program, suffix, big_m)
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            if suffix == ".nl":
                single, scalings = rescaled(single)
                _write_nl(single, Path(folder, path.name))
            else:
                scaled, scalings = readable(_named(single), single)
                with Path(folder, path.name).open("w", encoding="ascii") as file:
                    file.writelines(f"{line}\n" for line in _LINES[suffix](scaled))
            for written in list(Path(folder).iterdir()):
                written.replace(path.with_name(written.name))
    except OSError as failure:
        raise UsageError(f"cannot write `{path}`: {failure.strerror}", help="choose another place") from failure
    return notes + scalings


def _write_nl(program: Program, path: Path) -> None:
    import pyomo.environ as pyo

    built = PyomoModel(program)
    if not program.priorities:
        built.add("nothing", pyo.Objective(expr=0))
    built.expand()
    built.model.write(str(path), format="nl", io_options={"symbolic_solver_labels": True})


def _named(program: Program) -> NamedProgram:
    """GLPK needs whole bounds on an integer, and readers refuse bounds that cross, so an upper one is then a row."""
    matrix, priority = matrix_of(program), next(iter(program.priorities), None)
    columns = [_entry(block.origin.name, key) for block in program.columns for key in column_keys(block)]
    by_name = groupby(program.rows, lambda rows: rows.origin.name)
    rows = [_entry(name, key) for name, blocks in by_name for key in row_keys(list(blocks))]
    lower, upper = matrix.whole_bounds()
    crossed = np.flatnonzero(lower > upper)
    matrix = matrix.with_rows(SparseRows.units(crossed), np.full(len(crossed), -np.inf), upper[crossed])
    rows += [f"{columns[column]}_upper" for column in crossed]
    if not rows:
        matrix, rows = matrix.with_rows(SparseRows.empty(1), np.zeros(1), np.zeros(1)), ["nothing"]
    matrix = replace(
        matrix,
        cost=np.append(matrix.cost, priority.sign * priority.value.constant if priority else 0),
        lower=np.append(lower, 1),
        upper=np.append(np.where(lower > upper, np.inf, upper), 1),
        integer=np.append(matrix.integer, False),
    )
    objective, *names = _distinct([priority.origin.name if priority else "objective", *columns, "constant", *rows])
    count = len(matrix.cost)
    cost, hessian = expanded(matrix)
    matrix, maximize = replace(matrix, cost=cost, squares=None), bool(priority and priority.maximize)
    return NamedProgram(program.name, objective, names[:count], names[count:], matrix, hessian, maximize)


def _without_disjunctions(program: Program) -> tuple[Program, float]:
    """With binaries in their place, and the largest big M."""
    result = relaxation = with_ceilings(program, least_by_rows)
    big_m = 0.0
    for disjunction in program.disjunctions:
        floors = floors_of(relaxation, disjunction, least_by_rows)
        bounded = np.isfinite(np.concatenate(floors)).all(axis=0)
        if not bounded.all():
            raise ModelError(
                f"the disjunction in `{disjunction.origin.name}` needs bounds before it can be written with binaries",
                disjunction.origin.span,
                help=f"give both bounds to {_unbounded(relaxation, disjunction, np.flatnonzero(~bounded))}",
            )
        result = with_binaries(result, disjunction, floors, bounded)
        big_m = max(big_m, -np.concatenate(floors).min(initial=0.0))
    return replace(result, disjunctions=()), big_m


def _unbounded(program: Program, disjunction: Disjunction, entries: Ints) -> str:
    """The variables without both bounds on which the entries depend, directly or through atoms."""
    involved = np.zeros(len(program.lower), dtype=bool)
    for alternative in disjunction.alternatives:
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


def _notes(program: Program, suffix: str, big_m: float) -> tuple[Note, ...]:
    notes = list(program.notes)
    if suffix == ".mps" and program.priorities and program.priorities[0].maximize:
        text = f"the file minimises the negative of `{program.priorities[0].origin.name}`, as not every solver reads"
        notes.append(Note("negated", f"{text} a maximisation from MPS; change the sign of the objective that you get"))
    if len(program.priorities) > 1:
        name, count = program.priorities[0].origin.name, len(program.priorities)
        text = f"the file has only the first of the {count} priorities of `{name}`; `to_pyomo` gives them all"
        notes.append(Note("first_level_only", text))
    if any(disjunction.strict for disjunction in program.disjunctions):
        text = "ranked inequalities are written with binaries and a small margin, which a solver's integer tolerance"
        notes.append(Note("binaries", f"{text} can cancel; set that to 1e-9 or less, and check the answer"))
    elif big_m >= _LARGE_M:
        text = (
            f"disjunctions are written with binaries times up to {big_m:.3g}, and a solver's integer tolerance can then"
        )
        notes.append(
            Note("binaries", f"{text} let a row go unmet; tighten the variables' bounds, and check the answer")
        )
    return tuple(notes)


def _plain(name: str) -> str:
    """A name in the characters that every reader takes: `make[Café, 2]` becomes `make(Cafe_2)`."""
    name = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    name = name.replace("'", "").replace("[", "(").replace("]", ")")
    return re.sub(r"[^A-Za-z0-9_()]", "_", name)[:_LONGEST_NAME]


def _entry(name: str, key: Key) -> str:
    return name if key is None else f"{name}[{','.join(map(str, key if isinstance(key, tuple) else [key]))}]"


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """Plain names, numbered where two would be the same, and kept clear of the formats' keywords and numbers."""
    counts = Counter[str]()
    for name in map(_plain, names):
        name = f"_{name}" if _RESERVED.fullmatch(name) else name
        counts[name] += 1
        yield name if counts[name] == 1 else f"{name}#{counts[name]}"
