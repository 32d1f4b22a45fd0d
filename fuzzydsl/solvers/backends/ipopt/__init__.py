"""Ipopt on a lifted program, with exact derivatives, in units that follow its point."""
