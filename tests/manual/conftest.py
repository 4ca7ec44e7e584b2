import pytest

import fastvec
from tests.manual.stand_ins import among_copies, write_stand_ins


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    write_stand_ins(folder := tmp_path_factory.mktemp("stand-ins"))
    return folder


@pytest.fixture
def names(stand_ins, tmp_path):
    """Works among the stand-ins, and gives the variables that reference pages take for granted."""
    with among_copies(stand_ins, tmp_path):
        texts = (tmp_path / "corpus.txt").read_text().splitlines()
        vectors = dict.fromkeys(["wv", "english", "german"], fastvec.load_vectors("general.vec"))
        yield vectors | {
            "fastvec": fastvec,
            "texts": texts,
            "labels": ["a", "b"] * 100,
            "titles": texts,
            "ngram": fastvec.NGramLM().fit(texts),
            "neural": fastvec.NeuralLM(epochs=1).fit(texts),
        }
