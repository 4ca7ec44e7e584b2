"""Damaged files for every parser. Whatever a file holds, the worst outcome is a `FastvecError`.

`python -m tests.formats.fuzzing SECONDS [TARGET...]` runs for longer than the tests do.
"""

import bz2
import gzip
import io
import json
import lzma
import mmap
import os
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

import fastvec
from fastvec._base.facade import inner
from fastvec.formats.dictionaries import read_dictionary
from fastvec.formats.evaluation_sets import read_set
from fastvec.formats.groups import read_groups
from fastvec.formats.judgements import read_judgements, read_queries
from fastvec.formats.streams import zstd_module
from fastvec.formats.tags import read_tags
from fastvec.formats.word2vec import read_vocabulary
from fastvec.formats.word_sets import read_words
from fastvec.integrations.gensim import models as adapter
from fastvec.text.events import read_events
from tests import static_models
from tests.formats import gensim_samples
from tests.formats.probing_files import probing_file
from tests.text.subword_files import sentencepiece_model, tokenizer_json

LINES = ["a b c d é", "b a a c <unk> d", "c d b a new york", "d c new york é a"] * 5
PIECES = [
    *(bytes([byte]) for byte in b'\0\n\r\t ,;"\\:#-+.e0189\x7f\x80\xc3\xff'),
    *(b"\r\n", b"\xef\xbb\xbf", b"nan", b"inf", b"1e39", b"1e-99", b"9" * 30, b"x" * 300),
    *(b"<s>", b"</s>", b"\\end\\", b"\\2-grams:", b"ngram 9=1\n", b"\xff\xff\xff\x7f", bytes(8)),
]
VALUES = [None, True, -1, 0, 1, 2, 2**31, 2**64, 0.5, float("nan"), "", "x", [], [0], {}, [[]]]


def mutate(data, random):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 5, 20])):
        # Headers are at the start, so that is hit most often.
        at = int(len(data) * random.random() ** random.choice([1, 3]))
        piece, length = random.choice(PIECES), random.choice([1, 1, 4, 40])
        match random.randrange(7):
            case 0 | 1:
                data[at : at + len(piece)] = piece
            case 2:
                data[at:at] = piece
            case 3:
                data[at : at + 1] = random.randbytes(1)
            case 4:
                del data[at : at + length]
            case 5:
                data[at:at] = data[random.randrange(len(data) + 1) :][:length]
            case _:
                del data[at if random.random() < 0.2 else len(data) :]
    return bytes(data)


def mutate_value(value, random):
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return random.choice(VALUES)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.1:
        del value[key]
    else:
        value[key] = mutate_value(value[key], random)
    return value


def mutate_native(data, random):
    """Most changes of bytes stop at safetensors' own checks, so these get past them."""
    if random.random() < 0.2:
        return mutate(data, random)
    tensors = safetensors.numpy.load(data)
    metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    name = random.choice(sorted(tensors))
    tensor = tensors[name] = tensors[name].copy()
    match random.randrange(4):
        case 0:
            description = mutate_value(json.loads(metadata["description"]), random)
            metadata["description"] = json.dumps(description)
        case 1:
            shapes = tensor[:-1], tensor[:0], tensor[..., 1:], tensor.ravel(), tensor.astype("u1")
            tensors[name] = np.ascontiguousarray(random.choice(shapes))
        case _ if tensor.size:
            for _ in range(random.choice([1, 3])):
                value = np.array(random.choice([-1, 0, 1, 3, 99, 2**31, 2**32 - 1, 2**62]))
                if tensor.dtype.kind == "f":
                    value = np.array(random.choice([np.nan, np.inf, -1, 0, 1e30]))
                tensor.flat[random.randrange(tensor.size)] = value.astype(tensor.dtype)
    return safetensors.numpy.save(tensors, metadata)


def saved(folder, *pairs):
    for model, name in pairs:
        model.save(folder / name)
        yield (folder / name).read_bytes()


def small(model, **settings):
    sizes = {
        "vector_size": 4,
        "n_topics": 2,
        "epochs": 1,
        "min_count": 1,
        "sample": 0,
        "workers": 1,
    }
    sizes = {name: size for name, size in sizes.items() if name in model.__dataclass_fields__}
    return model(**sizes | settings).fit(LINES)


