"""Seeded regression data, and fuzzydsl's side of each fit. No peer is imported here, as memory is measured here."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

import fuzzydsl

INPUTS = [f"x{number}" for number in range(1, 11)]
IT2_POINTS = ["l1", "l2", "l3", "l4", "u1", "u2", "u3", "u4"]
_RESPONSES = {"it2_lad": "it2(trap(l1, l2, l3, l4), trap(u1, u2, u3, u4))", "least_absolute": "tri(u1, y, u4)"}


def observations(count: int) -> pd.DataFrame:
    """Ten inputs of either sign, and a response whose noise grows with them."""
    random = np.random.default_rng(0)
    x = random.uniform(-2, 10, (count, len(INPUTS)))
    y = 100 + x @ random.normal(size=len(INPUTS)) + random.normal(size=count) * (1 + 0.05 * np.abs(x).sum(axis=1))
    return pd.DataFrame(x, columns=INPUTS).assign(y=y)


def fuzzy_observations(count: int) -> pd.DataFrame:
    """The same, with nested trapezoids about the response."""
    frame = observations(count)
    steps = np.random.default_rng(1).uniform(0.2, 2, (2, count, 4)).cumsum(axis=2)
    below, above = frame["y"].to_numpy()[:, None] - steps[0], frame["y"].to_numpy()[:, None] + steps[1]
    frame[IT2_POINTS] = np.hstack([below[:, [2, 0]], above[:, [0, 2]], below[:, [3, 1]], above[:, [1, 3]]])
    return frame


def design(frame: pd.DataFrame) -> np.ndarray:
    return np.column_stack([np.ones(len(frame)), frame[INPUTS]])


def formula(template: str) -> str:
    return f"{_RESPONSES.get(template, 'y')} ~ {' + '.join(INPUTS)}"


def fit(template: str, data: pd.DataFrame | Path) -> float:
    result = fuzzydsl.load(template).fit(data, formula(template))
    assert result.status == "optimal", result.status
    return result.objective[0]
