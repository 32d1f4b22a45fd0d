"""Running the command line in tests: in this process, in one of its own, or on a terminal."""

import io
import json
import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from fuzzydsl.cli.main import run

ROOT = Path(__file__).parents[2]
PLAN = ROOT / "examples" / "production" / "plan.fuzzy"
PROGRAM = [sys.executable, "-m", "fuzzydsl"]
CONFLICT = "var x: real\nconstraint a: x >= 5\nconstraint b: x <= 3\n"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(word):
            raise ValueError(f"{word} is not JSON")

        return json.loads(self.out, parse_constant=refuse)

    @property
    def rows(self):
        return [line.split() for line in self.out.splitlines()]


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = run(list(map(str, arguments)))
    return Outcome(status, out.getvalue(), err.getvalue())


def process(*arguments, **environment):
    line = [*PROGRAM, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120, env=os.environ | environment)
    return Outcome(done.returncode, done.stdout, done.stderr)


def model_file(folder, text):
    path = folder / "model.fuzzy"
    path.write_text(text, encoding="utf-8")
    return path


class Terminal:
    """A process whose stdin and stderr are a terminal, and whose stdout is a pipe."""

    def __init__(self, *arguments):
        self.master, slave = pty.openpty()
        line, environment = [*PROGRAM, *map(str, arguments)], os.environ | {"TERM": "xterm"}
        self.process = subprocess.Popen(line, stdin=slave, stderr=slave, stdout=subprocess.PIPE, env=environment)
        os.close(slave)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        os.close(self.master)

    def wait_for(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.master], [], [], 60)[0], f"waited for {text!r} after {self.unread!r}"
            self.unread += os.read(self.master, 4096)
        self.unread = self.unread.partition(text.encode())[2]

    def answer(self, prompt, keys):
        self.wait_for(prompt)
        os.write(self.master, keys.encode())

    def interrupt(self, prompt):
        """Ctrl-C once the process sleeps: Python leaves a signal unhandled if it comes just before a blocking read."""
        self.wait_for(prompt)
        while Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(") ")[2].startswith("R"):
            time.sleep(0.01)
        self.process.send_signal(signal.SIGINT)

    def outcome(self):
        out = self.process.stdout.read().decode()
        return Outcome(self.process.wait(60), out, "")
