"""Agreement between cosines and people's ratings of word pairs."""

import math
from dataclasses import dataclass

import numpy as np

from fastvec._base.types import Floats, PathName
from fastvec.errors import FormatError, warn
from fastvec.evaluation._results import Result, coverage_of, spearman_interval
from fastvec.formats.delimited import Columns
from fastvec.formats.word_lists import ScoredPairs, read_word_list
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.matching import match_groups, matched_vectors


@dataclass(frozen=True, kw_only=True)
class SimilarityResult(Result):
    """How well cosines agree with people's ratings of pairs of words or sentences.

    Both correlations are NaN if too few pairs were scored, or if their values are all equal.

    Attributes:
        spearman: Spearman's rank correlation, which is the main score.
        pearson: Pearson's linear correlation.
    """

    measure = "spearman"

    spearman: float
    pearson: float


def similarity(
    wv: KeyedVectors,
    path: PathName,
    *,
    subwords: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> SimilarityResult:
    """Score word vectors by how well their cosines agree with people's ratings of word pairs.

    Args:
        wv: The word vectors to score.
        path: A file with two words and a rating on each line.
        subwords: Whether to give an unseen word a vector from its character n-grams, where the
            vectors have those, as fastText's do.
        encoding: The file's encoding.
        delimiter: The character between cells. By default it is found from the file.
        columns: The columns of the two words and the rating, by name or by number from 0. By
            default they are found from the file.

    Returns:
        The correlations, over the pairs whose words both have vectors.

    Raises:
        FormatError: If the file holds something else, or its layout is not clear.
    """
    pairs = read_word_list(path, encoding, delimiter, columns)
    if not isinstance(pairs, ScoredPairs):
        raise FormatError(f"{path} holds analogies, not scored pairs; use analogies()")
    return score_similarity(checked_vectors("wv", wv), pairs, subwords)


def score_similarity(wv: KeyedVectors, pairs: ScoredPairs, subwords: bool) -> SimilarityResult:
    if subwords:
        wv = matched_vectors(wv, (word for pair in pairs.words for word in pair), subwords=True)
    found = match_groups(wv, pairs.words)
    ratings = [score for score, rows in zip(pairs.scores, found, strict=True) if rows]
    vectors = unit(wv.vectors[np.array([rows for rows in found if rows], np.int64).reshape(-1, 2)])
    cosines = np.einsum("ij,ij->i", vectors[:, 0], vectors[:, 1])
    return correlated(cosines, ratings, len(found), pairs.malformed)


def correlated(
    cosines: Floats, ratings: list[float], n_pairs: int, malformed: int
) -> SimilarityResult:
    """Of those pairs, out of `n_pairs`, that have vectors."""
    from scipy.stats import rankdata

    spearman = pearson = math.nan
    if np.isnan(cosines).any():
        warn("some of the vectors hold NaN, so there is no correlation")
    elif len(set(ratings)) < 2 or len(set(cosines)) < 2:
        warn(f"there is no correlation over the {len(ratings)} pair(s) whose words have vectors")
    else:
        spearman = float(np.corrcoef(rankdata(cosines), rankdata(ratings))[0, 1])
        pearson = float(np.corrcoef(cosines, ratings)[0, 1])
    interval = spearman_interval(spearman, len(ratings))
    counts = coverage_of(len(ratings), n_pairs, malformed)
    return SimilarityResult(spearman=spearman, pearson=pearson, interval=interval, **counts)
