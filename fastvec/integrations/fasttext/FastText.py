"""The model object and the functions that make one, as in `fasttext.FastText`."""

import copy
import operator
import sys
from collections import Counter
from functools import cached_property
from itertools import chain
from types import SimpleNamespace
from typing import Any

import numpy as np

from fastvec._base.settings import Whole
from fastvec._base.types import Floats, PathName
from fastvec._core import text_bytes
from fastvec.errors import NotFittedError, SettingError
from fastvec.formats.drafts import reaching_handles
from fastvec.formats.streams import path_name
from fastvec.integrations.fasttext import _arguments, _words
from fastvec.integrations.fasttext._arguments import loss_name, model_name
from fastvec.integrations.fasttext._binding import Binding
from fastvec.integrations.fasttext._errors import fasttext_errors
from fastvec.integrations.fasttext._meter import Meter
from fastvec.integrations.fasttext._parts import Parts, Supervised, read_parts
from fastvec.integrations.fasttext._training import ANY_BYTES, train, verbosity
from fastvec.integrations.fasttext._tuning import tune
from fastvec.integrations.fasttext._words import check_line, shown
from fastvec.models.classifier.batches import ALL_LABELS, checked_topn
from fastvec.models.classifier.examples import Labelled
from fastvec.models.classifier.spelling import END_OF_TEXT, decoded
from fastvec.text.sources import Reading
from fastvec.vectors.index.exact import unit

__all__ = [
    "BOW", "EOS", "EOW", "eprint", "load_model", "loss_name", "model_name", "tokenize",
    "train_supervised", "train_unsupervised",
]  # fmt: skip

EOS, BOW, EOW = decoded(END_OF_TEXT), "<", ">"


def eprint(*values: Any, **options: Any) -> None:
    """Programs replace this to silence fastText. Nothing here calls it."""
    print(*values, file=sys.stderr, **options)  # noqa: T201


def _topn(k: int) -> int:
    return checked_topn(operator.index(k), "k")


