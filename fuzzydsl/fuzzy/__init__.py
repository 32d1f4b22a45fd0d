"""Fuzzy numbers, cuts, summaries, clustering and inference. No labels and no syntax."""
