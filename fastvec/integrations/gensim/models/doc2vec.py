"""`gensim.models.doc2vec`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from numbers import Integral
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.settings import is_key
from fastvec._base.types import Array, PathName
from fastvec.errors import CorpusError, FormatError, MissingFileError, SettingError
from fastvec.integrations.gensim import _engine
from fastvec.integrations.gensim._arguments import whole
from fastvec.integrations.gensim._errors import also, explaining_types, raising_also
from fastvec.integrations.gensim._queries import cosine
from fastvec.integrations.gensim._sentences import (
    as_tokens,
    check_one_source,
    read_lines,
    read_tokens,
    without_padding,
)
from fastvec.integrations.gensim._store import set_keys
from fastvec.integrations.gensim._unsupported import missing_from, refuse, refuse_changes
from fastvec.integrations.gensim.models.keyedvectors import KeyedVectors
from fastvec.integrations.gensim.models.word2vec import FAST_VERSION, ReadText, TrimRule, Word2Vec
from fastvec.models.base import learned_by
from fastvec.models.window.tags import DocumentTags
from fastvec.text.blocks import is_missing
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keys import KeyIndex

__all__ = ["FAST_VERSION", "Doc2Vec", "TaggedDocument", "TaggedLineDocument"]
__getattr__ = missing_from("gensim.models.doc2vec")

_INFERENCE_SETTINGS = attrgetter(
    "window", "shrink_windows", "sample", "negative", "ns_exponent", "seed", "cbow_mean"
)


class TaggedDocument(NamedTuple):
    """A document's tokens, and the tags whose vectors are trained on them."""

    words: Any
    tags: Any

    def __str__(self) -> str:
        return f"{type(self).__name__}<{self.words}, {self.tags}>"


