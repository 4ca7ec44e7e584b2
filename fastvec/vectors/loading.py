"""`load_vectors`."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from fastvec import datasets
from fastvec._base.facade import inner, wrap
from fastvec._base.settings import Whole, yes_or_no
from fastvec._base.types import Floats, PathName, Splitter, Token
from fastvec.errors import SettingError, warn
from fastvec.formats.fasttext import is_fasttext, read_fasttext
from fastvec.formats.gensim_objects import read_object
from fastvec.formats.gensim_vectors import word_vectors
from fastvec.formats.hub import fetch_static_model, is_hub_name
from fastvec.formats.native import read_native
from fastvec.formats.signatures import is_native, is_pickle, refuse_other_kinds
from fastvec.formats.static_models import is_model_folder, read_static_model
from fastvec.formats.streams import check_codec, open_input, path_name
from fastvec.formats.word2vec import read_word2vec
from fastvec.text.settings import TextSettings
from fastvec.text.subwords import SubwordRule
from fastvec.text.tokenizers import check_splitter
from fastvec.vectors.gensim_rows import gensim_rows
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed
from fastvec.vectors.keys import KeyIndex


def load_vectors(
    path: PathName,
    *,
    limit: int | None = None,
    partial: bool = False,
    encoding: str = "utf-8",
    verify: bool = False,
    tokenizer: Splitter | None = None,
    mmap: bool = True,
) -> KeyedVectors:
    """Open the word vectors of a file, or pretrained ones by name.

    The file may be fastvec's own, or come from word2vec, GloVe, fastText or gensim. Its content
    shows which. A static sentence model comes with its tokeniser, and `mean_vectors` then gives
    what the model's own library gives.

    Args:
        path: A file or URL, which may be compressed unless it is a .fv file. It can also be a
            folder that model2vec or sentence-transformers saved, or "hf://owner/name" for such a
            model on the Hugging Face Hub. A name in `datasets.VECTORS` is downloaded once, unless
            a file has that name.
        limit: Take only so many first rows, and no character n-grams.
        partial: Take the whole rows of a file that is cut short or disagrees with its header.
        encoding: The encoding of the keys, in any but a .fv file. Bytes that are not valid in it
            are kept.
        verify: Check a .fv file's checksums, which reads all of it.
        tokenizer: The function that cut the training text, if the file does not hold it.
        mmap: Whether a large .fv or fastText file may be mapped, so that only the parts in use are
            read. Otherwise it is read whole, and can then be overwritten.

    Returns:
        The vectors, as `KeyedVectors`.

    Raises:
        MissingFileError: If there is no such file.
        FormatError: If the file is damaged, or holds no word vectors.
        MissingExtraError: If a name or a static sentence model needs an extra that is missing.

    Example:
        >>> wv = fastvec.load_vectors("general.vec", limit=3)
        >>> wv.index_to_key
        ['the', 'king', 'woman']
    """
    name, encoding = path_name(path), check_codec(encoding)
    if " \n".encode(encoding).removeprefix(b"\xef\xbb\xbf") != b" \n":
        raise SettingError(f"a vector file cannot be read as {encoding}; save it as UTF-8")
    check_splitter(tokenizer)
    limit = None if limit is None else Whole(1)("limit", limit)
    mmap = yes_or_no("mmap", mmap)
    if is_hub_name(name) or is_model_folder(name):
        return _first(_static_rows(name, tokenizer), limit)
    if isinstance(path, str) and name in datasets.VECTORS and not os.path.lexists(name):
        name = str(datasets.fetch(name))
    with open_input(name) as stream:
        if is_native(stream.peek()):
            native = read_native(name, verify=verify, mmap=mmap)
            return _first(KeyedRows.read(native, tokenizer), limit)
        if is_fasttext(stream.peek()):
            file = read_fasttext(stream, name, partial, mmap)
            return _first(KeyedRows.of_fasttext(file, encoding, tokenizer), limit)
        if is_pickle(stream.peek()):
            saved = word_vectors(read_object(stream, name, mmap))
            return _first(gensim_rows(saved, tokenizer), limit)
        refuse_other_kinds(name, stream.peek())
        spellings, vectors = read_word2vec(stream, name, limit=limit, partial=partial)
    keys: list[Token] = [key.decode(encoding, "surrogateescape") for key in spellings]
    index, vectors = _without_repeats(name, KeyIndex(keys), vectors)
    broken = np.flatnonzero(~np.isfinite(np.einsum("ij,ij->i", vectors, vectors)))
    if len(broken):
        warn(
            f"{name} has {len(broken):,} vector(s) with NaN or huge numbers, such as that of "
            f"{index.key(broken[0])!r}; searches pass over them"
        )
    return keyed(index, vectors, TextSettings.of(tokenizer or "whitespace"))


def _static_rows(name: str, tokenizer: Splitter | None) -> KeyedRows:
    model = read_static_model(fetch_static_model(name) if is_hub_name(name) else Path(name), name)
    settings = TextSettings.of(tokenizer or SubwordRule(model.tokenizer, name))
    settings.tokenize("")  # so that a damaged tokeniser or a missing library shows at once
    rows = inner(keyed(KeyIndex([*model.tokens]), model.vectors, settings))
    return replace(rows, pooling=model.pooling)


def _first(rows: KeyedRows, limit: int | None) -> KeyedVectors:
    whole = wrap(KeyedVectors, rows)
    return whole if limit is None else whole.subset(map(rows.keys.key, range(len(whole))[:limit]))


def _without_repeats(name: str, index: KeyIndex, vectors: Floats) -> tuple[KeyIndex, Floats]:
    if len(index.rows) == len(index):
        return index, vectors
    first_rows: dict[Token, int] = {}
    repeats = [key for row, key in enumerate(index.keys) if first_rows.setdefault(key, row) != row]
    warn(f"{name} repeats {len(repeats):,} key(s), such as {repeats[0]!r}; kept the first vectors")
    return KeyIndex(list(first_rows)), vectors[np.fromiter(first_rows.values(), np.int64)]
