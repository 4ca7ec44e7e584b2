"""`python -m benchmarks.using`: search, Word Mover's Distance and phrases, beside gensim."""

import statistics
import time
from itertools import pairwise, product

import click
import gensim.models
import gensim.similarities
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.documents import read_labelled
from benchmarks.tables import Row, print_medians, timed
from fastvec import LSI, Corpus, KeyedVectors, Phrases, WMDIndex, load_vectors
from fastvec.integrations.gensim import models as adapted

_rounds_option = click.option("--rounds", default=3)


def load_both(name: str) -> tuple[KeyedVectors, gensim.models.KeyedVectors]:
    ours = load_vectors(name)
    theirs = gensim.models.KeyedVectors(ours.vector_size)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    theirs.fill_norms()
    return ours, theirs


def read_words(name: str, stopwords: str | None) -> tuple[list[str], Corpus]:
    labels, texts = read_labelled(name)
    return labels, Corpus(texts, tokenizer="words", lowercase=True, stopwords=stopwords)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure what is done with vectors, on all CPUs."""


@main.command()
@click.argument("vectors")
@click.option("--queries", default=5000)
@_rounds_option
def search(vectors: str, queries: int, rounds: int) -> None:
    """The ten nearest neighbours of many words."""
    ours, theirs = load_both(vectors)
    words, rows = ours.index_to_key[:queries], list[Row]()
    for _ in range(rounds):
        found, our_seconds = timed(ours.search, words)
        expected, seconds = timed(lambda: [theirs.most_similar(word) for word in words])
        same = statistics.fmean(
            [dict(a).keys() == dict(b).keys() for a, b in zip(found, expected, strict=True)]
        )
        rows += [
            (("fastvec",), (len(words) / our_seconds, same)),
            (("gensim",), (len(words) / seconds, 1)),
        ]
    print_medians(["tool"], {"queries a second": ",.0f", "same answers": ".1%"}, rows)


@main.command()
@click.argument("vectors")
@click.argument("documents")
@click.option("--queries", default=10)
@click.option("--words", type=int, help="Keep only so many of each document's first words.")
@click.option("--keep-stopwords", is_flag=True)
def wmd(
    vectors: str, documents: str, queries: int, words: int | None, keep_stopwords: bool
) -> None:
    """The ten nearest of some labelled documents, for queries that are held out of them."""
    corpus = read_words(documents, None if keep_stopwords else "english")[1]
    (ours, theirs), texts = load_both(vectors), [text[:words] for text in corpus]
    held_out = range(0, len(texts), len(texts) // queries)[:queries]
    others = [text for number, text in enumerate(texts) if number not in held_out]
    indexes = {workers: WMDIndex(ours, others, workers=workers) for workers in (1, 2)}
    peer, rows = gensim.similarities.WmdSimilarity(others, theirs), list[Row]()
    for query in (texts[number] for number in held_out):
        similarities, seconds = timed(peer.get_similarities, query)
        distances = 1 / similarities - 1
        rows.append((("gensim", "1"), (1000 * seconds, 1)))
        for workers, index in indexes.items():
            found, our_seconds = timed(index.search, query)
            numbers, our_distances = map(list, zip(*found, strict=True))
            for expected in np.sort(distances)[:10], distances[numbers]:  # ties may swap places
                np.testing.assert_allclose(our_distances, expected, atol=1e-6)
            rows.append((("fastvec", str(workers)), (1000 * our_seconds, seconds / our_seconds)))
    print_medians(["tool", "threads"], {"ms a query": ",.0f", "ratio": ".0f"}, rows)


@main.command()
@click.argument("vectors")
@click.argument("documents")
@click.option("--pairs", default=100)
@_rounds_option
def wmd_pairs(vectors: str, documents: str, pairs: int, rounds: int) -> None:
    """One call of `wmdistance`, between the first words of two labelled documents."""
    (ours, theirs), rows = load_both(vectors), list[Row]()
    texts = list(read_words(documents, None)[1])[: pairs + 1]
    adapter = adapted.KeyedVectors(ours.vector_size)
    adapter.add_vectors(ours.index_to_key, ours.vectors)
    tools = {"fastvec": ours, "adapter": adapter, "gensim": theirs}
    for words, _, tool in product((5, 100), range(rounds), tools):
        start = time.process_time()
        for first, second in pairwise(text[:words] for text in texts):
            tools[tool].wmdistance(first, second)
        rows.append(((str(words), tool), (1e6 * (time.process_time() - start) / pairs,)))
    print_medians(["words", "tool"], {"µs a call": ",.0f"}, rows)


@main.command()
@click.argument("vectors")
@click.argument("documents")
@click.option("--k", default=5)
@click.option("--splits", default=5)
def classes(vectors: str, documents: str, k: int, splits: int) -> None:
    """The mean kNN error over 70:30 splits, and the purity of k-means on LSI's documents."""
    wv, (names, corpus) = load_vectors(vectors), read_words(documents, "english")
    labels, errors = np.unique(names, return_inverse=True)[1], []
    for train, test in StratifiedShuffleSplit(splits, test_size=0.3, random_state=0).split(
        labels, labels
    ):
        seen, unseen = list(corpus[train]), list(corpus[test])
        by_wmd = WMDIndex(wv, seen).classify(unseen, labels[train], k)
        tfidf = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        knn = KNeighborsClassifier(k, metric="cosine").fit(tfidf.fit_transform(seen), labels[train])
        errors.append(
            np.mean([by_wmd, knn.predict(tfidf.transform(unseen))] != labels[test], axis=1)
        )
    print("kNN error: WMD {:.1%}, TF-IDF {:.1%}".format(*np.mean(errors, axis=0)))

    dv, purities = LSI().fit(corpus).dv, []
    for seed in range(splits):
        table = np.zeros((len(set(names)),) * 2)
        np.add.at(table, (np.array([*dv.cluster(len(table), seed=seed).values()]), labels), 1)
        purities.append(table.max(axis=1).sum() / len(labels))
    print(f"purity of k-means on LSI: {np.mean(purities):.3f}")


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
