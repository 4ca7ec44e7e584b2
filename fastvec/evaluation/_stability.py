"""How far a word's neighbours hold from one run to the next."""

import logging
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from fastvec._base.facade import wrap
from fastvec._base.frames import Columns, Tabular
from fastvec._base.logs import only_warnings
from fastvec._base.machine import thread_count
from fastvec._base.progress import step_bar
from fastvec._base.settings import SEED, Whole, yes_or_no
from fastvec._base.threads import in_order
from fastvec._base.types import Doubles, Floats, Longs, Token
from fastvec.errors import CorpusError, SettingError
from fastvec.evaluation._jackknife import jackknife_variance, margin
from fastvec.evaluation._reading import StudyReader
from fastvec.evaluation._results import Interval
from fastvec.evaluation._training import checked_model, untrained_like
from fastvec.models.base import Model
from fastvec.models.collocations.phrases import Phrases
from fastvec.text.corpus import Corpus
from fastvec.vectors.alignment import agreement, align_all, mean_of_aligned, shared_keys
from fastvec.vectors.index.exact import best_rows, unit
from fastvec.vectors.keyed_vectors import KeyedVectors

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True, eq=False)
class StabilityResult(Tabular):
    """What `stability` found. Its `to_frame` has a row for each word, the commonest first.

    Attributes:
        overlap: The share of a word's neighbours that two runs have in common, on average.
        interval: The 95% confidence interval of `overlap`. It is NaN if there are only two runs.
        cosine: The cosine of a word with itself in another run, on average, after aligning them.
        overlaps: Each word's own overlap.
        cosines: Each word's own cosine.
        sure_neighbours: For each word, the neighbours that it has in every run.
        runs: The vectors of each run, aligned with each other.

    Example:
        >>> result = fastvec.evaluation.stability("corpus.txt", runs=3, bootstrap=True)
        >>> len(result.runs), 0 <= result.overlaps["king"] <= 1
        (3, True)
    """

    overlap: float
    interval: Interval
    cosine: float
    overlaps: dict[Token, float] = field(repr=False)
    cosines: dict[Token, float] = field(repr=False)
    sure_neighbours: dict[Token, list[Token]] = field(repr=False)
    runs: list[KeyedVectors] = field(repr=False)

    @cached_property
    def wv(self) -> KeyedVectors:
        """The average of the runs."""
        return mean_of_aligned(self.runs)

    def _columns(self) -> Columns:
        words, counts = list(self.overlaps), self.wv.counts
        columns: dict[str, Any] = {"word": words}
        if counts is not None:
            columns["count"] = counts[[self.wv.key_to_index[word] for word in words]]
        columns |= {"overlap": list(self.overlaps.values()), "cosine": list(self.cosines.values())}
        lists = self.sure_neighbours.values()
        return columns | {"sure_neighbours": [" ".join(map(str, each)) for each in lists]}


def stability(
    source: Any,
    *,
    by_file: bool | None = None,
    phrases: Phrases | bool = False,
    model: Any = None,
    runs: int = 5,
    bootstrap: bool = False,
    topn: int = 10,
    restrict_vocab: int | None = 10_000,
    seed: int = 1,
    workers: int | None = None,
    **reading: Any,
) -> StabilityResult:
    """Train several times, and measure how far the runs agree on each word's neighbours.

    Args:
        source: A `Corpus`, or anything that `Corpus` takes. To compare runs that you have trained
            already, give a list of their `KeyedVectors`.
        by_file: Whether each file is one document. Otherwise each line is one.
        phrases: Whether to join phrases such as `new_york` first. A `Phrases` gives the settings.
        model: A model whose settings every run uses. The default is skip-gram.
        runs: How many times to train.
        bootstrap: Whether each run also draws its documents at random, with replacement. That shows
            what depends on which documents happen to be in the corpus.
        topn: How many neighbours of each word are compared.
        restrict_vocab: How many of the commonest words are scored and can be neighbours. `None`
            takes all that the runs share, in a time that grows with the square of their number.
        seed: The first run's seed. The others count up from it.
        workers: The number of threads. By default, all the CPUs are used.
        **reading: Arguments of `Corpus`, such as `column`, `tokenizer` and `lowercase`.

    Returns:
        The agreement, overall and for each word, with the aligned runs and their average.

    Raises:
        SettingError: If there are fewer than two runs, or they share fewer than two words.
        CorpusError: If there is nothing to learn from, or only one document to draw.
    """
    n_runs, topn = Whole(2, 1000)("runs", runs), Whole(1, 1000)("topn", topn)
    limit = None if restrict_vocab is None else Whole(2)("restrict_vocab", restrict_vocab)
    seed, bootstrap = SEED("seed", seed), yes_or_no("bootstrap", bootstrap)
    if isinstance(source, KeyedVectors):
        source = [source]
    if isinstance(source, list | tuple) and source and isinstance(source[0], KeyedVectors):
        if len(source) < 2 or model is not None or any([bootstrap, reading, by_file, phrases]):
            raise SettingError("trained runs must be two or more, and take no options of training")
        trained = list(source)
    else:
        model = checked_model(model)
        n_threads = thread_count(model.workers if workers is None else workers)
        if by_file is None and not bootstrap:  # only a bootstrap takes documents as evidence
            by_file = False
        stream, _ = StudyReader(reading, by_file, phrases, n_threads).read({0: source})
        corpus = wrap(Corpus, stream)
        if bootstrap and len(corpus) < 2:
            raise CorpusError("a bootstrap draws documents, and there is one; a line is a document")
        seeds = [(seed + at) % 2**64 for at in range(n_runs)]
        trained = _train(corpus, model, seeds, bootstrap, n_threads)
    return _compare(align_all(trained), topn, limit)


