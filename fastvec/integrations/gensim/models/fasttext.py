"""`gensim.models.fasttext`."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastvec._base.types import Array, PathName
from fastvec._text import mean_rows
from fastvec.errors import FormatError, NotAModelError
from fastvec.formats.drafts import reaching_handles
from fastvec.formats.fasttext import is_fasttext, read_fasttext
from fastvec.formats.streams import check_codec, open_input, path_name
from fastvec.integrations.gensim import _engine
from fastvec.integrations.gensim._arguments import whole
from fastvec.integrations.gensim._errors import explaining_types, no_vocabulary, raising_also
from fastvec.integrations.gensim._parts import compose_again, hashing_of, parts_to_edit
from fastvec.integrations.gensim._unsupported import missing_from, refuse, refuse_changes
from fastvec.integrations.gensim.models.keyedvectors import KeyedVectors, adapted
from fastvec.integrations.gensim.models.word2vec import Word2Vec, adapted_model
from fastvec.models.base import learned_by
from fastvec.models.window.fasttext import read_fasttext_model
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.storage.subwords import NgramHashing

__getattr__ = missing_from("gensim.models.fasttext")


@explaining_types("get_vector")
class FastTextKeyedVectors(KeyedVectors):
    """gensim's `FastTextKeyedVectors`, which makes a vector for any word from its n-grams.

    It is the `wv` of a `FastText`, and what `load_facebook_vectors` returns.

    Args:
        vector_size: The length of each vector.
        min_n: The characters in the shortest n-gram.
        max_n: The characters in the longest.
        bucket: The rows that the n-grams are hashed into.
        count: The rows to set aside for words.
        dtype: The type of `vectors`.

    Example:
        >>> from fastvec.integrations.gensim.models import FastText
        >>> wv = FastText([["cats", "purr"]] * 50, vector_size=8, bucket=100).wv
        >>> "cat" in wv.key_to_index, wv["cat"].shape
        (False, (8,))
    """

    compatible_hash = True  # with the fastText program's
    encoding = "utf-8"  # in which n-grams are hashed

    def __init__(
        self,
        vector_size: int,
        min_n: int,
        max_n: int,
        bucket: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self.min_n, self.max_n = whole("min_n", min_n), whole("max_n", max_n)
        self.bucket = whole("bucket", bucket)
        self._inner: tuple[Array, str | None] = self.vectors, NgramHashing.uncut
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = np.ones((2, 1), np.float32)

    @classmethod
    def load_word2vec_format(cls, *arguments: Any, **named: Any) -> Any:
        """Open the file as plain `KeyedVectors`, since it has no n-grams."""
        return KeyedVectors.load_word2vec_format(*arguments, **named)

    @property
    def vectors_vocab(self) -> Array:
        """Each word's own row, without its n-grams."""
        return parts_to_edit(self)[: len(self._inner[0]) - self.bucket]

    @vectors_vocab.setter
    def vectors_vocab(self, rows: Array) -> None:
        self._inner = np.concatenate([rows, self.vectors_ngrams], dtype=np.float32), self._inner[1]

    @property
    def vectors_ngrams(self) -> Array:
        """The rows that the n-grams are hashed into."""
        return parts_to_edit(self)[len(self._inner[0]) - self.bucket :]

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: Array) -> None:
        if len(rows) != self.bucket:
            refuse("changing the number of buckets")
        self._inner = np.concatenate([self.vectors_vocab, rows], dtype=np.float32), self._inner[1]

    def __contains__(self, word: Any) -> bool:
        if type(word) is str and self.bucket:  # the quick way, for calls in a loop
            return True
        is_known = self.has_index_for(word) and word in self.key_to_index
        return is_known or (self.bucket > 0 and isinstance(word, str))

    def get_vector(self, word: Any, norm: bool = False) -> Array:
        """Any word's vector. One that is too short to have n-grams gets zeros."""
        if not isinstance(word, str) or word in self.key_to_index or word not in self:
            return KeyedVectors.get_vector(self, word, norm)
        lists = hashing_of(self).rows([word], [-1], 0)
        if len(lists.rows) == 0:
            return np.zeros(self.vector_size, np.float32)
        if len(self._inner[0]) < self.bucket:
            raise no_vocabulary()
        ngrams = self._inner[0][-self.bucket :]
        vector: Array = mean_rows(ngrams.view(np.uint8), lists.starts, lists.rows)[0]
        return unit(vector) if norm else vector

    def get_sentence_vector(self, sentence: Sequence[str]) -> Array:
        """The mean of the words' unit vectors."""
        return self.get_mean_vector(sentence)

    def adjust_vectors(self) -> None:
        """Compose `vectors` again, after an edit of `vectors_vocab` or `vectors_ngrams`."""
        compose_again(self)

    def sort_by_descending_frequency(self) -> None:
        """Not supported for vectors with n-grams."""
        refuse("sorting fastText vectors")


