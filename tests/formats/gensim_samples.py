"""For fuzzing: sound files of gensim's, and damage that gets past a pickle's syntax."""

import pickle
import pickletools
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

# Each leaves one value on the stack.
_VALUES = [
    *(pickle.dumps(each, 2)[2:-1] for each in (None, True, -1, 0, 1, 7, 2**31 - 1, 2**64, 10**400)),
    *(pickle.dumps(each, 2)[2:-1] for each in (0.5, 1e300, float("nan"), float("inf"))),
    *(b"]", b"}", b")", b"\x8f", b"C\1a", b"]K\1a", b"}K\1K\2s", b"K\0K\x09\x86", b"N)R"),
    *(b"\x8c%c%b" % (len(each), each) for each in (b"", b"a", b"O8", b"U1", b"u1", b">", b"dv")),
    b"cgensim.models.keyedvectors\nFastTextKeyedVectors\n",
    b"cgensim.models.doc2vec\nDoc2Vec\n",
]
_OLD = [
    *("ft_kv_3.6.0.model.gz", "compatible-hash-true.model", "model-from-gensim-3.8.0.w2v"),
    *("old_d2v_models/d2v_3.4.0.mdl", "old_d2v_models/d2v_0.12.0.mdl", "word2vec_pre_kv_py2"),
    *("phraser-3.6.0.model", "phrases-3.6.0.model"),
]


def live_models(lines):
    from gensim import models

    texts = [line.split() for line in lines]
    tagged = [models.doc2vec.TaggedDocument(text, [n % 2, "x"]) for n, text in enumerate(texts)]
    small = {"vector_size": 3, "min_count": 1, "workers": 1, "epochs": 1}
    made = [
        models.Word2Vec(texts, hs=1, **small),
        models.FastText(texts, bucket=9, **small),
        models.Doc2Vec(tagged, dm_concat=1, window=1, **small),
        phrases := models.Phrases(texts, 1, 0.1),
        phrases.freeze(),
    ]
    made[0].wv.set_vecattr("a", "kind", "letter")
    for each in made:
        each.lifecycle_events, each.total_train_time = None, 0  # so that a seed is one file
        vars(each).pop("random", None)  # most of the bytes, and none that is read
    return [*made, made[0].wv]


def pickle_samples(lines):
    from gensim.test.utils import datapath
    from smart_open import open

    for protocol, model in enumerate(live_models(lines)):
        yield pickle.dumps(model, 4 + protocol % 2)
    for name in _OLD:
        with open(datapath(name), "rb") as file:
            yield file.read()


@cache
def _atoms(data):
    """Where each step starts and ends that takes nothing from the stack and leaves one value."""
    steps = list(pickletools.genops(data))
    return [
        (start, end)
        for (step, _, start), (_, _, end) in pairwise(steps)
        if not step.stack_before and len(step.stack_after) == 1 and step.name != "MARK"
    ]


def swap_values(data, random):
    atoms = _atoms(data)
    for start, end in sorted(random.sample(atoms, random.choice([1, 1, 2, 4])), reverse=True):
        other = data[slice(*random.choice(atoms))]
        data = data[:start] + random.choice([other, random.choice(_VALUES)]) + data[end:]
    return data


def array_samples(folder, lines):
    """Each can stand for a file beside `vectors.kv` or `vectors.kv.gz`."""
    wv = live_models(lines)[0].wv
    for name, suffix in (("vectors.kv", "npy"), ("vectors.kv.gz", "npz")):
        wv.save(str(folder / name), separately=["vectors"])
        yield Path(f"{folder / name}.vectors.{suffix}").read_bytes()
    np.save(folder / "wide.npy", np.asfortranarray(wv.vectors, ">f8"))
    yield (folder / "wide.npy").read_bytes()
