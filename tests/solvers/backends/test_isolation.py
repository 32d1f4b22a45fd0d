import os
import signal
import sys
from math import inf

import pytest

from fuzzydsl.solvers.backends.scip import isolation
from fuzzydsl.solvers.backends.scip.isolation import isolated
from fuzzydsl.solvers.matrix import Answer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere SCIP runs in this process")


def test_the_answer_comes_back():
    assert isolated(lambda: Answer("limit", bound=3.5), inf) == Answer("limit", bound=3.5)


def test_a_run_that_dies_gives_no_answer():
    assert isolated(lambda: os.kill(os.getpid(), signal.SIGKILL), inf) is None


def test_a_run_that_hangs_is_ended_by_a_time_limit(monkeypatch):
    monkeypatch.setattr(isolation, "_GRACE", 0.0)
    assert isolated(signal.pause, 0.01) is None


def test_ctrl_c_ends_the_run(tmp_path):
    def run():
        (tmp_path / "child").write_text(str(os.getpid()))
        os.kill(os.getppid(), signal.SIGINT)
        signal.pause()

    with pytest.raises(KeyboardInterrupt):
        isolated(run, inf)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "child").read_text()), 0)
