"""Word vectors from the SVD of weighted co-occurrences (Levy, Goldberg and Dagan 2015)."""

from typing import Self

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.settings import SIDE, OneOf, Real, setting, yes_or_no
from fastvec._base.types import Floats, Settings
from fastvec.counts.count_matrix import SAMPLE, WINDOW, CountMatrix, cooccurrences_for
from fastvec.counts.weighting import CONTEXT_EXPONENT, SHIFT
from fastvec.engine.learned import Embedding, Shapes
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.kind import Command, declare, kind_of
from fastvec.models.svd.decomposition import ITERATIONS, truncated_svd
from fastvec.text.corpus import Source
from fastvec.vectors.keyed_vectors import keyed

_COUNTING = ("window", "side", "positional", "sample", "min_count", "max_vocab")


class SvdVectors(Embedding):
    kind = "svd"

    @staticmethod
    def shapes(settings: Settings, n_words: int, vector_size: int) -> Shapes:
        return {"singular_values": (vector_size,)}


@declare(
    SvdVectors,
    Command("svd", "Make word vectors by factorising a table of counts.", is_compared=True),
)
class SVDEmbedding(Model[SvdVectors]):
    """A word-context matrix's left singular vectors, scaled by a power of its singular values."""

    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    iterations: int = ITERATIONS(8)
    vector_size: int = common.VECTOR_SIZE(100)
    window: int | str = setting(5, WINDOW, "The farthest neighbour on each side, or all.")
    side: str = setting("both", SIDE, "Which neighbours of a word are counted.")
    positional: bool = setting(False, yes_or_no, "Tell contexts apart by their offset.")
    sample: float = setting(1e-4, SAMPLE, "Thin out words that are a larger share; 0 keeps all.")
    weighting: str = setting("ppmi", OneOf(("ppmi", "count", "log")), "What is made of a count.")
    shift: float = setting(1.0, SHIFT, "PPMI is lowered by the logarithm of this.")
    context_exponent: float = setting(0.75, CONTEXT_EXPONENT, "Smooths contexts' counts in PPMI.")
    eigenvalue_power: float = setting(0.0, Real(-1, 2), "Scale by singular values to this power.")

    wv = common.WV

    @property
    def singular_values(self) -> Floats:
        return self._learned.matrices["singular_values"]

    def fit(self, source: CountMatrix | Source) -> Self:
        """Count, weight and factorise. A `CountMatrix` brings its own way of counting."""
        settings, defaults = self._checked(), kind_of(self).defaults
        counts = cooccurrences_for(source, settings, _COUNTING, defaults, seed=self.seed)
        settings |= {name: counts.settings[name] for name in _COUNTING}
        smoothing = {name: settings[name] for name in ("shift", "context_exponent")}
        counts = inner(CountMatrix(counts).weighted(self.weighting, **smoothing))
        vectors, values, _ = truncated_svd(counts.matrix, settings, "vector_size")
        vectors *= (values ** (self.eigenvalue_power - 1)).astype(np.float32)
        wv = keyed(counts.words, vectors, counts.text_settings)
        self._inner = SvdVectors(settings, [], {"singular_values": values.astype(np.float32)}, wv)
        return self
