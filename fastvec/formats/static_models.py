"""The folders of static sentence models, as model2vec and sentence-transformers save them.

Only JSON and safetensors files are read, so nothing in a folder can run.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize

from fastvec._base.settings import Whole, yes_or_no
from fastvec._base.types import Array, Floats, Tensors
from fastvec.errors import FormatError, warn
from fastvec.formats.native import as_damage_to
from fastvec.formats.signatures import is_native, refuse_other_kinds
from fastvec.formats.streams import open_input

DESCRIPTIONS = ("modules.json", "config.json", "config_sentence_transformers.json")
_MODULES, _CONFIG, _PIPELINE_CONFIG = DESCRIPTIONS
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("model.safetensors", "embeddings.safetensors")  # model2vec's first name is the second
_MODEL2VEC_MAX_TOKENS = 512
_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"} | {
    f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)
}


@dataclass(frozen=True)
class Pooling:
    """How a model's own library makes a text's vector from its tokens', in the order of steps."""

    prompt: str = ""  # goes before the text
    max_characters: int | None = None
    max_tokens: int | None = None
    keeps_last: bool = False  # of too many tokens
    unknown: str | None = None  # a token that is left out
    normalize: bool = False

    def __post_init__(self) -> None:
        for name in ("max_characters", "max_tokens"):
            if getattr(self, name) is not None:
                Whole(1)(name, getattr(self, name))
        for name in ("keeps_last", "normalize"):
            yes_or_no(name, getattr(self, name))
        if not isinstance(self.prompt, str) or not isinstance(self.unknown, str | None):
            raise TypeError("the prompt and the unknown token must be strings")


@dataclass(frozen=True)
class StaticModel:
    tokenizer: bytes
    tokens: list[str]
    vectors: Floats  # a row for each token
    pooling: Pooling


def is_model_folder(name: str) -> bool:
    marks = (*DESCRIPTIONS, *_WEIGHTS, _TOKENIZER)
    return any(os.path.isfile(os.path.join(name, each)) for each in marks)


def needed_files(folder: Path, name: str) -> list[str]:
    """The tokeniser's, then those that may hold the weights.

    This reads only the `DESCRIPTIONS`, so another kind of model is refused before a long download.
    """
    with as_damage_to(name):
        modules, kind = _modules(folder), _json(folder / _CONFIG).get("model_type", "model2vec")
        if "Transformer" in modules or (not modules and kind != "model2vec"):
            raise FormatError(
                f"{name} is a transformer model, whose vector for a token depends on the text "
                "round it, so it has no table of vectors; choose a static model, or distil one "
                "from it with model2vec"
            )
        if list(modules) not in ([], ["StaticEmbedding"], ["StaticEmbedding", "Normalize"]):
            raise FormatError(
                f"{name} has the modules {', '.join(modules)}; fastvec opens only a "
                "StaticEmbedding, with or without a Normalize after it"
            )
        inside = PurePosixPath(modules.get("StaticEmbedding", "."))
    if inside.is_absolute() or ".." in inside.parts:
        raise FormatError(f"{name} names files outside its own folder, in {str(inside)!r}")
    return [str(inside / each) for each in (_TOKENIZER, *_WEIGHTS)]


def read_static_model(folder: Path, name: str) -> StaticModel:
    """`name` is what the user called it."""
    tokenizer_file, *weights_files = (folder / each for each in needed_files(folder, name))
    tensors = _tensors(weights_files, name)
    if not tokenizer_file.is_file():
        raise FormatError(f"{name} has no {_TOKENIZER}, so its vectors have no keys")
    definition = _content(tokenizer_file)
    tokenizer = _parsed(definition, tokenizer_file)
    with as_damage_to(name):
        ids = _vocabulary(tokenizer)
        tokens = sorted(ids, key=ids.__getitem__)
        vectors = _token_vectors(tensors, np.array([ids[each] for each in tokens]), name)
        if "embeddings" in tensors:
            pooling = _model2vec_pooling(_json(folder / _CONFIG), tokenizer, tokens)
        else:
            config = _json(folder / _PIPELINE_CONFIG)
            pooling = _pipeline_pooling(config, tokenizer, "Normalize" in _modules(folder))
            vectors = _first_columns(vectors, config.get("truncate_dim"), pooling, name)
    return StaticModel(definition, tokens, vectors, pooling)


def _content(path: Path) -> bytes:
    with open_input(str(path)) as stream:
        if not is_native(head := stream.peek()):
            refuse_other_kinds(str(path), head)
        return stream.read()


def _parsed(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path} is not valid JSON ({error})") from None


def _json(path: Path) -> Any:
    """Empty if there is no such file."""
    return _parsed(_content(path), path) if path.is_file() else {}


