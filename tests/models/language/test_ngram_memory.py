import numpy as np
import pytest

import fastvec
from fastvec import Corpus, NGramLM
from fastvec.models.language import counts
from fastvec.text import spool
from fastvec.text.spool import Budget
from tests.measures import peak_bytes


@pytest.mark.slow
def test_past_the_budget_ngram_counts_are_the_same_and_take_no_memory(monkeypatch):
    lines = np.random.default_rng(0).zipf(1.3, (20_000, 100)) % 30_000
    monkeypatch.setattr(counts, "_IDS_A_CALL", 1 << 16)
    monkeypatch.setattr(fastvec.models.language.lexicon, "_TOKENS_A_CALL", 1 << 16)
    models = [NGramLM(order=4, prune=[0, 0, 0, 1], workers=1) for _ in "12"]
    corpora = Corpus(lines), Corpus(lines, memory="1MB")
    free, bounded = (peak_bytes(lambda: m.fit(c)) for m, c in zip(models, corpora, strict=True))  # noqa: B023
    assert bounded < free / 3
    for levels in zip(*(model._learned.ngrams.levels for model in models), strict=True):
        assert all(map(np.array_equal, *levels))


def test_a_frequent_words_ngrams_take_no_memory_past_the_budget(monkeypatch):
    random = np.random.default_rng(0)
    lines = np.where(random.random((10_000, 100)) < 0.8, 0, random.integers(1, 20, (10_000, 100)))
    for name in ("_IDS_A_CALL", "_PLACES_A_RUN"):
        monkeypatch.setattr(counts, name, 1 << 12)
    monkeypatch.setattr(spool, "_ZEROS_A_WRITE", 1 << 12)
    text, n_places = lines.astype(np.uint32).ravel() + 3, np.count_nonzero(lines == 0)
    text[99::100] = counts.END
    orders = counts.count_ngrams(text, 23, 3, Budget(0, None), 1)
    next(orders)
    assert peak_bytes(lambda: list(orders)) < n_places
