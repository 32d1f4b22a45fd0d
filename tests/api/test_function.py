import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.builtins import BUILTINS
from tests.language import calculate, solve


@pytest.fixture(autouse=True)
def forget_lent_functions():
    before = dict(BUILTINS)
    yield
    BUILTINS.clear()
    BUILTINS.update(before)


def test_a_function_takes_and_gives_numbers_labels_and_labelled_values():
    @fuzzydsl.function
    def blurred(number, share=0.5):
        return fuzzydsl.lr(number, share * number, share * number)

    @fuzzydsl.function(name="dearest")
    def key_of_greatest(prices):
        return max(prices, key=prices.get)

    assert calculate("[blurred(k) for k in 1..2]") == {1: (0.5, 1, 1.5), 2: (1, 2, 3)}
    assert calculate("blurred(4, share = 0.25)") == (3, 4, 5)
    assert calculate('dearest({"nut": 2, "bolt": 3})') == "bolt"


def test_a_vectorized_function_is_called_once():
    calls = []

    @fuzzydsl.function(vectorized=True)
    def hypot(a, b):
        calls.append(len(a))
        return np.hypot(a, b)

    assert calculate("[hypot(3 * k, 4 * k) for k in 1..3]") == {1: 5, 2: 10, 3: 15}
    assert calls == [3]


def test_a_failure_names_the_call_and_its_index():
    fuzzydsl.function(lambda number: 1 / number, name="reciprocal")
    with pytest.raises(fuzzydsl.ModelError, match=r"(?s)`reciprocal` failed.*where k = 0"):
        calculate("[reciprocal(k) for k in 0..1]")


def test_a_function_does_not_take_variables():
    fuzzydsl.function(lambda number: number, name="same")
    with pytest.raises(fuzzydsl.ModelError, match="takes data, not variables"):
        solve("var x\nminimize o: same(x)")


def test_a_built_in_cannot_be_replaced():
    with pytest.raises(fuzzydsl.UsageError, match="built-in"):
        fuzzydsl.function(abs)
