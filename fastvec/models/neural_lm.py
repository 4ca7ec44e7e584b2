"""The feed-forward neural language model (Bengio et al. 2003)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from fastvec._ngrams import START
from fastvec.corpus.corpus import Corpus, as_corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Splitter
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.native import NativeFile
from fastvec.language.counts import tally
from fastvec.language.lexicon import Ids, Lexicon
from fastvec.memory import require_memory
from fastvec.models.language_model import LanguageModel
from fastvec.models.vector_model import (
    VECTOR_SIZE,
    Callbacks,
    IterativeModel,
    Shapes,
    checked_callbacks,
)
from fastvec.settings import Positive, Real, Whole, inherited, setting, thread_count, yes_or_no
from fastvec.threads import blas_threads
from fastvec.training.network import Network
from fastvec.training.network_task import NetworkTask, starting_weights
from fastvec.vectors.encoding import read_source
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.search import Doubles, Floats

_MOST_HELD_OUT = 100_000  # tokens


@dataclass(kw_only=True, eq=False, repr=False)
class NeuralLM(IterativeModel, LanguageModel):
    """Predicts each word from the vectors of the few before it. Rarer words become "<unk>"."""

    _kind = "nnlm"

    max_vocab: int | None = inherited(IterativeModel, "max_vocab", 10_000)
    epochs: int = inherited(IterativeModel, "epochs", 6, "Passes over the corpus, at most.")
    order: int = setting(5, Whole(2, 100), "The predicted word and those before it.")
    vector_size: int = setting(100, VECTOR_SIZE, "Numbers in a word's vector.")
    hidden_size: int = setting(128, VECTOR_SIZE, "Units in the hidden layer.")
    direct: bool = setting(False, yes_or_no, "Also connect the vectors straight to the output.")
    alpha: float = setting(0.004, Positive(), "Adam's first learning rate, which falls to zero.")
    batch_size: int = setting(512, Whole(1, 2**16), "Predictions in a step.")
    dropout: float = setting(0.1, Real(0, 0.9), "The share of inputs and hidden units left out.")
    weight_decay: float = setting(0.1, Real(0), "Weights shrink by this times the rate, each step.")
    holdout: float = setting(
        0.05, Real(0, 0.5), "Without validation text, the share of sentences kept to stop by."
    )

    @property
    def _n_blas_threads(self) -> int:
        """They spin while they wait, so more than there are CPUs only slow one another."""
        return min(self._n_threads, thread_count(None))

    def _layer_shapes(self, n_words: int) -> dict[str, tuple[int, int]]:
        n_inputs = (self.order - 1) * self.vector_size
        return {
            "hidden": (self.hidden_size, n_inputs + 1),
            "output": (n_words - 1, self.hidden_size + self.direct * n_inputs + 1),
        }

    def _memory_needs(self, vector_size: int, hidden_size: int, max_vocab: int) -> dict[str, int]:
        n_inputs = (self.order - 1) * vector_size
        a_word = vector_size + hidden_size + self.direct * n_inputs
        return {
            "the weights and Adam's averages": 12 * (max_vocab * a_word + hidden_size * n_inputs)
        }

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        return {**self._layer_shapes(n_words)}

    def fit(
        self,
        source: Corpus | Source,
        *,
        validation: Corpus | Source | None = None,
        callbacks: Callbacks = None,
    ) -> Self:
        """Train as `Word2Vec.fit` does, until the loss on held-out text rises, and keep the weights
        of the best epoch. That text is `validation`, or else some of the source's sentences."""
        settings, hooks = self._check_run(), checked_callbacks(callbacks)
        corpus, random = as_corpus(source, self.workers), np.random.default_rng(self.seed)
        lexicon = Lexicon.of(corpus, "word", self.min_count, self.max_vocab)
        text = lexicon.frame(corpus._stream, keeps_empty=False).text
        counts = tally(text, n_words := len(lexicon.index))
        if validation is None:
            text, held_out = _hold_out(text, self.holdout, random)
        else:
            stream = read_source(lexicon.tokenizer, validation, self._n_threads)
            if len(held_out := lexicon.frame(stream, keeps_empty=False).text) == 0:
                raise CorpusError("the validation text has no words")

        sizes = {"vector_size": self.vector_size, "hidden_size": self.hidden_size}
        require_memory(self._memory_needs, **sizes, max_vocab=n_words)
        shapes = {"words": (n_words, self.vector_size)} | self._layer_shapes(n_words)
        network = Network(starting_weights(shapes, counts, random))
        shared = ("alpha", "batch_size", "dropout", "weight_decay", "epochs")
        task = NetworkTask(network, text, held_out, random, **{n: settings[n] for n in shared})

        def unpack(weights: dict[str, Floats]) -> tuple[KeyedVectors, None]:
            parts = lexicon.index, weights.pop("words"), counts.astype(np.int64), lexicon.tokenizer
            return KeyedVectors._assemble(*parts), None

        with blas_threads(self._n_blas_threads):
            return self._train(task, unpack, settings, hooks, [])

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        model = super()._from_native(file, splitter)
        file.tensor("vectors", np.float32, None, model.vector_size)
        model._lexicon.check_markers(file.name)
        return model

    @property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.wv._index, self.wv._tokenizer)

    @property
    def _network(self) -> Network:
        if self.wv.vector_size != self._learned.settings["vector_size"]:
            raise SettingError("wv was given vectors of another size, which the network cannot use")
        return Network(self._learned.matrices | {"words": self.wv.vectors})

    def _log_probabilities(self, text: Ids) -> Floats:
        with blas_threads(self._n_blas_threads):
            return self._network.losses(text) / np.float32(-math.log(10))

    def _distribution(self, context: Ids) -> Doubles:
        network = self._network
        (scores,) = network.scores(network.contexts(context, np.array([len(context)])))
        powers = np.exp(scores.astype(np.float64) - scores.max())
        return np.insert(powers / powers.sum(), START, 0)


def _hold_out(text: Ids, share: float, random: np.random.Generator) -> tuple[Ids, Ids]:
    """The sentences to train on, and a random share that is held out."""
    lengths = np.diff(np.flatnonzero(text == START), append=len(text))
    n_held = int(len(lengths) * min(share, _MOST_HELD_OUT / len(text)))
    is_held = np.repeat(random.permutation(len(lengths)) < n_held, lengths)
    return text[~is_held], text[is_held]
