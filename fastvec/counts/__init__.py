"""Sparse counts of words near words and in documents, and their weightings."""
