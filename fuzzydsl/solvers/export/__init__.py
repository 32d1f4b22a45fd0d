"""A problem as an LP, MPS or NL file, for another solver to read."""
