"""The text of cells as numbers, truths or labels, parsed a column at a time and only when it is read."""