class _FastText:
    """A classifier or a model of words, as `load_model` and the training functions return it.

    Its training arguments are attributes, such as `dim`.
    """

    def __init__(self, model_path: PathName | None = None, args: Any = None) -> None:
        self._held: Parts | None = None
        self._args: Any = args
        self._best_of_one: Any = None  # where `predict` can call it directly
        if model_path is not None:
            self._load(model_path)
        self.set_args(args)

    def _load(self, path: PathName) -> None:
        with fasttext_errors():
            parts = read_parts(path_name(path))
        args = _arguments.as_in_file(parts.arguments)
        if isinstance(parts, Supervised):
            args.label = parts.model.label_prefix
        self._hold(parts, args)

    def _hold(self, parts: Parts, args: SimpleNamespace) -> "_FastText":
        self._held, self._args, self._best_of_one = parts, args, None
        for name in ("words", "labels"):
            vars(self).pop(name, None)
        args.dim = parts.arguments.dim
        self.set_args(args)
        if isinstance(parts, Supervised) and parts.has_plain_answers:
            self._best_of_one = parts.predictor.best_of_one
        return self

    @property
    def _parts(self) -> Parts:
        if self._held is None:
            raise NotFittedError("this model is empty; load_model and train_supervised make models")
        return self._held

    @property
    def _classifier(self) -> Supervised:
        if not isinstance(parts := self._parts, Supervised):
            raise SettingError("this needs a supervised model, and this one has only word vectors")
        return parts

    @property
    def f(self) -> Binding:
        """A stand-in for fastText's C++ object, with the methods that programs commonly call."""
        return Binding(self, self._args, self._predict_without_end)

    def _predict_without_end(self, text: str, k: int, threshold: float, errors: str) -> Any:
        return self._classifier.without_end.guesses([text], _topn(k), threshold, errors)[0]

    def set_args(self, args: Any = None) -> None:
        """Copy training arguments to this model's attributes."""
        for name in _arguments.UNSUPERVISED.keys() - {"input", "model", "seed"} if args else ():
            setattr(self, name, getattr(args, name))

    def predict(
        self, text: Any, k: int = 1, threshold: float = 0.0, on_unicode_error: str = "strict"
    ) -> tuple[Any, Any]:
        """Return up to `k` labels for a text, and an array of their probabilities.

        With `k=-1` it returns all labels. For a list of texts, it returns a list of lists of labels
        and a list of arrays. A text must not have a line feed.
        """
        if type(k) is not int or not 0 < k <= ALL_LABELS:
            k = _topn(k)
        if type(text) is str and "\n" not in text and (best_of_one := self._best_of_one):
            return best_of_one(text, k, threshold, True)  # type: ignore[no-any-return]
        if isinstance(text, list):
            answers = self._classifier.guesses(
                list(map(check_line, text)), k, threshold, on_unicode_error
            )
            flat = np.array([each for _, each in chain.from_iterable(answers)], np.float32)
            ends = np.cumsum(list(map(len, answers))).tolist()
            arrays = [flat[end - len(own) : end] for own, end in zip(answers, ends, strict=True)]
            return [[label for label, _ in own] for own in answers], arrays
        (guesses,) = self._classifier.guesses([check_line(text)], k, threshold, on_unicode_error)
        return tuple(label for label, _ in guesses), np.array([each for _, each in guesses], float)

    def test(self, path: PathName, k: int = 1, threshold: float = 0.0) -> tuple[int, float, float]:
        """Return the number of examples in a labelled file, and the precision and recall at `k`.

        Labels that the model lacks are ignored.
        """
        scores = (meter := self._meter(path, k, threshold)).scores()
        return meter.n_examples, scores.precision, scores.recall

    def test_label(
        self, path: PathName, k: int = 1, threshold: float = 0.0
    ) -> dict[str, dict[str, float]]:
        """Return each label's precision, recall and F1 score on a labelled file."""
        return {
            label: {"precision": scores.precision, "recall": scores.recall, "f1score": scores.f1}
            for label, scores in self._meter(path, k, threshold).by_label.items()
        }

    def get_meter(self, path: PathName, k: int = -1) -> Meter:
        """Score a labelled file, and return an object that gives precision-recall curves."""
        return self._meter(path, k, 0)

    def _meter(self, path: PathName, k: int, threshold: float) -> Meter:
        with fasttext_errors():
            return Meter(self._classifier, path_name(path), _topn(k), threshold)

    def quantize(
        self,
        input: PathName | None = None,
        qout: bool = False,
        cutoff: int = 0,
        retrain: bool = False,
        epoch: int | None = None,
        lr: float | None = None,
        thread: int | None = None,
        verbose: int | None = None,
        dsub: int = 2,
        qnorm: bool = False,
    ) -> None:
        """Make the classifier smaller, in place. `retrain` needs `input` and a `cutoff`."""
        model, args = copy.copy(self._classifier.model), self._args
        if retrain and not input:
            raise SettingError("retrain needs input, the file to train on")
        model.epochs, model.alpha = epoch or args.epoch, lr or args.lr
        model.workers = thread or args.thread
        data = Labelled(Reading(input, {"errors": ANY_BYTES})) if retrain and cutoff else None
        how: dict[str, Any] = {"part_size": dsub, "normalize": qnorm, "outputs": qout}
        with fasttext_errors(), verbosity(args.verbose if verbose is None else verbose):
            small = model.quantize(cutoff or None, retrain=data, **how)
        self._hold(Supervised(small), args)

    def is_quantized(self) -> bool:
        """Return whether the model has been quantised."""
        return self._parts.is_quantized

    def save_model(self, path: PathName) -> None:
        """Write the model in fastText's format, whatever the file's suffix."""
        with fasttext_errors(), reaching_handles(path_name(path)) as name:
            self._parts.save(name)

    def get_dimension(self) -> int:
        """Return how many numbers a vector has."""
        return self._parts.arguments.dim

    def get_word_vector(self, word: str) -> Floats:
        """Return a word's vector. That of an unknown word comes from its n-grams, or is zero."""
        return np.asarray(self._parts.vectors_of([text_bytes(word)])[0])

    def get_sentence_vector(self, text: str) -> Floats:
        """Return a text's vector.

        For a classifier it is the vector from which labels are predicted. For a model of words it
        is the mean of the words' vectors, each scaled to length one.
        """
        return self._parts.sentence_vector(check_line(text))

    def get_nearest_neighbors(
        self, word: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """Return the `k` most similar words, as pairs of a cosine and a word."""
        return self._nearest({word: 1}, k, on_unicode_error)

    def get_analogies(
        self, wordA: str, wordB: str, wordC: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """Return the `k` words nearest to A - B + C, as pairs of a cosine and a word."""
        weights = Counter([wordA, wordC])
        weights.subtract([wordB])
        return self._nearest(weights, k, on_unicode_error)

    def _nearest(self, weights: dict[str, int], k: int, errors: str) -> list[tuple[float, str]]:
        vectors = unit(self._parts.vectors_of(list(map(text_bytes, weights))))
        query = np.array(list(weights.values()), np.float32) @ vectors
        (found,) = self._parts.word_vectors.search([query], k, [list(weights)])
        return [(score, text_bytes(str(word)).decode(errors=errors)) for word, score in found]

    def get_word_id(self, word: str) -> int:
        """Return a word's number, or -1 if it is unknown. Labels are numbered after the words."""
        words, labels, spelt = self._parts.word_ids, self._parts.label_ids, text_bytes(word)
        return len(words) + labels[spelt] if spelt in labels else words.get(spelt, -1)

    def get_label_id(self, label: str) -> int:
        """Return a label's number among the labels, or -1 if it is unknown."""
        return self._parts.label_ids.get(text_bytes(label), -1)

    def get_subword_id(self, subword: str) -> int:
        """Return the row of the input matrix that a character n-gram is hashed to."""
        return _words.subword_row(self._parts, subword)

    def get_subwords(self, word: str, on_unicode_error: str = "strict") -> tuple[list[str], Any]:
        """Return a word and its character n-grams, and their rows in the input matrix."""
        subwords, rows = _words.subwords_of(self._parts, word)
        return shown(subwords, on_unicode_error), np.array(rows, np.int64)

    def get_input_vector(self, ind: int) -> Floats:
        """Return one row of the input matrix."""
        return np.array(self._parts.input_row(Whole(0)("ind", ind)))

    def get_input_matrix(self) -> Floats:
        """Return a copy of the words' and n-grams' vectors. A quantised model has none."""
        return self._unquantized.inputs()

    def get_output_matrix(self) -> Floats:
        """Return a copy of the output layer's weights. A quantised model has none."""
        return self._unquantized.outputs()

    def set_matrices(self, input_matrix: Any, output_matrix: Any) -> None:
        """Replace both matrices. They may have a new width, but must keep their numbers of rows."""
        inputs, outputs = (
            np.array(each, np.float32, order="C") for each in (input_matrix, output_matrix)
        )
        self._hold(self._unquantized.with_matrices(inputs, outputs), self._args)

    @property
    def _unquantized(self) -> Parts:
        if self.is_quantized():
            raise SettingError("a quantised model has no plain matrices")
        return self._parts

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """Return the known words, and with `include_freq` also an array of their counts."""
        return _listed(*self._parts.words(), include_freq, on_unicode_error)

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """Return the labels, as `get_words` does the words. A model of words returns its words."""
        parts = self._parts
        listing = parts.labels() if isinstance(parts, Supervised) else parts.words()
        return _listed(*listing, include_freq, on_unicode_error)

    def get_line(self, text: Any, on_unicode_error: str = "strict") -> tuple[list[Any], list[Any]]:
        """Split a text into its words and its known labels. A list of texts gives lists of each."""
        if isinstance(text, list):
            pairs = [self.get_line(each, on_unicode_error) for each in text]
            return [words for words, _ in pairs], [labels for _, labels in pairs]
        tokens = [*next(_words.examples_in(text_bytes(check_line(text)))), END_OF_TEXT]
        known, prefix = self._parts.label_ids, text_bytes(self._args.label)
        words = (each for each in tokens if each not in known and not each.startswith(prefix))
        labels = (each for each in tokens if each in known)
        return shown(words, on_unicode_error), shown(labels, on_unicode_error)

    @cached_property
    def words(self) -> list[str]:
        """The known words."""
        return list(self.get_words())

    @cached_property
    def labels(self) -> list[str]:
        """The labels, with their prefix. For a model of words, these are its words."""
        return list(self.get_labels())

    def __getitem__(self, word: str) -> Floats:
        return self.get_word_vector(word)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and text_bytes(word) in self._parts.word_ids


def _listed(spellings: list[bytes], counts: Any, with_counts: bool, errors: str) -> Any:
    names = shown(spellings, errors)
    return (names, np.array(counts)) if with_counts else names


def load_model(path: PathName) -> _FastText:
    """Open a model that fastText or fastvec has saved.

    Args:
        path: A fastText .bin or .ftz file, or a classifier's .fv file. It may be compressed, and
            may be a URL.

    Returns:
        A model with the methods of fastText's, such as `predict` and `get_word_vector`.

    Raises:
        ValueError: If the file is missing, damaged or of another kind.
    """
    return _FastText(path)


def tokenize(text: str) -> list[str]:
    """Split a text into words as fastText does, at ASCII white space and NUL characters.

    Args:
        text: The text, which may have several lines.

    Returns:
        The words, with "</s>" for each line feed.
    """
    spelt = text_bytes(text).replace(b"\n", b" %b " % END_OF_TEXT)
    return list(map(decoded, _words.split(spelt)))


def train_supervised(*arguments: Any, **keywords: Any) -> _FastText:
    """Train a classifier, with fastText's arguments and defaults.

    Args:
        *arguments: fastText's arguments by position. The first is `input`, a file of lines such as
            "__label__spam buy now".
        **keywords: fastText's arguments by name, such as `lr`, `epoch` and `wordNgrams`.

    Returns:
        A model with the methods of fastText's, such as `predict`, `test` and `save_model`.

    Raises:
        ValueError: If the file cannot be read or has fewer than two different labels.
        TypeError: If an argument is unknown or has the wrong type.
        UnsupportedError: If `autotuneModelSize` is given.

    Example:
        >>> from fastvec.integrations import fasttext
        >>> model = fasttext.train_supervised("tagged.txt", epoch=25)
        >>> labels, probabilities = model.predict("a late goal wins the cup", k=2)
        >>> sorted(labels)
        ['__label__a', '__label__b']
    """
    return _train(_arguments.SUPERVISED, arguments, keywords)


def train_unsupervised(*arguments: Any, **keywords: Any) -> _FastText:
    """Train word vectors, with fastText's arguments and defaults.

    Args:
        *arguments: fastText's arguments by position. The first is `input`, a file of text.
        **keywords: fastText's arguments by name, such as `model`, `dim` and `epoch`.

    Returns:
        A model with the methods of fastText's, such as `get_word_vector` and `save_model`.

    Raises:
        ValueError: If the file cannot be read, or no word occurs `minCount` times.
        TypeError: If an argument is unknown or has the wrong type.
        UnsupportedError: If `loss` is "softmax" or "ova".
    """
    return _train(_arguments.UNSUPERVISED, arguments, keywords)


def _train(defaults: dict[str, Any], arguments: Any, keywords: dict[str, Any]) -> _FastText:
    given = _arguments.given_arguments(defaults, arguments, keywords)
    args = _arguments.completed(defaults, given)
    with fasttext_errors(), verbosity(args.verbose):
        is_tuned = bool(args.autotuneValidationFile)
        trained = tune(given, _topn(args.autotunePredictions)) if is_tuned else (train(args), args)
    return _FastText()._hold(*trained)  # noqa: SLF001
