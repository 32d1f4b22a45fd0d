"""A least-cost flow from its two files, by hand and in linopy."""

from __future__ import annotations

from pathlib import Path

import highspy
import numpy as np
import pandas as pd
from scipy import sparse

# Leaves out the search for dependent equations, which takes most of HiGHS's time on a network.
_NO_SEARCH = {"presolve_rule_off": 1024}
SETTINGS = (_NO_SEARCH, {"presolve": "off"})


def by_hand(folder: Path, options: dict[str, object]) -> float:
    arcs, nodes = pd.read_csv(folder / "arcs.csv"), pd.read_csv(folder / "nodes.csv")
    count, places = len(arcs), pd.Index(nodes["node"])
    ends = np.append(places.get_indexer(arcs["src"]), places.get_indexer(arcs["dst"]))
    rows = sparse.csr_array((np.repeat([1.0, -1.0], count), (ends, np.tile(np.arange(count), 2))), (len(nodes), count))
    supply = nodes["supply"].to_numpy(float)
    highs = highspy.Highs()
    highs.silent()
    highs.passModel(
        count, len(nodes), rows.nnz, highspy.MatrixFormat.kRowwise, highspy.ObjSense.kMinimize, 0.0,
        arcs["cost"].to_numpy(float), np.zeros(count), arcs["cap"].to_numpy(float), supply, supply,
        rows.indptr.astype(np.int32), rows.indices.astype(np.int32), rows.data, np.zeros(count, dtype=np.int32),
    )  # fmt: skip
    for name, value in options.items():
        highs.setOptionValue(name, value)
    highs.run()
    return highs.getObjectiveValue()


def in_linopy(folder: Path) -> float:
    """With the solver's own settings, as linopy comes."""
    import linopy
    from pyomo.common.tee import capture_output

    arcs = pd.read_csv(folder / "arcs.csv").rename_axis("arc")
    supply = pd.read_csv(folder / "nodes.csv", index_col="node")["supply"]
    model = linopy.Model()
    flow = model.add_variables(lower=0, upper=arcs["cap"], name="flow")
    out, into = ((1 * flow).groupby(arcs[end].rename("node").to_xarray()).sum() for end in ("src", "dst"))
    model.add_constraints(out - into == supply.sort_index().to_xarray())
    model.add_objective((flow * arcs["cost"]).sum())
    with capture_output(capture_fd=True):
        model.solve("highs", io_api="direct", output_flag=False)
    return model.objective.value
