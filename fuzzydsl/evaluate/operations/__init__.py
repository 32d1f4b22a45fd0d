"""The value of an expression: operators, indexing and calls."""