def classifiers():
    """Plain, quantised, and pruned; between them they have every part that a file can."""
    sizes = {"vector_size": 5, "bucket": 9, "workers": 1}
    labels = [["x"], ["y"], ["z", "x"], ["é"]] * 5
    plain = fastvec.Classifier(**sizes, word_ngrams=3, max_n=2).fit(LINES, labels)
    tree = fastvec.Classifier(**sizes, loss="hierarchical", max_n=3).fit(LINES, labels)
    each = fastvec.Classifier(**sizes, loss="one-vs-all").fit(LINES, labels)
    return [plain, tree, tree.quantize(12, outputs=True), each.quantize(normalize=False)]


def use(thing, path):
    """All that a user might do next."""
    uses = [
        lambda: repr(thing) and inner(thing).facts(),
        lambda: thing.save(path.with_name("again.fv")),
        lambda: thing.save(
            path.with_name("again.arpa" if hasattr(thing, "order") else "again.bin")
        ),
    ]
    if isinstance(thing, fastvec.Classifier):
        texts = ["a b é zzz", "", "new york " * 50]
        uses += [lambda: thing.predict(texts, None), lambda: thing.probabilities(texts)]
        uses += [lambda: thing.explain(texts[0]), lambda: thing.word_vectors]
        uses += [lambda: thing.quantize(5).predict(texts)]
    if isinstance(thing, fastvec.Corpus):
        uses += [lambda: list(thing), lambda: fastvec.GloVe(min_count=1, epochs=1).fit(thing)]
    wv = thing if isinstance(thing, fastvec.KeyedVectors) else getattr(thing, "wv", None)
    if wv is not None:
        uses += [lambda: wv.most_similar("a"), lambda: wv.mean_vectors(["a new york zzz"])]
    if getattr(thing, "epochs", 0) < 99 and getattr(thing, "negative", 0) < 99:  # or it takes long
        for name in ("predict", "search", "score", "next_words", "tokenize", "transform", "update"):
            if hasattr(thing, name) and thing is not wv:
                text = ["a b new york zzz"] if name in ("transform", "update") else "a b zzz"
                uses.append(lambda name=name, text=text: getattr(thing, name)(text))
    for each in uses:
        with suppress(fastvec.FastvecError):
            each()


def scan(path):
    """The scanner must agree with Python's own splitting."""
    found = list(fastvec.Corpus(path, errors="surrogateescape", workers=1))
    lines = path.read_bytes().replace(b"\0", b" ").splitlines()
    pieces = [[each.decode(errors="surrogateescape") for each in line.split()] for line in lines]
    assert found == [[word for each in line if (word := each.lstrip("\ufeff"))] for line in pieces]
    fastvec.Corpus(path, tokenizer="words", lowercase=True, workers=1)


def read_with(*readers):
    """A file counts as read if any of the readers takes it."""

    def read(path):
        refusals = []
        for reader in readers:
            try:
                reader(str(path), "latin-1")
            except fastvec.FastvecError as error:
                refusals.append(error)
        if len(refusals) == len(readers):
            raise refusals[0]

    return read


def read_texts(name, encoding):
    fastvec.Corpus(name, column="text", encoding=encoding, workers=1)


def read_inner_texts(name, encoding):
    fastvec.Corpus(name, column="meta.body", encoding=encoding, workers=1)


def read_visits(name, encoding):
    read_events(name, {"group": "user", "item": "text", "order": "time"}, encoding=encoding)


def parquet_samples(_):
    rows = [json.loads(line) for line in COLUMNS[0].splitlines()]
    dated = [row | {"time": np.datetime64(row["time"], "ms").item()} for row in rows]
    for some, options in (rows, {"compression": "none"}), (dated, {"use_dictionary": False}):
        pq.write_table(pa.Table.from_pylist(some), file := io.BytesIO(), **options)
        yield file.getvalue()


def packed_samples(_):
    text = "\n".join(LINES).encode()
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(zipfile.ZipInfo("text"), text, zipfile.ZIP_DEFLATED)
    yield from (gzip.compress(text, mtime=0), archive.getvalue())
    yield from (module.compress(text) for module in (bz2, lzma, zstd_module()))


def unpack(path):
    suffixes = {b"\x1f": ".gz", b"B": ".bz2", b"\xfd": ".xz", b"(": ".zst"}
    packed = path.replace(path.with_suffix(suffixes.get(path.read_bytes()[:1], ".zip")))
    fastvec.Corpus(packed, workers=1)


