"""Word2vec, fastText and doc2vec in plain NumPy, with the random draws of the native code."""

from functools import reduce
from itertools import count, zip_longest

import numpy as np
from scipy.special import expit, gammaln

MASK = 2**64 - 1
TILE_OUTPUTS = 6
NOISE_CENTRES_APART = 32
ORDER, KEEP, CHUNKS, RADII, NEGATIVES, SAMPLES, DITHER, SETTLING = range(8)


def hash64(key, position):
    bits = (key + (position + 1) * 0x9E3779B97F4A7C15) & MASK
    bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & MASK
    bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & MASK
    return bits ^ bits >> 31


def below(bits, bound):
    return (bits >> 32) * bound >> 32


def shuffled(key, index, count):
    half = max(1, ((count - 1).bit_length() + 1) // 2)
    while True:
        for turn in range(4):
            high, low = divmod(index, 2**half)
            index = low << half | (high ^ hash64(key, 4 * low + turn) % 2**half)
        if index < count:
            return index


def draw_alias(entries, bits):
    index = below(bits, len(entries))
    return index if bits % 2**32 < entries[index, 0] else int(entries[index, 1])


def logistic_loss(inputs, outputs, signs):
    return np.logaddexp(0, -signs * (inputs @ outputs.T)).sum()


def train_tile(inputs, outputs, signs, rate, weights):
    """One gradient step on rows, which are views and may repeat. Returns the loss before it."""
    before, signs = np.array(outputs), np.array(signs)
    loss = logistic_loss(np.array(inputs), before, signs)
    gradients = rate * signs * expit(-signs * (np.array(inputs) @ before.T))
    for row, gradient in zip(inputs, gradients, strict=True):
        for output, share in zip(outputs, gradient * weights, strict=True):
            output += share * row
        row += gradient @ before
    return loss


def huffman_path(tree, word):
    return [(link // 2, 1 if link % 2 else -1) for link in listed((tree.starts, tree.links), word)]


def surviving_documents(job, n_words, key):
    """Each document as (position, word) pairs. Chunks play no part in this."""
    keep, ids = job["keep"], job["ids"].tolist()
    return [
        [
            (at, ids[at])
            for at in range(start, end)
            if ids[at] < n_words and hash64(key, at) >> 33 < keep[min(ids[at], len(keep) - 1)]
        ]
        for start, end in zip(job["offsets"][:-1], job["offsets"][1:], strict=True)
    ]


def windows(job, documents, number, key):
    """Yield (document number, centre, the words before it, those after) for each of a chunk's."""
    centres = [
        (index, document, place)
        for index, document in enumerate(documents)
        for place, (position, _) in enumerate(document)
        if position // job["chunk_size"] == number
    ]
    for turn, (index, document, place) in enumerate(centres):
        radius = 1 + below(hash64(hash64(key, RADII), turn), job["window"])
        if (
            job["combination"] == "concatenate"
            or job["window"] == 0
            or not job.get("shrink_windows", 1)
        ):
            radius = job["window"]
        before = document[max(0, place - radius) : place] * (job.get("side") != "right")
        after = document[place + 1 :][:radius] * (job.get("side") != "left")
        yield index, document[place], before, after


def listed(lists, item):
    starts, rows = lists
    return rows[starts[item] : starts[item + 1]].tolist()


def tokens_in_reach(job, documents, number):
    """A chunk's own, and those that it borrows as context."""
    tokens, reach = [], job["reach"]
    for document in documents:
        if own := [k for k, (at, _) in enumerate(document) if at // job["chunk_size"] == number]:
            tokens += document[max(0, own[0] - reach) : own[-1] + 1 + reach]
    return tokens


class Ring:
    """Composes each of a chunk's words from its parts when it comes within reach, and gives the
    parts its change when it is out of reach. A common word has a composed row of its own."""

    def __init__(self, job, weights, documents, number):
        self.job, self.inputs, self.size = job, weights["inputs"], 2 * job["reach"] + 1
        self.common = weights.get("composed", ())
        self.tokens = tokens_in_reach(job, documents, number)
        self.slots, self.n_composed = {}, 0

    def reach(self, centre):
        while self.n_composed < min(
            self.tokens.index(centre) + self.job["reach"] + 1, len(self.tokens)
        ):
            if len(self.slots) == self.size:
                self.retire()
            token = self.tokens[self.n_composed]
            mean = self.inputs[listed(self.job["subwords"], token[1])].mean(axis=0)
            row = self.common[token[1]] if token[1] < len(self.common) else mean
            self.slots[token] = row, mean.copy()
            self.n_composed += 1

    def retire(self):
        token = next(iter(self.slots))
        moved, origin = self.slots.pop(token)
        if token[1] >= len(self.common):
            np.add.at(self.inputs, listed(self.job["subwords"], token[1]), moved - origin)


def settle_some(job, weights, words, key):
    """Each use of a common word has a chance to hand its change to its parts."""
    composed, origins = weights["composed"], weights["composed_origins"]
    draws = (below(hash64(hash64(key, SETTLING), turn), job["uses_a_settling"]) for turn in count())
    for word in dict.fromkeys(word for word, draw in zip(words, draws, strict=False) if not draw):
        if word < len(composed):
            parts = listed(job["subwords"], word)
            np.add.at(weights["inputs"], parts, composed[word] - origins[word])
            composed[word] = origins[word] = weights["inputs"][parts].mean(axis=0)


def noise_spacing(job, n_centres):
    apart = max(NOISE_CENTRES_APART * (2 if job.get("tags") else 1), 3 * job["window"])
    return -(-min(n_centres, apart) * job["negative"] // job["noise_uses"])


def noise_word(job, key, place):
    return draw_alias(job["noise"].entries, hash64(hash64(key, NEGATIVES), place))


def targets(job, weights, word, turn, n_centres, key):
    """For each loss, its rows, their signs and the weights of their own steps."""
    found = []
    if job["tree"]:
        path = huffman_path(job["tree"], word)
        found.append([(weights["nodes"][node], sign, 1) for node, sign in path])
    if negative := job["negative"]:
        readers, spacing = job["noise_uses"], noise_spacing(job, n_centres)
        reads = [divmod(turn * negative + k, readers) for k in range(negative)]
        noise = [noise_word(job, key, at + reader * spacing) for at, reader in reads]
        rows = weights["outputs"]
        noise = [each for each in noise if each != word]
        spares = job.get("spares_negatives") and len(noise) >= 5
        own = ([2, 2, 0, 0, 0] if turn % 2 else [2, 2, 2, 0, 0]) if spares else []
        noise = zip_longest(noise, own, fillvalue=1)
        found.append([(rows[word], 1, 1), *((rows[each], -1, weight) for each, weight in noise)])
    return found


def predict(job, inputs, found, rate):
    loss, step = 0.0, job["tile_inputs"]
    if "watcher" in job:
        job["watcher"](inputs, [row for each in found for row, *_ in each])
    for each in found:
        for j in range(0, len(each), TILE_OUTPUTS):
            outputs, signs, weights = zip(*each[j : j + TILE_OUTPUTS], strict=True)
            outputs = np.array(outputs) if job.get("frozen") else outputs
            for i in range(0, len(inputs), step):
                loss += train_tile(inputs[i : i + step], outputs, signs, rate, weights)
    return loss, len(inputs), len(inputs) * sum(map(len, found))


def train_centre(job, tags, before, after, found, rate):
    """`before` and `after` are the rows of the window's words, and `tags` the document's."""
    if job.get("frozen"):
        before, after = [row.copy() for row in before], [row.copy() for row in after]
    rows = tags + before[1:] + before[:1] + after
    if job["combination"] == "separate":
        return predict(job, rows, found, rate)
    groups = [rows]
    if job["combination"] == "concatenate":
        blanks = [np.zeros_like(tags[0]) for _ in range(job["window"])]
        left, right = blanks[len(before) :] + before, after + blanks[len(after) :]
        groups = [*([row] for row in left), tags, *([row] for row in right)]
    pool, share = (np.sum, 1 / len(rows)) if job["combination"] == "sum" else (np.mean, 1)
    origin = np.concatenate([pool(group, axis=0) for group in groups])
    hidden = origin.copy()
    totals = predict(job, [hidden], found, rate)
    for group, change in zip(groups, np.split(hidden - origin, len(groups)), strict=True):
        for row in group:
            row += share * change
    return totals


def train_chunk(job, weights, documents, number, key, rate):
    ring = job.get("subwords") and Ring(job, weights, documents, number)
    totals = np.zeros(3)
    centres = list(windows(job, documents, number, key))
    if "composed" in weights:
        settle_some(job, weights, [word for _, (_, word), *_ in centres], key)
    for turn, (index, centre, *sides) in enumerate(centres):
        if not any(sides) and not job.get("tags"):
            continue
        if ring:
            ring.reach(centre)
        before, after = (
            [ring.slots[token][0] if ring else weights["inputs"][token[1]] for token in side]
            for side in sides
        )
        tags = (
            [weights["documents"][row] for row in listed(job["tags"], index)]
            if job.get("tags")
            else []
        )
        found = targets(job, weights, centre[1], turn, len(centres), key)
        totals += train_centre(job, tags, before, after, found, rate)
    while ring and ring.slots:
        ring.retire()
    return totals


def chunks_in_order(job):
    """Yield the last four arguments of `train_chunk` for each turn of the run."""
    n_chunks = -(-len(job["ids"]) // job["chunk_size"])
    for epoch in range(job["epochs"]):
        epoch_key = hash64(job["seed"], epoch)
        documents = surviving_documents(job, job["n_words"], hash64(epoch_key, KEEP))
        for turn in range(n_chunks):
            number = shuffled(hash64(epoch_key, ORDER), turn, n_chunks)
            key = hash64(hash64(epoch_key, CHUNKS), number)
            progress = (epoch + turn / n_chunks) / job["epochs"]
            yield (
                documents,
                number,
                key,
                job["alpha"] + (job["min_alpha"] - job["alpha"]) * progress,
            )


def train_corpus(job, weights):
    """On one thread, where it makes no difference which rows are copied."""
    return sum((train_chunk(job, weights, *chunk) for chunk in chunks_in_order(job)), np.zeros(3))


def matrices(job):
    names = "inputs", "outputs", "nodes", "documents", "composed", "composed_origins"
    return {name: job[name][0] for name in names if job.get(name)}


def as_floats(rows, job):
    return rows.astype(np.float64) / 2 ** job["fraction_bits"]


def train(job):
    """Take the arguments of `_core.Job`; return the trained matrices and the totals."""
    weights = {name: as_floats(rows, job) for name, rows in matrices(job).items()}
    if not job.get("frozen"):
        return weights, train_corpus(job, weights)
    totals = np.zeros(3)
    for index, ids in enumerate(np.split(job["ids"], job["offsets"][1:-1])):
        alone = {
            "ids": ids,
            "offsets": [0, len(ids)],
            "tags": (job["tags"][0][index:], job["tags"][1]),
        }
        totals += train_corpus(
            job | alone | {"seed": reduce(hash64, ids.tolist(), job["seed"])}, weights
        )
    return weights, totals


def log_joint(words, documents, topics, alpha, beta):
    """Of LDA's words and topics."""
    by_word, by_document = (np.zeros((max(each) + 1, len(alpha))) for each in (words, documents))
    np.add.at(by_word, (words, topics), 1)
    np.add.at(by_document, (documents, topics), 1)

    def evidence(counts, prior):
        totals = gammaln(counts.sum(axis=1) + prior.sum()) - gammaln(prior.sum())
        return (gammaln(counts + prior) - gammaln(prior)).sum() - totals.sum()

    return evidence(by_document, np.array(alpha)) + evidence(by_word.T, np.full(len(by_word), beta))
