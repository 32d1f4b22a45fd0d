"""Peers whose requirements clash with ours or are large. Each runs in an environment of its own, made on first use."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import venv
from collections.abc import Mapping
from pathlib import Path

from benchmarks.measuring import Timing


def timed_apart(script: str, packages: list[str], data: Mapping[str, object]) -> Timing:
    """The script reads its data as JSON, and prints its own seconds and its answer last."""
    home = Path(sys.prefix, "peers", packages[0])
    python = home / "bin" / "python"
    if not python.exists():
        venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        command = [python, Path(__file__).parent / "peers" / script]
        ended = subprocess.run(command, input=json.dumps(data), cwd=folder, check=True, capture_output=True, text=True)
    return Timing(*json.loads(ended.stdout.splitlines()[-1]))
