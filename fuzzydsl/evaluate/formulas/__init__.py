"""A regression formula and a table to the data of a fit."""
