"""How well a topic's words go together."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.frames import Columns, Tabular
from fastvec._base.types import Token
from fastvec.counts.count_matrix import CountMatrix
from fastvec.errors import SettingError, warn
from fastvec.text.corpus import Source


@dataclass(frozen=True)
class CoherenceResult(Tabular):
    """How often the words of each topic occur together.

    A score runs from -1, for words that never share a document, to 1, for words that are never
    apart. Words that meet only by chance score 0.

    Attributes:
        npmi: The mean score of the topics.
        topics: Each topic's score.
    """

    npmi: float
    topics: list[float]

    def _columns(self) -> Columns:
        return {"topic": range(len(self.topics)), "npmi": self.topics}


def coherence(
    topics: Iterable[Iterable[Token | tuple[Token, float]]], source: Source
) -> CoherenceResult:
    """Score topics by how often their words occur in the same documents.

    A topic's score is the mean normalised pointwise mutual information (NPMI) of each pair of its
    words. The probability of a word, or of a pair, is the share of the documents that hold it.

    Args:
        topics: A list of words for each topic, or the pairs of words and weights that `LDA.topics`
            gives.
        source: The documents to count in. They must be cut into words as the model's corpus was.

    Returns:
        Each topic's score, and their mean.

    Raises:
        SettingError: If there is no topic, or one has fewer than two words.
    """
    given = list(topics) if isinstance(topics, Iterable) else []
    are_lists = all(isinstance(each, Iterable) and not isinstance(each, str) for each in given)
    lists = [[w[0] if isinstance(w, tuple) else w for w in each] for each in given * are_lists]
    if not lists or min(map(len, lists)) < 2:
        raise SettingError("coherence needs a list of topics, each of two or more words")
    counts = CountMatrix.term_document(source)
    matrix, places, scores = counts.matrix, inner(counts).row_places, []
    if missing := [word for words in lists for word in words if word not in places]:
        some = f"{len(missing):,} of the topics' words"
        warn(f"{some}, such as {missing[0]!r}, are not in the corpus")
    for words in lists:
        occurs = (matrix[[places[word] for word in words if word in places]] > 0).astype(np.float64)
        joint = (occurs @ occurs.T).toarray() / matrix.shape[1]
        first, second = np.nonzero(np.triu(joint, 1))
        both, apart = joint[first, second], joint.diagonal()[first] * joint.diagonal()[second]
        npmi = np.divide(np.log(both / apart), -np.log(both), np.ones_like(both), where=both < 1)
        scores.append(float((npmi + 1).sum() / (len(words) * (len(words) - 1) / 2) - 1))
    return CoherenceResult(float(np.mean(scores)), scores)
