"""Several objectives as their reader gets them: the payoff table, the Pareto front, and each one's value in a plan."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from fuzzydsl.errors import counted
from fuzzydsl.report.tables import Block, ReportTable
from fuzzydsl.run.execution import Run
from fuzzydsl.run.running import reading
from fuzzydsl.values import coercion


def goals_of(run: Run) -> dict[str, str]:
    """Each objective's name with "min" or "max". It is empty for a model with one plain objective, or no answer."""
    model = run.frame.model
    if not (model.has_front or model.compromise) or not (run.has_answer or run.front):
        return {}
    with reading():
        objectives = (run.front.plans[0] if run.front else run).frame.objectives()
    return {name: "max" if up else "min" for name, up in zip(objectives.names, objectives.maximize, strict=True)}


def achieved_by(run: Run) -> list[float]:
    """Each objective's value in a plan."""
    with reading():
        return (coercion.numbers(run.frame.objectives().values) + 0.0).tolist()


def payoff_table(run: Run) -> ReportTable | None:
    if run.frame.data.payoff is None or not (names := list(goals_of(run))):
        return None
    return ReportTable(
        ("optimised first", *names), [names, *run.frame.data.payoff.table.T.tolist()], title="payoff table"
    )


def front_table(run: Run) -> ReportTable:
    assert run.front is not None
    plans = run.front.plans
    extent = "complete" if run.front.is_complete else "a sample" if run.status == "optimal" else "not known to be whole"
    title = f"Pareto front: {counted(len(plans), 'corner' if run.front.is_convex else 'point')}, {extent}"
    rows = ((number, *plan.objective) for number, plan in enumerate(plans, 1))
    return ReportTable.of_rows(("plan", *goals_of(run)), rows, title=title)


def objective_blocks(run: Run) -> Iterator[Block]:
    if not (goals := goals_of(run)):
        return
    if table := payoff_table(run):
        yield table
    if run.front is not None:
        yield front_table(run)
    if run.has_answer:
        columns: dict[str, list[Any]] = {"objective": list(goals), "goal": list(goals.values())}
        columns["value"] = achieved_by(run)
        if (payoff := run.frame.data.payoff) is not None:
            columns |= {"best": payoff.best.tolist(), "worst": payoff.worst.tolist()}
        yield ReportTable(tuple(columns), list(columns.values()))
