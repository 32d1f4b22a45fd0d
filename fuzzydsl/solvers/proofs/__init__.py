"""Tests of a verdict that need no solver, and trust none."""
