"""`python -m benchmarks.using`: searching, classifying and translating by vectors; and phrases."""

import warnings
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import click
import gensim.models
import gensim.similarities
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.documents import read_labelled
from benchmarks.tables import Row, print_medians, timed
from fastvec import (
    LSI,
    Corpus,
    FastvecWarning,
    KeyedVectors,
    Phrases,
    WMDIndex,
    Word2Vec,
    align,
    evaluation,
    load_vectors,
)
from fastvec._base.types import Longs
from fastvec.vectors.alignment import LOOKUPS, METHODS

_rounds_option = click.option("--rounds", default=3)
_WORDS: dict[str, Any] = {"tokenizer": "words", "lowercase": True}
_N_SEARCHES, _N_PAIRS, _N_WORDS = 500, 100, 100


def load_both(name: str) -> tuple[KeyedVectors, gensim.models.KeyedVectors]:
    ours = load_vectors(name)
    theirs = gensim.models.KeyedVectors(ours.vector_size)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    theirs.fill_norms()
    return ours, theirs


def read_words(path: Path, stopwords: str | None) -> tuple[list[str], Corpus]:
    labels, texts = read_labelled(str(path))
    return labels, Corpus(texts, stopwords=stopwords, **_WORDS)


def _row(job: str, our_seconds: float, seconds: float, n_calls: int) -> Row:
    return (job,), (1e3 * our_seconds / n_calls, 1e3 * seconds / n_calls, seconds / our_seconds)


def _nearest_words(ours: KeyedVectors, theirs: gensim.models.KeyedVectors) -> Row:
    words = ours.index_to_key[:_N_SEARCHES]
    found, our_seconds = timed(ours.search, words)
    expected, seconds = timed(lambda: [theirs.most_similar(word) for word in words])
    for answer, peers in zip(found, expected, strict=True):  # by cosines, since ties may swap
        np.testing.assert_allclose([*dict(answer).values()], [*dict(peers).values()], atol=1e-5)
    return _row("the ten nearest words", our_seconds, seconds, len(words))


