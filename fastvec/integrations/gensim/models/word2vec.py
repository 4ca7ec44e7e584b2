"""`gensim.models.word2vec`. A model is gensim's attributes; each step lends them to fastvec's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Self, TypeVar, cast

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.types import Array, Floats, Mask, PathName, Token
from fastvec.engine.history import Epoch
from fastvec.engine.run import run
from fastvec.engine.warm_start import RunStart
from fastvec.errors import FormatError, warn
from fastvec.formats.native import NativeFile
from fastvec.integrations.gensim import _engine, _sentences
from fastvec.integrations.gensim._arguments import (
    check_rates,
    end_of_rates,
    most,
    number,
    plain_seed,
    sample_share,
    whole,
)
from fastvec.integrations.gensim._errors import also, explaining_types, no_vocabulary, wrong_type
from fastvec.integrations.gensim._events import Events
from fastvec.integrations.gensim._likelihood import log_probabilities
from fastvec.integrations.gensim._preprocessing import RULE_DISCARD, RULE_KEEP
from fastvec.integrations.gensim._saving import Saved, attribute_tensors, restore_attributes
from fastvec.integrations.gensim._sentences import LineSentence, PathLineSentences, Text8Corpus
from fastvec.integrations.gensim._store import lock_factors
from fastvec.integrations.gensim._unsupported import missing_from, refuse, refuse_changes
from fastvec.integrations.gensim._usage import our_base
from fastvec.integrations.gensim.models.keyedvectors import KeyedVectors
from fastvec.models.base import learned_by, settings_of
from fastvec.models.kind import kind_of
from fastvec.models.loading import model_of
from fastvec.models.window.objective import noise_distribution
from fastvec.models.window.tags import DocumentTags
from fastvec.models.window.trainer import WindowTrainer
from fastvec.text import vocabulary
from fastvec.text.corpus import Corpus
from fastvec.text.settings import TextSettings
from fastvec.text.vocabulary import Vocabulary
from fastvec.vectors.keys import KeyIndex

__all__ = [
    "FAST_VERSION", "MAX_WORDS_IN_BATCH", "LineSentence", "PathLineSentences", "Text8Corpus",
    "Word2Vec",
]  # fmt: skip
__getattr__ = missing_from("gensim.models.word2vec")

FAST_VERSION = 1  # programs assert that it is above -1, which meant no compiled code
MAX_WORDS_IN_BATCH = _sentences.MAX_WORDS_IN_BATCH

Adapted = TypeVar("Adapted", bound="Word2Vec")
TrimRule = Callable[[Token, int, int], int] | None
ReadText = tuple[Corpus, Any]

_FEW_WORDS = 2000  # a model of no more is set up for a run in a few milliseconds
_NO_WORDS = "gensim.empty."  # before the kind of a model that has only its settings
_RECORDS = (
    *("corpus_count", "corpus_total_words", "effective_min_count", "max_final_vocab", "comment"),
    *("train_count", "total_train_time", "running_training_loss", "compute_loss", "_epochs_done"),
    *("max_vocab_size", "batch_words", "cbow_mean", "alpha", "min_alpha", "sample", "min_count"),
)


@explaining_types()
class Word2Vec(Saved, Events):
    """gensim's `Word2Vec`, with its arguments and defaults, trained by fastvec.

    Args:
        sentences: Lists of tokens, which are strings or integers. They are read once, so a
            generator will do. With no text, call `build_vocab` and `train` later.
        corpus_file: In place of `sentences`, a file with a sentence on each line.
        vector_size: The length of each vector.
        alpha: The learning rate at the start.
        window: How many words on each side are a word's context.
        min_count: Rarer words are left out.
        max_vocab_size: Acts as `max_final_vocab`, since counting is exact.
        sample: Words above this share of the text are thinned out. None or 0 keeps them all.
        seed: With None, one is drawn and kept in `seed`.
        workers: The number of threads.
        min_alpha: The learning rate at the end.
        sg: 1 for skip-gram, and 0 for CBOW.
        hs: 1 to train hierarchical softmax.
        negative: The noise words for each prediction, or 0 for no negative sampling.
        ns_exponent: The power of the counts by which noise words are drawn.
        cbow_mean: 1 to average the context's vectors, and 0 to add them.
        hashfxn: Has no effect.
        epochs: The passes over the text.
        null_word: Only 0 is supported.
        trim_rule: A function of a word, its count and `min_count`, which keeps or drops it.
        sorted_vocab: Only 1 is supported.
        batch_words: The size of gensim's batches, whose mean learning rate is matched.
        compute_loss: Keep the loss for `get_latest_training_loss`.
        callbacks: `CallbackAny2Vec` objects, which are told of each epoch.
        comment: A note that is saved with the model.
        max_final_vocab: Raise `min_count` until at most this many words are left.
        shrink_windows: Draw each window's size from 1 to `window`.

    Raises:
        SettingError: A setting is out of its range, or of the wrong type.
        CorpusError: The text is not lists of tokens, or has no word as common as `min_count`.
        UnsupportedError: fastvec lacks a setting. After `install`, gensim takes over instead.

    Example:
        >>> from fastvec.integrations.gensim.models import Word2Vec
        >>> model = Word2Vec([["cats", "purr"], ["dogs", "bark"]] * 50, vector_size=8, sg=1)
        >>> model.wv["cats"].shape
        (8,)
    """

    syn1: Array
    _n_short_runs = 0  # in a row, each of which spent longer on the model's size than on its text
    load_word2vec_format = KeyedVectors.load_word2vec_format

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: PathName | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 1e-4,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        refuse_changes(null_word=(null_word, 0), sorted_vocab=(sorted_vocab, 1))
        self.vector_size = self.layer1_size = vector_size = whole("vector_size", vector_size)
        self.alpha, self.min_alpha = number("alpha", alpha), number("min_alpha", min_alpha)
        self.epochs, self.sample = whole("epochs", epochs), sample
        self.window, self.shrink_windows = whole("window", window), bool(shrink_windows)
        self.sg, self.hs = whole("sg", sg), whole("hs", hs)
        self.cbow_mean = whole("cbow_mean", cbow_mean)
        self.negative, self.ns_exponent = whole("negative", negative), ns_exponent
        self.min_count = self.effective_min_count = min_count
        self.max_vocab_size = most("max_vocab_size", max_vocab_size)
        self.max_final_vocab = most("max_final_vocab", max_final_vocab)
        self.seed, self.hashfxn = plain_seed(seed), hashfxn
        self.workers: Any = most("workers", workers)
        self.batch_words, self.compute_loss = whole("batch_words", batch_words), compute_loss
        self.null_word, self.sorted_vocab, self.comment = null_word, sorted_vocab, comment
        self.running_training_loss = self.total_train_time = 0.0
        self.corpus_count = self.corpus_total_words = self.train_count = self._epochs_done = 0
        self.raw_vocab: dict[Token, int] = {}
        self._inner = TextSettings(), list[Epoch]()
        self.wv: Any = vars(self).get("wv", KeyedVectors(vector_size))
        self.wv.vectors_lockf = np.ones(1, np.float32)
        check_rates(self.alpha, self.min_alpha)
        _engine.untrained(self)  # checks the settings
        if sentences is not None or corpus_file is not None:
            text = self._text(sentences, corpus_file, TextSettings())
            self._build_vocab(text, trim_rule, update=False, keep=False)
            if len(self.wv) == 0:
                raise self._nothing_to_learn(text[0].vocabulary)
            self._train(text, callbacks)
        elif callbacks or trim_rule:
            advice = "pass them to train() and build_vocab()"
            warn(f"with no corpus, callbacks and trim_rule have no effect; {advice}")

    def _read(self, corpus_iterable: Any, corpus_file: PathName | None) -> ReadText:
        """The text, and what else was learned from reading it."""
        return _sentences.read_sentences(corpus_iterable, corpus_file, self.workers), None

    def _text(self, corpus_iterable: Any, corpus_file: Any, cutting: TextSettings) -> ReadText:
        corpus, more = self._read(corpus_iterable, corpus_file)
        return _sentences.cut_like(corpus, cutting, self.workers), more

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: PathName | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        **kwargs: Any,
    ) -> None:
        """Count the text, choose its words and give them starting weights. With `update`, add to
        the words that the model has. `kwargs` can be `min_count` and `sample`."""
        for name in kwargs.keys() - {"min_count", "sample"}:
            refuse(f"build_vocab({name}=...)")
        given = {name: each for name, each in kwargs.items() if each is not None}
        min_count, cutting = self.min_count, self._inner[0] if update else TextSettings()
        _engine.untrained(self, **given, **_engine.usable_rates(self))  # checks them
        text = self._text(corpus_iterable, corpus_file, cutting)
        vars(self).update(given)
        try:
            self._build_vocab(text, trim_rule, update, keep_raw_vocab)
        finally:
            if update:  # as in gensim, it was for this text alone
                self.min_count = min_count
        if len(self.wv) == 0:
            warn(str(self._nothing_to_learn(text[0].vocabulary)))

    def scan_vocab(
        self, corpus_iterable: Any = None, corpus_file: PathName | None = None, **tuning: Any
    ) -> tuple[int, int]:
        """Count the words into `raw_vocab`. Return the numbers of tokens and of sentences."""
        corpus = self._text(corpus_iterable, corpus_file, self._inner[0])[0]
        self.raw_vocab = _by_word(corpus.vocabulary)
        return corpus.n_tokens, len(corpus)

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab`, give them weights, and report what was left out."""
        if hasattr(self, "dv") and not dry_run:
            refuse("Doc2Vec.prepare_vocab", "build_vocab finds the tags too")
        min_count, sample = min_count or self.min_count, sample or self.sample
        _engine.untrained(self, min_count=min_count, sample=sample, **_engine.usable_rates(self))
        seen = vocabulary.ranked_words(self.raw_vocab)
        kept = seen.counts[self._choose(seen, trim_rule, min_count, update)]
        chances = vocabulary.keep_probabilities(kept, sample_share(sample, kept))
        if not dry_run:
            self.min_count, self.sample = min_count, sample
            self._set_words(seen, trim_rule, update, keep_raw_vocab)
        return {
            "drop_unique": len(seen) - len(kept),
            "retain_total": int(kept.sum()),
            "downsample_unique": int((chances < 1).sum()),
            "downsample_total": int(chances @ kept),
            "num_retained_words": len(kept),
        }

    def prepare_weights(self, update: bool = False) -> None:
        """Do nothing, since `prepare_vocab` has made the weights."""

    def reset_from(self, other_model: "Word2Vec") -> None:
        """Take another model's words, counts and tags, with new weights."""
        if len(other := other_model.wv) == 0:
            raise no_vocabulary()
        has_tags = hasattr(self, "dv")
        tags = DocumentTags(None, KeyIndex(list(other_model.dv.index_to_key))) if has_tags else None
        self._start(
            Vocabulary(list(other.index_to_key), other.expandos["count"].copy()), False, tags
        )
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Token, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule = None,
        update: bool = False,
    ) -> None:
        """As `build_vocab`, from each word's count."""
        self._set_words(vocabulary.ranked_words(dict(word_freq)), trim_rule, update, keep_raw_vocab)
        self.corpus_count = corpus_count or 0

    def _build_vocab(self, text: ReadText, trim_rule: TrimRule, update: bool, keep: bool) -> None:
        self._set_words(text[0].vocabulary, trim_rule, update, keep)
        self.corpus_count, self.corpus_total_words = len(text[0]), text[0].n_tokens

    def _choose(self, seen: Vocabulary, trim_rule: TrimRule, fewest: int, update: bool) -> Mask:
        if self.max_vocab_size and len(seen) > self.max_vocab_size:
            warn("max_vocab_size is taken as max_final_vocab, since counting needs no pruning")
        for name in ("max_final_vocab", "max_vocab_size"):
            if (limit := most(name, getattr(self, name))) and limit < len(seen):
                fewest = max(fewest, int(seen.counts[limit]) + 1)
        self.effective_min_count = fewest
        is_kept = seen.counts >= fewest
        for place, word in enumerate(seen.words if trim_rule else ()):
            verdict = trim_rule and trim_rule(word, int(seen.counts[place]), fewest)
            if verdict in (RULE_KEEP, RULE_DISCARD):
                is_kept[place] = verdict == RULE_KEEP
        if update:  # a known word's count grows, however rare it is in this text
            is_kept |= np.array([word in self.wv.key_to_index for word in seen.words], bool)
        return is_kept

    def _nothing_to_learn(self, seen: Vocabulary) -> Exception:
        return also(RuntimeError, vocabulary.nothing_to_learn(seen, self.effective_min_count))

    def _set_words(
        self, seen: Vocabulary, trim_rule: TrimRule, update: bool, keep: bool, tags: Any = None
    ) -> None:
        if update and len(self.wv) == 0:
            raise no_vocabulary()
        self.raw_vocab = _by_word(seen) if keep else {}
        if not (is_kept := self._choose(seen, trim_rule, self.min_count, update)).any():
            if len(self.wv) and not update:  # rather than lose the words that it has
                raise self._nothing_to_learn(seen)
            return
        if self.train_count and not update:
            warn("build_vocab starts a trained model afresh; update=True keeps what it has learned")
        self._start(vocabulary.chosen_words(seen, is_kept), update, tags)

    def _start(self, words: Vocabulary, update: bool, tags: DocumentTags | None) -> None:
        rates = _engine.usable_rates(self)
        model = _engine.trained(self, **rates) if update else _engine.untrained(self, **rates)
        start, kind = RunStart(settings_of(model), old=inner(model)), kind_of(model).learned
        learned = WindowTrainer(start, tags).untrained(cast(Any, kind), words)
        for wv in () if update else _keyed_vectors(self).values():
            wv.expandos = {}  # or new keys would get the old keys' attributes
        _engine.take_weights(self, learned)
        if update and np.size(self.wv.vectors_lockf) > 1:
            self.wv.vectors_lockf = lock_factors(self.wv)

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: PathName | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
    ) -> tuple[int, int]:
        """Train on a text, with the vocabulary that the model has.

        The text is counted as it is read, so the totals are not needed. `epochs` is.

        Returns:
            The words trained, as subsampling leaves them on average, and the words read.
        """
        _sentences.check_one_source(corpus_iterable, corpus_file)
        if epochs is None:
            raise wrong_type("train needs epochs, such as epochs=model.epochs")
        epochs = whole("epochs", epochs)
        rates = {"alpha": start_alpha or self.alpha, "min_alpha": end_alpha or self.min_alpha}
        check_rates(**rates)
        _engine.trained(self, epochs=epochs, **rates)  # so that a refused call changes nothing
        text = self._text(corpus_iterable, corpus_file, self._inner[0])
        vars(self).update(rates, epochs=epochs, compute_loss=compute_loss)
        return self._train(text, callbacks)

    def _train(self, text: ReadText, callbacks: Sequence[Any]) -> tuple[int, int]:
        """With callbacks, each epoch is a run of its own, so that their edits are trained on."""

        def tell(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(self)

        corpus, history, self.running_training_loss = text[0], list[Epoch](), 0.0
        epochs, n_kept = self.epochs, self._count_kept(corpus.vocabulary)
        is_short = len(self.wv) > max(corpus.n_tokens * epochs, _FEW_WORDS)
        self._n_short_runs = self._n_short_runs + 1 if is_short else 0
        if n_kept == 0:
            warn("the text has no word of the vocabulary, so nothing was trained; see build_vocab")
            return 0, corpus.n_tokens * epochs
        n_runs = epochs if callbacks else 1
        tell("on_train_begin")
        for turn in range(n_runs):
            tell("on_epoch_begin")
            # A callback may have set the rates. gensim never goes under the last one.
            rates = np.linspace(max(self.alpha, self.min_alpha), self.min_alpha, n_runs + 1)
            alpha, last = rates[turn : turn + 2].tolist()
            a_batch = max(self.batch_words, 1)
            min_alpha = end_of_rates(alpha, last, epochs // n_runs, corpus.n_tokens, a_batch)
            # Another seed each time, or every run would make the same draws.
            changes = {
                "epochs": epochs // n_runs,
                "seed": plain_seed(self.seed) + self._epochs_done,
            }
            old = learned_by(_engine.trained(self, alpha=alpha, min_alpha=min_alpha, **changes))
            start = RunStart.of_vocabulary(old, self._frozen_words())
            tags = None if old.dv is None else DocumentTags(text[1], inner(old.dv).keys)
            learned = run(WindowTrainer(start, tags), corpus, type(old))
            history = history + learned.history
            _engine.take_weights(self, replace(learned, history=history))
            self._epochs_done += changes["epochs"]
            for epoch in learned.history:
                self.total_train_time += epoch.seconds
                if self.compute_loss and epoch.predictions:
                    self.running_training_loss += epoch.loss * epoch.predictions
            tell("on_epoch_end")
        self.train_count += 1
        tell("on_train_end")
        return round(n_kept * epochs), corpus.n_tokens * epochs

    def _count_kept(self, seen: Vocabulary) -> float:
        counts = self.wv.expandos["count"]
        chances = np.append(
            vocabulary.keep_probabilities(counts, sample_share(self.sample, counts)), 0
        )
        return float(chances[[self.wv.key_to_index.get(w, -1) for w in seen.words]] @ seen.counts)

    def _frozen_words(self) -> list[Token]:
        for owner in (self.wv, getattr(self, "dv", self.wv)):
            for name, factors in vars(owner).items():
                allowed = (0, 1) if owner is self.wv and name == "vectors_lockf" else (1,)
                if name.endswith("_lockf") and not np.isin(factors, allowed).all():
                    advice = "only wv.vectors_lockf can be set, to 0 or 1 for each word"
                    refuse(f"this {name}", advice)
        is_frozen = lock_factors(self.wv) == 0
        return [self.wv.index_to_key[row] for row in np.flatnonzero(is_frozen)]

    @cached_property
    def random(self) -> np.random.RandomState:
        """Programs seed this so that `infer_vector` repeats itself, which here it does anyway."""
        return np.random.RandomState(plain_seed(self.seed) % 2**32)

    @property
    def cum_table(self) -> Array | None:
        """The running total of the words' chances of being drawn as noise, out of 2^31 - 1."""
        if self.negative <= 0 or len(self.wv) == 0:
            return None
        chances = noise_distribution(self.wv.expandos["count"], self.ns_exponent)
        return np.asarray(np.rint(chances.cumsum() * (2**31 - 1)), np.uint32)

    def score(self, sentences: Any, total_sentences: int = 10**6, **tuning: Any) -> Floats:
        """The log probability of each of the first `total_sentences`. It needs `hs=1`."""
        if not self.hs or hasattr(self, "dv"):
            refuse("score for this model", "it needs a model of words with hs=1")
        learned = learned_by(_engine.trained(self, **_engine.usable_rates(self)))
        first = islice(sentences, most("total_sentences", total_sentences))
        return log_probabilities(self, learned, first)

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """The bytes that each part needs, with gensim's allowances for what is not weights."""
        n_words = vocab_size or len(self.wv)
        sizes = (report or {}) | {"vocab": n_words * (700 if self.hs else 500)}
        sizes |= self._input_bytes(n_words)
        for name, is_trained in (("syn1", self.hs), ("syn1neg", self.negative)):
            sizes |= {name: 4 * n_words * self.layer1_size} if is_trained else {}
        return sizes | {"total": sum(sizes.values())}

    def _input_bytes(self, n_words: int) -> dict[str, int]:
        return {"vectors": 4 * n_words * self.vector_size}

    def get_latest_training_loss(self) -> float:
        """The sum over all the predictions of the last `train`, if it had `compute_loss`."""
        return self.running_training_loss

    def predict_output_word(self, context_words_list: Sequence[Any], topn: int = 10) -> Any:
        """The likeliest words amid these, with their probabilities, or None if none of these is
        known. Unlike gensim's, it works with hierarchical softmax too."""
        rows = [self.wv.get_index(word, -1) for word in _sentences.as_tokens(context_words_list)]
        known = [self.wv.index_to_key[row] for row in rows if row >= 0]
        tokens, topn = self._inner[0].tokenize(known), whole("topn", topn)
        if (likeliest := _engine.likeliest_words(self, tokens, topn)) is not None:
            return likeliest or None
        model = _engine.trained(self, tokens, **_engine.usable_rates(self))
        if not hasattr(model, "predict") or (self.sg and not self.cbow_mean and self.negative <= 0):
            refuse("predict_output_word for this model")
        return list(model.predict(known, topn)) or None

    def init_sims(self, replace: bool = False) -> None:
        """Measure the word vectors' lengths, or with `replace` scale them to length 1."""
        self.wv.init_sims(replace)

    def __str__(self) -> str:
        settings = f"vector_size={self.wv.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<vocab={len(self.wv)}, {settings}>"

    def _contents(self) -> NativeFile:
        records = {name: np.asarray(getattr(self, name)).tolist() for name in _RECORDS}
        if len(self.wv) == 0:
            arguments = _engine.gensim_arguments(
                _engine.untrained(self, **_engine.usable_rates(self))
            )
            return NativeFile(
                _NO_WORDS + _kind_of(type(self)), {"gensim": records, "arguments": arguments}, {}
            )
        records["n_nodes"] = len(self.syn1) if self.hs else 0
        records["locks"] = np.asarray(self.wv.vectors_lockf).tolist()
        file = learned_by(_engine.trained(self, **_engine.usable_rates(self))).contents()
        for name, wv in _keyed_vectors(self).items():
            file = file.with_more({"gensim": records}, attribute_tensors(wv, name))
        return cast(NativeFile, file)

    @classmethod
    def _from_file(cls, file: NativeFile) -> Self:
        kind = file.kind.removeprefix(_NO_WORDS)
        able = (each for each in (cls, *cls.__subclasses__()) if _kind_of(each) == kind)
        if (own := next(able, None)) is None:
            problem = FormatError(f"{file.name} holds {kind}, so {cls.__name__} cannot load it")
            raise also(AttributeError, problem)
        if kind == file.kind:
            result = adapted_model(own, model_of(file, None))
        else:
            result = own(**file.description["arguments"])
        records = file.description.get("gensim", {})
        vars(result).update({name: records[name] for name in _RECORDS if name in records})
        if records and "syn1" in vars(result):  # the first release had no spare row
            result.syn1 = result.syn1[: records.get("n_nodes", -1)]
        result.wv.vectors_lockf = np.array(records.get("locks", [1]), np.float32)
        for name, wv in _keyed_vectors(result).items():
            restore_attributes(wv, file, name)
        return result


def _by_word(seen: Vocabulary) -> dict[Token, int]:
    return dict(zip(seen.words, seen.counts.tolist(), strict=True))


def _kind_of(cls: type) -> str:
    """Each of the adapter's classes is named as its kind of native file is."""
    return str(our_base(cls).__name__).lower()


def _keyed_vectors(model: Word2Vec) -> dict[str, Any]:
    return {f"gensim.{name}": vars(model)[name] for name in ("wv", "dv") if name in vars(model)}


def adapted_model(kind: type[Adapted], model: Any) -> Adapted:
    _engine.take_weights(result := kind(**_engine.gensim_arguments(model)), learned_by(model))
    return result
