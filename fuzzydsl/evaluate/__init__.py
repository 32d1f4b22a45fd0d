"""A syntax tree to values and rows."""
