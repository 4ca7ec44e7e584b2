"""Graphs, and vectors of their nodes."""
