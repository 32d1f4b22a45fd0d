"""Working out the payoff table, which `best`, `worst` and `grade` read."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from fuzzydsl.errors import Note
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.run.compiling import compile_problem
from fuzzydsl.run.execution import NoPayoff
from fuzzydsl.run.scalarisation import Scalarisation, Unsolved
from fuzzydsl.values.payoff import Payoff

if TYPE_CHECKING:
    from fuzzydsl.run.context import Context


def payoff_of(frame: Frame, context: Context) -> Payoff:
    """The table is that of the model without the statements that read it."""
    search = Scalarisation(compile_problem(frame, omits_payoff=True), context, context.settings)
    try:
        for row, _ in enumerate(context.progress(search.payoff_rows(), "payoff table", len(search.objectives))):
            search.plan(row)
    except Unsolved as failure:
        first = search.objectives[len(search.solutions)].origin
        note = Note("payoff", f"this was found in the payoff table's row for `{first.entry_name(0)}`")
        notes = failure.run.notes if failure.run.status == "infeasible" else (*failure.run.notes, note)
        raise NoPayoff(replace(failure.run, frame=frame, notes=notes), first.span) from None
    if any(solution.status == "local" for solution in search.solutions):
        frame.note("local", "the optima of the payoff table are only known to be local")
    return search.payoff()
