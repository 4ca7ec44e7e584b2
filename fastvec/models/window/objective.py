"""What a window model predicts, and from what: the part of a job that no corpus changes."""

import math
from typing import Any

import numpy as np

from fastvec._base.types import Doubles, Ids, Longs
from fastvec._core import TILE_INPUTS, AliasTable, HuffmanTree, padded_width
from fastvec.engine.divergence import Watch
from fastvec.errors import CorpusError
from fastvec.models.window.settings import Recipe
from fastvec.text.vocabulary import keep_probabilities

_OFTEN_REPEATED = 0.02  # English has about 0.01, before any subsampling
# How often each negative is used. More is faster, but harms the vectors, and fastText's most.
_NOISE_USES, _SUBWORD_NOISE_USES = 8, 4
_SPARING_RATE, _SPARING_WINDOW = 0.05, 5  # past their product, doubled steps overshoot
_TYPICAL_PATH = 16
_MAX_CHUNK_PRODUCTS = 5 * 10**8  # keeps a chunk, and so the wait after Ctrl-C, short
_MAX_CHUNK_TOKENS = 32768
_DIVERGED_LOSS = 10 * math.log(2)  # a model that guesses loses log(2) on each term


class Objective:
    """The tables of subsampling, negative sampling and hierarchical softmax for a vocabulary."""

    def __init__(self, recipe: Recipe, counts: Longs, uses: Longs) -> None:
        """The tree is built from `counts`. The rest follow `uses`, the counts in the text at hand,
        so that words which it lacks are left alone."""
        if recipe.hierarchical and len(counts) < 2:
            raise CorpusError("hierarchical softmax needs two or more words; lower min_count")
        self.recipe, self.n_words = recipe, len(counts)
        self.watch = Watch(recipe.alpha, _DIVERGED_LOSS)
        keep = keep_probabilities(uses, recipe.sample)
        self._keep = keep_thresholds(keep)
        self.centres = keep * uses  # how often each word is a centre, in an epoch
        self.output_uses: dict[str, Doubles] = {}  # and each output row a target
        self._noise = self._tree = None
        if recipe.negative:
            draws = noise_distribution(uses, recipe.ns_exponent)
            self._noise = AliasTable(draws)
            noise_uses = self.centres.sum() * recipe.negative * draws
            self.output_uses["context_vectors"] = self.centres + noise_uses
        if recipe.hierarchical:
            self._tree = HuffmanTree(counts)
            weights = self._tree.node_weights
            self.output_uses["nodes"] = self.centres.sum() * weights / weights[0]

        # A tile's gradients are all taken before any is applied, so a row that is in it many times
        # overshoots. Where a few words make up the corpus, as in small graphs, steps stay small.
        shares = self.centres / self.centres.sum()
        self._is_varied = bool(shares @ shares < _OFTEN_REPEATED)

    def largest_chunk(self, reach: int) -> int:
        n_outputs = self.recipe.negative + 1 + self.recipe.hierarchical * _TYPICAL_PATH
        width = padded_width(self.recipe.vector_size)
        products_a_token = max(reach + 1, self.recipe.n_slots) * n_outputs * width
        return max(1, min(_MAX_CHUNK_TOKENS, _MAX_CHUNK_PRODUCTS // products_a_token))

    def job_arguments(self, has_subwords: bool = False) -> dict[str, Any]:
        unused = "hierarchical", "sample", "ns_exponent"  # which the tables stand for
        return {name: each for name, each in vars(self.recipe).items() if name not in unused} | {
            "n_words": self.n_words,
            "keep": self._keep,
            "noise": self._noise,
            "noise_uses": _SUBWORD_NOISE_USES if has_subwords else _NOISE_USES,
            "tree": self._tree,
            "tile_inputs": TILE_INPUTS if self._is_varied else 2,
            # Sparing negatives makes fastText's vectors worse.
            "spares_negatives": self._can_double_steps() and not has_subwords,
        }

    def _can_double_steps(self) -> bool:
        windows = max(1, self.recipe.window / _SPARING_WINDOW)
        return self._is_varied and self.recipe.alpha * windows <= _SPARING_RATE


def keep_thresholds(probabilities: Doubles) -> Ids:
    """Out of 2^31, up to the first word after the thinned ones: so few stay in the cache."""
    n_thinned = np.flatnonzero(probabilities < 1).max(initial=-1) + 1
    return (probabilities[: n_thinned + 1] * 2**31).astype(np.uint32)


def noise_distribution(counts: Longs, exponent: float) -> Doubles:
    log_weights = np.where(counts > 0, exponent * np.log(np.maximum(counts, 1)), -np.inf)
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())
