"""Files, cells, frames and documents to values."""
