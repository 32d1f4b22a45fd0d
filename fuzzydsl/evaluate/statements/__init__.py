"""The value of each declaration, and the rows of each constraint."""
