"""From files, tfds and the hub to examples and word vectors."""
