"""The `Classifier` class."""

import copy
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self, overload

import numpy as np

from fastvec._base.facade import attach
from fastvec._base.machine import thread_count
from fastvec._base.matches import Prediction, Predictions, WeightedWords
from fastvec._base.settings import OneOf, Positive, Real, Whole, is_several, setting, yes_or_no
from fastvec._base.types import Floats, Settings, Splitter, Text, Token
from fastvec._core import CLASSIFIER_LOSSES, LONGEST_NGRAM
from fastvec.engine.run import Callbacks, RunOptions, run
from fastvec.engine.warm_start import RunStart, Vectors
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.fasttext import is_classifier
from fastvec.formats.fasttext_classifier import read_classifier
from fastvec.formats.native import as_damage_to
from fastvec.models import common
from fastvec.models.base import Model, settings_of
from fastvec.models.classifier.batches import (
    ALL_LABELS,
    best_labels,
    by_batches,
    checked_topn,
)
from fastvec.models.classifier.examples import Label, Labelled, Labels
from fastvec.models.classifier.learned import LearnedClassifier, learned_in, settings_in
from fastvec.models.classifier.pruning import pruned
from fastvec.models.classifier.quantizing import Quantizing
from fastvec.models.classifier.spelling import LABEL_PREFIX, spelling, spelt_texts
from fastvec.models.classifier.trainer import ClassifierTrainer
from fastvec.models.kind import Command, declare
from fastvec.text.corpus import Corpus, Source
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading
from fastvec.vectors.encoding import read_source
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import KeyIndex

_SHAPING = "vector_size", "loss", "word_ngrams", "min_n", "max_n", "bucket", "label_prefix"


