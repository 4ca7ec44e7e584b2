import re

import fastvec
from fastvec import Corpus


def test_the_corpus_command(cli, write, tmp_path):
    saved = tmp_path / "c.fv"
    assert cli("corpus", write("A b\n\nB"), "-o", saved, "--lowercase")[0] == 0
    assert list(Corpus(saved)) == list(fastvec.load(saved, verify=True)) == [["a", "b"], [], ["b"]]
    assert re.search(r"tokens +3", cli("info", saved)[1])
    assert (
        cli("train", "cbow", saved, "-o", tmp_path / "m.fv", "--min-count=1", "--sample=0")[0] == 0
    )
    assert fastvec.load_vectors(tmp_path / "m.fv").tokenize("A") == ["a"]
    for arguments, cause in [
        ((saved, "--tokenizer=words"), "cut another way"),
        ((saved, saved), "only source"),
        ((tmp_path / "m.fv",), "not a corpus"),
    ]:
        assert cause in cli("train", "cbow", *arguments, "-o", tmp_path / "x.fv")[2]
