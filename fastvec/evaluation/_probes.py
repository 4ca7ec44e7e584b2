"""What vectors are worth to a linear classifier, beside baselines that have no vectors."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastvec._base.extras import require
from fastvec._base.facade import inner
from fastvec._base.machine import thread_count
from fastvec._base.threads import blas_threads
from fastvec._base.types import Array, Floats, Mask, PathName
from fastvec.counts.counting import count_terms
from fastvec.errors import FastvecWarning, FormatError, SettingError
from fastvec.evaluation._results import AccuracyResult, of_marks, share
from fastvec.formats.conllu import TaggedSentences, parse_conllu
from fastvec.formats.delimited import Columns, Row, read_table
from fastvec.formats.labelled import LabelledTexts, parse_labelled
from fastvec.models.classifier.model import Classifier
from fastvec.vectors.encoding import read_texts
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.matching import fold, matched_vectors

_TEST_SHARE = 0.25
_INVERSE_PENALTY = 10  # suits features of length one
_OFFSETS = (-1, 0, 1)  # the words that a tag is predicted from


@dataclass(frozen=True, kw_only=True)
class ProbeResult(AccuracyResult):
    """The accuracy of a simple classifier that was trained on word vectors.

    Every item is scored, so `coverage` is the share of the test's tokens that have vectors.

    Attributes:
        baselines: The results without vectors. `"one-hot"` is the same classifier on the words
            themselves, and `"naive bayes"` is Naive Bayes on their counts.
    """

    baselines: dict[str, AccuracyResult] = field(default_factory=dict, repr=False)


def classification(
    wv: KeyedVectors,
    train: PathName,
    test: PathName | None = None,
    *,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> ProbeResult:
    """Score word vectors by how well logistic regression labels texts from their mean vectors.

    To score a trained `Classifier`, use `labelling` instead.

    Args:
        wv: The word vectors to score.
        train: A file with a label and a text on each line. If a text has several labels, any of
            them is a right answer.
        test: A file of the same kind to test on. By default a fixed quarter of `train` is held out.
        encoding: The file's encoding.
        delimiter: The character between cells. By default it is found from the file.
        columns: The columns of the label and the text, by name or by number from 0. By default they
            are found from the file.

    Returns:
        The accuracy, beside two baselines that use no vectors.

    Raises:
        FormatError: If a file's layout is not clear, there are fewer than two labels to train on,
            or no label of the test is among them.
        MissingExtraError: If the `sklearn` extra is not installed.
    """
    if isinstance(wv, Classifier):
        raise SettingError(
            "classification scores word vectors; "
            "evaluation.labelling(model, test) scores a Classifier"
        )
    paths = [train] if test is None else [train, test]
    tables = [parse_labelled(read_table(path, encoding, delimiter, columns)) for path in paths]
    return score_texts(checked_vectors("wv", wv), tables)


def tagging(
    wv: KeyedVectors, train: PathName, test: PathName | None = None, *, encoding: str = "utf-8"
) -> ProbeResult:
    """Score word vectors by how well logistic regression finds parts of speech from them.

    A word's tag is predicted from its own vector and the vectors of the words on either side.

    Args:
        wv: The word vectors to score.
        train: A file of tagged sentences, in the CoNLL-U format.
        test: A file of the same kind to test on. By default a fixed quarter of `train` is held out.
        encoding: The file's encoding.

    Returns:
        The accuracy, beside two baselines that use no vectors.

    Raises:
        FormatError: If a file's layout is not clear, there are fewer than two labels to train on,
            or no label of the test is among them.
        MissingExtraError: If the `sklearn` extra is not installed.
    """
    paths = [train] if test is None else [train, test]
    tables = [parse_conllu(read_table(path, encoding)) for path in paths]
    return score_sentences(checked_vectors("wv", wv), tables)


def score_texts(wv: KeyedVectors, tables: list[LabelledTexts]) -> ProbeResult:
    texts, n_threads = [text for table in tables for text in table.texts], thread_count(None)
    is_test = _test_items([len(table.texts) for table in tables])
    stream = read_texts(inner(wv).text_settings, texts, n_threads)
    words = stream.vocabulary.words
    counts = count_terms(stream.ids, stream.offsets, max(len(words), 1), n_threads).view()
    tested = counts[is_test].sum(axis=0, dtype=float)
    covered = tested[: len(words)][[word in wv for word in words]].sum()
    weighting = "flat" if inner(wv).pooling else "frequency"  # a static model's lengths are weights
    with warnings.catch_warnings(action="ignore", category=FastvecWarning):  # coverage says it
        vectors = unit(wv.mean_vectors(texts, weighting=weighting))
    labels = [own for table in tables for own in table.labels]
    malformed = sum(table.malformed for table in tables)
    return _probe(vectors, counts, labels, is_test, share(covered, tested.sum()), malformed)


def score_sentences(wv: KeyedVectors, tables: list[TaggedSentences]) -> ProbeResult:
    from scipy.sparse import eye, hstack

    sentences = [words for table in tables for words in table.words]
    tokens = [word for words in sentences for word in words]
    owners = np.repeat(np.arange(len(sentences)), [len(words) for words in sentences])
    is_test = _test_items([len(table.words) for table in tables])[owners]

    known = matched_vectors(wv, tokens, subwords=True)
    rows = np.array([known.key_to_index.get(token, -1) for token in tokens])
    table = np.vstack([np.nan_to_num(unit(known.vectors)), np.zeros_like(wv.vectors[:1])])
    types = np.unique([fold(token) for token in tokens], return_inverse=True)[1]
    one_hots = eye(types.max() + 2, dtype=np.float32, format="csr")

    def neighbours(values: Array, offset: int) -> Array:
        """-1, the last row of a table, past the end of a sentence."""
        places = np.arange(len(tokens)) + offset
        is_inside = np.append(owners, -1)[places] == owners
        return np.where(is_inside, values.take(places, mode="clip"), -1)

    vectors = np.hstack([table[neighbours(rows, offset)] for offset in _OFFSETS])
    counts = hstack([one_hots[neighbours(types, offset)] for offset in _OFFSETS], format="csr")
    labels = [[tag] for each in tables for tags in each.tags for tag in tags]
    malformed = sum(each.malformed for each in tables)
    return _probe(vectors, counts, labels, is_test, float(np.mean(rows[is_test] >= 0)), malformed)


def _test_items(sizes: list[int]) -> Mask:
    """Those of the second table, or else a fixed random share of the only one."""
    if len(sizes) == 2:
        return np.repeat([False, True], sizes)
    return np.random.default_rng(0).permutation(sizes[0]) < _TEST_SHARE * sizes[0]


def _probe(
    vectors: Floats, counts: Any, labels: list[Row], is_test: Mask, coverage: float, malformed: int
) -> ProbeResult:
    # An item is trained on once for each of its labels.
    rows = [at for at in np.flatnonzero(~is_test) for _ in labels[at]]
    trained = [label for at in np.flatnonzero(~is_test) for label in labels[at]]
    tested = [labels[at] for at in np.flatnonzero(is_test)]
    if len(set(trained)) < 2 or not is_test.any():
        raise FormatError("a probe needs two or more labels to train on, and something to test on")
    if set(trained).isdisjoint(label for own in tested for label in own):
        raise FormatError(f"no test label, such as {tested[0][0]}, is among the training ones")
    linear = require("sklearn.linear_model").LogisticRegression(C=_INVERSE_PENALTY, max_iter=2000)
    bayes = require("sklearn.naive_bayes").MultinomialNB(alpha=0.1)

    def marks(classifier: Any, features: Any) -> list[bool | None]:
        with blas_threads(1):  # the products are too small for more
            classifier.fit(features[rows], trained)
        guesses = classifier.predict(features[is_test]).tolist()
        return [guess in own for guess, own in zip(guesses, tested, strict=True)]

    baselines = {
        "one-hot": of_marks(AccuracyResult, marks(linear, (counts > 0).astype(np.float32))),
        "naive bayes": of_marks(AccuracyResult, marks(bayes, counts)),
    }
    rest = {"coverage": coverage, "malformed": malformed, "baselines": baselines}
    return of_marks(ProbeResult, marks(linear, vectors), **rest)
