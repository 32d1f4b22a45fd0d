"""What the tests of the templates share: where the data are, and results as arrays."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fuzzydsl

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SOLVERS = ["highs", "ipopt", "pyomo:highs"]

template = cache(fuzzydsl.load)


def example(name, **data):
    return template(EXAMPLES / f"{name}.fuzzy").solve(**data)


def reference(name, *keys):
    return pd.read_csv(Path(__file__).parent / "data" / f"{name}.csv", index_col=list(keys))


def near(expected, tolerance=1e-5):
    return pytest.approx(np.asarray(expected, dtype=float), abs=tolerance)


def entries(values):
    return np.array(list(values), dtype=float)


def points(numbers):
    return np.array([number.points for number in numbers])


def spreads(numbers):
    """A row of centre, left spread and right spread for each number."""
    return np.array([(number.center, number.left, number.right) for number in numbers])


def five_points(number):
    return np.array([number.low, number.lower.low, number.center, number.lower.high, number.high])


def with_intercept(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


def notes(result, code=None):
    return " ".join(note.text for note in result.notes if code in (None, note.code))
