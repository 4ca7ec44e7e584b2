"""`python -m benchmarks.documents`: doc2vec beside gensim's, on labelled documents.

Needs gensim and scikit-learn. A line of a file is a label, perhaps other columns, and the text.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import gensim.models
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize

from benchmarks.tables import Row, print_medians, timed
from fastvec import Doc2Vec
from fastvec.formats.delimited import read_table
from fastvec.formats.labelled import parse_labelled

Vectors = NDArray[np.float32]
Trained = tuple[Vectors, Callable[[list[str]], Vectors]]

SETTINGS: dict[str, Any] = {
    "vector_size": 100, "epochs": 20, "sample": 1e-4, "window": 5, "negative": 5, "min_count": 5,
}  # fmt: skip
ALPHAS = {"dbow": 0.025, "dm": 0.05}
N_INFERRED = 500


def read_labelled(path: str) -> tuple[list[str], list[str]]:
    table = parse_labelled(read_table(path, "utf-8"))
    return [own[0] for own in table.labels], table.texts


def train_fastvec(corpus: Path, architecture: str, **run: Any) -> Trained:
    model = Doc2Vec(architecture=architecture, **SETTINGS, **run).fit(corpus)
    return model.dv.vectors, model.transform


def train_gensim(corpus: Path, architecture: str, **run: Any) -> Trained:
    dm = int(architecture == "dm")
    model = gensim.models.Doc2Vec(corpus_file=str(corpus), dm=dm, **SETTINGS, **run)
    return model.dv.vectors, lambda texts: np.array(
        [model.infer_vector(each.split()) for each in texts]
    )


def judge(trained: Trained, labels: list[str], texts: list[str]) -> tuple[float, float, float]:
    """Documents inferred a second, ten-fold accuracy, and the share that find themselves first."""
    vectors, infer = normalize(trained[0]), trained[1]
    inferred, seconds = timed(infer, texts[:N_INFERRED])
    found = np.mean((inferred @ vectors.T).argmax(axis=1) == np.arange(len(inferred)))
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    accuracy = cross_val_score(LogisticRegression(max_iter=1000), vectors, labels, cv=folds).mean()
    return len(inferred) / seconds, accuracy, found


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure doc2vec."""


@main.command()
@click.argument("documents")
@click.option("--threads", default=2)
@click.option("--rounds", default=3)
def compare(documents: str, threads: int, rounds: int) -> None:
    """Time `fit` and `transform` beside gensim's, in turn."""
    labels, texts = read_labelled(documents)
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        corpus.write_text("".join(f"{text}\n" for text in texts), "utf-8")
        for architecture in ("dbow", "dm"):
            for seed in range(1, rounds + 1):
                for tool, train in (("fastvec", train_fastvec), ("gensim", train_gensim)):
                    trained, seconds = timed(
                        train,
                        corpus,
                        architecture,
                        workers=threads,
                        seed=seed,
                        alpha=ALPHAS[architecture],
                    )
                    rows.append(((architecture, tool), (seconds, *judge(trained, labels, texts))))
    columns = {
        "fit, s": ".2f",
        "inferred a second": ",.0f",
        "accuracy": ".3f",
        "find themselves": ".1%",
    }
    print_medians(["model", "tool"], columns, rows)


@main.command()
@click.option("--set", "sets", nargs=2, multiple=True, required=True, metavar="TRAIN TEST")
def classify(sets: list[tuple[str, str]]) -> None:
    """The test error of logistic regression on DBOW and DM vectors side by side."""
    rows: list[Row] = [((Path(test).name,), [_error(train, test)]) for train, test in sets]
    print_medians(["test set"], {"error": ".1%"}, rows)


def _error(train: str, test: str) -> float:
    (labels, texts), (test_labels, test_texts) = read_labelled(train), read_labelled(test)
    models = [Doc2Vec(architecture=each, **SETTINGS).fit(texts) for each in ("dbow", "dm")]
    seen, unseen = (
        np.hstack([normalize(model.transform(each)) for model in models])
        for each in (texts, test_texts)
    )
    accuracy = LogisticRegression(max_iter=1000).fit(seen, labels).score(unseen, test_labels)
    return float(1 - accuracy)


if __name__ == "__main__":
    main()