def static_samples(folder):
    """Each is a whole folder, as JSON in which a character stands for a byte."""
    numbers = np.arange(len(static_models.TOKENS))
    shared = {"embeddings": static_models.VECTORS, "mapping": numbers % 3, "weights": numbers / 2}
    prompts = {"prompts": {"query": "the "}, "default_prompt_name": "query", "truncate_dim": 4}
    for each in (
        static_models.model2vec(folder / "a", shared, normalize=True, max_length=9),
        static_models.pipeline(folder / "b", "Normalize", **prompts),
    ):
        files = {file.name: file.read_bytes().decode("latin-1") for file in sorted(each.iterdir())}
        yield json.dumps(files).encode()


def mutate_folder(data, random):
    name = random.choice(list(files := json.loads(data)))
    if name.endswith(".json") and random.random() < 0.8:
        files[name] = json.dumps(mutate_value(json.loads(files[name]), random))
    else:
        files[name] = overwrite(files[name].encode("latin-1"), random).decode("latin-1")
    return json.dumps(files).encode()


def use_static_model(path):
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        for name, content in json.loads(path.read_bytes()).items():
            Path(folder, name).write_bytes(content.encode("latin-1"))
        use(fastvec.load_vectors(folder), path)


def use_edges(path):
    size = path.stat().st_size
    graph = fastvec.Graph(path, directed=size % 2 == 0, encoding="latin-1")
    assert graph.directed or not (graph.to_scipy() != graph.to_scipy().T).nnz
    settings = {"p": 0.5, "q": 2, "n_walks": 2, "walk_length": 5, "vector_size": 4, "workers": 1}
    assert set(fastvec.Node2Vec(**settings).fit(graph).wv) == set(graph.nodes)


def native_samples(folder):
    models = [
        small(fastvec.Word2Vec, loss="both"),
        small(fastvec.FastText, bucket=9),
        small(fastvec.Doc2Vec, architecture="dm-concat", window=1, loss="both"),
        small(fastvec.NeuralLM, hidden_size=3, holdout=0),
        small(fastvec.Phrases, threshold=0.1),
        *map(
            small,
            [
                fastvec.GloVe,
                fastvec.SVDEmbedding,
                fastvec.LSI,
                fastvec.BM25,
                fastvec.LDA,
                fastvec.NGramLM,
            ],
        ),
    ]
    models += [fastvec.MixtureLM([models[3], models[-1]]), models[0].wv, models[4].transform(LINES)]
    models.append(fastvec.Node2Vec(vector_size=4, workers=1).fit([("a", "b"), ("b", "c")]))
    models.append(small(fastvec.Item2Vec))
    return saved(folder, *((model, "m.fv") for model in models))


def kenlm_samples(folder):
    models = [(small(fastvec.NGramLM, order=n), "m.arpa") for n in (2, 4)]
    low, high = (each.decode() for each in saved(folder, *models))
    return probing_file(low, 1.01), probing_file(high), probing_file(high, 2, False, True)


def overwrite(data, random):
    """A change of length is refused at once, so most of these keep it."""
    if random.random() < 0.2:
        return mutate(data, random)
    data = bytearray(data)
    for _ in range(random.choice([1, 3, 30])):
        at, length = random.randrange(len(data)), random.choice([1, 1, 4, 40, 400])
        noise = random.choice([random.randbytes(length), bytes(length), b"\xff" * length])
        data[at : at + length] = noise[: len(data) - at]
    return bytes(data)


def use_kenlm(path):
    use(model := fastvec.load(path), path)
    model.score_batch(LINES, bos=False)


def index_samples(folder):
    """Large enough for the graph to be searched."""
    vectors = np.random.default_rng(0).normal(size=(1200, 3))
    fastvec.KeyedVectors(range(1200), vectors).save(folder / "m.fv", dtype="int8")
    settings = {"connectivity": 2, "expansion": 1, "workers": 1}
    both = fastvec.KeyedVectors(range(1200), vectors), fastvec.load(folder / "m.fv")
    return saved(folder, *((fastvec.VectorIndex(wv, **settings), "m.fv") for wv in both))


def mutate_index(data, random):
    """Most changes are to the graph. Small numbers make links that are wrong but in range."""
    if random.random() < 0.3:
        return mutate_native(data, random)
    graph = safetensors.numpy.load(data)["index.graph"].tobytes()
    damaged = bytearray(graph if random.random() < 0.7 else overwrite(graph, random))
    for _ in range(random.choice([1, 5, 50])):
        at = random.randrange(len(damaged) or 1)
        damaged[at : at + 1] = [random.choice([0, 1, 2, 4])]
    return data.replace(graph, damaged[: len(graph)].ljust(len(graph)))


