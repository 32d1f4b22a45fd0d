"""A quadratic form that is never negative, as a sum of squares."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import SINGULAR

ROUNDING = 1e-12  # of an eigenvalue, relative to the largest


def root_of_form(form: Floats) -> Floats | None:
    """R with R'R = Q, or None if Q is not positive semidefinite. A unit diagonal makes the test blind to units."""
    diagonal = form.diagonal()
    if (diagonal < 0).any() or form[diagonal == 0].any():
        return None
    scale = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    eigenvalues, vectors = np.linalg.eigh(form / np.outer(scale, scale))
    if eigenvalues[0] < -ROUNDING * eigenvalues[-1]:
        return None
    kept = eigenvalues > SINGULAR * eigenvalues[-1]
    return np.sqrt(eigenvalues[kept])[:, None] * vectors.T[kept] * np.sqrt(diagonal)


def root_of_products(left: Floats, right: Floats) -> Floats | None:
    """The same for the sum over i of (left[i] . x)(right[i] . x), if that is 0 only where all the factors are.

    Multiplying out would square the factors' condition, and so lose the powers of a year. The form is built on an
    orthogonal basis of the factors instead.
    """
    sizes = np.linalg.norm([left, right], axis=2, keepdims=True)
    sizes[sizes == 0] = 1.0
    balance = np.sqrt(sizes[0] / sizes[1])
    factors = np.vstack([left / balance, right * balance])
    scale = np.linalg.norm(factors, axis=0)
    basis, singular, vectors = np.linalg.svd(factors / np.where(scale > 0, scale, 1), full_matrices=False)
    if not (kept := singular > SINGULAR * singular[0]).any():
        return None
    form = basis[: len(left), kept].T @ basis[len(left) :, kept]
    eigenvalues, turned = np.linalg.eigh((form + form.T) / 2)
    if eigenvalues[0] <= SINGULAR * singular[0] / singular[kept][-1]:  # the rounding of the basis
        return None
    return (np.sqrt(eigenvalues) * turned).T @ (singular[:, None] * vectors * scale)[kept]
