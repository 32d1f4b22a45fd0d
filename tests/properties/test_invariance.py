import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzydsl
from tests.language import solve

ROWS = 9
templates = st.sampled_from(["tanaka", "lee_tanaka", "diamond", "least_absolute", "it2_lad", "boscovich", "peters"])
names = st.text("abcxyzαβ漢_", min_size=2, max_size=4)


def observations(seed):
    random = np.random.default_rng(seed)
    u, v = random.normal(size=(2, ROWS))
    return pd.DataFrame({"u": u, "v": v, "y": 3 + 2 * u - v + random.normal(size=ROWS)})


@settings(max_examples=30)
@given(
    templates, st.integers(0, 1000), st.permutations(range(ROWS)), st.lists(names, min_size=3, max_size=3, unique=True)
)
def test_a_fit_ignores_the_order_of_rows_and_terms_and_the_names_of_columns(template, seed, order, headers):
    model, frame = fuzzydsl.load(template), observations(seed)
    u, v, y = headers
    other = model.fit(frame.iloc[order].set_axis(headers, axis=1), f"{y} ~ {v} + {u}")
    assert other.objective == pytest.approx(model.fit(frame, "y ~ u + v").objective, rel=1e-7)


@settings(max_examples=30)
@given(st.permutations(range(8)), st.lists(names, min_size=6, max_size=6, unique=True))
def test_a_model_ignores_the_order_of_its_statements_and_their_names(order, words):
    statements = [
        "set {0} = 1..2",
        "param {1}[{0}]: triangular = [tri(20, 25, 28), tri(50, 60, 80)]",
        "param {2}[{0}]: triangular = [tri(1.8, 2, 2.5), tri(6, 7, 9)]",
        "param {3}[{0}]: triangular = [tri(2.5, 3, 4), tri(4, 5, 5.5)]",
        "var {4}[{0}]: integer >= 0",
        "maximize {5} by expected: sum({1}[p] * {4}[p] for p in {0})",
        "constraint stock: necessity(sum({2}[p] * {4}[p] for p in {0}) <= tri(380, 400, 430)) >= 0.8",
        "constraint labour: possibility(sum({3}[p] * {4}[p] for p in {0}) <= 420) >= 0.6",
    ]
    assert solve("\n".join(statements[k] for k in order).format(*words)).objective == [3767]
