"""Finds the passages that answer a question, in files and folders."""
