"""Tiny folders, laid out as model2vec and sentence-transformers save theirs."""

import json

import numpy as np
from safetensors.numpy import save_file

TOKENS = ["[UNK]", "[CLS]", "the", "king", "queen", "##s", "dog", ",", "man", "woman", "cafe"]
VECTORS = np.random.default_rng(0).normal(size=(len(TOKENS), 6)).astype(np.float32)
_FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [{"id": k, "content": TOKENS[k], "special": True, **_FLAGS} for k in (0, 1)],
    "normalizer": {"type": "BertNormalizer", "strip_accents": None}
    | dict.fromkeys(["clean_text", "handle_chinese_chars", "lowercase"], True),
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {token: number for number, token in enumerate(TOKENS)},
    },
}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def model2vec(folder, tensors=None, tokenizer=None, file="model.safetensors", **config):
    write_json(folder / "config.json", config)
    write_json(folder / "tokenizer.json", TOKENIZER | (tokenizer or {}))
    save_file(tensors or {"embeddings": VECTORS}, folder / file)
    return folder


def pipeline(folder, *later, inside="", tokenizer=None, **config):
    steps = [("StaticEmbedding", inside), *((each, f"1_{each}") for each in later)]
    modules = [{"type": f"sentence_transformers.models.{a}", "path": b} for a, b in steps]
    write_json(folder / "modules.json", modules)
    write_json(folder / "config_sentence_transformers.json", config)
    write_json(folder / inside / "tokenizer.json", TOKENIZER | (tokenizer or {}))
    save_file({"embedding.weight": VECTORS}, folder / inside / "model.safetensors")
    return folder