def _prefix(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value or spelling(value) != value.encode(errors="replace"):
        raise SettingError(f"{name} must be some text with no white space, not {value!r}")
    return str(value)


def _check(settings: Settings) -> None:
    if (max_n := settings["max_n"]) and max_n < settings["min_n"]:
        raise SettingError(f"min_n ({settings['min_n']}) must not be above max_n ({max_n})")


def _read_fasttext(
    stream: io.BufferedReader, name: str, tokenizer: Splitter | None, mmap: bool
) -> "Classifier":
    file = read_classifier(stream, name, mmap)
    with as_damage_to(name):
        model = Classifier(**settings_in(file.head.arguments))
    cutting = TextSettings.of(tokenizer or "whitespace")
    return attach(model, learned_in(file, settings_of(model), cutting).checked(name))


@declare(
    LearnedClassifier,
    Command("classifier", "Train a text classifier, as fastText's supervised mode does."),
    check=_check,
    foreign=(is_classifier, _read_fasttext),
)
class Classifier(Model[LearnedClassifier]):
    """Labels a text by the mean of the vectors of its words and n-grams, as fastText does.

    The defaults are those of `fasttext supervised`. `fastvec.load` opens its .bin and .ftz files,
    and `save` writes them.

    >>> model = Classifier(epochs=50).fit(["good fun", "dull plot"], ["pos", "neg"])
    >>> model.predict("such fun")[0][0]
    'pos'
    """

    vector_size: int = common.VECTOR_SIZE(100)
    epochs: int = common.EPOCHS(5)
    alpha: float = setting(0.1, Positive(), "The first learning rate, which falls to zero.")
    word_ngrams: int = setting(
        1, Whole(1, LONGEST_NGRAM), "Words in the longest run; 2 for bigrams."
    )
    min_n: int = setting(0, Whole(0, LONGEST_NGRAM), "Characters in the shortest n-gram.")
    max_n: int = setting(0, Whole(0, LONGEST_NGRAM), "Characters in the longest; 0 for no n-grams.")
    bucket: int = setting(
        2_000_000,
        Whole(0, 2**31 - 1),
        "What n-grams and runs are hashed into. Unused ones cost nothing.",
    )
    loss: str = setting(
        "softmax",
        OneOf(tuple(CLASSIFIER_LOSSES)),
        "one-vs-all judges each label by itself; hierarchical is for very many labels.",
    )
    negative: int = setting(5, Whole(1, 10_000), "Wrong labels in a step of the negative loss.")
    min_count: int = common.MIN_COUNT(1)
    max_vocab: int | None = common.MAX_VOCAB(None)
    min_label_count: int = setting(1, Whole(0), "Leave out labels that fewer texts have.")
    label_prefix: str = setting(LABEL_PREFIX, _prefix, "What marks a word of a line as a label.")
    seed: int = common.RANDOM_SEED(1)

    history = common.HISTORY

    def fit(
        self,
        source: Source,
        labels: Labels = None,
        *,
        validation: Any = None,
        vectors: Vectors = None,
        callbacks: Callbacks = None,
        label_separator: str | None = None,
        column: str | int | None = None,
        delimiter: str | None = None,
        tokenizer: str | Splitter = "whitespace",
        token_pattern: str | re.Pattern[str] | None = None,
        clean: Iterable[str] | str | None = None,
        lowercase: bool = False,
        stopwords: Iterable[Token] | str | None = None,
        stem: str | None = None,
        max_df: float | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> Self:
        """Train from the start, on the texts in a new random order each epoch.

        Args:
            source: The texts, as `Corpus` takes them. Without `labels`, each has its own among its
                words, as in "__label__spam buy now".
            labels: For each text a label, or a list of labels; a label is a string or a whole
                number. Or else the name of their column, where the source is a table.
            validation: Held-out data like the source, or a pair (texts, labels). The epoch that
                labels the fewest of them wrongly is kept; that share is its `validation_loss`.
            vectors: Word vectors to start from, or their file. All their words become known.
            callbacks: Functions that get the model and the `Epoch` after each; True stops the run.
            label_separator: What lies between several labels in one cell.
            column, delimiter, encoding, errors: As for `Corpus`.
            tokenizer, token_pattern, clean, lowercase, stopwords, stem, max_df: Likewise.
                Later texts are cut in the same way. Labels stay as they are written.
        """
        trainer = ClassifierTrainer(
            RunStart.of_vectors(self._checked(), vectors, False), validation
        )
        table = {"column": column, "delimiter": delimiter, "encoding": encoding, "errors": errors}
        cutting: dict[str, Any] = {
            "tokenizer": tokenizer,
            "lowercase": lowercase,
            "stopwords": stopwords,
        }
        cutting |= {"token_pattern": token_pattern, "clean": clean, "stem": stem, "max_df": max_df}
        reading = source if isinstance(source, Reading) else Reading(source, table | cutting)
        return self._train(
            trainer, Labelled(reading, labels, label_separator), RunOptions(callbacks)
        )

    @property
    def labels(self) -> list[Label]:
        """The commonest first. They name the columns of `probabilities`."""
        return list(self._learned.labels)

    @property
    def word_vectors(self) -> KeyedVectors:
        """Those of the known words, each with its n-grams. Editing them changes no prediction."""
        return self._learned.word_vectors

    @overload
    def predict(self, texts: str, topn: int | None = 1, threshold: float = 0) -> Prediction: ...

    @overload
    def predict(
        self, texts: Iterable[Any], topn: int | None = 1, threshold: float = 0
    ) -> Predictions: ...

    def predict(self, texts: Any, topn: int | None = 1, threshold: float = 0) -> Any:
        """The likeliest labels of a text, as (label, probability); or such a list for each of many.

        The numbers are fastText's own, which are about 0.00001 too high.

        Args:
            texts: A string is one text. Any other iterable is many, which all threads share.
            topn: How many labels at most; None or -1 for all.
            threshold: Leave out labels that are less likely.
        """
        learned = self._learned
        if type(topn) is not int or not 0 < topn <= ALL_LABELS:
            topn = checked_topn(topn)
        if type(threshold) not in (int, float) or not 0 <= threshold <= 1:
            threshold = Real(0, 1)("threshold", threshold)
        if isinstance(texts, (str, bytes)):
            spelt = texts if learned.speller.is_plain else learned.speller(texts)
            return Prediction(learned.predictor.best_of_one(spelt, topn, threshold))
        n_threads = thread_count(self.workers)
        answers: Any = best_labels(
            learned.predictor, self._spelt(texts), topn, threshold, n_threads
        )
        return Predictions(answers)

    def probabilities(self, texts: Iterable[Any] | str) -> Floats:
        """A row for each text, or one row for a string, with a column for each of `labels`.

        A row adds up to one, unless the loss judges each label by itself.
        """
        return self._rows(self._learned.predictor.probabilities, texts)

    def transform(self, texts: Iterable[Any] | str) -> Floats:
        """Likewise, the vector that each text is labelled by."""
        return self._rows(self._learned.predictor.hidden, texts)

    def explain(
        self, text: Text, label: Label | None = None, topn: int | None = 10
    ) -> WeightedWords:
        """The words that decided, as (word, weight), by falling size of weight.

        A weight is what the word adds to the log odds of the label, and is negative if the word
        speaks against it. The label is by default the one that is predicted.
        """
        from fastvec.models.classifier.explaining import word_weights

        learned, topn = self._learned, checked_topn(topn)
        spelt, names = learned.speller(text), KeyIndex(list(map(str, learned.labels)))
        if label is None:
            label = (learned.predictor.best_of_one(spelt, 1, 0) or [(learned.labels[0], 0)])[0][0]
        name = str(label).removeprefix(learned.settings["label_prefix"])
        if (place := names.find(name)) is None:
            raise SettingError(f"{label!r} is not one of the labels{names.did_you_mean(name)}")
        weights = word_weights(learned, spelt, place).items()
        ranked = sorted((pair for pair in weights if pair[1]), key=lambda pair: -abs(pair[1]))
        return WeightedWords(ranked[:topn])

    def quantize(
        self,
        cutoff: int | None = None,
        *,
        part_size: int = 2,
        normalize: bool = True,
        outputs: bool = False,
        retrain: Any = None,
    ) -> Self:
        """A far smaller classifier, which `save` can write as .ftz. This one stays as it is.

        Args:
            cutoff: Keep only so many words and n-grams: those with the longest vectors.
            part_size: How many of a vector's numbers one byte stands for.
            normalize: Spend one more byte on each vector's length, which is more exact.
            outputs: Quantise the labels' vectors too.
            retrain: Labelled lines or a pair (texts, labels), to train on again after the cutoff,
                with this model's `epochs` and `alpha`.
        """
        learned, now = self._learned, self._checked()
        how = Quantizing(
            Whole(1)("part_size", part_size),
            yes_or_no("normalize", normalize),
            yes_or_no("outputs", outputs),
        )
        if learned.is_quantized:
            raise SettingError(
                "this classifier is quantised already; start from the one that was not"
            )
        if cutoff is None and retrain is not None:
            raise SettingError("retrain mends what a cutoff has lost, so it needs cutoff")
        if cutoff is not None:
            learned = pruned(learned, Whole(1)("cutoff", cutoff))
        if retrain is not None:
            start = RunStart(now | {name: learned.settings[name] for name in _SHAPING})
            data = retrain if isinstance(retrain, Labelled) else Labelled(None).another(retrain)
            trained = run(ClassifierTrainer(start, old=learned), data, LearnedClassifier)
            learned = replace(trained, history=learned.history)
        return attach(copy.copy(self), learned.quantized(how, thread_count(self.workers)))

    def _spelt(self, texts: Any) -> Iterator[str | bytes]:
        if not is_several(texts) or isinstance(texts, Mapping) or hasattr(texts, "columns"):
            raise CorpusError(f"expected a text, or many in a list or a column, not {texts!r:.50}")
        learned, speller = self._learned, self._learned.speller
        if isinstance(texts, Corpus):
            n_threads = thread_count(self.workers)
            return spelt_texts(read_source(learned.cutting, texts, n_threads, learned.words))
        if speller.is_plain:
            return (text if type(text) is str else speller(text) for text in texts)
        return map(speller, texts)

    def _rows(self, function: Any, texts: Any) -> Floats:
        if isinstance(texts, str | bytes):
            return np.asarray(function([self._learned.speller(texts)])[0])
        blocks = by_batches(
            function, self._spelt(texts), thread_count(self.workers), len(self._learned.labels)
        )
        return np.concatenate([function([]), *blocks])
