"""Scores of vectors, searches, topics and classifiers, and studies of change and bias."""

from fastvec.evaluation._analogies import AnalogyResult, analogies
from fastvec.evaluation._association import AxisResult, WEATResult, semantic_axis, weat
from fastvec.evaluation._change import change
from fastvec.evaluation._change_result import ChangeResult, WordChange
from fastvec.evaluation._choices import multiple_choice
from fastvec.evaluation._coherence import CoherenceResult, coherence
from fastvec.evaluation._compare import Trial, compare
from fastvec.evaluation._labelling import LabellingResult, LabelScores, labelling
from fastvec.evaluation._links import LinkResult, link_prediction
from fastvec.evaluation._nodes import NodeResult, node_classification
from fastvec.evaluation._probes import ProbeResult, classification, tagging
from fastvec.evaluation._recommendation import RecommendationResult, recommendation
from fastvec.evaluation._results import AccuracyResult, Result
from fastvec.evaluation._retrieval import QueryScores, RetrievalResult, retrieval
from fastvec.evaluation._sentences import sentence_similarity
from fastvec.evaluation._similarity import SimilarityResult, similarity
from fastvec.evaluation._splitting import Split, split_by_time
from fastvec.evaluation._stability import StabilityResult, stability
from fastvec.evaluation._translation import TranslationResult, translation

__all__ = [
    "AccuracyResult",
    "AnalogyResult",
    "AxisResult",
    "ChangeResult",
    "CoherenceResult",
    "LabelScores",
    "LabellingResult",
    "LinkResult",
    "NodeResult",
    "ProbeResult",
    "QueryScores",
    "RecommendationResult",
    "Result",
    "RetrievalResult",
    "SimilarityResult",
    "Split",
    "StabilityResult",
    "TranslationResult",
    "Trial",
    "WEATResult",
    "WordChange",
    "analogies",
    "change",
    "classification",
    "coherence",
    "compare",
    "labelling",
    "link_prediction",
    "multiple_choice",
    "node_classification",
    "recommendation",
    "retrieval",
    "semantic_axis",
    "sentence_similarity",
    "similarity",
    "split_by_time",
    "stability",
    "tagging",
    "translation",
    "weat",
]  # fmt: skip
