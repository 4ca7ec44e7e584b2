"""`fastvec evaluate`."""

import dataclasses
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.printing import print_json, print_table
from fastvec.corpus.sources import find_files
from fastvec.evaluation._analogies import AnalogyResult, analogies, score_analogies
from fastvec.evaluation._similarity import SimilarityResult, score_similarity, similarity
from fastvec.formats.word_lists import Questions, read_word_list
from fastvec.vectors.loading import load_vectors


@click.command("evaluate")
@click.argument("vectors")
@click.argument("sets", nargs=-1, required=True)
@options.method_option
@options.argument_of(analogies, "restrict_vocab", "Answer analogies from so many first words.")
@options.argument_of(similarity, "subwords", "Score pairs with unseen words by their n-grams.")
@click.option("--sections", is_flag=True, help="Show each section of an analogy set.")
@options.argument_of(analogies, "encoding", "Of the sets.")
@click.option("--vectors-encoding", default="utf-8", help="Of a word2vec or GloVe file's words.")
@options.limit_option
@options.partial_option
@options.json_option
def command(
    vectors: str,
    sets: list[str],
    method: str,
    restrict_vocab: int,
    subwords: bool,
    sections: bool,
    encoding: str,
    vectors_encoding: str,
    as_json: bool,
    **loading: Any,
) -> None:
    """Score vectors on analogy and similarity sets: files, folders or globs."""
    names = [name for each in sets for name in find_files(each)]
    tables = {name: read_word_list(name, encoding) for name in names}
    wv = load_vectors(vectors, encoding=vectors_encoding, **loading)
    results = {
        name: score_analogies(wv, table, method, restrict_vocab)
        if isinstance(table, Questions)
        else score_similarity(wv, table, subwords)
        for name, table in tables.items()
    }
    if as_json:
        print_json([{"file": name} | dataclasses.asdict(each) for name, each in results.items()])
        return
    rows = [["set", "measure", "score", "used", "unknown", "malformed"]]
    for name, result in results.items():
        rows.append(_row(name, result))
        if sections and isinstance(result, AnalogyResult):
            rows += [_row(f"  {section}", each) for section, each in result.sections.items()]
    print_table(rows, left=2)


def _row(name: str, result: AnalogyResult | SimilarityResult) -> list[str]:
    measure = "accuracy" if isinstance(result, AnalogyResult) else "spearman"
    counts = [f"{count:,}" for count in (result.used, result.unknown, result.malformed)]
    return [name, measure, f"{getattr(result, measure):.4f}", *counts]
