"""Results as tables, JSON, pictures, HTML and LaTeX."""
