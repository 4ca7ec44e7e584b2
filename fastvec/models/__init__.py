"""A file for each model: its settings, its arrays, and which kernel trains them."""
