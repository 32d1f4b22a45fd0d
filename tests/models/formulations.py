"""The classical regressions as matrices for SciPy, written from their equations and not from the templates.

Each takes the design `x`, and the response's centres and spreads, and returns the optimal objective.
The unknowns are the coefficients' centres, then their spreads.
"""

import numpy as np
from scipy.optimize import linprog, lsq_linear, nnls

FREE, POSITIVE = (None, None), (0, None)


def estimate(x):
    """The matrices that give an estimate's centre, left spread and right spread from the unknowns (a, l, r)."""
    plus, minus, zero = np.maximum(x, 0), np.maximum(-x, 0), np.zeros_like(x)
    return np.hstack([x, zero, zero]), np.hstack([zero, plus, minus]), np.hstack([zero, minus, plus])


def tanaka(x, y, left, right, h=0):
    k, reach = x.shape[1], (1 - h) * np.abs(x)
    rows = np.block([[-x, -reach], [x, -reach]])
    limits = np.concatenate([-y - (1 - h) * right, y - (1 - h) * left])
    return linprog(np.r_[np.zeros(k), np.abs(x).sum(0)], rows, limits, bounds=[FREE] * k + [POSITIVE] * k).fun


def diamond(x, y, left, right):
    center, below, above = estimate(x)
    least = np.repeat([-np.inf, 0, 0], x.shape[1])
    design, target = np.vstack([center, center - below, center + above]), np.r_[y, y - left, y + right]
    return 2 * lsq_linear(design, target, (least, np.inf), method="bvls").cost


def least_absolute(x, y, left, right):
    k = x.shape[1]
    return absolute_errors(np.vstack(estimate(x)), np.r_[y, left, right], [FREE] * k + [POSITIVE] * 2 * k)


def boscovich(x, y, left, right):
    inputs = x[:, 1:] - x[:, 1:].mean(0)
    return absolute_errors(inputs, y - y.mean(), [FREE] * inputs.shape[1])


def absolute_errors(design, target, bounds):
    n, k = design.shape
    rows = np.hstack([design, np.eye(n), -np.eye(n)])
    return linprog(np.r_[np.zeros(k), np.ones(2 * n)], A_eq=rows, b_eq=target, bounds=bounds + [POSITIVE] * 2 * n).fun


def nasrabadi(x, x_spread, y, spread, omega):
    signs = np.where(np.linalg.lstsq(x, y)[0] >= 0, 1, -1)
    design = np.block([[omega**0.5 * x_spread, omega**0.5 * np.abs(x)], [(1 - omega) ** 0.5 * x * signs, 0 * x]])
    least = np.r_[np.where(x_spread.any(0), 0, -np.inf), np.zeros(x.shape[1])]
    target = np.r_[omega**0.5 * spread, (1 - omega) ** 0.5 * y]
    return 2 * lsq_linear(design, target, (least, np.inf), method="bvls").cost


def lee_tanaka_violations(x, y, unknowns, h=0, k1=1, k2=1, epsilon=1e-5):
    """The objective at a point, and by how much the point misses feasibility and the Karush-Kuhn-Tucker conditions.

    The program is convex, so a point that misses neither is the optimum.
    """
    k = x.shape[1]
    center, below, above = estimate(x)
    is_spread, errors = np.repeat([0, 1, 1], k), center @ unknowns - y
    widths = k2 * (1 - h) * (below + above).sum(0)
    objective = k1 * errors @ errors + widths @ unknowns + epsilon * is_spread @ unknowns**2
    gradient = 2 * k1 * errors @ center + widths + 2 * epsilon * is_spread * unknowns
    rows = np.vstack([(1 - h) * below - center, (1 - h) * above + center, np.eye(3 * k)[k:]])
    slack = rows @ unknowns - np.r_[-y, y, np.zeros(2 * k)]
    return objective, max(0, -slack.min()), nnls(rows[slack < 1e-6].T, gradient)[1] / np.linalg.norm(gradient)
