"""Whether `evaluation.change` is calibrated where nothing changed, and finds what was planted.

python -m benchmarks.change CORPUS [--tokens N]

CORPUS has a document of lower-case words on each line. Every case divides the same text, so one
model describes the contexts of all those that leave its words as they are.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.random import Generator

import fastvec
from fastvec import Corpus, KeyedVectors
from fastvec.evaluation import change

Documents = list[list[str]]
Planted = dict[tuple[int, float], list[str]]  # by uses in a period, and the share traded

BANDS = (10, 30), (30, 300), (300, np.inf)  # of a word's uses in the period that has fewer


def read(path: str, n_tokens: int) -> Documents:
    documents = []
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            documents.append(line.split())
            if (n_tokens := n_tokens - len(documents[-1])) <= 0:
                break
    return documents


def divided(documents: Documents, random: Generator, share: float = 0.5) -> list[Documents]:
    is_earlier = random.permutation(len(documents)) < share * len(documents)
    return [[documents[at] for at in np.flatnonzero(is_earlier == side)] for side in (True, False)]


def glued(documents: Documents, n_parts: int) -> Documents:
    parts = np.array_split(np.arange(len(documents)), n_parts)
    return [list(chain.from_iterable(documents[at] for at in part)) for part in parts]


def by_topic(documents: Documents, wv: KeyedVectors) -> Documents:
    known = [each for each in documents if any(word in wv for word in each)]
    topics = KeyedVectors(range(len(known)), wv.mean_vectors(known)).cluster(20)
    return [known[at] for at in sorted(range(len(known)), key=topics.__getitem__)]


def thinned(documents: Documents, words: set[str], random: Generator) -> Documents:
    """Four in five of the documents that hold any of these words are left out."""
    return [each for each in documents if words.isdisjoint(each) or random.random() < 0.2]


def renamed(documents: Documents, words: set[str], random: Generator) -> Documents:
    """Four in five of these words' uses get another spelling, and stay where they are."""
    return [
        [word + "'" if word in words and random.random() < 0.8 else word for word in document]
        for document in documents
    ]


def null_cases(
    documents: Documents, wv: KeyedVectors, random: Generator
) -> Iterator[tuple[str, list[Any], set[str]]]:
    """Each is a title, the periods, and the words to judge if not all."""
    ranked, ordered = list(map(str, wv)), by_topic(documents, wv)
    yield "random halves", divided(documents, random), set()
    yield "a tenth against the rest", divided(documents, random, 0.1), set()
    yield "halves, each sorted by topic", divided(ordered, random), set()
    yield "five periods", [documents[at::5] for at in range(5)], set()
    long = Corpus(map(" ".join, glued(ordered, 20)))
    for _ in range(12):  # all words share these few documents, so one division says little
        halves = [long[each] for each in np.split(random.permutation(20), 2)]
        yield "10 long documents each, of one topic apiece", halves, set()
    for _ in range(4):
        earlier, later = divided(documents, random)
        words = set(random.choice(ranked[200:1000], 50).tolist())
        yield "a word in a fifth as many documents", [earlier, thinned(later, words, random)], words
    for _ in range(2):
        earlier, later = divided(glued(documents, 40), random)
        words = set(random.choice(ranked[50:1200], 300).tolist())
        texts = [list(map(" ".join, each)) for each in (earlier, renamed(later, words, random))]
        yield "a word a fifth as often in each of 20 long documents", texts, words


