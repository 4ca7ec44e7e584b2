import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastvec
from fastvec import FastvecWarning, FormatError, load_vectors
from fastvec.vectors import static
from tests.static_models import TOKENIZER, TOKENS, VECTORS, model2vec, pipeline, write_json

pytest.importorskip("tokenizers")

TEXT, PIECES = "The KINGS, zebra\tcafé", "the king ##s , cafe"


def mean(tokens, vectors=VECTORS, normalize=False):
    found = vectors[[TOKENS.index(each) for each in tokens.split()]].astype(float).mean(axis=0)
    return found / np.linalg.norm(found) if normalize else found


def check(wv, text, expected):
    """Alone and among others, which take different ways."""
    np.testing.assert_allclose(wv.mean_vectors(text), [expected], atol=2e-5)
    np.testing.assert_allclose(wv.mean_vectors(["dog", text])[1], expected, atol=2e-5)


@pytest.fixture
def wv(tmp_path):
    return load_vectors(model2vec(tmp_path / "model", normalize=True, max_length=8))


def test_an_average_keeps_the_rules_for_pooling(wv):
    check(fastvec.average([wv]), TEXT, mean(PIECES, normalize=True))


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "int8"])
def test_model2vec_drops_the_unknown_token(dtype, normalize, tmp_path):
    table = (VECTORS * 20).astype(dtype)
    wv = load_vectors(model2vec(tmp_path, {"embeddings": table}, normalize=normalize))
    assert wv.index_to_key == TOKENS
    check(wv, TEXT, mean(PIECES, table, normalize))
    check(wv, "[CLS] dog [UNK]", mean("[CLS] dog", table, normalize))


def test_weights_and_a_mapping_are_folded_into_the_rows(tmp_path):
    mapping, weights = np.arange(len(TOKENS)) % 3, np.linspace(0.1, 2, len(TOKENS))
    tensors = {"embeddings": VECTORS[:3], "mapping": mapping, "weights": weights}
    wv = load_vectors(model2vec(tmp_path, tensors, file="embeddings.safetensors"))
    check(wv, TEXT, mean(PIECES, VECTORS[mapping] * weights[:, None]))


def test_bfloat16(tmp_path):
    halves = (VECTORS.view(np.uint32) >> 16).astype(np.uint16)
    file = model2vec(tmp_path, {"embeddings": halves}) / "model.safetensors"
    entry = {"dtype": "BF16", "shape": halves.shape, "data_offsets": [0, halves.nbytes]}
    head = json.dumps({"embeddings": entry}).encode().ljust(0x280)  # so it starts as pickles do
    file.write_bytes(len(head).to_bytes(8, "little") + head + halves.tobytes())
    np.testing.assert_allclose(load_vectors(tmp_path).vectors, VECTORS, rtol=2**-7)


def test_model2vec_truncates_characters_and_tokens_before_it_drops_unknown_ones(tmp_path):
    wv = load_vectors(model2vec(tmp_path, max_length=3))  # the median token has four letters
    check(wv, "z ,dog,man", mean(", dog"))
    check(wv, "dog" + " " * 9 + "man", mean("dog"))
    long = "," * 512 + "dog"
    check(load_vectors(model2vec(tmp_path)), long, mean(","))
    check(load_vectors(model2vec(tmp_path, max_length=None)), long, mean(", " * 512 + "dog"))


@pytest.mark.parametrize("inside", ["", "0_StaticEmbedding"])
@pytest.mark.parametrize("later", [[], ["Normalize"]])
def test_sentence_transformers_keeps_the_unknown_token(inside, later, tmp_path):
    wv = load_vectors(pipeline(tmp_path, *later, inside=inside))
    check(wv, "," * 600 + TEXT, mean(", " * 600 + PIECES + " [UNK]", normalize=bool(later)))


def test_a_prompt_a_truncating_tokenizer_and_fewer_dimensions(tmp_path):
    wv = load_vectors(pipeline(tmp_path, prompts={"q": "queen "}, default_prompt_name="q"))
    check(wv, "dog", mean("queen dog"))
    for direction, kept in [("Right", "the man"), ("Left", "man dog")]:
        rule = {"max_length": 2, "direction": direction, "strategy": "LongestFirst", "stride": 0}
        wv = load_vectors(pipeline(tmp_path, tokenizer={"truncation": rule}, truncate_dim=4))
        check(wv, "the man dog", mean(kept)[:4])


@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_remembered_words_give_what_the_whole_text_does(tmp_path, monkeypatch):
    monkeypatch.setattr(static, "_MOST_REMEMBERED_BYTES", 5000)
    wv, random = load_vectors(model2vec(tmp_path)), np.random.default_rng(1)
    parts = [*TOKENS, *"s   \t\n\r\v\f\0\xa0\u0301\ud800中_\x7f\x01", "KI", "ng", "s" * 99]
    texts = ["".join(parts[k] for k in row) for row in random.integers(0, len(parts), (600, 9))]
    cut = [[each for each in wv.tokenize(text) if each != "[UNK]"] for text in texts]
    expected = [mean(" ".join(each)) if each else np.zeros(6) for each in cut]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(
            np.vstack([*pool.map(wv.mean_vectors, texts)]), expected, 0, 1e-5
        )
    np.testing.assert_allclose(wv.mean_vectors(texts), expected, atol=1e-5)


def test_a_token_that_spans_words(tmp_path):
    added = TOKENIZER["added_tokens"][0] | {"id": len(TOKENS), "content": "the man"}
    table = np.vstack([VECTORS, np.ones((1, 6), np.float32)])
    tokenizer = {"added_tokens": [*TOKENIZER["added_tokens"], added]}
    wv = load_vectors(model2vec(tmp_path, {"embeddings": table}, tokenizer))
    check(wv, "the man zebra", np.ones(6))
    found = wv.mean_vectors(["dog", ["king"], "the man"])
    np.testing.assert_allclose(found, [mean("dog"), mean("king"), np.ones(6)], atol=1e-6)


