"""Writes KenLM's probing files in plain Python, so that the tests need no KenLM."""

import struct
from functools import reduce

import numpy as np

WRAP = 2**64


def word_key(word):
    """MurmurHash64A."""
    odd, spelling = 0xC6A4A7935BD1E995, word.encode()
    key = len(spelling) * odd % WRAP
    for at in range(0, len(spelling), 8):
        block = int.from_bytes(spelling[at : at + 8], "little")
        if at + 8 <= len(spelling):
            block = block * odd % WRAP
            block = (block ^ block >> 47) * odd % WRAP
        key = (key ^ block) * odd % WRAP
    key = (key ^ key >> 47) * odd % WRAP
    return key ^ key >> 47


def ngram_key(numbers):
    def longer(key, number):
        return (key * 8978948897894561157 ^ (number + 1) * 17894857484156487943) % WRAP

    return reduce(longer, reversed(numbers))


def table(entries, count, spread, value_bytes):
    slots = [None] * max(int(np.float32(spread) * np.float32(count)), count + 1)
    for key, value in entries:
        at = key % len(slots)
        while slots[at]:
            at = (at + 1) % len(slots)
        slots[at] = struct.pack("<Q", key) + value
    return b"".join(slot or bytes(8 + value_bytes) for slot in slots)


def probing_file(arpa, spread=1.5, is_spelt=True, has_rest=False):
    """From the text of an ARPA file that has tabs and lists <unk>."""
    weights, counts = {}, []
    for fields in (line.split("\t") for line in arpa.splitlines() if "\t" in line):
        ngram = tuple(fields[1].split(" "))
        weights[ngram] = np.float32(fields[0]), np.float32([*fields, 0][2])
        counts += [0] * (len(ngram) - len(counts))
        counts[-1] += 1
        for suffix in (ngram[-length:] for length in range(2, len(ngram))):
            if suffix not in weights:  # pruned, so it gets the probability of backing off
                backoff = weights.get(suffix[:-1], (0, 0))[1]
                weights[suffix] = weights[suffix[1:]][0] + backoff, 0
    words = list(dict.fromkeys(["<unk>", *(ngram[0] for ngram in weights if len(ngram) == 1)]))
    numbers = {word: number for number, word in enumerate(words)}
    contexts, suffixes = {ngram[:-1] for ngram in weights}, {ngram[1:] for ngram in weights}

    def value(ngram):
        log, backoff = abs(weights[ngram][0]), weights[ngram][1]
        log = log if ngram in suffixes else -log
        backoff = backoff or (0.0 if ngram in contexts else -0.0)
        return struct.pack("<3f", log, backoff, -1)[: value_bytes(len(ngram))]

    def value_bytes(order):
        return 4 if order == len(counts) else 12 if has_rest else 8

    head = b"mmap lm http://kheafield.com/code format version 5\n".ljust(56, b"\0")
    head += struct.pack("<3f3IQ", 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
    head += struct.pack("<B3xfI?3xI", len(counts), spread, has_rest, is_spelt, 0)
    head += struct.pack(f"<{len(counts)}Q4x2I", *counts, 0, len(words))
    listed = [(word_key(word), struct.pack("<I", numbers[word])) for word in words[1:]]
    parts = [head, table(listed, counts[0], spread, 4)]
    parts += [*(value((word,)) for word in words), bytes(value_bytes(1))]
    for order, count in enumerate(counts[1:], 2):
        ngrams = [ngram for ngram in weights if len(ngram) == order]
        entries = [(ngram_key([numbers[word] for word in each]), value(each)) for each in ngrams]
        parts.append(table(entries, count, spread, value_bytes(order)))
    return b"".join(parts) + "".join(f"{word}\0" for word in words if is_spelt).encode()
