"""Typed settings, read from YAML. Nothing here imports TensorFlow."""
