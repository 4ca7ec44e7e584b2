"""Searching documents by their words or by mean vectors, and fusing several searches."""
