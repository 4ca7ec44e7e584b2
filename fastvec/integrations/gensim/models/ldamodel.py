"""`gensim.models.ldamodel`."""

from functools import partial
from typing import Any

from fastvec.integrations.gensim.models import _originals
from fastvec.integrations.gensim.models._originals import GensimLda, SavedAsGensim, viewed_as
from fastvec.integrations.gensim.models._sampling import sample_or_leave

__all__ = ["LdaModel"]
__getattr__ = partial(getattr, _originals.ldamodel)  # the rest, such as `LdaState`, is gensim's


class LdaModel(SavedAsGensim, GensimLda):  # type: ignore[misc]
    """gensim's `LdaModel`, with its arguments, whose topics come from Gibbs sampling on all CPUs.

    Example:
        model = LdaModel(bags, num_topics=20, id2word=dictionary, passes=10, random_state=1)
        model.print_topics()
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
        """Train on bags of words; the arguments are gensim's. What the sampler cannot do, such as
        going on from a trained model, gensim's own code does, with a warning.

        Raises:
            CorpusError: A document is no bag of words, or has an id that the model lacks.
        """
        left = sample_or_leave(self, corpus, self.passes if passes is None else passes, None)
        if left is not None:
            GensimLda.update(self, left, chunksize, decay, offset, passes, *args, **kwargs)

    def diff(self, other: Any, *args: Any, **kwargs: Any) -> Any:
        """As gensim's `diff`. `other` can be one of gensim's own models."""
        return viewed_as(GensimLda, self).diff(other, *args, **kwargs)
