"""A model as indexed algebra, with the crisp equivalent of each fuzzy statement. It needs no data."""
