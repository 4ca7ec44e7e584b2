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
    """Word vectors made by counting neighbours and factorising the counts.

    It weights a matrix of co-occurrences, and reduces that to U S V' by a truncated singular value
    decomposition (SVD). The vectors are U times a power of S. There is no learning rate to tune,
    and the result is the same on any number of threads.

    Example:
        >>> model = fastvec.SVDEmbedding(vector_size=10).fit("corpus.txt")
        >>> model.wv["king"].shape
        (10,)
    """

    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    iterations: int = ITERATIONS(8)
    vector_size: int = common.VECTOR_SIZE(100)
    window: int | str = setting(
        5,
        WINDOW,
        "The greatest distance at which a word is a neighbour, or all for the whole document.",
    )
    side: str = setting("both", SIDE, "The side of a word on which its neighbours are counted.")
    positional: bool = setting(
        False, yes_or_no, "Count a neighbour separately at each offset, so that word order matters."
    )
    sample: float = setting(
        1e-4,
        SAMPLE,
        "Skip some occurrences of words that exceed this share of the text. 0 skips none.",
    )
    weighting: str = setting(
        "ppmi",
        OneOf(("ppmi", "count", "log")),
        "How counts are weighted. ppmi is positive pointwise mutual information.",
    )
    shift: float = setting(
        1.0, SHIFT, "Subtract the logarithm of this from each PPMI, which drops weak pairs."
    )
    context_exponent: float = setting(
        0.75,
        CONTEXT_EXPONENT,
        "In PPMI, raise neighbours' totals to this power. Below 1, rare ones weigh less.",
    )
    eigenvalue_power: float = setting(
        0.0,
        Real(-1, 2),
        "Scale each dimension by its singular value to this power. 0 and 0.5 are usual.",
    )

    wv = common.WV

    @property
    def singular_values(self) -> Floats:
        """The diagonal of S: the strength of each dimension, the largest first."""
        return self._learned.matrices["singular_values"]

    def fit(self, source: CountMatrix | Source) -> Self:
        """Count co-occurrences, weight them and factorise them.

        If the matrix has a lower rank than `vector_size`, the vectors are shorter, with a warning.

        Args:
            source: A `Corpus`, anything that `Corpus` takes, or the result of
                `CountMatrix.cooccurrence`. Ready counts are used as they are, whatever the model's
                `window` and other settings for counting say.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no document has two words that are frequent enough.
            SettingError: If the counts are weighted already, or are counts by document.
        """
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
