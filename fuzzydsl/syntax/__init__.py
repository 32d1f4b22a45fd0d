"""Text to frozen nodes with spans."""
