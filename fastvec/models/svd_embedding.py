"""Word vectors from the SVD of weighted co-occurrences (Levy, Goldberg and Dagan 2015)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fastvec.corpus import count_matrix
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.count_matrix import CountMatrix
from fastvec.corpus.sources import Source
from fastvec.corpus.weighting import CONTEXT_EXPONENT, SHIFT
from fastvec.models.cooccurrences import cooccurrences_for
from fastvec.models.svd_model import SvdModel
from fastvec.models.vector_model import VECTOR_SIZE, Fitted
from fastvec.settings import SIDE, OneOf, Real, setting, yes_or_no
from fastvec.vectors.keyed_vectors import KeyedVectors

_COUNTING = ("window", "side", "positional", "sample", "min_count", "max_vocab")


@dataclass(kw_only=True, eq=False, repr=False)
class SVDEmbedding(SvdModel):
    """A word-context matrix's left singular vectors, scaled by a power of its singular values."""

    _kind = "svd"

    vector_size: int = setting(100, VECTOR_SIZE, "Numbers in a vector.")
    window: int = setting(5, count_matrix.WINDOW, "The farthest neighbour on each side, or all.")
    side: str = setting("both", SIDE, "Which neighbours of a word are counted.")
    positional: bool = setting(False, yes_or_no, "Tell contexts apart by their offset.")
    sample: float = setting(
        1e-4,
        count_matrix.SAMPLE,
        "Thin out words that are a larger share; 0 keeps all.",
    )
    weighting: str = setting("ppmi", OneOf(("ppmi", "count", "log")), "What is made of a count.")
    shift: float = setting(1.0, SHIFT, "PPMI is lowered by the logarithm of this.")
    context_exponent: float = setting(0.75, CONTEXT_EXPONENT, "Smooths contexts' counts in PPMI.")
    eigenvalue_power: float = setting(0.0, Real(-1, 2), "Scale by singular values to this power.")

    def fit(self, source: CountMatrix | Corpus | Source) -> Self:
        """Count, weight and factorise. A `CountMatrix` brings its own way of counting."""
        settings = self._check_run()
        counts, counted = cooccurrences_for(self, source, _COUNTING, seed=self.seed)
        origin = counts._origin
        matrix = counts.weighted(
            self.weighting, shift=self.shift, context_exponent=self.context_exponent
        )._counts
        del counts
        vectors, values, _ = self._factorize(matrix, "vector_size")
        vectors *= (values ** (self.eigenvalue_power - 1)).astype(np.float32)
        wv = KeyedVectors._of_words(origin.words, vectors, origin.tokenizer)
        matrices = {"singular_values": values.astype(np.float32)}
        self._fitted = Fitted(settings | counted, [], wv, matrices)
        return self
