"""Which words are used differently from one period to another."""

import logging
import math
import os
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.progress import step_bar
from fastvec._base.settings import SEED, Whole
from fastvec._base.threads import blas_threads, in_order
from fastvec._base.types import Doubles, Floats, Longs, Token
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.evaluation._change_result import ChangeResult, Findings
from fastvec.evaluation._dealing import Groups, count_as_large, means_of, q_values
from fastvec.evaluation._periods import Periods, read_labelled, read_separate
from fastvec.evaluation._reading import StudyReader
from fastvec.evaluation._training import checked_model, untrained_like
from fastvec.evaluation._uses import Batch, Uses
from fastvec.models.collocations.phrases import Phrases
from fastvec.text.settings import TextSettings
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed
from fastvec.vectors.keys import KeyIndex

logger = logging.getLogger(__name__)

_PASSAGE = 1000  # tokens, where a period is a single document
_PRIOR_USES = 30  # a period's vector starts from the word's usual one, as if from so many uses
_ENOUGH_AS_LARGE = 10  # controls; a p-value is then known to about a third of itself
_LARGE_CHANGE = 0.1  # such a word would make those round it seem changed too
_FINEST_Q = 0.01
_MORE_ROUNDS = 3  # each brings the controls to ten times as many


def change(
    earlier: Any,
    later: Any = None,
    *,
    periods: str | int | Iterable[Any] | None = None,
    span: int | None = None,
    cuts: Iterable[int] | int | None = None,
    by_file: bool | None = None,
    phrases: Phrases | bool = False,
    model: Any = None,
    min_count: int = 10,
    window: int = 5,
    controls: int = 200,
    passage: int | None = None,
    topn: int = 8,
    seed: int = 1,
    workers: int | None = None,
    **reading: Any,
) -> ChangeResult:
    """Find the words whose use differs between periods by more than chance would explain.

    A period is any group of documents, such as a decade or a newspaper. A word's vector in a period
    is the mean of the vectors of the words around it there. Its real difference between periods is
    compared with *controls*, in which the documents that hold it are dealt at random between them.

    Args:
        earlier: The first corpus, as a `Corpus` or anything that `Corpus` takes. For a series, give
            a list of corpora, or a dict of them by period. With `periods`, give all the documents.
        later: The second corpus, when there are just two.
        periods: The table's column that holds each document's period, or a list of the periods.
        span: Groups years or dates into periods of this many years.
        cuts: Groups years or dates by starting a new period at each of these years.
        by_file: Whether each file is one document. Otherwise each line is one.
        phrases: Whether to join phrases such as `new_york` first. A `Phrases` gives the settings.
        model: A model whose settings train the word vectors, once, on all the periods together. The
            default is skip-gram. If you give `KeyedVectors`, nothing is trained.
        min_count: The fewest uses that a word needs in a period to be compared there. They must be
            in two documents or more.
        window: How many words on each side of a use count as its context.
        controls: How many controls every word gets. A word that few of them match gets up to a
            thousand times as many, for a finer p-value.
        passage: Cuts the documents into parts of this many tokens, and deals the parts instead.
        topn: How many neighbours to list for each word in each period.
        seed: The seed of the training and of the controls.
        workers: The number of threads. By default, all the CPUs are used.
        **reading: Arguments of `Corpus`, such as `column`, `tokenizer` and `lowercase`.

    Returns:
        Each word's change, p-value, q-value, counts and neighbours.

    Raises:
        SettingError: If there are not 2 to 50 periods, or they were cut into words in different
            ways.
        CorpusError: If a period is empty, or no word is common enough in two of them.
    """
    min_count, window = Whole(2)("min_count", min_count), Whole(1, 100)("window", window)
    controls, topn = Whole(20, 10_000)("controls", controls), Whole(0, 1000)("topn", topn)
    passage = None if passage is None else Whole(2)("passage", passage)
    n_threads, random = thread_count(workers), np.random.default_rng(SEED("seed", seed))
    if isinstance(model, str | os.PathLike):
        raise SettingError(
            "model cannot be a name; give a model such as Word2Vec(), or fastvec.load_vectors(path)"
        )
    is_trained = isinstance(model, KeyedVectors)
    model = model if is_trained else checked_model(model)
    reader = StudyReader(reading, by_file, phrases, workers)
    if periods is not None and later is not None:
        raise SettingError("periods= divides one corpus, so it cannot go with a second")
    if periods is not None:
        texts = read_labelled(earlier, periods, span, cuts, reader)
    elif span is not None or cuts is not None:
        raise SettingError("span and cuts group the values of periods= (--periods); give that too")
    else:
        sources = earlier if later is None else {"earlier": earlier, "later": later}
        texts = read_separate(sources, reader)

    texts = _fit_to_deal(texts, passage, random)
    if not is_trained:
        n_training = thread_count(model.workers if workers is None else workers)
        model = untrained_like(model, seed, n_training).fit(texts.stream).wv
    with blas_threads(1):  # the words are shared out instead
        uses = Uses(texts, model, window, min_count, random)
        sums, ratios, p_values = _test(uses, controls, seed, n_threads)
    words = [texts.stream.vocabulary.words[each] for each in uses.ids.tolist()]
    described = texts.names, words, texts.stream.text_settings
    return ChangeResult(_findings(*described, uses, sums, ratios, p_values, topn))