@explaining_types()
class FastText(Word2Vec):
    """gensim's `FastText`, with its arguments and defaults, trained by fastvec.

    The other arguments, the methods and the errors are those of `Word2Vec`. Arguments after
    `min_count` must be given by name.

    Args:
        word_ngrams: Only 1 is supported, as in gensim.
        min_n: The characters in the shortest n-gram.
        max_n: The characters in the longest. Below `min_n`, there are no n-grams.
        bucket: The rows that the n-grams are hashed into.

    Example:
        >>> from fastvec.integrations.gensim.models import FastText
        >>> model = FastText([["cats", "purr"]] * 50, vector_size=8, bucket=100)
        >>> model.wv["purring"].shape
        (8,)
    """

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: PathName | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        *,
        word_ngrams: int = 1,
        min_n: int = 3,
        max_n: int = 6,
        bucket: int = 2_000_000,
        **kwargs: Any,
    ) -> None:
        refuse_changes(word_ngrams=(word_ngrams, 1))
        self.word_ngrams = word_ngrams
        self.wv = FastTextKeyedVectors(vector_size, min_n, max_n, bucket if max_n >= min_n else 0)
        kwargs |= {"sg": sg, "hs": hs}
        super().__init__(sentences, corpus_file, vector_size, alpha, window, min_count, **kwargs)

    def _input_bytes(self, n_words: int) -> dict[str, int]:
        a_row, wv = 4 * self.vector_size, self.wv
        sizes = {"syn0_vocab": n_words * a_row}
        if wv.bucket:
            lists = hashing_of(wv).rows(wv.index_to_key, [-1] * len(wv), 0)
            sizes["syn0_ngrams"] = wv.bucket * a_row
            sizes["buckets_word"] = 64 + 100 * n_words + lists.rows.nbytes
        return sizes

    @classmethod
    def load_fasttext_format(cls, model_file: PathName, encoding: str = "utf8") -> "FastText":
        """The old name of `load_facebook_model`."""
        return load_facebook_model(model_file, encoding)


def _read(path: PathName, read: Callable[[io.BufferedReader, str], Any]) -> Any:
    with open_input(name := path_name(path)) as stream:
        if not is_fasttext(stream.peek()):
            raise FormatError(f"{name} is not a fastText .bin; a .vec needs load_word2vec_format")
        return read(stream, name)


def load_facebook_model(path: PathName, encoding: str = "utf-8") -> FastText:
    """Open a fastText `.bin` of word vectors as a model that can train on."""
    read = partial(read_fasttext_model, tokenizer=None, encoding=check_codec(encoding))
    with raising_also(NotImplementedError, NotAModelError):
        native = _read(path, read)
    model = adapted_model(FastText, native)
    model.alpha, model.ns_exponent = 0.025, 0.75  # the file lacks these, so gensim's apply
    model.corpus_total_words = learned_by(native).n_tokens
    return model


def load_facebook_vectors(path: PathName, encoding: str = "utf-8") -> Any:
    """Open only the vectors of a fastText `.bin`, as `FastTextKeyedVectors`."""
    return adapted(KeyedRows.of_fasttext(_read(path, read_fasttext), check_codec(encoding), None))


def save_facebook_model(
    model: FastText,
    path: PathName,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Write a `.bin` that fastText opens. The last three arguments must keep their defaults, except
    that a model that was loaded in another `encoding` needs that one."""
    refuse_changes(encoding=(check_codec(encoding), getattr(model.wv, "encoding", "utf-8")))
    refuse_changes(lr_update_rate=(lr_update_rate, 100), word_ngrams=(word_ngrams, 1))
    learned = learned_by(_engine.trained(model, **_engine.usable_rates(model)))
    if (model.corpus_total_words or 0) > learned.wv.counts.sum():  # with words too rare to keep
        learned = replace(learned, n_tokens=model.corpus_total_words)
    with reaching_handles(path) as name:
        learned.export(name, "binary", 1)
