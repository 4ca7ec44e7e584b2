"""Scores of vectors on analogy and similarity sets."""

from fastvec.evaluation._analogies import AnalogyResult, analogies
from fastvec.evaluation._coherence import CoherenceResult, coherence
from fastvec.evaluation._similarity import SimilarityResult, similarity

__all__ = [
    "AnalogyResult",
    "CoherenceResult",
    "SimilarityResult",
    "analogies",
    "coherence",
    "similarity",
]