def _fit_to_deal(texts: Periods, passage: int | None, random: np.random.Generator) -> Periods:
    texts = texts.shuffled(random)
    if not (sizes := texts.sizes()).all():
        raise CorpusError(f"the period {texts.names[sizes.argmin()]!r} has no words")
    if passage is None and np.count_nonzero(sizes > 1) < 2:
        passage = _PASSAGE
        warn(
            f"the period {texts.names[sizes.argmin()]!r} is one document, so passages of "
            f"{passage:,} tokens are dealt instead; a p-value then says only that these texts "
            "differ, and not that others of their periods would"
        )
    if passage:
        sizes = (texts := texts.in_passages(passage).shuffled(random)).sizes()
    if lone := [name for name, size in zip(texts.names, sizes, strict=True) if size == 1]:
        warn(f"no word is compared in a period of one document: {lone!r:.200}")
    if len(sizes) == 2 and sizes.sum() < 40:
        n_deals = math.comb(sizes.sum(), sizes[0]) // (2 if sizes[0] == sizes[1] else 1)
        if n_deals < 200:
            warn(
                f"{sizes[0]} and {sizes[1]} documents can be dealt in only {n_deals} ways, so "
                f"expect no p-value under {1 / n_deals:.2g}; passage= (--passage) cuts them up"
            )
    return texts


