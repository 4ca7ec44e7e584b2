"""Telling vector files apart, and from what people mistake for them, by their first bytes."""

import re

from fastvec.errors import FormatError

_PICKLE = rb"\x80[\x02-\x05]"
_OTHER_KINDS = {
    _PICKLE: "a Python pickle; fastvec never opens pickles but to read gensim's files as data",
    rb"ccopy_?reg\n_reconstructor\n": (
        "a Python pickle of protocol 0 or 1; save it again in gensim, with the default protocol"
    ),
    rb"(?i)(\xef\xbb\xbf)?\s*(<!doctype\s+html|<html(>\s*(<|$)|\s+[a-z:]+=)|<\?xml\s+version)": (
        "a web page, probably the error page of a failed download; download the file again"
    ),
    rb"version https://git-lfs": "a Git LFS pointer; run `git lfs pull` to get the file itself",
    rb"mmap lm ": "a KenLM binary language model, which holds no word vectors",
    rb"\s*\\data\\\s+ngram": "an ARPA language model, which holds no word vectors",
    rb"\x93NUMPY": (
        "a NumPy array, which has no keys; pass it to KeyedVectors(keys, vectors) or, if gensim "
        "saved it, open the file whose name is the start of this one's"
    ),
    rb"PAR1\x15|(\xef\xbb\xbf)?key([,\t][^\n]*)?[,\t]dim0[,\t\r\n]": (
        "a table, as export writes for other programs; read it with pandas, and pass its keys and "
        "numbers to KeyedVectors(keys, vectors)"
    ),
    rb"\xff\xfe.\0|\xfe\xff\0": "UTF-16 text; save it with the UTF-8 encoding",
}


def is_native(head: bytes) -> bool:
    """Whether this starts a safetensors file: a 64-bit length, then JSON."""
    return head[4:10] == b'\0\0\0\0{"'


def is_pickle(head: bytes) -> bool:
    """As gensim's `save` writes. A native file's length can have the same two bytes."""
    return bool(re.match(_PICKLE, head)) and not is_native(head)


def is_utf16(head: bytes) -> bool:
    """By its mark alone. A vector file needs more to go on, since a key may hold any bytes."""
    return head.startswith((b"\xff\xfe", b"\xfe\xff"))


def refuse_other_kinds(name: str, head: bytes) -> None:
    if not head:
        raise FormatError(f"{name} is empty")
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, head):
            raise FormatError(f"{name} is {kind}")
