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
    """Learns to label texts from examples, such as by topic, by language, or as spam.

    This is fastText's classifier, with the defaults of `fasttext supervised`. It averages the
    vectors of a text's words and n-grams, and scores each label from that average. `load` opens
    fastText's .bin and .ftz classifiers as this class, and `save` can write them.

    The defaults suit large data sets. On a few thousand texts, try `epochs=25, alpha=0.5`.

    Example:
        >>> model = fastvec.Classifier(epochs=50).fit(["good fun", "dull plot"], ["pos", "neg"])
        >>> model.predict("such fun")
        [('pos', ...)]
        >>> model.save("reviews.fv")
    """

    vector_size: int = common.VECTOR_SIZE(100)
    epochs: int = common.EPOCHS(5, help="Passes over the texts.")
    alpha: float = setting(
        0.1, Positive(), "The learning rate at the start. It falls to zero during training."
    )
    word_ngrams: int = setting(
        1,
        Whole(1, LONGEST_NGRAM),
        "Also learn from runs of up to this many words. 2 helps where word order matters.",
    )
    min_n: int = setting(0, Whole(0, LONGEST_NGRAM), "The length of the shortest character n-gram.")
    max_n: int = setting(
        0,
        Whole(0, LONGEST_NGRAM),
        "Also learn from character n-grams, which are pieces of words, up to this length. "
        "0 turns them off.",
    )
    bucket: int = setting(
        2_000_000,
        Whole(0, 2**31 - 1),
        "How many vectors the runs of words and the character n-grams share. "
        "Only those that the texts use take memory.",
    )
    loss: str = setting(
        "softmax",
        OneOf(tuple(CLASSIFIER_LOSSES)),
        "Use softmax if a text has one label, one-vs-all if it can have several, and "
        "hierarchical for thousands of labels.",
    )
    negative: int = setting(
        5, Whole(1, 10_000), "With the negative loss, how many wrong labels each step samples."
    )
    min_count: int = common.MIN_COUNT(1)
    max_vocab: int | None = common.MAX_VOCAB(None)
    min_label_count: int = setting(1, Whole(0), "Leave out labels that fewer texts have.")
    label_prefix: str = setting(
        LABEL_PREFIX, _prefix, "A word of a text that starts with this is a label."
    )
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
        """Train from scratch on labelled texts.

        The texts may be in any order, since each epoch shuffles them. The model remembers how they
        were cut into words, and cuts later texts in the same way. Labels are never cleaned, cut,
        stemmed or put in lower case.

        Args:
            source: The texts: a file, a list, a data frame, or anything else that `Corpus` takes.
            labels: For each text, a label or a list of labels. A label is a string or a whole
                number. If `source` is a table, give the column of the labels instead. Leave this
                out if the labels are in the texts, as in "__label__spam buy now".
            validation: Held-out data in the same form as `source`, or a tuple (texts, labels).
                The model keeps the weights of the epoch that labels the fewest of these wrongly.
            vectors: `KeyedVectors`, or a file of them, for the words to start from. This helps
                most with few texts. All their words become known, even those that the texts lack.
            callbacks: Each gets the model and an `Epoch` after every epoch; True stops training.
            label_separator: What separates the labels in a cell that has several, such as ",".
            column: The column of the texts, if `source` is a table.
            delimiter: What separates a table's cells. By default it is found from the file.
            tokenizer: How texts are cut into words: "whitespace", "words", "text" or a callable.
                `Corpus` describes this and the arguments below in full.
            token_pattern: A regular expression that matches the words, in place of `tokenizer`.
            clean: What to remove from each text first: "html", "urls", or a list of both.
            lowercase: Whether words are put in lower case.
            stopwords: Words to leave out, or the name of a language.
            stem: The language by whose rules words are stemmed, such as "english".
            max_df: Leave out words that are in more texts than this share or number.
            encoding: The encoding of the files.
            errors: What to do with bytes that are not in that encoding, as for `open`.

        Returns:
            The model itself.

        Raises:
            CorpusError: If there are fewer than two different labels, or no words to learn from,
                or if `labels` does not have an item for each text.
            SettingError: If `labels` names a column but `column` does not.
            DivergenceError: If the learning rate is so high that training breaks down.
        """
        start = RunStart.of_vectors(self._checked(), vectors, freeze=False)
        how: dict[str, Any] = {"column": column, "delimiter": delimiter}
        how |= {"encoding": encoding, "errors": errors}
        how |= {"tokenizer": tokenizer, "token_pattern": token_pattern, "lowercase": lowercase}
        how |= {"clean": clean, "stopwords": stopwords, "stem": stem, "max_df": max_df}
        reading = source if isinstance(source, Reading) else Reading(source, how)
        data = Labelled(reading, labels, label_separator)
        return self._train(ClassifierTrainer(start, validation), data, RunOptions(callbacks))

    @property
    def labels(self) -> list[Label]:
        """The labels, the commonest first. They name the columns of `probabilities`."""
        return list(self._learned.labels)

    @property
    def word_vectors(self) -> KeyedVectors:
        """The vectors of the known words, as `KeyedVectors`.

        A word's vector is averaged with those of its character n-grams. Editing these vectors
        changes no prediction.
        """
        return self._learned.word_vectors

    @overload
    def predict(self, texts: str, topn: int | None = 1, threshold: float = 0) -> Prediction: ...

    @overload
    def predict(
        self, texts: Iterable[Any], topn: int | None = 1, threshold: float = 0
    ) -> Predictions: ...

    def predict(self, texts: Any, topn: int | None = 1, threshold: float = 0) -> Any:
        """Find the likeliest labels of a text, or of each of many texts.

        The probabilities are those that fastText would give, so they are about 0.00001 too high.
        `probabilities` gives the exact numbers.

        Args:
            texts: A string is one text. Any other iterable is many texts, which are shared among
                the model's threads.
            topn: The most labels to return for a text, which is at least 1. None or -1 returns all.
            threshold: Leave out labels whose probability is below this.

        Returns:
            For one text, pairs of a label and its probability, the likeliest first. For many
            texts, a list of such pairs for each.

        Raises:
            CorpusError: If `texts` is a whole table, and not its column of texts.
            NotFittedError: If `fit` has not been called.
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
        """Give the probability of every label.

        Args:
            texts: One text as a string, or an iterable of many.

        Returns:
            A matrix with a row for each text and a column for each of `labels`. For a string, just
            its row. A row adds up to one, except with the one-vs-all and negative losses.
        """
        rows = self._rows(self._learned.predictor.probabilities, texts)
        return rows[0] if isinstance(texts, str | bytes) else rows

    def transform(self, texts: Iterable[Any] | str) -> Floats:
        """Turn texts into the vectors from which their labels are predicted.

        Args:
            texts: One text as a string, or an iterable of many.

        Returns:
            A matrix with a row of `vector_size` numbers for each text. As with the other models,
            a string gives a matrix of one row.
        """
        return self._rows(self._learned.predictor.hidden, texts)

    def explain(
        self, text: Text, label: Label | None = None, topn: int | None = 10
    ) -> WeightedWords:
        """Show which words of a text speak for a label, and which against it.

        A word's weight is what it adds to the log odds of the label. This is exact for two labels
        and for the one-vs-all loss, and otherwise a linear approximation. The weight of a run of
        words is shared equally among them.

        Args:
            text: A string, or a list of tokens.
            label: The label to explain. By default it is the one that `predict` gives.
            topn: The most words to return, which is at least 1. None or -1 returns all.

        Returns:
            Pairs of a word and its weight, the strongest first. A negative weight speaks against
            the label. Words that have no effect are left out.

        Raises:
            SettingError: If the model has no such label.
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
        """Make a much smaller copy of the classifier, which may be a little less accurate.

        Each vector is cut into parts of a few numbers, and each part is stored in one byte. At the
        defaults that makes the vectors about eight times smaller. `cutoff` saves more.

        Args:
            cutoff: Keep only this many words and n-grams. Those with the longest vectors are kept,
                since they have the most effect.
            part_size: How many of a vector's numbers one byte stands for.
            normalize: Whether to spend another byte on each vector's length, which is more exact.
            outputs: Whether the labels' vectors are quantised too.
            retrain: Data to train on again after the cutoff, with this model's `epochs` and
                `alpha`. Give a tuple (texts, labels), or a source of "__label__" lines.

        Returns:
            A new classifier, which `save` can write as .fv or as fastText's .ftz.

        Raises:
            SettingError: If this classifier is quantised already, or `retrain` has no `cutoff`.
        """
        learned, now = self._learned, self._checked()
        how = Quantizing(
            Whole(1)("part_size", part_size),
            yes_or_no("normalize", normalize),
            yes_or_no("outputs", outputs),
        )
        if learned.is_quantized:
            raise SettingError(
                "this classifier is quantised already; quantise the original instead"
            )
        if cutoff is None and retrain is not None:
            raise SettingError("retrain needs cutoff, since it only makes up for dropped vectors")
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
            return np.asarray(function([self._learned.speller(texts)]))
        blocks = by_batches(
            function, self._spelt(texts), thread_count(self.workers), len(self._learned.labels)
        )
        return np.concatenate([function([]), *blocks])
