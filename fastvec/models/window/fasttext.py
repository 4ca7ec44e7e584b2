"""Skip-gram and CBOW with character n-grams (Bojanowski et al. 2017)."""

import io
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from fastvec._base.facade import attach, wrap
from fastvec._base.settings import Whole, setting
from fastvec._base.types import Floats, Settings, Splitter, Token
from fastvec.errors import FormatError, NotAModelError, SettingError, warn
from fastvec.formats import fasttext as bin_file
from fastvec.formats.native import NativeFile, as_damage_to
from fastvec.formats.output import Format
from fastvec.models import common
from fastvec.models.base import settings_of
from fastvec.models.kind import Command, declare
from fastvec.models.window.inputs import subwords_of
from fastvec.models.window.settings import NS_EXPONENT, SAMPLE_SHARE, check_window
from fastvec.models.window.trainer import WindowEmbedding
from fastvec.models.window.word2vec import Word2Vec
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import encode_key
from fastvec.vectors.storage.subwords import Subwords

_MAX_N = 100
_INT64 = Whole(-(2**63), 2**63 - 1)


@dataclass(frozen=True, eq=False, repr=False)
class SubwordEmbedding(WindowEmbedding):
    kind = "fasttext"

    n_tokens: int | None = field(default=None, kw_only=True)  # as a .bin gave it

    def contents(self) -> NativeFile:
        known = {} if self.n_tokens is None else {"n_tokens": self.n_tokens}
        return super().contents().with_more(known, {})

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        learned = super().read(file, settings, tokenizer)
        if "n_tokens" not in file.description:
            return learned
        with as_damage_to(file.name):
            return replace(learned, n_tokens=_INT64("n_tokens", file.description["n_tokens"]))

    @classmethod
    def check_keys(cls, keys: list[Token], chosen: Format, settings: Settings) -> None:
        super().check_keys(keys, chosen, settings)
        if chosen == "binary":
            bin_file.check_fasttext_keys(list(map(encode_key, keys)))

    def export(self, name: str, chosen: Format, n_threads: int) -> None:
        if chosen != "binary":
            self.wv.save(name)
            return
        if subwords_of(self.wv).hashing.uncut is None and "</s>" in self.wv.key_to_index:
            warn(f"the vector of </s> will differ in {name}, as today's format gives it no n-grams")
        if self.text_settings.lowercase:
            warn(f"{name} cannot say that its words are in lower case, so queries must be too")
        bin_file.write_fasttext(name, *self.as_file())

    def as_file(self) -> tuple[bin_file.FastTextFile, Floats]:
        """With the rows that take the place of its words' input rows."""
        fit, matrices, storage = self.settings, self.matrices, subwords_of(self.wv)
        storage.fold_in_edits()
        hashing = storage.hashing
        keys, counts = self.wv.index_to_key, self.words.require_counts()
        n_tokens = int(counts.sum()) if self.n_tokens is None else self.n_tokens
        own_rows = _own_rows(storage, keys)
        if "context_vectors" in matrices:
            loss, output_rows = "negative", matrices["context_vectors"]
        else:  # fastText has the same tree, with the root last and then a spare row
            loss, output_rows = "hierarchical", np.pad(matrices["nodes"][::-1], [(0, 1), (0, 0)])
            # It takes the counts to be sorted, which an update's are not.
            order = np.argsort(-(counts := np.maximum(counts, 1)), kind="stable")
            keys, counts, own_rows = [keys[row] for row in order], counts[order], own_rows[order]
        arguments = bin_file.Arguments(
            dim=storage.vector_size,
            ws=fit["window"],
            epoch=fit["epochs"],
            min_count=min(fit["min_count"], 2**31 - 1),
            neg=fit["negative"],
            word_ngrams=1,
            loss=bin_file.LOSSES[loss],
            model=bin_file.MODELS[fit["architecture"].removesuffix("-sum")],
            bucket=hashing.bucket,
            minn=hashing.min_n,
            maxn=hashing.max_n if hashing.bucket else 0,
            lr_update_rate=100,
            t=fit["sample"] or 1.0,  # there, 0 would drop every word
        )
        words = [encode_key(word, hashing.encoding) for word in keys]
        rows = storage.parts.whole(), output_rows
        return bin_file.FastTextFile(arguments, words, counts, *rows, n_tokens), own_rows


