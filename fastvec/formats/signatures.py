"""Telling vector files apart, and from what people mistake for them, by their first bytes."""

import re

from fastvec.errors import FormatError

_OTHER_KINDS = {
    rb"\x80[\x02-\x05]": (
        "a Python pickle, as gensim's save() writes. fastvec never opens pickles, since they can "
        "run code; export the vectors in gensim with wv.save_word2vec_format()"
    ),
    rb"(?i)(\xef\xbb\xbf)?\s*(<!doctype\s+html|<html(>\s*(<|$)|\s+[a-z:]+=)|<\?xml\s+version)": (
        "a web page, probably the error page of a failed download; download the file again"
    ),
    rb"version https://git-lfs": "a Git LFS pointer; run `git lfs pull` to get the file itself",
    rb"mmap lm ": "a KenLM binary language model, which holds no word vectors",
    rb"\s*\\data\\\s+ngram": "an ARPA language model, which holds no word vectors",
    rb"\x93NUMPY": "a NumPy array, which has no keys; pass it to KeyedVectors(keys, vectors)",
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
    """As gensim's `save` writes."""
    return bool(re.match(rb"\x80[\x02-\x05]", head))


def is_utf16(head: bytes) -> bool:
    """By its mark alone. A vector file needs more to go on, since a key may hold any bytes."""
    return head.startswith((b"\xff\xfe", b"\xfe\xff"))


def refuse_other_kinds(name: str, head: bytes) -> None:
    if not head:
        raise FormatError(f"{name} is empty")
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, head):
            raise FormatError(f"{name} is {kind}")
