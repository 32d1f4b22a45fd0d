"""On some nonlinear models SCIP's LP solver corrupts memory and aborts. In a child process, only that run is lost."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from multiprocessing import Pipe

from fuzzydsl.solvers.matrix import Answer

_GRACE, _ENDLESS = 5.0, 1e6  # seconds


def isolated(run: Callable[[], Answer | None], seconds: float) -> Answer | None:
    """None if it died, or ran far past its seconds."""
    if sys.platform != "linux":  # only it forks safely, and a new interpreter would cost more than most runs
        return run()
    ours, theirs = Pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # it uses none of the solvers' threads
        child = os.fork()
    if not child:
        try:
            ours.close()
            faulthandler.disable()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            threading.Thread(target=lambda: (theirs.poll(None), os._exit(0))).start()  # it must not outlive us
            theirs.send(run())
        finally:
            os._exit(0)
    theirs.close()
    try:
        answer: Answer | None = ours.recv() if ours.poll(seconds + _GRACE if seconds < _ENDLESS else None) else None
    except EOFError:
        answer = None
    finally:
        ours.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    return answer
