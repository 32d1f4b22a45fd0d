import pytest

import fuzzydsl
from fuzzydsl.run.grids import axis_of

MODEL = fuzzydsl.parse("param h: real\nparam a: triangular\nparam goal: text").resolved


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("h", "0:0.9:0.1", [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]),
        ("h", "1:3", [1, 2, 3]),
        ("h", "1:-1:-0.75", [1, 0.25, -0.5]),
        ("h", "1e-3:3e-3:1e-3", [0.001, 0.002, 0.003]),
        ("h", "0.5, 2, 1/3", [0.5, 2, "1/3"]),
        ("a", "tri(1, 2, 3),lr(2, 1, 2)", ["tri(1, 2, 3)", "lr(2, 1, 2)"]),
        ("goal", 'min,"a, b"', ["min", "a, b"]),
    ],
)
def test_values_are_labelled_as_typed(name, text, labels):
    assert [label for label, _ in axis_of(MODEL, name, text)] == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0:1:0", "do not lead"),
        ("1:0:0.1", "do not lead"),
        ("0:0.1:0.9", "do not lead"),
        ("0:1:x", "not a range"),
        ("0:1:0,1", "not a range"),
        ("1,,2", "has a gap"),
        ("0:1:1e-9", "the limit is"),
    ],
)
def test_a_slip_is_explained(text, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        axis_of(MODEL, "h", text)
