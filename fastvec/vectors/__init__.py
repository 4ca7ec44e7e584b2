"""Vectors by key, and the queries that they answer."""
