import numpy as np
import pytest
from scipy.sparse import csr_array

from fastvec._ranking import PostingSearch
from fastvec.counts.counting import SparseRows
from fastvec.counts.postings import Postings


def zipf_counts(n_documents, seed):
    random = np.random.default_rng(seed)
    counts = random.poisson(3 / np.arange(1, 81)[:, np.newaxis] ** 1.6, (80, n_documents))
    counts[np.arange(80), random.integers(0, n_documents, 80)] += 1
    return counts.astype(np.float32)


def reference_weights(counts, k1, b):
    n, lengths = counts.astype(float), counts.sum(axis=0, dtype=float)
    spreads = (n > 0).sum(axis=1, keepdims=True)
    rarities = np.log(1 + (n.shape[1] - spreads + 0.5) / (spreads + 0.5))
    return rarities * n / np.where(n > 0, n + k1 * (1 - b + b * lengths / lengths.mean()), 1)


@pytest.mark.parametrize(("k1", "b"), [(1.5, 0.75), (0, 0), (0.9, 1)])  # the second is all ties
@pytest.mark.parametrize("n_documents", [1, 17, 300, 13_000])
def test_skipping_changes_nothing(n_documents, k1, b):
    counts, random = zipf_counts(n_documents, 0), np.random.default_rng(1)
    search = Postings.of_counts(SparseRows.of(csr_array(counts)), k1, b).search
    queries = [(random.zipf(1.3, size) % 80).tolist() for size in [*range(15), 200]]
    weights, whole = reference_weights(counts, k1, b), search.best(queries, 10**12, None, list)
    for query, found in zip(queries, whole, strict=True):
        expected = weights[query].sum(axis=0)
        assert found == sorted(found, key=lambda pair: (-pair[1], pair[0]))
        assert sorted(dict(found)) == np.flatnonzero(expected).tolist()
        np.testing.assert_allclose([x for _, x in found], expected[list(dict(found))], rtol=1e-5)
    for topn in (0, 1, 3, 10, 100):
        assert search.best(queries, topn, None, list) == [each[:topn] for each in whole]


def test_damaged_lists_stay_within_the_documents():
    random = np.random.default_rng(0)
    arrays = Postings.of_counts(SparseRows.of(csr_array(zipf_counts(900, 0))), 1.5, 0.75).tensors()
    for _ in range(50):
        damaged = {name: each.copy() for name, each in arrays.items()}
        for name in ("documents", "weights", "ceilings"):
            cells = damaged[name].view(np.uint32)
            cells[random.integers(0, len(cells), 20)] = random.integers(0, 2**32, 20)
        (found,) = PostingSearch(**damaged).best([list(range(80))], 20, None, list)
        assert all(0 <= row < 900 for row, _ in found)
    with pytest.raises(ValueError, match="bounds"):
        PostingSearch(**arrays | {"starts": arrays["starts"] + 1})
    with pytest.raises(ValueError, match="no such word"):
        PostingSearch(**arrays).best([[80]], 1, None, list)
