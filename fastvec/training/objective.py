"""What a window model predicts, and from what: the part of a job that no corpus changes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._core import TILE_INPUTS, AliasTable, HuffmanTree, padded_width
from fastvec.corpus.vocabulary import keep_probabilities
from fastvec.errors import CorpusError
from fastvec.training import sampling
from fastvec.training.divergence import Watch

_OFTEN_REPEATED = 0.02  # English has about 0.01, before any subsampling
# Of each negative. Twice as many cost skip-gram 0.003 in score, and fastText 0.013.
_NOISE_USES, _SUBWORD_NOISE_USES = 8, 4
_TYPICAL_PATH = 16
_MAX_CHUNK_PRODUCTS = 5 * 10**8  # keeps a chunk, and so the wait after Ctrl-C, short
_MAX_CHUNK_TOKENS = 32768
_DIVERGED_LOSS = 10 * math.log(2)  # a model that guesses loses log(2) on each term


@dataclass(frozen=True)
class Recipe:
    """A model's settings, as the engine sees them."""

    combination: str  # of a centre's input rows: "separate", "average" or "concatenate"
    window: int  # 0 if words are not inputs
    side: str
    shrinks: bool
    width: int
    negative: int  # 0 without negative sampling
    hierarchical: bool
    sample: float
    ns_exponent: float
    alpha: float
    min_alpha: float
    epochs: int
    seed: int

    @property
    def n_slots(self) -> int:
        """How many input rows an output row is as wide as."""
        return 2 * self.window + 1 if self.combination == "concatenate" else 1

    @property
    def watch(self) -> Watch:
        return Watch(self.alpha, _DIVERGED_LOSS)


class Objective:
    """The tables of subsampling, negative sampling and hierarchical softmax for a vocabulary."""

    def __init__(self, recipe: Recipe, counts: NDArray[np.int64], uses: NDArray[np.int64]) -> None:
        """The tree is built from `counts`. The rest follow `uses`, the counts in the text at hand,
        so that words which it lacks are left alone."""
        if recipe.hierarchical and len(counts) < 2:
            raise CorpusError("hierarchical softmax needs two or more words; lower min_count")
        self.recipe, self.n_words = recipe, len(counts)
        keep = keep_probabilities(uses, recipe.sample)
        self._keep = sampling.keep_thresholds(keep)
        self.centres = keep * uses  # how often each word is a centre, in an epoch
        self.output_uses: dict[str, NDArray[np.float64]] = {}  # and each output row a target
        self._noise = self._tree = None
        if recipe.negative:
            draws = sampling.noise_distribution(uses, recipe.ns_exponent)
            self._noise = AliasTable(draws)
            noise_uses = self.centres.sum() * recipe.negative * draws
            self.output_uses["context_vectors"] = self.centres + noise_uses
        if recipe.hierarchical:
            self._tree = HuffmanTree(counts)
            self.output_uses["nodes"] = (
                self.centres.sum() * self._tree.node_weights / self._tree.node_weights[0]
            )

        # A tile's gradients are all taken before any is applied, so a row that is in it many times
        # overshoots. Where a few words make up the corpus, as in small graphs, tiles stay small.
        shares = self.centres / self.centres.sum()
        self._tile_inputs = TILE_INPUTS if shares @ shares < _OFTEN_REPEATED else 2

    def largest_chunk(self, reach: int) -> int:
        n_outputs = self.recipe.negative + 1 + self.recipe.hierarchical * _TYPICAL_PATH
        width = padded_width(self.recipe.width)
        products_a_token = max(reach + 1, self.recipe.n_slots) * n_outputs * width
        return max(1, min(_MAX_CHUNK_TOKENS, _MAX_CHUNK_PRODUCTS // products_a_token))

    def job_arguments(self, has_subwords: bool = False) -> dict[str, Any]:
        shared = [
            "combination",
            "window",
            "side",
            "shrinks",
            "width",
            "negative",
            "alpha",
            "min_alpha",
            "epochs",
            "seed",
        ]
        return {name: getattr(self.recipe, name) for name in shared} | {
            "n_words": self.n_words,
            "keep": self._keep,
            "noise": self._noise,
            "noise_uses": _SUBWORD_NOISE_USES if has_subwords else _NOISE_USES,
            "tree": self._tree,
            "tile_inputs": self._tile_inputs,
        }
