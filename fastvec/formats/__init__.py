"""Bytes to plain arrays and back, a file for each format. Nothing here knows a model class."""
