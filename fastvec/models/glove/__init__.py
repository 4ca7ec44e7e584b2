"""GloVe (Pennington, Socher and Manning 2014)."""

from fastvec.models.glove.model import GloVe

__all__ = ["GloVe"]  # released pickles look for it here
