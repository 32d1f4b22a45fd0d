import shutil
import subprocess
import sys


def test_every_benchmark_runs_and_agrees_with_its_peers(tmp_path, pytestconfig):
    page = shutil.copy(pytestconfig.rootpath / "docs/performance.md", tmp_path / "performance.md")
    command = [sys.executable, "-m", "benchmarks", "--smoke", "--docs", tmp_path]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "`tanaka`, 30 rows" in run.stdout and run.stdout in page.read_text("utf-8")
    assert (tmp_path / "images/time-against-rows.png").read_bytes().startswith(b"\x89PNG")
