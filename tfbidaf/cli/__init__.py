"""The commands: thin wrappers that import TensorFlow only once their arguments are good."""