def test_texts_with_no_known_token_get_zeros(wv):
    with pytest.warns(FastvecWarning, match="3 text"):
        assert not wv.mean_vectors(["", "zebra", None]).any()
    with pytest.warns(FastvecWarning, match="1 text"):
        assert wv.mean_vectors("").tolist() == [[0] * 6]
    assert wv.mean_vectors([]).shape == (0, 6)


def test_tokens_corpora_and_options(wv, tmp_path):
    expected = mean(PIECES, normalize=True)
    tokenizer = fastvec.SubwordTokenizer(tmp_path / "model/tokenizer.json")
    for texts in [wv.tokenize(TEXT)], fastvec.Corpus([TEXT], tokenizer=tokenizer):
        np.testing.assert_allclose(wv.mean_vectors(texts), [expected], atol=1e-6)
    units = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
    np.testing.assert_allclose(wv.mean_vectors(TEXT, norm=True), [mean(PIECES, units, True)], 1e-4)


def test_edits_take_effect_and_broken_numbers_are_named(wv):
    wv.mean_vectors("dog")
    wv.vectors[TOKENS.index("dog")] = VECTORS[TOKENS.index("man")]
    check(wv, "dog", mean("man", normalize=True))
    wv.vectors = -wv.vectors
    check(wv, "dog", -mean("man", normalize=True))
    wv.vectors[TOKENS.index("dog")] = np.nan
    with pytest.raises(fastvec.SettingError, match="'dog' holds NaN"):
        wv.mean_vectors("the dog")


def test_files_copies_and_subsets_give_the_same_answers(wv, tmp_path):
    texts = [TEXT, "," * 8 + "dog"]
    expected = wv.mean_vectors(texts)
    wv.save(path := tmp_path / "model.fv")
    twins = [fastvec.load(path), load_vectors(path), pickle.loads(pickle.dumps(wv))]
    for twin in [*twins, copy.deepcopy(wv), wv.subset(TOKENS[::-1])]:
        np.testing.assert_array_equal(twin.mean_vectors(texts), expected)
    for dtype in "float16", "int8":
        wv.save(path, dtype=dtype)
        np.testing.assert_allclose(load_vectors(path).mean_vectors(TEXT), expected[:1], atol=0.02)
    first = load_vectors(tmp_path / "model", limit=7)
    check(first, TEXT, mean("the king ##s", normalize=True))


def test_commands_take_a_folder(wv, tmp_path, cli):
    folder, output = tmp_path / "model", tmp_path / "out.fv"
    assert wv.most_similar("king")[0][0] in cli("similar", folder, "king", "-n", "1")[1]
    assert json.loads(cli("info", folder, "--json")[1])["pooling"]["max_tokens"] == 8
    for command in ["convert", folder, output], ["convert", folder, output, "--dtype", "float32"]:
        assert cli(*command)[0] == 0
        check(load_vectors(output), TEXT, mean(PIECES, normalize=True))


def _modules(*kinds, path=""):
    return json.dumps([{"type": f"some.package.{kind}", "path": path} for kind in kinds]).encode()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", b'{"model_type": "bert"}', "is a transformer model.*distil"),
        ("modules.json", _modules("Transformer", "Pooling"), "is a transformer model"),
        ("modules.json", _modules("StaticEmbedding", "Dense"), "modules StaticEmbedding, Dense"),
        ("modules.json", _modules("StaticEmbedding", path="../other"), "outside its own folder"),
        ("modules.json", b"[1]", "damaged"),
        ("config.json", b'{"max_length": "many"}', "damaged"),
        ("config.json", b"{", "config.json is not valid JSON"),
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("tokenizer.json", b"{}", "damaged"),
        ("tokenizer.json", json.dumps(TOKENIZER | {"normalizer": 1}).encode(), "is damaged"),
        ("model.safetensors", None, "never opens pickles"),
        ("model.safetensors", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("model.safetensors", b'\x50\0\0\0\0\0\0\0{"e', "cut short"),
    ],
)
def test_what_cannot_be_opened_says_why(file, content, message, tmp_path):
    (path := model2vec(tmp_path) / file).unlink(missing_ok=True)
    if content:
        path.write_bytes(content)
    with pytest.raises(FormatError, match=message):
        load_vectors(tmp_path)


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({"embeddings": VECTORS[:4]}, "its matrix, of the shape"),
        ({"embeddings": VECTORS, "weights": np.ones(3)}, "its weights"),
        ({"embeddings": VECTORS, "mapping": np.full(len(TOKENS), -1)}, "its matrix"),
        ({"embeddings.data": VECTORS}, "not a static model"),
    ],
)
def test_tensors_that_do_not_fit(tensors, message, tmp_path):
    with pytest.raises(FormatError, match=message):
        load_vectors(model2vec(tmp_path, tensors))


def test_any_other_folder_is_no_file(tmp_path):
    write_json(tmp_path / "other.json", {})
    with pytest.raises(fastvec.FileError, match="cannot read"):
        load_vectors(tmp_path)


def test_a_probe_does_not_weight_the_tokens_again(wv, write, monkeypatch):
    texts = ["the king", "the dog", "the the queen", "the the man"] * 3
    features = []
    monkeypatch.setattr("fastvec.evaluation._probes._probe", lambda x, *_: features.append(x))
    fastvec.evaluation.classification(wv, write("\n".join(f"{len(x)}x\t{x}" for x in texts)))
    np.testing.assert_allclose(features[0][2], mean("the the queen", normalize=True), 1e-5)
