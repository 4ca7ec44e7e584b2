"""`fastvec search`."""

import logging
from collections.abc import Iterable
from typing import Any

import click

from fastvec._base.facade import inner
from fastvec._base.types import Token
from fastvec.cli.support import options
from fastvec.cli.support.flags import refuse_given
from fastvec.cli.support.opening import WITH_DOCUMENT_VECTORS, native_kind
from fastvec.cli.support.printing import print_result, silence_progress
from fastvec.cli.support.reading import file_options
from fastvec.cli.support.screens import heading, subcommand
from fastvec.cli.support.searching import Documents, open_searcher, query_options, search_options
from fastvec.errors import warn
from fastvec.formats.delimited import Columns
from fastvec.formats.judgements import read_queries
from fastvec.formats.native import read_native
from fastvec.models.documents import Searcher
from fastvec.models.retrieval.fusion import document_keys
from fastvec.text.corpus import Corpus
from fastvec.text.settings import TextSettings

_SHOWN_WORDS, _SHOWN_CHARACTERS = 12, 120

logger = logging.getLogger(__name__)


@subcommand(
    "search",
    'fastvec search bm25.fv "a late goal wins the cup" -n 5',
    'fastvec search bm25.fv "the market fell" --corpus reviews.csv --column text --ids id',
)
@click.argument("model")
@click.argument("text", nargs=-1)
@options.topn_option
@query_options
@heading("Choosing the documents and the method")
@search_options
@file_options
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
    """TEXT is the query. MODEL is a BM25, LSI, LDA or doc2vec model, which searches the documents
    that it was trained on; or it is word vectors, which search the documents of --corpus.

    Given --corpus, a BM25 index still searches its own documents, and a static sentence model
    compares mean vectors. Any other model searches by Word Mover's Distance, unless --by says
    otherwise. With --fuse, each model searches its own documents if it has some, and otherwise
    compares mean vectors.

    It prints each document's number or tag and its score, the best first. With --corpus, it also
    shows how each document starts.
    """
    if bool(text) == bool(queries):
        raise click.UsageError("give either a TEXT to search for, or --queries FILE")
    if not queries:
        refuse_given(["query_columns"], "--queries")
    is_wmd_usual = bool(corpus) and not by and not fuse
    if is_wmd_usual and native_kind(model) in WITH_DOCUMENT_VECTORS:
        logger.info("searching by Word Mover's Distance; --by own searches the model's documents")
    silence_progress()
    asked = read_queries(queries, reading["encoding"], None, query_columns) if queries else None
    documents = Documents(corpus, column, ids, **reading)
    searcher = open_searcher(
        [model, *fuse], documents, by, weight, weighting, workers, is_wmd_usual
    )
    describe = _Describer(searcher, documents, _text_settings(model))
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


def _text_settings(model: str) -> TextSettings:
    if native_kind(model) is None:
        return TextSettings()
    return TextSettings.read(read_native(model, verify=False), None)


class _Describer:
    """Gives an answer's documents their ids and the starts of their texts, if those are known."""

    def __init__(self, searcher: Searcher, documents: Documents, settings: TextSettings) -> None:
        self._documents, self._keys, self._settings = documents, document_keys(searcher), settings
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
            text = texts[number]
            words = list(self._settings.legible(text).split() if isinstance(text, str) else text)
        return " ".join(map(str, words[:_SHOWN_WORDS]))[:_SHOWN_CHARACTERS]


def _cells(record: dict[str, Any]) -> list[Any]:
    key, score, *text = record.values()
    return [key, f"{score:.4f}", *text]
