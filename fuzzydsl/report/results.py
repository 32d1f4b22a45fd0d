"""A result as its reader gets it: the status, what was asked for, and then the notes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from fuzzydsl.crisp.problem import Label, Problem
from fuzzydsl.errors import Note, counted
from fuzzydsl.regression.trials import Trial
from fuzzydsl.report.objectives import objective_blocks
from fuzzydsl.report.sensitivity import Dual, SensitivityRange, duals_of, ranges_of
from fuzzydsl.report.shown import shown_groups, value_blocks
from fuzzydsl.report.tables import Block, ReportTable, cell_text
from fuzzydsl.run.conflicts import Conflict
from fuzzydsl.run.execution import Run

_SOLVERS = {"highs": "HiGHS", "ipopt": "Ipopt"}


def result_blocks(run: Run, further: Iterable[Block] = (), more_notes: Iterable[Note] = ()) -> list[Block]:
    """`further` blocks, such as a fit's measures, stand between the values and the notes."""
    shown = [block for values, key in shown_groups(run) for block in value_blocks(values, key)]
    lines = [line for block in shown if not isinstance(block, ReportTable) for line in block]
    tables = [block for block in shown if isinstance(block, ReportTable)]
    blocks: list[Block] = [
        [status_line(run), *_objective_lines(run), *_gap_lines(run), *lines],
        *objective_blocks(run),
        *tables,
        *further,
    ]
    if run.conflict:
        blocks.append(_conflict_table(run.conflict))
    if ranges := ranges_of(run):
        blocks.append(_entry_table("ranges over all optima", ranges))
    if duals := duals_of(run):
        blocks.append(_entry_table("shadow prices", duals))
    return [*blocks, note_lines([*run.notes, *more_notes])]


def status_line(run: Run) -> str:
    line = f"{run.frame.model.name}: {run.status}"
    if run.problem is None or run.solution is None:
        return line
    solver = _SOLVERS.get(run.solution.solver, run.solution.solver)
    return f"{line} ({run.solution.problem_class}, {size_text(run.problem)}, {solver})"


def size_text(problem: Problem) -> str:
    """Crisp columns and rows that stand for what was written; those that a solver adds do not count."""
    columns = sum(variable.stop - variable.start for variable in problem.variables)
    rows = sum(len(block.body) for block in problem.rows if not block.structural)
    return f"{counted(columns, 'variable')}, {counted(rows, 'constraint')}"


def note_lines(notes: Iterable[Note]) -> list[str]:
    return [f"note: {note.text}" for note in notes]


def entry_name(name: str, index: Sequence[Label]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def objective_name(run: Run) -> str:
    """The objective's name, with its ranking. A changed Pyomo model may have another objective than the file."""
    node = run.frame.model.objective
    solved = (
        run.problem.priorities[0].origin.name if run.problem and run.problem.priorities else node.name if node else ""
    )
    return f"{solved} by {node.by.name}" if node and node.by and node.name == solved else solved


def open_gap(run: Run | Trial) -> dict[str, float | None]:
    """The bound and the gap as cells of a table, which needs them only where the optimum is not proved."""
    if run.bound is None or run.status == "optimal":
        return {}
    return {"bound": run.bound, "gap": None if run.gap == math.inf else run.gap}


def _objective_lines(run: Run) -> list[str]:
    if not run.objective or run.frame.model.has_front or not (name := objective_name(run)):
        return []
    return [f"{name} = {cell_text(run.objective if len(run.objective) > 1 else run.objective[0])}"]


def _gap_lines(run: Run) -> list[str]:
    if (bound := run.bound) is None:
        return []
    gap = run.gap
    return [f"bound = {cell_text(bound)}" + ("" if gap is None or gap == math.inf else f", gap = {100 * gap:.3g}%")]


def _conflict_table(conflict: Sequence[Conflict]) -> ReportTable:
    rows = [
        (
            entry_name(member.constraint, member.index),
            ", ".join(filter(None, [member.part, member.bound and f"{member.bound} bound"])),
            f"{member.span.source.name}:{member.span.line}",
        )
        for member in conflict
    ]
    title = "this cannot hold:" if len(rows) == 1 else "these cannot all hold:"
    return _without_blank_parts(ReportTable.of_rows(("constraint", "part", "line"), rows, 3, title))


def _entry_table(title: str, entries: Sequence[SensitivityRange] | Sequence[Dual]) -> ReportTable:
    kind, _, *headers = vars(entries[0])
    rows = ((entry_name(name, index), *rest) for name, index, *rest in (vars(entry).values() for entry in entries))
    return _without_blank_parts(ReportTable.of_rows((kind, *headers), rows, 2, title))


def _without_blank_parts(table: ReportTable) -> ReportTable:
    (name, _, *headers), (names, parts, *columns) = table.headers, table.columns
    return table if any(parts) else ReportTable((name, *headers), (names, *columns), table.keys - 1, table.title)