def _modules(folder: Path) -> dict[str, str]:
    """The class of each step of a sentence-transformers model, and its folder."""
    return {each["type"].split(".")[-1]: each["path"] for each in _json(folder / _MODULES)}


def _tensors(candidates: list[Path], name: str) -> Tensors:
    if (path := next(filter(Path.is_file, candidates), None)) is None:
        raise FormatError(
            f"{name} has no {_WEIGHTS[0]}. fastvec never opens pickles, such as pytorch_model.bin, "
            "since they can run code; save the model again as safetensors"
        )
    try:
        found = dict(deserialize(_content(path)))  # type: ignore[no-untyped-call]
    except SafetensorError as error:
        raise FormatError(f"{path} is cut short or damaged ({error})") from None
    if not found.keys() & {"embeddings", "embedding.weight"}:
        raise FormatError(
            f"{name} is not a static model with a dense vector for each token: its tensors are "
            f"{sorted(found)[:3]}, and none is 'embeddings' or 'embedding.weight'"
        )
    with as_damage_to(name):
        return {key: _array(**each) for key, each in found.items()}


def _array(dtype: str, shape: list[int], data: bytearray) -> Array:
    array = np.frombuffer(data, _DTYPES[dtype]).reshape(shape)
    return (array.astype(np.uint32) << 16).view(np.float32) if dtype == "BF16" else array


def _vocabulary(tokenizer: Any) -> dict[str, int]:
    own = tokenizer["model"]["vocab"]
    if isinstance(own, list):  # a unigram model's pieces and their scores
        own = {piece: number for number, (piece, _) in enumerate(own)}
    return dict(own) | {each["content"]: each["id"] for each in tokenizer.get("added_tokens", [])}


def _token_vectors(tensors: Tensors, ids: Array, name: str) -> Floats:
    """model2vec's tokens may share rows, by a `mapping`, and scale them by their own `weights`."""
    table = tensors["embeddings" if "embeddings" in tensors else "embedding.weight"]

    def picked(tensor: Array, n_axes: int, places: Array, what: str) -> Array:
        is_whole = tensor.ndim == n_axes and tensor.size and places.dtype.kind in "iu"
        if not (is_whole and places.min() >= 0 and places.max() < len(tensor)):
            raise FormatError(
                f"{name} is damaged: its {what}, of the shape {tensor.shape}, cannot serve the "
                f"{len(ids):,} tokens of its {_TOKENIZER}"
            )
        return tensor if np.array_equal(places, np.arange(len(tensor))) else tensor[places]

    rows = picked(tensors["mapping"], 1, ids, "mapping") if "mapping" in tensors else ids
    vectors = np.require(picked(table, 2, rows, "matrix"), np.float32, "W")
    if "weights" in tensors:
        vectors *= picked(tensors["weights"], 1, ids, "weights").astype(np.float32)[:, np.newaxis]
    return vectors


def unknown_token(tokenizer: Any) -> Any:
    """Of a parsed tokenizer.json; None if it has none."""
    model = tokenizer["model"]
    number = model.get("unk_id")
    return model.get("unk_token") if number is None else model["vocab"][number][0]


def _model2vec_pooling(config: Any, tokenizer: Any, tokens: list[str]) -> Pooling:
    """It cuts a text to the characters that so many tokens of the median length would take."""
    max_tokens = config.get("max_length", _MODEL2VEC_MAX_TOKENS)
    token_length = int(np.median(list(map(len, tokens))))
    return Pooling(
        max_characters=max_tokens and max_tokens * token_length,
        unknown=unknown_token(tokenizer),
        max_tokens=max_tokens,
        normalize=bool(config.get("normalize")),
    )


def _pipeline_pooling(config: Any, tokenizer: Any, normalize: bool) -> Pooling:
    """sentence-transformers keeps the unknown token, and truncates only if the tokeniser does."""
    truncation, prompt_name = tokenizer.get("truncation") or {}, config.get("default_prompt_name")
    return Pooling(
        prompt=config["prompts"][prompt_name] if prompt_name else "",
        max_tokens=truncation.get("max_length"),
        keeps_last=truncation.get("direction") == "Left",
        normalize=normalize,
    )


def _first_columns(vectors: Floats, size: int | None, pooling: Pooling, name: str) -> Floats:
    if size is None or size >= vectors.shape[1]:
        return vectors
    if pooling.normalize:
        warn(
            f"{name} keeps only {size} dimensions; a text's vector will have length one, where "
            "sentence-transformers gives a shorter one of the same direction"
        )
    return np.ascontiguousarray(vectors[:, : Whole(1)("truncate_dim", size)])
