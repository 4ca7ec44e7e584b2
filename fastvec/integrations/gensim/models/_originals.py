"""gensim's own topic models, which ours derive from and may then take the place of."""

from typing import Any

from fastvec.errors import MissingExtraError, warn_and_go_on
from fastvec.integrations.gensim._usage import note_left

try:
    from gensim import matutils
    from gensim.interfaces import TransformedCorpus
    from gensim.models import callbacks, ldamodel, ldamulticore, lsimodel, tfidfmodel
except ImportError as error:
    raise MissingExtraError("topic models build on gensim itself; pip install gensim") from error

__all__ = [
    "GensimLda", "GensimLsi", "GensimMulticore", "TransformedCorpus", "callbacks", "ldamodel",
    "lsimodel", "matutils", "tfidfmodel", "warn_of_gensim",
]  # fmt: skip

# `install` imports this before it gives these names to ours.
GensimLda: Any = ldamodel.LdaModel
GensimMulticore: Any = ldamulticore.LdaMulticore
GensimLsi: Any = lsimodel.LsiModel


def warn_of_gensim(model: object, reason: str) -> None:
    note_left(name := type(model).__name__, reason)
    warn_and_go_on(f"{name} trains with gensim's own code, at its speed, since {reason}")
