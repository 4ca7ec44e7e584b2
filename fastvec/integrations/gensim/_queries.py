"""The queries of gensim's `KeyedVectors`, on fastvec's search."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastvec._base.settings import is_key
from fastvec._base.types import Array, Floats
from fastvec.errors import SettingError
from fastvec.integrations.gensim._arguments import most
from fastvec.integrations.gensim._errors import also, explaining_types, wrong_type
from fastvec.integrations.gensim._sentences import as_tokens
from fastvec.integrations.gensim._store import Store
from fastvec.vectors.index.exact import Combine, all_scores, best_rows, cosmul, unit
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.queries import as_list

Limit = int | None  # None for all


def cosine(first: Array, second: Array) -> Any:
    """Of unit vectors. Near the ends of its range, rounding could take it past them."""
    if not abs(float(product := first.dot(second))) > 0.9999:
        return product
    a, b = first.astype(np.float64), second.astype(np.float64)
    return product.dtype.type(np.clip(a @ b / np.sqrt((a @ a) * (b @ b)), -1, 1))


@explaining_types("similarity")
class Queries(Store):
    def _term(self, item: Any, norm: bool = True) -> Array:
        if is_key(item):
            return self.get_vector(item, norm)
        if (vector := np.asarray(item)).dtype.kind not in "biuf" or vector.ndim == 0:
            raise wrong_type(f"expected a key or a vector, not {item!r:.50}")
        return vector

    def _direction(self, item: Any) -> Array:
        return self.get_vector(item, True) if is_key(item) else unit(self._term(item).astype("f4"))

    def _rows(self) -> Array:
        if len(self.vectors) != len(self):
            raise SettingError(f"there are {len(self):,} keys but {len(self.vectors):,} vectors")
        return self.vectors

    def _floats(self) -> Floats:
        rows = np.ascontiguousarray(self._rows(), np.float32)
        return rows if rows.flags.aligned else rows.copy()

    def _rank(
        self, terms: Array, items: list[Any], topn: Any, rows: slice, combine: Combine | None = None
    ) -> Any:
        vectors, query = self._floats()[rows], terms[np.newaxis].astype(np.float32)
        self._norms = ...
        if (topn := most("topn", topn if topn != math.inf else len(self))) is None:
            scores = all_scores(vectors, query, combine)
            return scores if combine else scores.clip(-1, 1, out=scores)
        first = rows.indices(len(self))[0]
        barred = {self.get_index(item, -1) - first for item in items if is_key(item)}
        found, scores = best_rows(vectors, query, max(topn, 0), [barred], combine)
        listed = scores[0].tolist()
        if listed and not combine and not -1 <= listed[-1] <= listed[0] <= 1:
            listed = scores[0].clip(-1, 1).tolist()
        pairs = zip(found[0].tolist(), listed, strict=True)
        return [(self.index_to_key[first + row], score) for row, score in pairs if row >= 0]

    def get_mean_vector(
        self,
        keys: Sequence[Any],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of keys' vectors, or zeros if none of the keys is known."""
        keys = as_tokens(keys)
        shares = [1.0] * len(keys) if weights is None else np.asarray(weights).tolist()
        if not 0 < len(keys) == len(shares):
            raise SettingError("a mean needs one or more keys, and a weight for each")
        used = [
            (share, self._term(key, pre_normalize))
            for key, share in zip(keys, shares, strict=True)
            if not (ignore_missing and is_key(key)) or key in self
        ]
        if not used:
            return np.zeros(self.vectors.shape[1], self.vectors.dtype)
        shares, terms = zip(*used, strict=True)
        total = sum(map(abs, shares)) or 1
        if sizes := {term.size for term in terms} - {width := self.vectors.shape[1]}:
            raise SettingError(f"expected a vector of {width} numbers, not {sizes.pop()}")
        rows = np.array(terms).reshape(-1, width)
        mean: Array = np.dot([share / total for share in shares], rows).astype(self.vectors.dtype)
        return unit(mean) if post_normalize else mean

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: Limit = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: Limit = None,
        indexer: Any = None,
    ) -> Any:
        """The keys nearest to the positive terms less the negative ones, with their cosines. With
        `topn=None`, an array of every key's cosine."""
        weighted = [
            term if isinstance(term, (tuple, list)) else (term, sign)
            for terms, sign in ((positive, 1), (negative, -1))
            for term in as_list(terms)
        ]
        items, weights = [each[0] for each in weighted], [each[1] for each in weighted]
        if weights == [1] and type(items[0]) is str:
            mean = unit(self.get_vector(items[0], True))  # to the bit, what that vector gives
        else:
            mean = self.get_mean_vector(items, weights, post_normalize=True, ignore_missing=False)
        if indexer is not None and topn:
            return indexer.most_similar(mean, topn)
        if restrict_vocab:
            clip_start, clip_end = 0, most("restrict_vocab", restrict_vocab)
        rows = slice(most("clip_start", clip_start), most("clip_end", clip_end) or None)
        return self._rank(mean[np.newaxis], items, topn, rows)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: Limit = 10,
        restrict_vocab: Limit = None,
    ) -> Any:
        """As `most_similar`, by 3CosMul (Levy and Goldberg 2014)."""
        if not (n_positive := len(as_list(positive))):
            raise SettingError("3CosMul needs a positive term")
        items = [*as_list(positive), *as_list(negative)]
        terms = np.array([self._term(item) for item in items])
        rows = slice(most("restrict_vocab", restrict_vocab))
        return self._rank(terms, items, topn, rows, cosmul(n_positive))

    def similar_by_key(self, key: Any, topn: Limit = 10, restrict_vocab: Limit = None) -> Any:
        """`most_similar` for one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: Limit = 10, restrict_vocab: Limit = None) -> Any:
        """`most_similar` for one word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: Limit = 10, restrict_vocab: Limit = None
    ) -> Any:
        """`most_similar` for one vector."""
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def similarity(self, w1: Any, w2: Any) -> Any:
        """The cosine of two keys."""
        return cosine(self._direction(w1), self._direction(w2))

    def distance(self, w1: Any, w2: Any) -> Any:
        """One less the cosine of two keys."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Any], ws2: Sequence[Any]) -> Any:
        """The cosine of the means of two lists of keys."""
        if 0 in (len(as_tokens(ws1)), len(as_tokens(ws2))):
            problem = SettingError("n_similarity needs two lists that are not empty")
            raise also(ZeroDivisionError, problem)
        first, second = (self.get_mean_vector(each, None, False, True) for each in (ws1, ws2))
        return cosine(first, second)

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        """The cosine of one vector with each row of a matrix."""
        query = unit(np.asarray(vector_1, np.float32)).reshape(1, 1, -1)
        scores = all_scores(np.ascontiguousarray(vectors_all, np.float32), query)
        return scores.clip(-1, 1, out=scores)

    def distances(self, word_or_vector: Any, other_words: Iterable[Any] = ()) -> Array:
        """The distance to each of `other_words`, or to every key if there are none."""
        others = list(as_tokens(other_words))
        rows = self._vectors(others) if others else self.vectors
        return 1 - self.cosine_similarities(self._term(word_or_vector, False), rows)

    def most_similar_to_given(self, key1: Any, keys_list: Sequence[Any]) -> Any:
        """The one of `keys_list` that is nearest to `key1`."""
        if not (keys := list(as_tokens(keys_list))):
            raise SettingError("there are no keys to choose from")
        return max(keys, key=lambda key: self.similarity(key1, key))

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """The keys that are nearer to `key1` than `key2` is."""
        distances = self.distances(key1)
        is_closer = distances < distances[self.get_index(key2)]
        is_closer[self.get_index(key1)] = False
        return [self.index_to_key[row] for row in np.flatnonzero(is_closer)]

    def rank(self, key1: Any, key2: Any) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return 1 + len(self.closer_than(key1, key2))

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """Their cosine, over the sum of those of `wa` with its `topn` neighbours."""
        if not (nearest := self.similar_by_key(wa, topn)):
            raise SettingError(f"{wa!r} has no neighbours to compare with")
        return float(self.similarity(wa, wb) / sum(score for _, score in nearest))

    def rank_by_centrality(
        self, words: Iterable[Any], use_norm: bool = True
    ) -> list[tuple[Any, Any]]:
        """Pairs of a score and a known word, with the nearest to the words' mean first."""
        if not (known := [word for word in as_tokens(words) if word in self]):
            raise SettingError("none of the words has a vector")
        rows = np.array([self._term(word, use_norm) for word in known])
        scores = rows.dot(unit(rows.mean(axis=0)))
        pairs = zip(scores.clip(-1, 1) if use_norm else scores, known, strict=True)
        return sorted(pairs, key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        """The known word that is farthest from the words' mean."""
        return self.rank_by_centrality(words).pop()[1]

    def wmdistance(self, document1: Any, document2: Any, norm: bool = True) -> float:
        """The word mover's distance of two lists of tokens (Kusner et al. 2015)."""
        texts = [list(as_tokens(each)) for each in (document1, document2)]
        words = [word for word in dict.fromkeys(texts[0] + texts[1]) if word in self]
        rows = self[words] if words else self.vectors[:0]
        return KeyedVectors(words, rows).wmdistance(texts[0], texts[1], norm)
