"""A quadratic form that is never negative, as a sum of squares."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import SINGULAR
from fuzzydsl.solvers.reductions.whitening import CollinearError

ROUNDING = 1e-12  # of an eigenvalue, relative to the largest
_MOST_NOISE = 1e-6  # in a basis, beyond which a flat direction cannot be told from a shallow one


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
    """The same for the sum over i of (left[i] . x)(right[i] . x), where the last entry of x is 1.

    Multiplying out would square the factors' condition, and so lose the powers of a year. The form is built on an
    orthogonal basis of the factors instead.
    """
    sizes = np.linalg.norm([left, right], axis=2, keepdims=True)
    if not (counts := sizes.all(axis=0)[:, 0]).any():
        return None
    left, right, balance = left[counts], right[counts], np.sqrt(sizes[0, counts] / sizes[1, counts])
    factors = np.vstack([left / balance, right * balance])
    scale = np.linalg.norm(factors[:, :-1], axis=0)
    units = np.where(scale > 0, scale, 1)
    basis, singular, directions = np.linalg.svd(factors[:, :-1] / units, full_matrices=False)
    if not (rank := np.count_nonzero(singular > SINGULAR * singular[0])):
        return None
    basis, constants, noise = basis[:, :rank], factors[:, -1], SINGULAR * singular[0] / singular[rank - 1]
    origin = (constants @ basis / singular[:rank]) @ directions[:rank] / units
    rest = constants - basis @ (constants @ basis)
    rest -= basis @ (rest @ basis)
    if (length := np.linalg.norm(rest)) > min(noise, _MOST_NOISE) * np.linalg.norm(constants):
        basis = np.column_stack([basis, rest / length])
        noise += 1e-15 * np.linalg.norm(constants) / length  # what is left of large constants has their rounding
    form = basis[: len(left)].T @ basis[len(left) :]
    eigenvalues, vectors = np.linalg.eigh((form + form.T) / 2)
    if eigenvalues[0] < -noise or not (kept := eigenvalues > noise).any():
        return None
    root = (np.sqrt(eigenvalues[kept]) * vectors[:, kept]).T
    if kept.all():
        return root @ (basis.T @ factors)
    if noise > _MOST_NOISE:
        raise CollinearError
    # Rounding must not give the variables a hold on a constant square, or an intercept one on a variance.
    turn, holds, _ = np.linalg.svd(root[:, :rank])
    root = turn.T @ root @ (basis.T @ np.column_stack([factors[:, :-1], rest]))
    root[np.count_nonzero(holds > noise) :, :-1] = 0.0
    root[:, :-1] *= np.linalg.norm(root[:, :-1], axis=0) > noise * scale
    root[:, -1] += root[:, :-1] @ origin  # only now, since large constants would magnify that rounding
    return root