def _train(
    corpus: Corpus, model: Model[Any], seeds: list[int], bootstrap: bool, n_threads: int
) -> list[KeyedVectors]:
    """Side by side, since threads that share no weights waste less, above all on a small corpus."""
    n_at_once = max(n for n in range(1, min(len(seeds), n_threads) + 1) if len(seeds) % n == 0)

    def train(seed: int) -> KeyedVectors:
        text = corpus
        if bootstrap:
            text = corpus[np.random.default_rng(seed).integers(0, len(corpus), len(corpus))]
        wv: KeyedVectors = untrained_like(model, seed, round(n_threads / n_at_once)).fit(text).wv
        return wv

    logger.info("training %d runs, %d at a time", len(seeds), n_at_once)
    trained = []
    with step_bar("runs", len(seeds)) as advance, only_warnings():
        for wv in in_order(train, seeds, n_at_once):
            trained.append(wv)
            advance()
    return trained


def _compare(runs: list[KeyedVectors], topn: int, limit: int | None) -> StabilityResult:
    if len(words := shared_keys(runs)[:limit]) < 2:
        raise SettingError("the runs share only one word, so it has no neighbours to compare")
    nearest = [_nearest(wv[words], min(topn, len(words) - 1)) for wv in runs]
    by_run = np.zeros((len(runs), len(words)))  # the sum of its overlaps with the others
    for first, second in combinations(range(len(runs)), 2):
        by_run[[first, second]] += _is_among(nearest[first], nearest[second]).mean(axis=1)
    overlaps = by_run.mean(axis=0) / (len(runs) - 1)
    cosines = agreement(runs, words).mean(axis=0)
    is_sure = np.all([_is_among(nearest[0], other) for other in nearest[1:]], axis=0)
    sure = (
        [words[at] for at in rows[mask]] for rows, mask in zip(nearest[0], is_sure, strict=True)
    )
    overlap, radius = float(overlaps.mean()), _margin(by_run.mean(axis=1))
    low, high = np.clip([overlap - radius, overlap + radius], 0, 1).tolist()
    return StabilityResult(
        overlap=overlap,
        interval=(low, high),
        cosine=float(cosines.mean()),
        overlaps=dict(zip(words, overlaps.tolist(), strict=True)),
        cosines=dict(zip(words, cosines.tolist(), strict=True)),
        sure_neighbours=dict(zip(words, sure, strict=True)),
        runs=runs,
    )


def _nearest(vectors: Floats, topn: int) -> Longs:
    itself = [[row] for row in range(len(vectors))]
    return best_rows(vectors, unit(vectors)[:, np.newaxis], topn, itself)[0]


def _is_among(some: Longs, others: Longs) -> Any:
    """Whether each item of a row is in the same row of the others."""
    starts = len(some) * np.arange(len(some))[:, np.newaxis]
    return np.isin(some + starts, others + starts)


def _margin(totals: Doubles) -> float:
    """Of the mean over pairs of runs, from each run's total over the pairs that it is in."""
    if (n_runs := len(totals)) < 3:
        return np.nan
    without_each = (totals.sum() - 2 * totals) / ((n_runs - 1) * (n_runs - 2))
    return float(margin([jackknife_variance(without_each)]))
