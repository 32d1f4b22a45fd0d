"""Time limits and Ctrl-C, on models that would otherwise run for hours."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import fuzzydsl

# Market split: sharing whole items evenly on six counts at once, which defeats branch and bound.
SPLIT = """
set Count, Item
param amount[Count, Item]: real
var take[Item]: binary
minimize unfair: sum(abs(sum(amount[c, i] * (take[i] - 0.5) for i in Item)) for c in Count)
"""
AMOUNTS = np.random.default_rng(0).integers(0, 1000, (6, 50))
# Points on a sphere that repel each other, tried from many starts.
CHARGES = """
set Point = 1..30
var p[Point, 1..3]: real
constraint sphere[i in Point]: sum(p[i, k]^2 for k in 1..3) == 1
minimize energy: sum(sum((p[i, k] - p[j, k])^2 for k in 1..3)^-0.5 for i in Point for j in Point if i < j)
"""
INTERRUPTED = """
import sys, fuzzydsl
from fuzzydsl.solvers.backends.{solver} import runner
from tests.solvers.test_stopping import *

def announce(frame, event, _):
    if event == "call" and frame.f_code is runner.run_{solver}.__code__:
        sys.setprofile(None)
        print("solving", flush=True)

sys.setprofile(announce)
try:
    {solve}
except KeyboardInterrupt:
    print(fuzzydsl.parse("var x: integer <= 2.5\\nmaximize o: x").solve().objective)
"""


@pytest.mark.parametrize("solver", ["highs", "pyomo:highs"])
def test_a_time_limit_gives_the_best_answer_so_far(solver):
    result = fuzzydsl.parse(SPLIT).solve(amount=AMOUNTS, time_limit=1.5, solver=solver)
    assert (result.status, [note.code for note in result.notes]) == ("limit", ["limit"])
    assert result.objective == pytest.approx([np.abs(AMOUNTS @ (result["take"].to_numpy() - 0.5)).sum()])


def test_a_time_limit_keeps_the_best_point_of_scip():
    result = fuzzydsl.parse(SPLIT).solve(amount=AMOUNTS, time_limit=3, solver="scip")
    assert result.status == "limit"
    assert result.objective == pytest.approx([np.abs(AMOUNTS @ (result["take"].to_numpy() - 0.5)).sum()])


def test_a_time_limit_stops_ipopt():
    result = fuzzydsl.parse(CHARGES).solve(time_limit=0.5)
    assert result.status == "limit" and "time limit" in result.notes[0].text


@pytest.mark.parametrize(
    ("solver", "solve"),
    [("highs", "fuzzydsl.parse(SPLIT).solve(amount=AMOUNTS)"), ("ipopt", "fuzzydsl.parse(CHARGES).solve()")],
)
def test_ctrl_c_ends_a_solve_and_the_next_one_works(solver, solve, pytestconfig):
    command = [sys.executable, "-c", INTERRUPTED.format(solver=solver, solve=solve)]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "solving\n"
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert (child.communicate(timeout=30)[0], child.returncode) == ("[2.0]\n", 0)
        finally:
            child.kill()


@pytest.mark.parametrize("option", ["max_wall_time", "max_cpu_time"])
def test_a_time_limit_of_ipopts_own_is_a_limit(option):
    model = fuzzydsl.parse("var x[1..200]: real\nminimize z: sum(exp(x[i] - i / 9) - x[i] for i in 1..200)")
    assert model.solve(solver="ipopt", options={option: 1e-9}).status == "limit"
