"""On some nonlinear models SCIP's LP solver corrupts memory and aborts. In a child process, only that run is lost."""

from __future__ import annotations

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from multiprocessing import Pipe

from fuzzydsl.solvers.matrix import Answer


def isolated(run: Callable[[], Answer | None]) -> Answer | None:
    """None if it died. Only Linux forks safely, and a new interpreter would cost more than most runs."""
    if sys.platform != "linux":
        return run()
    ours, theirs = Pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # it uses none of the solvers' threads
        child = os.fork()
    if not child:
        try:
            ours.close()
            threading.Thread(target=lambda: (theirs.poll(None), os._exit(0))).start()  # it must not outlive us
            theirs.send(run())
        finally:
            os._exit(0)
    theirs.close()
    try:
        answer: Answer | None = ours.recv()
    except EOFError:
        answer = None
    finally:
        ours.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    return answer
