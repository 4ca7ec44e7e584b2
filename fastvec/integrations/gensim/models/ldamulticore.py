"""`gensim.models.ldamulticore`."""

from typing import Any

from fastvec.integrations.gensim.models._originals import GensimMulticore
from fastvec.integrations.gensim.models._sampling import sample_or_leave
from fastvec.integrations.gensim.models.ldamodel import LdaModel

__all__ = ["LdaMulticore"]


class LdaMulticore(LdaModel, GensimMulticore):  # type: ignore[misc]
    """gensim's `LdaMulticore`, with its arguments: an `LdaModel` that samples on `workers` threads.

    Example:
        model = LdaMulticore(bags, num_topics=20, id2word=dictionary, workers=4)
    """

    _original = GensimMulticore

    def update(self, corpus: Any, chunks_as_numpy: bool = False) -> None:  # type: ignore[override]
        """Train on bags of words, as `LdaModel.update` does."""
        if (left := sample_or_leave(self, corpus, self.passes, self.workers)) is not None:
            GensimMulticore.update(self, left, chunks_as_numpy)
