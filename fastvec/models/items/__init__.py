"""Vectors of products and other items, and recommendations from them."""
