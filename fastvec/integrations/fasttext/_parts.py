"""A classifier and a model of words, each with its rows numbered as fastText numbers them."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fastvec._base.facade import attach, wrap
from fastvec._base.machine import thread_count
from fastvec._base.types import Floats, Longs
from fastvec._core import Predictor, text_bytes
from fastvec.errors import FormatError, SettingError, warn
from fastvec.formats.fasttext import (
    Arguments,
    FastTextFile,
    is_word_model,
    read_fasttext,
    write_fasttext,
)
from fastvec.formats.streams import open_input
from fastvec.models.base import learned_by
from fastvec.models.classifier.batches import best_labels
from fastvec.models.classifier.learned import LearnedClassifier
from fastvec.models.classifier.model import Classifier
from fastvec.models.classifier.spelling import END_OF_TEXT, decoded
from fastvec.models.loading import load
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.storage.dense import Dense
from fastvec.vectors.storage.subwords import NgramHashing

Listing = tuple[list[bytes], Longs]  # spellings and counts


class Parts(ABC):
    is_quantized = False

    @property
    @abstractmethod
    def arguments(self) -> Arguments: ...

    @property
    @abstractmethod
    def word_vectors(self) -> KeyedVectors: ...

    @abstractmethod
    def words(self) -> Listing: ...

    def labels(self) -> Listing:
        return [], np.zeros(0, np.int64)

    @cached_property
    def word_ids(self) -> dict[bytes, int]:
        return {word: row for row, word in enumerate(self.words()[0])}

    @cached_property
    def label_ids(self) -> dict[bytes, int]:
        return {label: row for row, label in enumerate(self.labels()[0])}

    @property
    def hashing(self) -> NgramHashing:
        return NgramHashing(self.arguments.minn, self.arguments.maxn, self.arguments.bucket)

    def ngram_rows(self, buckets: list[int]) -> list[int]:
        return [len(self.word_ids) + bucket for bucket in buckets]

    @abstractmethod
    def vectors_of(self, words: list[bytes]) -> Floats:
        """Zeros for a word that has no rows."""

    @abstractmethod
    def sentence_vector(self, text: str) -> Floats: ...

    @abstractmethod
    def input_row(self, row: int) -> Floats: ...

    @abstractmethod
    def inputs(self) -> Floats: ...

    @abstractmethod
    def outputs(self) -> Floats: ...

    @abstractmethod
    def with_matrices(self, inputs: Floats, outputs: Floats) -> Self: ...

    @abstractmethod
    def save(self, name: str) -> None: ...


@dataclass(eq=False)
class Supervised(Parts):
    model: Classifier

    def __post_init__(self) -> None:
        self.learned: LearnedClassifier = learned_by(self.model)
        self.is_quantized = self.learned.is_quantized

    @cached_property
    def predictor(self) -> Predictor:
        """It gives the labels as the file spells them."""
        renamed = replace(self.learned, labels=list(map(decoded, self.label_ids)))
        vars(renamed)["dictionary"] = self.learned.dictionary  # which may index millions of words
        return renamed.predictor

    def guesses(self, texts: list[str], topn: int, threshold: float, errors: str) -> list[Any]:
        n_threads = thread_count(self.model.workers) if len(texts) > 1 else 1
        if self.has_plain_answers:
            return best_labels(self.predictor, texts, topn, threshold, n_threads)
        spelt = map(self.learned.speller, texts)
        answers = best_labels(self.predictor, spelt, topn, threshold, n_threads)
        return [[(text_bytes(a).decode(errors=errors), b) for a, b in own] for own in answers]

    @cached_property
    def without_end(self) -> Self:
        """For text with no line feed. The end of a text gets a spelling that no token can have."""
        if self.arguments.word_ngrams > 1:
            warn("this text is taken to end in a line feed, so fastText's answer would differ")
            return self
        entries, data = self.learned.entries, self.learned.entries.data.copy()
        if (row := self.word_ids.get(END_OF_TEXT)) is not None:
            data[entries.starts[row]] = ord(" ")
        learned = replace(self.learned, entries=replace(entries, data=data))
        return type(self)(attach(copy.copy(self.model), learned))

    @cached_property
    def has_plain_answers(self) -> bool:
        """Whether texts can go to the `predictor`, and its labels come back, as they are."""
        is_text = all(decoded(label) == label.decode(errors="replace") for label in self.label_ids)
        return is_text and self.learned.speller.is_plain

    @cached_property
    def arguments(self) -> Arguments:
        return self.learned.arguments()

    @property
    def word_vectors(self) -> KeyedVectors:
        return self.learned.word_vectors

    def words(self) -> Listing:
        entries = self.learned.entries
        return entries.spellings(entries.words), entries.counts(entries.words)

    def labels(self) -> Listing:
        entries = self.learned.entries
        return entries.spellings(entries.labels), entries.counts(entries.labels)

    @cached_property
    def _slots(self) -> dict[int, int] | None:
        listed = self.learned.listed
        return None if listed is None else {each: at for at, each in enumerate(listed.tolist())}

    def ngram_rows(self, buckets: list[int]) -> list[int]:
        if self.is_quantized and (slots := self._slots) is not None:
            buckets = [slots[bucket] for bucket in buckets if bucket in slots]
        return super().ngram_rows(buckets)

    def vectors_of(self, words: list[bytes]) -> Floats:
        return self.learned.vectors_of(words)

    def sentence_vector(self, text: str) -> Floats:
        return np.asarray(self.predictor.hidden([self.learned.speller(text)])[0])

    def input_row(self, row: int) -> Floats:
        n_words, rows = self.learned.entries.n_words, self.learned.inputs
        if self.is_quantized or self._slots is None or row < n_words:
            return self._row(row)
        if row >= n_words + self.arguments.bucket:
            raise IndexError(f"there is no row {row}")
        slot = self._slots.get(row - n_words)
        return np.zeros(rows.shape[1], np.float32) if slot is None else self._row(n_words + slot)

    def _row(self, row: int) -> Floats:
        return np.asarray(self.learned.inputs[row : row + 1][0])

    def inputs(self) -> Floats:
        n_words, listed, rows = (
            self.learned.entries.n_words,
            self.learned.listed,
            self.learned.inputs,
        )
        if listed is None:
            return np.array(rows[:])
        matrix = np.zeros((n_words + self.arguments.bucket, rows.shape[1]), np.float32)
        matrix[np.append(np.arange(n_words), listed.astype(np.int64) + n_words)] = rows[:]
        return matrix

    def outputs(self) -> Floats:
        return np.array(self.learned.outputs[:])

    def with_matrices(self, inputs: Floats, outputs: Floats) -> Self:
        _check_shapes(
            inputs, len(self.word_ids) + self.arguments.bucket, outputs, len(self.label_ids)
        )
        settings: dict[str, Any] = self.learned.settings | {
            "vector_size": inputs.shape[1],
            "bucket": self.arguments.bucket,
        }
        learned = replace(
            self.learned, settings=settings, listed=None, inputs=inputs, outputs=outputs
        )
        return type(self)(attach(Classifier(**settings), learned))

    def save(self, name: str) -> None:
        self.learned.export(name, "binary", n_threads=1)


@dataclass(eq=False)
class Unsupervised(Parts):
    file: FastTextFile

    @property
    def arguments(self) -> Arguments:
        return self.file.arguments

    @cached_property
    def word_vectors(self) -> KeyedVectors:
        return wrap(KeyedVectors, KeyedRows.of_fasttext(self.file, "utf-8", None))

    def words(self) -> Listing:
        return self.file.words, self.file.counts

    def vectors_of(self, words: list[bytes]) -> Floats:
        own = [self.word_ids.get(word, -1) for word in words]
        lists = self.hashing.rows(list(map(decoded, words)), own, len(self.file.words))
        return Dense(self.file.input_rows).means(lists.starts, lists.rows)

    def sentence_vector(self, text: str) -> Floats:
        vectors = self.vectors_of(text_bytes(text).split())
        vectors = unit(vectors[vectors.any(axis=1)])
        return np.asarray(vectors.sum(axis=0) / np.float32(max(len(vectors), 1)))

    def input_row(self, row: int) -> Floats:
        return np.asarray(self.file.input_rows[row])

    def inputs(self) -> Floats:
        return np.array(self.file.input_rows)

    def outputs(self) -> Floats:
        return np.array(self.file.output_rows)

    def with_matrices(self, inputs: Floats, outputs: Floats) -> Self:
        _check_shapes(inputs, len(self.file.input_rows), outputs, len(self.file.output_rows))
        arguments = self.arguments._replace(dim=inputs.shape[1])
        file = replace(self.file, arguments=arguments, input_rows=inputs, output_rows=outputs)
        return type(self)(file)

    def save(self, name: str) -> None:
        write_fasttext(name, self.file, self.file.input_rows[: len(self.file.words)])


def _check_shapes(inputs: Floats, n_inputs: int, outputs: Floats, n_outputs: int) -> None:
    width = inputs.shape[-1]
    if (inputs.shape, outputs.shape) != ((n_inputs, width), (n_outputs, width)) or not width:
        raise SettingError(
            f"the matrices must have {n_inputs:,} and {n_outputs:,} rows of one width, "
            f"not the shapes {inputs.shape} and {outputs.shape}"
        )


def read_parts(name: str) -> Parts:
    with open_input(name) as stream:
        if is_word_model(stream.peek()):
            return Unsupervised(read_fasttext(stream, name))
    if not isinstance(model := load(name), Classifier):
        raise FormatError(
            f"{name} is neither a fastText file nor a classifier; fastvec.load opens it"
        )
    return Supervised(model)