class TaggedLineDocument:
    """Each line of a file, tagged with its number."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __iter__(self) -> Iterator[TaggedDocument]:
        for number, words in enumerate(read_lines(self.source, None)):
            yield TaggedDocument(words, [number])


@explaining_types()
class Doc2Vec(Word2Vec):
    """gensim's `Doc2Vec`, with its arguments and defaults, trained by fastvec.

    The other arguments and the errors are those of `Word2Vec`.

    Args:
        documents: `TaggedDocument`s, whose tags are strings or integers.
        corpus_file: In place of `documents`, a file whose lines are tagged with their numbers.
        dm_mean: 1 to average the context's vectors, and 0 to add them. None averages.
        dm: 1 for distributed memory, and 0 for a distributed bag of words (DBOW).
        dbow_words: 1 to train word vectors beside DBOW, by skip-gram.
        dm_concat: 1 to join the context's vectors end to end.
        dm_tag_count: With `dm_concat`, only 1 is supported.
        dv: Only None is supported.
        dv_mapfile: Only None is supported.

    Example:
        >>> from fastvec.integrations.gensim.models.doc2vec import Doc2Vec, TaggedDocument
        >>> documents = [TaggedDocument(["cats", "purr"], [number]) for number in range(50)]
        >>> model = Doc2Vec(documents, vector_size=8)
        >>> len(model.dv), model.infer_vector(["cats"]).shape
        (50, (8,))
    """

    def __init__(
        self,
        documents: Any = None,
        corpus_file: PathName | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: None = None,
        dv_mapfile: None = None,
        comment: str | None = None,
        trim_rule: TrimRule = None,
        callbacks: Sequence[Any] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        **kwargs: Any,
    ) -> None:
        refuse_changes(dv=(dv, None), dv_mapfile=(dv_mapfile, None))
        self.dbow_words = whole("dbow_words", dbow_words)
        self.dm_concat = whole("dm_concat", dm_concat)
        self.dm_tag_count = dm_tag_count
        if dm_mean is not None:
            kwargs["cbow_mean"] = dm_mean
        self.dv = KeyedVectors(vector_size)
        self._inferring: tuple[Any, Any] | None = None
        kwargs |= {"window": window, "epochs": epochs, "shrink_windows": shrink_windows}
        kwargs |= {"comment": comment, "trim_rule": trim_rule, "callbacks": callbacks}
        super().__init__(documents, corpus_file, vector_size, sg=int(not dm), **kwargs)

    @property
    def dm(self) -> bool:
        """Whether this is distributed memory."""
        return not self.sg

    @property
    def dbow(self) -> bool:
        """Whether this is a distributed bag of words."""
        return bool(self.sg)

    @property
    def docvecs(self) -> KeyedVectors:
        """The old name of `dv`."""
        return self.dv

    def _read(self, corpus_iterable: Any, corpus_file: PathName | None) -> ReadText:
        """The text, and each document's tags."""
        check_one_source(corpus_iterable, corpus_file)
        if corpus_file is not None or type(corpus_iterable) is TaggedLineDocument:
            with raising_also(TypeError, MissingFileError):
                source = corpus_iterable.source if corpus_file is None else corpus_file
                corpus = read_lines(source, self.workers)
            return corpus, [[number] for number in range(len(corpus))]
        tags: list[list[Any]] = []

        def texts() -> Iterator[Any]:
            tags.clear()
            for document in filterfalse(is_missing, corpus_iterable):
                if not (hasattr(document, "words") and hasattr(document, "tags")):
                    problem = CorpusError(f"expected a TaggedDocument, not {document!r:.50}")
                    raise also(AttributeError, problem)
                tags.append([document.tags] if is_key(document.tags) else list(document.tags))
                if not tags[-1]:
                    refuse("a document with no tags", f"number {len(tags) - 1:,} has none")
                for tag in filterfalse(is_key, tags[-1]):
                    advice = f"a key must be a string or an integer, not {tag!r:.50}"
                    refuse(f"tags of type {type(tag).__name__}", advice, SettingError)
                yield document.words

        return read_tokens(texts, corpus_iterable, self.workers), tags

    def _build_vocab(self, text: ReadText, trim_rule: TrimRule, update: bool, keep: bool) -> None:
        """As in gensim, every integer up to the highest tag has a row, and those come first."""
        (corpus, tags), old = text, self.dv.index_to_key if update else []
        counts = Counter(tag for each in tags for tag in each)
        n_numbers = max((int(tag) + 1 for tag in counts if isinstance(tag, Integral)), default=0)
        keys = list(dict.fromkeys([*old, *range(n_numbers), *counts]))
        known = DocumentTags(None, KeyIndex(keys))
        self._set_words(corpus.vocabulary, trim_rule, update, keep, known)
        self.corpus_count, self.corpus_total_words = len(corpus), corpus.n_tokens
        if len(self.wv) == 0:
            set_keys(self.dv, keys)
            self.dv.resize_vectors()
        rows = [self.dv.key_to_index[tag] for each in tags for tag in each]
        lengths = np.repeat(np.diff(inner(corpus).offsets), list(map(len, tags)))
        self.dv.allocate_vecattrs(["doc_count", "word_count"], [int, int])
        np.add.at(self.dv.expandos["doc_count"], rows, 1)
        np.add.at(self.dv.expandos["word_count"], rows, lengths)

    def build_vocab_from_freq(self, *arguments: Any, **named: Any) -> None:
        """Not supported, since counts of words give no tags."""
        refuse("Doc2Vec.build_vocab_from_freq", "build_vocab finds the tags too")

    def scan_vocab(self, *arguments: Any, **named: Any) -> NoReturn:
        """Not supported; `build_vocab` counts the words and the tags at once."""
        refuse("Doc2Vec.scan_vocab", "build_vocab finds the tags too")

    def _input_bytes(self, n_words: int) -> dict[str, int]:
        tags = {"doctag_lookup": 200 * len(self.dv), "doctag_syn0": self.dv.vectors.nbytes}
        return super()._input_bytes(n_words) | tags

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_inferring": None}

    def infer_vector(
        self,
        doc_words: Sequence[str],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Array:
        """A new document's vector. Unlike gensim's, it is the same for the same words every
        time."""
        rates = alpha or self.alpha, min_alpha or self.min_alpha
        # Setting up copies the weights, so it is kept for as long as they are the same arrays.
        weights = self.wv.vectors, vars(self).get("syn1neg"), vars(self).get("syn1")
        state = rates, _INFERENCE_SETTINGS(self), *map(id, weights)
        if self._inferring is None or self._inferring[0] != state:
            model = _engine.trained(self, **_engine.usable_rates(self))
            learned_by(model).settings.update(alpha=rates[0], min_alpha=rates[1])
            self._inferring = state, model
        words = doc_words if isinstance(doc_words, str) else without_padding(as_tokens(doc_words))
        epochs = whole("epochs", epochs or self.epochs)
        vector: Array = self._inferring[1].transform([words], epochs=epochs)[0]
        return vector

    def similarity_unseen_docs(
        self, doc_words1: Sequence[str], doc_words2: Sequence[str], *inference: Any, **named: Any
    ) -> Any:
        """The cosine of two documents' inferred vectors."""
        first = self.infer_vector(doc_words1, *inference, **named)
        second = self.infer_vector(doc_words2, *inference, **named)
        return cosine(unit(first), unit(second))

    def __getitem__(self, tag: Any) -> Array:
        if not is_key(tag):
            return np.stack([self[each] for each in tag])
        return cast(Array, (self.wv if tag in self.wv else self.dv)[tag])

    def init_sims(self, replace: bool = False) -> None:
        """Measure the document vectors' lengths, or with `replace` scale them to length 1."""
        self.dv.init_sims(replace)

    def save_word2vec_format(
        self,
        fname: PathName,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: PathName | None = None,
        binary: bool = False,
    ) -> None:
        """Write the words' vectors, the tags' after `prefix`, or both, in word2vec's format."""
        if not doctag_vec:
            self.wv.save_word2vec_format(fname, fvocab, binary)
            return
        if fvocab is not None:
            refuse("fvocab together with doctag_vec")
        both = self.wv.vectors_for_all(self.wv.index_to_key if word_vec else [])
        tags = [f"{prefix}{tag}" for tag in self.dv.index_to_key]
        if twice := [key for key, n in Counter([*both.index_to_key, *tags]).items() if n > 1]:
            advice = "choose another prefix, or use save"
            raise FormatError(f"two vectors would have the key {twice[0]!r} in {fname}; {advice}")
        both.add_vectors(tags, self.dv.vectors)
        both.save_word2vec_format(fname, binary=binary)

    def __str__(self) -> str:
        architecture = _engine.untrained(self, **_engine.usable_rates(self)).architecture
        return f"Doc2Vec<{architecture}, d{self.vector_size}, {len(self.dv)} tags>"
