"""Finds the passages that answer a question, in files and folders."""

from tfbidaf.collection.collection import LIKELY, Collection, Result

__all__ = ["LIKELY", "Collection", "Result"]
