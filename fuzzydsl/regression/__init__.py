"""Fit, predict, measures and cross-validation, for any regression template."""