def use_index(path):
    index = fastvec.load(path)
    more = np.random.default_rng(1).normal(size=(260, 3))
    with suppress(fastvec.FastvecError):
        index.search(more[:20], 1)
    index.add_vectors(range(-260, 0), more)
    index.search(more[:20], 1)
    index.save(path.with_name("again.fv"))


def mutate_pickle(data, random):
    return (mutate if random.random() < 0.3 else gensim_samples.swap_values)(data, random)


def use_gensims(path):
    with suppress(fastvec.FastvecError):
        phrases = adapter.Phrases.load(path)
        phrases.save(path.with_name("again"))
        return phrases[["a", "new", "york", "human", "interface"]]
    with suppress(fastvec.FastvecError):
        model = adapter.KeyedVectors.load(path)
        getattr(model, "wv", model).most_similar("a")
        model.save(path.with_name("again"))
    try:
        found = fastvec.load(path)
    except fastvec.NotAModelError:
        found = fastvec.load_vectors(path)
    return use(found, path)


def use_array(path):
    is_packed = path.read_bytes().startswith(b"PK")
    name = path.with_name("vectors.kv.gz" if is_packed else "vectors.kv")
    path.replace(f"{name}.vectors.{'npz' if is_packed else 'npy'}")
    use(fastvec.load(name), path)


TABLES = [
    b": section\na b c d\nA B C D\nb a d c\n",
    b'w1;w2;score\na;b;1,5\n"b";c;2\nc;d;3\n',
    b"a\tb\tc\td\te\tB\nb\ta\tc\td\te\tA\na:b\tc:d\td:a\tb:c\ta:d\t2\n",
    b"label,text\nx,a b c d e\ny,b c d e f\nx,c d e f g\ny,d e f g h\n",
    b"# text\n1\ta\ta\tDET\t_\t_\t0\t_\t_\t_\n2-3\tb\tb\t_\t_\t_\t_\t_\t_\t_\n\n",
    b"a eins\nb zwei\n",
    b"a b c d e\tb c d e f\t4.5\nc d e f g\td e f g h\t0.25\n",
    b"word,group\na,x\nb,y\n",
]
JUDGEMENTS = [
    b"1 0 d1 2\n1 0 d2 0\n2 0 d1 1\n",
    b"query-id\tcorpus-id\tscore\nq1\td1\t1\nq2\td2\t0,5\n",
    b'{"qid": 1, "doc_id": "d1", "rel": 2}\n{"qid": 2, "doc_id": "d2", "rel": 1}\n',
    b'id,text\n1,"a, b"\n2,c d\n',
    b'{"_id": "1", "text": "a b"}\n{"_id": "2", "text": "c"}\n',
]
WORDS = [b'# a list\na, b; "c d"\n&amp; | e\n', b"['a', 'b', \"c\"]", b"</s> 3\na 20\nb 1\n"]
COLUMNS = [
    b'{"user": 1, "time": "2024-01-31T10:00", "text": "a b", "meta": {"body": ["c", "d"]}}\n'
    b'{"user": 2, "time": "2024-02-01T09:30", "text": null, "meta": {"body": ["e"]}}\n',
    b'Title\nuser,time,text\n1,31/01/2024 9:05 PM,"a, ""b""\nc"\n2,01/02/2024 10:00 AM,d\n',
    b"user\ttime\ttext\n1\t1700000000\ta b\n2\t1700000900.5\tc\n",
    b"sep=;\nuser;time;text\n1;Wed, 31 Jan 2024 10:00:00 +0100;a\n1;1 Feb 2024 10:00:00 GMT;b\n",
]
EDGES = [
    b"% comment\n# From To\n0 1\n1 2\n2 0\n2 2\n3 1\n",
    b'Source,Target,Type,Weight\na,b,x,1.5\nb,"c, d",x,2\na,e,x,0\ne,b,x,1e-3\n',
    b"sep=;\nMy graph;;\n1;2;0,5\n2;3;1\n3;1;2,25\n",
    b",from,to\n0,#a,#b\n1,#b,c\n2,c,#a\n",
]
# How to make sound files, how to damage one, and how to read it.
TARGETS = {
    "scanner": (lambda _: ["\n".join(LINES).encode(), b"a" * 70 + b"\r\nb"], mutate, scan),
    "word2vec": (
        lambda folder: saved(folder, *((small(fastvec.Word2Vec), n) for n in ("m.bin", "m.vec"))),
        mutate,
        lambda path: use(fastvec.load_vectors(path, partial=path.stat().st_size % 2 == 0), path),
    ),
    "fasttext": (
        lambda folder: saved(
            folder,
            *(
                (small(fastvec.FastText, bucket=5, loss=loss), "m.bin")
                for loss in ("negative", "hierarchical")
            ),
        ),
        mutate,
        lambda path: use(fastvec.load(path), path),
    ),
    "classifier": (
        lambda folder: saved(folder, *((model, "m.bin") for model in classifiers())),
        mutate,
        lambda path: use(fastvec.load(path), path),
    ),
    "native-classifier": (
        lambda folder: saved(folder, *((model, "m.fv") for model in classifiers())),
        mutate_native,
        lambda path: use(fastvec.load(path), path),
    ),
    "arpa": (
        lambda folder: saved(
            folder, *((small(fastvec.NGramLM, order=n), "m.arpa") for n in (1, 3))
        ),
        mutate,
        lambda path: use(fastvec.load(path), path),
    ),
    "kenlm": (kenlm_samples, overwrite, use_kenlm),
    "subwords": (
        lambda _: [
            tokenizer_json(),
            sentencepiece_model(LINES, normalization_rule_name="identity"),
        ],
        mutate,
        lambda path: fastvec.Corpus(LINES, tokenizer=fastvec.SubwordTokenizer(path)),
    ),
    "native": (native_samples, mutate_native, lambda path: use(fastvec.load(path), path)),
    "index": (index_samples, mutate_index, use_index),
    "gensim": (lambda _: gensim_samples.pickle_samples(LINES), mutate_pickle, use_gensims),
    "npy": (lambda folder: gensim_samples.array_samples(folder, LINES), mutate, use_array),
    "edges": (lambda _: EDGES, mutate, use_edges),
    "tables": (
        lambda _: TABLES,
        mutate,
        read_with(read_set, read_dictionary, read_tags, read_groups),
    ),
    "judgements": (lambda _: JUDGEMENTS, mutate, read_with(read_judgements, read_queries)),
    "words": (lambda _: WORDS, mutate, read_with(read_words, read_vocabulary)),
    "columns": (lambda _: COLUMNS, mutate, read_with(read_texts, read_inner_texts, read_visits)),
    "parquet": (parquet_samples, overwrite, read_with(read_texts, read_inner_texts, read_visits)),
    "packed": (packed_samples, mutate, unpack),
    "static": (static_samples, mutate_folder, use_static_model),
}


