import signal
import subprocess
import sys
import tomllib

import pytest

from fuzzydsl.cli import main
from tests.cli.commands import PLAN, PROGRAM, ROOT, Terminal, command, model_file, process
from tests.solvers.backends.test_pyomo_solvers import SPLIT


def imported_by(*arguments):
    outcome = process(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert outcome.status == 0
    return {line.split("|")[-1].strip().partition(".")[0] for line in outcome.err.splitlines()}


def test_version_is_the_projects():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert command("--version").out == f"fuzzydsl {version}\n"


def test_help_lists_every_command():
    outcome = command()
    names = {"solve", "fit", "predict", "compare", "sweep", "check", "explain", "templates", "new"}
    assert outcome.status == 0 and names <= {row[0] for row in outcome.rows if row}


def test_a_commands_summary_is_the_first_line_of_its_help():
    assert {name: main.fuzzydsl.get_command(None, name).help.splitlines()[0] for name in main.COMMANDS} == main.COMMANDS


@pytest.mark.parametrize("arguments", [["--help"], ["check", PLAN]])
def test_help_and_check_import_no_solver(arguments):
    modules = imported_by(*arguments)
    assert "click" in modules and not modules & {"pyomo", "highspy", "pandas", "matplotlib"}


def test_a_small_solve_imports_nothing_heavy():
    modules = imported_by("solve", PLAN)
    assert "pyomo" in modules
    assert not modules & {"pandas", "pyarrow", "scipy", "matplotlib", "pygments", "rich", "joblib", "openpyxl"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["slove"], "did you mean `solve`?"),
        (["plan.fuzzy"], "run `fuzzydsl solve plan.fuzzy`"),
        (["solve"], "missing argument 'MODEL'"),
        (["solve", PLAN, "--jsno"], "--json"),
        (["solve", PLAN, "--time-limit", "0"], "--time-limit"),
        (["solve", PLAN, "--time-limit", "nan"], "above 0"),
        (["solve", PLAN, "--set", "profit"], "NAME=VALUE"),
        (["solve", PLAN, "--set", "profit=1", "--set", "profit=2"], "twice"),
        (["solve", PLAN, "--set", "profit=1", "--data", "profit=p.csv"], "both --set and --data"),
        (["solve", PLAN, "--set", "proft=1"], "did you mean `profit`?"),
        (["solve", PLAN, "--data", "profit=absent.csv"], "there is no file absent.csv"),
        (["solve", PLAN, "--solver", "hihgs"], "`highs`"),
        (["solve", PLAN, "--limit", "row=5"], "did you mean `rows`?"),
        (["solve", PLAN, "--limit", "rows=many"], "give a count"),
        (["solve", PLAN, "--limit", "set_size=1"], "the limit is 1"),
    ],
)
def test_a_wrong_call_gets_a_message_and_status_2(arguments, message):
    outcome = command(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("error: ") and message in outcome.err


def test_a_bug_is_reported_without_a_traceback(monkeypatch):
    monkeypatch.setattr("fuzzydsl.cli.solve.solve_model", lambda frame: 1 / 0)
    outcome = command("solve", PLAN)
    assert outcome.status == 2 and "internal fault: ZeroDivisionError" in outcome.err
    assert "Traceback" not in outcome.err


def test_a_closed_pipe_ends_quietly(tmp_path):
    path = model_file(tmp_path, "let x[i in 1..100000] = i\nshow x")
    with subprocess.Popen([*PROGRAM, "solve", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        running.stdout.readline()
        running.stdout.close()
        assert (running.stderr.read(), running.wait(60)) == (b"", 141)


def test_a_label_that_stdout_cannot_encode_is_spelt_out(tmp_path):
    outcome = process("solve", model_file(tmp_path, 'let x = {"λ": 1}\nshow x'), PYTHONIOENCODING="latin-1")
    assert outcome.status == 0 and ["\\u03bb", "1"] in outcome.rows


def test_a_solvers_log_stays_out_of_the_json(tmp_path):
    path = model_file(tmp_path, "var x, y: real >= 0\nmaximize z: x + 2 * y\nconstraint c: x + y <= 3")
    outcome = process("solve", path, "--json", "--option", "output_flag=true")
    assert outcome.json["objective"] == [6] and "HiGHS" in outcome.err


def test_a_long_run_shows_progress_on_a_terminal_and_stops_at_ctrl_c(tmp_path):
    text = """
    model small { param k: real
      var x: real >= k
      minimize o: x }
    solve each[i in 1..200000] = small(k = i)
    let total = sum(each[i].objective for i in 1..200000)
    show total"""
    with Terminal("solve", model_file(tmp_path, text)) as terminal:
        terminal.wait_for("/199999")
        terminal.process.send_signal(signal.SIGINT)
        terminal.wait_for("interrupted")
        outcome = terminal.outcome()
    assert (outcome.status, outcome.out) == (130, "")


# HiGHS gets Ctrl-C in its first callback and carries on, as it does in presolve. Python is then slow to shut down.
UNSTOPPABLE = """
import os, signal, sys, threading, time, types
from fuzzydsl.cli.main import main
from fuzzydsl.solvers.backends.highs import runner

class Unheeded(threading.Event):
    def is_set(self):
        if not super().is_set():
            os.kill(os.getpid(), signal.SIGINT)
            self.wait()
        return False

class Lingering:
    def __del__(self, sleep=time.sleep):
        sleep(2)

signal.signal(signal.SIGINT, signal.default_int_handler)
runner.threading = types.SimpleNamespace(Event=Unheeded, Thread=threading.Thread)
sys.ps1 = Lingering()  # among the first things that Python drops
main()
"""


def test_ctrl_c_ends_cleanly_while_highs_has_yet_to_stop(tmp_path):
    path = model_file(tmp_path, SPLIT + "maximize z: -sum(abs(miss[k]) for k in Row)")
    # With an option, no short search comes before the endless one.
    line = [sys.executable, "-c", UNSTOPPABLE, "solve", path, "--option", "threads=1"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr.strip()) == (130, "", "interrupted")


def test_escape_codes_in_an_error_stay_text(tmp_path):
    outcome = command("solve", model_file(tmp_path, 'let x = {"a": 1}["\x1b[2J[bold]"]\nshow x'))
    assert outcome.status == 2 and "\x1b" not in outcome.err and "\\x1b[2J[bold]" in outcome.err
