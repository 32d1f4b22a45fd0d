"""Ipopt on plain arrays and smooth atoms: exact derivatives, scaling, starts, and what its endings mean."""
