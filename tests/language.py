"""Running small models in tests."""

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.run.running import reading, settled
from fuzzydsl.values.plain import plain


def solve(text, **data):
    return fuzzydsl.parse(text).solve(**data)


def bare(item):
    """Fuzzy numbers as tuples of points, so that results compare with literals."""
    if isinstance(item, fuzzydsl.FuzzyNumber):
        return item.points if item.lower_points is None else {"lower": item.lower_points, "upper": item.points}
    if isinstance(item, dict):
        return {label: bare(value) for label, value in item.items()}
    return item


def value(result, name):
    with reading():
        return bare(plain(settled(result.run.frame, name))[0])


def calculate(expression, preamble="", **data):
    return value(solve(f"{preamble}\nlet answer = {expression}", **data), "answer")


def close(expected, tolerance=1e-9):
    if isinstance(expected, dict):
        return {label: close(item, tolerance) for label, item in expected.items()}
    if isinstance(expected, bool | str) or any(isinstance(item, str) for item in np.ravel(np.array(expected, object))):
        return expected
    return pytest.approx(expected, abs=tolerance)