def _test(uses: Uses, n_controls: int, seed: int, n_threads: int) -> tuple[Floats, Floats, Doubles]:
    """Each word's sums by period, its first controls as shares of its real ratio, and its p-value.

    Only the words that few controls match go on to a further round (Besag and Clifford 1991).
    """
    n_words, n_periods = uses.counts.shape
    sums = np.empty((n_words, n_periods, uses.vector_size + 1), np.float32)
    shares = np.zeros((n_words, n_controls), np.float32)
    n_as_large, n_dealt = np.zeros((2, n_words), np.int64)

    def deal(n_deals: int, batch: Batch) -> None:
        bundles, sums[batch.words] = uses.sums(batch)
        if not uses.is_compared[first := int(batch.words[0])]:
            return
        groups = Groups(bundles, batch.layout)
        real = groups.real()
        dealt = groups.dealt(n_deals, np.random.default_rng([seed, n_deals, first]))
        if not n_dealt[first]:
            shares[batch.words] = dealt / np.maximum(real, 1e-6)[:, np.newaxis]
        n_as_large[batch.words] += count_as_large(dealt, real)
        n_dealt[batch.words] += n_deals

    def deal_round(words: Longs, total: int) -> None:
        batches, n_words = uses.batches(words), np.count_nonzero(uses.is_compared[words])
        logger.info("dealing %s controls for %s words", f"{total:,}", f"{n_words:,}")
        with step_bar(f"{total:,} controls", len(batches)) as advance:
            for _ in in_order(partial(deal, total - int(n_dealt[words].max())), batches, n_threads):
                advance()

    deal_round(np.arange(n_words), n_controls)
    distances = _distances(uses, _apart(_period_vectors(uses, sums), sums)).max(axis=1)
    changes = distances * (1 - shares.mean(axis=1))
    is_large = uses.is_compared & (n_as_large == 0) & (changes >= _LARGE_CHANGE)
    if is_large.any() and len(beside := uses.set_aside(np.flatnonzero(is_large))):
        logger.info("%s word(s) changed too much to serve as contexts", f"{is_large.sum():,}")
        n_as_large[beside] = n_dealt[beside] = 0
        deal_round(beside, n_controls)

    n_compared = len(open_words := np.flatnonzero(uses.is_compared))
    for turn in range(_MORE_ROUNDS):
        total = n_controls * 10**turn
        open_words = open_words[n_as_large[open_words] < _ENOUGH_AS_LARGE]
        # Where many words have changed, their q-values are small without finer p-values.
        if not len(open_words) or (turn and n_compared / (len(open_words) * total) < _FINEST_Q):
            break
        deal_round(open_words, 10 * total)
    return sums, shares, (n_as_large + 1) / (n_dealt + 1)


def _period_vectors(uses: Uses, sums: Floats) -> Floats:
    own_share = (uses.counts / (uses.counts + _PRIOR_USES)).astype(np.float32)[..., np.newaxis]
    usual = means_of(sums.sum(axis=1, keepdims=True))
    return np.asarray(own_share * means_of(sums) + (1 - own_share) * usual)


def _apart(vectors: Floats, sums: Floats) -> Floats:
    """For each word, one less the cosine between any two periods.

    The contexts of a word such as "the" nearly cancel, and what is left may point anywhere. So
    all vectors get one more number in common, which is as large as a typical vector is long.
    """
    typical = max(np.median(np.linalg.norm(means_of(sums.sum(axis=1)), axis=1)), 1e-6)
    lifted = unit(np.pad(vectors, [(0, 0), (0, 0), (0, 1)], constant_values=typical))
    return np.asarray((1 - lifted @ lifted.swapaxes(1, 2)).clip(0))


def _distances(uses: Uses, apart: Floats) -> Floats:
    """A row for each word, with -1 for a pair of periods in which it is not compared."""
    is_used = uses.layouts > 0
    is_pair = np.triu(is_used[:, :, np.newaxis] & is_used[:, np.newaxis], 1)
    return np.where(is_pair, apart, -1).reshape(len(apart), -1)


def _findings(
    periods: list[Token],
    words: list[Token],
    text_settings: TextSettings,
    uses: Uses,
    sums: Floats,
    shares: Floats,
    p_values: Doubles,
    topn: int,
) -> Findings:
    is_used, vectors = uses.layouts > 0, _period_vectors(uses, sums)
    distances = _distances(uses, apart := _apart(vectors, sums))
    largest, q = distances.max(axis=1), np.ones(len(words))
    q[uses.is_compared] = q_values(p_values[uses.is_compared])
    controls = shares * largest[:, np.newaxis]
    return Findings(
        periods=periods,
        keys=keyed(KeyIndex(words), means_of(sums.sum(axis=1)), text_settings),
        counts=uses.counts,
        is_used=is_used,
        is_compared=uses.is_compared,
        vectors=unit(vectors),
        paths=apart[np.arange(len(words)), is_used.argmax(axis=1)],
        changes=(largest - controls.mean(axis=1, dtype=np.float64)).clip(0),
        distances=largest.astype(np.float64),
        farthest=np.stack(np.divmod(distances.argmax(axis=1), len(periods)), axis=1),
        controls=controls,
        p_values=p_values,
        q_values=q,
        topn=topn,
    )
