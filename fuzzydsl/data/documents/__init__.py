"""The text of documents, and counts of the words in it."""

from fuzzydsl.data.documents.folders import read_documents

__all__ = ["read_documents"]
