"""Tiny tokenisers in both libraries' formats."""

import io
import json

import pytest

PIECES = ["[UNK]", "[CLS]", "[PAD]", *"abcĠ \n", "ab", "abc", "Ġa", " a", "a b"]


def tokenizer_json(pieces=PIECES):
    """Its pieces hold white space, and it asks for a special token, padding and truncation."""
    pytest.importorskip("tokenizers")
    start, text = {"id": "[CLS]", "type_id": 0}, {"id": "A", "type_id": 0}
    template = [{"SpecialToken": start}, {"Sequence": text}]
    definition = {
        "version": "1.0",
        "truncation": {
            "direction": "Right",
            "max_length": 3,
            "strategy": "LongestFirst",
            "stride": 0,
        },
        "padding": {"strategy": {"Fixed": 9}, "direction": "Right", "pad_to_multiple_of": None}
        | {"pad_id": 2, "pad_type_id": 0, "pad_token": "[PAD]"},
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": None,
        "post_processor": {
            "type": "TemplateProcessing",
            "single": template,
            "pair": [*template, {"Sequence": text | {"id": "B"}}],
            "special_tokens": {"[CLS]": {"id": "[CLS]", "ids": [1], "tokens": ["[CLS]"]}},
        },
        "decoder": None,
        "model": {"type": "Unigram", "unk_id": 0, "vocab": [[piece, -1.0] for piece in pieces]},
    }
    return json.dumps(definition).encode()


def sentencepiece_model(lines, size=30, **settings):
    pytest.importorskip("sentencepiece").SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=(model := io.BytesIO()),
        vocab_size=size,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **settings,
    )
    return model.getvalue()
