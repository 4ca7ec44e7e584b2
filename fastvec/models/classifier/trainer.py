"""Setting up a classifier's run: its dictionary, its rows and its first weights."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from fastvec._base.machine import require_memory
from fastvec._base.threads import runs, slices
from fastvec._base.types import Weights
from fastvec._core import TextRows, padded_width, text_bytes
from fastvec.engine.history import Epoch
from fastvec.engine.matrix import Matrices, PaddedMatrix
from fastvec.engine.trainer import Trainer
from fastvec.engine.warm_start import RunStart
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.formats.fasttext_entries import Entries
from fastvec.models.classifier.batches import best_labels
from fastvec.models.classifier.examples import Examples, Label, Labelled, read_examples
from fastvec.models.classifier.learned import LearnedClassifier, dictionary_of
from fastvec.models.classifier.spelling import END_OF_TEXT, LABEL_PREFIX, decoded, spellings
from fastvec.models.classifier.task import ClassifierTask, is_screened
from fastvec.text.scripts import warn_if_unsegmented
from fastvec.vectors.encoding import finite_vectors

# The inputs learn in proportion to its square. From fastText's zeros, the first epochs do little.
FIRST_OUTPUT_LENGTH = 4.0

_TOKENS_A_CALL = 1 << 20
_ROWS_A_COPY = 1 << 14
_NOTHING = np.zeros((0, 0), np.float32)


class ClassifierTrainer(Trainer):
    """With `old`, its dictionary stays as it is, and training goes on from its weights."""

    def __init__(
        self, start: RunStart, validation: Any = None, old: LearnedClassifier | None = None
    ) -> None:
        super().__init__(start)
        self._validation, self._old = validation, old

    def task(self, source: Labelled) -> ClassifierTask:
        old, settings = self._old, self.settings
        if not (old or settings["bucket"]) and (settings["max_n"] or settings["word_ngrams"] > 1):
            raise SettingError("with bucket=0 there is no room for max_n or word_ngrams")
        examples = self._read(source, old and old.cutting)
        stream = examples.stream
        words = spellings(stream.vocabulary.words)
        for place in np.flatnonzero(examples.is_marker):  # which the dictionary then passes over
            words[place] = LABEL_PREFIX.encode()
        self._shape = old or self._new_shape(examples, words)
        examples = self._trainable(examples)

        entries, listed = self._shape.entries, self._shape.listed
        dictionary = dictionary_of(entries, settings, listed, grows=old is None)
        texts = TextRows(dictionary, [*words, END_OF_TEXT], stream.ids, stream.offsets)
        if old is None:
            for first, last in (
                runs(stream.offsets, _TOKENS_A_CALL) if settings["word_ngrams"] > 1 else ()
            ):
                texts.list_runs(first, last)
            self._shape = replace(self._shape, listed=dictionary.listed())
        error = None if self._validation is None else self._held_out_error(source)
        matrices, counts = self._first_weights(dictionary.n_rows), entries.counts(entries.labels)
        return ClassifierTask(examples, texts, counts, matrices, settings, self.n_threads, error)

    def result(self, kind: Any, weights: Weights, history: list[Epoch]) -> LearnedClassifier:
        inputs, outputs = weights["inputs"], weights["outputs"]
        return replace(self._shape, history=list(history), inputs=inputs, outputs=outputs)

    def _read(self, data: Labelled, like: Any) -> Examples:
        return read_examples(data, self.settings["label_prefix"], self.settings["workers"], like)

    def _new_shape(self, examples: Examples, words: list[bytes]) -> LearnedClassifier:
        """A classifier that has no weights yet."""
        stream, prefix = examples.stream, self.settings["label_prefix"]
        word_counts, label_counts = self._word_counts(examples, words), self._label_counts(examples)
        names = [text_bytes(f"{prefix}{label}") for label in label_counts]
        for name in (LABEL_PREFIX.encode(), *names):  # which a word can be only by its spelling
            word_counts.pop(name, None)
        counts = [*word_counts.values(), *label_counts.values()]
        entries = Entries.of([*word_counts, *names], counts, len(word_counts))
        n_tokens, listed = len(stream.ids) + stream.n_documents, np.zeros(0, np.uint32)
        parts = list(label_counts), entries, n_tokens, listed, _NOTHING, _NOTHING
        return LearnedClassifier(self.settings, [], stream.text_settings, *parts)

    def _word_counts(self, examples: Examples, words: list[bytes]) -> dict[bytes, int]:
        """The end of a text, and then the words by falling count. As in fastText, those of any
        starting vectors follow."""
        stream, settings, is_word = examples.stream, self.settings, ~examples.is_marker
        counts, words = stream.vocabulary.counts[is_word], list(compress(words, is_word.tolist()))
        if not words:
            raise CorpusError("nothing to learn from: the texts have 0 tokens besides their labels")
        if settings["max_n"] == 0:
            warn_if_unsegmented(
                stream.vocabulary.words, stream.vocabulary.counts, stream.text_settings
            )
        size = np.count_nonzero(counts[: settings["max_vocab"]] >= settings["min_count"])
        if size == 0 and settings["max_n"] == 0 and settings["word_ngrams"] == 1:
            raise CorpusError(
                f"nothing to learn from: the texts have {counts.sum():,} tokens, the most frequent "
                f"word occurs {counts[0]:,} times, and min_count is {settings['min_count']}"
            )
        kept = {END_OF_TEXT: 0}
        kept.update(zip(words[:size], counts[:size].tolist(), strict=True))
        kept[END_OF_TEXT] += stream.n_documents
        if (given := self.start.vectors) is not None:
            keys, prefix = given.index_to_key, text_bytes(settings["label_prefix"])
            self._given = dict(zip(spellings(keys), keys, strict=True))
            if self._given.keys().isdisjoint(words):
                some = list(map(decoded, words[:3]))
                raise SettingError(
                    f"the vectors to start from have none of the words, such as {some}"
                )
            kept |= {w: 1 for w in self._given if w not in kept and not w.startswith(prefix)}
        return kept

    def _label_counts(self, examples: Examples) -> dict[Label, int]:
        """By falling count, which fastText's tree takes for granted."""
        counts, least = examples.counts(), self.settings["min_label_count"]
        order = np.argsort(-counts, kind="stable").tolist()
        kept = {examples.labels[k]: int(counts[k]) for k in order if counts[k] >= least}
        if len(kept) < 2:
            rarity = f" that occur {least:,} times (min_label_count)" * (least > 1)
            raise CorpusError(f"a classifier needs two or more labels{rarity}, not {list(kept)}")
        n_texts = examples.stream.n_documents
        if n_texts > 20 and 2 * np.count_nonzero(counts == 1) > n_texts:
            warn(
                f"there are {len(counts):,} labels for {n_texts:,} texts, such as "
                f"{examples.labels[order[-1]]!r:.50}; put a space after a line's label, or give "
                "label_separator= (--label-separator) if a cell holds several"
            )
        return kept

    def _trainable(self, examples: Examples) -> Examples:
        if len(bare := examples.unlabelled()):
            warn(
                f"{len(bare):,} text(s) have no label, and teach nothing; "
                f"the first is text {bare[0] + 1:,}, counting from 1"
            )
        return _with_labels_of(self._shape, examples, "the texts")

    def _first_weights(self, n_rows: int) -> Matrices:
        """The inputs start at zero, so a row that is seldom trained adds no noise."""
        width, n_labels = self.settings["vector_size"], len(self._shape.labels)
        n_copies = 1 + (self._validation is not None)
        n_screens = self.n_threads * is_screened(self.settings["loss"], n_labels)

        def needs(vector_size: int) -> dict[str, int]:
            weights = 4 * n_copies * (n_rows + n_labels) * padded_width(vector_size)
            screens = 4 * n_screens * n_labels * vector_size
            return {"the weights": weights, "each thread's copy of the labels' vectors": screens}

        require_memory(needs, vector_size=width)
        inputs = PaddedMatrix(n_rows, width, n_threads=self.n_threads)
        outputs = PaddedMatrix(n_labels, width)
        if self._old is not None:
            inputs.put(self._old.inputs[:])
            outputs.put(self._old.outputs[:])
            return {"inputs": inputs, "outputs": outputs}
        if (given := self.start.vectors) is None:
            random = np.random.default_rng(self.settings["seed"])
            outputs.randomize(random, FIRST_OUTPUT_LENGTH * math.sqrt(3 / width))
        else:  # random outputs would give every word a random opinion
            words = self._shape.entries.spellings(self._shape.entries.words)
            rows = [row for row, word in enumerate(words) if word in self._given]
            for some in slices(len(rows), _ROWS_A_COPY):
                keys = [self._given[words[row]] for row in rows[some]]
                inputs.padded[rows[some], :width] = finite_vectors(given, keys)
        return {"inputs": inputs, "outputs": outputs}

    def _held_out_error(self, source: Labelled) -> Callable[[Weights], float]:
        try:
            held_out = self._read(source.another(self._validation), self._shape.cutting)
        except CorpusError as fault:
            wanted = "data like the source, or a tuple (texts, labels)"
            raise CorpusError(f"in validation, which takes {wanted}: {fault}") from None
        is_labelled = np.diff(held_out.starts) > 0
        held_out = _with_labels_of(self._shape, held_out, "the validation texts")
        texts, n_labels = held_out.texts(), len(self._shape.labels)
        answers = held_out.owners() * n_labels + held_out.ids

        def error(weights: Weights) -> float:
            numbered = replace(self.result(None, weights, []), labels=list(range(n_labels)))
            best = best_labels(numbered.predictor, texts, 1, 0.0, self.n_threads)
            guesses = [text * n_labels + own[0][0] for text, own in enumerate(best) if own]
            return float(1 - np.isin(guesses, answers).sum() / is_labelled.sum())

        return error


def _with_labels_of(shape: LearnedClassifier, examples: Examples, name: str) -> Examples:
    known = examples.with_labels(shape.labels)
    if not len(known.ids):
        raise CorpusError(f"{name} have none of the labels {shape.labels!r:.100}")
    return known
