"""A classifier's rows and its training in plain Python and NumPy, with the native code's draws."""

from itertools import count, islice, pairwise

import numpy as np
from scipy.special import expit, logsumexp, softmax

from fastvec import _core
from fastvec.formats.fasttext_entries import Entries
from tests.native.reference import below, draw_alias, hash64, shuffled

END = b"</s>"
BATCH, SHORT_TEXT_ROWS = 6, 64
OF_LABEL, OF_SCREEN, OF_STEP, OF_VISIT, OF_NOISE = range(5)


def fnv(spelling):
    bits = 2166136261
    for byte in spelling:
        bits = (bits ^ (byte if byte < 128 else byte + 0xFFFFFF00)) * 16777619 % 2**32
    return bits


def character_buckets(word, min_n, max_n, n_buckets):
    word = b"<" + word + b">"
    cuts = [at for at, byte in enumerate(word) if byte >> 6 != 2] + [len(word)]
    spans = [(k, n) for k in range(len(cuts) - 1) for n in range(max(min_n, 1), max_n + 1)]
    ngrams = [
        word[cuts[k] : cuts[k + n]]
        for k, n in spans
        if k + n < len(cuts) and (n > 1 or 0 < k < len(cuts) - 2)
    ]
    return [fnv(ngram) % n_buckets for ngram in ngrams]


def run_buckets(words, longest, n_buckets):
    hashes = [(fnv(word) ^ 2**31) - 2**31 for word in words]
    for start, bits in enumerate(hashes):
        for following in hashes[start + 1 : start + longest]:
            bits = (bits * 116049371 + following) % 2**64
            yield bits % n_buckets


def features(words, known, min_n, max_n, word_ngrams, bucket, **_):
    """The rows of a text's known words, and its buckets. `words` has no labels and no end."""
    buckets = [each for word in words for each in character_buckets(word, min_n, max_n, bucket)]
    buckets += run_buckets([*words, END], word_ngrams, bucket)
    return [known[word] for word in [*words, END] if word in known], buckets


def loss_and_gradient(loss, scores, weights):
    """A weight is how many times a row counts, and is negative where the answer is yes."""
    if loss == "softmax":
        scores = scores + np.log(np.abs(weights))
        return logsumexp(scores) - scores[0], softmax(scores) - (weights < 0)
    errors = np.sign(weights) * scores
    return np.abs(weights) @ np.logaddexp(0, errors), np.minimum(weights * expit(errors), 1)


