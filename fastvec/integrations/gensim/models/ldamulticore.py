"""`gensim.models.ldamulticore`."""

from typing import Any

from fastvec.integrations.gensim.models._originals import GensimMulticore
from fastvec.integrations.gensim.models._sampling import sample_or_leave
from fastvec.integrations.gensim.models.ldamodel import LdaModel

__all__ = ["LdaMulticore"]


class LdaMulticore(LdaModel, GensimMulticore):  # type: ignore[misc]
    """gensim's `LdaMulticore`: an `LdaModel` that samples on `workers` threads.

    It takes all of gensim's arguments. `LdaModel` lists the others that bear on the sampler.

    Args:
        workers: The most threads to use; by default, one fewer than the machine's CPUs.

    Example:
        >>> from gensim.corpora import Dictionary
        >>> from fastvec.integrations.gensim.models import LdaMulticore
        >>> texts = [["cat", "dog", "cat"], ["oil", "gas", "oil", "oil"]] * 20
        >>> dictionary = Dictionary(texts)
        >>> bags = [dictionary.doc2bow(text) for text in texts]
        >>> model = LdaMulticore(bags, num_topics=2, id2word=dictionary, workers=4, random_state=1)
        >>> sorted(model.show_topic(topic)[0][0] for topic in range(2))
        ['cat', 'oil']
    """

    _original = GensimMulticore

    def update(self, corpus: Any, chunks_as_numpy: bool = False) -> None:  # type: ignore[override]
        """Train on bags of words, as `LdaModel.update` does."""
        if (left := sample_or_leave(self, corpus, self.passes, self.workers)) is not None:
            GensimMulticore.update(self, left, chunks_as_numpy)
