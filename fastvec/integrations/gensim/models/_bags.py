"""From gensim's corpora, whose documents are lists of (id, weight), to sparse matrices."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from fastvec._bags import read_bags
from fastvec._base.machine import memory_limit
from fastvec.errors import CorpusError
from fastvec.integrations.gensim.models._originals import TransformedCorpus, matutils, tfidfmodel

Bags: TypeAlias = Any  # a `csr_array` of doubles, with a row for each document

_DOCUMENTS_A_BATCH = 2000
_MOST_TERMS = 2**31 - 1
_BYTES_AN_ENTRY = 128  # a few times what training needs, so that a block leaves room for the rest
_NOT_BAGS = "each document must be a list of (id, weight) pairs, such as Dictionary.doc2bow makes"


class _UnknownIdError(CorpusError, IndexError):
    """gensim raises an `IndexError`."""


def batches(corpus: Any, n_terms: int, size: int = _DOCUMENTS_A_BATCH) -> Iterator[Bags]:
    """One pass over a corpus, `size` documents at a time. A SciPy matrix has one in each column."""
    if issparse(corpus):
        yield _of_columns(corpus, n_terms)
    elif type(corpus) is matutils.Sparse2Corpus:
        whole = _of_columns(corpus.sparse, n_terms)
        yield from (whole[first : first + size] for first in range(0, whole.shape[0], size))
    elif _is_plain_tfidf(corpus):
        yield from _weighted(corpus.obj, batches(corpus.corpus, _MOST_TERMS, size), n_terms)
    else:
        documents = iter(corpus)
        while some := list(islice(documents, size)):
            yield _of_lists(some, n_terms)


def blocks(corpus: Any, n_terms: int, n_topics: int) -> Iterator[tuple[Bags, bool]]:
    """As many documents at a time as memory has room to train on, and whether they are the last."""
    held: list[Bags] = []
    room = limit = memory_limit()
    for batch in batches(corpus, n_terms):
        if room < 0:
            yield _joined(held), False
            room = limit
        held.append(batch)
        room -= _BYTES_AN_ENTRY * batch.nnz + 32 * n_topics * batch.shape[0]
    if held:
        yield _joined(held), True


def _joined(held: list[Bags]) -> Bags:
    """Empties the list, to free its memory."""
    whole = held[0] if len(held) == 1 else vstack(held, format="csr")
    held.clear()
    return whole


def _of_lists(documents: list[Any], n_terms: int) -> Bags:
    try:
        ids, weights, starts = read_bags(documents)
    except (TypeError, ValueError, OverflowError) as error:
        raise CorpusError(f"{_NOT_BAGS}: {error}") from error
    if len(broken := ids[ids != np.floor(ids)]):
        raise CorpusError(f"{_NOT_BAGS}, but one has the id {broken[0]}")
    return _checked(weights, ids, starts, n_terms)


def _of_columns(matrix: Any, n_terms: int) -> Bags:
    columns = matrix.tocsc()
    return _checked(columns.data.astype(np.float64), columns.indices, columns.indptr, n_terms)


def _checked(weights: Any, ids: Any, starts: Any, n_terms: int) -> Bags:
    if len(unknown := ids[~((ids >= 0) & (ids < n_terms))]):
        raise _UnknownIdError(
            f"the corpus has the id {unknown[0]:.0f}, but the model's go from 0 to {n_terms - 1}; "
            "make the bags of words again after any change to the dictionary"
        )
    if not np.isfinite(weights).all():
        raise CorpusError("the corpus has a weight that is NaN or infinite")
    return csr_array((weights, ids.astype(np.int32), starts.copy()), (len(starts) - 1, n_terms))


def _is_plain_tfidf(corpus: Any) -> bool:
    """Whether this is `tfidf[bags]` with gensim's usual weighting."""
    if type(corpus) is not TransformedCorpus or type(corpus.obj) is not tfidfmodel.TfidfModel:
        return False
    model = corpus.obj
    return (
        model.wlocal is tfidfmodel.utils.identity
        and model.normalize in (True, matutils.unitvec)
        and not model.smartirs
        and model.pivot is None
    )


def _weighted(model: Any, counts: Iterable[Bags], n_terms: int) -> Iterator[Bags]:
    """What `tfidf[bags]` gives. Its loop over the documents would take longer than the SVD."""
    idfs = np.zeros(max(model.idfs, default=0) + 2)  # the last is for every id that it has not seen
    idfs[list(model.idfs)] = list(model.idfs.values())
    idfs[abs(idfs) <= model.eps] = 0
    for bags in counts:
        weights, sizes = bags.data * idfs.take(bags.indices, mode="clip"), np.diff(bags.indptr)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        lengths = np.sqrt(np.bincount(owners, weights**2, len(sizes)))
        weights /= np.where(lengths > 0, lengths, 1)[owners]
        kept = np.flatnonzero(abs(weights) > model.eps)
        yield _checked(weights[kept], bags.indices[kept], kept.searchsorted(bags.indptr), n_terms)
