"""`gensim.models.ldamodel`."""

from functools import partial
from typing import Any

from fastvec.integrations.gensim.models import _originals
from fastvec.integrations.gensim.models._originals import GensimLda
from fastvec.integrations.gensim.models._sampling import sample_or_leave
from fastvec.integrations.gensim.models._topic_files import SavedAsGensim, viewed_as

__all__ = ["LdaModel"]
__getattr__ = partial(getattr, _originals.ldamodel)  # the rest, such as `LdaState`, is gensim's


class LdaModel(SavedAsGensim, GensimLda):  # type: ignore[misc]
    """gensim's `LdaModel`, whose topics come from Gibbs sampling on all CPUs.

    It takes all of gensim's arguments, and has its methods. These bear on the sampler.

    Args:
        corpus: Bags of words with whole counts. Other weights are left to gensim, with a warning.
        num_topics: How many topics to find.
        id2word: The word of each id, such as a `Dictionary`.
        passes: Each is three sweeps of the sampler, which makes at least 30.
        alpha: The prior on a document's topics; "auto" learns it.
        eta: The prior on a topic's words, which is one value for all.
        random_state: It gives the same topics every time on the same number of threads.

    Raises:
        CorpusError: A document is no bag of words, or has an id that `id2word` lacks.

    Example:
        >>> from gensim.corpora import Dictionary
        >>> from fastvec.integrations.gensim.models import LdaModel
        >>> texts = [["cat", "dog", "cat"], ["oil", "gas", "oil", "oil"]] * 20
        >>> dictionary = Dictionary(texts)
        >>> bags = [dictionary.doc2bow(text) for text in texts]
        >>> model = LdaModel(bags, num_topics=2, id2word=dictionary, random_state=1)
        >>> sorted(model.show_topic(topic)[0][0] for topic in range(2))
        ['cat', 'oil']
    """

    _original = GensimLda

    def update(
        self,
        corpus: Any,
        chunksize: int | None = None,
        decay: float | None = None,
        offset: float | None = None,
        passes: int | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        """Train on bags of words; the arguments are gensim's.

        What the sampler cannot do, such as going on from a trained model, gensim's own code does,
        with a warning.

        Raises:
            CorpusError: A document is no bag of words, or has an id that the model lacks.
        """
        left = sample_or_leave(self, corpus, self.passes if passes is None else passes, None)
        if left is not None:
            GensimLda.update(self, left, chunksize, decay, offset, passes, *args, **kwargs)

    def diff(self, other: Any, *args: Any, **kwargs: Any) -> Any:
        """As gensim's `diff`. `other` can be one of gensim's own models."""
        return viewed_as(GensimLda, self).diff(other, *args, **kwargs)
