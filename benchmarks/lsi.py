"""`python -m benchmarks.lsi`: LSI beside scikit-learn's, each in a process of its own."""

import json
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.process import run_timed
from benchmarks.tables import print_medians

# Each takes a corpus, a rank and threads, and leaves term and document vectors in memory.
_PROGRAMS = {
    "fastvec": """
import fastvec
values = fastvec.LSI(n_topics=rank, workers=threads).fit(corpus).singular_values
""",
    "scikit-learn": """
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits
vectorizer = TfidfVectorizer(analyzer=str.split, sublinear_tf=True, dtype=numpy.float32)
with open(corpus, encoding="utf-8") as lines, threadpool_limits(threads):
    svd = TruncatedSVD(rank, random_state=0)
    documents = svd.fit_transform(vectorizer.fit_transform(lines))
values = svd.singular_values_
""",
}
_BEFORE = "import json, sys, numpy; corpus, rank, threads, output = json.loads(sys.argv[1])"
_AFTER = "json.dump(values.tolist(), open(output, 'w'))"


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
@click.option("--rank", default=200)
@click.option("--threads", default=2)
@click.option("--rounds", default=3)
def main(corpus: str, rank: int, threads: int, rounds: int) -> None:
    """Both factorise one matrix. Neither can overshoot a singular value, so higher is better."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "values.json")
        arguments = json.dumps([corpus, rank, threads, str(output)])
        for tool, program in list(_PROGRAMS.items()) * rounds:
            cost = run_timed([sys.executable, "-c", _BEFORE + program + _AFTER, arguments])
            values = json.loads(output.read_text())
            rows.append(((tool,), (*cost, values[-1])))
    columns = {"seconds": ".1f", "peak MB": ",.0f", "last singular value": ".2f"}
    print_medians(["tool"], columns, rows)


if __name__ == "__main__":
    main()
