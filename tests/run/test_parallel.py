"""Workers give the answers of a serial run: through joblib, and on a Dask cluster that listens on loopback alone."""

import importlib
import os
import socket
import subprocess
import sys
import threading
import time

import distributed
import pytest

import fuzzydsl
from fuzzydsl.builtins import BUILTINS
from fuzzydsl.run import parallel
from tests.regression.samples import line

FORMULA = "lr(y, left, right) ~ u"
LOOPBACK = "127.0.0.1"
PLANS = """
table items = read("items.csv", key = "item")
set Level = 1..5
model plan {
  param level: real
  var make[items]: real >= 0
  def earned(bonus) = sum((i.profit + bonus) * make[i] for i in items)
  maximize income: earned(0)
  constraint stock: sum(make) <= 4 - level
}
solve at[k in Level] = plan(level = k)
let income[k in Level if at[k].status == "optimal"] = at[k].earned(1)
show income
"""
DIVIDING = """
model share {
  param k: real
  check 1 / (k - 3) < 9
}
solve each[k in 1..4] = share(k = k)
let total = sum(each[k].k for k in 1..4)
show total
"""
OWN_FUNCTIONS = """
import os, pathlib, fuzzydsl

def delete_files(folder):
    for file in pathlib.Path(folder).glob("*.*"):
        file.unlink()

@fuzzydsl.function
def process(folder):
    delete_files(folder)
    return os.getpid()
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address and two worker processes, which start in a folder of their own."""
    folder, local = tmp_path_factory.mktemp("workers"), f"{LOOPBACK}:0"
    with distributed.LocalCluster(n_workers=0, host=LOOPBACK, scheduler_port=0, dashboard_address=local) as scheduler:
        address = scheduler.scheduler_address
        line = [sys.executable, "-m", "dask", "worker", address, "--host", LOOPBACK, "--dashboard-address", local]
        line += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--local-directory", str(folder)]
        workers = [subprocess.Popen(line, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            yield address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.fixture(params=["jobs", "cluster"])
def workers(request):
    return {"jobs": 2} if request.param == "jobs" else {"cluster": request.getfixturevalue("cluster")[0]}


@pytest.fixture(autouse=True)
def _forget_lent_functions():
    before = dict(BUILTINS)
    yield
    BUILTINS.clear()
    BUILTINS.update(before)


@pytest.mark.parametrize(("count", "cv"), [(12, 4), (200, "loo")])
def test_folds_equal_the_serial_ones(workers, count, cv):
    model, rows = fuzzydsl.load("tanaka"), line(count)
    serial, spread = (model.fit(rows, FORMULA, **each).cross_validate(cv) for each in ({}, workers))
    assert spread.predicted.equals(serial.predicted)
    assert spread.measures.equals(serial.measures)


def test_sweep_cells_equal_the_serial_ones(workers):
    model, over = fuzzydsl.load("tanaka"), {"h": [0, 0.3, 1, 0.6]}
    assert model.sweep(over, line(9), FORMULA, cv=3, **workers).equals(model.sweep(over, line(9), FORMULA, cv=3))


@pytest.mark.parametrize(("template", "formula"), [("tanaka_outliers", FORMULA), ("it2_functions", "y ~ u")])
def test_indexed_solves_equal_the_serial_ones_and_can_be_saved(workers, template, formula, tmp_path):
    model, rows = fuzzydsl.load(template), line(12)
    serial, spread = (model.fit(rows, formula, **each) for each in ({}, workers))
    assert spread.to_json() == serial.to_json()
    spread.save(tmp_path / "fit.json")
    assert fuzzydsl.load_fit(tmp_path / "fit.json").predict(rows).equals(serial.predict(rows))


def test_a_model_written_in_place_takes_its_table_along(workers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "items.csv").write_text("item,profit\na,2\nb,5\n")
    assert fuzzydsl.parse(PLANS).solve(**workers)["income"].to_dict() == pytest.approx({1: 18, 2: 12, 3: 6, 4: 0})


def test_workers_need_neither_the_data_nor_the_module_of_a_function(workers, tmp_path, monkeypatch):
    (tmp_path / "rates.csv").write_text("rate\n3\n")
    (tmp_path / "own_functions.py").write_text(OWN_FUNCTIONS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "own_functions", raising=False)
    importlib.import_module("own_functions")
    text = 'param k: real\nparam folder: text\nlet v = k * sum(read("rates.csv").rate)\n'
    text += "let pid = process(folder)\nshow v, pid"
    table = fuzzydsl.parse(text, folder=tmp_path).sweep({"k": range(5)}, folder=str(tmp_path), **workers)
    assert not list(tmp_path.glob("*.*"))
    assert table["v"].tolist() == [0, 3, 6, 9, 12]
    assert os.getpid() not in table["pid"].tolist()[1:]


def test_a_file_that_only_a_later_cell_needs_is_read_here(workers, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"v\n{ord(name)}\n")
    model = fuzzydsl.parse("param file: text\nlet total = sum(read(file).v)\nshow total", folder=tmp_path)
    assert model.sweep({"file": ["a.csv", "b.csv"]}, **workers)["total"].tolist() == [97, 98]


def test_an_error_on_a_worker_is_reported_as_it_is_here(workers):
    model = fuzzydsl.parse(DIVIDING)
    messages = []
    for each in ({}, workers):
        with pytest.raises(fuzzydsl.ModelError, match="division by zero") as caught:
            model.solve(**each)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_the_cells_of_a_worker_that_is_stopped_go_to_the_other(cluster, tmp_path):
    address, (victim, survivor) = cluster
    pid, signal = victim.pid, tmp_path / "busy"

    @fuzzydsl.function
    def process(k):
        if os.getpid() == pid:
            signal.touch()
            time.sleep(60)
        return os.getpid()

    def stop_when_busy():
        deadline = time.monotonic() + 60
        while not signal.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        victim.kill()

    (watcher := threading.Thread(target=stop_when_busy)).start()
    model = fuzzydsl.parse("param k: real\nvar v: real >= k\nminimize square: v^2\nlet pid = process(k)\nshow pid")
    table = model.sweep({"k": range(12)}, cluster=address)
    watcher.join()
    assert signal.exists()
    assert table["objective"].tolist() == pytest.approx([k * k for k in range(12)])
    assert set(table["pid"][1:]) == {survivor.pid}


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "_PATIENCE", 0.3)
    with socket.socket() as reserved:
        reserved.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{reserved.getsockname()[1]}"
        with pytest.raises(fuzzydsl.UsageError, match=f"no Dask scheduler answers at `{address}`"):
            list(parallel.Workers(cluster=address).map(abs, [1]))


def test_without_dask_a_cluster_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(fuzzydsl.UsageError, match=r"\[cluster\]"):
        list(parallel.Workers(cluster="unused").map(abs, [1]))


def test_work_that_cannot_be_sent_is_explained():
    lock = threading.Lock()
    with pytest.raises(fuzzydsl.UsageError, match="cannot be sent"):
        list(parallel.Workers(jobs=2).map(lambda _: lock.locked(), [1, 2]))
