"""Co-occurrence counts for a model: made by its settings, or given to it ready made."""

from collections.abc import Iterable
from typing import Any

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.count_matrix import CountMatrix
from fastvec.corpus.sources import Source
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.models.base import Model


def cooccurrences_for(
    model: Model[Any], source: CountMatrix | Corpus | Source, names: Iterable[str], **fixed: Any
) -> tuple[CountMatrix, dict[str, Any]]:
    """Return the counts, and the values that the model's settings of these `names` have in them."""
    wanted = {name: getattr(model, name) for name in names}
    if not isinstance(source, CountMatrix):
        source = CountMatrix.cooccurrence(source, workers=model.workers, **wanted, **fixed)
    source._require_counts("trained on")
    if source._is_by_document:
        raise SettingError("this model takes co-occurrences; for a term-document matrix, use LSI")
    if len(source._counts.values) == 0:
        raise CorpusError(
            "nothing to learn from: no document has two words that are frequent enough"
        )
    counted = {name: source._origin.settings[name] for name in wanted}
    for name, value in wanted.items():
        if value not in (counted[name], getattr(type(model), name)):
            warn(f"the counts were made with {name}={counted[name]!r}, not {value!r}")
    return source, counted
