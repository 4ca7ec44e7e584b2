"""Text, read once, as a vocabulary and a flat stream of ids."""
