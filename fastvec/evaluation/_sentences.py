"""Agreement between the cosines of sentences and people's ratings of them."""

import math
import os
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from fastvec._base.settings import is_several
from fastvec.errors import SettingError
from fastvec.evaluation._similarity import SimilarityResult, correlated
from fastvec.formats.delimited import Columns, checked_columns, read_table
from fastvec.formats.sentence_pairs import SentencePairs, parse_sentence_pairs
from fastvec.text.blocks import column_of
from fastvec.vectors.index.exact import unit

_ENCODING_METHODS = "mean_vectors", "transform", "encode"


def sentence_similarity(
    model: Any,
    pairs: Any,
    *,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> SimilarityResult:
    """Score a model by how well its cosines agree with people's ratings of sentence pairs.

    A pair is left out, and counted as unknown, if either sentence gets a vector of zeros.

    Args:
        model: What gives a sentence its vector. `KeyedVectors` and models of words give the mean of
            its words' vectors. Any object with `transform` or `encode` will also do, such as `LSI`,
            and so will a function from a list of texts to a matrix.
        pairs: A file, a data frame or a list, with two sentences and a rating in each row.
        encoding: The file's encoding.
        delimiter: The character between cells. By default it is found from the file.
        columns: The columns of the two sentences and the rating, by name or by number from 0. By
            default they are found from the file.

    Returns:
        The correlations between the cosines and the ratings.

    Raises:
        FormatError: If the file's layout is not clear.
        SettingError: If the model does not give one vector for each text, or a row is not two
            sentences and a rating.
    """
    encode = encoder_of(model)
    if isinstance(pairs, str | os.PathLike):
        table = read_table(pairs, encoding, delimiter, columns)
        return score_sentence_pairs(encode, parse_sentence_pairs(table))
    return score_sentence_pairs(encode, _given_pairs(pairs, checked_columns(columns)))


def encoder_of(model: Any) -> Callable[[list[str]], Any]:
    if not isinstance(model, str):  # which has an `encode` of another kind
        for name in _ENCODING_METHODS:
            if hasattr(model, name):
                return getattr(model, name)  # type: ignore[no-any-return]
    if hasattr(type(model), "wv"):
        return encoder_of(model.wv)
    if not callable(model):
        raise SettingError(f"model must give texts their vectors, and {model!r:.50} cannot")
    return model  # type: ignore[no-any-return]


def score_sentence_pairs(
    encode: Callable[[list[str]], Any], pairs: SentencePairs
) -> SimilarityResult:
    encoded = encode(texts := pairs.firsts + pairs.seconds)
    vectors = np.asarray(encoded.toarray() if hasattr(encoded, "toarray") else encoded, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts):
        raise SettingError(f"for {len(texts):,} texts the model gave the shape {vectors.shape}")
    firsts, seconds = np.split(unit(vectors), 2)
    is_known = firsts.any(axis=1) & seconds.any(axis=1)
    cosines = np.einsum("ij,ij->i", firsts, seconds)[is_known]
    ratings = np.array(pairs.ratings)[is_known].tolist()
    return correlated(cosines, ratings, len(firsts), pairs.malformed)


def _given_pairs(pairs: Any, columns: Columns) -> SentencePairs:
    if hasattr(pairs, "columns"):
        names = list(pairs.columns)
        chosen = [names[x] if isinstance(x, int) else x for x in columns or ()] or names
        pairs = zip(*(column_of(pairs, name) for name in chosen), strict=True)
    rows = [list(row) if is_several(row) else [row] for row in pairs] if is_several(pairs) else []
    for row in rows or [[]]:
        is_rated = len(row) == 3 and isinstance(row[2], Real) and math.isfinite(row[2])
        if not is_rated or not all(isinstance(text, str) for text in row[:2]):
            raise SettingError(
                f"each of pairs must be two sentences and a rating, not {row!r:.100}; "
                "choose a frame's three with columns="
            )
    firsts, seconds, ratings = map(list, zip(*rows, strict=True))
    return SentencePairs(firsts, seconds, ratings)
