"""Word2vec training in plain NumPy, with the same random draws as the native code."""

import numpy as np
from scipy.special import expit

MASK = 2**64 - 1
TILE_OUTPUTS = 6
POOL_CENTRES, POOL_LAPS = 64, 8
ORDER, KEEP, CHUNKS, RADII, NEGATIVES = range(5)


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


def train_tile(inputs, outputs, signs, rate):
    """One gradient step on rows, which are views and may repeat. Returns the loss before it."""
    before, signs = np.array(outputs), np.array(signs)
    loss = logistic_loss(np.array(inputs), before, signs)
    gradients = rate * signs * expit(-signs * (np.array(inputs) @ before.T))
    for row, gradient in zip(inputs, gradients, strict=True):
        for output, share in zip(outputs, gradient, strict=True):
            output += share * row
        row += gradient @ before
    return loss


def huffman_path(tree, word):
    link = int(tree.word_links[word])
    while True:
        yield link // 2, 1 if link % 2 else -1
        if link // 2 == 0:
            return
        link = int(tree.node_links[link // 2])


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
    """Yield (word, context words) for one chunk."""
    centres = [
        (document, place)
        for document in documents
        for place, (position, _) in enumerate(document)
        if position // job["chunk_size"] == number
    ]
    for turn, (document, place) in enumerate(centres):
        radius = 1 + below(hash64(hash64(key, RADII), turn), job["window"])
        before, after = document[max(0, place - radius) : place], document[place + 1 :][:radius]
        context = [word for _, word in before[1:] + before[:1] + after]
        if context:
            yield document[place][1], context


def targets(job, weights, word, turn, key):
    found = []
    if job["tree"]:
        found += [(weights["nodes"][node], sign) for node, sign in huffman_path(job["tree"], word)]
    if negative := job["negative"]:
        pool_key = hash64(hash64(key, NEGATIVES), turn - turn % (POOL_CENTRES * POOL_LAPS))
        draws = [hash64(pool_key, turn % POOL_CENTRES * negative + k) for k in range(negative)]
        noise = [draw_alias(job["noise"].entries, bits) for bits in draws]
        found += [(weights["outputs"][word], 1)]
        found += [(weights["outputs"][each], -1) for each in noise if each != word]
    return found


def train_centre(job, rows, found, rate):
    architecture, step = job["architecture"], job["tile_inputs"]
    mean = np.mean(rows, axis=0)
    inputs, loss = [mean.copy()] if architecture == "cbow" else rows, 0.0
    for j in range(0, len(found), TILE_OUTPUTS):
        outputs, signs = zip(*found[j : j + TILE_OUTPUTS], strict=True)
        for i in range(0, len(inputs), step):
            loss += train_tile(inputs[i : i + step], outputs, signs, rate)
    if architecture == "cbow":
        for row in rows:
            row += inputs[0] - mean
    return loss, len(inputs), len(inputs) * len(found)


def train(job):
    """Take the arguments of `_core.Job`; return the trained matrices and the totals."""
    names = [name for name in ("inputs", "outputs", "nodes") if job[name]]
    weights = {name: job[name][0].astype(np.float64) for name in names}
    n_chunks, totals = -(-len(job["ids"]) // job["chunk_size"]), np.zeros(3)
    for epoch in range(job["epochs"]):
        epoch_key = hash64(job["seed"], epoch)
        documents = surviving_documents(job, len(weights["inputs"]), hash64(epoch_key, KEEP))
        for turn in range(n_chunks):
            number = shuffled(hash64(epoch_key, ORDER), turn, n_chunks)
            key = hash64(hash64(epoch_key, CHUNKS), number)
            progress = (epoch + turn / n_chunks) / job["epochs"]
            rate = job["alpha"] + (job["min_alpha"] - job["alpha"]) * progress
            origins = {name: weights[name][: job[name][1]].copy() for name in names}
            for sampled, (word, context) in enumerate(windows(job, documents, number, key)):
                rows = [weights["inputs"][each] for each in context]
                found = targets(job, weights, word, sampled, key)
                totals += train_centre(job, rows, found, rate)
            for name, origin in origins.items():
                hot = weights[name][: len(origin)]
                hot[:] = origin + job["merge_weight"] * (hot - origin)
    return weights, totals
