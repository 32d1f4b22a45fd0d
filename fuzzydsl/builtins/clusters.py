"""Clustering of labelled rows."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzydsl.builtins.matrices import full_matrix
from fuzzydsl.builtins.registry import Matrix, builtin
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError
from fuzzydsl.fuzzy import clustering
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import on_sets
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.merging import concatenate
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Value, expand

_FAMILY = "Clusters"


@builtin(_FAMILY)
def fcm(rows: Matrix, clusters: Sets, m: Floats | None = None, starts: int = clustering.STARTS) -> Value:
    """The centres of fuzzy c-means with the fuzzifier `m` (2 by default), by cluster and column. It keeps the best
    of several fixed starts and sorts the centres, so the order of the rows does not matter."""
    return _centers(rows, clusters, m, lambda table, count, fuzzifier: clustering.fcm(table, count, fuzzifier, starts))


@builtin(_FAMILY)
def fcm_grades(row: Matrix, centers: Matrix, m: Floats | None = None) -> Array:
    """The grade of a row in each cluster. The grades sum to 1."""
    (clusters, columns), means = full_matrix(centers)
    values = Array.of(on_sets(row.leaves(), [columns]))
    if values.keys is not None:
        raise ModelError("the row lacks some columns of the centres", help="give the centres the row's columns alone")
    count = max(len(row), len(centers), 1 if m is None else len(m))
    points = np.broadcast_to(coercion.numbers(values.cells).reshape(len(row), -1), (count, columns.size))
    grades = clustering.fcm_grades(
        points, means[0] if len(means) == 1 else means, 2.0 if m is None else expand(m, count)
    )
    return Array((clusters,), grades.ravel(), base=np.arange(count) * clusters.size)


@builtin(_FAMILY)
def kmeans(rows: Matrix, clusters: Sets, starts: int = clustering.STARTS) -> Value:
    """The centres of k-means, found and ordered as those of `fcm`."""
    return _centers(rows, clusters, None, lambda table, count, _: clustering.kmeans(table, count, starts))


def _centers(rows: Group, clusters: Sets, m: Floats | None, find: Callable[[Floats, int, float], Floats]) -> Value:
    fuzzifiers = np.array([2.0]) if m is None else m
    results = []
    for case in range(max(len(rows), len(clusters), len(fuzzifiers))):
        (_, columns), table = full_matrix(rows.take(np.array([case % len(rows)])))
        members = (clusters if len(clusters) == 1 else clusters.take(np.array([case]))).single()
        found = find(table[0], members.size, float(fuzzifiers[case % len(fuzzifiers)]))
        results.append(Array((members, columns), found.ravel()))
    return concatenate(results)
