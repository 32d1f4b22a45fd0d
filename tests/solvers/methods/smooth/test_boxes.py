"""The interval search must never lose a point: each box around one keeps it, and has a bound below it."""

import numpy as np
import pytest

from fuzzydsl.solvers.methods.smooth.boxes import Boxes
from tests.language import solve

TERMS = ["{a} * {b}", "{a}^3", "{a}^4", "{a}^2", "1 / {a}", "{a}^(-2)", "exp({a})", "sqrt({a})", "log({a})", "{a}^1.5"]


def term(random, depth):
    if not depth:
        return f"({random.integers(1, 4)} * {random.choice(list('xyz'))} + ({random.integers(-2, 3)}))"
    a, b = (term(random, random.integers(depth)) for _ in range(2))
    return f"({random.choice([-3, -0.5, 0.01, 2])} * {random.choice(TERMS).format(a=a, b=b)})"


class _SeenError(Exception):
    pass


@pytest.mark.parametrize("seed", range(40))
def test_no_point_is_lost(seed, monkeypatch):
    random = np.random.default_rng(seed)
    objective = " + ".join(term(random, 2) for _ in range(3))

    def stop(boxes, rounds):
        raise _SeenError(boxes)

    monkeypatch.setattr(Boxes, "search", stop)
    monkeypatch.setattr("fuzzydsl.solvers.methods.smooth.spatial._by_ipopt", lambda *_: None)
    monkeypatch.setattr("fuzzydsl.solvers.methods.smooth.search.LocalSearch._examined", lambda *_: None)
    with pytest.raises(_SeenError) as seen:
        solve(f"var x, y, z >= -3 <= 3\nminimize o: x * y + {objective}\nconstraint c: x * z + y^3 <= 1")
    boxes = seen.value.args[0]
    lifted, intervals, variables = boxes.lifted, boxes.intervals, boxes.variables
    with np.errstate(all="ignore"):
        for _ in range(100):
            values = np.zeros(lifted.count)
            values[variables] = random.uniform(-3, 3, len(variables))
            point = lifted.completed(values)
            activity, linear = lifted.linear.rows.dot(point), lifted.linear
            holds = (linear.row_lower - 1e-12 <= activity) & (activity <= linear.row_upper + 1e-12)
            if not holds.all() or not np.abs(point).max() < 1e100:
                continue
            loss, room = linear.objective_at(point), 1e-13 * np.abs(linear.cost) @ np.abs(point)
            lower, upper = intervals.lower[None].copy(), intervals.upper[None].copy()
            for ends, sign in ((lower, -1), (upper, 1)):
                ends[0, variables] = values[variables] + sign * 10 ** random.uniform(-3, 0.5, len(variables))
            lower, upper = intervals.tightened(lower, upper, loss + room, 8)
            assert ((lower[0, variables] <= values[variables]) & (values[variables] <= upper[0, variables])).all()
            assert boxes.least(lower, upper)[0] <= loss + room


def test_a_branch_may_have_no_term_left():
    text = "var x >= 0 <= 2\nvar z: binary\nmaximize o: min(exp(0.3 * b * x) for b in [1, 0, 2])"
    assert solve(text).objective == pytest.approx([1])
