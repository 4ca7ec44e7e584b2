"""`python -m benchmarks.svd_embedding`: the scores of `SVDEmbedding`, beside skip-gram's."""

from pathlib import Path

import click

from benchmarks.models import model_for
from benchmarks.tables import Row, print_medians
from fastvec import Corpus, SVDEmbedding, evaluation

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
@click.argument("analogy", type=_FOLDER)
@click.argument("similarity", type=_FOLDER)
def main(corpus: str, analogy: Path, similarity: Path) -> None:
    """Train on CORPUS, and score by each file in the folders ANALOGY and SIMILARITY."""
    text = Corpus(corpus)
    models = {"`SVDEmbedding`": SVDEmbedding(), "skip-gram": model_for("skipgram-100")}
    vectors = [model.fit(text).wv for model in models.values()]
    rows: list[Row] = []
    for path in sorted(analogy.iterdir()):
        rows.append(((path.stem,), [evaluation.analogies(wv, path).accuracy for wv in vectors]))
    for path in sorted(similarity.iterdir()):
        rows.append(((path.stem,), [evaluation.similarity(wv, path).spearman for wv in vectors]))
    print_medians(["set"], dict.fromkeys(models, ".3f"), rows)


if __name__ == "__main__":
    main()
