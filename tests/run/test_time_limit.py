"""The time limit covers evaluation. The clock here moves a second each time that a model calls `slow`."""

import time

import pytest

import fuzzydsl
from fuzzydsl import limits


@pytest.fixture
def calls(monkeypatch):
    made = []
    monkeypatch.setattr(limits, "monotonic", lambda: time.monotonic() + len(made))

    @fuzzydsl.function
    def slow(number):
        made.append(number)
        return number

    return made


STEPS = " + ".join(f"slow({k})" for k in range(1, 201))


@pytest.mark.parametrize(
    "text",
    [
        f"let total = {STEPS}\nshow total",
        f"var x: real >= 0\nminimize z: x\nconstraint c: x >= {STEPS}",
        f"var x: real >= 0\nminimize z: x\nlet total = x + {STEPS}\nshow total",
        f"check {STEPS} > 0\nlet one = 1",
        f"var x, y: real >= 0 <= 1\nminimize a: x\nminimize b: y\nconstraint c: x + y <= {STEPS}",
        f"model inner {{\nvar x: real >= 0\nminimize z: x + {STEPS}\n}}\nsolve r = inner()\nlet v = r.x\nshow v",
    ],
    ids=["calculation", "constraint", "shown", "check", "front", "inner solve"],
)
def test_evaluation_stops(text, calls):
    result = fuzzydsl.parse(text).solve(time_limit=30)
    assert result.status == "limit" and "limit" in [note.code for note in result.notes]
    assert 20 < len(calls) < 60
    assert "time limit" in repr(result) and '"limit"' in result.to_json()


def test_a_result_can_be_read_after_its_time(calls):
    result = fuzzydsl.parse(f"let total = {STEPS}\nlet one = 1\nshow one").solve(time_limit=30)
    assert (result.status, result["total"]) == ("solved", 20100)
