"""What averaging aligned runs, and centring, add to the scores of word vectors.

python -m benchmarks.averaging VECTORS VECTORS... [--set SET]...

The files are runs that differ only in their seeds. One file is enough to score centring.
"""

import argparse
import statistics

import fastvec
from fastvec.datasets import NAMES
from fastvec.evaluation._sets import read_sets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+")
    parser.add_argument("--set", action="append", dest="sets")
    given = parser.parse_args()
    sets = read_sets(given.sets or NAMES, "utf-8")
    runs = list(map(fastvec.load_vectors, given.runs))
    print("| vectors | quality | centred |\n|---|--:|--:|")
    for name, wv in [*zip(given.runs, runs, strict=True), ("their average", fastvec.average(runs))]:
        scores = (
            statistics.fmean(each.score(form).score for each in sets) for form in (wv, wv.centred())
        )
        print("| {} | {:.3f} | {:.3f} |".format(name, *scores), flush=True)


if __name__ == "__main__":
    main()
