"""A convex program: each method in turn, until a point proves itself optimal or a verdict is proved."""

from __future__ import annotations

from collections.abc import Iterator

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods.smooth.outer_approximation import relaxed_answers
from fuzzydsl.solvers.methods.smooth.search import PATIENT, TUNINGS, LocalSearch
from fuzzydsl.solvers.methods.smooth.starts import starts
from fuzzydsl.solvers.proofs.smooth import rests_on_rounding

_POLISHED = (4, 8, 16, 32)  # the rounds of cutting planes after which Newton's method is tried


def solve_convex(search: LocalSearch, hint: Floats | None) -> Answer:
    for _ in _attempts(search, hint):
        if search.ended or _is_proved(search):
            break
    if not search.ended and not search.is_settled and (far := search.incumbent.stationary):
        search.try_plain_rays(far.point)  # where a row has no interior, huge multipliers hide a slope
    search.sharpen()
    found, best = search.answer(closed=_is_proved(search)), search.best_point
    is_priced = found.status == "optimal" and search.has_objective
    if is_priced and best and best.duals is not None and rests_on_rounding(search.lifted, best.point, best.duals):
        return Answer("limit", found.values, found.objective)
    return found


def _is_proved(search: LocalSearch) -> bool:
    return (best := search.incumbent.best) is not None and best.stationary


def _attempts(search: LocalSearch, hint: Floats | None) -> Iterator[object]:
    lifted, incumbent, task = search.lifted, search.incumbent, search.task
    points = map(task.restart, starts(search.program, task.atoms, hint, convex=True))
    start = next(points)
    if task.ipopt is None:
        yield search.by_newton(lifted.start(start) if hint is None else start)
    else:
        yield search.by_ipopt(start, TUNINGS[0])
        last = incumbent.last
        search.try_linear_rows()
        yield None
        if last is not None and last.values is not None:
            yield search.by_newton(last.values, last.row_duals)
        yield search.by_ipopt(next(points), TUNINGS[1])
    search.try_plain_rays(start)
    search.try_curves(start)
    yield None
    latest = None
    for number, relaxed in enumerate(relaxed_answers(lifted, lifted.start(start), task.controls), 1):
        if relaxed.status == "infeasible":
            search.verdict = Answer("infeasible")
        elif relaxed.ray is not None and number in (1, *_POLISHED):
            search.try_ray(start, relaxed.ray)
        elif relaxed.status == "optimal":
            latest = relaxed
            if number in _POLISHED:
                _polish(search, relaxed)
        yield None
    if latest is not None:
        _polish(search, latest)
        yield None
        yield incumbent.follow([latest], 1)
    if task.ipopt is not None:
        yield search.by_ipopt(start if latest is None or latest.values is None else latest.values, PATIENT)


def _polish(search: LocalSearch, relaxed: Answer) -> None:
    assert relaxed.values is not None
    search.by_newton(relaxed.values[: search.lifted.count], relaxed.row_duals)