def _own_rows(storage: Subwords, keys: list[Token]) -> Floats:
    """An integer has no n-grams, but its digits in a file have, so its row makes up for theirs."""
    rows = storage.parts.whole()[: len(keys)]
    if integers := [row for row, key in enumerate(keys) if not isinstance(key, str)]:
        lists = storage.hashing.rows([str(keys[row]) for row in integers], integers, len(keys))
        excess = storage.parts.means(lists.starts, lists.rows) - rows[integers]
        rows = rows.copy()
        rows[integers] -= np.diff(lists.starts)[:, np.newaxis] * excess
    return rows


def read_fasttext_model(
    stream: io.BufferedReader,
    name: str,
    tokenizer: Splitter | None,
    mmap: bool = True,
    encoding: str = "utf-8",
) -> "FastText":
    found = (file := bin_file.read_fasttext(stream, name, mmap=mmap)).arguments
    architecture = {code: each for each, code in bin_file.MODELS.items()}.get(found.model)
    loss = {code: each for each, code in bin_file.LOSSES.items()}.get(found.loss)
    if architecture == "supervised" or loss is None:
        raise NotAModelError(
            f"{name} is a classifier or has a loss that fastvec lacks; "
            "load_vectors() reads its word vectors"
        )
    if len(rows := file.output_rows) != len(file.words):
        raise FormatError(f"{name} is damaged: its words do not match its output matrix")
    with as_damage_to(name):
        model = FastText(
            architecture=str(architecture),
            loss=loss,
            vector_size=found.dim,
            window=found.ws,
            min_count=found.min_count,
            sample=found.t,
            negative=found.neg,
            epochs=found.epoch,
            min_n=found.minn,
            max_n=found.maxn if found.maxn >= found.minn else 0,
            bucket=found.bucket,
        )
    matrices = {"context_vectors": rows} if loss == "negative" else {"nodes": rows[-2::-1]}
    wv = wrap(KeyedVectors, KeyedRows.of_fasttext(file, encoding, tokenizer))
    learned = SubwordEmbedding(settings_of(model), [], matrices, wv, n_tokens=file.n_tokens)
    return attach(model, learned)


def _check(settings: Settings) -> None:
    check_window(settings)
    if 0 < (max_n := settings["max_n"]) < settings["min_n"]:
        raise SettingError(f"min_n ({settings['min_n']}) must not be above max_n ({max_n})")


@declare(
    SubwordEmbedding,
    Command("fasttext", "Train word vectors that cover unseen words too.", is_compared=True),
    check=_check,
    foreign=(bin_file.is_word_model, read_fasttext_model),
    trains_on_cluster=True,
)
class FastText(Word2Vec):
    """Word vectors that are built from pieces of words, so that unseen words have them too.

    The pieces are character n-grams: the 3-grams of "king" are `<ki`, `kin`, `ing` and `ng>`. A
    word's vector is the mean of a vector of its own and those of its n-grams. This suits languages
    with many word forms, and text with typing errors. It takes more time and memory than
    `Word2Vec`, whose methods it shares. Defaults that differ from `Word2Vec`'s are those of the
    fastText program.

    Example:
        >>> model = fastvec.FastText(vector_size=50, bucket=10_000).fit("corpus.txt")
        >>> "kingdoms" in model.wv.key_to_index
        False
        >>> model.wv["kingdoms"].shape
        (50,)
    """

    epochs: int = common.EPOCHS(5)
    sample: float = SAMPLE_SHARE(1e-4)
    ns_exponent: float = NS_EXPONENT(0.5)
    min_n: int = setting(3, Whole(0, _MAX_N), "How many characters the shortest n-grams have.")
    max_n: int = setting(
        6, Whole(0, _MAX_N), "How many characters the longest n-grams have. 0 uses no n-grams."
    )
    bucket: int = setting(
        2_000_000,
        Whole(0, 2**31 - 1),
        "How many vectors all the n-grams share. Each takes 4 * vector_size bytes.",
    )