class Case:
    """Random texts, of which one is long and some have no label or several."""

    def __init__(self, loss, width, n_labels, word_ngrams=2, n_texts=20, **changes):
        random = np.random.default_rng(width)
        self.words = [*(f"w{k}é".encode() for k in range(12)), b"__label__x", END]
        self.cutting = {"min_n": 2, "max_n": 2, "word_ngrams": word_ngrams}
        entries = Entries.of([END, *self.words[:8], b"__label__x"], [1] * 10, 9)
        self.known = dict(zip(entries.spellings(entries.words), count()))
        self.dictionary = _core.Dictionary(
            entries.data, entries.starts[:-1], n_words=9, n_buckets=40, listed=None, **self.cutting
        )
        self.offsets = np.cumsum([0, 30, *random.integers(0, 6, n_texts - 1)])
        self.ids = random.integers(0, 13, self.offsets[-1]).astype(np.uint32)
        self.labels = [
            random.permutation(n_labels)[: random.integers(0, 3)] for _ in range(n_texts)
        ]
        counts, stride = np.arange(n_labels, 0, -1) ** 2, _core.padded_width(width)
        inputs, outputs = (np.zeros((n, stride), np.float32) for n in (49, n_labels))
        inputs[:, :width] = random.normal(0, 3, (49, width))
        outputs[:, :width] = random.normal(0, 3 / width**0.5, (n_labels, width))
        self.job = {
            "label_starts": np.cumsum([0, *map(len, self.labels)]),
            "labels": np.concatenate(self.labels).astype(np.uint32),
            "inputs": inputs,
            "outputs": outputs,
            "vector_size": width,
            "loss": loss,
            "tree": _core.HuffmanTree(counts),
            "noise": _core.AliasTable(counts / counts.sum()),
            "negative": 3,
            "least_probability": 0.125 * (n_labels > 20),
            "screen_life": 10,
            "least_gradient": 0.6,
            "longest_rest": 3,
            "chunk_size": n_texts,
            "epochs": 4,
            "alpha": 1 / width,
            "seed": 7,
        } | changes

    def train_natively(self, isa=_core.ISAS[0]):
        texts = _core.TextRows(self.dictionary, self.words, self.ids, self.offsets)
        worker = _core.ClassifierJob(texts=texts, isa=isa, **self.job).new_worker()
        return [worker.train(epoch, 0, 1) for epoch in range(self.job["epochs"])][-1]

    def rows(self, text):
        words = [self.words[k] for k in self.ids[self.offsets[text] : self.offsets[text + 1]]]
        words = [word for word in words if not word.startswith(b"__label__")]
        own, buckets = features(words, self.known, bucket=40, **self.cutting)
        return own + [9 + bucket for bucket in buckets]

    def active(self, text, key, screened):
        """The output rows of a step, and their weights."""
        job, right, n_labels = self.job, list(self.labels[text]), len(screened)
        if job["loss"] != "one-vs-all":
            right = [right[below(hash64(key, OF_LABEL), len(right))]]
        if job["loss"] == "hierarchical":
            links = (
                job["tree"].links[slice(*job["tree"].starts[right[0] : right[0] + 2])].astype(int)
            )
            return n_labels - 2 - links // 2, 1.0 - 2 * (links % 2)
        if job["loss"] == "negative":
            draws = (draw_alias(job["noise"].entries, hash64(key, k)) for k in count(OF_NOISE))
            wrong = list(islice((each for each in draws if each != right[0]), job["negative"]))
            return right + wrong, np.array([-1.0] + [1] * len(wrong))
        chances = np.ones(n_labels)
        if job["least_probability"]:
            shares = softmax(screened) if job["loss"] == "softmax" else np.exp(screened)
            chances = np.minimum(shares / job["least_probability"], 1)
        chances[right] = 0
        sums = np.cumsum([hash64(key, OF_SCREEN) / 2**64, *chances])
        taken = [label for label, (a, b) in enumerate(pairwise(sums)) if int(b) > int(a)]
        return right + taken, np.array([-1.0] * len(right) + list(1 / chances[taken]))

    def batches(self, rests):
        """Each has its epoch, that one's key, and its texts by their places in the epoch."""
        n_texts = len(self.labels)
        for epoch in range(self.job["epochs"]):
            key = hash64(self.job["seed"], epoch)
            order = [shuffled(hash64(key, n_texts), place, n_texts) for place in range(n_texts)]
            visits = [
                (place, text)
                for place, text in enumerate(order)
                if len(self.labels[text])
                and not below(hash64(hash64(key, text), OF_VISIT), rests[text])
            ]
            for first in range(0, len(visits), BATCH):
                yield epoch, key, dict(visits[first : first + BATCH])

    def reference(self):
        job, n_texts = self.job, len(self.labels)
        inputs, outputs = job["inputs"].astype(float), job["outputs"].astype(float)
        screens = job["least_probability"] and job["loss"] in ("softmax", "one-vs-all")
        total, age, rests = 0.0, job["screen_life"], [1] * n_texts
        for epoch, key, texts in self.batches(rests):
            if age >= job["screen_life"]:
                screen, age = outputs.copy(), 0
            age += len(texts)
            early = {text: inputs[self.rows(text)].mean(axis=0) for text in texts.values()}
            for place, text in texts.items():
                rows, own_key = self.rows(text), hash64(key, text)
                is_early = screens and len(rows) >= SHORT_TEXT_ROWS
                hidden = early[text] if is_early else inputs[rows].mean(axis=0)
                active, weights = self.active(text, own_key, screen @ early[text])
                loss, gradient = loss_and_gradient(job["loss"], outputs[active] @ hidden, weights)
                total, size = total + rests[text] * loss, np.abs(gradient).max()
                gradient *= 1 / size if rests[text] * size > 1 else rests[text]
                is_tiny = size * job["longest_rest"] < job["least_gradient"]
                rests[text] = job["longest_rest"] if is_tiny else 1
                rate = job["alpha"] * (1 - (epoch + place / n_texts) / job["epochs"])
                if (share := np.abs(gradient).max() / (job["least_gradient"] or 1e-300)) < 1:
                    rate = rate / share if share >= hash64(own_key, OF_STEP) / 2**64 else 0
                change = np.zeros_like(hidden)
                for row, slope in zip(active, gradient, strict=True):
                    change -= rate * slope * outputs[row]
                    outputs[row] -= rate * slope * hidden
                np.add.at(inputs, rows, change / len(rows))
        return inputs, outputs, total, job["epochs"] * sum(len(own) > 0 for own in self.labels)

    def check_against_reference(self, train):
        before = self.job["inputs"].copy()
        inputs, outputs, total, n_steps = self.reference()
        loss, n_predictions, _ = train(self)
        assert np.abs(inputs - before).max() > 1e-3
        np.testing.assert_allclose(self.job["inputs"], inputs, atol=1e-4)
        np.testing.assert_allclose(self.job["outputs"], outputs, atol=1e-4)
        assert n_predictions == n_steps and abs(loss / total - 1) < 1e-4
