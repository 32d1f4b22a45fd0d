"""Large sums go a batch of rows at a time. Here the sizes at which they start to are made tiny."""

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.crisp import buffer, sparse
from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.evaluate.operations import batches
from fuzzydsl.evaluate.statements import declarations


@pytest.fixture
def shrink(monkeypatch):
    """Gives the list of the buffers that are then made for batches."""

    def apply():
        made = []
        monkeypatch.setattr(batches, "BATCH_TERMS", 20)
        monkeypatch.setattr(batches, "CrispBuffer", lambda count: made.append(count) or buffer.CrispBuffer(count))
        monkeypatch.setattr(sparse, "_BATCH_ENTRIES", 30)
        for module in (sparse, buffer, declarations):
            monkeypatch.setattr(module, "LARGE", 40)
        return made

    return apply


def observations(with_zeros):
    random = np.random.default_rng(0)
    x = random.uniform(-2, 5, (53, 2))
    x[:10] = np.abs(x[:10])  # so that the first batch swaps no ends
    x[random.random(x.shape) < 0.2 * with_zeros] = 0
    y = 20 + x @ [1.0, -2.0] + random.normal(size=53)
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y, "l": y - 1 - x[:, 0] ** 2, "u": y + random.random(53)})


@pytest.mark.parametrize("with_zeros", [False, True])
@pytest.mark.parametrize(
    ("template", "response", "inputs"),
    [
        ("tanaka", "y", {}),
        ("tanaka", "tri(l, y, u)", {"h": 0.5}),
        ("diamond", "tri(l, y, u)", {}),
        ("least_squares", "y", {"weights": np.arange(53) % 3}),
        ("it2_lad", "it2(trap(y - 1, y, y, y + 1), trap(l, y, y, u + 1))", {}),
    ],
)
def test_a_fit_is_the_same_in_batches(shrink, template, response, inputs, with_zeros):
    def fit():
        return fuzzydsl.load(template).fit(observations(with_zeros), f"{response} ~ a + b", **inputs)

    whole = fit()
    made = shrink()
    batched = fit()
    assert made and batched.status == "optimal"
    assert batched.objective == pytest.approx(whole.objective, rel=1e-13)


def test_a_product_of_known_numbers_is_numpys(shrink):
    made, random = shrink(), np.random.default_rng(1)
    a, x = random.normal(size=(37, 4)), random.normal(size=4)
    text = "set I, J\nparam a[I, J]\nparam x[J]\nlet b[i in I] = sum(a[i, j] * x[j] for j in J)\nshow b"
    assert fuzzydsl.parse(text).solve(a=a, x=x)["b"].to_numpy() == pytest.approx(a @ x)
    assert made == [37]


def test_later_rows_may_have_many_more_terms(shrink):
    made = shrink()
    text = """
    set I = 1..40
    var x[1..50]: real >= 0 <= 1
    let a[i in I, j in 1..2] = 1 * j
    let some[i in I, j in 1..2] = sum(x[k] for k in 1..50 if k == 1 or i > 10)
    let total[i in I] = sum(a[i, j] * some[i, j] for j in 1..2)
    maximize all: sum(total[i] for i in I)
    """
    assert fuzzydsl.parse(text).solve().objective == pytest.approx((3 * (10 + 30 * 50),))
    assert made


def test_products_that_make_atoms_or_curves_are_not_batched(shrink):
    made = shrink()
    text = """
    let a[i in 1..30, j in 1..2] = tri(i, i + 1, i + 2)
    let b[j in 1..2] = tri(1, 2, 4)
    let c[i in 1..30] = sum(a[i, j] * b[j] for j in 1..2)
    let top = high(c[30])
    show top
    """
    assert fuzzydsl.parse(text).solve()["top"] == 2 * 32 * 4
    assert not made


def test_an_error_in_a_late_batch_names_its_indices(shrink):
    shrink()
    text = """
    let a[i in 1..40, j in 1..2 if i != 33 or j == 1] = 1
    let x[j in 1..2] = 1 * j
    let b[i in 1..40] = sum(a[i, j] * x[j] for j in 1..2)
    show b
    """
    with pytest.raises(fuzzydsl.ModelError, match=r"(?s)no entry for 33, 2.*i = 33, j = 2"):
        fuzzydsl.parse(text).solve()


def test_only_large_parts_keep_their_entries_in_a_stack(shrink):
    shrink()
    dense = np.random.default_rng(2).normal(size=(22, 3))
    large, small = SparseRows.from_dense(dense[:20]), SparseRows.from_dense(dense[20:])
    whole = SparseRows.stack_shared([large, small])
    assert np.array_equal(whole.dense(3), dense) and np.array_equal(large.dense(3), dense[:20])
    assert np.shares_memory(whole.weights, large.weights) and not np.shares_memory(whole.weights, small.weights)
