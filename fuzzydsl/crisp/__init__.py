"""Sparse affine expressions, atoms and the crisp problem."""
