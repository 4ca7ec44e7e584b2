"""`fastvec search`."""

import logging
from collections.abc import Iterable
from typing import Any

import click

from fastvec._base.facade import inner
from fastvec._base.types import Token
from fastvec.cli import options
from fastvec.cli.opening import WITH_DOCUMENT_VECTORS, native_kind
from fastvec.cli.printing import print_result, silence_progress
from fastvec.cli.searching import Documents, open_searcher, search_options
from fastvec.errors import warn
from fastvec.formats.delimited import Columns
from fastvec.formats.judgements import read_queries
from fastvec.models.documents import Searcher
from fastvec.models.retrieval.fusion import document_keys
from fastvec.text.corpus import Corpus

_SHOWN_WORDS, _SHOWN_CHARACTERS = 12, 120

logger = logging.getLogger(__name__)


@click.command("search")
@click.argument("model")
@click.argument("text", nargs=-1)
@search_options
@options.topn_option
@options.encoding_options
@options.workers_option
@options.json_option
def command(
    model: str,
    text: list[str],
    queries: str | None,
    query_columns: Columns,
    corpus: list[str],
    ids: str | int | None,
    fuse: list[str],
    by: list[str],
    weight: list[float],
    weighting: str,
    topn: int,
    column: str | int | None,
    workers: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """List the documents that are most like a text: a model's own, or those of --corpus.

    With --corpus, the start of each document is shown. A BM25 index searches its own documents,
    and a static sentence model takes mean vectors. Any other model alone searches --corpus by Word
    Mover's Distance, unless --by says otherwise.
    With --fuse, each model searches its own documents if it has some, or else by mean vectors.
    """
    if bool(text) == bool(queries):
        raise click.UsageError("give either a TEXT to search for, or --queries FILE")
    if not queries:
        options.refuse_given(["query_columns"], "--queries")
    is_wmd_usual = bool(corpus) and not by and not fuse
    if is_wmd_usual and native_kind(model) in WITH_DOCUMENT_VECTORS:
        logger.info("searching by Word Mover's Distance; --by own searches the model's documents")
    silence_progress()
    asked = read_queries(queries, reading["encoding"], None, query_columns) if queries else None
    documents = Documents(corpus, column, ids, **reading)
    searcher = open_searcher(
        [model, *fuse], documents, by, weight, weighting, workers, is_wmd_usual
    )
    describe = _Describer(searcher, documents)
    if asked is None:
        found = describe(searcher.search(" ".join(text), topn))
        print_result(found, list(map(_cells, found)), as_json, left=3 if corpus else 1)
        return
    answers: list[dict[str, Any]] = [
        {"query": each.query, "results": describe(each)}
        for each in searcher.search_many(asked, topn)
    ]
    rows = [(each["query"], *_cells(record)) for each in answers for record in each["results"]]
    print_result(answers, rows, as_json, left=4)


class _Describer:
    """Gives an answer's documents their ids and the starts of their texts, if those are known."""

    def __init__(self, searcher: Searcher, documents: Documents) -> None:
        self._documents, self._keys = documents, document_keys(searcher)
        self._has_texts = bool(documents.names) and len(self._keys or ()) == len(documents.texts)
        if documents.names and not self._has_texts:
            warn("the model has not one tag for each document of --corpus, so no text is shown")

    def __call__(self, found: Iterable[tuple[Token, float]]) -> list[dict[str, Any]]:
        return [{"key": key, "score": score} | self._about(key) for key, score in found]

    def _about(self, key: Token) -> dict[str, Any]:
        if not self._has_texts or self._keys is None:
            return {}
        number, ids = self._keys.rows[key], self._documents.ids
        return ({} if ids is None else {"key": ids[number]}) | {"text": self._start(number)}

    def _start(self, number: int) -> str:
        if isinstance(texts := self._documents.texts, Corpus):
            ids = inner(texts).document(number)[:_SHOWN_WORDS]
            words = [texts.vocabulary.words[word] for word in ids]
        else:
            words = list(text.split() if isinstance(text := texts[number], str) else text)
        return " ".join(map(str, words[:_SHOWN_WORDS]))[:_SHOWN_CHARACTERS]


def _cells(record: dict[str, Any]) -> list[Any]:
    key, score, *text = record.values()
    return [key, f"{score:.4f}", *text]