CAPPED, MOST_MORE_BYTES = ("gensim", "npy"), 2**30


@contextmanager
def memory_cap():
    """So that a small file which asks for gigabytes raises a `MemoryError`, which is a fault.

    Only Linux tells what is in use, and the sanitizer reserves terabytes.
    """
    if sys.platform != "linux" or "ASAN_OPTIONS" in os.environ:
        yield
        return
    import resource

    limits = resource.getrlimit(resource.RLIMIT_DATA)
    in_use = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + MOST_MORE_BYTES, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)


def cases(target, folder, seeds):
    """Run each seed; yield it, whether its file was read, and any exception that is a fault."""
    make_samples, damage, read = TARGETS[target]
    with warnings.catch_warnings(action="ignore"):
        samples = list(make_samples(folder))
        for seed in seeds:
            random, path = Random(seed), folder / "damaged"
            path.unlink(missing_ok=True)  # the last may still be mapped
            path.write_bytes(damage(random.choice(samples), random))
            try:
                with memory_cap() if target in CAPPED else nullcontext():
                    read(path)
                yield seed, True, None
            except Exception as error:
                yield seed, False, None if isinstance(error, fastvec.FastvecError) else error


def main(seconds, *targets):
    faults = {}
    for target in targets or TARGETS:
        deadline, first = time.monotonic() + float(seconds), time.time_ns() // 1000
        with tempfile.TemporaryDirectory() as folder:
            for seed, _, error in cases(target, Path(folder), count(first)):
                if error:
                    frame = traceback.extract_tb(error.__traceback__)[-1]
                    if faults.setdefault((frame.filename, frame.lineno), seed) == seed:
                        print(
                            f"{target}, seed {seed}:",
                            *traceback.format_exception(error, limit=-4),
                            flush=True,
                        )
                if time.monotonic() > deadline:
                    break
        print(f"{target}: {seed - first + 1:,} files", flush=True)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
