"""What averaging aligned runs, and centring, add to the scores of word vectors.

python -m benchmarks.averaging CORPUS [--set SET]...
"""

import argparse
import statistics
from collections.abc import Iterator

import fastvec
from fastvec import Corpus, KeyedVectors, Word2Vec
from fastvec.datasets import NAMES
from fastvec.evaluation._sets import read_sets


def cases(corpus: Corpus) -> Iterator[tuple[str, KeyedVectors]]:
    runs = [Word2Vec(epochs=5, seed=seed).fit(corpus).wv for seed in (1, 2)]
    yield "skip-gram, 5 epochs, seed 1", runs[0]
    yield "skip-gram, 5 epochs, seed 2", runs[1]
    yield "the average of those two", fastvec.average(runs)
    yield "skip-gram, 10 epochs", Word2Vec(epochs=10).fit(corpus).wv
    yield "CBOW, 10 epochs", Word2Vec(architecture="cbow", epochs=10).fit(corpus).wv


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--set", action="append", dest="sets")
    given = parser.parse_args()
    sets = read_sets(given.sets or NAMES, "utf-8")
    print("| vectors | quality | centred |\n|---|--:|--:|")
    for name, wv in cases(Corpus(given.corpus)):
        scores = (
            statistics.fmean(each.score(form).score for each in sets) for form in (wv, wv.centred())
        )
        print("| {} | {:.3f} | {:.3f} |".format(name, *scores), flush=True)


if __name__ == "__main__":
    main()
