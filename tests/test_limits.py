"""A slip that asks for too much is refused at once, in a process with little memory and time."""

import resource
import subprocess
import sys

import pytest

import fuzzydsl
from tests.language import calculate

SETS = "set S = 1..100000\n"
SLIPS = {
    "set_size": "set S = 1..10^12\nvar x[S]",
    "rows": SETS + "let a = sum(1 for i in S, j in S, k in S)\nshow a",
    "rows, with a filter": SETS + "var x[i in S, j in S, k in S if i < j]",
    "rows, nested": SETS + "let a = sum(sum(i * j for j in S) for i in S)\nshow a",
    "rows, in ranges": SETS + "let a[i in S] = sum(j for j in 1..i)\nshow a",
    "rows, as a default": SETS + "param p[S, S] = 0\nshow p",
    "columns": "set S = 1..7000\nvar x[S, S]: it2 trapezoidal",
    "calls": "def f0(a) = a\n"
    + "".join(f"def f{k + 1}(a) = f{k}(a) + f{k}(a + 1)\n" for k in range(39))
    + "let z = f39(1)\nshow z",
    "nesting": f"let a = {'(' * 10_000}1{')' * 10_000}",
    "nesting, of signs": f"let a = {'-' * 10_000}1",
    "nesting, of choices": f"let a = {'1 if true else ' * 10_000}1",
}


def cap_the_process():
    resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("slip", SLIPS)
def test_it_is_refused_with_the_limits_name(slip, tmp_path):
    (path := tmp_path / "slip.fuzzy").write_text(SLIPS[slip])
    command = [sys.executable, "-m", "fuzzydsl", "solve", path]
    ended = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_the_process)
    assert ended.returncode == 2
    assert f"--limit {slip.split(',')[0]}=N" in ended.stderr


def test_a_huge_model_file_is_not_read(tmp_path):
    with (path := tmp_path / "huge.fuzzy").open("wb") as file:
        file.truncate(3_000_000_000)
    with pytest.raises(fuzzydsl.ModelError, match="--limit model_size=N"):
        fuzzydsl.load(path)


def test_a_limit_can_be_raised():
    deep = f"{'(' * 300}1{')' * 300}"
    with pytest.raises(fuzzydsl.ModelError, match="the limit is 200"):
        calculate(deep)
    with fuzzydsl.with_limits(nesting=400):
        assert calculate(deep) == 1


def test_a_long_sum_is_not_nesting():
    assert calculate(" + ".join(["1"] * 2000)) == 2000