def calibration(documents: Documents, wv: KeyedVectors, random: Generator) -> None:
    print("| nothing changed | tests | p < 0.05 | p < 0.01 | rare | middling | common | q < 0.05 |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    rows: dict[str, list[Any]] = {}
    for title, periods, words in null_cases(documents, wv, random):
        # The judged words are no contexts, or thinning one would truly change the others.
        others = wv.subset(word for word in wv if word not in words)
        seed = int(random.integers(2**32))
        frame = change(periods, model=others, seed=seed, topn=0).to_frame()
        counts = frame.filter(like="count_")
        columns = frame.p_value, frame.q_value, counts[counts >= 10].min(axis=1)
        chosen = frame.word.isin(words or frame.word)
        rows.setdefault(title, []).append(np.stack(columns)[:, chosen])
    for title, found in rows.items():
        p, q, uses = np.hstack(found)
        bands = [p[(low <= uses) & (uses < high)] for low, high in BANDS]
        shares = [f"{np.mean(each < 0.05):.1%}" if len(each) >= 100 else "" for each in bands]
        cells = f"{len(p):,}", f"{np.mean(p < 0.05):.1%}", f"{np.mean(p < 0.01):.1%}", *shares
        print("|", " | ".join([title, *cells, str(np.sum(q < 0.05))]), "|", flush=True)


def planted(
    documents: Documents, ranked: list[Any], counts: Any, random: Generator
) -> tuple[Documents, Documents, Planted]:
    """In the later half, pairs of words of like frequency trade a share of their uses."""
    earlier, later = divided(documents, random)
    trades: dict[str, tuple[str, float]] = {}
    cases: Planted = {}
    for uses in (20, 50, 200):
        middle = int(np.searchsorted(-counts, -2 * uses))
        near = iter(random.permutation(ranked[max(middle - 90, 0) : middle + 90]).tolist())
        for share in (1, 0.5, 0.25):
            for _ in range(10):
                a, b = next(near), next(near)
                trades |= {a: (b, share), b: (a, share)}
                cases.setdefault((uses, share), []).extend([a, b])

    def traded(word: str) -> str:
        return trades[word][0] if word in trades and random.random() < trades[word][1] else word

    return earlier, [list(map(traded, document)) for document in later], cases


def usual_ranking(earlier: Documents, later: Documents, words: list[Any]) -> list[Any]:
    """A model for each period, Procrustes, and the cosine."""
    first, second = (fastvec.Word2Vec().fit(each).wv for each in (earlier, later))
    turned = fastvec.align(first, second).wv
    return sorted(words, key=lambda word: second.similarity(word, turned[word]))


def power(documents: Documents, wv: KeyedVectors, random: Generator) -> None:
    earlier, later, cases = planted(documents, wv.index_to_key, wv.counts, random)
    started = time.process_time()
    result = change(earlier, later)
    frame = result.to_frame().set_index("word")
    seconds = time.process_time() - started
    print("\n| uses in a period | share traded | p < 0.05 | q < 0.05 |\n|--:|--:|--:|--:|")
    for (uses, share), words in cases.items():
        found = frame.reindex(words)
        shares = np.mean(found.p_value < 0.05), np.mean(found.q_value < 0.05)
        print(f"| {uses} | {share:.0%} | {shares[0]:.0%} | {shares[1]:.0%} |")
    true = set(chain.from_iterable(cases.values()))
    others = frame[~frame.index.isin(true)]
    usual = usual_ranking(earlier, later, result.words)
    figures = {
        "words compared": f"{len(frame):,}",
        "CPU seconds, with training": f"{seconds:.0f}",
        "words in `changed`": len(result.changed),
        "words in `changed` that were not planted": len(set(result.changed) - true),
        "unplanted words with p < 0.05": f"{np.mean(others.p_value < 0.05):.1%}",
        "planted words among the first 100": len(true.intersection(result.words[:100])),
        "planted words among the usual recipe's first 100": len(true.intersection(usual[:100])),
    }
    print("\n| the study as a whole | |\n|---|--:|")
    for name, figure in figures.items():
        print(f"| {name} | {figure} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--tokens", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["calibration", "power"])
    given = parser.parse_args()
    documents = read(given.corpus, given.tokens)
    wv = fastvec.Word2Vec(epochs=5, deterministic=True).fit(documents).wv
    for part in (calibration, power):
        if given.only in (None, part.__name__):
            part(documents, wv, np.random.default_rng(0))


if __name__ == "__main__":
    main()
