"""A job's model, for the benchmarks that train in their own process."""

from typing import Any

import fastvec
from benchmarks.jobs import JOBS


def model_for(job: str, **changes: Any) -> Any:
    name, settings = JOBS[job].model, JOBS[job].settings | changes
    classes = {"fasttext": fastvec.FastText, "doc2vec": fastvec.Doc2Vec, "glove": fastvec.GloVe}
    if name in classes:
        return classes[name](**settings)
    return fastvec.Word2Vec(architecture=name, **settings)
