"""A result as strict JSON."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from fuzzydsl.errors import Note
from fuzzydsl.fuzzy.scalar import FuzzyNumber
from fuzzydsl.report.sensitivity import duals_of, ranges_of
from fuzzydsl.run.conflicts import Conflict
from fuzzydsl.run.execution import Run
from fuzzydsl.values.plain import plain

FORMAT = 1


def result_object(run: Run) -> dict[str, Any]:
    """A calculation has no class and no solver."""
    solution = run.solution
    content: dict[str, Any] = {
        "format": FORMAT,
        "status": run.status,
        "class": solution and solution.problem_class,
        "solver": solution and solution.solver,
        "objective": run.objective,
        "notes": run.notes,
        "values": {name: plain(value)[0] for name, value in run.values.items()},
    }
    if run.status == "infeasible":
        content["conflict"] = list(map(_conflict, run.conflict))
    if (ranges := ranges_of(run)) is not None:
        content["ranges"] = list(map(vars, ranges))
    if (duals := duals_of(run)) is not None:
        content["duals"] = list(map(vars, duals))
    return content


def json_text(content: Mapping[str, Any]) -> str:
    """A fuzzy number is its points. A number that is not finite is null."""
    return json.dumps(_strict(content), allow_nan=False)


def _conflict(member: Conflict) -> dict[str, Any]:
    place = {"file": member.span.source.name, "line": member.span.line}
    return {"constraint": member.constraint, "index": member.index, **place, "part": member.part, "bound": member.bound}


def _strict(item: Any) -> Any:
    if isinstance(item, float):
        return item + 0.0 if math.isfinite(item) else None
    match item:
        case str() | int() | None:
            return item
        case FuzzyNumber() if item.lower_points is None:
            return list(map(_strict, item.points))
        case FuzzyNumber():
            return {"lower": _strict(item.lower_points), "upper": _strict(item.points)}
        case list() | tuple():
            return list(map(_strict, item))
        case Mapping():
            return {str(label): _strict(each) for label, each in item.items()}
        case Note():
            return asdict(item)
        case np.ndarray() | np.generic():
            return _strict(item.tolist())
    return item
