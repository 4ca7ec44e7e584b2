"""`python -m benchmarks.gensim_programs`: the same steps on gensim's classes and the adapter's."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import gensim.models

from benchmarks.documents import read_labelled
from benchmarks.tables import print_medians, timed
from fastvec.integrations.gensim import models as ours

Step = tuple[str, float, float]  # its name, seconds and score
N_CALLS = 200


def word_steps(models: Any, sentences: list[list[str]], pairs: str, **run: int) -> Iterator[Step]:
    model, seconds = timed(models.Word2Vec, sentences, sg=1, **run)
    yield "`Word2Vec(sentences, sg=1)`", seconds, model.wv.evaluate_word_pairs(pairs)[1][0]

    def train_on_each() -> None:
        for sentence in sentences[:N_CALLS]:
            model.train([sentence], total_examples=1, epochs=1)

    yield f"{N_CALLS} calls of `train`, each on one sentence", timed(train_on_each)[1], math.nan


def document_steps(models: Any, texts: list[list[str]], **run: int) -> Iterator[Step]:
    tagged = [models.doc2vec.TaggedDocument(text, [at]) for at, text in enumerate(texts)]
    model, seconds = timed(models.Doc2Vec, tagged, epochs=20, **run)
    yield "`Doc2Vec(documents, epochs=20)`", seconds, math.nan
    inferred, seconds = timed(lambda: [model.infer_vector(text) for text in texts[:N_CALLS]])
    nearest = [model.dv.most_similar([vector], topn=1)[0][0] for vector in inferred]
    n_found = sum(tag == at for at, tag in enumerate(nearest))
    yield f"{N_CALLS} calls of `infer_vector`", seconds, n_found / N_CALLS


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=Path)
@click.argument("pairs")
@click.argument("documents")
@click.option("--workers", default=2)
@click.option("--rounds", default=3, help="Each has its own seed.")
def main(corpus: Path, pairs: str, documents: str, workers: int, rounds: int) -> None:
    """Train on every 16th line of CORPUS, to be scored on the rated PAIRS, and on DOCUMENTS."""
    sentences = [line.split() for line in corpus.read_text("utf-8").splitlines()[::16]]
    texts = [text.split() for text in read_labelled(documents)[1]]

    def steps(models: Any, seed: int) -> list[Step]:
        run = {"workers": workers, "seed": seed}
        return [*word_steps(models, sentences, pairs, **run), *document_steps(models, texts, **run)]

    rows = (
        ((name,), (own, theirs, theirs / own, own_score, their_score))
        for seed in range(1, rounds + 1)
        for (name, own, own_score), (_, theirs, their_score) in zip(
            steps(ours, seed), steps(gensim.models, seed), strict=True
        )
    )
    times = {"adapter, s": ".2f", "gensim, s": ".2f", "times as fast": ".1f"}
    print_medians(["step"], times | {"adapter's score": ".3f", "gensim's score": ".3f"}, rows)


if __name__ == "__main__":
    main()
