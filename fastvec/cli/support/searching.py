"""What `search` and `evaluate` share: making one search of models and a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import click

from fastvec._base.facade import inner
from fastvec._base.types import Text
from fastvec.cli.support.flags import argument_of, refuse_given, together
from fastvec.cli.support.opening import load_model, load_whole, load_words
from fastvec.cli.support.tables import column_option, columns_option
from fastvec.errors import CorpusError
from fastvec.formats.delimited import Column
from fastvec.models.documents import Searcher, is_searcher
from fastvec.models.retrieval.fusion import Fusion, document_keys
from fastvec.models.retrieval.mean_vectors import MeanVectorIndex
from fastvec.text.corpus import Corpus
from fastvec.text.lines import uncut_texts
from fastvec.text.sources import named_files
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.pooling import WEIGHTINGS
from fastvec.vectors.wmd_index import WMDIndex

query_options = together(
    click.option(
        "--queries",
        metavar="FILE",
        help="Search for every query in this file. Each line is one query, perhaps after an id "
        "and a tab; or the file is a table or JSON Lines.",
    ),
    columns_option(
        "--query-columns",
        metavar="ID,TEXT",
        help="The columns of --queries that hold the ids and the texts.",
    ),
)
search_options = together(
    click.option(
        "--corpus",
        multiple=True,
        metavar="FILE",
        help="The texts of the documents, one in each line or row. Can be repeated.",
    ),
    column_option(
        "--ids",
        help="The column of --corpus that holds the documents' ids, which take the place of "
        "their numbers.",
    ),
    click.option(
        "--by",
        multiple=True,
        type=click.Choice(["own", "mean", "wmd"]),
        help="How a model searches. own searches the model's own documents, mean compares the "
        "mean word vectors of --corpus, and wmd takes Word Mover's Distance. Give it once "
        "for each model.",
    ),
    argument_of(
        MeanVectorIndex,
        "weighting",
        "How words count in a mean vector. flat counts them all alike, and frequency gives "
        "common words less weight.",
        type=click.Choice(WEIGHTINGS),
    ),
    click.option(
        "--fuse",
        multiple=True,
        metavar="MODEL",
        help="Search with this model too, and merge the rankings. Can be repeated.",
    ),
    click.option(
        "--weight",
        multiple=True,
        type=float,
        help="How much a model counts in the merged ranking. Give it once for each model, the "
        "main one first.",
    ),
)


@dataclass
class Documents:
    """The files of --corpus. Their texts are kept, since one may be a pipe."""

    names: Sequence[str]
    column: Column | None
    id_column: Column | None
    delimiter: str | None = None
    encoding: str = "utf-8"
    errors: str = "strict"

    def __post_init__(self) -> None:
        if not self.names:
            refuse_given(["ids"], "a table, which --corpus names")
        if self.id_column is not None and self.column is None:
            raise click.UsageError("--ids is for a table; name its texts with --column")
        if self.id_column is not None and type(self.id_column) is not type(self.column):
            raise click.UsageError("--ids and --column must both be names, or both be numbers")

    @cached_property
    def texts(self) -> list[Text] | Corpus:
        cells = self._cells(self.column)
        return cells if isinstance(cells, Corpus) else list(cells)

    @cached_property
    def ids(self) -> list[str] | None:
        if self.id_column is None:
            return None
        return [str(cell).strip() for cell in self._cells(self.id_column)]

    def check_fit(self, searcher: Searcher) -> None:
        keys = document_keys(searcher)
        if self.names and keys is not None and keys.is_numbered() and len(keys) != len(self.texts):
            raise CorpusError(
                f"the model has {len(keys):,} documents, but --corpus has {len(self.texts):,}; "
                "give the files and --column that it was trained on"
            )

    def _cells(self, column: Column | None) -> Any:
        layout = self.delimiter, self.encoding, self.errors
        return uncut_texts(named_files(self.names), column, *layout)


def open_searcher(
    names: Sequence[str],
    documents: Documents,
    by: Sequence[str],
    weight: Sequence[float],
    weighting: str,
    workers: int | None = None,
    is_wmd_usual: bool = False,
    **loading: Any,
) -> Searcher:
    """Without `by`, a model searches its own documents if it has some, or else by mean vectors.

    With `is_wmd_usual`, any that has plain word vectors takes Word Mover's Distance instead.
    """
    for flag, given in (("--by", by), ("--weight", weight)):
        if len(given) not in (0, len(names)):
            raise click.UsageError(f"give {flag} once for each of the {len(names)} model(s)")
    searchers: list[Searcher] = []
    loading.setdefault("encoding", "utf-8")
    for name, way in zip(names, by or [""] * len(names), strict=True):
        if way in ("mean", "wmd") and not documents.names:
            raise click.UsageError(f"--by {way} needs --corpus, the documents to search")
        if way == "own" or not documents.names:
            found = load_model(name, "search_many", "documents", "train bm25")
        else:
            found = load_words(name, **loading) if way else load_whole(name, **loading)
        if is_searcher(found) and not (is_wmd_usual and hasattr(found, "wv")):
            found.workers = workers
            searchers.append(found)
        else:
            wv = found if isinstance(found, KeyedVectors) else load_words(name, **loading)
            if way == "wmd" or (is_wmd_usual and not inner(wv).encoder):
                searchers.append(WMDIndex(wv, documents.texts, workers=workers))
            else:
                searchers.append(MeanVectorIndex(wv, documents.texts, weighting=weighting))
        documents.check_fit(searchers[-1])
    if not any(isinstance(each, MeanVectorIndex) for each in searchers):
        refuse_given(["weighting"], "a search by mean vectors (--by mean)")
    return Fusion(searchers, weight or None) if len(names) > 1 else searchers[0]
