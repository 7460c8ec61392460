"""Run folders and bundled readers on disk."""
