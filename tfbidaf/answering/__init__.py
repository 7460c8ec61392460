"""From raw text to answers."""
