"""linopy, through its direct interface to HiGHS, which writes no file."""

from __future__ import annotations

import linopy
import pandas as pd
import xarray as xr
from pyomo.common.tee import capture_output

from benchmarks.fits import design


def tanaka(frame: pd.DataFrame) -> float:
    matrix = design(frame)
    x = xr.DataArray(matrix, {"obs": range(len(matrix)), "term": range(matrix.shape[1])})
    y = xr.DataArray(frame["y"].to_numpy(), {"obs": x["obs"]})
    model = linopy.Model()
    center = model.add_variables(coords=[x.indexes["term"]], name="center")
    spread = model.add_variables(lower=0, coords=[x.indexes["term"]], name="spread")
    middle, reach = center @ x, spread @ abs(x)
    model.add_constraints(middle + reach >= y)
    model.add_constraints(middle - reach <= y)
    model.add_objective(spread @ abs(x).sum("obs"))
    with capture_output(capture_fd=True):
        model.solve("highs", io_api="direct", output_flag=False)
    return model.objective.value