def _nearest_texts(
    ours: KeyedVectors, theirs: gensim.models.KeyedVectors, texts: list[Any], n_queries: int
) -> Iterator[Row]:
    """The queries are held out of the texts."""
    held_out = range(0, len(texts), len(texts) // n_queries)[:n_queries]
    others = [text for number, text in enumerate(texts) if number not in held_out]
    index = WMDIndex(ours, others, workers=1)
    peer = gensim.similarities.WmdSimilarity(others, theirs)
    for query in (texts[number] for number in held_out):
        similarities, seconds = timed(peer.get_similarities, query)
        found, our_seconds = timed(index.search, query)
        distances = 1 / similarities - 1
        numbers, our_distances = map(list, zip(*found, strict=True))
        for expected in np.sort(distances)[:10], distances[numbers]:  # ties may swap places
            np.testing.assert_allclose(our_distances, expected, atol=1e-6)
        yield _row("the ten nearest reviews by Word Mover's Distance", our_seconds, seconds, 1)


def _distances(ours: KeyedVectors, theirs: gensim.models.KeyedVectors, texts: list[Any]) -> Row:
    pairs = list(pairwise(texts[: _N_PAIRS + 1]))
    found, our_seconds = timed(lambda: [ours.wmdistance(*pair) for pair in pairs])
    expected, seconds = timed(lambda: [theirs.wmdistance(*pair) for pair in pairs])
    np.testing.assert_allclose(found, expected, atol=1e-6)
    return _row("one `wmdistance` between two reviews", our_seconds, seconds, len(pairs))


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure what is done with vectors. DATA is a folder of the public data sets."""
    warnings.simplefilter("ignore", FastvecWarning)


@main.command()
@click.argument("data", type=Path)
@click.argument("vectors")
@_rounds_option
def speed(data: Path, vectors: str, rounds: int) -> None:
    """Time searches and Word Mover's Distance beside gensim's, and check that they agree."""
    ours, theirs = load_both(vectors)
    reviews = read_words(data / "documents/polarity-v2.tsv.xz", None)[1]
    texts = [review[:_N_WORDS] for review in reviews]
    rows = [_nearest_words(ours, theirs) for _ in range(rounds)]
    rows += _nearest_texts(ours, theirs, texts, rounds)
    rows += [_distances(ours, theirs, texts) for _ in range(rounds)]
    print_medians(["job"], {"fastvec, ms": ",.2f", "gensim, ms": ",.2f", "ratio": ".1f"}, rows)


def _neighbour_accuracies(
    wv: KeyedVectors, corpus: Corpus, labels: Longs, n_splits: int
) -> Iterator[tuple[float, float]]:
    """Of a vote among five neighbours, by Word Mover's Distance and by TF-IDF."""
    splitter = StratifiedShuffleSplit(n_splits, test_size=0.3, random_state=0)
    for train, test in splitter.split(labels, labels):
        seen, unseen = list(corpus[train]), list(corpus[test])
        by_wmd = WMDIndex(wv, seen).classify(unseen, labels[train], k=5)
        tfidf = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        knn = KNeighborsClassifier(5, metric="cosine").fit(tfidf.fit_transform(seen), labels[train])
        by_tfidf = knn.predict(tfidf.transform(unseen))
        yield np.mean(by_wmd == labels[test]), np.mean(by_tfidf == labels[test])


def _purity(dv: KeyedVectors, labels: Longs, seed: int) -> float:
    table = np.zeros((labels.max() + 1,) * 2)
    np.add.at(table, (np.array([*dv.cluster(len(table), seed=seed).values()]), labels), 1)
    return float(table.max(axis=1).sum() / len(labels))


@main.command()
@click.argument("data", type=Path)
@click.argument("vectors")
@click.option("--splits", default=5)
def features(data: Path, vectors: str, splits: int) -> None:
    """Score vectors as the features of classifiers, beside methods that need no vectors."""
    wv, documents, trees = load_vectors(vectors), data / "documents", data / "tagging"
    names, corpus = read_words(documents / "bbcsport.tsv.xz", "english")
    labels = np.unique(names, return_inverse=True)[1]
    by_wmd, by_tfidf = np.mean(list(_neighbour_accuracies(wv, corpus, labels, splits)), axis=0)
    rows: list[Row] = [
        (("BBCSport", "five neighbours by Word Mover's Distance"), [by_wmd]),
        (("BBCSport", "five neighbours by TF-IDF"), [by_tfidf]),
    ]
    news = (documents / f"r8-{part}.tsv.xz" for part in ("train", "test"))
    sentences = (trees / f"en_ewt-ud-{part}.conllu.xz" for part in ("dev", "test"))
    tagged = evaluation.tagging(wv, *sentences)
    for name, result in {
        "R8": evaluation.classification(wv, *news),
        "parts of speech": tagged,
    }.items():
        methods = {"word vectors": result} | result.baselines
        rows += [((name, method), [each.accuracy]) for method, each in methods.items()]
    print_medians(["task", "method"], {"accuracy": ".3f"}, rows)
    dv = LSI().fit(corpus).dv
    purity = np.mean([_purity(dv, labels, seed) for seed in range(splits)])
    print(f"\n{tagged.coverage:.0%} of the tagged words have vectors.")
    print(f"k-means on LSI's vectors of BBCSport has a purity of {purity:.3f}.")


@main.command()
@click.argument("data", type=Path)
def translation(data: Path) -> None:
    """Train English and German vectors on captions, and score each map between them."""
    folder, rows = data / "translation", list[Row]()
    captions = (folder / f"comparable.train.{language}.xz" for language in ("en", "de"))
    english, german = (Word2Vec().fit(Corpus(each, **_WORDS)).wv for each in captions)
    for method, lookup in product(METHODS, LOOKUPS):
        alignment = align(english, german, folder / "en-de.train.txt", method=method)
        result = evaluation.translation(alignment, folder / "en-de.test.txt", lookup=lookup)
        rows.append(((method, lookup), (result.precision_at_1, result.precision_at_5)))
    print_medians(["map", "look-up"], {"precision at 1": ".3f", "precision at 5": ".3f"}, rows)
    print(f"\n{alignment.n_pairs:,} training pairs have vectors.")
    print(f"So have {result.coverage:.0%} of the test words.")


@main.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
@_rounds_option
def phrases(corpus: str, rounds: int) -> None:
    """From a text file to its tokens with phrases joined, by NPMI, which both define alike."""

    def ours() -> int:
        return Phrases(scoring="npmi", threshold=0.5).fit_transform(corpus).n_tokens

    def theirs() -> int:
        lines = gensim.models.word2vec.LineSentence(corpus)
        model = gensim.models.Phrases(lines, scoring="npmi", threshold=0.5).freeze()
        return sum(len(model[line]) for line in lines)

    rows: list[Row] = []
    for tool, join in [("fastvec", ours), ("gensim", theirs)] * rounds:
        n_tokens, seconds = timed(join)
        rows.append(((tool,), (seconds, n_tokens)))
    print_medians(["tool"], {"seconds": ".1f", "tokens left": ",.0f"}, rows)


if __name__ == "__main__":
    main()
