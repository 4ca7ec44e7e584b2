"""What is inside a trained classifier, and its files."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.settings import Whole
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Ids, Settings, Splitter, Token
from fastvec._core import Dictionary, Predictor, padded_width
from fastvec._text import mean_rows
from fastvec.engine.history import Epoch, history_from_json, history_to_json
from fastvec.engine.learned import Learned
from fastvec.errors import FormatError, warn
from fastvec.formats.fasttext import MODELS, Arguments, Head
from fastvec.formats.fasttext_classifier import LOSSES, ClassifierFile, write_classifier
from fastvec.formats.fasttext_entries import Entries
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor
from fastvec.formats.output import Format
from fastvec.formats.quantized import Matrix, Quantized, matrix_tensors, read_matrix
from fastvec.models.classifier.examples import Label
from fastvec.models.classifier.quantizing import Quantizing, quantized
from fastvec.models.classifier.spelling import Speller, decoded
from fastvec.text.settings import TextSettings
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed
from fastvec.vectors.keys import KeyIndex

CACHE_BYTES = 20 << 20  # of summed rows, for each thread
_WORDS_A_CALL = 1 << 12
_INT32_MAX = 2**31 - 1


def dictionary_of(
    entries: Entries, settings: Settings, listed: Ids | None, grows: bool = False
) -> Dictionary:
    cutting = {name: settings[name] for name in ("min_n", "max_n", "word_ngrams")}
    sizes = {"n_words": entries.n_words, "n_buckets": settings["bucket"]}
    return Dictionary(
        entries.data, entries.starts[:-1], listed=listed, grows=grows, **cutting | sizes
    )


@dataclass(frozen=True, eq=False, repr=False)
class LearnedClassifier(Learned):
    """`ClassifierFile` says what `listed` and the matrices mean."""

    kind: ClassVar = "classifier"
    formats: ClassVar = ("native", "binary", "quantized", "text")

    history: list[Epoch]
    cutting: TextSettings
    labels: list[Label]
    entries: Entries
    n_tokens: int
    listed: Ids | None
    inputs: Matrix
    outputs: Matrix

    @property
    def text_settings(self) -> TextSettings:
        return self.cutting

    @property
    def is_quantized(self) -> bool:
        return isinstance(self.inputs, Quantized)

    @cached_property
    def dictionary(self) -> Dictionary:
        return dictionary_of(self.entries, self.settings, self.listed)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.cutting, self.settings["label_prefix"])

    @cached_property
    def predictor(self) -> Predictor:
        inputs, width = self.inputs, self.inputs.shape[1]
        if isinstance(inputs, Quantized):
            lengths = inputs.lengths
            scales = (None, None) if lengths is None else (lengths.codes[:, 0], lengths.centroids)
            rows: Any = (inputs.codes, inputs.centroids, inputs.part_width, *scales)
        else:
            rows = inputs.view(np.uint8)
        return Predictor(
            dictionary=self.dictionary,
            inputs=rows,
            outputs=np.pad(self.outputs[:], [(0, 0), (0, padded_width(width) - width)]),
            vector_size=width,
            loss=self.settings["loss"],
            labels=self.labels,
            label_counts=self.entries.counts(self.entries.labels),
            counts_unlisted=not self.is_quantized,
            cache_bytes=CACHE_BYTES,
            isa=instruction_set(),
        )

    def checked(self, name: str) -> Self:
        """For one that comes from a file."""
        try:
            self.predictor  # noqa: B018
        except ValueError as error:
            raise FormatError(f"{name} is damaged: {error}") from None
        return self

    def summed_rows(self, starts: Any, rows: Ids) -> Floats:
        """The sum of each list of input rows."""
        values = np.ascontiguousarray(self.inputs[rows.astype(np.int64)]).view(np.uint8)
        means = mean_rows(values, starts, np.arange(len(rows), dtype=np.uint32))
        return np.asarray(means * np.diff(starts)[:, np.newaxis], np.float32)

    def vectors_of(self, words: list[bytes]) -> Floats:
        """Each word's is the mean of its own row, if it has one, and its n-grams'."""
        vectors = np.empty((len(words), self.inputs.shape[1]), np.float32)
        for some in slices(len(words), _WORDS_A_CALL):
            _, _, starts, rows, counts = self.dictionary.look_up(words[some])
            shares = np.maximum(np.diff(starts) if self.is_quantized else counts, 1)
            vectors[some] = self.summed_rows(starts, rows) / shares[:, np.newaxis]
        return vectors

    @cached_property
    def words(self) -> KeyIndex:
        return KeyIndex(list(map(decoded, self.entries.spellings(self.entries.words))))

    @cached_property
    def word_vectors(self) -> KeyedVectors:
        vectors = self.vectors_of(self.entries.spellings(self.entries.words))
        return keyed(self.words, vectors, self.cutting, self.entries.counts(self.entries.words))

    def facts(self) -> dict[str, Any]:
        return {
            "keys": self.entries.n_words,
            "vector_size": self.inputs.shape[1],
            "labels": self.labels,
            "ngram_rows": len(self.inputs) - self.entries.n_words,
            "quantized": self.is_quantized,
            "text": self.cutting.describe(),
            "history": history_to_json(self.history),
        }

    def contents(self) -> NativeFile:
        tensors = {"labels": json_tensor(self.labels), "entries": self.entries.data}
        tensors |= {} if self.listed is None else {"buckets": self.listed}
        tensors |= matrix_tensors("inputs", self.inputs) | matrix_tensors("outputs", self.outputs)
        sizes = {"n_words": self.entries.n_words, "n_tokens": self.n_tokens}
        return self._file(tensors).with_more(sizes | {"history": history_to_json(self.history)}, {})

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        with as_damage_to(file.name):
            labels, history = file.decoded("labels"), history_from_json(file.description["history"])
            n_words = Whole(0, _INT32_MAX)("n_words", file.description["n_words"])
            n_tokens = Whole(-(2**63))("n_tokens", file.description["n_tokens"])
            if type(labels) is not list or not all(isinstance(each, str | int) for each in labels):
                raise TypeError("the labels must be texts or whole numbers")
        data = file.tensor("entries", np.uint8, None)
        entries = Entries.found_in(data, n_words + len(labels), n_words)
        if entries is None or not entries.are_in_order():
            raise FormatError(f"{file.name} is damaged: its dictionary does not match its sizes")
        listed = file.tensor("buckets", np.uint32, None) if "buckets" in file.tensors else None
        n_rows = n_words + (settings["bucket"] if listed is None else len(listed))
        inputs = read_matrix(file, "inputs", n_rows, settings["vector_size"])
        outputs = read_matrix(file, "outputs", len(labels), settings["vector_size"])
        cutting = TextSettings.read(file, tokenizer)
        parts = labels, entries, n_tokens, listed, inputs, outputs
        return cls(settings, history, cutting, *parts).checked(file.name)

    @classmethod
    def check_keys(cls, keys: list[Token], chosen: Format, settings: Settings) -> None:
        """Every format can hold the words as a classifier spells them."""

    def quantized(self, how: Quantizing, n_threads: int) -> Self:
        seed = self.settings["seed"]
        outputs = (
            quantized(self.outputs, how.of_outputs(), seed, n_threads) if how.outputs else None
        )
        inputs = quantized(self.inputs, how, seed, n_threads)
        return replace(self, inputs=inputs, outputs=outputs or self.outputs)

    def export(self, name: str, chosen: Format, n_threads: int) -> None:
        if chosen == "text":
            warn(f"{name} will hold only the word vectors; a .fv or .bin keeps the classifier")
            self.word_vectors.save(name)
            return
        if not self.speller.is_plain:
            warn(
                f"{name} cannot hold the tokenizer, lowercase, stopwords or phrases, so texts "
                "must be cut in that way before it gets them; a .fv file holds those too"
            )
        is_ready = chosen == "binary" or self.is_quantized
        own = self if is_ready else self.quantized(Quantizing(), n_threads)
        head = Head(self.arguments(), self.entries, self.n_tokens)
        write_classifier(name, ClassifierFile(head, own.listed, own.inputs, own.outputs))

    def arguments(self) -> Arguments:
        fit = self.settings
        uses_buckets = fit["bucket"] > 0 and (fit["max_n"] > 0 or fit["word_ngrams"] > 1)
        return Arguments(
            dim=fit["vector_size"],
            ws=5,
            epoch=fit["epochs"],
            min_count=min(fit["min_count"], _INT32_MAX),
            neg=fit["negative"],
            word_ngrams=fit["word_ngrams"] if uses_buckets else 1,
            loss=LOSSES[fit["loss"]],
            model=MODELS["supervised"],
            bucket=fit["bucket"] if uses_buckets or self.listed is None else 0,
            minn=fit["min_n"],
            maxn=fit["max_n"] if uses_buckets else 0,
            lr_update_rate=100,
            t=1e-4,
        )


def settings_in(found: Arguments) -> Settings:
    """Those that a fastText file has."""
    return {
        "vector_size": found.dim,
        "epochs": max(found.epoch, 1),
        "min_count": max(found.min_count, 0),
        "negative": min(max(found.neg, 1), 10_000),
        "word_ngrams": max(found.word_ngrams, 1),
        "loss": {code: name for name, code in LOSSES.items()}[found.loss],
        "bucket": found.bucket,
        "min_n": found.minn,
        "max_n": found.maxn if found.maxn >= found.minn else 0,
    }


def learned_in(
    file: ClassifierFile, settings: Settings, cutting: TextSettings
) -> LearnedClassifier:
    entries = file.head.entries
    names = list(map(decoded, entries.spellings(entries.labels)))
    labels: list[Label] = [name.removeprefix(settings["label_prefix"]) for name in names]
    parts = entries, file.head.n_tokens, file.listed, file.inputs, file.outputs
    return LearnedClassifier(settings, [], cutting, labels, *parts)
