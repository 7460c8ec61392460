"""Serves a reader and a collection over HTTP, with a page to ask them from."""
