"""A float32 or float16 is the decimal that it prints as, however it is given."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from fuzzydsl.fuzzy.scalar import tri
from tests.language import solve

NARROW = np.array([0.7, 0.1], dtype=np.float32)
LIST = "set S\nparam p[S]: real"


@pytest.mark.parametrize(
    "data",
    [
        NARROW,
        NARROW.astype(np.float16),
        list(NARROW),
        [NARROW[0], 0.1],
        [NARROW[0], "0.1"],
        {"a": NARROW[0], "b": 0.1},
        np.ma.masked_array(NARROW),
        pd.Index(NARROW),
        pd.array(NARROW),
        *(
            pd.Series(NARROW, index).astype(kind)
            for kind in ("float32", "Float32", "float32[pyarrow]", "category")
            for index in (None, ["a", "b"])
        ),
        pd.DataFrame({"S": ["a", "b"], "p": NARROW}),
        pa.array(NARROW),
    ],
)
def test_values(data):
    found = solve(f"{LIST}\nlet n = sum(1 for s in S if p[s] >= 0.7)", p=data)
    assert (found["p"].tolist(), found["n"]) == ([0.7, 0.1], 1)


def test_one_value():
    assert solve("param h: real", h=NARROW[0])["h"] == 0.7


@pytest.mark.parametrize("index", [None, ["a", "b"]])
@pytest.mark.parametrize("kind", ["float32", "Float32", "float32[pyarrow]", "category"])
def test_beside_an_empty_cell(kind, index):
    data = pd.Series([0.7, None], index, dtype="float32").astype(kind)
    assert solve(f"{LIST} = 5", p=data)["p"].tolist() == [0.7, 5]


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame({0: NARROW, 1: [0.1, 1 / 3]}),
        [NARROW, [0.1, 1 / 3]],
        {"a": pd.Series(NARROW), "b": [0.1, 1 / 3]},
    ],
)
def test_beside_wide_floats(data):
    assert np.ravel(solve("set S, T\nparam p[S, T]: real", p=data)["p"]).tolist() == [0.7, 0.1, 0.1, 1 / 3]


def test_labels():
    model = "set S = {0.7, 0.1}\nparam p[S]: real\nlet z = p[0.1]"
    assert solve(model, p=pd.Series([1, 2], NARROW))["z"] == 2
    assert solve(model, p=pd.DataFrame([[1, 2]], columns=NARROW))["z"] == 2
    assert solve("set S\nlet z = sum(s for s in S if s == 0.7)", S=NARROW)["z"] == 0.7


def test_parquet(tmp_path):
    points = pa.array([[0.1, 0.7, 0.9]] * 2, pa.list_(pa.float32()))
    parquet.write_table(pa.table({"S": ["a", "b"], "p": NARROW, "q": points}), path := tmp_path / "t.parquet")
    found = solve(f"{LIST}\nparam q[S]: triangular", p=path, q=path)
    assert (found["p"].tolist(), found["q"]["a"]) == ([0.7, 0.1], tri(0.1, 0.7, 0.9))


def test_a_point_of_a_fuzzy_number():
    assert tri(np.float32(0.7), 1, 2).low == 0.7


def test_a_sparse_column_with_a_gap():
    frame = pd.DataFrame({"p": [0.7, np.nan]}, index=["a", "b"]).astype("Sparse[float]")
    assert solve(f"{LIST} = 9", p=frame)["p"].tolist() == [0.7, 9]
