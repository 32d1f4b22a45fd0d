"""What follows a verdict: conflicts, unbounded rays, other optima, ranges and shadow prices."""
