"""HiGHS on plain arrays: conditioning, strategies chosen by shape, checks of optimality, and diagnosis."""
