"""Vectorised NumPy, passed straight to highspy."""

from __future__ import annotations

import highspy
import numpy as np
import pandas as pd
from scipy import optimize, sparse

from benchmarks.fits import IT2_POINTS, design

INF = np.inf
# Pairs of an it2 trapezoid's points, lower layer first, that must ascend.
_ORDER = np.array([(4, 5), (4, 0), (0, 1), (5, 1), (1, 2), (2, 6), (2, 3), (6, 7), (3, 7)])


def loaded(
    cost: np.ndarray, lower: np.ndarray, matrix: sparse.sparray, floors: np.ndarray, ceilings: np.ndarray
) -> highspy.Highs:
    rows, count = sparse.csr_array(matrix), len(cost)
    highs = highspy.Highs()
    highs.silent()
    highs.passModel(
        count, rows.shape[0], rows.nnz, highspy.MatrixFormat.kRowwise, highspy.ObjSense.kMinimize, 0.0,
        cost, lower, np.full(count, INF), floors, ceilings, rows.indptr, rows.indices, rows.data,
        np.zeros(count, dtype=np.int32),
    )  # fmt: skip
    return highs


def optimum(highs: highspy.Highs, **options: object) -> float | None:
    for name, value in options.items():
        highs.setOptionValue(name, value)
    highs.run()
    return highs.getObjectiveValue() if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal else None


def tanaka(frame: pd.DataFrame) -> float | None:
    """Columns: centres, then spreads."""
    x, y, endless = design(frame), frame["y"].to_numpy(), np.full(len(frame), INF)
    cost = np.append(np.zeros(x.shape[1]), np.abs(x).sum(axis=0))
    matrix = np.block([[x, np.abs(x)], [x, -np.abs(x)]])
    lower = np.repeat([-INF, 0], x.shape[1])
    return optimum(loaded(cost, lower, matrix, np.append(y, -endless), np.append(endless, y)))


def diamond(frame: pd.DataFrame) -> float:
    """Bounded least squares on one input. Columns: centres, left spreads, then right spreads."""
    x = np.column_stack([np.ones(len(frame)), frame["x1"]])
    above, below, none = np.maximum(x, 0), np.minimum(x, 0), np.zeros_like(x)
    matrix = np.block([[x, -above, below], [x, none, none], [x, -below, above]])
    points = frame[["u1", "y", "u4"]].to_numpy().T.ravel()
    return 2 * optimize.lsq_linear(matrix, points, (np.repeat([-INF, 0, 0], 2), INF), "bvls").cost


def it2_lad(frame: pd.DataFrame, solver: str, time_limit: float = INF) -> float | None:
    """The primal LP. Columns: eight points for each term, then the two parts of each residual."""
    x, points = design(frame), frame[IT2_POINTS].to_numpy().ravel()
    eye, mirror = np.eye(8), sparse.csr_array(np.eye(8)[[3, 2, 1, 0, 7, 6, 5, 4]])
    fitted = sparse.kron(np.maximum(x, 0), sparse.eye(8), "csr") + sparse.kron(np.minimum(x, 0), mirror, "csr")
    order = sparse.kron(sparse.eye(x.shape[1]), sparse.csr_array(eye[_ORDER[:, 1]] - eye[_ORDER[:, 0]]), "csr")
    parts, sizes = sparse.eye(len(points)), [fitted.shape[1], 2 * len(points)]
    matrix = sparse.block_array([[fitted, -parts, parts], [order, None, None]])
    floors, ceilings = (np.append(points, np.full(order.shape[0], end)) for end in (0, INF))
    highs = loaded(np.repeat([0, 1 / 8], sizes), np.repeat([-INF, 0], sizes), matrix, floors, ceilings)
    return optimum(highs, solver=solver, time_limit=time_limit)


def transport(lanes: pd.DataFrame, plants: pd.DataFrame, shops: pd.DataFrame) -> highspy.Highs:
    """The crisp equivalent, worked out on paper: expected costs, and cuts of the limits."""
    cost = (lanes["least"] + 2 * lanes["usual"] + lanes["most"]).to_numpy() / 4
    supply = (0.8 * plants["least"] + 0.2 * plants["usual"]).to_numpy()
    demand = (0.1 * shops["least"] + 0.9 * shops["usual"]).to_numpy()
    sources = pd.Index(plants["plant"]).get_indexer(lanes["plant"])
    sinks = pd.Index(shops["shop"]).get_indexer(lanes["shop"]) + len(plants)
    places = np.append(sources, sinks).astype(np.int32), np.tile(np.arange(len(lanes), dtype=np.int32), 2)
    matrix = sparse.coo_array((np.ones(2 * len(lanes)), places), (len(plants) + len(shops), len(lanes)))
    floors, ceilings = np.append(np.full(len(plants), -INF), demand), np.append(supply, np.full(len(shops), INF))
    return loaded(cost, np.zeros(len(lanes)), matrix, floors, ceilings)
