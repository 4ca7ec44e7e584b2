"""The feed-forward neural language model (Bengio et al. 2003)."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.settings import Positive, Real, Whole, setting, yes_or_no
from fastvec._base.threads import blas_threads
from fastvec._base.types import Doubles, Floats, Ids, Settings, Splitter
from fastvec._ngrams import START
from fastvec.engine.learned import Embedding, Shapes
from fastvec.engine.run import Callbacks, RunOptions
from fastvec.engine.warm_start import RunStart
from fastvec.errors import SettingError
from fastvec.formats.native import NativeFile
from fastvec.models import common
from fastvec.models.kind import Command, declare
from fastvec.models.language.base import LanguageModel
from fastvec.models.language.lexicon import Lexicon
from fastvec.models.language.network import Network
from fastvec.models.language.network_trainer import NetworkTrainer, layer_shapes
from fastvec.text.corpus import Source


class LearnedNetwork(Embedding):
    kind = "nnlm"

    @staticmethod
    def shapes(settings: Settings, n_words: int, vector_size: int) -> Shapes:
        return {"vectors": (n_words, settings["vector_size"]), **layer_shapes(settings, n_words)}

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        (learned := super().read(file, settings, tokenizer)).lexicon.check_markers(file.name)
        return learned

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.words.keys, self.text_settings)

    @property
    def _network(self) -> Network:
        return Network(self.matrices | {"words": self.wv.vectors})

    def log_probabilities(self, text: Ids, n_threads: int, bos: bool = True) -> Floats:
        with _blas_threads(n_threads):
            return _checked(self._network.losses(text, bos)) / np.float32(-math.log(10))

    def distribution(self, context: Ids) -> Doubles:
        network = self._network
        (scores,) = network.scores(network.contexts(context, np.array([len(context)])))
        powers = np.exp(_checked(scores).astype(np.float64) - scores.max())
        return np.insert(powers / powers.sum(), START, 0)


def _checked(scores: Floats) -> Floats:
    if np.isnan(scores).any():
        raise SettingError("this text has no score, since the model's vectors or weights hold NaN")
    return scores


def _blas_threads(n_threads: int) -> Any:
    """They spin while they wait, so more than there are CPUs only slow one another."""
    return blas_threads(min(n_threads, thread_count(None)))


@declare(LearnedNetwork, Command("nnlm", "Train a small neural language model."))
class NeuralLM(LanguageModel[LearnedNetwork]):
    """A language model that predicts each word from the vectors of the few words before it.

    This is the feed-forward network of Bengio et al. (2003). It takes far longer to train than
    `NGramLM`, but can reach a lower perplexity, especially when `MixtureLM` joins the two. Its
    time grows with `max_vocab`. Words that the model lacks count as "<unk>".

    Example:
        >>> model = fastvec.NeuralLM(vector_size=20, epochs=1).fit("train.txt")
        >>> perplexity = model.perplexity("test.txt")
        >>> model.wv["king"].shape
        (20,)
    """

    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(10_000)
    seed: int = common.RANDOM_SEED(1)
    epochs: int = common.EPOCHS(6, help="The most passes over the corpus.")
    order: int = setting(
        5,
        Whole(2, 100),
        "How many words the model sees at once, counting the one that it predicts.",
    )
    vector_size: int = common.VECTOR_SIZE(100, help="Numbers in a word's vector.")
    hidden_size: int = common.VECTOR_SIZE(128, help="Units in the hidden layer.")
    direct: bool = setting(
        False, yes_or_no, "Also connect the word vectors straight to the output layer."
    )
    alpha: float = setting(
        0.004, Positive(), "Adam's learning rate at the start. It falls to zero during training."
    )
    batch_size: int = setting(
        512, Whole(1, 2**16), "How many words are predicted in each training step."
    )
    dropout: float = setting(
        0.1,
        Real(0, 0.9),
        "The share of inputs and hidden units that each step leaves out, against overfitting.",
    )
    weight_decay: float = setting(
        0.1, Real(0), "How strongly each step shrinks the weights, against overfitting."
    )
    holdout: float = setting(
        0.05,
        Real(0, 0.5),
        "Without validation text, the share of sentences held out to decide when to stop.",
    )

    wv, history = common.WV, common.HISTORY

    def fit(
        self, source: Source, *, validation: Source | None = None, callbacks: Callbacks = None
    ) -> Self:
        """Train from scratch, until the loss on held-out text rises or the epochs run out.

        The model keeps the weights of the epoch that did best on the held-out text.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes. Each document that is not empty is
                one sentence.
            validation: The held-out text. By default it is the share `holdout` of the sentences of
                `source`, up to about 100,000 words.
            callbacks: Each gets the model and an `Epoch` after every epoch; True stops training.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word occurs `min_count` times, or `validation` has no words.
            DivergenceError: If the learning rate is so high that training breaks down.
        """
        trainer = NetworkTrainer(RunStart(self._checked()), validation)
        with _blas_threads(trainer.n_threads):
            return self._train(trainer, source, RunOptions(callbacks))
